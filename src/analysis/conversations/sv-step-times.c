#include "sv-step-times.h"

#include "sv-calls.h"
#include "sv-large-arrays.h"
#include "sv-quantile.h"

#include <stdlib.h>

#define SLOW_FACTOR 10
/* Where durations thin out gradually, the longest of many is always far out. So a slow call must also be so
 * many times the one before it, and more where the step's times vary widely. */
#define MIN_LEAP 2.5
#define WIDE_SPREAD 10

static int
compare_times (const void *a, const void *b)
{
  return SV_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

static gint64
find_longest_usual (gint64 *values, gsize count, gint64 limit, double leap)
{
  gint64 longest = limit / SLOW_FACTOR;
  gsize n_far = 0;

  for (gsize i = 0; i < count; i++) {
    if (values[i] > limit)
      values[n_far++] = values[i];
    else
      longest = MAX (longest, values[i]);
  }
  qsort (values, n_far, sizeof *values, compare_times);
  for (gsize i = 0; i < n_far && (double) values[i] < (double) longest * leap; i++)
    longest = values[i];
  return longest;
}

/* A coarse clock gives many calls no length, so none counts as shorter than its @tick. */
static void
summarize (SvStepTimes *times, gint64 *values, gint64 tick)
{
  gsize count = times->n_answered, middle = (count - 1) / 2;
  gsize high = count < SV_MIN_TIMED_CALLS ? count - 1 : (count * 95 + 99) / 100 - 1;
  gint64 p95 = sv_quantile_select (values, count, high);
  double spread;

  times->median = sv_quantile_select (values, high + 1, middle);
  times->limit = sv_scale_time (MAX (p95, tick), SLOW_FACTOR);
  spread = (double) p95 / (double) MAX (times->median, tick);
  times->longest_usual = find_longest_usual (values + high + 1, count - high - 1, times->limit,
                                             spread > WIDE_SPREAD ? spread : MIN_LEAP);
}

SvStepTimes *
sv_step_times_new (const SvSteps *steps, GCancellable *cancellable)
{
  const SvSnapshot *snapshot = steps->conversations->snapshot;
  guint64 n_events = sv_snapshot_get_n_events (snapshot);
  SvStepTimes *all = g_new0 (SvStepTimes, (gsize) steps->count + 1);
  sv_autofree_large guint64 *starts = NULL;
  sv_autofree_large gint64 *values = NULL;
  gint64 tick = G_MAXINT64;

  if (sv_table_has_only_messages (steps->table, 1, n_events))
    return all;
  starts = sv_new_large (guint64, (gsize) steps->count + 2);
  for (guint32 step = 1; step <= steps->count; step++)
    starts[step + 1] = starts[step] + sv_steps_get (steps, step)->count;
  values = sv_new_large (gint64, starts[steps->count + 1] + 1);
  for (SvEventId id = 1; id <= n_events && !sv_should_stop (cancellable, id); id++) {
    guint32 step = sv_steps_find (steps, id);
    SvEventId answer =
        step != SV_NO_STEP ? sv_table_get_link (steps->table, id, SV_LINK_PARTNER) : SV_NO_EVENT;
    SvStepTimes *times = &all[step];
    gint64 ts, duration;

    if (answer == SV_NO_EVENT || answer > n_events)
      continue;
    ts = sv_table_get_ts (steps->table, id);
    duration = MAX (sv_time_difference (sv_table_get_ts (steps->table, answer), ts), 0);
    tick = duration > 0 ? MIN (tick, duration) : tick;
    times->latest = times->n_answered > 0 ? MAX (times->latest, ts) : ts;
    values[starts[step] + times->n_answered++] = duration;
  }
  for (guint32 step = 1; step <= steps->count && !sv_should_stop (cancellable, step); step++)
    if (all[step].n_answered > 0)
      summarize (&all[step], values + starts[step], tick != G_MAXINT64 ? tick : 1);
  return all;
}
