#include "sv-blame.h"

#include "sv-large-arrays.h"

/* What is left of a change that an equally strong one in a callee explains. */
#define EXPLAINED_WEIGHT 0.4F
/* Each further difference of one actor adds less. */
#define SAME_ROLE_WEIGHT 0.85F

/* A step of an operation that leads to a change. */
typedef struct {
  float strength;
  const SvPart *part;
} Lead;

typedef struct {
  float strength; /* of the strongest change in it, or in anything that it calls */
  guint32 first_caller;
  Lead strongest, earliest;
} Trail;

typedef struct {
  float score;
  guint32 when, index;
} Rank;

guint32
sv_blame_get_role (const SvOperations *operations, const SvDifference *difference)
{
  const SvSharedStep *step = sv_shared_steps_get (operations->steps, difference->step);
  guint side = difference->examples[SV_SIDE_B] != SV_NO_NODE ? SV_SIDE_B : SV_SIDE_A;
  const SvStepTree *tree = operations->trees[side];

  return difference->blames_receiver ||
                 sv_table_get_kind (tree->table, tree->nodes[difference->examples[side]].event) ==
                     SV_KIND_RECEIVE
             ? step->to
             : step->from;
}

static int
compare_ranks (const void *first, const void *second)
{
  const Rank *a = first, *b = second;

  return a->score != b->score ? SV_COMPARE (b->score, a->score)
         : a->when != b->when ? SV_COMPARE (a->when, b->when)
                              : SV_COMPARE (a->index, b->index);
}

/* Of equal scores, what happens first comes first. The differences stay in place, since they are large. */
static void
sort (const GArray *differences, Rank *ranks)
{
  gboolean is_sorted = TRUE;

  for (guint i = 0; i < differences->len; i++) {
    ranks[i].score = g_array_index (differences, SvDifference, ranks[i].index).score;
    is_sorted &= i == 0 || compare_ranks (&ranks[i - 1], &ranks[i]) < 0;
  }
  if (!is_sorted)
    qsort (ranks, differences->len, sizeof *ranks, compare_ranks);
}

static gboolean
is_of_time (const SvDifference *difference)
{
  return difference->kind == SV_DIFFERENCE_SLOWER || difference->kind == SV_DIFFERENCE_FASTER;
}

/* The strongest changes go first, so each operation is reached once. */
static void
spread_to_callers (const SvOperations *operations, Trail *trails, const guint32 *next_caller, guint32 changed,
                   float strength, GArray *waiting)
{
  if (changed == SV_NO_OPERATION || trails[changed].strength > 0 || strength <= 0)
    return;
  trails[changed].strength = strength;
  g_array_append_val (waiting, changed);
  while (waiting->len > 0) {
    guint32 callee = g_array_index (waiting, guint32, --waiting->len);

    for (guint32 number = trails[callee].first_caller; number != 0; number = next_caller[number]) {
      const SvPart *part = sv_operations_get_part (operations, number);
      Trail *caller = &trails[part->operation];

      if (caller->strongest.part == NULL)
        caller->strongest = caller->earliest = (Lead){ strength, part };
      else if (sv_part_get_place (part, SV_SIDE_B) < sv_part_get_place (caller->earliest.part, SV_SIDE_B))
        caller->earliest = (Lead){ strength, part };
      if (caller->strength == 0) {
        caller->strength = strength;
        g_array_append_val (waiting, part->operation);
      }
    }
  }
}

/* A callee cannot be why its caller did otherwise before calling it. */
static float
find_explanation (const SvOperations *operations, const SvDifference *difference, Lead lead)
{
  guint side = difference->kind == SV_DIFFERENCE_GONE ? SV_SIDE_A : SV_SIDE_B;

  if (lead.part == NULL)
    return 0;
  return difference->part == 0 || difference->is_of_one_label ||
                 sv_part_get_place (lead.part, side) <=
                     sv_part_get_place (sv_operations_get_part (operations, difference->part), side)
             ? lead.strength
             : 0;
}

static void
lower_callers (const SvOperations *operations, GArray *differences, const Rank *ranks)
{
  sv_autofree_large Trail *trails = sv_new_large (Trail, operations->operations->len);
  sv_autofree_large guint32 *next_caller = sv_new_large (guint32, operations->parts->len);
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 number = 1; number < operations->parts->len; number++) {
    const SvPart *part = sv_operations_get_part (operations, number);
    guint32 callee = sv_operations_find_called (operations, part->step);

    if (callee != SV_NO_OPERATION && callee != part->operation && part->of[SV_SIDE_A].total > 0 &&
        part->of[SV_SIDE_B].total > 0) {
      next_caller[number] = trails[callee].first_caller;
      trails[callee].first_caller = number;
    }
  }
  for (guint i = 0; i < differences->len; i++) {
    const SvDifference *difference = &g_array_index (differences, SvDifference, ranks[i].index);

    if (difference->kind != SV_DIFFERENCE_FASTER)
      spread_to_callers (operations, trails, next_caller, difference->operation, difference->score, waiting);
  }
  for (guint i = 0; i < differences->len; i++) {
    SvDifference *difference = &g_array_index (differences, SvDifference, i);
    const Trail *trail = &trails[difference->operation];
    float explanation = MAX (find_explanation (operations, difference, trail->strongest),
                             find_explanation (operations, difference, trail->earliest));

    if (explanation > 0 && !is_of_time (difference))
      difference->score *= 1 - (1 - EXPLAINED_WEIGHT) * MIN (explanation / difference->score, 1);
  }
}

static void
lower_repeats (const SvOperations *operations, GArray *differences, const Rank *ranks)
{
  g_autofree guint8 *n_seen = g_new0 (guint8, operations->steps->roles->len);

  for (guint i = 0; i < differences->len; i++) {
    SvDifference *difference = &g_array_index (differences, SvDifference, ranks[i].index);
    guint8 *count = &n_seen[sv_blame_get_role (operations, difference)];

    for (guint n = 0; n < *count; n++)
      difference->score *= SAME_ROLE_WEIGHT;
    *count += *count < 8;
  }
}

void
sv_blame_rank (const SvOperations *operations, GArray *differences)
{
  g_autofree Rank *ranks = g_new (Rank, differences->len + 1);
  g_autofree SvDifference *unsorted = NULL;

  if (differences->len == 0)
    return;
  for (guint i = 0; i < differences->len; i++) {
    const SvStepTally *tallies = operations->of_step[g_array_index (differences, SvDifference, i).step];

    ranks[i] = (Rank){ 0, tallies[tallies[SV_SIDE_B].total > 0 ? SV_SIDE_B : SV_SIDE_A].example, i };
  }
  sort (differences, ranks);
  lower_callers (operations, differences, ranks);
  sort (differences, ranks);
  lower_repeats (operations, differences, ranks);
  sort (differences, ranks);
  unsorted = g_memdup2 (differences->data, differences->len * sizeof *unsorted);
  for (guint i = 0; i < differences->len; i++)
    g_array_index (differences, SvDifference, i) = unsorted[ranks[i].index];
}
