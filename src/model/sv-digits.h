/* Reading digits a word at a time. */
#pragma once

#include <glib.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* The eight bytes @at, less the first @n_skipped. Adds up neighbouring digits, then pairs, then fours. */
static inline gboolean
sv_read_eight_digits (const char *at, guint n_skipped, guint64 *value)
{
  const guint64 each_byte = G_MAXUINT64 / 0xFF;
  guint64 word;

  memcpy (&word, at, sizeof word);
  word = (GUINT64_FROM_LE (word) ^ '0' * each_byte) >> 8 * n_skipped << 8 * n_skipped;
  if (((word | (word + 6 * each_byte)) & 0xF0 * each_byte) != 0)
    return FALSE;
  word = word * (10 << 8 | 1) >> 8;
  word = (word & G_GUINT64_CONSTANT (0x00FF00FF00FF00FF)) * (100 << 16 | 1) >> 16;
  *value = (word & G_GUINT64_CONSTANT (0x0000FFFF0000FFFF)) * (G_GUINT64_CONSTANT (10000) << 32 | 1) >> 32;
  return TRUE;
}

static inline gboolean
sv_read_sixteen_digits (const char *at, guint64 *value)
{
  guint64 high, low;

#ifdef __SSE2__
  __m128i digits = _mm_sub_epi8 (_mm_loadu_si128 ((const __m128i *) at), _mm_set1_epi8 ('0')), sums;

  if (_mm_movemask_epi8 (_mm_adds_epu8 (digits, _mm_set1_epi8 (0x80 - 10))) != 0)
    return FALSE;
  sums = _mm_srli_epi16 (_mm_mullo_epi16 (digits, _mm_set1_epi16 (10 << 8 | 1)), 8);
  sums = _mm_madd_epi16 (sums, _mm_set1_epi32 (1 << 16 | 100));
  sums = _mm_madd_epi16 (_mm_packs_epi32 (sums, sums), _mm_set1_epi32 (1 << 16 | 10000));
  high = (guint32) _mm_cvtsi128_si32 (sums);
  low = (guint32) _mm_cvtsi128_si32 (_mm_srli_si128 (sums, 4));
#else
  if (!sv_read_eight_digits (at, 0, &high) || !sv_read_eight_digits (at + 8, 0, &low))
    return FALSE;
#endif
  *value = high * 100000000 + low;
  return TRUE;
}
