/* What a finished capture file saves so that opening it takes no pass over its events: their time order, what
 * is open where each block starts, and summaries. Any thread may read it. */
#pragma once

#include "sv-capture-layout.h"
#include "sv-snapshot.h"

/* Finding an event in it reads one block. */
SvSavedOrder sv_index_get_order (SvIndex *self);
/* Checks, on every core, all columns and links and the blocks of @order. Returns FALSE if it is cancelled or
 * meets new damage, which it leaves for a reader to mend and to report. */
gboolean sv_index_check_ahead (SvIndex *self, SvOrder order, gboolean (*is_cancelled) (gpointer data),
                               gpointer data);
/* Some of the calls and sends that are open where @block starts: see sv-open-lists.h. They are events of the
 * table, and no more is checked. */
const SvEventId *sv_index_get_open (SvIndex *self, SvOrder order, guint block, guint *count);

/* Summaries are the file's word, so let nothing but looks depend on them. They describe the events as they
 * were recorded, with no overlay. */
SvLifetime sv_index_get_lifetime (const SvIndex *self, SvOrder order, guint32 actor);
const SvBlockSummary *sv_index_get_summary (const SvIndex *self, guint block);
/* Whether a block of the time order may hold a failure. In an older file, any with an exception may. */
gboolean sv_index_has_failure (const SvIndex *self, guint block);
/* How many events of @block return from the call that comes right before them. An older file does not say. */
gboolean sv_index_has_one_row_calls (const SvIndex *self);
guint sv_index_count_one_row_calls (const SvIndex *self, SvOrder order, guint block);
/* An SvDiagnostic for each oddity in how the events pair up. */
GPtrArray *sv_index_list_findings (const SvIndex *self);
