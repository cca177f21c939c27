/* Every answer that erlang_doctor 0.3.2 gave about its own traces, or the intended one where it has a defect.
 */
#include "reading.h"
#include "sv-json.h"
#include "sv-ranges.h"
#include "sv-stats.h"
#include "sv-step.h"
#include "sv-tracebacks.h"
#include "sv-trees.h"

typedef struct {
  Trace *trace;
  SvRows *rows;
  SvSnapshot *snapshot;
  SvText op, match, options;
  GString *answer; /* as compact JSON */
} Query;

static GString *
load (const char *name, const char *suffix, gboolean should_unpack)
{
  g_autofree char *path = g_strconcat (FIXTURES "/doctor/", name, suffix, NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GInputStream) packed = G_INPUT_STREAM (g_file_read (file, NULL, NULL));
  g_autoptr (GZlibDecompressor) gzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GInputStream) stream =
      should_unpack ? g_converter_input_stream_new (packed, G_CONVERTER (gzip)) : g_object_ref (packed);
  GString *bytes = g_string_new (NULL);
  char buffer[4096];

  for (gssize count; (count = g_input_stream_read (stream, buffer, sizeof buffer, NULL, NULL)) > 0;)
    g_string_append_len (bytes, buffer, count);
  return bytes;
}

static guint
get_number (SvText object, const char *key, guint fallback)
{
  guint64 number;

  return sv_text_to_uint (sv_json_get (object, key), &number) ? (guint) number : fallback;
}

/* The place of the option's value among @choices, of which the first is the default. */
static int
choose (const Query *query, const char *key, const char *const *choices)
{
  SvText value = sv_json_unquote (sv_json_get (query->options, key));
  int place = 0;

  while (value.data != NULL && !sv_text_is (value, choices[place]))
    g_assert_nonnull (choices[++place]);
  return place;
}

static SvFilter *
make_filter (SvText match)
{
  g_autoptr (GString) text = g_string_new (NULL);
  SvJsonIter iter = sv_json_iterate (match);

  for (SvText key, value; sv_json_iter_next (&iter, &key, &value);) {
    sv_text_append (g_string_append (text, text->len > 0 ? " and " : ""), sv_json_unquote (key));
    sv_text_append (g_string_append (text, " = "), value);
  }
  return sv_filter_parse (text->str, NULL);
}

static GString *
separate (GString *out)
{
  return out->len == 0 || out->str[out->len - 1] == '[' ? out : g_string_append_c (out, ',');
}

static void
append_ids (GString *out, const SvEventId *ids, guint64 count, gboolean is_reversed)
{
  g_string_append_c (separate (out), '[');
  for (guint64 i = 0; i < count; i++)
    sv_append_int (separate (out), (gint64) ids[is_reversed ? count - 1 - i : i]);
  g_string_append_c (out, ']');
}

static void
append_traceback (Query *query, SvEventId event)
{
  g_autoptr (GArray) calls = sv_traceback_new (query->snapshot, event, G_MAXUINT);

  append_ids (query->answer, (SvEventId *) (gpointer) calls->data, calls->len,
              choose (query, "order", (const char *[]){ "top_down", "bottom_up", NULL }));
}

static void
ask_traceback (Query *query)
{
  append_traceback (query, get_number (query->match, "index", 0));
}

