/* write-service FORM COUNT
 * Prints about COUNT records of a service with 64 requests under way. Each is a call that makes five others,
 * and one in the middle makes them in the wrong order. FORM is one of:
 *
 *   tagged    a tag for each request, and ids in labels
 *   contents  the same, and each call has contents
 *   untagged  as tagged, with no tags
 *   one       one tag for all
 *   steps     a tag for each request, and a label of its own for each event */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define START G_GINT64_CONSTANT (1790000000000000000)
#define N_OPEN 64
#define N_WORKERS 200
#define FIRST_ORDER 1000000
#define N_CALLS 5
#define N_EVENTS (2 + 2 * N_CALLS)

typedef struct {
  guint64 number;
  guint progress;
} Request;

static void
print_word (guint64 number)
{
  for (int letter = 0; letter < 6; letter++, number /= 26)
    putchar ('a' + (int) (number % 26));
}

static void
print_event (const Request *request, gboolean is_odd, gboolean has_own_label, guint64 index)
{
  static const char *const callees[N_CALLS] = { "auth", "stock", "payments", "shipping", "ledger" };
  guint worker = (guint) (request->number % N_WORKERS), call = (request->progress - 1) / 2;

  if (has_own_label) {
    printf ("\"from\":\"worker-%u\",\"to\":\"log\",\"label\":\"note ", worker);
    print_word (index);
    putchar ('"');
  } else if (request->progress == 0) {
    printf (
        "\"kind\":\"call\",\"from\":\"api\",\"to\":\"worker-%u\",\"label\":\"POST /orders/%" G_GUINT64_FORMAT
        "\"",
        worker, request->number);
  } else if (request->progress == N_EVENTS - 1) {
    printf ("\"kind\":\"return\",\"from\":\"worker-%u\",\"to\":\"api\",\"label\":\"200\"", worker);
  } else {
    const char *callee = callees[is_odd ? N_CALLS - 1 - call : call];

    if (request->progress % 2 == 1)
      printf ("\"kind\":\"call\",\"from\":\"worker-%u\",\"to\":\"%s\",\"label\":\"ask %s\"", worker, callee,
              callee);
    else
      printf ("\"kind\":\"return\",\"from\":\"%s\",\"to\":\"worker-%u\",\"label\":\"ok\"", callee, worker);
  }
}

/* The calls to auth are the same in many requests, so that some trees repeat. */
static void
print_contents (const Request *request)
{
  static const char *const dishes[] = { "soup", "risotto", "fish and chips", "tea", "apple pie" };

  if (request->progress == N_EVENTS - 1 || (request->progress > 0 && request->progress % 2 == 0))
    return;
  printf (",\"contents\":{\"dish\":\"%s\"", dishes[request->number % G_N_ELEMENTS (dishes)]);
  if (request->progress != 1)
    printf (",\"order\":%" G_GUINT64_FORMAT, FIRST_ORDER + request->number);
  putchar ('}');
}

int
main (int argc, char **argv)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  guint64 count = argc == 3 ? g_ascii_strtoull (argv[2], NULL, 10) : 0, n_begun = 0;
  Request requests[N_OPEN];

  for (guint i = 0; i < N_OPEN; i++)
    requests[i] = (Request){ n_begun++ };
  for (guint64 index = 0; index < count; index++) {
    Request *request = &requests[index % N_OPEN];

    printf ("{\"ts\":%" G_GINT64_FORMAT ",",
            START + (gint64) index * 10000 + g_rand_int_range (random, 0, 9000));
    print_event (request, request->number == count / N_EVENTS / 2, strcmp (argv[1], "steps") == 0, index);
    if (strcmp (argv[1], "untagged") != 0)
      printf (",\"tag\":\"order-%" G_GUINT64_FORMAT "\"", strcmp (argv[1], "one") == 0 ? 0 : request->number);
    if (strcmp (argv[1], "contents") == 0)
      print_contents (request);
    puts ("}");
    if (++request->progress == N_EVENTS)
      *request = (Request){ n_begun++ };
  }
  return count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
