#include "sv-export.h"

#include "spans/sv-span-exports.h"
#include "sv-error.h"

#define ROWS_PER_CHECK 256

static const SvExportFormat formats[] = {
  { "svg", "SVG image", sv_write_svg, 0666 },
  { "pdf", "PDF document", sv_write_pdf, 0666 },
  { "png", "PNG image", sv_write_png, 0666 },
  { "mmd", "Mermaid", sv_write_mermaid, 0666 },
  { "puml", "PlantUML", sv_write_plantuml, 0666 },
  { "msc", "mscgen", sv_write_mscgen, 0666 },
  { "txt", "Text ladder", sv_write_ladder, 0666 },
  /* Contents may hold secrets, so records are private. */
  { "jsonl", "JSON Lines", sv_write_jsonl, 0600 },
  { "seqv", "Capture file", sv_write_seqv, 0600 },
  { "otlp.json", "OpenTelemetry spans", sv_write_otlp, 0600 },
  { "zipkin.json", "Zipkin spans", sv_write_zipkin, 0600 },
  { 0 },
};

const SvExportFormat *
sv_export_list_formats (void)
{
  return formats;
}

/* Of an extension in two parts, the first names it too. */
static gboolean
names_format (const char *name, const char *extension)
{
  g_autofree char *lower = g_ascii_strdown (name, -1),
                  *first = g_strndup (extension, strcspn (extension, "."));
  g_autofree char *ending = g_strconcat (".", extension, NULL), *base = g_path_get_basename (lower);

  return g_str_has_suffix (base, ending) || g_str_equal (lower, first) ||
         g_str_equal (strchr (extension, '.') != NULL ? base : lower, extension);
}

const SvExportFormat *
sv_export_find_format (const char *name, GError **error)
{

  g_autoptr (GString) known = g_string_new (NULL);

  for (const SvExportFormat *format = formats; format->extension != NULL; format++) {
    if (names_format (name, format->extension))
      return format;
    g_string_append_printf (known, "%s%s", format == formats ? "" : ", ", format->extension);
  }
  sv_fail (error, SV_ERROR_USAGE, "\"%s\" names no export format; these are: %s", name, known->str);
  return NULL;
}

gboolean
sv_export_run (SvExport *self, const SvExportFormat *format, GError **error)
{
  g_autoptr (SvOutput) output = sv_output_new (self->path, format->file_mode, error);

  return output != NULL && format->write (self, output, error) &&
         !g_cancellable_set_error_if_cancelled (self->cancellable, error) && sv_output_commit (output, error);
}

gboolean
sv_export_advance (SvExport *self, SvOutput *output, guint64 n_rows_done, GError **error)
{
  if (n_rows_done % ROWS_PER_CHECK == 0)
    self->progress = (double) n_rows_done / (double) MAX (sv_rows_get_count (self->rows), 1);
  return !g_cancellable_set_error_if_cancelled (self->cancellable, error) &&
         (output == NULL || sv_output_drain (output, error));
}

void
sv_export_add_note (SvExport *self, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (self->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

void
sv_export_note_shortened (SvExport *self, guint64 n_texts)
{
  if (n_texts > 0)
    sv_export_add_note (self,
                        "long labels or names are shortened with … in %" G_GUINT64_FORMAT " place%s; "
                        "the text formats keep them whole",
                        n_texts, n_texts == 1 ? "" : "s");
}
