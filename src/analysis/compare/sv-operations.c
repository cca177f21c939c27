#include "sv-operations.h"

#include "sv-calls.h"
#include "sv-large-arrays.h"
#include "sv-numbering.h"

/* A role's steps are taken out of their calls if one in so many of those is ambiguous. */
#define AMBIGUOUS_ODDS 4
/* A step is a usual ending if one in so many of its events ends a conversation. */
#define ENDING_ODDS 4
#define LONG_CONVERSATION 100

/* How a step stands in tagged conversations. */
typedef struct {
  guint32
      operation; /* of the conversations that it begins, if both runs have them; or else of some it is in */
  guint32 n_ended[SV_N_SIDES];
  guint8 begins[SV_N_SIDES];
} Opening;

typedef struct {
  SvOperations *result;
  GCancellable *cancellable;
  guint32 *first_part; /* by step: most have only one */
  SvNumbering other_keys;
  GArray *other_parts;
  GArray *met;          /* the parts in the scope at hand */
  guint8 *is_ambiguous; /* by role */
  Opening *openings;
  SvNumbering call_keys;
  GArray *call_operations;
} Tallier;

static SvOperationInfo *
get_operation (Tallier *self, guint32 operation)
{
  return &g_array_index (self->result->operations, SvOperationInfo, operation);
}

static SvPart *
get_part (Tallier *self, guint32 part)
{
  return &g_array_index (self->result->parts, SvPart, part);
}

static guint32
add_operation (Tallier *self, guint32 step, SvScopeKind kind)
{
  g_array_append_vals (self->result->operations, &(SvOperationInfo){ step, kind }, 1);
  return self->result->operations->len - 1;
}

static inline guint32
find_part (Tallier *self, guint32 operation, guint32 step)
{
  guint32 *number = &self->first_part[step];

  if (*number != 0 && get_part (self, *number)->operation != operation)
    number = sv_numbering_add_element (&self->other_keys, (guint64) operation << 32 | step, self->other_parts,
                                       sizeof *number);
  if (*number == 0) {
    *number = self->result->parts->len;
    g_array_append_vals (self->result->parts, &(SvPart){ operation, step }, 1);
  }
  return *number;
}

static void
tally_whole (SvPartTally *tally, const SvPart *part, const SvOperationTally *operation)
{
  if (tally->n_holding++ == 0 || part->n_in_scope < tally->least) {
    tally->least = part->n_in_scope;
    tally->n_least = 0;
    tally->example_of_least = part->first_in_scope;
  }
  if (part->n_in_scope > tally->most) {
    tally->most = part->n_in_scope;
    tally->n_most = 0;
    tally->example_of_most = part->first_in_scope;
  }
  tally->n_least += part->n_in_scope == tally->least;
  tally->n_most += part->n_in_scope == tally->most;
  if (tally->lacking == SV_NO_NODE && tally->last_ordinal != operation->n_scopes)
    tally->lacking = operation->last_scope;
  tally->last_ordinal = operation->n_scopes + 1;
}

/* @name is the scope's call, or its first step. */
static void
tally_scope (Tallier *self, guint side, SvScope scope, guint32 name, gboolean is_whole)
{
  SvStepNode *nodes = self->result->trees[side]->nodes;
  SvOperationTally *operation = &get_operation (self, scope.operation)->of[side];
  guint32 n_steps = 0;

  for (guint32 node = scope.first; node != SV_NO_NODE; node = nodes[node].next, n_steps++) {
    guint32 number = nodes[node].part = find_part (self, scope.operation, nodes[node].step);
    SvPart *part = get_part (self, number);

    if (part->n_in_scope++ == 0) {
      part->first_in_scope = node;
      part->of[side].places += (float) n_steps;
      g_array_append_val (self->met, number);
    }
  }
  for (guint i = 0; i < self->met->len; i++) {
    SvPart *part = get_part (self, g_array_index (self->met, guint32, i));
    SvPartTally *tally = &part->of[side];

    tally->total += part->n_in_scope;
    if (is_whole)
      tally_whole (tally, part, operation);
    else if (tally->n_cut_holding++ == 0 && tally->n_holding == 0)
      tally->example_of_least = tally->example_of_most = part->first_in_scope;
    part->n_in_scope = 0;
  }
  self->met->len = 0;
  operation->n_steps += n_steps;
  if (is_whole) {
    operation->n_scopes++;
    operation->last_scope = name;
  }
  /* The steps of an ambiguous call have no order to speak of. */
  if (n_steps > 1 && !(scope.operation == SV_OPERATION_OF_RUN && name != scope.first))
    g_array_append_val (self->result->scopes[side], scope);
}

