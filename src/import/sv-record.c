#include "sv-record.h"

#include "sv-json.h"

#define MAX_KEY_SIZE 16

/* Zero-filled, so that a short key can be compared as one word. */
static const char key_names[SV_N_KEYS][MAX_KEY_SIZE] = {
  "ts",   "detail",   "from",    "to",        "label",     "contents", "kind",
  "id",   "parent",   "thread",  "cat",       "tag",       "sv_seq",   "index",
  "pair", "sv_clock", "sv_unit", "sv_source", "sv_absent", "sv_hello", "sv_goodbye",
};

void
sv_record_init (SvRecord *self)
{
  *self = (SvRecord){ .extras = g_string_new (NULL) };
}

void
sv_record_clear (SvRecord *self)
{
  g_string_free (self->extras, TRUE);
  g_free (self->repaired);
  g_free (self->scratch);
}

const char *
sv_key_get_name (SvKey key)
{
  return key_names[key];
}

static SvKey
identify_unusual_key (SvText escaped)
{
  char name[MAX_KEY_SIZE * 6];
  SvText text = { name };
  SvKey key = 0;

  if (escaped.len > sizeof name)
    return SV_N_KEYS;
  text.len = sv_json_unescape (escaped, name);
  while (key < SV_N_KEYS && !sv_text_is_caseless (text, key_names[key]))
    key++;
  return key;
}

/* Returns SV_N_KEYS for an unknown key. */
static inline SvKey
identify_key (SvText name)
{
  guint64 word, known;

  if (name.len >= 1 && name.len <= sizeof word) {
    memcpy (&word, name.data, sizeof word);
    word = GUINT64_FROM_LE (word) & G_MAXUINT64 >> 8 * (sizeof word - name.len);
    for (SvKey key = 0; key < SV_KEY_SOURCE; key++) {
      memcpy (&known, key_names[key], sizeof known);
      if (word == GUINT64_FROM_LE (known))
        return key;
    }
  }
  return identify_unusual_key (name);
}

static void
keep_extra (SvRecord *self, SvText key, SvText value)
{
  GString *extras = self->extras;
  gsize start;

  if (extras->len > 0)
    g_string_append_c (extras, ',');
  sv_text_append (extras, key);
  g_string_append_c (extras, ':');
  start = extras->len;
  g_string_set_size (extras, start + value.len);
  g_string_truncate (extras, start + sv_json_compact (value, extras->str + start));
}

static inline void
keep_member (SvRecord *self, SvText name, SvText value, SvJsonSaw saw)
{
  SvKey key = identify_key ((SvText){ name.data + 1, name.len - 2 });

  if (key == SV_N_KEYS) {
    keep_extra (self, name, value);
  } else if (value.data[0] != 'n' || key == SV_KEY_CONTENTS) {
    if (sv_record_has (self, key))
      self->repeated_key = key_names[key];
    self->present |= 1U << key;
    self->values[key] = value;
    self->saw[key] = (guint8) saw;
  }
}

static const char *
parse_members (SvRecord *self, SvJsonScan *scan, const char *at)
{
  SvJsonSaw saw_in_all = 0;

  self->present = 0;
  self->repeated_key = NULL;
  self->extras->len = 0;

  at = sv_json_scan_space (scan, at + 1);
  if (*at == '}')
    return at + 1;
  for (;;) {
    const char *start;
    SvText name;

    if ((start = sv_json_scan_key (scan, at, &name)) == NULL)
      return NULL;
    saw_in_all |= scan->saw;
    scan->saw = 0;
    at = *start == '"' ? sv_json_scan_string (scan, start)
                       : sv_json_scan_value (scan, start, SV_JSON_MAX_DEPTH - 1);
    if (at == NULL)
      return NULL;
    keep_member (self, name, sv_text_between (start, at), scan->saw);
    at = sv_json_scan_space (scan, at);
    if (*at == '}')
      break;
    if (*at != ',')
      return sv_json_scan_fail (scan, at, "expected ',' or '}'");
    at = sv_json_scan_space (scan, at + 1);
  }
  scan->saw |= saw_in_all;
  return at + 1;
}

/* Bad bytes can only be inside strings, so the repaired text parses like the original. */
static gsize
repair_text (SvRecord *self, const char *at, gsize len)
{
  self->repaired = g_utf8_make_valid (at, (gssize) len);
  len = strlen (self->repaired);
  self->repaired = g_realloc (self->repaired, len + SV_JSON_PADDING);
  memset (self->repaired + len, 0, SV_JSON_PADDING);
  parse_members (self, &(SvJsonScan){ 0 }, self->repaired);
  return len;
}

const char *
sv_record_parse (SvRecord *self, SvJsonScan *scan, const char *at)
{
  const char *end = parse_members (self, scan, at);
  gsize len;

  if (end == NULL)
    return NULL;
  len = (gsize) (end - at);
  g_clear_pointer (&self->repaired, g_free);
  self->had_invalid_text = (scan->saw & SV_JSON_SAW_NON_ASCII) && !g_utf8_validate_len (at, len, NULL);
  if (self->had_invalid_text)
    len = repair_text (self, at, len);

  /* No value grows when it is unescaped or compacted, so the record's size is room for all. */
  self->scratch_used = 0;
  if (self->scratch_size < len) {
    g_free (self->scratch);
    self->scratch_size = len + 1024;
    self->scratch = g_malloc (self->scratch_size);
  }
  return end;
}

static SvText
rewrite (SvRecord *self, SvText text, gsize (*convert) (SvText text, char *out))
{
  char *out = self->scratch + self->scratch_used;
  gsize len = convert (text, out);

  self->scratch_used += len;
  return (SvText){ out, len };
}

SvText
sv_record_get_json (SvRecord *self, SvKey key)
{
  if (!sv_record_has (self, key))
    return (SvText){ 0 };
  if (self->saw[key] & SV_JSON_SAW_SPACE)
    return rewrite (self, self->values[key], sv_json_compact);
  return self->values[key];
}

SvText
sv_record_unescape (SvRecord *self, SvKey key)
{
  return rewrite (self, sv_json_unquote (self->values[key]), sv_json_unescape);
}
