#include "sv-time-changes.h"

#include "sv-calls.h"
#include "sv-large-arrays.h"
#include "sv-numbering.h"
#include "sv-quantile.h"

#include <math.h>

#define MEDIAN 50
#define MIN_FACTOR 2.0
#define MIN_TAIL_FACTOR 4.0
#define SURE_SURPRISE 2.0
/* An actor's other operations can make the evidence for one at most this many times as strong. */
#define MAX_SUPPORT 4
/* Where there are too few calls to rule out chance, the change must be plain. */
#define PLAIN_FACTOR 3.0
#define PLAIN_NS (5.0 * SV_NS_PER_SECOND / 1000)
/* A change matters if it comes to this share of a run's time, and matters half at this share of a request's.
 */
#define MIN_SHARE_OF_RUN 0.02
#define NOTABLE_SHARE_OF_REQUEST 0.1
#define FASTER_WEIGHT 0.3F

/* Own times have their operation's number as their key. Times in transit follow, by step. */
typedef struct {
  guint32 *key_of; /* by node; 0 for none */
  gint64 *time_of;
  guint32 *starts; /* of each key's part of @times */
  gint64 *times;
  double total;
} Timings;

typedef struct {
  const SvOperations *operations;
  GCancellable *cancellable;
  guint32 n_keys, n_compared;
  Timings of[SV_N_SIDES];
  double request_ns;
  SvShares *stalls; /* by role: the calls of all its operations that take far longer than they do in A */
} Finder;

static gint64
measure_own_time (const SvStepTree *tree, guint32 node, SvEventId answer)
{
  gint64 own = sv_table_measure (tree->table, tree->nodes[node].event, answer), covered, end;

  if (own <= 0 || tree->nodes[node].first_child == SV_NO_NODE)
    return own;
  covered = sv_table_get_ts (tree->table, tree->nodes[node].event);
  end = sv_table_get_ts (tree->table, answer);
  for (guint32 child = tree->nodes[node].first_child; child != SV_NO_NODE; child = tree->nodes[child].next) {
    SvEventId last =
        tree->nodes[child].flags & SV_NODE_IS_CALL ? sv_step_tree_get_answer (tree, child) : SV_NO_EVENT;
    gint64 start = MAX (sv_table_get_ts (tree->table, tree->nodes[child].event), covered);
    gint64 stop = last != SV_NO_EVENT ? MIN (sv_table_get_ts (tree->table, last), end) : start;

    if (stop > start) {
      own -= sv_time_difference (stop, start);
      covered = stop;
    }
  }
  return MAX (own, 0);
}

static void
time_node (Finder *self, guint side, guint32 number)
{
  const SvStepTree *tree = self->operations->trees[side];
  const SvStepNode *node = &tree->nodes[number];
  SvEventId answer = sv_step_tree_get_answer (tree, number);
  Timings *timings = &self->of[side];
  guint32 n_operations = self->operations->operations->len, key;
  gint64 time = node->flags & SV_NODE_IS_CALL ? measure_own_time (tree, number, answer)
                                              : sv_table_measure (tree->table, node->event, answer);

  if (time < 0)
    return;
  if (node->flags & SV_NODE_IS_SEND)
    key = n_operations + node->step;
  else if (sv_step_tree_is_client_side (tree, number))
    key = n_operations + tree->nodes[node->first_child].step;
  else
    key = sv_operations_find_called (self->operations, node->step);
  time = MAX (time - timings->time_of[number], 0);
  timings->key_of[number] = key;
  timings->time_of[number] = time;
  timings->starts[key + 2]++;
  timings->total += (double) time;
}

/* The wait for an actor that the view leaves out is still not the caller's own time. */
static void
add_hidden_waits (const SvStepTree *tree, gint64 *waits)
{
  for (SvEventId id = 1; tree->has_hidden_calls && id <= sv_snapshot_get_n_events (tree->snapshot); id++) {
    const SvChunk *chunk = sv_table_get_chunk (tree->table, id);
    guint slot = sv_chunk_slot (id);
    guint32 holder = tree->node_of[id];

    if (sv_chunk_get_kind (chunk, slot) == SV_KIND_CALL && chunk->from[slot] != chunk->to[slot] &&
        (tree->nodes[holder].flags & SV_NODE_IS_CALL) && tree->nodes[holder].event != id &&
        sv_step_tree_get_receiver (tree, holder) == chunk->from[slot])
      sv_add_time (
          &waits[holder],
          MAX (sv_table_measure (tree->table, id, sv_snapshot_get_link (tree->snapshot, id, SV_LINK_PARTNER)),
               0));
  }
}

