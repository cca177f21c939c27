/* Opening, saving, exporting, and asking before events would be thrown away. */
#include "sv-contents-view.h"
#include "sv-json.h"
#include "sv-window-private.h"
#include "sv-window-spool.h"

typedef struct {
  SvWindow *window;
  SvChosen chosen;
  gconstpointer data;
} Choice;

static char **
list_paths (SvWindow *self, GListModel *files)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  for (guint i = 0; i < g_list_model_get_n_items (files); i++) {
    g_autoptr (GFile) file = g_list_model_get_item (files, i);

    if (g_file_peek_path (file) != NULL)
      g_strv_builder_add (paths, g_file_peek_path (file));
    else
      sv_window_tell (self, "Only files on this machine can be used");
  }
  return g_strv_builder_end (paths);
}

static void
on_chooser_response (GtkNativeDialog *dialog, int response, Choice *choice)
{
  SvWindow *self = choice->window;
  g_autoptr (GListModel) files = gtk_file_chooser_get_files (GTK_FILE_CHOOSER (dialog));
  g_auto (GStrv) paths = response == GTK_RESPONSE_ACCEPT ? list_paths (self, files) : NULL;

  if (paths != NULL && paths[0] != NULL)
    choice->chosen (self, paths, choice->data);
  g_clear_object (&self->chooser);
}

void
sv_window_choose (SvWindow *self, const char *title, const char *name, SvChosen chosen, gconstpointer data)
{
  if (self->chooser != NULL || (name != NULL && !sv_window_check_idle (self)))
    return;
  self->chooser = gtk_file_chooser_native_new (
      title, GTK_WINDOW (self), name != NULL ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN,
      NULL, NULL);
  if (name != NULL)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (self->chooser), name);
  else
    gtk_file_chooser_set_select_multiple (GTK_FILE_CHOOSER (self->chooser), TRUE);
  g_signal_connect_data (self->chooser, "response", G_CALLBACK (on_chooser_response),
                         g_memdup2 (&(Choice){ self, chosen, data }, sizeof (Choice)),
                         (GClosureNotify) (GCallback) g_free, 0);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (self->chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}

char *
sv_window_suggest_name (SvWindow *self, const char *extension)
{
  const char *name = sv_window_get_name (self);
  g_autofree char *stem = g_strdelimit (g_strdup (name != NULL ? name : "events"), "/", '-');
  char *dot = self->title == NULL ? strchr (stem + 1, '.') : NULL;

  if (dot != NULL)
    *dot = '\0';
  return g_strconcat (stem, ".", extension, NULL);
}

static void
tell_written (SvWindow *self, const char *verb, const SvExport *export)
{
  g_autofree char *name = g_filename_display_basename (export->path),
                  *text = g_strconcat (verb, " ", name, NULL);
  g_autoptr (GString) notes = g_string_new (NULL);

  for (guint i = 0; i < export->notes->len; i++)
    g_string_append_printf (notes, "%sNote: %s.", i > 0 ? "\n\n" : "", (char *) export->notes->pdata[i]);
  if (notes->len > 0)
    sv_window_alert (self, text, notes->str);
  else
    sv_window_tell (self, text);
}

static void
merge_files (SvWindow *self, char **paths, gconstpointer unused)
{
  sv_session_set_following (self->session, FALSE);
  sv_window_read (self, (const char *const *) paths, SV_READ_LIVE);
}

static gboolean
is_empty (SvWindow *self)
{
  g_autoptr (SvSnapshot) snapshot = sv_document_get_snapshot (sv_window_get_document (self));

  return sv_snapshot_get_n_events (snapshot) == 0;
}

/* A large capture opens at once only in a document that has it alone. */
static gboolean
needs_own_window (SvWindow *self, char **paths)
{
  return paths[1] == NULL && sv_document_would_read_slowly (sv_window_get_document (self), paths[0]);
}

