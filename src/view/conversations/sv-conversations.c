#include "sv-conversations.h"

#include "sv-large-arrays.h"
#include "sv-pass.h"
#include "sv-withdrawn.h"

/* What an actor, or one of its threads, is working on since it received a message or was spawned. */
typedef struct {
  guint32 conversation;
  gboolean has_sent;
  SvEventId inside; /* the call that was open around the receive */
  gint64 last_ts;
} Errand;

typedef struct {
  SvConversations *result;
  const SvTable *table;
  guint64 n_events;
  gint64 length; /* of the trace */
  GArray *of_tag;
  Errand *of_actor;
  GHashTable *of_thread;
  gboolean has_errands;
} Builder;

/* The event that is being placed. */
typedef struct {
  SvEventId id;
  SvKind kind;
  gint64 ts;
  guint32 actor; /* where it happens */
  guint32 to;
  gboolean names_parent;
  SvText tag, thread;
  SvEventId partner, parent;
} Member;

static SvConversation *
get (Builder *self, guint32 number)
{
  return &g_array_index (self->result->all, SvConversation, number);
}

static guint32
begin (Builder *self, SvEventId first, guint32 tag)
{
  if (self->result->count == SV_MEMBER_NUMBER)
    return SV_NO_CONVERSATION;
  g_array_append_vals (self->result->all, &(SvConversation){ first, .tag = tag }, 1);
  return ++self->result->count;
}

static guint32
find_tagged (Builder *self, const Member *member)
{
  guint32 tag = sv_names_intern (self->result->tags, member->tag);

  if (tag == SV_NO_NAME)
    return SV_NO_CONVERSATION;
  if (tag == self->of_tag->len)
    g_array_append_vals (self->of_tag, &(guint32){ begin (self, member->id, tag) }, 1);
  return g_array_index (self->of_tag, guint32, tag);
}

static gpointer
hash_thread (const Member *member)
{
  return GSIZE_TO_POINTER (sv_text_hash (member->thread, member->actor));
}

/* A spawn, and a receive that names no thread, count for the whole actor. */
static Errand *
find_errand (Builder *self, const Member *member)
{
  Errand *errand = member->thread.data != NULL && g_hash_table_size (self->of_thread) > 0
                       ? g_hash_table_lookup (self->of_thread, hash_thread (member))
                       : NULL;

  return errand != NULL ? errand : &self->of_actor[member->actor];
}

static void
begin_errand (Builder *self, const Member *member, guint32 conversation)
{
  const Errand errand = { conversation, FALSE, member->parent, member->ts };

  if (conversation == SV_NO_CONVERSATION && !self->has_errands)
    return;
  self->has_errands = TRUE;
  if (member->kind == SV_KIND_SPAWN)
    self->of_actor[member->to] = (Errand){ conversation, .last_ts = member->ts };
  else if (member->thread.data == NULL)
    self->of_actor[member->actor] = errand;
  else
    g_hash_table_insert (self->of_thread, hash_thread (member), g_memdup2 (&errand, sizeof errand));
}

/* A server's loop is a call too, but what it does for a message belongs to that message. */
static gboolean
is_loop (const Builder *self, SvEventId call)
{
  SvEventId end = sv_table_get_link (self->table, call, SV_LINK_PARTNER);

  return end == SV_NO_EVENT || end > self->n_events ||
         sv_time_difference (sv_table_get_ts (self->table, end), sv_table_get_ts (self->table, call)) >
             self->length / 2;
}

/* An outermost call is new work if its actor began the conversation, or has replied and then rested for
 * longer than the conversation took. */
static gboolean
is_new_work (Builder *self, const Member *member, const Errand *errand)
{
  SvEventId first = get (self, errand->conversation)->first;

  return sv_table_get_chunk (self->table, first)->from[sv_chunk_slot (first)] == member->actor ||
         (errand->has_sent && sv_time_difference (member->ts, errand->last_ts) >
                                  sv_time_difference (errand->last_ts, sv_table_get_ts (self->table, first)));
}

static guint32
infer (Builder *self, const Member *member)
{
  guint32 around = sv_conversations_find (self->result, member->parent);
  Errand *errand = self->has_errands ? find_errand (self, member) : NULL;

  if (errand == NULL || errand->conversation == SV_NO_CONVERSATION)
    return around;
  if (member->parent == SV_NO_EVENT && member->kind == SV_KIND_CALL && is_new_work (self, member, errand))
    errand->conversation = SV_NO_CONVERSATION;
  if (errand->inside != member->parent || (member->parent != SV_NO_EVENT && !is_loop (self, member->parent)))
    return around;
  return errand->conversation;
}

