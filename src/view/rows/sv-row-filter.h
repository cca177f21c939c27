/* Decides which events pass a view's filters, a block at a time. */
#pragma once

#include "sv-conversations.h"
#include "sv-row-set.h"
#include "sv-view-spec.h"
#include "sv-withdrawn.h"

/* A hidden event counts under the first reason that applies. */
typedef enum {
  SV_HIDDEN_AS_WITHDRAWN,
  SV_HIDDEN_BY_DETAIL,
  SV_HIDDEN_BY_ACTORS,
  SV_HIDDEN_AS_ACTION,
  SV_HIDDEN_BY_SOURCE,
  SV_HIDDEN_AS_RECEIVE,
  SV_HIDDEN_BY_CALL,
  SV_HIDDEN_BY_FILTER,
} SvHiddenReason;

typedef struct _SvRowFilter SvRowFilter;

/* Borrows its arguments. @wants_lane has a byte for each actor, and is set for the listed ends of each event
 * that passes. @withdrawn may be NULL, and so may @conversations unless it needs them. */
SvRowFilter *sv_row_filter_new (SvSnapshot *snapshot, const SvViewSpec *spec, const SvWithdrawn *withdrawn,
                                const SvConversations *conversations, guint8 *wants_lane,
                                GCancellable *cancellable);
void sv_row_filter_free (SvRowFilter *self);
/* The events that pass, as sv_row_set_new() makes them. The tallies go by SvHiddenReason. */
SvRowSet *sv_row_filter_apply (SvRowFilter *self, const SvRowSet *previous);
/* A byte for each actor: whether it is on the actor list. */
guint8 *sv_row_filter_list_actors (const SvRowFilter *self);
/* Why the filter could not judge some events, or NULL. */
char *sv_row_filter_describe_problem (const SvRowFilter *self);
/* Whether an event's verdict stays the same, whatever events come after it. */
gboolean sv_row_filter_is_final (const SvViewSpec *spec);
gboolean sv_row_filter_needs_conversations (const SvViewSpec *spec);
/* Whether it may change with an actor's title. */
gboolean sv_row_filter_reads_titles (const SvViewSpec *spec);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvRowFilter, sv_row_filter_free)
