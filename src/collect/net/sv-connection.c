#include "sv-connection.h"

#include "sv-access.h"
#include "sv-error.h"
#include "sv-importer.h"
#include "sv-json.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <sys/socket.h>

#define TOKEN_TIMEOUT_MS 5000
#define WIND_DOWN_MS 1000
/* A client with no greeting cannot be told to stop, so a short silence is taken as its end. */
#define QUIET_MS 100
/* How long a reader may hold events back to look ahead. */
#define PAUSE_DELAY_MS 100
/* How often the destination is asked again about records that it could not make safe. */
#define ACK_RETRY_MS 250
/* Commands must not pile up for a client that never reads. */
#define MAX_UNSENT (64 * 1024)
/* A busy client is read again before its events are flushed, since larger writes cost the kernel less. The
 * limit is a time, so that input which is slow or expands greatly gets one read. */
#define MIN_BUSY_READ (16 * 1024)
#define MAX_TURN (2 * G_TIME_SPAN_MILLISECOND)

struct _SvConnection {
  SvSink sink;
  SvIngest *ingest;
  SvConnectedSources *connected;
  GSocket *socket;
  char *name, *source_name, *token;
  SvReaderContext context;
  SvImporter *importer;
  SvClaim claim;
  GSource *readable; /* NULL while the reader's backlog is full */
  GSource *writable, *deadline, *pause_timer, *ack_timer, *backlog_watch;
  SvConnectionEnded ended;
  gpointer ended_data;

  SvSource *source; /* from the greeting, or else from the first event */
  SvConnectedSource *peer;
  char *request;
  GError *denial;                   /* of a request */
  char start[SV_ACCESS_START_SIZE]; /* the first bytes, which are too few for a record */
  gsize start_len;
  gboolean is_greeted, said_goodbye;
  gboolean is_flushed, is_inside_line;
  guint64 last_seq, safe_seq;
  gboolean owes_ack;
  GString *unsent;
  gint64 wind_down_end; /* monotonic; 0 while serving */
};

static void send_pending (SvConnection *self);

static gboolean
on_writable (int fd, GIOCondition condition, gpointer data)
{
  send_pending (data);
  return G_SOURCE_CONTINUE;
}

static void
send_pending (SvConnection *self)
{
  int fd = g_socket_get_fd (self->socket);

  sv_ingest_clear_source (&self->writable);
  while (self->unsent->len > 0 || self->owes_ack) {
    gssize sent;

    /* Only the latest acknowledgement matters, so they do not pile up for a client that never reads. */
    if (self->unsent->len == 0) {
      g_string_printf (self->unsent, "{\"sv_ack\":%" G_GUINT64_FORMAT "}\n", self->safe_seq);
      self->owes_ack = FALSE;
    }
    sent = send (fd, self->unsent->str, self->unsent->len, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR)) {
      self->writable = sv_ingest_attach (self->ingest, g_unix_fd_source_new (fd, G_IO_OUT),
                                         G_SOURCE_FUNC (on_writable), self);
      return;
    }
    /* A client that no longer reads may still have records on their way, so a failure ends nothing. */
    g_string_erase (self->unsent, 0, sent < 0 ? (gssize) self->unsent->len : sent);
  }
}

static void
send_line (SvConnection *self, const char *line)
{
  g_string_append (self->unsent, line);
  send_pending (self);
}

static void
say_goodbye (SvConnection *self)
{
  if (self->is_greeted && self->wind_down_end != 0)
    send_line (self, "{\"sv_goodbye\":{}}\n");
}

static gboolean
send_command (gpointer data, const char *line)
{
  SvConnection *self = data;

  if (self->unsent->len > MAX_UNSENT)
    return FALSE;
  send_line (self, line);
  return TRUE;
}

