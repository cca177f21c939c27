#include "sv-tape.h"

#include "sv-output.h"
#include "sv-record-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define RESERVE_STEP ((guint64) 4 * 1024 * 1024)

struct _SvTape {
  GString *buffer;
  SvCaptureWriter *capture; /* NULL for JSON Lines */
  SvBorrower *borrower;     /* may be NULL */
  SvRecordWriter records;
  guint64 n_flushed;
};

SvTape *
sv_tape_new (gboolean is_capture)
{
  SvTape *self = g_new0 (SvTape, 1);

  self->buffer = g_string_new (NULL);
  self->capture = is_capture ? sv_capture_writer_new (self->buffer) : NULL;
  return self;
}

void
sv_tape_free (SvTape *self)
{
  g_clear_pointer (&self->borrower, sv_borrower_free);
  g_clear_pointer (&self->capture, sv_capture_writer_free);
  g_string_free (self->buffer, TRUE);
  g_free (self);
}

void
sv_tape_lend_to (SvTape *self, SvStore *store)
{
  g_clear_pointer (&self->borrower, sv_borrower_free);
  self->borrower = store != NULL ? sv_borrower_new (store) : NULL;
  sv_capture_writer_keep_written (self->capture, store != NULL);
}

const char *
sv_tape_append (SvTape *self, const SvEvent *event)
{
  if (self->capture != NULL)
    return sv_capture_writer_append (self->capture, event);
  sv_record_writer_append (&self->records, self->buffer, event, SV_NO_EVENT, SV_NO_EVENT);
  return NULL;
}

guint
sv_tape_append_run (SvTape *self, const SvEvent *events, guint count)
{
  if (self->capture != NULL)
    return sv_capture_writer_append_run (self->capture, events, count);
  for (guint i = 0; i < count; i++)
    sv_tape_append (self, &events[i]);
  return count;
}

void
sv_tape_note (SvTape *self, SvDiagnostics *diagnostics)
{
  if (self->capture != NULL)
    sv_capture_writer_note (self->capture, diagnostics);
}

guint64
sv_tape_measure (const SvTape *self)
{
  return self->capture != NULL ? sv_capture_writer_measure (self->capture)
                               : self->n_flushed + self->buffer->len;
}

/* ext4 writes faster into blocks that it has allocated at one go. They stay with the file if it ends sooner,
 * so this is only for a spool that has filled a step. If it fails, the write will tell what matters. */
static void
reserve_next_step (const SvTape *self, int fd)
{
  guint64 step = (self->n_flushed + self->buffer->len) / RESERVE_STEP;

  if (step > self->n_flushed / RESERVE_STEP)
    (void) fallocate (fd, FALLOC_FL_KEEP_SIZE, (off_t) (step * RESERVE_STEP), (off_t) RESERVE_STEP);
}

gboolean
sv_tape_flush (SvTape *self, int fd)
{
  gboolean is_written;

  if (self->capture != NULL)
    sv_capture_writer_flush (self->capture);
  if (self->borrower != NULL && fd >= 0)
    reserve_next_step (self, fd);
  is_written = fd < 0 || sv_write_all (fd, self->buffer->str, self->buffer->len);
  if (self->borrower != NULL) {
    SvWritten written = sv_capture_writer_take_written (self->capture);
    int cause = errno;

    sv_borrower_take (self->borrower, &written, is_written ? fd : -1);
    errno = cause;
  }
  self->n_flushed += self->buffer->len;
  g_string_truncate (self->buffer, 0);
  return is_written;
}

gboolean
sv_tape_finish (SvTape *self, int fd, const SvCaptureEnding *ending)
{
  if (self->capture == NULL)
    return sv_tape_flush (self, fd);
  /* A pipe or a terminal cannot be synchronized. */
  return sv_capture_writer_finish (self->capture, fd, ending) &&
         (fdatasync (fd) == 0 || errno == EINVAL || errno == EROFS);
}
