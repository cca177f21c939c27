/* browse FEW MANY
 * Prints, as JSON, the CPU seconds of a scrolling frame at both numbers of events, and of a level change and
 * a search at the larger one. */
#include "sv-layout.h"
#include "sv-painter.h"
#include "sv-store.h"
#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WINDOW_WIDTH 1280
#define WINDOW_HEIGHT 800
#define LANE_WIDTH 96
#define N_STOPS 40
#define FRAMES_PER_STOP 10
#define ROWS_PER_FRAME 3 /* a notch of a mouse wheel */
#define N_REPEATS 3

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

static SvSnapshot *
make_snapshot (guint64 count)
{
  g_autoptr (SvSources) sources = sv_sources_new ();
  g_autoptr (SvStore) store = sv_store_new (sources);
  SvSource *source = sv_sources_add (sources, "workload", 0, NULL, NULL);
  WorkloadEvent made;

  for (guint64 i = 0; i < count; i++) {
    workload_get_event (i, &made);
    sv_store_append (store, &(SvEvent){ made.ts, SV_CLOCK_WALL, SV_KIND_MESSAGE, made.detail,
                                        sv_text (made.from), sv_text (made.to), sv_text (made.label),
                                        .contents = sv_text (made.contents), .source = source });
  }
  return sv_store_take_snapshot (store);
}

static Window
open_window (guint64 n_events)
{
  g_autoptr (SvSnapshot) snapshot = make_snapshot (n_events);
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  Window window = { sv_rows_new (snapshot, spec, NULL, NULL), sv_painter_new (NULL) };

  window.diagram = (SvDiagram){ .rows = window.rows,
                                .theme = sv_theme_get (FALSE),
                                .measure = sv_painter_measure,
                                .measure_data = window.painter,
                                .lane_width = LANE_WIDTH };
  window.diagram.gutter_width = sv_diagram_measure_gutter (&window.diagram);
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
  const double step = ROWS_PER_FRAME * SV_ROW_HEIGHT;
  double range = sv_diagram_get_height (&window->diagram) - WINDOW_HEIGHT - FRAMES_PER_STOP * step;
  guint64 top = (guint64) (range * stop / N_STOPS);
  double start = get_cpu_seconds ();

  for (guint frame = 0; frame < FRAMES_PER_STOP; frame++) {
    sv_scene_clear (scene);
    sv_layout_viewport (scene, &window->diagram,
                        &(SvViewport){ 0, (double) top + frame * step, WINDOW_WIDTH, WINDOW_HEIGHT });
    sv_painter_paint (window->painter, scene, cr);
  }
  return get_cpu_seconds () - start;
}

/* The windows take turns, so that a busy moment of the machine weighs on both. */
static void
time_frames (Window windows[2])
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, WINDOW_WIDTH, WINDOW_HEIGHT);
  cairo_t *cr = cairo_create (surface);
  g_autoptr (SvScene) scene = sv_scene_new ();

  for (guint stop = 0; stop <= N_STOPS; stop++) {
    for (guint i = 0; i < 2; i++) {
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
time_level_change (SvRows *rows)
{
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  double start = get_cpu_seconds ();
  g_autoptr (SvRows) filtered = NULL;

  spec->detail = SV_DEFAULT_DETAIL;
  filtered = sv_rows_new (sv_rows_get_snapshot (rows), spec, rows, NULL);
  g_assert_cmpuint (sv_rows_get_count (filtered), <, sv_rows_get_count (rows));
  return get_cpu_seconds () - start;
}

static double
time_search (SvRows *rows)
{
  double start = get_cpu_seconds ();
  g_autoptr (SvHits) hits = sv_hits_new (rows, WORKLOAD_RARE_TEXT, NULL, NULL);

  g_assert_cmpuint (sv_row_set_get_count (sv_hits_get_set (hits)), >, 0);
  return get_cpu_seconds () - start;
}

static double
take_best (double (*time_once) (SvRows *rows), SvRows *rows)
{
  double best = G_MAXDOUBLE;

  for (guint i = 0; i < N_REPEATS; i++) {
    double seconds = time_once (rows);

    best = MIN (best, seconds);
  }
  return best;
}

int
main (int argc, char **argv)
{
  Window windows[2];

  if (argc != 3)
    g_error ("usage: browse FEW MANY");
  for (guint i = 0; i < 2; i++)
    windows[i] = open_window (strtoull (argv[i + 1], NULL, 10));
  time_frames (windows);
  printf ("{\"frame_few\":%f,\"frame_many\":%f,\"level\":%f,\"search\":%f}\n", windows[0].seconds,
          windows[1].seconds, take_best (time_level_change, windows[1].rows),
          take_best (time_search, windows[1].rows));
  for (guint i = 0; i < 2; i++)
    close_window (&windows[i]);
  return EXIT_SUCCESS;
}
