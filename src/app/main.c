/* seqview: the desktop viewer. */
#include "sv-diagram.h"
#include "sv-error.h"
#include "sv-launch.h"
#include "sv-memory.h"
#include "sv-otlp-switch.h"
#include "sv-preferences.h"
#include "sv-reader-flags.h"
#include "sv-recovery.h"
#include "sv-run-files.h"
#include "sv-spill.h"
#include "sv-takeover.h"
#include "sv-trace-url.h"
#include "sv-view-options.h"
#include "sv-widgets.h"

#include <glib-unix.h>
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>

#define EXIT_USAGE 2
#define QUIT_INTERVAL_MS 50

typedef struct {
  SvViewSpec *spec;
  char **addresses, **paths;
  char *token_file, *title, *listen_error;
  gboolean should_follow, should_compare, wants_version;
  GStrv runs[SV_N_SIDES]; /* the files of each, for a comparison */
  SvInvocation *invocation;
  SvEventId first_selected;
  SvBounds bounds;
  SvWindowOptions window;
  GPtrArray *ports, *peers;
  SvDocument *document; /* weak */
} Launch;

static void
launch_clear (Launch *launch)
{
  sv_view_spec_free (launch->spec);
  g_strfreev (launch->addresses);
  g_strfreev (launch->paths);
  g_strfreev (launch->runs[SV_SIDE_A]);
  g_strfreev (launch->runs[SV_SIDE_B]);
  g_clear_pointer (&launch->invocation, sv_invocation_unref);
  g_free (launch->token_file);
  g_free (launch->title);
  g_free (launch->listen_error);
  g_clear_pointer (&launch->ports, g_ptr_array_unref);
  g_clear_pointer (&launch->peers, g_ptr_array_unref);
  g_clear_weak_pointer (&launch->document);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Launch, launch_clear)

static gboolean
parse_place (Launch *launch, const char *index, GError **error)
{
  if (index == NULL)
    return TRUE;
  /* The level that a reader suggests might hide the event. */
  launch->spec->is_detail_given = TRUE;
  return (sv_text_to_uint (sv_text (index), &launch->first_selected) &&
          launch->first_selected != SV_NO_EVENT) ||
         sv_fail (error, SV_ERROR_USAGE, "--at takes an event's index, from 1, not \"%s\"", index);
}

/* Cuts what follows "--" off @arguments. */
static GStrv
take_command (char **arguments)
{
  GStrv command;

  while (*arguments != NULL && !g_str_equal (*arguments, "--"))
    arguments++;
  command = *arguments != NULL && arguments[1] != NULL ? g_strdupv (arguments + 1) : NULL;
  for (; *arguments != NULL; arguments++)
    g_clear_pointer (arguments, g_free);
  return command;
}

static gboolean
parse_command (Launch *launch, char **command, const SvTapOptions *taps, GError **error)
{
  if (!sv_tap_options_check (taps, command, error))
    return FALSE;
  if (command == NULL)
    return taps->filter == NULL || sv_fail (error, SV_ERROR_USAGE, "--pcap needs a command to run, after --");
  if (launch->paths != NULL || launch->should_compare)
    return sv_fail (error, SV_ERROR_USAGE,
                    "what follows -- is run, and a command does not go with files or --compare");
  launch->invocation = sv_invocation_new ((const char *const *) command, NULL, taps);
  /* What is typed in the terminal is for the shell, since the window may run in the background. */
  launch->invocation->inherits_stdin = !isatty (STDIN_FILENO);
  return TRUE;
}

