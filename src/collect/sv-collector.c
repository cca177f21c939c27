#include "sv-collector.h"

#include "sv-server.h"

#include <stdio.h>
#include <unistd.h>

/* How long a gap in a stream's numbering may wait for the records that would fill it. */
#define SETTLE_DELAY_MS 1000
/* On some processors the kernel copies into an unaligned buffer several times more slowly. */
#define READ_ALIGNMENT 4096

struct _SvCollector {
  SvIngest ingest;
  SvDestination *destination;
  GThread *thread;
  SvConnectedSources *connected;
  GPtrArray *addresses, *paths;
  _Atomic gboolean are_ports_closed; /* so that draining need not touch @addresses from its thread */

  /* The ingest thread's own. */
  SvServer *server;
  GPtrArray *files, *connectors;
  guint n_files_before_batch;
  SvFileInput *mapped; /* the latest that was */
  GSource *settle_timer, *release_timer;
  gint64 release_time;
  SvSink released; /* takes what the held inputs release */
  SvSink live;
  gboolean has_taken_live; /* there, since the last flush */
  gboolean has_listened, is_stopping;

  GMutex lock;
  GCond changed;
  SvCollectorStatus status;
};

typedef struct _Request Request;

struct _Request {
  SvCollector *collector;
  void (*perform) (SvCollector *self, Request *request);
  SvCollectorCall call;
  gpointer data;
  SvReadMode mode;
  const SvLogMapping *mapping;
  gboolean *is_done;
};

static SvFileInput *
get_file (SvCollector *self, guint index)
{
  return g_ptr_array_index (self->files, index);
}

static gboolean
map_file (SvCollector *self, guint index)
{
  SvFileInput *file = get_file (self, index);
  guint64 n_events = 0;
  int fd;

  if (self->destination->map == NULL || self->has_listened || self->connectors->len > 0 ||
      index + 1 < self->files->len || sv_held_inputs_have_any (&self->ingest.held_inputs) ||
      (fd = sv_file_input_open_whole (file)) < 0)
    return FALSE;
  if ((n_events = self->destination->map (self->destination, fd, sv_file_input_get_progress (file)->name)) >
      0)
    sv_file_input_mark_mapped (self->mapped = file, n_events);
  close (fd);
  return n_events > 0;
}

/* Starts the next file if none is loading. */
static SvCollectorStatus
advance_files (SvCollector *self)
{
  SvCollectorStatus status = { sv_server_get_n_connections (self->server), self->connectors->len };
  guint64 size = 0, n_bytes_read = 0;

  for (guint i = 0; i < self->files->len; i++) {
    const SvFileProgress *progress = sv_file_input_get_progress (get_file (self, i));

    if (progress->state == SV_FILE_WAITING && status.n_loading == 0 &&
        (status.n_streams > 0 || !map_file (self, i)))
      sv_file_input_start (get_file (self, i));
    status.n_loading += progress->state == SV_FILE_WAITING || progress->state == SV_FILE_LOADING;
    status.n_streams += progress->state == SV_FILE_STREAMING;
    if (i >= self->n_files_before_batch) {
      size += progress->size;
      n_bytes_read += MIN (progress->n_bytes_read, progress->size);
    }
  }
  if (status.n_loading == 0)
    self->n_files_before_batch = self->files->len;
  status.fraction_loaded = size > 0 ? (double) n_bytes_read / (double) size : 0;
  return status;
}

static gboolean
on_settle_timer (gpointer data)
{
  SvCollector *self = data;

  sv_ingest_clear_source (&self->settle_timer);
  if (self->status.n_loading == 0) {
    sv_loss_detector_settle (self->ingest.loss_detector);
    sv_loss_detector_forget_unused (self->ingest.loss_detector, self->ingest.sources);
    self->destination->flush (self->destination, FALSE);
  }
  return G_SOURCE_REMOVE;
}

static SvTaken
take_released (SvSink *sink, const SvEvent *events, guint count)
{
  SvCollector *self = (SvCollector *) ((char *) sink - offsetof (SvCollector, released));

  return sv_loss_detector_add_events (self->ingest.loss_detector, events, count, FALSE);
}

static SvTaken
take_live (SvSink *sink, const SvEvent *events, guint count)
{
  SvCollector *self = (SvCollector *) ((char *) sink - offsetof (SvCollector, live));

  self->has_taken_live = TRUE;
  return sv_loss_detector_add_events (self->ingest.loss_detector, events, count, FALSE);
}

