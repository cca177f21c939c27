/* How a pass over a snapshot's events is shared among the cores. */
#pragma once

#include "sv-parallel.h"
#include "sv-snapshot.h"

#include <gio/gio.h>

/* How many workers to give a pass that looks at about @n_events in @order: 1 for a short one. For any other,
 * a capture file is checked ahead. Only damaged payloads can be reported in order by several threads, so any
 * other damage also leaves the pass to one. */
guint sv_pass_prepare (const SvSnapshot *snapshot, SvOrder order, guint64 n_events,
                       GCancellable *cancellable);
