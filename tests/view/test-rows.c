/* Rows and lanes against the VIEW options, written out the slow way. */
#include "sv-rows.h"
#include "trace.h"

#define SHOWN (-1)

static void
draw_names (GPtrArray *list, guint max)
{
  for (guint i = g_test_rand_bit () ? 0 : random_below (max + 1); i > 0; i--)
    sv_name_list_set (list, random_below (8) == 0 ? "nobody" : random_actor (), TRUE);
}

static SvViewSpec *
draw_spec (void)
{
  SvViewSpec *spec = sv_view_spec_new ();

  spec->detail = random_below (SV_MAX_DETAIL + 1);
  spec->stubs = g_test_rand_bit ();
  spec->hide_actions = g_test_rand_bit ();
  spec->max_actors = random_below (TRACE_N_ACTORS + 1);
  spec->order = random_below (2);
  draw_names (spec->actors, 6);
  draw_names (spec->unlisted, 2);
  draw_names (spec->focus, 3);
  draw_names (spec->exclude, 2);
  draw_names (spec->pin, 3);
  return spec;
}

static gboolean
is_listed (const SvViewSpec *spec, const char *name)
{
  return (spec->actors->len == 0 || sv_name_list_has (spec->actors, name)) &&
         !sv_name_list_has (spec->unlisted, name);
}

static gboolean
touches (const SvEvent *event, const GPtrArray *list)
{
  return sv_name_list_has (list, event->from.data) || sv_name_list_has (list, event->to.data);
}

/* SHOWN, or an SvHiddenReason. */
static int
judge (const SvViewSpec *spec, const SvEvent *event)
{
  int n_listed = is_listed (spec, event->from.data) + is_listed (spec, event->to.data);

  if (event->kind == SV_KIND_LOSS)
    return SHOWN;
  if (event->detail > spec->detail)
    return SV_HIDDEN_BY_DETAIL;
  if (n_listed < (spec->stubs ? 1 : 2) || touches (event, spec->exclude) ||
      (spec->focus->len > 0 && !touches (event, spec->focus)))
    return SV_HIDDEN_BY_ACTORS;
  return spec->hide_actions && sv_text_equal (event->from, event->to) ? SV_HIDDEN_AS_ACTION : SHOWN;
}

/* The actors that have a lane, or a share of the others lane, in order. */
static GPtrArray *
list_lane_names (const Trace *trace, guint64 count, const SvViewSpec *spec)
{
  g_autoptr (GPtrArray) active = g_ptr_array_new_with_free_func (g_free),
                        arrived = g_ptr_array_new_with_free_func (g_free);
  const GPtrArray *candidates[] = { spec->pin, spec->actors, arrived };
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint64 end = 0; end < 2 * count; end++) {
    const SvEvent *event = trace_get (trace, end / 2 + 1);
    const char *name = end % 2 == 0 ? event->from.data : event->to.data;

    if (event->kind == SV_KIND_LOSS)
      continue;
    sv_name_list_set (arrived, name, TRUE);
    if (judge (spec, event) == SHOWN)
      sv_name_list_set (active, name, TRUE);
  }
  for (guint i = 0; i < G_N_ELEMENTS (candidates); i++) {
    for (guint j = 0; j < candidates[i]->len; j++) {
      const char *name = candidates[i]->pdata[j];
      gboolean has_own_lane = spec->max_actors == 0 || names->len < spec->max_actors;

      if (is_listed (spec, name) && !sv_name_list_has (spec->exclude, name) &&
          (sv_name_list_has (active, name) || sv_name_list_has (spec->actors, name)) &&
          (has_own_lane || sv_name_list_has (arrived, name)))
        sv_name_list_set (names, name, TRUE);
    }
  }
  return names;
}

static guint32
find_lane (GPtrArray *names, const SvViewSpec *spec, const SvEvent *event, SvText name)
{
  guint lane;

  if (event->kind == SV_KIND_LOSS || !g_ptr_array_find_with_equal_func (names, name.data, g_str_equal, &lane))
    return SV_NO_LANE;
  return spec->max_actors == 0 ? lane : MIN (lane, spec->max_actors);
}

static void
assert_lanes (const SvLanes *lanes, const GPtrArray *names, guint max_actors)
{
  guint n_own = max_actors == 0 ? names->len : MIN (names->len, max_actors);

  g_assert_cmpuint (sv_lanes_get_count (lanes), ==, n_own + (names->len > n_own));
  for (guint lane = 0; lane < n_own; lane++)
    g_assert_cmpstr (sv_lanes_get (lanes, lane)->name, ==, names->pdata[lane]);
  if (names->len > n_own)
    g_assert_cmpuint (sv_lanes_get (lanes, n_own)->n_merged, ==, names->len - n_own);
}