G_GNUC_NO_INLINE static void
set_source (SvConnection *self, SvSource *source, gboolean is_steerable)
{
  if (source == self->source)
    return;
  if (self->source != NULL) {
    self->source->n_connections--;
    g_clear_pointer (&self->peer, sv_connected_source_leave);
  }
  if ((self->source = source) != NULL) {
    source->n_connections++;
    self->peer = sv_connected_sources_join (self->connected, source, is_steerable, send_command, self);
  }
}

SV_INLINES_CALLEES static SvTaken
take_events (SvSink *sink, const SvEvent *events, guint count)
{
  SvConnection *self = (SvConnection *) sink;
  gboolean is_own = self->is_greeted && events->source == self->source;
  SvTaken taken;

  sv_importer_note_progress (self->importer);
  if (self->source == NULL)
    set_source (self, events->source, FALSE);
  taken = sv_loss_detector_add_events (self->ingest->loss_detector, events, count, is_own);
  if (is_own) {
    self->last_seq = MAX (self->last_seq, events[sv_taken_count_all (taken) - 1].seq);
    self->said_goodbye = self->is_flushed = FALSE;
  }
  return taken;
}

static void
take_greeting (SvSink *sink, const SvGreeting *greeting)
{
  SvConnection *self = (SvConnection *) sink;

  if (greeting->is_for_file)
    return;
  /* A source that is being handed over obeys commands, though its state only follows its second greeting. */
  set_source (self, greeting->source, greeting->handed_over && greeting->first_seq == 0);
  self->is_greeted = self->owes_ack = TRUE;
  self->said_goodbye = self->is_flushed = FALSE;
  self->last_seq = self->safe_seq = MAX (greeting->first_seq, 1) - 1;
  if (self->wind_down_end == 0)
    sv_ingest_clear_source (&self->deadline);
  sv_loss_detector_add_greeting (self->ingest->loss_detector, greeting);
  send_pending (self);
  say_goodbye (self);
}

static void
take_goodbye (SvSink *sink, SvSource *source, guint64 last_seq)
{
  SvConnection *self = (SvConnection *) sink;

  self->said_goodbye = TRUE;
  sv_loss_detector_add_goodbye (self->ingest->loss_detector, source, last_seq);
}

static void
pass_to_steering (SvConnection *self, SvText body,
                  void (*take) (SvConnectedSource *peer, JsonObject *message))
{
  g_autoptr (JsonObject) message = NULL;

  if (body.len > SV_MAX_MESSAGE_SIZE)
    sv_diagnostics_report (self->ingest->diagnostics, SV_DIAGNOSTIC_OVER_LIMIT, 1, self->name, 0,
                           "steering message skipped: it is larger than 1 MiB");
  else if ((message = sv_message_parse (body)) != NULL)
    take (self->peer, message);
}

static void
take_message (SvSink *sink, SvText name, SvText body)
{
  SvConnection *self = (SvConnection *) sink;
  guint64 last_seq;

  sv_importer_note_progress (self->importer);
  if (!self->is_greeted)
    return;
  if (sv_text_is (name, "\"sv_state\"")) {
    pass_to_steering (self, body, sv_connected_source_take_state);
  } else if (sv_text_is (name, "\"sv_reply\"")) {
    pass_to_steering (self, body, sv_connected_source_take_reply);
  } else if (sv_text_is (name, "\"sv_flushed\"") &&
             sv_text_to_uint (sv_json_get (body, "last_seq"), &last_seq)) {
    self->is_flushed = TRUE;
    sv_loss_detector_add_goodbye (self->ingest->loss_detector, self->source, last_seq);
  }
}

/* A Unix socket has checked its user, and a listener with a token its token. */
static gboolean
is_open_to_all (const SvConnection *self)
{
  return self->token == NULL && g_socket_get_family (self->socket) != G_SOCKET_FAMILY_UNIX;
}

static void
take_request (SvSink *sink, SvText request)
{
  SvConnection *self = (SvConnection *) sink;

  /* Serving a request ends the reading, which must not happen to a source. */
  if (self->source != NULL || self->request != NULL || self->denial != NULL)
    return;
  if (!is_open_to_all (self) || sv_access_check_tcp_peer (self->socket, &self->denial))
    self->request = sv_text_dup (request);
  g_prefix_error (&self->denial, "control needs the same user, or a listener with --token-file: ");
}

