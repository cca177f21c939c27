#include "sv-steps.h"

#include "sv-event-cursor.h"
#include "sv-families.h"
#include "sv-large-arrays.h"
#include "sv-mask.h"
#include "sv-numbering.h"

/* A label is masked only this far, so that a huge one costs no more. */
#define MAX_LABEL_SIZE 1024
/* So many labels are masked before the first is looked up. */
#define BATCH 16

typedef struct {
  SvEventId event;
  GString *masked; /* its label, unless that has a number already */
  guint64 hash;
} Waiting;

typedef struct {
  SvSteps *result;
  guint32 *masked_labels; /* by the label's cell: a number plus 1, or 0 */
  Waiting waiting[BATCH];
  guint n_waiting;
  SvNumbering labels; /* by their hashes */
  /* Most labels have one step, so only the others are looked up by their hashes. */
  GArray *first_steps, *later_steps;
  SvNumbering later;
} Builder;

static void
find_roles (SvSteps *self)
{
  SvSnapshot *snapshot = self->conversations->snapshot;
  g_autoptr (SvFamilies) families = sv_families_new (snapshot, NULL);
  g_autofree guint32 *of_family = g_new0 (guint32, sv_families_get_count (families) + 1);
  guint32 n_actors = sv_snapshot_get_n_actors (snapshot);

  self->roles = g_new (SvRole, n_actors + 1);
  self->role_of_actor = g_new0 (guint32, n_actors + 1);
  for (guint32 actor = 0; actor < n_actors; actor++) {
    guint32 family = sv_families_find (families, actor);
    const char *name = sv_snapshot_get_actor_title (snapshot, actor);

    if (family != SV_NO_FAMILY && of_family[family] != 0) {
      self->role_of_actor[actor] = of_family[family] - 1;
      continue;
    }
    if (family != SV_NO_FAMILY) {
      name = g_string_chunk_insert (self->texts, sv_families_get (families, family)->name);
      of_family[family] = self->n_roles + 1;
    }
    self->roles[self->n_roles] =
        (SvRole){ name != NULL ? name : sv_snapshot_get_actor_name (snapshot, actor), actor };
    self->role_of_actor[actor] = self->n_roles++;
  }
}

guint32
sv_steps_add_label (SvSteps *self, SvText label)
{
  label.data = g_string_chunk_insert_len (self->texts, label.data, (gssize) label.len);
  return g_array_append_val (self->labels, label)->len - 1;
}

/* A number's sign is a part of it, and a list of numbers is one however long it is. */
static void
join_stars (GString *masked)
{
  char *start = masked->str, *out = strchr (start, SV_MASK_CHAR);

  if (out == NULL)
    return;
  for (const char *at = out; *at != '\0'; at++) {
    char *before;

    if (*at == SV_MASK_CHAR) {
      out -= out > start && out[-1] == '-' && (out - 1 == start || strchr (" _=:,(", out[-2]) != NULL);
      for (before = out; before > start && (before[-1] == ' ' || before[-1] == ',');)
        before--;
      out = before > start && before[-1] == SV_MASK_CHAR ? before - 1 : out;
    }
    *out++ = *at;
  }
  g_string_truncate (masked, (gsize) (out - start));
}

static void
mask_label (Builder *self, Waiting *waiting, const SvChunk *chunk)
{
  guint slot = sv_chunk_slot (waiting->event);
  guint32 cell = chunk->label[slot];
  SvText label;
  SvEvent texts;

  if (self->masked_labels[cell] != 0)
    return;
  texts.label = cell != 0 ? sv_names_get (self->result->table->labels, cell - 1) : (SvText){ 0 };
  if (cell == 0)
    sv_chunk_get_payload (chunk, slot, &texts);
  label = texts.label;
  if (label.len > MAX_LABEL_SIZE)
    for (label.len = MAX_LABEL_SIZE; (label.data[label.len] & 0xC0) == 0x80;)
      label.len--;
  sv_mask_append (g_string_truncate (waiting->masked, 0), label);
  join_stars (waiting->masked);
  waiting->hash = sv_text_hash ((SvText){ waiting->masked->str, waiting->masked->len }, 0);
  sv_numbering_prefetch (&self->labels, waiting->hash);
}

static inline guint32
find_label (Builder *self, const Waiting *waiting, guint32 cell)
{
  guint32 number;

  if (self->masked_labels[cell] != 0)
    return self->masked_labels[cell] - 1;
  number = sv_numbering_add (&self->labels, waiting->hash) - 1;
  if (number == self->first_steps->len) {
    sv_steps_add_label (self->result, (SvText){ waiting->masked->str, waiting->masked->len });
    g_array_append_vals (self->first_steps, &(guint32){ SV_NO_STEP }, 1);
  }
  if (cell != 0)
    self->masked_labels[cell] = number + 1;
  return number;
}

static inline gboolean
is_step (const SvSteps *self, SvEventId id, SvKind kind)
{
  return !sv_kind_ends_call (kind) && kind != SV_KIND_LOSS &&
         !(self->conversations->cells[id] & SV_MEMBER_IS_WITHDRAWN) &&
         (kind != SV_KIND_RECEIVE ||
          sv_snapshot_get_link (self->conversations->snapshot, id, SV_LINK_PARTNER) == SV_NO_EVENT);
}

