#include "sv-keys.h"

#include "sv-filter.h"
#include "sv-path-reader.h"

#define MAX_KEYS ((guint32) G_MAXINT32 / 2)
/* A longer value would bury the rest of a filter. */
#define MAX_FILTER_VALUE_SIZE 4096

struct _SvKeys {
  const SvSnapshot *snapshot;
  SvKeyKind kind;
  char *name;
  SvPath *path;
  SvNames *values;
  /* For a key that is a column: the key's number plus 1 for each number in the column, or 0. */
  guint32 *by_column;
  /* For a path that needs parsing: the key's number plus 2 for each of the reader's numbers, or 0. */
  guint32 *by_value;
  SvPathReader *reader; /* made when first needed */
  GString *scratch, *term_text;
  /* For several keys at once. Each of @values is then the numbers of their values, and @texts has its text.
   */
  GPtrArray *parts, *texts;
};

const char *
sv_key_kind_get_name (SvKeyKind kind)
{
  static const char *const names[] = { "label", "actor", "thread", "category", "tag", "pair", NULL };

  return names[kind];
}

SvKeyKind
sv_key_kind_from_name (const char *name)
{
  SvKeyKind kind = 0;

  while (kind < SV_STATS_BY_PATH && !g_str_equal (name, sv_key_kind_get_name (kind)))
    kind++;
  return g_str_equal (name, "cat") ? SV_STATS_BY_CATEGORY : kind;
}

/* A comma in quotes is a part of a path. */
static GStrv
split_name (const char *name)
{
  GPtrArray *parts = g_ptr_array_new ();
  const char *start = name;
  char quote = '\0';

  for (const char *at = name; at == name || at[-1] != '\0'; at++) {
    if (*at == '\0' || (*at == ',' && quote == '\0')) {
      g_ptr_array_add (parts, g_strstrip (sv_text_dup (sv_text_between (start, at))));
      start = at + 1;
    } else if (*at == '\\' && quote != '\0' && at[1] != '\0') {
      at++;
    } else if (quote == '\0' ? *at == '"' || *at == '\'' : *at == quote) {
      quote = (char) (quote == '\0' ? *at : '\0');
    }
  }
  g_ptr_array_add (parts, NULL);
  return (GStrv) g_ptr_array_free (parts, FALSE);
}

gboolean
sv_keys_check_name (const char *name, GError **error)
{
  g_auto (GStrv) parts = split_name (name);

  for (char **part = parts; *part != NULL; part++) {
    g_autoptr (SvPath) path = NULL;

    if (sv_key_kind_from_name (*part) != SV_STATS_BY_PATH)
      continue;
    path = sv_path_parse (*part, error);
    if (path == NULL)
      return FALSE;
  }
  return TRUE;
}

SvKeys *
sv_keys_new (const char *name, const SvSnapshot *snapshot)
{
  g_auto (GStrv) parts = split_name (name);
  guint32 n_numbers = MAX (sv_snapshot_get_n_actors (snapshot),
                           MAX (sv_snapshot_get_n_labels (snapshot), sv_snapshot_get_n_cats (snapshot)));
  SvKeys *self = g_new (SvKeys, 1);

  *self = (SvKeys){ snapshot, sv_key_kind_from_name (parts[0]), g_strdup (parts[0]) };
  self->path = self->kind == SV_STATS_BY_PATH ? sv_path_parse (parts[0], NULL) : NULL;
  if (parts[1] != NULL) {
    self->parts = g_ptr_array_new_with_free_func ((GDestroyNotify) sv_keys_free);
    self->texts = g_ptr_array_new_with_free_func (g_free);
    for (char **part = parts; *part != NULL; part++)
      g_ptr_array_add (self->parts, sv_keys_new (*part, snapshot));
  }
  self->values = sv_names_new ((guint32) MIN (sv_snapshot_get_n_events (snapshot), MAX_KEYS));
  self->by_column = g_new0 (guint32, (gsize) n_numbers + 1);
  if (self->path != NULL && sv_path_needs_parsing (self->path))
    self->by_value = g_new0 (guint32, SV_N_VALUE_NUMBERS);
  self->scratch = g_string_new (NULL);
  self->term_text = g_string_new (NULL);
  return self;
}

void
sv_keys_close (SvKeys *self)
{
  g_clear_pointer (&self->reader, sv_path_reader_free);
  for (guint i = 0; self->parts != NULL && i < self->parts->len; i++)
    sv_keys_close (self->parts->pdata[i]);
}

void
sv_keys_free (SvKeys *self)
{
  sv_keys_close (self);
  g_clear_pointer (&self->parts, g_ptr_array_unref);
  g_clear_pointer (&self->texts, g_ptr_array_unref);
  g_string_free (self->scratch, TRUE);
  g_string_free (self->term_text, TRUE);
  g_free (self->by_value);
  g_free (self->by_column);
  sv_names_free (self->values);
  g_clear_pointer (&self->path, sv_path_unref);
  g_free (self->name);
  g_free (self);
}

