#include "sv-event-maker.h"

#include "sv-call-stacks.h"
#include "sv-json.h"
#include "sv-labels.h"
#include "sv-record-definitions.h"

/* Half of what a record may hold. The term itself is always kept whole. */
#define MAX_PRINTED_SIZE ((gsize) 8 * 1024 * 1024)
#define MAX_ADDITION_SIZE 4096
/* A child's own report of its start adds nothing to its parent's, so it goes with getting_linked. */
#define REPEATED_SPAWN_DETAIL 65

typedef enum {
  TEXT_FROM,
  TEXT_TO,
  TEXT_LABEL,
  TEXT_ID,
  TEXT_PARENT,
  TEXT_TAG,
  TEXT_CONTENTS,
  TEXT_EXTRAS,
  TEXT_RECORDS,
  TEXT_SCRATCH,
  N_TEXTS
} Text;

struct _SvEventMaker {
  const SvReaderContext *context;
  SvProcesses *processes;
  SvProcessTitles *titles;
  SvCallStacks *stacks;
  SvRecordDefinitions *records;
  gint64 last_ts;
  GString *texts[N_TEXTS];

  /* Of the item at hand. */
  guint64 number;
  SvTermStyle style;
};

SvEventMaker *
sv_event_maker_new (const SvReaderContext *context, SvProcesses *processes, SvProcessTitles *titles)
{
  SvEventMaker self = { context,   processes, titles, sv_call_stacks_new (), sv_record_definitions_new (),
                        G_MININT64 };

  for (Text text = 0; text < N_TEXTS; text++)
    self.texts[text] = g_string_new (NULL);
  return g_memdup2 (&self, sizeof self);
}

void
sv_event_maker_free (SvEventMaker *self)
{
  for (Text text = 0; text < N_TEXTS; text++)
    g_string_free (self->texts[text], TRUE);
  sv_record_definitions_free (self->records);
  sv_call_stacks_free (self->stacks);
  g_free (self);
}

void
sv_event_maker_add_records (SvEventMaker *self, SvText module, SvText records)
{
  sv_record_definitions_add (self->records, module, records);
}

SV_ALWAYS_INLINE GString *
begin (SvEventMaker *self, Text text)
{
  GString *string = self->texts[text];

  string->len = 0;
  string->str[0] = '\0';
  return string;
}

static SvText
get (const GString *string)
{
  return (SvText){ string->str, string->len };
}

/* Returns the extras, ready for another member. */
SV_ALWAYS_INLINE GString *
begin_extra (SvEventMaker *self)
{
  GString *extras = self->texts[TEXT_EXTRAS];

  if (extras->len > 0)
    sv_text_append (extras, sv_text (","));
  return extras;
}

static void
add_extra (SvEventMaker *self, const char *key, SvText value)
{
  GString *extras = g_string_append_c (begin_extra (self), '"');

  sv_json_append_string (g_string_append (g_string_append (extras, key), "\":"), value);
}

static SvText
print (SvEventMaker *self, SvText term, gsize max_bytes)
{
  sv_term_print_styled (begin (self, TEXT_SCRATCH), term, self->style, max_bytes);
  return get (self->texts[TEXT_SCRATCH]);
}

SV_ALWAYS_INLINE SvText
spell (SvEventMaker *self, Text text, SvText term, gsize max_bytes)
{
  SvText name = sv_term_get_ascii_atom (term);

  if (name.data != NULL && !self->style.is_elixir)
    return name;
  sv_term_append_name (begin (self, text), term, self->style, max_bytes);
  return get (self->texts[text]);
}

/* The lane of an entry's subject or of its other party, as the end of the arrow that @end names. */
SV_ALWAYS_INLINE SvText
find_lane (SvEventMaker *self, const SvQueuedItem *item, gboolean is_other, Text end)
{
  SvProcess *process = is_other ? item->other : item->subject;
  const SvRegistration *name = is_other ? item->addressee : NULL;
  SvText member;

  if (process == NULL && name == NULL)
    return spell (self, end, is_other ? item->entry.other : item->entry.subject, SV_MAX_ACTOR_NAME);
  if (process == NULL)
    process = name->held_input;
  member = sv_node_get_json_member (process != NULL ? process->node : name->node, end == TEXT_TO);
  if (member.len > 0)
    sv_text_append (begin_extra (self), member);
  if (process != NULL)
    return sv_process_get_lane (process);
  sv_registration_append_lane (name, begin (self, end));
  return get (self->texts[end]);
}

static void
set_ends (SvEventMaker *self, const SvQueuedItem *item, SvEvent *event)
{
  const SvErlangItem *entry = &item->entry;
  gboolean is_inward = entry->type == SV_ITEM_RECEIVE || entry->type == SV_ITEM_SPAWNED;
  gboolean has_other = is_inward ? item->other != NULL : entry->other.data != NULL;

  if (entry->type == SV_ITEM_SPAWNED && item->subject != NULL && item->subject->has_spawn) {
    event->kind = SV_KIND_MESSAGE;
    event->detail = REPEATED_SPAWN_DETAIL;
    has_other = FALSE;
  }
  event->from = find_lane (self, item, has_other && is_inward, TEXT_FROM);
  event->to = find_lane (self, item, has_other && !is_inward, TEXT_TO);
}

