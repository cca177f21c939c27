#include "sv-index.h"

#include "sv-capture-private.h"
#include "sv-failure.h"
#include "sv-open-lists.h"
#include "sv-parallel.h"

#define BLOCKS_PER_CHUNK (SV_CHUNK_SIZE / SV_BLOCK_SIZE)

struct _SvIndex {
  SvCapture *capture;
  const SvBlockSummary *blocks;
  const SvActorSummary *actors;
  guint n_blocks;
  _Atomic guint8 *is_sound; /* for each block */
  /* Once a block has proved damaged: the order made anew, as each block's first id and the distances. */
  _Atomic gboolean is_resorted;
  SvEventId *firsts;
  gint32 *distances;
  atomic_flag has_reported_open;
  _Atomic gboolean has_all_chunks, has_all_blocks; /* once they are checked ahead */
};

SvIndex *
sv_index_new (SvCapture *capture, const SvBlockSummary *blocks, const SvActorSummary *actors)
{
  SvIndex *self = g_new0 (SvIndex, 1);

  self->capture = capture;
  self->blocks = blocks;
  self->n_blocks = (guint) sv_count_parts (capture->table->n_events, SV_BLOCK_SIZE);
  self->actors = actors;
  self->is_sound = g_malloc0 (self->n_blocks);
  return self;
}

void
sv_index_free (SvIndex *self)
{
  g_free ((gpointer) self->is_sound);
  g_free (self->firsts);
  g_free (self->distances);
  g_free (self);
}

static guint
count_events (const SvIndex *self, guint block)
{
  return (guint) MIN (self->capture->table->n_events - (guint64) block * SV_BLOCK_SIZE, SV_BLOCK_SIZE);
}

static SvBlock
get_saved_block (const SvIndex *self, guint index)
{
  const SvBlockSummary *summary = &self->blocks[index];
  gconstpointer distances =
      summary->order != 0 ? self->capture->bytes + summary->order + sizeof (SvFrame) : NULL;

  return (SvBlock){ distances, summary->first.id, count_events (self, index) };
}

/* If every block's keys rise from its own first to below the next one's, each event has just one place. */
static gboolean
check_block (const SvIndex *self, guint index)
{
  const SvBlockSummary *summary = &self->blocks[index];
  const SvTable *table = self->capture->table;
  SvTimeKey previous = summary->first;
  SvFrame frame;
  SvBlock block;

  if (summary->order != 0 &&
      (sv_capture_read_frame (self->capture, summary->order, SV_FRAME_ORDER, &frame) == NULL ||
       frame.size != count_events (self, index) * sizeof (gint32)))
    return FALSE;
  block = get_saved_block (self, index);
  for (guint i = 0; i < block.count; i++) {
    SvEventId id = sv_block_get (&block, i);
    SvTimeKey key;

    if (id - 1 >= table->n_events)
      return FALSE;
    key = sv_table_get_time_key (table, id);
    if (i == 0 ? key.ts != previous.ts || key.id != previous.id : !sv_time_key_is_before (previous, key))
      return FALSE;
    previous = key;
  }
  return index + 1 == self->n_blocks || sv_time_key_is_before (previous, summary[1].first);
}

static void
resort (SvIndex *self)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&self->capture->lock);
  g_autoptr (GArray) order = NULL;
  guint64 place = 0;

  if (self->is_resorted)
    return;
  sv_capture_report (self->capture, "the saved order is damaged, and was made anew from the events");
  order = sv_order_build (self->capture->table);
  self->firsts = g_new0 (SvEventId, self->n_blocks);
  self->distances = g_new (gint32, self->capture->table->n_events);
  for (guint b = 0; b < order->len; b++) {
    const SvBlock *block = &g_array_index (order, SvBlock, b);

    for (guint i = 0; i < block->count; i++, place++) {
      if (place % SV_BLOCK_SIZE == 0)
        self->firsts[place / SV_BLOCK_SIZE] = sv_block_get (block, i);
      self->distances[place] = (gint32) (sv_block_get (block, i) - self->firsts[place / SV_BLOCK_SIZE]);
    }
  }
  self->is_resorted = TRUE;
}

static gboolean
is_block_sound (SvIndex *self, guint block)
{
  if (!self->is_sound[block])
    self->is_sound[block] = check_block (self, block);
  return self->is_sound[block] != 0;
}

typedef struct {
  SvIndex *self;
  gboolean (*is_cancelled) (gpointer data);
  gpointer data;
} Ahead;

static gboolean
load_chunk_ahead (SvPiece *piece, gpointer data)
{
  const Ahead *ahead = data;

  return !ahead->is_cancelled (ahead->data) &&
         sv_capture_load_sound_chunk (ahead->self->capture, piece->number);
}

