#include "sv-strace-events.h"

#include "sv-json.h"
#include "sv-strace-tasks.h"

#define NS_PER_DAY (86400 * SV_NS_PER_SECOND)
/* -r starts at 0, and no clock that counts from 1970 shows so little. */
#define MAX_FIRST_INTERVAL SV_NS_PER_SECOND
/* Times and durations are rounded apart, so a call may seem to return just after the next one starts. */
#define MAX_ROUNDING_NS 1000000
#define MAX_RECORDS_TOLD 64
#define MAX_LABEL_RESULT 12
#define RECORD_START "{\"ts\":"

struct _SvStraceEvents {
  const SvReaderContext *context;
  const char *format;
  SvSource *source;
  SvTasks *tasks;
  SvTask *split;    /* whose line other output has broken off */
  SvTask *spawning; /* the latest to start a clone that has not returned */
  guint64 line_number;

  gint64 ts;
  SvClock clock;
  gboolean has_seconds, are_intervals;
  gint64 midnight;

  /* Of the event that is being made. The members of its objects each come after a comma. */
  GString *label, *contents, *evidence, *bytes;
};

SvStraceEvents *
sv_strace_events_new (const SvReaderContext *context, const char *format)
{
  SvStraceEvents *self = g_new (SvStraceEvents, 1);

  *self = (SvStraceEvents){
    .context = context,
    .format = format,
    .tasks = sv_tasks_new (context->source_name),
    .ts = G_MININT64,
    .label = g_string_new (NULL),
    .contents = g_string_new (NULL),
    .evidence = g_string_new (NULL),
    .bytes = g_string_new (NULL),
  };
  return self;
}

void
sv_strace_events_free (SvStraceEvents *self)
{
  sv_tasks_free (self->tasks);
  g_string_free (self->label, TRUE);
  g_string_free (self->contents, TRUE);
  g_string_free (self->evidence, TRUE);
  g_string_free (self->bytes, TRUE);
  g_free (self);
}

static void
keep_time (SvStraceEvents *self, const SvStraceLine *line)
{
  switch (line->time_form) {
  case SV_STRACE_NO_TIME:
    self->clock = self->context->transport == SV_TRANSPORT_FILE ? SV_CLOCK_NONE : SV_CLOCK_ARRIVAL;
    if (self->clock == SV_CLOCK_ARRIVAL)
      self->ts = sv_time_now ();
    break;
  case SV_STRACE_TIME_OF_DAY:
    /* With neither date nor zone, this cannot be set beside the wall clock. */
    if (self->clock == SV_CLOCK_RELATIVE &&
        sv_time_difference (self->ts, sv_time_add (self->midnight, line->time)) > NS_PER_DAY / 2)
      self->midnight = sv_time_add (self->midnight, NS_PER_DAY);
    self->ts = sv_time_add (self->midnight, line->time);
    self->clock = SV_CLOCK_RELATIVE;
    break;
  case SV_STRACE_SECONDS:
    if (!self->has_seconds)
      self->are_intervals = line->time < MAX_FIRST_INTERVAL;
    self->ts = self->are_intervals && self->has_seconds ? sv_time_add (self->ts, line->time) : line->time;
    self->clock = sv_time_is_plausible_date (self->ts) ? SV_CLOCK_WALL : SV_CLOCK_RELATIVE;
    self->has_seconds = TRUE;
    break;
  }
}

static SvMoment
get_moment (const SvStraceEvents *self, const SvTask *task)
{
  gint64 overlap = sv_time_difference (task->returned_at, self->ts);

  return (SvMoment){ overlap > 0 && overlap < MAX_ROUNDING_NS ? task->returned_at : self->ts, self->clock };
}

static void
report (SvStraceEvents *self, SvDiagnosticKind kind, const char *message)
{
  sv_diagnostics_report (self->context->diagnostics, kind, 1, self->context->name, self->line_number, "%s",
                         message);
}

static void
add_text (SvStraceEvents *self, const char *key, SvText text)
{
  if (text.len == 0)
    return;
  g_string_append (g_string_append (g_string_append (self->contents, ",\""), key), "\":");
  sv_json_append_string (self->contents, text);
}

