#include "sv-span-stream.h"

#include "json/sv-json-skip.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define MAX_LEVELS 32
#define MAX_QUOTED 60
#define MAX_LOOKAHEAD (64 * 1024)
#define SLICE_SIZE (32 * 1024)

typedef enum {
  SKIP_NOTHING,
  SKIP_LINE,
  SKIP_MEMBER,
  SKIP_VALUE,
} Skip;

typedef struct {
  const SvSpanRule *rule;
  gboolean is_array;
} Level;

struct _SvSpanStream {
  const SvReaderContext *context;
  const SvSpanRule *root;
  gpointer data;

  GString *buffer; /* what is not consumed yet */
  gsize len_when_stuck;
  gboolean is_at_end;
  guint64 line, column;
  gboolean is_line_blank;

  Level levels[MAX_LEVELS];
  guint depth;
  const SvSpanRule *member; /* whose value comes next */

  Skip skip;
  SvJsonSkip skipped;
  gint64 skipped_column; /* if it began its line, else -1 */
  guint64 n_skipped;
};

#define REPORT(self, kind, ...)                                                                              \
  sv_diagnostics_report ((self)->context->diagnostics, kind, 1, (self)->context->name, (self)->line,         \
                         __VA_ARGS__)

SvSpanStream *
sv_span_stream_new (const SvReaderContext *context, const SvSpanRule *root, gpointer data)
{
  SvSpanStream *self = g_new (SvSpanStream, 1);

  *self = (SvSpanStream){ context, root, data, g_string_new (NULL), .line = 1, .is_line_blank = TRUE };
  return self;
}

void
sv_span_stream_free (SvSpanStream *self)
{
  g_string_free (self->buffer, TRUE);
  g_free (self);
}

guint64
sv_span_stream_count_skipped (const SvSpanStream *self)
{
  return self->n_skipped;
}

/* May move the text. */
static const char *
pad (GString *text)
{
  memset (sv_make_room (text, SV_CURSOR_PADDING), 0, SV_CURSOR_PADDING);
  text->len -= SV_CURSOR_PADDING;
  return text->str;
}

/* The column is only kept while the line is blank. */
static inline const char *
pass_byte (SvSpanStream *self, const char *at)
{
  self->line += *at == '\n';
  self->column = *at == '\n' ? 0 : self->column + 1;
  self->is_line_blank = *at == '\n' || (self->is_line_blank && sv_json_is_space (*at));
  return at + 1;
}

static inline const char *
pass_scanned (SvSpanStream *self, const SvJsonScan *scan, const char *after)
{
  self->line += scan->n_newlines;
  self->is_line_blank = FALSE;
  return after;
}

/* Steps back to the end of the last token, so that the next is seen to begin its line. */
static inline const char *
unscan_space (SvJsonScan *scan, const char *at)
{
  for (; sv_json_is_space (at[-1]); at--)
    scan->n_newlines -= at[-1] == '\n';
  return at;
}

static void
leave_level (SvSpanStream *self)
{
  const Level *level = &self->levels[--self->depth];

  if (!level->is_array && level->rule->close != NULL)
    level->rule->close (self->data);
}

void
sv_span_stream_abandon (SvSpanStream *self)
{
  while (self->depth > 0)
    leave_level (self);
  self->member = NULL;
}

static void
give_up_document (SvSpanStream *self)
{
  if (self->depth > 0)
    REPORT (self, SV_DIAGNOSTIC_DAMAGED_INPUT,
            "the line before this one is cut short; its whole spans are kept");
  sv_span_stream_abandon (self);
}

static gboolean
starts_document (const SvSpanStream *self, const char *at)
{
  return self->root->key != NULL && self->column == 0 && self->is_line_blank &&
         g_str_has_prefix (at, self->root->key);
}

static gboolean
must_wait (const SvSpanStream *self, const char *at, const char *stop, const char *end)
{
  return stop >= end && !self->is_at_end && end - at < MAX_LOOKAHEAD;
}

/* Whether it is too early to ask starts_document(). */
static gboolean
must_wait_for_key (const SvSpanStream *self, const char *at, const char *end)
{
  return self->is_line_blank && self->column == 0 && self->root->key != NULL &&
         must_wait (self, at, at + strlen (self->root->key), end) &&
         memchr (at, '\n', (gsize) (end - at)) == NULL;
}

static const char *
begin_skip (SvSpanStream *self, Skip skip, const char *at)
{
  self->skip = skip;
  self->skipped = (SvJsonSkip){ 0 };
  self->skipped_column = self->is_line_blank ? (gint64) self->column : -1;
  self->member = NULL;
  sv_json_skip_byte (&self->skipped, *at);
  return pass_byte (self, at);
}

/* Each step returns how far it got: @at itself if it needs more bytes or has changed the state. */

