/* A strict, single-pass check of untrusted JSON. It builds nothing: callers keep the bytes.
 * json-glib is some 30 times slower, and changes numbers and text. */
#pragma once

#include "sv-text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define SV_BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SV_JSON_MAX_DEPTH 512
/* The input must be followed by a NUL, and this many bytes from that NUL on must be readable. */
#define SV_JSON_PADDING 16

typedef enum {
  SV_JSON_SAW_SPACE = 1 << 0,
  SV_JSON_SAW_ESCAPE = 1 << 1,
  SV_JSON_SAW_NON_ASCII = 1 << 2,
} SvJsonSaw;

/* Each function returns the position after what it read, or NULL with @error set. An error at the
 * input's closing NUL means that the input was cut short. */
typedef struct {
  SvJsonSaw saw;
  guint n_newlines;
  const char *error;
  const char *error_at;
  gboolean is_too_deep; /* the error is the limit on nesting, not the syntax */
  gboolean is_lenient;  /* set by the caller, to let lone backslashes and the words below pass */
} SvJsonScan;

SV_ALWAYS_INLINE const char *
sv_json_scan_fail (SvJsonScan *scan, const char *at, const char *error)
{
  scan->error = error;
  scan->error_at = at;
  return NULL;
}

SV_ALWAYS_INLINE gboolean
sv_json_is_space (char c)
{
  return (guchar) c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

SV_ALWAYS_INLINE const char *
sv_json_scan_space (SvJsonScan *scan, const char *at)
{
  for (; G_UNLIKELY (sv_json_is_space (*at)); at++) {
    scan->saw |= SV_JSON_SAW_SPACE;
    scan->n_newlines += *at == '\n';
  }
  return at;
}

#ifdef __SSE2__
/* A bit for each of 16 bytes at which sv_json_skip_plain_text() would stop. */
SV_ALWAYS_INLINE guint64
sv_json_find_stops (const char *at)
{
  __m128i bytes = _mm_loadu_si128 ((const __m128i *) at);
  /* This puts the controls, the quote and the bytes from 0x80 at the top of the signed range. */
  __m128i flipped = _mm_xor_si128 (bytes, _mm_set1_epi8 (~('"' ^ ' ')));
  __m128i small = _mm_cmpgt_epi8 (flipped, _mm_set1_epi8 (~(' ' + 1)));

  return (guint) _mm_movemask_epi8 (_mm_or_si128 (small, _mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('\\'))));
}

SV_ALWAYS_INLINE guint64
sv_json_find_non_digits (const char *at)
{
  /* Moves the digits to the bottom of the signed range. */
  __m128i shifted = _mm_add_epi8 (_mm_loadu_si128 ((const __m128i *) at), _mm_set1_epi8 (0x80 - '0'));

  return (guint) _mm_movemask_epi8 (_mm_cmpgt_epi8 (shifted, _mm_set1_epi8 (G_MININT8 + 9)));
}
#endif

/* Whether the first @count bytes are the same, of 16 that can be read at each. FALSE if @count is more. */
SV_ALWAYS_INLINE gboolean
sv_json_starts_alike (const char *at, const char *other, gsize count)
{
#ifdef __SSE2__
  __m128i equal =
      _mm_cmpeq_epi8 (_mm_loadu_si128 ((const __m128i *) at), _mm_loadu_si128 ((const __m128i *) other));

  return (guint) __builtin_ctz (~(guint) _mm_movemask_epi8 (equal)) >= count;
#else
  return count <= 16 && memcmp (at, other, count) == 0;
#endif
}

/* Stops at a quote, a backslash, a control character or a byte outside ASCII. */
SV_ALWAYS_INLINE const char *
sv_json_skip_plain_text (const char *at)
{
#ifdef __SSE2__
  for (;; at += sizeof (__m128i)) {
    guint64 stops = sv_json_find_stops (at);

    if (G_LIKELY (stops != 0))
      return at + (guint) __builtin_ctzll (stops);
  }
#else
  while ((signed char) *at >= ' ' && *at != '"' && *at != '\\')
    at++;
  return at;
#endif
}

/* The length of a number is hard to predict, so it is found without a branch for each digit. */
SV_ALWAYS_INLINE const char *
sv_json_skip_digits (const char *at)
{
#ifdef __SSE2__
  for (;; at += sizeof (__m128i)) {
    guint64 stops = sv_json_find_non_digits (at);

    if (stops != 0)
      return at + (guint) __builtin_ctzll (stops);
  }
#else
  while (g_ascii_isdigit (*at))
    at++;
  return at;
#endif
}

/* Steps over a string of plain text or a positive whole number, as most values are. Leaves others alone. */
SV_ALWAYS_INLINE gboolean
sv_json_skip_plain_value (const char **cursor)
{
  const char *at = *cursor;

  if (*at == '"') {
    at = sv_json_skip_plain_text (at + 1);
    if (*at++ != '"')
      return FALSE;
  } else if (*at >= '1' && *at <= '9') {
    at = sv_json_skip_digits (at + 1);
    if (*at == '.' || (*at | 0x20) == 'e')
      return FALSE;
  } else {
    return FALSE;
  }
  *cursor = at;
  return TRUE;
}

/* The length of true, false or null at @at, or else 0. Truth is hard to predict, so this has no branch. */
SV_ALWAYS_INLINE gsize
sv_json_measure_word (const char *at)
{
  gsize is_short = (memcmp (at, "true", 4) == 0) | (memcmp (at, "null", 4) == 0);
  gsize is_false = (memcmp (at, "fals", 4) == 0) & (at[4] == 'e');

  return 4 * is_short + 5 * is_false;
}

/* NaN, Infinity or -Infinity, as Python writes them, if one is at @at. */
const char *sv_json_get_lenient_word (const char *at);

const char *sv_json_scan_string_rest (SvJsonScan *scan, const char *at);

/* @at is the opening quote. */
SV_ALWAYS_INLINE const char *
sv_json_scan_string (SvJsonScan *scan, const char *at)
{
  at = sv_json_skip_plain_text (at + 1);
  return G_LIKELY (*at == '"') ? at + 1 : sv_json_scan_string_rest (scan, at);
}

/* Reads `"key" :` and the space after it. @key keeps its quotes. */
SV_ALWAYS_INLINE const char *
sv_json_scan_key (SvJsonScan *scan, const char *at, SvText *key)
{
  const char *start = at;

  if (*at != '"')
    return sv_json_scan_fail (scan, at,
                              *at == '}' ? "a comma comes before '}'" : "expected a key in double quotes");
  if ((at = sv_json_scan_string (scan, at)) == NULL)
    return NULL;
  *key = sv_text_between (start, at);
  if (G_UNLIKELY (*at != ':') && *(at = sv_json_scan_space (scan, at)) != ':')
    return sv_json_scan_fail (scan, at, "expected ':' after a key");
  return sv_json_scan_space (scan, at + 1);
}

/* @max_depth is how many levels the value may still open. */
const char *sv_json_scan_value (SvJsonScan *scan, const char *at, guint max_depth);

/* Whether @text, which needs no padding, is one JSON value that fits inside a record. */
gboolean sv_json_is_valid (SvText text);
