/* One row of a report. It draws its cells itself: a list keeps some 200 rows, and with a label for each cell
 * every update of a live table would lay out thousands. */
#pragma once

#include "sv-report.h"

#include <gtk/gtk.h>

#define SV_TYPE_REPORT_ROW (sv_report_row_get_type ())
G_DECLARE_FINAL_TYPE (SvReportRow, sv_report_row, SV, REPORT_ROW, GtkWidget)

/* The width of every column but the first, in @widget's font. */
int sv_report_measure_column (GtkWidget *widget);
/* @share is the length of the row's bar, from 0 to 1, or negative for none. */
void sv_report_row_show (SvReportRow *self, const SvReport *report, guint item, guint sorted_column,
                         double share);
