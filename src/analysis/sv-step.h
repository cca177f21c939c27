/* From one event to the next or the previous one, optionally of one actor or matching a filter. */
#pragma once

#include "sv-filter.h"
#include "sv-rows.h"

typedef struct {
  gboolean is_backward;
  guint32 actor;         /* SV_NO_ACTOR for any */
  const SvFilter *match; /* may be NULL */
} SvStepQuery;

/* Where @event happens: at the receiver for a receive, and else at its origin. SV_NO_ACTOR for a loss. */
guint32 sv_step_get_actor (const SvSnapshot *snapshot, SvEventId event);

/* The nearest such event in the order of @rows that passes their filters; @from itself need not. A send
 * belongs to its sender, a receive to its receiver, and other events to both ends. Returns SV_NO_EVENT if
 * there is none, or on an error. */
SvEventId sv_step_find (const SvRows *rows, SvEventId from, const SvStepQuery *step,
                        GCancellable *cancellable, GError **error);