static gboolean
parse_arguments (Launch *launch, char **argv, GError **error)
{
  g_autofree char *at = NULL;
  g_autofree char *scale = NULL, *time_mode = NULL, *title = NULL, *limit = NULL, *keep = NULL;
  g_auto (GStrv) peers = NULL;
  g_auto (SvTapOptions) taps = { 0 };
  g_auto (SvReaderFlags) reading = { .dissects_small = TRUE };
  const GOptionEntry entries[] = {
    { "listen", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &launch->addresses,
      "unix:PATH, tcp:HOST:PORT or otlp:HOST:PORT; may be repeated", "ADDRESS" },
    SV_CONNECTOR_OPTION (&peers),
    { "token-file", 0, 0, G_OPTION_ARG_FILENAME, &launch->token_file,
      "Holds the token that TCP clients must give", "FILE" },
    { "follow", 0, 0, G_OPTION_ARG_NONE, &launch->should_follow, "Go on reading the files as they grow" },
    { "compare", 0, 0, G_OPTION_ARG_NONE, &launch->should_compare,
      "Show how the second of two runs, each a file or a folder, differs from the first" },
    SV_LIMIT_OPTION (&limit),
    SV_KEEP_OPTION (&keep),
    { "title", 0, 0, G_OPTION_ARG_FILENAME, &title, "The title of the window and of exports", "TEXT" },
    { "scale", 0, 0, G_OPTION_ARG_STRING, &scale, "The diagram's zoom at the start (0.25 to 4)", "X" },
    { "time", 0, 0, G_OPTION_ARG_STRING, &time_mode, "What times count from, or none",
      "start|previous|clock|none" },
    { "at", 0, 0, G_OPTION_ARG_STRING, &at, "Select this event at the start", "INDEX" },
    { "version", 0, 0, G_OPTION_ARG_NONE, &launch->wants_version, "Print the version" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &launch->paths, NULL,
      "[FILE | -]... | -- COMMAND [ARG]..." },
    { NULL },
  };
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  g_auto (GStrv) arguments = g_strdupv (argv);
  g_auto (GStrv) command = take_command (arguments);

  g_option_context_set_summary (
      options, "Shows events as a sequence diagram. With no file or command, listens for running programs.");
  g_option_context_set_main_group (options, sv_view_spec_get_options (launch->spec));
  g_option_context_add_main_entries (options, entries, NULL);
  sv_tap_options_add (&taps, options);
  sv_reader_flags_add (&reading, options);
  if (!g_option_context_parse_strv (options, &arguments, error) ||
      !parse_command (launch, command, &taps, error))
    return FALSE;
  if (launch->should_follow && launch->paths == NULL)
    return sv_fail (error, SV_ERROR_USAGE, "--follow needs a file");
  launch->window.wants_last_zoom = scale == NULL;
  launch->window.wants_last_time_column = time_mode == NULL;
  if (title != NULL && title[0] != '\0')
    launch->title = g_utf8_make_valid (title, -1);
  return (launch->peers = sv_connector_parse_option (peers, error)) != NULL &&
         sv_bounds_parse_options (limit, keep, &launch->bounds, error) && parse_place (launch, at, error) &&
         sv_scale_parse_option (scale, &launch->window.zoom, error) &&
         sv_time_axis_parse_option (time_mode, &launch->window.axis, error) &&
         sv_reader_flags_parse (&reading, &launch->window.reading, error);
}

/* A mistyped name is better told in the terminal than in an empty window. */
static gboolean
check_files (const Launch *launch, GError **error)
{
  for (char **path = launch->paths; path != NULL && *path != NULL; path++)
    if (!g_str_equal (*path, "-") && !sv_is_url (*path) && access (*path, R_OK) != 0)
      return sv_fail_with_errno (error, "%s", *path);
  return TRUE;
}

static gboolean
check_command (const Launch *launch, GError **error)
{
  const char *program = launch->invocation != NULL ? launch->invocation->arguments[0] : NULL;
  g_autoptr (GError) failure = NULL;
  gboolean is_data;

  if (program == NULL || sv_launch_check_program (program, NULL, &failure))
    return TRUE;
  is_data =
      g_file_test (program, G_FILE_TEST_IS_REGULAR) && !g_file_test (program, G_FILE_TEST_IS_EXECUTABLE);
  g_set_error (error, failure->domain, failure->code, "%s%s", failure->message,
               is_data ? "; to open the file, leave out \"--\"" : "");
  return FALSE;
}

