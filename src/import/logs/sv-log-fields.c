#include "sv-log-fields.h"

#include "sv-json-scan.h"

#define BLOCK_SIZE 4096
#define MAX_LISTED_DEPTH 4

void
sv_log_fields_reset (SvLogFields *self)
{
  self->count = self->n_parsed = self->block_used = 0;
  self->has_too_many = self->is_plain = FALSE;
  g_clear_pointer (&self->large_texts, g_ptr_array_unref);
}

void
sv_log_fields_clear (SvLogFields *self)
{
  sv_log_fields_reset (self);
  g_clear_pointer (&self->all, g_free);
  g_clear_pointer (&self->block, g_free);
  self->room = 0;
}

static gboolean
grow (SvLogFields *self)
{
  if ((self->has_too_many = self->count == SV_MAX_LOG_FIELDS))
    return FALSE;
  self->room = MIN (2 * self->room + 16, SV_MAX_LOG_FIELDS);
  self->all = g_renew (SvLogField, self->all, self->room);
  memset (self->all + self->count, 0, (self->room - self->count) * sizeof (SvLogField));
  return TRUE;
}

/* Returns NULL if there are too many. */
static SvLogField *
add (SvLogFields *self, SvText name, SvText key, SvText value)
{
  if (self->count == self->room && !grow (self))
    return NULL;
  self->layout++;
  self->all[self->count] = (SvLogField){ name, key, value };
  return &self->all[self->count++];
}

static char *
reserve (SvLogFields *self, gsize size)
{
  char *room;

  if (size >= BLOCK_SIZE - self->block_used) {
    if (self->large_texts == NULL)
      self->large_texts = g_ptr_array_new_with_free_func (g_free);
    g_ptr_array_add (self->large_texts, room = g_malloc (size));
    return room;
  }
  if (self->block == NULL)
    self->block = g_malloc (BLOCK_SIZE);
  room = self->block + self->block_used;
  self->block_used += size;
  return room;
}

static SvText
copy (SvLogFields *self, SvText text)
{
  return (SvText){ memcpy (reserve (self, text.len), text.data, text.len), text.len };
}

/* Neither way of converting makes a text longer. */
static SvText
convert (SvLogFields *self, SvText text, gsize (*converter) (SvText text, char *out))
{
  char *out = reserve (self, text.len);

  return (SvText){ out, converter (text, out) };
}

static void
tidy (SvLogFields *self, SvJsonSaw saw)
{
  for (SvLogField *field = self->all; field < self->all + self->count; field++) {
    if ((saw & SV_JSON_SAW_ESCAPE) && memchr (field->name.data, '\\', field->name.len) != NULL)
      field->name = convert (self, field->name, sv_json_unescape);
    if ((saw & SV_JSON_SAW_SPACE) && sv_json_is_container (field->value))
      field->value = convert (self, field->value, sv_json_compact);
  }
}

SV_ALWAYS_INLINE const char *
scan_value (SvJsonScan *scan, const char *at)
{
  return sv_json_skip_plain_value (&at) ? at : sv_json_scan_value (scan, at, SV_CURSOR_MAX_DEPTH);
}

/* Returns the position after its value, or NULL. */
G_GNUC_NO_INLINE static const char *
parse_new_member (SvLogFields *self, SvJsonScan *scan, const char *at)
{
  SvText key = { 0 };
  const char *start = sv_json_scan_key (scan, at, &key),
             *end = start != NULL ? scan_value (scan, start) : NULL;
  SvLogField *field =
      end != NULL ? add (self, sv_json_unquote (key), key, sv_text_between (start, end)) : NULL;

  if (field != NULL && key.len < sizeof field->spelling && at[key.len] == ':' &&
      sv_json_skip_plain_text (at + 1) == at + key.len - 1)
    memcpy (field->spelling, at, field->spelling_len = (guint) key.len + 1);
  return end;
}

SV_ALWAYS_INLINE gboolean
is_spelt_at (const char *at, const SvLogField *field)
{
  gsize len = field->spelling_len;

  if (G_LIKELY (len <= 16))
    return len > 0 && sv_json_starts_alike (at, field->spelling, len);
  return memcmp (at, field->spelling, len) == 0;
}

