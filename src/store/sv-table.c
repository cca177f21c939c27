#include "sv-table.h"

#include "sv-memory.h"
#include "sv-payload.h"

#include <sys/mman.h>

SvTable *
sv_table_new (SvSources *sources)
{
  static _Atomic guint n_lines;
  SvTable *self = g_atomic_rc_box_new0 (SvTable);

  /* At full size from the start, so that they never move. Untouched pages cost nothing, but calloc() may
   * touch them all. */
  self->chunks = sv_map_memory (SV_TABLE_CHUNKS_SIZE, 0);
  self->events_by_actor = sv_map_memory (SV_TABLE_COUNTS_SIZE, 0);
  self->actors = sv_names_new (SV_MAX_ACTORS);
  self->labels = sv_names_new (SV_TABLE_MAX_WORDS);
  self->cats = sv_names_new (SV_TABLE_MAX_WORDS);
  self->sources = sources;
  self->lease = sv_sources_lease (sources);
  self->lenders = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  self->line = ++n_lines;
  return self;
}

SvTable *
sv_table_ref (SvTable *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
table_clear (gpointer data)
{
  SvTable *self = data;

  if (self->base != NULL) {
    self->clear_overlay (self);
    return;
  }

  if (self->capture != NULL)
    self->free_capture (self->capture);
  else
    for (guint64 i = 0; i * SV_CHUNK_SIZE < self->n_events; i++)
      sv_chunk_free (self->chunks[i]);
  g_clear_pointer (&self->identities, self->free_identities);
  g_clear_pointer (&self->path_cache, self->free_path_cache);
  g_ptr_array_unref (self->lenders);
  munmap (self->chunks, SV_TABLE_CHUNKS_SIZE);
  munmap ((gpointer) self->events_by_actor, SV_TABLE_COUNTS_SIZE);
  sv_names_free (self->actors);
  sv_names_free (self->labels);
  sv_names_free (self->cats);
  sv_source_lease_free (self->lease);
}

void
sv_table_unref (SvTable *self)
{
  g_atomic_rc_box_release_full (self, table_clear);
}

guint32
sv_table_intern_word (SvNames *names, SvText text)
{
  G_STATIC_ASSERT (SV_NO_NAME + 1 == 0);
  return text.data != NULL && text.len <= SV_TABLE_MAX_WORD_SIZE ? sv_names_intern (names, text) + 1 : 0;
}

/* There is one writer, so this needs no locked instruction. */
static inline void
add_to_count (_Atomic guint64 *count, guint n_events)
{
  atomic_store_explicit (count, atomic_load_explicit (count, memory_order_relaxed) + n_events,
                         memory_order_relaxed);
}

static inline void
count_event (_Atomic guint64 *events_by_actor, const SvCells *cells)
{
  guint32 from = cells->numbers.from, to = cells->numbers.to;

  if ((cells->traits & SV_TRAIT_KIND_MASK) != SV_KIND_LOSS) {
    add_to_count (&events_by_actor[from], 1);
    add_to_count (&events_by_actor[to], to != from);
  }
}

G_GNUC_NO_INLINE static void
add_chunk (SvTable *self)
{
  SvChunk **chunk = &self->chunks[self->n_events / SV_CHUNK_SIZE];

  *chunk = sv_chunk_new (self->n_events > 0);
  if (self->n_events > 0)
    sv_chunk_expect_like (*chunk, chunk[-1]);
}

static inline SvChunk *
get_open_chunk (SvTable *self)
{
  if (self->n_events % SV_CHUNK_SIZE == 0)
    add_chunk (self);
  return self->chunks[self->n_events / SV_CHUNK_SIZE];
}

const char *
sv_table_append (SvTable *self, const SvEvent *event)
{
  SvEntryNumbers numbers = { .source = event->source->number };
  guint slot = self->n_events % SV_CHUNK_SIZE, in_columns = 0;
  SvChunk *chunk;
  SvCells cells;

  if (self->n_events == SV_TABLE_MAX_EVENTS)
    return "the store is full";
  if (event->kind != SV_KIND_LOSS) {
    numbers.from = sv_names_intern (self->actors, event->from);
    numbers.to =
        numbers.from == SV_NO_NAME || (event->to.data == event->from.data && event->to.len == event->from.len)
            ? numbers.from
            : sv_names_intern (self->actors, event->to);
    if (numbers.to == SV_NO_NAME)
      return "there are already 1,000,000 actors";
    in_columns = SV_PAYLOAD_HAS_ACTORS;
  }
  if ((numbers.label = sv_table_intern_word (self->labels, event->label)) != 0)
    in_columns |= SV_PAYLOAD_HAS_LABEL;
  if ((numbers.cat = sv_table_intern_word (self->cats, event->cat)) != 0)
    in_columns |= SV_PAYLOAD_HAS_CAT;

  cells = (SvCells){ event->ts, numbers, (guint8) event->detail, sv_event_get_traits (event) };
  chunk = get_open_chunk (self);
  sv_chunk_put_payload (chunk, slot, event, in_columns);
  sv_chunk_put_cells (chunk, slot, &cells, TRUE);
  count_event (self->events_by_actor, &cells);
  self->n_events++;
  return NULL;
}

guint
sv_table_borrow (SvTable *self, const SvWrittenEvent *events, gsize count, const char *mapped, guint64 offset)
{
  _Atomic guint64 *events_by_actor = self->events_by_actor;
  guint slot = self->n_events % SV_CHUNK_SIZE;
  guint n_taken = sv_chunk_borrow (get_open_chunk (self), slot, events,
                                   (guint) MIN (count, SV_CHUNK_SIZE - slot), mapped, offset);

  for (guint i = 0; i < n_taken; i++)
    count_event (events_by_actor, &events[i].cells);
  self->n_events += n_taken;
  return n_taken;
}

guint64
sv_table_count_room (const SvTable *self)
{
  return MIN (SV_TABLE_MAX_EVENTS - self->n_events, (SV_MAX_ACTORS - sv_names_get_count (self->actors)) / 2);
}

void
sv_table_get_event (const SvTable *self, SvEventId id, SvEvent *event)
{
  const SvChunk *chunk = sv_table_get_chunk (self, id);
  guint slot = sv_chunk_slot (id);

  *event = (SvEvent){
    .ts = chunk->ts[slot],
    .clock = sv_chunk_get_clock (chunk, slot),
    .kind = sv_chunk_get_kind (chunk, slot),
    .detail = chunk->detail[slot],
    .source = sv_sources_get (self->sources, chunk->source[slot]),
  };
  /* First, so that an overlay's label wins. */
  sv_chunk_get_payload (chunk, slot, event);
  if (event->kind != SV_KIND_LOSS) {
    event->from = sv_names_get (self->actors, chunk->from[slot]);
    event->to = sv_names_get (self->actors, chunk->to[slot]);
  }
  if (chunk->label[slot] != 0)
    event->label = sv_names_get (self->labels, chunk->label[slot] - 1);
  if (chunk->cat[slot] != 0)
    event->cat = sv_names_get (self->cats, chunk->cat[slot] - 1);
}

static gboolean
opens_before (const SvTable *self, SvEventId opener, SvEventId id)
{
  SvKind kind = sv_table_get_kind (self, opener);

  return (kind == SV_KIND_CALL || kind == SV_KIND_SEND) &&
         sv_time_key_is_before (sv_table_get_time_key (self, opener), sv_table_get_time_key (self, id));
}

static gboolean
closes (const SvTable *self, SvEventId closer, SvEventId opener)
{
  SvKind kind = sv_table_get_kind (self, closer);

  return opens_before (self, opener, closer) &&
         (sv_table_get_kind (self, opener) == SV_KIND_CALL ? sv_kind_ends_call (kind)
                                                           : kind == SV_KIND_RECEIVE);
}

G_GNUC_NO_INLINE gboolean
sv_table_is_link_plausible (const SvTable *self, SvEventId id, SvLink link, SvEventId target)
{
  if (target - 1 >= self->n_events)
    return FALSE;
  if (link == SV_LINK_PARENT)
    return opens_before (self, target, id) ||
           (sv_table_get_kind (self, target) == SV_KIND_EXIT &&
            sv_time_key_is_before (sv_table_get_time_key (self, target), sv_table_get_time_key (self, id)));
  return sv_chunk_follow_link (sv_table_get_chunk (self, target), target, link) == id &&
         (closes (self, id, target) || closes (self, target, id));
}

G_GNUC_NO_INLINE SvChunk *
sv_table_load_chunk (const SvTable *self, guint64 index)
{
  return self->load_chunk (self->capture, index);
}

void
sv_table_set_link (SvTable *self, SvEventId id, SvLink link, SvEventId target)
{
  _Atomic gint32 *cell = sv_chunk_get_link_cell (sv_table_get_chunk (self, id), id, link);
  gint64 distance = target == SV_NO_EVENT ? 0 : (gint64) target - (gint64) id;

  if (ABS (distance) > G_MAXINT32)
    distance = 0;
  if (atomic_load_explicit (cell, memory_order_relaxed) != distance)
    atomic_store_explicit (cell, (gint32) distance, memory_order_relaxed);
}

gboolean
sv_table_has_only_messages (const SvTable *self, SvEventId first, SvEventId last)
{
  guint8 seen = 0;

  G_STATIC_ASSERT (SV_KIND_MESSAGE == 0);
  for (guint count; first <= last && (seen & (SV_TRAIT_KIND_MASK | SV_TRAIT_NAMES_PARENT)) == 0;
       first += count) {
    const guint8 *traits = sv_table_get_chunk (self, first)->traits + sv_chunk_slot (first);

    count = (guint) MIN (last + 1 - first, SV_CHUNK_SIZE - sv_chunk_slot (first));
    for (guint i = 0; i < count; i++)
      seen |= traits[i];
  }
  return (seen & (SV_TRAIT_KIND_MASK | SV_TRAIT_NAMES_PARENT)) == 0;
}
