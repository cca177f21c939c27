/* A buffered output that either completes or leaves its destination as it was. */
#pragma once

#include <glib.h>

typedef struct _SvOutput SvOutput;

/* Writes beside @path and takes its place on commit. "-" is standard output; a device or a pipe is
 * written directly. A new file gets @mode less the umask; one that exists keeps its own. */
SvOutput *sv_output_new (const char *path, int mode, GError **error);
/* Discards the file unless it was committed. */
void sv_output_free (SvOutput *self);
/* Append here, and call sv_output_drain() now and then. */
GString *sv_output_get_buffer (SvOutput *self);
/* For a writer that reads back what it wrote. It must write the buffer out itself first. */
int sv_output_get_fd (SvOutput *self);
const char *sv_output_get_name (SvOutput *self);
/* Writes the buffer out once it is large. */
gboolean sv_output_drain (SvOutput *self, GError **error);
gboolean sv_output_commit (SvOutput *self, GError **error);

/* Writes everything, or returns FALSE with errno set. */
gboolean sv_write_all (int fd, const char *bytes, gsize len);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SvOutput, sv_output_free)
