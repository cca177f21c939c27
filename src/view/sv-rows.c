#include "sv-rows.h"

#include "sv-time.h"

#define MAX_QUOTED_TAG 40

enum {
  ACTOR_LISTED = 1 << 0,
  ACTOR_FOCUSED = 1 << 1,
  ACTOR_EXCLUDED = 1 << 2,
};

struct _SvRows {
  SvSnapshot *snapshot;
  SvViewSpec *spec;
  SvRowSet *set;
  SvLanes *lanes;
  SvSpans *spans;
  guint8 *actor_flags;
  guint8 *wants_lane; /* for each actor: it is listed, and an event of it shows */
};

static void
flag_actors (SvRows *self, const GPtrArray *list, guint8 flag, gboolean is_set)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < list->len; i++)
    g_hash_table_add (names, list->pdata[i]);
  for (guint32 actor = 0; list->len > 0 && actor < sv_snapshot_get_n_actors (self->snapshot); actor++)
    if (g_hash_table_contains (names, sv_snapshot_get_actor_name (self->snapshot, actor)))
      self->actor_flags[actor] = is_set ? self->actor_flags[actor] | flag : self->actor_flags[actor] & ~flag;
}

static void
classify_actors (SvRows *self, guint32 n_actors)
{
  const SvViewSpec *spec = self->spec;

  memset (self->actor_flags,
          (spec->actors->len == 0 ? ACTOR_LISTED : 0) | (spec->focus->len == 0 ? ACTOR_FOCUSED : 0),
          n_actors);
  flag_actors (self, spec->actors, ACTOR_LISTED, TRUE);
  flag_actors (self, spec->unlisted, ACTOR_LISTED, FALSE);
  flag_actors (self, spec->focus, ACTOR_FOCUSED, TRUE);
  flag_actors (self, spec->exclude, ACTOR_EXCLUDED, TRUE);
}

/* Marks the events that the other filters are to look at. Tags are no column, so this is slower. */
static void
filter_by_tag (const SvRows *self, const SvBlock *block, SvBlockResult *result)
{
  SvText tag = sv_text (self->spec->tag);

  for (guint i = 0; i < block->count; i++) {
    SvEvent event;

    sv_snapshot_get_event (self->snapshot, sv_block_get (block, i), &event);
    if (event.kind == SV_KIND_LOSS || sv_text_equal (event.tag, tag))
      result->bits[i / 64] |= (guint64) 1 << i % 64;
    else
      result->tallies[SV_HIDDEN_BY_TAG]++;
  }
}

/* Written without branches on the data: which events pass is as good as random. */
static void
filter_block (const SvBlock *block, guint index, SvBlockResult *result, gpointer data)
{
  SvRows *self = data;
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  const guint8 *flags = self->actor_flags;
  guint8 *wants_lane = self->wants_lane;
  const guint level = self->spec->detail, stubs = self->spec->stubs, hide_actions = self->spec->hide_actions;
  const guint has_tag = self->spec->tag != NULL;
  guint n_too_fine = 0, n_wrong_actors = 0, n_actions = 0;

  if (has_tag)
    filter_by_tag (self, block, result);
  for (guint i = 0; i < block->count; i++) {
    SvEventId id = sv_block_get (block, i);
    const SvChunk *chunk = sv_table_get_chunk (table, id);
    guint slot = sv_chunk_slot (id), from = chunk->from[slot], to = chunk->to[slot], shows = 1;

    if (G_UNLIKELY (has_tag) && (result->bits[i / 64] >> i % 64 & 1) == 0)
      continue;

    if (G_LIKELY (sv_chunk_get_kind (chunk, slot) != SV_KIND_LOSS)) {
      guint either = flags[from] | flags[to], ends = stubs ? either : flags[from] & flags[to];
      guint in_detail = chunk->detail[slot] <= level;
      guint in_actors = in_detail & ends & ((either & (ACTOR_FOCUSED | ACTOR_EXCLUDED)) == ACTOR_FOCUSED);

      shows = in_actors & !(hide_actions & (from == to));
      n_too_fine += !in_detail;
      n_wrong_actors += in_detail - in_actors;
      n_actions += in_actors - shows;
      wants_lane[from] |= shows & flags[from];
      wants_lane[to] |= shows & flags[to];
    }
    result->bits[i / 64] ^= (guint64) (shows ^ has_tag) << i % 64;
  }
  result->tallies[SV_HIDDEN_BY_DETAIL] = n_too_fine;
  result->tallies[SV_HIDDEN_BY_ACTORS] = n_wrong_actors;
  result->tallies[SV_HIDDEN_AS_ACTION] = n_actions;
}

gboolean
sv_rows_continues (const SvRows *self, const SvRows *earlier)
{
  return earlier != NULL &&
         sv_snapshot_get_table (earlier->snapshot) == sv_snapshot_get_table (self->snapshot) &&
         sv_snapshot_get_n_events (earlier->snapshot) <= sv_snapshot_get_n_events (self->snapshot) &&
         sv_view_spec_has_same_rows (earlier->spec, self->spec);
}

