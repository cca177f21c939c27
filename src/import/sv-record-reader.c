/* Finds the records in a stream of bytes, and steps over whatever lies between them. */
#include "sv-debris.h"
#include "sv-reader.h"
#include "sv-record-decoder.h"
#include "sv-record-size.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define RECORD_SEPARATOR '\x1e' /* as `jq --seq` writes */
#define MAX_QUOTED_LINE 60
#define MAX_IDLE_BUFFER (64 * 1024)
#define SLICE_SIZE (16 * 1024)

typedef enum {
  SKIP_NOTHING,
  SKIP_BAD_RECORD,
  SKIP_LINE,
} Skip;

struct _SvReader {
  const SvReaderContext *context;
  SvRecordDecoder *decoder;
  SvRecord record;

  char *buffer; /* what is not consumed yet, padded for the scanner */
  gsize len, capacity;
  gsize len_when_stuck;
  gboolean is_stuck_across_lines;
  gboolean is_at_end;

  guint64 line;
  gint64 line_start; /* relative to the buffer, so it may be negative */
  guint64 indent;    /* the column of the line's first token; 0 before that */
  Skip skip;
  gboolean is_in_array;
  SvDebris debris;
};

static SvSniff
records_sniff (const char *head, gsize len, gboolean is_all)
{
  return SV_SNIFF_YES;
}

static SvReader *
records_create (const SvReaderContext *context)
{
  SvReader *self = g_new0 (SvReader, 1);

  self->context = context;
  self->decoder = sv_record_decoder_new (context);
  self->line = 1;
  sv_record_init (&self->record);
  return self;
}

static void
records_free (SvReader *self)
{
  sv_record_decoder_free (self->decoder);
  sv_record_clear (&self->record);
  g_free (self->buffer);
  g_free (self);
}

static guint64
column_of (const SvReader *self, const char *at)
{
  return (guint64) (at - self->buffer - self->line_start) + 1;
}

static void
start_line (SvReader *self, const char *at)
{
  self->line++;
  self->line_start = at - self->buffer;
  self->indent = 0;
}

static void
report_too_large (SvReader *self)
{
  sv_diagnostics_report (self->context->diagnostics, SV_DIAGNOSTIC_OVER_LIMIT, 1, self->context->name,
                         self->line, "record skipped: it is larger than 16 MiB");
}

static void
report_other_text (SvReader *self, const char *at)
{
  gsize len = 0;

  while (len < MAX_QUOTED_LINE && at[len] != '\0' && at[len] != '\n' && at[len] != '\r')
    len++;
  sv_diagnostics_report (self->context->diagnostics, SV_DIAGNOSTIC_NOT_A_RECORD, 1, self->context->name,
                         self->line, "skipped text that is not a record: \"%.*s%s\"", (int) len, at,
                         len == MAX_QUOTED_LINE ? SV_ELLIPSIS : "");
}

static void
report_malformed (SvReader *self, const char *start, const SvJsonScan *scan, const char *end)
{
  const char *newline = memrchr (start, '\n', (gsize) (scan->error_at - start));
  SvDiagnosticKind kind = scan->is_too_deep ? SV_DIAGNOSTIC_OVER_LIMIT : SV_DIAGNOSTIC_MALFORMED_RECORD;
  g_autoptr (GString) cause = g_string_new (NULL);

  if (scan->error_at == end)
    g_string_append (cause, "it is cut short");
  else if (newline != NULL)
    g_string_printf (cause, "%s at line %" G_GUINT64_FORMAT ", column %td", scan->error,
                     self->line + scan->n_newlines, scan->error_at - newline);
  else
    g_string_printf (cause, "%s at column %" G_GUINT64_FORMAT, scan->error, column_of (self, scan->error_at));
  sv_diagnostics_report (self->context->diagnostics, kind, 1, self->context->name, self->line,
                         "record skipped: %s", cause->str);
}

