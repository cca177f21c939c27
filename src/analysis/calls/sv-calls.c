#include "sv-calls.h"

#include "sv-event-cursor.h"
#include "sv-large-arrays.h"

#define FETCHED_AHEAD 256

static guint32
count_calls (const SvSnapshot *snapshot, GCancellable *cancellable)
{
  guint64 n_events = sv_snapshot_get_n_events (snapshot), count = 0;

  for (SvEventId first = 1; first <= n_events && !g_cancellable_is_cancelled (cancellable);
       first += SV_CHUNK_SIZE) {
    const SvChunk *chunk = sv_table_get_chunk (sv_snapshot_get_table (snapshot), first);
    guint n_slots = (guint) MIN (n_events + 1 - first, SV_CHUNK_SIZE), n_calls = 0;

    for (guint slot = 0; slot < n_slots; slot++)
      n_calls += sv_chunk_get_kind (chunk, slot) == SV_KIND_CALL;
    count += n_calls;
  }
  return (guint32) MIN (count, G_MAXUINT32 - 2);
}

static inline guint64
keep_if (guint64 value, gboolean condition)
{
  return value & -(guint64) condition;
}

/* A link only ever leads to an earlier event, whose call is known by now. So there are no cycles, and a
 * parent that is a send leads on to the call that sent it.
 *
 * Calls and returns come in no predictable order, so nothing here branches on them: any other event writes to
 * the call after the last, and to the root's exit. */
static void
add_events (SvCalls *self, const SvSnapshot *snapshot, guint32 capacity, GCancellable *cancellable)
{
  const SvTable *table = self->table;
  guint64 n_events = sv_snapshot_get_n_events (snapshot);
  guint32 *call_of = self->call_of, count = 0;
  SvCall *calls = self->calls;
  SvEventCursor cursor = { snapshot, cancellable };

  for (SvEventId id; (id = sv_event_cursor_next (&cursor)) != SV_NO_EVENT;) {
    SvKind kind = sv_table_get_kind (table, id);
    SvEventId partner = sv_table_get_link (table, id, SV_LINK_PARTNER);
    SvEventId parent = sv_table_get_link (table, id, SV_LINK_PARENT);
    guint32 ended = call_of[keep_if (partner, sv_kind_ends_call (kind) & (partner <= n_events))];
    guint32 around = call_of[keep_if (parent, parent <= n_events)];
    gboolean is_new = (kind == SV_KIND_CALL) & (count < capacity);

    calls[count + 1] = (SvCall){ id, .parent = around, .depth = calls[around].depth + 1 };
    calls[ended].exit = id;
    count += is_new;
    call_of[id] =
        (guint32) (keep_if (count, is_new) | ended | keep_if (around, !is_new & (ended == SV_NO_CALL)));
  }
  calls[SV_NO_CALL].exit = SV_NO_EVENT;
  self->count = count;
}

void
sv_calls_link_children (SvCall *calls, guint32 count)
{
  for (guint32 call = count; call > 0; call--) {
    __builtin_prefetch (&calls[call - MIN (call, FETCHED_AHEAD)], 1);
    calls[call].next_sibling = calls[calls[call].parent].first_child;
    calls[calls[call].parent].first_child = call;
  }
}

SvCalls *
sv_calls_new (const SvSnapshot *snapshot, GCancellable *cancellable)
{
  g_autoptr (SvCalls) self = g_new0 (SvCalls, 1);
  guint32 capacity = count_calls (snapshot, cancellable);

  self->calls = sv_new_large (SvCall, (gsize) capacity + 2);
  self->table = sv_snapshot_get_table (snapshot);
  self->call_of = sv_new_large (guint32, sv_snapshot_get_n_events (snapshot) + 1);
  if (capacity > 0)
    add_events (self, snapshot, capacity, cancellable);
  sv_calls_link_children (self->calls, self->count);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
sv_calls_free (SvCalls *self)
{
  sv_free_large (self->calls);
  sv_free_large (self->call_of);
  g_free (self);
}
