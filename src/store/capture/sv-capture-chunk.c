/* The chunks of a mapped capture. Columns are checked when the chunk is first used, and each run of events
 * when one of its payloads is. */
#include "sv-capture-private.h"

#include "sv-json-scan.h"
#include "sv-parallel.h"

#define DAMAGE "{\"count\":1,\"reason\":\"it is damaged\"}"

/* Between the frames of one run. It bounds the work that a hostile file can cause. */
#define MAX_OTHER_FRAMES 256

enum {
  RUN_UNCHECKED,
  RUN_SOUND,
  RUN_DAMAGED,
  RUN_REPORTED, /* as damaged */
};

typedef struct {
  SvPayloads payloads;
  SvChunk chunk;
  SvCapture *capture;
  SvChunk *memory; /* for the columns that cannot be used where they lie; may be NULL */
  SvEventId first;
  guint count;
  guint64 start, end; /* every frame of its events starts between these */
  const guint64 *runs;
  guint64 *found_runs;
  /* Whoever sets one of these may just have copied the bytes from the file, so no access is relaxed. */
  _Atomic guint8 states[SV_RUNS_PER_CHUNK];
  _Atomic guint32
      intact_sizes[SV_RUNS_PER_CHUNK]; /* of the runs that were checksummed for skimming; else 0 */
} Chunk;

typedef gboolean (*EntryFunc) (Chunk *self, guint slot, const SvEntry *entry, guint32 place);

static SvChunk *
get_memory (Chunk *self)
{
  if (self->memory == NULL)
    self->memory = sv_chunk_new (FALSE);
  return self->memory;
}

static guint
get_run_end (const Chunk *self, guint run)
{
  return MIN ((run + 1) * SV_RUN_SIZE, self->count);
}

/* The header of the next frame has a NUL, at the top of its type. */
static gboolean
is_padded (const SvCapture *capture, const char *body, const SvFrame *frame)
{
  const gsize nul = offsetof (SvFrame, first) - 1;
  guint64 next = (guint64) (body - capture->bytes) + sv_frame_pad (frame->size);

  return capture->size - next >= nul + SV_JSON_PADDING &&
         sv_file_image_fetch (capture->image, next, nul + SV_JSON_PADDING) &&
         capture->bytes[next + nul] == '\0';
}

static gboolean
read_entries (Chunk *self, const char *body, const SvFrame *frame, guint slot, EntryFunc take)
{
  const char *run_start = self->capture->bytes + self->runs[slot / SV_RUN_SIZE];
  g_auto (SvEntryCursor) cursor = { body, body + frame->size,
                                    .is_padded = is_padded (self->capture, body, frame) };
  SvEntry entry;

  for (guint i = 0; i < frame->count; i++)
    if (!sv_entry_take (&cursor, &entry) || cursor.payload - run_start > G_MAXUINT32 ||
        !take (self, slot + i, &entry, (guint32) (cursor.payload - run_start)))
      return FALSE;
  return TRUE;
}

/* Calls @take, which may be NULL, for each event of @run as long as all is well. Returns the size of its
 * frames, or 0. */
static guint64
read_run (Chunk *self, guint run, EntryFunc take)
{
  guint slot = run * SV_RUN_SIZE, end = get_run_end (self, run), n_others = 0;
  guint64 offset = self->runs[run];
  SvFrame frame;

  for (; slot < end; offset += sv_frame_get_span (&frame)) {
    const char *body;

    if (!sv_capture_read_header (self->capture, offset, &frame))
      return 0;
    if (frame.type == SV_FRAME_JOURNAL && offset > self->start && offset < self->end)
      continue;
    if (frame.type != SV_FRAME_EVENTS && ++n_others <= MAX_OTHER_FRAMES)
      continue;
    if (frame.first != self->first + slot || frame.count == 0 || frame.count > end - slot ||
        (body = sv_capture_read_frame (self->capture, offset, SV_FRAME_EVENTS, &frame)) == NULL ||
        (take != NULL && !read_entries (self, body, &frame, slot, take)))
      return 0;
    slot += frame.count;
  }
  return offset - self->runs[run];
}

static gboolean
agrees_with_columns (Chunk *self, guint slot, const SvEntry *entry, guint32 place)
{
  const SvChunk *chunk = &self->chunk;

  return chunk->payload[slot] == place && chunk->traits[slot] == sv_event_get_traits (&entry->event) &&
         chunk->label[slot] == entry->numbers.label;
}

static void
report_run (gpointer chunk, guint run)
{
  Chunk *self = chunk;

  if (atomic_exchange (&self->states[run], RUN_REPORTED) != RUN_REPORTED)
    sv_capture_report (self->capture, "events %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT " are damaged",
                       self->first + (guint64) run * SV_RUN_SIZE, self->first + get_run_end (self, run) - 1);
}

