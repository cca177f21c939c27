#include "sv-order-changes.h"

#include "sv-calls.h"
#include "sv-large-arrays.h"
#include "sv-numbering.h"

#include <math.h>

#define ORDER_WEIGHT 0.9F
/* This keeps the work linear, whatever the steps of a fan-out do. */
#define MAX_PAIRS_OF_PART 24
/* Steps of two threads must keep their order this often in each run. */
#define MIN_LOOSE_TRIALS 8
/* More changes than this in threads that each show them once are a shuffled workload. */
#define MAX_UNSURE_IN_THREADS 3
/* Five conversations in each run that all agree have more surprise than this. */
#define UNANIMOUS_SURPRISE 2.0
#define N_ARRIVALS 8
#define ARRIVAL_REACH 500

typedef struct {
  guint32 n_trials[2]; /* by which of the two came first */
  guint32 n_loose;     /* of those, on two threads */
  guint32 n_overlapping;
  guint32 n_mixed;
  guint32 examples[2][2]; /* for each order, the two nodes */
} PairTally;

typedef struct {
  guint32 parts[2]; /* in the order in which they were met */
  guint32 next;     /* of those with the same second part */
  PairTally of[SV_N_SIDES];
} Pair;

typedef struct {
  guint32 first_pair, n_pairs;
  guint32 count, first, last; /* in the scope at hand */
  gboolean is_reported;
} PartState;

struct _SvOrderChanges {
  const SvOperations *operations;
  GCancellable *cancellable;
  SvNumbering numbers;
  GArray *pairs;
  PartState *parts; /* NULL until there is a pair */
  guint32 *next_same;
};

static Pair *
get_pair (SvOrderChanges *self, guint32 number)
{
  return &g_array_index (self->pairs, Pair, number);
}

static gboolean
is_in_both (const SvOperations *operations, guint32 number)
{
  const SvPart *part = sv_operations_get_part (operations, number);

  return part->of[SV_SIDE_A].total > 0 && part->of[SV_SIDE_B].total > 0 &&
         sv_shared_steps_get (operations->steps, part->step)->incidental == SV_INCIDENTAL_NOT;
}

static void
propose (SvOrderChanges *self, guint32 earlier, guint32 later)
{
  guint64 key = (guint64) later << 32 | earlier;
  PartState *state;
  Pair *pair;

  if (earlier <= later || sv_numbering_find (&self->numbers, key) != 0)
    return;
  if (self->parts == NULL)
    self->parts = sv_new_large (PartState, self->operations->parts->len);
  state = &self->parts[earlier];
  if (state->n_pairs == MAX_PAIRS_OF_PART)
    return;
  pair = sv_numbering_add_element (&self->numbers, key, self->pairs, sizeof *pair);
  *pair = (Pair){ { later, earlier }, state->first_pair };
  state->first_pair = self->numbers.count;
  state->n_pairs++;
}

/* Any order but that of the parts' numbers has two neighbours that descend, so only those need counting. */
static void
propose_pairs (SvOrderChanges *self, guint side)
{
  const SvStepTree *tree = self->operations->trees[side];
  const GArray *scopes = self->operations->scopes[side];
  g_autofree guint32 *last_of_thread = g_new0 (guint32, tree->n_threads + 1);
  g_autofree guint32 *scope_of_thread = g_new0 (guint32, tree->n_threads + 1);

  for (guint i = 0; i < scopes->len && !sv_should_stop (self->cancellable, i); i++) {
    guint32 previous = 0;

    for (guint32 at = g_array_index (scopes, SvScope, i).first; at != SV_NO_NODE; at = tree->nodes[at].next) {
      const SvStepNode *node = &tree->nodes[at];

      if (!is_in_both (self->operations, node->part))
        continue;
      propose (self, previous, node->part);
      if (scope_of_thread[node->thread] == i + 1 && last_of_thread[node->thread] != previous)
        propose (self, last_of_thread[node->thread], node->part);
      previous = last_of_thread[node->thread] = node->part;
      scope_of_thread[node->thread] = i + 1;
    }
  }
}

static void
add_trial (PairTally *tally, const SvStepNode *nodes, guint32 first, guint32 second)
{
  guint order = second < first;

  if (tally->n_trials[order]++ == 0) {
    tally->examples[order][0] = first;
    tally->examples[order][1] = second;
  }
  tally->n_loose += nodes[first].thread != nodes[second].thread;
  tally->n_overlapping += nodes[MIN (first, second)].end >= MAX (first, second);
}

