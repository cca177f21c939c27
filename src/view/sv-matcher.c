#include "sv-matcher.h"

#include "sv-json.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define VECTOR_SIZE 16
#define MAX_SHORT_TEXT 512

struct _SvMatcher {
  GString *needle; /* in lower case */
  GString *folded, *unescaped;
};

/* Fails, with @out spoilt, unless @text is ASCII and fills a vector. */
static gboolean
fold_ascii (SvText text, char *out)
{
#ifdef __SSE2__
  int high_bits = text.len < VECTOR_SIZE;

  for (gsize done = 0; done < text.len && high_bits == 0; done += VECTOR_SIZE) {
    gsize at = MIN (done, text.len - VECTOR_SIZE);
    __m128i bytes = _mm_loadu_si128 ((const __m128i *) (text.data + at));
    __m128i is_upper = _mm_and_si128 (_mm_cmpgt_epi8 (bytes, _mm_set1_epi8 ('A' - 1)),
                                      _mm_cmplt_epi8 (bytes, _mm_set1_epi8 ('Z' + 1)));

    _mm_storeu_si128 ((__m128i *) (out + at),
                      _mm_or_si128 (bytes, _mm_and_si128 (is_upper, _mm_set1_epi8 ('a' - 'A'))));
    high_bits = _mm_movemask_epi8 (bytes);
  }
  return high_bits == 0;
#else
  return FALSE;
#endif
}

/* The result is followed by a vector of zeros. */
static void
fold_case (SvText text, GString *out)
{
  const char *at = text.data, *end = at + text.len;
  char *to;

  /* No character's lower case takes more than twice its bytes. */
  if (out->allocated_len < 2 * text.len + VECTOR_SIZE)
    g_string_set_size (out, 2 * text.len + VECTOR_SIZE);
  to = out->str;
  if (fold_ascii (text, to)) {
    at = end;
    to += text.len;
  }
  while (at < end) {
    if ((guchar) *at < 0x80) {
      *to++ = (char) (*at + ((guchar) (*at - 'A') < 26) * ('a' - 'A'));
      at++;
    } else {
      /* By way of upper case, for letters with two lower-case forms, such as the Greek sigma. */
      to += g_unichar_to_utf8 (g_unichar_tolower (g_unichar_toupper (sv_text_next_char (&at))), to);
    }
  }
  out->len = (gsize) (to - out->str);
  memset (to, 0, VECTOR_SIZE);
}

/* Both come from fold_case(). For a short text, memmem() spends most of its time setting up. */
static gboolean
contains (const GString *text, const GString *needle)
{
#ifdef __SSE2__
  if (text->len <= MAX_SHORT_TEXT && needle->len > 0) {
    __m128i first = _mm_set1_epi8 (needle->str[0]), last = _mm_set1_epi8 (needle->str[needle->len - 1]);

    for (gsize start = 0; start + needle->len <= text->len; start += VECTOR_SIZE) {
      const char *at = text->str + start;
      guint candidates = (guint) _mm_movemask_epi8 (
          _mm_and_si128 (_mm_cmpeq_epi8 (first, _mm_loadu_si128 ((const __m128i *) at)),
                         _mm_cmpeq_epi8 (last, _mm_loadu_si128 ((const __m128i *) (at + needle->len - 1)))));

      for (; candidates != 0; candidates &= candidates - 1)
        if (memcmp (at + __builtin_ctz (candidates), needle->str, needle->len) == 0)
          return TRUE;
    }
    return FALSE;
  }
#endif
  return memmem (text->str, text->len, needle->str, needle->len) != NULL;
}

SvMatcher *
sv_matcher_new (const char *needle)
{
  SvMatcher *self = g_new (SvMatcher, 1);

  *self = (SvMatcher){ g_string_new (NULL), g_string_new (NULL), g_string_new (NULL) };
  fold_case (sv_text (needle), self->needle);
  return self;
}

void
sv_matcher_free (SvMatcher *self)
{
  g_string_free (self->needle, TRUE);
  g_string_free (self->folded, TRUE);
  g_string_free (self->unescaped, TRUE);
  g_free (self);
}

gboolean
sv_matcher_matches_text (SvMatcher *self, SvText text)
{
  if (text.len == 0)
    return FALSE;
  fold_case (text, self->folded);
  return contains (self->folded, self->needle);
}

/* People search for what they read, not for how JSON spells it. */
static gboolean
matches_json (SvMatcher *self, SvText json)
{
  if (sv_matcher_matches_text (self, json))
    return TRUE;
  if (json.len == 0 || memchr (json.data, '\\', json.len) == NULL)
    return FALSE;
  g_string_set_size (self->unescaped, json.len);
  return sv_matcher_matches_text (
      self, (SvText){ self->unescaped->str, sv_json_unescape (json, self->unescaped->str) });
}

gboolean
sv_matcher_matches_event (SvMatcher *self, const SvEvent *event)
{
  const SvText texts[] = { event->label, event->from,   event->to, event->cat,
                           event->tag,   event->thread, event->id };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    if (texts[i].len > 0 && sv_matcher_matches_text (self, texts[i]))
      return TRUE;
  return matches_json (self, event->contents) || matches_json (self, event->extras);
}

SvText
sv_matcher_get_needle (const SvMatcher *self)
{
  return (SvText){ self->needle->str, self->needle->len };
}
