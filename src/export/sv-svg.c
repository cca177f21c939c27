/* SVG straight from the shapes. cairo's own SVG takes quadratic time, and has no text elements. */
#include "sv-caption.h"
#include "sv-sheet.h"

#include <math.h>

static const char *const font_classes[SV_N_FONTS] = { "label", "note", "actor", "time" };

/* To one decimal, and with a point in every locale. */
static void
append_number (GString *out, double value)
{
  gint64 tenths = llround (value * 10);

  if (tenths < 0)
    g_string_append_c (out, '-');
  sv_append_int (out, ABS (tenths) / 10);
  if (tenths % 10 != 0)
    g_string_append_c (g_string_append_c (out, '.'), (char) ('0' + ABS (tenths) % 10));
}

static void
append_attribute (GString *out, const char *name, double value)
{
  g_string_append (g_string_append (g_string_append_c (out, ' '), name), "=\"");
  append_number (out, value);
  g_string_append_c (out, '"');
}

static void
append_color (GString *out, const char *name, SvColor color)
{
  if (color == SV_NO_COLOR)
    return;
  g_string_append (g_string_append (g_string_append_c (out, ' '), name), "=\"#");
  for (int shift = 20; shift >= 0; shift -= 4)
    g_string_append_c (out, "0123456789abcdef"[color >> shift & 0xF]);
  g_string_append_c (out, '"');
}

static void
append_escaped (GString *out, const char *text)
{
  while (*text != '\0') {
    const char *start = text;
    gunichar c = sv_text_next_char (&text);

    if (c == '<' || c == '>' || c == '&')
      g_string_append (out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
    else if (c == '\n')
      g_string_append (out, "&#10;");
    else
      sv_text_append_display (out, sv_text_between (start, text), 1);
  }
}

static void
append_text (GString *out, const SvShape *shape)
{
  if (shape->full_text != NULL) {
    append_escaped (g_string_append (out, "<g><title>"), shape->full_text);
    g_string_append (out, "</title>");
  }
  g_string_append (g_string_append (g_string_append (out, "<text class=\""), font_classes[shape->font]),
                   "\"");
  append_attribute (out, "x", shape->x);
  append_attribute (out, "y", shape->y);
  append_color (out, "fill", shape->fill);
  append_escaped (g_string_append_c (out, '>'), shape->text);
  g_string_append (out, shape->full_text != NULL ? "</text></g>\n" : "</text>\n");
}

static void
append_point (GString *out, char command, double x, double y)
{
  append_number (g_string_append_c (out, command), x);
  append_number (g_string_append_c (out, ' '), y);
}

static void
append_outline (GString *out, const SvShape *shape)
{
  if (shape->type == SV_SHAPE_BOX) {
    append_attribute (g_string_append (out, "<rect"), "x", shape->x);
    append_attribute (out, "y", shape->y);
    append_attribute (out, "width", shape->width);
    append_attribute (out, "height", shape->height);
    if (shape->radius > 0)
      append_attribute (out, "rx", shape->radius);
  } else if (shape->type == SV_SHAPE_LINE) {
    append_point (g_string_append (out, "<path d=\""), 'M', shape->x, shape->y);
    append_point (out, 'l', shape->width, shape->height);
    g_string_append_c (out, '"');
  } else {
    append_point (g_string_append (out, "<path d=\""), 'M', shape->x + shape->width,
                  shape->y - shape->height / 2);
    append_point (out, 'l', -shape->width, shape->height / 2);
    append_point (out, 'l', shape->width, shape->height / 2);
    g_string_append_c (out, '"');
  }
  append_color (out, "fill", shape->fill);
  append_color (out, "stroke", shape->stroke);
  if (shape->stroke != SV_NO_COLOR)
    append_attribute (out, "stroke-width", shape->line_width);
  if (shape->dash > 0) {
    append_number (g_string_append (out, " stroke-dasharray=\""), shape->dash);
    append_number (g_string_append_c (out, ' '), SV_DASH_GAP);
    g_string_append_c (out, '"');
  }
  g_string_append (out, "/>\n");
}

static void
move_scene_to (GString *out, SvScene *scene)
{
  for (guint i = 0; i < scene->shapes->len; i++) {
    const SvShape *shape = &g_array_index (scene->shapes, SvShape, i);

    (shape->type == SV_SHAPE_TEXT ? append_text : append_outline) (out, shape);
  }
  sv_scene_clear (scene);
}

static void
append_prologue (GString *out, const SvViewport *viewport, double title_height, double scale)
{
  g_string_append (out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                        "<svg xmlns=\"http://www.w3.org/2000/svg\" xml:space=\"preserve\" fill=\"none\"");
  append_attribute (out, "width", viewport->width * scale);
  append_attribute (out, "height", (viewport->height + title_height) * scale);
  append_number (g_string_append (out, " viewBox=\"0 "), -title_height);
  append_point (out, ' ', viewport->width, viewport->height + title_height);
  g_string_append (out, "\">\n<style>\n");
  for (SvFont font = 0; font < SV_N_FONTS; font++) {
    const SvFontStyle *style = sv_font_get_style (font);

    g_string_append_printf (out, ".%s { font-family: %s; font-weight: %s; font-size: ", font_classes[font],
                            style->is_monospace ? "monospace" : "sans-serif",
                            style->is_bold ? "bold" : "normal");
    append_number (out, style->size);
    g_string_append (out, "px }\n");
  }
  g_string_append (out, "</style>\n");
}

gboolean
sv_write_svg (SvExport *export, SvOutput *output, GError **error)
{
  GString *out = sv_output_get_buffer (output);
  g_autoptr (SvSheet) sheet = NULL;
  g_autoptr (SvFlow) flow = NULL;
  SvEventId previous = SV_NO_EVENT;
  SvViewport viewport;
  SvSheetSize size;
  SvRow row;

  if (!sv_sheet_measure (export, &size, error))
    return FALSE;
  sheet = sv_sheet_new (export, size);
  sheet->diagram.keeps_full_texts = TRUE;
  viewport = (SvViewport){ 0, 0, sheet->width, sv_diagram_get_height (&sheet->diagram) };

  append_prologue (out, &viewport, sheet->title != NULL ? SV_TITLE_HEIGHT : 0, export->scale);
  if (sheet->title != NULL)
    sv_sheet_layout_title (sheet, viewport.width);
  sv_scene_add_box (sheet->scene, 0, 0, viewport.width, viewport.height, 0, sheet->diagram.theme->background);
  sv_layout_lifelines (sheet->scene, &sheet->diagram, &viewport);
  sv_layout_headers (sheet->scene, &sheet->diagram, &viewport);
  move_scene_to (out, sheet->scene);

  flow = sv_flow_new (sheet->scene, &sheet->diagram, &viewport, 0);
  for (SvRowIter iter = { export->rows }; sv_row_iter_next (&iter, &row); previous = row.id) {
    sv_layout_row (sheet->scene, &sheet->diagram, &viewport, flow, &row, iter.next_row - 1, previous);
    g_string_append (g_string_append (out, "<g class=\""), sv_row_get_form (&row) == SV_FORM_REPEATS
                                                               ? "repeats"
                                                               : sv_kind_get_name (row.event.kind));
    sv_append_int (g_string_append (out, "\" id=\"event-"), (gint64) row.id);
    move_scene_to (g_string_append (out, "\">\n"), sheet->scene);
    g_string_append (out, "</g>\n");
    if (!sv_export_advance (export, output, iter.next_row, error))
      return FALSE;
  }
  g_string_append (out, "</svg>\n");
  sv_export_note_shortened (export, sheet->scene->n_shortened);
  return TRUE;
}
