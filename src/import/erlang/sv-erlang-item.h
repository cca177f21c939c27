/* One thing that Erlang recorded, taken out of the tuple that its tool puts it in. */
#pragma once

#include "sv-event.h"
#include "sv-term.h"

/* No shorter term prints as more than SV_MAX_ACTOR_NAME. */
#define SV_SAFE_ACTOR_SIZE 512

typedef enum {
  SV_ITEM_USER, /* from report_event/5 */
  SV_ITEM_SEND,
  SV_ITEM_LOST_SEND, /* to a process that does not exist */
  SV_ITEM_RECEIVE,
  SV_ITEM_CALL,
  SV_ITEM_RETURN,
  SV_ITEM_EXCEPTION,
  SV_ITEM_SPAWN,
  SV_ITEM_SPAWNED, /* the same, as the child saw it */
  SV_ITEM_EXIT,
  SV_ITEM_REGISTER,
  SV_ITEM_LINK,   /* anything else between two processes */
  SV_ITEM_PLACE,  /* where a process is in its code */
  SV_ITEM_ACTION, /* anything else of one process */
  SV_ITEM_DROP,
} SvErlangItemType;

/* Each SvText is a part of the tuple, or absent. */
typedef struct {
  SvErlangItemType type;
  guint detail;
  SvClock clock; /* SV_CLOCK_NONE without a stamp */
  gint64 ts;
  SvText word;     /* an atom that says what happened, or a user event's label */
  SvText subject;  /* the process, or a user event's first actor */
  SvText other;    /* a destination, a sender, a child, a parent, or a user event's second actor */
  SvText contents; /* the message, the arguments, the result, the reason, or the number that was dropped */
  SvText module, function;
  gint64 arity;
  SvText reporter;          /* the process that reported a user event */
  SvText additions[2];      /* what a match specification and the flag scheduler_id add */
  SvText seq_label, serial; /* of seq_trace */
  SvText cause;             /* the process whose exit caused it */
  gboolean is_from_dump;
  gboolean is_bare_call; /* its return is not traced */
} SvErlangItem;

/* Takes the tuples that sv-translator.h lists. Returns NULL, or why this is none of them. */
const char *sv_erlang_item_parse (SvErlangItem *self, const SvSplitTerm *tuple);

/* Whether the contents of an et event start with "[{label,". */
SV_ALWAYS_INLINE gboolean
sv_erlang_item_may_be_raw_trace (SvText contents)
{
  const gsize heads_size = 5 + 2;

  return contents.len > heads_size && contents.data[0] == SV_TAG_LIST &&
         sv_term_is_atom ((SvText){ contents.data + heads_size, contents.len - heads_size }, "label");
}
