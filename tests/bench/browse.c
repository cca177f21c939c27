/* browse FEW MANY
 * Prints, as JSON, the CPU seconds of a scrolling frame at both numbers of events and with many actors, and
 * of filtering, searching and a plain pass over the contents at the larger number. */
#include "median.h"
#include "sv-lane-fitting.h"
#include "sv-layout.h"
#include "sv-painter.h"
#include "sv-store.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WINDOW_WIDTH 1280
#define WINDOW_HEIGHT 800
#define N_STOPS 40
#define FRAMES_PER_STOP 10
#define ROWS_PER_FRAME 3 /* a notch of a mouse wheel */
#define N_REPEATS 5
#define MANY_ACTORS 10000
#define EVENTS_OF_MANY_ACTORS 1000000
#define FEW_ACTORS 8
#define N_WINDOWS 3

typedef struct {
  SvRows *rows;
  SvPainter *painter;
  SvDiagram diagram;
  double seconds;
} Window;

static double
get_cpu_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

/* With an @n_actors of 0, the workload keeps its own. */
static SvSnapshot *
make_snapshot (guint64 count, guint n_actors)
{
  g_autoptr (SvSources) sources = sv_sources_new ();
  g_autoptr (SvStore) store = sv_store_new (sources);
  SvSource *source = sv_sources_add (sources, "workload", 0, NULL, NULL);
  WorkloadEvent made;

  for (guint64 i = 0; i < count; i++) {
    char from[24], to[24];

    workload_get_event (i, &made);
    if (n_actors > 0) {
      snprintf (from, sizeof from, "actor %u", g_str_hash (made.contents) % n_actors);
      snprintf (to, sizeof to, "actor %u", (guint) ((guint64) made.ts % n_actors));
      made.from = from;
      made.to = to;
    }
    sv_store_append (store, &(SvEvent){ made.ts, SV_CLOCK_WALL, SV_KIND_MESSAGE, made.detail,
                                        sv_text (made.from), sv_text (made.to), sv_text (made.label),
                                        .contents = sv_text (made.contents), .source = source });
  }
  return sv_store_take_snapshot (store);
}

static Window
open_window (guint64 n_events, guint n_actors)
{
  g_autoptr (SvSnapshot) snapshot = make_snapshot (n_events, n_actors);
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  Window window = { sv_rows_new (snapshot, spec, NULL, NULL), sv_painter_new (NULL) };

  window.diagram = (SvDiagram){ .rows = window.rows,
                                .theme = sv_theme_get (FALSE),
                                .measure = sv_painter_measure,
                                .measure_data = window.painter };
  sv_diagram_measure_margins (&window.diagram, WINDOW_WIDTH);
  return window;
}

static void
close_window (Window *window)
{
  sv_painter_free (window->painter);
  sv_rows_unref (window->rows);
}

/* Jumps to one of the stops that are spread over the trace, and scrolls on from there. */
static double
time_scrolling (const Window *window, guint stop, SvScene *scene, cairo_t *cr)
{
  const double step = ROWS_PER_FRAME * sv_diagram_get_row_height (&window->diagram);
  double range = sv_diagram_get_height (&window->diagram) - WINDOW_HEIGHT - FRAMES_PER_STOP * step;
  guint64 top = (guint64) (range * stop / N_STOPS);
  SvDiagram diagram = window->diagram;
  g_autoptr (SvColumns) columns = NULL;
  double start = get_cpu_seconds ();

  for (guint frame = 0; frame < FRAMES_PER_STOP; frame++) {
    SvViewport viewport = { 0, (double) top + frame * step, WINDOW_WIDTH, WINDOW_HEIGHT };
    g_autoptr (SvColumns) before = columns;

    sv_scene_clear (scene);
    columns = sv_lane_fitting_fit_viewport (scene, &diagram, &viewport, 1, before, FALSE);
    diagram.columns = columns;
    sv_layout_viewport (scene, &diagram, &viewport);
    sv_painter_paint (window->painter, scene, cr);
  }
  return get_cpu_seconds () - start;
}

/* The windows take turns, so that a busy moment of the machine weighs on both. */
static void
time_frames (Window windows[N_WINDOWS])
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, WINDOW_WIDTH, WINDOW_HEIGHT);
  cairo_t *cr = cairo_create (surface);
  g_autoptr (SvScene) scene = sv_scene_new ();

  for (guint stop = 0; stop <= N_STOPS; stop++) {
    for (guint i = 0; i < N_WINDOWS; i++) {
      double seconds = time_scrolling (&windows[i], stop, scene, cr);

      /* The first stop loads the fonts. */
      if (stop > 0)
        windows[i].seconds += seconds / (N_STOPS * FRAMES_PER_STOP);
    }
  }
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
}

