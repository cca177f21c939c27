#include "sv-json-array.h"

#include "sv-json-skip.h"
#include "sv-json.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MAX_QUOTED_LINE 60
#define MAX_OPENING 16
#define MAX_LOOKAHEAD (64 * 1024)
#define SLICE_SIZE (16 * 1024)

typedef enum {
  SKIP_NOTHING,
  SKIP_TEXT,
  SKIP_MEMBER,
  SKIP_BAD_ELEMENT,
} Skip;

struct _SvJsonArray {
  const SvReaderContext *context;
  const SvJsonArrayHandler *handler;
  gpointer data;

  GString *buffer; /* what is not consumed yet */
  gsize len_when_stuck;
  GString *tidied;
  gboolean is_at_end, is_cut;

  guint64 line;
  guint64 indent; /* the space that opens the line */
  gboolean is_line_blank;

  gboolean is_in_object;
  guint64 n_arrays;
  const char *key;
  gboolean expects_element; /* as the value of @key */

  Skip skip;
  SvJsonSkip skipped;
  guint64 skipped_indent;
  char opening[MAX_OPENING + 1]; /* how the first element began, up to the end of its first key */
};

SvJsonArray *
sv_json_array_new (const SvReaderContext *context, const SvJsonArrayHandler *handler, gpointer data)
{
  SvJsonArray *self = g_new (SvJsonArray, 1);

  *self = (SvJsonArray){ context,
                         handler,
                         data,
                         g_string_new (NULL),
                         .tidied = g_string_new (NULL),
                         .line = 1,
                         .is_line_blank = TRUE };
  return self;
}

void
sv_json_array_free (SvJsonArray *self)
{
  g_string_free (self->buffer, TRUE);
  g_string_free (self->tidied, TRUE);
  g_free (self);
}

guint64
sv_json_array_get_line (const SvJsonArray *self)
{
  return self->line;
}

/* May move the text. */
static const char *
pad (GString *text)
{
  gsize len = text->len;

  memset (g_string_set_size (text, len + SV_JSON_PADDING)->str + len, 0, SV_JSON_PADDING);
  return g_string_truncate (text, len)->str;
}

static void
report (SvJsonArray *self, SvDiagnosticKind kind, const char *message, const char *cause)
{
  sv_diagnostics_report (self->context->diagnostics, kind, 1, self->context->name, self->line, "%s%s",
                         message, cause);
}

static inline void
pass_byte (SvJsonArray *self, char c)
{
  if (c == '\n') {
    self->line++;
    self->indent = 0;
    self->is_line_blank = TRUE;
  } else if (sv_json_is_space (c)) {
    self->indent += self->is_line_blank;
  } else {
    self->is_line_blank = FALSE;
  }
}

/* Moves past text that @scan has read. */
static inline const char *
pass_scanned (SvJsonArray *self, const SvJsonScan *scan, const char *at, const char *after)
{
  self->is_line_blank = FALSE;
  if (scan->n_newlines > 0) {
    self->line += scan->n_newlines;
    self->indent = strspn ((const char *) memrchr (at, '\n', (gsize) (after - at)) + 1, " \t");
  }
  return after;
}

static gboolean
must_wait (const SvJsonArray *self, const char *at, const char *stop, const char *end)
{
  return stop == end && !self->is_at_end && stop - at < MAX_LOOKAHEAD;
}

static const char *
begin_skip (SvJsonArray *self, Skip skip, const char *at)
{
  self->skip = skip;
  self->skipped = (SvJsonSkip){ 0 };
  self->skipped_indent = self->indent;
  sv_json_skip_byte (&self->skipped, *at);
  pass_byte (self, *at);
  return at + 1;
}

/* Brackets cannot be trusted in damaged text, so the next element is also told by its looks. */
static gboolean
starts_next_element (const SvJsonArray *self, const char *at)
{
  if (self->is_line_blank && self->indent <= self->skipped_indent)
    return TRUE;
  return self->n_arrays > 0 && self->skipped.previous == ',' && self->skipped.n_arrays == 0 &&
         self->opening[0] != '\0' && g_str_has_prefix (at, self->opening);
}

/* Each step returns how far it got: @at itself if it needs more bytes or has changed the state. */

static const char *
step_while_skipping (SvJsonArray *self, const char *at, const char *end)
{
  for (; at < end; at++) {
    gboolean goes_on;

    if (*at == '{' && self->skip != SKIP_MEMBER) {
      if (end - at < MAX_OPENING && !self->is_at_end)
        return at;
      if (starts_next_element (self, at))
        break;
    }
    goes_on = sv_json_skip_byte (&self->skipped, *at);
    if (self->skip == SKIP_TEXT ? *at == '\n' : !goes_on)
      break;
    if (!goes_on)
      self->skipped.previous = *at;
    pass_byte (self, *at);
  }
  if (at < end)
    self->skip = SKIP_NOTHING;
  return at;
}

