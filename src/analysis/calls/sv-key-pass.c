#include "sv-key-pass.h"

#include "sv-parallel.h"

/* Past this a worker starts afresh, so that no worker holds a copy of all the keys. */
#define MAX_OWN_KEYS 65536

typedef struct {
  SvKeys *keys;    /* its own; NULL before its first piece */
  GArray *adopted; /* the shared number of each of those */
  SvEventId events[SV_KEY_PASS_PIECE_SIZE];
  guint32 found[SV_KEY_PASS_PIECE_SIZE];
} Worker;

typedef struct {
  const SvKeyPass *pass;
  SvKeys *keys;
  GCancellable *cancellable;
  Worker *workers;
  guint n_workers;
} Run;

/* A worker's new keys are in the order of their first events, and so keep it among the shared ones. */
static void
adopt_keys (const Run *run, Worker *worker, guint count)
{
  const guint32 *adopted;

  for (guint32 key = worker->adopted->len; key < sv_keys_get_count (worker->keys); key++)
    g_array_append_vals (worker->adopted, &(guint32){ sv_keys_adopt (run->keys, worker->keys, key) }, 1);
  adopted = (gconstpointer) worker->adopted->data;
  for (guint i = 0; i < count; i++)
    if (worker->found[i] != SV_NO_KEY)
      worker->found[i] = adopted[worker->found[i]];
}

static SvKeys *
prepare_keys (const Run *run, Worker *worker)
{
  if (run->n_workers == 1)
    return run->keys;
  if (worker->keys == NULL || worker->adopted->len > MAX_OWN_KEYS) {
    g_clear_pointer (&worker->keys, sv_keys_free);
    g_array_set_size (worker->adopted, 0);
    worker->keys = sv_keys_new (run->pass->name, run->pass->snapshot);
  }
  return worker->keys;
}

static gboolean
key_piece (SvPiece *piece, gpointer data)
{
  const Run *run = data;
  Worker *worker = &run->workers[piece->worker];
  SvKeys *keys = prepare_keys (run, worker);
  guint count = run->pass->list (piece->number, worker->events, run->pass->data);

  for (guint i = 0; i < count; i++)
    worker->found[i] = worker->events[i] != SV_NO_EVENT ? sv_keys_add (keys, worker->events[i]) : SV_NO_KEY;
  if (g_cancellable_is_cancelled (run->cancellable) || !sv_piece_wait_for_turn (piece))
    return FALSE;
  if (keys != run->keys)
    adopt_keys (run, worker, count);
  run->pass->take (piece->number, worker->events, worker->found, count, run->pass->data);
  return TRUE;
}

gboolean
sv_key_pass_run (const SvKeyPass *self, SvKeys *keys, GCancellable *cancellable)
{
  guint n_workers = CLAMP (self->n_pieces, 1, self->n_workers);
  g_autofree Worker *workers = g_new (Worker, n_workers);
  gboolean is_done;

  for (guint i = 0; i < n_workers; i++) {
    workers[i].keys = NULL;
    workers[i].adopted = g_array_new (FALSE, FALSE, sizeof (guint32));
  }
  is_done = sv_parallel_run (self->n_pieces, n_workers, key_piece,
                             &(Run){ self, keys, cancellable, workers, n_workers });
  for (guint i = 0; i < n_workers; i++) {
    g_clear_pointer (&workers[i].keys, sv_keys_free);
    g_array_unref (workers[i].adopted);
  }
  sv_keys_close (keys);
  return is_done;
}
