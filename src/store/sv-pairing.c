#include "sv-pairing.h"

#include "sv-queues.h"

/* Open calls and sends wait in queues, one for each way in which a later event may look for them. */
#define PREFETCH_DISTANCE 16

typedef enum {
  QUEUE_ID_IN_SOURCE,
  QUEUE_ID_IN_LATER_SOURCES, /* all but the first, so that a lone source needs one queue for an id */
  QUEUE_THREAD,
  QUEUE_MAILBOX,
} QueueType;

struct _SvPairing {
  SvTable *table;
  SvQueues *open;
  gboolean has_threads; /* a call has named one */
  gboolean has_calls;   /* until then no event has a parent to look for */
};

SvPairing *
sv_pairing_new (SvTable *table)
{
  SvPairing *self = g_new (SvPairing, 1);

  *self = (SvPairing){ table, sv_queues_new (table) };
  table->has_unique_ids = table->n_events == 0;
  return self;
}

void
sv_pairing_free (SvPairing *self)
{
  sv_queues_free (self->open);
  g_free (self);
}

/* What pairing reads of an event, which is much quicker to get than all of it. */
typedef struct {
  SvKind kind;
  guint32 source, from, to;
  SvEvent texts; /* only the id, parent, thread and contents */
} Keys;

static inline void
read_keys (const SvPairing *self, SvEventId id, Keys *keys)
{
  const SvChunk *chunk = sv_table_get_chunk (self->table, id);
  guint slot = sv_chunk_slot (id);

  keys->kind = sv_chunk_get_kind (chunk, slot);
  keys->source = chunk->source[slot];
  keys->from = chunk->from[slot];
  keys->to = chunk->to[slot];
  keys->texts.id = keys->texts.parent = keys->texts.thread = keys->texts.contents = (SvText){ 0 };
  sv_chunk_get_payload (chunk, slot, &keys->texts);
}

static inline void
prefetch_keys (const SvPairing *self, SvEventId id)
{
  const SvChunk *chunk = sv_table_get_chunk (self->table, id);
  guint slot = sv_chunk_slot (id);
  const char *payload =
      chunk->payloads->locate (chunk->payloads, chunk->payload, slot, &(guint){ slot + 1 }, NULL);

  __builtin_prefetch (payload);
}

/* @opener is SV_KIND_CALL or SV_KIND_SEND: each has queues of its own. @scope is a source or an actor. */
static inline guint64
name_queue (QueueType type, SvKind opener, guint64 scope, SvText name)
{
  return sv_text_hash (name, (scope << 8 | type << 4 | opener) << 24);
}

static inline guint64
name_callee (guint32 actor)
{
  guint64 name = ((guint64) actor + 1) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);

  return name ^ name >> 32;
}

static guint64
name_mailbox (const Keys *event)
{
  return name_queue (QUEUE_MAILBOX, SV_KIND_SEND, event->to, event->texts.contents);
}

static inline void
set_member (SvPairing *self, guint64 queue, SvEventId opener, gboolean is_open)
{
  if (is_open)
    sv_queues_add (self->open, queue, opener);
  else
    sv_queues_remove (self->open, queue, opener);
}

static inline void
set_event_open (SvPairing *self, SvEventId opener, const Keys *event, gboolean is_open)
{
  if (event->texts.id.data != NULL) {
    guint64 queue = name_queue (QUEUE_ID_IN_SOURCE, event->kind, event->source, event->texts.id);

    if (is_open && self->table->has_unique_ids && sv_queues_get_latest (self->open, queue) != SV_NO_EVENT)
      self->table->has_unique_ids = FALSE;
    set_member (self, queue, opener, is_open);
    if (event->source != 0)
      set_member (self, name_queue (QUEUE_ID_IN_LATER_SOURCES, event->kind, 0, event->texts.id), opener,
                  is_open);
  }
  if (event->kind == SV_KIND_CALL && event->texts.thread.data != NULL) {
    self->has_threads = TRUE;
    set_member (self, name_queue (QUEUE_THREAD, SV_KIND_CALL, event->source, event->texts.thread), opener,
                is_open);
  }
  set_member (self, event->kind == SV_KIND_CALL ? name_callee (event->to) : name_mailbox (event), opener,
              is_open);
}

