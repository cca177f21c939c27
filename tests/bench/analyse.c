/* analyse COUNT PATH
 * Writes COUNT call and return records to PATH, loads them, and prints as JSON the CPU seconds of that load
 * and of each analysis. */
#include "median.h"
#include "sv-audit.h"
#include "sv-document.h"
#include "sv-ranges.h"
#include "sv-stats.h"
#include "sv-tracebacks.h"
#include "sv-traffic.h"
#include "sv-trees.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define START G_GINT64_CONSTANT (1790000000000000000)
#define N_PROCESSES 16
#define N_FUNCTIONS 200
#define MAX_DEPTH 20
#define DEEP_STACK 100000
#define N_SHOWN 10
#define N_REPEATS 3

static double
get_cpu_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

static void
write_record (FILE *out, guint64 number, gboolean is_call, int process, int function, guint64 value)
{
  fprintf (out,
           "{\"ts\":%" G_GINT64_FORMAT ",\"kind\":\"%s\",\"from\":\"p%d\",\"label\":\"shop:f%d/1\","
           "\"contents\":[%" G_GUINT64_FORMAT "]}\n",
           START + (gint64) number * 1000, is_call ? "call" : "return", process, function, value);
}

/* Processes take turns at random, and each calls or returns at random. Half the calls have an argument of
 * their own. The last records are one deep recursion. */
static gboolean
write_trace (const char *path, guint64 count)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  int stacks[N_PROCESSES][MAX_DEPTH] = { 0 }, depths[N_PROCESSES] = { 0 };
  FILE *out = fopen (path, "w");
  guint64 number = 0;

  if (out == NULL)
    return FALSE;
  for (; number + DEEP_STACK < count; number++) {
    int process = g_rand_int_range (random, 0, N_PROCESSES), *depth = &depths[process];

    if (*depth == 0 || (*depth < MAX_DEPTH && g_rand_boolean (random))) {
      int function = stacks[process][(*depth)++] = g_rand_int_range (random, 0, N_FUNCTIONS);

      write_record (out, number, TRUE, process, function, g_rand_boolean (random) ? number : number % 4);
    } else {
      write_record (out, number, FALSE, process, stacks[process][--*depth], 0);
    }
  }
  for (; number < count; number++)
    write_record (out, number, TRUE, N_PROCESSES, 0, 0);
  return fclose (out) == 0;
}

/* Each returns the size of its answer. */
typedef guint64 (*Analysis) (const SvRows *rows, const char *argument);

static guint64
count_keys (const SvRows *rows, const char *key)
{
  g_autoptr (SvStats) stats = sv_stats_new (rows, SV_STATS_OF_CALLS, key, NULL);

  g_array_unref (sv_stats_sort (stats, SV_STAT_TOTAL, FALSE, N_SHOWN));
  return sv_keys_get_count (sv_stats_get_keys (stats));
}

static guint64
find_trees (const SvRows *rows, const char *unused)
{
  g_autoptr (SvTrees) trees = sv_trees_new (rows, NULL);
  g_autoptr (GArray) first = sv_trees_select (trees, &(SvTreesQuery){ .min_count = 2, .limit = N_SHOWN });

  return first->len;
}

static guint64
trace_last_event (const SvRows *rows, const char *unused)
{
  const SvSnapshot *snapshot = sv_rows_get_snapshot (rows);
  g_autoptr (GArray) calls = sv_traceback_new (snapshot, sv_snapshot_get_n_events (snapshot), G_MAXUINT);

  return calls->len;
}

static guint64
trace_matches (const SvRows *rows, const char *text)
{
  g_autoptr (SvFilter) match = sv_filter_parse (text, NULL);
  g_autoptr (SvTracebacks) found =
      sv_tracebacks_new (rows, match, &(SvTracebacksQuery){ SV_TRACEBACKS_LONGEST }, NULL, NULL);

  return sv_tracebacks_get_count (found);
}

static guint64
find_ranges (const SvRows *rows, const char *text)
{
  g_autoptr (SvFilter) match = sv_filter_parse (text, NULL);
  g_autoptr (SvRanges) found = sv_ranges_new (rows, match, &(SvRangesQuery){ SV_RANGES_ALL }, NULL, NULL);

  return sv_ranges_get_count (found);
}

static guint64
audit (const SvRows *rows, const char *unused)
{
  g_autoptr (GPtrArray) findings = sv_audit (sv_rows_get_snapshot (rows), NULL);

  return findings->len;
}

static guint64
count_traffic (const SvRows *rows, const char *unused)
{
  g_autoptr (SvTraffic) traffic = sv_traffic_new ((SvRows *) rows, NULL);

  return traffic->parties->len;
}

static void
time_analysis (const char *name, Analysis analyse, const SvRows *rows, const char *argument)
{
  double seconds[N_REPEATS];
  guint64 size = 0;

  for (int i = 0; i < N_REPEATS; i++) {
    double started = get_cpu_seconds ();

    size = analyse (rows, argument);
    seconds[i] = get_cpu_seconds () - started;
  }
  printf (",\"%s\":[%f,%" G_GUINT64_FORMAT "]", name, find_median (seconds, N_REPEATS), size);
}

int
main (int argc, char **argv)
{
  g_autoptr (SvDocument) document = sv_document_new (&(SvReaderOptions){ .unit = SV_UNIT_NS });
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  g_autoptr (SvSnapshot) snapshot = NULL;
  g_autoptr (SvRows) rows = NULL;
  double started;

  if (argc != 3 || !write_trace (argv[2], g_ascii_strtoull (argv[1], NULL, 10)))
    return EXIT_FAILURE;
  started = get_cpu_seconds ();
  sv_collector_read (sv_document_get_collector (document), (const char *[]){ argv[2], NULL }, SV_READ_WHOLE);
  snapshot = sv_document_wait (document);
  printf ("{\"load\":[%f,%" G_GUINT64_FORMAT "]", get_cpu_seconds () - started,
          sv_snapshot_get_n_events (snapshot));
  rows = sv_rows_new (snapshot, spec, NULL, NULL);
  time_analysis ("stats", count_keys, rows, "label");
  time_analysis ("stats_by_path", count_keys, rows, "contents[0]");
  time_analysis ("trees", find_trees, rows, NULL);
  time_analysis ("traceback", trace_last_event, rows, NULL);
  time_analysis ("tracebacks", trace_matches, rows, "label = shop:f7/1");
  time_analysis ("ranges", find_ranges, rows, "label = shop:f7/1");
  time_analysis ("audit", audit, rows, NULL);
  time_analysis ("traffic", count_traffic, rows, NULL);
  puts ("}");
  return EXIT_SUCCESS;
}