static SvText
get_text (const GString *string)
{
  return (SvText){ string->len > 0 ? string->str : NULL, string->len };
}

static void
close_object (GString *members)
{
  if (members->len > 0)
    g_string_append_c (members, '}')->str[0] = '{';
}

static void
emit (SvStraceEvents *self, SvKind kind, guint detail, SvMoment moment, SvTask *from, const SvTask *to)
{
  const SvReaderContext *context = self->context;
  const char *refusal;
  SvEvent event;

  if (self->source == NULL)
    self->source = sv_sources_add (context->sources, context->source_name, 0, NULL,
                                   context->transport == SV_TRANSPORT_SOCKET ? NULL : self->format);
  if (from->pid != 0 && !from->is_pid_told) {
    sv_append_int (g_string_append (self->evidence, ",\"" SV_JOIN_PID "\":"), from->pid);
    from->is_pid_told = TRUE;
  }
  close_object (self->contents);
  close_object (self->evidence);
  if (self->evidence->len > 0)
    g_string_prepend (self->evidence, "\"" SV_JOIN_KEY "\":");
  event = (SvEvent){ moment.ts,
                     moment.clock,
                     kind,
                     detail,
                     sv_text (from->name),
                     sv_text (to->name),
                     { self->label->str, self->label->len },
                     sv_text (SV_CAT_SYSCALLS),
                     .contents = get_text (self->contents),
                     .extras = get_text (self->evidence),
                     .bytes = get_text (self->bytes),
                     .source = self->source };
  if ((refusal = context->sink->event (context->sink, &event)) != NULL)
    report (self, SV_DIAGNOSTIC_OVER_LIMIT, refusal);
  g_string_truncate (self->label, 0);
  g_string_truncate (self->contents, 0);
  g_string_truncate (self->evidence, 0);
  g_string_truncate (self->bytes, 0);
}

/* A program that writes its own records names no pid in them, but is seen writing them. */
static void
notice_record (SvStraceEvents *self, SvTask *task)
{
  SvText data = get_text (self->bytes);
  const char *digits, *end;

  if (task->n_records_told == MAX_RECORDS_TOLD || !sv_strace_starts_with (data, RECORD_START))
    return;
  digits = data.data + strlen (RECORD_START);
  digits += *digits == ' ';
  end = digits + strspn (digits, "0123456789");
  if (end == digits || *digits == '0' || *end != ',')
    return;
  sv_text_append (g_string_append (self->evidence, ",\"" SV_JOIN_WRITES "\":"),
                  sv_text_between (digits, end));
  task->n_records_told++;
}

/* What the dynamic loader and the C library open before a program starts. */
static gboolean
is_start_up (SvText arguments)
{
  static const char *const marks[] = { ".so\"", ".so.", ".so>", "\"\\177ELF", "/locale/", "/gconv/" };

  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (memmem (arguments.data, arguments.len, marks[i], strlen (marks[i])) != NULL)
      return TRUE;
  return FALSE;
}

static guint
choose_detail (const SvSyscall *syscall, const SvSocketCall *socket, SvText arguments)
{
  if (syscall->detail == SV_DETAIL_SYSCALL_NETWORK && socket->is_off_network)
    return SV_DETAIL_SYSCALL_FILE;
  if (syscall->detail != SV_DETAIL_SYSCALL_FILE || syscall->role == SV_ROLE_TELL_ADDRESS)
    return syscall->detail;
  if (socket->is_on_network)
    return SV_DETAIL_SYSCALL_NETWORK;
  return syscall->role != SV_ROLE_SEND && is_start_up (arguments) ? SV_DETAIL_SYSCALL_NOISE : syscall->detail;
}

