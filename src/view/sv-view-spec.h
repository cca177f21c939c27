/* What a view shows: the VIEW options, which the window and every command share. */
#pragma once

#include "sv-snapshot.h"

/* The lists hold actors' names, and are never NULL. */
typedef struct {
  guint detail;
  GPtrArray *actors;   /* if not empty: only these lanes, in this order */
  GPtrArray *unlisted; /* actors taken off the list; unlike @actors, this lets new ones in */
  GPtrArray *focus, *exclude, *pin;
  char *tag; /* if not NULL: only the events that carry it */
  gboolean stubs, hide_actions;
  guint max_actors; /* 0 for no limit */
  SvOrder order;
} SvViewSpec;

SvViewSpec *sv_view_spec_new (void);
SvViewSpec *sv_view_spec_copy (const SvViewSpec *self);
void sv_view_spec_free (SvViewSpec *self);
/* Whether the two let the same events through in the same order. Their lanes may differ. */
gboolean sv_view_spec_has_same_rows (const SvViewSpec *a, const SvViewSpec *b);
/* The options that fill @self, which must outlive the group. */
GOptionGroup *sv_view_spec_get_options (SvViewSpec *self);
/* A warning for each name in the spec that no actor in @snapshot has. */
GPtrArray *sv_view_spec_check_names (const SvViewSpec *self, const SvSnapshot *snapshot);

gboolean sv_name_list_has (const GPtrArray *list, const char *name);
/* Appends @name if it is missing, or removes it. */
void sv_name_list_set (GPtrArray *list, const char *name, gboolean is_member);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvViewSpec, sv_view_spec_free)
