#include "sv-translator.h"

#include "sv-event-maker.h"
#include "sv-message-matcher.h"
#include "sv-process-titles.h"
#include "sv-term-crash.h"
#include "sv-term-elixir.h"
#include "sv-term-notation.h"

#define MAX_QUEUED_BYTES ((gsize) 16 * 1024 * 1024)
#define MIN_QUEUE_TRIM 1024
/* Up to here lie messages, calls, spawns and exits; past it, what the VM does about them. */
#define ACTIVITY_DETAIL 54

struct _SvTranslator {
  SvProcesses *processes;
  SvMessageMatcher *matcher;
  SvProcessTitles *titles;
  SvEventMaker *maker;
  gboolean has_activity, has_bookkeeping, has_fine_reports;
  gboolean is_live, knows_language;
  SvTermStyle style; /* only its language */

  /* Items are numbered from 1, and the numbers serve as ids. */
  GPtrArray *queue;
  guint queue_start;
  guint64 n_popped;
  gsize n_queued_bytes;
  SvQueuedItem *popped;      /* the latest event points into it */
  GString *printed_contents; /* of the items that came with theirs, end to end */
  gsize printed_start;
};

SvTranslator *
sv_translator_new (const SvReaderContext *context)
{
  SvTranslator *self = g_new (SvTranslator, 1);

  *self = (SvTranslator){ sv_processes_new (context->shared), sv_message_matcher_new (),
                          .queue = g_ptr_array_new (), .printed_contents = g_string_new (NULL) };
  self->titles = sv_process_titles_new (context, self->processes);
  self->maker = sv_event_maker_new (context, self->processes, self->titles);
  return self;
}

void
sv_translator_free (SvTranslator *self)
{
  for (guint i = self->queue_start; i < self->queue->len; i++)
    g_free (self->queue->pdata[i]);
  g_ptr_array_unref (self->queue);
  g_free (self->popped);
  g_string_free (self->printed_contents, TRUE);
  sv_event_maker_free (self->maker);
  sv_process_titles_free (self->titles);
  sv_message_matcher_free (self->matcher);
  sv_processes_free (self->processes);
  g_free (self);
}

void
sv_translator_name_node (SvTranslator *self, const char *name)
{
  self->is_live = TRUE;
  sv_processes_name_local_node (self->processes, name);
}

void
sv_translator_name_process (SvTranslator *self, SvText process, SvText name)
{
  SvProcess *found = sv_processes_find (self->processes, process);

  if (found != NULL)
    sv_process_set_name (found, name);
  sv_process_titles_learn_registration (self->titles, found);
}

const char *
sv_translator_learn_fact (SvTranslator *self, SvText fact)
{
  SvText parts[3];
  gssize size = sv_term_split_tuple (fact, parts, 3);

  if (size == 3 && sv_term_get_type (parts[1]) == SV_TERM_PID &&
      (sv_term_is_atom (parts[0], "start") || sv_term_is_atom (parts[0], "name") ||
       sv_term_is_atom (parts[0], "label"))) {
    sv_process_titles_learn_fact (self->titles, sv_processes_find (self->processes, parts[1]), parts[0],
                                  parts[2], self->style);
  } else if (size == 3 && sv_term_is_atom (parts[0], "records")) {
    sv_event_maker_add_records (self->maker, parts[1], parts[2]);
  } else if (size == 2 && sv_term_is_atom (parts[0], "language")) {
    self->knows_language = TRUE;
    self->style.is_elixir = sv_term_is_atom (parts[1], "elixir");
  } else if (size == 1 && sv_term_is_atom (parts[0], "peers")) {
    sv_processes_show_local_node (self->processes);
  } else {
    return "the fact is unknown";
  }
  return NULL;
}

/* The process whose end a receive tells of, as {'EXIT',Pid,Reason} and {'DOWN',Ref,process,Pid,Reason} do.
 * The monitor of a name has the name there. */
static SvText
find_ended (const SvErlangItem *entry)
{
  SvText message = entry->contents, parts[4];
  gssize size = sv_term_split_tuple (message, parts, 1);

  if (!(size == 3 && sv_term_is_atom (parts[0], "EXIT")) &&
      !(size == 5 && sv_term_is_atom (parts[0], "DOWN")))
    return (SvText){ 0 };
  sv_term_split_tuple (message, parts, G_N_ELEMENTS (parts));
  return sv_term_is_process (parts[size - 2]) ? parts[size - 2] : entry->other;
}

