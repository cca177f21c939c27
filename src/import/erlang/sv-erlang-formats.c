#include "sv-erlang-formats.h"

#include "sv-erlang-files.h"
#include "sv-error.h"
#include "sv-et-shortcut.h"
#include "sv-term.h"
#include "sv-trace-frame.h"
#include "sv-translator.h"

#define LOG_MAGIC "\1\2\3\4"
#define LOG_HEADER_SIZE 8
#define ITEM_MARKER "bWLA"
#define OLD_ITEM_MARKER "\x0C\x21\x2C\x37"
#define ITEM_HEADER_SIZE 8
/* From this size on, a digest of the size follows an item's header. */
#define FIRST_SIZE_WITH_DIGEST 65528
#define DIGEST_SIZE 16
/* After damage every byte is tried as a frame's start, until this much has been checked in vain. */
#define MAX_FUTILE_BYTES ((guint64) 256 * 1024 * 1024)

typedef enum {
  FRAME_INCOMPLETE,
  FRAME_DAMAGED,
  FRAME_TERM,
  FRAME_DROP,
} FrameType;

typedef struct {
  FrameType type;
  gsize header_size;
  guint32 size; /* of the term, or the number that were dropped */
} Frame;

struct _SvReader {
  const SvReaderContext *context;
  const SvFormat *format;
  SvTranslator *translator;
  SvSource *source;
  GString *held, *scratch;
  SvEvent passing_event;
  guint64 offset; /* of the first byte that is not used up */
  guint64 n_entries;
  gint64 n_announced; /* by a dump's header; -1 until that is read */

  /* While looking for the next whole frame. */
  const char *damage;
  guint64 damage_offset, n_futile_bytes;
};

static Frame
read_trace_header (SvText bytes)
{
  Frame frame = { FRAME_INCOMPLETE, SV_TRACE_HEADER_SIZE };

  if ((guchar) bytes.data[0] > SV_TRACE_OP_DROP)
    return (Frame){ FRAME_DAMAGED };
  if (bytes.len >= SV_TRACE_HEADER_SIZE) {
    frame.type = bytes.data[0] == SV_TRACE_OP_DROP ? FRAME_DROP : FRAME_TERM;
    frame.size = sv_read_uint32_be (bytes.data + 1);
  }
  return frame;
}

static Frame
read_item_header (SvText bytes)
{
  Frame frame = { FRAME_TERM, ITEM_HEADER_SIZE };

  if (bytes.len < ITEM_HEADER_SIZE)
    return (Frame){ FRAME_INCOMPLETE };
  frame.size = sv_read_uint32_be (bytes.data);
  if (memcmp (bytes.data + 4, ITEM_MARKER, 4) == 0)
    frame.header_size += frame.size >= FIRST_SIZE_WITH_DIGEST ? DIGEST_SIZE : 0;
  else if (memcmp (bytes.data + 4, OLD_ITEM_MARKER, 4) != 0)
    frame.type = FRAME_DAMAGED;
  return frame;
}

static void
report (SvReader *self, SvDiagnosticKind kind, guint64 offset, const char *problem, const char *outcome)
{
  sv_diagnostics_report (self->context->diagnostics, kind, 1, self->context->name, 0,
                         "at byte %" G_GUINT64_FORMAT ": %s; %s", offset, problem, outcome);
}

static void
emit (SvReader *self, SvEvent *event)
{
  const SvReaderContext *context = self->context;
  const char *refusal;

  if (self->source == NULL)
    self->source = sv_reader_add_source (context, context->source_pid, self->format->name);
  event->source = self->source;
  if ((refusal = sv_sink_add (context->sink, event)) != NULL)
    sv_diagnostics_report (context->diagnostics, SV_DIAGNOSTIC_OVER_LIMIT, 1, context->name, 0, "%s",
                           refusal);
}

static void
deliver (SvReader *self, gboolean now)
{
  for (SvEvent event; sv_translator_pop (self->translator, now, &event);)
    emit (self, &event);
}

static gboolean
take_by_shortcut (SvReader *self, SvText item)
{
  SvEtReport reported;

  if (self->format != &sv_format_et_log || self->damage != NULL ||
      !sv_et_shortcut_read (item, self->scratch, &reported))
    return FALSE;
  self->n_entries++;
  if (sv_translator_pass_report (self->translator, &reported, &self->passing_event)) {
    emit (self, &self->passing_event);
  } else {
    sv_translator_push_report (self->translator, &reported);
    deliver (self, FALSE);
  }
  return TRUE;
}

static void
read_dump_header (SvReader *self, SvText header)
{
  SvTermIter iter = sv_term_iterate (header);

  for (SvText element, pair[2]; sv_term_iter_next (&iter, NULL, &element);)
    if (sv_term_split_tuple (element, pair, 2) == 2 && sv_term_is_atom (pair[0], "size"))
      sv_term_get_int (pair[1], &self->n_announced);
}

