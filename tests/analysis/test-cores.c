/* Every question has the same answer on several cores as on one. */
#include "sv-capture-writer.h"
#include "sv-capture.h"
#include "sv-findings.h"
#include "sv-output.h"
#include "sv-pass.h"
#include "sv-search.h"
#include "sv-stats.h"
#include "trace.h"

#include <sys/mman.h>
#include <unistd.h>

#define N_EVENTS (2 * SV_CHUNK_SIZE + 1000)
#define N_CORES 4
#define RUNAWAY "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"

static Trace *trace;
static GString *file;

static void
make_trace (void)
{
  static const char *const dishes[] = { "tea", "soup", "caf\\u00e9", "rare" };

  trace = trace_new_random (N_EVENTS, 300);
  for (SvEventId id = 1; id <= N_EVENTS; id++) {
    g_autofree char *contents =
        g_strdup_printf ("{\"n\":%u,\"dish\":\"%s\"}", (guint) id,
                         id == 70000 || id == 100000 ? RUNAWAY : dishes[id == 120000 ? 3 : random_below (3)]);

    if (id % 10000 == 0)
      trace_get (trace, id)->kind = SV_KIND_MESSAGE;
    if (id % 10 != 3 && trace_get (trace, id)->kind != SV_KIND_LOSS)
      trace_get (trace, id)->contents = sv_text (g_string_chunk_insert (trace->texts, contents));
  }
}

static GPtrArray *
audit_nothing (const SvSnapshot *snapshot, gpointer unused)
{
  return g_ptr_array_new ();
}

static void
write_file (void)
{
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (SvCaptureWriter) writer = sv_capture_writer_new (out);
  int fd = memfd_create ("capture", 0);

  for (SvEventId id = 1; id <= N_EVENTS; id++)
    g_assert_null (sv_capture_writer_append (writer, trace_get (trace, id), 1).refusal);
  sv_capture_writer_flush (writer);
  g_assert_true (sv_capture_writer_finish (writer, fd, &(SvCaptureEnding){ .audit = audit_nothing }));
  file = g_string_set_size (g_string_new (NULL), (gsize) lseek (fd, 0, SEEK_END));
  g_assert_cmpint (pread (fd, file->str, file->len, 0), ==, (gssize) file->len);
  close (fd);
}

/* Random numbers can only be drawn inside a test. */
static void
prepare (void)
{
  if (trace != NULL)
    return;
  make_trace ();
  write_file ();
}

static void
note_damage (const char *message, gpointer answer)
{
  g_string_append_printf (answer, "damage: %s\n", message);
}

static SvSnapshot *
map_file (const GString *bytes, GString *answer)
{
  int fd = memfd_create ("capture", 0);
  SvSnapshot *snapshot;

  g_assert_true (sv_write_all (fd, bytes->str, bytes->len));
  snapshot = sv_capture_open (fd, 0, g_get_tmp_dir ());
  close (fd);
  sv_capture_watch (sv_snapshot_get_table (snapshot)->capture, note_damage, answer);
  return snapshot;
}

static void
describe_set (const SvRowSet *set, GString *answer)
{
  guint64 hash = 0;
  SvEventId ids[256];

  for (guint64 row = 0; row < sv_row_set_get_count (set); row += G_N_ELEMENTS (ids))
    hash = sv_text_hash ((SvText){ (const char *) ids,
                                   sv_row_set_get_events (set, row, ids, G_N_ELEMENTS (ids)) * sizeof *ids },
                         hash);
  g_string_append_printf (answer, "%" G_GUINT64_FORMAT " rows, %" G_GUINT64_FORMAT "\n",
                          sv_row_set_get_count (set), hash);
}

typedef void (*Question) (SvSnapshot *snapshot, const char *text, GString *answer);

static SvRows *
filter_rows (SvSnapshot *snapshot, const char *where)
{
  g_autoptr (SvViewSpec) spec = sv_view_spec_new ();

  if (where != NULL)
    g_assert_nonnull (spec->where = sv_filter_parse (where, NULL));
  return sv_rows_new (snapshot, spec, NULL, NULL);
}

