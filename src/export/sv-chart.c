#include "sv-chart.h"

#include "sv-layout.h"

static const char *
escape (const SvChartSyntax *syntax, GString *escaped, const char *text)
{
  syntax->escape (g_string_truncate (escaped, 0), sv_text (text));
  return escaped->str;
}

gboolean
sv_chart_write (const SvChartSyntax *syntax, SvExport *export, SvOutput *output, GError **error)
{
  const SvLanes *lanes = sv_rows_get_lanes (export->rows);
  /* None of these languages can draw a chart with no lane. */
  guint32 n_lanes = MAX (sv_lanes_get_count (lanes), 1);
  g_autoptr (GString) caption = g_string_new (NULL);
  g_autoptr (GString) escaped = g_string_new (NULL);
  GString *out = sv_output_get_buffer (output);
  gsize size;
  SvRow row;

  if (syntax->begin != NULL)
    syntax->begin (out, export->title != NULL ? escape (syntax, escaped, export->title) : NULL, n_lanes);
  for (guint32 lane = 0; lane < sv_lanes_get_count (lanes); lane++) {
    sv_layout_append_lane_title (sv_lanes_get (lanes, lane), g_string_truncate (caption, 0));
    syntax->lane (out, lane, escape (syntax, escaped, caption->str), lane + 1 == n_lanes);
  }
  if (sv_lanes_get_count (lanes) == 0)
    syntax->lane (out, 0, escape (syntax, escaped, "-"), TRUE);
  if (sv_rows_get_count (export->rows) == 0)
    syntax->note (out, 0, n_lanes - 1, "No events");
  size = out->len;

  for (SvRowIter iter = { export->rows }; sv_row_iter_next (&iter, &row);) {
    SvRowForm form = sv_row_get_form (&row);
    gsize len_before = out->len;

    sv_row_append_caption (&row, lanes, G_MAXSIZE, g_string_truncate (caption, 0));
    escape (syntax, escaped, caption->str);
    if (form == SV_FORM_LOSS)
      syntax->note (out, 0, n_lanes - 1, escaped->str);
    else if (form == SV_FORM_STUB)
      syntax->note (out, sv_row_get_only_lane (&row), sv_row_get_only_lane (&row), escaped->str);
    else
      syntax->arrow (out, row.from_lane, row.to_lane, row.event.kind, escaped->str);
    size += out->len - len_before;
    if (!sv_export_advance (export, output, iter.next_row, error))
      return FALSE;
  }
  g_string_append (out, syntax->end);
  if (syntax->size_warning != NULL && size > syntax->max_size)
    sv_export_add_note (export, "%s", syntax->size_warning);
  return TRUE;
}
