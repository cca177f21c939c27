/* The lock and the condition that all slow paths share, and small wrappers of system calls. Having one lock
 * leaves no order to get wrong, and one thing to take around a fork. */
#include "internal.h"

#include <fcntl.h>

static pthread_mutex_t library_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t library_condition;
static bool condition_is_ready;
static _Thread_local int errno_before_lock, cancel_state_before_lock;
static _Thread_local volatile bool is_in_lock;

/* A thread that was cancelled while it waited would take the lock with it. */
void
sqv_lock (void)
{
  errno_before_lock = errno;
  pthread_setcancelstate (PTHREAD_CANCEL_DISABLE, &cancel_state_before_lock);
  is_in_lock = true;
  pthread_mutex_lock (&library_mutex);
}

void
sqv_unlock (void)
{
  pthread_mutex_unlock (&library_mutex);
  is_in_lock = false;
  pthread_setcancelstate (cancel_state_before_lock, NULL);
  errno = errno_before_lock;
}

bool
sqv_holds_lock (void)
{
  return is_in_lock;
}

bool
sqv_lock_unless_crashing (void)
{
  bool can_lock = !sqv_crashing;

  if (can_lock)
    sqv_lock ();
  return can_lock;
}

void
sqv_unlock_if (bool locked)
{
  if (locked)
    sqv_unlock ();
}

void
sqv_wait (int timeout_ms)
{
  if (!condition_is_ready) {
    pthread_condattr_t attributes;
    pthread_condattr_init (&attributes);
    pthread_condattr_setclock (&attributes, CLOCK_MONOTONIC);
    pthread_cond_init (&library_condition, &attributes);
    pthread_condattr_destroy (&attributes);
    condition_is_ready = true;
  }

  int64_t deadline_ms = sqv_monotonic_ms () + timeout_ms;
  struct timespec deadline = { deadline_ms / 1000, deadline_ms % 1000 * 1000000 };
  pthread_cond_timedwait (&library_condition, &library_mutex, &deadline);
}

void
sqv_broadcast (void)
{
  if (condition_is_ready)
    pthread_cond_broadcast (&library_condition);
}

/* After a fork, the condition still counts waiters that do not exist in the child. */
void
sqv_sync_reset (void)
{
  condition_is_ready = false;
}

int64_t
sqv_monotonic_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (int64_t) now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int
sqv_lift_descriptor (int fd)
{
  if (fd < 0 || fd > STDERR_FILENO)
    return fd;

  int lifted = fcntl (fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close (fd);
  return lifted;
}
