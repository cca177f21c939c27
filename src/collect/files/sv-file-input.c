#include "sv-file-input.h"

#include "sv-download.h"
#include "sv-formats.h"
#include "sv-frame.h"
#include "sv-importer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Polling also works where inotify does not, as on network file systems. */
#define FOLLOW_INTERVAL_MS 100
#define TAIL_SIZE 512
/* How long a reader may hold back the events of a stream, to look ahead. */
#define PAUSE_DELAY_MS 100

struct _SvFileInput {
  SvSink sink;
  SvIngest *ingest;
  char *path, *source_name;
  SvReadMode mode;
  SvFileProgress progress;

  int fd;
  SvFileGroup *group;   /* in place of @fd */
  SvDownload *download; /* feeds @fd, if @path is a URL */
  gboolean is_regular, is_socket;
  SvHolding holding;
  SvReaderContext context;
  SvImporter *importer;
  GPtrArray *promised; /* SvSource, of the importer's; their greetings promised a goodbye */
  GSource *source;     /* NULL while the reader's backlog is full */
  GSource *pause_timer, *backlog_watch;
  /* The last bytes that were read from a followed file. */
  char tail[TAIL_SIZE];
  gsize tail_len;
};

static gboolean read_block (gpointer data);

SV_INLINES_CALLEES static SvTaken
take_events (SvSink *sink, const SvEvent *events, guint count)
{
  SvFileInput *self = (SvFileInput *) sink;
  SvTaken taken = sv_loss_detector_add_events (self->ingest->loss_detector, events, count, FALSE);

  self->progress.n_records += sv_taken_count_all (taken);
  return taken;
}

/* A file may be a client's own output, or a copy of what went over a socket. */
static void
take_greeting (SvSink *sink, const SvGreeting *greeting)
{
  SvFileInput *self = (SvFileInput *) sink;

  if (greeting->is_for_file)
    g_ptr_array_add (self->promised, greeting->source);
  sv_loss_detector_add_greeting (self->ingest->loss_detector, greeting);
}

static void
take_goodbye (SvSink *sink, SvSource *source, guint64 last_seq)
{
  sv_loss_detector_add_goodbye (((SvFileInput *) sink)->ingest->loss_detector, source, last_seq);
}

static gboolean
is_stdin (const SvFileInput *self)
{
  return g_str_equal (self->path, "-");
}

static SvFileInput *
create (SvIngest *ingest, const char *path, SvReadMode mode)
{
  SvFileInput *self = g_new (SvFileInput, 1);
  struct stat status;

  *self = (SvFileInput){
    .sink = { take_events, take_greeting, take_goodbye },
    .ingest = ingest,
    .path = g_strdup (path),
    .mode = sv_is_url (path) ? SV_READ_WHOLE : mode,
    .fd = -1,
    .promised = g_ptr_array_new (),
    .context = sv_ingest_make_reader_context (ingest, SV_TRANSPORT_FILE, &self->sink),
  };
  self->context.name = self->progress.name = is_stdin (self)    ? g_strdup ("stdin")
                                             : sv_is_url (path) ? sv_url_to_display (path)
                                                                : g_filename_display_name (path);
  self->context.holding = &self->holding;
  self->context.source_name = self->source_name = g_path_get_basename (self->progress.name);
  if ((is_stdin (self) ? fstat (STDIN_FILENO, &status) : stat (path, &status)) == 0 &&
      S_ISREG (status.st_mode))
    self->progress.size = (guint64) status.st_size;
  return self;
}

void
sv_file_input_gather (SvIngest *ingest, const char *const *paths, SvReadMode mode, GPtrArray *inputs)
{
  g_autoptr (GArray) files = sv_formats_choose_files (paths, mode == SV_READ_FOLLOW, ingest->diagnostics);

  for (guint i = 0; i < files->len; i++) {
    SvFileChoice file = g_array_index (files, SvFileChoice, i);
    SvFileInput *self = create (ingest, file.path, mode);

    if ((self->group = file.group) != NULL)
      self->progress.size = file.group->size;
    g_ptr_array_add (inputs, self);
    g_free (file.path);
  }
}

SvFileInput *
sv_file_input_new_for_socket (SvIngest *ingest, const char *name, int fd)
{
  SvFileInput *self = create (ingest, name, SV_READ_LIVE);

  self->fd = fd;
  self->is_socket = TRUE;
  return self;
}

