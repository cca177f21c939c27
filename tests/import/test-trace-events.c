/* Chrome and Pony traces in pieces, cut short and damaged; and records that look like them. */
#include "reading.h"
#include "sv-json-scan.h"

#include <gio/gio.h>

static const char *const traces[] = { "chrome/node_worker.json.gz", "chrome/cmake_profile.json.gz",
                                      "chrome/chrome_epoch_precision.json", "pony/flight_stderr.log.gz",
                                      "pony/flight_abort.json.gz" };

static GString *
load (const char *name)
{
  g_autoptr (GFile) file = g_file_new_build_filename (FIXTURES, name, NULL);
  g_autoptr (GInputStream) raw = G_INPUT_STREAM (g_file_read (file, NULL, NULL));
  g_autoptr (GZlibDecompressor) gunzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GInputStream) plain = g_converter_input_stream_new (raw, G_CONVERTER (gunzip));
  GString *bytes = g_string_set_size (g_string_new (NULL), 256 * 1024);
  gsize len;

  g_assert_true (g_input_stream_read_all (g_str_has_suffix (name, ".gz") ? plain : raw, bytes->str,
                                          bytes->len, &len, NULL, NULL));
  return g_string_truncate (bytes, len);
}

static void
test_pieces (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (traces); i++) {
    g_autoptr (GString) bytes = load (traces[i]);
    g_autoptr (Reading) whole = read_bytes (SV_TRANSPORT_FILE, bytes, 0);

    g_assert_true (g_str_has_prefix (traces[i], trace_get (whole->trace, 1)->source->format));
    for (guint max_piece = 1; max_piece < 20000; max_piece *= 11) {
      g_autoptr (Reading) pieces = read_bytes (SV_TRANSPORT_PIPE, bytes, max_piece);

      assert_same_reading (whole, pieces);
    }
  }
}

static void
test_cut_anywhere (void)
{
  g_autoptr (GString) bytes = load ("chrome/chrome_epoch_precision.json");

  for (gsize len = (gsize) (strchr (bytes->str, '}') + 1 - bytes->str); len < bytes->len; len++) {
    g_autoptr (GString) start = g_string_new_len (bytes->str, (gssize) len);
    g_autoptr (Reading) reading = read_bytes (SV_TRANSPORT_FILE, start, 0);
    guint n_whole = 0;

    for (gsize i = 0; i < len; i++)
      n_whole += start->str[i] == '}';
    g_assert_cmpuint (reading->trace->events->len, ==, n_whole);
    g_assert_cmpuint (sv_diagnostics_get_count (reading->context.diagnostics, SV_DIAGNOSTIC_DAMAGED_INPUT),
                      ==, strrchr (start->str, '{') > strrchr (start->str, '}'));
  }
}

static void
assert_well_formed (const SvEvent *event)
{
  g_autofree char *extras = g_strdup_printf ("{%s}", event->extras.len > 0 ? event->extras.data : "");

  g_assert_cmpuint (event->from.len, >, 0);
  g_assert_cmpuint (event->to.len, >, 0);
  g_assert_true (g_utf8_validate (event->from.data, -1, NULL) &&
                 g_utf8_validate (event->label.data, -1, NULL));
  g_assert_true (event->contents.data == NULL || sv_json_is_valid (event->contents));
  g_assert_true (sv_json_is_valid (sv_text (extras)));
}

static void
test_damage (void)
{
  static const char noise[] = "{}[]\",:\\\n 0-XBEbenstf()iCM\xFF\0";

  for (guint round = 0; round < 100; round++) {
    g_autoptr (GString) bytes = load (traces[round % G_N_ELEMENTS (traces)]);
    g_autoptr (Reading) whole = NULL;
    g_autoptr (Reading) pieces = NULL;

    g_string_truncate (bytes, MIN (bytes->len, 30000));
    for (guint n = (guint) bytes->len / 300; n > 0; n--)
      bytes->str[200 + random_below ((guint) bytes->len - 200)] = noise[random_below (sizeof noise - 1)];
    whole = read_bytes (SV_TRANSPORT_FILE, bytes, 0);
    pieces = read_bytes (SV_TRANSPORT_FILE, bytes, 100);
    assert_same_reading (whole, pieces);
    for (SvEventId id = 1; id <= whole->trace->events->len; id++)
      assert_well_formed (trace_get (whole->trace, id));
  }
}

static void
test_records_are_not_held_up (void)
{
  static const char *const starts[] = {
    "{'ph':'X','ts':1,'pid':1,'from':'a'}\n",
    "[{'name':'start_trace','cat':'tracing','ph':'i','FROM':'a'}",
    "[\n  {'from':'a'}",
    "{'traceEvents':[],'from':'a'}\n",
    "{'traceEvents':[{'name':'x'}],'from':'a'}\n",
    "{'metadata':{'ph':'X'},'from':'a'}\n",
    "[INFO] starting\nready\n{'from':'a'}\n",
    "ready\n\x1e{'from':'a'}\n",
    "[]\n{'from':'a'}\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (starts); i++) {
    g_autoptr (Reading) reading = reading_new (SV_TRANSPORT_PIPE);
    g_autofree char *text = g_strdelimit (g_strdup (starts[i]), "'", '"');

    for (const char *at = text; *at != '\0'; at++)
      reading_feed (reading, at, 1);
    g_assert_cmpuint (reading->trace->events->len, ==, 1);
    g_assert_cmpstr (trace_get (reading->trace, 1)->from.data, ==, "a");
  }
}

static void
test_events_after_a_long_header (void)
{
  g_autofree char *filler = g_strnfill (2 * SV_MAX_SNIFFED_SIZE, 'x');
  g_autoptr (GString) bytes = g_string_new (NULL);
  g_autoptr (Reading) reading = NULL;

  g_string_printf (bytes, "{\"systemTraceEvents\":\"%s\",\"traceEvents\":[{},{\"ph\":\"i\",\"ts\":1}]}",
                   filler);
  reading = read_bytes (SV_TRANSPORT_FILE, bytes, 5000);
  assert_reading (reading, "process", "not_an_event:1");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/trace-events/pieces", test_pieces);
  g_test_add_func ("/trace-events/cut-anywhere", test_cut_anywhere);
  g_test_add_func ("/trace-events/damage", test_damage);
  g_test_add_func ("/trace-events/records-are-not-held-up", test_records_are_not_held_up);
  g_test_add_func ("/trace-events/events-after-a-long-header", test_events_after_a_long_header);
  return g_test_run ();
}
