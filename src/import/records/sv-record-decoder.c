#include "sv-record-decoder.h"

#include "sv-error.h"
#include "sv-journal-reader.h"
#include "sv-journal.h"
#include "sv-json.h"
#include "sv-ts-parser.h"

#define PROTOCOL_VERSION 1
#define MAX_QUOTED_VALUE 60
#define MAX_UNTIMED_EXAMINED 100
#define TIME_KEYS "time|date|stamp|epoch|clock|(^|[_@.])(t|ts|at|when|ms|us|ns)$"
#define MAX_REST 32
#define RUN_SCRATCH_SIZE (8 * 1024)
#define MAX_RUN 32 /* which stays in the processor's fastest cache beside its input */
#define LONG_SOURCE_NAME "the source's name or instance is longer than 4 KiB"

#define BIT SV_KEY_BIT
/* Most records have no others, and one test for the rest is measurably faster than one for each. */
#define COMMON_KEYS                                                                                          \
  (BIT (SV_KEY_TS) | BIT (SV_KEY_DETAIL) | BIT (SV_KEY_FROM) | BIT (SV_KEY_TO) | BIT (SV_KEY_LABEL) |        \
   BIT (SV_KEY_CONTENTS))

/* A record with one of these is no event, or has texts that the next record overwrites. */
#define KEYS_TAKEN_ALONE                                                                                     \
  (BIT (SV_KEY_HELLO) | BIT (SV_KEY_GOODBYE) | BIT (SV_KEY_TITLES) | BIT (SV_KEY_TERM) | BIT (SV_KEY_BYTES))

typedef struct {
  SvSource *source; /* NULL until its first event, so that silent connections leave no trace */
  SvTsParser time;
} Origin;

struct _SvRecordDecoder {
  const SvReaderContext *context;
  const char *format;
  SvSink *sink; /* that of @journal, if there is one */
  SvJournalReader *journal;
  Origin own;
  GHashTable *named; /* the text of an sv_source -> Origin */
  GString *last_name;
  Origin *last_named;
  GString *term, *bytes; /* decoded from base64 */
  gboolean is_admitted;
  gint64 arrival;
  guint64 line;
  guint n_untimed_examined;

  /* Where records are not one to a line, whole lines are looked for less and less often. */
  guint n_failures, rest;
};

SvRecordDecoder *
sv_record_decoder_new (const SvReaderContext *context, const char *format)
{
  SvRecordDecoder *self = g_new (SvRecordDecoder, 1);

  *self = (SvRecordDecoder){
    .context = context,
    .format = format,
    .sink = context->sink,
    .own = { NULL, SV_TS_PARSER_INIT },
    .named = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .last_name = g_string_new (NULL),
    .term = g_string_new (NULL),
    .bytes = g_string_new (NULL),
    .is_admitted = context->token == NULL,
  };
  return self;
}

void
sv_record_decoder_free (SvRecordDecoder *self)
{
  g_clear_pointer (&self->journal, sv_journal_reader_free);
  g_hash_table_unref (self->named);
  g_string_free (self->last_name, TRUE);
  g_string_free (self->term, TRUE);
  g_string_free (self->bytes, TRUE);
  g_free (self);
}

void
sv_record_decoder_trim (SvRecordDecoder *self)
{
  g_string_free (self->term, TRUE);
  g_string_free (self->bytes, TRUE);
  self->term = g_string_new (NULL);
  self->bytes = g_string_new (NULL);
}

void
sv_record_decoder_note_arrival (SvRecordDecoder *self)
{
  self->arrival = MAX (self->arrival, sv_time_now ());
}

gboolean
sv_record_decoder_check_admitted (SvRecordDecoder *self, GError **error)
{
  return self->is_admitted ||
         sv_fail (error, SV_ERROR_FAILED, "this listener needs a greeting with its token (SEQVIEW_TOKEN)");
}

static guint64
get_uint_member (SvText object, const char *key)
{
  guint64 value;

  return sv_text_to_uint (sv_json_unquote (sv_json_get (object, key)), &value) ? value : 0;
}

