#include "sv-json.h"

#include "sv-json-scan.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define VECTOR_SIZE 16

typedef enum {
  STOP_IN_STRING,    /* a quote or a backslash */
  STOP_AFTER_WORD,   /* a comma or a closing bracket */
  STOP_IN_CONTAINER, /* a quote or a bracket */
  STOP_UNPRINTABLE,  /* a control character, or a byte outside ASCII */
  STOP_TO_ESCAPE,    /* those, a quote or a backslash */
} Stop;

SV_ALWAYS_INLINE gboolean
is_stop (char c, Stop stop)
{
  switch (stop) {
  case STOP_IN_STRING:
    return c == '"' || c == '\\';
  case STOP_AFTER_WORD:
    return c == ',' || (c | 0x20) == '}';
  case STOP_IN_CONTAINER:
    return c == '"' || (c | 0x20) == '{' || (c | 0x20) == '}';
  default:
    return (guchar) (c - ' ') >= 0x7F - ' ' || (stop == STOP_TO_ESCAPE && (c == '"' || c == '\\'));
  }
}

#ifdef __SSE2__
SV_ALWAYS_INLINE __m128i
load_vector (const char *at)
{
  return _mm_loadu_si128 ((const __m128i *) at);
}

SV_ALWAYS_INLINE int
load_four (const char *at)
{
  int bytes;

  memcpy (&bytes, at, sizeof bytes);
  return bytes;
}

SV_ALWAYS_INLINE __m128i
mark_equal (__m128i bytes, char c)
{
  return _mm_cmpeq_epi8 (bytes, _mm_set1_epi8 (c));
}

/* A bit for each byte of a vector for which is_stop() holds. */
SV_ALWAYS_INLINE guint
mark_stops (__m128i bytes, Stop stop)
{
  __m128i braces = _mm_or_si128 (bytes, _mm_set1_epi8 (0x20)); /* square brackets become braces */
  __m128i marks;

  if (stop == STOP_AFTER_WORD) {
    marks = _mm_or_si128 (mark_equal (bytes, ','), mark_equal (braces, '}'));
  } else if (stop == STOP_IN_CONTAINER) {
    marks = _mm_or_si128 (mark_equal (bytes, '"'),
                          _mm_or_si128 (mark_equal (braces, '{'), mark_equal (braces, '}')));
  } else {
    marks = stop == STOP_UNPRINTABLE ? _mm_setzero_si128 ()
                                     : _mm_or_si128 (mark_equal (bytes, '"'), mark_equal (bytes, '\\'));
    /* Adding 1 puts DEL among the negative bytes. */
    if (stop != STOP_IN_STRING)
      marks = _mm_or_si128 (
          marks, _mm_cmplt_epi8 (_mm_add_epi8 (bytes, _mm_set1_epi8 (1)), _mm_set1_epi8 (' ' + 1)));
  }
  return (guint) _mm_movemask_epi8 (marks);
}
#endif

/* Returns @end if there is none. Payloads have no padding, so the last vector overlaps the one before. */
SV_ALWAYS_INLINE const char *
find_stop (const char *at, const char *end, gboolean fills_vector, Stop stop)
{
#ifdef __SSE2__
  if (G_LIKELY (fills_vector)) {
    guint marks;

    for (; end - at >= VECTOR_SIZE; at += VECTOR_SIZE)
      if ((marks = mark_stops (load_vector (at), stop)) != 0)
        return at + __builtin_ctz (marks);
    marks = mark_stops (load_vector (end - VECTOR_SIZE), stop) | 1U << VECTOR_SIZE;
    return at + __builtin_ctz (marks >> (VECTOR_SIZE - (end - at)));
  }
#endif
  while (at < end && !is_stop (*at, stop))
    at++;
  return at;
}

/* Four loads that overlap cover a short text. */
SV_ALWAYS_INLINE gboolean
has_stop (SvText text, Stop stop)
{
#ifdef __SSE2__
  if (text.len >= 4 && text.len < VECTOR_SIZE) {
    const char *last = text.data + text.len - 4;
    gsize step = text.len / 8 * 4;

    return mark_stops (_mm_set_epi32 (load_four (text.data), load_four (text.data + step),
                                      load_four (last - step), load_four (last)),
                       stop) != 0;
  }
#endif
  return text.len > 0 &&
         find_stop (text.data, text.data + text.len, text.len >= VECTOR_SIZE, stop) < text.data + text.len;
}

static const char *
skip_string (const char *at)
{
  for (at++; *at != '"'; at++)
    at += *at == '\\';
  return at + 1;
}

SV_ALWAYS_INLINE const char *
skip_child_string (const SvJsonIter *iter, const char *at)
{
  for (at++; (at = find_stop (at, iter->end, iter->fills_vector, STOP_IN_STRING)) + 1 < iter->end; at += 2)
    if (G_LIKELY (*at == '"'))
      return at + 1;
  return iter->end;
}

