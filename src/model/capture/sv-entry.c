#include "sv-entry.h"

#include "sv-json-scan.h"
#include "sv-json.h"

#define MAX_WORDS 65536
#define MAX_FORMAT_NAME 64

guint32
sv_list_get_capacity (SvList list)
{
  return list == SV_LIST_LABELS || list == SV_LIST_CATS ? MAX_WORDS : SV_MAX_ACTORS;
}

static inline gboolean
take_number (SvEntryCursor *cursor, guint32 *number)
{
  guint64 value;
  gboolean is_sound = sv_cursor_take_varint (cursor, G_MAXUINT32, &value);

  *number = (guint32) value;
  return is_sound;
}

static gboolean
is_text (SvText text)
{
  const char *at = text.data, *end = at + text.len;

  while (!g_utf8_validate_len (at, (gsize) (end - at), &at)) {
    if (end - at < 2 || memcmp (at, SV_TEXT_NUL, 2) != 0)
      return FALSE;
    at += 2;
  }
  return TRUE;
}

/* Returns where they end, if that is at @end. */
static inline const char *
scan_members (SvJsonScan *scan, const char *at, const char *end)
{
  for (SvText key;; at++) {
    if ((at = sv_json_scan_key (scan, at, &key)) == NULL ||
        (!sv_json_skip_plain_value (&at) &&
         (at = sv_json_scan_value (scan, at, SV_JSON_MAX_DEPTH - 1)) == NULL) ||
        at >= end || *at != ',')
      return at;
  }
}

/* @json must be padded. It fails for a sound number too, if the bytes after it continue it. */
static inline gboolean
scans_as_compact_json (SvText json, gboolean lacks_braces)
{
  const char *end = json.data + json.len;
  SvJsonScan scan = { 0 };

  return (lacks_braces ? scan_members (&scan, json.data, end)
                       : sv_json_scan_value (&scan, json.data, SV_JSON_MAX_DEPTH)) == end &&
         !(scan.saw & SV_JSON_SAW_SPACE) &&
         (!(scan.saw & SV_JSON_SAW_NON_ASCII) || g_utf8_validate_len (json.data, json.len, NULL));
}

G_GNUC_NO_INLINE static gboolean
is_compact_json (SvEntryCursor *cursor, SvText json, gboolean lacks_braces)
{
  gsize len = json.len + (lacks_braces ? 2 : 0);
  char *copy;

  if (cursor->scratch == NULL)
    cursor->scratch = g_string_new (NULL);
  if (cursor->scratch->len < len + SV_JSON_PADDING)
    g_string_set_size (cursor->scratch, len + SV_JSON_PADDING);
  copy = cursor->scratch->str;
  memcpy (copy + lacks_braces, json.data, json.len);
  memset (copy + len, 0, SV_JSON_PADDING);
  if (lacks_braces) {
    copy[0] = '{';
    copy[len - 1] = '}';
  }
  return scans_as_compact_json ((SvText){ copy, len }, FALSE);
}

void
sv_entry_cursor_clear (SvEntryCursor *cursor)
{
  if (cursor->scratch != NULL)
    g_string_free (cursor->scratch, TRUE);
}

void
sv_definition_append (GString *out, SvDefinition definition)
{
  char head[3 * SV_MAX_VARINT_SIZE];
  char *end = sv_varint_put (sv_varint_put (head, definition.list), definition.number);

  sv_text_append (out, sv_text_between (head, sv_varint_put (end, definition.text.len)));
  sv_text_append (out, definition.text);
}

void
sv_definition_append_source (GString *out, guint32 number, const SvSource *source)
{
  g_autoptr (GString) json = g_string_new (source->json);

  if (source->format != NULL) {
    g_string_append (g_string_truncate (json, json->len - 1), ",\"format\":");
    sv_json_append_string (json, sv_text (source->format));
    g_string_append_c (json, '}');
  }
  sv_definition_append (out, (SvDefinition){ SV_LIST_SOURCES, number, { json->str, json->len } });
}

gboolean
sv_definition_take (SvEntryCursor *cursor, SvDefinition *definition)
{
  guint64 list;

  if (!sv_cursor_take_varint (cursor, SV_N_LISTS - 1, &list) || !take_number (cursor, &definition->number) ||
      definition->number >= sv_list_get_capacity (list) || !sv_cursor_take_bytes (cursor, &definition->text))
    return FALSE;
  definition->list = list;
  if (list != SV_LIST_SOURCES)
    return is_text (definition->text);
  return is_compact_json (cursor, definition->text, FALSE) &&
         sv_json_is_string (sv_json_get (definition->text, "name")) &&
         sv_json_get (definition->text, "format").len <= MAX_FORMAT_NAME;
}

SvSource *
sv_definition_add_source (const SvDefinition *definition, SvSources *sources)
{
  g_autofree char *name = sv_json_dup_member (definition->text, "name");
  g_autofree char *instance = sv_json_dup_member (definition->text, "instance");
  g_autofree char *format = sv_json_dup_member (definition->text, "format");
  guint64 pid;

  if (!sv_text_to_uint (sv_json_get (definition->text, "pid"), &pid))
    pid = 0;
  return sv_sources_add (sources, name, (gint64) pid, instance, g_intern_string (format));
}

void
sv_title_frame_append (GString *body, SvText actor, SvText title)
{
  const SvText texts[] = { actor, title };
  char len[SV_MAX_VARINT_SIZE];

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    sv_text_append (body, sv_text_between (len, sv_varint_put (len, texts[i].len)));
    sv_text_append (body, texts[i]);
  }
}

