#include "sv-json-peek.h"

#include "sv-json.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

void
sv_json_peek_init (SvJsonPeek *self, const char *head, gsize len)
{
  gsize mark_len = MIN (len, strlen (BYTE_ORDER_MARK));
  char *copy = memcpy (g_malloc0 (len + SV_JSON_PADDING), head, len);

  *self =
      (SvJsonPeek){ copy, copy + (memcmp (copy, BYTE_ORDER_MARK, mark_len) == 0 ? mark_len : 0), copy + len };
}

void
sv_json_peek_clear (SvJsonPeek *self)
{
  g_free (self->copy);
}

static gboolean
move (SvJsonPeek *self, const SvJsonScan *scan, const char *after)
{
  self->at = after != NULL ? after : scan->error_at;
  self->wants_more = self->at == self->end;
  self->is_stuck = after == NULL || self->wants_more;
  return !self->is_stuck;
}

static gboolean
skip_space (SvJsonPeek *self)
{
  SvJsonScan scan = { 0 };

  return !self->is_stuck && move (self, &scan, sv_json_scan_space (&scan, self->at));
}

gboolean
sv_json_peek_token (SvJsonPeek *self, char token)
{
  if (!skip_space (self) || *self->at != token)
    return FALSE;
  self->at++;
  return TRUE;
}

gboolean
sv_json_peek_key (SvJsonPeek *self, SvText *key)
{
  SvJsonScan scan = { 0 };

  sv_json_peek_token (self, ',');
  if (sv_json_peek_token (self, '}') || self->is_stuck ||
      !move (self, &scan, sv_json_scan_key (&scan, self->at, key)))
    return FALSE;
  *key = sv_json_unquote (*key);
  return TRUE;
}

gboolean
sv_json_peek_value (SvJsonPeek *self, SvText *value)
{
  SvJsonScan scan = { 0 };

  if (!skip_space (self))
    return FALSE;
  value->data = self->at;
  move (self, &scan, sv_json_scan_value (&scan, self->at, SV_JSON_MAX_DEPTH));
  value->len = (gsize) (self->at - value->data);
  return !self->is_stuck;
}

gboolean
sv_json_peek_is_record_key (SvText key)
{
  return sv_text_is_caseless (key, "from") || (key.len > 3 && g_ascii_strncasecmp (key.data, "sv_", 3) == 0);
}
