#include "sv-store.h"

#include "sv-pairing.h"

struct _SvStore {
  SvTable *table;
  SvPairing *pairing;
  GArray *order;
  guint64 n_ordered, n_paired;
  SvTimeRange time_range;
  SvPager *pager;
  guint64 n_paged_chunks;
};

SvStore *
sv_store_new (SvSources *sources)
{
  SvStore *self = g_new0 (SvStore, 1);

  self->table = sv_table_new (sources);
  self->pairing = sv_pairing_new (self->table);
  self->order = sv_order_new ();
  return self;
}

SvStore *
sv_store_new_successor (const SvStore *self)
{
  SvStore *successor = sv_store_new (self->table->sources);

  successor->table->line = self->table->line;
  successor->table->n_dropped = self->table->n_dropped + self->table->n_events - 1;
  return successor;
}

void
sv_store_free (SvStore *self)
{
  g_clear_pointer (&self->pager, sv_pager_free);
  g_array_unref (self->order);
  sv_pairing_free (self->pairing);
  sv_table_unref (self->table);
  g_free (self);
}

static void
order_new_events (SvStore *self)
{
  g_autoptr (GArray) previous = NULL;

  if (self->n_ordered == self->table->n_events)
    return;
  previous = self->order;
  self->order = sv_order_extend (previous, self->table, self->n_ordered + 1);
  self->n_ordered = self->table->n_events;
}

const char *
sv_store_append (SvStore *self, const SvEvent *event)
{
  const char *refusal = sv_table_append (self->table, event);

  if (refusal != NULL)
    return refusal;
  sv_time_range_widen (&self->time_range, event->ts, event->clock);
  if (self->table->n_events - self->n_ordered >= sv_order_get_batch_size (self->n_ordered))
    order_new_events (self);
  return NULL;
}

void
sv_store_page_to (SvStore *self, const char *folder)
{
  if (self->pager == NULL)
    self->pager = sv_pager_new (folder);
}

void
sv_store_page_out (SvStore *self)
{
  const SvTable *table = self->table;

  if (self->pager == NULL)
    return;
  /* Only once they are paired, which reads them and writes their links. */
  for (; self->n_paged_chunks < self->n_paired / SV_CHUNK_SIZE; self->n_paged_chunks++)
    sv_chunk_page_out (table->chunks[self->n_paged_chunks], self->pager, TRUE);
  if (self->n_paged_chunks * SV_CHUNK_SIZE < table->n_events)
    sv_chunk_page_out (table->chunks[self->n_paged_chunks], self->pager, FALSE);
}

SvSnapshot *
sv_store_take_snapshot (SvStore *self)
{
  order_new_events (self);
  /* Only now, because each batch with late events would pair the same stretch again. */
  sv_pairing_update (self->pairing, self->order, self->n_paired + 1);
  self->n_paired = self->n_ordered;
  return sv_snapshot_new (self->table, g_array_ref (self->order), self->time_range);
}
