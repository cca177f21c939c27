/* Looks for a text in labels, names, tags and contents, in any letter case. For one thread at a time. */
#pragma once

#include "sv-event.h"

typedef struct _SvMatcher SvMatcher;

SvMatcher *sv_matcher_new (const char *needle);
void sv_matcher_free (SvMatcher *self);
gboolean sv_matcher_matches_text (SvMatcher *self, SvText text);
gboolean sv_matcher_matches_event (SvMatcher *self, const SvEvent *event);
/* In lower case. */
SvText sv_matcher_get_needle (const SvMatcher *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvMatcher, sv_matcher_free)