/* Every saved record repeats its source, and a loss takes the source's name as its actor. */
G_GNUC_NO_INLINE static gboolean
has_short_names (SvText description)
{
  if (description.len > SV_MAX_ACTOR_NAME) {
    g_autofree char *name = sv_json_dup_member (description, "name");
    g_autofree char *instance = sv_json_dup_member (description, "instance");

    return MAX (sv_text (name).len, sv_text (instance).len) <= SV_MAX_ACTOR_NAME;
  }
  return TRUE;
}

G_GNUC_NO_INLINE static SvSource *
add_described_source (SvRecordDecoder *self, SvText description, gint64 default_pid)
{
  g_autofree char *name = sv_json_dup_member (description, "name");
  g_autofree char *instance = sv_json_dup_member (description, "instance");
  gint64 pid = (gint64) get_uint_member (description, "pid");

  return sv_reader_own_source (
      self->context, sv_sources_add (self->context->sources, name != NULL ? name : self->context->source_name,
                                     pid != 0 ? pid : default_pid, instance, NULL));
}

/* Digests are compared, so that the time taken says nothing about the token. */
static gboolean
is_right_token (const char *given, const char *token)
{
  g_autofree char *a = g_compute_checksum_for_string (G_CHECKSUM_SHA256, given != NULL ? given : "", -1);
  g_autofree char *b = g_compute_checksum_for_string (G_CHECKSUM_SHA256, token, -1);

  return g_str_equal (a, b);
}

static Origin *
find_origin (SvRecordDecoder *self, SvText description)
{
  GString *name = self->last_name;

  if (sv_text_equal (description, (SvText){ name->str, name->len }))
    return self->last_named;

  sv_text_append (g_string_truncate (name, 0), description);
  self->last_named = g_hash_table_lookup (self->named, name->str);
  if (self->last_named == NULL) {
    Origin origin = { add_described_source (self, description, 0), SV_TS_PARSER_INIT };

    self->last_named = g_memdup2 (&origin, sizeof origin);
    g_hash_table_insert (self->named, g_strdup (name->str), self->last_named);
  }
  return self->last_named;
}

/* In a client's file, which several may share, a greeting or a goodbye names its source. Else NULL. */
static SvSource *
find_named_source (SvRecordDecoder *self, SvText message)
{
  SvText description = sv_json_get (message, "source");

  if (description.data == NULL || !sv_json_is_object (description) || !has_short_names (description))
    return NULL;
  return find_origin (self, description)->source;
}

static void
take_goodbye (SvRecordDecoder *self, SvText goodbye)
{
  SvSink *sink = self->context->sink;
  SvSource *named = find_named_source (self, goodbye), *source = named != NULL ? named : self->own.source;

  if (sink->goodbye != NULL && source != NULL)
    sink->goodbye (sink, source, get_uint_member (goodbye, "last_seq"));
}

static gboolean
take_greeting (SvRecordDecoder *self, SvText hello, GError **error)
{
  const SvReaderContext *context = self->context;
  g_autofree char *token = sv_json_dup_member (hello, "token");
  SvText request = sv_json_get (hello, "control");
  SvTsParser time = SV_TS_PARSER_INIT;
  const char *problem;
  SvSource *named;

  if (context->token != NULL && !is_right_token (token, context->token))
    return sv_fail (error, SV_ERROR_BAD_GREETING, "the greeting's token (SEQVIEW_TOKEN) is %s",
                    token == NULL ? "missing" : "wrong");
  if (get_uint_member (hello, "protocol") > PROTOCOL_VERSION)
    return sv_fail (error, SV_ERROR_BAD_GREETING,
                    "the greeting asks for a protocol after version %d; update seqview", PROTOCOL_VERSION);
  problem = sv_ts_parser_declare (&time, sv_json_unquote (sv_json_get (hello, "unit")),
                                  sv_json_unquote (sv_json_get (hello, "clock")));
  if (!has_short_names (hello))
    problem = LONG_SOURCE_NAME;
  if (problem != NULL)
    return sv_fail (error, SV_ERROR_BAD_GREETING, "in the greeting, %s", problem);

  self->is_admitted = TRUE;
  if (request.data != NULL) {
    if (context->sink->control != NULL)
      context->sink->control (context->sink, request);
    return TRUE;
  }
  if ((named = find_named_source (self, hello)) == NULL)
    self->own = (Origin){ add_described_source (self, hello, context->source_pid), time };
  if (context->sink->greeting != NULL)
    context->sink->greeting (
        context->sink,
        &(SvGreeting){ named != NULL ? named : self->own.source, get_uint_member (hello, "first_seq"),
                       sv_text_is (sv_json_get (hello, "handed_over"), "true"), named != NULL });
  return TRUE;
}

