/* Times the C client's calls, and prints nanoseconds of CPU time a call as JSON. client_cost.py compiles it
 * with -DWITH_LTTNG, so that no other build needs LTTng.
 *
 * Usage: report disabled|enabled */
#include "median.h"

#include <seqview.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef WITH_LTTNG
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng-provider.h"
#else
#define lttng_ust_tracepoint(...) abort ()
#endif

enum {
  ROUNDS = 101,
  DISABLED_TURNS = 1000 * 1000,
  BURST = 5000, /* fits a thread's ring, so that the caller never waits */
  FLOOD = 1000 * 1000,
};

/* Not constants, whose lengths LTTng's inlined probe could know beforehand. */
const char *from = "fred", *to = "bob", *label = "order_food", *contents = "soup for table seven";

/* The barrier keeps the compiler from removing the loop or moving work out of it. */
#define DEFINE_LOOP(name, statement)                                                                         \
  __attribute__ ((noinline)) static void name (long turns)                                                   \
  {                                                                                                          \
    for (long turn = 0; turn < turns; turn++) {                                                              \
      statement;                                                                                             \
      __asm__ volatile("" : : : "memory");                                                                   \
    }                                                                                                        \
  }

static struct timespec now;

DEFINE_LOOP (do_nothing, (void) 0)
DEFINE_LOOP (read_clock, clock_gettime (CLOCK_REALTIME, &now))
DEFINE_LOOP (report, seqview_report_event (50, from, to, label, contents))
DEFINE_LOOP (report_in_category, seqview_report_event_in ("orders", 50, from, to, label, contents))
DEFINE_LOOP (trace, lttng_ust_tracepoint (seqview_bench, event, 50, from, to, label, contents))

static double
read_ns (clockid_t clock)
{
  struct timespec time;

  clock_gettime (clock, &time);
  return (double) time.tv_sec * 1e9 + (double) time.tv_nsec;
}

static double
time_turn (void (*loop) (long), long turns)
{
  double start = read_ns (CLOCK_THREAD_CPUTIME_ID);

  loop (turns);
  return (read_ns (CLOCK_THREAD_CPUTIME_ID) - start) / (double) turns;
}

static double
median (double samples[ROUNDS])
{
  return find_median (samples, ROUNDS);
}

static void
require_done (SeqviewResult result)
{
  if (result != SEQVIEW_DONE) {
    fprintf (stderr, "report: the recorder does not answer\n");
    exit (1);
  }
}

static void
measure_disabled (void)
{
  double empty[ROUNDS], disabled[ROUNDS];

  for (int round = 0; round < ROUNDS; round++) {
    empty[round] = time_turn (do_nothing, DISABLED_TURNS);
    disabled[round] = time_turn (report, DISABLED_TURNS);
  }
  printf ("{\"empty\":%f,\"disabled\":%f}\n", median (empty), median (disabled));
}

static double
background_ns (void)
{
  return read_ns (CLOCK_PROCESS_CPUTIME_ID) - read_ns (CLOCK_THREAD_CPUTIME_ID);
}

/* The contenders take turns, so that a change in the machine's load meets them all. */
static void
measure_enabled (void)
{
  double clock[ROUNDS], enabled[ROUNDS], lttng[ROUNDS];

  for (int round = 0; round < ROUNDS; round++) {
    clock[round] = time_turn (read_clock, BURST);
    enabled[round] = time_turn (report, BURST);
    require_done (seqview_flush ());
    lttng[round] = time_turn (trace, BURST);
  }

  double background_before = background_ns ();
  double flood = time_turn (report, FLOOD);
  require_done (seqview_flush ());
  double background = (background_ns () - background_before) / FLOOD;

  require_done (seqview_disable_categories ("orders"));
  double category_off = time_turn (report_in_category, DISABLED_TURNS);
  require_done (seqview_set_detail (40));
  double above_level = time_turn (report, DISABLED_TURNS);

  printf ("{\"clock\":%f,\"enabled\":%f,\"lttng\":%f,\"flood\":%f,\"background\":%f,\"category_off\":%f,"
          "\"above_level\":%f,\"reported\":%d,\"traced\":%d}\n",
          median (clock), median (enabled), median (lttng), flood, background, category_off, above_level,
          ROUNDS * BURST + FLOOD, ROUNDS * BURST);
}

int
main (int argc, char **argv)
{
  if (argc == 2 && strcmp (argv[1], "disabled") == 0) {
    measure_disabled ();
  } else if (argc == 2 && strcmp (argv[1], "enabled") == 0) {
    measure_enabled ();
  } else {
    fprintf (stderr, "Usage: report disabled|enabled\n");
    return 2;
  }
  return 0;
}