static gboolean on_ack_timer (gpointer data);

static void
flush_and_acknowledge (SvConnection *self)
{
  gboolean is_safe = self->ingest->flush (self->ingest, TRUE);

  if (self->last_seq == self->safe_seq)
    return;
  if (is_safe) {
    self->safe_seq = self->last_seq;
    self->owes_ack = TRUE;
    send_pending (self);
  } else if (self->ack_timer == NULL) {
    self->ack_timer =
        sv_ingest_attach (self->ingest, g_timeout_source_new (ACK_RETRY_MS), on_ack_timer, self);
  }
}

static gboolean
on_ack_timer (gpointer data)
{
  SvConnection *self = data;

  sv_ingest_clear_source (&self->ack_timer);
  flush_and_acknowledge (self);
  return G_SOURCE_REMOVE;
}

/* @may_answer: a client that has not greeted us is never written to. */
static void
refuse (SvConnection *self, const char *reason, gboolean may_answer)
{
  sv_diagnostics_report (self->ingest->diagnostics, SV_DIAGNOSTIC_REFUSED_CONNECTION, 1, self->name, 0,
                         "connection refused: %s", reason);
  if (may_answer) {
    sv_message_append_refusal (self->unsent, reason);
    send_pending (self);
  }
  self->ended (self, self->ended_data);
}

static void
refuse_for_error (SvConnection *self, const GError *error)
{
  refuse (self, error->message, g_error_matches (error, SV_ERROR, SV_ERROR_BAD_GREETING));
}

/* A client that greeted us is not told, so that it comes back with what was not acknowledged. */
static void
evict (gpointer data)
{
  SvConnection *self = data;

  if (self->source != NULL)
    sv_loss_detector_add_possible_loss (self->ingest->loss_detector, self->source,
                                        "its connection was refused");
  refuse (self, SV_BUDGET_IS_SPENT, FALSE);
}

static void
finish (SvConnection *self, const char *reason_for_doubt)
{
  g_autoptr (GError) error = NULL;

  if (!sv_importer_finish (self->importer, &error)) {
    refuse_for_error (self, error);
    return;
  }
  if (reason_for_doubt != NULL && self->source != NULL && !self->said_goodbye)
    sv_loss_detector_add_possible_loss (self->ingest->loss_detector, self->source, reason_for_doubt);
  flush_and_acknowledge (self);
  self->ended (self, self->ended_data);
}

static gboolean
on_deadline (gpointer data)
{
  SvConnection *self = data;

  if (self->wind_down_end == 0)
    refuse (self, "no greeting with the token came in time", FALSE);
  else if (self->backlog_watch == NULL && g_socket_condition_check (self->socket, G_IO_IN) == 0)
    finish (self, self->is_greeted ? "it did not answer when the receiver stopped" : NULL);
  return G_SOURCE_CONTINUE;
}

static void
set_deadline (SvConnection *self, guint milliseconds)
{
  sv_ingest_clear_source (&self->deadline);
  self->deadline = sv_ingest_attach (self->ingest, g_timeout_source_new (milliseconds), on_deadline, self);
}

/* Then what is left to read is bounded, and was sent in good faith. */
static gboolean
has_hung_up (int fd)
{
  return poll (&(struct pollfd){ fd, POLLRDHUP }, 1, 0) > 0;
}

static gboolean
on_pause_timer (gpointer data)
{
  SvConnection *self = data;

  sv_ingest_clear_source (&self->pause_timer);
  sv_importer_pause (self->importer);
  flush_and_acknowledge (self);
  return G_SOURCE_REMOVE;
}

static gssize
receive (SvConnection *self)
{
  return recv (g_socket_get_fd (self->socket), self->ingest->block, SV_READ_SIZE, MSG_DONTWAIT);
}