SV_INLINES_CALLEES static G_GNUC_NO_INLINE gboolean
check_run (Chunk *self, guint run)
{
  guint8 state = read_run (self, run, agrees_with_columns) > 0 ? RUN_SOUND : RUN_DAMAGED;

  atomic_compare_exchange_strong (&self->states[run], &(guint8){ RUN_UNCHECKED }, state);
  return state == RUN_SOUND;
}

static inline gboolean
is_run_sound (Chunk *self, guint run)
{
  guint8 state = atomic_load_explicit (&self->states[run], memory_order_acquire);

  return G_LIKELY (state == RUN_SOUND) || (state == RUN_UNCHECKED && check_run (self, run));
}

/* Enough to skim it, at a tenth of the cost of checking each event's text and JSON. */
static guint32
measure_intact_run (Chunk *self, guint run)
{
  const guint32 *places = self->chunk.payload;
  guint last = get_run_end (self, run) - 1;
  guint64 size = atomic_load_explicit (&self->intact_sizes[run], memory_order_acquire);
  gboolean is_in_order = TRUE;

  if (size > 0)
    return (guint32) size;
  size = read_run (self, run, NULL);
  for (guint slot = run * SV_RUN_SIZE; slot < last; slot++)
    is_in_order &= places[slot] < places[slot + 1];
  if (!is_in_order || places[last] >= size || size > G_MAXUINT32)
    return 0;
  atomic_store_explicit (&self->intact_sizes[run], (guint32) size, memory_order_release);
  return (guint32) size;
}

static const char *
locate_payloads (SvPayloads *payloads, const guint32 *places, guint slot, guint *end, const char **limit)
{
  Chunk *self = (Chunk *) payloads;
  guint run = slot / SV_RUN_SIZE;
  guint32 size = 0;

  /* Also if a closer look has failed, so that the result does not depend on what other threads have read. */
  if (limit != NULL && atomic_load_explicit (&self->states[run], memory_order_acquire) != RUN_SOUND)
    size = measure_intact_run (self, run);
  *end = MIN (*end, get_run_end (self, run));
  if (size > 0)
    *limit = self->capture->bytes + self->runs[run] + size;
  return size > 0 || is_run_sound (self, run) ? self->capture->bytes + self->runs[run] + places[slot] : NULL;
}

static void
get_payload (SvPayloads *payloads, guint slot, guint32 place, SvEvent *event)
{
  Chunk *self = (Chunk *) payloads;
  guint run = slot / SV_RUN_SIZE;

  if (is_run_sound (self, run)) {
    const char *at = self->capture->bytes + self->runs[run] + place;
    guint64 fields = sv_varint_take (&at);

    sv_payload_take (at, fields, event);
  } else {
    /* Every reader asks, so that the report takes the place that it would have on one thread. */
    if (self->states[run] != RUN_REPORTED)
      sv_parallel_call_in_order (report_run, self, run);
    event->kind = SV_KIND_LOSS;
    event->from = event->to = sv_text ("the capture file");
    event->label = sv_text ("");
    event->contents = sv_text (DAMAGE);
  }
}

static gboolean
has_known_names (const SvTable *table, const SvEntry *entry)
{
  return (entry->event.kind == SV_KIND_LOSS ||
          MAX (entry->numbers.from, entry->numbers.to) < sv_names_get_count (table->actors)) &&
         entry->numbers.label <= sv_names_get_count (table->labels) &&
         entry->numbers.cat <= sv_names_get_count (table->cats) &&
         entry->numbers.source < sv_sources_get_count (table->sources);
}

static void
put_entry (SvChunk *chunk, guint slot, const SvEntry *entry, guint32 place)
{
  const SvEvent *event = &entry->event;

  sv_chunk_put_cells (
      chunk, slot,
      &(SvCells){ event->ts, entry->numbers, (guint8) event->detail, sv_event_get_traits (event) }, FALSE);
  chunk->payload[slot] = place;
}

static gboolean
put_in_columns (Chunk *self, guint slot, const SvEntry *entry, guint32 place)
{
  put_entry (&self->chunk, slot, entry, place);
  return has_known_names (self->capture->table, entry);
}

static void
find_runs (Chunk *self, guint64 offset)
{
  const SvCapture *capture = self->capture;
  SvFrame frame;

  self->runs = self->found_runs = g_new0 (guint64, SV_RUNS_PER_CHUNK);
  while (offset < self->end) {
    if (!sv_capture_read_header (capture, offset, &frame)) {
      if (!sv_capture_fetch (capture, offset, self->end - offset))
        return;
      offset += 1 + sv_frame_find (capture->bytes + offset + 1, self->end - offset - 1);
      continue;
    }
    if (frame.type == SV_FRAME_EVENTS && frame.first - self->first < self->count &&
        (frame.first - self->first) % SV_RUN_SIZE == 0)
      self->found_runs[(frame.first - self->first) / SV_RUN_SIZE] = offset;
    offset += sv_frame_get_span (&frame);
  }
}

