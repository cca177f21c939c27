/* Takes events in and gives snapshots out. It belongs to one thread, the writer. */
#pragma once

#include "sv-snapshot.h"

typedef struct _SvStore SvStore;

SvStore *sv_store_new (SvSources *sources);
/* Snapshots stay valid. */
void sv_store_free (SvStore *self);
/* Copies @event. Returns NULL, or why it cannot be kept. */
const char *sv_store_append (SvStore *self, const SvEvent *event);
/* Orders and pairs what was appended since the last call. */
SvSnapshot *sv_store_take_snapshot (SvStore *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvStore, sv_store_free)
