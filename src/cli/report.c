#include "sv-command.h"
#include "sv-exchange.h"
#include "sv-json-scan.h"
#include "sv-json.h"
#include "sv-output.h"
#include "sv-record-writer.h"

#include <fcntl.h>
#include <unistd.h>

static char *
get_source_name (void)
{
  const char *name = g_getenv ("SEQVIEW_SOURCE");

  return g_utf8_make_valid (name != NULL && name[0] != '\0' ? name : SV_PROGRAM, -1);
}

/* Only a greeted client is told whether its record was taken. */
static void
append_greeting (GString *out)
{
  g_autoptr (JsonObject) greeting = sv_exchange_new_greeting ();
  g_autofree char *name = get_source_name ();

  json_object_set_string_member (greeting, "name", name);
  json_object_set_int_member (greeting, "pid", getpid ());
  json_object_set_int_member (greeting, "first_seq", 1);
  sv_message_append (out, "sv_hello", greeting);
}

/* @contents holds what @event borrows. */
static gboolean
read_operands (char **operands, SvEvent *event, GString *contents, GError **error)
{
  guint n_operands = g_strv_length (operands);
  guint64 detail;

  if (n_operands < 4 || n_operands > 5)
    return sv_fail (error, SV_ERROR_USAGE, "expected DETAIL FROM TO LABEL [CONTENTS], but got %u arguments",
                    n_operands);
  if (!g_ascii_string_to_unsigned (operands[0], 10, 0, SV_MAX_DETAIL, &detail, NULL))
    return sv_fail (error, SV_ERROR_USAGE, "DETAIL is a number from 0 to 100, not \"%s\"", operands[0]);
  for (guint i = 1; i < n_operands; i++)
    if (!g_utf8_validate (operands[i], -1, NULL))
      return sv_fail (error, SV_ERROR_USAGE, "\"%s\" is not UTF-8", operands[i]);
  event->detail = (guint) detail;
  event->from = sv_text (operands[1]);
  event->to = sv_text (operands[2]);
  event->label = sv_text (operands[3]);
  if (event->from.len == 0 || MAX (event->from.len, event->to.len) > SV_MAX_ACTOR_NAME)
    return sv_fail (error, SV_ERROR_USAGE, "an actor's name takes 1 to %d bytes", SV_MAX_ACTOR_NAME);

  if (n_operands == 5 && sv_json_is_valid (sv_text (operands[4]))) {
    g_string_set_size (contents, strlen (operands[4]));
    g_string_truncate (contents, sv_json_compact (sv_text (operands[4]), contents->str));
  } else if (n_operands == 5) {
    sv_json_append_string (contents, sv_text (operands[4]));
  }
  event->contents = sv_text (contents->str);
  return TRUE;
}

static gboolean
deliver (const SvAddress *address, const GString *lines, GError **error)
{
  g_autoptr (GPtrArray) answers = sv_exchange (address, lines, error);

  if (answers == NULL)
    return FALSE;
  for (guint i = 0; i < answers->len; i++)
    if (sv_message_get_number (answers->pdata[i], "sv_ack") == 1)
      return TRUE;
  return sv_fail (error, SV_ERROR_FAILED, "the event was not acknowledged");
}

static gboolean
report_to_socket (const char *address_text, SvEvent event, GError **error)
{
  g_autoptr (SvAddress) address = sv_address_parse (address_text, error);
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autofree char *name = NULL;

  if (address == NULL)
    return FALSE;
  event.seq = 1;
  append_greeting (lines);
  sv_record_writer_append (&(SvRecordWriter){ 0 }, lines, &event, SV_NO_EVENT, SV_NO_EVENT);
  g_string_append (lines, "{\"sv_goodbye\":{\"last_seq\":1}}\n");
  if (deliver (address, lines, error))
    return TRUE;
  name = sv_address_to_string (address);
  g_prefix_error (error, "cannot report to %s: ", name);
  return FALSE;
}

/* In one write, because the programs that a script runs may be appending too. */
static gboolean
report_to_file (const char *path, SvEvent event, GError **error)
{
  g_autoptr (SvSources) sources = sv_sources_new ();
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *name = get_source_name ();
  gboolean is_written;
  int fd;

  event.source = sv_sources_add (sources, name, getpid (), NULL, NULL);
  sv_record_writer_append (&(SvRecordWriter){ 0 }, line, &event, SV_NO_EVENT, SV_NO_EVENT);
  fd = open (path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  is_written = (fd >= 0 && sv_write_all (fd, line->str, line->len)) ||
               sv_fail_with_errno (error, "cannot write %s", path);
  if (fd >= 0)
    close (fd);
  return is_written;
}

/* SEQVIEW_ADDRESS steers this command as it does any client. @option may be NULL. */
static gboolean
report (const char *option, SvEvent event, GError **error)
{
  const char *address = option != NULL ? option : g_getenv ("SEQVIEW_ADDRESS");

  if (address == NULL)
    return report_to_socket (NULL, event, error);
  if (g_str_has_prefix (address, "file:"))
    return report_to_file (address + strlen ("file:"), event, error);
  /* A flight recorder writes only on a crash. */
  return g_str_equal (address, "off") || g_str_has_prefix (address, "flight:") ||
         report_to_socket (option, event, error);
}

int
sv_command_report (GOptionContext *options, char **arguments, GError **error)
{
  g_autofree char *address = NULL;
  const GOptionEntry entries[] = {
    { "address", 0, 0, G_OPTION_ARG_FILENAME, &address, "unix:PATH, tcp:HOST:PORT or file:PATH", "ADDRESS" },
    { NULL },
  };
  g_autoptr (GString) contents = g_string_new (NULL);
  g_auto (GStrv) operands = NULL;
  SvEvent event = { sv_time_now () };

  g_option_context_set_description (options,
                                    "CONTENTS is sent as JSON if it is JSON, and otherwise as text.");
  /* A label or contents may start with a dash. */
  g_option_context_set_strict_posix (options, TRUE);
  if ((operands = sv_command_parse (options, entries, arguments, error)) == NULL ||
      !read_operands (operands, &event, contents, error) || !report (address, event, error))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
