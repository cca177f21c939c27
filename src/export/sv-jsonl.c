/* Records in arrival order, with all that it takes to read back the same events under the same indexes. */
#include "sv-export.h"
#include "sv-record-writer.h"

gboolean
sv_write_jsonl (SvExport *export, SvOutput *output, GError **error)
{
  SvSnapshot *snapshot = sv_rows_get_snapshot (export->rows);
  g_autoptr (SvViewSpec) spec = sv_view_spec_copy (sv_rows_get_spec (export->rows));
  g_autoptr (SvRows) rows = NULL;
  SvRecordWriter writer = {
    .name_files = sv_sources_get_count (sv_snapshot_get_table (snapshot)->sources) > 1,
    .omit_numbers = sv_rows_get_count (export->rows) < sv_snapshot_get_n_events (snapshot),
  };
  SvRow row;

  spec->order = SV_ORDER_ARRIVAL;
  if ((rows = sv_rows_new (snapshot, spec, export->rows, export->cancellable)) == NULL)
    return !g_cancellable_set_error_if_cancelled (export->cancellable, error);
  for (SvRowIter iter = { rows }; sv_row_iter_next (&iter, &row);) {
    sv_record_writer_append (&writer, sv_output_get_buffer (output), &row.event, SV_NO_EVENT, SV_NO_EVENT);
    if (!sv_export_advance (export, output, iter.next_row, error))
      return FALSE;
  }
  return TRUE;
}