/* The counts lie two places on, so that filling each part leaves its start in its own place. */
static void
time_run (Finder *self, guint side)
{
  const SvStepTree *tree = self->operations->trees[side];
  Timings *timings = &self->of[side];

  *timings = (Timings){ sv_new_large (guint32, (gsize) tree->count + 1),
                        sv_new_large (gint64, (gsize) tree->count + 1),
                        sv_new_large (guint32, (gsize) self->n_keys + 2) };
  add_hidden_waits (tree, timings->time_of);
  for (guint32 node = 1; node <= tree->count && !sv_should_stop (self->cancellable, node); node++)
    if (tree->nodes[node].flags & SV_NODE_CAN_HOLD)
      time_node (self, side, node);
  for (guint32 key = 2; key < self->n_keys + 2; key++)
    timings->starts[key] += timings->starts[key - 1];
  timings->times = sv_new_large (gint64, (gsize) timings->starts[self->n_keys + 1] + 1);
  for (guint32 node = 1; node <= tree->count; node++)
    if (timings->key_of[node] != 0)
      timings->times[timings->starts[timings->key_of[node] + 1]++] = timings->time_of[node];
}

static guint32
count_times (const Finder *self, guint side, guint32 key)
{
  return self->of[side].starts[key + 1] - self->of[side].starts[key];
}

static gint64 *
get_times (const Finder *self, guint side, guint32 key)
{
  return self->of[side].times + self->of[side].starts[key];
}

static guint32
get_step (const Finder *self, guint32 key)
{
  guint32 n_operations = self->operations->operations->len;

  return key < n_operations ? sv_operations_get (self->operations, key)->step : key - n_operations;
}

static SvShares *
get_stalls (const Finder *self, guint32 key)
{
  return &self->stalls[sv_shared_steps_get (self->operations->steps, get_step (self, key))->to];
}

static void
count_longer (const Finder *self, guint32 key, double limit, SvShares *shares)
{
  for (guint side = 0; side < SV_N_SIDES; side++) {
    shares->trials[side] += count_times (self, side, key);
    for (guint32 i = 0; i < count_times (self, side, key); i++)
      shares->hits[side] += (double) get_times (self, side, key)[i] > limit;
  }
}

/* What slows an actor down slows all that it does, so operations with few calls bear each other out. */
static void
count_stalls (Finder *self, guint32 key)
{
  gint64 usual = sv_quantile_find_percentile (get_times (self, SV_SIDE_A, key),
                                              count_times (self, SV_SIDE_A, key), MEDIAN);

  count_longer (self, key, MAX ((double) usual * MIN_TAIL_FACTOR, (double) usual + PLAIN_NS),
                get_stalls (self, key));
}

static gboolean
judge_percentile (const Finder *self, guint32 key, SvDifference *found)
{
  guint slower;
  double added, factor, surprise;

  for (guint side = 0; side < SV_N_SIDES; side++)
    found->values[side] = sv_quantile_find_percentile (get_times (self, side, key),
                                                       count_times (self, side, key), found->percentile);
  slower = found->values[SV_SIDE_B] > found->values[SV_SIDE_A] ? SV_SIDE_B : SV_SIDE_A;
  added = (double) (found->values[slower] - found->values[!slower]);
  factor = (double) found->values[slower] / (double) MAX (found->values[!slower], 1);
  if (factor < (found->percentile == MEDIAN ? MIN_FACTOR : MIN_TAIL_FACTOR) ||
      (added < PLAIN_NS && (found->percentile != MEDIAN || added * count_times (self, slower, key) <
                                                               MIN_SHARE_OF_RUN * self->of[slower].total)))
    return FALSE;
  found->shares = (SvShares){ 0 };
  count_longer (self, key, (double) found->values[slower] / MIN (sqrt (factor), 4), &found->shares);
  surprise = sv_shares_measure_surprise (found->shares);
  if (slower == SV_SIDE_B && added >= PLAIN_NS && sv_shares_get_change (*get_stalls (self, key)) > 0)
    surprise =
        MAX (surprise, MIN (sv_shares_measure_surprise (*get_stalls (self, key)), surprise * MAX_SUPPORT));
  if (surprise < SURE_SURPRISE + log10 (self->n_compared) / 2 &&
      !(sv_shares_are_opposite (found->shares) && factor >= PLAIN_FACTOR && added >= PLAIN_NS))
    return FALSE;
  found->kind = slower == SV_SIDE_B ? SV_DIFFERENCE_SLOWER : SV_DIFFERENCE_FASTER;
  found->score = (slower == SV_SIDE_B ? 1 : FASTER_WEIGHT) * sv_difference_weigh (surprise) *
                 (float) (fabs (sv_shares_get_change (found->shares)) * (1 - 1 / factor) * added /
                          (added + NOTABLE_SHARE_OF_REQUEST * self->request_ns));
  return TRUE;
}

