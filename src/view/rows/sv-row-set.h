/* A subset of a snapshot's events in display order: a bitmap and a count for each block of the order.
 * Immutable, so any thread may read it. */
#pragma once

#include "sv-snapshot.h"

#include <gio/gio.h>

#define SV_BITMAP_WORDS (SV_BLOCK_SIZE / 64)
#define SV_N_TALLIES 8

typedef struct {
  guint64 bits[SV_BITMAP_WORDS];
  guint tallies[SV_N_TALLIES]; /* for the test's own use; summed over the set */
} SvBlockResult;

static inline gboolean
sv_bits_has (const guint64 *bits, guint offset)
{
  return (bits[offset / 64] >> offset % 64 & 1) != 0;
}

static inline void
sv_bits_clear (guint64 *bits, guint offset)
{
  bits[offset / 64] &= ~((guint64) 1 << offset % 64);
}

/* Sets the bits of the events in @block whose kinds have their bits in @kinds. */
void sv_block_mark_kinds (const SvTable *table, const SvBlock *block, guint kinds, guint64 *bits);

/* Sets the bits of the events in @block that belong. @result starts as zeros. */
typedef void (*SvBlockTest) (const SvBlock *block, guint index, SvBlockResult *result, gpointer data);

typedef struct _SvRowSet SvRowSet;

/* @previous may be NULL, or a set with the same test over an earlier snapshot of the same table: then only
 * the blocks that have changed are tested. Returns NULL if cancelled. */
SvRowSet *sv_row_set_new (SvSnapshot *snapshot, SvOrder order, const SvRowSet *previous, SvBlockTest test,
                          gpointer data, GCancellable *cancellable);
/* A test that several threads can make at once. */
typedef struct {
  SvBlockTest test;
  /* Optional, where the threads cannot share the data. Each gets a copy, which is merged back at the end if
   * it @counts, and freed. */
  gpointer (*copy) (gpointer data);
  void (*finish_copy) (gpointer data, gpointer copy, gboolean counts);
  /* Optional. Whether a copy has met something that changes its verdicts on later blocks. One thread then
   * tests them all again. */
  gboolean (*needs_order) (gpointer copy);
} SvParallelTest;

/* The same, on every core if there are many blocks to test. */
SvRowSet *sv_row_set_new_parallel (SvSnapshot *snapshot, SvOrder order, const SvRowSet *previous,
                                   const SvParallelTest *test, gpointer data, GCancellable *cancellable);
/* All the events of a capture file that has an index, with no look at any. */
SvRowSet *sv_row_set_new_whole (SvSnapshot *snapshot, SvOrder order);
/* A set whose @counts for each block are known, so that a block is tested only when its rows are asked for.
 * That may be in any thread. The test must set just so many bits, and the set has no tallies. */
SvRowSet *sv_row_set_new_counted (SvSnapshot *snapshot, SvOrder order, const guint *counts, SvBlockTest test,
                                  gpointer data);
void sv_row_set_free (SvRowSet *self);

guint64 sv_row_set_get_count (const SvRowSet *self);
guint64 sv_row_set_get_tally (const SvRowSet *self, guint tally);
const guint64 *sv_row_set_get_bits (const SvRowSet *self, guint block);
/* Past the last block, this is the count. */
guint64 sv_row_set_get_first_row (const SvRowSet *self, guint block);
/* How many blocks, or rows, at the start are known to be the same in both sets, which are of one table. */
guint sv_row_set_count_common_blocks (const SvRowSet *self, const SvRowSet *other);
guint64 sv_row_set_count_common (const SvRowSet *self, const SvRowSet *other);
/* Fills @events from @first_row on, and returns how many there were, up to @max. */
guint sv_row_set_get_events (const SvRowSet *self, guint64 first_row, SvEventId *events, guint max);
SvEventId sv_row_set_get_event (const SvRowSet *self, guint64 row);
/* The row of @event or, if it is not in the set, of the next one that is. May equal the count. */
guint64 sv_row_set_find_nearest (const SvRowSet *self, SvEventId event);
gboolean sv_row_set_find (const SvRowSet *self, SvEventId event, guint64 *row);
/* The row of the earliest event at or after @ts. May equal the count. */
guint64 sv_row_set_find_time (const SvRowSet *self, gint64 ts);
