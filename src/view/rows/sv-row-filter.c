#include "sv-row-filter.h"

#include "sv-actor-list.h"
#include "sv-call-scope.h"
#include "sv-causal-filter.h"

enum {
  ACTOR_LISTED = 1 << 0,
  ACTOR_FOCUSED = 1 << 1,
  ACTOR_EXCLUDED = 1 << 2,
};

struct _SvRowFilter {
  SvSnapshot *snapshot;
  const SvTable *table;
  const SvViewSpec *spec;
  const SvWithdrawn *withdrawn;
  GCancellable *cancellable;
  guint8 *actor_flags, *wants_lane;
  gboolean filters_actors;
  guint32 n_laneless; /* actors that may still come to want a lane */
  /* The filters that need a closer look at an event; NULL where they are off. */
  guint8 *hides_source;
  SvCallScope *scope;
  const SvConversations *conversations;
  guint32 conversation;
  guint64 *related;
  SvFilterRun *filter;
  gboolean looks_closer, looks_before_filter;
  struct {
    guint32 from[SV_BLOCK_SIZE], to[SV_BLOCK_SIZE];
    guint8 detail[SV_BLOCK_SIZE], traits[SV_BLOCK_SIZE];
  } gathered;
};

static void
flag_actors (SvRowFilter *self, const GPtrArray *list, guint8 flag, gboolean is_set)
{
  g_autofree guint32 *places = list->len > 0 ? sv_actor_list_match (list, self->snapshot, NULL) : NULL;

  for (guint32 actor = 0; places != NULL && actor < sv_snapshot_get_n_actors (self->snapshot); actor++)
    if (places[actor] != SV_NOT_LISTED)
      self->actor_flags[actor] = is_set ? self->actor_flags[actor] | flag : self->actor_flags[actor] & ~flag;
}

static void
classify_actors (SvRowFilter *self)
{
  guint32 n_actors = sv_snapshot_get_n_actors (self->snapshot);
  const SvViewSpec *spec = self->spec;

  self->actor_flags = g_new0 (guint8, n_actors + 1);
  memset (self->actor_flags,
          (spec->actors->len == 0 ? ACTOR_LISTED : 0) | (spec->focus->len == 0 ? ACTOR_FOCUSED : 0),
          n_actors);
  flag_actors (self, spec->actors, ACTOR_LISTED, TRUE);
  flag_actors (self, spec->unlisted, ACTOR_LISTED, FALSE);
  flag_actors (self, spec->focus, ACTOR_FOCUSED, TRUE);
  flag_actors (self, spec->exclude, ACTOR_EXCLUDED, TRUE);
  for (guint32 actor = 0; actor < n_actors; actor++) {
    self->filters_actors |= self->actor_flags[actor] != (ACTOR_LISTED | ACTOR_FOCUSED);
    self->n_laneless += (self->actor_flags[actor] & (ACTOR_LISTED | ACTOR_EXCLUDED)) == ACTOR_LISTED &&
                        !self->wants_lane[actor];
  }
}

static void
classify_sources (SvRowFilter *self)
{
  guint32 count = sv_sources_get_count (self->table->sources);

  self->hides_source = g_new (guint8, count + 1);
  for (guint32 i = 0; i < count; i++)
    self->hides_source[i] =
        (guint8) sv_view_spec_hides_source (self->spec, sv_sources_get (self->table->sources, i));
}

SvRowFilter *
sv_row_filter_new (SvSnapshot *snapshot, const SvViewSpec *spec, const SvWithdrawn *withdrawn,
                   const SvConversations *conversations, guint8 *wants_lane, GCancellable *cancellable)
{
  SvRowFilter *self = g_new (SvRowFilter, 1);

  *self = (SvRowFilter){ snapshot, sv_snapshot_get_table (snapshot), spec, withdrawn, cancellable };
  self->wants_lane = wants_lane;
  classify_actors (self);
  if (spec->hidden_sources->len > 0)
    classify_sources (self);
  self->scope = sv_call_scope_new (snapshot, spec->call);
  self->conversations = conversations;
  if (spec->conversation != NULL)
    self->conversation = sv_conversations_find_key (conversations, spec->conversation);
  self->related = sv_causal_filter_mark (snapshot, conversations, spec, cancellable);
  if (spec->where != NULL)
    self->filter = sv_filter_run_new (spec->where, snapshot, cancellable);
  self->looks_before_filter = self->hides_source != NULL || spec->hide_receives ||
                              spec->call != SV_NO_EVENT || spec->conversation != NULL ||
                              self->related != NULL || sv_view_spec_has_range (spec);
  self->looks_closer = self->looks_before_filter || self->filter != NULL;
  return self;
}