static guint32
get_label_cell (const SvStepTree *tree, guint32 node)
{
  SvEventId id = tree->nodes[node].event;

  return sv_table_get_chunk (tree->table, id)->label[sv_chunk_slot (id)];
}

static void
tally_steps (Tallier *self, guint side)
{
  const SvStepTree *tree = self->result->trees[side];

  for (guint32 node = 1; node <= tree->count && !sv_should_stop (self->cancellable, node); node++) {
    SvStepTally *tally = &self->result->of_step[tree->nodes[node].step][side];
    guint flags = tree->nodes[node].flags;
    gboolean is_plain = !(flags & (SV_NODE_HAS_FAILED | SV_NODE_IS_UNANSWERED));

    if (tally->total++ > 0 && !tally->has_other_labels)
      tally->has_other_labels = get_label_cell (tree, node) == 0 ||
                                get_label_cell (tree, node) != get_label_cell (tree, tally->example);
    if (tally->example == SV_NO_NODE || (is_plain && !tally->has_plain_example)) {
      tally->example = node;
      tally->has_plain_example = is_plain;
    }
    if ((flags & SV_NODE_HAS_FAILED) && tally->n_failed++ == 0)
      tally->example_of_failed = node;
    if ((flags & SV_NODE_IS_UNANSWERED) &&
        (flags & SV_NODE_MAY_BE_CUT ? tally->n_cut++ + tally->n_unanswered : tally->n_unanswered++) == 0)
      tally->example_of_unanswered = node;
  }
}

static guint32
get_callee (Tallier *self, const SvStepNode *node)
{
  return sv_shared_steps_get (self->result->steps, node->step)->to;
}

static void
find_ambiguous_roles (Tallier *self, guint side)
{
  const SvStepTree *tree = self->result->trees[side];
  guint n_roles = self->result->steps->roles->len;
  g_autofree gint64 *balance = g_new0 (gint64, n_roles);

  for (const SvStepNode *node = tree->nodes + 1; tree->has_ambiguous && node <= tree->nodes + tree->count;
       node++)
    if ((node->flags & (SV_NODE_IS_CALL | SV_NODE_IS_SELF)) == SV_NODE_IS_CALL)
      balance[get_callee (self, node)] += node->flags & SV_NODE_IS_AMBIGUOUS ? AMBIGUOUS_ODDS - 1 : -1;
  for (guint role = 0; role < n_roles; role++)
    self->is_ambiguous[role] |= balance[role] > 0;
}

/* A call that was never answered may have had more to do, unless its like are never answered either. */
static gboolean
is_whole_call (Tallier *self, guint side, const SvStepNode *node)
{
  const SvStepTally *tally = &self->result->of_step[node->step][side];

  if ((node->flags & SV_NODE_IS_UNANSWERED) && tally->n_unanswered + tally->n_cut == tally->total)
    return TRUE;
  if ((node->flags & SV_NODE_IS_SEND) && node->first_child != SV_NO_NODE)
    return !self->result->trees[side]->has_losses;
  return !(node->flags & (SV_NODE_MAY_BE_CUT | SV_NODE_IS_UNANSWERED));
}

/* Whoever calls it, it is the same operation. */
static guint32
find_called (Tallier *self, const SvStepNode *node)
{
  guint64 key =
      sv_text_hash (sv_shared_steps_get_label (self->result->steps, node->step), get_callee (self, node));
  guint32 *operation =
      sv_numbering_add_element (&self->call_keys, key, self->call_operations, sizeof *operation);

  if (*operation == SV_NO_OPERATION)
    *operation = add_operation (self, node->step, SV_SCOPE_CALL);
  return *operation;
}

