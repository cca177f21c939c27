#include "sv-counterparts.h"

#include "sv-large-arrays.h"
#include "sv-numbering.h"

/* Of a longer run that has no conversations, only the steps of the actor in question are shown. */
#define SHORT_RUN 200

static guint32
hash_path (guint32 outer, const SvStepNode *node)
{
  return (guint32) sv_scramble ((guint64) outer << 32 | node->step);
}

/* Of the steps from an outermost one down to @node. */
static guint32
find_path (const SvStepTree *tree, guint32 node)
{
  g_autoptr (GArray) inner_first = g_array_new (FALSE, FALSE, sizeof (guint32));
  guint32 hash = 0;

  for (; node != SV_NO_NODE; node = tree->nodes[node].holder)
    g_array_append_val (inner_first, node);
  for (guint i = inner_first->len; i-- > 0;)
    hash = hash_path (hash, &tree->nodes[g_array_index (inner_first, guint32, i)]);
  return hash;
}

/* The call of the operation that has changed. */
static guint32
find_scope (const SvStepTree *tree, const SvDifference *difference, guint side)
{
  guint32 example = difference->examples[side];

  if (example == SV_NO_NODE)
    return difference->is_of_one_label ? tree->nodes[difference->lacking[side]].holder
                                       : difference->lacking[side];
  return difference->part != 0 ? tree->nodes[example].holder : example;
}

static guint32
find_child (const SvStepTree *tree, guint32 scope, guint32 part)
{
  guint32 child = tree->nodes[scope].first_child;

  while (child != SV_NO_NODE && tree->nodes[child].part != part)
    child = tree->nodes[child].next;
  return child;
}

static guint32
count_events (const SvStepTree *tree, guint32 node)
{
  return sv_conversations_get (tree->conversations, sv_step_tree_get_conversation (tree, node))->n_events;
}

/* Where all of a run's calls would serve, takes one that is reached in the same way as the other run's, in a
 * conversation of about the same size. */
static guint32
find_likest (const SvComparison *comparison, const SvDifference *difference, guint side)
{
  const SvStepTree *tree = comparison->trees[side], *other = comparison->trees[!side];
  guint32 other_scope = find_scope (other, difference, !side), wanted = find_path (other, other_scope);
  guint32 size = count_events (other, other_scope), best = SV_NO_NODE, least_gap = G_MAXUINT32;
  guint flags = tree->nodes[find_scope (tree, difference, side)].flags;
  gboolean needs_child = difference->part != 0 && difference->examples[side] != SV_NO_NODE;
  sv_autofree_large guint32 *paths = sv_new_large (guint32, (gsize) tree->count + 1);

  for (guint32 node = 1; node <= tree->count && least_gap > 0; node++) {
    guint32 anchor, gap;

    paths[node] = hash_path (paths[tree->nodes[node].holder], &tree->nodes[node]);
    if (paths[node] != wanted || tree->nodes[node].flags != flags)
      continue;
    anchor = needs_child ? find_child (tree, node, difference->part) : node;
    gap = MAX (count_events (tree, node), size) - MIN (count_events (tree, node), size);
    if (anchor != SV_NO_NODE && gap < least_gap) {
      best = anchor;
      least_gap = gap;
    }
  }
  return best;
}

static void
find_anchors (SvCounterparts *self, const SvComparison *comparison, const SvDifference *difference)
{
  gboolean is_of_time = difference->kind == SV_DIFFERENCE_SLOWER || difference->kind == SV_DIFFERENCE_FASTER;
  guint32 scopes[SV_N_SIDES];

  for (guint side = 0; side < SV_N_SIDES; side++) {
    self->anchors[side] =
        difference->examples[side] != SV_NO_NODE ? difference->examples[side] : difference->lacking[side];
    scopes[side] = find_scope (comparison->trees[side], difference, side);
  }
  if (scopes[SV_SIDE_A] == SV_NO_NODE || scopes[SV_SIDE_B] == SV_NO_NODE ||
      difference->evidence == SV_EVIDENCE_TOTALS || difference->evidence == SV_EVIDENCE_MOVE ||
      difference->is_across_threads ||
      (difference->part != 0 &&
       sv_operations_get (comparison->operations, difference->operation)->kind != SV_SCOPE_CALL) ||
      (is_of_time && find_path (comparison->trees[SV_SIDE_A], scopes[SV_SIDE_A]) ==
                         find_path (comparison->trees[SV_SIDE_B], scopes[SV_SIDE_B])))
    return;
  for (guint side = 0; side < SV_N_SIDES; side++) {
    gboolean is_any_as_good = sv_shares_is_fixed (difference->shares, side) &&
                              !(difference->is_of_one_label && difference->examples[side] != SV_NO_NODE);
    guint32 likest = is_any_as_good ? find_likest (comparison, difference, side) : SV_NO_NODE;

    if (likest != SV_NO_NODE) {
      self->anchors[side] = likest;
      return;
    }
  }
}

