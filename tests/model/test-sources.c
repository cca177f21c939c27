/* When a source is forgotten, and when it must not be. */
#include "sv-source.h"

static void
count_forgotten (const SvSource *source, gpointer count)
{
  ++*(guint *) count;
}

/* Twice, since the first call may only note that a source has ended. */
static guint
forget (SvSources *sources)
{
  guint count = 0;

  sv_sources_forget_unused (sources, count_forgotten, &count);
  sv_sources_forget_unused (sources, count_forgotten, &count);
  return count;
}

static void
renew (SvSources *sources, SvSourceLease **lease)
{
  SvSourceLease *old = *lease;

  *lease = sv_sources_lease (sources);
  sv_source_lease_free (old);
}

static void
test_a_source_outlasts_its_events (void)
{
  g_autoptr (SvSources) sources = sv_sources_new ();
  SvSourceLease *first = sv_sources_lease (sources), *second;
  SvSource *ended = sv_sources_add (sources, "ended", 1, "a", NULL);
  SvSource *running = sv_sources_add (sources, "running", 2, "b", NULL), *again;

  sv_sources_end (sources, ended);
  g_assert_cmpuint (forget (sources), ==, 0);
  second = sv_sources_lease (sources);
  g_assert_cmpuint (forget (sources), ==, 0);
  sv_source_lease_free (first);
  g_assert_cmpuint (forget (sources), ==, 1);
  g_assert_cmpstr (sv_sources_get (sources, 0)->name, ==, "");
  g_assert_true (sv_sources_get (sources, 1) == running);
  /* The holder of the second lease may have looked it up just before. */
  g_assert_cmpstr (ended->name, ==, "ended");

  again = sv_sources_add (sources, "again", 1, "a", NULL);
  g_assert_true (again != ended && again == sv_sources_get (sources, 0));
  g_assert_cmpuint (sv_sources_get_count (sources), ==, 2);
  sv_source_lease_free (second);
}

static void
test_a_source_that_returns_in_time_stays (void)
{
  g_autoptr (SvSources) sources = sv_sources_new ();
  SvSourceLease *lease = sv_sources_lease (sources);
  SvSource *source = sv_sources_add (sources, "job", 1, "a", NULL);

  sv_sources_end (sources, source);
  g_assert_cmpuint (forget (sources), ==, 0);
  renew (sources, &lease);
  g_assert_true (sv_sources_add (sources, "job", 1, "a", NULL) == source);
  sv_sources_end (sources, source);
  g_assert_cmpuint (forget (sources), ==, 0);
  renew (sources, &lease);
  g_assert_cmpuint (forget (sources), ==, 1);
  sv_source_lease_free (lease);
}

static void
test_nothing_is_forgotten_without_a_lease (void)
{
  g_autoptr (SvSources) sources = sv_sources_new ();

  sv_sources_end (sources, sv_sources_add (sources, "job", 1, NULL, NULL));
  g_assert_cmpuint (forget (sources), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/sources/a-source-outlasts-its-events", test_a_source_outlasts_its_events);
  g_test_add_func ("/sources/a-source-that-returns-in-time-stays", test_a_source_that_returns_in_time_stays);
  g_test_add_func ("/sources/nothing-is-forgotten-without-a-lease",
                   test_nothing_is_forgotten_without_a_lease);
  return g_test_run ();
}
