/* The benchmark's events: 12 actors, 16 labels, every detail level and about 60 bytes of contents. */
#pragma once

#include <glib.h>

/* In the contents of about one event in 1,000. */
#define WORKLOAD_RARE_TEXT "\"table\":777,"

typedef struct {
  gint64 ts;
  guint detail;
  const char *from, *to, *label;
  char contents[96];
} WorkloadEvent;

/* The same @number always gives the same event, and times rise with it. */
void workload_get_event (guint64 number, WorkloadEvent *event);
