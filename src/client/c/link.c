/* One connection or file: opening, writing and reading lines, none of which blocks.
 *
 * Descriptors come and go under the lock, so that a forked child knows exactly which ones to close. */
#include "internal.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>

/* Less than Linux allows by default, so that there is a reserve. */
enum {
  SEND_BUFFER_SIZE = 128 * SQV_KIB
};

void
sqv_link_reset (SqvLink *link)
{
  if (link->phase != SQV_LINK_CLOSED)
    close (link->fd);
  memset (link, 0, offsetof (SqvLink, control));
}

void
sqv_link_close (SqvLink *link, int error)
{
  bool locked = sqv_lock_unless_crashing ();

  sqv_link_reset (link);
  link->error = error;
  sqv_unlock_if (locked);
}

static void
adopt_descriptor (SqvLink *link, int fd)
{
  link->fd = sqv_lift_descriptor (fd);
  link->error = link->fd < 0 ? errno : 0;
  link->phase = link->fd < 0 ? SQV_LINK_CLOSED : SQV_LINK_CONNECTING;
}

static void
set_option (const SqvLink *link, int level, int option, int value)
{
  setsockopt (link->fd, level, option, &value, sizeof value);
}

/* Returns 0, or why this peer will not do. */
static int
check_peer (const SqvLink *link, const struct sockaddr_storage *peer, socklen_t peer_length)
{
  if (peer->ss_family == AF_UNIX) {
    struct ucred credentials;
    socklen_t length = sizeof credentials;
    if (getsockopt (link->fd, SOL_SOCKET, SO_PEERCRED, &credentials, &length) != 0)
      return errno;
    return credentials.uid == geteuid () ? 0 : EACCES;
  }

  /* Retrying a free local port for long enough ends in a connection of the socket to itself. */
  struct sockaddr_storage own;
  socklen_t length = sizeof own;
  if (getsockname (link->fd, (struct sockaddr *) &own, &length) != 0)
    return errno;
  return length == peer_length && memcmp (&own, peer, length) == 0 ? ECONNREFUSED : 0;
}

static void
connect_from (SqvLink *link, const SqvAddress *address, int endpoint)
{
  for (; endpoint < address->n_endpoints; endpoint++) {
    const struct sockaddr_storage *name = &address->endpoints[endpoint].name;

    sqv_lock ();
    adopt_descriptor (link, socket (name->ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    sqv_unlock ();
    if (link->phase == SQV_LINK_CLOSED)
      continue;
    link->is_socket = true;
    link->endpoint = endpoint;
    link->connect_deadline_ms = sqv_monotonic_ms () + SQV_PATIENCE_MS;
    set_option (link, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_SIZE);
    if (name->ss_family != AF_UNIX)
      set_option (link, IPPROTO_TCP, TCP_NODELAY, 1);
    if (connect (link->fd, (const struct sockaddr *) name, address->endpoints[endpoint].length) == 0 ||
        errno == EINPROGRESS)
      return;
    sqv_link_close (link, errno);
  }
}

void
sqv_link_connect (SqvLink *link, const SqvAddress *address)
{
  connect_from (link, address, 0);
}

void
sqv_link_continue_connecting (SqvLink *link, const SqvAddress *address)
{
  struct pollfd ready = { .fd = link->fd, .events = POLLOUT };
  int endpoint = link->endpoint, error = ETIMEDOUT;
  socklen_t length = sizeof error;

  if (poll (&ready, 1, 0) > 0)
    getsockopt (link->fd, SOL_SOCKET, SO_ERROR, &error, &length);
  else if (sqv_monotonic_ms () < link->connect_deadline_ms)
    return;
  if (!error)
    error = check_peer (link, &address->endpoints[endpoint].name, address->endpoints[endpoint].length);
  if (!error) {
    link->phase = SQV_LINK_OPEN;
    return;
  }
  sqv_link_close (link, error);
  connect_from (link, address, endpoint + 1);
}

static bool
is_inside_line (int fd, off_t offset)
{
  char before;

  /* Other writers that are making this test leave spaces too. */
  for (; offset > 0 && lseek (fd, offset - 1, SEEK_SET) >= 0 && read (fd, &before, 1) == 1; offset--)
    if (before != ' ')
      return before != '\n';
  return false;
}

/* A writer that was killed, or ran out of space, may have left half a line. It may also be writing right
 * now: a space, which lands behind any write in progress, tells the two apart. */
static void
end_torn_line (SqvLink *link, const char *path)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd < 0)
    return;
  if (is_inside_line (fd, lseek (fd, 0, SEEK_END)) && sqv_link_write (link, " ", 1) == 1 &&
      is_inside_line (fd, lseek (link->fd, 0, SEEK_CUR) - 1))
    sqv_link_write (link, "\n", 1);
  close (fd);
}

