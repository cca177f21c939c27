#include "sv-row-set.h"

#include "sv-pass.h"

#define BLOCKS_PER_PIECE 4

typedef struct {
  SvBlock block;
  SvBlockResult *result; /* shared between sets */
  guint64 first_row;
  guint count;
} Entry;

struct _SvRowSet {
  SvSnapshot *snapshot;
  SvOrder order;
  Entry *entries; /* NULL in a whole set, which looks at a block only when asked for its rows */
  guint n_entries;
  guint64 count;
  guint64 tallies[SV_N_TALLIES];
  SvBlockResult *full, *last; /* for the blocks of a whole set */
  /* For the entries of a counted set, which have no block, and no result at first. */
  SvBlockTest test;
  gpointer data;
};

void
sv_block_mark_kinds (const SvTable *table, const SvBlock *block, guint kinds, guint64 *bits)
{
  for (guint i = 0; i < block->count; i++)
    if (G_UNLIKELY (kinds >> sv_table_get_kind (table, sv_block_get (block, i)) & 1))
      bits[i / 64] |= (guint64) 1 << i % 64;
}

/* Both sets list their blocks in the same order, so *@cursor only moves forward. */
static const Entry *
find_unchanged (const SvRowSet *previous, guint *cursor, const SvBlock *block)
{
  const SvTable *table = sv_snapshot_get_table (previous->snapshot);

  for (; previous->entries != NULL && *cursor < previous->n_entries; (*cursor)++) {
    const Entry *entry = &previous->entries[*cursor];

    if (sv_block_is_same (&entry->block, block)) {
      (*cursor)++;
      return entry;
    }
    if (previous->order == SV_ORDER_ARRIVAL
            ? entry->block.first > block->first
            : sv_time_key_is_before (sv_table_get_time_key (table, block->first),
                                     sv_table_get_time_key (table, entry->block.first)))
      break;
  }
  return NULL;
}

typedef struct {
  SvRowSet *self;
  const SvParallelTest *test;
  GCancellable *cancellable;
  gpointer data;
  gpointer copies[SV_MAX_WORKERS];
  GArray *untested; /* the numbers of those entries */
} Testing;

static gboolean
test_entry (const Testing *testing, guint index, gpointer data)
{
  Entry *entry = &testing->self->entries[index];

  if (g_cancellable_is_cancelled (testing->cancellable))
    return FALSE;
  g_clear_pointer (&entry->result, g_atomic_rc_box_release);
  entry->result = g_atomic_rc_box_new0 (SvBlockResult);
  testing->test->test (&entry->block, index, entry->result, data);
  entry->count = 0;
  for (guint word = 0; word < SV_BITMAP_WORDS; word++)
    entry->count += (guint) __builtin_popcountll (entry->result->bits[word]);
  return TRUE;
}

static gboolean
test_piece (SvPiece *piece, gpointer data)
{
  Testing *testing = data;
  const SvParallelTest *test = testing->test;
  gpointer *copy = &testing->copies[piece->worker];
  guint first = piece->number * BLOCKS_PER_PIECE;

  if (*copy == NULL && test->copy != NULL)
    *copy = test->copy (testing->data);
  for (guint i = first; i < MIN (first + BLOCKS_PER_PIECE, testing->untested->len); i++)
    if (!test_entry (testing, g_array_index (testing->untested, guint, i),
                     *copy != NULL ? *copy : testing->data) ||
        (test->needs_order != NULL && test->needs_order (*copy)))
      return FALSE;
  return TRUE;
}

static gboolean
test_untested (Testing *testing, guint n_workers)
{
  guint n_blocks = testing->untested->len;
  gboolean is_done =
      sv_parallel_run ((n_blocks + BLOCKS_PER_PIECE - 1) / BLOCKS_PER_PIECE, n_workers, test_piece, testing);

  for (guint i = 0; i < n_workers; i++)
    if (testing->copies[i] != NULL)
      testing->test->finish_copy (testing->data, testing->copies[i], is_done);
  for (guint i = 0; !is_done && i < n_blocks; i++)
    if (!test_entry (testing, g_array_index (testing->untested, guint, i), testing->data))
      return FALSE;
  return TRUE;
}

