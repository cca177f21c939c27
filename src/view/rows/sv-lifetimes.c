#include "sv-lifetimes.h"

#include "sv-index.h"

#define BATCH_SIZE 256

struct _SvLifetimes {
  SvSnapshot *snapshot;
  SvOrder order;
  /* Both NULL where a capture file has saved the lives. */
  SvRowSet *milestones;
  GArray *lifetimes; /* by actor, up to the last that has a milestone */
};

static void
find_milestones (const SvBlock *block, guint index, SvBlockResult *result, gpointer table)
{
  sv_block_mark_kinds (table, block, 1 << SV_KIND_SPAWN | 1 << SV_KIND_EXIT, result->bits);
}

/* A thread that shares the lane of its creator neither starts that lane nor ends it. @guests holds the
 * recorded actors that were spawned so. */
static gboolean
is_of_guest (const SvLifetimes *self, SvEventId id, GHashTable *guests)
{
  const SvChunk *shown = sv_table_get_chunk (sv_snapshot_get_table (self->snapshot), id);
  const SvChunk *recorded =
      sv_table_get_chunk (sv_snapshot_get_table (sv_snapshot_get_recorded (self->snapshot)), id);
  guint slot = sv_chunk_slot (id);

  if (sv_chunk_get_kind (shown, slot) != SV_KIND_SPAWN)
    return g_hash_table_remove (guests, GUINT_TO_POINTER (recorded->from[slot]));
  if (shown->from[slot] != shown->to[slot] || recorded->from[slot] == recorded->to[slot])
    return FALSE;
  g_hash_table_add (guests, GUINT_TO_POINTER (recorded->to[slot]));
  return TRUE;
}

static void
take_milestone (SvLifetimes *self, SvEventId id)
{
  const SvChunk *chunk = sv_table_get_chunk (sv_snapshot_get_table (self->snapshot), id);
  guint slot = sv_chunk_slot (id);
  guint32 actor = sv_chunk_get_milestone_actor (chunk, slot);

  if (actor >= self->lifetimes->len)
    g_array_set_size (self->lifetimes, actor + 1);
  sv_lifetime_advance (&g_array_index (self->lifetimes, SvLifetime, actor), id,
                       sv_chunk_get_kind (chunk, slot));
}

static SvLifetimes *
find_lifetimes (SvSnapshot *snapshot, SvOrder order, const SvLifetimes *previous, GCancellable *cancellable)
{
  const SvTable *table = sv_snapshot_get_table (snapshot);
  gboolean continues = previous != NULL && previous->order == order &&
                       sv_snapshot_get_table (previous->snapshot) == table &&
                       sv_snapshot_get_n_events (previous->snapshot) <= sv_snapshot_get_n_events (snapshot);
  SvRowSet *milestones =
      sv_row_set_new_parallel (snapshot, order, continues ? previous->milestones : NULL,
                               &(SvParallelTest){ find_milestones }, (gpointer) table, cancellable);
  g_autoptr (GHashTable) guests = g_hash_table_new (NULL, NULL);
  SvEventId ids[BATCH_SIZE];
  SvLifetimes *self;

  if (milestones == NULL)
    return NULL;
  self = g_new (SvLifetimes, 1);
  *self = (SvLifetimes){ sv_snapshot_ref (snapshot), order, milestones };
  if (continues && sv_row_set_get_count (previous->milestones) == sv_row_set_get_count (milestones)) {
    self->lifetimes = g_array_ref (previous->lifetimes);
    return self;
  }
  self->lifetimes = g_array_new (FALSE, TRUE, sizeof (SvLifetime));
  for (guint64 row = 0; row < sv_row_set_get_count (milestones); row += BATCH_SIZE)
    for (guint i = 0, count = sv_row_set_get_events (milestones, row, ids, BATCH_SIZE); i < count; i++)
      if (!is_of_guest (self, ids[i], guests))
        take_milestone (self, ids[i]);
  return self;
}

SvLifetimes *
sv_lifetimes_new (SvSnapshot *snapshot, SvOrder order, const SvLifetimes *previous, GCancellable *cancellable)
{
  const SvTable *recorded = sv_snapshot_get_table (sv_snapshot_get_recorded (snapshot));

  if (sv_snapshot_get_index (snapshot) != NULL &&
      sv_snapshot_get_table (snapshot)->actors == recorded->actors)
    return g_memdup2 (&(SvLifetimes){ sv_snapshot_ref (snapshot), order }, sizeof (SvLifetimes));
  return find_lifetimes (snapshot, order, previous, cancellable);
}

void
sv_lifetimes_free (SvLifetimes *self)
{
  g_clear_pointer (&self->lifetimes, g_array_unref);
  g_clear_pointer (&self->milestones, sv_row_set_free);
  sv_snapshot_unref (self->snapshot);
  g_free (self);
}

SvLifetime
sv_lifetimes_get (const SvLifetimes *self, guint32 actor)
{
  if (self->lifetimes == NULL)
    return actor < sv_snapshot_get_n_actors (self->snapshot)
               ? sv_index_get_lifetime (sv_snapshot_get_index (self->snapshot), self->order, actor)
               : (SvLifetime){ 0 };
  return actor < self->lifetimes->len ? g_array_index (self->lifetimes, SvLifetime, actor)
                                      : (SvLifetime){ 0 };
}