/* The result may lie in @scratch. */
static SvText
read_value (const SvKeys *self, const SvEvent *event, GString *scratch)
{
  SvText actor = event->kind == SV_KIND_CALL ? event->to : event->from;

  switch (self->kind) {
  case SV_STATS_BY_LABEL:
    return event->label;
  case SV_STATS_BY_ACTOR:
    return actor;
  case SV_STATS_BY_THREAD:
    return event->thread.data != NULL ? event->thread : actor;
  case SV_STATS_BY_CATEGORY:
    return event->cat.data != NULL ? event->cat : sv_text ("default");
  case SV_STATS_BY_TAG:
    return event->tag;
  case SV_STATS_BY_PAIR:
    sv_text_append (g_string_truncate (scratch, 0), event->from);
    sv_text_append (g_string_append (scratch, " -> "), event->to);
    break;
  case SV_STATS_BY_PATH:
    if (!sv_path_append_text (self->path, event, g_string_truncate (scratch, 0)))
      return (SvText){ 0 };
    break;
  }
  return (SvText){ scratch->str, scratch->len };
}

/* Where a column alone tells the value, its number there plus 1. Else 0. */
static inline guint32
read_column (const SvKeys *self, SvEventId event)
{
  const SvChunk *chunk = sv_table_get_chunk (sv_snapshot_get_table (self->snapshot), event);
  guint slot = sv_chunk_slot (event);

  if (self->kind == SV_STATS_BY_ACTOR)
    return (sv_chunk_get_kind (chunk, slot) == SV_KIND_CALL ? chunk->to : chunk->from)[slot] + 1;
  if (self->kind == SV_STATS_BY_LABEL)
    return chunk->label[slot];
  return self->kind == SV_STATS_BY_CATEGORY ? chunk->cat[slot] : 0;
}

/* It reads no payload, so which event a value is first met in changes nothing. */
G_GNUC_NO_INLINE static guint32
add_by_column (SvKeys *self, guint32 column)
{
  const SvTable *table = sv_snapshot_get_table (self->snapshot);
  const SvNames *names = self->kind == SV_STATS_BY_ACTOR   ? table->actors
                         : self->kind == SV_STATS_BY_LABEL ? table->labels
                                                           : table->cats;
  guint32 key = sv_names_intern (self->values, sv_names_get (names, column - 1));

  self->by_column[column] = key + 1;
  return key;
}

G_GNUC_NO_INLINE static guint32
add_parsed_value (SvKeys *self)
{
  return sv_value_append_text (*sv_path_reader_get_value (self->reader), self->term_text,
                               g_string_truncate (self->scratch, 0))
             ? sv_names_intern (self->values, (SvText){ self->scratch->str, self->scratch->len })
             : SV_NO_KEY;
}

G_GNUC_NO_INLINE static guint32
add_by_event (SvKeys *self, SvEventId event)
{
  SvEvent whole;
  SvText value;

  sv_snapshot_get_event (self->snapshot, event, &whole);
  value = read_value (self, &whole, self->scratch);
  return value.data != NULL ? sv_names_intern (self->values, value) : SV_NO_KEY;
}

static inline guint32
add_own_value (SvKeys *self, SvEventId event)
{
  guint number;

  G_STATIC_ASSERT (SV_NO_KEY + 2 == 1);
  if (self->by_value == NULL)
    return add_by_event (self, event);
  if (G_UNLIKELY (self->reader == NULL))
    self->reader = sv_path_reader_new (self->path, self->snapshot);
  number = sv_path_reader_read (self->reader, event);
  if (number == SV_UNNUMBERED_VALUE || self->by_value[number] == 0)
    self->by_value[number] = add_parsed_value (self) + 2;
  return self->by_value[number] - 2;
}

G_GNUC_NO_INLINE static guint32
add_by_value (SvKeys *self, SvEventId event)
{
  guint32 key = add_own_value (self, event);
  SvEventId partner;

  /* A status is in the answer, and it is the calls that are grouped. */
  if (key == SV_NO_KEY && self->kind == SV_STATS_BY_PATH &&
      (partner = sv_snapshot_get_link (self->snapshot, event, SV_LINK_PARTNER)) != SV_NO_EVENT)
    key = add_own_value (self, partner);
  return key;
}

/* By the parts' numbers, which are in @scratch, and not their texts, in which "a, b" and "c" would be the
 * same as "a" and "b, c". */
static guint32
add_combination (SvKeys *self)
{
  guint32 key = sv_names_intern (self->values, (SvText){ self->scratch->str, self->scratch->len });
  GString *text;

  if (key != self->texts->len)
    return key;
  text = g_string_new (NULL);
  for (guint i = 0; i < self->parts->len; i++)
    sv_text_append (g_string_append (text, i > 0 ? ", " : ""), sv_keys_get_part (self, key, i));
  g_ptr_array_add (self->texts, g_string_free (text, FALSE));
  return key;
}