static void
tally_calls (Tallier *self, guint side)
{
  const SvStepTree *tree = self->result->trees[side];

  for (guint32 number = 1; number <= tree->count && !sv_should_stop (self->cancellable, number); number++) {
    const SvStepNode *node = &tree->nodes[number];
    guint32 *operation;

    if (!(node->flags & SV_NODE_CAN_HOLD))
      continue;
    operation = &self->result->called[node->step];
    if (*operation == SV_NO_OPERATION)
      *operation = find_called (self, node);
    if (self->is_ambiguous[get_callee (self, node)]) {
      tally_scope (self, side, (SvScope){ SV_OPERATION_OF_RUN, node->first_child }, number, FALSE);
    } else if (!(node->flags & SV_NODE_IS_AMBIGUOUS)) {
      gboolean is_whole = is_whole_call (self, side, node);

      get_operation (self, *operation)->of[side].n_enclosing +=
          is_whole && !(node->flags & SV_NODE_IS_TAGGED) &&
          ((node->flags & SV_NODE_IS_SELF) || node->holder == SV_NO_NODE);
      tally_scope (self, side, (SvScope){ *operation, node->first_child }, number, is_whole);
    }
  }
}

static guint32
find_last_step (const SvStepTree *tree, guint32 node)
{
  while (tree->nodes[node].next != SV_NO_NODE)
    node = tree->nodes[node].next;
  return tree->nodes[node].step;
}

static void
find_openings (Tallier *self, guint side)
{
  const SvStepTree *tree = self->result->trees[side];

  for (guint32 conversation = 1; conversation <= tree->conversations->count; conversation++) {
    guint32 first = tree->first_of_conversation[conversation];

    if (first == SV_NO_NODE || (tree->cuts[conversation] & SV_CUT_START))
      continue;
    if (self->openings == NULL)
      self->openings = sv_new_large (Opening, (gsize) sv_shared_steps_get_count (self->result->steps) + 1);
    self->openings[tree->nodes[first].step].begins[side] = TRUE;
    self->openings[find_last_step (tree, first)].n_ended[side]++;
  }
}

/* Conversations are of one kind if they begin alike. One whose beginning has changed is known by its other
 * steps. */
static guint32
find_kind (Tallier *self, const SvStepTree *tree, guint32 first, gboolean begins_as_in_both)
{
  Opening *opening = &self->openings[tree->nodes[first].step];
  guint32 operation = opening->operation;

  if (begins_as_in_both &&
      (operation == SV_NO_OPERATION || get_operation (self, operation)->step != tree->nodes[first].step))
    operation = opening->operation = add_operation (self, tree->nodes[first].step, SV_SCOPE_CONVERSATION);
  for (guint32 node = first; node != SV_NO_NODE; node = tree->nodes[node].next) {
    opening = &self->openings[tree->nodes[node].step];
    if (operation == SV_NO_OPERATION)
      operation = opening->operation;
    else if (begins_as_in_both && opening->operation == SV_NO_OPERATION)
      opening->operation = operation;
  }
  return operation != SV_NO_OPERATION ? operation : SV_OPERATION_OF_OTHERS;
}

static gboolean
is_whole_conversation (Tallier *self, guint side, guint32 conversation)
{
  const SvStepTree *tree = self->result->trees[side];
  guint32 last;

  if (!(tree->cuts[conversation] & SV_CUT_END))
    return tree->cuts[conversation] == 0;
  last = find_last_step (tree, tree->first_of_conversation[conversation]);
  return !(tree->cuts[conversation] & SV_CUT_LOSS) &&
         (guint64) self->openings[last].n_ended[side] * ENDING_ODDS >=
             self->result->of_step[last][side].total;
}

static void
tally_conversations (Tallier *self, guint side, gboolean those_that_begin_as_in_both)
{
  const SvStepTree *tree = self->result->trees[side];

  for (guint32 number = 1;
       number <= tree->conversations->count && !sv_should_stop (self->cancellable, number); number++) {
    guint32 first = tree->first_of_conversation[number];
    const guint8 *begins;
    gboolean is_whole;

    if (first == SV_NO_NODE || (tree->cuts[number] & SV_CUT_START))
      continue;
    begins = self->openings[tree->nodes[first].step].begins;
    if ((begins[SV_SIDE_A] && begins[SV_SIDE_B]) != those_that_begin_as_in_both)
      continue;
    is_whole = is_whole_conversation (self, side, number);
    self->result->n_conversations[side] += is_whole;
    tally_scope (self, side, (SvScope){ find_kind (self, tree, first, those_that_begin_as_in_both), first },
                 first, is_whole);
  }
}

static void
tally_threads (Tallier *self, guint side)
{
  const SvStepTree *tree = self->result->trees[side];

  for (guint32 thread = 1; thread <= tree->n_threads && !sv_should_stop (self->cancellable, thread);
       thread++) {
    guint32 first = tree->first_of_thread[thread];

    if (first != SV_NO_NODE)
      tally_scope (self, side, (SvScope){ SV_OPERATION_OF_RUN, first }, first, TRUE);
  }
}

