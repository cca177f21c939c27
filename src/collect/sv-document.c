#include "sv-document.h"

#include "sv-store.h"

#define MIN_PUBLISH_INTERVAL (16 * G_TIME_SPAN_MILLISECOND)
/* Ordering very late events is costly, so publishing gets at most this share of the ingest thread. */
#define PUBLISH_SHARE 5

typedef struct {
  SvDestination destination;
  SvDocument *document;
} Destination;

struct _SvDocument {
  GObject parent_instance;
  Destination destination;
  SvCollector *collector;
  GSource *notifier;

  /* The ingest thread's own. */
  SvStore *store;
  GSource *publisher;
  gint64 next_publish;
  guint64 n_events, n_flushed;

  GMutex lock;
  SvSnapshot *snapshot;
  SvCollectorStatus status;
  SvEventId last_live, last_saved;
};

G_DEFINE_FINAL_TYPE (SvDocument, sv_document, G_TYPE_OBJECT)

static guint changed_signal;

static gboolean
dispatch_once (GSource *source, GSourceFunc callback, gpointer data)
{
  g_source_set_ready_time (source, -1);
  return callback (data);
}

/* A source that any thread can schedule, any number of times, with g_source_set_ready_time(). */
static GSource *
attach_alarm (GMainContext *context, GSourceFunc callback, gpointer data)
{
  static GSourceFuncs funcs = { .dispatch = dispatch_once };
  GSource *source = g_source_new (&funcs, sizeof (GSource));

  g_source_set_callback (source, callback, data, NULL);
  g_source_attach (source, context);
  return source;
}

static gboolean
on_notify (gpointer data)
{
  g_signal_emit (data, changed_signal, 0);
  return G_SOURCE_CONTINUE;
}

static void
publish (gpointer data)
{
  SvDocument *self = data;
  gint64 start = g_get_monotonic_time ();
  SvSnapshot *snapshot = sv_store_take_snapshot (self->store);
  SvCollectorStatus status = sv_collector_get_status (self->collector);
  SvSnapshot *previous;

  self->next_publish = start + MAX (MIN_PUBLISH_INTERVAL, PUBLISH_SHARE * (g_get_monotonic_time () - start));
  g_mutex_lock (&self->lock);
  previous = self->snapshot;
  self->snapshot = snapshot;
  self->status = status;
  g_mutex_unlock (&self->lock);
  sv_snapshot_unref (previous);
  g_source_set_ready_time (self->notifier, 0);
}

static gboolean
on_publish (gpointer data)
{
  publish (data);
  return G_SOURCE_CONTINUE;
}

static const char *
take_event (SvSink *sink, const SvEvent *event)
{
  SvDocument *self = ((Destination *) sink)->document;
  const char *refusal = sv_store_append (self->store, event);

  self->n_events += refusal == NULL;
  return refusal;
}

static gboolean
flush (SvDestination *destination, gboolean is_live)
{
  SvDocument *self = ((Destination *) destination)->document;

  if (is_live && self->n_events > self->n_flushed) {
    g_mutex_lock (&self->lock);
    self->last_live = self->n_events;
    g_mutex_unlock (&self->lock);
  }
  self->n_flushed = self->n_events;
  g_source_set_ready_time (self->publisher, self->next_publish);
  return TRUE;
}

static void
sv_document_finalize (GObject *object)
{
  SvDocument *self = SV_DOCUMENT (object);

  sv_collector_stop (self->collector);
  sv_ingest_clear_source (&self->publisher);
  sv_ingest_clear_source (&self->notifier);
  sv_collector_free (self->collector);
  sv_snapshot_unref (self->snapshot);
  sv_store_free (self->store);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (sv_document_parent_class)->finalize (object);
}

static void
sv_document_class_init (SvDocumentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = sv_document_finalize;
  changed_signal =
      g_signal_new ("changed", SV_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
sv_document_init (SvDocument *self)
{
  g_mutex_init (&self->lock);
  self->destination = (Destination){ { { take_event }, flush }, self };
  self->notifier = attach_alarm (g_main_context_get_thread_default (), on_notify, self);
}

SvDocument *
sv_document_new (SvTimeUnit unit)
{
  SvDocument *self = g_object_new (SV_TYPE_DOCUMENT, NULL);

  self->collector = sv_collector_new (&self->destination.destination, unit);
  self->store = sv_store_new (sv_collector_get_sources (self->collector));
  self->snapshot = sv_store_take_snapshot (self->store);
  self->publisher = attach_alarm (sv_collector_get_context (self->collector), on_publish, self);
  return self;
}

SvCollector *
sv_document_get_collector (SvDocument *self)
{
  return self->collector;
}

SvSnapshot *
sv_document_get_snapshot (SvDocument *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return sv_snapshot_ref (self->snapshot);
}

SvCollectorStatus
sv_document_get_status (SvDocument *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->status;
}

SvSnapshot *
sv_document_wait (SvDocument *self)
{
  sv_collector_wait (self->collector);
  sv_collector_run (self->collector, publish, self);
  return sv_document_get_snapshot (self);
}

SvSnapshot *
sv_document_drain (SvDocument *self)
{
  sv_collector_drain (self->collector);
  sv_collector_run (self->collector, publish, self);
  return sv_document_get_snapshot (self);
}

static void
replace_store (gpointer data)
{
  SvDocument *self = data;

  sv_store_free (self->store);
  self->store = sv_store_new (sv_collector_get_sources (self->collector));
  self->n_events = self->n_flushed = 0;
  publish (self);
  g_mutex_lock (&self->lock);
  self->last_live = self->last_saved = SV_NO_EVENT;
  g_mutex_unlock (&self->lock);
}

void
sv_document_clear (SvDocument *self)
{
  sv_collector_reset (self->collector, replace_store, self);
}

gboolean
sv_document_has_unsaved_events (SvDocument *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->last_live > self->last_saved;
}

void
sv_document_mark_saved (SvDocument *self, SvSnapshot *saved)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (sv_snapshot_get_table (saved) == sv_snapshot_get_table (self->snapshot))
    self->last_saved = MAX (self->last_saved, sv_snapshot_get_n_events (saved));
}
