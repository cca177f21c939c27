/* Events kept as a plain array: what the store and the views are compared with. */
#pragma once

#include "sv-store.h"

#define TRACE_N_ACTORS 6

typedef struct {
  GArray *events;
  GStringChunk *texts;
  SvSources *sources;
} Trace;

Trace *trace_new (void);
/* Every kind and key, drawn from so few values that they often meet. Each event is up to @lateness events
 * late, and equal times are common. */
Trace *trace_new_random (guint count, guint lateness);
void trace_free (Trace *self);
/* Copies @event. */
void trace_add (Trace *self, const SvEvent *event);

static inline SvEvent *
trace_get (const Trace *self, SvEventId id)
{
  return &g_array_index (self->events, SvEvent, id - 1);
}

/* The ids of the first @count events. */
GArray *trace_sort (const Trace *self, guint64 count, SvOrder order);
/* Appends up to @max of the events that @store lacks, and takes a snapshot. */
SvSnapshot *trace_feed (const Trace *self, SvStore *store, guint max);
SvSnapshot *trace_snapshot (const Trace *self);

/* From 0 to @limit - 1. */
guint random_below (guint limit);
const char *random_actor (void);
void assert_same_event (const SvEvent *a, const SvEvent *b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Trace, trace_free)
