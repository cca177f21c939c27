/* Turns what Erlang's tracing tools record into events: a lane for each process, labels, detail levels, and
 * ids that pair sends with receives and calls with returns.
 *
 * Tuples pass through a queue, because a later one may tell what an earlier one lacks, such as a process's
 * name or who stands behind an alias. A lane keeps the name that it has when its first event leaves. */
#pragma once

#include "sv-et-shortcut.h"
#include "sv-reader.h"
#include "sv-term.h"

typedef struct _SvTranslator SvTranslator;

/* The translators of one collector agree on the lanes of the nodes that have a name. */
SvTranslator *sv_translator_new (const SvReaderContext *context);
void sv_translator_free (SvTranslator *self);

/* For a live node: what to call nonode@nohost, so that several such nodes are told apart. Call it first, if
 * at all. Other nodes are named in their pids. */
void sv_translator_name_node (SvTranslator *self, const char *name);
/* Both are terms: a pid or a port, and an atom or anything else that names it, such as {global,Name}. */
void sv_translator_name_process (SvTranslator *self, SvText process, SvText name);
/* Takes what a live node tells besides its events; see docs/reference/connections.md. Returns NULL, or a
 * static reason why it cannot. */
const char *sv_translator_learn_fact (SvTranslator *self, SvText fact);

/* Copies a term from sv_term_unpack_split(), which is one of
 *
 *   {trace, Pid, Kind, ...}  {trace_ts, Pid, Kind, ..., Stamp}  {seq_trace, Label, Info[, Stamp]}  {drop, N}
 *   {event, Detail, Stamp, _, From, To, Label, Contents}        as et keeps it
 *   {tr, Index, Pid, Kind, MFA, Data, Microseconds, Info}       as erlang_doctor keeps it
 *   {caused, Pid, Tuple}                                        one of these that followed from Pid's exit
 *
 * A stamp is {Mega,Sec,Micro}, nanoseconds or {Nanoseconds,Unique}; nanoseconds that are a date in 2000-2100
 * are on the wall clock. A pid after a received message is its sender.
 *
 * Returns NULL, and then exactly one event will come of it; or else a static reason. In a trace file, the
 * call that et:report_event/5 passes on gives none. */
const char *sv_translator_push (SvTranslator *self, const SvSplitTerm *tuple);
/* The same for an event of an et log that has been read already. */
void sv_translator_push_report (SvTranslator *self, const SvEtReport *report);
/* Such an event need not enter the queue if that is empty, and its actors and its label are atoms that are
 * texts as they stand. The result is then TRUE, and @event borrows from @report. @event starts out zeroed,
 * and can be passed again and again. */
gboolean sv_translator_pass_report (SvTranslator *self, const SvEtReport *report, SvEvent *event);
/* Takes the oldest event, which has no source yet and is valid until the next call of any function here.
 * Without @now, FALSE may also mean that it is better to wait for more tuples. The queue holds up to 16 MiB
 * that way. */
gboolean sv_translator_pop (SvTranslator *self, gboolean now, SvEvent *event);

/* A level that would hide only the VM's bookkeeping among the tuples so far, or NULL. */
const SvOpening *sv_translator_get_opening (const SvTranslator *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvTranslator, sv_translator_free)