static double
time_filtering (SvRows *rows, const SvViewSpec *spec)
{
  double start = get_cpu_seconds ();
  g_autoptr (SvRows) filtered = sv_rows_new (sv_rows_get_snapshot (rows), spec, rows, NULL);

  g_assert_cmpuint (sv_rows_get_count (filtered), >, 0);
  g_assert_cmpuint (sv_rows_get_count (filtered), <, sv_rows_get_count (rows));
  return get_cpu_seconds () - start;
}

static double
time_level_change (SvRows *rows)
{
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();

  spec->detail = SV_DEFAULT_DETAIL;
  return time_filtering (rows, spec);
}

static double
time_actor_change (SvRows *rows)
{
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();

  for (guint32 actor = 0; actor < sv_snapshot_get_n_actors (sv_rows_get_snapshot (rows)); actor += 2)
    sv_name_list_set (spec->actors, sv_snapshot_get_actor_name (sv_rows_get_snapshot (rows), actor), TRUE);
  return time_filtering (rows, spec);
}

static void
note_time (SvEventId hit, gpointer seconds)
{
  *(double *) seconds = get_cpu_seconds ();
}

static double
search (SvRows *rows, double *until_first_hit)
{
  double start = get_cpu_seconds (), first_hit = INFINITY;
  SvFirstHit request = { sv_rows_get_count (rows) / 2, note_time, &first_hit };
  g_autoptr (SvHits) hits = sv_hits_new (rows, WORKLOAD_RARE_TEXT, NULL, &request, NULL);

  g_assert_cmpuint (sv_row_set_get_count (sv_hits_get_set (hits)), >, 0);
  *until_first_hit = first_hit - start;
  return get_cpu_seconds () - start;
}

static double
time_search (SvRows *rows)
{
  return search (rows, &(double){ 0 });
}

static double
time_first_hit (SvRows *rows)
{
  double seconds;

  search (rows, &seconds);
  return seconds;
}

/* All contents, end to end: the best case for the peer. */
static GString *all_contents;

static void
gather_contents (const SvSnapshot *snapshot)
{
  all_contents = g_string_new (NULL);
  for (SvEventId id = 1; id <= sv_snapshot_get_n_events (snapshot); id++) {
    SvEvent event;

    sv_snapshot_get_event (snapshot, id, &event);
    sv_text_append (all_contents, event.contents);
  }
}

static double
time_memchr (SvRows *unused)
{
  double start = get_cpu_seconds ();

  if (memchr (all_contents->str, '\n', all_contents->len) != NULL)
    g_error ("the pass ended early");
  return get_cpu_seconds () - start;
}

int
main (int argc, char **argv)
{
  struct {
    const char *name;
    double (*time_once) (SvRows *rows);
    double seconds[N_REPEATS];
  } passes[] = { { "memchr", time_memchr },
                 { "level", time_level_change },
                 { "actors", time_actor_change },
                 { "search", time_search },
                 { "first_hit", time_first_hit } };
  Window windows[N_WINDOWS];

  if (argc != 3)
    g_error ("usage: browse FEW MANY");
  windows[0] = open_window (strtoull (argv[1], NULL, 10), FEW_ACTORS);
  windows[1] = open_window (strtoull (argv[2], NULL, 10), 0);
  windows[2] = open_window (EVENTS_OF_MANY_ACTORS, MANY_ACTORS);
  time_frames (windows);
  gather_contents (sv_rows_get_snapshot (windows[1].rows));
  for (guint round = 0; round < N_REPEATS; round++)
    for (guint i = 0; i < G_N_ELEMENTS (passes); i++)
      passes[i].seconds[round] = passes[i].time_once (windows[1].rows);
  printf ("{\"frame_few\":%f,\"frame_many\":%f,\"frame_actors\":%f", windows[0].seconds, windows[1].seconds,
          windows[2].seconds);
  for (guint i = 0; i < G_N_ELEMENTS (passes); i++)
    printf (",\"%s\":%f", passes[i].name, find_median (passes[i].seconds, N_REPEATS));
  puts ("}");
  for (guint i = 0; i < N_WINDOWS; i++)
    close_window (&windows[i]);
  g_string_free (all_contents, TRUE);
  return EXIT_SUCCESS;
}