static gboolean
take_turns (const SvOrderChanges *self, guint32 first, guint32 second)
{
  for (; self->next_same[first] != SV_NO_NODE;
       first = self->next_same[first], second = self->next_same[second])
    if (MIN (self->next_same[first], self->next_same[second]) < MAX (first, second))
      return FALSE;
  return TRUE;
}

/* Two steps that take turns in a loop are compared in each round. */
static void
tally_pair (SvOrderChanges *self, guint side, Pair *pair)
{
  const SvStepNode *nodes = self->operations->trees[side]->nodes;
  const PartState *first = &self->parts[pair->parts[0]], *second = &self->parts[pair->parts[1]];

  if (first->count == 0)
    return;
  if (first->last < second->first)
    add_trial (&pair->of[side], nodes, first->last, second->first);
  else if (second->last < first->first)
    add_trial (&pair->of[side], nodes, first->first, second->last);
  else if (first->count != second->count || !take_turns (self, first->first, second->first))
    pair->of[side].n_mixed++;
  else
    for (guint32 a = first->first, b = second->first; a != SV_NO_NODE;
         a = self->next_same[a], b = self->next_same[b])
      add_trial (&pair->of[side], nodes, a, b);
}

static void
tally_scope (SvOrderChanges *self, guint side, guint32 first)
{
  const SvStepNode *nodes = self->operations->trees[side]->nodes;

  for (guint32 at = first; at != SV_NO_NODE; at = nodes[at].next) {
    PartState *state = &self->parts[nodes[at].part];

    *(state->count++ == 0 ? &state->first : &self->next_same[state->last]) = at;
    self->next_same[state->last = at] = SV_NO_NODE;
  }
  for (guint32 at = first; at != SV_NO_NODE; at = nodes[at].next) {
    const PartState *state = &self->parts[nodes[at].part];

    for (guint32 pair = state->first == at ? state->first_pair : 0; pair != 0;
         pair = get_pair (self, pair)->next)
      tally_pair (self, side, get_pair (self, pair));
  }
  for (guint32 at = first; at != SV_NO_NODE; at = nodes[at].next)
    self->parts[nodes[at].part].count = 0;
}

/* The steps that last reached the doer of @node from others, the latest first. */
static guint
list_arrivals (const SvStepTree *tree, guint32 node, guint32 *arrivals)
{
  guint32 actor = sv_step_tree_get_doer (tree, node),
          conversation = sv_step_tree_get_conversation (tree, node);
  guint count = 0;

  for (guint32 at = node - 1; at > 0 && node - at < ARRIVAL_REACH && count < N_ARRIVALS; at--)
    if (!(tree->nodes[at].flags & SV_NODE_IS_SELF) && sv_step_tree_get_receiver (tree, at) == actor &&
        (!(tree->nodes[node].flags & SV_NODE_IS_TAGGED) ||
         sv_step_tree_get_conversation (tree, at) == conversation))
      arrivals[count++] = tree->nodes[at].step;
  return count;
}

gboolean
sv_order_changes_follow_arrivals (const SvOperations *operations, const guint32 *nodes)
{
  guint32 a[N_ARRIVALS], b[N_ARRIVALS];
  guint n_in_a = list_arrivals (operations->trees[SV_SIDE_A], nodes[SV_SIDE_A], a);
  guint n_in_b = list_arrivals (operations->trees[SV_SIDE_B], nodes[SV_SIDE_B], b);

  for (guint i = 0; i < MIN (n_in_a, n_in_b); i++)
    if (a[i] != b[i])
      return TRUE;
  return FALSE;
}

static SvShares
get_shares (const Pair *pair)
{
  const PairTally *a = &pair->of[SV_SIDE_A], *b = &pair->of[SV_SIDE_B];

  return (SvShares){ { a->n_trials[1], b->n_trials[1] },
                     { a->n_trials[0] + a->n_trials[1], b->n_trials[0] + b->n_trials[1] } };
}

