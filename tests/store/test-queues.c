#include "sv-queues.h"
#include "trace.h"

#define N_EVENTS 600

/* Their low bits are alike, so that they crowd into the same slots. */
static guint64
name_queue (guint queue)
{
  return (guint64) queue << 20 | (0xFFFFF - queue % 5);
}

static void
check_with_queues (guint n_queues)
{
  g_autoptr (Trace) trace = trace_new_random (N_EVENTS, N_EVENTS);
  g_autoptr (SvSnapshot) snapshot = trace_snapshot (trace);
  g_autoptr (GArray) order = trace_sort (trace, N_EVENTS, SV_ORDER_EVENT);
  SvQueues *queues = sv_queues_new (sv_snapshot_get_table (snapshot));
  gboolean is_queued[N_EVENTS + 1] = { 0 };

  for (guint step = 0; step < 20 * N_EVENTS; step++) {
    SvEventId event = 1 + random_below (N_EVENTS), oldest = SV_NO_EVENT, latest = SV_NO_EVENT;
    gboolean is_filling = step / (5 * N_EVENTS) % 2 == 0;
    guint queue = event % n_queues;

    is_queued[event] = !is_queued[event] && is_filling;
    (is_queued[event] ? sv_queues_add : sv_queues_remove) (queues, name_queue (queue), event);
    for (guint i = 0; i < N_EVENTS; i++) {
      SvEventId member = g_array_index (order, SvEventId, i);

      if (is_queued[member] && member % n_queues == queue) {
        oldest = oldest == SV_NO_EVENT ? member : oldest;
        latest = member;
      }
    }
    g_assert_cmpuint (sv_queues_get_oldest (queues, name_queue (queue)), ==, oldest);
    g_assert_cmpuint (sv_queues_get_latest (queues, name_queue (queue)), ==, latest);
  }
  sv_queues_free (queues);
}

static void
test_few_long_queues (void)
{
  check_with_queues (3);
}

static void
test_many_short_queues (void)
{
  check_with_queues (N_EVENTS / 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/queues/few-long-queues", test_few_long_queues);
  g_test_add_func ("/queues/many-short-queues", test_many_short_queues);
  return g_test_run ();
}