/* The columns say nothing that the frames of events do not. */
static void
rebuild_columns (Chunk *self, guint64 offset)
{
  self->chunk = *get_memory (self);
  self->chunk.payloads = &self->payloads;
  find_runs (self, offset);
  for (guint run = 0; run * SV_RUN_SIZE < self->count; run++) {
    self->states[run] = read_run (self, run, put_in_columns) > 0 ? RUN_SOUND : RUN_DAMAGED;
    if (self->states[run] == RUN_SOUND)
      continue;
    report_run (self, run);
    for (guint slot = run * SV_RUN_SIZE; slot < get_run_end (self, run); slot++)
      put_entry (&self->chunk, slot,
                 &(SvEntry){ { slot > 0 ? self->chunk.ts[slot - 1] : 0, SV_CLOCK_NONE, SV_KIND_LOSS } }, 0);
  }
}

/* A spool has no columns, and may be larger than memory. */
static void
page_out_columns (Chunk *self)
{
  SvCapture *capture = self->capture;

  if (capture->pager == NULL && capture->page_folder != NULL)
    capture->pager = sv_pager_new (capture->page_folder);
  if (capture->pager != NULL)
    sv_chunk_page_out (self->memory, capture->pager, TRUE);
}

/* These loops have a fixed length and no branch, so that they become vector instructions. */
static gboolean
are_all_below (const Chunk *self, const guint32 *column, guint32 limit)
{
  guint32 is_beyond = 0;

  if (column == self->capture->zeros)
    return limit > 0;
  for (const guint32 *block = column; block < column + self->count; block += SV_BLOCK_SIZE)
    for (guint i = 0; i < SV_BLOCK_SIZE; i++)
      is_beyond |= block[i] >= limit;
  return !is_beyond;
}

static gboolean
are_columns_in_range (const Chunk *self)
{
  const SvTable *table = self->capture->table;
  const SvChunk *chunk = &self->chunk;
  guint32 n_actors = sv_names_get_count (table->actors);
  guint8 is_beyond = 0;

  for (gsize block = 0; block < self->count; block += SV_BLOCK_SIZE) {
    const guint8 *detail = chunk->detail + block, *traits = chunk->traits + block;

    for (guint i = 0; i < SV_BLOCK_SIZE; i++)
      is_beyond |=
          (detail[i] > SV_MAX_DETAIL) | ((traits[i] & SV_TRAIT_KIND_MASK) >= SV_N_KINDS) |
          ((traits[i] & SV_TRAIT_CLOCK_MASK << SV_TRAIT_CLOCK_SHIFT) > SV_CLOCK_NONE << SV_TRAIT_CLOCK_SHIFT);
  }
  for (guint slot = 0; n_actors == 0 && slot < self->count; slot++)
    is_beyond |= sv_chunk_get_kind (chunk, slot) != SV_KIND_LOSS;
  return !is_beyond && are_all_below (self, chunk->from, MAX (n_actors, 1)) &&
         are_all_below (self, chunk->to, MAX (n_actors, 1)) &&
         are_all_below (self, chunk->label, sv_names_get_count (table->labels) + 1) &&
         are_all_below (self, chunk->cat, sv_names_get_count (table->cats) + 1) &&
         are_all_below (self, chunk->source, sv_sources_get_count (table->sources));
}

/* Readers may look past the last event to the end of its block, so such a column is copied. */
static void
use_column (Chunk *self, gsize member, const char *cells, gsize size)
{
  if (self->count % SV_BLOCK_SIZE != 0)
    cells = memcpy (G_STRUCT_MEMBER (char *, get_memory (self), member), cells, size);
  G_STRUCT_MEMBER (const char *, &self->chunk, member) = cells;
}

static const char *
read_own_frame (const Chunk *self, guint64 offset, SvFrameType type, SvFrame *frame)
{
  const char *body = sv_capture_read_frame (self->capture, offset, type, frame);

  return body != NULL && frame->first == self->first && frame->count == self->count ? body : NULL;
}