G_GNUC_NO_INLINE static guint32
add_by_parts (SvKeys *self, SvEventId event)
{
  g_string_truncate (self->scratch, 0);
  for (guint i = 0; i < self->parts->len; i++) {
    guint32 part = sv_keys_add (self->parts->pdata[i], event);

    if (part == SV_NO_KEY)
      return SV_NO_KEY;
    sv_text_append (self->scratch, (SvText){ (const char *) &part, sizeof part });
  }
  return add_combination (self);
}

guint32
sv_keys_add (SvKeys *self, SvEventId event)
{
  guint32 column;

  if (G_UNLIKELY (self->parts != NULL))
    return add_by_parts (self, event);
  if (self->kind == SV_STATS_BY_PATH || (column = read_column (self, event)) == 0)
    return add_by_value (self, event);
  return self->by_column[column] != 0 ? self->by_column[column] - 1 : add_by_column (self, column);
}

guint32
sv_keys_adopt (SvKeys *self, const SvKeys *other, guint32 key)
{
  if (self->parts == NULL)
    return sv_names_intern (self->values, sv_keys_get_text (other, key));
  g_string_truncate (self->scratch, 0);
  for (guint i = 0; i < self->parts->len; i++) {
    SvKeys *own = self->parts->pdata[i];
    guint32 part = sv_names_intern (own->values, sv_keys_get_part (other, key, i));

    if (part == SV_NO_KEY)
      return SV_NO_KEY;
    sv_text_append (self->scratch, (SvText){ (const char *) &part, sizeof part });
  }
  return add_combination (self);
}

guint32
sv_keys_get_count (const SvKeys *self)
{
  return sv_names_get_count (self->values);
}

SvText
sv_keys_get_text (const SvKeys *self, guint32 key)
{
  return self->parts != NULL ? sv_text (self->texts->pdata[key]) : sv_names_get (self->values, key);
}

guint
sv_keys_count_parts (const SvKeys *self)
{
  return self->parts != NULL ? self->parts->len : 1;
}

SvText
sv_keys_get_part (const SvKeys *self, guint32 key, guint part)
{
  SvText value = sv_names_get (self->values, key);
  guint32 number;

  if (self->parts == NULL)
    return value;
  memcpy (&number, value.data + part * sizeof number, sizeof number);
  return sv_keys_get_text (self->parts->pdata[part], number);
}

static GString *
append_test (GString *out, const char *field, SvText value)
{
  g_string_append_printf (out, "%s = ", field);
  sv_filter_append_name (out, value);
  return out;
}

static gboolean
passes (const SvKeys *self, const char *text, SvEventId event)
{
  g_autoptr (SvFilter) filter = sv_filter_parse (text, NULL);
  g_autoptr (SvFilterRun) run = filter != NULL ? sv_filter_run_new (filter, self->snapshot, NULL) : NULL;

  return run != NULL && sv_filter_run_matches (run, event);
}

/* The value's text does not tell a string from a number or a term. A string of the same text would pass the
 * quoted form, so if that fails the text is a literal, and safe to write as it is. */
static gboolean
append_path_test (const SvKeys *self, GString *out, SvText value, SvEventId event)
{
  g_string_printf (out, "%s = ", self->name);
  sv_filter_append_quoted (out, value);
  if (passes (self, out->str, event))
    return TRUE;
  g_string_printf (out, "%s = ", self->name);
  sv_text_append (out, value);
  return passes (self, out->str, event);
}

static char *
join_filters (const SvKeys *self, SvEventId event)
{
  g_autoptr (GString) out = g_string_new (NULL);

  for (guint i = 0; i < self->parts->len; i++) {
    g_autofree char *test = sv_keys_build_filter (self->parts->pdata[i], event);

    if (test == NULL)
      return NULL;
    g_string_append (g_string_append (out, i > 0 ? " and " : ""), test);
  }
  return g_string_free (g_steal_pointer (&out), FALSE);
}

char *
sv_keys_build_filter (const SvKeys *self, SvEventId event)
{
  g_autoptr (GString) scratch = g_string_new (NULL), out = g_string_new (NULL);
  SvEvent whole;
  SvText value;

  if (self->parts != NULL)
    return join_filters (self, event);
  sv_snapshot_get_event (self->snapshot, event, &whole);
  value = read_value (self, &whole, scratch);
  if (value.len > MAX_FILTER_VALUE_SIZE)
    return NULL;
  if (self->kind == SV_STATS_BY_PAIR)
    append_test (g_string_append (append_test (out, "from", whole.from), " and "), "to", whole.to);
  else if (self->kind == SV_STATS_BY_ACTOR || (self->kind == SV_STATS_BY_THREAD && whole.thread.data == NULL))
    append_test (out, whole.kind == SV_KIND_CALL ? "to" : "from", value);
  else if (self->kind != SV_STATS_BY_PATH)
    append_test (out, self->kind == SV_STATS_BY_CATEGORY ? "cat" : self->name, value);
  else if (!append_path_test (self, out, value, event))
    return NULL;
  return g_string_free (g_steal_pointer (&out), FALSE);
}