/* Such as a system call, which makes a conversation that says nothing alone. */
static gboolean
stands_alone (const SvStepTree *tree, guint32 node)
{
  node = sv_step_tree_find_outermost (tree, node);
  return node == SV_NO_NODE || (!(tree->nodes[node].flags & SV_NODE_IS_TAGGED) &&
                                (sv_step_tree_get_conversation (tree, node) == SV_NO_CONVERSATION ||
                                 count_events (tree, node) <= 2));
}

static void
list_conversation (const SvStepTree *tree, guint32 member, GArray *outermost)
{
  guint32 conversation =
      sv_step_tree_get_conversation (tree, member = sv_step_tree_find_outermost (tree, member));

  for (guint32 node = 1; node <= tree->count && member != SV_NO_NODE; node++)
    if (tree->nodes[node].holder == SV_NO_NODE && sv_step_tree_get_conversation (tree, node) == conversation)
      g_array_append_val (outermost, node);
}

/* A @role of 0 stands for all. */
static void
list_untagged (const SvComparison *comparison, guint side, guint32 role, GArray *outermost)
{
  const SvStepTree *tree = comparison->trees[side];

  for (guint32 node = 1; node <= tree->count; node++)
    if (tree->nodes[node].holder == SV_NO_NODE && !(tree->nodes[node].flags & SV_NODE_IS_TAGGED) &&
        (role == 0 || sv_shared_steps_get (comparison->steps, tree->nodes[node].step)->from == role))
      g_array_append_val (outermost, node);
}

static guint32
find_first_like (const SvStepTree *tree, guint32 step)
{
  for (guint32 node = 1; node <= tree->count; node++)
    if (tree->nodes[node].holder == SV_NO_NODE && tree->nodes[node].step == step)
      return node;
  return MIN (tree->count, 1);
}

SvCounterparts
sv_counterparts_find (const SvComparison *comparison, const SvDifference *difference)
{
  SvStepTree *const *trees = comparison->trees;
  SvCounterparts self = { 0 };
  guint32 members[SV_N_SIDES], role = 0;
  gboolean shows_run;

  if (difference != NULL) {
    find_anchors (&self, comparison, difference);
    memcpy (members, self.anchors, sizeof members);
  } else {
    members[SV_SIDE_B] = MIN (trees[SV_SIDE_B]->count, 1);
    members[SV_SIDE_A] = find_first_like (trees[SV_SIDE_A], trees[SV_SIDE_B]->nodes[members[SV_SIDE_B]].step);
  }
  shows_run = (difference != NULL && difference->operation == SV_OPERATION_OF_RUN) ||
              (stands_alone (trees[SV_SIDE_A], members[SV_SIDE_A]) &&
               stands_alone (trees[SV_SIDE_B], members[SV_SIDE_B]));
  if (shows_run && difference != NULL && MAX (trees[SV_SIDE_A]->count, trees[SV_SIDE_B]->count) > SHORT_RUN) {
    guint side = difference->examples[SV_SIDE_B] != SV_NO_NODE ? SV_SIDE_B : SV_SIDE_A;

    role = sv_shared_steps_get (
               comparison->steps,
               trees[side]->nodes[sv_step_tree_find_outermost (trees[side], members[side])].step)
               ->from;
  }
  for (guint side = 0; side < SV_N_SIDES; side++) {
    self.outermost[side] = g_array_new (FALSE, FALSE, sizeof (guint32));
    if (shows_run && !(trees[side]->nodes[sv_step_tree_find_outermost (trees[side], members[side])].flags &
                       SV_NODE_IS_TAGGED))
      list_untagged (comparison, side, role, self.outermost[side]);
    else
      list_conversation (trees[side], members[side], self.outermost[side]);
  }
  return self;
}

void
sv_counterparts_clear (SvCounterparts *self)
{
  for (guint side = 0; side < SV_N_SIDES; side++)
    g_clear_pointer (&self->outermost[side], g_array_unref);
}
