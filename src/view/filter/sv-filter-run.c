#include "sv-filter-private.h"

#include "sv-actor-list.h"
#include "sv-path-reader.h"
#include "sv-search.h"
#include "sv-typed-time.h"

/* Events that name no category are in this one. */
#define DEFAULT_CAT "default"

typedef enum {
  NAMES_ACTORS,
  NAMES_LABELS,
  NAMES_CATS,
  NAMES_SOURCES,
  NAMES_KINDS,
  N_NAME_SETS
} NameSet;

typedef enum {
  VERDICT_UNKNOWN,
  VERDICT_MISS,
  VERDICT_HIT,
} Verdict;

/* What a run keeps about one node. */
typedef struct {
  guint8 *verdicts[N_NAME_SETS]; /* so that each name is judged once; made when first needed */
  gboolean needs_reader;
  SvPathReader *reader;   /* made when first needed */
  guint8 *value_verdicts; /* by the reader's numbers */
  gint64 bound;
  SvRegexRun *regex;
  SvMatcher *matcher;
} Memo;

struct _SvFilterRun {
  const SvFilter *filter;
  const SvSnapshot *snapshot;
  const SvTable *table;
  Memo *memos;
  guint32 n_names[N_NAME_SETS];
  SvFamilies *families; /* NULL until a name with a star needs them */
  GString *scratch;
  GError *error;

  /* The event being judged. */
  SvEventId id;
  const SvChunk *chunk;
  guint slot;
  gboolean has_payload;
  SvEvent payload; /* only the texts that are in no column */
};

static gint64
place_bound (const SvNode *node, SvTimeRange range)
{
  gint64 ts;

  if (node->origin != SV_ORIGIN_DAY)
    return node->origin == SV_ORIGIN_START ? sv_time_add (range.first, node->bound) : node->bound;
  if (node->is_past_midnight)
    range.last = G_MAXINT64;
  /* It has been parsed before, so it can only fail by lying outside the times that there are. */
  return sv_time_of_day_parse (node->time_of_day, range, &ts) ? ts
         : range.first < 0                                    ? G_MININT64
                                                              : G_MAXINT64;
}

static void
prepare (SvFilterRun *self, const SvNode *node, GCancellable *cancellable)
{
  SvTimeRange range = sv_snapshot_get_time_range (self->snapshot);
  Memo *memo = &self->memos[node->number];

  memo->bound = place_bound (node, range);
  memo->needs_reader = node->path != NULL && sv_path_needs_parsing (node->path);
  if (node->regex != NULL)
    memo->regex = sv_regex_run_new (node->regex, cancellable);
  if (node->needle != NULL)
    memo->matcher = sv_matcher_new (node->needle);
  for (guint i = 0; i < node->children->len; i++)
    prepare (self, node->children->pdata[i], cancellable);
}

SvFilterRun *
sv_filter_run_new (const SvFilter *filter, const SvSnapshot *snapshot, GCancellable *cancellable)
{
  const SvTable *table = sv_snapshot_get_table (snapshot);
  SvFilterRun *self = g_new (SvFilterRun, 1);

  *self = (SvFilterRun){
    .filter = filter,
    .snapshot = snapshot,
    .table = table,
    .memos = g_new0 (Memo, filter->n_nodes),
    .n_names = { sv_snapshot_get_n_actors (snapshot), sv_snapshot_get_n_labels (snapshot),
                 sv_snapshot_get_n_cats (snapshot), sv_sources_get_count (table->sources), SV_N_KINDS },
    .scratch = g_string_new (NULL),
  };
  prepare (self, filter->root, cancellable);
  return self;
}

void
sv_filter_run_free (SvFilterRun *self)
{
  for (Memo *memo = self->memos; memo < self->memos + self->filter->n_nodes; memo++) {
    for (NameSet set = 0; set < N_NAME_SETS; set++)
      g_free (memo->verdicts[set]);
    g_clear_pointer (&memo->reader, sv_path_reader_free);
    g_free (memo->value_verdicts);
    g_clear_pointer (&memo->regex, sv_regex_run_free);
    g_clear_pointer (&memo->matcher, sv_matcher_free);
  }
  g_free (self->memos);
  g_clear_pointer (&self->families, sv_families_unref);
  g_string_free (self->scratch, TRUE);
  g_clear_error (&self->error);
  g_free (self);
}

