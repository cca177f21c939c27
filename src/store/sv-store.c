#include "sv-store.h"

#include "sv-pairing.h"

/* Sorting a batch takes 32 bytes an event for a moment, so batches are kept to a share of the whole. A share
 * and not a fixed size, because a shuffled batch touches every block. */
#define MIN_BATCH 65536
#define BATCHES_PER_STORE 8

struct _SvStore {
  SvTable *table;
  SvPairing *pairing;
  GArray *order;
  guint64 n_ordered, n_paired;
  SvTimeRange time_range;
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

void
sv_store_free (SvStore *self)
{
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

static void
widen_time_range (SvTimeRange *range, const SvEvent *event)
{
  if (!range->is_known)
    *range = (SvTimeRange){ TRUE, TRUE, event->ts, event->ts };
  range->is_dated &= sv_clock_tells_date (event->clock);
  range->first = MIN (range->first, event->ts);
  range->last = MAX (range->last, event->ts);
}

const char *
sv_store_append (SvStore *self, const SvEvent *event)
{
  const char *refusal = sv_table_append (self->table, event);

  if (refusal != NULL)
    return refusal;
  if (event->clock != SV_CLOCK_NONE)
    widen_time_range (&self->time_range, event);
  if (self->table->n_events - self->n_ordered >= MAX (MIN_BATCH, self->n_ordered / BATCHES_PER_STORE))
    order_new_events (self);
  return NULL;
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
