#include "reading.h"
#include "sv-error.h"
#include "sv-filter.h"
#include "sv-regex.h"

static SvRegexResult
match (const char *pattern, const char *subject, GCancellable *cancellable, GError **error)
{
  g_autoptr (SvRegex) regex = sv_regex_new (pattern, NULL, NULL);
  g_autoptr (SvRegexRun) run = sv_regex_run_new (regex, cancellable);

  return sv_regex_run_match (run, sv_text (subject), error);
}

static void
test_groups (void)
{
  g_autoptr (SvRegex) regex = sv_regex_new ("^(\\w+.)-(x)?(\\d+)$", NULL, NULL);
  g_autoptr (SvRegexRun) run = sv_regex_run_new (regex, NULL);

  g_assert_cmpuint (sv_regex_get_n_groups (regex), ==, 3);
  g_assert_cmpint (sv_regex_run_match (run, sv_text ("Zoë" SV_TEXT_NUL "-42"), NULL), ==, SV_REGEX_HIT);
  g_assert_true (sv_text_is (sv_regex_run_get_group (run, 1), "Zoë" SV_TEXT_NUL));
  g_assert_null (sv_regex_run_get_group (run, 2).data);
  g_assert_true (sv_text_is (sv_regex_run_get_group (run, 3), "42"));
  g_assert_null (sv_regex_run_get_group (run, 4).data);
  g_assert_cmpint (sv_regex_run_match (run, sv_text ("ab-x7"), NULL), ==, SV_REGEX_HIT);
  g_assert_true (sv_text_is (sv_regex_run_get_group (run, 0), "ab-x7"));
  g_assert_cmpint (sv_regex_run_match (run, (SvText){ 0 }, NULL), ==, SV_REGEX_MISS);
}

/* Past the limits of the first attempt, and past the compiled code's stack. */
static void
test_hard_matches (void)
{
  g_autofree char *long_text = g_strnfill (100000, 'a');

  g_assert_cmpint (match ("^(a+)+$|!", "aaaaaaaaaaaaaaa!", NULL, NULL), ==, SV_REGEX_HIT);
  g_assert_cmpint (match ("^(a+)+$", "aaaaaaaaaaaaaaa!", NULL, NULL), ==, SV_REGEX_MISS);
  g_assert_cmpint (match ("^(a|b)*$", long_text, NULL, NULL), ==, SV_REGEX_HIT);
}

static gpointer
cancel_soon (gpointer cancellable)
{
  g_usleep (20000);
  g_cancellable_cancel (cancellable);
  return NULL;
}

/* No starting place takes many steps, so no limit would end this match within hours. */
static void
test_cancel_within_a_match (void)
{
  g_autofree char *text = g_strnfill (4000000, 'a');
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GThread *thread = g_thread_new (NULL, cancel_soon, cancellable);
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (match ("(?=.*\\d)", text, cancellable, &error), ==, SV_REGEX_FAILED);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_thread_join (thread);
}

static void
test_limit_fails_the_run (void)
{
  g_autoptr (Reading) reading =
      read_file ("{\"from\":\"b\"}\n{\"from\":\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!\"}\n");
  g_autoptr (SvSnapshot) snapshot = trace_snapshot (reading->trace);
  g_autoptr (SvFilter) filter = sv_filter_parse ("not from ~ \"(*LIMIT_MATCH=50000)^(a+)+$\"", NULL);
  g_autoptr (SvFilterRun) run = sv_filter_run_new (filter, snapshot, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_true (sv_filter_run_matches (run, 1));
  g_assert_true (sv_filter_run_check (run, NULL));
  g_assert_false (sv_filter_run_matches (run, 2));
  g_assert_false (sv_filter_run_check (run, &error));
  g_assert_error (error, SV_ERROR, SV_ERROR_FAILED);
  g_assert_true (
      g_pattern_match_simple ("at event 2, the regular expression *(a+)+$\" gave up*", error->message));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/regex/groups", test_groups);
  g_test_add_func ("/regex/hard-matches", test_hard_matches);
  g_test_add_func ("/regex/cancel-within-a-match", test_cancel_within_a_match);
  g_test_add_func ("/regex/limit-fails-the-run", test_limit_fails_the_run);
  return g_test_run ();
}