static const SvEvent *
get_payload (SvFilterRun *self)
{
  if (!self->has_payload) {
    self->has_payload = TRUE;
    self->payload = (SvEvent){ 0 };
    sv_chunk_get_payload (self->chunk, self->slot, &self->payload);
    /* An overlay may give a new label to an event whose own is in the payload. */
    if (self->payload.label.data != NULL && self->chunk->label[self->slot] != 0)
      self->payload.label = (SvText){ 0 };
  }
  return &self->payload;
}

static inline gboolean
passes (SvOutcomes outcomes, gboolean is_less, gboolean is_greater)
{
  return (outcomes & (is_less ? SV_LESS : is_greater ? SV_GREATER : SV_SAME)) != 0;
}

static gboolean
judge_value (SvFilterRun *self, const SvNode *node, const SvValue *value)
{
  const SvLiteral *literals = (const SvLiteral *) (gconstpointer) node->literals->data;
  const Memo *memo = &self->memos[node->number];
  int order;

  if (value->type == SV_VALUE_ABSENT || self->error != NULL)
    return FALSE;
  switch (node->type) {
  case SV_NODE_SEARCH:
    return sv_matcher_matches_text (memo->matcher, value->data);
  case SV_NODE_EQUALS:
    for (guint i = 0; i < node->literals->len; i++)
      if (sv_value_equals (value, &literals[i], self->scratch))
        return TRUE;
    return FALSE;
  case SV_NODE_ORDER:
    return sv_value_compare (value, literals, self->scratch, &order) &&
           passes (node->outcomes, order<0, order> 0) &&
           (node->children->len == 0 || judge_value (self, node->children->pdata[0], value));
  case SV_NODE_CONTAINS:
    return sv_value_contains (value, literals, self->scratch);
  case SV_NODE_REGEX:
    return sv_regex_run_match (memo->regex, sv_value_get_text (*value, self->scratch), &self->error) ==
           SV_REGEX_HIT;
  default:
    g_assert (node->type == SV_NODE_HAS);
    return value->type != SV_VALUE_TEXT || value->data.len > 0;
  }
}

static gboolean
judge_text (SvFilterRun *self, const SvNode *node, SvText text)
{
  return text.data != NULL && judge_value (self, node, &(SvValue){ SV_VALUE_TEXT, text });
}

static gboolean
judge_field (SvFilterRun *self, const SvNode *node, const SvEvent *event)
{
  SvValue value = sv_path_get_value (node->path, event, self->scratch);

  return judge_value (self, node, &value);
}

static gboolean
names_family (SvFilterRun *self, const SvNode *node, guint32 actor)
{
  for (guint i = 0; node->type == SV_NODE_EQUALS && i < node->literals->len; i++)
    if (sv_actor_is_of_family (self->snapshot, actor, g_array_index (node->literals, SvLiteral, i).text,
                               &self->families))
      return TRUE;
  return FALSE;
}

G_GNUC_NO_INLINE static gboolean
judge_new_name (SvFilterRun *self, const SvNode *node, NameSet set, guint32 number)
{
  const SvNames *tables[] = { self->table->actors, self->table->labels, self->table->cats };
  guint8 **verdicts = &self->memos[node->number].verdicts[set];
  gboolean is_hit;

  if (set < G_N_ELEMENTS (tables)) {
    /* A range has two bounds, which a name and a title must not meet one each. */
    is_hit = judge_text (self, node, sv_names_get (tables[set], number)) ||
             (set == NAMES_ACTORS && node->type != SV_NODE_ORDER &&
              (judge_text (self, node, sv_text (sv_snapshot_get_actor_title (self->snapshot, number))) ||
               names_family (self, node, number)));
  } else {
    SvEvent event = { .kind = sv_chunk_get_kind (self->chunk, self->slot),
                      .source = sv_sources_get (self->table->sources, self->chunk->source[self->slot]) };

    is_hit = judge_field (self, node, &event);
  }
  if (*verdicts == NULL)
    *verdicts = g_new0 (guint8, self->n_names[set]);
  (*verdicts)[number] = is_hit ? VERDICT_HIT : VERDICT_MISS;
  return is_hit;
}

