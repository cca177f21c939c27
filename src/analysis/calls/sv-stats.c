#include "sv-stats.h"

#include "sv-calls.h"
#include "sv-event-cursor.h"
#include "sv-key-pass.h"
#include "sv-large-arrays.h"
#include "sv-pass.h"
#include "sv-quantile.h"

#define NEVER G_MAXINT64
#define FETCHED_AHEAD 256
#define BLOCKS_PER_PIECE (SV_KEY_PASS_PIECE_SIZE / SV_BLOCK_SIZE)

typedef struct {
  gint64 of[SV_N_STATS];
} Figures;

struct _SvStats {
  SvSnapshot *snapshot;
  SvStatsSubject subject;
  SvKeys *keys;
  Figures *figures;
  SvGroups *events;
  guint64 n_keyed, n_unkeyed;
};

/* What the pieces of a pass over calls or messages share. */
typedef struct {
  SvStats *self;
  const char *key;
  const guint64 *passing;
  GCancellable *cancellable;
  SvCalls *calls;
  GArray *unfinished;         /* the key of each such call */
  _Atomic gboolean has_sends; /* or receives, without which no message has a latency */
} Counting;

SV_INLINES_CALLEES static inline void
add_event (SvStats *self, SvEventId event, guint32 key)
{
  if (key == SV_NO_KEY) {
    self->n_unkeyed++;
  } else {
    self->n_keyed++;
    sv_groups_add (self->events, key, event);
  }
}

static void
close_keys (SvStats *self)
{
  guint32 n_keys = sv_keys_get_count (self->keys);

  sv_groups_close (self->events, n_keys);
  self->figures = sv_new_large (Figures, (gsize) n_keys + 1);
  for (guint32 key = 0; key < n_keys; key++)
    self->figures[key].of[SV_STAT_COUNT] = (gint64) sv_groups_get (self->events, key).count;
}

/* All that the walk through the forest reads of a call, in one half of a cache line: a thread's calls lie
 * scattered among the others'. */
typedef struct __attribute__ ((may_alias)) {
  gint64 start, end; /* @end is NEVER for an unfinished call, and before @start for one with no clock */
  guint32 key, parent, first_child, next_sibling;
} Span;

static inline gboolean
is_timed (const Span *span)
{
  return span->start <= span->end;
}

SV_ALWAYS_INLINE void
prefetch_end (const SvTable *table, const SvCall *call)
{
  SvEventId end = MAX (call->event, call->exit);

  __builtin_prefetch (&sv_table_get_chunk (table, end)->ts[sv_chunk_slot (end)]);
}

/* @span may lie where @call does. */
static inline void
set_span (Span *span, const SvTable *table, const SvCall *call, guint32 key)
{
  SvEventId event = call->event, exit = call->exit;
  guint32 parent = call->parent, first_child = call->first_child, next_sibling = call->next_sibling;
  gboolean has_clock = sv_table_get_clock (table, event) != SV_CLOCK_NONE &&
                       (exit == SV_NO_EVENT || sv_table_get_clock (table, exit) != SV_CLOCK_NONE);

  span->start = has_clock ? sv_table_get_ts (table, event) : NEVER;
  span->end = !has_clock            ? G_MININT64
              : exit != SV_NO_EVENT ? MIN (sv_table_get_ts (table, exit), NEVER - 1)
                                    : NEVER;
  span->key = key;
  span->parent = parent;
  span->first_child = first_child;
  span->next_sibling = next_sibling;
}

static inline void
add_stretch (gint64 *sum, gint64 from, gint64 to)
{
  gint64 length;

  sv_add_time (sum, __builtin_sub_overflow (MAX (to, from), from, &length) ? G_MAXINT64 : length);
}

/* A call that the walk is inside. */
typedef struct {
  gint64 idle_since; /* when the last of its children so far ends */
  gint64 own;        /* the gaps between those, which may overlap and may outlive the call */
  /* When the last of the finished calls around it that have its key ends. They account for the time until
   * then, which is how recursion counts once. */
  gint64 covered;
} Frame;

static inline void
add_call (const Span *span, const Frame *frame, gint64 *of)
{
  gint64 duration = 0;

  sv_add_time (&of[SV_STAT_OWN], frame->own);
  if (span->end == NEVER || !is_timed (span))
    return;
  add_stretch (&duration, span->start, span->end);
  of[SV_STAT_TIMED]++;
  of[SV_STAT_MAX] = MAX (of[SV_STAT_MAX], duration);
  add_stretch (&of[SV_STAT_OWN], frame->idle_since, span->end);
  add_stretch (&of[SV_STAT_TOTAL], MAX (span->start, frame->covered), span->end);
}