static void
add_entry (SvHeldInputs *held_inputs, const SvJournalEntry *entry)
{
  SvCollector *self = (SvCollector *) ((char *) held_inputs - offsetof (SvCollector, ingest.held_inputs));

  if (self->destination->add_entry != NULL)
    self->destination->add_entry (self->destination, entry);
}

static void
write_out (SvHeldInputs *held_inputs)
{
  SvIngest *ingest = (SvIngest *) ((char *) held_inputs - offsetof (SvIngest, held_inputs));

  ingest->flush (ingest, TRUE);
}

static gboolean
on_release_timer (gpointer data)
{
  SvCollector *self = data;

  self->release_time = 0;
  sv_ingest_clear_source (&self->release_timer);
  self->ingest.flush (&self->ingest, FALSE);
  return G_SOURCE_REMOVE;
}

/* Returns whether live events have been released since the last call. */
static gboolean
release_due (SvCollector *self)
{
  SvHeldInputs *held_inputs = &self->ingest.held_inputs;
  gboolean is_live;
  gint64 due;

  sv_held_inputs_release (held_inputs, SV_RELEASE_DUE);
  if ((due = sv_held_inputs_get_due (held_inputs)) != 0 &&
      (self->release_time == 0 || due < self->release_time)) {
    gint64 delay = MAX (due - held_inputs->get_time (), 0) / G_TIME_SPAN_MILLISECOND + 1;

    self->release_time = due;
    sv_ingest_clear_source (&self->release_timer);
    self->release_timer =
        sv_ingest_attach (&self->ingest, g_timeout_source_new ((guint) delay), on_release_timer, self);
  }
  is_live = held_inputs->has_released_live;
  held_inputs->has_released_live = FALSE;
  return is_live;
}

static gboolean
is_full (SvIngest *ingest)
{
  SvDestination *destination = ((SvCollector *) ingest)->destination;

  return destination->is_full != NULL && destination->is_full (destination);
}

static gboolean
flush (SvIngest *ingest, gboolean is_live)
{
  SvCollector *self = (SvCollector *) ingest;
  SvCollectorStatus status = advance_files (self);

  if (status.n_loading == 0)
    sv_held_inputs_release (&ingest->held_inputs, SV_RELEASE_FILES);
  sv_loss_detector_expect_files (ingest->loss_detector, status.n_loading);
  if (status.n_loading == 0 && self->status.n_loading > 0)
    sv_loss_detector_settle (ingest->loss_detector);
  else if (self->settle_timer == NULL)
    self->settle_timer =
        sv_ingest_attach (ingest, g_timeout_source_new (SETTLE_DELAY_MS), on_settle_timer, self);

  ingest->is_loading_file = FALSE;
  is_live |= release_due (self) || self->has_taken_live;
  self->has_taken_live = FALSE;

  g_mutex_lock (&self->lock);
  if (status.n_loading == 0 || status.n_connections < self->status.n_connections)
    g_cond_broadcast (&self->changed);
  self->status = status;
  g_mutex_unlock (&self->lock);
  return self->destination->flush (self->destination, is_live);
}

static gpointer
run_ingest (gpointer data)
{
  SvCollector *self = data;

  g_main_context_push_thread_default (self->ingest.context);
  while (!self->is_stopping || sv_server_get_n_connections (self->server) > 0)
    g_main_context_iteration (self->ingest.context, TRUE);
  sv_held_inputs_release (&self->ingest.held_inputs, SV_RELEASE_ALL);
  sv_loss_detector_settle (self->ingest.loss_detector);
  self->destination->flush (self->destination, self->ingest.held_inputs.has_released_live);
  g_main_context_pop_thread_default (self->ingest.context);
  return NULL;
}

