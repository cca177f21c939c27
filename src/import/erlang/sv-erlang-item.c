#include "sv-erlang-item.h"

#include "sv-time.h"

#define MAX_FIELDS SV_TERM_MAX_SPLIT
#define UNKNOWN_KIND_DETAIL 95
#define DROP_DETAIL 20
#define WRONG_SHAPE "the trace message lacks a part"

typedef struct {
  const char *name;
  SvErlangItemType type;
  guint detail; /* et's, where it has one */
  /* What follows the kind in a trace message: c is the contents, o the other process, f a function. */
  const char *fields;
} Kind;

static const Kind kinds[] = {
  { "call", SV_ITEM_CALL, 45, "f" },
  { "return_from", SV_ITEM_RETURN, 52, "fc" },
  { "send", SV_ITEM_SEND, 40, "co" },
  { "receive", SV_ITEM_RECEIVE, 35, "c" },
  { "exception_from", SV_ITEM_EXCEPTION, 54, "fc" },
  { "return_to", SV_ITEM_PLACE, 50, "c" },
  { "in", SV_ITEM_PLACE, 90, "c" },
  { "out", SV_ITEM_PLACE, 95, "c" },
  { "send_to_non_existing_process", SV_ITEM_LOST_SEND, 40, "co" },
  { "spawn", SV_ITEM_SPAWN, 25, "oc" },
  { "spawned", SV_ITEM_SPAWNED, 25, "oc" },
  { "open", SV_ITEM_SPAWNED, 25, "oc" },
  { "exit", SV_ITEM_EXIT, 30, "c" },
  { "closed", SV_ITEM_EXIT, 30, "c" },
  { "link", SV_ITEM_LINK, 55, "o" },
  { "unlink", SV_ITEM_LINK, 60, "o" },
  { "getting_linked", SV_ITEM_LINK, 65, "o" },
  { "getting_unlinked", SV_ITEM_LINK, 67, "o" },
  { "register", SV_ITEM_REGISTER, 70, "c" },
  { "unregister", SV_ITEM_REGISTER, 75, "c" },
  { "gc_minor_start", SV_ITEM_ACTION, 80, "c" },
  { "gc_major_start", SV_ITEM_ACTION, 80, "c" },
  { "gc_start", SV_ITEM_ACTION, 80, "c" },
  { "gc_max_heap_size", SV_ITEM_ACTION, 80, "c" },
  { "gc_minor_end", SV_ITEM_ACTION, 85, "c" },
  { "gc_major_end", SV_ITEM_ACTION, 85, "c" },
  { "gc_end", SV_ITEM_ACTION, 85, "c" },
  { "in_exiting", SV_ITEM_PLACE, 90, "c" },
  { "out_exiting", SV_ITEM_PLACE, 95, "c" },
  { "out_exited", SV_ITEM_PLACE, 95, "c" },
};
static const Kind unknown_kind = { NULL, SV_ITEM_ACTION, UNKNOWN_KIND_DETAIL, "c" };

static const Kind *
find_kind (SvText word)
{
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (sv_term_is_atom (word, kinds[i].name))
      return &kinds[i];
  return &unknown_kind;
}

static gboolean
set_time (SvErlangItem *self, gint64 count, gint64 ns_each, SvClock other_clock)
{
  if (__builtin_mul_overflow (count, ns_each, &self->ts))
    return FALSE;
  self->clock = sv_time_is_plausible_date (self->ts) ? SV_CLOCK_WALL : other_clock;
  return TRUE;
}

SV_ALWAYS_INLINE gboolean
read_stamp (SvErlangItem *self, SvText stamp)
{
  gint64 count = 0, parts[3];
  SvText pair[2];

  if (!sv_term_get_ints (stamp, parts, 3))
    return sv_term_get_int (sv_term_split_tuple (stamp, pair, 2) == 2 ? pair[0] : stamp, &count) &&
           set_time (self, count, 1, SV_CLOCK_MONOTONIC);
  for (int i = 0; i < 3; i++)
    if (__builtin_mul_overflow (count, 1000000, &count) || __builtin_add_overflow (count, parts[i], &count))
      return FALSE;
  /* With cpu_timestamp it counts from the node's start. */
  return set_time (self, count, 1000, SV_CLOCK_RELATIVE);
}

static gboolean
read_detail (SvErlangItem *self, SvText term)
{
  gint64 detail;

  if (!sv_term_get_int (term, &detail))
    return FALSE;
  self->detail = CLAMP (detail, 0, SV_MAX_DETAIL);
  return TRUE;
}

