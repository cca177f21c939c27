#include "sv-node-events.h"

#include "sv-json.h"
#include "sv-term-style.h"
#include "sv-translator.h"

#define MAX_REASON_SIZE 1024
/* The node steers by the same level. */
#define VM_DETAIL 70

/* What a frame says of an event that is still in the translator's queue. */
typedef struct {
  guint64 seq;
  char *cat, *tag; /* NULL if absent */
} Envelope;

struct _SvNodeEvents {
  const SvReaderContext *context;
  SvSource *source;
  SvTranslator *translator;
  GArray *envelopes;
  guint n_delivered; /* of the envelopes */
  GString *scratch;
  guint64 next_seq;
  SvMoment latest;
};

static void
envelope_clear (gpointer data)
{
  Envelope *envelope = data;

  g_free (envelope->cat);
  g_free (envelope->tag);
}

SvNodeEvents *
sv_node_events_new (const SvReaderContext *context, SvSource *source)
{
  SvNodeEvents *self = g_new (SvNodeEvents, 1);
  g_autofree char *node = strchr (source->name, '@') != NULL
                              ? g_strdup (source->name)
                              : g_strdup_printf ("%s-%" G_GINT64_FORMAT, source->name, source->pid);

  *self = (SvNodeEvents){
    .context = context,
    .source = source,
    .translator = sv_translator_new (context),
    .envelopes = g_array_new (FALSE, FALSE, sizeof (Envelope)),
    .scratch = g_string_new (NULL),
    .latest = { sv_time_now (), SV_CLOCK_ARRIVAL },
  };
  g_array_set_clear_func (self->envelopes, envelope_clear);
  sv_translator_name_node (self->translator, node);
  return self;
}

void
sv_node_events_free (SvNodeEvents *self)
{
  sv_translator_free (self->translator);
  g_array_unref (self->envelopes);
  g_string_free (self->scratch, TRUE);
  g_free (self);
}

SvSource *
sv_node_events_get_source (const SvNodeEvents *self)
{
  return self->source;
}

void
sv_node_events_set_next_seq (SvNodeEvents *self, guint64 seq)
{
  self->next_seq = seq;
}

static guint64
take_seq (SvNodeEvents *self)
{
  return self->next_seq == 0 ? 0 : self->next_seq++;
}

static void
report_skipped (SvNodeEvents *self, SvDiagnosticKind kind, guint64 seq, const char *cause)
{
  sv_diagnostics_report (self->context->diagnostics, kind, 1, self->context->name, 0,
                         "record %" G_GUINT64_FORMAT " skipped: %s", seq, cause);
}

static void
deliver (SvNodeEvents *self, SvEvent *event)
{
  const char *refusal;

  event->source = self->source;
  self->latest = (SvMoment){ event->ts, event->clock };
  if ((refusal = sv_sink_add (self->context->sink, event)) != NULL)
    report_skipped (self, SV_DIAGNOSTIC_OVER_LIMIT, event->seq, refusal);
}

static void
deliver_translated (SvNodeEvents *self, gboolean now)
{
  for (SvEvent event; sv_translator_pop (self->translator, now, &event);) {
    const Envelope *envelope = &g_array_index (self->envelopes, Envelope, self->n_delivered++);

    event.seq = envelope->seq;
    if (envelope->cat != NULL)
      event.cat = sv_text (envelope->cat);
    if (sv_text_is (event.cat, SV_CAT_ERLANG_VM))
      event.detail = MAX (event.detail, VM_DETAIL);
    if (envelope->tag != NULL)
      event.tag = sv_text (envelope->tag);
    deliver (self, &event);
  }
  if (self->n_delivered > self->envelopes->len / 2) {
    g_array_remove_range (self->envelopes, 0, self->n_delivered);
    self->n_delivered = 0;
  }
}

void
sv_node_events_flush (SvNodeEvents *self)
{
  deliver_translated (self, TRUE);
}

static void
deliver_loss (SvNodeEvents *self, guint64 count, SvMoment moment, const char *reason)
{
  g_autoptr (GString) contents = g_string_new (NULL);
  SvText name = sv_text (self->source->name);

  g_string_printf (contents, "{\"count\":%" G_GUINT64_FORMAT ",\"reason\":", count);
  sv_json_append_string (contents, sv_text (reason));
  g_string_append_c (contents, '}');
  deliver (self,
           &(SvEvent){ moment.ts, moment.clock, SV_KIND_LOSS, .from = name, .to = name, .label = sv_text (""),
                       .contents = sv_text (contents->str), .seq = take_seq (self) });
}