static void
stop_reading (SvFileInput *self)
{
  sv_ingest_clear_source (&self->source);
  sv_ingest_clear_source (&self->pause_timer);
  sv_ingest_clear_source (&self->backlog_watch);
  if (self->importer != NULL)
    sv_importer_pause (self->importer);
  g_clear_pointer (&self->importer, sv_importer_free);
  g_ptr_array_set_size (self->promised, 0);
  g_clear_pointer (&self->download, sv_download_free);
  if (self->fd >= 0)
    close (self->fd);
  self->fd = -1;
  self->progress.state = SV_FILE_DONE;
}

void
sv_file_input_free (SvFileInput *self)
{
  stop_reading (self);
  if (self->group != NULL)
    self->group->free (self->group);
  g_ptr_array_unref (self->promised);
  g_free (self->progress.name);
  g_free (self->progress.format);
  g_free (self->source_name);
  g_free (self->path);
  g_free (self);
}

const SvFileProgress *
sv_file_input_get_progress (const SvFileInput *self)
{
  return &self->progress;
}

static void
report (SvFileInput *self, SvDiagnosticKind kind, const char *message)
{
  sv_diagnostics_report (self->ingest->diagnostics, kind, 1, self->progress.name, 0, "%s", message);
}

static gboolean
is_empty_trace (const SvFileInput *self)
{
  return sv_formats_is_empty_trace (
      self->progress.format, self->is_regular ? self->path : NULL,
      self->progress.n_bytes_read == self->tail_len ? (SvText){ self->tail, self->tail_len } : (SvText){ 0 });
}

/* @failure may be NULL. */
static void
end (SvFileInput *self, const char *failure)
{
  g_autofree char *unknown = NULL;

  if (self->importer != NULL) {
    /* Only a failed read leaves a backlog. */
    sv_importer_wait (self->importer);
    sv_importer_pause (self->importer);
    self->progress.format = sv_importer_describe_format (self->importer);
  }
  self->progress.n_records += self->holding.n_held;
  for (guint i = 0; i < self->promised->len; i++)
    sv_loss_detector_expect_goodbye (self->ingest->loss_detector, self->promised->pdata[i]);
  if (sv_download_get_failure (self->download) != NULL)
    failure = sv_download_get_failure (self->download);
  if (failure == NULL && self->progress.n_records == 0 && !self->is_socket && !is_empty_trace (self)) {
    unknown = self->progress.n_bytes_read == 0 ? g_strdup ("it is empty")
                                               : sv_formats_explain_no_events (self->progress.format);
    failure = unknown;
  }
  if (failure != NULL)
    report (self,
            self->progress.n_records == 0 && !self->is_socket ? SV_DIAGNOSTIC_UNREADABLE
                                                              : SV_DIAGNOSTIC_DAMAGED_INPUT,
            failure);
  stop_reading (self);
}

static void
set_source (SvFileInput *self, GSource *source, GSourceFunc callback)
{
  sv_ingest_clear_source (&self->source);
  self->source = sv_ingest_attach (self->ingest, source, callback, self);
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer data)
{
  return read_block (data);
}

static void
start_reading (SvFileInput *self)
{
  if (self->group != NULL)
    set_source (self, g_idle_source_new (), read_block);
  else
    set_source (self, g_unix_fd_source_new (self->fd, G_IO_IN), G_SOURCE_FUNC (on_readable));
}

static gboolean on_backlog_ready (int fd, GIOCondition condition, gpointer data);

static void
end_turn (SvFileInput *self)
{
  if (self->importer != NULL) {
    SvBacklog backlog = sv_importer_get_backlog (self->importer);

    sv_ingest_watch_backlog (self->ingest, backlog, &self->backlog_watch, on_backlog_ready, self);
    if (backlog.is_full)
      sv_ingest_clear_source (&self->source);
    else if (self->source == NULL)
      start_reading (self);
  }
  self->ingest->flush (self->ingest, self->context.transport == SV_TRANSPORT_PIPE);
}

static gboolean
on_backlog_ready (int fd, GIOCondition condition, gpointer data)
{
  SvFileInput *self = data;
  g_autoptr (GError) error = NULL;

  self->ingest->is_loading_file = self->is_regular && self->mode != SV_READ_FOLLOW;
  if (!sv_importer_resume (self->importer, &error))
    end (self, error->message);
  end_turn (self);
  return G_SOURCE_CONTINUE;
}

