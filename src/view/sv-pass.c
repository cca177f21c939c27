#include "sv-pass.h"

#include "sv-index.h"

/* Fewer are not worth starting a thread for. */
#define MIN_EVENTS_PER_WORKER (8 * SV_BLOCK_SIZE)

static gboolean
is_cancelled (gpointer cancellable)
{
  return g_cancellable_is_cancelled (cancellable);
}

guint
sv_pass_prepare (const SvSnapshot *snapshot, SvOrder order, guint64 n_events, GCancellable *cancellable)
{
  SvIndex *index = sv_snapshot_get_index (sv_snapshot_get_recorded (snapshot));
  guint n_workers = sv_parallel_count_workers (n_events / MIN_EVENTS_PER_WORKER);

  if (n_workers == 1 || index == NULL)
    return n_workers;
  /* An overlay may have an order of its own. */
  return sv_index_check_ahead (index, sv_snapshot_get_index (snapshot) != NULL ? order : SV_ORDER_ARRIVAL,
                               is_cancelled, cancellable)
             ? n_workers
             : 1;
}
