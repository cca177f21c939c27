/* Checks the commonest kind of contents in half the time of the general scanner. That waits for the end of
 * each token before it can load the next; this finds all the quotes in 64 bytes at once. */
#pragma once

#include "sv-json-scan.h"

/* In place of SV_JSON_PADDING. */
#define SV_JSON_FLAT_PADDING 64

/* Visits the bytes at which sv_json_skip_plain_text() would stop. */
typedef struct {
  const char *start;
  guint64 bits;
} SvJsonStops;

SV_ALWAYS_INLINE SvJsonStops
sv_json_stops_load (const char *at)
{
#ifdef __SSE2__
  return (SvJsonStops){ at, sv_json_find_stops (at) | sv_json_find_stops (at + 16) << 16 |
                                sv_json_find_stops (at + 32) << 32 | sv_json_find_stops (at + 48) << 48 };
#else
  return (SvJsonStops){ at };
#endif
}

SV_ALWAYS_INLINE const char *
sv_json_stops_next (SvJsonStops *self)
{
  const char *stop;

#ifdef __SSE2__
  while (G_UNLIKELY (self->bits == 0))
    *self = sv_json_stops_load (self->start + 64);
  stop = self->start + (guint) __builtin_ctzll (self->bits);
  self->bits &= self->bits - 1;
#else
  stop = sv_json_skip_plain_text (self->start);
  self->start = stop + 1;
#endif
  return stop;
}

/* As sv_json_skip_plain_text(), for rising places. @self needs only its @start at first. */
SV_ALWAYS_INLINE const char *
sv_json_stops_find (SvJsonStops *self, const char *at)
{
  gsize offset = (gsize) (at - self->start);

  if (G_LIKELY (offset < 64 && self->bits >> offset != 0))
    return at + __builtin_ctzll (self->bits >> offset);
  *self = sv_json_stops_load (at);
  return G_LIKELY (self->bits != 0) ? at + __builtin_ctzll (self->bits) : sv_json_skip_plain_text (at);
}

/* Whether the first @count bytes are the same, of 16 that can be read at each. */
SV_ALWAYS_INLINE gboolean
sv_json_starts_alike (const char *at, const char *other, gsize count)
{
#ifdef __SSE2__
  __m128i equal =
      _mm_cmpeq_epi8 (_mm_loadu_si128 ((const __m128i *) at), _mm_loadu_si128 ((const __m128i *) other));

  return (gsize) __builtin_ctz (~(guint) _mm_movemask_epi8 (equal)) >= count;
#else
  return memcmp (at, other, count) == 0;
#endif
}

/* Steps over a compact object whose keys are plain text, and whose values are that, natural numbers, true,
 * false or null. NULL for anything else. */
SV_ALWAYS_INLINE const char *
sv_json_skip_flat_object (const char *at)
{
  SvJsonStops stops;

  if (G_UNLIKELY (*at != '{'))
    return NULL;
  stops = sv_json_stops_load (at);
  do {
    if (G_UNLIKELY (at[1] != '"'))
      return NULL;
    sv_json_stops_next (&stops);
    if (G_UNLIKELY (memcmp (at = sv_json_stops_next (&stops), "\":", 2) != 0))
      return NULL;
    at += 2;
    if (*at == '"') {
      sv_json_stops_next (&stops);
      at = sv_json_stops_next (&stops);
      if (G_UNLIKELY (*at++ != '"'))
        return NULL;
    } else if (*at >= '0' && *at <= '9') {
      const char *first = at;

      at = sv_json_skip_digits (first);
      if (G_UNLIKELY ((*first == '0') & (at - first > 1)))
        return NULL;
    } else {
      gsize len = sv_json_measure_word (at);

      if (G_UNLIKELY (len == 0))
        return NULL;
      at += len;
    }
  } while (*at == ',');
  return *at == '}' ? at + 1 : NULL;
}
