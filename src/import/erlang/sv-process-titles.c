#include "sv-process-titles.h"

#include "sv-labels.h"

struct _SvProcessTitles {
  const SvReaderContext *context;
  SvProcesses *processes;
  GString *title;
};

SvProcessTitles *
sv_process_titles_new (const SvReaderContext *context, SvProcesses *processes)
{
  SvProcessTitles self = { context, processes, g_string_new (NULL) };

  return g_memdup2 (&self, sizeof self);
}

void
sv_process_titles_free (SvProcessTitles *self)
{
  g_string_free (self->title, TRUE);
  g_free (self);
}

/* A lane that has a registered name needs no title. */
static void
give_title (SvProcessTitles *self, SvProcess *process, SvTitleRank rank, SvText title)
{
  SvText lane = sv_process_get_lane (process);

  if (rank < process->title_rank || rank == SV_TITLE_NONE)
    return;
  process->title_rank = rank;
  if (rank > SV_TITLE_REGISTERED || sv_text_has_prefix (lane, process->pid) ||
      (rank == SV_TITLE_REGISTERED && sv_node_get_mention (process->node) == SV_NODE_IN_LANES_ONLY)) {
    process->has_title = TRUE;
    sv_reader_set_title (self->context, lane, title);
  }
}

static inline void
title_as_told (SvProcessTitles *self, SvProcess *process)
{
  if (process != NULL && process->told_title != NULL && process->lane != NULL) {
    give_title (self, process, process->title_rank, sv_text (process->told_title));
    g_clear_pointer (&process->told_title, g_free);
  }
}

static void
add_node_to_title (gpointer data, gpointer titles)
{
  SvProcessTitles *self = titles;
  SvProcess *process = data;
  g_autofree char *title = NULL;

  if (process->has_title)
    return;
  title = g_strdup_printf ("%s@%s", process->lane, sv_node_get_name (process->node));
  process->has_title = TRUE;
  sv_reader_set_title (self->context, sv_text (process->lane), sv_text (title));
}

static inline void
title_by_node (SvProcessTitles *self, SvProcess *process)
{
  if (process != NULL && sv_node_get_mention (process->node) == SV_NODE_IN_TITLES && process->lane != NULL)
    add_node_to_title (process, self);
}

static inline void
title_by_registration (SvProcessTitles *self, SvProcess *process)
{
  if (process != NULL && process->title_rank < SV_TITLE_REGISTERED && process->registration != NULL &&
      process->lane != NULL) {
    g_clear_pointer (&process->told_title, g_free);
    give_title (self, process, SV_TITLE_REGISTERED, sv_text (process->registration->text));
  }
}

void
sv_process_titles_learn_registration (SvProcessTitles *self, SvProcess *process)
{
  title_by_registration (self, process);
}

/* The title waits until the lane is decided, which a name that is yet to come may change. */
void
sv_process_titles_learn_fact (SvProcessTitles *self, SvProcess *process, SvText kind, SvText term,
                              SvTermStyle style)
{
  GString *title = g_string_truncate (self->title, 0);
  SvTitleRank rank = sv_term_is_atom (kind, "label") ? SV_TITLE_TOLD_LABEL : SV_TITLE_TOLD_NAME;

  if (sv_term_is_atom (kind, "start"))
    rank = sv_label_append_told_start (title, term, style);
  else
    sv_term_append_name (title, term, style, SV_MAX_LABEL_SIZE);
  if (rank < process->title_rank)
    return;
  process->title_rank = rank;
  g_free (process->told_title);
  process->told_title = g_strdup (title->str);
  title_as_told (self, process);
}

void
sv_process_titles_learn_entry (SvProcessTitles *self, const SvErlangItem *entry, SvProcess *subject,
                               SvProcess *other, SvTermStyle style)
{
  SvProcess *child = entry->type == SV_ITEM_SPAWN ? other : entry->type == SV_ITEM_SPAWNED ? subject : NULL;
  GString *title = self->title;

  title_by_registration (self, subject);
  title_by_registration (self, other);
  title_as_told (self, subject);
  title_as_told (self, other);
  if (child != NULL && child->title_rank < SV_TITLE_INITIAL_CALL) {
    SvTitleRank rank = sv_label_append_start (g_string_truncate (title, 0), entry->contents, style);

    give_title (self, child, rank, (SvText){ title->str, title->len });
  } else if (entry->type == SV_ITEM_CALL && subject != NULL && subject->title_rank < SV_TITLE_FIRST_CALL) {
    sv_label_append_first_call (g_string_truncate (title, 0), entry, style);
    give_title (self, subject, SV_TITLE_FIRST_CALL, (SvText){ title->str, title->len });
  }
  title_by_node (self, subject);
  title_by_node (self, other);
  sv_processes_reveal_others (self->processes, add_node_to_title, self);
}
