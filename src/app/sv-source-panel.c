#include "sv-source-panel.h"

#include "sv-widgets.h"

#define MAX_NAME_CHARS 200
#define REFRESH_MS 250

struct _SvSourcePanel {
  GtkBox parent_instance;
  GtkListView *view;

  SvSources *sources;
  GPtrArray *shown;
  SvCountedList *list;
  guint refresh_timer;
};

G_DEFINE_FINAL_TYPE (SvSourcePanel, sv_source_panel, GTK_TYPE_BOX)

static GtkWidget *
make_row (gpointer panel)
{
  GtkGrid *row = g_object_new (GTK_TYPE_GRID, "column-spacing", 8, NULL);
  GtkWidget *dot = g_object_new (ADW_TYPE_BIN, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_widget_add_css_class (dot, "status-dot");
  gtk_grid_attach (row, dot, 0, 0, 1, 1);
  for (int line = 0; line < 2; line++) {
    GtkLabel *label = sv_label_new ("", line == 0 ? NULL : "note");

    gtk_label_set_ellipsize (label, PANGO_ELLIPSIZE_END);
    gtk_grid_attach (row, GTK_WIDGET (label), 1, line, 1, 1);
  }
  return GTK_WIDGET (row);
}

static void
fill_row (GtkWidget *row, guint position, gpointer panel)
{
  const SvSource *source = g_ptr_array_index (SV_SOURCE_PANEL (panel)->shown, position);
  GtkWidget *dot = gtk_grid_get_child_at (GTK_GRID (row), 0, 0);
  g_autofree char *name = sv_text_to_display (sv_text (source->name), MAX_NAME_CHARS);
  g_autoptr (GString) details = g_string_new (NULL);

  if (source->n_lost > 0) {
    sv_append_count (details, source->n_lost);
    g_string_append (details, " lost · ");
  }
  sv_append_counted (details, source->n_events, "event");
  if (source->pid != 0)
    sv_append_int (g_string_append (details, " · pid "), source->pid);
  else if (source->format != NULL)
    g_string_append_printf (details, " · %s", source->format);

  sv_widget_set_css_class (dot, "connected", source->n_connections > 0);
  sv_widget_set_css_class (dot, "lossy", source->n_lost > 0);
  gtk_widget_set_tooltip_text (dot, source->n_connections > 0 ? "Connected" : "Not connected");
  sv_label_update (GTK_LABEL (gtk_grid_get_child_at (GTK_GRID (row), 1, 0)), name);
  sv_label_update (GTK_LABEL (gtk_grid_get_child_at (GTK_GRID (row), 1, 1)), details->str);
}

static gboolean
refresh (gpointer panel)
{
  SvSourcePanel *self = panel;

  self->refresh_timer = 0;
  g_ptr_array_set_size (self->shown, 0);
  for (guint32 i = 0, count = sv_sources_get_count (self->sources); i < count; i++) {
    SvSource *source = sv_sources_get (self->sources, i);

    if (source->n_events > 0 || source->n_connections > 0)
      g_ptr_array_add (self->shown, source);
  }
  sv_counted_list_set_count (self->list, self->shown->len);
  sv_counted_list_refresh (self->list);
  gtk_widget_set_visible (GTK_WIDGET (self), self->shown->len > 0);
  return G_SOURCE_REMOVE;
}

static void
queue_refresh (SvSourcePanel *self)
{
  if (self->refresh_timer == 0)
    self->refresh_timer = g_timeout_add (REFRESH_MS, refresh, self);
}

void
sv_source_panel_set_document (SvSourcePanel *self, SvDocument *document)
{
  self->sources = sv_sources_ref (sv_collector_get_sources (sv_document_get_collector (document)));
  sv_watch (document, "changed", queue_refresh, self);
  refresh (self);
}

static void
sv_source_panel_dispose (GObject *object)
{
  SvSourcePanel *self = SV_SOURCE_PANEL (object);

  g_clear_handle_id (&self->refresh_timer, g_source_remove);
  g_clear_pointer (&self->shown, g_ptr_array_unref);
  g_clear_pointer (&self->sources, sv_sources_unref);
  G_OBJECT_CLASS (sv_source_panel_parent_class)->dispose (object);
}

static void
sv_source_panel_class_init (SvSourcePanelClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = sv_source_panel_dispose;
  gtk_widget_class_set_template_from_resource (GTK_WIDGET_CLASS (klass), SV_RESOURCE ("source-panel.ui"));
  gtk_widget_class_bind_template_child (GTK_WIDGET_CLASS (klass), SvSourcePanel, view);
}

static void
sv_source_panel_init (SvSourcePanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->shown = g_ptr_array_new ();
  self->list = sv_counted_list_attach (self->view, make_row, fill_row, self);
}