static void
add_event (Builder *builder, const Waiting *waiting)
{
  SvSteps *self = builder->result;
  SvEventId id = waiting->event;
  const SvChunk *chunk = sv_table_get_chunk (self->table, id);
  guint slot = sv_chunk_slot (id);
  guint32 from = self->role_of_actor[chunk->from[slot]], to = self->role_of_actor[chunk->to[slot]];
  guint32 label = find_label (builder, waiting, chunk->label[slot]);
  guint32 *step = &g_array_index (builder->first_steps, guint32, label);

  if (*step != SV_NO_STEP &&
      (sv_steps_get (self, *step)->from != from || sv_steps_get (self, *step)->to != to))
    step = sv_numbering_add_element (&builder->later, sv_scramble ((guint64) from << 32 | to) + label,
                                     builder->later_steps, sizeof *step);
  if (*step == SV_NO_STEP) {
    g_array_append_vals (self->infos, &(SvStepInfo){ from, to, label, 0, id }, 1);
    *step = ++self->count;
  }
  g_array_index (self->infos, SvStepInfo, *step).count++;
  self->of_event[id] = *step;
  self->starts[sv_conversations_find (self->conversations, id) + 2]++;
}

static void
add_waiting (Builder *self)
{
  for (guint i = 0; i < self->n_waiting; i++)
    add_event (self, &self->waiting[i]);
  self->n_waiting = 0;
}

static void
number_steps (SvSteps *self, const guint64 *passing, GCancellable *cancellable)
{
  const SvSnapshot *snapshot = self->conversations->snapshot;
  g_autofree guint32 *masked_labels = g_new0 (guint32, sv_snapshot_get_n_labels (snapshot) + 1);
  g_autoptr (GArray) first_steps = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) later_steps = g_array_new (FALSE, TRUE, sizeof (guint32));
  Builder builder = { self, masked_labels, .first_steps = first_steps, .later_steps = later_steps };
  SvEventCursor cursor = { snapshot, cancellable };

  for (guint i = 0; i < BATCH; i++)
    builder.waiting[i].masked = g_string_new (NULL);
  for (SvEventId id; (id = sv_event_cursor_next (&cursor)) != SV_NO_EVENT;) {
    const SvChunk *chunk = sv_table_get_chunk (self->table, id);

    if (!is_step (self, id, sv_chunk_get_kind (chunk, sv_chunk_slot (id))) || !sv_passing_has (passing, id))
      continue;
    builder.waiting[builder.n_waiting].event = id;
    mask_label (&builder, &builder.waiting[builder.n_waiting++], chunk);
    if (builder.n_waiting == BATCH)
      add_waiting (&builder);
  }
  add_waiting (&builder);
  for (guint i = 0; i < BATCH; i++)
    g_string_free (builder.waiting[i].masked, TRUE);
  sv_numbering_clear (&builder.labels);
  sv_numbering_clear (&builder.later);
}

/* The counts lie two places on, so that filling each part leaves its start in its own place. */
static void
list_by_conversation (SvSteps *self, GCancellable *cancellable)
{
  SvEventCursor cursor = { self->conversations->snapshot, cancellable };
  guint32 count = self->conversations->count;

  for (guint32 i = 2; i <= count + 2; i++)
    self->starts[i] += self->starts[i - 1];
  self->events = sv_new_large (SvEventId, self->starts[count + 2] + 1);
  for (SvEventId id; (id = sv_event_cursor_next (&cursor)) != SV_NO_EVENT;)
    if (self->of_event[id] != SV_NO_STEP)
      self->events[self->starts[sv_conversations_find (self->conversations, id) + 1]++] = id;
}

SvSteps *
sv_steps_new (SvConversations *conversations, const guint64 *passing, GCancellable *cancellable)
{
  g_autoptr (SvSteps) self = g_new0 (SvSteps, 1);

  self->conversations = sv_conversations_ref (conversations);
  self->table = sv_snapshot_get_table (conversations->snapshot);
  self->of_event = sv_new_large (guint32, sv_snapshot_get_n_events (conversations->snapshot) + 1);
  self->infos = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (SvStepInfo)), 1);
  self->labels = g_array_new (FALSE, FALSE, sizeof (SvText));
  self->texts = g_string_chunk_new (16384);
  self->starts = sv_new_large (guint64, (gsize) conversations->count + 3);
  find_roles (self);
  number_steps (self, passing, cancellable);
  list_by_conversation (self, cancellable);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

void
sv_steps_free (SvSteps *self)
{
  sv_conversations_unref (self->conversations);
  sv_free_large (self->of_event);
  g_array_unref (self->infos);
  g_array_unref (self->labels);
  g_free (self->roles);
  g_free (self->role_of_actor);
  g_string_chunk_free (self->texts);
  sv_free_large (self->starts);
  sv_free_large (self->events);
  g_free (self);
}

void
sv_steps_append_key (const SvSteps *self, guint32 step, GString *out)
{
  const SvStepInfo *info = sv_steps_get (self, step);

  sv_mask_append (out, sv_text (self->roles[info->from].name));
  if (info->to != info->from)
    sv_mask_append (g_string_append (out, " -> "), sv_text (self->roles[info->to].name));
  sv_text_append (g_string_append (out, ": "), sv_steps_get_label (self, step));
}