static void
enter (SvStraceEvents *self, SvTask *task, SvText name, SvText arguments)
{
  const SvSyscall *syscall = sv_syscall_find (name);
  SvOpenCall *call = &task->call;

  g_free (call->name);
  *call = (SvOpenCall){ sv_text_dup (name), syscall->role, .moment = get_moment (self, task) };
  sv_sockets_enter (task->sockets, call->role, arguments, &call->socket, self->evidence);
  call->detail = choose_detail (syscall, &call->socket, arguments);
  if (call->role == SV_ROLE_SPAWN) {
    call->makes_thread = sv_strace_find (arguments, "CLONE_THREAD").data != NULL;
    call->shares_descriptors = sv_strace_find (arguments, "CLONE_FILES").data != NULL;
    self->spawning = task;
  } else if (call->role == SV_ROLE_SEND) {
    sv_strace_append_data (arguments, self->bytes);
    notice_record (self, task);
  } else if (call->role == SV_ROLE_EXIT) {
    sv_tasks_retire (self->tasks, task);
  }
  sv_text_append (self->label, name);
  add_text (self, "arguments", arguments);
  emit (self, SV_KIND_CALL, call->detail, call->moment, task, task);
}

static void
inherit (SvTask *child, const SvTask *parent)
{
  if (parent->call.shares_descriptors) {
    SvSockets *shared = sv_sockets_ref (parent->sockets);

    sv_sockets_unref (child->sockets);
    child->sockets = shared;
  } else if (child->is_new) {
    sv_sockets_inherit (child->sockets, parent->sockets);
  }
  child->is_new = FALSE;
}

/* At the time of the call, since the child may run before its parent returns. */
static void
spawn (SvStraceEvents *self, SvTask *parent, gint64 pid)
{
  SvTask *child = sv_tasks_get (self->tasks, pid);

  if (child == NULL || child == parent)
    return;
  inherit (child, parent);
  if (parent->call.makes_thread)
    g_string_append (self->evidence, ",\"" SV_JOIN_THREAD "\":true");
  g_string_append (self->label, parent->call.makes_thread ? "thread " : "process ");
  sv_append_int (self->label, pid);
  emit (self, SV_KIND_SPAWN, SV_DETAIL_SYSCALL_PROCESS, parent->call.moment, parent, child);
}

/* Addresses and the like are left out of labels, so that few labels differ and each is stored once. */
static void
describe_result (SvStraceEvents *self, const SvStraceLine *line)
{
  const char *note = memchr (line->result.data, '<', line->result.len);
  SvText value = note != NULL ? sv_text_between (line->result.data, note) : line->result;
  gboolean is_negative = sv_strace_starts_with (value, "-");
  guint64 magnitude;

  g_string_append (self->label, " = ");
  if (line->error.len > 0)
    sv_text_append (self->label, line->error);
  else if (sv_strace_starts_with (value, "0x") && value.len > 6)
    g_string_append (self->label, "0x" SV_ELLIPSIS);
  else
    sv_text_append_display (self->label, value, MAX_LABEL_RESULT);

  if (sv_text_to_uint ((SvText){ value.data + is_negative, value.len - is_negative }, &magnitude) &&
      (value.data[is_negative] != '0' || value.len == 1))
    sv_text_append (g_string_append (self->contents, ",\"result\":"), value);
  else
    add_text (self, "result", value);
  add_text (self, "refers_to", sv_strace_read_note (line->result));
  add_text (self, "error", line->error);
  add_text (self, "remark", line->remark);
  if (line->duration >= 0)
    sv_append_int (g_string_append (self->contents, ",\"duration_ns\":"), line->duration);
}

static void
leave (SvStraceEvents *self, SvTask *task, const SvStraceLine *line)
{
  SvOpenCall *call = &task->call;
  SvMoment moment = get_moment (self, task);
  gint64 number = sv_strace_read_number (line->result);
  gboolean has_failed = sv_text_is (line->result, "-1");

  /* A whole line has only the time of entry. With its duration, that is the earliest it can have returned. */
  if (line->type == SV_STRACE_CALL && line->duration > 0 && line->n_decimals >= 6)
    moment.ts = task->returned_at = sv_time_add (moment.ts, line->duration);
  if (call->role == SV_ROLE_SPAWN)
    spawn (self, task, number);
  else if (call->role == SV_ROLE_TELL_ID)
    sv_tasks_learn_pid (self->tasks, task, number);
  else if (call->role == SV_ROLE_RECEIVE && !has_failed)
    sv_strace_append_data (line->arguments, self->bytes);
  sv_sockets_leave (task->sockets, &call->socket, line->arguments, line->result, self->evidence);

  g_string_append (self->label, call->name);
  describe_result (self, line);
  if (line->type != SV_STRACE_CALL)
    add_text (self, "arguments", line->arguments);
  emit (self, has_failed ? SV_KIND_EXCEPTION : SV_KIND_RETURN, call->detail, moment, task, task);
  g_clear_pointer (&call->name, g_free);
  if (task == self->spawning)
    self->spawning = NULL;
}

