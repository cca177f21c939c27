/* Captures and strace's output in pieces, cut short and damaged. */
#include "reading.h"
#include "sv-json-scan.h"

static const char *const inputs[] = {
  "pcap/big_endian.pcap",      "pcap/any_sll.pcap",      "pcap/two_sections.pcapng",
  "strace/f_stderr.strace",    "strace/f_ns_Y.strace",   "strace/f_ttt_i_n_xx.strace",
  "strace/f_C_summary.strace", "one-run/session.strace", "strace/session_no_yy.strace",
};

static GString *
load (const char *name)
{
  g_autofree char *path = g_build_filename (FIXTURES, name, NULL), *bytes = NULL;
  gsize len;

  g_assert_true (g_file_get_contents (path, &bytes, &len, NULL));
  return g_string_new_len (bytes, (gssize) len);
}

static void
test_pieces (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++) {
    g_autoptr (GString) bytes = load (inputs[i]), packed = to_gzip (bytes);
    g_autoptr (Reading) whole = read_bytes (SV_TRANSPORT_FILE, bytes, 0);

    g_assert_cmpuint (whole->trace->events->len, >=, 16);
    for (guint max_piece = 1; max_piece < 2000; max_piece *= 11) {
      g_autoptr (Reading) pieces = read_bytes (SV_TRANSPORT_FILE, bytes, max_piece);
      g_autoptr (Reading) inflated = read_bytes (SV_TRANSPORT_FILE, packed, max_piece);

      assert_same_reading (whole, pieces);
      assert_same_reading (whole, inflated);
    }
  }
}

static gboolean
says_it_is_cut (const Reading *reading)
{
  return reading->error != NULL ||
         sv_diagnostics_get_count (reading->context.diagnostics, SV_DIAGNOSTIC_DAMAGED_INPUT) == 1;
}

static Reading *
read_start (const GString *bytes, gsize len)
{
  g_autoptr (GString) start = g_string_new_len (bytes->str, (gssize) len);

  return read_bytes (SV_TRANSPORT_FILE, start, 0);
}

static void
assert_is_start_of (const Reading *part, const Reading *whole)
{
  for (SvEventId id = 1; id <= part->trace->events->len; id++)
    assert_same_event (trace_get (part->trace, id), trace_get (whole->trace, id));
}

/* The fixtures are little-endian. */
static gsize
read_length (const char *at)
{
  return (guchar) at[0] | (gsize) (guchar) at[1] << 8;
}

static void
test_capture_cut_anywhere (gconstpointer name)
{
  g_autoptr (GString) bytes = load (name);
  g_autoptr (Reading) whole = read_bytes (SV_TRANSPORT_FILE, bytes, 0);
  gboolean has_blocks = g_str_has_suffix (name, "ng");
  gsize start = 0, end = has_blocks ? read_length (bytes->str + 4) : 24;
  guint n_whole = 0;

  for (gsize len = 12; len < bytes->len; len++) {
    g_autoptr (Reading) reading = read_start (bytes, len);

    if (len == end) {
      n_whole += has_blocks ? bytes->str[start] == 6 : start > 0;
      start = end;
      end += has_blocks ? read_length (bytes->str + start + 4) : 16 + read_length (bytes->str + start + 8);
    }
    g_assert_cmpuint (reading->trace->events->len, ==, n_whole);
    g_assert_cmpint (says_it_is_cut (reading), ==, len != start || n_whole == 0);
    assert_is_start_of (reading, whole);
  }
  g_assert_cmpuint (n_whole, >=, 15);
}

/* A line that is cut gives what the whole line gives, or a report. */
static void
test_calls_cut_anywhere (gconstpointer name)
{
  g_autoptr (GString) bytes = load (name);
  g_autoptr (Reading) whole = read_bytes (SV_TRANSPORT_FILE, bytes, 0);
  guint n_before_line = 0;

  for (gsize len = strcspn (bytes->str, "\n") + 1; len < MIN (bytes->len, 3500); len++) {
    g_autoptr (Reading) reading = read_start (bytes, len);
    guint count = reading->trace->events->len;

    if (sv_diagnostics_get_count (reading->context.diagnostics, SV_DIAGNOSTIC_INCOMPLETE_ENTRY) > 0) {
      assert_message_has (reading, "its result may be cut short");
      continue;
    }
    assert_is_start_of (reading, whole);
    if (bytes->str[len - 1] == '\n') {
      g_assert_false (says_it_is_cut (reading));
      g_assert_cmpuint (count, >, n_before_line);
      n_before_line = count;
    } else if (bytes->str[len] != '\n') {
      g_assert_true (says_it_is_cut (reading));
      g_assert_cmpuint (count, ==, n_before_line);
    }
  }
}

static void
assert_well_formed (const SvEvent *event)
{
  g_autofree char *extras = g_strdup_printf ("{%s}", event->extras.len > 0 ? event->extras.data : "");

  g_assert_true (event->from.len > 0 && event->to.len > 0);
  g_assert_true (g_utf8_validate (event->from.data, -1, NULL));
  g_assert_true (g_utf8_validate (event->label.data, -1, NULL));
  g_assert_true (event->contents.data == NULL || sv_json_is_valid (event->contents));
  g_assert_true (sv_json_is_valid (sv_text (extras)));
}

static void
test_damage (void)
{
  static const char noise[] = "<>[]()\",:=\\\n 0-+.?x\x01\x06\x11\x45\x60\x81\xC3\xFF\0";
  guint n_events = 0;

  for (guint round = 0; round < (g_test_thorough () ? 50000 : 500); round++) {
    g_autoptr (GString) bytes = load (inputs[round % G_N_ELEMENTS (inputs)]);
    g_autoptr (Reading) whole = NULL;
    g_autoptr (Reading) pieces = NULL;

    for (guint n = random_below ((guint) bytes->len / 20); n > 0; n--)
      bytes->str[100 + random_below ((guint) bytes->len - 100)] = noise[random_below (sizeof noise - 1)];
    whole = read_bytes (SV_TRANSPORT_FILE, bytes, 0);
    pieces = read_bytes (SV_TRANSPORT_FILE, bytes, 100);
    assert_same_reading (whole, pieces);
    for (SvEventId id = 1; id <= whole->trace->events->len; id++, n_events++)
      assert_well_formed (trace_get (whole->trace, id));
  }
  g_assert_cmpuint (n_events, >, 10000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/packets-and-calls/pieces", test_pieces);
  g_test_add_data_func ("/packets-and-calls/cut/pcap", "one-run/session.pcap", test_capture_cut_anywhere);
  g_test_add_data_func ("/packets-and-calls/cut/pcapng", "one-run/session.pcapng", test_capture_cut_anywhere);
  g_test_add_data_func ("/packets-and-calls/cut/strace", "strace/plain.strace", test_calls_cut_anywhere);
  g_test_add_data_func ("/packets-and-calls/cut/strace-T", "one-run/session.strace", test_calls_cut_anywhere);
  g_test_add_func ("/packets-and-calls/damage", test_damage);
  return g_test_run ();
}
