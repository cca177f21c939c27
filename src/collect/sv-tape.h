/* Events on their way into one file, as JSON Lines or as a capture. */
#pragma once

#include "sv-borrower.h"

typedef struct _SvTape SvTape;

SvTape *sv_tape_new (gboolean is_capture);
void sv_tape_free (SvTape *self);
/* For a capture that is flushed: from now on each flush appends the new events to @store, which must have
 * room for them. NULL ends that. */
void sv_tape_lend_to (SvTape *self, SvStore *store);
/* Returns NULL, or why @event cannot be kept. */
const char *sv_tape_append (SvTape *self, const SvEvent *event);
/* Stops before one that cannot be kept, and returns how many it took. */
guint sv_tape_append_run (SvTape *self, const SvEvent *events, guint count);
/* JSON Lines has no place for them. */
void sv_tape_note (SvTape *self, SvDiagnostics *diagnostics);
/* About the size that the file would have if it were finished now. */
guint64 sv_tape_measure (const SvTape *self);

/* Both return FALSE with errno set. With an @fd of -1, flushing drops the bytes. */
gboolean sv_tape_flush (SvTape *self, int fd);
gboolean sv_tape_finish (SvTape *self, int fd, const SvCaptureEnding *ending);
