#include "sv-path-private.h"

#include "sv-json.h"
#include "sv-term-notation.h"

#define NUMBER (SV_FIELD_IS_NUMBER | SV_FIELD_IS_COLUMN)

static const SvFieldInfo fields[SV_N_FIELDS] = {
  [SV_FIELD_LABEL] = { "label", "The text on the arrow", "label ~ \"^GET\"", SV_FIELD_IS_COLUMN },
  [SV_FIELD_KIND] = { "kind", "Call, return, send and so on", "kind = call", SV_FIELD_IS_COLUMN },
  [SV_FIELD_ACTOR] = { "actor", "Either end", "actor = bob", SV_FIELD_IS_COLUMN | SV_FIELD_IS_DERIVED },
  [SV_FIELD_FROM] = { "from", "The actor that it starts at", "from = bob", SV_FIELD_IS_COLUMN },
  [SV_FIELD_TO] = { "to", "The actor that it goes to", "to = bob", SV_FIELD_IS_COLUMN },
  [SV_FIELD_CONTENTS] = { "contents", "Or a part, as in contents.items[0]", "contents.status >= 500",
                          SV_FIELD_HAS_PARTS },
  [SV_FIELD_DURATION] = { "duration", "Of a call, or from send to receive", "duration > 5ms",
                          NUMBER | SV_FIELD_IS_DERIVED },
  [SV_FIELD_TIME] = { "time", "Seconds since the start, or a date", "time in 1.5..2",
                      NUMBER | SV_FIELD_IS_DERIVED },
  [SV_FIELD_TS] = { "ts", "The timestamp in nanoseconds, or a date", "ts >= 2026-01-31T12:00:00Z", NUMBER },
  [SV_FIELD_INDEX] = { "index", "The place in arrival order", "index = 11", NUMBER | SV_FIELD_IS_DERIVED },
  [SV_FIELD_PAIR] = { "pair", "The partner's index", "pair = 11", NUMBER | SV_FIELD_IS_DERIVED },
  [SV_FIELD_DETAIL] = { "detail", "0 (major) to 100 (fine)", "detail <= 50", NUMBER },
  [SV_FIELD_CAT] = { "cat", "The category", "cat = sql", SV_FIELD_IS_COLUMN },
  [SV_FIELD_TAG] = { "tag", "Follows one request", "tag = order-7", 0 },
  [SV_FIELD_THREAD] = { "thread", "The owner of the call stack", "thread = main", 0 },
  [SV_FIELD_ID] = { "id", "Pairs two events", "id = 7", 0 },
  [SV_FIELD_PARENT] = { "parent", "The id of the enclosing call", "parent = 7", 0 },
  [SV_FIELD_SOURCE] = { "source", "The program or file", "source = kitchen",
                        SV_FIELD_IS_COLUMN | SV_FIELD_HAS_PARTS },
  [SV_FIELD_EXTRA] = { "extra", "Other keys, as in extra.host", "extra.host = web1", SV_FIELD_HAS_PARTS },
};

const SvFieldInfo *
sv_field_get_info (SvField field)
{
  return &fields[field];
}

gboolean
sv_field_from_name (SvText name, SvField *field)
{
  for (*field = 0; *field < SV_N_FIELDS; (*field)++)
    if (sv_text_is (name, fields[*field].name))
      return TRUE;
  return FALSE;
}

static gboolean
refuse_name (SvScan *scan, SvText name)
{
  SvSpelling spelling = { name };
  g_autofree char *inside = g_strdup_printf ("contents.%.*s", (int) name.len, name.data);

  if (name.len == 0)
    return sv_scan_fail_here (scan, "expected a field, such as label or contents.status");
  for (SvField field = 0; field < SV_N_FIELDS; field++)
    sv_spelling_consider (&spelling, fields[field].name);
  if (spelling.best != NULL)
    return sv_scan_fail (scan, name, spelling.best, "there is no field \"%.*s\"; did you mean %s?",
                         (int) name.len, name.data, spelling.best);
  return sv_scan_fail (scan, name, inside,
                       "there is no field \"%.*s\"; write %s, or extra.%.*s for a key of the record",
                       (int) name.len, name.data, inside, (int) name.len, name.data);
}

