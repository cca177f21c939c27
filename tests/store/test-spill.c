#include "sv-large-arrays.h"
#include "sv-spill.h"
#include "trace.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define MIB ((gsize) 1024 * 1024)
#define N_EVENTS (12 * SV_CHUNK_SIZE + 100)

static char *failure;

static void
keep_failure (const char *message)
{
  g_assert_null (failure);
  failure = g_strdup (message);
}

/* Whether @memory is mapped from a file in the cache folder, which has no name any more. */
static gboolean
is_spilled (gconstpointer memory)
{
  g_autofree char *folder = sv_spill_get_folder (), *maps = NULL;
  g_auto (GStrv) lines = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL));
  lines = g_strsplit (maps, "\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    char *rest;
    guint64 start = g_ascii_strtoull (*line, &rest, 16);

    if (*rest == '-' && start <= (guintptr) memory &&
        (guintptr) memory < g_ascii_strtoull (rest + 1, NULL, 16))
      return strstr (*line, folder) != NULL && g_str_has_suffix (*line, "(deleted)");
  }
  g_assert_not_reached ();
}

static void
test_arrays_past_the_budget (void)
{
  guint32 *first, *second;

  sv_spill_set_budget (10 * MIB);
  first = sv_new_large (guint32, 2 * MIB);
  second = sv_new_large (guint32, MIB);
  g_assert_false (is_spilled (first));
  g_assert_true (is_spilled (second));
  for (guint32 i = 0; i < MIB; i++)
    second[i] += i;

  sv_free_large (first);
  second = sv_renew_large (guint32, second, 2 * MIB);
  g_assert_false (is_spilled (second));
  for (guint32 i = 0; i < 2 * MIB; i++)
    g_assert_cmpuint (second[i], ==, i < MIB ? i : 0);
  sv_free_large (second);
}

/* With no snapshot in between, as from a reader that has held its events back. */
static SvSnapshot *
store_all (const Trace *trace, SvStore *store, gboolean should_spill)
{
  for (SvEventId id = 1; id <= trace->events->len; id++)
    g_assert_null (sv_store_append (store, trace_get (trace, id)));
  g_assert_cmpint (is_spilled (sv_store_get_table (store)->chunks[0]->ts), ==, should_spill);
  sv_snapshot_unref (sv_store_take_snapshot (store));
  sv_store_page_out (store);
  return sv_store_take_snapshot (store);
}

static Trace *
make_calls (void)
{
  Trace *trace = trace_new ();
  SvSource *source = sv_sources_add (trace->sources, "shop", 1, NULL, NULL);

  for (guint i = 0; i < N_EVENTS; i++) {
    g_autofree char *number = g_strdup_printf ("%u", i % (N_EVENTS / 2));
    gboolean is_call = i < N_EVENTS / 2;

    trace_add (trace, &(SvEvent){ .ts = i,
                                  .kind = is_call ? SV_KIND_CALL : SV_KIND_RETURN,
                                  .from = sv_text (is_call ? "a" : "b"),
                                  .to = sv_text (is_call ? "b" : "a"),
                                  .label = sv_text ("get"),
                                  .id = sv_text (number),
                                  .contents = sv_text (number),
                                  .source = source });
  }
  return trace;
}

/* Each call is linked to its return long after it was moved. */
static void
assert_whole (const SvSnapshot *snapshot, const Trace *trace)
{
  for (SvEventId id = 1; id <= N_EVENTS; id++) {
    SvEvent event;

    sv_snapshot_get_event (snapshot, id, &event);
    assert_same_event (&event, trace_get (trace, id));
    g_assert_cmpuint (sv_snapshot_get_link (snapshot, id, SV_LINK_PARTNER), ==,
                      (id - 1 + N_EVENTS / 2) % N_EVENTS + 1);
  }
}

static void
test_store (gconstpointer budget)
{
  g_autoptr (Trace) trace = make_calls ();
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (SvSnapshot) snapshot = NULL;

  sv_spill_set_budget (GPOINTER_TO_SIZE (budget));
  snapshot = store_all (trace, store, GPOINTER_TO_SIZE (budget) < SV_SPILL_BUDGET);
  assert_whole (snapshot, trace);
}

static void
test_full_disk (void)
{
  g_autoptr (Trace) trace = make_calls ();
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (SvSnapshot) snapshot = NULL;
  g_autofree char *folder = sv_spill_get_folder ();
  struct rlimit before;

  sv_spill_set_budget (MIB);
  sv_spill_set_failure_handler (keep_failure);
  signal (SIGXFSZ, SIG_IGN);
  getrlimit (RLIMIT_FSIZE, &before);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 6 * MIB, before.rlim_max });
  snapshot = store_all (trace, store, TRUE);
  setrlimit (RLIMIT_FSIZE, &before);
  g_assert_false (is_spilled (sv_store_get_table (store)->chunks[10]->ts));
  assert_whole (snapshot, trace);
  g_assert_nonnull (strstr (failure, folder));
  g_assert_nonnull (strstr (failure, g_strerror (EFBIG)));
}

int
main (int argc, char **argv)
{
  g_autofree char *cache = g_dir_make_tmp ("seqview-cache-XXXXXX", NULL), *folder = NULL;
  int status;

  g_setenv ("XDG_CACHE_HOME", cache, TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/spill/arrays-past-the-budget", test_arrays_past_the_budget);
  g_test_add_data_func ("/spill/store-within-the-budget", GSIZE_TO_POINTER (SV_SPILL_BUDGET), test_store);
  g_test_add_data_func ("/spill/store-past-the-budget", GSIZE_TO_POINTER (20 * MIB), test_store);
  g_test_add_func ("/spill/full-disk", test_full_disk);
  status = g_test_run ();
  /* Which fails if a file was left. */
  g_assert_true (rmdir (folder = sv_spill_get_folder ()) == 0 || errno == ENOENT);
  rmdir (cache);
  return status;
}