/* Depth first, by the forest's own links, so that no depth is too great. */
static void
time_calls (SvStats *self, const Span *spans, guint32 n_calls, GCancellable *cancellable)
{
  sv_autofree_large gint64 *covered = sv_new_large (gint64, (gsize) sv_keys_get_count (self->keys) + 1);
  g_autofree Frame *frames = g_new (Frame, (gsize) n_calls + 1);
  guint32 at = spans[SV_NO_CALL].first_child;
  Frame *top = frames;
  guint64 fetched = 0;

  *top = (Frame){ NEVER };
  for (guint32 key = 0; key < sv_keys_get_count (self->keys); key++)
    covered[key] = G_MININT64;
  while (at != SV_NO_CALL && !sv_should_stop (cancellable, at)) {
    const Span *span = &spans[at];
    guint32 next = span->first_child;

    /* The walk jumps ahead over other threads' calls, and comes back for them soon. */
    for (; fetched < MIN ((guint64) at + FETCHED_AHEAD, n_calls); fetched += 2)
      __builtin_prefetch (&spans[fetched]);
    __builtin_prefetch (&spans[next]);
    __builtin_prefetch (&spans[span->next_sibling]);
    if (is_timed (span)) {
      add_stretch (&top->own, top->idle_since, MIN (span->start, spans[span->parent].end));
      top->idle_since = MAX (top->idle_since, span->end);
    }
    *++top = (Frame){ span->start };
    if (span->key != SV_NO_KEY) {
      top->covered = covered[span->key];
      covered[span->key] = span->end == NEVER ? top->covered : MAX (top->covered, span->end);
    }
    for (; next == SV_NO_CALL && top > frames; span = &spans[span->parent], top--) {
      if (span->key != SV_NO_KEY) {
        add_call (span, top, self->figures[span->key].of);
        covered[span->key] = top->covered;
      }
      next = span->next_sibling;
    }
    at = next;
  }
}

/* A call that does not pass keeps its place. */
static guint
list_calls (guint piece, SvEventId *events, gpointer data)
{
  const Counting *counting = data;
  guint32 n_before = piece * SV_KEY_PASS_PIECE_SIZE;
  guint count = MIN (counting->calls->count - n_before, SV_KEY_PASS_PIECE_SIZE);

  for (guint i = 0; i < count; i++) {
    SvEventId event = counting->calls->calls[n_before + 1 + i].event;

    events[i] = sv_passing_has (counting->passing, event) ? event : SV_NO_EVENT;
  }
  return count;
}

static void
take_calls (guint piece, const SvEventId *events, const guint32 *keys, guint count, gpointer data)
{
  const Counting *counting = data;
  const SvTable *table = counting->calls->table;
  SvCall *calls = &counting->calls->calls[piece * SV_KEY_PASS_PIECE_SIZE + 1];

  for (guint i = 0; i < count; i++) {
    if (events[i] != SV_NO_EVENT)
      add_event (counting->self, events[i], keys[i]);
    if (i + FETCHED_AHEAD / 8 < count)
      prefetch_end (table, &calls[i + FETCHED_AHEAD / 8]);
    if (calls[i].exit == SV_NO_EVENT && keys[i] != SV_NO_KEY)
      g_array_append_vals (counting->unfinished, &keys[i], 1);
    /* Each span takes its call's place, since new memory costs more than all the arithmetic. */
    set_span ((Span *) &calls[i], table, &calls[i], keys[i]);
  }
}

static void
count_calls (SvStats *self, Counting counting, guint n_workers)
{
  g_autoptr (SvCalls) calls = sv_calls_new (self->snapshot, counting.cancellable);
  g_autoptr (GArray) unfinished = g_array_new (FALSE, FALSE, sizeof (guint32));
  SvKeyPass pass = { counting.key, self->snapshot, 0, n_workers, list_calls, take_calls, &counting };
  Span *spans;

  if (calls == NULL)
    return;
  sv_groups_reserve (self->events, calls->count);
  G_STATIC_ASSERT (sizeof (Span) == sizeof (SvCall));
  spans = (Span *) calls->calls;
  spans[SV_NO_CALL] = (Span){ .first_child = calls->calls[SV_NO_CALL].first_child };
  counting.calls = calls;
  counting.unfinished = unfinished;
  pass.n_pieces = (guint) (((guint64) calls->count + SV_KEY_PASS_PIECE_SIZE - 1) / SV_KEY_PASS_PIECE_SIZE);
  if (!sv_key_pass_run (&pass, self->keys, counting.cancellable))
    return;
  close_keys (self);
  for (guint i = 0; i < unfinished->len; i++)
    self->figures[g_array_index (unfinished, guint32, i)].of[SV_STAT_UNFINISHED]++;
  time_calls (self, spans, calls->count, counting.cancellable);
}

