/* Finds the keys of many events on every core, and numbers them as one thread would. */
#pragma once

#include "sv-keys.h"

#include <gio/gio.h>

#define SV_KEY_PASS_PIECE_SIZE (4 * SV_BLOCK_SIZE)

typedef struct {
  const char *name; /* of the key */
  const SvSnapshot *snapshot;
  guint n_pieces, n_workers;
  /* In any thread: fills in up to SV_KEY_PASS_PIECE_SIZE events, and returns how many. SV_NO_EVENT has no
   * key. */
  guint (*list) (guint piece, SvEventId *events, gpointer data);
  /* For one piece after another. */
  void (*take) (guint piece, const SvEventId *events, const guint32 *keys, guint count, gpointer data);
  gpointer data;
} SvKeyPass;

/* Adds to @keys, and closes them. Returns FALSE if cancelled. */
gboolean sv_key_pass_run (const SvKeyPass *self, SvKeys *keys, GCancellable *cancellable);