static void
set_open (SvPairing *self, SvEventId opener, gboolean is_open)
{
  Keys event;

  read_keys (self, opener, &event);
  set_event_open (self, opener, &event, is_open);
}

static SvEventId
find_by_id (SvPairing *self, SvKind opener, guint32 source, SvText id)
{
  SvEventId first = sv_queues_get_latest (self->open, name_queue (QUEUE_ID_IN_SOURCE, opener, source, id)),
            later;

  if (first != SV_NO_EVENT)
    return first;
  first = sv_queues_get_latest (self->open, name_queue (QUEUE_ID_IN_SOURCE, opener, 0, id));
  later = sv_queues_get_latest (self->open, name_queue (QUEUE_ID_IN_LATER_SOURCES, opener, 0, id));
  if (first == SV_NO_EVENT || later == SV_NO_EVENT)
    return MAX (first, later);
  return sv_time_key_is_before (sv_table_get_time_key (self->table, first),
                                sv_table_get_time_key (self->table, later))
             ? later
             : first;
}

static SvEventId
find_innermost_call (SvPairing *self, const Keys *event)
{
  SvEventId found = SV_NO_EVENT;

  if (event->texts.thread.data != NULL)
    found = sv_queues_get_latest (
        self->open, name_queue (QUEUE_THREAD, SV_KIND_CALL, event->source, event->texts.thread));
  if (found == SV_NO_EVENT)
    found = sv_queues_get_latest (self->open,
                                  name_callee (event->kind == SV_KIND_RECEIVE ? event->to : event->from));
  return found;
}

static SvEventId
find_opener (SvPairing *self, const Keys *event)
{
  SvKind opener = event->kind == SV_KIND_RECEIVE ? SV_KIND_SEND : SV_KIND_CALL;

  if (event->texts.id.data != NULL)
    return find_by_id (self, opener, event->source, event->texts.id);
  return opener == SV_KIND_SEND ? sv_queues_get_oldest (self->open, name_mailbox (event))
                                : find_innermost_call (self, event);
}

static SvEventId
find_parent (SvPairing *self, const Keys *event)
{
  SvEventId found;

  if (event->texts.parent.data == NULL)
    return sv_kind_ends_call (event->kind) || event->kind == SV_KIND_LOSS || !self->has_calls
               ? SV_NO_EVENT
               : find_innermost_call (self, event);
  found = find_by_id (self, SV_KIND_CALL, event->source, event->texts.parent);
  return found != SV_NO_EVENT ? found : find_by_id (self, SV_KIND_SEND, event->source, event->texts.parent);
}

static gboolean
opens (SvKind kind)
{
  return kind == SV_KIND_CALL || kind == SV_KIND_SEND;
}

static gboolean
closes (SvKind kind)
{
  return sv_kind_ends_call (kind) || kind == SV_KIND_RECEIVE;
}

static gboolean
takes_part (const SvPairing *self, SvEventId id)
{
  guint8 traits = sv_table_get_chunk (self->table, id)->traits[sv_chunk_slot (id)];
  SvKind kind = traits & SV_TRAIT_KIND_MASK;

  return self->has_calls || opens (kind) || closes (kind) || (traits & SV_TRAIT_NAMES_PARENT);
}

/* A return with an id mostly tells all the queues of its call, whose payload then need not be read again. */
static void
close_opener (SvPairing *self, SvEventId opener, Keys *closer)
{
  const SvChunk *chunk = sv_table_get_chunk (self->table, opener);

  if (closer->kind == SV_KIND_RECEIVE || closer->texts.id.data == NULL || self->has_threads) {
    set_open (self, opener, FALSE);
    return;
  }
  closer->kind = SV_KIND_CALL;
  closer->source = chunk->source[sv_chunk_slot (opener)];
  closer->to = chunk->to[sv_chunk_slot (opener)];
  closer->texts.thread = (SvText){ 0 };
  set_event_open (self, opener, closer, FALSE);
}