/* Takes the terms that tools put among the events, and returns whether @term is one. */
static gboolean
take_aside (SvReader *self, SvText term)
{
  SvTermIter iter = sv_term_iterate (term);
  SvText parts[2];

  if (sv_term_is_atom (term, "end_of_trace") ||
      (sv_term_iter_next (&iter, NULL, &parts[0]) && sv_term_is_atom (parts[0], "$end_of_table")))
    return TRUE;
  if (sv_term_split_tuple (term, parts, 2) != 2 || !sv_term_is_atom (parts[0], "pid"))
    return FALSE;
  sv_term_split_tuple (parts[1], parts, 2);
  /* For a process without a name, ttb gives the function that it started in. */
  if (parts[1].data != NULL && sv_term_split_tuple (parts[1], NULL, 0) != 3)
    sv_translator_name_process (self->translator, parts[0], parts[1]);
  return TRUE;
}

static void
take_term (SvReader *self, const SvSplitTerm *term)
{
  const char *problem;

  if (self->format == &sv_format_erlang_doctor && self->offset == LOG_HEADER_SIZE) {
    read_dump_header (self, term->whole);
  } else if ((problem = sv_translator_push (self->translator, term)) == NULL) {
    self->n_entries++;
    deliver (self, FALSE);
  } else if (!take_aside (self, term->whole)) {
    g_autoptr (GString) outcome = g_string_new ("skipped ");

    sv_term_print (outcome, term->whole, 80);
    report (self, SV_DIAGNOSTIC_UNREADABLE_ENTRY, self->offset, problem, outcome->str);
  }
}

static void
take_drop (SvReader *self, guint32 count)
{
  /* {drop,Count}, with a number of four bytes. */
  char tuple[] = "\x83h\2w\4dropn\4\0....";
  SvSplitTerm term;

  count = GUINT32_TO_LE (count);
  memcpy (tuple + sizeof tuple - 1 - sizeof count, &count, sizeof count);
  if (sv_term_unpack_split ((SvText){ tuple, sizeof tuple - 1 }, self->scratch, &term) == NULL)
    take_term (self, &term);
}

static void
end_damage (SvReader *self)
{
  g_autoptr (GString) outcome = g_string_new ("skipped ");

  sv_append_counted (outcome, self->offset - self->damage_offset, "byte");
  report (self, SV_DIAGNOSTIC_UNREADABLE_ENTRY, self->damage_offset, self->damage, outcome->str);
  self->damage = NULL;
}

static gsize
skip_damage (SvReader *self, const char *damage, gsize n_checked)
{
  if (self->damage == NULL) {
    self->damage = damage;
    self->damage_offset = self->offset;
  }
  self->n_futile_bytes += n_checked;
  return self->n_futile_bytes > MAX_FUTILE_BYTES ? MAX (n_checked, 1) : 1;
}

static const char cut_short[] = "an entry is cut short";

/* Returns how many bytes it used, which is 0 if it takes more. */
static gsize
read_frame (SvReader *self, SvText bytes, gboolean is_all)
{
  Frame frame =
      self->format == &sv_format_erlang_trace ? read_trace_header (bytes) : read_item_header (bytes);
  SvText external;
  SvSplitTerm term;
  const char *problem;

  /* Amid damage, any 1 would pass for the start of a drop frame. */
  if (frame.type == FRAME_DAMAGED || (frame.type == FRAME_DROP && self->damage != NULL) ||
      (frame.type == FRAME_TERM && bytes.len > frame.header_size &&
       (guchar) bytes.data[frame.header_size] != SV_TERM_VERSION_BYTE))
    return skip_damage (self, "no entry starts here", 0);
  if (frame.type == FRAME_DROP) {
    take_drop (self, frame.size);
    return frame.header_size;
  }
  if (frame.type == FRAME_INCOMPLETE || bytes.len <= frame.header_size)
    return is_all ? skip_damage (self, cut_short, 0) : 0;
  if (frame.size > SV_TERM_MAX_SIZE)
    return skip_damage (self, "an entry is larger than 16 MiB", 0);
  if (bytes.len - frame.header_size < frame.size)
    return is_all ? skip_damage (self, cut_short, 0) : 0;

  external = (SvText){ bytes.data + frame.header_size, frame.size };
  if (take_by_shortcut (self, external))
    return frame.header_size + frame.size;
  problem = sv_term_unpack_split (external, self->scratch, &term);
  if (problem != NULL)
    return skip_damage (self, problem, frame.header_size + frame.size);
  if (self->damage != NULL)
    end_damage (self);
  take_term (self, &term);
  return frame.header_size + frame.size;
}

static gsize
read_frames (SvReader *self, SvText bytes, gboolean is_all)
{
  gsize at = 0, used;

  for (; at < bytes.len; at += used, self->offset += used) {
    if (self->offset < LOG_HEADER_SIZE && self->format != &sv_format_erlang_trace)
      used = MIN (LOG_HEADER_SIZE - self->offset, bytes.len - at);
    else if ((used = read_frame (self, (SvText){ bytes.data + at, bytes.len - at }, is_all)) == 0)
      break;
  }
  return at;
}

