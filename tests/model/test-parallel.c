#include "sv-parallel.h"

#define N_PIECES 200
#define N_WORKERS 4

typedef struct {
  guint last; /* the piece that stops the job */
  gboolean takes_turns;
  _Atomic guint n_begun;
  GArray *calls, *turns;
} Job;

static void
note (gpointer numbers, guint number)
{
  g_array_append_val (numbers, number);
}

static gboolean
work (SvPiece *piece, gpointer data)
{
  Job *job = data;

  g_assert_cmpuint (piece->worker, <, N_WORKERS);
  job->n_begun++;
  /* The first piece ends only after later ones have asked for their calls. */
  sv_parallel_call_in_order (note, job->calls, piece->number);
  while (piece->number == 0 && job->n_begun < N_WORKERS)
    g_thread_yield ();
  if (job->takes_turns && sv_piece_wait_for_turn (piece))
    note (job->turns, piece->number);
  return piece->number != job->last;
}

static void
assert_counts_up (const GArray *numbers, guint count)
{
  g_assert_cmpuint (numbers->len, ==, count);
  for (guint i = 0; i < count; i++)
    g_assert_cmpuint (g_array_index (numbers, guint, i), ==, i);
}

static void
test_effects_come_in_order (void)
{
  static const guint lasts[] = { 0, 77, N_PIECES - 1, N_PIECES };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (lasts); i++) {
    g_autoptr (GArray) calls = g_array_new (FALSE, FALSE, sizeof (guint));
    g_autoptr (GArray) turns = g_array_new (FALSE, FALSE, sizeof (guint));
    Job job = { lasts[i / 2], i % 2 == 1, 0, calls, turns };

    g_assert_cmpint (sv_parallel_run (N_PIECES, N_WORKERS, work, &job), ==, job.last == N_PIECES);
    assert_counts_up (calls, MIN (job.last + 1, N_PIECES));
    assert_counts_up (turns, job.takes_turns ? calls->len : 0);
  }
}

static gboolean
expect_thread (SvPiece *piece, gpointer thread)
{
  return g_thread_self () == thread && piece->worker == 0 && sv_piece_wait_for_turn (piece);
}

static gboolean
run_inner_job (SvPiece *piece, gpointer unused)
{
  return sv_parallel_count_workers (N_PIECES) == 1 &&
         sv_parallel_run (N_PIECES, N_WORKERS, expect_thread, g_thread_self ());
}

static void
test_small_and_inner_jobs_start_no_thread (void)
{
  sv_parallel_set_cores (N_WORKERS);
  g_assert_cmpuint (sv_parallel_count_workers (0), ==, 1);
  g_assert_cmpuint (sv_parallel_count_workers (3), ==, 3);
  g_assert_cmpuint (sv_parallel_count_workers (N_PIECES), ==, N_WORKERS);
  g_assert_true (sv_parallel_run (N_PIECES, 1, expect_thread, g_thread_self ()));
  g_assert_true (sv_parallel_run (N_PIECES, N_WORKERS, run_inner_job, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/parallel/order", test_effects_come_in_order);
  g_test_add_func ("/parallel/alone", test_small_and_inner_jobs_start_no_thread);
  return g_test_run ();
}
