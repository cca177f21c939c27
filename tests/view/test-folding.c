#include "sv-overview.h"
#include "trace.h"

/* Runs of random sequences, with single events, exceptions and losses between them. */
static Trace *
make_repetitive_trace (guint count)
{
  static const char *const labels[] = { "a", "b", "c", "d", "e" };
  Trace *trace = trace_new ();
  SvSource *source = sv_sources_add (trace->sources, "test", 0, NULL, NULL);

  while (trace->events->len < count) {
    guint period = 1 + random_below (8), n_repeats = 1 + random_below (random_below (60) == 0 ? 2000 : 5);
    SvEvent steps[8];

    for (guint i = 0; i < period; i++)
      steps[i] = (SvEvent){ .kind = random_below (400) == 0   ? SV_KIND_LOSS
                                    : random_below (200) == 0 ? SV_KIND_EXCEPTION
                                                              : SV_KIND_MESSAGE,
                            .from = sv_text (random_actor ()),
                            .to = sv_text ("server"),
                            .label = sv_text (labels[random_below (G_N_ELEMENTS (labels))]),
                            .source = source };
    for (guint i = 0; i < period * n_repeats; i++) {
      steps[i % period].ts = trace->events->len;
      trace_add (trace, &steps[i % period]);
    }
  }
  return trace;
}

static SvRows *
fold (SvSnapshot *snapshot, const SvRows *previous)
{
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();

  spec->fold = TRUE;
  return sv_rows_new (snapshot, spec, previous, NULL);
}

static gboolean
are_alike (const SvEvent *a, const SvEvent *b)
{
  return a->kind == b->kind && a->kind != SV_KIND_LOSS && sv_text_equal (a->from, b->from) &&
         sv_text_equal (a->label, b->label);
}

static gboolean
repeats_at (const Trace *trace, SvEventId first, guint64 period, guint64 n_repeats)
{
  if (first + period * n_repeats - 1 > trace->events->len)
    return FALSE;
  for (SvEventId id = first + period; id < first + period * n_repeats; id++)
    if (!are_alike (trace_get (trace, id), trace_get (trace, id - period)))
      return FALSE;
  return TRUE;
}

static void
test_folds_are_true_and_none_is_missed (void)
{
  g_autoptr (Trace) trace = make_repetitive_trace (30000);
  g_autoptr (SvSnapshot) snapshot = trace_snapshot (trace);
  g_autoptr (SvRows) rows = fold (snapshot, NULL);
  SvRowIter iter = { rows };
  SvEventId next = 1;
  guint n_folds = 0;

  for (SvRow row; sv_row_iter_next (&iter, &row); next += row.fold != NULL ? row.fold->n_rows : 1) {
    g_assert_cmpuint (row.id, ==, next);
    if (row.fold == NULL) {
      for (guint period = 1; period <= SV_MAX_REPEATED_STEPS; period++)
        g_assert_false (repeats_at (trace, row.id, period, 2));
      continue;
    }
    n_folds++;
    g_assert_true (repeats_at (trace, row.id, row.fold->n_rows / row.fold->n_repeats, row.fold->n_repeats));
    g_assert_false (
        repeats_at (trace, row.id, row.fold->n_rows / row.fold->n_repeats, row.fold->n_repeats + 1));
    g_assert_cmpint (row.elapsed, ==, row.fold->n_rows - 1);
  }
  g_assert_cmpuint (next, ==, trace->events->len + 1);
  g_assert_cmpuint (n_folds, >, 50);
}

static void
assert_same_rows (const SvRows *a, const SvRows *b)
{
  SvRowIter iter_a = { a }, iter_b = { b };

  g_assert_cmpuint (sv_rows_get_count (a), ==, sv_rows_get_count (b));
  for (SvRow row_a, row_b; sv_row_iter_next (&iter_a, &row_a) && sv_row_iter_next (&iter_b, &row_b);) {
    g_assert_cmpuint (row_a.id, ==, row_b.id);
    g_assert_cmpuint (row_a.fold != NULL ? row_a.fold->n_rows : 0, ==,
                      row_b.fold != NULL ? row_b.fold->n_rows : 0);
  }
}

static void
assert_live_equals_batch (const Trace *trace)
{
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (SvRows) live = NULL;

  do {
    g_autoptr (SvSnapshot) snapshot = trace_feed (trace, store, 1 + random_below (trace->events->len / 3));
    g_autoptr (SvRows) previous = g_steal_pointer (&live);
    g_autoptr (SvRows) batch = fold (snapshot, NULL);

    live = fold (snapshot, previous);
    assert_same_rows (live, batch);
  } while (sv_snapshot_get_n_events (sv_rows_get_snapshot (live)) < trace->events->len);
}

