#include "sv-window.h"

#include "sv-actor-panel.h"
#include "sv-analysis-actions.h"
#include "sv-bookmark-panel.h"
#include "sv-cause-view.h"
#include "sv-compare-actions.h"
#include "sv-compare-view.h"
#include "sv-copy-actions.h"
#include "sv-event-actions.h"
#include "sv-export-actions.h"
#include "sv-file-chooser.h"
#include "sv-filter-bar.h"
#include "sv-find-bar.h"
#include "sv-finding-parts.h"
#include "sv-focus-keeper.h"
#include "sv-help-window.h"
#include "sv-inspector.h"
#include "sv-lane-actions.h"
#include "sv-last-view.h"
#include "sv-log-actions.h"
#include "sv-map-panel.h"
#include "sv-merged-decoration.h"
#include "sv-notice-bar.h"
#include "sv-overview-strip.h"
#include "sv-panes.h"
#include "sv-placeholder.h"
#include "sv-preferences-dialog.h"
#include "sv-preferences.h"
#include "sv-print-actions.h"
#include "sv-recent-files.h"
#include "sv-save-actions.h"
#include "sv-source-panel.h"
#include "sv-spool-notices.h"
#include "sv-status-bar.h"
#include "sv-suggestions.h"
#include "sv-view-actions.h"
#include "sv-view-file-actions.h"
#include "sv-widgets.h"
#include "sv-window-settings.h"

#include <math.h>

#define ZOOM_STEP 1.2
#define LANE_STEP 1.2
#define MAX_TITLE_CHARS 600
#define MAX_NEW_RECENT_FILES 5

struct _SvWindow {
  AdwApplicationWindow parent_instance;
  AdwWindowTitle *heading;
  GtkWidget *live_controls, *body, *sidebar, *map, *statistics_button;
  GtkStack *side_pages;
  GtkAdjustment *detail;
  GtkMenuButton *export_button, *menu_button;
  SvActorPanel *actors;
  SvBookmarkPanel *bookmarks;
  SvSourcePanel *sources;
  SvNoticeBar *notices;
  SvOverviewStrip *overview;
  SvFilterBar *filter_bar;
  SvFindBar *find_bar;
  SvCanvas *canvas;
  SvPlaceholder *placeholder;
  SvInspector *inspector;
  SvRunPane *run_pane;
  SvStatusBar *status_bar;

  SvSession *session;
  SvActionContext context;
  SvSaveActions *saving;
  SvViewFileActions *view_files;
  SvLogActions *logs;
  SvSuggestions *suggestions;
  SvPanes *panes;
  SvHistory *history;
  SvLastView *last_view;
  SvWindowSettings *settings;
  GtkWidget *inspector_pane;
  SvCompareSession *compare; /* if set, the document holds its merged trace */
  SvCompareHost compare_host;
  SvRunner *runner;
  const char *token_file;
  SvReaderOptions reading;
  guint64 n_unreadable;
};

G_DEFINE_FINAL_TYPE (SvWindow, sv_window, ADW_TYPE_APPLICATION_WINDOW)

static SvDocument *
get_document (SvWindow *self)
{
  return sv_session_get_document (self->session);
}

SvSession *
sv_window_get_session (SvWindow *self)
{
  return self->session;
}

SvNotifier *
sv_window_get_notifier (SvWindow *self)
{
  return self->context.notifier;
}

SvRunner *
sv_window_get_runner (SvWindow *self)
{
  return self->runner;
}

SvDocument *
sv_window_make_document (SvWindow *self)
{
  return sv_document_new (&self->reading);
}

SvWindow *
sv_window_find (GtkApplication *application, SvDocument *document, SvWindow *except)
{
  for (GList *window = gtk_application_get_windows (application); window != NULL; window = window->next)
    if (window->data != except && SV_IS_WINDOW (window->data) &&
        (document == NULL || get_document (window->data) == document))
      return window->data;
  return NULL;
}