static SvRowSet *
make_set (SvSnapshot *snapshot, SvOrder order, const SvRowSet *previous, const SvParallelTest *test,
          gpointer data, guint n_workers, GCancellable *cancellable)
{
  guint n_blocks = sv_snapshot_get_n_blocks (snapshot, order), cursor = 0;
  g_autoptr (GArray) untested = g_array_new (FALSE, FALSE, sizeof (guint));
  SvRowSet *self = g_new (SvRowSet, 1);
  Testing testing = { self, test, cancellable, data, .untested = untested };
  gboolean goes_on = TRUE;

  *self = (SvRowSet){ sv_snapshot_ref (snapshot), order, g_new (Entry, n_blocks + 1) };
  for (guint i = 0; i < n_blocks && goes_on; i++) {
    Entry *entry = &self->entries[self->n_entries++];
    const Entry *unchanged;

    *entry = (Entry){ sv_snapshot_get_block (snapshot, order, i) };
    if (previous != NULL && (unchanged = find_unchanged (previous, &cursor, &entry->block)) != NULL) {
      entry->result = g_atomic_rc_box_acquire (unchanged->result);
      entry->count = unchanged->count;
    } else if (n_workers > 1) {
      g_array_append_val (untested, i);
    } else {
      goes_on = test_entry (&testing, i, data);
    }
  }
  if (!goes_on || (untested->len > 0 && !test_untested (&testing, n_workers))) {
    sv_row_set_free (self);
    return NULL;
  }
  for (Entry *entry = self->entries; entry < self->entries + n_blocks; entry++) {
    g_assert (entry->result != NULL);
    entry->first_row = self->count;
    self->count += entry->count;
    for (guint tally = 0; tally < SV_N_TALLIES; tally++)
      self->tallies[tally] += entry->result->tallies[tally];
  }
  return self;
}

SvRowSet *
sv_row_set_new (SvSnapshot *snapshot, SvOrder order, const SvRowSet *previous, SvBlockTest test,
                gpointer data, GCancellable *cancellable)
{
  return make_set (snapshot, order, previous, &(SvParallelTest){ test }, data, 1, cancellable);
}

SvRowSet *
sv_row_set_new_parallel (SvSnapshot *snapshot, SvOrder order, const SvRowSet *previous,
                         const SvParallelTest *test, gpointer data, GCancellable *cancellable)
{
  guint64 n_new =
      sv_snapshot_get_n_events (snapshot) -
      (previous != NULL && previous->entries != NULL ? sv_snapshot_get_n_events (previous->snapshot) : 0);

  return make_set (snapshot, order, previous, test, data,
                   sv_pass_prepare (snapshot, order, n_new, cancellable), cancellable);
}

static SvBlockResult *
make_full_result (guint count)
{
  SvBlockResult *result = g_new0 (SvBlockResult, 1);

  for (guint start = 0; start < count; start += 64)
    result->bits[start / 64] = G_MAXUINT64 >> (64 - MIN (count - start, 64));
  return result;
}

SvRowSet *
sv_row_set_new_whole (SvSnapshot *snapshot, SvOrder order)
{
  guint64 count = sv_snapshot_get_n_events (snapshot);

  g_assert (sv_snapshot_get_index (snapshot) != NULL);
  return g_memdup2 (&(SvRowSet){ sv_snapshot_ref (snapshot), order, NULL,
                                 sv_snapshot_get_n_blocks (snapshot, order), count,
                                 .full = make_full_result (SV_BLOCK_SIZE),
                                 .last = make_full_result ((guint) ((count - 1) % SV_BLOCK_SIZE) + 1) },
                    sizeof (SvRowSet));
}

SvRowSet *
sv_row_set_new_counted (SvSnapshot *snapshot, SvOrder order, const guint *counts, SvBlockTest test,
                        gpointer data)
{
  guint n_blocks = sv_snapshot_get_n_blocks (snapshot, order);
  SvRowSet *self = g_new (SvRowSet, 1);

  *self = (SvRowSet){
    sv_snapshot_ref (snapshot), order, g_new (Entry, n_blocks + 1), n_blocks, .test = test, .data = data
  };
  for (guint i = 0; i < n_blocks; self->count += counts[i++])
    self->entries[i] = (Entry){ .first_row = self->count, .count = counts[i] };
  return self;
}

void
sv_row_set_free (SvRowSet *self)
{
  for (guint i = 0; self->entries != NULL && i < self->n_entries; i++)
    g_clear_pointer (&self->entries[i].result, g_atomic_rc_box_release);
  g_free (self->full);
  g_free (self->last);
  sv_snapshot_unref (self->snapshot);
  g_free (self->entries);
  g_free (self);
}

guint64
sv_row_set_get_count (const SvRowSet *self)
{
  return self->count;
}

guint64
sv_row_set_get_tally (const SvRowSet *self, guint tally)
{
  return self->tallies[tally];
}

const guint64 *
sv_row_set_get_bits (const SvRowSet *self, guint block)
{
  if (self->entries == NULL)
    return (block + 1 < self->n_entries ? self->full : self->last)->bits;
  if (self->test != NULL && g_once_init_enter (&self->entries[block].result)) {
    SvBlockResult *result = g_atomic_rc_box_new0 (SvBlockResult);
    SvBlock events = sv_snapshot_get_block (self->snapshot, self->order, block);

    self->test (&events, block, result, self->data);
    g_once_init_leave (&self->entries[block].result, result);
  }
  return self->entries[block].result->bits;
}

guint64
sv_row_set_get_first_row (const SvRowSet *self, guint block)
{
  if (block == self->n_entries)
    return self->count;
  return self->entries != NULL ? self->entries[block].first_row : (guint64) block * SV_BLOCK_SIZE;
}

