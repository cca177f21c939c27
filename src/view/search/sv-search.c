#include "sv-search.h"

#include "sv-pass.h"
#include "sv-search-prefilter.h"

/* A first hit is often this near, and should not wait until a capture file is checked ahead. */
#define N_NEAR_BLOCKS 16

struct _SvHits {
  SvRows *rows;
  char *needle;
  SvRowSet *set;
};

/* Payloads lie in arrival order, so they are skimmed in pages of that order, whatever the view's. */
typedef struct {
  guint64 suspects[SV_BITMAP_WORDS];
} Page;

typedef struct {
  const SvRows *rows;
  const SvSnapshot *snapshot;
  const SvTable *table;
  const char *needle;
  /* Each thread has its own of these two, and shares the rest. */
  SvMatcher *matcher;
  SvSearchPrefilter prefilter;
  /* Whether each name matches, by its value in a column. NULL where none does. */
  guint8 *actors, *labels, *cats;
  GPtrArray *pages; /* NULL until skimmed */
} Search;

static guint8 *
match_names (SvMatcher *matcher, const SvNames *names, guint32 count, guint32 first_value)
{
  guint8 *matches = NULL;

  for (guint32 number = 0; number < count; number++) {
    if (!sv_matcher_matches_text (matcher, sv_names_get (names, number)))
      continue;
    if (matches == NULL)
      matches = g_new0 (guint8, count + 1);
    matches[number + first_value] = TRUE;
  }
  return matches;
}

static guint8 *
match_actors (SvMatcher *matcher, const SvSnapshot *snapshot)
{
  guint32 count = sv_snapshot_get_n_actors (snapshot);
  guint8 *matches = match_names (matcher, sv_snapshot_get_table (snapshot)->actors, count, 0);

  for (guint32 actor = 0; actor < count; actor++) {
    if (!sv_matcher_matches_text (matcher, sv_text (sv_snapshot_get_actor_title (snapshot, actor))))
      continue;
    if (matches == NULL)
      matches = g_new0 (guint8, count + 1);
    matches[actor] = TRUE;
  }
  return matches;
}

static inline gboolean
matches_by_name (const Search *self, const SvChunk *chunk, guint slot)
{
  return (self->actors != NULL && sv_chunk_get_kind (chunk, slot) != SV_KIND_LOSS &&
          (self->actors[chunk->from[slot]] || self->actors[chunk->to[slot]])) ||
         (self->labels != NULL && self->labels[chunk->label[slot]]) ||
         (self->cats != NULL && self->cats[chunk->cat[slot]]);
}

static inline void
suspect (Page *page, guint slot)
{
  page->suspects[slot % SV_BLOCK_SIZE / 64] |= (guint64) 1 << slot % 64;
}

/* The numbers around the texts often look like an escape or a letter. They are told apart here, because a
 * close look at an event of a capture file means checking its whole run. */
static void
skim_stretch (Search *self, Page *page, const guint32 *places, SvText bytes, guint first, guint last)
{
  const char *start = bytes.data, *end = start + bytes.len, *at = start;
  guint slot = first;

  while ((at = sv_search_prefilter_find (&self->prefilter, at, end)) < end) {
    while (slot < last && places[slot + 1] - places[first] <= (gsize) (at - start))
      slot++;
    if (sv_payload_may_have_text_at (sv_text_between (start + (places[slot] - places[first]), end), at)) {
      suspect (page, slot);
      at = slot < last ? start + (places[slot + 1] - places[first]) : end;
    } else {
      at++;
    }
  }
}

static G_GNUC_NO_INLINE Page *
skim_page (Search *self, guint64 number)
{
  SvEventId first = number * SV_BLOCK_SIZE + 1;
  const SvChunk *chunk = sv_table_get_chunk (self->table, first);
  guint start = sv_chunk_slot (first);
  guint stop = start + (guint) MIN (sv_snapshot_get_n_events (self->snapshot) + 1 - first, SV_BLOCK_SIZE);
  Page *page = g_new0 (Page, 1);

  for (guint slot = start, end = stop; slot < stop; slot = end, end = stop) {
    const char *limit = NULL;
    const char *bytes = chunk->payloads->locate (chunk->payloads, chunk->payload, slot, &end, &limit);

    /* Where the last payload ends is not known, so that one gets a close look anyway. */
    if (bytes != NULL && limit == NULL) {
      limit = bytes + (chunk->payload[end - 1] - chunk->payload[slot]);
      suspect (page, end - 1);
    }
    if (bytes != NULL)
      skim_stretch (self, page, chunk->payload, sv_text_between (bytes, limit), slot, end - 1);
    for (; bytes == NULL && slot < end; slot++)
      suspect (page, slot);
  }
  if (self->actors != NULL || self->labels != NULL || self->cats != NULL)
    for (guint slot = start; slot < stop; slot++)
      if (matches_by_name (self, chunk, slot))
        suspect (page, slot);
  if (!g_atomic_pointer_compare_and_exchange (&self->pages->pdata[number], NULL, page))
    g_free (page);
  return g_atomic_pointer_get (&self->pages->pdata[number]);
}