static void
update_heading (SvWindow *self)
{
  SvDocument *document = get_document (self);
  SvCollectorStatus status = sv_document_get_status (document);
  const char *name = sv_session_get_name (self->session);
  g_autofree char *title = sv_text_to_display (sv_text (name != NULL ? name : "seqview"), MAX_TITLE_CHARS);
  g_autoptr (GString) state = g_string_new (sv_session_is_paused (self->session) ? "Paused · " : "");

  if (sv_collector_get_addresses (sv_document_get_collector (document))[0] != NULL)
    g_string_append (state, "Listening · ");
  if (status.n_connections > 0) {
    sv_append_counted (state, status.n_connections, "program");
    g_string_append (state, " connected · ");
  }
  if (status.n_streams > 0)
    g_string_append (state, "Reading as it comes · ");
  if (sv_document_has_unsaved_events (document))
    g_string_append (state, "Not saved · ");
  g_string_truncate (state, state->len > 0 ? state->len - strlen (" · ") : 0);

  if (self->compare != NULL) {
    g_autofree char *words = sv_compare_session_describe (self->compare);

    g_string_assign (state, words);
    if (name == NULL) {
      g_free (title);
      title = sv_compare_session_dup_title (self->compare);
    }
  }
  if (g_strcmp0 (title, gtk_window_get_title (GTK_WINDOW (self))) != 0)
    gtk_window_set_title (GTK_WINDOW (self), title);
  adw_window_title_set_title (self->heading, title);
  adw_window_title_set_subtitle (self->heading, state->str);
  gtk_widget_set_visible (self->live_controls,
                          sv_session_is_live (self->session) || sv_session_is_paused (self->session));
}

/* Other problems wait in the status bar, but a file that gave nothing must not pass unnoticed. */
static void
tell_unreadable (SvWindow *self)
{
  SvDiagnostics *all = sv_collector_get_diagnostics (sv_session_get_collector (self->session));
  guint64 before = self->n_unreadable;
  g_autoptr (GPtrArray) diagnostics = NULL;
  g_autofree char *text = NULL;
  const GPtrArray *places;

  self->n_unreadable = sv_diagnostics_get_count (all, SV_DIAGNOSTIC_UNREADABLE);
  if (self->n_unreadable <= before || (diagnostics = sv_diagnostics_list (all))->len == 0)
    return;
  places = ((SvDiagnostic *) diagnostics->pdata[0])->places;
  text = sv_diagnostic_place_to_string (places->pdata[places->len - 1]);
  sv_notifier_tell (sv_window_get_notifier (self), text);
}

static void
on_rows_changed (SvWindow *self)
{
  update_heading (self);
  gtk_widget_set_sensitive (GTK_WIDGET (self->export_button),
                            sv_rows_get_count (sv_session_get_rows (self->session)) > 0);
  tell_unreadable (self);
}

static void
on_slider_moved (SvWindow *self)
{
  guint detail = (guint) lround (gtk_adjustment_get_value (self->detail));

  if (detail != sv_session_get_spec (self->session)->detail) {
    SvViewSpec *spec = sv_session_copy_spec (self->session);

    spec->detail = detail;
    sv_session_change_spec (self->session, spec);
  }
}

static void
on_spec_changed (SvWindow *self)
{
  gtk_adjustment_set_value (self->detail, sv_session_get_spec (self->session)->detail);
}

/* The parameter is 1, -1, or 0 for back to normal. */
static void
zoom (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  SvScroller *scroller = sv_canvas_get_scroller (SV_WINDOW (window)->canvas);
  int step = g_variant_get_int32 (parameter);

  sv_scroller_set_zoom (scroller, step == 0 ? sv_preferences_get_text_scale (sv_preferences_get ())
                                            : scroller->zoom * pow (ZOOM_STEP, step));
}

static void
space_lanes (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  int step = g_variant_get_int32 (parameter);

  sv_scroller_scale_lanes (sv_canvas_get_scroller (SV_WINDOW (window)->canvas),
                           step == 0 ? 0 : pow (LANE_STEP, step));
}

static void
search (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_find_bar_focus_search (SV_WINDOW (window)->find_bar);
}

static void
focus_filter (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_filter_bar_focus (SV_WINDOW (window)->filter_bar);
}