/* Each step returns how far it got: @at itself if it needs more bytes, NULL if the input is refused. */

static const char *
step_over_line (SvReader *self, const char *at, const char *end)
{
  const char *newline = memchr (at, '\n', (gsize) (end - at));

  self->skip = newline == NULL ? SKIP_LINE : SKIP_NOTHING;
  if (newline == NULL)
    return end;
  start_line (self, newline + 1);
  return newline + 1;
}

static gboolean
take_socket_line (SvReader *self, const char *at, const char *end, GError **error)
{
  SvJsonScan scan = { 0 };
  const char *after;

  if (end - at >= 3 && memcmp (at, BYTE_ORDER_MARK, 3) == 0)
    at += 3;
  at = sv_json_scan_space (&scan, at);
  if (at == end)
    return TRUE;
  after = *at == '{' ? sv_record_parse (&self->record, &scan, at) : NULL;
  if (after != NULL && (after = sv_json_scan_space (&scan, after)) == end)
    return sv_record_decoder_take (self->decoder, &self->record, self->line, error);

  if (!sv_record_decoder_check_admitted (self->decoder, error))
    return FALSE;
  if (after != NULL)
    sv_json_scan_fail (&scan, after, "a socket takes one record a line, but more follows");
  if (scan.error != NULL)
    report_malformed (self, at, &scan, end);
  else
    report_other_text (self, at);
  return TRUE;
}

static const char *
step_on_socket (SvReader *self, const char *at, const char *end, GError **error)
{
  char *newline = memchr (at, '\n', (gsize) (end - at));
  const char *line_end = newline != NULL ? newline : end;

  if ((gsize) (line_end - at) - (line_end > at && line_end[-1] == '\r') > SV_MAX_RECORD_SIZE) {
    if (!sv_record_decoder_check_admitted (self->decoder, error))
      return NULL;
    report_too_large (self);
    return step_over_line (self, at, end);
  }
  if (newline == NULL && !self->is_at_end)
    return at;
  /* The scanner stops at a NUL, so a cut record cannot reach into the next line. */
  if (newline != NULL)
    *newline = '\0';
  if (!take_socket_line (self, at, line_end, error))
    return NULL;
  if (newline == NULL)
    return end;
  start_line (self, newline + 1);
  return newline + 1;
}

/* An array may hold all its records on one line, so there the neighbours after the closing brace count. */
static const char *
step_over_bad_record (SvReader *self, const char *at, const char *end)
{
  at = sv_debris_skip (&self->debris, at, end);
  if (sv_debris_is_open (&self->debris) && at == end)
    return end;
  self->skip = SKIP_NOTHING;
  return self->is_in_array && !sv_debris_is_open (&self->debris) ? at : step_over_line (self, at, end);
}

static const char *
step_into_bad_record (SvReader *self, const char *at)
{
  sv_debris_begin (&self->debris, self->indent);
  self->skip = SKIP_BAD_RECORD;
  return at + 1;
}

static const char *
step_through_record (SvReader *self, const char *at, const char *end, GError **error)
{
  SvJsonScan scan = { 0 };
  const char *after = sv_record_parse (&self->record, &scan, at);

  if (sv_record_is_too_large (sv_text_between (at, after != NULL ? after : scan.error_at),
                              after != NULL ? &self->record : NULL)) {
    report_too_large (self);
    return step_into_bad_record (self, at);
  }
  if (after == NULL) {
    self->is_stuck_across_lines = scan.n_newlines > 0;
    if (scan.error_at == end && !self->is_at_end)
      return at;
    report_malformed (self, at, &scan, end);
    return step_into_bad_record (self, at);
  }

  if (!sv_record_decoder_take (self->decoder, &self->record, self->line, error))
    return NULL;
  if (scan.n_newlines == 0 && *after == '\n') {
    start_line (self, after + 1);
    return after + 1;
  }
  if (scan.n_newlines > 0) {
    const char *last_line = (const char *) memrchr (at, '\n', (gsize) (after - at)) + 1;

    self->line += scan.n_newlines - 1;
    start_line (self, last_line);
    self->indent = strspn (last_line, " \t") + 1;
  }
  return after;
}