static const char *
step_over_text (SvJsonArray *self, const char *at, const char *end)
{
  SvJsonScan scan = { 0 };
  const char *after = self->n_arrays > 0 ? sv_json_scan_value (&scan, at, SV_JSON_MAX_DEPTH) : at;
  const char *stop = after != NULL ? after : scan.error_at;
  int len = 0;

  while (len < MAX_QUOTED_LINE && at[len] != '\0' && at[len] != '\n' && at[len] != '\r')
    len++;
  if (must_wait (self, at, MAX (stop, at + len), end))
    return at;
  sv_diagnostics_report (self->context->diagnostics, SV_DIAGNOSTIC_NOT_A_RECORD, 1, self->context->name,
                         self->line, "skipped text that is not a record: \"%.*s%s\"", len, at,
                         len == MAX_QUOTED_LINE ? SV_ELLIPSIS : "");
  /* A stray value must not take the rest of its line with it. */
  if (after != NULL && after > at && after - at < MAX_LOOKAHEAD && (*after == ',' || *after == ']'))
    return pass_scanned (self, &scan, at, after);
  return begin_skip (self, SKIP_TEXT, at);
}

static inline const char *
scan_element (SvJsonArray *self, SvJsonScan *scan, const char *at)
{
  return self->handler->scan != NULL ? self->handler->scan (self->data, scan, at)
                                     : sv_json_scan_value (scan, at, SV_JSON_MAX_DEPTH);
}

static SvText
tidy (SvJsonArray *self, SvText element, SvJsonSaw saw)
{
  g_autofree char *repaired = NULL;

  if ((saw & SV_JSON_SAW_NON_ASCII) && !g_utf8_validate_len (element.data, element.len, NULL)) {
    report (self, SV_DIAGNOSTIC_INVALID_TEXT, "bytes that are not UTF-8 were replaced", "");
    repaired = g_utf8_make_valid (element.data, (gssize) element.len);
    element = sv_text (repaired);
  } else if (self->handler->scan != NULL || !(saw & SV_JSON_SAW_SPACE)) {
    return element;
  }
  g_string_set_size (self->tidied, element.len);
  pad (g_string_truncate (self->tidied, sv_json_compact (element, self->tidied->str)));
  if (self->handler->scan != NULL)
    scan_element (self, &(SvJsonScan){ 0 }, self->tidied->str);
  return (SvText){ self->tidied->str, self->tidied->len };
}

static const char *
step_over_bad_element (SvJsonArray *self, const SvJsonScan *scan, const char *at, const char *stop,
                       const char *end)
{
  if ((gsize) (stop - at) > SV_MAX_RECORD_SIZE) {
    report (self, SV_DIAGNOSTIC_OVER_LIMIT, "record skipped: ", "it is larger than 16 MiB");
  } else if (stop != end) {
    report (self, scan->is_too_deep ? SV_DIAGNOSTIC_OVER_LIMIT : SV_DIAGNOSTIC_MALFORMED_RECORD,
            "record skipped: ", scan->error);
  } else if (!self->is_at_end) {
    return at;
  } else {
    report (self, SV_DIAGNOSTIC_DAMAGED_INPUT, "it is cut short inside a record; ",
            "the whole ones are kept");
    self->is_cut = TRUE;
    return end;
  }
  self->expects_element = FALSE;
  return begin_skip (self, SKIP_BAD_ELEMENT, at);
}

static inline const char *
step_through_element (SvJsonArray *self, const char *at, const char *end)
{
  SvJsonScan scan = { 0 };
  const char *after = scan_element (self, &scan, at);
  SvText element;

  if (after == NULL || (gsize) (after - at) > SV_MAX_RECORD_SIZE)
    return step_over_bad_element (self, &scan, at, after != NULL ? after : scan.error_at, end);
  element = sv_text_between (at, after);
  if (G_UNLIKELY (self->opening[0] == '\0') && element.len > 2)
    memcpy (self->opening, at, MIN (strcspn (at, ":"), MAX_OPENING));
  self->expects_element = FALSE;
  self->handler->take (self->data, scan.saw != 0 ? tidy (self, element, scan.saw) : element, self->key,
                       self->line);
  return pass_scanned (self, &scan, at, after + (*after == ','));
}