static void
find_again (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_find_bar_step (SV_WINDOW (window)->find_bar,
                    g_str_equal (g_action_get_name (G_ACTION (action)), "find-previous"));
}

static void
go_to (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_find_bar_ask_place (SV_WINDOW (window)->find_bar);
}

static void
show_side_page (GSimpleAction *action, GVariant *name, gpointer window)
{
  SvWindow *self = window;

  sv_panes_show_side_bar (self->panes);
  gtk_stack_set_visible_child_name (self->side_pages, g_variant_get_string (name, NULL));
  gtk_widget_child_focus (gtk_stack_get_visible_child (self->side_pages), GTK_DIR_TAB_FORWARD);
}

static void
focus_actors (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_panes_show_side_bar (SV_WINDOW (window)->panes);
  gtk_stack_set_visible_child_name (SV_WINDOW (window)->side_pages, "actors");
  sv_actor_panel_focus_search (SV_WINDOW (window)->actors);
}

static void
focus_diagram (GSimpleAction *action, GVariant *unused, gpointer window)
{
  gtk_widget_grab_focus (GTK_WIDGET (SV_WINDOW (window)->canvas));
}

static void
focus_inspector (GSimpleAction *action, GVariant *unused, gpointer window)
{
  if (sv_panes_show_inspector (SV_WINDOW (window)->panes))
    gtk_widget_child_focus (SV_WINDOW (window)->inspector_pane, GTK_DIR_TAB_FORWARD);
  else
    sv_notifier_tell (sv_window_get_notifier (window), "Select an event to inspect it");
}

static void
show_export_menu (GSimpleAction *action, GVariant *unused, gpointer window)
{
  if (gtk_widget_get_sensitive (GTK_WIDGET (SV_WINDOW (window)->export_button)))
    gtk_menu_button_popup (SV_WINDOW (window)->export_button);
}

static void
show_problems (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_status_bar_show_problems (SV_WINDOW (window)->status_bar);
}

static void
cancel (GSimpleAction *action, GVariant *unused, gpointer window)
{
  SvWindow *self = window;

  if (!sv_job_runner_cancel (self->context.jobs) &&
      (self->compare == NULL || !sv_compare_session_cancel (self->compare)))
    sv_collector_cancel_loading (sv_session_get_collector (self->session));
  gtk_widget_activate_action (window, "findings.cancel", NULL);
}

static void
tell (GSimpleAction *action, GVariant *text, gpointer window)
{
  sv_notifier_tell (sv_window_get_notifier (window), g_variant_get_string (text, NULL));
}

static void
show_help (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_help_window_present (window);
}

static void
show_preferences (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_preferences_dialog_present (window);
}

static void
new_window (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_window_open_another (window, get_document (window));
}

SvWindow *
sv_window_open_another (SvWindow *self, SvDocument *document)
{
  g_autoptr (SvViewSpec) unfiltered = sv_view_spec_new ();
  SvWindowOptions options = { unfiltered, .zoom = sv_canvas_get_scroller (self->canvas)->zoom,
                              .reading = self->reading, .token_file = self->token_file };

  if (document == get_document (self)) {
    options.spec = sv_session_get_spec (self->session);
    options.is_following = sv_session_is_following (self->session);
    options.title = sv_session_get_title (self->session);
  }
  if (sv_session_get_axis (self->session).mode != SV_TIME_SINCE_MARK)
    options.axis.mode = sv_session_get_axis (self->session).mode;
  return sv_window_new (gtk_window_get_application (GTK_WINDOW (self)), document, &options);
}

static SvRunner *
open_for_program (GtkWindow *window)
{
  g_autoptr (SvDocument) document = sv_window_make_document (SV_WINDOW (window));

  sv_document_spool (document, (SvBounds){ 0 });
  return sv_window_open_another (SV_WINDOW (window), document)->runner;
}

static void
open_comparison (GtkWindow *window, const SvCompareRun *runs)
{
  SvWindow *self = SV_WINDOW (window);

  sv_window_new_comparison (
      gtk_window_get_application (window), runs,
      &(SvWindowOptions){ .zoom = sv_canvas_get_scroller (self->canvas)->zoom, .reading = self->reading });
}

