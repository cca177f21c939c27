/* Takes events in and gives snapshots out. It belongs to one thread, the writer. */
#pragma once

#include "sv-snapshot.h"

typedef struct _SvStore SvStore;

SvStore *sv_store_new (SvSources *sources);
/* An empty store that will take over from @self: append one loss for all so far, then each event that @self
 * gets. See sv_snapshot_translate_id(). */
SvStore *sv_store_new_successor (const SvStore *self);
/* Snapshots stay valid. */
void sv_store_free (SvStore *self);
/* Copies @event. Returns NULL, or why it cannot be kept. */
const char *sv_store_append (SvStore *self, const SvEvent *event);
/* For a spool loader: see the table's functions. */
SvTable *sv_store_get_table (SvStore *self);
guint sv_store_borrow (SvStore *self, const SvWrittenEvent *events, gsize count, const char *mapped,
                       guint64 offset);
/* From now on, sv_store_page_out() moves older events into a nameless file in @folder. Without this, it
 * moves them to the cache folder once they outgrow the budget of sv-spill.h. */
void sv_store_page_to (SvStore *self, const char *folder);
/* Call just after taking a snapshot: until events are paired, their links may be written at any moment. */
void sv_store_page_out (SvStore *self);
/* Orders and pairs what was appended since the last call. */
SvSnapshot *sv_store_take_snapshot (SvStore *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvStore, sv_store_free)
