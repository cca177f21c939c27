#include "sv-sieve.h"

#include "sv-call-scope.h"

enum {
  ACTOR_LISTED = 1 << 0,
  ACTOR_FOCUSED = 1 << 1,
  ACTOR_EXCLUDED = 1 << 2,
};

struct _SvSieve {
  const SvSnapshot *snapshot;
  const SvTable *table;
  const SvViewSpec *spec;
  guint8 *actor_flags, *wants_lane;
  /* The filters that need a closer look at an event; NULL where they are off. */
  guint8 *hides_source;
  SvCallScope *scope;
  SvFilterRun *filter;
  gboolean looks_closer;
};

static void
flag_actors (SvSieve *self, const GPtrArray *list, guint8 flag, gboolean is_set)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < list->len; i++)
    g_hash_table_add (names, list->pdata[i]);
  for (guint32 actor = 0; list->len > 0 && actor < sv_snapshot_get_n_actors (self->snapshot); actor++)
    if (g_hash_table_contains (names, sv_snapshot_get_actor_name (self->snapshot, actor)))
      self->actor_flags[actor] = is_set ? self->actor_flags[actor] | flag : self->actor_flags[actor] & ~flag;
}

static void
classify_actors (SvSieve *self)
{
  guint32 n_actors = sv_snapshot_get_n_actors (self->snapshot);
  const SvViewSpec *spec = self->spec;

  self->actor_flags = g_new (guint8, n_actors + 1);
  memset (self->actor_flags,
          (spec->actors->len == 0 ? ACTOR_LISTED : 0) | (spec->focus->len == 0 ? ACTOR_FOCUSED : 0),
          n_actors);
  flag_actors (self, spec->actors, ACTOR_LISTED, TRUE);
  flag_actors (self, spec->unlisted, ACTOR_LISTED, FALSE);
  flag_actors (self, spec->focus, ACTOR_FOCUSED, TRUE);
  flag_actors (self, spec->exclude, ACTOR_EXCLUDED, TRUE);
}

static void
classify_sources (SvSieve *self)
{
  guint32 count = sv_sources_get_count (self->table->sources);

  self->hides_source = g_new (guint8, count + 1);
  for (guint32 i = 0; i < count; i++)
    self->hides_source[i] =
        (guint8) sv_view_spec_hides_source (self->spec, sv_sources_get (self->table->sources, i));
}

SvSieve *
sv_sieve_new (const SvSnapshot *snapshot, const SvViewSpec *spec, guint8 *wants_lane,
              GCancellable *cancellable)
{
  SvSieve *self = g_new (SvSieve, 1);

  *self = (SvSieve){ snapshot, sv_snapshot_get_table (snapshot), spec };
  self->wants_lane = wants_lane;
  classify_actors (self);
  if (spec->hidden_sources->len > 0)
    classify_sources (self);
  self->scope = sv_call_scope_new (snapshot, spec->call);
  if (spec->where != NULL)
    self->filter = sv_filter_run_new (spec->where, snapshot, cancellable);
  self->looks_closer =
      self->hides_source != NULL || spec->hide_receives || spec->call != SV_NO_EVENT || self->filter != NULL;
  return self;
}

void
sv_sieve_free (SvSieve *self)
{
  g_clear_pointer (&self->filter, sv_filter_run_free);
  g_clear_pointer (&self->scope, sv_call_scope_free);
  g_free (self->hides_source);
  g_free (self->actor_flags);
  g_free (self);
}

/* Written without branches on the data: which events pass is as good as random. */
static void
test_columns (SvSieve *self, const SvBlock *block, SvBlockResult *result)
{
  const SvTable *table = self->table;
  const guint8 *flags = self->actor_flags;
  guint8 *wants_lane = self->wants_lane;
  const guint level = self->spec->detail, stubs = self->spec->stubs, hide_actions = self->spec->hide_actions;
  const guint is_last_word = !self->looks_closer;
  guint n_too_fine = 0, n_wrong_actors = 0, n_actions = 0;

  for (guint i = 0; i < block->count; i++) {
    SvEventId id = sv_block_get (block, i);
    const SvChunk *chunk = sv_table_get_chunk (table, id);
    guint slot = sv_chunk_slot (id), from = chunk->from[slot], to = chunk->to[slot], shows = 1;

    if (G_LIKELY (sv_chunk_get_kind (chunk, slot) != SV_KIND_LOSS)) {
      guint either = flags[from] | flags[to], ends = stubs ? either : flags[from] & flags[to];
      guint in_detail = chunk->detail[slot] <= level;
      guint in_actors = in_detail & ends & ((either & (ACTOR_FOCUSED | ACTOR_EXCLUDED)) == ACTOR_FOCUSED);

      shows = in_actors & !(hide_actions & (from == to));
      n_too_fine += !in_detail;
      n_wrong_actors += in_detail - in_actors;
      n_actions += in_actors - shows;
      wants_lane[from] |= shows & is_last_word & flags[from];
      wants_lane[to] |= shows & is_last_word & flags[to];
    }
    result->bits[i / 64] |= (guint64) shows << i % 64;
  }
  result->tallies[SV_HIDDEN_BY_DETAIL] = n_too_fine;
  result->tallies[SV_HIDDEN_BY_ACTORS] = n_wrong_actors;
  result->tallies[SV_HIDDEN_AS_ACTION] = n_actions;
}

