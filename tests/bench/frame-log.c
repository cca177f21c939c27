/* Preloaded into the window, this writes the time of each frame of the diagram to the file in FRAME_LOG. The
 * diagram is the one widget that asks GTK for a cairo context. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void *gtk_snapshot_append_cairo (void *snapshot, const float *bounds);

void *
gtk_snapshot_append_cairo (void *snapshot, const float *bounds)
{
  static void *(*real) (void *, const float *);
  static FILE *log;
  const char *path = getenv ("FRAME_LOG");
  struct timespec now;

  if (real == NULL) {
    *(void **) &real = dlsym (RTLD_NEXT, "gtk_snapshot_append_cairo");
    if (path == NULL || (log = fopen (path, "w")) == NULL)
      abort ();
  }
  clock_gettime (CLOCK_MONOTONIC, &now);
  fprintf (log, "%ld.%09ld\n", now.tv_sec, now.tv_nsec);
  fflush (log);
  return real (snapshot, bounds);
}
