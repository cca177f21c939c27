#include "sv-cuts.h"

#include "sv-calls.h"
#include "sv-event-cursor.h"
#include "sv-large-arrays.h"
#include "sv-quantile.h"
#include "sv-trouble.h"

/* A conversation may be silent for this many times as long as its peers are. */
#define MARGIN 2
/* A step is a usual beginning if one in so many of its events begins a conversation. */
#define OPENING_ODDS 12

/* The longest silences of one conversation, or those that its peers allow. */
typedef struct {
  gint64 anywhere;
  gint64 after_return; /* of the call that it begins with */
} Silence;

typedef struct {
  Silence longest;
  gint64 last_ts;
  gint32 n_open;
  guint has_returned : 1;
} Progress;

typedef struct {
  gboolean has_events, is_in_gap;
  gint64 gap_start, gap_end;
} SourceState;

typedef struct {
  SvCuts *result;
  const SvSteps *steps;
  const SvSnapshot *snapshot;
  Progress *progress;
  SourceState *sources;
} Builder;

/* Events are missing from the source's last event before a loss to its first one after it. */
static void
follow_source (Builder *self, SvEventId id, guint32 number, gint64 ts, gboolean is_loss)
{
  SourceState *source = &self->sources[number];
  SvTimeSpan *covered = &self->result->sources[number];

  if (is_loss) {
    g_array_append_val (self->result->losses, id);
    if (!source->is_in_gap)
      source->gap_start = source->has_events ? covered->last : ts;
    source->is_in_gap = TRUE;
    source->gap_end = ts;
    return;
  }
  if (source->is_in_gap)
    g_array_append_vals (self->result->gaps,
                         &(SvTimeSpan){ source->has_events ? source->gap_start : -G_MAXINT64, ts }, 1);
  *covered = (SvTimeSpan){ source->has_events ? covered->first : ts, ts };
  *source = (SourceState){ TRUE };
}

static void
follow_conversation (Builder *self, SvEventId id, guint32 number, gint64 ts, guint8 traits)
{
  SvEventId first = sv_conversations_get (self->steps->conversations, number)->first;
  SvKind kind = traits & SV_TRAIT_KIND_MASK;
  SvEventId partner =
      kind != SV_KIND_MESSAGE ? sv_snapshot_get_link (self->snapshot, id, SV_LINK_PARTNER) : SV_NO_EVENT;
  Progress *progress = &self->progress[number];
  gint64 silence = id != first ? sv_time_difference (ts, progress->last_ts) : 0;

  progress->last_ts = ts;
  progress->longest.anywhere = MAX (progress->longest.anywhere, silence);
  if (progress->has_returned)
    progress->longest.after_return = MAX (progress->longest.after_return, silence);
  if (partner != SV_NO_EVENT)
    progress->has_returned |= partner == first && kind != SV_KIND_RECEIVE;
  else if (sv_kind_ends_call (kind))
    self->result->flags[number] |= SV_CUT_START;
  else
    progress->n_open +=
        kind == SV_KIND_CALL || (kind == SV_KIND_SEND && sv_send_is_lost (self->snapshot, id));
  if (id > self->result->last_settled)
    self->result->flags[number] |= SV_CUT_END;
}

static void
follow_events (Builder *self, GCancellable *cancellable)
{
  SvEventCursor cursor = { self->snapshot, cancellable };
  SvCuts *result = self->result;
  gboolean is_first = TRUE;

  for (SvEventId id; (id = sv_event_cursor_next (&cursor)) != SV_NO_EVENT; is_first = FALSE) {
    const SvChunk *chunk = sv_table_get_chunk (self->steps->table, id);
    guint slot = sv_chunk_slot (id);
    guint32 conversation = sv_conversations_find (self->steps->conversations, id);
    gint64 ts = chunk->ts[slot];

    if (is_first)
      result->recording = (SvTimeSpan){ ts, ts };
    if (id <= result->last_settled)
      result->recording.last = ts;
    follow_source (self, id, chunk->source[slot], ts, sv_chunk_get_kind (chunk, slot) == SV_KIND_LOSS);
    if (conversation != SV_NO_CONVERSATION)
      follow_conversation (self, id, conversation, ts, chunk->traits[slot]);
  }
}

