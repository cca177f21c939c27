#include "sv-pairing.h"

#include "sv-queues.h"

/* Open calls and sends wait in queues, one for each way in which a later event may look for them. */
typedef enum {
  QUEUE_ID_IN_SOURCE,
  QUEUE_ID,
  QUEUE_THREAD,
  QUEUE_CALLEE,
  QUEUE_MAILBOX,
} QueueType;

#define MAX_QUEUES 4

struct _SvPairing {
  SvTable *table;
  SvQueues *open;
  gboolean has_calls; /* until then no event has a parent to look for */
};

SvPairing *
sv_pairing_new (SvTable *table)
{
  SvPairing *self = g_new (SvPairing, 1);

  *self = (SvPairing){ table, sv_queues_new (table) };
  return self;
}

void
sv_pairing_free (SvPairing *self)
{
  sv_queues_free (self->open);
  g_free (self);
}

/* @opener is SV_KIND_CALL or SV_KIND_SEND: each has queues of its own. */
static guint64
name_queue (QueueType type, SvKind opener, const SvSource *source, SvText name)
{
  guint64 scope = source != NULL ? source->number : 0;

  return sv_text_hash (name, (scope << 8 | type << 4 | opener) << 24);
}

static guint64
name_mailbox (const SvEvent *event)
{
  return sv_text_hash (event->contents, name_queue (QUEUE_MAILBOX, SV_KIND_SEND, NULL, event->to));
}

static guint
list_queues (const SvEvent *event, guint64 queues[MAX_QUEUES])
{
  guint count = 0;

  if (event->id.data != NULL) {
    queues[count++] = name_queue (QUEUE_ID_IN_SOURCE, event->kind, event->source, event->id);
    queues[count++] = name_queue (QUEUE_ID, event->kind, NULL, event->id);
  }
  if (event->kind == SV_KIND_SEND) {
    queues[count++] = name_mailbox (event);
    return count;
  }
  if (event->thread.data != NULL)
    queues[count++] = name_queue (QUEUE_THREAD, SV_KIND_CALL, event->source, event->thread);
  queues[count++] = name_queue (QUEUE_CALLEE, SV_KIND_CALL, NULL, event->to);
  return count;
}

static void
set_event_open (SvPairing *self, SvEventId opener, const SvEvent *event, gboolean is_open)
{
  guint64 queues[MAX_QUEUES];

  for (guint i = list_queues (event, queues); i-- > 0;) {
    if (is_open)
      sv_queues_add (self->open, queues[i], opener);
    else
      sv_queues_remove (self->open, queues[i], opener);
  }
}

static void
set_open (SvPairing *self, SvEventId opener, gboolean is_open)
{
  SvEvent event;

  sv_table_get_event (self->table, opener, &event);
  set_event_open (self, opener, &event, is_open);
}

static SvEventId
find_by_id (SvPairing *self, SvKind opener, const SvSource *source, SvText id)
{
  SvEventId found = sv_queues_get_latest (self->open, name_queue (QUEUE_ID_IN_SOURCE, opener, source, id));

  return found != SV_NO_EVENT ? found
                              : sv_queues_get_latest (self->open, name_queue (QUEUE_ID, opener, NULL, id));
}

static SvEventId
find_innermost_call (SvPairing *self, const SvEvent *event)
{
  SvText actor = event->kind == SV_KIND_RECEIVE ? event->to : event->from;
  SvEventId found = SV_NO_EVENT;

  if (event->thread.data != NULL)
    found = sv_queues_get_latest (self->open,
                                  name_queue (QUEUE_THREAD, SV_KIND_CALL, event->source, event->thread));
  if (found == SV_NO_EVENT)
    found = sv_queues_get_latest (self->open, name_queue (QUEUE_CALLEE, SV_KIND_CALL, NULL, actor));
  return found;
}

static SvEventId
find_opener (SvPairing *self, const SvEvent *event)
{
  SvKind opener = event->kind == SV_KIND_RECEIVE ? SV_KIND_SEND : SV_KIND_CALL;

  if (event->id.data != NULL)
    return find_by_id (self, opener, event->source, event->id);
  return opener == SV_KIND_SEND ? sv_queues_get_oldest (self->open, name_mailbox (event))
                                : find_innermost_call (self, event);
}

static SvEventId
find_parent (SvPairing *self, const SvEvent *event)
{
  SvEventId found;

  if (event->parent.data == NULL)
    return sv_kind_ends_call (event->kind) || event->kind == SV_KIND_LOSS || !self->has_calls
               ? SV_NO_EVENT
               : find_innermost_call (self, event);
  found = find_by_id (self, SV_KIND_CALL, event->source, event->parent);
  return found != SV_NO_EVENT ? found : find_by_id (self, SV_KIND_SEND, event->source, event->parent);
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

static void
apply (SvPairing *self, SvEventId id)
{
  SvEvent event;

  sv_table_get_event (self->table, id, &event);
  sv_table_set_link (self->table, id, SV_LINK_PARENT, find_parent (self, &event));
  if (opens (event.kind)) {
    set_event_open (self, id, &event, TRUE);
  } else if (closes (event.kind)) {
    SvEventId opener = find_opener (self, &event);

    sv_table_set_link (self->table, id, SV_LINK_PARTNER, opener);
    if (opener != SV_NO_EVENT) {
      sv_table_set_link (self->table, opener, SV_LINK_PARTNER, id);
      set_open (self, opener, FALSE);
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

    for (guint i = b == start.block ? start.offset : 0; i < block->count; i++)
      if (takes_part (self, sv_block_get (block, i)))
        apply (self, sv_block_get (block, i));
  }
  for (guint i = 0; i < reopened->len; i++) {
    SvEventId opener = g_array_index (reopened, SvEventId, i);
    SvEventId closer = sv_table_get_link (table, opener, SV_LINK_PARTNER);

    if (closer != SV_NO_EVENT && sv_table_get_link (table, closer, SV_LINK_PARTNER) != opener)
      sv_table_set_link (table, opener, SV_LINK_PARTNER, SV_NO_EVENT);
  }
}
