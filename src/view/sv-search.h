/* Text search through labels, names, tags and contents, in any letter case. */
#pragma once

#include "sv-rows.h"

/* For one thread at a time. */
typedef struct _SvMatcher SvMatcher;

SvMatcher *sv_matcher_new (const char *needle);
void sv_matcher_free (SvMatcher *self);
gboolean sv_matcher_matches_text (SvMatcher *self, SvText text);
gboolean sv_matcher_matches_event (SvMatcher *self, const SvEvent *event);

/* The events that pass the filters and match, folded away or not. Immutable. */
typedef struct _SvHits SvHits;

/* @previous may be NULL. Where it is for the same search, only new events are looked at. Returns NULL if
 * cancelled. */
SvHits *sv_hits_new (SvRows *rows, const char *needle, const SvHits *previous, GCancellable *cancellable);
SvHits *sv_hits_ref (SvHits *self);
void sv_hits_unref (SvHits *self);
const SvRowSet *sv_hits_get_set (const SvHits *self);
/* The hit after or before @event, going round at the ends; @event itself if it is one and @may_stay. */
SvEventId sv_hits_step (const SvHits *self, SvEventId event, gboolean backwards, gboolean may_stay);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvMatcher, sv_matcher_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvHits, sv_hits_unref)