void
sv_row_filter_free (SvRowFilter *self)
{
  g_clear_pointer (&self->filter, sv_filter_run_free);
  g_clear_pointer (&self->scope, sv_call_scope_free);
  g_free (self->related);
  g_free (self->hides_source);
  g_free (self->actor_flags);
  g_free (self);
}

/* The columns of one block's events, in its order. */
typedef struct {
  const guint32 *from, *to;
  const guint8 *detail, *traits;
} Columns;

static Columns
gather_columns (SvRowFilter *self, const SvBlock *block)
{
  const SvChunk *chunk = sv_table_get_chunk (self->table, block->first);
  guint slot = sv_chunk_slot (block->first);

  if (block->distances == NULL && slot + block->count <= SV_CHUNK_SIZE)
    return (Columns){ chunk->from + slot, chunk->to + slot, chunk->detail + slot, chunk->traits + slot };
  for (guint i = 0; i < block->count; i++) {
    SvEventId id = sv_block_get (block, i);

    chunk = sv_table_get_chunk (self->table, id);
    slot = sv_chunk_slot (id);
    self->gathered.from[i] = chunk->from[slot];
    self->gathered.to[i] = chunk->to[slot];
    self->gathered.detail[i] = chunk->detail[slot];
    self->gathered.traits[i] = chunk->traits[slot];
  }
  return (Columns){ self->gathered.from, self->gathered.to, self->gathered.detail, self->gathered.traits };
}

/* Takes the given bit of each of 64 bytes. */
static inline guint64
pack_bits (const guint8 *bytes, guint bit)
{
  guint64 packed = 0, eight;

  for (guint start = 0; start < 64; start += 8) {
    memcpy (&eight, bytes + start, sizeof eight);
    eight = GUINT64_FROM_LE (eight) >> bit & G_GUINT64_CONSTANT (0x0101010101010101);
    packed |= eight * G_GUINT64_CONSTANT (0x0102040810204080) >> 56 << start;
  }
  return packed;
}

/* The bits of a verdict. */
enum {
  IS_LOSS,
  IN_DETAIL,
  IN_ACTORS,
  IS_HIDDEN_ACTION
};

/* One short loop for each filter, with no branch on the data: which events pass is as good as random. */
static void
judge_columns (const SvRowFilter *self, Columns columns, guint count, guint8 *restrict verdicts)
{
  const guint8 *flags = self->actor_flags, level = (guint8) self->spec->detail;
  const guint stubs = self->spec->stubs;

  for (guint i = 0; i < count; i++)
    verdicts[i] = (guint8) (((columns.traits[i] & SV_TRAIT_KIND_MASK) == SV_KIND_LOSS) << IS_LOSS |
                            (columns.detail[i] <= level) << IN_DETAIL);
  if (self->filters_actors) {
    for (guint i = 0; i < count; i++) {
      guint from = flags[columns.from[i]], to = flags[columns.to[i]], either = from | to;

      verdicts[i] |= (guint8) (((stubs ? either : from & to) &
                                ((either & (ACTOR_FOCUSED | ACTOR_EXCLUDED)) == ACTOR_FOCUSED))
                               << IN_ACTORS);
    }
  }
  if (self->spec->hide_actions)
    for (guint i = 0; i < count; i++)
      verdicts[i] |= (guint8) ((columns.from[i] == columns.to[i]) << IS_HIDDEN_ACTION);
}

static guint64
find_withdrawn (const SvRowFilter *self, const SvBlock *block, guint start)
{
  guint64 bits = 0;

  for (guint i = start; self->withdrawn != NULL && i < MIN (start + 64, block->count); i++)
    bits |= (guint64) sv_withdrawn_has (self->withdrawn, sv_block_get (block, i)) << (i - start);
  return bits;
}

