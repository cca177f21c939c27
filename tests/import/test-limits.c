/* At a limit a record is kept. One past it, that record alone is refused. */
#include "reading.h"

#define PIECE_SIZE (256 * 1024)

static void
append_repeated (GString *out, char c, gsize count)
{
  g_string_set_size (out, out->len + count);
  memset (out->str + out->len - count, c, count);
}

static void
check (const GString *record, gboolean is_kept)
{
  for (guint form = 0; form < 3; form++) {
    gboolean is_array = form == 2;
    g_autoptr (GString) bytes = g_string_new (is_array ? "[\n{\"from\":\"a\"}," : "{\"from\":\"a\"}\r\n");
    g_autoptr (Reading) reading = NULL;

    g_string_append (g_string_append (bytes, record->str),
                     is_array ? ",{\"from\":\"c\"}]" : "\r\n{\"from\":\"c\"}");
    reading = read_bytes (form == 0 ? SV_TRANSPORT_SOCKET : SV_TRANSPORT_FILE, bytes, PIECE_SIZE);
    assert_reading (reading, is_kept ? "a b c" : "a c", is_kept ? "" : "over_limit:2");
  }
}

static void
test_record_size (void)
{
  for (gsize excess = 0; excess <= 1; excess++) {
    g_autoptr (GString) record = g_string_new ("{\"from\":\"b\",\"contents\":\"");

    append_repeated (record, 'x', SV_MAX_RECORD_SIZE + excess - record->len - 2);
    check (g_string_append (record, "\"}"), excess == 0);
  }
}

static void
test_nesting (void)
{
  const gsize depths[] = { 512, 513, 100000 };

  for (guint i = 0; i < G_N_ELEMENTS (depths); i++) {
    g_autoptr (GString) record = g_string_new ("{\"from\":\"b\",\"contents\":");

    append_repeated (record, '[', depths[i] - 1);
    append_repeated (record, ']', depths[i] - 1);
    check (g_string_append_c (record, '}'), depths[i] == 512);
  }
}

static void
test_actor_name (void)
{
  for (gsize excess = 0; excess <= 1; excess++) {
    g_autoptr (GString) record = g_string_new ("{\"from\":\"b\",\"to\":\"");

    append_repeated (record, 'x', SV_MAX_ACTOR_NAME + excess);
    check (g_string_append (record, "\"}"), excess == 0);
  }
}

static void
test_endless_line_is_refused_before_it_ends (void)
{
  g_autofree char *filler = g_strnfill (PIECE_SIZE, 'x');

  for (SvTransport transport = SV_TRANSPORT_PIPE; transport <= SV_TRANSPORT_SOCKET; transport++) {
    g_autoptr (Reading) reading = reading_new (transport);

    reading_feed (reading, "{\"from\":\"", 9);
    for (guint i = 0; i < SV_MAX_RECORD_SIZE / PIECE_SIZE; i++)
      reading_feed (reading, filler, PIECE_SIZE);
    assert_reading (reading, "", "over_limit:1");
  }
}

/* A line a piece, as a pipe may bring it. Scanning again for each would take hours. */
static void
test_large_pretty_record_arrives_with_its_last_line (void)
{
  const char *head = "{\n  \"from\": \"a\",\n  \"contents\": [\n", *item = "    1234567890,\n",
             *tail = "    0\n  ]\n}\n";
  g_autoptr (Reading) reading = reading_new (SV_TRANSPORT_PIPE);

  reading_feed (reading, head, strlen (head));
  for (guint i = 0; i < 200000; i++)
    reading_feed (reading, item, strlen (item));
  reading_feed (reading, tail, strlen (tail));
  assert_reading (reading, "a", "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/limits/record-size", test_record_size);
  g_test_add_func ("/limits/nesting", test_nesting);
  g_test_add_func ("/limits/actor-name", test_actor_name);
  g_test_add_func ("/limits/endless-line-is-refused-before-it-ends",
                   test_endless_line_is_refused_before_it_ends);
  g_test_add_func ("/limits/large-pretty-record-arrives-with-its-last-line",
                   test_large_pretty_record_arrives_with_its_last_line);
  return g_test_run ();
}
