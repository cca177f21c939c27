/* Cuts the input into lines, and accounts for those that hold no event. */
#include "sv-strace-reader.h"

#include "sv-strace-arguments.h"
#include "sv-strace-events.h"
#include "sv-syscalls.h"

#define BOM "\xEF\xBB\xBF"
/* Escaped again and with its data beside it, a longer line could pass the limit for a record when saved. */
#define MAX_LINE_SIZE (SV_MAX_RECORD_SIZE / 4)
#define MAX_PREFIX_SIZE 256
/* strace -f -p writes a notice for each thread first. */
#define MAX_LINES_BEFORE 1024

struct _SvReader {
  const SvReaderContext *context;
  SvStraceEvents *events;
  GString *line;
  guint64 line_number;
  gboolean is_too_long, is_in_summary, has_durations;
  /* On standard error a program's own records may lie between the lines of strace. */
  SvReader *records;
  guint64 n_record_lines;
};

/* Drops a byte-order mark, and the white space at the end. */
static SvText
trim (GString *line)
{
  gsize len = line->len, start = g_str_has_prefix (line->str, BOM) ? strlen (BOM) : 0;

  while (len > start && g_ascii_isspace (line->str[len - 1]))
    len--;
  return (SvText){ g_string_truncate (line, len)->str + start, len - start };
}

/* Whether a line that starts so can still turn out to be strace's. Records and binary formats cannot. */
static gboolean
may_start_line (const char *at, const char *end)
{
  gboolean has_mark = FALSE;

  for (const char *start = at; at < end; at++) {
    if (at - start == MAX_PREFIX_SIZE)
      return has_mark;
    if ((g_ascii_iscntrl (*at) && !g_ascii_isspace (*at)) || (!has_mark && (*at == '{' || *at == '"')))
      return FALSE;
    has_mark |= strchr ("(<-#$", *at) != NULL;
  }
  return TRUE;
}

static SvSniff
sniff_line (SvText text, gboolean is_whole)
{
  SvStraceLine line;

  /* A title, or the command as it was typed. */
  if (text.len == 0 || text.data[0] == '#' || text.data[0] == '$')
    return SV_SNIFF_MORE;
  sv_strace_line_parse (&line, text);
  switch (line.type) {
  case SV_STRACE_NOTICE:
    return strstr (text.data, "strace: ") != NULL ? SV_SNIFF_MORE : SV_SNIFF_NO;
  case SV_STRACE_CALL:
  case SV_STRACE_RESUMED:
    return sv_syscall_find (line.name)->is_known && (line.ending != SV_STRACE_SPLIT || line.has_notice ||
                                                     !is_whole || strstr (text.data, ", \"") != NULL)
               ? SV_SNIFF_YES
               : SV_SNIFF_NO;
  case SV_STRACE_SIGNAL:
  case SV_STRACE_EXIT:
    return SV_SNIFF_YES;
  default:
    return SV_SNIFF_NO;
  }
}

static SvSniff
sniff (const char *head, gsize len, gboolean is_all)
{
  g_autoptr (GString) line = g_string_new (NULL);
  SvSniff verdict = SV_SNIFF_MORE;
  guint n_lines = 0;

  for (const char *at = head, *end = head + len; verdict == SV_SNIFF_MORE && at < end;) {
    const char *newline = memchr (at, '\n', (gsize) (end - at)), *stop = newline != NULL ? newline : end;

    if (++n_lines > MAX_LINES_BEFORE || !may_start_line (at, stop))
      return SV_SNIFF_NO;
    if (newline == NULL && !is_all)
      break;
    sv_text_append (g_string_truncate (line, 0), sv_text_between (at, stop));
    verdict =
        memchr (line->str, 0, line->len) != NULL ? SV_SNIFF_NO : sniff_line (trim (line), newline != NULL);
    at = stop + (newline != NULL);
  }
  return verdict;
}

static SvReader *
create (const SvReaderContext *context)
{
  SvReader *self = g_new (SvReader, 1);

  *self = (SvReader){ context, sv_strace_events_new (context, sv_format_strace.name), g_string_new (NULL) };
  return self;
}

static void
reader_free (SvReader *self)
{
  if (self->records != NULL)
    sv_format_records.free (self->records);
  sv_strace_events_free (self->events);
  g_string_free (self->line, TRUE);
  g_free (self);
}

static void
report (SvReader *self, SvDiagnosticKind kind, const char *message)
{
  sv_diagnostics_report (self->context->diagnostics, kind, 1, self->context->name, self->line_number, "%s",
                         message);
}