static int
compare_spans (gconstpointer a, gconstpointer b)
{
  return SV_COMPARE (((const SvTimeSpan *) a)->first, ((const SvTimeSpan *) b)->first);
}

static void
join_gaps (GArray *gaps)
{
  guint count = 0;

  g_array_sort (gaps, compare_spans);
  for (guint i = 0; i < gaps->len; i++) {
    SvTimeSpan *all = &g_array_index (gaps, SvTimeSpan, 0);

    if (count > 0 && all[i].first <= all[count - 1].last)
      all[count - 1].last = MAX (all[count - 1].last, all[i].last);
    else
      all[count++] = all[i];
  }
  g_array_set_size (gaps, count);
}

/* A program that reports nothing more has nothing more to say, but a file may have been cut short. */
static void
close_sources (Builder *self, guint32 count)
{
  SvCuts *result = self->result;

  for (guint32 number = 0; number < count; number++) {
    const SourceState *source = &self->sources[number];

    if (source->is_in_gap)
      g_array_append_vals (
          result->gaps, &(SvTimeSpan){ source->gap_start, source->has_events ? G_MAXINT64 : source->gap_end },
          1);
    if (!source->has_events || result->last_settled != G_MAXUINT64 ||
        sv_sources_get (self->steps->table->sources, number)->format == NULL)
      result->sources[number] = result->recording;
  }
  join_gaps (result->gaps);
}

/* One slow conversation among many is no measure for the others. */
static gint64
find_long_silence (gint64 *values, guint32 count)
{
  gint64 usual =
      count > 0 ? sv_quantile_select (values, count, count - 1 - MAX (count / 200, count >= SV_MIN_PEERS))
                : 0;

  return MIN (usual, G_MAXINT64 / MARGIN) * MARGIN;
}

static Silence
find_allowance (const Builder *self, const guint32 *members, guint32 count, gint64 *values)
{
  Silence allowed;

  for (guint32 i = 0; i < count; i++)
    values[i] = self->progress[members[i]].longest.anywhere;
  allowed.anywhere = find_long_silence (values, count);
  for (guint32 i = 0; i < count; i++)
    values[i] = self->progress[members[i]].longest.after_return;
  allowed.after_return = find_long_silence (values, count);
  return allowed;
}

static gboolean
begins_as_usual (const Builder *self, SvEventId first, const guint32 *n_begun)
{
  guint32 step = sv_steps_find (self->steps, first);
  SvEvent event;

  if (step != SV_NO_STEP && (guint64) n_begun[step] * OPENING_ODDS < sv_steps_get (self->steps, step)->count)
    return FALSE;
  if (sv_table_get_kind (self->steps->table, first) == SV_KIND_RECEIVE)
    return FALSE;
  if (!(sv_table_get_chunk (self->steps->table, first)->traits[sv_chunk_slot (first)] &
        SV_TRAIT_NAMES_PARENT))
    return TRUE;
  sv_snapshot_get_event (self->snapshot, first, &event);
  return event.parent.len == 0;
}