/* Tells an array from a log line such as "[INFO] started". */
static const char *
step_into_array (SvJsonArray *self, const char *at, const char *end)
{
  const char *next = at + 1 + strspn (at + 1, " \t");

  if (must_wait (self, at, next, end))
    return at;
  if (next != end && next - at < MAX_LOOKAHEAD && (*next == '\0' || strchr ("{[]\r\n", *next) == NULL))
    return step_over_text (self, at, end);
  self->n_arrays++;
  return at + 1;
}

static const char *
step_into_member (SvJsonArray *self, const char *at, const char *end)
{
  SvJsonScan scan = { 0 };
  SvText key = { 0 };
  const char *value = sv_json_scan_key (&scan, at, &key), *stop = value != NULL ? value : scan.error_at;
  const char *const *wanted = self->handler->keys;

  if (must_wait (self, at, stop, end))
    return at;
  if (value == NULL || stop - at >= MAX_LOOKAHEAD)
    return step_over_text (self, at, end);
  if (value == end)
    return end;
  while (*wanted != NULL && !sv_text_is (sv_json_unquote (key), *wanted))
    wanted++;
  self->key = *wanted;
  pass_scanned (self, &scan, at, value);
  if (self->key != NULL && (*value == '[' || *value == '{')) {
    self->expects_element = *value == '{';
    self->n_arrays = *value == '[';
    return value + self->n_arrays;
  }
  if (self->handler->pass_member != NULL)
    self->handler->pass_member (self->data, sv_json_unquote (key), self->line);
  return begin_skip (self, SKIP_MEMBER, value);
}

static const char *
step_from_token (SvJsonArray *self, const char *at, const char *end)
{
  gboolean is_between_members = self->is_in_object && self->n_arrays == 0;

  if (*at == '[')
    return step_into_array (self, at, end);
  if (*at == '"' && is_between_members)
    return step_into_member (self, at, end);
  /* Files that were joined have marks in the middle too. */
  if (g_str_has_prefix (at, BYTE_ORDER_MARK))
    return at + strlen (BYTE_ORDER_MARK);
  if (*at == ']' && self->n_arrays > 0) {
    self->n_arrays--;
  } else if (*at == '{' && !self->is_in_object && self->handler->keys != NULL) {
    self->is_in_object = TRUE;
  } else if (*at == '}' && is_between_members) {
    self->is_in_object = FALSE;
    self->key = NULL;
  } else if (*at != ',') {
    return step_over_text (self, at, end);
  }
  return at + 1;
}

void
sv_json_array_catch_up (SvJsonArray *self)
{
  const char *at = pad (self->buffer), *end = at + self->buffer->len;

  while (at < end) {
    Skip skip = self->skip;
    const char *next;

    if (skip != SKIP_NOTHING) {
      next = step_while_skipping (self, at, end);
    } else if (sv_json_is_space (*at)) {
      pass_byte (self, *at);
      next = at + 1;
    } else {
      self->is_line_blank = FALSE;
      next = *at == '{' && (self->n_arrays > 0 || self->expects_element)
                 ? step_through_element (self, at, end)
                 : step_from_token (self, at, end);
    }
    if (next == at && skip == self->skip)
      break;
    at = next;
  }
  g_string_erase (self->buffer, 0, at - self->buffer->str);
  self->len_when_stuck = self->buffer->len;
}

/* A slice is still in the processor's fastest cache when it is scanned. */
void
sv_json_array_feed (SvJsonArray *self, const char *bytes, gsize len)
{
  for (gsize done = 0; done < len; done += SLICE_SIZE) {
    g_string_append_len (self->buffer, bytes + done, (gssize) MIN (len - done, SLICE_SIZE));
    /* Scanning a large unfinished element again for every piece would take quadratic time. */
    if (self->len_when_stuck <= SLICE_SIZE ||
        self->buffer->len > MIN (2 * self->len_when_stuck, SV_MAX_RECORD_SIZE))
      sv_json_array_catch_up (self);
  }
}

SvJsonArrayEnd
sv_json_array_finish (SvJsonArray *self)
{
  self->is_at_end = TRUE;
  sv_json_array_catch_up (self);
  if (self->is_in_object && !self->is_cut)
    report (self, SV_DIAGNOSTIC_DAMAGED_INPUT, "it is cut short before its closing brace, ",
            "so more may be missing");
  if (self->is_in_object || self->is_cut)
    return SV_JSON_ARRAY_CUT;
  return self->n_arrays > 0 ? SV_JSON_ARRAY_LEFT_OPEN : SV_JSON_ARRAY_CLOSED;
}