static inline gboolean
judge_name (SvFilterRun *self, const SvNode *node, NameSet set, guint32 number)
{
  const guint8 *verdicts = self->memos[node->number].verdicts[set];

  if (G_UNLIKELY (verdicts == NULL || verdicts[number] == VERDICT_UNKNOWN))
    return judge_new_name (self, node, set, number);
  return verdicts[number] == VERDICT_HIT;
}

static inline gboolean
is_loss (const SvFilterRun *self)
{
  return sv_chunk_get_kind (self->chunk, self->slot) == SV_KIND_LOSS;
}

static inline gboolean
judge_end (SvFilterRun *self, const SvNode *node, gboolean is_from)
{
  if (G_UNLIKELY (is_loss (self)))
    return judge_text (self, node, is_from ? get_payload (self)->from : get_payload (self)->to);
  return judge_name (self, node, NAMES_ACTORS, (is_from ? self->chunk->from : self->chunk->to)[self->slot]);
}

typedef struct {
  SvFilterRun *run;
  const SvNode *node;
} ValueTest;

static gboolean
test_value (const SvValue *value, gpointer data)
{
  return judge_value (((ValueTest *) data)->run, ((ValueTest *) data)->node, value);
}

SV_ALWAYS_INLINE gboolean
judge_part (SvFilterRun *self, const SvNode *node)
{
  Memo *memo = &self->memos[node->number];
  guint8 *verdict;
  guint number;

  if (G_UNLIKELY (memo->reader == NULL)) {
    memo->reader = sv_path_reader_new (node->path, self->snapshot);
    memo->value_verdicts = g_new0 (guint8, SV_N_VALUE_NUMBERS);
  }
  number = sv_path_reader_read (memo->reader, self->id);
  verdict = &memo->value_verdicts[number];
  if (number == SV_UNNUMBERED_VALUE || *verdict == VERDICT_UNKNOWN)
    *verdict =
        sv_values_test (sv_path_reader_get_value (memo->reader), test_value, &(ValueTest){ self, node })
            ? VERDICT_HIT
            : VERDICT_MISS;
  return *verdict == VERDICT_HIT;
}

static inline gboolean
judge_path (SvFilterRun *self, const SvNode *node)
{
  guint32 word;

  if (self->memos[node->number].needs_reader)
    return judge_part (self, node);
  switch (node->path->field) {
  case SV_FIELD_KIND:
    return judge_name (self, node, NAMES_KINDS, sv_chunk_get_kind (self->chunk, self->slot));
  case SV_FIELD_SOURCE:
    return judge_name (self, node, NAMES_SOURCES, self->chunk->source[self->slot]);
  case SV_FIELD_ACTOR:
    return judge_end (self, node, TRUE) || judge_end (self, node, FALSE);
  case SV_FIELD_FROM:
  case SV_FIELD_TO:
    return judge_end (self, node, node->path->field == SV_FIELD_FROM);
  case SV_FIELD_LABEL:
    if ((word = self->chunk->label[self->slot]) != 0)
      return judge_name (self, node, NAMES_LABELS, word - 1);
    break;
  case SV_FIELD_CAT:
    if ((word = self->chunk->cat[self->slot]) != 0)
      return judge_name (self, node, NAMES_CATS, word - 1);
    if (get_payload (self)->cat.data == NULL && node->type != SV_NODE_HAS)
      return judge_text (self, node, sv_text (DEFAULT_CAT));
    break;
  default:
    break;
  }
  return judge_field (self, node, get_payload (self));
}

static gboolean
search (SvFilterRun *self, const SvNode *node)
{
  guint32 label = self->chunk->label[self->slot], cat = self->chunk->cat[self->slot];

  return (label != 0 && judge_name (self, node, NAMES_LABELS, label - 1)) || judge_end (self, node, TRUE) ||
         judge_end (self, node, FALSE) || (cat != 0 && judge_name (self, node, NAMES_CATS, cat - 1)) ||
         sv_matcher_matches_event (self->memos[node->number].matcher, get_payload (self));
}

static inline SvEventId
get_partner (const SvFilterRun *self)
{
  return sv_snapshot_get_link (self->snapshot, self->id, SV_LINK_PARTNER);
}

