#include "sv-source-panel.h"

#include "sv-category-list.h"
#include "sv-steering-dialog.h"
#include "sv-widgets.h"

#define MAX_NAME_CHARS 200
#define REFRESH_MS 250

struct _SvSourcePanel {
  GtkBox parent_instance;
  GtkListView *view;
  GtkWidget *category_section;
  SvCategoryList *categories;

  SvDocument *document;
  GPtrArray *shown;
  GHashTable *steerable; /* SvSource -> SvSourceState */
  SvCountedList *list;
  guint refresh_timer;
};

G_DEFINE_FINAL_TYPE (SvSourcePanel, sv_source_panel, GTK_TYPE_BOX)

static void
steer (SvSourcePanel *self, const SvSource *source)
{
  if (g_hash_table_contains (self->steerable, source))
    sv_steering_dialog_present (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), self->document, source);
  else
    gtk_widget_activate_action (GTK_WIDGET (self), "win.tell", "s",
                                source->n_connections > 0
                                    ? "This source only sends records, and cannot be steered"
                                    : "Only a connected program can be steered");
}

static void
on_button_clicked (SvSourcePanel *self, GtkButton *button)
{
  steer (self, g_object_get_data (G_OBJECT (button), "source"));
}

static void
on_activate (SvSourcePanel *self, guint position)
{
  steer (self, g_ptr_array_index (self->shown, position));
}

static void
on_category_switched (SvSourcePanel *self, const char *text)
{
  gtk_widget_activate_action (GTK_WIDGET (self), "win.tell", "s", text);
}

static GtkWidget *
make_button (SvSourcePanel *self)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "emblem-system-symbolic", "tooltip-text",
                                    "Steer This Program", "valign", GTK_ALIGN_CENTER, "can-focus", FALSE,
                                    "has-frame", FALSE, NULL);

  gtk_widget_add_css_class (button, "small");
  sv_watch (button, "clicked", on_button_clicked, self);
  return button;
}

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
    gtk_widget_set_hexpand (GTK_WIDGET (label), TRUE);
    gtk_grid_attach (row, GTK_WIDGET (label), 1, line, 1, 1);
  }
  gtk_grid_attach (row, make_button (panel), 2, 0, 1, 2);
  return GTK_WIDGET (row);
}

static void
fill_row (GtkWidget *row, guint position, gpointer panel)
{
  const SvSource *source = g_ptr_array_index (SV_SOURCE_PANEL (panel)->shown, position);
  const SvSourceState *state = g_hash_table_lookup (SV_SOURCE_PANEL (panel)->steerable, source);
  GtkWidget *dot = gtk_grid_get_child_at (GTK_GRID (row), 0, 0);
  GtkWidget *button = gtk_grid_get_child_at (GTK_GRID (row), 2, 0);
  g_autofree char *name = sv_text_to_display (sv_text (source->name), MAX_NAME_CHARS);
  g_autoptr (GString) details = g_string_new (NULL);

  if (source->n_lost > 0) {
    sv_append_count (details, source->n_lost);
    g_string_append (details, " lost · ");
  }
  if (state != NULL && state->detail != SV_UNKNOWN_DETAIL && state->detail < SV_MAX_DETAIL)
    g_string_append_printf (details, "detail %d · ", state->detail);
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
  gtk_widget_set_tooltip_text (gtk_grid_get_child_at (GTK_GRID (row), 1, 1), details->str);

  gtk_widget_set_visible (button, state != NULL);
  if (g_object_get_data (G_OBJECT (button), "source") != source) {
    g_autofree char *button_name = g_strconcat ("Steer ", name, NULL);

    g_object_set_data (G_OBJECT (button), "source", (gpointer) source);
    sv_widget_set_accessible_name (button, button_name);
  }
}

static void
find_steerable (SvSourcePanel *self)
{
  g_autoptr (GPtrArray) states = sv_collector_list_connected (sv_document_get_collector (self->document));

  g_hash_table_remove_all (self->steerable);
  for (guint i = 0; i < states->len; i++) {
    SvSourceState *state = g_ptr_array_index (states, i);

    if (state->is_steerable)
      g_hash_table_insert (self->steerable, (gpointer) state->source, sv_source_state_ref (state));
  }
}

static gboolean
refresh (gpointer panel)
{
  SvSourcePanel *self = panel;
  SvSources *sources = sv_collector_get_sources (sv_document_get_collector (self->document));

  self->refresh_timer = 0;
  find_steerable (self);
  g_ptr_array_set_size (self->shown, 0);
  for (guint32 i = 0, count = sv_sources_get_count (sources); i < count; i++) {
    SvSource *source = sv_sources_get (sources, i);

    if (source->n_events > 0 || source->n_connections > 0)
      g_ptr_array_add (self->shown, source);
  }
  sv_counted_list_set_count (self->list, self->shown->len);
  sv_counted_list_refresh (self->list);
  gtk_widget_set_visible (self->category_section, sv_category_list_refresh (self->categories) > 0);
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
  self->document = g_object_ref (document);
  sv_category_list_set_scope (self->categories, document, NULL);
  sv_watch (document, "changed", queue_refresh, self);
  refresh (self);
}

static void
sv_source_panel_dispose (GObject *object)
{
  SvSourcePanel *self = SV_SOURCE_PANEL (object);

  g_clear_handle_id (&self->refresh_timer, g_source_remove);
  g_clear_pointer (&self->shown, g_ptr_array_unref);
  g_clear_pointer (&self->steerable, g_hash_table_unref);
  g_clear_object (&self->document);
  G_OBJECT_CLASS (sv_source_panel_parent_class)->dispose (object);
}

static void
sv_source_panel_class_init (SvSourcePanelClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = sv_source_panel_dispose;
  g_type_ensure (SV_TYPE_CATEGORY_LIST);
  gtk_widget_class_set_template_from_resource (GTK_WIDGET_CLASS (klass), SV_RESOURCE ("source-panel.ui"));
  gtk_widget_class_bind_template_child (GTK_WIDGET_CLASS (klass), SvSourcePanel, view);
  gtk_widget_class_bind_template_child (GTK_WIDGET_CLASS (klass), SvSourcePanel, category_section);
  gtk_widget_class_bind_template_child (GTK_WIDGET_CLASS (klass), SvSourcePanel, categories);
}

static void
sv_source_panel_init (SvSourcePanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->shown = g_ptr_array_new ();
  self->steerable = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) sv_source_state_unref);
  self->list = sv_counted_list_attach (self->view, make_row, fill_row, self);
  sv_watch (self->view, "activate", on_activate, self);
  sv_watch (self->categories, "switched", on_category_switched, self);
}