static void
add_call (SvStraceEvents *self, SvTask *task, const SvStraceLine *line)
{
  if (line->type == SV_STRACE_CALL) {
    enter (self, task, line->name, line->arguments);
  } else if (line->type == SV_STRACE_RESUMED &&
             (task->call.name == NULL || !sv_text_is (line->name, task->call.name))) {
    report (self, SV_DIAGNOSTIC_INCOMPLETE_ENTRY, "a call is resumed whose start is not in the trace");
    g_string_append (self->contents, ",\"start\":\"unknown\"");
    enter (self, task, line->name, sv_text (""));
  }
  self->split = line->ending == SV_STRACE_SPLIT ? task : NULL;
  if (line->ending == SV_STRACE_RETURNED)
    leave (self, task, line);
}

static void
add_signal (SvStraceEvents *self, SvTask *task, const SvStraceLine *line)
{
  SvTask *sender =
      sv_tasks_find (self->tasks, sv_strace_read_number (sv_strace_find (line->arguments, "si_pid=")));

  /* The kernel sends SIGCHLD, in the name of a child that may be no more. */
  if (sender == NULL || sv_text_is (line->name, "SIGCHLD"))
    sender = task;
  sv_text_append (self->label, line->name);
  add_text (self, "signal", line->arguments.len > 0 ? line->arguments : line->name);
  emit (self, SV_KIND_MESSAGE, SV_DETAIL_SYSCALL_PROCESS, get_moment (self, task), sender, task);
}

static void
add_exit (SvStraceEvents *self, SvTask *task, const SvStraceLine *line)
{
  /* A thread that runs execve takes over the pid of its process, which so lives on. */
  gboolean lives_on = sv_strace_starts_with (line->name, "superseded");

  sv_text_append (self->label, line->name);
  emit (self, lives_on ? SV_KIND_MESSAGE : SV_KIND_EXIT, SV_DETAIL_SYSCALL_PROCESS, get_moment (self, task),
        task, task);
  if (lives_on)
    return;
  if (task == self->split)
    self->split = NULL;
  if (task == self->spawning)
    self->spawning = NULL;
  sv_tasks_remove (self->tasks, task);
}

static gboolean
is_event (const SvStraceEvents *self, const SvStraceLine *line)
{
  if (line->type == SV_STRACE_REMAINDER)
    return self->split != NULL;
  /* On standard error, the program's own output may look like the start of a call. */
  if (line->type == SV_STRACE_CALL && line->ending == SV_STRACE_SPLIT)
    return sv_syscall_find (line->name)->is_known;
  return line->type == SV_STRACE_CALL || line->type == SV_STRACE_RESUMED || line->type == SV_STRACE_SIGNAL ||
         line->type == SV_STRACE_EXIT;
}

gboolean
sv_strace_events_add (SvStraceEvents *self, const SvStraceLine *line, guint64 line_number)
{
  SvTask *task = self->split;

  if (!is_event (self, line))
    return FALSE;
  self->line_number = line_number;
  if (line->type != SV_STRACE_REMAINDER) {
    keep_time (self, line);
    task = sv_tasks_get_for_line (self->tasks, line);
  }
  if (task == NULL) {
    report (self, SV_DIAGNOSTIC_OVER_LIMIT, "there are already 1,000,000 processes and threads");
    return TRUE;
  }
  /* A child may get far before the clone that made it returns. Only its copy of the sockets is guessed. */
  if (task->is_new && self->spawning != NULL && self->spawning != task)
    sv_sockets_inherit (task->sockets, self->spawning->sockets);
  task->is_new = FALSE;

  if (line->type == SV_STRACE_SIGNAL)
    add_signal (self, task, line);
  else if (line->type == SV_STRACE_EXIT)
    add_exit (self, task, line);
  else
    add_call (self, task, line);
  return TRUE;
}
