#include "sv-store.h"

#include "sv-order-worker.h"

#define MAX_INHERITED_ACTORS 1024
#define MAX_UNPAGED_CHUNKS 8
/* A smaller store is not worth a file, whoever has used up the budget. */
#define MIN_SPILLED_SIZE ((gsize) 16 * 1024 * 1024)

struct _SvStore {
  SvTable *table;
  SvOrderWorker *order_worker;
  guint64 n_paired;
  SvTimeRange time_range;
  SvPager *pager;
  guint64 n_paged_chunks;
  gboolean spills; /* to the cache folder, or has tried to */
  guint64 n_measured_chunks;
  gsize measured_size, claimed_size;
};

SvStore *
sv_store_new (SvSources *sources)
{
  SvStore *self = g_new0 (SvStore, 1);

  self->table = sv_table_new (sources);
  self->order_worker = sv_order_worker_new (self->table);
  return self;
}

/* Lanes take their order and colour from the actors' numbers. Idle actors go only when there are many, lest
 * short-lived ones pile up. */
static void
inherit_actors (SvTable *heir, const SvTable *table)
{
  guint32 count = sv_names_get_count (table->actors);

  for (guint32 actor = 0; actor < count && sv_names_get_count (heir->actors) < MAX_INHERITED_ACTORS; actor++)
    if (count <= MAX_INHERITED_ACTORS || table->events_by_actor[actor] > 0)
      sv_names_intern (heir->actors, sv_names_get (table->actors, actor));
}

SvStore *
sv_store_new_successor (const SvStore *self)
{
  SvStore *successor = sv_store_new (self->table->sources);

  successor->table->line = self->table->line;
  successor->table->n_dropped = self->table->n_dropped + self->table->n_events - 1;
  inherit_actors (successor->table, self->table);
  return successor;
}

void
sv_store_free (SvStore *self)
{
  g_clear_pointer (&self->pager, sv_pager_free);
  sv_order_worker_free (self->order_worker);
  sv_spill_release (self->claimed_size);
  sv_table_unref (self->table);
  g_free (self);
}

static gboolean
fits_in_budget (SvStore *self)
{
  const SvTable *table = self->table;
  gsize size;

  for (; self->n_measured_chunks < table->n_events / SV_CHUNK_SIZE; self->n_measured_chunks++)
    self->measured_size += sv_chunk_measure (table->chunks[self->n_measured_chunks]);
  size = self->measured_size;
  if (table->n_events % SV_CHUNK_SIZE > 0)
    size += sv_chunk_measure (table->chunks[self->n_measured_chunks]);
  if (size <= MAX (self->claimed_size, MIN_SPILLED_SIZE))
    return TRUE;
  if (!sv_spill_claim (size - self->claimed_size))
    return FALSE;
  self->claimed_size = size;
  return TRUE;
}

/* A store that outgrows the budget moves all its chunks, which leaves the budget to the analyses. */
static gboolean
should_page (SvStore *self)
{
  if (self->pager == NULL && !self->spills && !fits_in_budget (self)) {
    g_autofree char *folder = sv_spill_get_folder ();

    self->spills = TRUE;
    if ((self->pager = sv_pager_new (folder)) == NULL)
      sv_spill_report_failure ();
  }
  return self->pager != NULL;
}

static void
page_out_full_chunks (SvStore *self, guint64 count)
{
  for (; self->n_paged_chunks < count; self->n_paged_chunks++)
    sv_chunk_page_out (self->table->chunks[self->n_paged_chunks], self->pager, TRUE);
}

static void
check_spill (SvStore *self)
{
  if (sv_pager_check (self->pager)) {
    sv_spill_release (self->claimed_size);
    self->claimed_size = 0;
  } else if (self->spills) {
    sv_spill_report_failure ();
  }
}

/* A reader that has held events back hands them all over before the next snapshot. */
G_GNUC_NO_INLINE static void
end_chunk (SvStore *self)
{
  guint64 n_full = self->table->n_events / SV_CHUNK_SIZE;

  if (should_page (self) && n_full - self->n_paged_chunks > MAX_UNPAGED_CHUNKS) {
    sv_order_worker_wait (self->order_worker);
    page_out_full_chunks (self, n_full - 1);
    check_spill (self);
  }
  sv_order_worker_work_ahead (self->order_worker);
}

SV_INLINES_CALLEES G_GNUC_NO_INLINE const char *
sv_store_append (SvStore *self, const SvEvent *event)
{
  const char *refusal = sv_table_append (self->table, event);

  if (refusal != NULL)
    return refusal;
  sv_time_range_widen (&self->time_range, event->ts, event->clock);
  if (self->table->n_events % SV_CHUNK_SIZE == 0)
    end_chunk (self);
  return NULL;
}

SvTable *
sv_store_get_table (SvStore *self)
{
  return self->table;
}

guint
sv_store_borrow (SvStore *self, const SvWrittenEvent *events, gsize count, const char *mapped, guint64 offset)
{
  guint n_taken = sv_table_borrow (self->table, events, count, mapped, offset);
  SvTimeRange range = self->time_range;

  for (guint i = 0; i < n_taken; i++)
    sv_time_range_widen (&range, events[i].cells.ts, sv_traits_get_clock (events[i].cells.traits));
  self->time_range = range;
  if (self->table->n_events % SV_CHUNK_SIZE == 0)
    end_chunk (self);
  return n_taken;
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
  guint64 n_full = table->n_events / SV_CHUNK_SIZE;

  if (self->n_paired < table->n_events || !should_page (self))
    return;
  page_out_full_chunks (self, n_full);
  if (table->n_events % SV_CHUNK_SIZE > 0)
    sv_chunk_page_out (table->chunks[n_full], self->pager, FALSE);
  check_spill (self);
}

SvSnapshot *
sv_store_take_snapshot (SvStore *self)
{
  self->n_paired = self->table->n_events;
  return sv_snapshot_new (self->table, sv_order_worker_catch_up (self->order_worker), self->time_range);
}
