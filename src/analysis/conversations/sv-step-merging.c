#include "sv-step-merging.h"

#include "sv-calls.h"
#include "sv-large-arrays.h"
#include "sv-mask.h"
#include "sv-numbering.h"

/* A word is fixed text if this many steps have it, and so many steps must fit a pattern. */
#define MIN_VARIANTS 24
/* A step with this share of its pattern's events is no id, as in "GET /users/me". */
#define COMMON_PERCENT 10

typedef struct {
  guint32 n_steps;
  guint32 merged; /* the new step, once there is one */
  guint64 n_events;
} Pattern;

typedef struct {
  SvSteps *steps;
  /* How many steps have each word, by its hash. Ids that share a counter seldom add up to a fixed word. */
  guint8 *uses;
  gsize mask;
  SvNumbering fixed_words; /* the exact counts of the words whose counters are high */
  GArray *exact_uses;
} Merger;

static const gboolean separates[256] = {
  [' '] = TRUE, ['/'] = TRUE, ['='] = TRUE, [':'] = TRUE, [','] = TRUE, ['?'] = TRUE,          ['&'] = TRUE,
  ['('] = TRUE, [')'] = TRUE, ['['] = TRUE, [']'] = TRUE, ['"'] = TRUE, ['\''] = TRUE,         ['#'] = TRUE,
  ['-'] = TRUE, ['_'] = TRUE, ['.'] = TRUE, ['@'] = TRUE, ['+'] = TRUE, [SV_MASK_CHAR] = TRUE,
};

/* Takes the next word off @rest. */
static inline gboolean
take_word (SvText *rest, SvText *word)
{
  const char *at = rest->data, *end = at + rest->len, *start;

  while (at < end && separates[(guchar) *at])
    at++;
  for (start = at; at < end && !separates[(guchar) *at];)
    at++;
  *word = sv_text_between (start, at);
  *rest = sv_text_between (at, end);
  return word->len > 0;
}

static guint64
get_ends (const SvSteps *steps, guint32 step)
{
  return (guint64) sv_steps_get (steps, step)->from << 32 | sv_steps_get (steps, step)->to;
}

/* A traced program has many functions in a module, and none of them is an id. */
static gboolean
may_hold_id (const SvSteps *steps, guint32 step)
{
  SvEventId first = sv_steps_get (steps, step)->first;
  const SvChunk *chunk = sv_table_get_chunk (steps->table, first);
  guint slot = sv_chunk_slot (first);
  SvText label = sv_steps_get_label (steps, step);

  return sv_chunk_get_kind (chunk, slot) != SV_KIND_CALL || chunk->from[slot] != chunk->to[slot] ||
         label.data[0] == '/' || memchr (label.data, ' ', label.len) != NULL;
}

static void
count_words (Merger *self, guint32 step, gboolean is_exact)
{
  SvText rest = sv_steps_get_label (self->steps, step);

  for (SvText word; take_word (&rest, &word);) {
    guint64 hash = sv_text_hash (word, get_ends (self->steps, step));
    guint8 *uses = &self->uses[hash & self->mask];

    if (!is_exact)
      *uses += *uses < MIN_VARIANTS;
    else if (*uses == MIN_VARIANTS)
      ++*(guint32 *) sv_numbering_add_element (&self->fixed_words, hash, self->exact_uses, sizeof (guint32));
  }
}

/* Fails unless the label has a fixed word. A run of other words, with what joins them, makes one star. */
static gboolean
write_pattern (Merger *self, guint32 step, GString *out)
{
  SvText rest = sv_steps_get_label (self->steps, step);
  const char *gap = rest.data;
  gboolean has_fixed = FALSE, follows_id = FALSE;

  g_string_truncate (out, 0);
  for (SvText word; take_word (&rest, &word); gap = rest.data) {
    guint32 number =
        sv_numbering_find (&self->fixed_words, sv_text_hash (word, get_ends (self->steps, step)));
    gboolean is_fixed = g_array_index (self->exact_uses, guint32, number) >= MIN_VARIANTS;

    if (is_fixed || !follows_id) {
      sv_text_append (out, sv_text_between (follows_id ? MAX (gap, word.data - 1) : gap, word.data));
      if (!is_fixed && out->len > 0 && out->str[out->len - 1] == SV_MASK_CHAR)
        g_string_truncate (out, out->len - 1);
      sv_text_append (out, is_fixed ? word : (SvText){ &(char){ SV_MASK_CHAR }, 1 });
    }
    has_fixed |= is_fixed;
    follows_id = !is_fixed;
  }
  if (!follows_id)
    sv_text_append (out, sv_text_between (gap, rest.data));
  return has_fixed;
}