static void
step_clear (gpointer step)
{
  g_free (((SvPathStep *) step)->key);
}

/* The cursor is at a dot or a bracket. */
static gboolean
scan_step (SvScan *scan, GArray *steps)
{
  gboolean is_bracket = *scan->at++ == '[';
  SvText written = sv_scan_peek_name (scan);
  guint64 position;
  SvPathStep step;

  if (sv_is_quote (*scan->at) && !sv_scan_peek_quoted (scan, &written))
    return FALSE;
  step.position = sv_text_to_uint (written, &position) ? (gint64) position : -1;
  if (is_bracket && step.position < 0 && !sv_is_quote (*scan->at))
    return sv_scan_fail (scan, written, NULL, "expected a position from 0, or a key in quotes");
  if (written.len == 0)
    return sv_scan_fail (scan, written, NULL, "expected a key after the dot");
  if ((step.key = sv_scan_unquote (scan, written)) == NULL)
    return FALSE;
  step.key_len = strlen (step.key);
  step.plain_len = strcspn (step.key, "\"\\");
  g_array_append_val (steps, step);
  scan->at += written.len;
  if (is_bracket && *scan->at != ']')
    return sv_scan_fail (scan, (SvText){ scan->at, 0 }, "]", "expected ]");
  scan->at += is_bracket;
  return TRUE;
}

static gboolean
scan_path (SvScan *scan, SvPath *self)
{
  SvText name = sv_scan_peek_name (scan);

  sv_scan_expect (scan, SV_EXPECT_FIELD);
  if (!sv_field_from_name (name, &self->field))
    return refuse_name (scan, name);
  for (scan->at += name.len; *scan->at == '.' || *scan->at == '[';) {
    if (!(fields[self->field].traits & SV_FIELD_HAS_PARTS))
      return sv_scan_fail_here (scan, "%s has no parts; only contents, extra and source do",
                                fields[self->field].name);
    if (!scan_step (scan, self->steps))
      return FALSE;
  }
  if (self->field == SV_FIELD_EXTRA && self->steps->len == 0)
    return sv_scan_fail (scan, name, NULL, "extra needs a key, as in extra.host");
  sv_scan_skip_space (scan);
  return TRUE;
}

SvPath *
sv_path_scan (SvScan *scan)
{
  g_autoptr (SvPath) self = g_atomic_rc_box_new0 (SvPath);

  self->steps = g_array_new (FALSE, FALSE, sizeof (SvPathStep));
  g_array_set_clear_func (self->steps, step_clear);
  return scan_path (scan, self) ? g_steal_pointer (&self) : NULL;
}

SvPath *
sv_path_parse (const char *text, GError **error)
{
  g_auto (SvFilterProblem) problem = { 0 };
  g_autoptr (SvPath) self = NULL;
  SvScan scan;

  if (sv_scan_start (&scan, text, &problem) && (self = sv_path_scan (&scan)) != NULL) {
    if (fields[self->field].traits & SV_FIELD_IS_DERIVED)
      sv_scan_fail (&scan, sv_text (text), NULL, "%s works only in a filter", fields[self->field].name);
    else if (*scan.at != '\0')
      sv_scan_fail_here (&scan,
                         "expected the end of the path; put an odd key in quotes, as in contents[\"a b\"]");
    else
      return g_steal_pointer (&self);
  }
  sv_scan_report (text, &problem, error);
  return NULL;
}

gboolean
sv_path_equal (const SvPath *a, const SvPath *b)
{
  if (a->field != b->field || a->steps->len != b->steps->len)
    return FALSE;
  for (guint i = 0; i < a->steps->len; i++) {
    const SvPathStep *x = &g_array_index (a->steps, SvPathStep, i),
                     *y = &g_array_index (b->steps, SvPathStep, i);

    if (x->position != y->position || !g_str_equal (x->key, y->key))
      return FALSE;
  }
  return TRUE;
}

