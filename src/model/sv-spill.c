#include "sv-spill.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

static _Atomic gsize claimed, budget = SV_SPILL_BUDGET;
static void (*_Atomic failure_handler) (const char *message);

gboolean
sv_spill_claim (gsize size)
{
  gsize before = claimed;

  while (size <= budget && before <= budget - size)
    if (atomic_compare_exchange_weak (&claimed, &before, before + size))
      return TRUE;
  return FALSE;
}

void
sv_spill_release (gsize size)
{
  claimed -= size;
}

void
sv_spill_set_budget (gsize size)
{
  budget = size;
}

int
sv_open_nameless_file (const char *folder)
{
  g_autofree char *path = NULL;
  int fd;

  if (folder == NULL || g_mkdir_with_parents (folder, 0700) != 0)
    return -1;
  path = g_build_filename (folder, ".pages-XXXXXX", NULL);
  if ((fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600)) >= 0)
    unlink (path);
  return fd;
}

char *
sv_spill_get_folder (void)
{
  /* The specification says that a relative XDG_CACHE_HOME is to be ignored, which GLib does not do. */
  return g_path_is_absolute (g_get_user_cache_dir ())
             ? g_build_filename (g_get_user_cache_dir (), "seqview", NULL)
             : g_build_filename (g_get_home_dir (), ".cache", "seqview", NULL);
}

void
sv_spill_set_failure_handler (void (*handler) (const char *message))
{
  failure_handler = handler;
}

void
sv_spill_report_failure (void)
{
  const char *cause = g_strerror (errno);
  void (*handler) (const char *message) = atomic_exchange (&failure_handler, NULL);

  if (handler != NULL) {
    g_autofree char *folder = sv_spill_get_folder ();
    g_autofree char *name = g_filename_display_name (folder);
    g_autofree char *message =
        g_strdup_printf ("cannot move a large trace out of memory to %s: %s. No event is lost, but the rest "
                         "stays in memory; make room there, or set XDG_CACHE_HOME to another folder",
                         name, cause);

    handler (message);
  }
}
