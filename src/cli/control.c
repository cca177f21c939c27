#include "sv-command.h"
#include "sv-exchange.h"
#include "sv-output.h"

static SvInstruction *
read_level (const char *text, GError **error)
{
  guint64 level;

  if (g_ascii_string_to_unsigned (text, 10, 0, SV_MAX_DETAIL, &level, NULL))
    return sv_instruction_new_detail ((guint) level);
  sv_fail (error, SV_ERROR_USAGE, "the level is a number from 0 to 100, not \"%s\"", text);
  return NULL;
}

/* Commas separate names too, as in SEQVIEW_CATEGORIES and the VIEW options. */
static SvInstruction *
read_categories (SvOperation operation, char **operands, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GString) name = g_string_new (NULL);
  g_autofree char *all = g_strjoinv (",", operands);
  g_auto (GStrv) names = NULL;

  for (const char *at = all; *at != '\0'; at += *at == ',') {
    for (g_string_truncate (name, 0); *at != ',' && *at != '\0'; at++) {
      at += at[0] == '\\' && at[1] == ',';
      g_string_append_c (name, *at);
    }
    if (name->len > 0)
      g_strv_builder_add (builder, name->str);
  }
  names = g_strv_builder_end (builder);
  if (!g_utf8_validate (all, -1, NULL))
    sv_fail (error, SV_ERROR_USAGE, "\"%s\" is not UTF-8", all);
  else if (names[0] == NULL && operation != SV_OPERATION_SET)
    sv_fail (error, SV_ERROR_USAGE, "name a category, or '*' for all");
  else
    return sv_instruction_new_switch (operation, (const char *const *) names);
  return NULL;
}

static SvInstruction *
read_instruction (char **operands, GError **error)
{
  SvOperation operation = sv_operation_from_name (operands[0]);

  if (operation == SV_N_OPERATIONS)
    sv_fail (error, SV_ERROR_USAGE, "expected list, detail, enable, disable, set or handover");
  else if (operation != SV_OPERATION_DETAIL && operation != SV_OPERATION_HANDOVER)
    return read_categories (operation, operands + 1, error);
  else if (g_strv_length (operands) != 2)
    sv_fail (error, SV_ERROR_USAGE, "%s takes one %s", operands[0],
             operation == SV_OPERATION_DETAIL ? "level, from 0 to 100" : "address");
  else if (operation == SV_OPERATION_DETAIL)
    return read_level (operands[1], error);
  else
    return sv_instruction_new_handover (operands[1], error);
  return NULL;
}

static JsonObject *
read_request (char **operands, const char *source, GError **error)
{
  g_autoptr (SvInstruction) instruction = NULL;
  JsonObject *request = NULL;

  if (g_strcmp0 (operands[0], "list") != 0) {
    if ((instruction = read_instruction (operands, error)) != NULL)
      request = sv_instruction_to_message (instruction);
  } else if (operands[1] != NULL) {
    sv_fail (error, SV_ERROR_USAGE, "list takes no arguments; --source picks a source");
  } else {
    request = json_object_new ();
    json_object_set_string_member (request, "op", "list");
  }
  if (request != NULL && source != NULL)
    json_object_set_string_member (request, "source", source);
  return request;
}

/* The answer's entry for each source. */
static JsonArray *
ask (const SvAddress *address, JsonObject *request, GError **error)
{
  g_autoptr (JsonObject) greeting = sv_exchange_new_greeting ();
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *name = sv_address_to_string (address);
  g_autoptr (GPtrArray) answers = NULL;

  json_object_set_object_member (greeting, "control", json_object_ref (request));
  sv_message_append (line, "sv_hello", greeting);
  answers = sv_exchange (address, line, error);
  for (guint i = 0; answers != NULL && i < answers->len; i++) {
    JsonArray *entries =
        sv_message_get_array (sv_message_get_object (answers->pdata[i], "sv_answer"), "sources");

    if (entries != NULL)
      return json_array_ref (entries);
  }
  if (answers != NULL)
    sv_fail (error, SV_ERROR_FAILED, "the receiver did not answer");
  g_prefix_error (error, "cannot control %s: ", name);
  return NULL;
}

static void
append_source (GString *out, JsonObject *entry)
{
  const char *name = sv_message_get_text (entry, "name");

  sv_source_append_description (&(SvSource){ .name = (char *) (name != NULL ? name : ""),
                                             .pid = MAX (sv_message_get_number (entry, "pid"), 0) },
                                out);
  g_string_append (out, ": ");
}