static void
time_messages (SvStats *self, guint32 key, gint64 *latencies)
{
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  SvEventList events = sv_groups_get (self->events, key);
  gint64 *of = self->figures[key].of;
  gsize count = 0;

  for (guint64 i = 0; i < events.count; i++) {
    SvEventId event = events.ids[i], partner = sv_snapshot_get_link (self->snapshot, event, SV_LINK_PARTNER);
    gboolean is_send = sv_table_get_kind (table, event) == SV_KIND_SEND;
    gint64 latency = -1;

    if (partner != SV_NO_EVENT)
      latency = is_send ? sv_table_measure (table, event, partner) : sv_table_measure (table, partner, event);
    of[SV_STAT_UNFINISHED] += is_send && partner == SV_NO_EVENT;
    if (latency >= 0) {
      latencies[count++] = latency;
      sv_add_time (&of[SV_STAT_TOTAL], latency);
      of[SV_STAT_MAX] = MAX (of[SV_STAT_MAX], latency);
    }
  }
  of[SV_STAT_TIMED] = (gint64) count;
  if (count > 0) {
    of[SV_STAT_P50] = sv_quantile_find_percentile (latencies, count, 50);
    of[SV_STAT_P90] = sv_quantile_find_percentile (latencies, count, 90);
    of[SV_STAT_P99] = sv_quantile_find_percentile (latencies, count, 99);
  }
}

/* Each message counts once: at its send, or at its receive if the send is missing or hidden. */
static gboolean
stands_for_message (const SvStats *self, SvEventId event, SvKind kind, const guint64 *passing)
{
  SvEventId send;

  if (kind != SV_KIND_RECEIVE)
    return kind == SV_KIND_MESSAGE || kind == SV_KIND_SEND;
  send = sv_snapshot_get_link (self->snapshot, event, SV_LINK_PARTNER);
  return send == SV_NO_EVENT || !sv_passing_has (passing, send);
}

static guint
list_messages (guint piece, SvEventId *events, gpointer data)
{
  Counting *counting = data;
  const SvSnapshot *snapshot = counting->self->snapshot;
  const SvTable *table = sv_snapshot_get_table (snapshot);
  guint end = MIN ((piece + 1) * BLOCKS_PER_PIECE, sv_snapshot_get_n_blocks (snapshot, SV_ORDER_EVENT));
  guint count = 0, kinds = 0;

  for (guint index = piece * BLOCKS_PER_PIECE; index < end; index++) {
    SvBlock block = sv_snapshot_get_block (snapshot, SV_ORDER_EVENT, index);

    for (guint i = 0; i < block.count; i++) {
      SvEventId id = sv_block_get (&block, i);
      SvKind kind = sv_table_get_kind (table, id);

      kinds |= 1U << kind;
      if (sv_passing_has (counting->passing, id) &&
          stands_for_message (counting->self, id, kind, counting->passing))
        events[count++] = id;
    }
  }
  if (kinds & (1U << SV_KIND_SEND | 1U << SV_KIND_RECEIVE))
    counting->has_sends = TRUE;
  return count;
}

static void
take_messages (guint piece, const SvEventId *events, const guint32 *keys, guint count, gpointer counting)
{
  for (guint i = 0; i < count; i++)
    add_event (((Counting *) counting)->self, events[i], keys[i]);
}

static void
count_messages (SvStats *self, Counting counting, guint n_workers)
{
  guint n_blocks = sv_snapshot_get_n_blocks (self->snapshot, SV_ORDER_EVENT);
  SvKeyPass pass = { counting.key, self->snapshot, (n_blocks + BLOCKS_PER_PIECE - 1) / BLOCKS_PER_PIECE,
                     n_workers,    list_messages,  take_messages,
                     &counting };
  sv_autofree_large gint64 *latencies = NULL;

  /* Where the number is known, the groups need not be moved as they grow. */
  if (counting.passing == NULL && n_workers > 1 &&
      sv_table_has_only_messages (sv_snapshot_get_table (self->snapshot), 1,
                                  sv_snapshot_get_n_events (self->snapshot)))
    sv_groups_reserve (self->events, sv_snapshot_get_n_events (self->snapshot));
  if (!sv_key_pass_run (&pass, self->keys, counting.cancellable))
    return;
  close_keys (self);
  if (!counting.has_sends)
    return;
  latencies = sv_new_large (gint64, self->n_keyed + 1);
  for (guint32 key = 0;
       key < sv_keys_get_count (self->keys) && !g_cancellable_is_cancelled (counting.cancellable); key++)
    time_messages (self, key, latencies);
}

