#include "sv-conversation-list.h"

#include "sv-calls.h"
#include "sv-large-arrays.h"
#include "sv-matcher.h"

#include <math.h>

#define RADIX_BITS 11
#define RADIX (1U << RADIX_BITS)

typedef struct {
  guint64 key; /* the least comes first */
  guint32 conversation;
} Entry;

static gboolean
matches_text (const SvFindings *findings, guint32 number, SvMatcher *matcher, GString *key)
{
  const SvConversations *conversations = findings->conversations;
  const SvVerdict *verdict = &findings->verdicts[number];

  sv_conversations_append_key (conversations, number, g_string_truncate (key, 0));
  return sv_matcher_matches_text (matcher, (SvText){ key->str, key->len }) ||
         sv_matcher_matches_text (
             matcher, sv_snapshot_get_title (conversations->snapshot,
                                             sv_conversations_get (conversations, number)->first)) ||
         sv_matcher_matches_text (matcher, sv_text (sv_ending_get_name (verdict->ending))) ||
         (verdict->is_unusual && sv_matcher_matches_text (matcher, sv_text ("unusual")));
}

static void
pick (SvConversationList *self, const SvConversationQuery *query, GCancellable *cancellable)
{
  const SvFindings *findings = self->findings;
  g_autoptr (SvMatcher) matcher =
      query->text != NULL && query->text[0] != '\0' ? sv_matcher_new (query->text) : NULL;
  g_autoptr (GString) key = g_string_new (NULL);
  guint32 shape =
      findings->shapes->of_conversation[sv_conversations_find (findings->conversations, query->like)];

  for (guint32 number = 1; number <= findings->conversations->count && !sv_should_stop (cancellable, number);
       number++)
    if (findings->verdicts[number].n_events > 0 &&
        (shape == 0 || findings->shapes->of_conversation[number] == shape) &&
        (matcher == NULL || matches_text (findings, number, matcher, key)))
      self->conversations[self->count++] = number;
}

static void
find_edges (SvConversationList *self)
{
  gint64 shortest = G_MAXINT64, longest = 0, *edges = self->histogram.edges;

  for (guint32 i = 0; i < self->count; i++) {
    gint64 duration = sv_conversations_measure (self->findings->conversations, self->conversations[i]);

    shortest = duration > 0 ? MIN (shortest, duration) : shortest;
    longest = MAX (longest, duration);
  }
  shortest = MAX (MIN (shortest, longest), 1);
  longest = MIN (longest, G_MAXINT64 / 2);
  edges[0] = MIN (shortest, longest);
  for (guint bin = 1; bin <= SV_N_DURATION_BINS; bin++)
    edges[bin] =
        MAX (edges[bin - 1] + 1,
             (gint64) ((double) MIN (shortest, longest + 1) *
                       pow ((double) (longest + 1) / (double) shortest, (double) bin / SV_N_DURATION_BINS)));
}

static void
count_and_pick_durations (SvConversationList *self, SvTimeSpan lasting)
{
  SvDurationHistogram *histogram = &self->histogram;
  guint32 count = 0;

  for (guint32 i = 0; i < self->count; i++) {
    guint32 number = self->conversations[i];
    gint64 duration = sv_conversations_measure (self->findings->conversations, number);
    guint bin = 0;

    for (guint edge = 1; edge < SV_N_DURATION_BINS; edge++)
      bin += duration >= histogram->edges[edge];
    if (duration >= 0) {
      histogram->counts[bin]++;
      histogram->highest = MAX (histogram->highest, histogram->counts[bin]);
      histogram->n_unusual[bin] += self->findings->verdicts[number].is_unusual;
    }
    if (lasting.last == 0 || (duration >= lasting.first && duration <= lasting.last))
      self->conversations[count++] = number;
  }
  self->count = count;
}