/* Only an exit that the trace holds counts as a cause. */
static void
learn_cause (SvTranslator *self, SvQueuedItem *item)
{
  const SvErlangItem *entry = &item->entry;
  SvProcess *cause =
      sv_processes_find (self->processes, entry->type == SV_ITEM_RECEIVE ? find_ended (entry) : entry->cause);

  item->cause = cause != NULL && cause->has_effects ? cause : NULL;
  if (entry->type == SV_ITEM_RECEIVE && item->other == NULL)
    item->other = item->cause;
  else if (entry->type == SV_ITEM_EXIT && item->subject != NULL)
    item->subject->has_effects = entry->cause.data != NULL || sv_term_is_crash (entry->contents);
}

static void
learn_from_send (SvTranslator *self, SvQueuedItem *item)
{
  const SvErlangItem *entry = &item->entry;
  gboolean is_to_alias = sv_term_get_type (entry->other) == SV_TERM_REFERENCE;
  SvSentMessage letter = { self->n_popped + self->queue->len - self->queue_start, item->subject };

  if (is_to_alias)
    item->other = sv_message_matcher_find_alias_owner (self->matcher, entry->other);
  else if ((item->addressee = sv_processes_find_name (self->processes, item->subject, entry->other)) != NULL)
    item->other = item->addressee->held_input;
  if (entry->type == SV_ITEM_SEND && entry->serial.data == NULL &&
      (is_to_alias || item->other != NULL || item->addressee != NULL))
    sv_message_matcher_send (self->matcher, letter, entry->contents, item->other, item->addressee);
}

static void
learn_from_receive (SvTranslator *self, SvQueuedItem *item)
{
  const SvErlangItem *entry = &item->entry;
  SvSentMessage letter;

  if (item->subject == NULL || entry->serial.data != NULL ||
      !sv_message_matcher_receive (self->matcher, entry->contents, item->subject, item->other, &letter))
    return;
  item->send = letter.number;
  item->other = letter.sender;
  if (letter.number > self->n_popped)
    ((SvQueuedItem *) self->queue->pdata[self->queue_start + letter.number - self->n_popped - 1])->other =
        item->subject;
}

static void
learn (SvTranslator *self, SvQueuedItem *item)
{
  SvErlangItemType type = item->entry.type;

  if (item->entry.detail > ACTIVITY_DETAIL)
    *(type == SV_ITEM_USER ? &self->has_fine_reports : &self->has_bookkeeping) = TRUE;
  else if (type == SV_ITEM_SEND || type == SV_ITEM_RECEIVE || type == SV_ITEM_CALL)
    self->has_activity = TRUE;
  item->subject = sv_processes_find (self->processes, item->entry.subject);
  item->other = sv_processes_find (self->processes, item->entry.other);
  if (type == SV_ITEM_SEND || type == SV_ITEM_LOST_SEND || type == SV_ITEM_RECEIVE) {
    item->is_reply = sv_message_matcher_inspect (self->matcher, self->processes, item->entry.contents);
    (type == SV_ITEM_RECEIVE ? learn_from_receive : learn_from_send) (self, item);
  } else if (type == SV_ITEM_SPAWN && item->other != NULL) {
    item->other->has_spawn = TRUE;
  } else if (type == SV_ITEM_REGISTER && item->subject != NULL) {
    sv_process_set_name (item->subject, item->entry.contents);
  }
  learn_cause (self, item);
}

static gboolean
is_too_long_a_name (SvTranslator *self, SvText actor)
{
  g_autoptr (GString) name = NULL;

  if (actor.len <= SV_SAFE_ACTOR_SIZE)
    return FALSE;
  name = g_string_new (NULL);
  sv_term_append_name (name, actor, self->style, SV_MAX_ACTOR_NAME);
  return name->len > SV_MAX_ACTOR_NAME;
}

/* Takes the memory of the latest event, if that suits. */
SV_ALWAYS_INLINE SvQueuedItem *
make_item (SvTranslator *self, gsize tuple_size)
{
  gsize size = sizeof (SvQueuedItem) + tuple_size;
  SvQueuedItem *item;

  if (self->popped != NULL && self->popped->size >= size && self->popped->size / 2 < size) {
    item = g_steal_pointer (&self->popped);
  } else {
    item = g_malloc (size);
    item->size = size;
  }
  item->addressee = NULL;
  item->send = 0;
  item->is_reply = FALSE;
  item->printed_size = 0;
  return item;
}

static void
enqueue (SvTranslator *self, SvQueuedItem *item)
{
  g_ptr_array_add (self->queue, item);
  self->n_queued_bytes += item->size;
}