static gboolean
list_runs (Launch *launch, GError **error)
{
  if (!launch->should_compare)
    return TRUE;
  if (launch->paths == NULL || g_strv_length (launch->paths) != SV_N_SIDES ||
      (g_str_equal (launch->paths[SV_SIDE_A], "-") && g_str_equal (launch->paths[SV_SIDE_B], "-")))
    return sv_fail (error, SV_ERROR_USAGE,
                    "--compare needs two runs, each a file or a folder: the good one, and then the other");
  if (launch->addresses != NULL || launch->peers->len > 0 || launch->should_follow ||
      launch->first_selected != SV_NO_EVENT)
    return sv_fail (error, SV_ERROR_USAGE,
                    "--compare does not go with --listen, --connect, --follow or --at");
  return (launch->runs[SV_SIDE_A] = sv_run_files_list (launch->paths[SV_SIDE_A], error)) != NULL &&
         (launch->runs[SV_SIDE_B] = sv_run_files_list (launch->paths[SV_SIDE_B], error)) != NULL;
}

static gboolean
open_ports (Launch *launch, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (launch->addresses == NULL &&
      (launch->paths != NULL || launch->peers->len > 0 || launch->invocation != NULL))
    return TRUE;
  if ((launch->ports =
           sv_port_open_all ((const char *const *) launch->addresses, launch->token_file, &failure)) != NULL)
    return TRUE;
  /* A second viewer, started from the desktop to open a file, must still show its window. */
  if (launch->addresses == NULL && g_error_matches (failure, SV_ERROR, SV_ERROR_IN_USE)) {
    fprintf (stderr, "seqview: %s\n", failure->message);
    launch->listen_error = g_strdup (failure->message);
    return TRUE;
  }
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
reads_stream (const Launch *launch)
{
  struct stat status;

  for (char **path = launch->paths; *path != NULL; path++)
    if ((g_str_equal (*path, "-") ? fstat (STDIN_FILENO, &status) : stat (*path, &status)) == 0 &&
        !S_ISREG (status.st_mode))
      return TRUE;
  return launch->should_follow;
}

static gboolean
is_live (const Launch *launch)
{
  return !launch->should_compare && (launch->paths == NULL || launch->addresses != NULL ||
                                     launch->peers->len > 0 || reads_stream (launch));
}

static gboolean
check_bounds (const Launch *launch, GError **error)
{
  return (launch->bounds.limit == 0 && launch->bounds.keep == 0) || is_live (launch) ||
         sv_fail (error, SV_ERROR_USAGE,
                  "--limit and --keep are for live events: from programs, a pipe or --follow");
}

/* Runs after each change of the rows, until the event has come or no more can. */
static void
select_first (SvSession *session, Launch *launch)
{
  SvDocument *document = sv_session_get_document (session);
  gboolean is_complete = sv_document_get_status (document).n_loading == 0 && !sv_session_is_live (session);
  g_autoptr (SvSnapshot) latest = sv_document_get_snapshot (document);
  guint64 n_events = sv_snapshot_get_n_events (latest);

  if (sv_snapshot_get_n_events (sv_session_get_snapshot (session)) >= launch->first_selected) {
    sv_session_select (session, launch->first_selected, TRUE);
  } else if (is_complete && n_events > 0 && n_events < launch->first_selected) {
    g_autofree char *text = g_strdup_printf ("There is no event %" G_GUINT64_FORMAT, launch->first_selected);
    SvWindow *window = sv_window_find (GTK_APPLICATION (g_application_get_default ()), document, NULL);

    if (window != NULL)
      sv_notifier_tell (sv_window_get_notifier (window), text);
  } else {
    return;
  }
  g_signal_handlers_disconnect_by_func (session, select_first, launch);
}

static void
on_activate (GtkApplication *application, Launch *launch)
{
  g_autoptr (SvDocument) document = sv_document_new (&launch->window.reading);
  SvCollector *collector = sv_document_get_collector (document);
  SvWindow *window;

  g_set_weak_pointer (&launch->document, document);
  sv_diagnostics_echo (sv_collector_get_diagnostics (collector), "seqview");
  if (is_live (launch))
    sv_document_spool (document, launch->bounds);
  sv_otlp_switch_add (application, is_live (launch) ? document : NULL, launch->token_file);
  if (launch->ports != NULL)
    sv_collector_listen (collector, launch->ports);
  launch->window.spec = launch->spec;
  launch->window.title = launch->title;
  launch->window.listen_error = launch->listen_error;
  launch->window.token_file = launch->token_file;
  launch->window.is_following = launch->paths == NULL || launch->peers->len > 0 || reads_stream (launch);
  sv_collector_connect (collector, launch->peers);
  window = sv_window_new (application, document, &launch->window);
  if (launch->paths != NULL)
    sv_window_read (window, (const char *const *) launch->paths,
                    launch->should_follow ? SV_READ_FOLLOW : SV_READ_LIVE);
  if (launch->first_selected != SV_NO_EVENT)
    g_signal_connect_after (sv_window_get_session (window), "rows-changed", G_CALLBACK (select_first),
                            launch);
  if (launch->invocation != NULL)
    sv_runner_start (sv_window_get_runner (window), launch->invocation);
  if (launch->listen_error != NULL)
    sv_takeover_begin (document);
  /* Bounds would drop recovered events, and files or a run would be mixed up with them. */
  sv_recovery_offer (window, launch->paths == NULL && launch->invocation == NULL &&
                                 launch->bounds.limit == 0 && launch->bounds.keep == 0);
}

static void
on_activate_to_compare (GtkApplication *application, Launch *launch)
{
  SvCompareRun runs[SV_N_SIDES];

  for (guint side = 0; side < SV_N_SIDES; side++) {
    runs[side] = (SvCompareRun){ sv_document_new (&launch->window.reading), launch->spec,
                                 g_filename_display_basename (launch->paths[side]), launch->runs[side] };
    sv_diagnostics_echo (sv_collector_get_diagnostics (sv_document_get_collector (runs[side].document)),
                         "seqview");
  }
  launch->window.title = launch->title;
  sv_window_new_comparison (application, runs, &launch->window);
  for (guint side = 0; side < SV_N_SIDES; side++) {
    g_object_unref (runs[side].document);
    g_free ((char *) runs[side].name);
  }
}

static void
quit (GSimpleAction *action, GVariant *unused, gpointer application)
{
  g_autoptr (GList) windows = g_list_copy (gtk_application_get_windows (application));

  for (GList *window = windows; window != NULL; window = window->next)
    gtk_window_close (window->data);
}

static void
show_about (GSimpleAction *action, GVariant *unused, gpointer application)
{
  adw_show_about_window (gtk_application_get_active_window (application), "application-name", "seqview",
                         "application-icon", SV_APP_ID, "version", SV_VERSION, "comments",
                         "See what your program really did, as a sequence diagram.", NULL);
}

static void
on_startup (GtkApplication *application)
{
  static const GActionEntry actions[] = { { "quit", quit }, { "about", show_about } };
  g_autoptr (GPropertyAction) theme = g_property_action_new ("theme", sv_preferences_get (), "theme");

  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions), application);
  g_action_map_add_action (G_ACTION_MAP (application), G_ACTION (theme));
  sv_window_add_accelerators (application);
  gtk_window_set_default_icon_name (SV_APP_ID);
}

