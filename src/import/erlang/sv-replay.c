#include "sv-replay.h"

#include "sv-term.h"

/* A label may come from any file, so it must be proved to hold two atoms and no other code. */
#define ATOM "(?:\\p{Ll}[\\w@]*+|'(?:[^'\\\\\\p{Cc}]|\\\\[btnvfred'\\\\0-7x])*+')"
#define FUNCTION_PATTERN "\\A(" ATOM ":" ATOM ")/([0-9]+)\\z"

gboolean
sv_replay_is_possible (const SvEvent *event)
{
  return event->kind == SV_KIND_CALL && sv_term_get_type (event->term) == SV_TERM_LIST;
}

/* The "Module:Function" of a label that has @arity, or NULL. */
static char *
find_function (SvText label, gsize arity)
{
  g_autoptr (GRegex) pattern = g_regex_new (FUNCTION_PATTERN, 0, 0, NULL);
  g_autofree char *text = sv_text_dup (label), *digits = NULL;
  g_autoptr (GMatchInfo) match = NULL;
  guint64 stated;

  if (!g_utf8_validate (text, -1, NULL) || !g_regex_match (pattern, text, 0, &match))
    return NULL;
  digits = g_match_info_fetch (match, 2);
  return sv_text_to_uint (sv_text (digits), &stated) && stated == arity ? g_match_info_fetch (match, 1)
                                                                        : NULL;
}

const char *
sv_replay_append (GString *out, const SvEvent *event)
{
  SvTermIter iter = sv_term_iterate (event->term);
  g_autofree char *function = NULL;
  const char *separator = "", *problem;

  if (event->kind != SV_KIND_CALL)
    return "it is no call";
  if (!sv_replay_is_possible (event))
    return "its arguments were not recorded as Erlang terms";
  if ((problem = sv_term_check (event->term)) != NULL)
    return problem;
  if ((function = find_function (event->label, sv_term_count (event->term))) == NULL)
    return "its label is no Module:Function/Arity that fits its arguments";

  g_string_append_c (g_string_append (out, function), '(');
  for (SvText argument; sv_term_iter_next (&iter, NULL, &argument); separator = ", ")
    sv_term_append_source (g_string_append (out, separator), argument);
  g_string_append_c (out, ')');
  return NULL;
}
