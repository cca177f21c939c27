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

/* What the short keys that were seen turned out to be, by their bytes. */
struct _SvTraceShapes {
  guint64 spellings[N_SHAPES];
  guint8 keys[N_SHAPES];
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

static inline guint
identify_key (SvTraceShapes *shapes, SvText quoted)
{
  guint64 spelling;
  guint slot;

  if (quoted.len - 2 > sizeof spelling || quoted.len == 2)
    return look_up_key (quoted);
  memcpy (&spelling, quoted.data + 1, sizeof spelling);
  spelling = GUINT64_FROM_LE (spelling) << 8 * (sizeof spelling - (quoted.len - 2));
  slot = (spelling ^ spelling >> 29) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15) / (G_MAXUINT64 / N_SHAPES + 1);
  if (G_UNLIKELY (shapes->spellings[slot] != spelling)) {
    shapes->spellings[slot] = spelling;
    shapes->keys[slot] = (guint8) look_up_key (quoted);
  }
  return shapes->keys[slot];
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
parse_member (SvTraceEntry *self, SvJsonScan *scan, const char *at)
{
  SvJsonSaw saw = 0;
  const char *start;
  SvText name;
  guint key;

  if ((start = at = sv_json_scan_key (scan, at, &name)) == NULL)
    return NULL;
  if (!sv_json_skip_plain_value (&at)) {
    SvJsonSaw before = scan->saw;

    scan->saw = 0;
    if ((at = sv_json_scan_value (scan, at, SV_JSON_MAX_DEPTH - 1)) == NULL)
      return NULL;
    saw = scan->saw;
    scan->saw |= before;
  }
  if ((key = identify_key (self->shapes, name)) >= KEY_OTHER) {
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
  self->present = 0;
  self->extras->len = 0;
  if (*(at = sv_json_scan_space (scan, at + 1)) == '}')
    return at + 1;
  while ((at = parse_member (self, scan, at)) != NULL) {
    if (*(at = sv_json_scan_space (scan, at)) != ',')
      return *at == '}' ? at + 1 : sv_json_scan_fail (scan, at, "expected ',' or '}'");
    at = sv_json_scan_space (scan, at + 1);
  }
  return NULL;
}