G_GNUC_NO_INLINE static gboolean
skip (SvRecordDecoder *self, SvDiagnosticKind kind, const char *cause)
{
  sv_diagnostics_report (self->context->diagnostics, kind, 1, self->context->name, self->line,
                         "record skipped: %s", cause);
  return FALSE;
}

G_GNUC_NO_INLINE static gboolean
skip_for_value (SvRecordDecoder *self, const SvRecord *record, SvKey key, const char *rule)
{
  g_autofree char *value = sv_text_to_display (record->values[key], MAX_QUOTED_VALUE);
  g_autofree char *cause = g_strdup_printf ("%s (it is %s)", rule, value);

  return skip (self, SV_DIAGNOSTIC_INVALID_RECORD, cause);
}

static inline gboolean
read_actor (SvRecordDecoder *self, SvRecord *record, SvKey key, SvText *name)
{
  if (sv_record_has (record, key) && sv_json_is_container (record->values[key]))
    return skip_for_value (self, record, key,
                           key == SV_KEY_FROM ? "\"from\" must be text or a number"
                                              : "\"to\" must be text or a number");
  *name = sv_record_get_text (record, key);
  return name->len <= SV_MAX_ACTOR_NAME ||
         skip (self, SV_DIAGNOSTIC_OVER_LIMIT, "an actor's name is longer than 4 KiB");
}

static gboolean
parse_detail (SvText text, guint *detail)
{
  gint64 value;

  /* With no branch on the length, which is hard to predict. */
  if (text.len == 1 || text.len == 2) {
    guint tens = (guint) (text.data[0] - '0'), ones = (guint) (text.data[text.len - 1] - '0');

    *detail = tens * 10 * (guint) (text.len - 1) + ones;
    if (tens <= 9 && ones <= 9)
      return TRUE;
  }
  /* The exact parser for times also tells 50.0 and 5e1 from 50.5. */
  if (sv_time_parse_number (text, SV_UNIT_NS, &value) != SV_TIME_EXACT || value < 0 || value > SV_MAX_DETAIL)
    return FALSE;
  *detail = (guint) value;
  return TRUE;
}

G_GNUC_NO_INLINE static gboolean
parse_range (SvText json, SvSeqRange *range)
{
  SvJsonIter iter = sv_json_iterate (json);
  SvText key, first, last;

  return sv_json_iter_next (&iter, &key, &first) && sv_json_iter_next (&iter, &key, &last) &&
         sv_text_to_uint (first, &range->first) && sv_text_to_uint (last, &range->last) &&
         range->first <= range->last;
}

/* People put spaces inside the quotes around a number or a keyword. */
SV_ALWAYS_INLINE SvText
get_trimmed (SvRecord *record, SvKey key)
{
  SvText text = sv_record_get_text (record, key);

  if (text.data == record->values[key].data)
    return text;
  while (text.len > 0 && text.data[0] == ' ')
    text = (SvText){ text.data + 1, text.len - 1 };
  while (text.len > 0 && text.data[text.len - 1] == ' ')
    text.len--;
  return text;
}

