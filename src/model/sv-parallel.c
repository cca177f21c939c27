#include "sv-parallel.h"

#include <sched.h>
#include <stdatomic.h>

typedef struct {
  SvOrderedFunc func;
  gpointer data;
  guint detail;
} Call;

typedef struct {
  gboolean has_ended;
  GArray *calls; /* that wait for the piece's turn; may be NULL */
} Outcome;

typedef struct {
  SvPieceFunc work;
  gpointer data;
  Outcome *outcomes;

  GMutex lock;
  GCond has_advanced;
  guint n_pieces; /* falls when a piece is the last */
  guint n_taken;
  guint turn; /* all pieces before it have ended, and their calls are made */
  gboolean is_stopped;
} Job;

typedef struct {
  SvPiece piece;
  Job *job;
  GThread *thread;
} Worker;

static _Atomic guint pretended_cores;
/* Set while this thread works on a piece that does not have the turn. */
static _Thread_local Outcome *waiting_outcome;

static guint
count_cores (void)
{
  guint pretended = pretended_cores;
  cpu_set_t allowed;

  if (pretended > 0)
    return pretended;
  /* GLib counts the cores that the process is kept off, too. */
  return sched_getaffinity (0, sizeof allowed, &allowed) == 0 ? (guint) CPU_COUNT (&allowed)
                                                              : g_get_num_processors ();
}

guint
sv_parallel_count_workers (guint64 n_pieces)
{
  guint n_cores;

  if (n_pieces <= 1 || waiting_outcome != NULL)
    return 1;
  n_cores = count_cores ();
  return (guint) MIN (n_pieces, MIN (n_cores, SV_MAX_WORKERS));
}

void
sv_parallel_set_cores (guint count)
{
  pretended_cores = count;
}

void
sv_parallel_call_in_order (SvOrderedFunc func, gpointer data, guint detail)
{
  Outcome *outcome = waiting_outcome;

  if (outcome == NULL) {
    func (data, detail);
    return;
  }
  if (outcome->calls == NULL) {
    outcome->calls = g_array_new (FALSE, FALSE, sizeof (Call));
  } else {
    const Call *last = &g_array_index (outcome->calls, Call, outcome->calls->len - 1);

    if (last->func == func && last->data == data && last->detail == detail)
      return;
  }
  g_array_append_vals (outcome->calls, &(Call){ func, data, detail }, 1);
}

static void
make_calls (Outcome *outcome)
{
  g_autoptr (GArray) calls = g_steal_pointer (&outcome->calls);

  for (guint i = 0; calls != NULL && i < calls->len; i++) {
    const Call *call = &g_array_index (calls, Call, i);

    call->func (call->data, call->detail);
  }
}

gboolean
sv_piece_wait_for_turn (SvPiece *self)
{
  Job *job = ((Worker *) self)->job;
  gboolean has_turn;

  if (job == NULL)
    return TRUE;
  g_mutex_lock (&job->lock);
  while (job->turn < self->number && self->number < job->n_pieces)
    g_cond_wait (&job->has_advanced, &job->lock);
  has_turn = self->number < job->n_pieces;
  g_mutex_unlock (&job->lock);
  if (has_turn) {
    waiting_outcome = NULL;
    make_calls (&job->outcomes[self->number]);
  }
  return has_turn;
}

static void
end_piece (Job *job, guint number, gboolean is_last)
{
  job->outcomes[number].has_ended = TRUE;
  if (is_last) {
    job->n_pieces = MIN (job->n_pieces, number + 1);
    job->is_stopped = TRUE;
  }
  for (; job->turn < job->n_pieces && job->outcomes[job->turn].has_ended; job->turn++)
    make_calls (&job->outcomes[job->turn]);
  g_cond_broadcast (&job->has_advanced);
}

static gpointer
take_pieces (gpointer data)
{
  Worker *self = data;
  Job *job = self->job;

  g_mutex_lock (&job->lock);
  while (job->n_taken < job->n_pieces) {
    guint number = self->piece.number = job->n_taken++;
    gboolean goes_on;

    g_mutex_unlock (&job->lock);
    waiting_outcome = &job->outcomes[number];
    goes_on = job->work (&self->piece, job->data);
    waiting_outcome = NULL;
    g_mutex_lock (&job->lock);
    end_piece (job, number, !goes_on);
  }
  g_mutex_unlock (&job->lock);
  return NULL;
}

static gboolean
run_on_threads (guint n_pieces, guint n_workers, SvPieceFunc work, gpointer data)
{
  g_autofree Outcome *outcomes = g_new0 (Outcome, n_pieces);
  Job job = { work, data, outcomes, .n_pieces = n_pieces };
  Worker workers[SV_MAX_WORKERS];

  g_mutex_init (&job.lock);
  g_cond_init (&job.has_advanced);
  /* Where a thread cannot be started, the others do its share. */
  for (guint i = 0; i < n_workers; i++) {
    workers[i] = (Worker){ { .worker = i }, &job };
    if (i > 0)
      workers[i].thread = g_thread_try_new ("piece", take_pieces, &workers[i], NULL);
  }
  take_pieces (&workers[0]);
  for (guint i = 1; i < n_workers; i++)
    if (workers[i].thread != NULL)
      g_thread_join (workers[i].thread);
  for (guint i = job.turn; i < job.n_taken; i++)
    g_clear_pointer (&outcomes[i].calls, g_array_unref);
  g_cond_clear (&job.has_advanced);
  g_mutex_clear (&job.lock);
  return !job.is_stopped;
}

gboolean
sv_parallel_run (guint n_pieces, guint n_workers, SvPieceFunc work, gpointer data)
{
  if (MIN (n_workers, n_pieces) > 1 && waiting_outcome == NULL)
    return run_on_threads (n_pieces, MIN (MIN (n_workers, n_pieces), SV_MAX_WORKERS), work, data);
  for (Worker alone = { 0 }; alone.piece.number < n_pieces; alone.piece.number++)
    if (!work (&alone.piece, data))
      return FALSE;
  return TRUE;
}
