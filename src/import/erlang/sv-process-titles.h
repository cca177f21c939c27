/* Gives the lane of a process a title, from the best that the trace has told of it so far. */
#pragma once

#include "sv-erlang-item.h"
#include "sv-processes.h"
#include "sv-reader.h"
#include "sv-term-style.h"

typedef struct _SvProcessTitles SvProcessTitles;

SvProcessTitles *sv_process_titles_new (const SvReaderContext *context, SvProcesses *processes);
void sv_process_titles_free (SvProcessTitles *self);

/* For a registered name that may have come after the lane's was decided. */
void sv_process_titles_learn_registration (SvProcessTitles *self, SvProcess *process);
/* Takes what a live node tells of a process. @kind is one of the atoms start, name and label. */
void sv_process_titles_learn_fact (SvProcessTitles *self, SvProcess *process, SvText kind, SvText term,
                                   SvTermStyle style);
/* Call it once the lanes of an entry are decided. Either process may be NULL. */
void sv_process_titles_learn_entry (SvProcessTitles *self, const SvErlangItem *entry, SvProcess *subject,
                                    SvProcess *other, SvTermStyle style);