/* GLib's decoder skips what is not base64, which would change the bytes without a word. */
static gboolean
parse_base64 (SvText text, GString *buffer, SvText *bytes)
{
  gsize n_digits = text.len;
  int state = 0;
  guint save = 0;

  while (n_digits > 0 && text.len - n_digits < 2 && text.data[n_digits - 1] == '=')
    n_digits--;
  for (gsize i = 0; i < n_digits; i++)
    if (!g_ascii_isalnum (text.data[i]) && text.data[i] != '+' && text.data[i] != '/')
      return FALSE;
  g_string_set_size (buffer, text.len / 4 * 3 + 3);
  *bytes = (SvText){ buffer->str,
                     g_base64_decode_step (text.data, text.len, (guchar *) buffer->str, &state, &save) };
  return text.len % 4 == 0;
}

G_GNUC_NO_INLINE static gboolean
read_exact_bytes (SvRecordDecoder *self, SvRecord *record, SvEvent *event)
{
  if (sv_record_has (record, SV_KEY_TERM) &&
      !parse_base64 (sv_record_get_text (record, SV_KEY_TERM), self->term, &event->term))
    return skip_for_value (self, record, SV_KEY_TERM, "\"sv_term\" must be base64");
  if (sv_record_has (record, SV_KEY_BYTES) &&
      !parse_base64 (sv_record_get_text (record, SV_KEY_BYTES), self->bytes, &event->bytes))
    return skip_for_value (self, record, SV_KEY_BYTES, "\"sv_bytes\" must be base64");
  return TRUE;
}

static gboolean
read_other_fields (SvRecordDecoder *self, SvRecord *record, SvEvent *event)
{
  if (sv_record_has (record, SV_KEY_SEQ) && !sv_text_to_uint (get_trimmed (record, SV_KEY_SEQ), &event->seq))
    return skip_for_value (self, record, SV_KEY_SEQ, "\"sv_seq\" must be a whole number");
  if (sv_record_has (record, SV_KEY_ABSENT) &&
      !parse_range (sv_record_get_json (record, SV_KEY_ABSENT), &event->absent))
    return skip_for_value (self, record, SV_KEY_ABSENT, "\"sv_absent\" must be [first,last]");
  if (sv_record_has (record, SV_KEY_SOURCE) && !sv_json_is_object (record->values[SV_KEY_SOURCE]))
    return skip_for_value (self, record, SV_KEY_SOURCE, "\"sv_source\" must be an object with a \"name\"");

  event->id = sv_record_get_text (record, SV_KEY_ID);
  event->parent = sv_record_get_text (record, SV_KEY_PARENT);
  event->thread = sv_record_get_text (record, SV_KEY_THREAD);
  event->cat = sv_record_get_text (record, SV_KEY_CAT);
  event->tag = sv_record_get_text (record, SV_KEY_TAG);
  return (record->present & (BIT (SV_KEY_TERM) | BIT (SV_KEY_BYTES))) == 0 ||
         read_exact_bytes (self, record, event);
}

static gboolean
read_fields (SvRecordDecoder *self, SvRecord *record, SvEvent *event)
{
  event->kind = SV_KIND_MESSAGE;
  event->detail = SV_DEFAULT_DETAIL;
  event->seq = 0;
  event->absent = (SvSeqRange){ 0 };
  if (sv_record_has (record, SV_KEY_KIND) &&
      !sv_kind_from_name (get_trimmed (record, SV_KEY_KIND), &event->kind))
    return skip_for_value (self, record, SV_KEY_KIND,
                           "\"kind\" must be message, call, return, exception, send, receive, spawn, exit "
                           "or loss");
  if (!read_actor (self, record, SV_KEY_FROM, &event->from) ||
      !read_actor (self, record, SV_KEY_TO, &event->to))
    return FALSE;
  if (event->from.len == 0 && event->kind != SV_KIND_LOSS)
    return skip (self, SV_DIAGNOSTIC_INVALID_RECORD,
                 event->from.data == NULL ? "\"from\" is missing" : "\"from\" is empty");
  if (sv_record_has (record, SV_KEY_DETAIL) &&
      !parse_detail (get_trimmed (record, SV_KEY_DETAIL), &event->detail))
    return skip_for_value (self, record, SV_KEY_DETAIL, "\"detail\" must be a whole number from 0 to 100");
  event->label =
      sv_record_has (record, SV_KEY_LABEL) ? sv_record_get_text (record, SV_KEY_LABEL) : sv_text ("");
  event->contents = sv_record_get_json (record, SV_KEY_CONTENTS);
  event->extras = record->extras;
  event->id = event->parent = event->thread = event->cat = event->tag = event->term = event->bytes =
      (SvText){ 0 };
  return (record->present & ~COMMON_KEYS) == 0 || read_other_fields (self, record, event);
}