SvPath *
sv_path_ref (SvPath *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
path_clear (gpointer self)
{
  g_array_unref (((SvPath *) self)->steps);
}

void
sv_path_unref (SvPath *self)
{
  g_atomic_rc_box_release_full (self, path_clear);
}

gboolean
sv_json_string_says (SvText string, SvText text)
{
  SvText inside = sv_json_unquote (string);
  g_autofree char *unescaped = NULL;

  /* Escapes only ever make a text longer. */
  if (inside.len <= text.len)
    return sv_text_equal (inside, text) && memchr (inside.data, '\\', inside.len) == NULL;
  if (memchr (inside.data, '\\', text.len + 1) == NULL)
    return FALSE;
  unescaped = g_malloc (inside.len);
  return sv_text_equal ((SvText){ unescaped, sv_json_unescape (inside, unescaped) }, text);
}

/* How many steps from @first on spell @key with dots between them, as "db.system.name" takes three; or 0. */
static guint
count_joined_steps (const GArray *steps, guint first, SvText key)
{
  SvText rest = sv_json_unquote (key);

  for (guint i = first; i < steps->len; i++) {
    SvText part = sv_text (g_array_index (steps, SvPathStep, i).key);

    if (rest.len < part.len || memcmp (rest.data, part.data, part.len) != 0)
      return 0;
    if (rest.len == part.len)
      return i + 1 - first;
    if (rest.data[part.len] != '.')
      return 0;
    rest = (SvText){ rest.data + part.len + 1, rest.len - part.len - 1 };
  }
  return 0;
}

typedef struct {
  const GArray *steps;
  /* Optional. With it an array stands for its elements, and each value that is reached is added to it. */
  GString *reached;
  gboolean has_passed_array;
} Descent;

static SvText find_descendant (Descent *self, guint first, SvJsonIter children);

static void
add_reached (GString *reached, SvText json)
{
  sv_text_append (reached->len > 0 ? g_string_append_c (reached, ',') : reached, json);
}

static SvText
follow_steps (Descent *self, guint first, SvText json)
{
  if (first < self->steps->len)
    return find_descendant (self, first, sv_json_iterate (json));
  if (self->reached == NULL || json.len == 0)
    return json;
  add_reached (self->reached, json);
  if (json.data[0] == '[' && json.len > 2)
    add_reached (self->reached, (SvText){ json.data + 1, json.len - 2 });
  return json;
}

static SvText
find_in_elements (Descent *self, guint first, SvJsonIter elements)
{
  SvText key, element, found = { 0 };

  self->has_passed_array |= elements.at != elements.end;
  while (self->reached != NULL && sv_json_iter_next (&elements, &key, &element)) {
    SvText inside = sv_json_is_object (element) ? follow_steps (self, first, element) : (SvText){ 0 };

    found = inside.data != NULL ? inside : found;
  }
  return found;
}

/* A key that has dots in it counts only where the nested keys lead nowhere. */
static SvText
find_descendant (Descent *self, guint first, SvJsonIter children)
{
  const GArray *steps = self->steps;
  const SvPathStep *step = &g_array_index (steps, SvPathStep, first);
  SvText key, child, found, dotted = { 0 };
  gboolean may_join = children.has_keys && first + 1 < steps->len;
  guint n_joined, after_dotted = 0;

  if (!children.has_keys && step->position < 0)
    return find_in_elements (self, first, children);
  for (gint64 position = 0; sv_json_iter_next (&children, &key, &child); position++) {
    if (children.has_keys ? sv_json_string_says (key, (SvText){ step->key, step->key_len })
                          : position == step->position) {
      if ((found = follow_steps (self, first + 1, child)).data != NULL || !may_join)
        return found;
    } else if (may_join && dotted.data == NULL && (n_joined = count_joined_steps (steps, first, key)) > 1 &&
               follow_steps (&(Descent){ steps }, first + n_joined, child).data != NULL) {
      dotted = child;
      after_dotted = first + n_joined;
    }
  }
  return dotted.data != NULL ? follow_steps (self, after_dotted, dotted) : dotted;
}

gboolean
sv_path_follow_plain_keys (const SvPath *self, SvText json, SvText *found)
{
  const SvPathStep *step = &g_array_index (self->steps, SvPathStep, 0), *last = step + self->steps->len - 1;
  SvJsonIter members =
      self->field == SV_FIELD_EXTRA ? sv_json_iterate_run (json, TRUE) : sv_json_iterate (json);
  SvText key;

  while (members.has_keys && sv_json_iter_next (&members, &key, found)) {
    const char *inside = key.data + 1;
    gsize n_equal = 0;

    /* Keys are short, and most differ in their first letter. */
    while (n_equal < step->plain_len && inside[n_equal] == step->key[n_equal])
      n_equal++;
    if (inside[n_equal] == '\\')
      return FALSE;
    if (inside[n_equal] != '"' || n_equal < step->key_len)
      continue;
    if (step++ == last)
      return TRUE;
    members = sv_json_iterate (*found);
  }
  *found = (SvText){ 0 };
  return json.len == 0 || (self->steps->len == 1 && members.has_keys);
}

static SvValue
make_value (SvValueType type, SvText data)
{
  return (SvValue){ data.data != NULL ? type : SV_VALUE_ABSENT, data };
}

G_GNUC_NO_INLINE static SvText
descend (const SvPath *self, Descent *descent, SvText json)
{
  return self->field == SV_FIELD_EXTRA ? find_descendant (descent, 0, sv_json_iterate_run (json, TRUE))
                                       : follow_steps (descent, 0, json);
}

static SvValue
follow_json (const SvPath *self, SvText json)
{
  return make_value (SV_VALUE_JSON, descend (self, &(Descent){ self->steps }, json));
}

static gboolean
is_term_key (SvText key, const SvPathStep *step, GString *scratch)
{
  gint64 number;

  if (sv_term_get_int (key, &number))
    return number >= 0 && number == step->position;
  return sv_term_append_text (g_string_truncate (scratch, 0), key) && g_str_equal (scratch->str, step->key);
}

/* A list of {Key, Value} has keys, like a map. So has a record. */
static SvText
find_term_child (SvText term, SvTermStyle style, const SvPathStep *step, GString *scratch)
{
  gint64 wanted =
      step->position >= 0 ? step->position : sv_term_style_find_field (style, term, sv_text (step->key));
  gboolean has_pairs = step->position < 0 && sv_term_get_type (term) == SV_TERM_LIST;
  SvTermIter children = sv_term_iterate (term);
  SvText key, child, pair[2];

  for (gint64 position = 0; sv_term_iter_next (&children, &key, &child); position++) {
    if (key.data != NULL ? is_term_key (key, step, scratch) : position == wanted)
      return child;
    if (has_pairs && sv_term_split_tuple (child, pair, 2) == 2 && is_term_key (pair[0], step, scratch))
      return pair[1];
  }
  return (SvText){ 0 };
}

static SvValue
follow_term (const SvPath *self, const SvEvent *event, GString *scratch)
{
  SvTermStyle style = sv_term_style_of (event);
  SvText term = event->term;

  if (self->steps->len == 0)
    return (SvValue){ SV_VALUE_TERM, term, { event->contents }, style };
  style.shape = SV_SHAPE_ANY;
  for (guint i = 0; i < self->steps->len && term.data != NULL; i++)
    term = find_term_child (term, style, &g_array_index (self->steps, SvPathStep, i), scratch);
  return (SvValue){ term.data != NULL ? SV_VALUE_TERM : SV_VALUE_ABSENT, term, .style = style };
}

G_GNUC_NO_INLINE SvValue
sv_path_get_value (const SvPath *self, const SvEvent *event, GString *scratch)
{
  static const gsize texts[SV_N_FIELDS] = {
    [SV_FIELD_LABEL] = offsetof (SvEvent, label), [SV_FIELD_FROM] = offsetof (SvEvent, from),
    [SV_FIELD_TO] = offsetof (SvEvent, to),       [SV_FIELD_CAT] = offsetof (SvEvent, cat),
    [SV_FIELD_TAG] = offsetof (SvEvent, tag),     [SV_FIELD_THREAD] = offsetof (SvEvent, thread),
    [SV_FIELD_ID] = offsetof (SvEvent, id),       [SV_FIELD_PARENT] = offsetof (SvEvent, parent),
  };

  switch (self->field) {
  case SV_FIELD_KIND:
    return make_value (SV_VALUE_TEXT, sv_text (sv_kind_get_name (event->kind)));
  case SV_FIELD_CONTENTS:
    return event->term.data != NULL ? follow_term (self, event, scratch)
                                    : follow_json (self, event->contents);
  case SV_FIELD_EXTRA:
    return follow_json (self, event->extras);
  case SV_FIELD_SOURCE:
    if (event->source == NULL)
      return (SvValue){ SV_VALUE_ABSENT };
    if (self->steps->len > 0)
      return follow_json (self, sv_text (event->source->json));
    return make_value (SV_VALUE_TEXT, sv_text (event->source->name));
  default:
    g_assert (texts[self->field] != 0);
    return make_value (SV_VALUE_TEXT, G_STRUCT_MEMBER (SvText, event, texts[self->field]));
  }
}

SvValue
sv_path_get_values (const SvPath *self, const SvEvent *event, GString *scratch)
{
  SvText json = self->field == SV_FIELD_EXTRA ? event->extras : event->contents, found;
  Descent descent = { self->steps };

  if (self->field != SV_FIELD_EXTRA && (self->field != SV_FIELD_CONTENTS || event->term.data != NULL))
    return sv_path_get_value (self, event, scratch);
  if (self->steps->len > 0 && sv_path_follow_plain_keys (self, json, &found))
    return make_value (SV_VALUE_JSON, found);
  found = descend (self, &descent, json);
  if (!descent.has_passed_array)
    return make_value (SV_VALUE_JSON, found);
  descend (self, &(Descent){ self->steps, g_string_truncate (scratch, 0) }, json);
  return (SvValue){ SV_VALUE_SEVERAL, { scratch->str, scratch->len }, .direct = found };
}

gboolean
sv_values_test (const SvValue *values, gboolean (*test) (const SvValue *value, gpointer data), gpointer data)
{
  gboolean is_several = values->type == SV_VALUE_SEVERAL;
  SvText key, element;

  if (!is_several && test (values, data))
    return TRUE;
  if (!is_several && (values->type != SV_VALUE_JSON || values->data.data[0] != '['))
    return FALSE;
  for (SvJsonIter iter = is_several ? sv_json_iterate_run (values->data, FALSE)
                                    : sv_json_iterate (values->data);
       sv_json_iter_next (&iter, &key, &element);)
    if (test (&(SvValue){ SV_VALUE_JSON, element }, data))
      return TRUE;
  return FALSE;
}

SvText
sv_value_get_text (SvValue value, GString *scratch)
{
  if (value.printed.data != NULL)
    value = (SvValue){ SV_VALUE_JSON, value.printed };
  if (value.type == SV_VALUE_TERM) {
    g_string_truncate (scratch, 0);
    if ((value.style.is_elixir && sv_term_get_type (value.data) == SV_TERM_ATOM) ||
        !sv_term_append_text (scratch, value.data))
      sv_term_print_styled (scratch, value.data, value.style, G_MAXSIZE);
    return (SvText){ scratch->str, scratch->len };
  }
  if (value.type != SV_VALUE_JSON || !sv_json_is_string (value.data))
    return value.data;
  if (memchr (value.data.data, '\\', value.data.len) == NULL)
    return sv_json_unquote (value.data);
  sv_json_append_text (g_string_truncate (scratch, 0), value.data);
  return (SvText){ scratch->str, scratch->len };
}

gboolean
sv_value_append_text (SvValue value, GString *scratch, GString *out)
{
  if (value.type == SV_VALUE_SEVERAL)
    value = make_value (SV_VALUE_JSON, value.direct);
  if (value.type == SV_VALUE_JSON)
    sv_json_append_text (out, value.data);
  else
    sv_text_append (out, value.type == SV_VALUE_TERM ? sv_value_get_text (value, scratch) : value.data);
  return value.type != SV_VALUE_ABSENT;
}

gboolean
sv_path_append_text (const SvPath *self, const SvEvent *event, GString *out)
{
  g_autoptr (GString) scratch = NULL;

  if (fields[self->field].traits & SV_FIELD_IS_NUMBER) {
    if (self->field == SV_FIELD_TS && event->clock == SV_CLOCK_NONE)
      return FALSE;
    sv_append_int (out, self->field == SV_FIELD_TS ? event->ts : event->detail);
    return TRUE;
  }
  /* Only a term needs it. */
  scratch = event->term.data != NULL ? g_string_new (NULL) : NULL;
  return sv_value_append_text (sv_path_get_value (self, event, scratch), scratch, out);
}