static SvText
spell_number (SvEventMaker *self, Text text, guint64 number)
{
  sv_append_int (begin (self, text), (gint64) number);
  return get (self->texts[text]);
}

/* A dump's calls and returns are left to the store, which pairs them by the same rule as erlang_doctor. */
static void
place_in_stack (SvEventMaker *self, const SvQueuedItem *item, SvEvent *event)
{
  const SvErlangItem *entry = &item->entry;
  const SvProcess *process =
      entry->type == SV_ITEM_USER ? sv_processes_find (self->processes, entry->reporter) : item->subject;
  guint64 call;

  if (process == NULL)
    return;
  if (entry->type == SV_ITEM_CALL || sv_kind_ends_call (event->kind)) {
    event->thread = sv_text (process->pid);
    add_extra (self, "module",
               self->style.is_elixir ? print (self, entry->module, MAX_ADDITION_SIZE)
                                     : spell (self, TEXT_SCRATCH, entry->module, MAX_ADDITION_SIZE));
  }
  if (entry->is_from_dump)
    return;
  if (sv_kind_ends_call (event->kind)) {
    if (sv_call_stacks_pop (self->stacks, process, entry, &call))
      event->id = spell_number (self, TEXT_ID, call);
    return;
  }
  if (sv_call_stacks_peek (self->stacks, process, &call) || (entry->type == SV_ITEM_USER && call != 0))
    event->parent = spell_number (self, TEXT_PARENT, call);
  if (event->kind == SV_KIND_CALL) {
    event->id = spell_number (self, TEXT_ID, self->number);
    sv_call_stacks_push (self->stacks, process, entry, self->number);
  } else if (event->kind == SV_KIND_EXIT) {
    sv_call_stacks_forget (self->stacks, process);
  }
}

static void
identify_message (SvEventMaker *self, const SvQueuedItem *item, SvEvent *event)
{
  const SvErlangItem *entry = &item->entry;

  if (entry->serial.data != NULL) {
    GString *id = begin (self, TEXT_ID);

    sv_text_append (id, event->from);
    sv_term_print (id, entry->serial, MAX_ADDITION_SIZE);
    event->id = get (id);
  } else if (event->kind == SV_KIND_SEND || item->send != 0) {
    event->id = spell_number (self, TEXT_ID, event->kind == SV_KIND_SEND ? self->number : item->send);
  }
}

/* The pid makes the id, so that another node's events can name it too. */
static SvText
name_exit (SvEventMaker *self, Text text, const SvProcess *process)
{
  const char *node = sv_node_get_name (process->node);

  g_string_append_printf (begin (self, text), "exit %s%s%s", process->pid, node != NULL ? "@" : "",
                          node != NULL ? node : "");
  return get (self->texts[text]);
}

static void
describe_contents (SvEventMaker *self, const SvErlangItem *entry, SvEvent *event)
{
  GString *records = begin (self, TEXT_RECORDS);
  SvTermStyle style = self->style;

  sv_record_definitions_append_used (self->records, records, entry->contents, entry->module);
  if (records->len > 0) {
    g_string_append_printf (begin_extra (self), "\"" SV_RECORDS_KEY "\":%s", records->str);
    style.records = get (records);
  }
  if (style.is_elixir)
    add_extra (self, SV_LANGUAGE_KEY, sv_text ("elixir"));
  /* A node sends a probe as a report, with its arguments. */
  if (entry->type == SV_ITEM_CALL ||
      (entry->type == SV_ITEM_USER && sv_term_is_atom (entry->module, "dyntrace")))
    style.shape = SV_SHAPE_ARGUMENTS;
  else if (entry->type == SV_ITEM_SPAWN || entry->type == SV_ITEM_SPAWNED)
    style.shape = SV_SHAPE_CALL;
  sv_term_print_styled_json (begin (self, TEXT_CONTENTS), entry->contents, style, MAX_PRINTED_SIZE);
  event->contents = get (self->texts[TEXT_CONTENTS]);
  event->term = entry->contents;
}

static void
describe_loss (SvEventMaker *self, const SvErlangItem *entry, SvEvent *event)
{
  GString *contents = g_string_append (begin (self, TEXT_CONTENTS), "{\"count\":");

  sv_term_print (contents, entry->contents, G_MAXSIZE);
  event->contents = get (g_string_append (contents, ",\"reason\":\"the trace port's queue was full\"}"));
  event->from = event->to = sv_text (self->context->source_name);
}