static gboolean
judge (const Finder *self, guint32 key, SvDifference *found)
{
  guint32 n_operations = self->operations->operations->len;
  guint32 n_calls = MIN (count_times (self, SV_SIDE_A, key), count_times (self, SV_SIDE_B, key));
  /* A starved process is stalled now and then, which may leave its median as it was. */
  static const guint8 percentiles[] = { MEDIAN, 75, 90 };

  if (n_calls == 0)
    return FALSE;
  *found = (SvDifference){
    .evidence = key < n_operations ? SV_EVIDENCE_OWN_TIME : SV_EVIDENCE_TRANSIT_TIME,
    .blames_receiver = TRUE,
    .step = get_step (self, key),
  };
  found->operation = sv_operations_find_called (self->operations, found->step);
  for (guint i = 0; i < G_N_ELEMENTS (percentiles) && (i == 0 || n_calls >= 100U / (100 - percentiles[i]));
       i++) {
    found->percentile = percentiles[i];
    if (judge_percentile (self, key, found))
      return TRUE;
  }
  return FALSE;
}

/* Each example takes exactly the time that the sentence names. */
static void
find_examples (const Finder *self, guint side, const guint32 *place_of_key, GArray *differences)
{
  const SvStepTree *tree = self->operations->trees[side];
  const Timings *timings = &self->of[side];

  for (guint32 node = tree->count; node > 0; node--) {
    guint32 place = place_of_key[timings->key_of[node]];
    SvDifference *found = place != 0 ? &g_array_index (differences, SvDifference, place - 1) : NULL;

    if (found != NULL && found->values[side] == timings->time_of[node])
      found->examples[side] =
          found->evidence == SV_EVIDENCE_TRANSIT_TIME && (tree->nodes[node].flags & SV_NODE_IS_CALL)
              ? tree->nodes[node].first_child
              : node;
  }
}

/* Time between two actors counts against the callee. But an actor that is starved, or behind a slow network,
 * is slow towards everyone: so the caller is to blame if it is slow in other ways too, and the callee is not.
 */
static void
blame_slow_callers (const Finder *self, SvDifference *found, guint count)
{
  const SvSharedSteps *steps = self->operations->steps;
  g_autofree float *slowness = g_new0 (float, steps->roles->len);
  g_autofree float *on_edge = g_new0 (float, count + 1);
  g_auto (SvNumbering) edges = { 0 };

  for (const SvDifference *at = found; at < found + count; at++) {
    const SvSharedStep *step = sv_shared_steps_get (steps, at->step);

    if (at->kind != SV_DIFFERENCE_SLOWER)
      continue;
    slowness[step->to] += at->score;
    if (at->evidence == SV_EVIDENCE_TRANSIT_TIME) {
      slowness[step->from] += at->score;
      on_edge[sv_numbering_add (&edges, (guint64) step->from << 32 | step->to)] += at->score;
    }
  }
  for (SvDifference *at = found; at < found + count; at++) {
    const SvSharedStep *step = sv_shared_steps_get (steps, at->step);
    float shared = on_edge[sv_numbering_find (&edges, (guint64) step->from << 32 | step->to)];

    if (at->kind == SV_DIFFERENCE_SLOWER && at->evidence == SV_EVIDENCE_TRANSIT_TIME)
      at->blames_receiver = slowness[step->from] - shared <= slowness[step->to] - shared + at->score / 4;
  }
}

static double
measure_request (const Finder *self)
{
  const SvStepTree *tree = self->operations->trees[SV_SIDE_A];
  guint32 count = 0;

  for (guint32 node = 1; node <= tree->count; node++)
    count += self->of[SV_SIDE_A].key_of[node] != 0 && tree->nodes[node].holder == SV_NO_NODE;
  return self->of[SV_SIDE_A].total / MAX (count, 1);
}

void
sv_time_changes_find (const SvOperations *operations, GArray *differences, GCancellable *cancellable)
{
  Finder self = { operations, cancellable,
                  operations->operations->len + sv_shared_steps_get_count (operations->steps) + 1 };
  sv_autofree_large guint32 *place_of_key = sv_new_large (guint32, self.n_keys);
  g_autofree SvShares *stalls = g_new0 (SvShares, operations->steps->roles->len);
  guint first = differences->len;

  for (guint side = 0; side < SV_N_SIDES; side++)
    time_run (&self, side);
  self.request_ns = measure_request (&self);
  self.stalls = stalls;
  for (guint32 key = 1; key < self.n_keys && !sv_should_stop (cancellable, key); key++) {
    if (count_times (&self, SV_SIDE_A, key) > 0 && count_times (&self, SV_SIDE_B, key) > 0) {
      self.n_compared++;
      count_stalls (&self, key);
    }
  }
  for (guint32 key = 1; key < self.n_keys && !sv_should_stop (cancellable, key); key++) {
    SvDifference found;

    if (judge (&self, key, &found))
      place_of_key[key] = g_array_append_val (differences, found)->len;
  }
  for (guint side = 0; side < SV_N_SIDES; side++) {
    if (differences->len > first)
      find_examples (&self, side, place_of_key, differences);
    sv_free_large (self.of[side].key_of);
    sv_free_large (self.of[side].time_of);
    sv_free_large (self.of[side].starts);
    sv_free_large (self.of[side].times);
  }
  if (differences->len > first)
    blame_slow_callers (&self, &g_array_index (differences, SvDifference, first), differences->len - first);
}