static void
ask_filter (SvSnapshot *snapshot, const char *where, GString *answer)
{
  g_autoptr (SvRows) rows = filter_rows (snapshot, where);
  g_autofree char *description = sv_rows_describe (rows);

  describe_set (sv_rows_get_set (rows), answer);
  describe_set (sv_rows_get_drawn (rows), answer);
  g_string_append_printf (answer, "%s, %u lanes, %s\n", description,
                          sv_lanes_get_count (sv_rows_get_lanes (rows)),
                          sv_rows_get_problem (rows) != NULL ? sv_rows_get_problem (rows) : "no problem");
}

static void
note_first_hit (SvEventId hit, gpointer answer)
{
  g_string_append_printf (answer, "first hit: %" G_GUINT64_FORMAT "\n", hit);
}

static void
ask_search (SvSnapshot *snapshot, const char *needle, GString *answer)
{
  g_autoptr (SvRows) rows = filter_rows (snapshot, NULL);
  g_autoptr (SvHits) hits =
      sv_hits_new (rows, needle, NULL, &(SvFirstHit){ 1, note_first_hit, answer }, NULL);

  describe_set (sv_hits_get_set (hits), answer);
}

static void
ask_stats (SvSnapshot *snapshot, const char *by, GString *answer)
{
  g_autoptr (SvRows) rows = filter_rows (snapshot, "detail > 5");

  for (SvStatsSubject subject = SV_STATS_OF_CALLS; subject <= SV_STATS_OF_MESSAGES; subject++) {
    g_autoptr (SvStats) stats = sv_stats_new (rows, subject, by, NULL);

    for (guint32 key = 0; key < sv_keys_get_count (sv_stats_get_keys (stats)); key++) {
      SvEventList events = sv_stats_get_events (stats, key);

      sv_text_append (answer, sv_keys_get_text (sv_stats_get_keys (stats), key));
      for (SvStat stat = 0; stat < SV_N_STATS; stat++)
        sv_append_int (g_string_append_c (answer, ' '), sv_stats_get (stats, key, stat));
      sv_append_int (g_string_append_c (answer, ' '),
                     (gint64) sv_text_hash (
                         (SvText){ (const char *) events.ids, events.count * sizeof *events.ids }, 0));
      g_string_append_c (answer, '\n');
    }
    g_string_append_printf (answer, "%" G_GUINT64_FORMAT " left out\n", sv_stats_count_unkeyed (stats));
  }
}

static void
ask_findings (SvSnapshot *snapshot, const char *unused, GString *answer)
{
  g_autoptr (SvRows) rows = filter_rows (snapshot, NULL);
  g_autoptr (SvFindings) findings = sv_findings_new (rows, NULL, NULL);

  for (guint32 i = 0; i < findings->count; i++) {
    sv_finding_append_count (&findings->all[i], answer);
    sv_finding_append_text (&findings->all[i], 0, g_string_append (answer, ": "));
    g_string_append_c (answer, '\n');
  }
}

/* Of @bytes, or else of the trace in memory. Each gets a new table, so that nothing is cached or checked. */
static char *
ask (guint n_cores, const GString *bytes, Question question, const char *text)
{
  GString *answer = g_string_new (NULL);
  g_autoptr (SvSnapshot) snapshot = bytes != NULL ? map_file (bytes, answer) : trace_snapshot (trace);

  sv_parallel_set_cores (n_cores);
  question (snapshot, text, answer);
  return g_string_free (answer, FALSE);
}

/* Where it is not NULL, the answer must have @part. */
static void
assert_same_answers (const GString *bytes, Question question, const char *text, const char *part)
{
  g_autofree char *alone = ask (1, bytes, question, text);
  g_autofree char *shared = ask (N_CORES, bytes != NULL ? bytes : file, question, text);

  g_assert_cmpstr (shared, ==, alone);
  if (part != NULL && strstr (alone, part) == NULL)
    g_error ("%s: no \"%s\" in %.2000s", text, part, alone);
}

static void
test_the_trace_is_shared_out (void)
{
  g_autoptr (GString) answer = g_string_new (NULL);
  g_autoptr (SvSnapshot) snapshot = NULL;

  prepare ();
  snapshot = map_file (file, answer);
  sv_parallel_set_cores (N_CORES);
  g_assert_cmpuint (sv_pass_prepare (snapshot, SV_ORDER_EVENT, 5000, NULL), ==, 1);
  g_assert_null (sv_snapshot_get_table (snapshot)->chunks[0]);
  g_assert_cmpuint (sv_pass_prepare (snapshot, SV_ORDER_EVENT, N_EVENTS, NULL), ==, N_CORES);
}