static void
assert_finds_time (const Trace *trace, const SvRows *rows, const SvViewSpec *spec, guint64 count)
{
  gint64 ts = trace_get (trace, 1 + random_below (count))->ts + random_below (2);
  const SvRowSet *set = sv_rows_get_set (rows);
  SvEventId earliest = SV_NO_EVENT;

  for (SvEventId id = 1; id <= count; id++) {
    const SvEvent *event = trace_get (trace, id);

    if (event->ts >= ts && (earliest == SV_NO_EVENT || event->ts < trace_get (trace, earliest)->ts) &&
        judge (spec, event) == SHOWN)
      earliest = id;
  }
  g_assert_cmpuint (sv_row_set_get_event (set, sv_row_set_find_time (set, ts)), ==, earliest);
}

static void
assert_rows (const Trace *trace, const SvRows *rows, const SvViewSpec *spec)
{
  guint64 count = sv_snapshot_get_n_events (sv_rows_get_snapshot (rows)), n_hidden[SV_N_TALLIES] = { 0 };
  g_autoptr (GArray) order = trace_sort (trace, count, spec->order);
  g_autoptr (GPtrArray) names = list_lane_names (trace, count, spec);
  SvRowIter iter = { rows };
  SvRow row;

  for (guint i = 0; i < count; i++) {
    SvEventId id = g_array_index (order, SvEventId, i);
    const SvEvent *event = trace_get (trace, id);
    int verdict = judge (spec, event);
    guint64 nearest;

    g_assert_cmpint (sv_row_set_find (sv_rows_get_set (rows), id, &nearest), ==, verdict == SHOWN);
    g_assert_cmpuint (nearest, ==, iter.next_row);
    if (verdict != SHOWN) {
      n_hidden[verdict]++;
      continue;
    }
    g_assert_true (sv_row_iter_next (&iter, &row));
    g_assert_cmpuint (row.id, ==, id);
    g_assert_cmpuint (row.from_lane, ==, find_lane (names, spec, event, event->from));
    g_assert_cmpuint (row.to_lane, ==, find_lane (names, spec, event, event->to));
  }
  g_assert_false (sv_row_iter_next (&iter, &row));
  for (guint reason = 0; reason < SV_N_TALLIES; reason++)
    g_assert_cmpuint (sv_rows_count_hidden (rows, reason), ==, n_hidden[reason]);
  assert_lanes (sv_rows_get_lanes (rows), names, spec->max_actors);
  assert_finds_time (trace, rows, spec, count);
}

/* Each set of rows is built from the one before, while events arrive and now and then the view changes. */
static void
check_while_growing (guint count, guint lateness, guint max_batch)
{
  g_autoptr (Trace) trace = trace_new_random (count, lateness);
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (SvViewSpec) spec = draw_spec ();
  g_autoptr (SvRows) rows = NULL;

  for (guint64 n_fed = 0; n_fed < count;) {
    g_autoptr (SvSnapshot) snapshot = trace_feed (trace, store, 1 + random_below (max_batch));
    g_autoptr (SvRows) previous = rows;

    if (random_below (4) == 0) {
      sv_view_spec_free (spec);
      spec = draw_spec ();
    }
    rows = sv_rows_new (snapshot, spec, previous, NULL);
    assert_rows (trace, rows, spec);
    n_fed = sv_snapshot_get_n_events (snapshot);
  }
}

static void
test_many_views_of_small_traces (void)
{
  for (guint round = 0; round < 150; round++)
    check_while_growing (40, 10, 12);
}

static void
test_across_blocks (void)
{
  for (guint lateness = 0; lateness < 2 * SV_BLOCK_SIZE; lateness = 16 * lateness + 16)
    check_while_growing (3 * SV_BLOCK_SIZE, lateness, SV_BLOCK_SIZE);
}

static void
count_block (const SvBlock *block, guint index, SvBlockResult *result, gpointer n_tested)
{
  (*(guint *) n_tested)++;
}

static void
test_only_changed_blocks_are_tested (void)
{
  g_autoptr (Trace) trace = trace_new_random (4 * SV_BLOCK_SIZE + 100, 5);
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (SvSnapshot) before = trace_feed (trace, store, 4 * SV_BLOCK_SIZE + 50),
                         after = trace_feed (trace, store, 50);

  for (SvOrder order = SV_ORDER_EVENT; order <= SV_ORDER_ARRIVAL; order++) {
    guint n_first = 0, n_again = 0;
    SvRowSet *first = sv_row_set_new (before, order, NULL, count_block, &n_first, NULL);

    sv_row_set_free (sv_row_set_new (after, order, first, count_block, &n_again, NULL));
    sv_row_set_free (first);
    g_assert_cmpuint (n_first, ==, 5);
    g_assert_cmpuint (n_again, ==, 1);
  }
}

static void
test_cancelling (void)
{
  g_autoptr (Trace) trace = trace_new_random (10, 0);
  g_autoptr (SvSnapshot) snapshot = trace_snapshot (trace);
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_cancellable_cancel (cancellable);
  g_assert_null (sv_rows_new (snapshot, spec, NULL, cancellable));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rows/many-views-of-small-traces", test_many_views_of_small_traces);
  g_test_add_func ("/rows/across-blocks", test_across_blocks);
  g_test_add_func ("/rows/only-changed-blocks-are-tested", test_only_changed_blocks_are_tested);
  g_test_add_func ("/rows/cancelling", test_cancelling);
  return g_test_run ();
}