static void
ask_tracebacks (Query *query)
{
  SvTracebacksQuery wanted = { choose (query, "output",
                                       (const char *[]){ "shortest", "longest", "all", NULL }),
                               choose (query, "format", (const char *[]){ "list", "tree", "root", NULL }),
                               get_number (query->options, "limit", 0) };
  g_autoptr (SvFilter) match = make_filter (query->match);
  g_autoptr (SvTracebacks) tracebacks = sv_tracebacks_new (query->rows, match, &wanted, NULL, NULL);
  guint count = sv_tracebacks_get_count (tracebacks);

  g_string_append_c (query->answer, '[');
  for (guint i = 0; i < count; i++) {
    SvTracebackEntry entry = sv_tracebacks_get (tracebacks, i);
    guint next_depth = i + 1 < count ? sv_tracebacks_get (tracebacks, i + 1).depth : 1;

    if (wanted.shape == SV_TRACEBACKS_LIST) {
      append_traceback (query, entry.call);
      continue;
    }
    g_string_append_printf (separate (query->answer),
                            next_depth > entry.depth ? "{\"call\":%u,\"children\":[" : "%u",
                            (guint) entry.call);
    for (guint depth = entry.depth; depth > next_depth; depth--)
      g_string_append (query->answer, "]}");
  }
  g_string_append_c (query->answer, ']');
}

static void
ask_ranges (Query *query)
{
  SvRangesQuery wanted = { choose (query, "output",
                                   (const char *[]){ "all", "complete", "incomplete", NULL }),
                           get_number (query->options, "max_depth", 0) };
  g_autoptr (SvFilter) match = make_filter (query->match);
  g_autoptr (SvRanges) ranges = sv_ranges_new (query->rows, match, &wanted, NULL, NULL);
  gboolean wants_all = sv_text_is (query->op, "ranges");

  g_string_append (query->answer, wants_all ? "[" : sv_ranges_get_count (ranges) == 0 ? "null" : "");
  for (guint i = 0; i < sv_ranges_get_count (ranges) && (wants_all || i == 0); i++)
    append_ids (query->answer, sv_ranges_get (ranges, i).events.ids, sv_ranges_get (ranges, i).events.count,
                FALSE);
  g_string_append (query->answer, wants_all ? "]" : "");
}

static void
ask_step (Query *query)
{
  SvEventId from = get_number (query->match, "index", 0);
  SvStepQuery wanted = { sv_text_is (query->op, "prev") || sv_text_is (query->op, "seq_prev"),
                         query->op.data[0] == 's' ? sv_step_get_actor (query->snapshot, from) : SV_NO_ACTOR };
  SvEventId found = sv_step_find (query->rows, from, &wanted, NULL, NULL);

  if (found == SV_NO_EVENT)
    g_string_append (query->answer, "null");
  else
    sv_append_int (query->answer, (gint64) found);
}

/* A key function that takes only one label is a view that hides the others. */
static void
ask_stats (Query *query)
{
  g_autofree char *only = sv_json_dup_member (query->match, "only");
  g_autoptr (SvSnapshot) snapshot = NULL;
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  g_autoptr (SvRows) rows = NULL;
  g_autoptr (SvStats) stats = NULL;
  g_autoptr (GArray) keys = NULL;

  for (SvEventId id = 1; id <= query->trace->events->len; id++)
    trace_get (query->trace, id)->detail =
        only != NULL && !sv_text_is (trace_get (query->trace, id)->label, only);
  snapshot = trace_snapshot (query->trace);
  spec->detail = 0;
  rows = sv_rows_new (snapshot, spec, NULL, NULL);
  stats = sv_stats_new (rows, SV_STATS_OF_CALLS, only != NULL ? "label" : "actor", NULL);
  keys = sv_stats_sort (stats, SV_STAT_TOTAL, FALSE, 0);
  g_string_append_c (query->answer, '[');
  for (guint i = 0; i < keys->len; i++) {
    guint32 key = g_array_index (keys, guint32, i);

    sv_json_append_string (g_string_append_c (separate (query->answer), '['),
                           sv_keys_get_text (sv_stats_get_keys (stats), key));
    sv_append_int (separate (query->answer), sv_stats_get (stats, key, SV_STAT_COUNT));
    sv_append_int (separate (query->answer), sv_stats_get (stats, key, SV_STAT_TOTAL));
    sv_append_int (separate (query->answer), sv_stats_get (stats, key, SV_STAT_OWN));
    g_string_append_c (query->answer, ']');
  }
  g_string_append_c (query->answer, ']');
}

