/* A field of an event, or a place inside one: label, contents.items[0].name, extra.host, source.pid. */
#pragma once

#include "sv-event.h"

/* Immutable, so any thread may use it. */
typedef struct _SvPath SvPath;

/* The error is like that of sv_filter_parse(). Fields that an event alone cannot tell, such as duration,
 * are refused. */
SvPath *sv_path_parse (const char *text, GError **error);
SvPath *sv_path_ref (SvPath *self);
void sv_path_unref (SvPath *self);
/* Appends a string without its quotes, and any other value as it is written. FALSE if @event has none there.
 */
gboolean sv_path_append_text (const SvPath *self, const SvEvent *event, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvPath, sv_path_unref)