/* Losses always pass, so they are left out of @result until the other tests are made. */
static void
test_columns (SvRowFilter *self, const SvBlock *block, SvBlockResult *result, guint64 *all_losses)
{
  Columns columns = gather_columns (self, block);
  guint8 verdicts[SV_BLOCK_SIZE] = { 0 }, *wants_lane = self->wants_lane;
  const guint8 *flags = self->actor_flags;

  judge_columns (self, columns, block->count, verdicts);
  for (guint start = 0; start < block->count; start += 64) {
    guint64 losses = pack_bits (verdicts + start, IS_LOSS);
    guint64 withdrawn = find_withdrawn (self, block, start);
    guint64 others = ~(losses | withdrawn) & G_MAXUINT64 >> (64 - MIN (block->count - start, 64));
    guint64 in_detail = others & pack_bits (verdicts + start, IN_DETAIL);
    guint64 in_actors =
        self->filters_actors ? in_detail & pack_bits (verdicts + start, IN_ACTORS) : in_detail;
    guint64 shown =
        self->spec->hide_actions ? in_actors & ~pack_bits (verdicts + start, IS_HIDDEN_ACTION) : in_actors;

    result->bits[start / 64] = shown;
    all_losses[start / 64] = losses;
    result->tallies[SV_HIDDEN_AS_WITHDRAWN] += (guint) __builtin_popcountll (withdrawn);
    result->tallies[SV_HIDDEN_BY_DETAIL] += (guint) __builtin_popcountll (others ^ in_detail);
    result->tallies[SV_HIDDEN_BY_ACTORS] += (guint) __builtin_popcountll (in_detail ^ in_actors);
    result->tallies[SV_HIDDEN_AS_ACTION] += (guint) __builtin_popcountll (in_actors ^ shown);
    for (; !self->looks_closer && self->n_laneless > 0 && shown != 0; shown &= shown - 1) {
      const guint32 ends[] = { columns.from[start + (guint) __builtin_ctzll (shown)],
                               columns.to[start + (guint) __builtin_ctzll (shown)] };

      for (guint i = 0; i < G_N_ELEMENTS (ends); i++) {
        if (G_UNLIKELY (flags[ends[i]] & ~wants_lane[ends[i]] & ACTOR_LISTED)) {
          wants_lane[ends[i]] = TRUE;
          self->n_laneless--;
        }
      }
    }
  }
}

static gboolean
is_in_call (SvRowFilter *self, SvEventId id)
{
  guint depth = self->scope != NULL ? sv_call_scope_get_depth (self->scope, id) : 0;

  return depth > 0 && (self->spec->call_depth == 0 || depth <= self->spec->call_depth);
}

static gboolean
is_in_conversation (const SvRowFilter *self, SvEventId id)
{
  return self->conversation != SV_NO_CONVERSATION &&
         sv_conversations_find (self->conversations, id) == self->conversation;
}

/* An event that the trace lacks comes after all that it has. */
static gboolean
comes_before (const SvRowFilter *self, SvEventId a, SvEventId b)
{
  if (self->spec->order == SV_ORDER_ARRIVAL || MAX (a, b) > sv_snapshot_get_n_events (self->snapshot))
    return a < b;
  return sv_time_key_is_before (sv_table_get_time_key (self->table, a),
                                sv_table_get_time_key (self->table, b));
}

static gboolean
find_reason_to_hide (SvRowFilter *self, SvEventId id, const SvChunk *chunk, guint slot,
                     SvHiddenReason *reason)
{
  if (self->hides_source != NULL && self->hides_source[chunk->source[slot]])
    *reason = SV_HIDDEN_BY_SOURCE;
  /* A receive with no send is all that there is of its message. */
  else if (self->spec->hide_receives && sv_chunk_get_kind (chunk, slot) == SV_KIND_RECEIVE &&
           sv_snapshot_get_link (self->snapshot, id, SV_LINK_PARTNER) != SV_NO_EVENT)
    *reason = SV_HIDDEN_AS_RECEIVE;
  else if ((self->spec->first_event != SV_NO_EVENT && comes_before (self, id, self->spec->first_event)) ||
           (self->spec->last_event != SV_NO_EVENT && comes_before (self, self->spec->last_event, id)) ||
           (self->spec->conversation != NULL && !is_in_conversation (self, id)) ||
           (self->related != NULL && !sv_bits_has (self->related + id / 64, id % 64)) ||
           (self->spec->call != SV_NO_EVENT && !is_in_call (self, id)))
    *reason = SV_HIDDEN_BY_CALL;
  else
    return FALSE;
  return TRUE;
}

static void
test_before_filter (SvRowFilter *self, const SvBlock *block, SvBlockResult *result)
{
  for (guint word = 0; word < SV_BITMAP_WORDS; word++) {
    for (guint64 rest = result->bits[word]; rest != 0; rest &= rest - 1) {
      guint offset = word * 64 + (guint) __builtin_ctzll (rest);
      SvEventId id = sv_block_get (block, offset);
      SvHiddenReason reason;

      if (find_reason_to_hide (self, id, sv_table_get_chunk (self->table, id), sv_chunk_slot (id), &reason)) {
        sv_bits_clear (result->bits, offset);
        result->tallies[reason]++;
      }
    }
  }
}

