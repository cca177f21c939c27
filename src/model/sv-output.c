#include "sv-output.h"

#include "sv-error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAIN_SIZE (256 * 1024)

struct _SvOutput {
  char *name;
  char *target, *temporary; /* both NULL when writing directly */
  int fd;
  GString *buffer;
};

static GMutex temporaries_lock;
static GSList *temporaries;

gsize
sv_write_what_fits (int fd, const char *bytes, gsize len)
{
  gsize done = 0;

  while (done < len) {
    gssize written = write (fd, bytes + done, len - done);

    if (written >= 0)
      done += (gsize) written;
    else if (errno == EAGAIN)
      poll (&(struct pollfd){ fd, POLLOUT }, 1, -1);
    else if (errno != EINTR)
      break;
  }
  return done;
}

gboolean
sv_write_all (int fd, const char *bytes, gsize len)
{
  return sv_write_what_fits (fd, bytes, len) == len;
}

gboolean
sv_copy_range (int from, guint64 offset, guint64 len, int to)
{
  for (off_t at = (off_t) offset, end = (off_t) (offset + len); at < end;) {
    gssize copied = sendfile (to, from, &at, MIN ((gsize) (end - at), G_MAXINT));

    if (copied == 0)
      errno = ENODATA;
    if (copied <= 0 && errno != EINTR)
      return FALSE;
  }
  return TRUE;
}

gboolean
sv_lock_for_replacing (const char *path, const char *name, int *lock, GError **error)
{
  struct stat opened;

  while ((*lock = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) >= 0) {
    if (flock (*lock, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close (*lock);
      *lock = -1;
      return sv_fail (error, SV_ERROR_FAILED, SV_IS_BEING_RECORDED, name);
    }
    /* With --keep, a recorder lets go of a file just after giving its name to another. */
    if (fstat (*lock, &opened) != 0 || opened.st_nlink > 0 || g_file_test (path, G_FILE_TEST_IS_SYMLINK))
      return TRUE;
    close (*lock);
  }
  /* A window has a lease on its spool. */
  return errno != EWOULDBLOCK || sv_fail (error, SV_ERROR_FAILED, SV_IS_BEING_RECORDED, name);
}

static void
forget_temporary (SvOutput *self)
{
  g_mutex_lock (&temporaries_lock);
  temporaries = g_slist_remove (temporaries, self->temporary);
  g_mutex_unlock (&temporaries_lock);
  g_clear_pointer (&self->temporary, g_free);
}

void
sv_output_abandon_all (void)
{
  if (g_mutex_trylock (&temporaries_lock))
    for (const GSList *path = temporaries; path != NULL; path = path->next)
      unlink (path->data);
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
  if (fd < 0)
    return -1;
  if (existing != NULL)
    fchmod (fd, existing->st_mode & (mode_t) mode);
  g_mutex_lock (&temporaries_lock);
  temporaries = g_slist_prepend (temporaries, self->temporary);
  g_mutex_unlock (&temporaries_lock);
  return fd;
}

/* With @should_replace, also moves the new file into place. */
static gboolean
check_target (SvOutput *self, gboolean should_replace, GError **error)
{
  gboolean is_done;
  int lock;

  if (!sv_lock_for_replacing (self->target, self->name, &lock, error))
    return FALSE;
  is_done = !should_replace || rename (self->temporary, self->target) == 0 ||
            sv_fail_with_errno (error, "cannot write %s", self->name);
  if (lock >= 0)
    close (lock);
  return is_done;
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
  return self->target == NULL || check_target (self, FALSE, error) ? g_steal_pointer (&self) : NULL;
}

SvOutput *
sv_output_new_in_memory (void)
{
  return g_memdup2 (&(SvOutput){ g_strdup ("memory"), .fd = -1, .buffer = g_string_new (NULL) },
                    sizeof (SvOutput));
}

void
sv_output_free (SvOutput *self)
{
  if (self->fd >= 0)
    close (self->fd);
  if (self->temporary != NULL)
    unlink (self->temporary);
  g_string_free (self->buffer, TRUE);
  forget_temporary (self);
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
  if (self->fd < 0)
    return TRUE;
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
sv_output_write (SvOutput *self, const char *bytes, gsize len, GError **error)
{
  if (self->fd < 0 || len < DRAIN_SIZE / 4) {
    g_string_append_len (self->buffer, bytes, (gssize) len);
    return sv_output_drain (self, error);
  }
  return flush (self, error) &&
         (sv_write_all (self->fd, bytes, len) || sv_fail_with_errno (error, "cannot write %s", self->name));
}

gboolean
sv_output_commit (SvOutput *self, GError **error)
{
  if (!flush (self, error))
    return FALSE;
  if (self->temporary == NULL)
    return TRUE;
  if (fsync (self->fd) != 0)
    return sv_fail_with_errno (error, "cannot write %s", self->name);
  if (!check_target (self, TRUE, error))
    return FALSE;
  forget_temporary (self);
  return TRUE;
}