SvStats *
sv_stats_new (const SvRows *rows, SvStatsSubject subject, const char *key, GCancellable *cancellable)
{
  g_autoptr (SvStats) self = g_atomic_rc_box_new0 (SvStats);
  g_autofree guint64 *passing = sv_passing_new (rows, cancellable);

  self->snapshot = sv_snapshot_ref (sv_rows_get_snapshot (rows));
  self->subject = subject;
  self->keys = sv_keys_new (key, self->snapshot);
  self->events = sv_groups_new ();
  (subject == SV_STATS_OF_CALLS ? count_calls : count_messages) (
      self, (Counting){ self, key, passing, cancellable },
      sv_pass_prepare (self->snapshot, SV_ORDER_EVENT, sv_snapshot_get_n_events (self->snapshot),
                       cancellable));
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

SvStats *
sv_stats_ref (SvStats *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
stats_clear (gpointer data)
{
  SvStats *self = data;

  sv_free_large (self->figures);
  sv_groups_free (self->events);
  sv_keys_free (self->keys);
  sv_snapshot_unref (self->snapshot);
}

void
sv_stats_unref (SvStats *self)
{
  g_atomic_rc_box_release_full (self, stats_clear);
}

SvStatsSubject
sv_stats_get_subject (const SvStats *self)
{
  return self->subject;
}

const SvKeys *
sv_stats_get_keys (const SvStats *self)
{
  return self->keys;
}

guint64
sv_stats_count_keyed (const SvStats *self)
{
  return self->n_keyed;
}

guint64
sv_stats_count_unkeyed (const SvStats *self)
{
  return self->n_unkeyed;
}

typedef struct {
  const SvStats *stats;
  SvStat by;
  gboolean is_ascending;
} Sorting;

/* Ties go to the greater count, and then to the key that came first. */
static int
compare_keys (gconstpointer first, gconstpointer second, gpointer data)
{
  const Sorting *sorting = data;
  const SvStats *self = sorting->stats;
  guint32 a = *(const guint32 *) first, b = *(const guint32 *) second;
  int order = sorting->by == SV_STAT_KEY
                  ? sv_compare_naturally (sv_keys_get_text (self->keys, a), sv_keys_get_text (self->keys, b))
                  : SV_COMPARE (self->figures[a].of[sorting->by], self->figures[b].of[sorting->by]);

  if (order != 0)
    return sorting->is_ascending ? order : -order;
  order = SV_COMPARE (self->figures[b].of[SV_STAT_COUNT], self->figures[a].of[SV_STAT_COUNT]);
  return order != 0 ? order : SV_COMPARE (a, b);
}

GArray *
sv_stats_sort (const SvStats *self, SvStat by, gboolean is_ascending, guint limit)
{
  guint32 n_keys = sv_keys_get_count (self->keys);
  GArray *keys = g_array_set_size (g_array_new (FALSE, FALSE, sizeof (guint32)), n_keys);

  for (guint32 key = 0; key < n_keys; key++)
    g_array_index (keys, guint32, key) = key;
  sv_rank (keys, limit, compare_keys, &(Sorting){ self, by, is_ascending });
  return keys;
}

gint64
sv_stats_get (const SvStats *self, guint32 key, SvStat stat)
{
  return self->figures[key].of[stat];
}

static gboolean
is_count (SvStat stat)
{
  return stat == SV_STAT_COUNT || stat == SV_STAT_UNFINISHED || stat == SV_STAT_TIMED;
}

gboolean
sv_stats_is_known (const SvStats *self, guint32 key, SvStat stat)
{
  return is_count (stat) || self->figures[key].of[SV_STAT_TIMED] > 0 || self->figures[key].of[stat] > 0;
}

void
sv_stats_append (const SvStats *self, GString *out, guint32 key, SvStat stat)
{
  if (!sv_stats_is_known (self, key, stat))
    g_string_append (out, "–");
  else if (is_count (stat))
    sv_append_count (out, (guint64) sv_stats_get (self, key, stat));
  else
    sv_time_append_duration (out, sv_stats_get (self, key, stat));
}

SvEventList
sv_stats_get_events (const SvStats *self, guint32 key)
{
  return sv_groups_get (self->events, key);
}
