#include "sv-one-row-calls.h"

#include "sv-index.h"
#include "sv-open-lists.h"

#define ENDING_KINDS (1U << SV_KIND_RETURN | 1U << SV_KIND_EXCEPTION)
#define PAIRED_KINDS (ENDING_KINDS | 1U << SV_KIND_CALL | 1U << SV_KIND_SEND | 1U << SV_KIND_RECEIVE)

struct _SvOneRowCalls {
  SvSnapshot *snapshot;
  SvOrder order;
  const SvRowSet *shown;
  SvRowSet *drawn; /* NULL if there is nothing to take out */
  guint kinds;     /* a bit for each SvKind among the rows; 0 if the trace has only messages */
  guint64 n_displaced_guesses;
};

typedef struct {
  SvOneRowCalls *self;
  const SvRowSet *earlier;
  guint n_unchanged_blocks;
  _Atomic guint kinds;
} Pass;

static SvEventId
find_row_before (const SvOneRowCalls *self, guint block)
{
  guint64 row = sv_row_set_get_first_row (self->shown, block);

  return row > 0 ? sv_row_set_get_event (self->shown, row - 1) : SV_NO_EVENT;
}

static void
take_out_returns (const SvBlock *block, guint index, SvBlockResult *result, gpointer data)
{
  Pass *pass = data;
  const SvOneRowCalls *self = pass->self;
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  SvEventId previous;
  guint kinds = 0;

  memcpy (result->bits,
          sv_row_set_get_bits (index < pass->n_unchanged_blocks ? pass->earlier : self->shown, index),
          sizeof result->bits);
  if (index < pass->n_unchanged_blocks)
    return;
  previous = find_row_before (self, index);
  for (guint word = 0; word < SV_BITMAP_WORDS; word++) {
    for (guint64 rest = result->bits[word]; rest != 0; rest &= rest - 1) {
      guint offset = word * 64 + (guint) __builtin_ctzll (rest);
      SvEventId id = sv_block_get (block, offset);
      SvKind kind = sv_table_get_kind (table, id);

      kinds |= 1U << kind;
      if (sv_kind_ends_call (kind) && sv_snapshot_is_return_of (self->snapshot, id, previous))
        sv_bits_clear (result->bits, offset);
      previous = id;
    }
  }
  pass->kinds |= kinds;
}

/* The file has promised a number of rows. If its links are damaged, the likeliest events make it up: they
 * still show, as the answer on the row before. */
static void
take_out_saved_returns (const SvBlock *block, guint index, SvBlockResult *result, gpointer data)
{
  const SvOneRowCalls *self = data;
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  guint n_left = sv_index_count_one_row_calls (sv_snapshot_get_index (self->snapshot), self->order, index);

  memcpy (result->bits, sv_row_set_get_bits (self->shown, index), sizeof result->bits);
  for (int strictness = 2; strictness >= 0; strictness--) {
    for (guint i = index == 0; i < block->count && n_left > 0; i++) {
      SvEventId id = sv_block_get (block, i), before;

      if (!sv_bits_has (result->bits, i) ||
          (strictness > 0 && !sv_kind_ends_call (sv_table_get_kind (table, id))))
        continue;
      before = i > 0 ? sv_block_get (block, i - 1) : find_row_before (self, index);
      if (strictness == 2 ? sv_snapshot_is_return_of (self->snapshot, id, before)
                          : strictness == 0 || sv_table_get_kind (table, before) == SV_KIND_CALL) {
        sv_bits_clear (result->bits, i);
        n_left--;
      }
    }
  }
}

/* A capture file that is shown whole needs no pass, unless it is too old to have the counts. */
static gboolean
read_index (SvOneRowCalls *self)
{
  const SvIndex *index = sv_snapshot_get_index (self->snapshot);
  guint n_blocks = sv_snapshot_get_n_blocks (self->snapshot, self->order);
  g_autofree guint *counts = NULL;

  if (index == NULL || sv_row_set_get_count (self->shown) < sv_snapshot_get_n_events (self->snapshot))
    return FALSE;
  for (guint i = 0; i < n_blocks; i++)
    self->kinds |= sv_index_get_summary (index, i)->kinds;
  if ((self->kinds & ENDING_KINDS) == 0)
    return TRUE;
  if (!sv_index_has_one_row_calls (index))
    return FALSE;
  counts = g_new (guint, n_blocks);
  for (guint i = 0; i < n_blocks; i++)
    counts[i] =
        (guint) (sv_row_set_get_first_row (self->shown, i + 1) - sv_row_set_get_first_row (self->shown, i)) -
        sv_index_count_one_row_calls (index, self->order, i);
  self->drawn = sv_row_set_new_counted (self->snapshot, self->order, counts, take_out_saved_returns, self);
  return TRUE;
}

static gboolean
has_only_messages (const SvOneRowCalls *self, const SvOneRowCalls *previous)
{
  gboolean had_only_messages = previous != NULL && previous->drawn == NULL && previous->kinds == 0;

  return (previous == NULL || previous->drawn == NULL) &&
         sv_table_has_only_messages (sv_snapshot_get_table (self->snapshot),
                                     had_only_messages ? sv_snapshot_get_n_events (previous->snapshot) + 1
                                                       : 1,
                                     sv_snapshot_get_n_events (self->snapshot));
}

SvOneRowCalls *
sv_one_row_calls_new (SvSnapshot *snapshot, SvOrder order, const SvRowSet *shown,
                      const SvOneRowCalls *previous, GCancellable *cancellable)
{
  SvOneRowCalls *self = g_new (SvOneRowCalls, 1);
  Pass pass = { self };

  *self =
      (SvOneRowCalls){ snapshot, order, shown,
                       .n_displaced_guesses =
                           sv_snapshot_get_table (sv_snapshot_get_recorded (snapshot))->n_displaced_guesses };
  if (read_index (self) || has_only_messages (self, previous))
    return self;
  /* A late event can change the pairing of all that follows it in time, and of nothing before. */
  if (previous != NULL && previous->drawn != NULL && order == SV_ORDER_EVENT &&
      previous->n_displaced_guesses == self->n_displaced_guesses) {
    pass = (Pass){ self, previous->drawn, sv_row_set_count_common_blocks (shown, previous->shown) };
    self->kinds = previous->kinds;
  }
  self->drawn = pass.n_unchanged_blocks > 0
                    ? sv_row_set_new (snapshot, order, NULL, take_out_returns, &pass, cancellable)
                    : sv_row_set_new_parallel (snapshot, order, NULL, &(SvParallelTest){ take_out_returns },
                                               &pass, cancellable);
  self->kinds |= pass.kinds;
  if (self->drawn != NULL)
    return self;
  g_free (self);
  return NULL;
}

void
sv_one_row_calls_free (SvOneRowCalls *self)
{
  g_clear_pointer (&self->drawn, sv_row_set_free);
  g_free (self);
}

const SvRowSet *
sv_one_row_calls_get_set (const SvOneRowCalls *self)
{
  return self->drawn != NULL ? self->drawn : self->shown;
}

gboolean
sv_one_row_calls_has_pairs (const SvOneRowCalls *self)
{
  return (self->kinds & PAIRED_KINDS) != 0;
}
