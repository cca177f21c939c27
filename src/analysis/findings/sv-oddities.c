#include "sv-audit.h"
#include "sv-detectors.h"

typedef struct {
  SvAnomalies *anomalies;
  gint64 longest;     /* of all calls */
  gint64 *longest_to; /* by the callee's role; 0 if it has answered no other actor */
} Detector;

static void
measure_calls (Detector *self)
{
  const SvAnomalies *anomalies = self->anomalies;

  for (guint32 step = 1; step <= anomalies->steps->count; step++) {
    const SvStepInfo *info = sv_steps_get (anomalies->steps, step);
    gint64 longest = anomalies->times[step].longest_usual;

    if (longest == 0 || sv_table_get_kind (anomalies->table, info->first) != SV_KIND_CALL)
      continue;
    self->longest = MAX (self->longest, longest);
    if (sv_table_get_from (anomalies->table, info->first) != sv_table_get_to (anomalies->table, info->first))
      self->longest_to[info->to] = MAX (self->longest_to[info->to], longest);
  }
}

/* Whether the call that @id looks for may lie before the recording. A program's outer calls always may. */
static gboolean
may_be_cut (const Detector *self, SvOddity oddity, SvEventId id)
{
  const SvAnomalies *anomalies = self->anomalies;
  guint32 from = sv_table_get_from (anomalies->table, id);
  gint64 longest = oddity == SV_ODDITY_UNKNOWN_PARENT
                       ? self->longest
                       : self->longest_to[anomalies->steps->role_of_actor[from]];
  gint64 start = anomalies->cuts->sources[sv_table_get_source (anomalies->table, id)].first;

  if (oddity == SV_ODDITY_UNMATCHED_RETURN &&
      (longest == 0 || from == sv_table_get_to (anomalies->table, id)))
    return TRUE;
  return longest > 0 &&
         sv_table_get_ts (anomalies->table, id) <= sv_time_add (start, sv_time_add (longest, longest / 2));
}

static void
note_oddity (SvOddity oddity, SvEventId id, gpointer oddities)
{
  g_array_append_vals (oddities, &(guint64){ id * SV_N_ODDITIES + oddity }, 1);
}

GArray *
sv_list_oddities (const SvSnapshot *snapshot, SvEventId last_settled, GCancellable *cancellable)
{
  GArray *oddities = g_array_new (FALSE, FALSE, sizeof (guint64));

  sv_audit_visit (snapshot, last_settled, note_oddity, oddities, cancellable);
  return oddities;
}

static void
take_oddity (Detector *self, SvOddity oddity, SvEventId id)
{
  SvAnomalies *anomalies = self->anomalies;

  if (oddity == SV_ODDITY_LOSS_IN_CALL ||
      (oddity != SV_ODDITY_PARENT_CYCLE &&
       sv_cuts_has_loss (anomalies->cuts, -G_MAXINT64, sv_table_get_ts (anomalies->table, id))) ||
      ((oddity == SV_ODDITY_UNMATCHED_RETURN || oddity == SV_ODDITY_UNKNOWN_PARENT) &&
       may_be_cut (self, oddity, id)))
    return;
  sv_anomalies_add (anomalies, SV_ANOMALY_ODDITY, SV_NO_STEP, oddity, id, SV_NO_EVENT);
}

void
sv_detect_oddities (SvAnomalies *anomalies)
{
  const GArray *losses = anomalies->cuts->losses;
  g_autofree gint64 *longest_to = g_new0 (gint64, anomalies->steps->n_roles + 1);
  Detector self = { anomalies, 0, longest_to };

  for (guint i = 0; i < losses->len; i++)
    sv_anomalies_add (anomalies, SV_ANOMALY_LOSS, SV_NO_STEP, 0, g_array_index (losses, SvEventId, i),
                      SV_NO_EVENT);
  measure_calls (&self);
  for (guint i = 0; i < anomalies->oddities->len; i++) {
    guint64 noted = g_array_index (anomalies->oddities, guint64, i);

    take_oddity (&self, noted % SV_N_ODDITIES, noted / SV_N_ODDITIES);
  }
}
