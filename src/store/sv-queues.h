/* Any number of queues of events, each in time order and named by a hash. A queue exists while it has
 * events. */
#pragma once

#include "sv-order.h"

typedef struct _SvQueues SvQueues;

SvQueues *sv_queues_new (const SvTable *table);
void sv_queues_free (SvQueues *self);
/* @event must not be in the queue yet. */
void sv_queues_add (SvQueues *self, guint64 name, SvEventId event);
/* Does nothing if @event is not in the queue. */
void sv_queues_remove (SvQueues *self, guint64 name, SvEventId event);
/* SV_NO_EVENT for an empty queue. */
SvEventId sv_queues_get_oldest (const SvQueues *self, guint64 name);
SvEventId sv_queues_get_latest (const SvQueues *self, guint64 name);