static SvSession *
open_run (GtkWindow *window, const SvCompareRun *run)
{
  SvWindow *self = SV_WINDOW (window);
  g_autoptr (SvViewSpec) spec = sv_view_spec_copy (run->spec);
  SvWindowOptions options = { spec, .zoom = sv_canvas_get_scroller (self->canvas)->zoom,
                              .reading = self->reading, .title = run->name };

  /* The level that a reader suggests might hide the event. */
  spec->is_detail_given = TRUE;
  return sv_window_new (gtk_window_get_application (window), run->document, &options)->session;
}

void
sv_window_read (SvWindow *self, const char *const *paths, SvReadMode mode)
{
  g_autofree char *name = g_filename_display_basename (paths[0]);

  if (!g_str_equal (paths[0], "-"))
    sv_session_name_document (self->session, name);
  /* Only a spool that is being recovered is read whole. */
  for (guint i = 0; mode != SV_READ_WHOLE && paths[i] != NULL && i < MAX_NEW_RECENT_FILES; i++)
    sv_recent_files_add (paths[i]);
  sv_log_actions_add_files (self->logs, paths, mode);
  if (mode != SV_READ_FOLLOW)
    sv_last_view_add_files (self->last_view, paths);
  sv_collector_read (sv_session_get_collector (self->session), paths, mode);
  update_heading (self);
}

static void
merge_files (gpointer window, char **paths, gconstpointer unused)
{
  sv_session_set_following (sv_window_get_session (window), FALSE);
  sv_window_read (window, (const char *const *) paths, SV_READ_LIVE);
}

static gboolean
is_empty (SvWindow *self)
{
  g_autoptr (SvSnapshot) snapshot = sv_document_get_snapshot (get_document (self));

  return self->compare == NULL && sv_snapshot_get_n_events (snapshot) == 0;
}

static void
open_files (gpointer window, char **paths, gconstpointer unused)
{
  /* A large capture opens at once only in a document that has it alone. */
  gboolean needs_own_window =
      !is_empty (window) ||
      (paths[1] == NULL && sv_document_would_read_slowly (get_document (window), paths[0]));
  g_autoptr (SvDocument) document = needs_own_window ? sv_window_make_document (window) : NULL;

  merge_files (needs_own_window ? sv_window_open_another (window, document) : window, paths, NULL);
}

static void
open_file (GSimpleAction *action, GVariant *path, gpointer window)
{
  open_files (window, (char *[]){ (char *) g_variant_get_bytestring (path), NULL }, NULL);
}

static void
ask_to_open (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_file_chooser_present (&SV_WINDOW (window)->context, (SvFileRequest){ "Open", NULL, open_files, window });
}

static void
ask_to_merge (GSimpleAction *action, GVariant *unused, gpointer window)
{
  sv_file_chooser_present (&SV_WINDOW (window)->context,
                           (SvFileRequest){ "Merge into This Diagram", NULL, merge_files, window });
}

static gboolean
on_drop (SvWindow *self, const GValue *value)
{
  g_autoptr (GListStore) files = g_list_store_new (G_TYPE_FILE);
  g_auto (GStrv) paths = NULL;

  for (GSList *file = g_value_get_boxed (value); file != NULL; file = file->next)
    g_list_store_append (files, file->data);
  paths = sv_file_chooser_list_paths (self->context.notifier, G_LIST_MODEL (files));
  if (paths[0] != NULL)
    (is_empty (self) || self->compare != NULL ? open_files : merge_files) (self, paths, NULL);
  return paths[0] != NULL;
}

static gboolean
on_close_request (SvWindow *self)
{
  gboolean is_last =
      sv_window_find (gtk_window_get_application (GTK_WINDOW (self)), get_document (self), self) == NULL;
  gboolean may_discard = sv_save_actions_may_discard (self->saving);

  if (!sv_job_runner_check_idle (self->context.jobs) || sv_runner_stop_before_closing (self->runner) ||
      (is_last && sv_save_actions_ask_before_closing (self->saving)) ||
      (!may_discard && sv_view_file_actions_ask_before_closing (self->view_files)))
    return GDK_EVENT_STOP;
  if (self->compare != NULL)
    sv_compare_session_cancel (self->compare);
  if (!is_last)
    return GDK_EVENT_PROPAGATE;
  if (may_discard)
    sv_document_discard (get_document (self));
  /* A document that no window shows must not go on taking events, whoever may still hold it. */
  sv_collector_cancel_loading (sv_session_get_collector (self->session));
  sv_session_stop_listening (self->session);
  return GDK_EVENT_PROPAGATE;
}

