/* What the paths that were asked for last lead to in each event of a table, so that the next question need
 * not parse the contents again. It is filled as events are read, and takes 2 bytes an event for each path. It
 * keeps as many paths as fit in 32 MB, and at least one. Safe from any thread. */
#pragma once

#include "sv-path-private.h"
#include "sv-snapshot.h"

/* Values are numbered from 1 to this. */
#define SV_PATH_COLUMN_MAX_VALUES 4096
#define SV_PATH_COLUMN_MAX_VALUE_SIZE 512

/* Of one path. */
typedef struct _SvPathColumn SvPathColumn;

/* NULL if there is no room, because other paths are in use. @snapshot must outlive the use. */
SvPathColumn *sv_path_column_acquire (const SvSnapshot *snapshot, const SvPath *path);
void sv_path_column_release (SvPathColumn *self);

/* The cells of the chunk that holds @event, which start as 0. They mean what their users agree on. */
_Atomic guint16 *sv_path_column_get_cells (SvPathColumn *self, SvEventId event);
/* The number of @value, which may hold any bytes; or 0 if there is no room for it. */
guint sv_path_column_intern (SvPathColumn *self, SvText value);
SvText sv_path_column_get_value (const SvPathColumn *self, guint number);
