#include "sv-json-stream.h"

#include "sv-json-mend.h"
#include "sv-json-skip.h"

#define MAX_LEVELS 32
#define MAX_QUOTED 60
#define MAX_LOOKAHEAD (64 * 1024)
#define MAX_IDLE_BUFFER (64 * 1024)
#define SLICE_SIZE (16 * 1024)
#define PADDING SV_CURSOR_PADDING

typedef struct {
  const SvJsonRule *rule;
  guint64 n_arrays;        /* one inside the other; 0 for an object */
  SvJsonKeyHash first_key; /* of the object, or of the array's first entry */
} Level;

struct _SvJsonStream {
  const SvReaderContext *context;
  SvJsonStreamOptions options;
  gpointer data;

  char *buffer; /* what is not consumed yet, padded for the scanner */
  gsize len, capacity, len_when_stuck;
  gboolean is_stuck_across_lines;
  gboolean is_at_end, is_cut, is_stopped;

  guint64 line;
  gint64 line_start; /* relative to the buffer, so it may be negative */
  guint64 indent;    /* the column of the line's first token; 0 before that */

  Level levels[MAX_LEVELS]; /* the first has the root's rule, and stands for what is outside all documents */
  guint depth;
  const SvJsonRule *member; /* whose value comes next */

  SvJsonSkip skip;
  gboolean is_after_damage; /* so what is left of it on this line needs no report of its own */
  guint64 n_skipped;
};

#define REPORT(self, kind, ...)                                                                              \
  (may_report (self) ? sv_diagnostics_report ((self)->context->diagnostics, kind, 1, (self)->context->name,  \
                                              (self)->line, __VA_ARGS__)                                     \
                     : sv_json_stream_stop (self))

SvJsonStream *
sv_json_stream_new (const SvReaderContext *context, const SvJsonRule *root, SvJsonStreamOptions options,
                    gpointer data)
{
  SvJsonStream *self = g_new (SvJsonStream, 1);

  *self = (SvJsonStream){ context, options, data, .line = 1, .levels = { { root } } };
  return self;
}

void
sv_json_stream_free (SvJsonStream *self)
{
  g_free (self->buffer);
  g_free (self);
}

guint64
sv_json_stream_get_line (const SvJsonStream *self)
{
  return self->line;
}

gsize
sv_json_stream_count_held (const SvJsonStream *self)
{
  return self->len;
}

guint64
sv_json_stream_count_skipped (const SvJsonStream *self)
{
  return self->n_skipped;
}

static inline guint64
column_of (const SvJsonStream *self, const char *at)
{
  return (guint64) (at - self->buffer - self->line_start) + 1;
}

static inline const char *
start_line (SvJsonStream *self, const char *at, guint64 line)
{
  self->line = line;
  self->line_start = at - self->buffer;
  self->indent = 0;
  self->is_after_damage = FALSE;
  return at;
}