static inline void
supply_time (const SvRecordDecoder *self, const SvTsParser *time, SvEvent *event)
{
  event->clock = self->context->transport == SV_TRANSPORT_FILE ? SV_CLOCK_NONE : SV_CLOCK_ARRIVAL;
  event->ts = event->clock == SV_CLOCK_NONE ? time->last_ts : self->arrival;
}

static gboolean
looks_like_time (const GRegex *time_keys, SvText key, SvText value)
{
  gint64 ts;

  if (sv_time_result_is_usable (sv_time_parse_rfc3339 (value, &ts)) ||
      sv_time_guess_unit (value) != SV_UNIT_UNKNOWN)
    return TRUE;
  for (gsize i = 0; i < value.len; i++)
    if (g_ascii_isdigit (value.data[i]))
      return g_regex_match_full (time_keys, key.data, (gssize) key.len, 0, 0, NULL, NULL);
  return FALSE;
}

/* Names the unknown keys of a record with no ts, once for an input, if one of them could hold its time. */
G_GNUC_NO_INLINE static void
report_other_time_keys (SvRecordDecoder *self, SvText extras)
{
  SvJsonIter members = sv_json_iterate_run (extras, TRUE);
  g_autoptr (GString) keys = g_string_new (NULL);
  g_autoptr (GRegex) time_keys = g_regex_new (TIME_KEYS, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  gboolean could_hold_time = FALSE;

  self->n_untimed_examined++;
  for (SvText key, value; sv_json_iter_next (&members, &key, &value);) {
    sv_text_append (g_string_append (keys, keys->len > 0 ? ", " : ""), key);
    could_hold_time =
        could_hold_time || looks_like_time (time_keys, sv_json_unquote (key), sv_json_unquote (value));
  }
  if (!could_hold_time)
    return;
  self->n_untimed_examined = MAX_UNTIMED_EXAMINED;
  sv_diagnostics_report (
      self->context->diagnostics, SV_DIAGNOSTIC_TIME_MISSING, 1, self->context->name, self->line,
      "a record's time is read from \"ts\", which is missing; its other keys are %s", keys->str);
}

static gboolean
read_time (SvRecordDecoder *self, SvRecord *record, SvTsParser *time, SvEvent *event)
{
  SvText clock = sv_record_get_text (record, SV_KEY_CLOCK), unit = sv_record_get_text (record, SV_KEY_UNIT);
  gboolean is_arrival =
      clock.data != NULL && sv_text_is_caseless (clock, sv_clock_get_name (SV_CLOCK_ARRIVAL));
  const char *problem;

  if (!is_arrival && (clock.data != NULL || unit.data != NULL) &&
      (problem = sv_ts_parser_declare (time, unit, clock)) != NULL)
    return skip (self, SV_DIAGNOSTIC_INVALID_RECORD, problem);

  if (sv_record_has (record, SV_KEY_TS)) {
    SvTsParser *keeper = is_arrival ? &(SvTsParser){ SV_UNIT_NS, SV_CLOCK_ARRIVAL } : time;

    problem = sv_ts_parser_read (keeper, self->context, self->line, get_trimmed (record, SV_KEY_TS), event);
    if (problem != NULL)
      return skip_for_value (self, record, SV_KEY_TS, problem);
    time->last_ts = event->ts;
    return TRUE;
  }
  if (event->extras.len > 0 && time->last_ts == G_MININT64 && self->n_untimed_examined < MAX_UNTIMED_EXAMINED)
    report_other_time_keys (self, event->extras);
  supply_time (self, time, event);
  return TRUE;
}

/* Sets @event field by field, which is measurably faster than clearing it first. */
SV_ALWAYS_INLINE gboolean
decode_event (SvRecordDecoder *self, SvRecord *record, const SvMoment *moment, SvEvent *event)
{
  const SvReaderContext *context = self->context;
  SvText description;
  Origin *origin;

  if (!read_fields (self, record, event))
    return FALSE;
  description = sv_record_get_json (record, SV_KEY_SOURCE);
  if (description.len > SV_MAX_ACTOR_NAME && !has_short_names (description))
    return skip (self, SV_DIAGNOSTIC_OVER_LIMIT, LONG_SOURCE_NAME);
  origin = description.data == NULL ? &self->own : find_origin (self, description);
  if (moment != NULL) {
    event->ts = origin->time.last_ts = moment->ts;
    event->clock = moment->clock;
  } else if (!read_time (self, record, &origin->time, event)) {
    return FALSE;
  }
  if (G_UNLIKELY (origin->source == NULL))
    origin->source = sv_reader_add_source (context, context->source_pid, self->format);
  event->source = origin->source;
  if (event->from.len == 0)
    event->from = sv_text (event->source->name);
  if (event->to.len == 0)
    event->to = event->from;

  if (G_UNLIKELY (record->repeated_key != NULL))
    sv_diagnostics_report (context->diagnostics, SV_DIAGNOSTIC_REPEATED_KEY, 1, context->name, self->line,
                           "\"%s\" is given twice, and the last counts", record->repeated_key);
  return TRUE;
}

static gboolean
take_event (SvRecordDecoder *self, SvRecord *record, const SvMoment *moment)
{
  const char *refusal;
  SvEvent event;

  return decode_event (self, record, moment, &event) &&
         ((refusal = sv_sink_add (self->sink, &event)) == NULL ||
          skip (self, SV_DIAGNOSTIC_OVER_LIMIT, refusal));
}

static void
take_message (SvRecordDecoder *self, SvText name, SvText body)
{
  SvSink *sink = self->context->sink;

  /* A socket has no recording's journal, and must not make us hold its events. */
  if (self->context->transport == SV_TRANSPORT_SOCKET || !sv_text_is (name, "\"" SV_JOURNAL_KEY "\"")) {
    if (sink->message != NULL)
      sink->message (sink, name, body);
    return;
  }
  if (self->journal == NULL)
    self->sink = sv_journal_reader_get_sink (self->journal = sv_journal_reader_new (self->context));
  if (!sv_journal_reader_take (self->journal, body))
    skip (self, SV_DIAGNOSTIC_INVALID_RECORD, "\"" SV_JOURNAL_KEY "\" must be an entry of a journal");
}

void
sv_record_decoder_finish (SvRecordDecoder *self)
{
  if (self->journal != NULL)
    sv_journal_reader_finish (self->journal);
}

static void
take_titles (SvRecordDecoder *self, SvText titles)
{
  const SvReaderContext *context = self->context;
  g_autoptr (GString) actor = g_string_new (NULL);
  g_autoptr (GString) title = g_string_new (NULL);
  SvJsonIter members = sv_json_iterate (titles);
  gboolean is_valid = sv_json_is_object (titles);

  for (SvText key, value; members.has_keys && sv_json_iter_next (&members, &key, &value);) {
    if (sv_json_is_container (value)) {
      is_valid = FALSE;
      continue;
    }
    sv_json_append_text (g_string_truncate (actor, 0), key);
    sv_json_append_text (g_string_truncate (title, 0), value);
    sv_titles_set (sv_sources_get_titles (context->sources), sv_text (actor->str),
                   sv_text (sv_text_is (value, "null") ? NULL : title->str));
  }
  if (!is_valid)
    sv_diagnostics_report (context->diagnostics, SV_DIAGNOSTIC_INCOMPLETE_ENTRY, 1, context->name, self->line,
                           "\"" SV_TITLES_KEY "\" must give actors texts, as in {\"pid 41\":\"sort\"}");
}

gboolean
sv_record_decoder_take_event (SvRecordDecoder *self, SvRecord *record, const SvMoment *moment, guint64 line)
{
  self->line = line;
  if (sv_record_has (record, SV_KEY_TITLES))
    take_titles (self, sv_record_get_json (record, SV_KEY_TITLES));
  return take_event (self, record, moment);
}

gboolean
sv_record_decoder_take (SvRecordDecoder *self, SvRecord *record, guint64 line, GError **error)
{
  self->line = line;
  if (record->present == 1U << SV_KEY_HELLO)
    return take_greeting (self, sv_record_get_json (record, SV_KEY_HELLO), error);
  if (!sv_record_decoder_check_admitted (self, error))
    return FALSE;

  if (G_UNLIKELY (sv_record_has (record, SV_KEY_TITLES))) {
    take_titles (self, sv_record_get_json (record, SV_KEY_TITLES));
    if ((record->present &= ~BIT (SV_KEY_TITLES)) == 0 && record->extras.len == 0)
      return TRUE;
  }
  if (record->present == 1U << SV_KEY_GOODBYE) {
    take_goodbye (self, sv_record_get_json (record, SV_KEY_GOODBYE));
  } else if (record->present != 0 || record->extras.len == 0 ||
             !sv_text_has_prefix (record->extras, "\"sv_")) {
    take_event (self, record, NULL);
  } else {
    SvJsonIter members = sv_json_iterate_run (record->extras, TRUE);

    for (SvText name, body; sv_json_iter_next (&members, &name, &body);)
      take_message (self, name, body);
  }
  return TRUE;
}

/* Returns the start of the next line, if this one is valid text and holds a record that can join a run. */
SV_ALWAYS_INLINE const char *
parse_line (SvRecord *record, const char *at)
{
  SvJsonScan scan = { 0 };
  const char *end = *at == '{' ? sv_record_parse_next (record, &scan, at) : NULL;

  if (G_UNLIKELY (
          end == NULL || scan.n_newlines > 0 ||
          (record->present & (KEYS_TAKEN_ALONE | BIT (SV_KEY_FROM))) != BIT (SV_KEY_FROM) ||
          ((scan.saw & SV_JSON_SAW_NON_ASCII) && !g_utf8_validate_len (at, (gsize) (end - at), NULL))))
    return NULL;
  if (G_UNLIKELY (*end != '\n'))
    return memcmp (end, "\r\n", 2) == 0 ? end + 2 : NULL;
  return end + 1;
}

/* @events are those of the lines from @line on. */
G_GNUC_NO_INLINE static void
hand_over (SvRecordDecoder *self, const SvEvent *events, guint count, guint64 line)
{
  for (guint done = 0; done < count;) {
    SvTaken taken = self->sink->events (self->sink, events + done, count - done);

    done += sv_taken_count_all (taken);
    self->line = line + done - 1;
    if (taken.refusal != NULL)
      skip (self, SV_DIAGNOSTIC_OVER_LIMIT, taken.refusal);
  }
}

/* A run ends after a record that is skipped, so that its events are those of consecutive lines. */
SV_INLINES_CALLEES static const char *
take_run (SvRecordDecoder *self, SvRecord *record, const char *at, guint64 *line)
{
  guint64 first_line = *line;
  SvEvent events[MAX_RUN], *event = events;

  sv_record_reset (record, RUN_SCRATCH_SIZE);
  for (const char *next; event < events + MAX_RUN && (next = parse_line (record, at)) != NULL; event++) {
    at = next;
    self->line = (*line)++;
    if (G_UNLIKELY (!decode_event (self, record, NULL, event)))
      break;
  }
  hand_over (self, events, (guint) (event - events), first_line);
  return at;
}

const char *
sv_record_decoder_take_lines (SvRecordDecoder *self, SvRecord *record, const char *at, guint64 *line)
{
  const char *start = at;

  if (self->rest > 0 || !self->is_admitted) {
    self->rest -= self->rest > 0;
    return at;
  }
  for (guint64 before = *line - MAX_RUN; *line - before == MAX_RUN;) {
    before = *line;
    at = take_run (self, record, at, line);
  }
  self->n_failures = at > start ? 0 : MIN (self->n_failures + 1, 2 * MAX_REST);
  self->rest = self->n_failures / 2;
  return at;
}
