/* Orders and pairs the events of a growing table. When a reader hands over many at once, another thread works
 * on the full chunks meanwhile. The functions are for the table's writer. */
#pragma once

#include "sv-order.h"

typedef struct _SvOrderWorker SvOrderWorker;

SvOrderWorker *sv_order_worker_new (SvTable *table);
void sv_order_worker_free (SvOrderWorker *self);
/* Call when the table has just filled a chunk. */
void sv_order_worker_work_ahead (SvOrderWorker *self);
/* After this, no other thread writes links until the next chunk. */
void sv_order_worker_wait (SvOrderWorker *self);
/* Returns the order of all the events, which are then paired too. No other thread works until the next chunk.
 */
GArray *sv_order_worker_catch_up (SvOrderWorker *self);
