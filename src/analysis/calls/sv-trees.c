#include "sv-trees.h"

#include "sv-calls.h"
#include "sv-event-cursor.h"
#include "sv-large-arrays.h"
#include "sv-term.h"

#define NO_TREE G_MAXUINT32

typedef struct {
  SvTree tree;
  guint32 children_at;
  gboolean is_implied; /* by a tree around it with the same count */
} Entry;

struct _SvTrees {
  SvSnapshot *snapshot;
  Entry *entries;
  guint32 count;
  guint32 *children, n_children; /* the children of all trees, one run after another */
  SvGroups *events;
};

/* Finds a tree by what it is made of. Open addressing, with room for every call. */
typedef struct {
  struct {
    guint32 hash, number_plus_one;
  } * slots;
  gsize mask;
  guint64 seed;
} Index;

/* All that tells two trees apart, but for their children. */
typedef struct {
  SvEvent call, exit;
} Root;

/* Only the kind, the label and the data, which is much quicker than the whole event. */
static inline void
read_end (const SvTable *table, SvEventId id, SvEvent *event)
{
  const SvChunk *chunk = sv_table_get_chunk (table, id);
  guint slot = sv_chunk_slot (id);

  event->kind = sv_chunk_get_kind (chunk, slot);
  event->label = event->contents = event->term = event->bytes = (SvText){ 0 };
  sv_chunk_get_payload (chunk, slot, event);
  if (chunk->label[slot] != 0)
    event->label = sv_names_get (table->labels, chunk->label[slot] - 1);
}

static void
read_root (const SvTrees *self, const SvTree *tree, Root *root)
{
  read_end (sv_snapshot_get_table (self->snapshot), tree->call, &root->call);
  read_end (sv_snapshot_get_table (self->snapshot), tree->exit, &root->exit);
}

/* A term's text may be cut short, and equal maps may print differently, so the term itself decides. */
static guint64
hash_data (const SvEvent *event, guint64 seed)
{
  if (event->term.data != NULL)
    return sv_term_hash (event->term, seed);
  return sv_text_hash (event->contents, event->bytes.len > 0 ? sv_text_hash (event->bytes, seed) : seed);
}

static gboolean
has_same_data (const SvEvent *a, const SvEvent *b)
{
  if (a->term.data != NULL && b->term.data != NULL)
    return sv_term_equal (a->term, b->term);
  return a->term.data == b->term.data && sv_text_equal (a->contents, b->contents) &&
         sv_text_equal (a->bytes, b->bytes);
}

static SvText
get_children (const SvTrees *self, const Entry *entry)
{
  return (SvText){ (const char *) (self->children + entry->children_at),
                   entry->tree.n_children * sizeof (guint32) };
}

static gboolean
is_same (const SvTrees *self, const Entry *known, const Root *root, SvText children)
{
  Root other;

  if (!sv_text_equal (get_children (self, known), children))
    return FALSE;
  read_root (self, &known->tree, &other);
  return root->exit.kind == other.exit.kind && sv_text_equal (root->call.label, other.call.label) &&
         has_same_data (&root->call, &other.call) && has_same_data (&root->exit, &other.exit);
}

/* Keeps the entry past the last one, unless an equal tree is known. */
static guint32
intern (SvTrees *self, Index *index)
{
  const Entry *candidate = &self->entries[self->count];
  SvText children = get_children (self, candidate);
  guint64 hash;
  gsize slot;
  Root root;

  read_root (self, &candidate->tree, &root);
  hash = sv_text_hash (children, index->seed + root.exit.kind);
  hash = hash_data (&root.exit, hash_data (&root.call, sv_text_hash (root.call.label, hash)));
  for (slot = hash & index->mask; index->slots[slot].number_plus_one != 0; slot = (slot + 1) & index->mask) {
    guint32 known = index->slots[slot].number_plus_one - 1;

    if (index->slots[slot].hash == hash >> 32 && is_same (self, &self->entries[known], &root, children))
      return known;
  }
  self->n_children += candidate->tree.n_children;
  index->slots[slot].hash = (guint32) (hash >> 32);
  index->slots[slot].number_plus_one = ++self->count;
  return self->count - 1;
}

/* From the last call to the first, so that children come before their parents and nothing recurses. */
static void
find_trees (SvTrees *self, const SvCalls *calls, guint32 *tree_of, GCancellable *cancellable)
{
  Index index = { .mask = ((gsize) 1 << g_bit_storage (calls->count + calls->count / 2UL)) - 1,
                  .seed = g_random_int () };

  index.slots = sv_alloc_large (index.mask + 1, sizeof *index.slots);
  for (guint32 number = calls->count; number > 0 && !sv_should_stop (cancellable, number); number--) {
    const SvCall *call = &calls->calls[number];
    Entry *entry = &self->entries[self->count];

    tree_of[number] = NO_TREE;
    if (call->exit == SV_NO_EVENT)
      continue;
    *entry = (Entry){ { call->event, call->exit, .n_calls = 1 }, self->n_children };
    for (guint32 child = call->first_child; child != SV_NO_CALL; child = calls->calls[child].next_sibling) {
      if (tree_of[child] != NO_TREE) {
        self->children[entry->children_at + entry->tree.n_children++] = tree_of[child];
        entry->tree.n_calls += self->entries[tree_of[child]].tree.n_calls;
      }
    }
    tree_of[number] = intern (self, &index);
  }
  sv_free_large (index.slots);
}

