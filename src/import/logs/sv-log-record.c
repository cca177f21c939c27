#include "sv-log-record.h"

#include "sv-event.h"

#define STACK_TRACE_KEY "stack_trace"

/* All from @start on is the value of @key. */
static inline void
set (SvLogRecord *self, SvKey key, gsize start)
{
  self->present |= 1U << key;
  self->values[key].start = start;
  self->values[key].end = self->json->len;
}

SV_ALWAYS_INLINE SvText
find_value (const SvLogHole *hole, SvLogFields *fields, SvHoleState *holes)
{
  SvHoleState *state = &holes[hole->number];
  SvText value = sv_log_fields_use (fields, (SvText){ hole->name, hole->len }, &state->hint);

  if (value.data == NULL || (value.len == 2 && value.data[0] == '"')) {
    state->was_left_empty = TRUE;
    return (SvText){ 0 };
  }
  state->was_filled = TRUE;
  return value;
}

static void
append_inside_string (GString *out, SvText value)
{
  gsize start = out->len;

  if (!sv_json_is_container (value)) {
    sv_text_append (out, sv_json_unquote (value));
    return;
  }
  sv_json_append_string (out, value);
  g_string_erase (g_string_truncate (out, out->len - 1), (gssize) start, 1);
}

/* Holes with no value stay empty. FALSE if they all do. */
static gboolean
append_text (GString *out, const SvLogTemplate *template, SvLogFields *fields, SvHoleState *holes)
{
  gsize start = g_string_append_c (out, '"')->len;
  guint n_filled = 0;

  if (template->start[0] != '\0')
    g_string_append (out, template->start);
  for (guint i = 0; i < template->n_holes && out->len <= SV_MAX_RECORD_SIZE; i++) {
    SvText value = find_value (&template->holes[i], fields, holes);

    n_filled += value.data != NULL;
    append_inside_string (out, value);
    sv_text_append (out, sv_text (template->holes[i].after));
  }
  if (n_filled < template->n_holes) {
    g_string_erase (out, (gssize) start, (gssize) strspn (out->str + start, " "));
    while (out->str[out->len - 1] == ' ')
      g_string_truncate (out, out->len - 1);
  }
  g_string_append_c (out, '"');
  return n_filled > 0 || template->n_holes == 0;
}

/* For the keys that take JSON: a text that spells an object or an array stands for it. */
static void
unwrap_container (GString *out, gsize start)
{
  g_autoptr (GString) text = NULL;
  SvText json;

  if (out->str[start] != '"' || (out->str[start + 1] != '{' && out->str[start + 1] != '['))
    return;
  sv_json_append_text (text = g_string_new (NULL), sv_text_between (out->str + start, out->str + out->len));
  if (sv_json_is_valid (json = (SvText){ text->str, text->len }))
    g_string_truncate (out, start + sv_json_compact (json, out->str + start));
}

SV_ALWAYS_INLINE void
fill_key (SvLogRecord *self, SvKey key, const SvLogTemplate *template, SvLogFields *fields,
          SvHoleState *holes)
{
  GString *out = self->json;
  gsize start = out->len;

  self->is_plain &= template->is_one_field;
  if (template->is_one_field)
    sv_text_append (out, find_value (template->holes, fields, holes));
  else if (!append_text (out, template, fields, holes))
    g_string_truncate (out, start);
  if (out->len == start)
    return;
  if (key == SV_KEY_SOURCE || key == SV_KEY_ABSENT || key == SV_KEY_TITLES || key == SV_KEY_CONTENTS)
    unwrap_container (out, start);
  set (self, key, start);
}

static inline gboolean
follows (const char *next, SvText text, char separator)
{
  return next == text.data + text.len + 1 && next[-1] == separator;
}

/* Neighbours in a compact line are copied as one. */
static void
append_unused (SvLogRecord *self, const SvLogFields *fields)
{
  GString *out = self->json;
  gsize start = out->len;

  for (guint i = 0; i < fields->count; i++) {
    const SvLogField *field = &fields->all[i];
    SvText run = field->key;

    if (field->is_used)
      continue;
    g_string_append_c (out, out->len == start ? '{' : ',');
    if (i >= fields->n_parsed || !follows (field->value.data, run, ':')) {
      sv_text_append (out, run);
      sv_text_append (g_string_append_c (out, ':'), field->value);
      continue;
    }
    for (; i + 1 < fields->n_parsed && !field[1].is_used && follows (field[1].key.data, field->value, ',') &&
           follows (field[1].value.data, field[1].key, ':');
         i++)
      field++;
    sv_text_append (out, sv_text_between (run.data, field->value.data + field->value.len));
  }
  if (out->len > start) {
    g_string_append_c (out, '}');
    set (self, SV_KEY_CONTENTS, start);
  }
}