static gboolean
check_blocks_ahead (SvPiece *piece, gpointer data)
{
  const Ahead *ahead = data;
  SvIndex *self = ahead->self;
  guint first = piece->number * BLOCKS_PER_CHUNK;

  for (guint block = first; block < MIN (first + BLOCKS_PER_CHUNK, self->n_blocks); block++)
    if (!is_block_sound (self, block))
      return FALSE;
  return !ahead->is_cancelled (ahead->data);
}

gboolean
sv_index_check_ahead (SvIndex *self, SvOrder order, gboolean (*is_cancelled) (gpointer data), gpointer data)
{
  Ahead ahead = { self, is_cancelled, data };
  guint n_chunks = self->capture->chunks->len, n_workers = sv_parallel_count_workers (n_chunks);

  if (!self->has_all_chunks && !sv_parallel_run (n_chunks, n_workers, load_chunk_ahead, &ahead))
    return FALSE;
  self->has_all_chunks = TRUE;
  if (order == SV_ORDER_ARRIVAL || self->is_resorted || self->has_all_blocks)
    return TRUE;
  if (!sv_parallel_run (n_chunks, n_workers, check_blocks_ahead, &ahead))
    return FALSE;
  self->has_all_blocks = TRUE;
  return TRUE;
}

static SvBlock
get_block (SvIndex *self, guint block)
{
  if (!self->is_resorted && is_block_sound (self, block))
    return get_saved_block (self, block);
  if (!self->is_resorted)
    resort (self);
  return (SvBlock){ self->distances + (gsize) block * SV_BLOCK_SIZE, self->firsts[block],
                    count_events (self, block) };
}

static SvPlace
find (SvIndex *self, SvTimeKey key, gboolean is_resorted)
{
  const SvTable *table = self->capture->table;
  guint low = 0, high = self->n_blocks, offset;
  SvBlock block;

  while (high - low > 1) {
    guint middle = low + (high - low) / 2;

    if (sv_time_key_is_before (key, is_resorted ? sv_table_get_time_key (table, self->firsts[middle])
                                                : self->blocks[middle].first))
      high = middle;
    else
      low = middle;
  }
  block = get_block (self, low);
  offset = sv_block_find (&block, table, key);
  return offset < block.count ? (SvPlace){ low, offset } : (SvPlace){ low + 1, 0 };
}

static SvPlace
find_place (SvIndex *self, SvTimeKey key)
{
  gboolean was_resorted = self->is_resorted;
  SvPlace place = find (self, key, was_resorted);

  return self->is_resorted == was_resorted ? place : find (self, key, TRUE);
}

SvSavedOrder
sv_index_get_order (SvIndex *self)
{
  return (SvSavedOrder){ self, get_block, find_place };
}

const SvEventId *
sv_index_get_open (SvIndex *self, SvOrder order, guint block, guint *count)
{
  guint64 offset = self->blocks[block].open[order];
  SvFrame frame;
  const SvEventId *ids = (gconstpointer) sv_capture_read_frame (self->capture, offset, SV_FRAME_OPEN, &frame);
  gboolean is_sound = ids != NULL && frame.size <= SV_MAX_OPEN_LISTED * sizeof *ids;

  for (guint i = 0; is_sound && i < frame.size / sizeof *ids; i++)
    is_sound = ids[i] - 1 < self->capture->table->n_events;
  if (!is_sound && offset != 0 && !atomic_flag_test_and_set (&self->has_reported_open))
    sv_capture_report (self->capture, "a list of open calls is damaged, so some long bars are not drawn");
  *count = is_sound ? frame.size / sizeof *ids : 0;
  return ids;
}

SvLifetime
sv_index_get_lifetime (const SvIndex *self, SvOrder order, guint32 actor)
{
  SvLifetime life = self->actors[actor].lifetimes[order];

  return MAX (life.spawn, life.exit) <= self->capture->table->n_events ? life : (SvLifetime){ 0 };
}

const SvBlockSummary *
sv_index_get_summary (const SvIndex *self, guint block)
{
  return &self->blocks[block];
}

gboolean
sv_index_has_failure (const SvIndex *self, guint block)
{
  SvText marks = self->capture->marks;

  if (marks.len > 0 && marks.data[marks.len - self->n_blocks - 1] == SV_FAILURE_RULES)
    return marks.data[marks.len - self->n_blocks + block] != 0;
  return (self->blocks[block].kinds >> SV_KIND_EXCEPTION & 1) != 0;
}

gboolean
sv_index_has_one_row_calls (const SvIndex *self)
{
  SvText counts = self->capture->one_row_calls;

  return counts.data != NULL && counts.len == 2 * sizeof (guint16) * self->n_blocks;
}

guint
sv_index_count_one_row_calls (const SvIndex *self, SvOrder order, guint block)
{
  const guint16 *counts = (gconstpointer) self->capture->one_row_calls.data;

  return MIN (counts[order * self->n_blocks + block], (count_events (self, block) + (block > 0)) / 2);
}

GPtrArray *
sv_index_list_findings (const SvIndex *self)
{
  return sv_notes_read (sv_capture_get_notes (self->capture), SV_NOTES_OF_PAIRING);
}