static gboolean
quit_if_programs_have_ended (gpointer application)
{
  for (GList *window = gtk_application_get_windows (application); window != NULL; window = window->next)
    if (SV_IS_WINDOW (window->data) && sv_runner_is_busy (sv_window_get_runner (window->data)))
      return G_SOURCE_CONTINUE;
  g_application_quit (application);
  return G_SOURCE_REMOVE;
}

static gboolean
on_signal (gpointer application)
{
  for (GList *window = gtk_application_get_windows (application); window != NULL; window = window->next)
    if (SV_IS_WINDOW (window->data))
      sv_runner_stop (sv_window_get_runner (window->data));
  if (quit_if_programs_have_ended (application) == G_SOURCE_CONTINUE)
    g_timeout_add (QUIT_INTERVAL_MS, quit_if_programs_have_ended, application);
  return G_SOURCE_CONTINUE;
}

static int
run (Launch *launch)
{
  g_autoptr (AdwApplication) application = adw_application_new (SV_APP_ID, G_APPLICATION_NON_UNIQUE);
  int status;

  g_signal_connect (application, "startup", G_CALLBACK (on_startup), NULL);
  g_signal_connect (application, "activate",
                    G_CALLBACK (launch->should_compare ? on_activate_to_compare : on_activate), launch);
  g_unix_signal_add (SIGINT, on_signal, application);
  g_unix_signal_add (SIGTERM, on_signal, application);
  /* A spool that passes a limit on the size of files fails as on a full disk. */
  signal (SIGXFSZ, SIG_IGN);
  status = g_application_run (G_APPLICATION (application), 0, NULL);

  /* A signal leaves the windows open. Clients still get their goodbye, and the socket is removed. */
  if (launch->document != NULL) {
    guint64 n_missing;
    g_autofree char *spool = sv_document_stop (launch->document, &n_missing);
    g_autoptr (GString) missing = g_string_new (NULL);

    sv_append_counted (missing, n_missing, "event");
    if (spool != NULL && n_missing > 0)
      fprintf (stderr,
               "seqview: the events that were received live are not saved. The spool lacks the last %s, "
               "which could not be written; the next start offers the others from %s\n",
               missing->str, spool);
    else if (spool != NULL)
      fprintf (stderr,
               "seqview: the events that were received live are not saved; the next start offers them back "
               "from %s\n",
               spool);
    else if (gtk_application_get_windows (GTK_APPLICATION (application)) != NULL &&
             sv_document_has_unsaved_events (launch->document))
      fprintf (stderr, "seqview: stopped by a signal; the events that were received live are not saved\n");
  }
  return status;
}

