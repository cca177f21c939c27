#include "sv-skimmer.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define MAX_PLAIN 32
#define SAMPLE_SIZE 2048
#define PREFETCH_DISTANCE 2048
#define CASE_BIT 0x20
#define FIRST_LEAD_BYTE 0xC0
/* The first bytes of the dotted and dotless I, the long S, and the Kelvin sign. */
#define I_LEAD 0xC4
#define S_LEAD 0xC5
#define K_LEAD 0xE2

SvSkimmer
sv_skimmer_init (const SvMatcher *matcher)
{
  SvText needle = sv_matcher_get_needle (matcher);
  SvSkimmer self = { { needle.data, 0 } };

  for (gsize start = 0, end = 0; end < needle.len; end++) {
    if ((guchar) needle.data[end] >= 0x80)
      start = end + 1;
    else if (end + 1 - start > self.plain.len && self.plain.len < MAX_PLAIN)
      self.plain = (SvText){ needle.data + start, end + 1 - start };
  }
  for (gsize i = 0; i < self.plain.len; i++) {
    self.fears_escapes |= self.plain.data[i] < ' ' || strchr ("\"\\/", self.plain.data[i]) != NULL;
    self.fears_folding |= strchr ("isk", self.plain.data[i]) != NULL;
  }
  return self;
}

static inline gboolean
agrees_at (const SvSkimmer *self, const char *at, gsize place)
{
  return (at[place] | CASE_BIT) == (self->plain.data[place] | CASE_BIT);
}

static inline gboolean
is_suspect (const SvSkimmer *self, const char *at, const char *end)
{
  guchar byte = (guchar) *at;
  gsize n_equal = 0;

  if (byte == '\\')
    return self->fears_escapes || at + 1 == end || at[1] == 'u';
  if (self->plain.len == 0)
    return byte >= FIRST_LEAD_BYTE;
  if (byte >= 0x80)
    return self->fears_folding && (byte == I_LEAD || byte == S_LEAD || byte == K_LEAD);
  while (n_equal < self->plain.len && at + n_equal < end && agrees_at (self, at, n_equal))
    n_equal++;
  return n_equal == self->plain.len;
}

#ifdef __SSE2__
/* Which characters are rare depends on the trace: in JSON, quotes and the letters of keys are everywhere. */
static void
choose_anchors (SvSkimmer *self, const char *sample)
{
  for (guint n_chosen = 0; n_chosen < SV_N_ANCHORS; n_chosen++) {
    guint n_stops[MAX_PLAIN] = { 0 };
    gsize best = 0;

    for (const char *at = sample; at + self->plain.len <= sample + SAMPLE_SIZE; at++) {
      gboolean agrees = TRUE;

      for (guint i = 0; i < n_chosen; i++)
        agrees &= agrees_at (self, at, self->anchors[i]);
      for (gsize place = 0; agrees && place < self->plain.len; place++)
        n_stops[place] += (guint) agrees_at (self, at, place);
    }
    for (guint i = 0; i < n_chosen; i++)
      n_stops[self->anchors[i]] = G_MAXUINT;
    for (gsize place = 1; place < self->plain.len; place++)
      best = n_stops[place] < n_stops[best] ? place : best;
    self->anchors[n_chosen] = best;
  }
  self->is_tuned = TRUE;
}

static inline __m128i
compare_anchor (const char *at, gsize place, __m128i wanted)
{
  return _mm_cmpeq_epi8 (
      _mm_or_si128 (_mm_loadu_si128 ((const __m128i *) (at + place)), _mm_set1_epi8 (CASE_BIT)), wanted);
}

/* Returns a suspect place, or one near the end from which the caller goes on. */
static const char *
skim_vectors (const SvSkimmer *self, const char *at, const char *end)
{
  const gsize a = self->anchors[0], b = self->anchors[1], c = self->anchors[2];
  const __m128i wanted_a = _mm_set1_epi8 ((char) (self->plain.data[a] | CASE_BIT));
  const __m128i wanted_b = _mm_set1_epi8 ((char) (self->plain.data[b] | CASE_BIT));
  const __m128i wanted_c = _mm_set1_epi8 ((char) (self->plain.data[c] | CASE_BIT));

  for (; (gsize) (end - at) >= self->plain.len + sizeof (__m128i); at += sizeof (__m128i)) {
    __m128i bytes = _mm_loadu_si128 ((const __m128i *) at);
    __m128i found =
        _mm_and_si128 (_mm_and_si128 (compare_anchor (at, a, wanted_a), compare_anchor (at, b, wanted_b)),
                       compare_anchor (at, c, wanted_c));

    /* The processor's own prefetching stops at the end of each page. */
    __builtin_prefetch (at + PREFETCH_DISTANCE);
    found = _mm_or_si128 (found, _mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('\\')));
    if (self->fears_folding)
      found = _mm_or_si128 (
          found, _mm_or_si128 (_mm_cmpeq_epi8 (_mm_or_si128 (bytes, _mm_set1_epi8 (I_LEAD ^ S_LEAD)),
                                               _mm_set1_epi8 ((char) S_LEAD)),
                               _mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ((char) K_LEAD))));
    for (guint stops = (guint) _mm_movemask_epi8 (found); G_UNLIKELY (stops != 0); stops &= stops - 1)
      if (is_suspect (self, at + __builtin_ctz (stops), end))
        return at + __builtin_ctz (stops);
  }
  return at;
}
#endif

const char *
sv_skimmer_find (SvSkimmer *self, const char *at, const char *end)
{
#ifdef __SSE2__
  if (!self->is_tuned && self->plain.len > 0 && end - at >= SAMPLE_SIZE)
    choose_anchors (self, at);
  if (self->plain.len > 0)
    at = skim_vectors (self, at, end);
#endif
  while (at < end && !is_suspect (self, at, end))
    at++;
  return at;
}