/* {Module, Function, Arity} or {Module, Function, Arguments} */
static gboolean
read_function (SvErlangItem *self, SvText term)
{
  SvText parts[3];

  if (sv_term_split_tuple (term, parts, 3) != 3)
    return FALSE;
  self->module = parts[0];
  self->function = parts[1];
  if (sv_term_get_int (parts[2], &self->arity))
    return TRUE;
  self->arity = (gint64) sv_term_count (parts[2]);
  self->contents = parts[2];
  return sv_term_get_type (parts[2]) == SV_TERM_LIST;
}

static void
recognize_user_event (SvErlangItem *self)
{
  SvTermIter iter = sv_term_iterate (self->contents);
  SvText arguments[5];

  if (self->arity != G_N_ELEMENTS (arguments) ||
      !(sv_term_is_atom (self->function, "report_event") || sv_term_is_atom (self->function, "trace_me")))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (arguments); i++)
    if (!sv_term_iter_next (&iter, NULL, &arguments[i]))
      return;
  if (!read_detail (self, arguments[0]))
    return;
  self->type = SV_ITEM_USER;
  self->reporter = self->subject;
  self->subject = arguments[1];
  self->other = arguments[2];
  self->word = arguments[3];
  self->contents = arguments[4];
}

static const char *
read_fields (SvErlangItem *self, const Kind *kind, const SvText *fields, gsize n_fields)
{
  gsize n_own = strlen (kind->fields);

  self->type = kind->type;
  self->detail = kind->detail;
  if (n_fields < n_own && kind != &unknown_kind)
    return WRONG_SHAPE;
  for (gsize i = 0; i < n_fields && i < n_own + G_N_ELEMENTS (self->additions); i++) {
    if (i >= n_own)
      self->additions[i - n_own] = fields[i];
    else if (kind->fields[i] == 'c')
      self->contents = fields[i];
    else if (kind->fields[i] == 'o')
      self->other = fields[i];
    else if (!read_function (self, fields[i]))
      return "the trace message names no function";
  }

  if (self->type == SV_ITEM_RECEIVE &&
      (sv_term_is_process (self->additions[0]) || sv_term_is_atom (self->additions[0], "undefined"))) {
    self->other = self->additions[0];
    self->additions[0] = (SvText){ 0 };
  } else if (self->type == SV_ITEM_CALL && sv_term_is_atom (self->additions[0], "seqview_no_return")) {
    self->is_bare_call = TRUE;
    self->additions[0] = (SvText){ 0 };
  }
  return NULL;
}

static const char *
read_trace (SvErlangItem *self, const SvText *fields, gsize n_fields)
{
  const char *problem;

  if (n_fields < 3)
    return WRONG_SHAPE;
  self->subject = fields[1];
  self->word = fields[2];
  problem = read_fields (self, find_kind (self->word), fields + 3, n_fields - 3);
  if (problem == NULL && self->type == SV_ITEM_CALL)
    recognize_user_event (self);
  return problem;
}

/* @info is {Kind, Serial, From, To, Message}. */
static const char *
read_seq_trace (SvErlangItem *self, SvText label, const SvText info[5])
{
  gboolean is_send = sv_term_is_atom (info[0], "send") || sv_term_is_atom (info[0], "seq_send");
  gboolean is_receive = sv_term_is_atom (info[0], "receive") || sv_term_is_atom (info[0], "seq_receive");

  if (info[4].data == NULL)
    return WRONG_SHAPE;
  self->type = is_send ? SV_ITEM_SEND : is_receive ? SV_ITEM_RECEIVE : SV_ITEM_ACTION;
  self->detail = is_send ? 15 : is_receive ? 10 : 5;
  self->seq_label = label;
  self->word = info[0];
  self->serial = info[1];
  self->subject = info[is_receive ? 3 : 2];
  if (is_send || is_receive)
    self->other = info[is_receive ? 2 : 3];
  self->contents = info[4];
  return NULL;
}

static const char *
read_drop (SvErlangItem *self, SvText count)
{
  gint64 value;

  self->type = SV_ITEM_DROP;
  self->detail = DROP_DETAIL;
  self->contents = count;
  return sv_term_get_int (count, &value) && value >= 0 ? NULL : WRONG_SHAPE;
}

/* et keeps a raw trace message as [{label,_}, {detail_level,_}, {from,_}, {to,_} | the message's fields].
 * Returns whether @user is such a one, as et made it. */