static int
open_path (const SvFileInput *self)
{
  /* Without O_NONBLOCK, opening a named pipe would wait for its writer. */
  int fd = is_stdin (self) ? fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : open (self->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

  /* A live spool is under a lease, which its window gives up at once. */
  return fd < 0 && errno == EWOULDBLOCK ? open (self->path, O_RDONLY | O_CLOEXEC) : fd;
}

int
sv_file_input_open_whole (const SvFileInput *self)
{
  return self->progress.size > 0 && self->mode != SV_READ_FOLLOW && self->group == NULL && self->fd < 0
             ? open_path (self)
             : -1;
}

void
sv_file_input_mark_mapped (SvFileInput *self, guint64 n_events)
{
  self->progress.state = SV_FILE_DONE;
  self->progress.format = g_strdup (SV_CAPTURE_FORMAT);
  self->context.n_mapped_sources = sv_sources_get_count (self->ingest->sources);
  self->progress.n_records = n_events;
}

void
sv_file_input_read_again (SvFileInput *self, int fd)
{
  self->fd = fd;
  self->progress.state = SV_FILE_WAITING;
  self->progress.n_records = 0;
  g_clear_pointer (&self->progress.format, g_free);
}

void
sv_file_input_read_as_log (SvFileInput *self, const char *const *paths, const SvLogMapping *mapping)
{
  if (self->progress.n_records > 0 || !g_strv_contains (paths, self->path))
    return;
  if (self->is_regular && self->group == NULL) {
    stop_reading (self);
    sv_file_input_read_again (self, -1);
    self->progress.n_bytes_read = self->tail_len = 0;
    self->context.options.mapping = mapping;
    sv_diagnostics_forget_input (self->ingest->diagnostics, self->progress.name);
  }
}

static gboolean
open_input (SvFileInput *self)
{
  struct stat status;

  if (sv_is_url (self->path))
    self->download = sv_download_start (self->path, &self->fd);
  else if (self->fd < 0)
    self->fd = open_path (self);
  if (self->fd < 0 || fstat (self->fd, &status) != 0)
    return FALSE;
  self->is_regular = S_ISREG (status.st_mode);
  self->context.last_written = self->is_regular ? status.st_mtime : 0;
  return TRUE;
}

void
sv_file_input_start (SvFileInput *self)
{
  self->is_regular = self->group != NULL;
  if (self->is_socket ? self->fd < 0 : self->group == NULL && !open_input (self)) {
    end (self, g_strerror (errno));
    return;
  }
  self->progress.state = SV_FILE_LOADING;
  if (!self->is_regular && self->mode != SV_READ_WHOLE) {
    self->context.transport = SV_TRANSPORT_PIPE;
    self->progress.state = SV_FILE_STREAMING;
  }
  self->holding.may_outlast = self->is_regular ? self->mode != SV_READ_FOLLOW : self->mode == SV_READ_WHOLE;
  self->context.size = self->mode != SV_READ_FOLLOW ? self->progress.size : 0;
  self->importer = sv_importer_new (&self->context);
  start_reading (self);
}

/* After a rotation the writer may go on with the old file, until it begins the new one. */
static gboolean
has_successor (const SvFileInput *self)
{
  struct stat opened, named;

  if (is_stdin (self) || self->group != NULL || stat (self->path, &named) != 0 ||
      fstat (self->fd, &opened) != 0)
    return FALSE;
  return (named.st_ino != opened.st_ino || named.st_dev != opened.st_dev) && named.st_size > 0 &&
         opened.st_size <= lseek (self->fd, 0, SEEK_CUR);
}

/* The size cannot tell: between two looks, a file may be emptied and grow past where it was. */
static gboolean
was_rewritten (const SvFileInput *self)
{
  off_t start = lseek (self->fd, 0, SEEK_CUR) - (off_t) self->tail_len;
  char found[TAIL_SIZE];

  return pread (self->fd, found, self->tail_len, start) != (gssize) self->tail_len ||
         memcmp (found, self->tail, self->tail_len) != 0;
}

static void
remember_tail (SvFileInput *self, const char *bytes, gsize len)
{
  gsize n_new = MIN (len, TAIL_SIZE), n_old = MIN (self->tail_len, TAIL_SIZE - n_new);

  memmove (self->tail, self->tail + self->tail_len - n_old, n_old);
  memcpy (self->tail + n_old, bytes + len - n_new, n_new);
  self->tail_len = n_old + n_new;
}

static void
restart (SvFileInput *self)
{
  sv_importer_finish (self->importer, NULL);
  report (self, SV_DIAGNOSTIC_FILE_RESTARTED, "it was replaced or emptied, and is read again from its start");
  /* Standard input cannot be opened anew, and shares its position with this descriptor. */
  lseek (self->fd, 0, SEEK_SET);
  stop_reading (self);
  self->progress.n_bytes_read = self->tail_len = 0;
  sv_file_input_start (self);
}

static void
follow (SvFileInput *self, gboolean is_rewritten)
{
  if (self->backlog_watch != NULL) {
    set_source (self, g_timeout_source_new (FOLLOW_INTERVAL_MS), read_block);
    return;
  }
  /* What the file held at the start is there as soon as it counts as loaded. */
  if (self->progress.state == SV_FILE_LOADING)
    sv_importer_pause (self->importer);
  if (is_rewritten || has_successor (self))
    restart (self);
  else
    set_source (self, g_timeout_source_new (FOLLOW_INTERVAL_MS), read_block);
  if (self->progress.state == SV_FILE_LOADING)
    self->progress.state = SV_FILE_STREAMING;
}

static gboolean
on_pause_timer (gpointer data)
{
  SvFileInput *self = data;

  sv_importer_pause (self->importer);
  if (self->holding.n_held == 0)
    sv_ingest_clear_source (&self->pause_timer);
  self->ingest->flush (self->ingest, self->context.transport == SV_TRANSPORT_PIPE);
  return G_SOURCE_CONTINUE;
}

static gssize
read_bytes (SvFileInput *self)
{
  if (self->group != NULL)
    return (gssize) self->group->read (self->group, self->ingest->block, SV_READ_SIZE);
  return read (self->fd, self->ingest->block, SV_READ_SIZE);
}

static gboolean
read_block (gpointer data)
{
  SvFileInput *self = data;
  gboolean is_followed = self->mode == SV_READ_FOLLOW && self->is_regular;
  gboolean is_rewritten = is_followed && self->group == NULL && self->tail_len > 0 && was_rewritten (self);
  gssize len = is_rewritten ? 0 : read_bytes (self);
  SvFileState state_before = self->progress.state;
  guint64 n_bytes_before = self->progress.n_bytes_read;
  g_autoptr (GError) error = NULL;

  if (len < 0 && (errno == EAGAIN || errno == EINTR))
    return G_SOURCE_CONTINUE;
  self->ingest->is_loading_file = self->is_regular && !is_followed;
  if (len < 0) {
    end (self, g_strerror (errno));
  } else if (len == 0 && is_followed) {
    follow (self, is_rewritten);
    if (self->progress.state == state_before && self->progress.n_bytes_read == n_bytes_before)
      return G_SOURCE_CONTINUE;
  } else if (len == 0) {
    /* With a backlog, the end is read again once that is worked off. */
    sv_importer_close (self->importer);
    if (sv_importer_get_backlog (self->importer).fd < 0)
      end (self, sv_importer_finish (self->importer, &error) ? NULL : error->message);
  } else {
    self->progress.n_bytes_read += (guint64) len;
    remember_tail (self, self->ingest->block, (gsize) len);
    self->ingest->block[len] = '\0';
    if (!sv_importer_feed (self->importer, self->ingest->block, (gsize) len, &error))
      end (self, error->message);
    else if (is_followed)
      set_source (self, g_idle_source_new (), read_block);
    if (self->progress.state == SV_FILE_STREAMING && self->pause_timer == NULL)
      self->pause_timer =
          sv_ingest_attach (self->ingest, g_timeout_source_new (PAUSE_DELAY_MS), on_pause_timer, self);
  }
  end_turn (self);
  return G_SOURCE_CONTINUE;
}

void
sv_file_input_drain (SvFileInput *self)
{
  int n_waiting = 0;

  if (self->fd >= 0 && ioctl (self->fd, FIONREAD, &n_waiting) == 0)
    for (; n_waiting > 0 && self->progress.state != SV_FILE_DONE; n_waiting -= SV_READ_SIZE)
      read_block (self);
  if (self->backlog_watch != NULL) {
    sv_importer_wait (self->importer);
    on_backlog_ready (-1, G_IO_IN, self);
  }
  if (self->pause_timer != NULL)
    on_pause_timer (self);
}

void
sv_file_input_cancel (SvFileInput *self)
{
  if (self->progress.state == SV_FILE_WAITING || self->progress.state == SV_FILE_LOADING)
    report (self, SV_DIAGNOSTIC_LOAD_CANCELLED, "loading was cancelled");
  stop_reading (self);
}