static void
ask_trees (Query *query)
{
  SvTreesQuery wanted = { get_number (query->options, "min_count", 2),
                          get_number (query->options, "min_time_ns", 0),
                          choose (query, "output", (const char *[]){ "reduced", "complete", NULL }),
                          .limit = get_number (query->options, "max_size", 10) };
  g_autoptr (SvTrees) trees = sv_trees_new (query->rows, NULL);
  g_autoptr (GArray) chosen = sv_trees_select (trees, &wanted);

  g_string_append_c (query->answer, '[');
  for (guint i = 0; i < chosen->len; i++) {
    const SvTree *tree = sv_trees_get (trees, g_array_index (chosen, guint32, i));
    SvEvent call;

    sv_snapshot_get_event (query->snapshot, tree->call, &call);
    sv_append_int (g_string_append_c (separate (query->answer), '['), tree->total);
    sv_append_int (separate (query->answer), (gint64) tree->count);
    sv_json_append_string (separate (query->answer), call.label);
    sv_text_append (separate (query->answer), call.contents);
    g_string_append_c (query->answer, ']');
  }
  g_string_append_c (query->answer, ']');
}

static const struct {
  const char *op;
  void (*ask) (Query *query);
} operations[] = {
  { "traceback", ask_traceback }, { "tracebacks", ask_tracebacks },
  { "range", ask_ranges },        { "ranges", ask_ranges },
  { "next", ask_step },           { "prev", ask_step },
  { "seq_next", ask_step },       { "seq_prev", ask_step },
  { "call_stat", ask_stats },     { "top_call_trees", ask_trees },
};

/* Returns whether the query is one of the analyses; the rest are about filters. */
static gboolean
check_query (Trace *trace, SvRows *rows, SvText json)
{
  g_autoptr (GString) answer = g_string_new (NULL);
  Query query = { trace,
                  rows,
                  sv_rows_get_snapshot (rows),
                  sv_json_unquote (sv_json_get (json, "op")),
                  sv_json_get (json, "match"),
                  sv_json_get (json, "options"),
                  answer };
  SvText expected = sv_json_get (json, "intended");

  if (sv_text_is (query.op, "filter"))
    return FALSE;
  if (expected.data == NULL)
    expected = sv_json_get (json, "answer");
  for (guint i = 0; i < G_N_ELEMENTS (operations); i++)
    if (sv_text_is (query.op, operations[i].op))
      operations[i].ask (&query);
  if (!sv_text_is (expected.data != NULL ? expected : sv_text ("null"), answer->str))
    g_test_fail_printf ("%.*s gave %s", (int) json.len, json.data, answer->str);
  return TRUE;
}

static void
test_queries (gconstpointer name)
{
  g_autoptr (GString) records = load (name, ".jsonl.gz", FALSE),
                      queries = load (name, ".queries.json.gz", TRUE);
  g_autoptr (Reading) reading = read_bytes (SV_TRANSPORT_FILE, records, 0);
  g_autoptr (SvSnapshot) snapshot = trace_snapshot (reading->trace);
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();
  g_autoptr (SvRows) rows = sv_rows_new (snapshot, spec, NULL, NULL);
  g_autofree char *compact = g_malloc (queries->len);
  SvJsonIter iter =
      sv_json_iterate ((SvText){ compact, sv_json_compact (sv_text (g_strstrip (queries->str)), compact) });
  guint n_checked = 0;

  for (SvText key, query; sv_json_iter_next (&iter, &key, &query);)
    n_checked += check_query (reading->trace, rows, query);
  g_test_message ("%u queries", n_checked);
  g_assert_cmpuint (n_checked, >, 80);
}

int
main (int argc, char **argv)
{
  static const char *const names[] = { "fact",       "fib",   "orphan",      "shop",
                                       "shop_otp29", "terms", "terms_otp29", "uri" };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *path = g_strconcat ("/doctor/", names[i], NULL);

    g_test_add_data_func (path, names[i], test_queries);
  }
  return g_test_run ();
}