static gboolean
check_start (SvConnection *self, gsize len, GError **error)
{
  len = MIN (len, sizeof self->start - self->start_len);
  memcpy (self->start + self->start_len, self->ingest->block, len);
  self->start_len += len;
  return len == 0 || self->start_len < sizeof self->start || !is_open_to_all (self) ||
         sv_access_check_start (self->start, error);
}

/* Begins with the @len bytes that were just received. The connection's end is left to the next turn. */
static gboolean
take_turn (SvConnection *self, gssize len, GError **error)
{
  gint64 end = g_get_monotonic_time () + MAX_TURN;

  do {
    self->ingest->block[len] = '\0';
    if (!sv_importer_feed (self->importer, self->ingest->block, (gsize) len, error))
      return FALSE;
    self->is_inside_line = self->ingest->block[len - 1] != '\n';
  } while (len >= MIN_BUSY_READ && self->request == NULL && g_get_monotonic_time () < end &&
           !sv_importer_get_backlog (self->importer).is_full && (len = receive (self)) > 0);
  return TRUE;
}

static gboolean on_readable (int fd, GIOCondition condition, gpointer data);
static gboolean on_backlog_ready (int fd, GIOCondition condition, gpointer data);

/* Returns whether there is a backlog. */
static gboolean
watch_input (SvConnection *self)
{
  SvBacklog backlog = sv_importer_get_backlog (self->importer);

  sv_ingest_watch_backlog (self->ingest, backlog, &self->backlog_watch, on_backlog_ready, self);
  if (backlog.is_full)
    sv_ingest_clear_source (&self->readable);
  else if (self->readable == NULL)
    self->readable =
        sv_ingest_attach (self->ingest, g_unix_fd_source_new (g_socket_get_fd (self->socket), G_IO_IN),
                          G_SOURCE_FUNC (on_readable), self);
  return backlog.fd >= 0;
}

static gboolean
on_backlog_ready (int fd, GIOCondition condition, gpointer data)
{
  SvConnection *self = data;
  g_autoptr (GError) error = NULL;

  if (!sv_importer_resume (self->importer, &error)) {
    refuse_for_error (self, error);
  } else {
    watch_input (self);
    flush_and_acknowledge (self);
  }
  return G_SOURCE_CONTINUE;
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer data)
{
  SvConnection *self = data;
  gssize len = receive (self);
  g_autoptr (GError) error = NULL;

  if (len < 0 && (errno == EAGAIN || errno == EINTR))
    return G_SOURCE_CONTINUE;
  if (len <= 0) {
    gboolean is_complete = !self->is_greeted || (self->is_flushed && !self->is_inside_line);

    /* With a backlog, the end is read again once that is worked off. */
    sv_importer_close (self->importer);
    if (!watch_input (self))
      finish (self, is_complete ? NULL : "its connection ended without a goodbye");
  } else if (!check_start (self, (gsize) len, &error) || !take_turn (self, len, &error)) {
    refuse_for_error (self, error);
  } else if (self->request != NULL) {
    self->ended (self, self->ended_data);
  } else if (self->denial != NULL) {
    refuse (self, self->denial->message, TRUE);
  } else {
    watch_input (self);
    flush_and_acknowledge (self);
    sv_budget_claim (&self->ingest->budget, &self->claim, sv_importer_count_held (self->importer));
    if (!self->is_greeted && self->pause_timer == NULL)
      self->pause_timer =
          sv_ingest_attach (self->ingest, g_timeout_source_new (PAUSE_DELAY_MS), on_pause_timer, self);
    if (self->wind_down_end != 0 && g_get_monotonic_time () >= self->wind_down_end && !has_hung_up (fd))
      finish (self, "it was still sending when the receiver stopped");
    else if (self->wind_down_end != 0)
      set_deadline (self, self->is_greeted ? WIND_DOWN_MS : QUIET_MS);
  }
  return G_SOURCE_CONTINUE;
}