static void
pause_reader (SvReader *self)
{
  deliver (self, TRUE);
}

static gboolean
feed (SvReader *self, const char *bytes, gsize len, GError **error)
{
  SvText rest = { bytes, len };
  GString *held = self->held;

  /* Only a frame that straddles two pieces is copied. */
  while (held->len > 0 && rest.len > 0) {
    gsize n_added = MIN (rest.len, MAX (held->len, 256)), n_before = held->len, n_used;

    g_string_append_len (held, rest.data, (gssize) n_added);
    n_used = read_frames (self, (SvText){ held->str, held->len }, FALSE);
    if (n_used >= n_before)
      n_added = n_used - n_before;
    g_string_erase (held, 0, (gssize) (n_used >= n_before ? held->len : n_used));
    rest = (SvText){ rest.data + n_added, rest.len - n_added };
  }
  sv_text_append (held, sv_text_between (rest.data + read_frames (self, rest, FALSE), bytes + len));
  if (self->context->transport == SV_TRANSPORT_SOCKET)
    deliver (self, TRUE);
  return TRUE;
}

static gboolean
finish (SvReader *self, GError **error)
{
  g_autoptr (GString) missing = g_string_new (NULL);

  read_frames (self, (SvText){ self->held->str, self->held->len }, TRUE);
  deliver (self, TRUE);
  /* Only now is it sure that the level hides none of the user's own events. */
  if (self->source != NULL && self->context->transport == SV_TRANSPORT_FILE &&
      sv_translator_get_opening (self->translator) != NULL)
    sv_source_suggest_opening (self->source, sv_translator_get_opening (self->translator));
  if (self->damage == cut_short) {
    g_string_append (missing, "it is cut short, ");
    sv_append_counted (missing, self->offset - self->damage_offset, "byte");
    g_string_append_printf (missing, " into the entry at byte %" G_GUINT64_FORMAT, self->damage_offset);
  } else if (self->damage != NULL) {
    end_damage (self);
  }
  if (self->n_announced > (gint64) self->n_entries) {
    g_string_append (missing, missing->len > 0 ? "; it lacks " : "it lacks ");
    sv_append_count (missing, self->n_announced - self->n_entries);
    sv_append_counted (g_string_append (missing, " of the "), self->n_announced, "record");
    g_string_append (missing, " that its header announces");
  }
  if (missing->len == 0 && self->n_entries == 0 && self->context->transport == SV_TRANSPORT_FILE)
    g_string_append (missing, "it holds no events");
  return missing->len == 0 || sv_fail (error, SV_ERROR_FAILED, "%s", missing->str);
}

static SvReader *
create (const SvReaderContext *context, const SvFormat *format)
{
  SvReader self = { context,
                    format,
                    sv_translator_new (context),
                    .held = g_string_new (NULL),
                    .scratch = g_string_new (NULL),
                    .n_announced = -1 };

  return g_memdup2 (&self, sizeof self);
}

static void
free_reader (SvReader *self)
{
  sv_translator_free (self->translator);
  g_string_free (self->held, TRUE);
  g_string_free (self->scratch, TRUE);
  g_free (self);
}

static SvSniff
sniff_log (const char *head, gsize len, gboolean is_all)
{
  if (memcmp (head, LOG_MAGIC, MIN (len, strlen (LOG_MAGIC))) != 0)
    return SV_SNIFF_NO;
  return len >= LOG_HEADER_SIZE ? SV_SNIFF_YES : SV_SNIFF_MORE;
}

/* A log whose first item is a tuple of tuples. */
static SvSniff
sniff_dump (const char *head, gsize len, gboolean is_all)
{
  const gsize tuple = LOG_HEADER_SIZE + ITEM_HEADER_SIZE + 1;

  if (sniff_log (head, len, is_all) == SV_SNIFF_NO)
    return SV_SNIFF_NO;
  if (len <= tuple + 2)
    return SV_SNIFF_MORE;
  return head[tuple] == SV_TAG_SMALL_TUPLE && head[tuple + 2] == SV_TAG_SMALL_TUPLE ? SV_SNIFF_YES
                                                                                    : SV_SNIFF_NO;
}

static SvReader *
create_for_trace (const SvReaderContext *context)
{
  return create (context, &sv_format_erlang_trace);
}

static SvReader *
create_for_log (const SvReaderContext *context)
{
  return create (context, &sv_format_et_log);
}

static SvReader *
create_for_dump (const SvReaderContext *context)
{
  return create (context, &sv_format_erlang_doctor);
}

const SvFormat sv_format_erlang_trace = {
  "erlang-trace", sv_trace_frame_sniff, create_for_trace,      feed,
  finish,         free_reader,          .pause = pause_reader, .group_files = sv_erlang_group_files,
};
const SvFormat sv_format_et_log = {
  "et-log", sniff_log, create_for_log, feed, finish, free_reader, .pause = pause_reader,
};
const SvFormat sv_format_erlang_doctor = {
  "erlang-doctor", sniff_dump, create_for_dump, feed, finish, free_reader, .pause = pause_reader,
};
