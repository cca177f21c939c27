#include "sv-trace-entry.h"

#include "sv-json.h"
#include "sv-record.h"

enum {
  KEY_OTHER = SV_N_TRACE_KEYS,
  KEY_RESERVED, /* it would mean something else in a saved record */
};

#define N_SHAPES 256

static const char *const key_names[SV_N_TRACE_KEYS] = {
  "ph",   "ts", "dur", "pid",   "tid",     "name",    "cat",
  "args", "id", "id2", "scope", "bind_id", "flow_in", "flow_out",
};

/* A key that fits one word with its quotes and its colon. */
typedef struct {
  guint64 bytes, mask; /* a @mask of 0 means none */
  guint8 size, key, slot;
} Guess;

struct _SvTraceShapes {
  /* What the short keys that were seen turned out to be, by their bytes. */
  guint64 spellings[N_SHAPES];
  guint8 keys[N_SHAPES];
  /* A writer keeps to one order of keys, so what followed a key last time is tried first. */
  Guess followers[N_SHAPES];
};

void
sv_trace_entry_init (SvTraceEntry *self)
{
  *self = (SvTraceEntry){ .extras = g_string_new (NULL), .shapes = g_new0 (SvTraceShapes, 1) };
  for (int key = 0; key < SV_N_TRACE_KEYS; key++)
    self->scratch[key] = g_string_new (NULL);
}

void
sv_trace_entry_clear (SvTraceEntry *self)
{
  for (int key = 0; key < SV_N_TRACE_KEYS; key++)
    g_string_free (self->scratch[key], TRUE);
  g_string_free (self->extras, TRUE);
  g_free (self->shapes);
}

SvText
sv_trace_entry_tidy (SvTraceEntry *self, SvTraceKey key, gboolean as_text)
{
  SvText value = self->values[key];
  char *out = g_string_set_size (self->scratch[key], value.len)->str;

  return (SvText){ out, as_text && sv_json_is_string (value) ? sv_json_unescape (sv_json_unquote (value), out)
                                                             : sv_json_compact (value, out) };
}

G_GNUC_NO_INLINE static guint
look_up_key (SvText quoted)
{
  g_autoptr (GString) text = g_string_new (NULL);

  sv_json_append_text (text, quoted);
  for (guint key = 0; key < SV_N_TRACE_KEYS; key++)
    if (g_str_equal (text->str, key_names[key]))
      return key;
  for (SvKey key = 0; key < SV_N_KEYS; key++)
    if (g_ascii_strcasecmp (text->str, sv_key_get_name (key)) == 0)
      return KEY_RESERVED;
  return g_ascii_strncasecmp (text->str, "sv_", 3) == 0 ? KEY_RESERVED : KEY_OTHER;
}

/* *@slot becomes the key's place in @shapes, or 0 if it is too long for one. */
static inline guint
identify_key (SvTraceShapes *shapes, SvText quoted, guint *slot)
{
  guint64 spelling;

  *slot = 0;
  if (quoted.len - 2 > sizeof spelling || quoted.len == 2)
    return look_up_key (quoted);
  memcpy (&spelling, quoted.data + 1, sizeof spelling);
  spelling = GUINT64_FROM_LE (spelling) << 8 * (sizeof spelling - (quoted.len - 2));
  *slot =
      (spelling ^ spelling >> 29) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15) / (G_MAXUINT64 / N_SHAPES + 1);
  if (G_UNLIKELY (shapes->spellings[*slot] != spelling)) {
    shapes->spellings[*slot] = spelling;
    shapes->keys[*slot] = (guint8) look_up_key (quoted);
  }
  return shapes->keys[*slot];
}

/* Like sv_json_scan_key(). *@slot holds that of the key before. */
static inline const char *
scan_key (SvTraceShapes *shapes, SvJsonScan *scan, const char *at, SvText *name, guint *key, guint *slot)
{
  Guess *guess = &shapes->followers[*slot];
  const char *value;
  guint64 bytes, mask;

  memcpy (&bytes, at, sizeof bytes);
  if (G_LIKELY (guess->mask != 0 && (bytes & guess->mask) == guess->bytes)) {
    *name = (SvText){ at, guess->size - 1U };
    *key = guess->key;
    *slot = guess->slot;
    return sv_json_scan_space (scan, at + guess->size);
  }
  if ((value = sv_json_scan_key (scan, at, name)) == NULL)
    return NULL;
  *key = identify_key (shapes, *name, slot);
  /* A guess skips the scan, so its key must be one that the scan has nothing to say of. */
  if (name->len < sizeof bytes && at[name->len] == ':' &&
      sv_json_skip_plain_text (at + 1) == at + name->len - 1) {
    mask = GUINT64_TO_LE (G_MAXUINT64 >> 8 * (sizeof bytes - name->len - 1));
    *guess = (Guess){ bytes & mask, mask, (guint8) (name->len + 1), (guint8) *key, (guint8) *slot };
  }
  return value;
}

static void
keep_extra (GString *extras, guint key, SvText name, SvText value, SvJsonSaw saw)
{
  static const char prefix[] = "trace_";
  gsize room = extras->len + sizeof prefix + name.len + value.len + 2;
  char *at;

  if (room >= extras->allocated_len)
    g_string_truncate (g_string_set_size (extras, room), room - sizeof prefix - name.len - value.len - 2);
  at = extras->str + extras->len;
  if (extras->len > 0)
    *at++ = ',';
  *at++ = '"';
  if (key == KEY_RESERVED)
    at = mempcpy (at, prefix, strlen (prefix));
  at = mempcpy (at, name.data + 1, name.len - 1);
  *at++ = ':';
  at = saw & SV_JSON_SAW_SPACE ? at + sv_json_compact (value, at) : mempcpy (at, value.data, value.len);
  extras->len = (gsize) (at - extras->str);
}

static inline const char *
parse_member (SvTraceEntry *self, SvJsonScan *scan, const char *at, guint *slot)
{
  SvJsonSaw saw = 0;
  const char *start;
  SvText name;
  guint key;

  if ((start = at = scan_key (self->shapes, scan, at, &name, &key, slot)) == NULL)
    return NULL;
  if (!sv_json_skip_plain_value (&at)) {
    SvJsonSaw before = scan->saw;

    scan->saw = 0;
    if ((at = sv_json_scan_value (scan, at, SV_JSON_MAX_DEPTH - 1)) == NULL)
      return NULL;
    saw = scan->saw;
    scan->saw |= before;
  }
  if (key >= KEY_OTHER) {
    keep_extra (self->extras, key, name, sv_text_between (start, at), saw);
  } else if (*start != 'n') {
    self->present |= 1U << key;
    self->values[key] = sv_text_between (start, at);
    self->saw[key] = (guint8) saw;
  }
  return at;
}

const char *
sv_trace_entry_parse (SvTraceEntry *self, SvJsonScan *scan, const char *at)
{
  guint slot = 0;

  self->present = 0;
  self->extras->len = 0;
  if (*(at = sv_json_scan_space (scan, at + 1)) == '}')
    return at + 1;
  while ((at = parse_member (self, scan, at, &slot)) != NULL) {
    if (*(at = sv_json_scan_space (scan, at)) != ',')
      return *at == '}' ? at + 1 : sv_json_scan_fail (scan, at, "expected ',' or '}'");
    at = sv_json_scan_space (scan, at + 1);
  }
  return NULL;
}
