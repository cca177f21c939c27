/* A path is parsed once for each event, and what is kept of it is what parsing gives. */
#include "sv-filter.h"
#include "sv-overlay.h"
#include "sv-path-reader.h"
#include "trace.h"

#define N_EVENTS (SV_CHUNK_SIZE + 3000)

static Trace *
make_trace (guint count)
{
  /* #{dish => tea} */
  static const char term[] = "t\0\0\0\1w\4dishw\3tea";
  static const char *const dishes[] = { "\"tea\"", "\"caf\\u00e9\"", "\"thé\"",
                                        "null",    "[\"tea\",2]",    "{\"a\":1}" };
  g_autoptr (GString) contents = g_string_new (NULL);
  Trace *trace = trace_new ();
  SvSource *source = sv_sources_add (trace->sources, "kitchen", 0, NULL, NULL);

  for (guint i = 0; i < count; i++) {
    SvEvent event = { i, .from = sv_text ("a"), .to = sv_text ("b"), .label = sv_text ("eat"),
                      .source = source };

    g_string_printf (contents, "{\"items\":[{\"n\":%u},7,{\"n\":[%u]}],\"dish\":%s,\"order\":%u}", i % 3,
                     i % 5, dishes[random_below (G_N_ELEMENTS (dishes))], i);
    event.contents = sv_text (i % 11 == 0 ? NULL : contents->str);
    event.extras = sv_text (i % 2 == 0 ? "\"host\":\"alpha\"" : NULL);
    if (i % 13 == 1) {
      event.term = (SvText){ term, sizeof term - 1 };
      event.extras =
          sv_text (i % 2 == 0 ? "\"sv_language\":\"elixir\",\"sv_records\":{\"a/1\":[\"b\"]}" : NULL);
    }
    trace_add (trace, &event);
  }
  return trace;
}

/* Returns how many events had to be parsed. */
static guint64
read_all (const SvSnapshot *snapshot, const char *text)
{
  g_autoptr (SvPath) path = sv_path_parse (text, NULL);
  g_autoptr (SvPathReader) reader = sv_path_reader_new (path, snapshot);
  g_autoptr (GString) scratch = g_string_new (NULL);

  for (SvEventId id = 1; id <= sv_snapshot_get_n_events (snapshot); id++) {
    SvValue wanted, found;
    SvEvent event;

    sv_snapshot_get_event (snapshot, id, &event);
    wanted = sv_path_get_values (path, &event, scratch);
    sv_path_reader_read (reader, id);
    found = *sv_path_reader_get_value (reader);
    g_assert_cmpint (found.type, ==, wanted.type);
    g_assert_true (sv_text_equal (found.data, wanted.data));
    if (wanted.type == SV_VALUE_TERM) {
      g_assert_cmpint (found.style.is_elixir, ==, wanted.style.is_elixir);
      g_assert_true (sv_text_equal (found.style.records, wanted.style.records));
    }
  }
  return sv_path_reader_count_parsed (reader);
}

static guint64
count_matches (const SvSnapshot *snapshot, const char *text)
{
  g_autoptr (SvFilter) filter = sv_filter_parse (text, NULL);
  g_autoptr (SvFilterRun) run = sv_filter_run_new (filter, snapshot, NULL);
  guint64 count = 0;

  for (SvEventId id = 1; id <= sv_snapshot_get_n_events (snapshot); id++)
    count += (guint64) sv_filter_run_matches (run, id);
  return count;
}

static void
test_only_new_events_are_parsed (void)
{
  static const char *const paths[] = { "contents.dish", "contents.order", "contents.items.n",
                                       "contents.items[0].n", "extra.host" };
  g_autoptr (Trace) trace = make_trace (N_EVENTS);
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (SvSnapshot) early = trace_feed (trace, store, 5000), late = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    g_assert_cmpuint (read_all (early, paths[i]), ==, 5000);
  late = trace_feed (trace, store, N_EVENTS);
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++) {
    g_assert_cmpuint (read_all (late, paths[i]), ==, N_EVENTS - 5000);
    g_assert_cmpuint (read_all (late, paths[i]), ==, 0);
    g_assert_cmpuint (read_all (early, paths[i]), ==, 0);
  }
}

static void
fill_detail (SvTable *table, SvChunk *chunk, SvEventId id, gpointer unused)
{
  chunk->detail[sv_chunk_slot (id)] = 1;
}

static gboolean
is_never_cancelled (gpointer unused)
{
  return FALSE;
}

static void
test_filters_and_overlays_share_it (void)
{
  g_autoptr (Trace) trace = make_trace (3000);
  g_autoptr (SvSnapshot) snapshot = trace_snapshot (trace);
  SvOverlay *overlay = sv_overlay_new (snapshot, SV_OVERLAY_DETAILS);
  g_autoptr (SvSnapshot) changed =
      sv_overlay_extend (overlay, snapshot, fill_detail, NULL, is_never_cancelled);
  guint64 n_fours = 0, n_twos = 0;

  for (guint i = 0; i < 3000; i++) {
    n_fours += i % 11 != 0 && i % 13 != 1 && i % 5 == 4;
    n_twos += i % 11 != 0 && i % 13 != 1 && (i % 5 == 2 || i % 3 == 2);
  }
  g_assert_cmpuint (count_matches (changed, "contents.items.n = 4"), ==, n_fours);
  g_assert_cmpuint (read_all (snapshot, "contents[\"items\"].n"), ==, 0);
  g_assert_cmpuint (count_matches (snapshot, "contents.items.n = 2"), ==, n_twos);
  sv_overlay_free (overlay);
}

static void
test_the_oldest_path_gives_way (void)
{
  g_autoptr (Trace) trace = make_trace (100);
  g_autoptr (SvSnapshot) snapshot = trace_snapshot (trace);
  g_autoptr (GString) wide = g_string_new ("contents.order = -1");

  read_all (snapshot, "contents.order");
  read_all (snapshot, "contents.dish");
  for (guint i = 0; i < 40; i++) {
    g_autofree char *path = g_strdup_printf ("contents.key%u", i);

    g_assert_cmpuint (read_all (snapshot, path), ==, 100);
    g_assert_cmpuint (read_all (snapshot, "contents.dish"), ==, 0);
    g_string_append_printf (wide, " or %s = 1", path);
  }
  g_assert_cmpuint (read_all (snapshot, "contents.order"), ==, 100);
  /* More paths at once than there is room for. */
  g_assert_cmpuint (count_matches (snapshot, g_string_append (wide, " or contents.items[0].n = 0")->str), ==,
                    count_matches (snapshot, "contents.items[0].n = 0"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/path-cache/growth", test_only_new_events_are_parsed);
  g_test_add_func ("/path-cache/shared", test_filters_and_overlays_share_it);
  g_test_add_func ("/path-cache/bounded", test_the_oldest_path_gives_way);
  return g_test_run ();
}
