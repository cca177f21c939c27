#include "sv-step-tree.h"

#include "sv-event-cursor.h"
#include "sv-large-arrays.h"
#include "sv-numbering.h"
#include "sv-trouble.h"

/* How many open calls, or ancestors, are looked at for one event. */
#define MAX_SEARCH 32
#define LONG_RUN 1000
/* One in so many steps of a long run is near its end. */
#define END_ODDS 50
#define MAX_THREADS ((1U << 24) - 1)

typedef struct {
  SvStepTree *tree;
  const SvSharedSteps *steps;
  guint side;
  /* Stacks of open calls: one for each tagged conversation, and one for each actor's other calls. */
  guint32 *top_of_conversation, *top_of_actor, *below;
  guint8 *guesses; /* by actor: a step of it was put in one of several open calls */
  SvNumbering threads;
} Builder;

guint32
sv_step_tree_get_receiver (const SvStepTree *self, guint32 node)
{
  SvEventId id = self->nodes[node].event;

  return sv_table_get_chunk (self->table, id)->to[sv_chunk_slot (id)];
}

static inline guint32
get_doer (const SvChunk *chunk, guint slot)
{
  return sv_chunk_get_kind (chunk, slot) == SV_KIND_RECEIVE ? chunk->to[slot] : chunk->from[slot];
}

guint32
sv_step_tree_get_doer (const SvStepTree *self, guint32 node)
{
  SvEventId id = self->nodes[node].event;

  return get_doer (sv_table_get_chunk (self->table, id), sv_chunk_slot (id));
}

SvEventId
sv_step_tree_get_answer (const SvStepTree *self, guint32 node)
{
  return self->nodes[node].flags & SV_NODE_CAN_HOLD
             ? sv_snapshot_get_link (self->snapshot, self->nodes[node].event, SV_LINK_PARTNER)
             : SV_NO_EVENT;
}

static inline gboolean
is_tagged (const SvStepTree *tree, guint32 conversation)
{
  return conversation != SV_NO_CONVERSATION &&
         sv_conversations_get (tree->conversations, conversation)->tag != SV_NO_NAME;
}

static inline guint32 *
get_stack (Builder *self, guint32 conversation, guint32 actor)
{
  return is_tagged (self->tree, conversation) ? &self->top_of_conversation[conversation]
                                              : &self->top_of_actor[actor];
}

/* Calls that have ended leave the stack when a search meets them. */
static guint32
find_open_call (Builder *self, guint32 *stack, guint32 actor)
{
  for (guint n_seen = 0; *stack != SV_NO_NODE && n_seen < MAX_SEARCH;) {
    if (self->tree->nodes[*stack].end != 0) {
      *stack = self->below[*stack];
    } else if (sv_step_tree_get_receiver (self->tree, *stack) == actor) {
      return *stack;
    } else {
      stack = &self->below[*stack];
      n_seen++;
    }
  }
  return SV_NO_NODE;
}

/* Pairing knows no tags, so it may put a step into another request's call. */
static guint32
find_holder (Builder *self, SvEventId id, guint32 conversation, guint32 doer)
{
  const SvStepTree *tree = self->tree;
  guint32 holder = tree->node_of[sv_snapshot_get_link (tree->snapshot, id, SV_LINK_PARENT)];

  if (holder == SV_NO_NODE || !is_tagged (tree, conversation) ||
      sv_step_tree_get_conversation (tree, holder) == conversation)
    return holder;
  return find_open_call (self, &self->top_of_conversation[conversation], doer);
}

static gboolean
is_inside (const SvStepTree *tree, guint32 node, guint32 outer)
{
  for (guint depth = 0; node > outer && depth < MAX_SEARCH; depth++)
    node = tree->nodes[node].holder;
  return node >= outer;
}

static void
open_call (Builder *self, guint32 number, guint32 *stack, gboolean tells_its_place)
{
  SvStepTree *tree = self->tree;
  SvStepNode *node = &tree->nodes[number];

  if (!tells_its_place && !(node->flags & SV_NODE_IS_SELF)) {
    guint32 other = find_open_call (self, stack, sv_step_tree_get_receiver (tree, number));

    if (other != SV_NO_NODE && !(tree->nodes[other].flags & SV_NODE_IS_UNANSWERED) &&
        !is_inside (tree, number, other)) {
      tree->nodes[other].flags |= SV_NODE_IS_AMBIGUOUS;
      node->flags |= SV_NODE_IS_AMBIGUOUS;
    }
  }
  self->below[number] = *stack;
  *stack = number;
}

