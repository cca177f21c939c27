#include "sv-order.h"

#define SV_SORTED SvTimeKey
#include "sv-large-arrays.h"
#include "sv-time-sort.h"

static void
block_clear (gpointer data)
{
  SvBlock *block = data;

  if (block->distances != NULL)
    g_atomic_rc_box_release ((gpointer) block->distances);
}

GArray *
sv_order_new (void)
{
  GArray *order = g_array_new (FALSE, FALSE, sizeof (SvBlock));

  g_array_set_clear_func (order, block_clear);
  return order;
}

static void
share_block (GArray *order, const SvBlock *block)
{
  if (block->distances != NULL)
    g_atomic_rc_box_acquire ((gpointer) block->distances);
  g_array_append_vals (order, block, 1);
}

/* Adds more than one only where the ids are too far apart for a block. */
static void
add_block (GArray *order, const SvEventId *ids, guint count)
{
  gint32 distances[SV_BLOCK_SIZE];

  while (count > 0) {
    SvBlock block = { NULL, ids[0] };
    gboolean counts_up = TRUE;

    for (; block.count < count && !__builtin_sub_overflow (ids[block.count], ids[0], &distances[block.count]);
         block.count++)
      counts_up &= distances[block.count] == (gint32) block.count;
    if (!counts_up)
      block.distances = g_atomic_rc_box_dup (block.count * sizeof *distances, (gpointer) distances);
    g_array_append_val (order, block);
    ids += block.count;
    count -= block.count;
  }
}

/* Adds @block with @keys merged in. At the tail, blocks are filled up. Elsewhere they are split evenly, so
 * that late events do not leave a trail of tiny ones. */
static void
merge_into_block (GArray *order, const SvTable *table, const SvBlock *block, const SvTimeKey *keys,
                  gsize n_keys, gboolean is_tail)
{
  gsize total = block->count + n_keys, n_blocks = (total + SV_BLOCK_SIZE - 1) / SV_BLOCK_SIZE;
  gsize block_size = is_tail ? SV_BLOCK_SIZE : (total + n_blocks - 1) / n_blocks;
  gint64 old_ts[SV_BLOCK_SIZE];
  SvEventId ids[SV_BLOCK_SIZE];
  guint n_ids = 0, old = 0;

  /* In a loop of their own these scattered reads overlap. */
  for (guint i = 0; i < block->count; i++)
    old_ts[i] = sv_table_get_ts (table, sv_block_get (block, i));

  for (gsize added = 0, done = 1; done <= total; done++) {
    if (added == n_keys || (old < block->count && old_ts[old] <= keys[added].ts))
      ids[n_ids++] = sv_block_get (block, old++);
    else
      ids[n_ids++] = keys[added++].id;
    if (n_ids == block_size || done == total) {
      add_block (order, ids, n_ids);
      n_ids = 0;
    }
  }
}

/* Whether the events from @first_new on came in order, and simply go on from @tail. */
static gboolean
continues_tail (const SvBlock *tail, const SvTable *table, SvEventId first_new)
{
  gint64 previous = tail->count > 0 ? sv_table_get_ts (table, first_new - 1) : G_MININT64;

  if (tail->distances != NULL || tail->first + tail->count != first_new)
    return FALSE;
  for (SvEventId id = first_new; id <= table->n_events; id++) {
    gint64 ts = sv_table_get_ts (table, id);

    if (ts < previous)
      return FALSE;
    previous = ts;
  }
  return TRUE;
}

static GArray *
extend_tail (const GArray *order, const SvTable *table, SvEventId tail_first)
{
  GArray *result = sv_order_new ();

  for (guint i = 0; i + 1 < order->len; i++)
    share_block (result, &g_array_index (order, SvBlock, i));
  for (SvEventId first = tail_first; first <= table->n_events; first += SV_BLOCK_SIZE)
    g_array_append_vals (
        result, &(SvBlock){ NULL, first, (guint) MIN (table->n_events + 1 - first, SV_BLOCK_SIZE) }, 1);
  return result;
}

static GArray *
sort_and_merge (const GArray *order, const SvTable *table, SvEventId first_new)
{
  gsize n_keys = table->n_events + 1 - first_new, next = 0;
  sv_autofree_large SvTimeKey *keys = sv_new_large (SvTimeKey, n_keys);
  GArray *result = sv_order_new ();

  for (gsize i = 0; i < n_keys; i++)
    keys[i] = sv_table_get_time_key (table, first_new + i);
  sort_by_time (keys, n_keys);

  if (order->len == 0)
    merge_into_block (result, table, &(SvBlock){ 0 }, keys, n_keys, TRUE);
  for (guint i = 0; i < order->len; i++) {
    const SvBlock *block = &g_array_index (order, SvBlock, i);
    gboolean is_tail = i + 1 == order->len;
    gsize end = is_tail ? n_keys : next;

    if (end < n_keys) {
      gint64 next_block_ts = sv_table_get_ts (table, block[1].first);

      while (end < n_keys && keys[end].ts < next_block_ts)
        end++;
    }
    if (end == next)
      share_block (result, block);
    else
      merge_into_block (result, table, block, keys + next, end - next, is_tail);
    next = end;
  }
  return result;
}

GArray *
sv_order_extend (const GArray *order, const SvTable *table, SvEventId first_new)
{
  SvBlock tail =
      order->len > 0 ? g_array_index (order, SvBlock, order->len - 1) : (SvBlock){ NULL, first_new };

  return continues_tail (&tail, table, first_new) ? extend_tail (order, table, tail.first)
                                                  : sort_and_merge (order, table, first_new);
}

GArray *
sv_order_build (const SvTable *table)
{
  GArray *order = sv_order_new ();
  SvTable part = *table;

  for (guint64 n_ordered = 0; n_ordered < table->n_events; n_ordered = part.n_events) {
    g_autoptr (GArray) previous = order;

    part.n_events = MIN (table->n_events, n_ordered + sv_order_get_batch_size (n_ordered));
    order = sv_order_extend (previous, &part, n_ordered + 1);
  }
  return order;
}

guint
sv_block_find (const SvBlock *block, const SvTable *table, SvTimeKey key)
{
  guint low = 0, high = block->count;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (sv_time_key_is_before (sv_table_get_time_key (table, sv_block_get (block, middle)), key))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

SvPlace
sv_order_find (const GArray *order, const SvTable *table, SvTimeKey key)
{
  guint low = 0, high = order->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    const SvBlock *block = &g_array_index (order, SvBlock, middle);

    if (sv_time_key_is_before (sv_table_get_time_key (table, sv_block_get (block, block->count - 1)), key))
      low = middle + 1;
    else
      high = middle;
  }
  return (SvPlace){ low,
                    low < order->len ? sv_block_find (&g_array_index (order, SvBlock, low), table, key) : 0 };
}