/* In an array, a stray value must not take the rest of its line with it. */
static const char *
step_over_element (SvReader *self, const char *at, const char *end)
{
  SvJsonScan scan = { 0 };
  const char *after = sv_json_scan_value (&scan, at, SV_JSON_MAX_DEPTH);
  const char *stop = after != NULL ? after + strspn (after, " \t") : scan.error_at;
  gboolean is_on_one_line = scan.n_newlines == 0 && (gsize) (stop - at) <= SV_MAX_RECORD_SIZE;

  if (is_on_one_line && stop == end && !self->is_at_end)
    return at;
  report_other_text (self, at);
  if (is_on_one_line && after != NULL && (*stop == ',' || *stop == ']'))
    return stop;
  return step_over_line (self, at, end);
}

static const char *
step_over_other_text (SvReader *self, const char *at, const char *end)
{
  /* Wait for enough of the line to quote it. */
  if (!self->is_at_end && end - at < MAX_QUOTED_LINE && memchr (at, '\n', (gsize) (end - at)) == NULL)
    return at;
  if (self->is_in_array)
    return step_over_element (self, at, end);
  report_other_text (self, at);
  return step_over_line (self, at, end);
}

/* Tells an array of records from a log line such as "[INFO] started". */
static const char *
step_into_array (SvReader *self, const char *at, const char *end)
{
  const char *next = at + 1 + strspn (at + 1, " \t");

  if (next == end && !self->is_at_end && end - at < MAX_IDLE_BUFFER)
    return at;
  if (next != end && *next != '{' && *next != ']' && *next != '\n' && *next != '\r')
    return step_over_other_text (self, at, end);
  self->is_in_array = TRUE;
  return at + 1;
}

static const char *
step_from_token (SvReader *self, const char *at, const char *end, GError **error)
{
  if (self->indent == 0) {
    self->indent = column_of (self, at);
    if (sv_debris_is_open (&self->debris) && sv_debris_claims_line (&self->debris, *at, self->indent))
      return step_over_line (self, at, end);
  }
  if (sv_debris_is_open (&self->debris) && sv_debris_claims_token (&self->debris, *at))
    return at + 1;
  if (*at == '{')
    return step_through_record (self, at, end, error);
  if (*at == ',')
    return at + 1;
  if (*at == '[' && !self->is_in_array)
    return step_into_array (self, at, end);
  if (*at == ']' && self->is_in_array) {
    self->is_in_array = FALSE;
    return at + 1;
  }
  return step_over_other_text (self, at, end);
}

static const char *
step_in_file (SvReader *self, const char *at, const char *end, GError **error)
{
  if (*at == '\n')
    start_line (self, at + 1);
  if (sv_json_is_space (*at) || *at == RECORD_SEPARATOR)
    return at + 1;
  /* Files that were joined have marks in the middle too. No editor counts one as a column. */
  if (*at == BYTE_ORDER_MARK[0] && strncmp (at, BYTE_ORDER_MARK, MIN (3, end - at)) == 0) {
    if (end - at >= 3) {
      self->line_start += 3;
      return at + 3;
    }
    if (!self->is_at_end)
      return at;
  }
  return step_from_token (self, at, end, error);
}

static const char *
step_through_usual_lines (SvReader *self, const char *at)
{
  const char *next = sv_record_decoder_take_usual_lines (self->decoder, at, &self->line);

  if (next != at) {
    self->line_start = next - self->buffer;
    self->indent = 0;
  }
  return next;
}

