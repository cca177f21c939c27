#include "sv-signals.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <unistd.h>

#define EXIT_BY_SIGNAL 128

typedef struct {
  int number;
  gboolean is_from_terminal;
} Notice;

static int notices[2];
static SvSignalFunc watcher;

static void
post_notice (int number, siginfo_t *info, void *context)
{
  /* A hang-up may reach the session's leader alone. */
  Notice notice = { number, number == SIGINT && info->si_code == SI_KERNEL };
  int saved_errno = errno;
  G_GNUC_UNUSED gssize written = write (notices[1], &notice, sizeof notice);

  errno = saved_errno;
}

static gboolean
on_notice (int fd, GIOCondition condition, gpointer data)
{
  Notice notice;

  if (read (fd, &notice, sizeof notice) == sizeof notice)
    watcher (notice.number, notice.is_from_terminal, data);
  return G_SOURCE_CONTINUE;
}

static gboolean
is_ignored (int number)
{
  struct sigaction current;

  return sigaction (number, NULL, &current) == 0 && current.sa_handler == SIG_IGN;
}

void
sv_signals_watch (SvSignalFunc callback, gpointer data)
{
  const struct sigaction action = { .sa_sigaction = post_notice, .sa_flags = SA_SIGINFO | SA_RESTART };

  if (pipe2 (notices, O_CLOEXEC | O_NONBLOCK) != 0)
    return;
  watcher = callback;
  g_unix_fd_add (notices[0], G_IO_IN, on_notice, data);
  /* Scripts start background jobs with SIGINT ignored, and still expect to stop them with it. */
  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);
  if (!is_ignored (SIGHUP))
    sigaction (SIGHUP, &action, NULL);
}

static void
do_nothing (int number)
{
}

/* A handler, because a recorded command would inherit SIG_IGN. */
void
sv_signals_survive_size_limit (void)
{
  sigaction (SIGXFSZ, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
}

void
sv_signals_die (int number)
{
  signal (number, SIG_DFL);
  raise (number);
  _exit (EXIT_BY_SIGNAL + number);
}
