#include "sv-labels.h"

#include "sv-message-matcher.h"
#include "sv-term-elixir.h"
#include "sv-term-head.h"

#define MAX_SUMMARY_SIZE 48
#define MAX_TAG_DEPTH 3
#define MAX_TAG_PLACE 4

/* Servers often sign their messages, as in {mnesia_locker,Node,granted}. */
static gboolean
is_signature (const char *atom, const SvProcess *sender)
{
  const char *node = sender != NULL ? sv_node_get_name (sender->node) : NULL;

  return g_str_equal (atom, node != NULL ? node : "nonode@nohost") ||
         (sender != NULL && sender->registration != NULL && g_str_equal (atom, sender->registration->text));
}

static void
append_struct (GString *out, SvText term, SvTermStyle style)
{
  if (sv_term_get_member (term, "__exception__").data != NULL)
    sv_elixir_append_atom (out, sv_term_get_struct (term));
  else
    sv_term_print_styled (out, term, style, MAX_SUMMARY_SIZE);
}

/* Appends the first atom or struct that says what @term is about. */
static gboolean
append_tag (GString *out, SvText term, const SvProcess *sender, SvTermStyle style, guint depth)
{
  SvTermType type = sv_term_get_type (term);
  SvTermIter iter = sv_term_iterate (term);
  gsize start = out->len;
  SvText element;

  if (type == SV_TERM_ATOM && sv_term_append_text (out, term)) {
    if (depth > 0 && is_signature (out->str + start, sender))
      g_string_truncate (out, start);
    else if (style.is_elixir)
      sv_elixir_append_atom (g_string_truncate (out, start), term);
  }
  if (style.is_elixir && sv_term_get_struct (term).data != NULL)
    append_struct (out, term, style);
  if (type == SV_TERM_TUPLE && depth < MAX_TAG_DEPTH)
    for (guint i = 0; i < MAX_TAG_PLACE && sv_term_iter_next (&iter, NULL, &element); i++)
      if (append_tag (out, element, sender, style, depth + 1))
        break;
  return out->len > start;
}

static void
append_summary (GString *out, SvText term, const SvProcess *sender, SvTermStyle style)
{
  if (!append_tag (out, term, sender, style, 0))
    sv_term_print_styled (out, term, style, MAX_SUMMARY_SIZE);
}

static void
append_message (GString *out, SvText message, const SvProcess *sender, gboolean is_reply, SvTermStyle style)
{
  const char *verb = is_reply ? "reply" : sv_message_unwrap (message, &message, NULL);
  SvText parts[2];

  if (is_reply && sv_term_split_tuple (message, parts, 2) == 2)
    message = parts[1];
  if (verb != NULL)
    g_string_append_c (g_string_append (out, verb), ' ');
  append_summary (out, message, sender, style);
}

static SvText
get_element (SvText list, gsize index)
{
  SvTermIter iter = sv_term_iterate (list);
  SvText element;

  while (sv_term_iter_next (&iter, NULL, &element))
    if (index-- == 0)
      return element;
  return (SvText){ 0 };
}

/* Appends a space and what @term says about where a process starts or stands, if it says anything. */
static void
append_place (GString *out, SvText term, SvTermStyle style)
{
  SvText mfa[3];
  gint64 arity;

  if (sv_term_split_tuple (term, mfa, 3) != 3) {
    if (sv_term_get_type (term) == SV_TERM_ATOM) /* a port's driver */
      sv_term_append_text (g_string_append_c (out, ' '), term);
    return;
  }
  if (sv_term_is_atom (mfa[0], "proc_lib") && sv_term_count (mfa[2]) == 5)
    for (gsize i = 0; i < 3; i++)
      mfa[i] = get_element (mfa[2], 2 + i);
  if (!sv_term_get_int (mfa[2], &arity))
    arity = (gint64) sv_term_count (mfa[2]);

  /* A behaviour's arguments end in its module, that module's own argument, and options. */
  if (sv_term_is_atom (mfa[0], "gen") && sv_term_is_atom (mfa[1], "init_it") && sv_term_count (mfa[2]) >= 6)
    append_summary (g_string_append_c (out, ' '), get_element (mfa[2], arity - 3), NULL, style);
  else if (!(sv_term_is_atom (mfa[0], "erlang") && sv_term_is_atom (mfa[1], "apply")) &&
           !sv_term_is_atom (mfa[0], "proc_lib"))
    sv_term_append_function (g_string_append_c (out, ' '), mfa[0], mfa[1], arity, style);
}