static const char *
step_while_skipping (SvSpanStream *self, const char *at, const char *end)
{
  for (; at < end; at = pass_byte (self, at)) {
    if (self->skip == SKIP_MEMBER && must_wait_for_key (self, at, end))
      return at;
    /* Brackets cannot be trusted in damaged text, so what comes next is also told by its place. */
    if (self->is_line_blank && (*at == '{' || *at == '[') &&
        (self->skip != SKIP_MEMBER || starts_document (self, at))) {
      if (self->column == 0 && self->skipped_column != 0)
        give_up_document (self);
      if ((gint64) self->column <= MAX (self->skipped_column, 0))
        break;
    }
    if (self->skip == SKIP_LINE ? *at == '\n' : !sv_json_skip_byte (&self->skipped, *at))
      break;
  }
  if (at < end)
    self->skip = SKIP_NOTHING;
  return at;
}

static const char *
step_over_text (SvSpanStream *self, const char *at, const char *end)
{
  int len = 0;

  while (len < MAX_QUOTED && at[len] != '\0' && at[len] != '\n' && at[len] != '\r')
    len++;
  if (must_wait (self, at, at + len, end))
    return at;
  self->n_skipped++;
  REPORT (self, self->depth == 0 ? SV_DIAGNOSTIC_NOT_A_RECORD : SV_DIAGNOSTIC_MALFORMED_RECORD,
          "skipped text where %s should be: \"%.*s%s\"",
          self->depth == 0 || self->levels[self->depth - 1].is_array || self->member != NULL ? "an object"
                                                                                             : "a key",
          len, at, len == MAX_QUOTED ? SV_ELLIPSIS : "");
  return begin_skip (self, self->depth == 0 ? SKIP_LINE : SKIP_VALUE, at);
}

static const char *
step_over_bad_leaf (SvSpanStream *self, const SvJsonScan *scan, const char *at, const char *stop,
                    const char *end)
{
  if ((gsize) (stop - at) > SV_MAX_RECORD_SIZE) {
    REPORT (self, SV_DIAGNOSTIC_OVER_LIMIT, "entry skipped: it is larger than 16 MiB");
  } else if (stop != end) {
    REPORT (self, scan->is_too_deep ? SV_DIAGNOSTIC_OVER_LIMIT : SV_DIAGNOSTIC_MALFORMED_RECORD,
            "entry skipped: %s", scan->is_too_deep ? "it is nested too deeply" : scan->error);
  } else if (!self->is_at_end) {
    return at;
  } else if (self->depth == 0) {
    REPORT (self, SV_DIAGNOSTIC_DAMAGED_INPUT, "it is cut short inside a span; the whole ones are kept");
  }
  self->n_skipped++;
  return begin_skip (self, SKIP_VALUE, at);
}

static inline void
take_leaf (SvSpanStream *self, const SvSpanRule *rule)
{
  if (rule->take != NULL)
    rule->take (self->data, self->line);
}

static void
take_repaired (SvSpanStream *self, const SvSpanRule *rule, SvText leaf)
{
  g_autofree char *valid = g_utf8_make_valid (leaf.data, (gssize) leaf.len);
  g_autoptr (GString) padded = g_string_new (valid);

  REPORT (self, SV_DIAGNOSTIC_INVALID_TEXT, "bytes that are not UTF-8 were replaced");
  rule->parse (self->data, &(SvCursor){ pad (padded) });
  take_leaf (self, rule);
}

static const char *
step_through_leaf (SvSpanStream *self, const SvSpanRule *rule, const char *at, const char *end)
{
  SvCursor cursor = { at };
  const char *after;

  rule->parse (self->data, &cursor);
  if (sv_cursor_has_failed (&cursor))
    return step_over_bad_leaf (self, &cursor.scan, at, cursor.scan.error_at, end);
  after = unscan_space (&cursor.scan, cursor.at);
  if ((gsize) (after - at) > SV_MAX_RECORD_SIZE)
    return step_over_bad_leaf (self, &cursor.scan, at, after, end);
  if ((cursor.scan.saw & SV_JSON_SAW_NON_ASCII) && !g_utf8_validate_len (at, (gsize) (after - at), NULL))
    take_repaired (self, rule, sv_text_between (at, after));
  else
    take_leaf (self, rule);
  self->member = NULL;
  return pass_scanned (self, &cursor.scan, after);
}

static const char *
step_over_value (SvSpanStream *self, const char *at, const char *end)
{
  SvJsonScan scan = { 0 };
  const char *after = sv_json_scan_value (&scan, at, SV_JSON_MAX_DEPTH);

  if (must_wait (self, at, after != NULL ? after : scan.error_at, end))
    return at;
  /* Byte by byte is the slow way, for what is large or malformed. */
  if (after == NULL || after == end)
    return begin_skip (self, SKIP_MEMBER, at);
  self->member = NULL;
  return pass_scanned (self, &scan, after);
}

