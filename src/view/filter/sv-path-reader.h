/* Reads one path in the events of a snapshot, through the table's cache. For one thread at a time. */
#pragma once

#include "sv-path-cache.h"

/* Equal numbers stand for equal values, so what follows from a value can be kept by its number. */
#define SV_UNNUMBERED_VALUE 0
#define SV_N_VALUE_NUMBERS (SV_PATH_COLUMN_MAX_VALUES + 1)

typedef struct _SvPathReader SvPathReader;

/* Whether @path leads to a part of the contents, or to an unknown key. Only those can have a reader. */
gboolean sv_path_needs_parsing (const SvPath *path);

/* Borrows its arguments. */
SvPathReader *sv_path_reader_new (const SvPath *path, const SvSnapshot *snapshot);
void sv_path_reader_free (SvPathReader *self);
/* Moves to @event, and returns the number of its value. */
guint sv_path_reader_read (SvPathReader *self, SvEventId event);
/* That value, as sv_path_get_values() gives it. It holds until the next event is read. */
const SvValue *sv_path_reader_get_value (SvPathReader *self);
/* How many events it has had to parse. */
guint64 sv_path_reader_count_parsed (const SvPathReader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvPathReader, sv_path_reader_free)
