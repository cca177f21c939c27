#include "sv-calls.h"

#include "sv-large.h"
#include "sv-walk.h"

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
  return (guint32) MIN (count, G_MAXUINT32 - 1);
}

/* A link only ever leads to an earlier event, whose call is known by now. So there are no cycles, and a
 * parent that is a send leads on to the call that sent it. */
static guint32
follow (const SvCalls *self, const SvSnapshot *snapshot, SvEventId id, SvLink link)
{
  return self->call_of[sv_snapshot_get_link (snapshot, id, link)];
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
  SvCall *calls = self->calls = sv_new_large (SvCall, (gsize) capacity + 1);
  SvWalk walk = { snapshot, cancellable };

  self->table = sv_snapshot_get_table (snapshot);
  self->call_of = sv_new_large (guint32, sv_snapshot_get_n_events (snapshot) + 1);
  for (SvEventId id; capacity > 0 && (id = sv_walk_next (&walk)) != SV_NO_EVENT;) {
    SvKind kind = sv_table_get_kind (self->table, id);
    guint32 call = sv_kind_ends_call (kind) ? follow (self, snapshot, id, SV_LINK_PARTNER) : SV_NO_CALL;

    if (call != SV_NO_CALL)
      calls[call].exit = id;
    else
      call = follow (self, snapshot, id, SV_LINK_PARENT);
    if (kind == SV_KIND_CALL && self->count < capacity) {
      calls[++self->count] = (SvCall){ id, .parent = call, .depth = calls[call].depth + 1 };
      call = self->count;
    }
    self->call_of[id] = call;
  }
  sv_calls_link_children (calls, self->count);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
sv_calls_free (SvCalls *self)
{
  g_free (self->calls);
  g_free (self->call_of);
  g_free (self);
}