static gboolean
consume (SvReader *self, GError **error)
{
  const char *at = self->buffer, *end = at + self->len;

  while (at < end) {
    const char *next;

    self->is_stuck_across_lines = FALSE;
    if (*at == '{' && self->skip == SKIP_NOTHING && !sv_debris_is_open (&self->debris) &&
        (at = step_through_usual_lines (self, at)) == end)
      break;
    if (self->skip == SKIP_LINE)
      next = step_over_line (self, at, end);
    else if (self->skip == SKIP_BAD_RECORD)
      next = step_over_bad_record (self, at, end);
    else if (self->context->transport == SV_TRANSPORT_SOCKET)
      next = step_on_socket (self, at, end, error);
    else
      next = step_in_file (self, at, end, error);
    if (next == NULL)
      return FALSE;
    if (next == at)
      break;
    at = next;
  }

  self->line_start -= at - self->buffer;
  self->len = self->len_when_stuck = (gsize) (end - at);
  if (at != self->buffer)
    memmove (self->buffer, at, self->len + SV_JSON_FLAT_PADDING);
  /* A thousand quiet connections must not each hold on to the room for one large record. */
  if (self->capacity > MAX (MAX_IDLE_BUFFER, 4 * self->len) &&
      self->context->transport == SV_TRANSPORT_SOCKET) {
    self->capacity = self->len + SV_JSON_FLAT_PADDING;
    self->buffer = g_realloc (self->buffer, self->capacity);
    sv_record_clear (&self->record);
    sv_record_init (&self->record);
    sv_record_decoder_trim (self->decoder);
  }
  return TRUE;
}

/* Scanning a large unfinished record again for every piece would take quadratic time. */
static gboolean
is_worth_scanning (const SvReader *self, const char *piece, gsize len)
{
  gsize limit = self->len_when_stuck <= SV_MAX_RECORD_SIZE || self->context->transport == SV_TRANSPORT_SOCKET
                    ? SV_MAX_RECORD_SIZE
                    : SV_MAX_SAVED_RECORD_SIZE;

  if (self->len_when_stuck <= MAX_IDLE_BUFFER || self->len >= MIN (2 * self->len_when_stuck, limit))
    return TRUE;
  if (!self->is_stuck_across_lines)
    return memchr (piece, '\n', len) != NULL;
  while (len > 0 && sv_json_is_space (piece[len - 1]))
    len--;
  return len > 0 && piece[len - 1] == '}';
}

static gboolean
feed_slice (SvReader *self, const char *bytes, gsize len, GError **error)
{
  if (self->len + len + SV_JSON_FLAT_PADDING > self->capacity) {
    self->capacity = self->len * 2 + len + SV_JSON_FLAT_PADDING;
    self->buffer = g_realloc (self->buffer, self->capacity);
  }
  memcpy (self->buffer + self->len, bytes, len);
  self->len += len;
  memset (self->buffer + self->len, 0, SV_JSON_FLAT_PADDING);
  return !is_worth_scanning (self, bytes, len) || consume (self, error);
}

/* A slice is still in the processor's fastest cache when it is scanned. */
static gboolean
records_feed (SvReader *self, const char *bytes, gsize len, GError **error)
{
  sv_record_decoder_note_arrival (self->decoder);
  for (gsize done = 0; done < len; done += SLICE_SIZE)
    if (!feed_slice (self, bytes + done, MIN (len - done, SLICE_SIZE), error))
      return FALSE;
  return TRUE;
}

static gboolean
records_finish (SvReader *self, GError **error)
{
  self->is_at_end = TRUE;
  if (self->len > 0 && !consume (self, error))
    return FALSE;
  if (self->is_in_array)
    sv_diagnostics_report (self->context->diagnostics, SV_DIAGNOSTIC_DAMAGED_INPUT, 1, self->context->name,
                           self->line, "the array of records is never closed, so more may be missing");
  return TRUE;
}

static gsize
records_count_held (const SvReader *self)
{
  return self->len;
}

const SvFormat sv_format_records = {
  "jsonl",        records_sniff, records_create,       records_feed,
  records_finish, records_free,  .checks_token = TRUE, .count_held = records_count_held,
};
