#include "sv-crc.h"

#include <string.h>

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

#define POLYNOMIAL 0x82F63B78

/* Table n gives the effect of a byte that n more follow, so that eight are taken at a time. */
static guint32 tables[8][256];

static gpointer
fill_tables (gpointer unused)
{
  for (guint byte = 0; byte < 256; byte++) {
    guint32 crc = byte;

    for (guint bit = 1; bit <= 8 * G_N_ELEMENTS (tables); bit++) {
      crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
      if (bit % 8 == 0)
        tables[bit / 8 - 1][byte] = crc;
    }
  }
  return NULL;
}

guint32
sv_crc_portable (guint32 crc, gconstpointer bytes, gsize len)
{
  static GOnce once = G_ONCE_INIT;
  const guchar *at = bytes;

  (void) g_once (&once, fill_tables, NULL);
  for (crc = ~crc; len >= 8; at += 8, len -= 8) {
    guint64 word;

    memcpy (&word, at, sizeof word);
    word = GUINT64_FROM_LE (word) ^ crc;
    crc = 0;
#pragma GCC unroll 8
    for (guint i = 0; i < 8; i++)
      crc ^= tables[7 - i][word >> 8 * i & 0xFF];
  }
  for (; len > 0; at++, len--)
    crc = crc >> 8 ^ tables[0][(crc ^ *at) & 0xFF];
  return ~crc;
}

#ifdef __x86_64__
#define LANE_SIZE ((gsize) 256)
#define CACHE_LINE_SIZE 64
#define PREFETCH_DISTANCE 4096

/* Table n gives what byte n of a state becomes after a lane of zeros. */
static guint32 shifts[4][256];

__attribute__ ((target ("sse4.2"))) static gpointer
fill_shifts (gpointer unused)
{
  for (guint i = 0; i < 4 * 256; i++) {
    guint64 state = i % 256 << i / 256 * 8;

    for (gsize done = 0; done < LANE_SIZE; done += 8)
      state = _mm_crc32_u64 (state, 0);
    shifts[i / 256][i % 256] = (guint32) state;
  }
  return NULL;
}

static inline guint32
shift_by_lane (guint64 state)
{
  return shifts[0][state & 0xFF] ^ shifts[1][state >> 8 & 0xFF] ^ shifts[2][state >> 16 & 0xFF] ^
         shifts[3][state >> 24];
}

__attribute__ ((target ("sse4.2"))) static inline guint64
add_word (guint64 state, const guchar *at)
{
  guint64 word;

  memcpy (&word, at, sizeof word);
  return _mm_crc32_u64 (state, word);
}

__attribute__ ((target ("sse4.2"))) static guint32
crc_by_instruction (guint32 crc, const guchar *at, gsize len)
{
  static GOnce once = G_ONCE_INIT;
  guint64 state = ~crc;

  /* The instruction takes three cycles, and one can start in each. */
  for (; len >= 3 * LANE_SIZE; at += 3 * LANE_SIZE, len -= 3 * LANE_SIZE) {
    guint64 second = 0, third = 0;

    (void) g_once (&once, fill_shifts, NULL);
    /* The next frame most often follows, and the processor's own prefetching stops at the end of each page.
     */
    for (gsize i = 0; i < 3 * LANE_SIZE; i += CACHE_LINE_SIZE)
      __builtin_prefetch (at + PREFETCH_DISTANCE + i);
#pragma GCC unroll 8
    for (gsize i = 0; i < LANE_SIZE; i += 8) {
      state = add_word (state, at + i);
      second = add_word (second, at + LANE_SIZE + i);
      third = add_word (third, at + 2 * LANE_SIZE + i);
    }
    state = shift_by_lane (shift_by_lane (state) ^ second) ^ third;
  }
  for (; len >= 8; at += 8, len -= 8)
    state = add_word (state, at);
  for (; len > 0; at++, len--)
    state = _mm_crc32_u8 ((guint32) state, *at);
  return ~(guint32) state;
}
#endif

guint32
sv_crc (guint32 crc, gconstpointer bytes, gsize len)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports ("sse4.2"))
    return crc_by_instruction (crc, bytes, len);
#endif
  return sv_crc_portable (crc, bytes, len);
}