static void
test_live_folds_equal_batch (void)
{
  g_autoptr (Trace) repetitive = make_repetitive_trace (150000);
  g_autoptr (Trace) late = trace_new_random (10000, 300);

  assert_live_equals_batch (repetitive);
  assert_live_equals_batch (late);
}

static void
test_overview_marks_what_is_folded_away (void)
{
  g_autoptr (Trace) trace = make_repetitive_trace (60000);
  g_autoptr (SvSnapshot) snapshot = trace_snapshot (trace);
  g_autoptr (SvRows) rows = fold (snapshot, NULL);
  g_autoptr (SvHits) hits = sv_hits_new (rows, "d", NULL, NULL, NULL);
  g_autoptr (SvOverview) overview = sv_overview_new (rows, hits, NULL, NULL);
  guint count, n_marked[SV_N_MARKS] = { 0 };
  const SvBand *bands = sv_overview_get_bands (overview, &count);
  SvEventId id = 1;

  g_assert_cmpuint (count, ==, MIN (sv_rows_get_count (rows), SV_MAX_BANDS));
  for (guint i = 0; i < count; i++) {
    SvEventId end = sv_row_set_get_event (sv_rows_get_set (rows), bands[i].first_row + bands[i].n_rows);
    SvEventId expected[SV_N_MARKS] = { 0 };

    for (guint64 unused; id != end && id <= trace->events->len; id++) {
      const gboolean is[SV_N_MARKS] = { [SV_MARK_HIT] = sv_row_set_find (sv_hits_get_set (hits), id, &unused),
                                        [SV_MARK_EXCEPTION] =
                                            trace_get (trace, id)->kind == SV_KIND_EXCEPTION,
                                        [SV_MARK_LOSS] = trace_get (trace, id)->kind == SV_KIND_LOSS };

      for (SvMark mark = 0; mark < SV_N_MARKS; mark++)
        expected[mark] = expected[mark] == SV_NO_EVENT && is[mark] ? id : expected[mark];
    }
    for (SvMark mark = 0; mark < SV_N_MARKS; mark++) {
      g_assert_cmpuint (bands[i].marks[mark], ==, expected[mark]);
      n_marked[mark] += expected[mark] != SV_NO_EVENT;
    }
    /* One event every nanosecond, however many a band holds. */
    g_assert_cmpfloat_with_epsilon (bands[i].density, 0.5, 1e-9);
  }
  g_assert_true (n_marked[SV_MARK_HIT] > 0 && n_marked[SV_MARK_EXCEPTION] > 0 && n_marked[SV_MARK_LOSS] > 0);
}

static void
test_overview_shows_the_pace (void)
{
  static const gint64 times[] = { 0, 1000000, 1001000, 1001001, 1001002 };
  static const double densities[] = { 0, 0.5, 1, 1, 1 };
  g_autoptr (Trace) trace = trace_new ();
  SvSource *source = sv_sources_add (trace->sources, "test", 0, NULL, NULL);
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  g_autoptr (SvSnapshot) snapshot = NULL;
  g_autoptr (SvRows) rows = NULL;
  g_autoptr (SvOverview) overview = NULL;
  const SvBand *bands;
  guint count;

  for (guint i = 0; i < G_N_ELEMENTS (times); i++)
    trace_add (trace, &(SvEvent){ times[i], .from = sv_text ("a"), .to = sv_text ("b"), .label = sv_text (""),
                                  .source = source });
  sv_view_spec_set_bookmark (spec, 3, "");
  sv_view_spec_set_bookmark (spec, 99, "of another trace");
  snapshot = trace_snapshot (trace);
  rows = sv_rows_new (snapshot, spec, NULL, NULL);
  overview = sv_overview_new (rows, NULL, NULL, NULL);
  bands = sv_overview_get_bands (overview, &count);
  g_assert_cmpuint (count, ==, G_N_ELEMENTS (times));
  for (guint i = 0; i < count; i++) {
    g_assert_cmpfloat_with_epsilon (bands[i].density, densities[i], 1e-9);
    g_assert_cmpuint (bands[i].marks[SV_MARK_BOOKMARK], ==, i == 2 ? 3 : SV_NO_EVENT);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/folding/true-and-none-missed", test_folds_are_true_and_none_is_missed);
  g_test_add_func ("/folding/live-equals-batch", test_live_folds_equal_batch);
  g_test_add_func ("/overview/marks", test_overview_marks_what_is_folded_away);
  g_test_add_func ("/overview/pace", test_overview_shows_the_pace);
  return g_test_run ();
}