static void
add_actions (SvWindow *self)
{
  static const GActionEntry entries[] = {
    { "open", ask_to_open },
    { "open-file", open_file, "ay" },
    { "zoom", zoom, "i" },
    { "space-lanes", space_lanes, "i" },
    { "search", search },
    { "filter", focus_filter },
    { "find-next", find_again },
    { "find-previous", find_again },
    { "go-to", go_to },
    { "side-page", show_side_page, "s" },
    { "focus-actors", focus_actors },
    { "focus-diagram", focus_diagram },
    { "focus-inspector", focus_inspector },
    { "export-menu", show_export_menu },
    { "problems", show_problems },
    { "cancel", cancel },
    { "tell", tell, "s" },
    { "help", show_help },
    { "preferences", show_preferences },
  };
  static const GActionEntry of_a_trace[] = { { "merge", ask_to_merge }, { "new-window", new_window } };
  /* A merged trace is made up, so it is not to be saved, added to or counted. */
  g_autoptr (GSimpleActionGroup) unreachable = g_simple_action_group_new ();
  GActionMap *trace_actions = self->compare == NULL ? G_ACTION_MAP (self) : G_ACTION_MAP (unreachable);
  g_autoptr (GSimpleActionGroup) view = sv_view_actions_new (self->session);

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "view", G_ACTION_GROUP (view));
  g_action_map_add_action_entries (trace_actions, of_a_trace, G_N_ELEMENTS (of_a_trace), self);
  if (self->compare == NULL)
    sv_analysis_actions_add (GTK_WINDOW (self), self->session);
  self->compare_host =
      (SvCompareHost){ &self->context, self->compare, &self->reading, open_comparison, open_run };
  sv_compare_actions_add (G_ACTION_MAP (self), &self->compare_host);
  self->runner =
      sv_runner_new (G_ACTION_MAP (self), (SvRunHost){ &self->compare_host, self->run_pane, self->placeholder,
                                                       self->token_file, open_for_program });
  sv_event_actions_add (G_ACTION_MAP (self), &self->context);
  sv_copy_actions_add (G_ACTION_MAP (self), &self->context, sv_canvas_get_scroller (self->canvas));
  sv_export_actions_add (G_ACTION_MAP (self), &self->context);
  sv_lane_actions_add (G_ACTION_MAP (self), &self->context);
  sv_print_actions_add (G_ACTION_MAP (self), &self->context);
  self->saving = sv_save_actions_new (trace_actions, &self->context);
  self->logs = sv_log_actions_new (G_ACTION_MAP (self), &self->context);
  self->view_files = sv_view_file_actions_new (G_ACTION_MAP (self), &self->context);
}

static void
add_panes (SvWindow *self)
{
  SvPaneWidgets widgets = { GTK_WIDGET (self), GTK_WIDGET (self->canvas),
                            self->sidebar,     GTK_WIDGET (self->inspector),
                            self->map,         self->compare == NULL ? self->statistics_button : NULL };

  if (self->compare != NULL) {
    sv_compare_view_attach (self->compare, &self->context, self->canvas, self->side_pages, &widgets.inspector,
                            &widgets.map);
    sv_view_file_actions_set_owner (self->view_files, sv_compare_view_get_owner (self->compare));
    gtk_widget_set_visible (self->statistics_button, FALSE);
    sv_watch (self->compare, "changed", update_heading, self);
  }
  self->inspector_pane = widgets.inspector;
  self->panes = sv_panes_new (self->session, widgets);
  if (self->compare != NULL)
    sv_panes_offer_map (self->panes);
  sv_watch (widgets.map, "wants-width", sv_panes_widen_map, self->panes);
}