static void
lose_record (SvNodeEvents *self, const char *cause)
{
  sv_node_events_flush (self);
  report_skipped (self, SV_DIAGNOSTIC_INVALID_RECORD, self->next_seq, cause);
  deliver_loss (self, 1, self->latest, "its frame could not be read");
}

static gboolean
take_bytes (SvText *rest, gsize len, SvText *bytes)
{
  if (rest->len < len)
    return FALSE;
  *bytes = (SvText){ rest->data, len };
  *rest = (SvText){ rest->data + len, rest->len - len };
  return TRUE;
}

static gboolean
take_short_text (SvText *rest, SvText *text)
{
  SvText len;

  return take_bytes (rest, 1, &len) && take_bytes (rest, (guchar) len.data[0], text);
}

static gboolean
take_uint64 (SvText *rest, guint64 *value)
{
  SvText bytes;

  if (!take_bytes (rest, sizeof *value, &bytes))
    return FALSE;
  memcpy (value, bytes.data, sizeof *value);
  *value = GUINT64_FROM_BE (*value);
  return TRUE;
}

/* A tag is any bytes. */
static char *
dup_valid (SvText bytes)
{
  return bytes.len > 0 ? g_utf8_make_valid (bytes.data, (gssize) bytes.len) : NULL;
}

static void
take_event (SvNodeEvents *self, SvText body)
{
  SvText cat, tag;
  SvSplitTerm term;
  const char *problem;

  if (!take_short_text (&body, &cat) || !take_short_text (&body, &tag)) {
    lose_record (self, "its frame is too short");
  } else if ((problem = sv_term_unpack_split (body, self->scratch, &term)) != NULL ||
             (problem = sv_translator_push (self->translator, &term)) != NULL) {
    lose_record (self, problem);
  } else {
    g_array_append_vals (self->envelopes, &(Envelope){ take_seq (self), dup_valid (cat), dup_valid (tag) },
                         1);
    deliver_translated (self, FALSE);
  }
}

static void
take_loss (SvNodeEvents *self, SvText body)
{
  g_autofree char *reason = NULL;
  guint64 count, ts;

  if (!take_uint64 (&body, &count) || !take_uint64 (&body, &ts)) {
    lose_record (self, "its frame is too short");
    return;
  }
  reason = g_utf8_make_valid (body.data, (gssize) MIN (body.len, MAX_REASON_SIZE));
  sv_node_events_flush (self);
  deliver_loss (self, count, (SvMoment){ (gint64) MIN (ts, G_MAXINT64), SV_CLOCK_WALL }, reason);
}

static const char *
take_name (SvNodeEvents *self, SvText body)
{
  SvText term, pair[2];
  const char *problem = sv_term_unpack (body, self->scratch, &term);

  if (problem != NULL)
    return problem;
  if (sv_term_split_tuple (term, pair, 2) != 2 || sv_term_get_type (pair[0]) != SV_TERM_PID ||
      sv_term_get_type (pair[1]) != SV_TERM_ATOM)
    return "a name must be {Pid,Atom}";
  sv_translator_name_process (self->translator, pair[0], pair[1]);
  return NULL;
}

static const char *
take_fact (SvNodeEvents *self, SvText body)
{
  SvText term;
  const char *problem = sv_term_unpack (body, self->scratch, &term);

  return problem != NULL ? problem : sv_translator_learn_fact (self->translator, term);
}

void
sv_node_events_take (SvNodeEvents *self, SvText frame)
{
  SvText body = { frame.data + 1, frame.len - 1 };
  const char *problem = NULL;

  if (frame.data[0] == 'E')
    take_event (self, body);
  else if (frame.data[0] == 'L')
    take_loss (self, body);
  else if (frame.data[0] == 'N')
    problem = take_name (self, body);
  else if (frame.data[0] == 'F')
    problem = take_fact (self, body);
  else
    problem = "its type is unknown";
  if (problem != NULL)
    sv_diagnostics_report (self->context->diagnostics, SV_DIAGNOSTIC_MALFORMED_RECORD, 1, self->context->name,
                           0, "frame before record %" G_GUINT64_FORMAT " skipped: %s", self->next_seq,
                           problem);
}
