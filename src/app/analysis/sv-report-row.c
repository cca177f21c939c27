#include "sv-report-row.h"

#include "sv-widgets.h"

#define COLUMN_DIGITS 12
/* As the buttons of the heading have it in the style sheet. */
#define CELL_PADDING 10
#define ROW_PADDING 5
#define REMARK_GAP 10
#define MIN_REMARK_WIDTH 30
#define INDENT 16
#define MAX_INDENT 12
#define BAR_WIDTH 110
#define BAR_HEIGHT 6
#define MIN_WIDTH_BESIDE_BAR 160
#define DIM 0.62F

struct _SvReportRow {
  GtkWidget parent_instance;
  GString *cells[SV_MAX_COLUMNS], *remark;
  guint n_columns, sorted_column, indent;
  gboolean is_exception;
  double share;
};

G_DEFINE_FINAL_TYPE (SvReportRow, sv_report_row, GTK_TYPE_WIDGET)

static PangoFontMetrics *
get_metrics (GtkWidget *widget)
{
  return pango_context_get_metrics (gtk_widget_get_pango_context (widget), NULL, NULL);
}

int
sv_report_measure_column (GtkWidget *widget)
{
  PangoFontMetrics *metrics = get_metrics (widget);
  int width = PANGO_PIXELS (COLUMN_DIGITS * pango_font_metrics_get_approximate_digit_width (metrics));

  pango_font_metrics_unref (metrics);
  return width;
}

void
sv_report_row_show (SvReportRow *self, const SvReport *report, guint item, guint sorted_column, double share)
{
  const SvColumn *columns = report->klass->columns;
  g_autoptr (GString) spoken = g_string_new (NULL);
  guint column = 0;

  self->indent = report->klass->get_indent != NULL ? report->klass->get_indent (report, item) : 0;
  self->is_exception = sv_report_is_exception (report, item);
  self->sorted_column = sorted_column;
  self->share = share;
  sv_report_append_remark (report, item, g_string_truncate (self->remark, 0));
  for (; column < SV_MAX_COLUMNS && columns[column].title != NULL; column++) {
    GString *cell = g_string_truncate (self->cells[column], 0);

    if (column == 0 && self->indent > MAX_INDENT)
      g_string_printf (cell, "[%u] ", self->indent + 1);
    sv_report_append_cell (report, item, column, cell);
    if (column == 0)
      g_string_printf (spoken, "%s%s%s", cell->str, self->remark->len > 0 ? " " : "", self->remark->str);
    else
      g_string_append_printf (spoken, "; %s %s", columns[column].title, cell->str);
  }
  self->n_columns = column;
  sv_widget_set_accessible_name (self, spoken->str);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Returns the width that it took. */
static int
draw_text (GtkSnapshot *snapshot, PangoLayout *layout, const GString *text, int x, int room, GdkRGBA color)
{
  int width;

  pango_layout_set_text (layout, text->str, (int) text->len);
  pango_layout_set_width (layout, MAX (room, 0) * PANGO_SCALE);
  pango_layout_get_pixel_size (layout, &width, NULL);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT ((float) x, ROW_PADDING));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
  return width;
}

static GdkRGBA
fade (GdkRGBA color, float alpha)
{
  color.alpha *= alpha;
  return color;
}

static void
draw_bar (GtkWidget *widget, GtkSnapshot *snapshot, int x, double share, GdkRGBA ink)
{
  int top = (gtk_widget_get_height (widget) - BAR_HEIGHT) / 2;
  graphene_rect_t box = GRAPHENE_RECT_INIT ((float) x, (float) top, BAR_WIDTH, BAR_HEIGHT);
  GdkRGBA track = fade (ink, 0.08F), accent = ink;
  GskRoundedRect outline;

  gtk_style_context_lookup_color (gtk_widget_get_style_context (widget), "accent_bg_color", &accent);
  gtk_snapshot_push_rounded_clip (snapshot,
                                  gsk_rounded_rect_init_from_rect (&outline, &box, BAR_HEIGHT / 2.0F));
  gtk_snapshot_append_color (snapshot, &track, &box);
  box.size.width = (float) (share > 0 ? MAX ((int) (share * BAR_WIDTH), 2) : 0);
  gtk_snapshot_append_color (snapshot, &accent, &box);
  gtk_snapshot_pop (snapshot);
}

static void
sv_report_row_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  SvReportRow *self = SV_REPORT_ROW (widget);
  GtkStyleContext *style = gtk_widget_get_style_context (widget);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  int column_width = sv_report_measure_column (widget), right = gtk_widget_get_width (widget);
  int left = CELL_PADDING + INDENT * (int) MIN (self->indent, MAX_INDENT);
  GdkRGBA ink, name_ink;

  gtk_style_context_get_color (style, &ink);
  if (!self->is_exception || !gtk_style_context_lookup_color (style, "error_color", &name_ink))
    name_ink = ink;
  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_auto_dir (layout, FALSE);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_alignment (layout, PANGO_ALIGN_RIGHT);
  for (guint column = self->n_columns; column-- > 1;) {
    const GString *cell = self->cells[column];
    gboolean is_nothing = g_str_equal (cell->str, "0") || g_str_equal (cell->str, "–");

    right -= column_width;
    draw_text (snapshot, layout, cell, right, column_width - CELL_PADDING,
               fade (ink, is_nothing                      ? DIM / 2
                          : column == self->sorted_column ? 1
                                                          : DIM + 0.2F));
  }
  if (self->share >= 0 && right - left >= BAR_WIDTH + MIN_WIDTH_BESIDE_BAR) {
    draw_bar (widget, snapshot, right - BAR_WIDTH, self->share, ink);
    right -= BAR_WIDTH + CELL_PADDING;
  }
  pango_layout_set_alignment (layout, PANGO_ALIGN_LEFT);
  pango_layout_set_attributes (layout, NULL);
  if (self->cells[0]->len > 0)
    left += draw_text (snapshot, layout, self->cells[0], left, right - left, name_ink) + REMARK_GAP;
  if (self->remark->len > 0 && right - left >= MIN_REMARK_WIDTH)
    draw_text (snapshot, layout, self->remark, left, right - left, fade (ink, DIM));
}

static void
sv_report_row_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                       int *natural, int *minimum_baseline, int *natural_baseline)
{
  PangoFontMetrics *metrics = get_metrics (widget);
  int line =
      PANGO_PIXELS_CEIL (pango_font_metrics_get_ascent (metrics) + pango_font_metrics_get_descent (metrics));

  *minimum = *natural = orientation == GTK_ORIENTATION_VERTICAL ? line + 2 * ROW_PADDING : 0;
  pango_font_metrics_unref (metrics);
}

static void
sv_report_row_finalize (GObject *object)
{
  SvReportRow *self = SV_REPORT_ROW (object);

  for (guint column = 0; column < SV_MAX_COLUMNS; column++)
    g_string_free (self->cells[column], TRUE);
  g_string_free (self->remark, TRUE);
  G_OBJECT_CLASS (sv_report_row_parent_class)->finalize (object);
}

static void
sv_report_row_class_init (SvReportRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = sv_report_row_finalize;
  GTK_WIDGET_CLASS (klass)->snapshot = sv_report_row_snapshot;
  GTK_WIDGET_CLASS (klass)->measure = sv_report_row_measure;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_ROW);
}

static void
sv_report_row_init (SvReportRow *self)
{
  for (guint column = 0; column < SV_MAX_COLUMNS; column++)
    self->cells[column] = g_string_new (NULL);
  self->remark = g_string_new (NULL);
  self->share = -1;
}
