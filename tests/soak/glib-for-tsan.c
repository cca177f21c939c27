/* Tells ThreadSanitizer of the order that GLib gives to threads. GLib locks with futexes and counts
 * references in code that is not instrumented, so without this every shared thing looks like a race.
 *
 * Each function takes the place of GLib's, and then calls it. */
#include <dlfcn.h>
#include <glib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Declared here, since clang-tidy comes without the sanitizers' headers. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void __tsan_acquire (void *address);
void __tsan_release (void *address);
// NOLINTEND(bugprone-reserved-identifier)

/* GObject's constructor locks a mutex before this program's constructors have run. */
#define REAL(name)                                                                                           \
  static __typeof__ (name) *real_##name;                                                                     \
  static void find_##name (void)                                                                             \
  {                                                                                                          \
    real_##name = dlsym (RTLD_NEXT, #name);                                                                  \
  }                                                                                                          \
  __attribute__ ((section (".preinit_array"), used)) static void (*early_##name) (void) = find_##name;

REAL (g_mutex_lock)
REAL (g_mutex_unlock)
REAL (g_cond_wait)
REAL (g_atomic_rc_box_release_full)
REAL (g_array_unref)
REAL (g_source_attach)
REAL (mmap64)

void
g_mutex_lock (GMutex *mutex)
{
  real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  real_g_mutex_unlock (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  real_g_cond_wait (cond, mutex);
  __tsan_acquire (mutex);
}

/* Only the thread that drops the last reference comes after the others. */

static _Thread_local GDestroyNotify clear_in_hand;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  if (clear_in_hand != NULL)
    clear_in_hand (box);
}

void
g_atomic_rc_box_release_full (gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  clear_in_hand = clear;
  real_g_atomic_rc_box_release_full (box, acquire_and_clear);
}

void
g_atomic_rc_box_release (gpointer box)
{
  g_atomic_rc_box_release_full (box, NULL);
}

/* An array has no hook for its last reference, so every drop comes after the earlier ones of that array. The
 * lock, which the sanitizer does not see, keeps them in that order. */
void
g_array_unref (GArray *array)
{
  static _Thread_local guint depth;
  static GMutex lock;

  if (depth++ == 0)
    real_g_mutex_lock (&lock);
  __tsan_acquire (array);
  __tsan_release (array);
  real_g_array_unref (array);
  if (--depth == 0)
    real_g_mutex_unlock (&lock);
}

/* A source's callback comes after its attaching. */

typedef struct {
  GSourceFunc function;
  gpointer data;
  GDestroyNotify notify;
} Callback;

static void
callback_ref (gpointer callback)
{
  g_atomic_rc_box_acquire (callback);
}

static void
callback_clear (gpointer data)
{
  const Callback *self = data;

  if (self->notify != NULL)
    self->notify (self->data);
}

static void
callback_unref (gpointer callback)
{
  g_atomic_rc_box_release_full (callback, callback_clear);
}

static void
callback_get (gpointer callback, GSource *source, GSourceFunc *function, gpointer *data)
{
  __tsan_acquire (source);
  *function = ((Callback *) callback)->function;
  *data = ((Callback *) callback)->data;
}

void
g_source_set_callback (GSource *source, GSourceFunc function, gpointer data, GDestroyNotify notify)
{
  static GSourceCallbackFuncs funcs = { callback_ref, callback_unref, callback_get };
  Callback callback = { function, data, notify };

  g_source_set_callback_indirect (source, g_atomic_rc_box_dup (sizeof callback, &callback), &funcs);
}

guint
g_source_attach (GSource *source, GMainContext *context)
{
  __tsan_release (source);
  return real_g_source_attach (source, context);
}

/* The pager maps a file over memory that has the same bytes, which the sanitizer would take for a write. */
void *
mmap64 (void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
  if ((flags & MAP_FIXED) && (flags & MAP_SHARED))
    return GSIZE_TO_POINTER (syscall (SYS_mmap, addr, len, prot, flags, fd, offset));
  return real_mmap64 (addr, len, prot, flags, fd, offset);
}