static void
open_files (SvWindow *self, char **paths, gconstpointer unused)
{
  g_autoptr (SvDocument) document =
      !is_empty (self) || needs_own_window (self, paths) ? sv_document_new (self->unit) : NULL;

  merge_files (document != NULL ? sv_window_open_another (self, document) : self, paths, NULL);
}

static gboolean
on_drop (SvWindow *self, const GValue *value)
{
  g_autoptr (GListStore) files = g_list_store_new (G_TYPE_FILE);
  g_auto (GStrv) paths = NULL;

  for (GSList *file = g_value_get_boxed (value); file != NULL; file = file->next)
    g_list_store_append (files, file->data);
  paths = list_paths (self, G_LIST_MODEL (files));
  if (paths[0] != NULL)
    (is_empty (self) ? open_files : merge_files) (self, paths, NULL);
  return paths[0] != NULL;
}

typedef struct {
  SvJob job;
  SvDocument *document;
  gboolean is_closing;
} SaveJob;

static const SvExportFormat *
find_save_format (const char *path)
{
  g_autofree char *name = g_ascii_strdown (path, -1);
  gboolean is_records = g_str_has_suffix (name, ".jsonl") || g_str_has_suffix (name, ".ndjson") ||
                        g_str_has_suffix (name, ".json");

  return sv_export_find_format (is_records ? "jsonl" : "seqv", NULL);
}

/* Everything that has arrived, whatever is filtered or paused. */
static gboolean
run_save (SvJob *job, GError **error)
{
  SaveJob *save = (SaveJob *) job;
  const SvExportFormat *format = find_save_format (job->export.path);
  g_autoptr (SvViewSpec) everything = sv_view_spec_new ();
  g_autoptr (SvOutput) output = sv_output_new (job->export.path, format->file_mode, error);
  g_autoptr (SvSnapshot) snapshot = NULL;

  /* Listening cannot be taken up again, so it stops only once the file is open. */
  if (output == NULL)
    return FALSE;
  snapshot =
      save->is_closing ? sv_document_drain (save->document) : sv_document_get_snapshot (save->document);
  everything->order = SV_ORDER_ARRIVAL;
  sv_rows_unref (job->export.rows);
  job->export.rows = sv_rows_new (snapshot, everything, NULL, NULL);
  if (format->write (&job->export, output, error) && sv_output_commit (output, error))
    return TRUE;
  if (save->is_closing)
    g_prefix_error (error, "The events are still in the window, but it has stopped listening.\n\n");
  return FALSE;
}

static void
on_saved (SvJob *job, SvWindow *self)
{
  sv_document_mark_saved (sv_window_get_document (self), sv_rows_get_snapshot (job->export.rows));
  g_free (self->save_path);
  self->save_path = g_strdup (job->export.path);
  sv_window_update_heading (self);
  if (((SaveJob *) job)->is_closing)
    gtk_window_close (GTK_WINDOW (self));
  else
    tell_written (self, "Saved", &job->export);
}

static void
save_to (SvWindow *self, char **paths, gconstpointer is_closing)
{
  SaveJob job = { { .activity = "Saving", .run = run_save, .succeeded = on_saved },
                  sv_window_get_document (self),
                  is_closing != NULL };

  sv_window_start_job (self, g_memdup2 (&job, sizeof job), paths[0]);
}

static void
save (SvWindow *self, gboolean must_ask, gboolean is_closing)
{
  g_autofree char *name = sv_window_suggest_name (self, "seqv");

  if (self->save_path != NULL && !must_ask)
    save_to (self, &self->save_path, GINT_TO_POINTER (is_closing));
  else
    sv_window_choose (self, "Save All Events", name, save_to, GINT_TO_POINTER (is_closing));
}

typedef struct {
  SvJob job;
  const SvExportFormat *format;
} ExportJob;

static gboolean
run_export (SvJob *job, GError **error)
{
  return sv_export_run (&job->export, ((ExportJob *) job)->format, error);
}

static void
on_exported (SvJob *job, SvWindow *self)
{
  tell_written (self, "Exported", &job->export);
}