G_GNUC_NO_INLINE static const char *
skip_child_container (const SvJsonIter *iter, const char *at)
{
  guint depth = 1;

  for (at++;
       depth > 0 && (at = find_stop (at, iter->end, iter->fills_vector, STOP_IN_CONTAINER)) < iter->end;) {
    if (*at == '"')
      at = skip_child_string (iter, at);
    else if ((*at++ | 0x20) == '{')
      depth++;
    else
      depth--;
  }
  return at;
}

SV_ALWAYS_INLINE const char *
skip_child (const SvJsonIter *iter, const char *at)
{
  if (*at == '"')
    return skip_child_string (iter, at);
  if (*at == '{' || *at == '[')
    return skip_child_container (iter, at);
  return find_stop (at, iter->end, iter->fills_vector, STOP_AFTER_WORD);
}

SvJsonIter
sv_json_iterate_run (SvText run, gboolean has_keys)
{
  if (run.len == 0)
    return (SvJsonIter){ 0 };
  return (SvJsonIter){ run.data, run.data + run.len, has_keys, run.len >= VECTOR_SIZE };
}

SvJsonIter
sv_json_iterate (SvText container)
{
  if (container.len < 2 || !sv_json_is_container (container))
    return (SvJsonIter){ 0 };
  return sv_json_iterate_run ((SvText){ container.data + 1, container.len - 2 }, container.data[0] == '{');
}

gboolean
sv_json_iter_next (SvJsonIter *iter, SvText *key, SvText *value)
{
  const char *at = iter->at, *end;

  if (at == iter->end)
    return FALSE;
  *key = (SvText){ 0 };
  if (iter->has_keys) {
    *key = sv_text_between (at, skip_child_string (iter, at));
    if (G_UNLIKELY (key->len + 1 >= (gsize) (iter->end - at)))
      return FALSE;
    at += key->len + 1;
  }
  end = skip_child (iter, at);
  *value = sv_text_between (at, end);
  iter->at = end + (end < iter->end);
  return TRUE;
}

SvText
sv_json_get_first_value (SvText json)
{
  SvJsonIter iter = sv_json_iterate_run (json, FALSE);

  return sv_text_between (json.data, skip_child (&iter, json.data));
}

gboolean
sv_json_is_plain_scalar (SvText bytes)
{
  const char *end = bytes.data + bytes.len;
  gboolean is_string = bytes.len >= 2 && bytes.data[0] == '"' && end[-1] == '"';

  return bytes.len > 0 && !sv_json_is_container (bytes) &&
         !has_stop (is_string ? sv_json_unquote (bytes) : bytes, STOP_TO_ESCAPE);
}

SvText
sv_json_get (SvText object, const char *key)
{
  SvJsonIter iter = sv_json_iterate (object);
  SvText name, value;

  while (iter.has_keys && sv_json_iter_next (&iter, &name, &value))
    if (sv_text_is (sv_json_unquote (name), key) && !sv_text_is (value, "null"))
      return value;
  return (SvText){ 0 };
}

char *
sv_json_dup_text (SvText value)
{
  GString *text = g_string_new (NULL);

  sv_json_append_text (text, value);
  return g_string_free (text, FALSE);
}

char *
sv_json_dup_member (SvText object, const char *key)
{
  SvText value = sv_json_get (object, key);

  return value.data != NULL ? sv_json_dup_text (value) : NULL;
}

static gunichar
read_hex (const char *at)
{
  gunichar c = 0;

  for (int i = 0; i < 4; i++)
    c = c << 4 | (gunichar) g_ascii_xdigit_value (at[i]);
  return c;
}

/* *@cursor is at "\u". Half a surrogate pair has no UTF-8 form, and becomes U+FFFD. */
static gunichar
read_unicode_escape (const char **cursor, const char *end)
{
  gunichar c = read_hex (*cursor + 2);
  const char *next = *cursor += 6;

  if (c < 0xD800 || c > 0xDFFF)
    return c;
  if (c < 0xDC00 && end - next >= 6 && next[0] == '\\' && next[1] == 'u') {
    gunichar low = read_hex (next + 2);

    if (low >= 0xDC00 && low <= 0xDFFF) {
      *cursor += 6;
      return 0x10000 + ((c - 0xD800) << 10) + (low - 0xDC00);
    }
  }
  return 0xFFFD;
}

static const char escape_letters[] = "bfnrt", escaped_chars[] = "\b\f\n\r\t";

gsize
sv_json_unescape (SvText escaped, char *out)
{
  const char *at = escaped.data, *end = at + escaped.len;
  char *to = out;

  while (at < end) {
    if (*at != '\\') {
      *to++ = *at++;
    } else if (at[1] == 'u') {
      gunichar c = read_unicode_escape (&at, end);

      to = c == 0 ? mempcpy (to, SV_TEXT_NUL, 2) : to + g_unichar_to_utf8 (c, to);
    } else {
      const char *letter = strchr (escape_letters, at[1]);

      *to++ = letter != NULL ? escaped_chars[letter - escape_letters] : at[1];
      at += 2;
    }
  }
  return (gsize) (to - out);
}