SvCollector *
sv_collector_new (SvDestination *destination, const SvReaderOptions *options)
{
  SvCollector *self = g_new0 (SvCollector, 1);

  self->ingest = (SvIngest){ g_main_context_new (),
                             sv_sources_new (),
                             sv_diagnostics_new (),
                             .options = options != NULL ? *options : (SvReaderOptions){ 0 },
                             .block = g_aligned_alloc (1, SV_READ_SIZE + SV_READ_PADDING, READ_ALIGNMENT),
                             .flush = flush,
                             .is_full = is_full };
  self->released = (SvSink){ take_released };
  self->live = (SvSink){ take_live };
  self->ingest.held_inputs =
      (SvHeldInputs){ sv_ingest_make_reader_context (&self->ingest, SV_TRANSPORT_FILE, &self->released),
                      g_get_monotonic_time, add_entry, write_out };
  self->ingest.loss_detector = sv_loss_detector_new (&destination->sink, self->ingest.diagnostics);
  self->destination = destination;
  self->addresses = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->addresses, NULL);
  self->paths = g_ptr_array_new_with_free_func (g_free);
  self->connected = sv_connected_sources_new (&self->ingest);
  self->server = sv_server_new (&self->ingest, self->connected);
  self->files = g_ptr_array_new_with_free_func ((GDestroyNotify) sv_file_input_free);
  self->connectors = g_ptr_array_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->thread = g_thread_new ("ingest", run_ingest, self);
  return self;
}

static gboolean
on_request (gpointer data)
{
  Request *request = data;
  SvCollector *self = request->collector;

  if (request->perform != NULL)
    request->perform (self, request);
  if (request->call != NULL)
    request->call (request->data);
  flush (&self->ingest, FALSE);
  if (request->is_done != NULL) {
    g_mutex_lock (&self->lock);
    *request->is_done = TRUE;
    g_cond_broadcast (&self->changed);
    g_mutex_unlock (&self->lock);
  }
  g_free (request);
  return G_SOURCE_REMOVE;
}

/* Requests are performed in the order in which they were posted. */
static void
post (SvCollector *self, Request request)
{
  g_assert (self->thread != NULL);
  request.collector = self;
  g_source_unref (sv_ingest_attach (&self->ingest, g_idle_source_new (), on_request,
                                    g_memdup2 (&request, sizeof request)));
}

static void
post_and_wait (SvCollector *self, Request request)
{
  gboolean is_done = FALSE;

  request.is_done = &is_done;
  post (self, request);
  g_mutex_lock (&self->lock);
  while (!is_done)
    g_cond_wait (&self->changed, &self->lock);
  g_mutex_unlock (&self->lock);
}

static void
stop_dialing (SvCollector *self)
{
  while (self->connectors->len > 0)
    sv_connector_free (g_ptr_array_steal_index (self->connectors, 0));
}

static void
perform_stop (SvCollector *self, Request *request)
{
  self->is_stopping = TRUE;
  stop_dialing (self);
  g_ptr_array_set_size (self->files, 0);
  sv_server_wind_down (self->server);
}

void
sv_collector_stop (SvCollector *self)
{
  if (self->thread == NULL)
    return;
  post (self, (Request){ .perform = perform_stop });
  g_thread_join (g_steal_pointer (&self->thread));
}

void
sv_collector_free (SvCollector *self)
{
  sv_collector_stop (self);
  sv_ingest_clear_source (&self->settle_timer);
  sv_ingest_clear_source (&self->release_timer);
  g_ptr_array_unref (self->files);
  g_ptr_array_unref (self->connectors);
  g_ptr_array_unref (self->addresses);
  g_ptr_array_unref (self->paths);
  sv_server_free (self->server);
  sv_connected_sources_free (self->connected);
  sv_loss_detector_free (self->ingest.loss_detector);
  sv_held_inputs_clear (&self->ingest.held_inputs);
  g_datalist_clear (&self->ingest.shared);
  sv_diagnostics_free (self->ingest.diagnostics);
  sv_sources_unref (self->ingest.sources);
  g_main_context_unref (self->ingest.context);
  g_aligned_free (self->ingest.block);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  g_free (self);
}

SvSources *
sv_collector_get_sources (SvCollector *self)
{
  return self->ingest.sources;
}

SvDiagnostics *
sv_collector_get_diagnostics (SvCollector *self)
{
  return self->ingest.diagnostics;
}

const SvReaderOptions *
sv_collector_get_reader_options (SvCollector *self)
{
  return &self->ingest.options;
}

GMainContext *
sv_collector_get_context (SvCollector *self)
{
  return self->ingest.context;
}

SvCollectorStatus
sv_collector_get_status (SvCollector *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->status;
}

gboolean
sv_collector_is_loading_file (SvCollector *self)
{
  return self->ingest.is_loading_file;
}

static void
perform_listen (SvCollector *self, Request *request)
{
  self->has_listened = TRUE;
  sv_server_add_port (self->server, request->data);
}

