#include "sv-open-calls.h"

#include "sv-index.h"

struct _SvOpenCalls {
  SvSnapshot *snapshot;
  SvOrder order;
  guint64 n_displaced_guesses;
  /* Both NULL where a capture file has saved what is open. */
  SvRowSet *outlasting;     /* the calls and sends that are not closed within their own block */
  GPtrArray *open_at_block; /* of GArray; neighbours share one where nothing changed */
};

static gboolean
opens (SvKind kind)
{
  return kind == SV_KIND_CALL || kind == SV_KIND_SEND;
}

static void
find_outlasting (const SvBlock *block, guint index, SvBlockResult *result, gpointer data)
{
  const SvOpenCalls *self = data;
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  SvEventId last = sv_block_get (block, block->count - 1);

  for (guint i = 0; i < block->count; i++) {
    SvEventId id = sv_block_get (block, i), closer;

    if (!opens (sv_table_get_kind (table, id)))
      continue;
    closer = sv_snapshot_get_link (self->snapshot, id, SV_LINK_PARTNER);
    if (closer == SV_NO_EVENT || sv_snapshot_is_before (self->snapshot, self->order, last, closer))
      result->bits[i / 64] |= (guint64) 1 << i % 64;
  }
}

SvOpenCalls *
sv_open_calls_new (SvSnapshot *snapshot, SvOrder order, SvOpenCalls *previous, GCancellable *cancellable)
{
  guint64 n_displaced = sv_snapshot_get_table (sv_snapshot_get_recorded (snapshot))->n_displaced_guesses;
  gboolean continues = previous != NULL && previous->order == order &&
                       previous->n_displaced_guesses == n_displaced &&
                       sv_snapshot_get_table (previous->snapshot) == sv_snapshot_get_table (snapshot) &&
                       sv_snapshot_get_n_events (previous->snapshot) <= sv_snapshot_get_n_events (snapshot);
  g_auto (SvOpenLists) lists = { 0 };
  SvOpenCalls *self;

  if (continues && sv_snapshot_get_n_events (previous->snapshot) == sv_snapshot_get_n_events (snapshot))
    return g_atomic_rc_box_acquire (previous);

  self = g_atomic_rc_box_new (SvOpenCalls);
  *self = (SvOpenCalls){ sv_snapshot_ref (snapshot), order, n_displaced };
  if (sv_snapshot_get_index (snapshot) != NULL)
    return self;
  self->outlasting = sv_row_set_new_parallel (snapshot, order, continues ? previous->outlasting : NULL,
                                              &(SvParallelTest){ find_outlasting }, self, cancellable);
  if (self->outlasting == NULL) {
    sv_open_calls_unref (self);
    return NULL;
  }

  lists = sv_open_lists_begin (snapshot, order);
  self->open_at_block = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint i = 0; i < sv_snapshot_get_n_blocks (snapshot, order); i++) {
    if (i > 0)
      sv_open_lists_advance (&lists, i - 1, sv_row_set_get_bits (self->outlasting, i - 1));
    g_ptr_array_add (self->open_at_block, g_array_ref (lists.open));
  }
  return self;
}

static void
spans_clear (gpointer data)
{
  SvOpenCalls *self = data;

  g_clear_pointer (&self->outlasting, sv_row_set_free);
  g_clear_pointer (&self->open_at_block, g_ptr_array_unref);
  sv_snapshot_unref (self->snapshot);
}

void
sv_open_calls_unref (SvOpenCalls *self)
{
  g_atomic_rc_box_release_full (self, spans_clear);
}

static const SvEventId *
get_listed (const SvOpenCalls *self, guint block, guint *count)
{
  const GArray *listed;

  if (self->open_at_block == NULL)
    return sv_index_get_open (sv_snapshot_get_index (self->snapshot), self->order, block, count);
  listed = self->open_at_block->pdata[block];
  *count = listed->len;
  return (gconstpointer) listed->data;
}

GArray *
sv_open_calls_list_open (const SvOpenCalls *self, SvEventId event)
{
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  SvPlace place = sv_snapshot_find (self->snapshot, self->order, sv_table_get_time_key (table, event));
  GArray *open = g_array_new (FALSE, FALSE, sizeof (SvEventId));
  const SvEventId *listed;
  guint n_listed;
  SvBlock block;

  /* A capture file's order may lack the event, and its lists may hold any. */
  if (place.block == sv_snapshot_get_n_blocks (self->snapshot, self->order))
    return open;
  block = sv_snapshot_get_block (self->snapshot, self->order, place.block);
  listed = get_listed (self, place.block, &n_listed);
  for (guint i = 0; i < n_listed + place.offset; i++) {
    SvEventId id = i < n_listed ? listed[i] : sv_block_get (&block, i - n_listed);

    if (sv_snapshot_is_open_at (self->snapshot, self->order, id, event) &&
        sv_snapshot_is_before (self->snapshot, self->order, id, event))
      g_array_append_val (open, id);
  }
  return open;
}
