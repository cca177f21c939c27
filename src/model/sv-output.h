/* A buffered output that either completes or leaves its destination as it was. */
#pragma once

#include <glib.h>

typedef struct _SvOutput SvOutput;

/* Writes beside @path and takes its place on commit. "-" is standard output; a device or a pipe is
 * written directly. A new file gets @mode less the umask; one that exists keeps those of its bits that @mode
 * has. A file that a recorder is writing is never replaced. */
SvOutput *sv_output_new (const char *path, int mode, GError **error);
/* All that is written stays in the buffer. */
SvOutput *sv_output_new_in_memory (void);
/* Discards the file unless it was committed. */
void sv_output_free (SvOutput *self);
/* Append here, and call sv_output_drain() now and then. */
GString *sv_output_get_buffer (SvOutput *self);
/* For a writer that reads back what it wrote. It must write the buffer out itself first. */
int sv_output_get_fd (SvOutput *self);
const char *sv_output_get_name (SvOutput *self);
/* Writes the buffer out once it is large. */
gboolean sv_output_drain (SvOutput *self, GError **error);
/* As appending and draining, but many bytes are not copied first. */
gboolean sv_output_write (SvOutput *self, const char *bytes, gsize len, GError **error);
gboolean sv_output_commit (SvOutput *self, GError **error);

/* For a process that must end at once: removes the files that were not committed. Allocates nothing. */
void sv_output_abandon_all (void);

#define SV_IS_BEING_RECORDED "cannot write %s: a recording is still being written to it"

/* Fails if a recorder has the file at @path locked. Otherwise no recorder takes that file until @lock is
 * closed; it is -1 if there is no file that can be read. Messages call the file @name. */
gboolean sv_lock_for_replacing (const char *path, const char *name, int *lock, GError **error);

/* Returns how many bytes it wrote. If that is not all, errno says why. */
gsize sv_write_what_fits (int fd, const char *bytes, gsize len);
/* Both write everything, or return FALSE with errno set. */
gboolean sv_copy_range (int from, guint64 offset, guint64 len, int to);
gboolean sv_write_all (int fd, const char *bytes, gsize len);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvOutput, sv_output_free)