void
sqv_link_open_file (SqvLink *link, const char *path)
{
  bool locked = sqv_lock_unless_crashing ();
  struct stat status;

  adopt_descriptor (link,
                    open (path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC | O_NOCTTY, 0666));
  sqv_unlock_if (locked);
  if (link->phase == SQV_LINK_CLOSED)
    return;
  link->phase = SQV_LINK_OPEN;
  link->never_acks = true;
  link->is_regular_file = fstat (link->fd, &status) == 0 && S_ISREG (status.st_mode);
  if (link->is_regular_file)
    end_torn_line (link, path);
}

/* A pipe keeps the lines of several writers apart only in small writes. */
static size_t
atomic_pipe_length (const char *bytes, size_t length)
{
  size_t whole_lines = sqv_min (length, PIPE_BUF);

  while (whole_lines > 0 && bytes[whole_lines - 1] != '\n')
    whole_lines--;
  return whole_lines ? whole_lines : length;
}

size_t
sqv_link_write (SqvLink *link, const char *bytes, size_t length)
{
  if (link->phase != SQV_LINK_OPEN || link->write_failed || length == 0)
    return 0;
  if (!link->is_socket && !link->is_regular_file)
    length = atomic_pipe_length (bytes, length);

  ssize_t written =
      link->is_socket ? send (link->fd, bytes, length, MSG_NOSIGNAL) : write (link->fd, bytes, length);
  link->blocked = written < (ssize_t) length;
  if (written >= 0 || errno == EAGAIN || errno == EINTR)
    return written > 0 ? written : 0;
  /* What the receiver said before it closed, such as a goodbye, is still to be read. */
  if (link->is_socket && (errno == EPIPE || errno == ECONNRESET))
    link->write_failed = true;
  else
    sqv_link_close (link, errno);
  return 0;
}

char *
sqv_link_begin_message (SqvLink *link, size_t length)
{
  bool fits = link->control_length + length < sizeof link->control;

  if (link->phase != SQV_LINK_OPEN || !link->is_socket || link->leaving || !fits)
    return NULL;
  return link->control + link->control_length;
}

void
sqv_link_end_message (SqvLink *link, char *end)
{
  *end++ = '\n';
  link->control_length = end - link->control;
}

bool
sqv_link_write_messages (SqvLink *link)
{
  size_t written = sqv_link_write (link, link->control, link->control_length);

  if (written == 0)
    return false;
  link->control_length -= written;
  memmove (link->control, link->control + written, link->control_length);
  if (link->leaving && link->control_length == 0)
    shutdown (link->fd, SHUT_WR);
  return true;
}

bool
sqv_link_read_line (SqvLink *link, SqvJson *line)
{
  while (link->phase == SQV_LINK_OPEN && link->is_socket) {
    char *start = link->input + link->input_start;
    size_t held = link->input_length - link->input_start;
    char *newline = memchr (start, '\n', held);

    if (newline) {
      *line = (SqvJson){ start, newline };
      link->input_start += newline + 1 - start;
      return true;
    }

    /* No message that this client knows fills the buffer, and the rest of one will not parse. */
    if (held == sizeof link->input)
      held = 0;
    memmove (link->input, start, held);
    link->input_start = 0;
    link->input_length = held;
    ssize_t received = recv (link->fd, link->input + held, sizeof link->input - held, 0);
    if (received > 0)
      link->input_length += received;
    else if (received < 0 && (errno == EAGAIN || errno == EINTR) && !link->write_failed)
      return false;
    else
      sqv_link_close (link, received < 0 ? errno : 0);
  }
  return false;
}

void
sqv_link_use_reserve (SqvLink *link)
{
  if (link->is_socket)
    set_option (link, SOL_SOCKET, SO_SNDBUF, 2 * SQV_MAX_LINE);
}

struct pollfd
sqv_link_poll_request (const SqvLink *link)
{
  bool wants_to_write = link->blocked || link->phase == SQV_LINK_CONNECTING;
  short events = (link->is_socket ? POLLIN : 0) | (wants_to_write ? POLLOUT : 0);

  return (struct pollfd){ .fd = events ? link->fd : -1, .events = events };
}