/* Among those with no finding, a rarer shape is the more unusual. */
static guint64
get_key (const SvFindings *findings, guint32 number, SvConversationOrder order)
{
  const SvVerdict *verdict = &findings->verdicts[number];

  if (order == SV_BY_DURATION)
    return (guint64) G_MAXINT64 - (guint64) sv_conversations_measure (findings->conversations, number);
  if (order == SV_BY_EVENTS)
    return G_MAXUINT32 - verdict->n_events;
  if (verdict->finding != 0)
    return (guint64) !verdict->is_unusual << 32 | verdict->finding;
  return (guint64) 2 << 32 | findings->shapes->all[findings->shapes->of_conversation[number]].count;
}

/* A radix sort, which is stable and linear. It skips the digits that all keys share. */
static void
sort_entries (Entry **entries, guint32 count, GCancellable *cancellable)
{
  sv_autofree_large Entry *spare = sv_new_large (Entry, (gsize) count + 1);
  guint64 differing = 0;

  for (guint32 i = 1; i < count; i++)
    differing |= (*entries)[i].key ^ (*entries)[0].key;
  for (guint shift = 0; shift < 64 && !g_cancellable_is_cancelled (cancellable); shift += RADIX_BITS) {
    guint32 starts[RADIX + 1] = { 0 };
    Entry *sorted = spare;

    if ((differing >> shift) % RADIX == 0)
      continue;
    for (guint32 i = 0; i < count; i++)
      starts[((*entries)[i].key >> shift) % RADIX + 1]++;
    for (guint digit = 1; digit < RADIX; digit++)
      starts[digit] += starts[digit - 1];
    for (guint32 i = 0; i < count; i++)
      sorted[starts[((*entries)[i].key >> shift) % RADIX]++] = (*entries)[i];
    spare = *entries;
    *entries = sorted;
  }
}

static void
sort (SvConversationList *self, const SvConversationQuery *query, GCancellable *cancellable)
{
  const guint32 *shapes = self->findings->shapes->of_conversation;
  sv_autofree_large Entry *entries = sv_new_large (Entry, (gsize) self->count + 1);

  for (guint32 i = 0; i < self->count; i++)
    entries[i] =
        (Entry){ query->order != SV_BY_START ? get_key (self->findings, self->conversations[i], query->order)
                                             : 0,
                 self->conversations[i] };
  sort_entries (&entries, self->count, cancellable);
  if (query->is_by_shape) {
    for (guint32 i = 0; i < self->count; i++)
      entries[i].key = shapes[entries[i].conversation];
    sort_entries (&entries, self->count, cancellable);
  }
  for (guint32 i = 0; i < self->count; i++) {
    self->conversations[i] = entries[i].conversation;
    if (query->is_by_shape && (i == 0 || entries[i].key != entries[i - 1].key))
      g_array_append_vals (self->runs, &(SvShapeRun){ (guint32) entries[i].key, i }, 1);
    if (query->is_by_shape) {
      SvShapeRun *run = &g_array_index (self->runs, SvShapeRun, self->runs->len - 1);

      run->count++;
      run->n_unusual += self->findings->verdicts[entries[i].conversation].is_unusual;
    }
  }
}

SvConversationList *
sv_conversation_list_new (SvFindings *findings, const SvConversationQuery *query, GCancellable *cancellable)
{
  g_autoptr (SvConversationList) self = g_new (SvConversationList, 1);

  *self = (SvConversationList){ sv_findings_ref (findings), 0,
                                sv_new_large (guint32, (gsize) findings->conversations->count + 1),
                                g_array_new (FALSE, FALSE, sizeof (SvShapeRun)) };
  pick (self, query, cancellable);
  find_edges (self);
  count_and_pick_durations (self, query->lasting);
  sort (self, query, cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
sv_conversation_list_free (SvConversationList *self)
{
  sv_findings_unref (self->findings);
  sv_free_large (self->conversations);
  g_array_unref (self->runs);
  g_free (self);
}