static void
describe (SvEventMaker *self, const SvQueuedItem *item, SvEvent *event)
{
  static const char *const addition_keys[] = { "message", "scheduler" };
  const SvErlangItem *entry = &item->entry;

  set_ends (self, item, event);
  sv_process_titles_learn_entry (self->titles, entry, item->subject, item->other, self->style);
  place_in_stack (self, item, event);
  if (event->kind == SV_KIND_SEND || event->kind == SV_KIND_RECEIVE)
    identify_message (self, item, event);
  if (entry->seq_label.data != NULL)
    event->tag = spell (self, TEXT_TAG, entry->seq_label, MAX_ADDITION_SIZE);
  for (gsize i = 0; i < G_N_ELEMENTS (addition_keys); i++)
    if (entry->additions[i].data != NULL)
      add_extra (self, addition_keys[i], print (self, entry->additions[i], MAX_ADDITION_SIZE));
  if (event->kind == SV_KIND_EXIT && item->subject != NULL && item->subject->has_effects)
    event->id = name_exit (self, TEXT_ID, item->subject);
  if (item->cause != NULL)
    event->parent = name_exit (self, TEXT_PARENT, item->cause);
  if (entry->contents.data != NULL)
    describe_contents (self, entry, event);
}

G_GNUC_NO_INLINE static void
translate (SvEventMaker *self, const SvQueuedItem *item, SvEvent *event)
{
  static const SvKind kinds[SV_ITEM_DROP + 1] = {
    [SV_ITEM_SEND] = SV_KIND_SEND,       [SV_ITEM_LOST_SEND] = SV_KIND_SEND,
    [SV_ITEM_RECEIVE] = SV_KIND_RECEIVE, [SV_ITEM_CALL] = SV_KIND_CALL,
    [SV_ITEM_RETURN] = SV_KIND_RETURN,   [SV_ITEM_EXCEPTION] = SV_KIND_EXCEPTION,
    [SV_ITEM_SPAWN] = SV_KIND_SPAWN,     [SV_ITEM_SPAWNED] = SV_KIND_SPAWN,
    [SV_ITEM_EXIT] = SV_KIND_EXIT,       [SV_ITEM_DROP] = SV_KIND_LOSS,
  };
  const SvErlangItem *entry = &item->entry;
  GString *extras = begin (self, TEXT_EXTRAS);

  *event = (SvEvent){ entry->ts, entry->clock, entry->is_bare_call ? SV_KIND_MESSAGE : kinds[entry->type],
                      entry->detail };
  if (entry->clock != SV_CLOCK_NONE) {
    self->last_ts = entry->ts;
  } else if (self->context->transport == SV_TRANSPORT_FILE || self->last_ts != G_MININT64) {
    event->ts = self->last_ts;
  } else {
    event->ts = sv_time_now ();
    event->clock = SV_CLOCK_ARRIVAL;
  }
  if (entry->type == SV_ITEM_USER) {
    event->label = spell (self, TEXT_LABEL, entry->word, SV_MAX_LABEL_SIZE);
  } else {
    GString *label = begin (self, TEXT_LABEL);

    sv_label_append (label, entry, entry->type == SV_ITEM_RECEIVE ? item->other : item->subject,
                     item->is_reply, self->style);
    event->label = get (label);
  }
  if (entry->type == SV_ITEM_DROP)
    describe_loss (self, entry, event);
  else
    describe (self, item, event);
  if (extras->len > 0)
    event->extras = get (extras);
}

/* What translate() would make of a user's event whose contents are printed already. */
SV_ALWAYS_INLINE void
translate_report (SvEventMaker *self, const SvQueuedItem *item, SvText printed, SvEvent *event)
{
  const SvErlangItem *entry = &item->entry;
  GString *extras = begin (self, TEXT_EXTRAS);

  *event = (SvEvent){ entry->ts,     entry->clock,        SV_KIND_MESSAGE,
                      entry->detail, .contents = printed, .term = entry->contents };
  self->last_ts = entry->ts;
  event->label = spell (self, TEXT_LABEL, entry->word, SV_MAX_LABEL_SIZE);
  event->from = find_lane (self, item, FALSE, TEXT_FROM);
  event->to = find_lane (self, item, TRUE, TEXT_TO);
  sv_process_titles_learn_entry (self->titles, entry, item->subject, item->other, self->style);
  if (extras->len > 0)
    event->extras = get (extras);
}

void
sv_event_maker_make (SvEventMaker *self, const SvQueuedItem *item, guint64 number, SvText printed,
                     SvTermStyle style, SvEvent *event)
{
  self->number = number;
  self->style = style;
  /* The language may have come to light while the item waited. */
  if (printed.len > 0 && !style.is_elixir)
    translate_report (self, item, printed, event);
  else
    translate (self, item, event);
}

gboolean
sv_event_maker_pass_report (SvEventMaker *self, const SvEtReport *report, SvEvent *event)
{
  if ((event->from = sv_term_get_ascii_atom (report->from)).len == 0 ||
      (event->to = sv_term_get_ascii_atom (report->to)).len == 0 ||
      (event->label = sv_term_get_ascii_atom (report->label)).len == 0)
    return FALSE;
  event->ts = self->last_ts = report->ts;
  event->clock = SV_CLOCK_WALL;
  event->kind = SV_KIND_MESSAGE;
  event->detail = report->detail;
  event->term = report->contents;
  event->contents = report->printed;
  if (report->printed.len == 0) {
    sv_term_print_json (begin (self, TEXT_CONTENTS), report->contents, MAX_PRINTED_SIZE);
    event->contents = get (self->texts[TEXT_CONTENTS]);
  }
  return TRUE;
}