static void
give_lanes (SvRowFilter *self, const SvBlock *block, const guint64 *bits)
{
  for (guint word = 0; word < SV_BITMAP_WORDS; word++) {
    for (guint64 rest = bits[word]; rest != 0; rest &= rest - 1) {
      SvEventId id = sv_block_get (block, word * 64 + (guint) __builtin_ctzll (rest));
      const SvChunk *chunk = sv_table_get_chunk (self->table, id);
      guint32 from = chunk->from[sv_chunk_slot (id)], to = chunk->to[sv_chunk_slot (id)];

      self->wants_lane[from] |= self->actor_flags[from] & ACTOR_LISTED;
      self->wants_lane[to] |= self->actor_flags[to] & ACTOR_LISTED;
    }
  }
}

static void
test_block (const SvBlock *block, guint index, SvBlockResult *result, gpointer row_filter)
{
  SvRowFilter *self = row_filter;
  guint64 losses[SV_BITMAP_WORDS] = { 0 };

  test_columns (self, block, result, losses);
  if (self->looks_before_filter)
    test_before_filter (self, block, result);
  if (self->filter != NULL)
    result->tallies[SV_HIDDEN_BY_FILTER] += sv_filter_run_narrow (self->filter, block, result->bits);
  if (self->looks_closer)
    give_lanes (self, block, result->bits);
  for (guint word = 0; word < SV_BITMAP_WORDS; word++)
    result->bits[word] |= losses[word];
}

/* It shares all that testing does not change. */
static gpointer
copy_for_thread (gpointer row_filter)
{
  SvRowFilter *copy = g_memdup2 (row_filter, sizeof (SvRowFilter));

  copy->wants_lane = g_memdup2 (copy->wants_lane, sv_snapshot_get_n_actors (copy->snapshot) + 1);
  copy->scope = sv_call_scope_new (copy->snapshot, copy->spec->call);
  if (copy->filter != NULL)
    copy->filter = sv_filter_run_new (copy->spec->where, copy->snapshot, copy->cancellable);
  return copy;
}

static void
finish_copy (gpointer row_filter, gpointer data, gboolean counts)
{
  SvRowFilter *self = row_filter, *copy = data;

  for (guint32 actor = 0, n_actors = sv_snapshot_get_n_actors (self->snapshot); counts && actor < n_actors;
       actor++)
    self->wants_lane[actor] |= copy->wants_lane[actor];
  g_clear_pointer (&copy->filter, sv_filter_run_free);
  g_clear_pointer (&copy->scope, sv_call_scope_free);
  g_free (copy->wants_lane);
  g_free (copy);
}

/* Nothing passes after the event at which a regular expression gives up. */
static gboolean
has_given_up (gpointer row_filter)
{
  const SvRowFilter *self = row_filter;

  return self->filter != NULL && !sv_filter_run_check (self->filter, NULL);
}

SvRowSet *
sv_row_filter_apply (SvRowFilter *self, const SvRowSet *previous)
{
  static const SvParallelTest test = { test_block, copy_for_thread, finish_copy, has_given_up };

  return sv_row_set_new_parallel (self->snapshot, self->spec->order, previous, &test, self,
                                  self->cancellable);
}

guint8 *
sv_row_filter_list_actors (const SvRowFilter *self)
{
  guint32 n_actors = sv_snapshot_get_n_actors (self->snapshot);
  guint8 *is_listed = g_new (guint8, n_actors + 1);

  for (guint32 actor = 0; actor < n_actors; actor++)
    is_listed[actor] = self->actor_flags[actor] & ACTOR_LISTED;
  return is_listed;
}

char *
sv_row_filter_describe_problem (const SvRowFilter *self)
{
  g_autoptr (GError) error = NULL;

  return self->filter == NULL || sv_filter_run_check (self->filter, &error) ? NULL
                                                                            : g_strdup (error->message);
}

gboolean
sv_row_filter_is_final (const SvViewSpec *spec)
{
  return !spec->hide_receives && !sv_view_spec_is_about_one_event (spec) && !sv_view_spec_has_range (spec) &&
         !sv_row_filter_needs_conversations (spec) &&
         (spec->where == NULL || !sv_filter_depends_on_later_events (spec->where));
}

gboolean
sv_row_filter_needs_conversations (const SvViewSpec *spec)
{
  return spec->conversation != NULL || spec->causes != SV_NO_EVENT || spec->effects != SV_NO_EVENT;
}

gboolean
sv_row_filter_reads_titles (const SvViewSpec *spec)
{
  return spec->actors->len + spec->unlisted->len + spec->focus->len + spec->exclude->len > 0 ||
         (spec->where != NULL && sv_filter_reads_titles (spec->where));
}
