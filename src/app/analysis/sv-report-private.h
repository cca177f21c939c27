/* What the kinds of report share. */
#pragma once

#include "sv-report.h"

#define SV_MAX_CELL_CHARS 160

/* The figures that any event has. A report's own fields follow them. */
enum {
  SV_FIELD_MOMENT,
  SV_FIELD_DURATION,
  SV_FIELD_INDEX,
  SV_N_EVENT_FIELDS
};

gpointer sv_report_alloc (gsize size, const SvReportClass *klass, const SvQuestion *question);
const SvSnapshot *sv_report_get_snapshot (const SvReport *self);
gint64 sv_report_get_event_value (const SvReport *self, guint item, int field);

/* Each returns NULL if cancelled. */
SvReport *sv_stats_report_new (const SvQuestion *question, GCancellable *cancellable);
SvReport *sv_trees_report_new (const SvQuestion *question, GCancellable *cancellable);
SvReport *sv_tracebacks_report_new (const SvQuestion *question, GCancellable *cancellable, GError **error);
SvReport *sv_unfinished_report_new (const SvQuestion *question, GCancellable *cancellable);
SvReport *sv_events_report_new (const SvQuestion *question);
SvReport *sv_stack_report_new (const SvQuestion *question);
SvReport *sv_tree_report_new (const SvQuestion *question, GCancellable *cancellable);