static guint32
find_cell (Builder *self, const Member *member)
{
  gboolean is_answer = sv_kind_ends_call (member->kind) || member->kind == SV_KIND_RECEIVE;
  guint32 found;

  if (member->tag.len > 0)
    return find_tagged (self, member);
  if (is_answer && member->partner != SV_NO_EVENT)
    return self->result->cells[member->partner];
  if (member->names_parent)
    found = sv_conversations_find (self->result, member->parent);
  else if ((found = member->kind == SV_KIND_RECEIVE ? sv_conversations_find (self->result, member->parent)
                                                    : infer (self, member)) != SV_NO_CONVERSATION)
    found |= SV_MEMBER_IS_INFERRED;
  return found == SV_NO_CONVERSATION && member->kind == SV_KIND_CALL ? begin (self, member->id, SV_NO_NAME)
                                                                     : found;
}

static void
update_errand (Builder *self, const Member *member, guint32 conversation)
{
  Errand *errand;

  if (member->kind == SV_KIND_RECEIVE && member->parent != SV_NO_EVENT && !is_loop (self, member->parent))
    return;
  /* A program that passes a tag on with its messages would have tagged what follows from them, too. */
  if (member->kind == SV_KIND_RECEIVE || member->kind == SV_KIND_SPAWN) {
    begin_errand (self, member,
                  member->kind == SV_KIND_RECEIVE && (member->tag.len > 0 || member->partner == SV_NO_EVENT)
                      ? SV_NO_CONVERSATION
                      : conversation);
  } else if (self->has_errands && (errand = find_errand (self, member))->conversation == conversation) {
    errand->last_ts = member->ts;
    errand->has_sent |= member->kind == SV_KIND_SEND;
  }
}

static void
place (Builder *self, SvEventId id)
{
  const SvChunk *chunk = sv_table_get_chunk (self->table, id);
  guint slot = sv_chunk_slot (id);
  SvKind kind = sv_chunk_get_kind (chunk, slot);
  SvEventId partner = sv_table_get_link (self->table, id, SV_LINK_PARTNER);
  SvEventId parent = sv_table_get_link (self->table, id, SV_LINK_PARENT);
  guint32 conversation;
  SvEvent texts;
  Member member;

  if (kind == SV_KIND_LOSS)
    return;
  texts.tag = texts.thread = (SvText){ 0 };
  sv_chunk_get_payload (chunk, slot, &texts);
  member = (Member){ id,
                     kind,
                     chunk->ts[slot],
                     kind == SV_KIND_RECEIVE ? chunk->to[slot] : chunk->from[slot],
                     chunk->to[slot],
                     (chunk->traits[slot] & SV_TRAIT_NAMES_PARENT) != 0,
                     texts.tag,
                     texts.thread,
                     partner <= self->n_events ? partner : SV_NO_EVENT,
                     parent <= self->n_events ? parent : SV_NO_EVENT };
  self->result->cells[id] = find_cell (self, &member);
  conversation = sv_conversations_find (self->result, id);
  get (self, conversation)->last = id;
  get (self, conversation)->n_events++;
  update_errand (self, &member, conversation);
}

static gint64
measure_trace (const SvSnapshot *snapshot)
{
  const SvTable *table = sv_snapshot_get_table (snapshot);
  guint n_blocks = sv_snapshot_get_n_blocks (snapshot, SV_ORDER_EVENT);
  SvBlock first, last;

  if (sv_snapshot_get_n_events (snapshot) == 0)
    return 0;
  first = sv_snapshot_get_block (snapshot, SV_ORDER_EVENT, 0);
  last = sv_snapshot_get_block (snapshot, SV_ORDER_EVENT, n_blocks - 1);
  return sv_time_difference (sv_table_get_ts (table, sv_block_get (&last, last.count - 1)),
                             sv_table_get_ts (table, sv_block_get (&first, 0)));
}

typedef struct {
  const SvSnapshot *snapshot;
  const SvWithdrawn *withdrawn;
  GCancellable *cancellable;
} Checking;

/* Reads the payloads that placing will read, and in that order, but only one of each run in a row. */
static gboolean
check_block (SvPiece *piece, gpointer data)
{
  const Checking *self = data;
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  SvBlock block = sv_snapshot_get_block (self->snapshot, SV_ORDER_EVENT, piece->number);
  guint64 run = G_MAXUINT64;
  SvEvent unused;

  for (guint i = 0; i < block.count; i++) {
    SvEventId id = sv_block_get (&block, i);

    if ((id - 1) / SV_RUN_SIZE == run || sv_table_get_kind (table, id) == SV_KIND_LOSS ||
        (self->withdrawn != NULL && sv_withdrawn_has (self->withdrawn, id)))
      continue;
    run = (id - 1) / SV_RUN_SIZE;
    sv_chunk_get_payload (sv_table_get_chunk (table, id), sv_chunk_slot (id), &unused);
  }
  return !g_cancellable_is_cancelled (self->cancellable);
}