void
sv_connection_wind_down (SvConnection *self)
{
  if (self->wind_down_end != 0)
    return;
  self->wind_down_end = g_get_monotonic_time () + WIND_DOWN_MS * G_TIME_SPAN_MILLISECOND;
  say_goodbye (self);
  set_deadline (self, self->is_greeted ? WIND_DOWN_MS : QUIET_MS);
}

const char *
sv_connection_get_request (const SvConnection *self, GSocket **socket)
{
  *socket = self->socket;
  return self->request;
}

static char *
name_process (gint64 pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%" G_GINT64_FORMAT "/comm", pid), *name = NULL;

  if (!g_file_get_contents (path, &name, NULL, NULL) || g_strchomp (name)[0] == '\0')
    return g_strdup ("client");
  return g_utf8_make_valid (name, -1);
}

static char *
name_tcp_peer (GSocket *socket)
{
  g_autoptr (GSocketAddress) peer = g_socket_get_remote_address (socket, NULL);

  if (peer == NULL || !G_IS_INET_SOCKET_ADDRESS (peer))
    return g_strdup ("client");
  return g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (peer));
}

void
sv_connection_refuse (SvIngest *ingest, GSocket *socket, const char *reason)
{
  g_autofree char *name = name_tcp_peer (socket);

  sv_diagnostics_report (ingest->diagnostics, SV_DIAGNOSTIC_REFUSED_CONNECTION, 1, name, 0,
                         "connection refused: %s", reason);
  g_socket_close (socket, NULL);
}

SvConnection *
sv_connection_new (SvIngest *ingest, SvConnectedSources *connected, GSocket *socket, const char *token,
                   SvConnectionEnded ended, gpointer data)
{
  gboolean is_unix = g_socket_get_family (socket) == G_SOCKET_FAMILY_UNIX;
  int fd = g_socket_get_fd (socket);
  g_autoptr (GError) error = NULL;
  SvConnection *self;
  gint64 pid = 0;

  if (is_unix && !sv_access_check_unix_peer (fd, &pid, &error)) {
    sv_connection_refuse (ingest, socket, error->message);
    return NULL;
  }

  self = g_new (SvConnection, 1);
  *self = (SvConnection){
    .sink = { take_events, take_greeting, take_goodbye, take_message, take_request },
    .ingest = ingest,
    .connected = connected,
    .socket = g_object_ref (socket),
    .source_name = is_unix ? name_process (pid) : name_tcp_peer (socket),
    .token = g_strdup (token),
    .context = sv_ingest_make_reader_context (ingest, SV_TRANSPORT_SOCKET, &self->sink),
    .claim = { evict, self },
    .ended = ended,
    .ended_data = data,
    .unsent = g_string_new (NULL),
  };
  self->name = is_unix ? g_strdup_printf ("%s (pid %" G_GINT64_FORMAT ")", self->source_name, pid)
                       : g_strdup (self->source_name);
  self->context.name = self->name;
  self->context.source_name = self->source_name;
  self->context.source_pid = pid;
  self->context.token = self->token;
  self->importer = sv_importer_new (&self->context);
  watch_input (self);
  if (token != NULL)
    set_deadline (self, TOKEN_TIMEOUT_MS);
  return self;
}

void
sv_connection_free (SvConnection *self)
{
  set_source (self, NULL, FALSE);
  sv_budget_claim (&self->ingest->budget, &self->claim, 0);
  g_free (self->request);
  g_clear_error (&self->denial);
  sv_ingest_clear_source (&self->readable);
  sv_ingest_clear_source (&self->writable);
  sv_ingest_clear_source (&self->deadline);
  sv_ingest_clear_source (&self->ack_timer);
  sv_ingest_clear_source (&self->pause_timer);
  sv_ingest_clear_source (&self->backlog_watch);
  sv_importer_free (self->importer);
  g_object_unref (self->socket);
  g_string_free (self->unsent, TRUE);
  g_free (self->name);
  g_free (self->source_name);
  g_free (self->token);
  g_free (self);
}