guint
sv_row_set_count_common_blocks (const SvRowSet *self, const SvRowSet *other)
{
  if (self->entries == NULL || other->entries == NULL)
    return self->entries == other->entries && self->order == other->order ? self->n_entries : 0;
  for (guint i = 0; i < self->n_entries; i++) {
    const Entry *entry = &self->entries[i];

    if (i == other->n_entries || !sv_block_is_same (&entry->block, &other->entries[i].block) ||
        memcmp (sv_row_set_get_bits (self, i), sv_row_set_get_bits (other, i), sizeof entry->result->bits) !=
            0)
      return i;
  }
  return self->n_entries;
}

guint64
sv_row_set_count_common (const SvRowSet *self, const SvRowSet *other)
{
  return sv_row_set_get_first_row (self, sv_row_set_count_common_blocks (self, other));
}

static guint
find_block (const SvRowSet *self, guint64 row)
{
  guint low = 0, high = self->n_entries;

  while (high - low > 1) {
    guint middle = low + (high - low) / 2;

    if (sv_row_set_get_first_row (self, middle) <= row)
      low = middle;
    else
      high = middle;
  }
  return low;
}

guint
sv_row_set_get_events (const SvRowSet *self, guint64 first_row, SvEventId *events, guint max)
{
  guint found = 0;

  while (found < max && first_row + found < self->count) {
    guint index = find_block (self, first_row + found);
    SvBlock block = sv_snapshot_get_block (self->snapshot, self->order, index);
    const guint64 *words = sv_row_set_get_bits (self, index);
    guint to_skip = (guint) (first_row + found - sv_row_set_get_first_row (self, index));

    for (guint word = 0; word < SV_BITMAP_WORDS && found < max; word++) {
      guint64 bits = words[word];
      guint n_bits = (guint) __builtin_popcountll (bits);

      if (to_skip >= n_bits) {
        to_skip -= n_bits;
        continue;
      }
      for (; to_skip > 0; to_skip--)
        bits &= bits - 1;
      for (; bits != 0 && found < max; bits &= bits - 1)
        events[found++] = sv_block_get (&block, word * 64 + (guint) __builtin_ctzll (bits));
    }
  }
  return found;
}

SvEventId
sv_row_set_get_event (const SvRowSet *self, guint64 row)
{
  SvEventId event = SV_NO_EVENT;

  sv_row_set_get_events (self, row, &event, 1);
  return event;
}

static guint64
count_rows_before (const SvRowSet *self, SvTimeKey key)
{
  SvPlace place = sv_snapshot_find (self->snapshot, self->order, key);
  const guint64 *bits;
  guint64 row;

  if (place.block == self->n_entries)
    return self->count;
  row = sv_row_set_get_first_row (self, place.block);
  bits = sv_row_set_get_bits (self, place.block);
  for (guint word = 0; word < place.offset / 64; word++)
    row += (guint) __builtin_popcountll (bits[word]);
  return row + (guint) __builtin_popcountll (bits[place.offset / 64] & ~(G_MAXUINT64 << place.offset % 64));
}

guint64
sv_row_set_find_nearest (const SvRowSet *self, SvEventId event)
{
  if (event == SV_NO_EVENT)
    return 0;
  if (event > sv_snapshot_get_n_events (self->snapshot))
    return self->count;
  return count_rows_before (self, sv_table_get_time_key (sv_snapshot_get_table (self->snapshot), event));
}

gboolean
sv_row_set_find (const SvRowSet *self, SvEventId event, guint64 *row)
{
  *row = sv_row_set_find_nearest (self, event);
  return event != SV_NO_EVENT && sv_row_set_get_event (self, *row) == event;
}

static gboolean
has_in_arrival_order (const SvRowSet *self, SvEventId event)
{
  SvPlace place = sv_snapshot_find (self->snapshot, SV_ORDER_ARRIVAL, (SvTimeKey){ .id = event });

  return sv_bits_has (sv_row_set_get_bits (self, place.block), place.offset);
}

guint64
sv_row_set_find_time (const SvRowSet *self, gint64 ts)
{
  SvTimeKey key = { ts, SV_NO_EVENT };

  if (self->order == SV_ORDER_EVENT)
    return count_rows_before (self, key);
  /* In arrival order, the row after a hidden event may have any time. */
  for (SvPlace place = sv_snapshot_find (self->snapshot, SV_ORDER_EVENT, key);
       place.block < sv_snapshot_get_n_blocks (self->snapshot, SV_ORDER_EVENT);
       place = (SvPlace){ place.block + 1, 0 }) {
    SvBlock block = sv_snapshot_get_block (self->snapshot, SV_ORDER_EVENT, place.block);

    for (guint i = place.offset; i < block.count; i++)
      if (has_in_arrival_order (self, sv_block_get (&block, i)))
        return sv_row_set_find_nearest (self, sv_block_get (&block, i));
  }
  return self->count;
}