/* Each event's place depends on earlier ones, but the checking of a capture file, which costs more, can be
 * shared. */
static void
check_capture (Checking self)
{
  guint n_workers;

  if (sv_snapshot_get_index (sv_snapshot_get_recorded (self.snapshot)) != NULL &&
      (n_workers = sv_pass_prepare (self.snapshot, SV_ORDER_EVENT, sv_snapshot_get_n_events (self.snapshot),
                                    self.cancellable)) > 1)
    sv_parallel_run (sv_snapshot_get_n_blocks (self.snapshot, SV_ORDER_EVENT), n_workers, check_block, &self);
}

static void
place_all (Builder *self, GCancellable *cancellable)
{
  const SvSnapshot *snapshot = self->result->snapshot, *recorded = sv_snapshot_get_recorded (snapshot);
  SvWithdrawn *withdrawn = sv_withdrawn_are_possible (recorded) ? sv_withdrawn_new (recorded) : NULL;

  check_capture ((Checking){ snapshot, withdrawn, cancellable });
  for (guint b = 0;
       b < sv_snapshot_get_n_blocks (snapshot, SV_ORDER_EVENT) && !g_cancellable_is_cancelled (cancellable);
       b++) {
    SvBlock block = sv_snapshot_get_block (snapshot, SV_ORDER_EVENT, b);

    for (guint i = 0; i < block.count; i++) {
      SvEventId id = sv_block_get (&block, i);

      if (withdrawn != NULL && sv_withdrawn_has (withdrawn, id))
        self->result->cells[id] = SV_MEMBER_IS_WITHDRAWN;
      else
        place (self, id);
    }
  }
  g_clear_pointer (&withdrawn, sv_withdrawn_unref);
}

SvConversations *
sv_conversations_new (SvSnapshot *snapshot, GCancellable *cancellable)
{
  g_autoptr (SvConversations) self = g_atomic_rc_box_new (SvConversations);
  g_autoptr (GArray) of_tag = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GHashTable) of_thread = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autofree Errand *of_actor = g_new0 (Errand, sv_snapshot_get_n_actors (snapshot) + 1);
  guint64 n_events = sv_snapshot_get_n_events (snapshot);

  *self = (SvConversations){ sv_snapshot_ref (snapshot), 0, sv_new_large (guint32, n_events + 1),
                             g_array_new (FALSE, TRUE, sizeof (SvConversation)),
                             sv_names_new ((guint32) MIN (n_events, SV_MEMBER_NUMBER)) };
  g_array_set_size (self->all, 1);
  place_all (&(Builder){ self, sv_snapshot_get_table (snapshot), n_events, measure_trace (snapshot), of_tag,
                         of_actor, of_thread },
             cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

SvConversations *
sv_conversations_ref (SvConversations *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
conversations_clear (gpointer data)
{
  SvConversations *self = data;

  sv_snapshot_unref (self->snapshot);
  sv_free_large (self->cells);
  g_array_unref (self->all);
  sv_names_free (self->tags);
}

void
sv_conversations_unref (SvConversations *self)
{
  g_atomic_rc_box_release_full (self, conversations_clear);
}

void
sv_conversations_append_key (const SvConversations *self, guint32 conversation, GString *out)
{
  const SvConversation *found = sv_conversations_get (self, conversation);

  if (found->tag != SV_NO_NAME)
    sv_text_append (out, sv_names_get (self->tags, found->tag));
  else
    sv_append_int (g_string_append_c (out, '#'), (gint64) found->first);
}

guint32
sv_conversations_find_key (const SvConversations *self, const char *key)
{
  SvText wanted = sv_text (key);
  guint64 index;

  for (guint32 number = 1; sv_names_get_count (self->tags) > 0 && number <= self->count; number++) {
    guint32 tag = sv_conversations_get (self, number)->tag;

    if (tag != SV_NO_NAME && sv_text_equal (sv_names_get (self->tags, tag), wanted))
      return number;
  }
  return key[0] == '#' && sv_text_to_uint (sv_text (key + 1), &index) &&
                 index <= sv_snapshot_get_n_events (self->snapshot)
             ? sv_conversations_find (self, index)
             : SV_NO_CONVERSATION;
}
