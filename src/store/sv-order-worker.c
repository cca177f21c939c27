#include "sv-order-worker.h"

#include "sv-pairing.h"

/* Each step copies the list of blocks, so steps grow with the table. */
#define MAX_STEPS_IN_TABLE 256

struct _SvOrderWorker {
  SvTable *table;
  GThread *worker;
  _Atomic gboolean has_worker_ended;
  guint64 n_given;

  /* The worker's, while there is one. */
  SvTable part; /* a copy that counts only the events given, and shares no cache line with the writer */
  SvPairing *pairing;
  GArray *order;
  guint64 n_ordered, n_paired;
  gboolean is_shuffled;
};

SvOrderWorker *
sv_order_worker_new (SvTable *table)
{
  SvOrderWorker *self = g_new0 (SvOrderWorker, 1);

  self->table = table;
  self->part = *table;
  self->pairing = sv_pairing_new (&self->part);
  self->order = sv_order_new ();
  return self;
}

void
sv_order_worker_wait (SvOrderWorker *self)
{
  if (self->worker != NULL)
    g_thread_join (g_steal_pointer (&self->worker));
}

void
sv_order_worker_free (SvOrderWorker *self)
{
  sv_order_worker_wait (self);
  g_array_unref (self->order);
  sv_pairing_free (self->pairing);
  g_free (self);
}

static guint
count_shared_blocks (const GArray *order, const GArray *other)
{
  guint count = 0;

  while (count < MIN (order->len, other->len) &&
         sv_block_is_same (&g_array_index (order, SvBlock, count), &g_array_index (other, SvBlock, count)))
    count++;
  return count;
}

static void
order_new_events (SvOrderWorker *self)
{
  guint64 n_new = self->part.n_events - self->n_ordered;
  g_autoptr (GArray) previous = NULL;

  if (n_new == 0)
    return;
  previous = self->order;
  self->order = sv_order_extend (previous, &self->part, self->n_ordered + 1);
  self->n_ordered += n_new;
  self->is_shuffled = previous->len - count_shared_blocks (previous, self->order) >
                      MAX (n_new, SV_CHUNK_SIZE) / SV_BLOCK_SIZE;
}

static void
pair_new_events (SvOrderWorker *self)
{
  sv_pairing_update (self->pairing, self->order, self->n_paired + 1);
  self->n_paired = self->n_ordered;
}

static gpointer
work (gpointer data)
{
  SvOrderWorker *self = data;

  order_new_events (self);
  /* Each batch with very late events would pair the same stretch again. */
  if (!self->is_shuffled)
    pair_new_events (self);
  self->has_worker_ended = TRUE;
  return NULL;
}

G_GNUC_NO_INLINE void
sv_order_worker_work_ahead (SvOrderWorker *self)
{
  guint64 n_waiting = self->table->n_events - self->n_given;
  gboolean is_full_batch = n_waiting >= sv_order_get_batch_size (self->n_given);

  if (self->worker != NULL && !self->has_worker_ended && !is_full_batch)
    return;
  sv_order_worker_wait (self);
  if (!is_full_batch &&
      (self->is_shuffled || n_waiting < MAX (SV_CHUNK_SIZE, self->n_given / MAX_STEPS_IN_TABLE)))
    return;
  self->part.n_events = self->n_given = self->table->n_events;
  self->has_worker_ended = FALSE;
  if ((self->worker = g_thread_try_new ("arrange", work, self, NULL)) == NULL)
    work (self);
}

GArray *
sv_order_worker_catch_up (SvOrderWorker *self)
{
  sv_order_worker_wait (self);
  self->part.n_events = self->n_given = self->table->n_events;
  order_new_events (self);
  pair_new_events (self);
  self->table->has_unique_ids = self->part.has_unique_ids;
  self->table->n_displaced_guesses = self->part.n_displaced_guesses;
  return g_array_ref (self->order);
}