static inline gboolean
get_number (const SvFilterRun *self, SvField field, gint64 *number)
{
  SvKind kind = sv_chunk_get_kind (self->chunk, self->slot);
  SvEventId partner;

  if (field == SV_FIELD_INDEX || field == SV_FIELD_DETAIL) {
    *number = field == SV_FIELD_INDEX ? (gint64) self->id : self->chunk->detail[self->slot];
    return TRUE;
  }
  if (field == SV_FIELD_PAIR)
    return (*number = (gint64) get_partner (self)) != 0;
  if (sv_chunk_get_clock (self->chunk, self->slot) == SV_CLOCK_NONE)
    return FALSE;
  *number = self->chunk->ts[self->slot];
  if (field != SV_FIELD_DURATION)
    return TRUE;
  if ((partner = get_partner (self)) == SV_NO_EVENT ||
      sv_table_get_clock (self->table, partner) == SV_CLOCK_NONE)
    return FALSE;
  *number = sv_time_difference (*number, sv_table_get_ts (self->table, partner));
  if (kind == SV_KIND_CALL || kind == SV_KIND_SEND)
    *number = -*number;
  return TRUE;
}

static gboolean
is_unpaired (const SvFilterRun *self)
{
  SvKind kind = sv_chunk_get_kind (self->chunk, self->slot);

  return (kind == SV_KIND_CALL || sv_kind_ends_call (kind) || kind == SV_KIND_SEND ||
          kind == SV_KIND_RECEIVE) &&
         get_partner (self) == SV_NO_EVENT;
}

static gboolean
judge (SvFilterRun *self, const SvNode *node)
{
  gint64 number, bound;

  switch (node->type) {
  case SV_NODE_ALL:
  case SV_NODE_ANY:
    for (guint i = 0; i < node->children->len; i++)
      if (judge (self, node->children->pdata[i]) == (node->type == SV_NODE_ANY))
        return node->type == SV_NODE_ANY;
    return node->type == SV_NODE_ALL;
  case SV_NODE_NOT:
    return !judge (self, node->children->pdata[0]);
  case SV_NODE_UNPAIRED:
    return is_unpaired (self);
  case SV_NODE_SEARCH:
    return node->needle[0] == '\0' || search (self, node);
  case SV_NODE_NUMBER:
    bound = self->memos[node->number].bound;
    return get_number (self, node->path->field, &number) &&
           passes (node->outcomes, number<bound, number> bound);
  case SV_NODE_HAS:
    if (sv_field_get_info (node->path->field)->traits & SV_FIELD_IS_NUMBER)
      return get_number (self, node->path->field, &number);
    G_GNUC_FALLTHROUGH;
  default:
    return judge_path (self, node);
  }
}

G_GNUC_NO_INLINE static gboolean
place_error (SvFilterRun *self)
{
  if (self->error->domain != G_IO_ERROR)
    g_prefix_error (&self->error, "at event %" G_GUINT64_FORMAT ", ", self->id);
  return FALSE;
}

/* A filter that @is_one_part needs no columns, and no walk down its tree. */
SV_ALWAYS_INLINE gboolean
matches (SvFilterRun *self, SvEventId event, gboolean is_one_part)
{
  gboolean is_match;

  if (G_UNLIKELY (self->error != NULL))
    return FALSE;
  self->id = event;
  if (is_one_part) {
    is_match = judge_part (self, self->filter->root);
  } else {
    self->chunk = sv_table_get_chunk (self->table, event);
    self->slot = sv_chunk_slot (event);
    self->has_payload = FALSE;
    is_match = judge (self, self->filter->root);
  }
  return G_LIKELY (self->error == NULL) ? is_match : place_error (self);
}

gboolean
sv_filter_run_matches (SvFilterRun *self, SvEventId event)
{
  return matches (self, event, FALSE);
}

guint
sv_filter_run_narrow (SvFilterRun *self, const SvBlock *block, guint64 *bits)
{
  gboolean is_one_part = self->memos[self->filter->root->number].needs_reader;
  const SvBlock events = *block;
  guint n_cleared = 0;

  for (guint start = 0; start < events.count; start += 64) {
    guint64 kept = 0;

    for (guint64 rest = bits[start / 64]; rest != 0; rest &= rest - 1)
      kept |= rest & -rest &
              -(guint64) matches (self, sv_block_get (&events, start + (guint) __builtin_ctzll (rest)),
                                  is_one_part);
    n_cleared += (guint) __builtin_popcountll (bits[start / 64] ^ kept);
    bits[start / 64] = kept;
  }
  return n_cleared;
}

gboolean
sv_filter_run_check (const SvFilterRun *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL;
}