static inline const Page *
get_page (Search *self, guint64 number)
{
  const Page *page = g_atomic_pointer_get (&self->pages->pdata[number]);

  return page != NULL ? page : skim_page (self, number);
}

/* A bit for each of the 64 events of @block from @offset on that may match. Only those in @wanted count. */
static guint64
find_suspects (Search *self, const SvBlock *block, guint offset, guint64 wanted)
{
  guint64 found = 0;

  if (block->distances == NULL) {
    guint64 place = block->first - 1 + offset, last = place + 63 - (guint) __builtin_clzll (wanted);
    guint shift = place % 64;

    found = get_page (self, place / SV_BLOCK_SIZE)->suspects[place % SV_BLOCK_SIZE / 64] >> shift;
    if (last / 64 != place / 64)
      found |= get_page (self, last / SV_BLOCK_SIZE)->suspects[last % SV_BLOCK_SIZE / 64] << (64 - shift);
    return found & wanted;
  }
  for (; wanted != 0; wanted &= wanted - 1) {
    guint64 place = sv_block_get (block, offset + (guint) __builtin_ctzll (wanted)) - 1;

    if (sv_bits_has (get_page (self, place / SV_BLOCK_SIZE)->suspects, place % SV_BLOCK_SIZE))
      found |= wanted & -wanted;
  }
  return found;
}

static gboolean
matches_stored_event (Search *self, SvEventId id)
{
  const SvChunk *chunk = sv_table_get_chunk (self->table, id);
  guint slot = sv_chunk_slot (id);
  SvEvent rest = { 0 };

  if (matches_by_name (self, chunk, slot))
    return TRUE;
  sv_chunk_get_payload (chunk, slot, &rest);
  if (chunk->label[slot] != 0)
    rest.label = (SvText){ 0 };
  return sv_matcher_matches_event (self->matcher, &rest);
}

static void
search_block (const SvBlock *block, guint index, SvBlockResult *result, gpointer data)
{
  Search *self = data;
  const guint64 *passing = sv_row_set_get_bits (sv_rows_get_passing (self->rows), index);

  for (guint word = 0; word < SV_BITMAP_WORDS; word++)
    for (guint64 rest = passing[word] != 0 ? find_suspects (self, block, word * 64, passing[word]) : 0;
         rest != 0; rest &= rest - 1)
      if (matches_stored_event (self, sv_block_get (block, word * 64 + (guint) __builtin_ctzll (rest))))
        result->bits[word] |= rest & -rest;
}

static gpointer
copy_for_thread (gpointer search)
{
  Search *copy = g_memdup2 (search, sizeof (Search));

  copy->matcher = sv_matcher_new (copy->needle);
  copy->prefilter = sv_search_prefilter_init (copy->matcher);
  return copy;
}

static void
finish_copy (gpointer search, gpointer copy, gboolean counts)
{
  sv_matcher_free (((Search *) copy)->matcher);
  g_free (copy);
}

/* The way to the first hit, with a block for each piece. */
typedef struct {
  SvOrder order;
  SvPlace start;
  GCancellable *cancellable;
  Search *search, *copies[SV_MAX_WORKERS];
  SvEventId hit;
} FirstHitSearch;

static gboolean
look_for_first_hit (SvPiece *piece, gpointer data)
{
  FirstHitSearch *self = data;
  Search **copy = &self->copies[piece->worker];
  guint index = self->start.block + piece->number, offset = piece->number == 0 ? self->start.offset : 0;
  SvBlock block = sv_snapshot_get_block (self->search->snapshot, self->order, index);
  SvBlockResult result = { 0 };

  if (*copy == NULL)
    *copy = copy_for_thread (self->search);
  search_block (&block, index, &result, *copy);
  for (guint word = offset / 64; word < SV_BITMAP_WORDS; word++) {
    guint64 bits = result.bits[word] & (word == offset / 64 ? G_MAXUINT64 << offset % 64 : G_MAXUINT64);

    if (bits == 0)
      continue;
    if (sv_piece_wait_for_turn (piece))
      self->hit = sv_block_get (&block, word * 64 + (guint) __builtin_ctzll (bits));
    return FALSE;
  }
  return !g_cancellable_is_cancelled (self->cancellable);
}