static const char *
step_into_value (SvSpanStream *self, const SvSpanRule *rule, const char *at, const char *end)
{
  if (rule->members == NULL && rule->parse == NULL)
    return step_over_value (self, at, end);
  if (*at == '{' && rule->parse != NULL)
    return step_through_leaf (self, rule, at, end);
  if (*at == '[' && self->depth == 0) {
    /* Tells an array from a log line such as "[INFO] started". */
    const char *next = at + 1 + strspn (at + 1, " \t");

    if (must_wait (self, at, next, end))
      return at;
    if (strchr ("{[]\r\n", *next) == NULL)
      return step_over_text (self, at, end);
  }
  if ((*at == '{' || *at == '[') && self->depth < MAX_LEVELS) {
    self->levels[self->depth++] = (Level){ rule, *at == '[' };
    self->member = NULL;
    return pass_byte (self, at);
  }
  if (!g_str_has_prefix (at, "null"))
    return step_over_text (self, at, end);
  self->member = NULL;
  self->is_line_blank = FALSE;
  return at + strlen ("null");
}

static const char *
step_into_member (SvSpanStream *self, const SvSpanRule *rule, const char *at, const char *end)
{
  SvJsonScan scan = { 0 };
  SvText key = { 0 };
  const char *value = sv_json_scan_key (&scan, at, &key);

  if (value == NULL)
    return must_wait (self, at, scan.error_at, end) ? at : step_over_text (self, at, end);
  while (rule->key != NULL && !sv_text_is (sv_json_unquote (key), rule->key))
    rule++;
  if (rule->remark != NULL)
    REPORT (self, SV_DIAGNOSTIC_NOT_AN_EVENT, "%s", rule->remark);
  self->member = rule;
  value = unscan_space (&scan, value);
  return pass_scanned (self, &scan, value);
}

static const char *
step_from_token (SvSpanStream *self, const char *at, const char *end)
{
  const Level *level = self->depth > 0 ? &self->levels[self->depth - 1] : NULL;

  if (sv_json_is_space (*at) || *at == ',')
    return pass_byte (self, at);
  if (level != NULL && must_wait_for_key (self, at, end))
    return at;
  if (level != NULL && !(level->rule == self->root && level->is_array) && starts_document (self, at)) {
    give_up_document (self);
    level = NULL;
  }
  if (*at == ']' || *at == '}') {
    /* One that does not fit is left over from damage that has been reported. */
    if (level != NULL && level->is_array == (*at == ']'))
      leave_level (self);
    self->member = NULL;
    return pass_byte (self, at);
  }
  /* Files that were joined have marks in the middle too. */
  if (*at == BYTE_ORDER_MARK[0] && g_str_has_prefix (at, BYTE_ORDER_MARK))
    return at + strlen (BYTE_ORDER_MARK);
  if (level == NULL)
    return step_into_value (self, self->root, at, end);
  if (level->is_array || self->member != NULL)
    return step_into_value (self, level->is_array ? level->rule : self->member, at, end);
  return step_into_member (self, level->rule->members, at, end);
}

void
sv_span_stream_catch_up (SvSpanStream *self)
{
  const char *at = pad (self->buffer), *end = at + self->buffer->len;

  while (at < end) {
    Skip skip = self->skip;
    const char *next =
        skip != SKIP_NOTHING ? step_while_skipping (self, at, end) : step_from_token (self, at, end);

    if (next == at && skip == self->skip)
      break;
    at = next;
  }
  g_string_erase (self->buffer, 0, at - self->buffer->str);
  self->len_when_stuck = self->buffer->len;
}

/* A slice is still in the processor's cache when it is parsed. */
void
sv_span_stream_feed (SvSpanStream *self, const char *bytes, gsize len)
{
  for (gsize done = 0; done < len; done += SLICE_SIZE) {
    sv_put (self->buffer, (SvText){ bytes + done, MIN (len - done, SLICE_SIZE) });
    /* Parsing a large unfinished leaf again for every piece would take quadratic time. */
    if (self->len_when_stuck <= SLICE_SIZE ||
        self->buffer->len > MIN (2 * self->len_when_stuck, SV_MAX_RECORD_SIZE))
      sv_span_stream_catch_up (self);
  }
}

void
sv_span_stream_finish (SvSpanStream *self)
{
  self->is_at_end = TRUE;
  sv_span_stream_catch_up (self);
  if (self->depth > 0)
    REPORT (self, SV_DIAGNOSTIC_DAMAGED_INPUT, "it is cut short; the whole spans are kept");
  sv_span_stream_abandon (self);
}