/* A missing file is no trouble in one run, but it is a difference if the other run had the file. */
static gboolean
has_failed (const SvStepTree *tree, SvEventId answer)
{
  SvEvent event;

  if (sv_event_is_trouble (tree->snapshot, answer))
    return TRUE;
  if (sv_table_get_kind (tree->table, answer) != SV_KIND_EXCEPTION)
    return FALSE;
  sv_snapshot_get_event (tree->snapshot, answer, &event);
  return sv_incidental_is_lasting_error (&event);
}

static guint
find_flags (const SvStepTree *tree, SvEventId id, SvKind kind, guint32 conversation)
{
  SvEventId answer = kind == SV_KIND_CALL ? sv_snapshot_get_link (tree->snapshot, id, SV_LINK_PARTNER) : id;
  guint flags = (kind == SV_KIND_CALL) * SV_NODE_IS_CALL | (kind == SV_KIND_SEND) * SV_NODE_IS_SEND |
                is_tagged (tree, conversation) * SV_NODE_IS_TAGGED;

  if (answer == SV_NO_EVENT || (kind == SV_KIND_SEND && sv_send_is_lost (tree->snapshot, id)))
    flags |= SV_NODE_IS_UNANSWERED;
  else if (has_failed (tree, answer))
    flags |= SV_NODE_HAS_FAILED;
  if ((tree->cuts[conversation] & SV_CUT_LOSS) ||
      ((tree->cuts[conversation] & SV_CUT_END) && (flags & (SV_NODE_IS_UNANSWERED | SV_NODE_IS_SEND))))
    flags |= SV_NODE_MAY_BE_CUT;
  return flags;
}

static void
add_node (Builder *self, SvEventId id, const SvChunk *chunk, guint32 step)
{
  SvStepTree *tree = self->tree;
  guint slot = sv_chunk_slot (id);
  SvKind kind = sv_chunk_get_kind (chunk, slot);
  guint32 conversation = sv_conversations_find (tree->conversations, id), doer = get_doer (chunk, slot);
  guint32 holder = find_holder (self, id, conversation, doer), number = ++tree->count, thread;
  gboolean tells_its_place;
  SvEvent texts;

  texts.thread = (SvText){ 0 };
  sv_chunk_get_payload (chunk, slot, &texts);
  tells_its_place = texts.thread.data != NULL || (chunk->traits[slot] & SV_TRAIT_NAMES_PARENT);
  thread = sv_numbering_add (&self->threads,
                             texts.thread.data != NULL
                                 ? sv_text_hash (texts.thread, (guint64) chunk->source[slot] << 32 | doer)
                                 : doer);
  /* A signal lands in whichever call is open. */
  if (kind == SV_KIND_MESSAGE && sv_shared_steps_get (self->steps, step)->incidental != SV_INCIDENTAL_NOT)
    holder = SV_NO_NODE;
  tree->nodes[number] = (SvStepNode){
    (guint32) id,
    step,
    holder,
    .end = kind == SV_KIND_CALL ? 0 : number,
    .thread = MIN (thread, MAX_THREADS),
    .flags =
        find_flags (tree, id, kind, conversation) | (chunk->from[slot] == chunk->to[slot]) * SV_NODE_IS_SELF,
  };
  tree->node_of[id] = number;
  if (!tells_its_place && (tree->nodes[holder].flags & SV_NODE_IS_AMBIGUOUS))
    self->guesses[doer] = TRUE;
  if (kind == SV_KIND_CALL)
    open_call (self, number, get_stack (self, conversation, chunk->to[slot]), tells_its_place);
}

static void
add_event (Builder *self, SvEventId id)
{
  SvStepTree *tree = self->tree;
  const SvChunk *chunk = sv_table_get_chunk (tree->table, id);
  SvKind kind = sv_chunk_get_kind (chunk, sv_chunk_slot (id));
  guint32 step = sv_shared_steps_find (self->steps, self->side, id);

  if (step != SV_NO_STEP && sv_shared_steps_get (self->steps, step)->incidental != SV_INCIDENTAL_WHOLLY) {
    add_node (self, id, chunk, step);
  } else if (sv_kind_ends_call (kind)) {
    SvEventId call = sv_snapshot_get_link (tree->snapshot, id, SV_LINK_PARTNER);
    guint32 node = tree->node_of[id] = tree->node_of[call];

    tree->begins_midway |= call == SV_NO_EVENT;
    if (node != SV_NO_NODE && tree->nodes[node].event == call)
      tree->nodes[node].end = tree->count;
  } else {
    tree->has_hidden_calls |= kind == SV_KIND_CALL;
    tree->node_of[id] = tree->node_of[sv_snapshot_get_link (tree->snapshot, id, SV_LINK_PARENT)];
  }
}