static gboolean
has_order (const Pair *pair)
{
  SvShares shares = get_shares (pair);

  for (guint side = 0; side < SV_N_SIDES; side++) {
    const PairTally *tally = &pair->of[side];

    if (shares.trials[side] == 0 || tally->n_overlapping * 10 > shares.trials[side] ||
        tally->n_mixed > shares.trials[side])
      return FALSE;
    if (tally->n_loose * 10 > shares.trials[side] &&
        (!sv_shares_are_opposite (shares) || MIN (shares.trials[0], shares.trials[1]) < MIN_LOOSE_TRIALS))
      return FALSE;
  }
  return TRUE;
}

static double
measure_move (const SvOrderChanges *self, guint32 number)
{
  const SvPart *part = sv_operations_get_part (self->operations, number);

  return fabsf (sv_part_get_place (part, SV_SIDE_B) - sv_part_get_place (part, SV_SIDE_A));
}

/* It is about the step that has moved further, or else about the one that now comes first. */
static SvDifference
describe (const SvOrderChanges *self, const Pair *pair, SvShares shares)
{
  guint now_first = sv_shares_get_change (shares) > 0;
  guint moved =
      measure_move (self, pair->parts[!now_first]) > measure_move (self, pair->parts[now_first]) + 0.5
          ? !now_first
          : now_first;
  const SvPart *part = sv_operations_get_part (self->operations, pair->parts[moved]);
  SvDifference found = {
    SV_DIFFERENCE_ORDER,
    SV_EVIDENCE_PAIRS,
    .operation = part->operation,
    .step = part->step,
    .other_step = sv_operations_get_part (self->operations, pair->parts[!moved])->step,
    .part = pair->parts[moved],
    .score = ORDER_WEIGHT * (float) fabs (sv_shares_get_change (shares)) *
             sv_difference_weigh (sv_shares_measure_surprise (shares)),
    .examples = { pair->of[SV_SIDE_A].examples[!now_first][moved],
                  pair->of[SV_SIDE_B].examples[now_first][moved] },
    .shares = shares,
  };

  for (guint side = 0; side < SV_N_SIDES; side++)
    found.shares.hits[side] = pair->of[side].n_trials[moved];
  return found;
}

static gboolean
is_interleaving (const SvOrderChanges *self, const Pair *pair, gboolean is_sure)
{
  guint32 number = sv_operations_get_part (self->operations, pair->parts[0])->operation;
  SvScopeKind kind = sv_operations_get (self->operations, number)->kind;
  SvShares shares = get_shares (pair);
  guint now_first = sv_shares_get_change (shares) > 0;
  /* Answers arrive in another order because the steps have changed places, and no race falls alike so often.
   */
  gboolean is_unanimous = kind == SV_SCOPE_CONVERSATION && sv_shares_are_opposite (shares) &&
                          sv_shares_measure_surprise (shares) >= UNANIMOUS_SURPRISE;

  if (!is_sure &&
      pair->of[0].n_overlapping + pair->of[1].n_overlapping + pair->of[0].n_loose + pair->of[1].n_loose > 0)
    return TRUE;
  if (!sv_operations_is_open_ended (self->operations, number) &&
      (is_sure || is_unanimous || kind == SV_SCOPE_CALL))
    return FALSE;
  return sv_order_changes_follow_arrivals (self->operations,
                                           (guint32[]){ pair->of[SV_SIDE_A].examples[!now_first][!now_first],
                                                        pair->of[SV_SIDE_B].examples[now_first][now_first] });
}

static int
compare_scores (gconstpointer a, gconstpointer b)
{
  return SV_COMPARE (((const SvDifference *) b)->score, ((const SvDifference *) a)->score);
}

