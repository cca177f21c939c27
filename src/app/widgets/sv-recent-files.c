#include "sv-recent-files.h"

#include "sv-text.h"
#include "sv-widgets.h"

/* A file chooser lists exports under this program's name too. */
#define GROUP "seqview-traces"
#define MAX_SHOWN 5
#define MAX_EXAMINED 30
#define MAX_NAME_CHARS 200

struct _SvRecentFiles {
  GtkBox parent_instance;
  GtkWidget *heading;
  GtkListBox *list;
  GCancellable *looking;
};

G_DEFINE_FINAL_TYPE (SvRecentFiles, sv_recent_files, GTK_TYPE_BOX)

void
sv_recent_files_add (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autofree char *uri = g_file_get_uri (file), *type = g_content_type_guess (path, NULL, 0, NULL);
  /* GTK 4.8 drops the groups if the first byte of the pointer to the first is 0, so its address is odd. */
  _Alignas(2) char shifted_group[] = " " GROUP;
  char *groups[] = { shifted_group + 1, NULL };

  /* A descriptor's name means another file to the next process. */
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR) && !g_str_has_prefix (path, "/dev/fd/") &&
      !g_str_equal (path, "/dev/stdin"))
    gtk_recent_manager_add_full (
        gtk_recent_manager_get_default (), uri,
        &(GtkRecentData){
            .mime_type = type, .app_name = "seqview", .app_exec = "seqview %f", .groups = groups });
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

static GtkLabel *
make_label (const char *path, const char *css_class)
{
  g_autofree char *valid = g_filename_display_name (path);
  g_autofree char *text = sv_text_to_display (sv_text (valid), MAX_NAME_CHARS);
  GtkLabel *label = sv_label_new (text, css_class);

  gtk_label_set_ellipsize (label, PANGO_ELLIPSIZE_MIDDLE);
  return label;
}

static GtkWidget *
make_row (const char *path)
{
  g_autofree char *name = g_path_get_basename (path), *folder = g_path_get_dirname (path);
  GtkLabel *name_label = make_label (name, NULL), *folder_label = make_label (folder, "note");
  g_autofree char *spoken =
      g_strdup_printf ("Open %s in %s", gtk_label_get_text (name_label), gtk_label_get_text (folder_label));
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "spacing", 12, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);

  g_object_set (folder_label, "hexpand", TRUE, "xalign", 1.0, NULL);
  gtk_box_append (box, GTK_WIDGET (name_label));
  gtk_box_append (box, GTK_WIDGET (folder_label));
  gtk_actionable_set_action_target_value (GTK_ACTIONABLE (row), g_variant_new_bytestring (path));
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-file");
  sv_widget_set_accessible_name (row, spoken);
  return row;
}

/* In a thread, since a file may be on a server that does not answer. */
static void
keep_existing (GTask *task, gpointer source, gpointer paths, GCancellable *unused)
{
  g_autoptr (GStrvBuilder) existing = g_strv_builder_new ();
  guint count = 0;

  for (char **path = paths; *path != NULL && count < MAX_SHOWN; path++) {
    if (g_file_test (*path, G_FILE_TEST_IS_REGULAR)) {
      g_strv_builder_add (existing, *path);
      count++;
    }
  }
  g_task_return_pointer (task, g_strv_builder_end (existing), (GDestroyNotify) g_strfreev);
}

static void
show_rows (GObject *source, GAsyncResult *result, gpointer widget)
{
  g_auto (GStrv) paths = g_task_propagate_pointer (G_TASK (result), NULL);
  SvRecentFiles *self = widget;

  if (paths == NULL)
    return;
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL;)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  for (char **path = paths; *path != NULL; path++)
    gtk_list_box_append (self->list, make_row (*path));
  gtk_widget_set_visible (self->heading, paths[0] != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->list), paths[0] != NULL);
}

static void
update (SvRecentFiles *self)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autoptr (GTask) task = NULL;
  guint count = 0;
  GList *items;

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  items = g_list_sort (gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), compare_ages);
  for (GList *item = items; item != NULL && count < MAX_EXAMINED; item = item->next) {
    g_autofree char *path = g_filename_from_uri (gtk_recent_info_get_uri (item->data), NULL, NULL);

    if (path != NULL && gtk_recent_info_has_group (item->data, GROUP)) {
      g_strv_builder_add (paths, path);
      count++;
    }
  }
  g_list_free_full (items, (GDestroyNotify) gtk_recent_info_unref);
  g_cancellable_cancel (self->looking);
  g_clear_object (&self->looking);
  task = g_task_new (NULL, self->looking = g_cancellable_new (), show_rows, self);
  g_task_set_task_data (task, g_strv_builder_end (paths), (GDestroyNotify) g_strfreev);
  g_task_run_in_thread (task, keep_existing);
}

static void
sv_recent_files_dispose (GObject *object)
{
  g_cancellable_cancel (SV_RECENT_FILES (object)->looking);
  g_clear_object (&SV_RECENT_FILES (object)->looking);
  G_OBJECT_CLASS (sv_recent_files_parent_class)->dispose (object);
}

static void
sv_recent_files_class_init (SvRecentFilesClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = sv_recent_files_dispose;
}

static void
sv_recent_files_init (SvRecentFiles *self)
{
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 8, NULL);
  self->heading = GTK_WIDGET (sv_label_new ("Recent Files", "heading"));
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "visible", FALSE, NULL);
  gtk_widget_set_visible (self->heading, FALSE);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "boxed-list");
  gtk_widget_add_css_class (GTK_WIDGET (self), "recent-files");
  gtk_box_append (GTK_BOX (self), self->heading);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->list));
  g_signal_connect (self, "map", G_CALLBACK (update), NULL);
  sv_watch (gtk_recent_manager_get_default (), "changed", update, self);
}
