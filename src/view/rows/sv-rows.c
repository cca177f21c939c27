#include "sv-rows.h"

#include "sv-one-row-calls.h"
#include "sv-projection.h"
#include "sv-time.h"

struct _SvRows {
  SvViewSpec *spec;
  SvProjection *projection;
  SvSnapshot *snapshot;
  SvRowSet *passing;
  SvFolding *folding;
  SvOneRowCalls *one_row_calls;
  SvFamilies *families;
  SvConversations *conversations;
  SvLanes *lanes;
  SvOpenCalls *open_calls;
  SvLifetimes *lifetimes;
  guint8 *is_listed;
  guint8 *wants_lane; /* for each actor: it is listed, and an event of it passes */
  char *problem;
};

gboolean
sv_rows_share_events (const SvRows *self, const SvRows *other)
{
  return sv_snapshot_get_table (sv_snapshot_get_recorded (self->snapshot)) ==
         sv_snapshot_get_table (sv_snapshot_get_recorded (other->snapshot));
}

gboolean
sv_rows_continues (const SvRows *self, const SvRows *earlier)
{
  return earlier != NULL && sv_rows_share_events (self, earlier) &&
         sv_snapshot_get_n_events (earlier->snapshot) <= sv_snapshot_get_n_events (self->snapshot) &&
         sv_view_spec_has_same_rows (earlier->spec, self->spec);
}

static gboolean
reads_alike (const SvRows *self, const SvRows *earlier)
{
  return sv_rows_continues (self, earlier) &&
         (!sv_row_filter_reads_titles (self->spec) ||
          (sv_snapshot_count_title_changes (earlier->snapshot) ==
               sv_snapshot_count_title_changes (self->snapshot) &&
           sv_families_mask_alike (self->families, earlier->families))) &&
         sv_snapshot_get_table (earlier->snapshot) == sv_snapshot_get_table (self->snapshot);
}

gboolean
sv_rows_only_adds (const SvRows *self, const SvRows *earlier)
{
  return reads_alike (self, earlier) &&
         (sv_row_filter_is_final (self->spec) ||
          sv_snapshot_get_n_events (earlier->snapshot) == sv_snapshot_get_n_events (self->snapshot));
}

/* A capture file opens with no pass over its events, unless a filter needs one. */
static gboolean
take_whole_capture (SvRows *self)
{
  guint32 n_actors = sv_snapshot_get_n_actors (self->snapshot);
  g_autoptr (SvViewSpec) unfiltered = NULL;

  if (sv_snapshot_get_index (self->snapshot) == NULL)
    return FALSE;
  sv_view_spec_clear_filters (unfiltered = sv_view_spec_copy (self->spec));
  if (!sv_view_spec_has_same_rows (self->spec, unfiltered))
    return FALSE;
  self->passing = sv_row_set_new_whole (self->snapshot, self->spec->order);
  self->is_listed = memset (g_malloc (n_actors + 1), TRUE, n_actors + 1);
  self->wants_lane = g_new0 (guint8, n_actors + 1);
  for (guint32 actor = 0; actor < n_actors; actor++)
    self->wants_lane[actor] = sv_snapshot_count_actor_events (self->snapshot, actor) > 0;
  return TRUE;
}

/* Going from one conversation to the next finds them only once. */
static gboolean
find_conversations (SvRows *self, SvConversations *previous, GCancellable *cancellable)
{
  if (!sv_row_filter_needs_conversations (self->spec))
    return TRUE;
  self->conversations = previous != NULL && previous->snapshot == self->snapshot
                            ? sv_conversations_ref (previous)
                            : sv_conversations_new (self->snapshot, cancellable);
  return self->conversations != NULL;
}