/* A field named contents is all of them, unless other fields need a place beside it. */
static void
fill_contents (SvLogRecord *self, const SvLogTemplate *template, SvLogFields *fields, SvHoleState *holes)
{
  const SvLogField *unused = NULL;
  gsize start = self->json->len;
  guint n_unused = 0;

  for (guint i = 0; template != NULL && i < fields->count; i++)
    if (!fields->all[i].is_used && n_unused++ == 0)
      unused = &fields->all[i];
  if (template != NULL && !template->is_implied) {
    fill_key (self, SV_KEY_CONTENTS, template, fields, holes);
  } else if (n_unused == 1 && sv_text_is_caseless (unused->name, "contents")) {
    sv_text_append (self->json, unused->value);
    set (self, SV_KEY_CONTENTS, start);
  }
  if ((self->present >> SV_KEY_CONTENTS & 1) == 0)
    append_unused (self, fields);
}

gboolean
sv_log_record_fill (SvLogRecord *self, const SvLineKind *kind, SvLogFields *fields, SvHoleState *holes)
{
  self->json->len = self->present = 0;
  self->is_plain = fields->is_plain;
  fill_key (self, SV_KEY_FROM, kind->templates[SV_KEY_FROM], fields, holes);
  if (self->present == 0)
    return FALSE;
  for (guint32 keys = kind->keys & ~(1U << SV_KEY_FROM | 1U << SV_KEY_CONTENTS); keys != 0;
       keys &= keys - 1) {
    SvKey key = (SvKey) __builtin_ctz (keys);

    fill_key (self, key, kind->templates[key], fields, holes);
  }
  fill_contents (self, kind->templates[SV_KEY_CONTENTS], fields, holes);
  return TRUE;
}

void
sv_log_record_add_stack_trace (SvLogRecord *self, SvText lines)
{
  GString *out = self->json;
  SvText contents = sv_log_record_get (self, SV_KEY_CONTENTS);
  gsize start = contents.data != NULL ? self->values[SV_KEY_CONTENTS].start : out->len;

  if (contents.data == NULL || sv_text_is (contents, "{}"))
    g_string_append_c (g_string_truncate (out, start), '{');
  else if (sv_json_is_object (contents) && sv_json_get (contents, STACK_TRACE_KEY).data == NULL)
    out->str[out->len - 1] = ',';
  else
    g_string_append_c (g_string_insert (out, (gssize) start, "{\"contents\":"), ',');
  self->is_plain = FALSE;
  sv_json_append_string (g_string_append (out, "\"" STACK_TRACE_KEY "\":"), lines);
  g_string_append_c (out, '}');
  set (self, SV_KEY_CONTENTS, start);
}

void
sv_log_record_follow_up (SvLogRecord *self, SvText label)
{
  gsize start = 0;

  self->present &= 1U << SV_KEY_TS | 1U << SV_KEY_FROM | 1U << SV_KEY_DETAIL | 1U << SV_KEY_THREAD |
                   1U << SV_KEY_CAT | 1U << SV_KEY_TAG | 1U << SV_KEY_SOURCE;
  for (SvKey key = 0; key < SV_N_KEYS; key++)
    if (self->present >> key & 1)
      start = MAX (start, self->values[key].end);
  sv_json_append_string (g_string_truncate (self->json, start), label);
  set (self, SV_KEY_LABEL, start);
  self->is_plain = FALSE;
}

void
sv_log_record_lend (const SvLogRecord *self, SvRecord *record)
{
  sv_record_reset (record, self->json->len);
  record->present = self->present;
  if (!self->is_plain && memchr (self->json->str, '\\', self->json->len) != NULL)
    record->escaped = self->present;
  for (guint32 keys = self->present; keys != 0; keys &= keys - 1) {
    SvKey key = (SvKey) __builtin_ctz (keys);

    record->values[key] = sv_log_record_get (self, key);
  }
}