static const char *
parse_members (SvLogFields *self, SvJsonScan *scan, const char *at)
{
  if (*(at = sv_json_scan_space (scan, at + 1)) == '}')
    return at + 1;
  for (;; at = sv_json_scan_space (scan, at + 1)) {
    if (G_LIKELY (self->count < self->room && is_spelt_at (at, &self->all[self->count]))) {
      SvLogField *field = &self->all[self->count];
      const char *start = sv_json_scan_space (scan, at + field->spelling_len);

      field->key = (SvText){ at, field->spelling_len - 1 };
      field->name = (SvText){ at + 1, field->spelling_len - 3 };
      if ((at = scan_value (scan, start)) == NULL)
        return NULL;
      field->value = sv_text_between (start, at);
      field->is_used = FALSE;
      self->count++;
    } else if ((at = parse_new_member (self, scan, at)) == NULL) {
      return NULL;
    }
    if (*at != ',' && *(at = sv_json_scan_space (scan, at)) != ',')
      return *at == '}' ? at + 1 : sv_json_scan_fail (scan, at, "expected ',' or '}'");
  }
}

void
sv_log_fields_parse (SvLogFields *self, SvCursor *cursor)
{
  sv_log_fields_reset (self);
  if (*cursor->at != '{')
    sv_cursor_take (cursor);
  else if (sv_cursor_move (cursor, parse_members (self, &cursor->scan, cursor->at)) && self->count > 0 &&
           (cursor->scan.saw & (SV_JSON_SAW_ESCAPE | SV_JSON_SAW_SPACE)))
    tidy (self, cursor->scan.saw);
  self->n_parsed = self->count;
  self->is_plain = !(cursor->scan.saw & SV_JSON_SAW_ESCAPE);
}

static SvText
copy_quoted (SvLogFields *self, SvText text)
{
  g_autoptr (GString) json = NULL;
  gboolean is_plain = TRUE;
  char *out;

  for (gsize i = 0; i < text.len; i++)
    is_plain &= (guchar) (text.data[i] - ' ') < 0x7F - ' ' && text.data[i] != '"' && text.data[i] != '\\';
  if (!is_plain) {
    sv_json_append_string (json = g_string_sized_new (text.len + 2), text);
    return copy (self, (SvText){ json->str, json->len });
  }
  out = reserve (self, text.len + 2);
  memcpy (out + 1, text.data, text.len);
  out[0] = out[text.len + 1] = '"';
  return (SvText){ out, text.len + 2 };
}

static void
add_named (SvLogFields *self, SvText name, SvText value)
{
  SvText key = copy_quoted (self, name);

  self->is_plain = FALSE;
  add (self, key.len == name.len + 2 ? sv_json_unquote (key) : copy (self, name), key, value);
}

void
sv_log_fields_add_json (SvLogFields *self, SvText name, SvText json)
{
  if (!self->has_too_many)
    add_named (self, name, convert (self, json, sv_json_compact));
}

static const char *
skip_digits (const char *at, const char *end)
{
  while (at < end && g_ascii_isdigit (*at))
    at++;
  return at;
}

/* With no exponent, since 12e34 is more often an id. */
static gboolean
is_plain_number (SvText text)
{
  const char *end = text.data + text.len, *start = text.data + (text.len > 0 && text.data[0] == '-');
  const char *point = skip_digits (start, end);

  if (point == start || (*start == '0' && point - start > 1))
    return FALSE;
  return point == end || (*point == '.' && point + 1 < end && skip_digits (point + 1, end) == end);
}

void
sv_log_fields_add_text (SvLogFields *self, SvText name, SvText text)
{
  if (is_plain_number (text))
    sv_log_fields_add_json (self, name, text);
  else if (!self->has_too_many)
    add_named (self, name, copy_quoted (self, text));
}

/* Whether @path is @name, or goes on into it. */
SV_ALWAYS_INLINE gboolean
leads_through (SvText path, SvText name, gboolean is_caseless)
{
  if (name.len != path.len &&
      (name.len > path.len || (path.data[name.len] != '.' && path.data[name.len] != '[')))
    return FALSE;
  if (name.len == 0 || (path.data[0] | 0x20) != (name.data[0] | 0x20))
    return FALSE;
  return (is_caseless ? g_ascii_strncasecmp (path.data, name.data, name.len)
                      : memcmp (path.data, name.data, name.len)) == 0;
}

static SvText
drop (SvText text, gsize count)
{
  return (SvText){ text.data + count, text.len - count };
}

