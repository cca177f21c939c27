/* Makes the event of an item that leaves the translator's queue: its lanes, label, ids and contents. */
#pragma once

#include "sv-et-shortcut.h"
#include "sv-process-titles.h"

/* A tuple in the queue, with what has been learnt about it. The tuple's bytes follow. */
typedef struct {
  SvErlangItem entry;
  gsize size;
  SvProcess *subject, *other; /* NULL where the entry's term is no process, or not known to be one */
  SvProcess *cause;           /* whose exit it follows from, or NULL */
  SvRegistration *addressee;
  guint64 send; /* the number of a receive's send, or 0 */
  gboolean is_reply;
  guint32 printed_size; /* of its contents, if they were printed as it was read */
} SvQueuedItem;

typedef struct _SvEventMaker SvEventMaker;

SvEventMaker *sv_event_maker_new (const SvReaderContext *context, SvProcesses *processes,
                                  SvProcessTitles *titles);
void sv_event_maker_free (SvEventMaker *self);
/* See sv_record_definitions_add(). */
void sv_event_maker_add_records (SvEventMaker *self, SvText module, SvText records);

/* @number serves as an id. @printed is empty, or the contents of a user's event as SvEtReport has them. The
 * event borrows from @item and @printed, and is valid until the next is made. */
void sv_event_maker_make (SvEventMaker *self, const SvQueuedItem *item, guint64 number, SvText printed,
                          SvTermStyle style, SvEvent *event);
/* See sv_translator_pass_report(). */
gboolean sv_event_maker_pass_report (SvEventMaker *self, const SvEtReport *report, SvEvent *event);
