/* Finds the records in a stream of bytes, and steps over whatever lies between them. */
#include "sv-reader.h"
#include "sv-record-decoder.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define RECORD_SEPARATOR '\x1e' /* as `jq --seq` writes */
#define MAX_QUOTED_LINE 60
#define MAX_IDLE_BUFFER (64 * 1024)
#define NO_DEBRIS G_MAXUINT64

struct _SvReader {
  const SvReaderContext *context;
  SvRecordDecoder *decoder;
  SvRecord record;

  char *buffer; /* what is not consumed yet, padded for the scanner */
  gsize len, capacity;
  gsize len_when_stuck;
  gboolean is_at_end;

  guint64 line;
  gint64 line_start; /* relative to the buffer, so it may be negative */
  gboolean is_skipping_line;
  gboolean is_in_array;
  /* The column of a bad record that spanned lines. Lines indented further are its remains. */
  guint64 debris_column;
};

static gboolean
records_sniff (const char *head, gsize len)
{
  return memchr (head, '{', len) != NULL;
}

static SvReader *
records_create (const SvReaderContext *context)
{
  SvReader *self = g_new0 (SvReader, 1);

  self->context = context;
  self->decoder = sv_record_decoder_new (context);
  self->line = 1;
  self->debris_column = NO_DEBRIS;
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
  g_autoptr (GString) cause = g_string_new (NULL);

  if (scan->error_at == end)
    g_string_append (cause, "it is cut short");
  else if (newline != NULL)
    g_string_printf (cause, "%s at line %" G_GUINT64_FORMAT ", column %td", scan->error,
                     self->line + scan->n_newlines, scan->error_at - newline);
  else
    g_string_printf (cause, "%s at column %" G_GUINT64_FORMAT, scan->error, column_of (self, scan->error_at));
  if (self->is_in_array && newline == NULL && scan->error_at != end)
    g_string_append (cause, "; the rest of the line goes with it");
  sv_diagnostics_report (self->context->diagnostics, SV_DIAGNOSTIC_MALFORMED_RECORD, 1, self->context->name,
                         self->line, "record skipped: %s", cause->str);
}

/* Each step returns how far it got: @at itself if it needs more bytes, NULL if the input is refused. */

