#include "sv-recorder.h"

#include "sv-error.h"
#include "sv-output.h"
#include "sv-record-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct _SvRecorder {
  SvDestination destination;
  char *path;
  int fd;
  SvRecordWriter writer;
  GString *buffer;
  guint64 n_taken, n_written;
  GError *error;
  GSourceFunc on_failure;
  gpointer failure_data;
};

static const char *
take_event (SvSink *sink, const SvEvent *event)
{
  SvRecorder *self = (SvRecorder *) sink;

  sv_record_writer_append (&self->writer, self->buffer, event, SV_NO_EVENT, SV_NO_EVENT);
  self->n_taken++;
  return NULL;
}

static gboolean
flush (SvDestination *destination, gboolean is_live)
{
  SvRecorder *self = (SvRecorder *) destination;

  if (self->error == NULL && !sv_write_all (self->fd, self->buffer->str, self->buffer->len)) {
    sv_fail_with_errno (&self->error, "cannot write %s", self->path);
    g_idle_add (self->on_failure, self->failure_data);
  }
  if (self->error == NULL)
    self->n_written = self->n_taken;
  g_string_truncate (self->buffer, 0);
  return self->error == NULL;
}

static int
open_output (const char *path, gboolean overwrite)
{
  struct stat status;

  if (g_str_equal (path, "-"))
    return fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  /* A terminal or a pipe holds nothing that could be overwritten. */
  if (stat (path, &status) == 0 && !S_ISREG (status.st_mode) && !S_ISBLK (status.st_mode))
    return open (path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
  return open (path, O_WRONLY | O_CREAT | O_CLOEXEC | (overwrite ? O_TRUNC : O_EXCL), 0600);
}

SvRecorder *
sv_recorder_new (const char *path, gboolean overwrite, GSourceFunc on_failure, gpointer data, GError **error)
{
  int fd = open_output (path, overwrite);
  SvRecorder *self;

  if (fd < 0) {
    if (errno == EEXIST)
      sv_fail (error, SV_ERROR_FAILED, "%s already exists; --force overwrites it", path);
    else
      sv_fail_with_errno (error, "cannot write %s", path);
    return NULL;
  }
  self = g_new (SvRecorder, 1);
  *self = (SvRecorder){
    .destination = { { take_event }, flush },
    .path = g_strdup (g_str_equal (path, "-") ? "standard output" : path),
    .fd = fd,
    .buffer = g_string_new (NULL),
    .on_failure = on_failure,
    .failure_data = data,
  };
  return self;
}

SvDestination *
sv_recorder_get_destination (SvRecorder *self)
{
  return &self->destination;
}

gboolean
sv_recorder_finish (SvRecorder *self, guint64 *n_written, GError **error)
{
  gboolean is_whole;

  if (close (self->fd) != 0 && self->error == NULL)
    sv_fail_with_errno (&self->error, "cannot write %s", self->path);
  *n_written = self->n_written;
  is_whole = self->error == NULL;
  if (!is_whole)
    g_propagate_error (error, self->error);
  g_string_free (self->buffer, TRUE);
  g_free (self->path);
  g_free (self);
  return is_whole;
}