/* et:report_event/5 only calls et:trace_me/5, and a trace of the whole module has both. */
static gboolean
repeats_report (SvTranslator *self, const SvErlangItem *entry)
{
  SvProcess *reporter;
  gboolean was_in_report;

  if (entry->reporter.data == NULL || self->is_live || !sv_term_is_atom (entry->module, "et") ||
      (reporter = sv_processes_find (self->processes, entry->reporter)) == NULL)
    return FALSE;
  was_in_report = reporter->is_in_et_report;
  reporter->is_in_et_report = sv_term_is_atom (entry->function, "report_event");
  return was_in_report && !reporter->is_in_et_report;
}

const char *
sv_translator_push (SvTranslator *self, const SvSplitTerm *tuple)
{
  SvQueuedItem *item = make_item (self, tuple->whole.len);
  const char *problem;
  SvSplitTerm copy;

  sv_split_term_copy (tuple, (char *) (item + 1), &copy);
  problem = sv_erlang_item_parse (&item->entry, &copy);
  if (problem == NULL &&
      (is_too_long_a_name (self, item->entry.subject) || is_too_long_a_name (self, item->entry.other)))
    problem = "an actor's name is longer than 4 KiB";
  if (problem != NULL || repeats_report (self, &item->entry)) {
    g_free (item);
    return problem;
  }
  /* A file does not tell its language, but only Elixir's modules have such names. */
  if (!self->knows_language && item->entry.type != SV_ITEM_USER &&
      memmem (copy.whole.data, copy.whole.len, SV_ELIXIR_PREFIX, strlen (SV_ELIXIR_PREFIX)) != NULL)
    self->knows_language = self->style.is_elixir = TRUE;
  enqueue (self, item);
  learn (self, item);
  return NULL;
}

static SvText
move_part (SvText part, SvText tuple, const char *copy)
{
  return (SvText){ copy + (part.data - tuple.data), part.len };
}

void
sv_translator_push_report (SvTranslator *self, const SvEtReport *report)
{
  SvText tuple = report->tuple;
  SvQueuedItem *item = make_item (self, tuple.len);
  const char *copy = memcpy (item + 1, tuple.data, tuple.len);

  item->entry = (SvErlangItem){ SV_ITEM_USER,
                                report->detail,
                                SV_CLOCK_WALL,
                                report->ts,
                                .word = move_part (report->label, tuple, copy),
                                .subject = move_part (report->from, tuple, copy),
                                .other = move_part (report->to, tuple, copy),
                                .contents = move_part (report->contents, tuple, copy) };
  item->subject = sv_processes_find (self->processes, report->from);
  item->other = sv_processes_find (self->processes, report->to);
  item->cause = NULL;
  self->has_fine_reports |= report->detail > ACTIVITY_DETAIL;
  /* The limit of the queue then bounds these texts too. */
  if (report->printed.len <= item->size) {
    item->printed_size = report->printed.len;
    sv_text_append (self->printed_contents, report->printed);
  }
  enqueue (self, item);
}

gboolean
sv_translator_pass_report (SvTranslator *self, const SvEtReport *report, SvEvent *event)
{
  self->has_fine_reports |= report->detail > ACTIVITY_DETAIL;
  return self->queue_start == self->queue->len && sv_event_maker_pass_report (self->maker, report, event);
}

const SvOpening *
sv_translator_get_opening (const SvTranslator *self)
{
  static const SvOpening opening = { ACTIVITY_DETAIL, "Links, registrations, GC and scheduling are hidden" };

  return self->has_activity && self->has_bookkeeping && !self->has_fine_reports ? &opening : NULL;
}

gboolean
sv_translator_pop (SvTranslator *self, gboolean now, SvEvent *event)
{
  SvQueuedItem *item;
  SvText printed;

  if (self->queue_start == self->queue->len)
    return FALSE;
  item = self->queue->pdata[self->queue_start];
  if (!now && (item->subject != NULL || item->other != NULL) && self->n_queued_bytes <= MAX_QUEUED_BYTES)
    return FALSE;

  if (self->popped != NULL)
    g_free (self->popped);
  self->popped = item;
  self->n_popped++;
  self->n_queued_bytes -= item->size;
  if (++self->queue_start * 2 > self->queue->len && self->queue_start >= MIN_QUEUE_TRIM) {
    g_ptr_array_remove_range (self->queue, 0, self->queue_start);
    g_string_erase (self->printed_contents, 0, (gssize) self->printed_start);
    self->queue_start = 0;
    self->printed_start = 0;
  }
  printed = (SvText){ self->printed_contents->str + self->printed_start, item->printed_size };
  self->printed_start += printed.len;
  sv_event_maker_make (self->maker, item, self->n_popped, printed, self->style, event);
  return TRUE;
}
