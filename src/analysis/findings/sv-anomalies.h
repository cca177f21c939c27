/* What the detectors see, before it is known which anomalies follow from which. */
#pragma once

#include "sv-cuts.h"
#include "sv-numbering.h"
#include "sv-step-times.h"

/* What under so many percent of its peers have is rare. */
#define SV_RARE_PERCENT 3

typedef enum {
  SV_ANOMALY_RARE_STEP,
  SV_ANOMALY_MISSING_STEP,
  SV_ANOMALY_ORDER,
  SV_ANOMALY_SLOW,
  SV_ANOMALY_OPEN_CALL,
  SV_ANOMALY_LOST_SEND,
  SV_ANOMALY_NO_REPLY,
  SV_ANOMALY_FAILURE,
  SV_ANOMALY_RETRIED_FAILURE,
  SV_ANOMALY_DEADLOCK,
  SV_ANOMALY_LOSS,
  SV_ANOMALY_ODDITY,
} SvAnomalyType;

/* What the anomalies of one finding have in common. */
typedef struct {
  SvAnomalyType type;
  guint32 step;
  /* The step that usually comes first, or that replies; a hash of a failure's label; or an SvOddity. */
  guint32 other;
  guint32 count;   /* of its anomalies */
  guint64 n_usual; /* of the conversations or calls that go as usual */
  gconstpointer counted_group;
} SvAnomalyClass;

typedef struct {
  SvEventId event; /* where to look */
  /* The event that came too late, a failure's call, or the next wait in a circle. For a missing step, the
   * event that it would precede, if any. */
  SvEventId other;
  guint32 class;
  guint32 conversation;
} SvAnomaly;

typedef struct {
  const SvSteps *steps;
  const SvPeers *peers;
  const SvCuts *cuts;
  const SvStepTimes *times;
  const SvSnapshot *snapshot;
  const SvTable *table;
  GCancellable *cancellable;
  const GArray *oddities; /* from sv_list_oddities(), while the detectors run */

  GArray *classes, *all;
  SvNumbering numbers;
  guint64 *failed;   /* a bit for each step event that failed, and was not retried */
  guint8 *is_broken; /* by conversation: it failed or hangs, which accounts for whatever it lacks */
} SvAnomalies;

SvAnomalyClass *sv_anomalies_add (SvAnomalies *self, SvAnomalyType type, guint32 step, guint32 other_step,
                                  SvEventId event, SvEventId other);
/* Adds to the class's usual ones, once for each group of peers. */
void sv_anomaly_class_count_usual (SvAnomalyClass *self, const SvPeerGroup *group, guint64 count);

static inline SvAnomalyClass *
sv_anomalies_get_class (const SvAnomalies *self, const SvAnomaly *anomaly)
{
  return &g_array_index (self->classes, SvAnomalyClass, anomaly->class);
}

static inline SvEventId
sv_anomalies_get_partner (const SvAnomalies *self, SvEventId event)
{
  return sv_snapshot_get_link (self->snapshot, event, SV_LINK_PARTNER);
}

static inline guint32
sv_table_get_from (const SvTable *table, SvEventId event)
{
  return sv_table_get_chunk (table, event)->from[sv_chunk_slot (event)];
}

static inline guint32
sv_table_get_to (const SvTable *table, SvEventId event)
{
  return sv_table_get_chunk (table, event)->to[sv_chunk_slot (event)];
}

static inline guint32
sv_table_get_source (const SvTable *table, SvEventId event)
{
  return sv_table_get_chunk (table, event)->source[sv_chunk_slot (event)];
}

static inline gboolean
sv_table_is_earlier (const SvTable *table, SvEventId a, SvEventId b)
{
  return sv_time_key_is_before (sv_table_get_time_key (table, a), sv_table_get_time_key (table, b));
}

/* From one event to another, even where their times only tell their order. */
static inline gint64
sv_table_get_distance (const SvTable *table, SvEventId first, SvEventId last)
{
  return sv_time_difference (sv_table_get_ts (table, last), sv_table_get_ts (table, first));
}

/* Any real program is held up for this long now and then. Other clocks may count in any unit. */
static inline gint64
sv_table_get_jitter (const SvTable *table, SvEventId event)
{
  return sv_table_get_clock (table, event) < SV_CLOCK_RELATIVE ? SV_NS_PER_SECOND / 1000 : 0;
}
