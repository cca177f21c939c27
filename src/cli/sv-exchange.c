#include "sv-exchange.h"

#include "sv-error.h"

JsonObject *
sv_exchange_new_greeting (void)
{
  const char *token = g_getenv ("SEQVIEW_TOKEN");
  JsonObject *greeting = json_object_new ();

  json_object_set_int_member (greeting, "protocol", 1);
  if (token != NULL && g_utf8_validate (token, -1, NULL))
    json_object_set_string_member (greeting, "token", token);
  return greeting;
}

static GPtrArray *
read_answers (GInputStream *input, GError **error)
{
  g_autoptr (GDataInputStream) lines = g_data_input_stream_new (input);
  g_autoptr (GPtrArray) answers = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref);
  g_autoptr (GError) read_error = NULL;
  char *line;

  while ((line = g_data_input_stream_read_line (lines, NULL, NULL, &read_error)) != NULL) {
    JsonObject *answer = sv_message_parse (sv_text (line));
    const char *reason = sv_message_get_text (sv_message_get_object (answer, "sv_refused"), "reason");

    g_free (line);
    if (answer != NULL)
      g_ptr_array_add (answers, answer);
    if (reason != NULL) {
      sv_fail (error, SV_ERROR_FAILED, "refused: %s", reason);
      return NULL;
    }
  }
  /* What was answered holds, however the connection ended. */
  if (read_error == NULL || answers->len > 0)
    return g_steal_pointer (&answers);
  sv_fail (error, SV_ERROR_FAILED, "the receiver did not answer: %s", read_error->message);
  return NULL;
}

GPtrArray *
sv_exchange (const SvAddress *address, const GString *lines, GError **error)
{
  g_autoptr (GSocket) socket = sv_address_connect (address, error);
  g_autoptr (GIOStream) connection = NULL;

  if (socket == NULL)
    return NULL;
  connection = G_IO_STREAM (g_socket_connection_factory_create_connection (socket));
  if (!g_output_stream_write_all (g_io_stream_get_output_stream (connection), lines->str, lines->len, NULL,
                                  NULL, error))
    return NULL;
  g_socket_shutdown (socket, FALSE, TRUE, NULL);
  return read_answers (g_io_stream_get_input_stream (connection), error);
}
