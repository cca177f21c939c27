/* seqview-cli: everything that needs no window. */
#include "sv-command.h"
#include "sv-memory.h"
#include "sv-signals.h"
#include "sv-spill.h"

#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

static const struct {
  const char *name, *operands, *summary;
  SvCommandFunc run;
} commands[] = {
  { "events", "FILE…", "List events as text, JSON Lines or CSV", sv_command_events },
  { "info", "FILE…", "Show the format, counts, time range, sources and problems", sv_command_info },
  { "export", "-o OUT FILE…", "Write the diagram as an image, a document or text", sv_command_export },
  { "findings", "FILE…", "Say what stands out in a trace, and where to look", sv_command_findings },
  { "conversations", "FILE…", "List conversations, the most unusual first", sv_command_conversations },
  { "stats", "FILE…", "Count and time calls or messages, by label or another key", sv_command_stats },
  { "map", "FILE…", "Show who talks to whom, how often, and with how many failures", sv_command_map },
  { "trees", "FILE…", "Find call trees that repeat", sv_command_trees },
  { "tracebacks", "--match EXPR FILE…", "Show the calls that lead to some events", sv_command_tracebacks },
  { "ranges", "--match EXPR FILE…", "Show what happens inside some calls", sv_command_ranges },
  { "diff", "A B", "List how a run differs from another, the likeliest cause first", sv_command_diff },
  { "check", "FILE…", "Hold a run against a Mermaid diagram, or against filters", sv_command_check },
  { "step", "--from INDEX FILE…", "Show the next or the previous event", sv_command_step },
  { "replay", "--index N FILE…", "Print an Erlang expression that repeats a call", sv_command_replay },
  { "record", "-o OUT [-- COMMAND ARG…]", "Receive events and write them to a file", sv_command_record },
  { "report", "DETAIL FROM TO LABEL [CONTENTS]", "Send one event to a viewer or a recorder",
    sv_command_report },
  { "control", "OPERATION [ARGUMENT…]", "List and steer the programs that a viewer or a recorder hears",
    sv_command_control },
};

static void
print_usage (FILE *out)
{
  fprintf (out, "Usage: " SV_PROGRAM " COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:\n");
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (out, "  %-14s %s\n", commands[i].name, commands[i].summary);
  fprintf (out, "\n\"" SV_PROGRAM " COMMAND --help\" lists a command's options.\n");
}

static int
run_command (guint index, char **arguments)
{
  g_autoptr (GOptionContext) options = g_option_context_new (commands[index].operands);
  g_autofree char *full_name = g_strconcat (SV_PROGRAM " ", commands[index].name, NULL);
  g_autoptr (GError) error = NULL;
  int status;

  g_set_prgname (full_name);
  g_option_context_set_summary (options, commands[index].summary);
  status = commands[index].run (options, arguments, &error);
  if (error == NULL)
    return status;
  sv_command_warn ("%s", error->message);
  if (error->domain != G_OPTION_ERROR && !g_error_matches (error, SV_ERROR, SV_ERROR_USAGE))
    return EXIT_FAILURE;
  fprintf (stderr, "Try \"%s --help\".\n", full_name);
  return SV_EXIT_USAGE;
}

/* Otherwise the next file or socket to be opened would be taken for a standard stream that is closed. */
static void
reserve_standard_descriptors (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0 && open ("/dev/null", O_RDONLY) < 0)
      return;
}

static void
warn_of_spill_failure (const char *message)
{
  sv_command_warn ("%s", message);
}

int
main (int argc, char **argv)
{
  const char *name = argc > 1 ? argv[1] : "";

  reserve_standard_descriptors ();
  sv_signals_survive_size_limit ();
  sv_handle_lack_of_memory (SV_PROGRAM);
  sv_spill_set_failure_handler (warn_of_spill_failure);
  /* All output is UTF-8, whatever the user's locale; GLib's help should match. */
  setlocale (LC_CTYPE, "C.UTF-8");
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (name, commands[i].name))
      return run_command (i, argv + 1);

  if (g_str_equal (name, "--version")) {
    puts (SV_PROGRAM " " SV_VERSION);
    return EXIT_SUCCESS;
  }
  if (g_str_equal (name, "--help") || g_str_equal (name, "-h") || g_str_equal (name, "help")) {
    print_usage (stdout);
    return EXIT_SUCCESS;
  }
  if (argc > 1)
    sv_command_warn ("there is no command \"%s\"", name);
  print_usage (stderr);
  return SV_EXIT_USAGE;
}