static void
append_fun_place (GString *out, SvText module, SvTermStyle style)
{
  sv_term_append_name (g_string_append (out, style.is_elixir ? "fn in " : "fun in "), module, style,
                       SV_MAX_LABEL_SIZE);
}

/* proc_lib's arguments end in the fun, and those of apply begin with it. */
static gboolean
append_fun_module (GString *out, SvText arguments, SvTermStyle style)
{
  SvTermIter iter = sv_term_iterate (arguments);
  SvText module;
  SvTermHead head;

  for (SvText argument; sv_term_iter_next (&iter, NULL, &argument);) {
    if (!sv_term_read_head (argument, &head) || head.type != SV_TERM_FUN ||
        sv_term_take_run (head.next, argument.data + argument.len, &module, 1) == NULL)
      continue;
    if (head.tag == SV_TAG_EXPORT)
      sv_term_print_styled (out, argument, style, SV_MAX_LABEL_SIZE);
    else
      append_fun_place (out, module, style);
    return TRUE;
  }
  return FALSE;
}

SvTitleRank
sv_label_append_told_start (GString *out, SvText start, SvTermStyle style)
{
  SvText parts[3];
  gint64 arity;

  if (sv_term_split_tuple (start, parts, 3) != 3 || !sv_term_get_int (parts[2], &arity)) {
    sv_term_append_name (out, start, style, SV_MAX_LABEL_SIZE);
  } else if (sv_text_has_prefix (sv_term_get_atom (parts[1]), "-")) {
    append_fun_place (out, parts[0], style);
    return SV_TITLE_FUN;
  } else {
    sv_term_append_function (out, parts[0], parts[1], arity, style);
  }
  return SV_TITLE_TOLD_START;
}

SvTitleRank
sv_label_append_start (GString *out, SvText mfa, SvTermStyle style)
{
  gsize start = out->len;
  SvText parts[3];

  append_place (out, mfa, style);
  if (out->len > start) {
    g_string_erase (out, (gssize) start, 1);
    return SV_TITLE_INITIAL_CALL;
  }
  return sv_term_split_tuple (mfa, parts, 3) == 3 && append_fun_module (out, parts[2], style) ? SV_TITLE_FUN
                                                                                              : SV_TITLE_NONE;
}

void
sv_label_append_first_call (GString *out, const SvErlangItem *entry, SvTermStyle style)
{
  SvText function = sv_term_get_atom (entry->function);

  /* A behaviour goes by its module, whichever callback comes first. */
  if (sv_text_is (function, "init") || sv_text_has_prefix (function, "handle_"))
    sv_term_append_name (out, entry->module, style, SV_MAX_LABEL_SIZE);
  else
    sv_term_append_function (out, entry->module, entry->function, entry->arity, style);
}

void
sv_label_append (GString *out, const SvErlangItem *entry, const SvProcess *sender, gboolean is_reply,
                 SvTermStyle style)
{
  switch (entry->type) {
  case SV_ITEM_SEND:
  case SV_ITEM_RECEIVE:
    append_message (out, entry->contents, sender, is_reply, style);
    break;
  case SV_ITEM_LOST_SEND:
    append_message (out, entry->contents, sender, is_reply, style);
    g_string_append (out, " (no such process)");
    break;
  case SV_ITEM_CALL:
  case SV_ITEM_RETURN:
  case SV_ITEM_EXCEPTION:
    sv_term_append_function (out, entry->module, entry->function, entry->arity, style);
    break;
  case SV_ITEM_SPAWN:
  case SV_ITEM_SPAWNED:
  case SV_ITEM_PLACE:
    sv_term_append_name (out, entry->word, style, SV_MAX_LABEL_SIZE);
    append_place (out, entry->contents, style);
    break;
  case SV_ITEM_EXIT:
  case SV_ITEM_REGISTER:
    sv_term_append_name (out, entry->word, style, SV_MAX_LABEL_SIZE);
    append_summary (g_string_append_c (out, ' '), entry->contents, NULL, style);
    break;
  case SV_ITEM_DROP:
    g_string_append (out, "drop");
    break;
  default:
    if (entry->serial.data != NULL)
      append_summary (out, entry->contents, NULL, style);
    else
      sv_term_append_name (out, entry->word, style, SV_MAX_LABEL_SIZE);
  }
}