static void
judge (Builder *self, guint32 number, Silence allowed, const guint32 *n_begun)
{
  SvEventId first = sv_conversations_get (self->steps->conversations, number)->first;
  const Progress *progress = &self->progress[number];
  SvCuts *result = self->result;
  gboolean is_done = progress->has_returned && progress->n_open == 0;
  gint64 after = is_done ? allowed.after_return : allowed.anywhere;
  SvTimeSpan reach = { sv_table_get_ts (self->steps->table, first), sv_time_add (progress->last_ts, after) };

  result->is_open[number] = progress->n_open > 0;
  if ((result->gaps->len > 0 || sv_time_add (reach.first, -allowed.anywhere) <= result->recording.first) &&
      !begins_as_usual (self, first, n_begun)) {
    reach.first = sv_time_add (reach.first, -allowed.anywhere);
    result->flags[number] |= reach.first <= result->recording.first ? SV_CUT_START : 0;
  }
  if (reach.last >= result->recording.last && !(is_done && after == 0))
    result->flags[number] |= SV_CUT_END;
  if (sv_cuts_has_loss (result, reach.first, reach.last))
    result->flags[number] |= SV_CUT_LOSS;
}

static void
judge_all (Builder *self, const SvPeers *peers, GCancellable *cancellable)
{
  const SvConversations *conversations = self->steps->conversations;
  sv_autofree_large gint64 *values = sv_new_large (gint64, (gsize) conversations->count + 1);
  g_autofree guint32 *n_begun = g_new0 (guint32, (gsize) self->steps->count + 1);
  Silence overall = find_allowance (self, peers->members, conversations->count, values);

  for (guint32 number = 1; number <= conversations->count; number++)
    n_begun[sv_steps_find (self->steps, sv_conversations_get (conversations, number)->first)]++;
  for (guint32 i = 0; i < peers->n_groups && !sv_should_stop (cancellable, i); i++) {
    const SvPeerGroup *group = &peers->groups[i];
    Silence allowed = find_allowance (self, group->members, group->count, values);

    if (group->count < SV_MIN_PEERS)
      allowed.anywhere = MAX (allowed.anywhere, overall.anywhere);
    for (guint32 member = 0; member < group->count; member++)
      judge (self, group->members[member], allowed, n_begun);
  }
}

SvCuts *
sv_cuts_new (const SvSteps *steps, const SvPeers *peers, const SvGrowth *growth, GCancellable *cancellable)
{
  gsize count = (gsize) steps->conversations->count + 1;
  guint32 n_sources = sv_sources_get_count (steps->table->sources);
  sv_autofree_large Progress *progress = sv_new_large (Progress, count);
  g_autofree SourceState *sources = g_new0 (SourceState, n_sources + 1);
  SvCuts *self = g_new (SvCuts, 1);
  Builder builder = { self, steps, steps->conversations->snapshot, progress, sources };

  *self = (SvCuts){ .last_settled = growth != NULL ? growth->last_settled : G_MAXUINT64,
                    .is_open = g_new0 (guint8, count),
                    .flags = g_new0 (guint8, count),
                    .gaps = g_array_new (FALSE, FALSE, sizeof (SvTimeSpan)),
                    .losses = g_array_new (FALSE, FALSE, sizeof (SvEventId)),
                    .sources = g_new0 (SvTimeSpan, n_sources + 1) };
  follow_events (&builder, cancellable);
  if (growth != NULL && sv_snapshot_get_time_range (builder.snapshot).is_known)
    self->recording.last = sv_time_add (self->recording.last, growth->quiet_ns);
  close_sources (&builder, n_sources);
  if (!g_cancellable_is_cancelled (cancellable))
    judge_all (&builder, peers, cancellable);
  return self;
}

void
sv_cuts_free (SvCuts *self)
{
  g_free (self->flags);
  g_free (self->is_open);
  g_array_unref (self->gaps);
  g_array_unref (self->losses);
  g_free (self->sources);
  g_free (self);
}

gboolean
sv_cuts_has_loss (const SvCuts *self, gint64 first, gint64 last)
{
  guint low = 0, high = self->gaps->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (g_array_index (self->gaps, SvTimeSpan, middle).last < first)
      low = middle + 1;
    else
      high = middle;
  }
  return low < self->gaps->len && g_array_index (self->gaps, SvTimeSpan, low).first <= last;
}