static gboolean
sift (SvRows *self, const SvRows *previous, GCancellable *cancellable)
{
  g_autoptr (SvRowFilter) row_filter = NULL;

  if (take_whole_capture (self))
    return TRUE;
  self->wants_lane = g_new0 (guint8, sv_snapshot_get_n_actors (self->snapshot) + 1);
  if (previous != NULL)
    memcpy (self->wants_lane, previous->wants_lane, sv_snapshot_get_n_actors (previous->snapshot));
  row_filter = sv_row_filter_new (self->snapshot, self->spec, sv_projection_get_withdrawn (self->projection),
                                  self->conversations, self->wants_lane, cancellable);
  self->passing = sv_row_filter_apply (row_filter, previous != NULL ? previous->passing : NULL);
  self->is_listed = sv_row_filter_list_actors (row_filter);
  if (self->problem == NULL)
    self->problem = sv_row_filter_describe_problem (row_filter);
  if (self->problem == NULL && previous != NULL)
    self->problem = g_strdup (previous->problem);
  /* A match that is broken off spoils the block that it was in. */
  return self->passing != NULL && !g_cancellable_is_cancelled (cancellable);
}

SvRows *
sv_rows_new (SvSnapshot *snapshot, const SvViewSpec *spec, const SvRows *previous, GCancellable *cancellable)
{
  g_autoptr (SvRows) self = g_atomic_rc_box_new0 (SvRows);
  const SvRows none = { 0 }, *before = previous != NULL ? previous : &none;

  self->spec = sv_view_spec_copy (spec);
  self->projection =
      sv_projection_new (sv_snapshot_get_recorded (snapshot), self->spec, before->projection, cancellable);
  if (self->projection == NULL)
    return NULL;
  self->snapshot = sv_projection_get_snapshot (self->projection);
  self->problem = g_strdup (sv_projection_get_problem (self->projection));
  self->families = sv_families_new (self->snapshot, before->families);
  if ((self->open_calls = sv_open_calls_new (self->snapshot, spec->order, before->open_calls, cancellable)) ==
          NULL ||
      (self->lifetimes = sv_lifetimes_new (self->snapshot, spec->order, before->lifetimes, cancellable)) ==
          NULL ||
      !find_conversations (self, before->conversations, cancellable) ||
      !sift (self, sv_rows_only_adds (self, previous) ? previous : NULL, cancellable) ||
      (self->folding = sv_folding_new (self->snapshot, self->spec, self->passing,
                                       reads_alike (self, previous) ? before->folding : NULL, cancellable)) ==
          NULL ||
      (self->one_row_calls = sv_one_row_calls_new (
           self->snapshot, spec->order, sv_rows_get_set (self),
           reads_alike (self, previous) ? before->one_row_calls : NULL, cancellable)) == NULL)
    return NULL;
  self->lanes = sv_lanes_new (self->snapshot, self->families, self->spec, self->wants_lane, self->passing);
  return g_steal_pointer (&self);
}

SvRows *
sv_rows_new_in_arrival_order (const SvRows *self, GCancellable *cancellable)
{
  g_autoptr (SvViewSpec) spec = sv_view_spec_copy (self->spec);

  spec->order = SV_ORDER_ARRIVAL;
  spec->fold = FALSE;
  g_array_set_size (spec->folded_calls, 0);
  return sv_rows_new (self->snapshot, spec, self, cancellable);
}

