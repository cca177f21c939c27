/* Writes a view to a file. To add a format, write one function and give it a row in sv-export.c. */
#pragma once

#include "sv-diagnostics.h"
#include "sv-output.h"
#include "sv-time-axis.h"

typedef struct {
  SvRows *rows;
  SvTimeAxis axis;
  const char *title; /* may be NULL */
  double scale;
  const char *path;
  GCancellable *cancellable;  /* may be NULL */
  SvDiagnostics *diagnostics; /* of reading the events, for a capture file to keep; may be NULL */

  _Atomic double progress; /* 0 to 1; for any thread */
  GPtrArray *notes;        /* what the user must be told, such as that labels were shortened */
} SvExport;

typedef gboolean (*SvWriteFunc) (SvExport *export, SvOutput *output, GError **error);

typedef struct {
  const char *extension;
  const char *description;
  SvWriteFunc write;
  int file_mode;
} SvExportFormat;

/* Ends with an entry of zeros. */
const SvExportFormat *sv_export_list_formats (void);
/* @name is an extension, or a path that ends in one. */
const SvExportFormat *sv_export_find_format (const char *name, GError **error);
/* The file at @path is replaced in one step, or not at all. */
gboolean sv_export_run (SvExport *self, const SvExportFormat *format, GError **error);

/* For writers. Call for each row: drains @output, which may be NULL, and fails if cancelled. */
gboolean sv_export_advance (SvExport *self, SvOutput *output, guint64 n_rows_done, GError **error);
void sv_export_add_note (SvExport *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void sv_export_note_shortened (SvExport *self, guint64 n_texts);

gboolean sv_write_svg (SvExport *export, SvOutput *output, GError **error);
gboolean sv_write_pdf (SvExport *export, SvOutput *output, GError **error);
gboolean sv_write_png (SvExport *export, SvOutput *output, GError **error);
gboolean sv_write_mermaid (SvExport *export, SvOutput *output, GError **error);
gboolean sv_write_plantuml (SvExport *export, SvOutput *output, GError **error);
gboolean sv_write_mscgen (SvExport *export, SvOutput *output, GError **error);
gboolean sv_write_ladder (SvExport *export, SvOutput *output, GError **error);
gboolean sv_write_jsonl (SvExport *export, SvOutput *output, GError **error);
gboolean sv_write_seqv (SvExport *export, SvOutput *output, GError **error);