/* Moves past the text from @at that @scan has read. */
static inline const char *
pass_scanned (SvJsonStream *self, const SvJsonScan *scan, const char *at, const char *after)
{
  if (scan->n_newlines > 0) {
    const char *last_line = (const char *) memrchr (at, '\n', (gsize) (after - at)) + 1;

    start_line (self, last_line, self->line + scan->n_newlines);
    self->indent = strspn (last_line, " \t") + 1;
  }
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

static gboolean
must_wait (const SvJsonStream *self, const char *at, const char *stop, const char *end)
{
  return stop >= end && !self->is_at_end && end - at <= MAX_LOOKAHEAD;
}

static void
leave_level (SvJsonStream *self)
{
  const Level *level = &self->levels[self->depth--];

  if (level->n_arrays == 0 && level->rule->close != NULL)
    level->rule->close (self->data);
}

static void
leave_document (SvJsonStream *self)
{
  while (self->depth > 0)
    leave_level (self);
  self->member = NULL;
}

void
sv_json_stream_stop (SvJsonStream *self)
{
  self->is_stopped = TRUE;
  leave_document (self);
}

static gboolean
may_report (const SvJsonStream *self)
{
  return self->options.may_go_on == NULL || self->options.may_go_on (self->data);
}

static void
report_too_large (SvJsonStream *self)
{
  self->n_skipped++;
  REPORT (self, SV_DIAGNOSTIC_OVER_LIMIT, "record skipped: it is larger than 16 MiB");
}

/* The entry begins at @at, and the text that could hold it stops at @end. */
static void
report_malformed (SvJsonStream *self, const SvJsonScan *scan, const char *at, const char *end)
{
  const char *newline = memrchr (at, '\n', (gsize) (scan->error_at - at));

  self->n_skipped++;
  if (scan->error_at == end && self->depth > 0) {
    self->is_cut = TRUE;
    REPORT (self, SV_DIAGNOSTIC_DAMAGED_INPUT, "it is cut short inside a record; the whole ones are kept");
  } else if (scan->error_at == end) {
    REPORT (self, SV_DIAGNOSTIC_MALFORMED_RECORD, "record skipped: it is cut short");
  } else if (scan->is_too_deep) {
    REPORT (self, SV_DIAGNOSTIC_OVER_LIMIT, "record skipped: it is nested too deeply");
  } else if (newline != NULL) {
    REPORT (self, SV_DIAGNOSTIC_MALFORMED_RECORD,
            "record skipped: %s at line %" G_GUINT64_FORMAT ", column %td", scan->error,
            self->line + scan->n_newlines, scan->error_at - newline);
  } else {
    REPORT (self, SV_DIAGNOSTIC_MALFORMED_RECORD, "record skipped: %s at column %" G_GUINT64_FORMAT,
            scan->error, column_of (self, scan->error_at));
  }
}

static int
measure_quoted (const char *at)
{
  int len = 0;

  while (len < MAX_QUOTED && at[len] != '\0' && at[len] != '\n' && at[len] != '\r')
    len++;
  return len;
}

static void
report_other_text (SvJsonStream *self, const char *at)
{
  int len = measure_quoted (at);
  const char *rest = len == MAX_QUOTED ? SV_ELLIPSIS : "";

  if (self->is_after_damage)
    return;
  self->n_skipped++;
  if (self->depth > 0 && self->levels[self->depth].n_arrays == 0)
    REPORT (self, SV_DIAGNOSTIC_MALFORMED_RECORD, "skipped text where %s should be: \"%.*s%s\"",
            self->member != NULL ? "an object" : "a key", len, at, rest);
  else
    REPORT (self, SV_DIAGNOSTIC_NOT_A_RECORD, "skipped text that is not a record: \"%.*s%s\"", len, at, rest);
}

/* Returns the position after the entry, or NULL. If *@is_lax, it has to be mended before it can be parsed. */
SV_ALWAYS_INLINE const char *
parse_entry (SvJsonStream *self, const SvJsonRule *rule, SvCursor *cursor, const char *end, gboolean *is_lax)
{
  const char *at = cursor->at;

  rule->parse (self->data, cursor);
  *is_lax = FALSE;
  if (G_LIKELY (!sv_cursor_has_failed (cursor)))
    return unscan_space (&cursor->scan, cursor->at);
  if (cursor->scan.error_at == end || cursor->scan.is_too_deep)
    return NULL;
  *is_lax = TRUE;
  cursor->scan = (SvJsonScan){ .is_lenient = TRUE };
  return sv_json_scan_value (&cursor->scan, at, SV_JSON_MAX_DEPTH);
}

G_GNUC_NO_INLINE static void
take_mended (SvJsonStream *self, const SvJsonRule *rule, SvText entry, gboolean is_lax)
{
  g_autoptr (GString) text = g_string_new (NULL);
  SvCursor cursor = { 0 };
  gboolean is_utf8;
  gsize len;

  sv_json_mend (entry, text);
  if (is_lax && text->len > SV_MAX_RECORD_SIZE) {
    report_too_large (self);
    return;
  }
  if (!(is_utf8 = g_utf8_validate_len (text->str, text->len, NULL))) {
    g_autofree char *valid = g_utf8_make_valid (text->str, (gssize) text->len);

    g_string_assign (text, valid);
  }
  len = text->len;
  memset (g_string_set_size (text, len + PADDING)->str + len, 0, PADDING);
  cursor.at = text->str;
  rule->parse (self->data, &cursor);
  /* The syntax has been checked, but a format may allow fewer levels. */
  if (sv_cursor_has_failed (&cursor)) {
    report_malformed (self, &(SvJsonScan){ .error_at = entry.data, .is_too_deep = TRUE }, entry.data, NULL);
    return;
  }
  if (rule->take != NULL)
    rule->take (self->data, self->line);
  if (is_lax && !self->is_stopped)
    REPORT (self, SV_DIAGNOSTIC_MENDED_JSON,
            "NaN, Infinity or a lone backslash is no JSON, and was read as text");
  if (!is_utf8 && !self->is_stopped)
    REPORT (self, SV_DIAGNOSTIC_INVALID_TEXT, "bytes that are not UTF-8 were replaced with U+FFFD");
}

SV_ALWAYS_INLINE void
take_entry (SvJsonStream *self, const SvJsonRule *rule, SvText entry, SvJsonSaw saw, gboolean is_lax)
{
  if (G_UNLIKELY (is_lax) ||
      ((saw & SV_JSON_SAW_NON_ASCII) && !g_utf8_validate_len (entry.data, entry.len, NULL)))
    take_mended (self, rule, entry, is_lax);
  else if (rule->take != NULL)
    rule->take (self->data, self->line);
}

/* Each step returns how far it got: @at itself if it needs more bytes, or has begun or ended a skip. */

static const char *
begin_skip (SvJsonStream *self, SvJsonSkipKind kind, const char *at)
{
  const Level *level = &self->levels[self->depth];
  gboolean is_in_member = level->n_arrays == 1 && self->depth > 1;

  self->skip = (SvJsonSkip){ kind,
                             .indent = self->indent,
                             .is_in_array = level->n_arrays > 0,
                             .usual_key = level->first_key,
                             .siblings = is_in_member ? level[-1].rule->members : NULL,
                             .is_owner_in_array = is_in_member && level[-2].n_arrays > 0 };
  self->member = NULL;
  sv_json_skip_begin (&self->skip, at);
  return at + 1;
}

/* Whether the brace @at begins the next document, although one is open. In skipped text, it is enough that it
 * begins as the open one did. */
static SvSniff
give_up_cut_document (SvJsonStream *self, const char *at, const char *end)
{
  const char *opening = self->levels[0].rule->key, *stop = at;
  gboolean is_next = opening != NULL && g_str_has_prefix (at, opening);

  if (self->depth == 0 || (self->depth == 1 && self->levels[1].n_arrays > 0))
    return SV_SNIFF_NO;
  if (!is_next && self->skip.kind != SV_JSON_SKIP_NOTHING && self->levels[1].n_arrays == 0) {
    SvJsonKeyHash key = sv_json_hash_first_key (at, &stop);

    is_next = key != 0 && key == self->levels[1].first_key;
  }
  if (is_next) {
    REPORT (self, SV_DIAGNOSTIC_DAMAGED_INPUT,
            "the line before this one is cut short; its whole records are kept");
    leave_document (self);
    return SV_SNIFF_YES;
  }
  if (opening != NULL && strncmp (at, opening, (gsize) (end - at)) == 0)
    stop = end;
  return must_wait (self, at, stop, end) ? SV_SNIFF_MORE : SV_SNIFF_NO;
}

static const char *
step_over_line (SvJsonStream *self, const char *at, const char *end)
{
  const char *newline = memchr (at, '\n', (gsize) (end - at));

  self->skip.kind = newline == NULL ? SV_JSON_SKIP_TEXT : SV_JSON_SKIP_NOTHING;
  return newline == NULL ? end : start_line (self, newline + 1, self->line + 1);
}

static const char *
step_while_skipping (SvJsonStream *self, const char *at, const char *end)
{
  if (self->skip.kind == SV_JSON_SKIP_TEXT && self->depth == 0)
    return step_over_line (self, at, end);
  for (; at < end; at++) {
    SvSniff has_ended = SV_SNIFF_NO;
    guint64 column = column_of (self, at);

    if (self->indent == 0 && !sv_json_is_gap (*at))
      self->indent = column;
    if (column == 1 && *at == '{')
      has_ended = give_up_cut_document (self, at, end);
    if (has_ended == SV_SNIFF_NO)
      has_ended = sv_json_skip_byte (&self->skip, at, self->is_at_end ? NULL : end,
                                     column == self->indent ? column : 0);
    if (has_ended == SV_SNIFF_YES) {
      self->is_after_damage = self->skip.kind != SV_JSON_SKIP_MEMBER && column != self->indent;
      self->skip.kind = SV_JSON_SKIP_NOTHING;
    }
    if (has_ended != SV_SNIFF_NO)
      break;
    if (*at == '\n')
      start_line (self, at + 1, self->line + 1);
  }
  return at;
}

static const char *
step_over_text (SvJsonStream *self, const char *at, const char *end)
{
  gboolean is_in_array = self->levels[self->depth].n_arrays > 0;
  SvJsonScan scan = { .is_lenient = TRUE };
  const char *after = is_in_array ? sv_json_scan_value (&scan, at, SV_JSON_MAX_DEPTH) : NULL;
  const char *stop = after != NULL ? after + strspn (after, " \t") : is_in_array ? scan.error_at : at;

  if (must_wait (self, at, MAX (scan.n_newlines == 0 ? stop : at, at + measure_quoted (at)), end))
    return at;
  report_other_text (self, at);
  if (!is_in_array)
    return begin_skip (self, self->depth == 0 ? SV_JSON_SKIP_TEXT : SV_JSON_SKIP_MEMBER, at);
  if (*at == '}')
    return at + 1;
  if (after == NULL || scan.n_newlines > 0 || stop - at > MAX_LOOKAHEAD)
    return begin_skip (self, SV_JSON_SKIP_TEXT, at);
  /* A stray value must not take the rest of its line with it. A key is part of an entry that lacks its brace.
   */
  if (*stop == ',' || *stop == ']')
    return stop;
  return begin_skip (self, *at == '"' && *stop == ':' ? SV_JSON_SKIP_ENTRY : SV_JSON_SKIP_TEXT, at);
}

SV_ALWAYS_INLINE const char *
step_through_entry (SvJsonStream *self, const SvJsonRule *rule, const char *at, const char *end)
{
  Level *level = &self->levels[self->depth];
  SvCursor cursor = { at };
  gboolean is_lax;
  const char *after = parse_entry (self, rule, &cursor, end, &is_lax);
  SvText entry = sv_text_between (at, after != NULL ? after : cursor.scan.error_at);

  if (G_UNLIKELY (entry.len > SV_MAX_RECORD_SIZE) &&
      (self->options.is_too_large == NULL ||
       self->options.is_too_large (self->data, entry, after != NULL && !is_lax))) {
    report_too_large (self);
    return begin_skip (self, SV_JSON_SKIP_ENTRY, at);
  }
  if (G_UNLIKELY (after == NULL)) {
    self->is_stuck_across_lines = cursor.scan.n_newlines > 0;
    if (cursor.scan.error_at == end && !self->is_at_end)
      return at;
    report_malformed (self, &cursor.scan, at, end);
    return begin_skip (self, SV_JSON_SKIP_ENTRY, at);
  }
  if (G_UNLIKELY (level->first_key == 0) && level->n_arrays > 0)
    level->first_key = sv_json_hash_first_key (at, NULL);
  self->member = NULL;
  self->is_after_damage = FALSE;
  take_entry (self, rule, entry, cursor.scan.saw, is_lax);
  after = pass_scanned (self, &cursor.scan, at, after + (*after == ','));
  return *after == '\n' ? start_line (self, after + 1, self->line + 1) : after;
}

static const char *
step_over_number (SvJsonStream *self, const SvJsonRule *rule, const char *at, const char *end)
{
  const char *start = at + (*at == '"'), *stop = start + strspn (start, "0123456789+-.eE");
  gboolean is_number = stop > start && stop < end && (start == at || *stop == '"');

  if (must_wait (self, at, stop, end))
    return at;
  rule->take_number (self->data, sv_text_between (start, is_number ? stop : start), self->line);
  if (!is_number)
    return begin_skip (self, SV_JSON_SKIP_MEMBER, at);
  self->member = NULL;
  return stop + (start > at);
}

static const char *
step_into_value (SvJsonStream *self, const SvJsonRule *rule, const char *at, const char *end)
{
  Level *level = &self->levels[self->depth];

  if (rule->take_number != NULL)
    return step_over_number (self, rule, at, end);
  if (rule->members == NULL && rule->parse == NULL)
    return begin_skip (self, SV_JSON_SKIP_MEMBER, at);
  if (*at == '[' && self->member == NULL) {
    /* Tells an array from a log line such as "[INFO] started". */
    const char *next = at + 1;

    while (next - at < MAX_QUOTED && (*next == '[' || *next == ' ' || *next == '\t'))
      next++;
    if (must_wait (self, at, next, end))
      return at;
    if (next != end && (*next == '\0' || strchr ("{[] \t\r\n", *next) == NULL))
      return step_over_text (self, at, end);
  }
  if (*at == '[' && level->n_arrays > 0) {
    level->n_arrays++;
    return at + 1;
  }
  if ((*at == '{' || *at == '[') && self->depth + 1 < MAX_LEVELS) {
    self->levels[++self->depth] = (Level){ rule, *at == '[' };
    self->member = NULL;
    return at + 1;
  }
  if (self->member == NULL || !g_str_has_prefix (at, "null"))
    return step_over_text (self, at, end);
  self->member = NULL;
  return at + strlen ("null");
}

static const char *
step_into_member (SvJsonStream *self, Level *level, const char *at, const char *end)
{
  SvJsonScan scan = { .is_lenient = TRUE };
  SvText key = { 0 };
  const char *value = sv_json_scan_key (&scan, at, &key);
  const char *stop = value != NULL ? unscan_space (&scan, value) : scan.error_at;

  if (value == NULL && stop == end && stop - at <= MAX_LOOKAHEAD)
    return self->is_at_end ? end : at;
  if (value == NULL || stop - at > MAX_LOOKAHEAD)
    return step_over_text (self, at, end);
  key = sv_json_unquote (key);
  if (self->depth == 1 && level->first_key == 0)
    level->first_key = sv_json_hash_key (key);
  self->member = sv_json_rule_find (level->rule->members, key);
  self->is_after_damage = FALSE;
  if (self->member->remark != NULL)
    REPORT (self, SV_DIAGNOSTIC_NOT_AN_EVENT, "%s", self->member->remark);
  else if (self->member->pass != NULL)
    self->member->pass (self->data, key, self->line);
  return pass_scanned (self, &scan, at, stop);
}

SV_ALWAYS_INLINE const char *
step_from_token (SvJsonStream *self, const char *at, const char *end)
{
  Level *level = &self->levels[self->depth];
  gboolean is_in_object = level->n_arrays == 0 && self->depth > 0;
  gboolean expects_key = is_in_object && self->member == NULL;
  const SvJsonRule *rule = is_in_object ? self->member : level->rule;

  if (*at == '{' && !expects_key && rule->parse != NULL && (rule->members == NULL || level->n_arrays > 0))
    return step_through_entry (self, rule, at, end);
  if (*at == ',') {
    self->member = NULL;
    return at + 1;
  }
  if (self->depth > 0 && *at == (level->n_arrays > 0 ? ']' : '}')) {
    if (level->n_arrays > 1)
      level->n_arrays--;
    else
      leave_level (self);
    self->member = NULL;
    return at + 1;
  }
  return expects_key ? step_into_member (self, level, at, end) : step_into_value (self, rule, at, end);
}

SV_ALWAYS_INLINE const char *
step (SvJsonStream *self, const char *at, const char *end)
{
  if (sv_json_is_gap (*at))
    return *at == '\n' ? start_line (self, at + 1, self->line + 1) : at + 1;
  /* Files that were joined have marks in the middle too. No editor counts one as a column. */
  if (*at == SV_BYTE_ORDER_MARK[0] && strncmp (at, SV_BYTE_ORDER_MARK, MIN (3, end - at)) == 0) {
    if (end - at >= 3) {
      self->line_start += 3;
      return at + 3;
    }
    if (!self->is_at_end)
      return at;
  }
  if (self->indent == 0)
    self->indent = column_of (self, at);
  if (self->levels[0].rule->key != NULL && *at == '{' && column_of (self, at) == 1 &&
      give_up_cut_document (self, at, end) == SV_SNIFF_MORE)
    return at;
  return step_from_token (self, at, end);
}

static void
take_line (SvJsonStream *self, const char *at, const char *end)
{
  const SvJsonRule *rule = self->levels[0].rule;
  SvCursor cursor = { 0 };
  const char *after, *rest;
  gboolean is_lax;

  if (end - at >= 3 && memcmp (at, SV_BYTE_ORDER_MARK, 3) == 0)
    at += 3;
  if ((cursor.at = at = sv_json_scan_space (&cursor.scan, at)) == end)
    return;
  if (*at != '{') {
    report_other_text (self, at);
    return;
  }
  after = parse_entry (self, rule, &cursor, end, &is_lax);
  if (after != NULL && (rest = sv_json_scan_space (&cursor.scan, after)) != end)
    after = sv_json_scan_fail (&cursor.scan, rest, "a socket takes one record a line, but more follows");
  if (after != NULL)
    take_entry (self, rule, sv_text_between (at, after), cursor.scan.saw, is_lax);
  else
    report_malformed (self, &cursor.scan, at, end);
}

static const char *
step_through_line (SvJsonStream *self, const char *at, const char *end)
{
  char *newline = memchr (at, '\n', (gsize) (end - at));
  const char *line_end = newline != NULL ? newline : end;

  if ((gsize) (line_end - at) - (line_end > at && line_end[-1] == '\r') > SV_MAX_RECORD_SIZE) {
    report_too_large (self);
    return step_over_line (self, at, end);
  }
  if (newline == NULL && !self->is_at_end)
    return at;
  /* The scanner stops at a NUL, so a cut entry cannot reach into the next line. */
  if (newline != NULL)
    *newline = '\0';
  take_line (self, at, line_end);
  return newline != NULL ? start_line (self, newline + 1, self->line + 1) : end;
}

void
sv_json_stream_catch_up (SvJsonStream *self)
{
  const char *at = self->buffer, *end, *next;

  if (self->len == 0)
    return;
  self->is_stuck_across_lines = FALSE;
  for (end = at + self->len; at < end && !self->is_stopped; at = next) {
    if (G_UNLIKELY (self->skip.kind != SV_JSON_SKIP_NOTHING)) {
      if ((next = step_while_skipping (self, at, end)) == at && self->skip.kind != SV_JSON_SKIP_NOTHING)
        break;
      continue;
    }
    if (*at == '{' && self->options.take_lines != NULL &&
        (next = self->options.take_lines (self->data, at, &self->line)) != at &&
        (at = start_line (self, next, self->line)) == end)
      break;
    if ((next = self->options.is_one_a_line ? step_through_line (self, at, end) : step (self, at, end)) == at)
      break;
  }
  self->line_start -= at - self->buffer;
  self->len = self->len_when_stuck = (gsize) (end - at);
  if (at != self->buffer)
    memmove (self->buffer, at, self->len + PADDING);
}

/* Scanning a large unfinished entry again for every piece would take quadratic time. */
static gboolean
is_worth_scanning (const SvJsonStream *self, const char *piece, gsize len)
{
  gsize stuck = self->len_when_stuck;
  gsize limit = SV_MAX_RECORD_SIZE + (stuck <= SV_MAX_RECORD_SIZE + strlen ("\r") ? 0 : stuck);

  if (stuck <= MAX_IDLE_BUFFER || self->len >= MIN (2 * stuck, limit))
    return TRUE;
  if (!self->is_stuck_across_lines)
    return memchr (piece, '\n', len) != NULL;
  while (len > 0 && sv_json_is_space (piece[len - 1]))
    len--;
  return len > 0 && piece[len - 1] == '}';
}

static void
take_slice (SvJsonStream *self, const char *bytes, gsize size)
{
  if (self->len + size + PADDING > self->capacity) {
    self->capacity = self->len * 2 + size + PADDING;
    self->buffer = g_realloc (self->buffer, self->capacity);
  }
  memset (mempcpy (self->buffer + self->len, bytes, size), 0, PADDING);
  self->len += size;
  if (is_worth_scanning (self, bytes, size))
    sv_json_stream_catch_up (self);
}

static gboolean
can_take_lines_in_place (const SvJsonStream *self, const char *end)
{
  SvText block = self->context->padded_block;

  G_STATIC_ASSERT (PADDING <= SV_READ_PADDING);
  return self->options.take_lines != NULL && block.data != NULL &&
         (guintptr) end - (guintptr) block.data <= block.len && *end == '\0';
}

static const char *
take_lines_in_place (SvJsonStream *self, const char *at)
{
  const char *next = at;

  if (self->len == 0 && self->skip.kind == SV_JSON_SKIP_NOTHING && *at == '{' &&
      (next = self->options.take_lines (self->data, at, &self->line)) != at)
    start_line (self, self->buffer, self->line);
  return next;
}

/* A slice is still in the processor's fastest cache when it is scanned. Where lines can be taken with no
 * copy, it ends with a line, so that nothing is left over. */
void
sv_json_stream_feed (SvJsonStream *self, const char *bytes, gsize len)
{
  const char *at = bytes, *end = bytes + len, *newline;
  gboolean is_in_place = can_take_lines_in_place (self, end);

  while (at < end && !self->is_stopped && (!is_in_place || (at = take_lines_in_place (self, at)) < end)) {
    gsize size = MIN ((gsize) (end - at), SLICE_SIZE);

    if (is_in_place && (newline = (at == bytes ? memchr : memrchr) (at, '\n', size)) != NULL)
      size = (gsize) (newline + 1 - at);
    take_slice (self, at, size);
    at += size;
  }
}

gboolean
sv_json_stream_trim (SvJsonStream *self)
{
  if (self->capacity <= MAX (MAX_IDLE_BUFFER, 4 * self->len))
    return FALSE;
  self->capacity = self->len + PADDING;
  self->buffer = g_realloc (self->buffer, self->capacity);
  return TRUE;
}

gboolean
sv_json_stream_finish (SvJsonStream *self)
{
  gboolean is_left_open;

  self->is_at_end = TRUE;
  sv_json_stream_catch_up (self);
  is_left_open =
      self->options.may_stay_open && self->depth == 1 && self->levels[1].n_arrays > 0 && !self->is_cut;
  if (self->depth > 0 && !is_left_open && !self->is_cut)
    REPORT (self, SV_DIAGNOSTIC_DAMAGED_INPUT,
            "it is cut short before its closing bracket, so more may be missing");
  sv_json_stream_stop (self);
  return is_left_open;
}
