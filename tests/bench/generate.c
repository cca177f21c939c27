/* generate plain|shuffled|labels|calls|sends|client COUNT FILE
 * Writes a file of records, and prints how many bytes their contents take. The client writes where
 * SEQVIEW_ADDRESS says; with a FILE of "-" it starts at once, and prints nothing. */
#include "workload.h"

#include <seqview.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CALL_DEPTH 8

static void
write_record (FILE *file, const WorkloadEvent *event, const char *more_keys)
{
  fprintf (file,
           "{\"ts\":%" G_GINT64_FORMAT
           ",\"detail\":%u,\"from\":\"%s\",\"to\":\"%s\",\"label\":\"%s\",%s\"contents\":%s}\n",
           event->ts, event->detail, event->from, event->to, event->label, more_keys, event->contents);
}

static void
write_messages (FILE *file, guint count, gboolean is_shuffled)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);
  g_autofree guint *numbers = g_new0 (guint, count);
  WorkloadEvent event;

  for (guint i = 0; i < count; i++) {
    guint other = is_shuffled ? (guint) g_rand_int_range (dice, 0, (gint32) i + 1) : i;

    numbers[i] = numbers[other];
    numbers[other] = i;
  }
  for (guint i = 0; i < count; i++) {
    workload_get_event (numbers[i], &event);
    write_record (file, &event, "");
  }
}

static void
write_distinct_labels (FILE *file, guint count)
{
  WorkloadEvent event;
  char label[64];

  for (guint i = 0; i < count; i++) {
    workload_get_event (i, &event);
    snprintf (label, sizeof label, "%s %08x", event.label, i);
    event.label = label;
    write_record (file, &event, "");
  }
}

static void
write_calls (FILE *file, guint count)
{
  WorkloadEvent calls[MAX_CALL_DEPTH], event;
  guint ids[MAX_CALL_DEPTH], depth = 0;
  char keys[64];

  for (guint i = 0; i < count; i++) {
    workload_get_event (i, &event);
    if (depth == 0 || (depth < MAX_CALL_DEPTH && event.detail % 2 == 0)) {
      if (depth > 0)
        event.from = calls[depth - 1].to;
      calls[depth] = event;
      ids[depth++] = i + 1;
      snprintf (keys, sizeof keys, "\"kind\":\"call\",\"id\":%u,", i + 1);
    } else {
      depth--;
      event.from = calls[depth].to;
      event.to = calls[depth].from;
      snprintf (keys, sizeof keys, "\"kind\":\"return\",\"id\":%u,", ids[depth]);
    }
    write_record (file, &event, keys);
  }
}

static void
write_sends (FILE *file, guint count)
{
  WorkloadEvent event;
  char keys[64];

  for (guint i = 0; i < count; i++) {
    workload_get_event (i, &event);
    snprintf (keys, sizeof keys, "\"kind\":\"send\",\"id\":%u,", i + 1);
    write_record (file, &event, keys);
  }
}

/* The caller sets SEQVIEW_ADDRESS. */
static void
report_through_client (guint count)
{
  WorkloadEvent event;

  for (guint i = 0; i < count; i++) {
    workload_get_event (i, &event);
    seqview_report_json (event.detail, event.from, event.to, event.label, event.contents);
  }
}

static gsize
count_contents_bytes (guint count)
{
  WorkloadEvent event;
  gsize total = 0;

  for (guint i = 0; i < count; i++) {
    workload_get_event (i, &event);
    total += strlen (event.contents);
  }
  return total;
}

int
main (int argc, char **argv)
{
  guint count;
  FILE *file;

  if (argc != 4)
    g_error ("usage: generate plain|shuffled|labels|calls|sends|client COUNT FILE");
  count = (guint) strtoul (argv[2], NULL, 10);
  if (!g_str_equal (argv[3], "-"))
    printf ("%zu\n", count_contents_bytes (count));
  if (g_str_equal (argv[1], "client")) {
    report_through_client (count);
    return EXIT_SUCCESS;
  }
  if ((file = fopen (argv[3], "w")) == NULL)
    g_error ("cannot write %s", argv[3]);
  if (g_str_equal (argv[1], "calls"))
    write_calls (file, count);
  else if (g_str_equal (argv[1], "labels"))
    write_distinct_labels (file, count);
  else if (g_str_equal (argv[1], "sends"))
    write_sends (file, count);
  else
    write_messages (file, count, g_str_equal (argv[1], "shuffled"));
  return ferror (file) || fclose (file) != 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