static gboolean
pass_on_record (SvReader *self, GError **error)
{
  if (self->records == NULL)
    self->records = sv_format_records.create (self->context);
  /* Blank lines stand for strace's, so that a fault is reported at the right line. */
  while (++self->n_record_lines < self->line_number)
    if (!sv_format_records.feed (self->records, "\n", 1, error))
      return FALSE;
  g_string_append_c (self->line, '\n');
  return sv_format_records.feed (self->records, self->line->str, self->line->len, error);
}

/* Nothing marks the end of a bare result: "= 5" may be all, or the start of "= 58". */
static gboolean
ends_in_bare_result (const SvStraceLine *line, SvText text)
{
  return line->result.data != NULL && line->result.data + line->result.len == text.data + text.len &&
         memchr (line->result.data, '<', line->result.len) == NULL && line->result.data[0] != '-';
}

/* For a last line with no newline, which an editor may have left as well as a full disk. */
static gboolean
is_cut (const SvReader *self, const SvStraceLine *line, SvText text)
{
  if (line->ending != SV_STRACE_RETURNED)
    return line->ending == SV_STRACE_SPLIT && line->type != SV_STRACE_SIGNAL &&
           line->type != SV_STRACE_EXIT && line->type != SV_STRACE_NOTICE && !self->is_in_summary;
  if (self->has_durations && !sv_strace_starts_with (line->result, "?"))
    return line->duration < 0;
  return !ends_in_bare_result (line, text) && !g_str_has_suffix (text.data, ")") &&
         (!g_str_has_suffix (text.data, ">") || g_str_has_suffix (text.data, "->"));
}

static void
take_text (SvReader *self, SvText text, gboolean has_newline)
{
  SvStraceLine line;

  sv_strace_line_parse (&line, text);
  if (!has_newline && is_cut (self, &line, text)) {
    report (self, SV_DIAGNOSTIC_DAMAGED_INPUT, "the trace is cut short in the middle of this line");
  } else if (sv_strace_events_add (self->events, &line, self->line_number)) {
    self->is_in_summary = FALSE;
    self->has_durations |= line.duration >= 0;
    if (!has_newline && ends_in_bare_result (&line, text))
      report (self, SV_DIAGNOSTIC_INCOMPLETE_ENTRY,
              "the last line has no newline, so its result may be cut short");
  } else if (line.type == SV_STRACE_SUMMARY || self->is_in_summary) {
    self->is_in_summary = TRUE;
    report (self, SV_DIAGNOSTIC_NOT_AN_EVENT, "strace's table of counts has no rows in the diagram");
  } else if (line.type == SV_STRACE_NOTICE) {
    report (self, SV_DIAGNOSTIC_NOT_AN_EVENT,
            "strace's notices, stacks and dumps have no rows in the diagram");
  } else {
    report (self, SV_DIAGNOSTIC_NOT_A_RECORD, "skipping a line that strace did not write");
  }
}

static gboolean
take_line (SvReader *self, gboolean has_newline, GError **error)
{
  SvText text = trim (self->line);
  gboolean is_kept = TRUE;

  self->line_number++;
  if (self->is_too_long) {
    report (self, SV_DIAGNOSTIC_OVER_LIMIT, "a line of more than 4 MiB is skipped; give strace a smaller -s");
  } else if (text.data[0] == '{' && strstr (text.data, "\"") != NULL) {
    is_kept = pass_on_record (self, error);
  } else if (!g_utf8_validate_len (text.data, text.len, NULL)) {
    g_autofree char *valid = g_utf8_make_valid (text.data, (gssize) text.len);

    report (self, SV_DIAGNOSTIC_INVALID_TEXT, "bytes that are not UTF-8 are shown as U+FFFD");
    take_text (self, sv_text (valid), has_newline);
  } else if (text.len > 0) {
    take_text (self, text, has_newline);
  }
  g_string_truncate (self->line, 0);
  self->is_too_long = FALSE;
  return is_kept;
}

static gboolean
feed (SvReader *self, const char *bytes, gsize len, GError **error)
{
  for (const char *end = bytes + len; bytes < end;) {
    const char *newline = memchr (bytes, '\n', (gsize) (end - bytes));
    SvText part = sv_text_between (bytes, newline != NULL ? newline : end);

    self->is_too_long |= self->line->len + part.len > MAX_LINE_SIZE;
    if (!self->is_too_long)
      sv_text_append (self->line, part);
    if (newline == NULL)
      break;
    if (!take_line (self, TRUE, error))
      return FALSE;
    bytes = newline + 1;
  }
  return TRUE;
}

static gboolean
finish (SvReader *self, GError **error)
{
  return take_line (self, FALSE, error) &&
         (self->records == NULL || sv_format_records.finish (self->records, error));
}

const SvFormat sv_format_strace = { "strace", sniff, create, feed, finish, reader_free };