static void
apply (SvPairing *self, SvEventId id)
{
  Keys event;

  read_keys (self, id, &event);
  sv_table_set_link (self->table, id, SV_LINK_PARENT, find_parent (self, &event));
  if (opens (event.kind)) {
    set_event_open (self, id, &event, TRUE);
  } else if (closes (event.kind)) {
    SvEventId opener = find_opener (self, &event);

    sv_table_set_link (self->table, id, SV_LINK_PARTNER, opener);
    if (opener != SV_NO_EVENT) {
      sv_table_set_link (self->table, opener, SV_LINK_PARTNER, id);
      close_opener (self, opener, &event);
    }
  }
}

/* Takes back apply() in the queues only. Links keep their values until they have new ones, so that a
 * window that is drawing meanwhile does not flicker. */
static void
undo (SvPairing *self, SvEventId id, GArray *reopened)
{
  SvEventId partner = sv_table_get_link (self->table, id, SV_LINK_PARTNER);

  if (opens (sv_table_get_kind (self->table, id))) {
    set_open (self, id, FALSE);
  } else if (partner != SV_NO_EVENT) {
    set_open (self, partner, TRUE);
    g_array_append_val (reopened, partner);
  }
}

static gboolean
find_earliest_new (SvPairing *self, SvEventId first_new, SvTimeKey *earliest)
{
  const SvTable *table = self->table;

  if (!self->has_calls && sv_table_has_only_messages (table, first_new, table->n_events))
    return FALSE;
  for (SvEventId id = first_new; id <= table->n_events && !self->has_calls; id++)
    self->has_calls = sv_table_get_kind (table, id) == SV_KIND_CALL;
  *earliest = (SvTimeKey){ 0, SV_NO_EVENT };
  for (SvEventId id = first_new; id <= table->n_events; id++)
    if (takes_part (self, id) && (earliest->id == SV_NO_EVENT || sv_table_get_ts (table, id) < earliest->ts))
      *earliest = sv_table_get_time_key (table, id);
  return earliest->id != SV_NO_EVENT;
}

/* Winds back to the earliest new event and plays forward from there: the cost follows how late it is. */
void
sv_pairing_update (SvPairing *self, const GArray *order, SvEventId first_new)
{
  g_autoptr (GArray) reopened = NULL;
  SvTable *table = self->table;
  SvTimeKey earliest;
  SvPlace start;

  if (!find_earliest_new (self, first_new, &earliest))
    return;
  start = sv_order_find (order, table, earliest);
  reopened = g_array_new (FALSE, FALSE, sizeof (SvEventId));

  for (guint b = order->len; b-- > start.block;) {
    const SvBlock *block = &g_array_index (order, SvBlock, b);

    for (guint i = block->count; i-- > (b == start.block ? start.offset : 0);)
      if (sv_block_get (block, i) < first_new && takes_part (self, sv_block_get (block, i)))
        undo (self, sv_block_get (block, i), reopened);
  }
  for (guint b = start.block; b < order->len; b++) {
    const SvBlock *block = &g_array_index (order, SvBlock, b);

    for (guint i = b == start.block ? start.offset : 0; i < block->count; i++) {
      if (i + PREFETCH_DISTANCE < block->count)
        prefetch_keys (self, sv_block_get (block, i + PREFETCH_DISTANCE));
      if (takes_part (self, sv_block_get (block, i)))
        apply (self, sv_block_get (block, i));
    }
  }
  for (guint i = 0; i < reopened->len; i++) {
    SvEventId opener = g_array_index (reopened, SvEventId, i);
    SvEventId closer = sv_table_get_link (table, opener, SV_LINK_PARTNER);

    if (closer != SV_NO_EVENT && sv_table_get_link (table, closer, SV_LINK_PARTNER) != opener)
      sv_table_set_link (table, opener, SV_LINK_PARTNER, SV_NO_EVENT);
  }
}