SvRows *
sv_rows_ref (SvRows *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
rows_clear (gpointer data)
{
  SvRows *self = data;

  g_clear_pointer (&self->lanes, sv_lanes_free);
  g_clear_pointer (&self->conversations, sv_conversations_unref);
  g_clear_pointer (&self->families, sv_families_unref);
  g_clear_pointer (&self->one_row_calls, sv_one_row_calls_free);
  g_clear_pointer (&self->open_calls, sv_open_calls_unref);
  g_clear_pointer (&self->lifetimes, sv_lifetimes_free);
  g_clear_pointer (&self->folding, sv_folding_free);
  g_clear_pointer (&self->passing, sv_row_set_free);
  g_clear_pointer (&self->projection, sv_projection_free);
  sv_view_spec_free (self->spec);
  g_free (self->problem);
  g_free (self->is_listed);
  g_free (self->wants_lane);
}

void
sv_rows_unref (SvRows *self)
{
  g_atomic_rc_box_release_full (self, rows_clear);
}

SvSnapshot *
sv_rows_get_snapshot (const SvRows *self)
{
  return self->snapshot;
}

const SvViewSpec *
sv_rows_get_spec (const SvRows *self)
{
  return self->spec;
}

const SvRowSet *
sv_rows_get_set (const SvRows *self)
{
  return sv_folding_get_set (self->folding);
}

const SvRowSet *
sv_rows_get_passing (const SvRows *self)
{
  return self->passing;
}

const SvRowSet *
sv_rows_get_drawn (const SvRows *self)
{
  return sv_one_row_calls_get_set (self->one_row_calls);
}

gboolean
sv_rows_find_drawn (const SvRows *self, SvEventId event, guint64 *row)
{
  guint64 unused;

  if (sv_row_set_find (sv_rows_get_drawn (self), event, row))
    return TRUE;
  if (*row == 0 || !sv_row_set_find (sv_rows_get_set (self), event, &unused))
    return FALSE;
  (*row)--;
  return TRUE;
}

SvEventId
sv_rows_find_answer (const SvRows *self, SvEventId call)
{
  const SvRowSet *shown = sv_rows_get_set (self);
  SvEventId next;
  guint64 row;

  if (sv_table_get_kind (sv_snapshot_get_table (self->snapshot), call) != SV_KIND_CALL ||
      !sv_row_set_find (shown, call, &row))
    return SV_NO_EVENT;
  next = sv_row_set_get_event (shown, row + 1);
  return sv_row_set_find (sv_rows_get_drawn (self), next, &row) ? SV_NO_EVENT : next;
}

gboolean
sv_rows_has_durations (const SvRows *self)
{
  return sv_one_row_calls_has_pairs (self->one_row_calls) || sv_rows_get_set (self) != self->passing;
}

const SvFamilies *
sv_rows_get_families (const SvRows *self)
{
  return self->families;
}

SvConversations *
sv_rows_get_conversations (const SvRows *self)
{
  return self->conversations;
}

const SvFolding *
sv_rows_get_folding (const SvRows *self)
{
  return self->folding;
}

const SvLifetimes *
sv_rows_get_lifetimes (const SvRows *self)
{
  return self->lifetimes;
}

const char *
sv_rows_get_problem (const SvRows *self)
{
  return self->problem;
}

const SvLanes *
sv_rows_get_lanes (const SvRows *self)
{
  return self->lanes;
}

const SvOpenCalls *
sv_rows_get_open_calls (const SvRows *self)
{
  return self->open_calls;
}

guint64
sv_rows_get_count (const SvRows *self)
{
  return sv_row_set_get_count (sv_rows_get_set (self));
}

gboolean
sv_rows_is_actor_listed (const SvRows *self, guint32 actor)
{
  return self->is_listed[actor];
}

guint64
sv_rows_count_hidden (const SvRows *self, SvHiddenReason reason)
{
  return sv_row_set_get_tally (self->passing, reason);
}

guint64
sv_rows_count_showable (const SvRows *self)
{
  return sv_snapshot_get_n_events (self->snapshot) - sv_rows_count_hidden (self, SV_HIDDEN_AS_WITHDRAWN);
}

static void
append_part (GString *out, guint64 count, const char *words)
{
  if (count == 0)
    return;
  sv_append_count (g_string_append (out, " · "), count);
  g_string_append_printf (out, " %s", words);
}

static const char *
describe_outside (const SvViewSpec *spec)
{
  if (sv_view_spec_has_range (spec))
    return "outside the range";
  if (spec->critical_path != SV_NO_EVENT)
    return "off the critical path";
  if (sv_view_spec_follows_causes (spec))
    return "unrelated";
  return spec->conversation != NULL ? "outside the conversation" : "outside the call";
}

char *
sv_rows_describe (const SvRows *self)
{
  guint64 n_events = sv_snapshot_get_n_events (self->snapshot);
  g_autofree char *too_fine = g_strdup_printf ("above detail %u", self->spec->detail);
  const char *const reasons[SV_N_TALLIES] = {
    [SV_HIDDEN_AS_WITHDRAWN] = "replaced",
    [SV_HIDDEN_BY_DETAIL] = too_fine,
    [SV_HIDDEN_BY_ACTORS] = "hidden by actor",
    [SV_HIDDEN_AS_ACTION] = "hidden as actions",
    [SV_HIDDEN_BY_SOURCE] = "hidden by source",
    [SV_HIDDEN_AS_RECEIVE] = "hidden as receives",
    [SV_HIDDEN_BY_CALL] = describe_outside (self->spec),
    [SV_HIDDEN_BY_FILTER] = "filtered out",
  };
  GString *out = g_string_new (NULL);

  if (sv_rows_get_count (self) == n_events) {
    sv_append_counted (out, n_events, "event");
    return g_string_free (out, FALSE);
  }
  sv_append_count (out, sv_rows_get_count (self));
  g_string_append (out, " of ");
  sv_append_counted (out, n_events, "event");
  g_string_append (out, " shown");
  for (SvHiddenReason reason = 0; reason < SV_N_TALLIES; reason++)
    append_part (out, sv_rows_count_hidden (self, reason), reasons[reason]);
  append_part (out, sv_row_set_get_count (self->passing) - sv_rows_get_count (self), "folded");
  return g_string_free (out, FALSE);
}

static gint64
find_elapsed (const SvRows *self, const SvRow *row)
{
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  SvKind kind = row->event.kind;
  guint64 unused;

  if (row->fold != NULL)
    return sv_table_measure (table, row->id, row->fold->n_repeats > 0 ? row->fold->last : row->partner);
  if ((kind == SV_KIND_CALL || kind == SV_KIND_SEND) &&
      sv_rows_get_count (self) < sv_snapshot_get_n_events (self->snapshot) &&
      !sv_row_set_find (sv_rows_get_set (self), row->partner, &unused))
    return sv_table_measure (table, row->id, row->partner);
  return sv_kind_ends_call (kind) || kind == SV_KIND_RECEIVE ? sv_table_measure (table, row->partner, row->id)
                                                             : -1;
}

void
sv_rows_get_row (const SvRows *self, SvEventId id, SvRow *row)
{
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  const SvChunk *chunk = sv_table_get_chunk (table, id);
  const SvEvent *event = &row->event;
  const SvFold *fold;
  gboolean is_open;

  row->id = id;
  sv_snapshot_get_event (self->snapshot, id, &row->event);
  row->from_lane = row->to_lane = SV_NO_LANE;
  row->from_actor = row->to_actor = SV_NO_ACTOR;
  if (event->kind != SV_KIND_LOSS) {
    row->from_actor = chunk->from[sv_chunk_slot (id)];
    row->to_actor = chunk->to[sv_chunk_slot (id)];
    row->from_lane = sv_lanes_find_actor (self->lanes, row->from_actor);
    row->to_lane = sv_lanes_find_actor (self->lanes, row->to_actor);
  }

  row->partner = sv_snapshot_get_link (self->snapshot, id, SV_LINK_PARTNER);
  fold = sv_folding_find (self->folding, id, &is_open);
  row->fold = fold != NULL && !is_open && fold->first == id ? fold : NULL;
  row->opened = is_open ? fold : NULL;
  row->elapsed = find_elapsed (self, row);
}

SvEventId
sv_row_iter_next_id (SvRowIter *iter)
{
  if (iter->n_taken == iter->n_fetched) {
    iter->n_taken = 0;
    iter->n_fetched = sv_row_set_get_events (iter->set != NULL ? iter->set : sv_rows_get_set (iter->rows),
                                             iter->next_row, iter->fetched, G_N_ELEMENTS (iter->fetched));
    if (iter->n_fetched == 0)
      return SV_NO_EVENT;
  }
  iter->next_row++;
  return iter->fetched[iter->n_taken++];
}

gboolean
sv_row_iter_next (SvRowIter *iter, SvRow *row)
{
  SvEventId id = sv_row_iter_next_id (iter);

  if (id != SV_NO_EVENT)
    sv_rows_get_row (iter->rows, id, row);
  return id != SV_NO_EVENT;
}