static void
count_trees (SvTrees *self, const SvCalls *calls, const guint32 *tree_of, const guint64 *passing)
{
  for (guint32 number = 1; number <= calls->count; number++) {
    const SvCall *call = &calls->calls[number];
    SvTree *tree;

    if (tree_of[number] == NO_TREE || !sv_passing_has (passing, call->event))
      continue;
    tree = &self->entries[tree_of[number]].tree;
    if (tree->count++ == 0) {
      tree->call = call->event;
      tree->exit = call->exit;
    }
    sv_add_time (&tree->total, MAX (sv_table_measure (calls->table, call->event, call->exit), 0));
    sv_groups_add (self->events, tree_of[number], call->event);
  }
  sv_groups_close (self->events, self->count);

  for (guint32 number = 0; number < self->count; number++) {
    const SvTree *tree = &self->entries[number].tree;

    for (guint32 i = 0; i < tree->n_children; i++) {
      Entry *child = &self->entries[sv_trees_get_child (self, number, i)];

      child->is_implied |= child->tree.count == tree->count;
    }
  }
}

SvTrees *
sv_trees_new (const SvRows *rows, GCancellable *cancellable)
{
  g_autoptr (SvCalls) calls = sv_calls_new (sv_rows_get_snapshot (rows), cancellable);
  g_autofree guint64 *passing = sv_passing_new (rows, cancellable);
  sv_autofree_large guint32 *tree_of = NULL;
  g_autoptr (SvTrees) self = NULL;

  if (calls == NULL)
    return NULL;
  /* Room for the worst case: pages that stay untouched cost nothing. */
  self = g_atomic_rc_box_new0 (SvTrees);
  self->snapshot = sv_snapshot_ref (sv_rows_get_snapshot (rows));
  self->entries = sv_new_large (Entry, (gsize) calls->count + 1);
  self->children = sv_new_large (guint32, (gsize) calls->count + 1);
  self->events = sv_groups_new ();
  tree_of = sv_new_large (guint32, (gsize) calls->count + 1);
  find_trees (self, calls, tree_of, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    return NULL;
  count_trees (self, calls, tree_of, passing);
  return g_steal_pointer (&self);
}

SvTrees *
sv_trees_ref (SvTrees *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
trees_clear (gpointer data)
{
  SvTrees *self = data;

  sv_groups_free (self->events);
  sv_free_large (self->children);
  sv_free_large (self->entries);
  sv_snapshot_unref (self->snapshot);
}

void
sv_trees_unref (SvTrees *self)
{
  g_atomic_rc_box_release_full (self, trees_clear);
}

typedef struct {
  const SvTrees *trees;
  const SvTreesQuery *query;
} Sorting;

static int
compare_roots (const SvTrees *self, const SvTree *a, const SvTree *b)
{
  Root first, second;
  int order;

  read_root (self, a, &first);
  read_root (self, b, &second);
  if ((order = sv_compare_naturally (first.call.label, second.call.label)) == 0)
    order = sv_compare_naturally (first.call.contents, second.call.contents);
  return order != 0 ? order : sv_compare_naturally (first.exit.contents, second.exit.contents);
}

static int
compare_trees (gconstpointer first, gconstpointer second, gpointer data)
{
  const Sorting *sorting = data;
  const SvTree *a = sv_trees_get (sorting->trees, *(const guint32 *) first);
  const SvTree *b = sv_trees_get (sorting->trees, *(const guint32 *) second);
  int order = 0;

  if (sorting->query->order == SV_TREES_BY_COUNT)
    order = SV_COMPARE (a->count, b->count);
  else if (sorting->query->order == SV_TREES_BY_SIZE)
    order = SV_COMPARE (a->n_calls, b->n_calls);
  else if (sorting->query->order == SV_TREES_BY_LABEL)
    order = compare_roots (sorting->trees, a, b);
  if (order == 0)
    order = a->total != b->total ? SV_COMPARE (a->total, b->total) : SV_COMPARE (a->count, b->count);
  if (order == 0)
    order = compare_roots (sorting->trees, a, b);
  if (order == 0)
    return SV_COMPARE (a->call, b->call);
  return sorting->query->is_ascending ? order : -order;
}

GArray *
sv_trees_list (const SvTrees *self, const SvTreesQuery *query)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 number = 0; number < self->count; number++) {
    const Entry *entry = &self->entries[number];

    if (entry->tree.count >= MAX (query->min_count, 1) && entry->tree.total >= query->min_time &&
        (query->is_complete || !entry->is_implied))
      g_array_append_val (numbers, number);
  }
  return numbers;
}

GArray *
sv_trees_select (const SvTrees *self, const SvTreesQuery *query)
{
  GArray *numbers = sv_trees_list (self, query);

  sv_rank (numbers, query->limit, compare_trees, &(Sorting){ self, query });
  return numbers;
}

const SvTree *
sv_trees_get (const SvTrees *self, guint32 number)
{
  return &self->entries[number].tree;
}

guint32
sv_trees_get_child (const SvTrees *self, guint32 number, guint32 place)
{
  return self->children[self->entries[number].children_at + place];
}

SvEventList
sv_trees_get_events (const SvTrees *self, guint32 number)
{
  return sv_groups_get (self->events, number);
}
