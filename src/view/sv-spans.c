#include "sv-spans.h"

#define MAX_CARRIED 1024

struct _SvSpans {
  SvSnapshot *snapshot;
  SvOrder order;
  SvRowSet *outlasting;     /* the calls and sends that are not closed within their own block */
  GPtrArray *open_at_block; /* of GArray; neighbours share one where nothing changed */
};

static gboolean
is_before (const SvSpans *self, SvEventId a, SvEventId b)
{
  const SvTable *table = sv_snapshot_get_table (self->snapshot);

  if (self->order == SV_ORDER_ARRIVAL)
    return a < b;
  return sv_time_key_is_before (sv_table_get_time_key (table, a), sv_table_get_time_key (table, b));
}

static gboolean
opens (SvKind kind)
{
  return kind == SV_KIND_CALL || kind == SV_KIND_SEND;
}

static gboolean
is_open_at (const SvSpans *self, SvEventId opener, SvEventId event)
{
  SvEventId closer = sv_snapshot_get_link (self->snapshot, opener, SV_LINK_PARTNER);

  if (closer == SV_NO_EVENT)
    return sv_table_get_kind (sv_snapshot_get_table (self->snapshot), opener) == SV_KIND_CALL;
  return !is_before (self, closer, event);
}

static void
find_outlasting (const SvBlock *block, guint index, SvBlockResult *result, gpointer data)
{
  const SvSpans *self = data;
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  SvEventId last = sv_block_get (block, block->count - 1);

  for (guint i = 0; i < block->count; i++) {
    SvEventId id = sv_block_get (block, i), closer;

    if (!opens (sv_table_get_kind (table, id)))
      continue;
    closer = sv_snapshot_get_link (self->snapshot, id, SV_LINK_PARTNER);
    if (closer == SV_NO_EVENT || is_before (self, last, closer))
      result->bits[i / 64] |= (guint64) 1 << i % 64;
  }
}

/* Calls and sends are counted apart, so that a queue of messages does not crowd out the calls. */
static guint8 *
find_counter (const SvSpans *self, guint8 *counters, SvEventId id)
{
  const SvChunk *chunk = sv_table_get_chunk (sv_snapshot_get_table (self->snapshot), id);
  guint slot = sv_chunk_slot (id);

  return &counters[2 * chunk->to[slot] + (sv_chunk_get_kind (chunk, slot) == SV_KIND_SEND)];
}

/* What is open at @next, given what was open where the block before it started. */
static GArray *
carry_over (const SvSpans *self, GArray *before, guint block_index, SvEventId next, guint8 *counters)
{
  SvBlock block = sv_snapshot_get_block (self->snapshot, self->order, block_index);
  const guint64 *bits = sv_row_set_get_bits (self->outlasting, block_index);
  SvEventId open[MAX_CARRIED];
  guint count = 0, n_kept;

  for (guint i = 0; i < before->len; i++) {
    SvEventId id = g_array_index (before, SvEventId, i);

    if (is_open_at (self, id, next))
      open[count++] = id;
    else
      (*find_counter (self, counters, id))--;
  }
  n_kept = count;
  for (guint word = 0; word < SV_BITMAP_WORDS; word++) {
    for (guint64 rest = bits[word]; rest != 0 && count < MAX_CARRIED; rest &= rest - 1) {
      SvEventId id = sv_block_get (&block, word * 64 + (guint) __builtin_ctzll (rest));
      guint8 *counter = find_counter (self, counters, id);

      if (*counter < SV_MAX_SPANS_PER_ACTOR && is_open_at (self, id, next)) {
        (*counter)++;
        open[count++] = id;
      }
    }
  }
  if (n_kept == before->len && count == n_kept)
    return g_array_ref (before);
  return g_array_append_vals (g_array_sized_new (FALSE, FALSE, sizeof (SvEventId), count), open, count);
}

SvSpans *
sv_spans_new (SvSnapshot *snapshot, SvOrder order, SvSpans *previous, GCancellable *cancellable)
{
  gboolean continues = previous != NULL && previous->order == order &&
                       sv_snapshot_get_table (previous->snapshot) == sv_snapshot_get_table (snapshot) &&
                       sv_snapshot_get_n_events (previous->snapshot) <= sv_snapshot_get_n_events (snapshot);
  g_autofree guint8 *counters = NULL;
  SvSpans *self;

  if (continues && sv_snapshot_get_n_events (previous->snapshot) == sv_snapshot_get_n_events (snapshot))
    return g_atomic_rc_box_acquire (previous);

  self = g_atomic_rc_box_new (SvSpans);
  *self = (SvSpans){ sv_snapshot_ref (snapshot), order, NULL,
                     g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref) };
  self->outlasting = sv_row_set_new (snapshot, order, continues ? previous->outlasting : NULL,
                                     find_outlasting, self, cancellable);
  if (self->outlasting == NULL) {
    sv_spans_unref (self);
    return NULL;
  }

  counters = g_new0 (guint8, 2 * (gsize) sv_snapshot_get_n_actors (snapshot) + 1);
  g_ptr_array_add (self->open_at_block, g_array_new (FALSE, FALSE, sizeof (SvEventId)));
  for (guint i = 1; i < sv_snapshot_get_n_blocks (snapshot, order); i++) {
    SvBlock block = sv_snapshot_get_block (snapshot, order, i);

    g_ptr_array_add (self->open_at_block, carry_over (self, self->open_at_block->pdata[i - 1], i - 1,
                                                      sv_block_get (&block, 0), counters));
  }
  return self;
}

static void
spans_clear (gpointer data)
{
  SvSpans *self = data;

  g_clear_pointer (&self->outlasting, sv_row_set_free);
  g_ptr_array_unref (self->open_at_block);
  sv_snapshot_unref (self->snapshot);
}

void
sv_spans_unref (SvSpans *self)
{
  g_atomic_rc_box_release_full (self, spans_clear);
}

GArray *
sv_spans_list_open (const SvSpans *self, SvEventId event)
{
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  SvPlace place = sv_snapshot_find (self->snapshot, self->order, sv_table_get_time_key (table, event));
  SvBlock block = sv_snapshot_get_block (self->snapshot, self->order, place.block);
  const GArray *carried = self->open_at_block->pdata[place.block];
  GArray *open = g_array_new (FALSE, FALSE, sizeof (SvEventId));

  for (guint i = 0; i < carried->len + place.offset; i++) {
    SvEventId id =
        i < carried->len ? g_array_index (carried, SvEventId, i) : sv_block_get (&block, i - carried->len);

    if (opens (sv_table_get_kind (table, id)) && is_open_at (self, id, event))
      g_array_append_val (open, id);
  }
  return open;
}