void
sv_json_append_text (GString *out, SvText value)
{
  gsize start = out->len;

  if (!sv_json_is_string (value)) {
    sv_text_append (out, value);
    return;
  }
  g_string_set_size (out, start + value.len);
  g_string_truncate (out, start + sv_json_unescape (sv_json_unquote (value), out->str + start));
}

gsize
sv_json_compact (SvText value, char *out)
{
  const char *at = value.data, *end = at + value.len;
  char *to = out;

  while (at < end) {
    if (*at == '"') {
      const char *after = skip_string (at);

      to = mempcpy (to, at, (gsize) (after - at));
      at = after;
    } else {
      if (!sv_json_is_space (*at))
        *to++ = *at;
      at++;
    }
  }
  return (gsize) (to - out);
}

static void
append_line_break (GString *out, guint depth)
{
  /* Indentation stops growing here, or deep contents would swell a hundredfold. */
  static const char indent[] = "\n                                ";

  g_string_append_len (out, indent, MIN (1 + 2 * depth, sizeof indent - 1));
}

void
sv_json_append_pretty (GString *out, SvText compact_value)
{
  guint depth = 0;

  for (gsize i = 0; i < compact_value.len; i++) {
    const char *at = compact_value.data + i;

    if (*at == '"') {
      SvText string = sv_text_between (at, skip_string (at));

      sv_json_append_printable (out, string);
      i += string.len - 1;
    } else if ((*at == '{' || *at == '[') && (at[1] == '}' || at[1] == ']')) {
      g_string_append_len (out, at, 2);
      i++;
    } else if (*at == '{' || *at == '[' || *at == ',') {
      g_string_append_c (out, *at);
      depth += *at != ',';
      append_line_break (out, depth);
    } else if (*at == '}' || *at == ']') {
      append_line_break (out, --depth);
      g_string_append_c (out, *at);
    } else if (*at == ':') {
      g_string_append (out, ": ");
    } else {
      g_string_append_c (out, *at);
    }
  }
}

/* Appends the character at @at, which is_stop() has picked, and returns the place after it. */
G_GNUC_NO_INLINE static const char *
append_special (GString *out, const char *at)
{
  const char *start = at, *known;
  gunichar c = sv_text_next_char (&at);

  if (c == '"' || c == '\\')
    sv_text_append (out, (SvText){ (char[]){ '\\', *start }, 2 });
  else if (!sv_char_is_control (c))
    sv_text_append (out, sv_text_between (start, at));
  else if (c > 0 && c < ' ' && (known = strchr (escaped_chars, *start)) != NULL)
    sv_text_append (out, (SvText){ (char[]){ '\\', escape_letters[known - escaped_chars] }, 2 });
  else
    g_string_append_printf (out, "\\u%04x", c);
  return at;
}

G_GNUC_NO_INLINE static void
append_escaped (GString *out, SvText text, Stop stop)
{
  for (const char *at = text.data, *end = at + text.len; at < end;) {
    const char *plain = at;

    at = stop == STOP_TO_ESCAPE ? find_stop (at, end, text.len >= VECTOR_SIZE, STOP_TO_ESCAPE)
                                : find_stop (at, end, text.len >= VECTOR_SIZE, STOP_UNPRINTABLE);
    sv_text_append (out, sv_text_between (plain, at));
    if (at < end)
      at = append_special (out, at);
  }
}

/* Most names are so short that a call would cost more than the copying. Returns the end of the copy. */
SV_ALWAYS_INLINE char *
copy_text (char *to, SvText text)
{
  if (text.len >= 4 && text.len < VECTOR_SIZE) {
    gsize last = text.len - 4, step = text.len / 8 * 4;

    memcpy (to, text.data, 4);
    memcpy (to + step, text.data + step, 4);
    memcpy (to + last - step, text.data + last - step, 4);
    memcpy (to + last, text.data + last, 4);
  } else if (text.len > 0) {
    memcpy (to, text.data, text.len);
  }
  return to + text.len;
}

void
sv_json_append_string (GString *out, SvText text)
{
  char *at;

  if (G_UNLIKELY (has_stop (text, STOP_TO_ESCAPE))) {
    append_escaped (g_string_append_c (out, '"'), text, STOP_TO_ESCAPE);
    g_string_append_c (out, '"');
    return;
  }
  at = sv_string_reserve (out, text.len + 2);
  *at++ = '"';
  at = copy_text (at, text);
  *at++ = '"';
  sv_string_commit (out, at);
}

void
sv_json_append_printable (GString *out, SvText json)
{
  if (G_UNLIKELY (has_stop (json, STOP_UNPRINTABLE)))
    append_escaped (out, json, STOP_UNPRINTABLE);
  else
    sv_string_commit (out, copy_text (sv_string_reserve (out, json.len), json));
}