static gboolean
is_in_call (SvSieve *self, SvEventId id)
{
  guint depth = self->scope != NULL ? sv_call_scope_get_depth (self->scope, id) : 0;

  return depth > 0 && (self->spec->call_depth == 0 || depth <= self->spec->call_depth);
}

static gboolean
find_reason_to_hide (SvSieve *self, SvEventId id, const SvChunk *chunk, guint slot, SvHiddenReason *reason)
{
  if (self->hides_source != NULL && self->hides_source[chunk->source[slot]])
    *reason = SV_HIDDEN_BY_SOURCE;
  /* A receive with no send is all that there is of its message. */
  else if (self->spec->hide_receives && sv_chunk_get_kind (chunk, slot) == SV_KIND_RECEIVE &&
           sv_snapshot_get_link (self->snapshot, id, SV_LINK_PARTNER) != SV_NO_EVENT)
    *reason = SV_HIDDEN_AS_RECEIVE;
  else if (self->spec->call != SV_NO_EVENT && !is_in_call (self, id))
    *reason = SV_HIDDEN_BY_CALL;
  else if (self->filter != NULL && !sv_filter_run_matches (self->filter, id))
    *reason = SV_HIDDEN_BY_FILTER;
  else
    return FALSE;
  return TRUE;
}

static void
test_closely (SvSieve *self, const SvBlock *block, SvBlockResult *result)
{
  for (guint word = 0; word < SV_BITMAP_WORDS; word++) {
    for (guint64 rest = result->bits[word]; rest != 0; rest &= rest - 1) {
      guint offset = word * 64 + (guint) __builtin_ctzll (rest);
      SvEventId id = sv_block_get (block, offset);
      const SvChunk *chunk = sv_table_get_chunk (self->table, id);
      guint slot = sv_chunk_slot (id);
      SvHiddenReason reason;

      if (sv_chunk_get_kind (chunk, slot) == SV_KIND_LOSS)
        continue;
      if (find_reason_to_hide (self, id, chunk, slot, &reason)) {
        sv_bits_clear (result->bits, offset);
        result->tallies[reason]++;
      } else {
        self->wants_lane[chunk->from[slot]] |= self->actor_flags[chunk->from[slot]] & ACTOR_LISTED;
        self->wants_lane[chunk->to[slot]] |= self->actor_flags[chunk->to[slot]] & ACTOR_LISTED;
      }
    }
  }
}

void
sv_sieve_test_block (const SvBlock *block, guint index, SvBlockResult *result, gpointer sieve)
{
  SvSieve *self = sieve;

  test_columns (self, block, result);
  if (self->looks_closer)
    test_closely (self, block, result);
}

guint8 *
sv_sieve_list_actors (const SvSieve *self)
{
  guint32 n_actors = sv_snapshot_get_n_actors (self->snapshot);
  guint8 *is_listed = g_new (guint8, n_actors + 1);

  for (guint32 actor = 0; actor < n_actors; actor++)
    is_listed[actor] = self->actor_flags[actor] & ACTOR_LISTED;
  return is_listed;
}

char *
sv_sieve_describe_problem (const SvSieve *self)
{
  g_autoptr (GError) error = NULL;

  return self->filter == NULL || sv_filter_run_check (self->filter, &error) ? NULL
                                                                            : g_strdup (error->message);
}

gboolean
sv_sieve_is_final (const SvViewSpec *spec)
{
  return !spec->hide_receives && spec->call == SV_NO_EVENT &&
         (spec->where == NULL || !sv_filter_depends_on_later_events (spec->where));
}
