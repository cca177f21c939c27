/* Preloaded into the window, this writes a line for each frame of the diagram to the file in FRAME_LOG: its
 * time, and 1 if the status bar has counted any events by then. The diagram is the one widget that asks GTK
 * for a cairo context. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void *gtk_snapshot_append_cairo (void *snapshot, const float *bounds);
void gtk_label_set_text (void *label, const char *text);

static int has_events;

void
gtk_label_set_text (void *label, const char *text)
{
  static void (*real) (void *, const char *);

  if (real == NULL)
    *(void **) &real = dlsym (RTLD_NEXT, "gtk_label_set_text");
  if (text != NULL && text[0] >= '1' && text[0] <= '9')
    has_events |= strncmp (text + strspn (text, "0123456789,"), " event", strlen (" event")) == 0;
  real (label, text);
}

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
  fprintf (log, "%ld.%09ld %d\n", now.tv_sec, now.tv_nsec, has_events);
  fflush (log);
  return real (snapshot, bounds);
}