static void
export_to (SvWindow *self, char **paths, gconstpointer format)
{
  const SvExportFormat *typed = sv_export_find_format (paths[0], NULL);
  ExportJob job = { { .activity = "Exporting", .run = run_export, .succeeded = on_exported },
                    typed != NULL ? typed : format };

  sv_window_start_job (self, g_memdup2 (&job, sizeof job), paths[0]);
}

typedef struct {
  SvJob job;
  SvEventId event;
} ContentsJob;

static gboolean
run_save_contents (SvJob *job, GError **error)
{
  g_autoptr (SvOutput) output = sv_output_new (job->export.path, 0600, error);
  g_autoptr (GBytes) bytes = NULL;
  SvEvent event;

  if (output == NULL)
    return FALSE;
  sv_snapshot_get_event (sv_rows_get_snapshot (job->export.rows), ((ContentsJob *) job)->event, &event);
  bytes = sv_contents_to_bytes (event.contents);
  sv_text_append (sv_output_get_buffer (output),
                  (SvText){ g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes) });
  return sv_output_commit (output, error);
}

static void
on_contents_saved (SvJob *job, SvWindow *self)
{
  tell_written (self, "Saved", &job->export);
}

static void
save_contents_to (SvWindow *self, char **paths, gconstpointer unused)
{
  ContentsJob job = { { .activity = "Saving", .run = run_save_contents, .succeeded = on_contents_saved },
                      sv_session_get_selected (self->session) };

  if (job.event != SV_NO_EVENT)
    sv_window_start_job (self, g_memdup2 (&job, sizeof job), paths[0]);
}