static void
test_filters (void)
{
  prepare ();
  assert_same_answers (NULL, ask_filter, "contents.dish = \"café\" or extra.host = alpha and unpaired",
                       "no problem");
  assert_same_answers (NULL, ask_filter, "contents.n in 120000..120003", "no problem");
  assert_same_answers (NULL, ask_filter, "not contents.dish ~ \"(*LIMIT_MATCH=50000)^(a+)+$\"",
                       "at event 70000,");
}

static void
test_search (void)
{
  prepare ();
  assert_same_answers (NULL, ask_search, "CAFÉ", "first hit");
  assert_same_answers (NULL, ask_search, "rare", "first hit: 120000");
}

static void
test_statistics (void)
{
  static const char *const keys[] = { "label", "contents.dish", "contents.n", "actor,thread,extra.host" };

  prepare ();
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    assert_same_answers (NULL, ask_stats, keys[i], NULL);
}

static void
test_findings (void)
{
  prepare ();
  assert_same_answers (file, ask_findings, "", "times: ");
}

/* Changes a byte in one of every @step frames of @type. With @is_forged their checksums hold. */
static GString *
damage (SvFrameType type, guint step, gboolean is_forged)
{
  GString *bytes = g_string_new_len (file->str, (gssize) file->len);
  guint n_seen = 0;
  SvFrame frame;

  for (gsize at = sizeof (SvCaptureHeader); at < bytes->len; at += sizeof frame + sv_frame_pad (frame.size)) {
    g_autoptr (GString) forged = g_string_new (NULL);
    char *body = bytes->str + at + sizeof frame;

    g_assert_true (sv_frame_read (bytes->str + at, &frame));
    if (frame.type != type || ++n_seen % step != 0)
      continue;
    for (guint i = 0; i < (is_forged ? 40 : 1); i++) {
      char *place = body + random_below (frame.size);

      *place = (char) (is_forged ? "\"\\{[,\0\xff"[random_below (7)] : ~*place);
    }
    sv_frame_append (forged, type, frame.first, frame.count, (SvText){ body, frame.size });
    if (is_forged)
      memcpy (bytes->str + at, forged->str, forged->len);
  }
  return bytes;
}

static void
test_damage (void)
{
  static const struct {
    SvFrameType type;
    guint step;
    gboolean is_forged;
    const char *report;
  } cases[] = {
    { SV_FRAME_EVENTS, 16, FALSE, "are damaged" },   { SV_FRAME_EVENTS, 16, TRUE, "are damaged" },
    { SV_FRAME_COLUMNS, 1, FALSE, "the columns" },   { SV_FRAME_LINKS, 1, FALSE, "the links" },
    { SV_FRAME_ORDER, 9, FALSE, "the saved order" },
  };

  prepare ();
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) bytes = damage (cases[i].type, cases[i].step, cases[i].is_forged);

    assert_same_answers (bytes, ask_filter, "contents.dish = tea", cases[i].report);
    if (cases[i].type != SV_FRAME_EVENTS)
      continue;
    assert_same_answers (bytes, ask_search, "café", cases[i].report);
    assert_same_answers (bytes, ask_stats, "contents.dish", cases[i].report);
    assert_same_answers (bytes, ask_stats, "actor", NULL);
    if (!cases[i].is_forged)
      assert_same_answers (bytes, ask_findings, "", cases[i].report);
  }
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cores/shared-out", test_the_trace_is_shared_out);
  g_test_add_func ("/cores/filters", test_filters);
  g_test_add_func ("/cores/search", test_search);
  g_test_add_func ("/cores/statistics", test_statistics);
  g_test_add_func ("/cores/findings", test_findings);
  g_test_add_func ("/cores/damage", test_damage);
  status = g_test_run ();
  g_clear_pointer (&trace, trace_free);
  if (file != NULL)
    g_string_free (file, TRUE);
  return status;
}