static guint
get_difference (gpointer compare)
{
  return sv_compare_session_get_chosen (compare);
}

static void
show_difference (gpointer compare, guint place)
{
  sv_compare_session_choose (compare, place);
}

static void
add_history (SvWindow *self)
{
  self->history = sv_history_new (GTK_APPLICATION_WINDOW (self), self->canvas);
  self->last_view = sv_last_view_new (&self->context, self->history);
  if (self->compare != NULL) {
    sv_history_set_pages (self->history, (SvHistoryPages){ get_difference, show_difference, self->compare });
    sv_watch (self->compare, "choosing", sv_session_announce_jump, self->session);
  }
}

/* Takes over @compare, which may be NULL. */
static SvWindow *
make_window (GtkApplication *application, SvDocument *document, const SvWindowOptions *options,
             SvCompareSession *compare)
{
  SvWindow *self = g_object_new (SV_TYPE_WINDOW, "application", application, NULL);
  SvSession *session = self->session = sv_session_new (document, options->spec, options->title);
  SvNotifier *notifier = sv_notifier_new (GTK_WINDOW (self), sv_status_bar_get_messages (self->status_bar));

  self->context =
      (SvActionContext){ session, notifier, sv_job_runner_new (session, notifier), GTK_WINDOW (self) };
  self->compare = compare;
  self->reading = options->reading;
  self->token_file = options->token_file;
  self->n_unreadable = sv_diagnostics_get_count (
      sv_collector_get_diagnostics (sv_document_get_collector (document)), SV_DIAGNOSTIC_UNREADABLE);
  sv_session_set_axis (session, options->axis);
  sv_session_set_following (session, options->is_following);
  add_actions (self);
  sv_canvas_set_session (self->canvas, session);
  sv_scroller_set_zoom (sv_canvas_get_scroller (self->canvas), options->zoom);
  sv_actor_panel_set_session (self->actors, session);
  sv_bookmark_panel_set_session (self->bookmarks, session);
  sv_source_panel_set_session (self->sources, session);
  sv_notice_bar_set_session (self->notices, session);
  sv_overview_strip_set_session (self->overview, session, self->canvas);
  sv_filter_bar_set_session (self->filter_bar, session);
  sv_find_bar_set_session (self->find_bar, session, self->canvas);
  if (compare == NULL)
    sv_placeholder_set_session (self->placeholder, session, options->listen_error);
  else
    gtk_widget_set_visible (GTK_WIDGET (self->placeholder), FALSE);
  sv_inspector_set_session (self->inspector, session);
  sv_inspector_add_section (self->inspector, SV_INSPECTOR_BELOW_CONTENTS, sv_cause_view_new (session));
  if (compare == NULL)
    sv_finding_parts_add (session, (SvFindingPlaces){ GTK_WIDGET (self), self->side_pages, self->filter_bar,
                                                      self->canvas, self->overview, self->inspector });
  sv_status_bar_set_session (self->status_bar, session, self->context.jobs);

  on_spec_changed (self);
  on_rows_changed (self);
  sv_watch (session, "spec-changed", on_spec_changed, self);
  sv_watch (session, "rows-changed", on_rows_changed, self);
  sv_watch (self->context.jobs, "succeeded", update_heading, self);
  sv_map_panel_set_context (SV_MAP_PANEL (self->map), &self->context);
  sv_watch (self->detail, "value-changed", on_slider_moved, self);
  add_panes (self);
  add_history (self);
  self->settings =
      sv_window_settings_new (GTK_WINDOW (self), self->canvas, compare == NULL ? self->panes : NULL,
                              options->wants_last_zoom, options->wants_last_time_column);
  self->suggestions = sv_suggestions_new (session, notifier);
  sv_spool_notices_add (&self->context);
  sv_focus_keeper_attach (GTK_WINDOW (self), GTK_WIDGET (self->canvas));
  gtk_window_set_focus (GTK_WINDOW (self), GTK_WIDGET (self->canvas));
  gtk_window_present (GTK_WINDOW (self));
  return self;
}