gboolean
sv_title_frame_read (SvText body, SvTitles *titles)
{
  SvEntryCursor cursor = { body.data, body.data + body.len };
  SvText actor, title;

  while (cursor.at < cursor.end) {
    if (!sv_cursor_take_bytes (&cursor, &actor) || !sv_cursor_take_bytes (&cursor, &title) ||
        !is_text (actor) || !is_text (title))
      return FALSE;
    sv_titles_set (titles, actor, title);
  }
  return TRUE;
}

static gboolean
take_text (SvEntryCursor *cursor, SvEvent *event, gsize field)
{
  SvText *text = &G_STRUCT_MEMBER (SvText, event, field);

  if (!sv_cursor_take_bytes (cursor, text))
    return FALSE;
  if (text == &event->contents || text == &event->extras)
    return (cursor->is_padded && scans_as_compact_json (*text, text == &event->extras)) ||
           is_compact_json (cursor, *text, text == &event->extras);
  return text == &event->term || text == &event->bytes || is_text (*text);
}

static gboolean
take_payload (SvEntryCursor *cursor, SvEvent *event)
{
  guint64 fields;

  cursor->payload = cursor->at;
  if (!sv_cursor_take_varint (cursor, SV_PAYLOAD_FIRST_FREE_BIT - 1, &fields) ||
      ((fields & SV_PAYLOAD_HAS_SEQ) && !sv_cursor_take_varint (cursor, G_MAXINT64, &event->seq)))
    return FALSE;
  if ((fields & SV_PAYLOAD_HAS_ABSENT) &&
      !(sv_cursor_take_varint (cursor, G_MAXINT64, &event->absent.first) &&
        sv_cursor_take_varint (cursor, G_MAXINT64, &event->absent.last) &&
        event->absent.first <= event->absent.last))
    return FALSE;
  for (guint bits = sv_payload_get_text_bits (fields); bits != 0; bits &= bits - 1)
    if (!take_text (cursor, event, sv_payload_texts[__builtin_ctz (bits)]))
      return FALSE;
  return TRUE;
}

gboolean
sv_payload_may_have_text_at (SvText bytes, const char *place)
{
  SvEntryCursor cursor = { bytes.data, bytes.data + bytes.len };
  guint64 fields, seq;
  SvText text;

  if (!sv_cursor_take_varint (&cursor, SV_PAYLOAD_HAS_ABSENT - 1, &fields) ||
      ((fields & SV_PAYLOAD_HAS_SEQ) && !sv_cursor_take_varint (&cursor, G_MAXINT64, &seq)))
    return TRUE;
  for (guint bits = sv_payload_get_text_bits (fields); bits != 0; bits &= bits - 1) {
    if (!sv_cursor_take_bytes (&cursor, &text))
      return TRUE;
    if (place < cursor.at)
      return place >= text.data;
  }
  return FALSE;
}

gboolean
sv_payload_find_json (SvText bytes, gboolean wants_extras, SvText *json)
{
  SvEntryCursor cursor = { bytes.data, bytes.data + bytes.len };
  guint64 wanted = wants_extras ? SV_PAYLOAD_HAS_EXTRAS : SV_PAYLOAD_HAS_FIRST_TEXT, fields, seq;

  *json = (SvText){ 0 };
  if (!sv_cursor_take_varint (&cursor, SV_PAYLOAD_HAS_ABSENT - 1, &fields) ||
      (fields & SV_PAYLOAD_HAS_TERM) ||
      ((fields & SV_PAYLOAD_HAS_SEQ) && !sv_cursor_take_varint (&cursor, G_MAXINT64, &seq)))
    return FALSE;
  for (guint bits = fields & wanted ? sv_payload_get_text_bits (fields & (2 * wanted - 1)) : 0; bits != 0;
       bits &= bits - 1)
    if (!sv_cursor_take_bytes (&cursor, json))
      return FALSE;
  return TRUE;
}

/* Most often each takes one byte. */
static inline gboolean
take_numbers (SvEntryCursor *cursor, SvEntryNumbers *numbers)
{
  const guchar *at = (const guchar *) cursor->at;

  if (cursor->end - cursor->at < 5 || (at[0] | at[1] | at[2] | at[3] | at[4]) >= 0x80)
    return take_number (cursor, &numbers->from) && take_number (cursor, &numbers->to) &&
           take_number (cursor, &numbers->label) && take_number (cursor, &numbers->cat) &&
           take_number (cursor, &numbers->source);
  *numbers = (SvEntryNumbers){ at[0], at[1], at[2], at[3], at[4] };
  cursor->at += 5;
  return TRUE;
}

gboolean
sv_entry_take (SvEntryCursor *cursor, SvEntry *entry)
{
  SvEvent *event = &entry->event;
  guint64 step;

  if (!sv_cursor_take_varint (cursor, G_MAXUINT64, &step) || cursor->end - cursor->at < 2)
    return FALSE;
  cursor->previous_ts = (gint64) ((guint64) cursor->previous_ts + (step >> 1 ^ -(step & 1)));
  *event = (SvEvent){ cursor->previous_ts, (guchar) cursor->at[0] >> 4, cursor->at[0] & 0x0F,
                      (guchar) cursor->at[1] };
  cursor->at += 2;
  if (event->clock > SV_CLOCK_NONE || event->kind >= SV_N_KINDS || event->detail > SV_MAX_DETAIL ||
      !take_numbers (cursor, &entry->numbers) || !take_payload (cursor, event))
    return FALSE;
  if (event->kind == SV_KIND_LOSS && (event->from.data == NULL || event->to.data == NULL ||
                                      entry->numbers.from != 0 || entry->numbers.to != 0))
    return FALSE;
  return entry->numbers.label != 0 || event->label.data != NULL;
}