/* The pages that this skims are kept for the whole search, so it costs little. */
static void
tell_first_hit (Search *self, const SvFirstHit *request, GCancellable *cancellable)
{
  FirstHitSearch first = { sv_rows_get_spec (self->rows)->order, .cancellable = cancellable, .search = self };
  guint n_left, n_workers;

  if (request->start != SV_NO_EVENT && request->start <= sv_snapshot_get_n_events (self->snapshot))
    first.start =
        sv_snapshot_find (self->snapshot, first.order, sv_table_get_time_key (self->table, request->start));
  n_left = sv_snapshot_get_n_blocks (self->snapshot, first.order) - first.start.block;
  if (!g_cancellable_is_cancelled (cancellable) &&
      sv_parallel_run (MIN (n_left, N_NEAR_BLOCKS), 1, look_for_first_hit, &first) &&
      n_left > N_NEAR_BLOCKS) {
    first.start = (SvPlace){ first.start.block + N_NEAR_BLOCKS, 0 };
    n_left -= N_NEAR_BLOCKS;
    n_workers = sv_pass_prepare (self->snapshot, first.order, (guint64) n_left * SV_BLOCK_SIZE, cancellable);
    sv_parallel_run (n_left, n_workers, look_for_first_hit, &first);
  }
  for (guint i = 0; i < SV_MAX_WORKERS; i++)
    if (first.copies[i] != NULL)
      finish_copy (self, first.copies[i], FALSE);
  if (first.hit != SV_NO_EVENT)
    request->found (first.hit, request->data);
}

static SvRowSet *
find_hits (const SvRows *rows, const char *needle, const SvRowSet *previous, const SvFirstHit *first_hit,
           GCancellable *cancellable)
{
  g_autoptr (SvMatcher) matcher = sv_matcher_new (needle);
  SvSnapshot *snapshot = sv_rows_get_snapshot (rows);
  const SvTable *table = sv_snapshot_get_table (snapshot);
  g_autofree guint8 *actors = match_actors (matcher, snapshot);
  g_autofree guint8 *labels = match_names (matcher, table->labels, sv_snapshot_get_n_labels (snapshot), 1);
  g_autofree guint8 *cats = match_names (matcher, table->cats, sv_snapshot_get_n_cats (snapshot), 1);
  g_autoptr (GPtrArray) pages = g_ptr_array_new_with_free_func (g_free);
  Search search = { rows,   snapshot, table, needle, matcher, sv_search_prefilter_init (matcher),
                    actors, labels,   cats,  pages };

  g_ptr_array_set_size (pages, (int) (sv_snapshot_get_n_events (snapshot) / SV_BLOCK_SIZE + 1));
  if (first_hit != NULL)
    tell_first_hit (&search, first_hit, cancellable);
  return sv_row_set_new_parallel (snapshot, sv_rows_get_spec (rows)->order, previous,
                                  &(SvParallelTest){ search_block, copy_for_thread, finish_copy }, &search,
                                  cancellable);
}

SvHits *
sv_hits_new (SvRows *rows, const char *needle, const SvHits *previous, const SvFirstHit *first_hit,
             GCancellable *cancellable)
{
  gboolean continues = previous != NULL && g_str_equal (previous->needle, needle) &&
                       sv_rows_only_adds (rows, previous->rows) &&
                       sv_snapshot_count_title_changes (sv_rows_get_snapshot (rows)) ==
                           sv_snapshot_count_title_changes (sv_rows_get_snapshot (previous->rows));
  SvRowSet *set = find_hits (rows, needle, continues ? previous->set : NULL, first_hit, cancellable);
  SvHits *self;

  if (set == NULL)
    return NULL;
  self = g_atomic_rc_box_new (SvHits);
  *self = (SvHits){ sv_rows_ref (rows), g_strdup (needle), set };
  return self;
}

SvHits *
sv_hits_ref (SvHits *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
hits_clear (gpointer data)
{
  SvHits *self = data;

  sv_row_set_free (self->set);
  sv_rows_unref (self->rows);
  g_free (self->needle);
}

void
sv_hits_unref (SvHits *self)
{
  g_atomic_rc_box_release_full (self, hits_clear);
}

const SvRowSet *
sv_hits_get_set (const SvHits *self)
{
  return self->set;
}

const SvRows *
sv_hits_get_rows (const SvHits *self)
{
  return self->rows;
}

const char *
sv_hits_get_needle (const SvHits *self)
{
  return self->needle;
}

SvEventId
sv_hits_step (const SvHits *self, SvEventId event, gboolean backwards, gboolean may_stay)
{
  guint64 count = sv_row_set_get_count (self->set), hit;
  gboolean is_hit = sv_row_set_find (self->set, event, &hit);

  if (count == 0)
    return SV_NO_EVENT;
  if (is_hit && may_stay)
    return event;
  return sv_row_set_get_event (self->set, (backwards ? hit + count - 1 : hit + (guint64) is_hit) % count);
}