void
sv_collector_listen (SvCollector *self, GPtrArray *ports)
{
  if (atomic_exchange (&self->are_ports_closed, FALSE))
    g_ptr_array_remove_range (self->addresses, 0, self->addresses->len - 1);
  while (ports->len > 0) {
    SvPort *port = g_ptr_array_steal_index (ports, 0);

    fprintf (stderr, "listening on %s\n", port->address);
    g_ptr_array_insert (self->addresses, (int) self->addresses->len - 1, g_strdup (port->address));
    post (self, (Request){ .perform = perform_listen, .data = port });
  }
}

static void
perform_close_port (SvCollector *self, Request *request)
{
  g_autofree char *address = request->data;

  sv_server_close_port (self->server, address);
}

void
sv_collector_close_port (SvCollector *self, const char *address)
{
  for (guint i = 0; i + 1 < self->addresses->len; i++) {
    if (g_str_equal (self->addresses->pdata[i], address)) {
      post (self,
            (Request){ .perform = perform_close_port, .data = g_ptr_array_steal_index (self->addresses, i) });
      return;
    }
  }
}

const char *const *
sv_collector_get_addresses (SvCollector *self)
{
  return (const char *const *) self->addresses->pdata +
         (self->are_ports_closed ? self->addresses->len - 1 : 0);
}

static void
perform_connect (SvCollector *self, Request *request)
{
  g_ptr_array_add (self->connectors, sv_connector_new (&self->ingest, request->data));
}

void
sv_collector_connect (SvCollector *self, GPtrArray *addresses)
{
  while (addresses->len > 0)
    post (self, (Request){ .perform = perform_connect, .data = g_ptr_array_steal_index (addresses, 0) });
}

static void
perform_wind_down (SvCollector *self, Request *request)
{
  stop_dialing (self);
  sv_server_wind_down (self->server);
  self->are_ports_closed = TRUE;
}

static void
perform_settle (SvCollector *self, Request *request)
{
  if (self->status.n_loading == 0)
    sv_loss_detector_settle (self->ingest.loss_detector);
}

void
sv_collector_drain (SvCollector *self)
{
  post_and_wait (self, (Request){ .perform = perform_wind_down });
  g_mutex_lock (&self->lock);
  while (self->status.n_connections > 0)
    g_cond_wait (&self->changed, &self->lock);
  g_mutex_unlock (&self->lock);
  post_and_wait (self, (Request){ .perform = perform_settle });
}

static void
perform_release (SvCollector *self, Request *request)
{
  sv_held_inputs_release (&self->ingest.held_inputs,
                          self->status.n_loading == 0 ? SV_RELEASE_ALL : SV_RELEASE_DUE);
  perform_settle (self, request);
}

void
sv_collector_catch_up (SvCollector *self, gint64 timeout_us)
{
  gint64 deadline;

  post_and_wait (self, (Request){ 0 });
  deadline = g_get_monotonic_time () + timeout_us;
  g_mutex_lock (&self->lock);
  while (self->status.n_connections > 0 && g_cond_wait_until (&self->changed, &self->lock, deadline))
    continue;
  g_mutex_unlock (&self->lock);
  post_and_wait (self, (Request){ .perform = perform_release });
}

GPtrArray *
sv_collector_list_connected (SvCollector *self)
{
  return sv_connected_sources_list (self->connected);
}

typedef struct {
  GTask *task;
  GPtrArray *sources;
  SvInstruction *instruction;
} Steering;

static void
return_outcomes (GArray *outcomes, gpointer task)
{
  g_task_return_pointer (task, g_array_ref (outcomes), (GDestroyNotify) g_array_unref);
  g_object_unref (task);
}

static void
perform_steer (SvCollector *self, Request *request)
{
  Steering *steering = request->data;

  sv_connected_sources_steer (self->connected, steering->sources, steering->instruction, return_outcomes,
                              steering->task);
  g_ptr_array_unref (steering->sources);
  sv_instruction_free (steering->instruction);
  g_free (steering);
}

void
sv_collector_steer_async (SvCollector *self, GPtrArray *sources, SvInstruction *instruction,
                          GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
  Steering steering = { g_task_new (NULL, cancellable, callback, data), g_ptr_array_ref (sources),
                        instruction };

  post (self, (Request){ .perform = perform_steer, .data = g_memdup2 (&steering, sizeof steering) });
}

GArray *
sv_collector_steer_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

