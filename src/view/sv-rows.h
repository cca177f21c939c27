/* The events that pass a view's filters, in display order, and their lanes. Immutable, so any thread may
 * read it. */
#pragma once

#include "sv-lanes.h"
#include "sv-spans.h"

/* A hidden event counts under the first reason that applies. */
typedef enum {
  SV_HIDDEN_BY_TAG,
  SV_HIDDEN_BY_DETAIL,
  SV_HIDDEN_BY_ACTORS,
  SV_HIDDEN_AS_ACTION,
} SvHiddenReason;

/* All that a diagram needs to know about one row. */
typedef struct {
  SvEventId id;
  SvEvent event;
  /* A stub has SV_NO_LANE at one end, and a loss at both. */
  guint32 from_lane, to_lane;
  guint32 from_actor, to_actor;
  SvEventId partner;
  gint64 elapsed; /* since the partner, for a return or a receive where both have a clock; else -1 */
} SvRow;

typedef struct _SvRows SvRows;

/* @previous may be NULL. Where its filters are the same, only new events are looked at. Returns NULL if
 * cancelled. */
SvRows *sv_rows_new (SvSnapshot *snapshot, const SvViewSpec *spec, const SvRows *previous,
                     GCancellable *cancellable);
SvRows *sv_rows_ref (SvRows *self);
void sv_rows_unref (SvRows *self);

SvSnapshot *sv_rows_get_snapshot (const SvRows *self);
const SvViewSpec *sv_rows_get_spec (const SvRows *self);
const SvRowSet *sv_rows_get_set (const SvRows *self);
const SvLanes *sv_rows_get_lanes (const SvRows *self);
const SvSpans *sv_rows_get_spans (const SvRows *self);
guint64 sv_rows_get_count (const SvRows *self);
/* Whether @self shows all that @earlier did and only adds new events. */
gboolean sv_rows_continues (const SvRows *self, const SvRows *earlier);
gboolean sv_rows_is_actor_listed (const SvRows *self, guint32 actor);
guint64 sv_rows_count_hidden (const SvRows *self, SvHiddenReason reason);
/* "8,310 of 13,083 events shown · 3,569 above detail 80 · 1,204 filtered out by actor" */
char *sv_rows_describe (const SvRows *self);

void sv_rows_get_row (const SvRows *self, SvEventId id, SvRow *row);

/* Goes through rows in order. Start with `SvRowIter iter = { rows, first_row };`. */
typedef struct {
  const SvRows *rows;
  guint64 next_row;
  guint n_fetched, n_taken;
  SvEventId fetched[64];
} SvRowIter;

gboolean sv_row_iter_next (SvRowIter *iter, SvRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvRows, sv_rows_unref)