static const char *
step_over_line (SvReader *self, const char *at, const char *end)
{
  const char *newline = memchr (at, '\n', (gsize) (end - at));

  self->is_skipping_line = newline == NULL;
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

static gboolean
is_debris (const SvReader *self, const char *at)
{
  return self->debris_column != NO_DEBRIS && column_of (self, at) > self->debris_column;
}

static const char *
step_over_bad_record (SvReader *self, const char *at, const char *end)
{
  const char *last = memchr (at, '\n', (gsize) (end - at));

  while (last != NULL && sv_json_is_space (*last))
    last--;
  if (!is_debris (self, at))
    self->debris_column = last != NULL && strchr ("{[,", *last) != NULL ? column_of (self, at) : NO_DEBRIS;
  return step_over_line (self, at, end);
}

static const char *
step_through_record (SvReader *self, const char *at, const char *end, GError **error)
{
  SvJsonScan scan = { 0 };
  const char *after = sv_record_parse (&self->record, &scan, at);

  if ((gsize) ((after != NULL ? after : scan.error_at) - at) > SV_MAX_RECORD_SIZE) {
    report_too_large (self);
    return step_over_bad_record (self, at, end);
  }
  if (after == NULL) {
    if (scan.error_at == end && !self->is_at_end)
      return at;
    if (!is_debris (self, at) || memchr (at, '\n', (gsize) (scan.error_at - at)) == NULL)
      report_malformed (self, at, &scan, end);
    return step_over_bad_record (self, at, end);
  }

  if (!is_debris (self, at) || sv_record_has (&self->record, SV_KEY_FROM)) {
    self->debris_column = NO_DEBRIS;
    if (!sv_record_decoder_take (self->decoder, &self->record, self->line, error))
      return NULL;
  }
  if (scan.n_newlines > 0) {
    self->line += scan.n_newlines - 1;
    start_line (self, (const char *) memrchr (at, '\n', (gsize) (after - at)) + 1);
  }
  return after;
}

/* In an array, a stray value must not take the rest of its line with it. */
static const char *
step_over_element (SvReader *self, const char *at, const char *end)
{
  SvJsonScan scan = { 0 };
  const char *after = sv_json_scan_value (&scan, at, SV_JSON_MAX_DEPTH);

  if ((after != NULL ? after : scan.error_at) == end && !self->is_at_end &&
      (gsize) (end - at) <= SV_MAX_RECORD_SIZE)
    return at;
  report_other_text (self, at);
  if (after != NULL && scan.n_newlines == 0 && (*after == ',' || *after == ']'))
    return after;
  return step_over_line (self, at, end);
}

static const char *
step_over_other_text (SvReader *self, const char *at, const char *end)
{
  if (is_debris (self, at))
    return step_over_line (self, at, end);
  if (*at == '}' && self->debris_column != NO_DEBRIS) {
    self->debris_column = NO_DEBRIS;
    return at + 1;
  }
  if (self->is_in_array)
    return step_over_element (self, at, end);
  /* Wait for enough of the line to quote it. */
  if (!self->is_at_end && end - at < MAX_QUOTED_LINE && memchr (at, '\n', (gsize) (end - at)) == NULL)
    return at;
  report_other_text (self, at);
  return step_over_line (self, at, end);
}

/* Tells an array of records from a log line such as "[INFO] started". */
static const char *
step_into_array (SvReader *self, const char *at, const char *end)
{
  const char *next = sv_json_scan_space (&(SvJsonScan){ 0 }, at + 1);

  if (next == end && !self->is_at_end && end - at < MAX_IDLE_BUFFER)
    return at;
  if (*next != '{' && *next != ']' && at[1] != '\n' && at[1] != '\r')
    return step_over_other_text (self, at, end);
  self->is_in_array = TRUE;
  return at + 1;
}

static const char *
step_in_file (SvReader *self, const char *at, const char *end, GError **error)
{
  if (*at == '{')
    return step_through_record (self, at, end, error);
  if (*at == '\n')
    start_line (self, at + 1);
  if (sv_json_is_space (*at) || *at == ',' || *at == RECORD_SEPARATOR)
    return at + 1;
  if (*at == '[' && !self->is_in_array && !is_debris (self, at))
    return step_into_array (self, at, end);
  if (*at == ']' && self->is_in_array && !is_debris (self, at)) {
    self->is_in_array = FALSE;
    return at + 1;
  }
  if (strncmp (at, BYTE_ORDER_MARK, MIN (3, end - at)) == 0 && (end - at >= 3 || !self->is_at_end))
    return end - at >= 3 ? at + 3 : at;
  return step_over_other_text (self, at, end);
}

static gboolean
consume (SvReader *self, GError **error)
{
  const char *at = self->buffer, *end = at + self->len;

  while (at < end) {
    const char *next;

    if (self->is_skipping_line)
      next = step_over_line (self, at, end);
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
    memmove (self->buffer, at, self->len + SV_JSON_PADDING);
  /* A thousand quiet connections must not each hold a block. */
  if (self->len == 0 && self->capacity > MAX_IDLE_BUFFER && self->context->transport == SV_TRANSPORT_SOCKET) {
    g_clear_pointer (&self->buffer, g_free);
    self->capacity = 0;
  }
  return TRUE;
}

static gboolean
records_feed (SvReader *self, const char *bytes, gsize len, GError **error)
{
  if (self->len + len + SV_JSON_PADDING > self->capacity) {
    self->capacity = self->len * 2 + len + SV_JSON_PADDING;
    self->buffer = g_realloc (self->buffer, self->capacity);
  }
  memcpy (self->buffer + self->len, bytes, len);
  self->len += len;
  memset (self->buffer + self->len, 0, SV_JSON_PADDING);
  sv_record_decoder_note_arrival (self->decoder);

  /* Scanning a large unfinished record again for every piece would take quadratic time. */
  if (self->len_when_stuck > MAX_IDLE_BUFFER &&
      self->len < MIN (2 * self->len_when_stuck, SV_MAX_RECORD_SIZE) && memchr (bytes, '\n', len) == NULL)
    return TRUE;
  return consume (self, error);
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

const SvFormat sv_format_records = {
  "jsonl", records_sniff, records_create, records_feed, records_finish, records_free,
};