static void
ask_about_unsaved (SvWindow *self, const char *heading, const char *discard_label, gboolean offers_save,
                   GCallback on_response)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (adw_message_dialog_new (
      GTK_WINDOW (self), heading,
      "Some events were received live and are in no file. They cannot be brought back."));

  adw_message_dialog_add_responses (dialog, "cancel", "_Cancel", "discard", discard_label, NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  if (offers_save) {
    adw_message_dialog_add_response (dialog, "save", "_Save…");
    adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  }
  adw_message_dialog_set_default_response (dialog, offers_save ? "save" : "cancel");
  adw_message_dialog_set_close_response (dialog, "cancel");
  sv_watch (dialog, "response", on_response, self);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_close_response (SvWindow *self, const char *response, GtkWindow *dialog)
{
  /* The dialog outlives this call, and the window may not. */
  gtk_window_set_transient_for (dialog, NULL);
  self->may_discard = g_str_equal (response, "discard");
  if (self->may_discard)
    gtk_window_close (GTK_WINDOW (self));
  else if (g_str_equal (response, "save"))
    save (self, FALSE, TRUE);
}

static gboolean
is_last_on_document (SvWindow *self)
{
  for (GList *other = gtk_application_get_windows (gtk_window_get_application (GTK_WINDOW (self)));
       other != NULL; other = other->next)
    if (other->data != self && SV_IS_WINDOW (other->data) &&
        sv_window_get_document (other->data) == sv_window_get_document (self))
      return FALSE;
  return TRUE;
}

gboolean
sv_window_close_request (GtkWindow *window)
{
  SvWindow *self = SV_WINDOW (window);

  if (!sv_window_check_idle (self))
    return GDK_EVENT_STOP;
  if (!is_last_on_document (self))
    return GDK_EVENT_PROPAGATE;
  if (self->may_discard || !sv_document_has_unsaved_events (sv_window_get_document (self))) {
    if (self->may_discard)
      sv_document_discard (sv_window_get_document (self));
    /* A document that no window shows must not go on taking events, whoever may still hold it. */
    sv_collector_cancel_loading (sv_document_get_collector (sv_window_get_document (self)));
    sv_window_stop_listening (self);
    return GDK_EVENT_PROPAGATE;
  }
  ask_about_unsaved (self, "Save Before Closing?", "_Discard", TRUE, G_CALLBACK (on_close_response));
  return GDK_EVENT_STOP;
}

static void
on_clear_response (SvWindow *self, const char *response)
{
  if (!g_str_equal (response, "discard"))
    return;
  g_object_set_data (G_OBJECT (sv_window_get_document (self)), SV_DOCUMENT_NAME, NULL);
  sv_document_clear (sv_window_get_document (self));
  sv_session_set_following (self->session, sv_session_is_live (self->session));
}

/* Saving to the old file after a clear, from any window, would wipe the events that it holds. */
static void
forget_path_if_cleared (SvWindow *self)
{
  const SvTable *table = sv_snapshot_get_table (
      sv_snapshot_get_recorded (sv_rows_get_snapshot (sv_session_get_rows (self->session))));

  if (table != self->saved_table)
    g_clear_pointer (&self->save_path, g_free);
  self->saved_table = table;
}

static void
clear_action (GSimpleAction *action, GVariant *unused, gpointer self)
{
  if (sv_document_has_unsaved_events (sv_window_get_document (self)))
    ask_about_unsaved (self, "Clear All Events?", "C_lear", FALSE, G_CALLBACK (on_clear_response));
  else
    on_clear_response (self, "discard");
}

static void
open_action (GSimpleAction *action, GVariant *unused, gpointer self)
{
  sv_window_choose (self, "Open", NULL, open_files, NULL);
}

static void
merge_action (GSimpleAction *action, GVariant *unused, gpointer self)
{
  sv_window_choose (self, "Merge into This Diagram", NULL, merge_files, NULL);
}

static void
save_action (GSimpleAction *action, GVariant *unused, gpointer self)
{
  save (self, g_str_equal (g_action_get_name (G_ACTION (action)), "save-as"), FALSE);
}

static void
export_action (GSimpleAction *action, GVariant *extension, gpointer self)
{
  const SvExportFormat *format = sv_export_find_format (g_variant_get_string (extension, NULL), NULL);
  g_autofree char *name = sv_window_suggest_name (self, format->extension);

  sv_window_choose (self, "Export What Is Shown", name, export_to, format);
}

static void
save_contents_action (GSimpleAction *action, GVariant *unused, gpointer window)
{
  SvWindow *self = window;
  SvEventId selected = sv_session_get_selected (self->session);
  g_autofree char *name = NULL;
  SvEvent event;

  sv_snapshot_get_event (sv_rows_get_snapshot (sv_session_get_rows (self->session)), selected, &event);
  name = g_strdup_printf ("event-%" G_GUINT64_FORMAT ".%s", selected,
                          sv_json_is_string (event.contents) ? "txt" : "json");
  sv_window_choose (self, "Save Contents", name, save_contents_to, NULL);
}

static void
print_action (GSimpleAction *action, GVariant *unused, gpointer self)
{
  sv_window_print (self);
}

static GMenuModel *
make_export_menu (void)
{
  g_autoptr (GMenu) rest = g_menu_new ();
  GMenu *menu = g_menu_new ();

  for (const SvExportFormat *format = sv_export_list_formats (); format->extension != NULL; format++) {
    g_autofree char *label = g_strconcat (format->description, "…", NULL);
    g_autofree char *action = g_strconcat ("win.export::", format->extension, NULL);

    g_menu_append (menu, label, action);
  }
  g_menu_append (rest, "_Print…", "win.print");
  g_menu_append_section (menu, NULL, G_MENU_MODEL (rest));
  return G_MENU_MODEL (menu);
}

void
sv_window_init_files (SvWindow *self)
{
  static const GActionEntry actions[] = {
    { "open", open_action },    { "merge", merge_action },        { "save", save_action },
    { "save-as", save_action }, { "export", export_action, "s" }, { "save-contents", save_contents_action },
    { "print", print_action },  { "clear", clear_action },
  };
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  g_autoptr (GMenuModel) menu = make_export_menu ();

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  gtk_menu_button_set_menu_model (self->export_button, menu);
  sv_watch (drop, "drop", on_drop, self);
  gtk_widget_add_controller (GTK_WIDGET (self->toasts), GTK_EVENT_CONTROLLER (drop));
  sv_watch (self->session, "rows-changed", forget_path_if_cleared, self);
}