static gboolean
recover_trace (SvErlangItem *self, const SvErlangItem *user)
{
  static const char *const keys[] = { "label", "detail_level", "from", "to" };
  SvTermIter iter = sv_term_iterate (user->contents);
  SvText values[MAX_FIELDS] = { 0 }, fields[MAX_FIELDS], pair[2], element;
  gsize n_values = 0, n_fields = 0;
  const Kind *kind;

  while (n_values < MAX_FIELDS && sv_term_iter_next (&iter, NULL, &element)) {
    if (sv_term_split_tuple (element, pair, 2) != 2 ||
        (n_values < G_N_ELEMENTS (keys) && !sv_term_is_atom (pair[0], keys[n_values])))
      return FALSE;
    values[n_values++] = pair[1];
  }
  if (n_values < G_N_ELEMENTS (keys) || !sv_term_equal (values[0], user->word) ||
      !sv_term_equal (values[2], user->subject) || !sv_term_equal (values[3], user->other))
    return FALSE;

  *self =
      (SvErlangItem){ .clock = user->clock, .ts = user->ts, .word = user->word, .subject = user->subject };
  if (sv_term_is_atom (user->word, "drop"))
    return read_drop (self, values[4]) == NULL;
  if (sv_term_split_tuple (user->word, pair, 2) == 2)
    return read_seq_trace (self, pair[1],
                           (SvText[]){ pair[0], values[4], values[2], values[3], values[5] }) == NULL;
  kind = find_kind (user->word);
  for (gsize next = G_N_ELEMENTS (keys);; n_fields++) {
    if (n_fields < strlen (kind->fields) && kind->fields[n_fields] == 'o')
      fields[n_fields] = user->other;
    else if (next < n_values)
      fields[n_fields] = values[next++];
    else
      break;
  }
  return kind != &unknown_kind && read_fields (self, kind, fields, n_fields) == NULL;
}

static const char *
read_et_event (SvErlangItem *self, const SvText *fields)
{
  SvErlangItem raw;

  if (!read_detail (self, fields[1]))
    self->detail = SV_DEFAULT_DETAIL;
  if (!read_stamp (self, fields[2]))
    read_stamp (self, fields[3]);
  self->subject = fields[4];
  self->other = fields[5];
  self->word = fields[6];
  self->contents = fields[7];
  if (sv_erlang_item_may_be_raw_trace (self->contents) && recover_trace (&raw, self)) {
    raw.detail = self->detail;
    *self = raw;
  }
  return NULL;
}

static const char *
read_dump_record (SvErlangItem *self, const SvText *fields)
{
  static const char *const other_names[][2] = { { "return", "return_from" },
                                                { "exception", "exception_from" },
                                                { "recv", "receive" } };
  const Kind *kind = find_kind (fields[3]);
  SvText info[2];
  gint64 us;

  for (gsize i = 0; i < G_N_ELEMENTS (other_names); i++)
    if (sv_term_is_atom (fields[3], other_names[i][0]))
      for (kind = kinds; !g_str_equal (kind->name, other_names[i][1]);)
        kind++;
  if (!sv_term_get_int (fields[6], &us) || !set_time (self, us, 1000, SV_CLOCK_RELATIVE))
    return "the record's time is not understood";
  if (kind->fields[0] == 'f' && !read_function (self, fields[4]))
    return "the record names no function";
  self->is_from_dump = TRUE;
  self->type = kind->type;
  self->detail = kind->detail;
  self->subject = fields[2];
  self->word = fields[3];
  self->contents = fields[5];
  if (self->type == SV_ITEM_SEND && sv_term_split_tuple (fields[7], info, 2) == 2) {
    self->other = info[0];
    if (sv_term_is_atom (info[1], "false"))
      self->type = SV_ITEM_LOST_SEND;
  }
  return NULL;
}

const char *
sv_erlang_item_parse (SvErlangItem *self, const SvSplitTerm *tuple)
{
  const char *bad_stamp = "the trace message's time stamp is not understood";
  const SvText *fields = tuple->elements;
  SvText inner[MAX_FIELDS], info[5];
  gssize n_fields = tuple->size;

  *self = (SvErlangItem){ .clock = SV_CLOCK_NONE };
  if (n_fields == 3 && sv_term_is_atom (fields[0], "caused")) {
    self->cause = fields[1];
    n_fields = sv_term_split_tuple (fields[2], inner, MAX_FIELDS);
    fields = inner;
  }
  if (n_fields < 2 || n_fields > MAX_FIELDS)
    return "it is no trace message";
  if (n_fields == 8 && sv_term_is_atom (fields[0], "event"))
    return read_et_event (self, fields);
  if (sv_term_is_atom (fields[0], "trace_ts"))
    return read_stamp (self, fields[n_fields - 1]) ? read_trace (self, fields, n_fields - 1) : bad_stamp;
  if (sv_term_is_atom (fields[0], "trace"))
    return read_trace (self, fields, n_fields);
  if (n_fields >= 7 && sv_term_is_atom (fields[0], "tr"))
    return read_dump_record (self, fields);
  if (sv_term_is_atom (fields[0], "drop"))
    return read_drop (self, fields[1]);
  if (!sv_term_is_atom (fields[0], "seq_trace"))
    return "it is no trace message";
  sv_term_split_tuple (fields[2], info, 5);
  return n_fields < 4 || read_stamp (self, fields[3]) ? read_seq_trace (self, fields[1], info) : bad_stamp;
}
