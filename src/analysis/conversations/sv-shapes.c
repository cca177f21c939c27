#include "sv-shapes.h"

#include "sv-calls.h"
#include "sv-event-cursor.h"
#include "sv-large-arrays.h"
#include "sv-numbering.h"

#include <stdlib.h>

#define MAX_NAMED_STEPS 2
#define MAX_LABEL_CHARS 32
/* A description is made while the window waits, so it reads no more of a conversation. */
#define MAX_COMPARED_EVENTS 20000

/* Each step is an even number, and its failure the next. */
static inline guint64
get_failure (guint32 step)
{
  return (guint64) step * 2 + 1;
}

static guint64
hash_conversation (const SvShapes *self, guint32 conversation, guint32 *seen_in)
{
  SvEventList events = sv_steps_list (self->steps, conversation);
  guint64 hash = 0;

  for (guint64 i = 0; i < events.count; i++) {
    guint64 member = (guint64) sv_steps_find (self->steps, events.ids[i]) * 2;

    for (guint64 last = member + sv_passing_has (self->failed, events.ids[i]); member <= last; member++) {
      hash += seen_in[member] != conversation ? sv_scramble (member) : 0;
      seen_in[member] = conversation;
    }
  }
  return hash;
}

static int
compare_shapes (gconstpointer a, gconstpointer b)
{
  const SvShapeInfo *x = a, *y = b;

  return x->count != y->count ? SV_COMPARE (y->count, x->count) : SV_COMPARE (x->example, y->example);
}

/* Those that only one conversation has are in order already, and there may be millions. */
static void
rank_shapes (SvShapes *self, const GArray *shapes)
{
  g_autofree guint32 *ranks = g_new (guint32, shapes->len);

  self->all = g_new0 (SvShapeInfo, shapes->len);
  for (int is_single = FALSE; is_single <= TRUE; is_single++) {
    for (guint i = 1; i < shapes->len; i++)
      if ((g_array_index (shapes, SvShapeInfo, i).count == 1) == is_single)
        self->all[++self->count] = g_array_index (shapes, SvShapeInfo, i);
    if (!is_single)
      qsort (self->all + 1, self->count, sizeof (SvShapeInfo), compare_shapes);
  }
  ranks[0] = 0;
  for (guint32 rank = 1; rank <= self->count; rank++)
    ranks[self->of_conversation[self->all[rank].example]] = rank;
  for (guint32 number = 1; number <= self->steps->conversations->count; number++)
    self->of_conversation[number] = ranks[self->of_conversation[number]];
}

SvShapes *
sv_shapes_new (const SvSteps *steps, const SvPeers *peers, const guint64 *failed, GCancellable *cancellable)
{
  guint32 count = steps->conversations->count;
  g_autofree guint32 *seen_in = g_new0 (guint32, get_failure (steps->count) + 1);
  g_autoptr (GArray) shapes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (SvShapeInfo)), 1);
  g_auto (SvNumbering) numbers = { 0 };
  SvShapes *self = g_new (SvShapes, 1);

  *self = (SvShapes){ steps, peers, failed, .of_conversation = sv_new_large (guint32, (gsize) count + 1),
                      .usual = g_new0 (guint32, peers->n_groups + 1) };
  for (guint32 number = 1; number <= count && !sv_should_stop (cancellable, number); number++) {
    SvShapeInfo *shape =
        sv_numbering_add_element (&numbers, hash_conversation (self, number, seen_in), shapes, sizeof *shape);

    if (shape->count++ == 0)
      shape->example = number;
    self->of_conversation[number] = (guint32) (shape - &g_array_index (shapes, SvShapeInfo, 0));
  }
  rank_shapes (self, shapes);
  for (guint32 number = 1; number <= count; number++) {
    guint32 *usual = &self->usual[peers->group_of[number]];

    if (*usual == SV_NO_CONVERSATION || self->of_conversation[number] < self->of_conversation[*usual])
      *usual = number;
  }
  return self;
}

void
sv_shapes_free (SvShapes *self)
{
  g_free (self->all);
  sv_free_large (self->of_conversation);
  g_free (self->usual);
  g_free (self);
}

/* The members of @own's shape that @other's lacks, in the order in which they happen. */
static GArray *
subtract (const SvShapes *self, guint32 own, guint32 other)
{
  GArray *extra = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_auto (SvNumbering) seen = { 0 };

  for (int is_own = FALSE; is_own <= TRUE; is_own++) {
    SvEventList events = sv_steps_list (self->steps, is_own ? own : other);

    for (guint64 i = 0; i < MIN (events.count, MAX_COMPARED_EVENTS); i++) {
      guint64 member = (guint64) sv_steps_find (self->steps, events.ids[i]) * 2;

      for (guint64 last = member + sv_passing_has (self->failed, events.ids[i]); member <= last; member++) {
        guint32 n_seen = seen.count;

        if (sv_numbering_add (&seen, member) > n_seen && is_own)
          g_array_append_val (extra, member);
      }
    }
  }
  return extra;
}

/* Of a failure that has spread, the innermost call is the last to begin. */
static void
append_failure (const SvShapes *self, const GArray *extra, GString *out)
{
  for (guint i = extra->len; i-- > 0;) {
    if (g_array_index (extra, guint64, i) % 2 == 1) {
      sv_text_append_display (
          out, sv_steps_get_label (self->steps, (guint32) (g_array_index (extra, guint64, i) / 2)),
          MAX_LABEL_CHARS);
      g_string_append (out, " failed");
      return;
    }
  }
}

static void
append_steps (const SvShapes *self, const char *word, const GArray *members, gsize start, GString *out)
{
  guint count = 0;

  for (guint i = 0; i < members->len; i++) {
    guint64 member = g_array_index (members, guint64, i);

    if (member % 2 == 1 || ++count > MAX_NAMED_STEPS)
      continue;
    g_string_append (out, count == 1 && out->len > start ? ", " : "");
    g_string_append (out, count == 1 ? word : " and ");
    sv_text_append_display (out, sv_steps_get_label (self->steps, (guint32) (member / 2)), MAX_LABEL_CHARS);
  }
  if (count > MAX_NAMED_STEPS)
    g_string_append_printf (out, " and %u more", count - MAX_NAMED_STEPS);
}

void
sv_shapes_describe (const SvShapes *self, guint32 conversation, GString *out)
{
  guint32 usual = self->usual[self->peers->group_of[conversation]];
  g_autoptr (GArray) extra = NULL, lacking = NULL;
  gsize start = out->len;

  if (self->of_conversation[conversation] == self->of_conversation[usual]) {
    g_string_append (out,
                     sv_peers_find (self->peers, conversation)->count > 1 ? "the usual" : "the only one");
    return;
  }
  extra = subtract (self, conversation, usual);
  lacking = subtract (self, usual, conversation);
  append_failure (self, extra, out);
  append_steps (self, "with ", extra, start, out);
  append_steps (self, "without ", lacking, start, out);
  if (out->len == start)
    g_string_append (out, lacking->len > 0 ? "without the usual failure" : "with other steps late on");
}

guint
sv_shapes_count_differences (const SvShapes *self, guint32 a, guint32 b)
{
  g_autoptr (GArray) only_a = subtract (self, a, b), only_b = subtract (self, b, a);

  return only_a->len + only_b->len;
}
