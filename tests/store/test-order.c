#include "trace.h"

static void
assert_order (const Trace *trace, const SvSnapshot *snapshot, SvOrder order)
{
  g_autoptr (GArray) expected = trace_sort (trace, sv_snapshot_get_n_events (snapshot), order);
  guint n_seen = 0;

  for (guint b = 0; b < sv_snapshot_get_n_blocks (snapshot, order); b++) {
    SvBlock block = sv_snapshot_get_block (snapshot, order, b);
    guint probe = random_below (block.count);
    SvEventId id = sv_block_get (&block, probe);
    SvPlace place = sv_snapshot_find (snapshot, order, (SvTimeKey){ trace_get (trace, id)->ts, id });

    g_assert_true (place.block == b && place.offset == probe);
    g_assert_cmpuint (block.count, <=, SV_BLOCK_SIZE);
    g_assert_cmpuint (n_seen + block.count, <=, expected->len);
    for (guint i = 0; i < block.count; i++)
      g_assert_cmpuint (sv_block_get (&block, i), ==, g_array_index (expected, SvEventId, n_seen++));
  }
  g_assert_cmpuint (n_seen, ==, expected->len);
}

/* Each snapshot is checked after the next is taken, which must not have changed it. */
static void
test_live_equals_batch (void)
{
  const guint count = 3 * SV_BLOCK_SIZE + 100, latenesses[] = { 0, 10, SV_BLOCK_SIZE, 100 * count };

  for (guint i = 0; i < G_N_ELEMENTS (latenesses); i++) {
    g_autoptr (Trace) trace = trace_new_random (count, latenesses[i]);
    g_autoptr (SvStore) store = sv_store_new (trace->sources);
    g_autoptr (SvSnapshot) latest = sv_store_take_snapshot (store), batch = trace_snapshot (trace);

    while (sv_snapshot_get_n_events (latest) < count) {
      g_autoptr (SvSnapshot) earlier = latest;

      latest = trace_feed (trace, store, 1 + random_below (g_test_rand_bit () ? 3 : 5000));
      assert_order (trace, earlier, SV_ORDER_EVENT);
    }
    assert_order (trace, latest, SV_ORDER_EVENT);
    assert_order (trace, latest, SV_ORDER_ARRIVAL);
    assert_order (trace, batch, SV_ORDER_EVENT);
  }
}

/* Enough events that the store orders some by itself, before any snapshot. */
static void
test_shuffled_arrival_gives_the_same_order (void)
{
  const guint count = SV_CHUNK_SIZE + 5000;
  g_autoptr (Trace) trace = trace_new_random (count, 0);
  g_autoptr (SvSnapshot) snapshot = NULL;
  gint64 next_ts = 1;

  for (SvEventId id = 1; id <= count; id++) {
    SvEvent *other = trace_get (trace, 1 + random_below (id));

    trace_get (trace, id)->ts = other->ts;
    other->ts = (gint64) id;
  }
  snapshot = trace_snapshot (trace);
  for (guint b = 0; b < sv_snapshot_get_n_blocks (snapshot, SV_ORDER_EVENT); b++) {
    SvBlock block = sv_snapshot_get_block (snapshot, SV_ORDER_EVENT, b);

    for (guint i = 0; i < block.count; i++)
      g_assert_cmpint (trace_get (trace, sv_block_get (&block, i))->ts, ==, next_ts++);
  }
  g_assert_cmpint (next_ts, ==, count + 1);
  g_assert_cmpint (sv_snapshot_get_time_range (snapshot).first, ==, 1);
  g_assert_cmpint (sv_snapshot_get_time_range (snapshot).last, ==, count);
}

static void
test_late_event_costs_one_block (void)
{
  g_autoptr (Trace) trace = trace_new_random (4 * SV_BLOCK_SIZE, 10);
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (SvSnapshot) before = trace_feed (trace, store, G_MAXINT), after = NULL;
  guint n_shared = 0;

  sv_store_append (store, trace_get (trace, SV_BLOCK_SIZE + 500));
  after = sv_store_take_snapshot (store);
  for (guint i = 0; i < sv_snapshot_get_n_blocks (before, SV_ORDER_EVENT); i++) {
    for (guint j = 0; j < sv_snapshot_get_n_blocks (after, SV_ORDER_EVENT); j++) {
      SvBlock a = sv_snapshot_get_block (before, SV_ORDER_EVENT, i),
              b = sv_snapshot_get_block (after, SV_ORDER_EVENT, j);

      n_shared += sv_block_is_same (&a, &b);
    }
  }
  g_assert_cmpuint (n_shared, ==, 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/order/live-equals-batch", test_live_equals_batch);
  g_test_add_func ("/order/shuffled-arrival-gives-the-same-order",
                   test_shuffled_arrival_gives_the_same_order);
  g_test_add_func ("/order/late-event-costs-one-block", test_late_event_costs_one_block);
  return g_test_run ();
}