static gboolean
open_display (GError **error)
{
  return gtk_init_check () || sv_fail (error, SV_ERROR_FAILED,
                                       "cannot open a display; seqview-cli records and exports without one");
}

static gboolean
alert_to_spill_failure (gpointer message)
{
  GApplication *application = g_application_get_default ();
  SvWindow *window = application != NULL ? sv_window_find (GTK_APPLICATION (application), NULL, NULL) : NULL;

  if (window != NULL)
    sv_notifier_alert (sv_window_get_notifier (window), "The Trace Stays in Memory", message);
  return G_SOURCE_REMOVE;
}

static void
on_spill_failed (const char *message)
{
  fprintf (stderr, "seqview: %s\n", message);
  g_idle_add_full (G_PRIORITY_DEFAULT, alert_to_spill_failure, g_strdup (message), g_free);
}

int
main (int argc, char **argv)
{
  g_auto (Launch) launch = { sv_view_spec_new () };
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  g_set_application_name ("seqview");
  sv_handle_lack_of_memory ("seqview");
  sv_spill_set_failure_handler (on_spill_failed);
  if (parse_arguments (&launch, argv, &error) && launch.wants_version) {
    puts ("seqview " SV_VERSION);
    return EXIT_SUCCESS;
  }
  if (error == NULL && check_files (&launch, &error) && check_command (&launch, &error) &&
      list_runs (&launch, &error) && check_bounds (&launch, &error) && open_ports (&launch, &error) &&
      open_display (&error))
    return run (&launch);

  fprintf (stderr, "seqview: %s\n", error->message);
  if (error->domain == G_SPAWN_ERROR)
    return sv_launch_get_failure_status (error);
  if (error->domain != G_OPTION_ERROR && !g_error_matches (error, SV_ERROR, SV_ERROR_USAGE))
    return EXIT_FAILURE;
  fprintf (stderr, "Try \"seqview --help\".\n");
  return EXIT_USAGE;
}
