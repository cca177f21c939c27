#include "reading.h"
#include "sv-record.h"

#define PICK(choices) ((choices)[random_below (G_N_ELEMENTS (choices))])
#define FIRST_LINE "{\"from\":\"first\",\"ts\":1769860800000000000}\n"
#define LONG_TEXT "a text that is longer than the sixty-four bytes that are looked at together"

static const char *const numbers[] = {
  "0",
  "7",
  "50",
  "100",
  "101",
  "05",
  "12345678",
  "123456789",
  "1769860800000000001",
  "1769860800000000732",
  "1769860800100000732",
  "12345679",
  "223456789",
  "9223372036854775807",
  "1769860800.25",
  "\"2026-01-31T12:00:07.250000+00:00\"",
  "\"2026-01-31T12:00:59.000001+00:00\"",
};
static const char *const names[] = {
  "\"db\"", "\"order_food\"", "\"Zoë\"", "\"a,b}\"", "\"\"", "42", "0", ("\"" LONG_TEXT "\""),
};
static const char *const kinds[] = { "\"call\"", "\"return\"", "\"exit\"", "\"exception\"", "\"loss\"" };
static const char *const sources[] = { "{\"name\":\"till\"}", "{\"name\":\"till\",\"pid\":7}" };
static const char *const contents[] = {
  "null",
  "\"a\\\"b\"",
  "{}",
  "[1,{\"a\":-1.5e3}]",
  "{\"a\":0,\"b\":\"\",\"c\":true,\"d\":false,\"e\":null,\"\":120}",
  ("{\"" LONG_TEXT "\":\"" LONG_TEXT LONG_TEXT "\",\"n\":12345678901234567890123456789012345}"),
  "{\"a\":\"é\",\"b\":{\"c\":1}}",
};
static const char *const oddities[] = {
  "null",
  "-1",
  "1.5",
  "1e2",
  "9223372036854775808",
  "176986080000000000:",
  "17698608000000000012",
  "01234567",
  "18446744073709551617",
  "\"50\"",
  "true",
  "\"CALL\"",
  "\"a\\tb\"",
  "\"\xff\"",
  "{\"a\": 1}",
  "{\"a\":01}",
  "{\"a\":tru}",
};

static void
append_member (GString *line, const char *key, const char *value)
{
  g_string_append_printf (line, "\"%s\":%s,", key, random_below (40) == 0 ? PICK (oddities) : value);
}

static void
draw_line (GString *line)
{
  static const char *const name_keys[] = { "to", "label", "cat", "tag", "id", "thread", "parent" };
  static const char *const number_keys[] = { "ts", "detail", "sv_seq" };
  static const char *const other_keys[] = { "From", "sv_unit", "host", "sv_hello", "from" };
  static const char damage[] = "\"\\{}[],: 0-e.\n\r\t\x01\x80";
  guint n_members = 1 + random_below (6), sender = random_below (n_members);

  g_string_assign (line, "{");
  for (guint i = 0; i < n_members; i++) {
    guint choice = random_below (30);

    if (i == sender)
      append_member (line, "from", PICK (names));
    else if (choice < 10)
      append_member (line, PICK (name_keys), PICK (names));
    else if (choice < 18)
      append_member (line, PICK (number_keys), PICK (numbers));
    else if (choice < 24)
      append_member (line, "contents", PICK (contents));
    else if (choice < 29)
      append_member (line, choice < 27 ? "kind" : "sv_source", choice < 27 ? PICK (kinds) : PICK (sources));
    else
      append_member (line, PICK (other_keys), PICK (names));
  }
  line->str[line->len - 1] = '}';
  if (random_below (5) == 0)
    line->str[1 + random_below ((guint) line->len - 1)] = damage[random_below (sizeof damage - 1)];
}

static gboolean
is_record (const char *line)
{
  /* Of the exact size, so that the sanitizer sees a read past the padding. */
  g_autofree char *padded = g_malloc0 (strlen (line) + SV_RECORD_PADDING);
  SvJsonScan scan = { 0 };
  SvRecord record;
  const char *end;

  sv_record_init (&record);
  end = sv_record_parse (&record, &scan, memcpy (padded, line, strlen (line) + 1));
  sv_record_clear (&record);
  return end != NULL && *end == '\0' && scan.n_newlines == 0 && strstr (line, "sv_hello") == NULL;
}

/* With a space after it, a record is taken alone. */
static void
test_runs_read_like_single_records (gconstpointer transport)
{
  g_autoptr (GString) runs = g_string_new (FIRST_LINE), alone = g_string_new (FIRST_LINE);
  g_autoptr (GString) line = g_string_new (NULL);
  g_autoptr (Reading) found = NULL, wanted = NULL;
  const guint n_lines = 60000;

  for (guint i = 0; i < n_lines; i++) {
    gboolean is_whole;

    draw_line (line);
    is_whole = is_record (line->str);
    /* In a file, a bad line may take those after it. */
    if (!is_whole && GPOINTER_TO_INT (transport) != SV_TRANSPORT_SOCKET)
      continue;
    g_string_append_printf (runs, i % 7 == 0 && is_whole ? "%s\r\n" : "%s\n", line->str);
    g_string_append_printf (alone, is_whole ? "%s \n" : "%s\n", line->str);
  }
  found = read_bytes (GPOINTER_TO_INT (transport), runs, 5000);
  wanted = read_bytes (GPOINTER_TO_INT (transport), alone, 0);
  g_assert_cmpuint (found->trace->events->len, >, n_lines / 3);
  assert_same_reading (found, wanted);
}