static gboolean
is_variant (const SvStepInfo *info, const Pattern *pattern)
{
  return pattern->n_steps >= MIN_VARIANTS && (guint64) info->count * 100 < pattern->n_events * COMMON_PERCENT;
}

/* @of_step has each step's pattern, and gets its new number. */
static void
renumber (Merger *self, GArray *patterns, guint32 *of_step, GString *text)
{
  SvSteps *steps = self->steps;
  SvStepInfo *infos = &g_array_index (steps->infos, SvStepInfo, 0);
  guint32 count = 0;

  for (guint32 step = 1; step <= steps->count; step++) {
    Pattern *pattern = &g_array_index (patterns, Pattern, of_step[step]);
    SvStepInfo info = infos[step];

    if (is_variant (&info, pattern) && pattern->merged != SV_NO_STEP) {
      infos[of_step[step] = pattern->merged].count += info.count;
      continue;
    }
    if (is_variant (&info, pattern)) {
      write_pattern (self, step, text);
      info.label = sv_steps_add_label (steps, (SvText){ text->str, text->len });
      pattern->merged = count + 1;
    }
    infos[of_step[step] = ++count] = info;
  }
  for (guint64 i = 0; count < steps->count && i < steps->starts[steps->conversations->count + 1]; i++)
    steps->of_event[steps->events[i]] = of_step[steps->of_event[steps->events[i]]];
  g_array_set_size (steps->infos, (steps->count = count) + 1);
}

static void
merge (Merger *self, GCancellable *cancellable)
{
  const SvSteps *steps = self->steps;
  sv_autofree_large guint32 *of_step = sv_new_large (guint32, (gsize) steps->count + 1);
  g_autoptr (GArray) patterns = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Pattern)), 1);
  g_autoptr (GString) text = g_string_new (NULL);
  g_auto (SvNumbering) numbers = { 0 };

  for (guint32 step = 1; step <= steps->count && !sv_should_stop (cancellable, step); step++) {
    Pattern *pattern;

    if (!may_hold_id (steps, step) || !write_pattern (self, step, text))
      continue;
    pattern = sv_numbering_add_element (
        &numbers, sv_text_hash ((SvText){ text->str, text->len }, get_ends (steps, step)), patterns,
        sizeof *pattern);
    pattern->n_steps++;
    pattern->n_events += sv_steps_get (steps, step)->count;
    of_step[step] = (guint32) (pattern - &g_array_index (patterns, Pattern, 0));
  }
  if (!g_cancellable_is_cancelled (cancellable))
    renumber (self, patterns, of_step, text);
}

void
sv_steps_merge_ids (SvSteps *steps, GCancellable *cancellable)
{
  gsize size = (gsize) 1 << g_bit_storage (steps->count);
  sv_autofree_large guint8 *uses = sv_new_large (guint8, size);
  g_autoptr (GArray) exact_uses = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint32)), 1);
  Merger self = { steps, uses, size - 1, .exact_uses = exact_uses };

  for (int is_exact = FALSE; is_exact <= TRUE; is_exact++)
    for (guint32 step = 1; step <= steps->count && !sv_should_stop (cancellable, step); step++)
      if (may_hold_id (steps, step))
        count_words (&self, step, is_exact);
  if (self.fixed_words.count > 0)
    merge (&self, cancellable);
  sv_numbering_clear (&self.fixed_words);
}