static gboolean
map_columns (Chunk *self, guint64 offset)
{
  gsize used = (1 + sv_count_parts (self->count, SV_RUN_SIZE)) * sizeof (guint64);
  SvFrame frame;
  const char *body = read_own_frame (self, offset, SV_FRAME_COLUMNS, &frame);
  const guint64 *present = (gconstpointer) body;

  if (body == NULL || used > frame.size)
    return FALSE;
  self->runs = present + 1;
  for (guint i = 0; i < G_N_ELEMENTS (sv_saved_columns); i++) {
    gsize size = self->count * sv_saved_columns[i].width;

    G_STRUCT_MEMBER (gpointer, &self->chunk, sv_saved_columns[i].member) = self->capture->zeros;
    if (!(*present >> i & 1))
      continue;
    if (used + size > frame.size)
      return FALSE;
    use_column (self, sv_saved_columns[i].member, body + used, size);
    used += sv_frame_pad (size);
  }
  if (self->capture->is_own)
    memset ((gpointer) self->states, RUN_SOUND, sizeof self->states);
  return self->capture->is_own || are_columns_in_range (self);
}

static void
report_part (Chunk *self, const char *part, const char *outcome)
{
  sv_capture_report (self->capture, "the %s of events %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT " are %s",
                     part, self->first, self->first + self->count - 1, outcome);
}

/* FALSE if they are damaged. */
static gboolean
map_links (Chunk *self, guint64 offset)
{
  gsize size = self->count * sizeof (gint32);
  SvFrame frame;
  const char *body = read_own_frame (self, offset, SV_FRAME_LINKS, &frame);

  self->chunk.partner = self->chunk.parent = self->capture->zeros;
  if (body == NULL || frame.size != 2 * size)
    return offset == 0;
  use_column (self, offsetof (SvChunk, partner), body, size);
  use_column (self, offsetof (SvChunk, parent), body + size, size);
  self->chunk.unchecked_links = self->chunk.partner;
  return TRUE;
}

static Chunk *
chunk_new (SvCapture *capture, guint64 index)
{
  const SvSavedChunk *saved = &g_array_index (capture->chunks, SvSavedChunk, index);
  Chunk *self = g_new0 (Chunk, 1);

  self->payloads = (SvPayloads){ get_payload, locate_payloads };
  self->chunk.payloads = &self->payloads;
  self->capture = capture;
  self->first = index * SV_CHUNK_SIZE + 1;
  self->count = (guint) MIN (capture->table->n_events + 1 - self->first, SV_CHUNK_SIZE);
  self->start = saved->events;
  self->end = index + 1 < capture->chunks->len ? saved[1].events : capture->size;
  return self;
}

/* Its caller is cold, for the sake of the loops that get a chunk. GCC would pass that on, compile all this
 * for size, and use no vector instruction. */
__attribute__ ((hot, noinline)) static SvChunk *
load (SvCapture *capture, guint64 index)
{
  const SvSavedChunk *saved = &g_array_index (capture->chunks, SvSavedChunk, index);
  Chunk *self = chunk_new (capture, index);

  if (!map_columns (self, saved->columns)) {
    if (saved->columns != 0)
      report_part (self, "columns", "damaged, and were made anew from the events");
    rebuild_columns (self, saved->events);
    if (self->count == SV_CHUNK_SIZE)
      page_out_columns (self);
  }
  if (capture->index == NULL) {
    self->chunk.partner = get_memory (self)->partner;
    self->chunk.parent = get_memory (self)->parent;
  } else if (!map_links (self, saved->links)) {
    report_part (self, "links", "damaged, so those events are shown unpaired");
  }
  return &self->chunk;
}

SvChunk *
sv_capture_load_chunk (SvCapture *self, guint64 index)
{
  SvChunk **place = &self->table->chunks[index];

  g_rec_mutex_lock (&self->lock);
  if (*place == NULL)
    __atomic_store_n (place, load (self, index), __ATOMIC_RELEASE);
  g_rec_mutex_unlock (&self->lock);
  return *place;
}

gboolean
sv_capture_load_sound_chunk (SvCapture *self, guint64 index)
{
  const SvSavedChunk *saved = &g_array_index (self->chunks, SvSavedChunk, index);
  SvChunk **place = &self->table->chunks[index];
  gboolean is_sound;
  Chunk *chunk;

  if (__atomic_load_n (place, __ATOMIC_ACQUIRE) != NULL)
    return TRUE;
  chunk = chunk_new (self, index);
  is_sound = map_columns (chunk, saved->columns) && map_links (chunk, saved->links);
  g_rec_mutex_lock (&self->lock);
  if (is_sound && *place == NULL)
    __atomic_store_n (place, &chunk->chunk, __ATOMIC_RELEASE);
  else
    sv_capture_free_chunk (&chunk->chunk);
  g_rec_mutex_unlock (&self->lock);
  return is_sound;
}

void
sv_capture_free_chunk (SvChunk *chunk)
{
  Chunk *self = (Chunk *) chunk->payloads;

  g_clear_pointer (&self->memory, sv_chunk_free);
  g_free (self->found_runs);
  g_free (self);
}