static void
find_last_lacking (Tallier *self)
{
  for (guint32 number = 1; number < self->result->parts->len; number++) {
    SvPart *part = get_part (self, number);

    for (guint side = 0; side < SV_N_SIDES; side++) {
      const SvOperationTally *operation = &get_operation (self, part->operation)->of[side];

      if (part->of[side].lacking == SV_NO_NODE && part->of[side].last_ordinal != operation->n_scopes)
        part->of[side].lacking = operation->last_scope;
    }
  }
}

static void
tally (Tallier *self)
{
  add_operation (self, SV_NO_STEP, SV_SCOPE_CALL);
  add_operation (self, SV_NO_STEP, SV_SCOPE_THREAD);
  add_operation (self, SV_NO_STEP, SV_SCOPE_CONVERSATION);
  for (guint side = 0; side < SV_N_SIDES; side++) {
    tally_steps (self, side);
    find_ambiguous_roles (self, side);
    find_openings (self, side);
  }
  for (guint side = 0; side < SV_N_SIDES; side++) {
    tally_threads (self, side);
    tally_conversations (self, side, TRUE);
    tally_calls (self, side);
  }
  for (guint side = 0; side < SV_N_SIDES; side++)
    tally_conversations (self, side, FALSE);
  find_last_lacking (self);
}

SvOperations *
sv_operations_new (const SvSharedSteps *steps, SvStepTree *const *trees, GCancellable *cancellable)
{
  g_autoptr (SvOperations) self = g_new (SvOperations, 1);
  guint n_steps = sv_shared_steps_get_count (steps) + 1;
  sv_autofree_large guint32 *first_part = sv_new_large (guint32, n_steps);
  g_autofree guint8 *is_ambiguous = g_new0 (guint8, steps->roles->len);
  g_autoptr (GArray) other_parts = g_array_new (FALSE, TRUE, sizeof (guint32));
  g_autoptr (GArray) met = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) call_operations = g_array_new (FALSE, TRUE, sizeof (guint32));
  Tallier tallier = { self,        cancellable, first_part,   { 0 },
                      other_parts, met,         is_ambiguous, .call_operations = call_operations };

  *self = (SvOperations){
    steps,
    { trees[SV_SIDE_A], trees[SV_SIDE_B] },
    g_array_new (FALSE, FALSE, sizeof (SvOperationInfo)),
    g_array_set_size (g_array_sized_new (FALSE, TRUE, sizeof (SvPart), n_steps), 1),
    { g_array_new (FALSE, FALSE, sizeof (SvScope)), g_array_new (FALSE, FALSE, sizeof (SvScope)) },
    sv_alloc_large (n_steps, sizeof *self->of_step),
    sv_new_large (guint32, n_steps),
  };
  tally (&tallier);
  sv_numbering_clear (&tallier.other_keys);
  sv_numbering_clear (&tallier.call_keys);
  sv_free_large (tallier.openings);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
sv_operations_free (SvOperations *self)
{
  g_array_unref (self->operations);
  g_array_unref (self->parts);
  g_array_unref (self->scopes[SV_SIDE_A]);
  g_array_unref (self->scopes[SV_SIDE_B]);
  sv_free_large (self->of_step);
  sv_free_large (self->called);
  g_free (self);
}

gboolean
sv_operations_is_open_ended (const SvOperations *self, guint32 number)
{
  const SvOperationInfo *operation = sv_operations_get (self, number);

  /* Such as a run that has one tag throughout. */
  if (operation->kind == SV_SCOPE_CONVERSATION)
    return number != SV_OPERATION_OF_OTHERS &&
           self->n_conversations[SV_SIDE_A] + self->n_conversations[SV_SIDE_B] == 2 &&
           MIN (operation->of[SV_SIDE_A].n_steps, operation->of[SV_SIDE_B].n_steps) >= LONG_CONVERSATION;
  for (guint side = 0; side < SV_N_SIDES && operation->kind == SV_SCOPE_CALL; side++)
    if (operation->of[side].n_enclosing < operation->of[side].n_scopes ||
        operation->of[side].n_scopes > self->trees[side]->n_threads)
      return FALSE;
  return TRUE;
}