/* Puts gaps between the tokens of @json. */
static void
append_spaced (GString *out, const char *json, gboolean is_like_python)
{
  static const char *const gaps[] = {
    "", "", " ", " ", "  ", "\t", "                                        "
  };
  gboolean is_in_string = FALSE;

  for (const char *at = json; *at != '\0'; at++) {
    gboolean is_mark = !is_in_string && strchr ("{}[]:,", *at) != NULL;

    if (is_mark && !is_like_python && at > json)
      g_string_append (out, PICK (gaps));
    g_string_append_c (out, *at);
    is_in_string ^= *at == '"';
    if (*at == '\\')
      g_string_append_c (out, *++at);
    if (is_mark && at[1] != '\0')
      g_string_append (out, !is_like_python ? PICK (gaps) : *at == ':' || *at == ',' ? " " : "");
  }
  g_string_append_c (out, '\n');
}

/* The own keys are more than a reader remembers, and some are longer. */
static void
test_every_spelling_gives_what_was_written (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (Trace) wanted = trace_new ();
  g_autoptr (Reading) found = NULL;

  for (guint i = 0; i < 20000; i++) {
    const char *value = PICK (contents);
    g_autofree char *own = g_strdup_printf ("\"%.*s%u\":%s", (int) random_below (3) * 6, "own key, or so",
                                            random_below (i % 1000 < 500 ? 2 : 50), PICK (contents));
    g_autofree char *ts = g_strdup_printf (
        i % 3 == 0 ? "\"ts\":17698608%02u%06u000" : "\"ts\":\"2026-01-31T12:00:%02u.%06u+00:00\"", i % 60, i);
    g_autofree char *body = g_strconcat ("\"contents\":", value, NULL);
    const char *members[] = { ts,   "\"from\":\"a b\"",      "\"To\":\"\\u0063\"",
                              body, "\"label\":\"x, y: z\"", own,
                              NULL };
    g_autofree char *joined = NULL, *record = NULL;

    for (guint j = 1; i % 200 < 100 && members[j] != NULL; j++) {
      guint other = random_below (j + 1);
      const char *moved = members[other];

      members[other] = members[j];
      members[j] = moved;
    }
    joined = g_strjoinv (",", (char **) members);
    record = g_strconcat ("{", joined, "}", NULL);
    append_spaced (text, record, i % 400 < 200);
    trace_add (wanted, &(SvEvent){ .ts = (1769860800 + i % 60) * SV_NS_PER_SECOND + (gint64) i * 1000,
                                   .contents = sv_text (value),
                                   .extras = sv_text (own) });
  }
  found = read_bytes (SV_TRANSPORT_FILE, text, 8000);
  g_assert_cmpuint (found->trace->events->len, ==, wanted->events->len);
  for (SvEventId id = 1; id <= wanted->events->len; id++) {
    const SvEvent *event = trace_get (found->trace, id), *written = trace_get (wanted, id);

    g_assert_cmpint (event->ts, ==, written->ts);
    g_assert_cmpstr (event->from.data, ==, "a b");
    g_assert_cmpstr (event->to.data, ==, "c");
    g_assert_cmpstr (event->label.data, ==, "x, y: z");
    g_assert_cmpstr (event->contents.data, ==, written->contents.data);
    g_assert_cmpstr (event->extras.data, ==, written->extras.data);
  }
}

static void
test_long_names_are_refused_within_a_run (void)
{
  g_autofree char *name = g_strnfill (SV_MAX_ACTOR_NAME + 1, 'a');
  g_autofree char *text = g_strdup_printf (
      "{\"from\":\"a\"}\n{\"from\":\"%s\"}\n{\"from\":\"b\",\"to\":\"%s\"}\n{\"from\":\"c\",\"to\":\"%s\"}\n",
      name, name, name + 1);
  g_autoptr (Reading) reading = read_file (text);

  assert_reading (reading, "a c", "over_limit:2 over_limit:3");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/spellings/runs/file", GINT_TO_POINTER (SV_TRANSPORT_FILE),
                        test_runs_read_like_single_records);
  g_test_add_data_func ("/spellings/runs/socket", GINT_TO_POINTER (SV_TRANSPORT_SOCKET),
                        test_runs_read_like_single_records);
  g_test_add_func ("/spellings/give-what-was-written", test_every_spelling_gives_what_was_written);
  g_test_add_func ("/spellings/long-names", test_long_names_are_refused_within_a_run);
  return g_test_run ();
}
