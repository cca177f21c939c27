/* Copies scanned JSON in whole vectors, which is quicker for short texts than counting bytes. It therefore
 * reads and writes up to SV_JSON_COMPACTING_PADDING bytes past the ends. */
#pragma once

#include "sv-json-scan.h"
#include "sv-json.h"

#define SV_JSON_COMPACTING_PADDING 64

/* Returns the end of the copy. */
SV_ALWAYS_INLINE char *
sv_json_copy_padded (char *out, SvText text)
{
  if (G_UNLIKELY (text.len > 32))
    return mempcpy (out, text.data, text.len);
  memcpy (out, text.data, 32);
  return out + text.len;
}

/* As sv_json_compact(), for a value with no backslash, in which every quote begins or ends a string. */
static inline gsize
sv_json_compact_unescaped (SvText value, char *out)
{
#ifdef __SSE2__
  const char *kept = value.data, *end = value.data + value.len;
  guint64 was_in_string = 0;
  char *to = out;

  for (const char *at = value.data; at < end; at += 64) {
    guint64 in_string = 0, spaces = 0;

#pragma GCC unroll 4
    for (guint start = 0; start < 64; start += 16) {
      __m128i bytes = _mm_loadu_si128 ((const __m128i *) (at + start));

      in_string |= (guint64) _mm_movemask_epi8 (_mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('"'))) << start;
      /* Bytes outside ASCII count too, but only strings have them. */
      spaces |= (guint64) _mm_movemask_epi8 (_mm_cmplt_epi8 (bytes, _mm_set1_epi8 (' ' + 1))) << start;
    }
    /* Each bit becomes the parity of the quotes up to it. */
#pragma GCC unroll 6
    for (guint shift = 1; shift < 64; shift *= 2)
      in_string ^= in_string << shift;
    in_string ^= was_in_string;
    was_in_string = -(in_string >> 63);
    spaces &= ~in_string;
    if (end - at < 64)
      spaces &= ~(G_MAXUINT64 << (end - at));
    for (; spaces != 0; spaces &= spaces - 1) {
      const char *space = at + (guint) __builtin_ctzll (spaces);

      to = sv_json_copy_padded (to, sv_text_between (kept, space));
      kept = space + 1;
    }
  }
  return (gsize) (sv_json_copy_padded (to, sv_text_between (kept, end)) - out);
#else
  return sv_json_compact (value, out);
#endif
}