static void
link_siblings (Builder *self)
{
  SvStepTree *tree = self->tree;
  /* A long run of few conversations has an end too, which their cuts do not tell. */
  guint32 last_sure = tree->conversations->count < SV_MIN_CONVERSATIONS_TO_CUT && tree->count >= LONG_RUN
                          ? tree->count - tree->count / END_ODDS
                          : tree->count;

  tree->n_threads = MIN (self->threads.count, MAX_THREADS);
  tree->first_of_thread = g_new0 (guint32, tree->n_threads + 1);
  for (guint32 number = tree->count; number > 0; number--) {
    SvStepNode *node = &tree->nodes[number];
    guint32 *first = node->holder != SV_NO_NODE ? &tree->nodes[node->holder].first_child
                     : node->flags & SV_NODE_IS_TAGGED
                         ? &tree->first_of_conversation[sv_step_tree_get_conversation (tree, number)]
                         : &tree->first_of_thread[node->thread];

    node->next = *first;
    *first = number;
    node->end = MAX (node->end, number);
    if ((node->flags & SV_NODE_IS_UNANSWERED) && number > last_sure)
      node->flags |= SV_NODE_MAY_BE_CUT;
    if ((node->flags & SV_NODE_IS_AMBIGUOUS) && !self->guesses[sv_step_tree_get_receiver (tree, number)])
      node->flags &= ~SV_NODE_IS_AMBIGUOUS;
    tree->has_ambiguous |= (node->flags & SV_NODE_IS_AMBIGUOUS) != 0;
  }
}

static void
find_cuts (SvStepTree *self, const SvSteps *steps, GCancellable *cancellable)
{
  g_autoptr (SvPeers) peers = sv_peers_new (steps, cancellable);
  g_autoptr (SvCuts) cuts = NULL;
  guint32 count = self->conversations->count, n_shown = 0;

  self->cuts = g_new0 (guint8, (gsize) count + 1);
  if (g_cancellable_is_cancelled (cancellable))
    return;
  cuts = sv_cuts_new (steps, peers, NULL, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    return;
  self->has_losses = cuts->losses->len > 0;
  for (guint32 conversation = 1; conversation <= count; conversation++)
    n_shown += sv_steps_list (steps, conversation).count > 0;
  for (guint32 conversation = 1; conversation <= count; conversation++)
    self->cuts[conversation] = sv_cuts_get (cuts, conversation) &
                               (n_shown >= SV_MIN_CONVERSATIONS_TO_CUT ? G_MAXUINT8 : SV_CUT_LOSS);
}

SvStepTree *
sv_step_tree_new (const SvSharedSteps *steps, guint side, GCancellable *cancellable)
{
  g_autoptr (SvStepTree) self = g_new0 (SvStepTree, 1);
  const SvSteps *run = steps->runs[side];
  SvSnapshot *snapshot = run->conversations->snapshot;
  gsize n_conversations = (gsize) run->conversations->count + 1, n_nodes = run->starts[n_conversations] + 1;
  sv_autofree_large guint32 *top_of_conversation = sv_new_large (guint32, n_conversations);
  g_autofree guint32 *top_of_actor = g_new0 (guint32, sv_snapshot_get_n_actors (snapshot) + 1);
  sv_autofree_large guint32 *below = sv_new_large (guint32, n_nodes);
  g_autofree guint8 *guesses = g_new0 (guint8, sv_snapshot_get_n_actors (snapshot) + 1);
  Builder builder = { self, steps, side, top_of_conversation, top_of_actor, below, guesses };
  SvEventCursor cursor = { snapshot, cancellable };

  *self = (SvStepTree){ snapshot,
                        run->table,
                        run->conversations,
                        sv_new_large (SvStepNode, n_nodes),
                        .node_of = sv_new_large (guint32, sv_snapshot_get_n_events (snapshot) + 1),
                        .first_of_conversation = sv_new_large (guint32, n_conversations) };
  find_cuts (self, run, cancellable);
  for (SvEventId id; (id = sv_event_cursor_next (&cursor)) != SV_NO_EVENT;)
    add_event (&builder, id);
  link_siblings (&builder);
  sv_numbering_clear (&builder.threads);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
sv_step_tree_free (SvStepTree *self)
{
  sv_free_large (self->nodes);
  sv_free_large (self->node_of);
  sv_free_large (self->first_of_conversation);
  g_free (self->first_of_thread);
  g_free (self->cuts);
  g_free (self);
}