SvWindow *
sv_window_new (GtkApplication *application, SvDocument *document, const SvWindowOptions *options)
{
  return make_window (application, document, options, NULL);
}

SvWindow *
sv_window_new_comparison (GtkApplication *application, const SvCompareRun *runs,
                          const SvWindowOptions *options)
{
  g_autoptr (SvDocument) merged = sv_document_new (NULL);
  g_autoptr (SvViewSpec) spec = sv_merged_decoration_make_spec (runs[SV_SIDE_B].spec);

  return make_window (application, merged,
                      &(SvWindowOptions){ spec, .zoom = options->zoom,
                                          .wants_last_zoom = options->wants_last_zoom,
                                          .reading = options->reading, .title = options->title },
                      sv_compare_session_new (runs));
}

void
sv_window_add_accelerators (GtkApplication *application)
{
  static const struct {
    const char *action, *keys[4];
  } accelerators[] = {
    { "win.open", { "<Ctrl>o" } },
    { "win.run", { "<Ctrl><Shift>r" } },
    { "win.run-again", { "F5" } },
    { "win.stop", { "<Shift>F5" } },
    { "win.compare-runs", { "F7" } },
    { "win.output", { "<Ctrl>j" } },
    { "win.focus-output", { "<Ctrl>7" } },
    { "win.merge", { "<Ctrl><Shift>o" } },
    { "win.save", { "<Ctrl>s" } },
    { "win.save-as", { "<Ctrl><Shift>s" } },
    { "win.export-menu", { "<Ctrl>e" } },
    { "win.print", { "<Ctrl>p" } },
    { "win.clear", { "<Ctrl>k" } },
    { "win.new-window", { "<Ctrl>n" } },
    { "window.close", { "<Ctrl>w" } },
    { "app.quit", { "<Ctrl>q" } },
    { "win.search", { "<Ctrl>f" } },
    { "win.filter", { "<Ctrl><Shift>f" } },
    { "win.find-next", { "<Ctrl>g", "F3" } },
    { "win.find-previous", { "<Ctrl><Shift>g", "<Shift>F3" } },
    { "win.back", { "<Alt>Left", "Back" } },
    { "win.forward", { "<Alt>Right", "Forward" } },
    { "win.go-to", { "<Ctrl>l" } },
    { "view.step-bookmark(1)", { "F2" } },
    { "view.step-bookmark(-1)", { "<Shift>F2" } },
    { "win.copy-contents", { "<Ctrl><Shift>c" } },
    { "win.zoom(1)", { "<Ctrl>plus", "<Ctrl>equal", "<Ctrl>KP_Add" } },
    { "win.zoom(-1)", { "<Ctrl>minus", "<Ctrl>KP_Subtract" } },
    { "win.zoom(0)", { "<Ctrl>0" } },
    { "win.space-lanes(1)", { "<Alt>plus", "<Alt>equal", "<Alt>KP_Add" } },
    { "win.space-lanes(-1)", { "<Alt>minus", "<Alt>KP_Subtract" } },
    { "win.space-lanes(0)", { "<Alt>0" } },
    { "win.arrange-lanes", { "<Ctrl><Shift>l" } },
    { "view.show-everything", { "<Ctrl>r" } },
    { "win.compare", { "<Ctrl>d" } },
    { "win.focus-differences", { "<Ctrl><Shift>d" } },
    { "win.other-side", { "<Alt>s" } },
    { "analysis.statistics", { "<Ctrl>t" } },
    { "analysis.step(1)", { "<Alt>Down" } },
    { "analysis.step(-1)", { "<Alt>Up" } },
    { "win.focus-actors", { "<Ctrl>1" } },
    { "win.focus-diagram", { "<Ctrl>2" } },
    { "win.focus-inspector", { "<Ctrl>3" } },
    { "win.problems", { "<Ctrl>4" } },
    { "win.side-page::findings", { "<Ctrl>5" } },
    { "win.side-page::conversations", { "<Ctrl>6" } },
    { "findings.step-finding(1)", { "F8" } },
    { "findings.step-finding(-1)", { "<Shift>F8" } },
    { "findings.step(1)", { "<Ctrl>Page_Down" } },
    { "findings.step(-1)", { "<Ctrl>Page_Up" } },
    { "win.cancel", { "<Ctrl>period" } },
    { "win.map", { "<Ctrl>m" } },
    { "win.sidebar", { "F9" } },
    { "win.inspector", { "<Ctrl>i" } },
    { "win.show-help-overlay", { "<Ctrl>question" } },
    { "win.help", { "F1" } },
    { "win.preferences", { "<Ctrl>comma" } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (accelerators); i++)
    gtk_application_set_accels_for_action (application, accelerators[i].action, accelerators[i].keys);
}

static void
sv_window_dispose (GObject *object)
{
  SvWindow *self = SV_WINDOW (object);

  /* A print job may hold the window after its widgets are gone. */
  if (self->session != NULL) {
    g_signal_handlers_disconnect_by_data (self->session, self);
    gtk_widget_insert_action_group (GTK_WIDGET (self), "view", NULL);
    gtk_widget_insert_action_group (GTK_WIDGET (self), "findings", NULL);
  }
  if (self->compare != NULL)
    g_signal_handlers_disconnect_by_data (self->compare, self);
  g_clear_object (&self->settings);
  g_clear_object (&self->last_view);
  g_clear_object (&self->history);
  g_clear_object (&self->runner);
  g_clear_object (&self->compare);
  g_clear_object (&self->panes);
  g_clear_pointer (&self->suggestions, sv_suggestions_free);
  g_clear_pointer (&self->logs, sv_log_actions_free);
  g_clear_pointer (&self->view_files, sv_view_file_actions_free);
  g_clear_pointer (&self->saving, sv_save_actions_free);
  g_clear_object (&self->context.jobs);
  g_clear_pointer (&self->context.notifier, sv_notifier_free);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (sv_window_parent_class)->dispose (object);
}

static void
sv_window_class_init (SvWindowClass *klass)
{
  const GType parts[] = { SV_TYPE_ACTOR_PANEL, SV_TYPE_SOURCE_PANEL, SV_TYPE_FILTER_BAR,
                          SV_TYPE_FIND_BAR,    SV_TYPE_CANVAS,       SV_TYPE_PLACEHOLDER,
                          SV_TYPE_INSPECTOR,   SV_TYPE_STATUS_BAR,   SV_TYPE_BOOKMARK_PANEL,
                          SV_TYPE_MAP_PANEL,   SV_TYPE_NOTICE_BAR,   SV_TYPE_OVERVIEW_STRIP,
                          SV_TYPE_RUN_PANE };
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = sv_window_dispose;
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    g_type_ensure (parts[i]);
  gtk_widget_class_set_template_from_resource (widget_class, SV_RESOURCE ("window.ui"));
  gtk_widget_class_bind_template_child (widget_class, SvWindow, heading);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, body);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, side_pages);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, map);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, live_controls);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, sidebar);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, detail);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, export_button);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, statistics_button);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, menu_button);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, actors);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, bookmarks);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, sources);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, notices);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, overview);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, filter_bar);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, find_bar);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, canvas);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, placeholder);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, inspector);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, run_pane);
  gtk_widget_class_bind_template_child (widget_class, SvWindow, status_bar);
  /* As bindings, not accelerators, these give way to a text field that wants them. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "win.copy-event", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "win.focus-diagram", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_w, 0, "view.only-causes", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_e, 0, "view.only-effects", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_k, 0, "view.only-critical-path", NULL);
}

static void
sv_window_init (SvWindow *self)
{
  g_autoptr (GMenuModel) menu = sv_load_menu ("main_menu");
  g_autoptr (GMenuModel) export_menu = sv_export_actions_make_menu ();
  GtkDropTarget *drop = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_menu_model (self->menu_button, menu);
  gtk_menu_button_set_menu_model (self->export_button, export_menu);
  sv_watch (drop, "drop", on_drop, self);
  gtk_widget_add_controller (self->body, GTK_EVENT_CONTROLLER (drop));
  g_signal_connect (self, "close-request", G_CALLBACK (on_close_request), NULL);
}