/* @path starts with a dot or a bracket, unless it is empty. Sets *@has_more if @value holds anything else. */
static SvText
descend (SvText value, SvText path, gboolean is_caseless, gboolean *has_more)
{
  SvJsonIter children;
  guint64 index = 0;
  const char *bracket = NULL;

  if (path.len == 0)
    return value.data[0] != 'n' ? value : (SvText){ 0 };
  if (value.data[0] != (path.data[0] == '.' ? '{' : '[') ||
      (path.data[0] != '.' && (path.data[0] != '[' || (bracket = memchr (path.data, ']', path.len)) == NULL ||
                               !sv_text_to_uint (sv_text_between (path.data + 1, bracket), &index))))
    return (SvText){ 0 };
  children = sv_json_iterate (value);
  for (SvText key, child; sv_json_iter_next (&children, &key, &child); *has_more = TRUE) {
    SvText found = { 0 };

    if (bracket != NULL && index-- == 0)
      found = descend (child, sv_text_between (bracket + 1, path.data + path.len), is_caseless, has_more);
    else if (bracket == NULL && leads_through (drop (path, 1), sv_json_unquote (key), is_caseless))
      found = descend (child, drop (path, key.len - 1), is_caseless, has_more);
    if (found.data != NULL) {
      *has_more |= children.at != children.end;
      return found;
    }
  }
  return (SvText){ 0 };
}

SV_ALWAYS_INLINE SvText
look_in (const SvLogField *field, SvText path, gboolean is_caseless, gboolean *has_more)
{
  if (!leads_through (path, field->name, is_caseless))
    return (SvText){ 0 };
  *has_more = FALSE;
  if (path.len == field->name.len && field->value.data[0] != 'n')
    return field->value;
  return descend (field->value, drop (path, field->name.len), is_caseless, has_more);
}

/* From the last field on, since a condition's group hides a field of its name. */
static SvText
search (const SvLogFields *self, SvText path, guint *index, gboolean *has_more)
{
  for (int is_caseless = FALSE; is_caseless <= TRUE; is_caseless++) {
    for (guint i = self->count; i-- > 0;) {
      SvText found = look_in (&self->all[i], path, is_caseless, has_more);

      if (found.data != NULL) {
        *index = i;
        return found;
      }
    }
  }
  return (SvText){ 0 };
}

SvText
sv_log_fields_find (const SvLogFields *self, SvText path)
{
  return search (self, path, &(guint){ 0 }, &(gboolean){ FALSE });
}

SvText
sv_log_fields_use_slowly (SvLogFields *self, SvText path, SvFieldHint *hint)
{
  gboolean has_more = FALSE;
  SvText found = { 0 };

  if (hint->layout == self->layout && hint->index < self->count)
    found = descend (self->all[hint->index].value, drop (path, self->all[hint->index].name.len), FALSE,
                     &has_more);
  if (found.data == NULL && (found = search (self, path, &hint->index, &has_more)).data == NULL)
    return found;
  hint->layout = self->layout;
  self->all[hint->index].is_used |= !has_more;
  return found;
}

static void
flatten (GPtrArray *out, GString *path, SvText value, guint depth, guint limit)
{
  SvJsonIter members = sv_json_iterate (value);
  gsize len = path->len;

  if (!sv_json_is_object (value) || value.len == strlen ("{}") || depth == MAX_LISTED_DEPTH) {
    GString *text = g_string_new (NULL);

    sv_json_append_text (text, value);
    g_ptr_array_add (out, g_strdup (path->str));
    g_ptr_array_add (out, g_string_free (text, FALSE));
    return;
  }
  for (SvText key, child; out->len / 2 < limit && sv_json_iter_next (&members, &key, &child);) {
    sv_json_append_text (g_string_append_c (g_string_truncate (path, len), '.'), key);
    flatten (out, path, child, depth + 1, limit);
  }
}

GStrv
sv_log_fields_flatten (const SvLogFields *self, guint limit)
{
  g_autoptr (GString) path = g_string_new (NULL);
  GPtrArray *out = g_ptr_array_new ();

  for (guint i = 0; i < self->count && out->len / 2 < limit; i++) {
    sv_text_append (g_string_truncate (path, 0), self->all[i].name);
    flatten (out, path, self->all[i].value, 1, limit);
  }
  g_ptr_array_add (out, NULL);
  return (GStrv) g_ptr_array_free (out, FALSE);
}