static void
append_categories (GString *out, const SvSourceState *state, gboolean are_on)
{
  const char *separator = are_on ? "\n  on:  " : "\n  off: ";

  for (guint i = 0; i < state->categories->len; i++) {
    const SvCategory *category = &g_array_index (state->categories, SvCategory, i);

    if (category->is_on != are_on)
      continue;
    sv_text_append_display (g_string_append (out, separator), sv_text (category->name), G_MAXSIZE);
    separator = ", ";
  }
}

static void
append_state (GString *out, JsonObject *entry)
{
  g_autoptr (SvSourceState) state =
      sv_source_state_new (NULL, sv_message_is_true (entry, "steerable"), entry);
  gint64 n_lost = sv_message_get_number (entry, "lost");

  append_source (out, entry);
  sv_append_counted (out, (guint64) MAX (sv_message_get_number (entry, "events"), 0), "event");
  if (n_lost > 0) {
    sv_append_count (g_string_append (out, ", "), (guint64) n_lost);
    g_string_append (out, " lost");
  }
  if (!state->is_steerable)
    g_string_append (out, ", cannot be steered");
  if (state->detail != SV_UNKNOWN_DETAIL)
    g_string_append_printf (out, ", detail %d", state->detail);
  append_categories (out, state, TRUE);
  append_categories (out, state, FALSE);
  g_string_append_c (out, '\n');
}

/* A failure goes to standard error instead of @out, which may be NULL. Returns whether it was done. */
static gboolean
report_outcome (GString *out, JsonObject *entry)
{
  SvResult result = sv_result_from_name (sv_message_get_text (entry, "result"));
  g_autoptr (GString) line = g_string_new (NULL);

  append_source (line, entry);
  sv_result_append_description (
      result, result != SV_RESULT_DONE ? sv_message_get_text (entry, "message") : NULL, line);
  if (result != SV_RESULT_DONE)
    sv_command_warn ("%s", line->str);
  else if (out != NULL)
    g_string_append_printf (out, "%s\n", line->str);
  return result == SV_RESULT_DONE;
}

static int
print_answer (JsonArray *entries, gboolean is_list, gboolean as_json, GError **error)
{
  g_autoptr (SvOutput) output = sv_output_new ("-", 0, error);
  gboolean is_all_done = TRUE;

  if (output == NULL)
    return EXIT_FAILURE;
  for (guint i = 0; i < json_array_get_length (entries); i++) {
    JsonNode *node = json_array_get_element (entries, i);
    GString *out = sv_output_get_buffer (output);

    if (!JSON_NODE_HOLDS_OBJECT (node))
      continue;
    if (as_json)
      sv_message_append (out, NULL, json_node_get_object (node));
    if (!is_list)
      is_all_done &= report_outcome (as_json ? NULL : out, json_node_get_object (node));
    else if (!as_json)
      append_state (out, json_node_get_object (node));
  }
  if (!as_json && json_array_get_length (entries) == 0)
    sv_command_warn ("no source is connected");
  return sv_output_commit (output, error) && is_all_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int
sv_command_control (GOptionContext *options, char **arguments, GError **error)
{
  g_autofree char *address_text = NULL, *source = NULL, *format_name = NULL;
  const GOptionEntry option_entries[] = {
    { "address", 0, 0, G_OPTION_ARG_FILENAME, &address_text, "Where the viewer or the recorder listens",
      "ADDRESS" },
    { "source", 0, 0, G_OPTION_ARG_STRING, &source, "Only the source with this name, pid or instance",
      "NAME" },
    { "format", 0, 0, G_OPTION_ARG_STRING, &format_name, "How to print the answer", "text|jsonl" },
    { NULL },
  };
  g_auto (GStrv) operands = NULL;
  g_autoptr (SvAddress) address = NULL;
  g_autoptr (JsonObject) request = NULL;
  g_autoptr (JsonArray) entries = NULL;
  int format;

  g_option_context_set_description (options,
                                    "Operations:\n"
                                    "  list              Show the connected sources and their settings\n"
                                    "  detail N          Report only events with a detail of at most N\n"
                                    "  enable CAT...     Turn these categories on\n"
                                    "  disable CAT...    Turn these categories off\n"
                                    "  set [CAT...]      Turn these on, and all others off\n"
                                    "  handover ADDRESS  Move to the viewer or the recorder there\n");
  if ((operands = sv_command_parse (options, option_entries, arguments, error)) == NULL ||
      (format = sv_command_choose ("--format", format_name, (const char *[]){ "text", "jsonl", NULL },
                                   error)) < 0 ||
      (request = read_request (operands, source, error)) == NULL ||
      (address = sv_address_parse (address_text, error)) == NULL ||
      (entries = ask (address, request, error)) == NULL)
    return EXIT_FAILURE;
  return print_answer (entries, g_str_equal (operands[0], "list"), format == 1, error);
}
