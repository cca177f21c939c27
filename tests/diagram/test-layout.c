#include "sv-layout.h"
#include "trace.h"

#define PERIOD 100 /* traces repeat after this many events, so that far places look alike */
#define MANY_EVENTS 1000000

typedef struct {
  guint n_shapes, n_measured;
  gsize longest_measured;
} Work;

static double
measure (gpointer data, SvFont font, const char *text)
{
  Work *work = data;

  work->n_measured++;
  work->longest_measured = MAX (work->longest_measured, strlen (text));
  return 7.0 * (double) g_utf8_strlen (text, -1);
}

static SvRows *
repeat (const Trace *pattern, guint count)
{
  g_autoptr (SvStore) store = sv_store_new (pattern->sources);
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  g_autoptr (SvSnapshot) snapshot = NULL;

  for (guint i = 0; i < count; i++) {
    SvEvent event = *trace_get (pattern, i % pattern->events->len + 1);

    /* Pairs would reach from one repeat into the next. */
    event.kind = event.kind == SV_KIND_LOSS ? SV_KIND_LOSS : SV_KIND_MESSAGE;
    event.parent = (SvText){ 0 };
    event.ts = i;
    sv_store_append (store, &event);
  }
  snapshot = sv_store_take_snapshot (store);
  return sv_rows_new (snapshot, spec, NULL, NULL);
}

static SvDiagram
make_diagram (const SvRows *rows, Work *work)
{
  SvDiagram diagram = {
    .rows = rows, .theme = sv_theme_get (FALSE), .measure = measure, .measure_data = work, .lane_width = 150
  };

  diagram.gutter_width = sv_diagram_measure_gutter (&diagram);
  return diagram;
}

/* Also checks that no shape is near the size at which cairo's coordinates wrap. */
static Work
lay_out (const SvRows *rows, guint64 first_row)
{
  g_autoptr (SvScene) scene = sv_scene_new ();
  Work work = { 0 };
  SvDiagram diagram = make_diagram (rows, &work);

  sv_layout_viewport (scene, &diagram, &(SvViewport){ 0, (double) first_row * SV_ROW_HEIGHT, 1280, 800 });
  for (; work.n_shapes < scene->shapes->len; work.n_shapes++) {
    const SvShape *shape = &g_array_index (scene->shapes, SvShape, work.n_shapes);

    g_assert_cmpfloat (ABS (shape->x) + ABS (shape->y) + ABS (shape->width) + ABS (shape->height), <, 32767);
  }
  g_assert_cmpuint (work.n_shapes, >, 800 / SV_ROW_HEIGHT);
  return work;
}

static void
test_work_does_not_grow_with_events (void)
{
  g_autoptr (Trace) pattern = trace_new_random (PERIOD, 0);
  g_autoptr (SvRows) few = repeat (pattern, 1000),
                     many = repeat (pattern, g_test_slow () ? 10 * MANY_EVENTS : MANY_EVENTS);

  for (guint64 row = PERIOD; row < sv_rows_get_count (many) - PERIOD; row += sv_rows_get_count (many) / 17) {
    Work small = lay_out (few, PERIOD + row % PERIOD), large = lay_out (many, row);

    g_assert_cmpuint (large.n_shapes, ==, small.n_shapes);
    g_assert_cmpuint (large.n_measured, ==, small.n_measured);
  }
}

static Work
lay_out_actors (guint n_actors)
{
  g_autoptr (Trace) trace = trace_new_random (n_actors, 0);
  g_autoptr (SvRows) rows = NULL;

  for (SvEventId id = 1; id <= n_actors; id++) {
    g_autofree char *name = g_strdup_printf ("actor %u", (guint) id);
    SvEvent *event = trace_get (trace, id);

    *event = (SvEvent){ .from = sv_text (g_string_chunk_insert (trace->texts, name)),
                        .label = sv_text ("ping"),
                        .source = event->source };
    event->to = trace_get (trace, 1)->from;
  }
  rows = repeat (trace, n_actors);
  return lay_out (rows, 0);
}

static void
test_work_does_not_grow_with_actors (void)
{
  Work small = lay_out_actors (100), large = lay_out_actors (20000);

  g_assert_cmpuint (large.n_shapes, ==, small.n_shapes);
  g_assert_cmpuint (large.n_measured, ==, small.n_measured);
}

static void
test_long_labels_are_cut_before_they_are_measured (void)
{
  g_autoptr (Trace) trace = trace_new_random (PERIOD, 0);
  g_autofree char *label = g_strnfill (100000, 'x');
  g_autoptr (SvRows) rows = NULL;

  for (SvEventId id = 1; id <= PERIOD; id++)
    trace_get (trace, id)->label = sv_text (label);
  rows = repeat (trace, PERIOD);
  g_assert_cmpuint (lay_out (rows, 0).longest_measured, <, 2 * SV_MAX_LABEL_CHARS);
}

static void
test_clicks_find_their_row_and_lane (void)
{
  g_autoptr (Trace) trace = trace_new_random (PERIOD, 0);
  g_autoptr (SvRows) rows = repeat (trace, PERIOD);
  Work work = { 0 };
  SvDiagram diagram = make_diagram (rows, &work);
  SvViewport viewport = { 10, 50.5 * SV_ROW_HEIGHT, 1280, 8000 };

  for (guint64 row = 51; row <= PERIOD; row++)
    g_assert_cmpuint (
        sv_diagram_find_event (&diagram, &viewport, sv_diagram_get_row_top (&viewport, row) + 1), ==,
        row < PERIOD ? row + 1 : SV_NO_EVENT);
  for (guint32 lane = 0; lane < TRACE_N_ACTORS; lane++)
    g_assert_cmpuint (
        sv_diagram_find_lane (&diagram, &viewport, sv_diagram_get_lane_x (&diagram, &viewport, lane)), ==,
        lane);
  g_assert_cmpuint (sv_diagram_find_event (&diagram, &viewport, 1), ==, SV_NO_EVENT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/layout/work-does-not-grow-with-events", test_work_does_not_grow_with_events);
  g_test_add_func ("/layout/work-does-not-grow-with-actors", test_work_does_not_grow_with_actors);
  g_test_add_func ("/layout/long-labels-are-cut-before-they-are-measured",
                   test_long_labels_are_cut_before_they_are_measured);
  g_test_add_func ("/layout/clicks-find-their-row-and-lane", test_clicks_find_their_row_and_lane);
  return g_test_run ();
}
