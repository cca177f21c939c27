#include "sv-command.h"
#include "sv-listing.h"
#include "sv-output.h"
#include "sv-signals.h"

static gboolean
print_rows (SvListing *listing, const SvRows *rows, guint64 first_row, SvOutput *output, GError **error)
{
  return sv_listing_write_rows (listing, output, rows, first_row, error) && sv_output_commit (output, error);
}

static void
on_signal (int number, gboolean is_from_terminal, gpointer is_stopped)
{
  *(gboolean *) is_stopped = TRUE;
}

/* In arrival order new rows only ever come at the end, so what is printed stays true. */
static gboolean
follow (SvDocument *document, SvListing *listing, SvRows **rows, SvOutput *output, GError **error)
{
  gboolean is_stopped = FALSE, is_growing = TRUE, is_fine;

  sv_signals_watch (on_signal, &is_stopped);
  is_fine = print_rows (listing, *rows, 0, output, error);
  while (is_fine && is_growing && !is_stopped) {
    g_autoptr (SvRows) printed = *rows;
    g_autoptr (SvSnapshot) snapshot = NULL;

    g_main_context_iteration (NULL, TRUE);
    is_growing =
        sv_document_get_status (document).n_streams + sv_document_get_status (document).n_loading > 0;
    snapshot = sv_document_get_snapshot (document);
    *rows = sv_rows_new (snapshot, sv_rows_get_spec (printed), printed, NULL);
    is_fine =
        print_rows (listing, *rows,
                    sv_row_set_find_nearest (sv_rows_get_set (*rows),
                                             sv_snapshot_get_n_events (sv_rows_get_snapshot (printed)) + 1),
                    output, error);
  }
  return is_fine;
}

static gboolean
check_can_follow (const SvViewSpec *spec, GError **error)
{
  return (!spec->fold && spec->folded_calls->len == 0 &&
          (spec->unplaced == NULL || spec->unplaced->folded_calls->len == 0)) ||
         sv_fail (error, SV_ERROR_USAGE, "--follow cannot fold, since a line that is printed cannot grow");
}

int
sv_command_events (GOptionContext *options, char **arguments, GError **error)
{
  g_autofree char *format_name = NULL, *time_mode = NULL;
  gboolean should_follow = FALSE;
  const GOptionEntry entries[] = {
    { "format", 0, 0, G_OPTION_ARG_STRING, &format_name, "How to print them (default text)",
      "text|jsonl|csv" },
    { "time", 0, 0, G_OPTION_ARG_STRING, &time_mode,
      "What times in text count from; none leaves out times and sources", "start|previous|clock|none" },
    { "follow", 0, 0, G_OPTION_ARG_NONE, &should_follow,
      "Go on printing as the files grow, in arrival order" },
    { NULL },
  };
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  g_auto (SvInputs) inputs = { 0 };
  g_auto (GStrv) paths = NULL;
  g_autoptr (SvOutput) output = NULL;
  g_autoptr (SvRows) rows = NULL;
  SvListing listing = { 0 };
  int format;

  g_option_context_set_main_group (options, sv_view_spec_get_options (spec));
  sv_inputs_add_options (&inputs, options);
  if ((paths = sv_command_parse (options, entries, arguments, error)) == NULL ||
      (format = sv_command_choose ("--format", format_name, (const char *[]){ "text", "jsonl", "csv", NULL },
                                   error)) < 0 ||
      !sv_time_axis_parse_option (time_mode, &listing.axis, error) ||
      (should_follow && !check_can_follow (spec, error)) ||
      !sv_inputs_load (&inputs, paths, should_follow ? SV_READ_FOLLOW : SV_READ_WHOLE, error) ||
      (output = sv_output_new ("-", 0, error)) == NULL)
    return EXIT_FAILURE;

  if (should_follow)
    spec->order = SV_ORDER_ARRIVAL;
  spec->shows_withdrawn = should_follow;
  rows = sv_inputs_filter (&inputs, spec);
  listing.format = (SvListingFormat) format;
  listing.has_folds = spec->fold || spec->folded_calls->len > 0;
  if (should_follow || sv_inputs_are_readable (&inputs))
    sv_listing_append_header (&listing, sv_output_get_buffer (output));
  if (should_follow)
    follow (inputs.document, &listing, &rows, output, error);
  else
    print_rows (&listing, rows, 0, output, error);
  return sv_inputs_conclude (&inputs);
}