static void
forget_counts (SvCollector *self)
{
  sv_loss_detector_reset (self->ingest.loss_detector);
  for (guint32 i = 0; i < sv_sources_get_count (self->ingest.sources); i++) {
    SvSource *source = sv_sources_get (self->ingest.sources, i);

    source->n_events = 0;
    source->n_lost = 0;
    source->clocks = 0;
  }
  sv_diagnostics_clear (self->ingest.diagnostics);
}

static void
perform_read (SvCollector *self, Request *request)
{
  g_auto (GStrv) paths = request->data;
  int fd = self->mapped != NULL ? self->destination->unmap (self->destination) : -1;

  /* A mapped file cannot take other events in, so it is read after all. */
  if (fd >= 0) {
    forget_counts (self);
    sv_file_input_read_again (self->mapped, fd);
  }
  sv_file_input_gather (&self->ingest, (const char *const *) paths, request->mode, self->files);
}

void
sv_collector_read (SvCollector *self, const char *const *paths, SvReadMode mode)
{
  for (const char *const *path = paths; *path != NULL; path++)
    g_ptr_array_add (self->paths, g_strdup (*path));
  post (self, (Request){ .perform = perform_read, .data = g_strdupv ((char **) paths), .mode = mode });
}

const GPtrArray *
sv_collector_get_paths (SvCollector *self)
{
  return self->paths;
}

static void
perform_read_as_logs (SvCollector *self, Request *request)
{
  g_auto (GStrv) paths = request->data;
  g_autoptr (GHashTable) done = g_hash_table_new (g_str_hash, g_str_equal);

  /* A file that was opened twice in vain is read once. */
  for (guint i = self->files->len; i-- > 0;)
    if (g_hash_table_add (done, sv_file_input_get_progress (get_file (self, i))->name))
      sv_file_input_read_as_log (get_file (self, i), (const char *const *) paths, request->mapping);
  self->n_files_before_batch = 0;
}

void
sv_collector_read_as_logs (SvCollector *self, const char *const *paths, const SvLogMapping *mapping)
{
  post (self, (Request){
                  .perform = perform_read_as_logs, .data = g_strdupv ((char **) paths), .mapping = mapping });
}

static void
perform_cancel (SvCollector *self, Request *request)
{
  for (guint i = 0; i < self->files->len; i++)
    if (sv_file_input_get_progress (get_file (self, i))->state != SV_FILE_STREAMING)
      sv_file_input_cancel (get_file (self, i));
}

void
sv_collector_cancel_loading (SvCollector *self)
{
  post (self, (Request){ .perform = perform_cancel });
}

void
sv_collector_wait (SvCollector *self)
{
  post_and_wait (self, (Request){ 0 });
  g_mutex_lock (&self->lock);
  while (self->status.n_loading > 0)
    g_cond_wait (&self->changed, &self->lock);
  g_mutex_unlock (&self->lock);
}

static void
progress_clear (gpointer data)
{
  SvFileProgress *progress = data;

  g_free (progress->name);
  g_free (progress->format);
}

static void
perform_list (SvCollector *self, Request *request)
{
  for (guint i = 0; i < self->files->len; i++) {
    SvFileProgress copy = *sv_file_input_get_progress (get_file (self, i));

    copy.name = g_strdup (copy.name);
    copy.format = g_strdup (copy.format);
    g_array_append_val (request->data, copy);
  }
}

GArray *
sv_collector_list_files (SvCollector *self)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (SvFileProgress));

  g_array_set_clear_func (list, progress_clear);
  post_and_wait (self, (Request){ .perform = perform_list, .data = list });
  return list;
}

void
sv_collector_run (SvCollector *self, SvCollectorCall call, gpointer data)
{
  post_and_wait (self, (Request){ .call = call, .data = data });
}

SvSink *
sv_collector_get_sink (SvCollector *self)
{
  return &self->live;
}

static void
perform_reset (SvCollector *self, Request *request)
{
  perform_cancel (self, request);
  sv_held_inputs_clear (&self->ingest.held_inputs);
  forget_counts (self);
  sv_loss_detector_forget_unused (self->ingest.loss_detector, self->ingest.sources);
}

void
sv_collector_reset (SvCollector *self, SvCollectorCall call, gpointer data)
{
  g_ptr_array_set_size (self->paths, 0);
  post (self, (Request){ .perform = perform_reset, .call = call, .data = data });
}
