#include "sv-json-scan.h"

static const char *const lenient_words[] = { "NaN", "Infinity", "-Infinity" };

/* At the end of the input, the rest of the escape may still come. */
static const char *
fail_in_escape (SvJsonScan *scan, const char *backslash, const char *at, const char *error)
{
  return scan->is_lenient && *at != '\0' ? backslash + 1 : sv_json_scan_fail (scan, at, error);
}

static const char *
scan_escape (SvJsonScan *scan, const char *at)
{
  scan->saw |= SV_JSON_SAW_ESCAPE;
  if (at[1] == 'u') {
    for (int i = 2; i < 6; i++)
      if (!g_ascii_isxdigit (at[i]))
        return fail_in_escape (scan, at, at + i, "\\u needs four hexadecimal digits");
    return at + 6;
  }
  if (at[1] == '\0' || strchr ("\"\\/bfnrt", at[1]) == NULL)
    return fail_in_escape (scan, at, at + 1, "unknown escape in a string (write a backslash as \\\\)");
  return at + 2;
}

const char *
sv_json_scan_string_rest (SvJsonScan *scan, const char *at)
{
  while (*at != '"') {
    if (*at == '\\') {
      if ((at = scan_escape (scan, at)) == NULL)
        return NULL;
    } else if ((guchar) *at >= 0x80) {
      scan->saw |= SV_JSON_SAW_NON_ASCII;
      while ((guchar) *at >= 0x80)
        at++;
    } else if (*at == '\n' || *at == '\r') {
      return sv_json_scan_fail (scan, at, "the line ends inside a string");
    } else {
      return sv_json_scan_fail (scan, at, "a control character in a string must be escaped");
    }
    at = sv_json_skip_plain_text (at);
  }
  return at + 1;
}

static inline const char *
scan_digits (SvJsonScan *scan, const char *at)
{
  return g_ascii_isdigit (*at) ? sv_json_skip_digits (at) : sv_json_scan_fail (scan, at, "expected a digit");
}

const char *
sv_json_get_lenient_word (const char *at)
{
  for (gsize i = 0; i < G_N_ELEMENTS (lenient_words); i++)
    if (*at == lenient_words[i][0] && g_str_has_prefix (at, lenient_words[i]))
      return lenient_words[i];
  return NULL;
}

/* Fails at the first wrong letter, so that a word that is cut short is seen to be. */
static const char *
scan_other_word (SvJsonScan *scan, const char *at)
{
  const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null";

  for (gsize i = 0; scan->is_lenient && i < G_N_ELEMENTS (lenient_words); i++)
    if (*at == lenient_words[i][0])
      word = lenient_words[i];
  for (; *word != '\0' && *at == *word; word++)
    at++;
  return *word == '\0' ? at
                       : sv_json_scan_fail (scan, at, "expected a JSON value (text needs double quotes)");
}

G_GNUC_NO_INLINE static const char *
scan_number (SvJsonScan *scan, const char *at)
{
  if (at[0] == '-' && at[1] == 'I')
    return scan_other_word (scan, at);
  at += *at == '-';
  if (at[0] == '0' && g_ascii_isdigit (at[1]))
    return sv_json_scan_fail (scan, at, "a number cannot start with 0");
  at = scan_digits (scan, at);
  if (at != NULL && *at == '.')
    at = scan_digits (scan, at + 1);
  if (at != NULL && (*at == 'e' || *at == 'E'))
    at = scan_digits (scan, at + 1 + (at[1] == '+' || at[1] == '-'));
  return at;
}

SV_ALWAYS_INLINE const char *
scan_word (SvJsonScan *scan, const char *at)
{
  gsize len = sv_json_measure_word (at);

  return G_LIKELY (len > 0) ? at + len : scan_other_word (scan, at);
}

static const char *scan_container (SvJsonScan *scan, const char *at, guint max_depth);

/* Inlined, so that only a nested container costs a call. */
SV_ALWAYS_INLINE const char *
scan_value (SvJsonScan *scan, const char *at, guint max_depth)
{
  if (*at == '"')
    return sv_json_scan_string (scan, at);
  if ((*at >= '0' && *at <= '9') || *at == '-')
    return scan_number (scan, at);
  if (*at == '{' || *at == '[')
    return scan_container (scan, at, max_depth);
  return scan_word (scan, at);
}

/* After a colon or a comma there is mostly one space, or none. */
SV_ALWAYS_INLINE const char *
scan_gap (SvJsonScan *scan, const char *at)
{
  if ((guchar) at[0] > ' ')
    return at;
  if (G_UNLIKELY (at[0] != ' ' || (guchar) at[1] <= ' '))
    return sv_json_scan_space (scan, at);
  scan->saw |= SV_JSON_SAW_SPACE;
  return at + 1;
}

SV_ALWAYS_INLINE const char *
scan_key (SvJsonScan *scan, const char *at)
{
  const char *end;

  if (G_LIKELY (*at == '"') && G_LIKELY (memcmp (end = sv_json_skip_plain_text (at + 1), "\":", 2) == 0))
    return scan_gap (scan, end + 2);
  return sv_json_scan_key (scan, at, &(SvText){ 0 });
}

SV_ALWAYS_INLINE const char *
scan_children (SvJsonScan *scan, const char *at, guint max_depth, gboolean is_object)
{
  char closer = is_object ? '}' : ']';

  if (max_depth == 0) {
    scan->is_too_deep = TRUE;
    return sv_json_scan_fail (scan, at, "nested deeper than " G_STRINGIFY (SV_JSON_MAX_DEPTH) " levels");
  }
  at = sv_json_scan_space (scan, at + 1);
  if (*at == closer)
    return at + 1;
  for (;; at = scan_gap (scan, at + 1)) {
    if (is_object && (at = scan_key (scan, at)) == NULL)
      return NULL;
    if (!sv_json_skip_plain_value (&at) && (at = scan_value (scan, at, max_depth - 1)) == NULL)
      return NULL;
    if (*at == ',')
      continue;
    at = sv_json_scan_space (scan, at);
    if (*at == closer)
      return at + 1;
    if (*at != ',')
      return sv_json_scan_fail (scan, at, is_object ? "expected ',' or '}'" : "expected ',' or ']'");
  }
}

G_GNUC_NO_INLINE static const char *
scan_container (SvJsonScan *scan, const char *at, guint max_depth)
{
  return *at == '{' ? scan_children (scan, at, max_depth, TRUE) : scan_children (scan, at, max_depth, FALSE);
}

const char *
sv_json_scan_value (SvJsonScan *scan, const char *at, guint max_depth)
{
  return scan_value (scan, at, max_depth);
}

gboolean
sv_json_is_valid (SvText text)
{
  g_autofree char *padded = g_malloc0 (text.len + SV_JSON_PADDING);
  SvJsonScan scan = { 0 };
  const char *at;

  if (text.len == 0)
    return FALSE;
  memcpy (padded, text.data, text.len);
  at = sv_json_scan_value (&scan, sv_json_scan_space (&scan, padded), SV_JSON_MAX_DEPTH - 1);
  return at != NULL && sv_json_scan_space (&scan, at) == padded + text.len &&
         g_utf8_validate_len (text.data, text.len, NULL);
}