SvRows *
sv_rows_new (SvSnapshot *snapshot, const SvViewSpec *spec, const SvRows *previous, GCancellable *cancellable)
{
  g_autoptr (SvRows) self = g_atomic_rc_box_new0 (SvRows);
  guint32 n_actors = sv_snapshot_get_n_actors (snapshot);

  self->snapshot = sv_snapshot_ref (snapshot);
  self->spec = sv_view_spec_copy (spec);
  self->actor_flags = g_new (guint8, n_actors + 1);
  self->wants_lane = g_new0 (guint8, n_actors + 1);
  classify_actors (self, n_actors);
  self->spans = sv_spans_new (snapshot, spec->order, previous != NULL ? previous->spans : NULL, cancellable);
  if (sv_rows_continues (self, previous))
    memcpy (self->wants_lane, previous->wants_lane, sv_snapshot_get_n_actors (previous->snapshot));
  else
    previous = NULL;

  self->set = sv_row_set_new (snapshot, spec->order, previous != NULL ? previous->set : NULL, filter_block,
                              self, cancellable);
  if (self->set == NULL || self->spans == NULL)
    return NULL;
  self->lanes = sv_lanes_new (snapshot, self->spec, self->wants_lane);
  return g_steal_pointer (&self);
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
  g_clear_pointer (&self->spans, sv_spans_unref);
  g_clear_pointer (&self->set, sv_row_set_free);
  sv_view_spec_free (self->spec);
  sv_snapshot_unref (self->snapshot);
  g_free (self->actor_flags);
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
  return self->set;
}

const SvLanes *
sv_rows_get_lanes (const SvRows *self)
{
  return self->lanes;
}

const SvSpans *
sv_rows_get_spans (const SvRows *self)
{
  return self->spans;
}

guint64
sv_rows_get_count (const SvRows *self)
{
  return sv_row_set_get_count (self->set);
}

gboolean
sv_rows_is_actor_listed (const SvRows *self, guint32 actor)
{
  return (self->actor_flags[actor] & ACTOR_LISTED) != 0;
}

guint64
sv_rows_count_hidden (const SvRows *self, SvHiddenReason reason)
{
  return sv_row_set_get_tally (self->set, reason);
}

static gboolean
append_hidden (const SvRows *self, GString *out, SvHiddenReason reason)
{
  if (sv_rows_count_hidden (self, reason) == 0)
    return FALSE;
  g_string_append (out, " · ");
  sv_append_count (out, sv_rows_count_hidden (self, reason));
  return TRUE;
}

char *
sv_rows_describe (const SvRows *self)
{
  guint64 n_events = sv_snapshot_get_n_events (self->snapshot);
  GString *out = g_string_new (NULL);

  if (sv_rows_get_count (self) == n_events) {
    sv_append_counted (out, n_events, "event");
    return g_string_free (out, FALSE);
  }
  sv_append_count (out, sv_rows_get_count (self));
  g_string_append (out, " of ");
  sv_append_counted (out, n_events, "event");
  g_string_append (out, " shown");
  if (append_hidden (self, out, SV_HIDDEN_BY_TAG))
    sv_text_append_display (g_string_append (out, " without the tag "), sv_text (self->spec->tag),
                            MAX_QUOTED_TAG);
  if (append_hidden (self, out, SV_HIDDEN_BY_DETAIL))
    g_string_append_printf (out, " above detail %u", self->spec->detail);
  if (append_hidden (self, out, SV_HIDDEN_BY_ACTORS))
    g_string_append (out, " hidden by actor");
  if (append_hidden (self, out, SV_HIDDEN_AS_ACTION))
    g_string_append (out, " hidden as actions");
  return g_string_free (out, FALSE);
}

void
sv_rows_get_row (const SvRows *self, SvEventId id, SvRow *row)
{
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  const SvChunk *chunk = sv_table_get_chunk (table, id);
  const SvEvent *event = &row->event;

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
  row->elapsed = -1;
  if (row->partner != SV_NO_EVENT && (sv_kind_ends_call (event->kind) || event->kind == SV_KIND_RECEIVE) &&
      event->clock != SV_CLOCK_NONE && sv_table_get_clock (table, row->partner) != SV_CLOCK_NONE)
    row->elapsed = sv_time_difference (event->ts, sv_table_get_ts (table, row->partner));
}

gboolean
sv_row_iter_next (SvRowIter *iter, SvRow *row)
{
  if (iter->n_taken == iter->n_fetched) {
    iter->n_taken = 0;
    iter->n_fetched =
        sv_row_set_get_events (iter->rows->set, iter->next_row, iter->fetched, G_N_ELEMENTS (iter->fetched));
    if (iter->n_fetched == 0)
      return FALSE;
  }
  iter->next_row++;
  sv_rows_get_row (iter->rows, iter->fetched[iter->n_taken++], row);
  return TRUE;
}