void
sv_order_changes_find (SvOrderChanges *self, gboolean has_variety, GArray *differences)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (SvDifference));
  g_autoptr (GArray) unsure = g_array_new (FALSE, FALSE, sizeof (SvDifference));
  SvNoise noise = { .has_variety = has_variety };

  for (guint32 number = 1; number < self->pairs->len; number++)
    if (has_order (get_pair (self, number)))
      sv_noise_observe (&noise, get_shares (get_pair (self, number)));
  for (guint32 number = 1; number < self->pairs->len && !sv_should_stop (self->cancellable, number);
       number++) {
    const Pair *pair = get_pair (self, number);
    SvShares shares = get_shares (pair);
    gboolean is_sure, is_of_threads;
    SvDifference difference;

    if (!has_order (pair) || !sv_noise_is_exceeded (&noise, shares))
      continue;
    is_sure = sv_noise_rules_out_chance (&noise, shares);
    is_of_threads = !is_sure && sv_operations_get_part (self->operations, pair->parts[0])->operation ==
                                    SV_OPERATION_OF_RUN;
    if ((is_of_threads && unsure->len > MAX_UNSURE_IN_THREADS) || is_interleaving (self, pair, is_sure))
      continue;
    difference = describe (self, pair, shares);
    /* Where many orders vary, clocks or races decide them, and one more change says less. */
    difference.score /= 1 + log10f (1 + (float) noise.n_varying);
    g_array_append_val (is_of_threads ? unsure : found, difference);
  }
  if (unsure->len <= MAX_UNSURE_IN_THREADS)
    g_array_append_vals (found, unsure->data, unsure->len);
  /* A step that has moved passes several others. */
  g_array_sort (found, compare_scores);
  for (guint i = 0; i < found->len; i++) {
    const SvDifference *difference = &g_array_index (found, SvDifference, i);

    if (!self->parts[difference->part].is_reported)
      g_array_append_vals (differences, difference, 1);
    self->parts[difference->part].is_reported = TRUE;
  }
}

SvOrderChanges *
sv_order_changes_new (const SvOperations *operations, GCancellable *cancellable)
{
  SvOrderChanges *self = g_new (SvOrderChanges, 1);

  *self = (SvOrderChanges){ operations, cancellable, .pairs = g_array_new (FALSE, TRUE, sizeof (Pair)) };
  for (guint side = 0; side < SV_N_SIDES; side++)
    propose_pairs (self, side);
  sv_numbering_clear (&self->numbers);
  if (self->parts == NULL)
    return self;
  self->next_same = sv_new_large (
      guint32, (gsize) MAX (operations->trees[SV_SIDE_A]->count, operations->trees[SV_SIDE_B]->count) + 1);
  for (guint side = 0; side < SV_N_SIDES; side++)
    for (guint i = 0; i < operations->scopes[side]->len && !sv_should_stop (cancellable, i); i++)
      tally_scope (self, side, g_array_index (operations->scopes[side], SvScope, i).first);
  g_clear_pointer (&self->next_same, sv_free_large);
  return self;
}

void
sv_order_changes_free (SvOrderChanges *self)
{
  g_array_unref (self->pairs);
  sv_free_large (self->parts);
  g_free (self);
}

gboolean
sv_order_changes_has_fan_out (SvOrderChanges *self)
{
  for (guint32 number = 1; number < self->pairs->len; number++) {
    const Pair *pair = get_pair (self, number);
    SvShares shares = get_shares (pair);

    if (!sv_shares_is_fixed (shares, SV_SIDE_A) && !sv_shares_is_fixed (shares, SV_SIDE_B) &&
        !sv_operations_is_open_ended (self->operations,
                                      sv_operations_get_part (self->operations, pair->parts[0])->operation))
      return TRUE;
  }
  return FALSE;
}

void
sv_order_changes_find_for_step (const SvOperations *operations, guint32 step, GArray *differences)
{
  guint32 in_a = operations->of_step[step][SV_SIDE_A].example,
          in_b = operations->of_step[step][SV_SIDE_B].example;
  guint32 part = operations->trees[SV_SIDE_B]->nodes[in_b].part, least_gap = G_MAXUINT32;
  SvDifference found = { SV_DIFFERENCE_ORDER,
                         SV_EVIDENCE_PAIRS,
                         .operation = sv_operations_get_part (operations, part)->operation,
                         .step = step,
                         .part = part,
                         .score = 1,
                         .examples = { in_a, in_b } };

  for (guint32 other = 1;
       other <= sv_shared_steps_get_count (operations->steps) && MIN (in_a, in_b) != SV_NO_NODE; other++) {
    guint32 a = operations->of_step[other][SV_SIDE_A].example,
            b = operations->of_step[other][SV_SIDE_B].example;
    guint32 gap = MAX (b, in_b) - MIN (b, in_b);

    if (MIN (a, b) != SV_NO_NODE && (in_a < a) != (in_b < b) && gap < least_gap) {
      least_gap = gap;
      found.other_step = other;
      found.shares = (SvShares){ { in_a < a, in_b < b }, { 1, 1 } };
    }
  }
  found.is_across_threads = TRUE;
  if (found.other_step != SV_NO_STEP)
    g_array_append_val (differences, found);
}
