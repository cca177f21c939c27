#include "sv-output.h"

#include "sv-error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAIN_SIZE (256 * 1024)

struct _SvOutput {
  char *name;
  char *target, *temporary; /* both NULL when writing directly */
  int fd;
  GString *buffer;
};

gboolean
sv_write_all (int fd, const char *bytes, gsize len)
{
  while (len > 0) {
    gssize written = write (fd, bytes, len);

    if (written >= 0) {
      bytes += written;
      len -= (gsize) written;
    } else if (errno == EAGAIN) {
      poll (&(struct pollfd){ fd, POLLOUT }, 1, -1);
    } else if (errno != EINTR) {
      return FALSE;
    }
  }
  return TRUE;
}

static int
open_beside (SvOutput *self, const char *path, int mode, const struct stat *existing)
{
  /* Through a symbolic link, replace the file and keep the link. */
  char *resolved = realpath (path, NULL);
  g_autofree char *folder = NULL;
  int fd;

  self->target = g_strdup (resolved != NULL ? resolved : path);
  free (resolved);
  if (existing != NULL && access (path, W_OK) != 0)
    return -1;
  folder = g_path_get_dirname (self->target);
  self->temporary = g_build_filename (folder, ".seqview-XXXXXX", NULL);
  fd = g_mkstemp_full (self->temporary, O_RDWR | O_CLOEXEC, mode);
  if (fd >= 0 && existing != NULL)
    fchmod (fd, existing->st_mode & 0777);
  return fd;
}

SvOutput *
sv_output_new (const char *path, int mode, GError **error)
{
  g_autoptr (SvOutput) self = g_new0 (SvOutput, 1);
  gboolean is_stdout = g_str_equal (path, "-");
  struct stat status;
  gboolean exists = stat (path, &status) == 0;

  self->name = is_stdout ? g_strdup ("standard output") : g_filename_display_name (path);
  self->buffer = g_string_new (NULL);
  if (is_stdout)
    self->fd = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  else if (exists && !S_ISREG (status.st_mode))
    self->fd = open (path, O_WRONLY | O_CLOEXEC);
  else
    self->fd = open_beside (self, path, mode, exists ? &status : NULL);
  if (self->fd < 0) {
    sv_fail_with_errno (error, "cannot write %s", self->name);
    g_clear_pointer (&self->temporary, g_free);
    return NULL;
  }
  return g_steal_pointer (&self);
}

void
sv_output_free (SvOutput *self)
{
  if (self->fd >= 0)
    close (self->fd);
  if (self->temporary != NULL)
    unlink (self->temporary);
  g_string_free (self->buffer, TRUE);
  g_free (self->temporary);
  g_free (self->target);
  g_free (self->name);
  g_free (self);
}

GString *
sv_output_get_buffer (SvOutput *self)
{
  return self->buffer;
}

int
sv_output_get_fd (SvOutput *self)
{
  return self->fd;
}

const char *
sv_output_get_name (SvOutput *self)
{
  return self->name;
}

static gboolean
flush (SvOutput *self, GError **error)
{
  if (!sv_write_all (self->fd, self->buffer->str, self->buffer->len))
    return sv_fail_with_errno (error, "cannot write %s", self->name);
  g_string_truncate (self->buffer, 0);
  return TRUE;
}

gboolean
sv_output_drain (SvOutput *self, GError **error)
{
  return self->buffer->len < DRAIN_SIZE || flush (self, error);
}

gboolean
sv_output_commit (SvOutput *self, GError **error)
{
  if (!flush (self, error))
    return FALSE;
  if (self->temporary == NULL)
    return TRUE;
  if (fsync (self->fd) != 0 || rename (self->temporary, self->target) != 0)
    return sv_fail_with_errno (error, "cannot write %s", self->name);
  g_clear_pointer (&self->temporary, g_free);
  return TRUE;
}
