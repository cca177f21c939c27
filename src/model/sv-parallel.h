/* Runs the numbered pieces of a job on every core, with the effects that they would have one after another.
 */
#pragma once

#include <glib.h>

#define SV_MAX_WORKERS 64

typedef struct {
  guint number;
  /* From 0, for what each thread keeps. A worker takes its pieces in rising order. It should allocate what it
   * writes to often, since what one thread allocates for several may share a cache line. */
  guint worker;
} SvPiece;

/* Returns FALSE to make this piece the last. Later ones may have begun by then. */
typedef gboolean (*SvPieceFunc) (SvPiece *piece, gpointer data);

/* One for each core that the process may use, but no more than @n_pieces. At least 1. */
guint sv_parallel_count_workers (guint64 n_pieces);
/* For tests: acts as if there were this many cores. 0 ends that. */
void sv_parallel_set_cores (guint count);

/* The calling thread is worker 0. Returns FALSE if a piece did. */
gboolean sv_parallel_run (guint n_pieces, guint n_workers, SvPieceFunc work, gpointer data);
/* Waits until all earlier pieces have ended. From then on no other piece has the turn. Returns FALSE if one
 * of them was the last. */
gboolean sv_piece_wait_for_turn (SvPiece *self);

typedef void (*SvOrderedFunc) (gpointer data, guint detail);

/* For a report from deep inside a piece. Calls @func once all earlier pieces have ended, or never if one of
 * them was the last. Outside a job it calls it at once. Equal calls in a row may become one. */
void sv_parallel_call_in_order (SvOrderedFunc func, gpointer data, guint detail);
