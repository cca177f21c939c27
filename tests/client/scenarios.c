/* A traced program for the tests. Runs the commands on standard input, one a line, and answers each with a
 * line. A command is a name, up to two numbers, and a text. */
#include <errno.h>
#include <pthread.h>
#include <seqview.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MAX_THREADS = 64
};

static long first, second;
static const char *text;

static pthread_t workers[MAX_THREADS];
static long n_workers, events_each;
static atomic_bool workers_must_stop;
static atomic_long n_reported;

static const char *
count_evaluation (long *count)
{
  ++*count;
  return text;
}

/* Answers whether the arguments were evaluated. */
static long
event (void)
{
  long evaluated = 0;

  errno = EDOM;
  seqview_report_event_in (second ? text : NULL, (int) first, "a", "b", count_evaluation (&evaluated), NULL);
  return errno == EDOM ? evaluated : -1;
}

static long
every_kind (void)
{
  seqview_report_event (50, "fred", "bob", "event", "7");
  seqview_report_json (-3, "fred", "bob", "json", "{ \"a b\" :\n[1.50, 1e400] }");
  seqview_reportf (900, "fred", "bob", "printf", "%d coins%300s", 12, "");
  seqview_report_action_in ("cooking", 50, "hank", "action", NULL);
  seqview_report_call (50, "bob", "hank", "call", 5, "1");
  seqview_report_return (50, "hank", "bob", "return", 5, NULL);
  seqview_report_exception (50, "hank", "bob", "exception", 0, "not json");
  seqview_report_send (50, "bob", "hank", "send", UINT64_MAX, NULL);
  seqview_report_receive (50, NULL, "hank", "receive", UINT64_MAX, NULL);
  seqview_report_spawn (50, "bob", "hank", "spawn", NULL);
  seqview_report_exit (50, "hank", "exit", NULL);
  seqview_report_event (50, NULL, NULL, NULL, NULL);
  seqview_probe (50, "hank", "probe", (1, INT64_MIN), ("so\"up", NULL));
  seqview_probe (50, "hank", "bare probe", (), ());
  SEQVIEW_SCOPE (50, "bob", "hank", "scope", NULL);
  return 0;
}

/* Reports each NUL-terminated string in a file as JSON. With `first`, it is the label too. */
static long
strings_from_file (void)
{
  FILE *file = fopen (text, "r");
  char *string = NULL;
  size_t size = 0;

  if (!file)
    return -1;
  while (getdelim (&string, &size, '\0', file) > 0)
    seqview_report_json (50, "a", "b", first ? string : NULL, string);
  free (string);
  return fclose (file);
}

static void *
work (void *index)
{
  char name[32];
  long i = 0;

  snprintf (name, sizeof name, "t%ld", (long) (intptr_t) index);
  for (; i < events_each && !workers_must_stop; i++)
    seqview_reportf (50, name, "sink", "n", "%ld", i);
  n_reported += i;
  return NULL;
}

static long
start (void)
{
  events_each = second;
  for (n_workers = 0; n_workers < first && n_workers < MAX_THREADS; n_workers++)
    pthread_create (&workers[n_workers], NULL, work, (void *) (intptr_t) n_workers);
  return 0;
}

static long
join (void)
{
  workers_must_stop = first != 0;
  while (n_workers > 0)
    pthread_join (workers[--n_workers], NULL);
  return n_reported;
}

/* Both requests are open at once, and the one that began first ends first. */
static void *
serve (void *turns)
{
  static atomic_int n_started;
  int own = n_started++;

  for (int step = 0; step < 8; step++) {
    const char *name = own ? "second" : "first";

    if (step == own)
      seqview_report_call (50, "client", "gateway", name, 0, NULL);
    else if (step == 2 + own)
      seqview_report_call (50, "gateway", "db", name, 0, NULL);
    else if (step == 4 + own)
      seqview_report_exception (50, "db", "gateway", name, 0, NULL);
    else if (step == 6 + own)
      seqview_report_return (50, "gateway", "client", name, 0, NULL);
    pthread_barrier_wait (turns);
  }
  return NULL;
}

static long
overlap (void)
{
  pthread_barrier_t turns;

  pthread_barrier_init (&turns, NULL, 2);
  for (n_workers = 0; n_workers < 2; n_workers++)
    pthread_create (&workers[n_workers], NULL, serve, &turns);
  join ();
  return pthread_barrier_destroy (&turns);
}

static long
fork_and_exec (void)
{
  int status = -1;

  seqview_report_action (50, "parent", "before", NULL);
  if (fork () == 0) {
    seqview_set_source ("child");
    seqview_report_action (50, "child", "inside", NULL);
    seqview_flush ();
    execl ("/bin/sh", "sh", "-c", "! ls -l /proc/self/fd/ | grep -q -e socket: -e eventfd", (char *) NULL);
    _exit (127);
  }
  wait (&status);
  seqview_report_action (50, "parent", "after", NULL);
  return status;
}

static void *
receive_in_thread (void *saved)
{
  seqview_put_tag ("own");
  seqview_report_receive (50, "a", "b", "tagged receive", 1, NULL);
  seqview_report_action (50, "b", "after tagged", NULL);
  seqview_report_receive (50, "a", "b", "plain receive", 2, NULL);
  seqview_accept_token ("remote", 3);
  seqview_report_receive (50, "a", "b", "remote receive", 3, NULL);
  seqview_restore_tag (saved);
  seqview_report_action (50, "b", "restored", seqview_tag_token ());
  return NULL;
}

static long
tags (void)
{
  SeqviewTagState saved;
  pthread_t thread;

  seqview_put_tag ("old");
  const char *old = seqview_put_tag ("request");
  seqview_report_action (50, "a", "put", old);
  seqview_report_send (50, "a", "b", "plain send", 2, NULL);
  seqview_spread_tag (1);
  seqview_report_send (100, "a", "b", "hidden send", 1, NULL);
  seqview_save_tag (&saved);
  pthread_create (&thread, NULL, receive_in_thread, &saved);
  return pthread_join (thread, NULL);
}

static long
relay_token (void)
{
  seqview_accept_token (text, first);
  seqview_report_receive (50, "a", "b", "relay", first, seqview_tag_token ());
  return 0;
}

/* Forks `first` children in turn. Each reports `second` events and leaves by exit (). */
static long
fork_children (void)
{
  long n_failed = 0;

  for (long child = 0; child < first; child++) {
    int status = -1;
    pid_t pid = fork ();

    if (pid == 0) {
      /* exit () would otherwise move the offset of the parent's input. */
      close (STDIN_FILENO);
      for (long i = 0; i < second; i++)
        seqview_reportf (50, seqview_format ("child%ld", child), "sink", "n", "%ld", i);
      exit (0);
    }
    n_failed += waitpid (pid, &status, 0) != pid || status != 0;
  }
  return n_failed;
}

static long
overflow_stack (void)
{
  volatile char frame[1024];

  frame[0] = 1;
  return first ? overflow_stack () + frame[0] : 0;
}

/* A real fault for 0, else that signal. */
static long
crash (void)
{
  volatile char *page = mmap (NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  seqview_report_action (50, "a", "last words", NULL);
  return first ? raise ((int) first) : *page;
}

static void
exit_with_42 (int number)
{
  _exit (42);
}

static long
handle_segv (void)
{
  return signal (SIGSEGV, exit_with_42) == SIG_ERR;
}

static long
end_main_thread (void)
{
  pthread_exit (NULL);
}

static long
call_library (const char *name)
{
  if (strcmp (name, "flush") == 0)
    return seqview_flush ();
  if (strcmp (name, "dump") == 0)
    return seqview_dump ();
  if (strcmp (name, "detail") == 0)
    return seqview_set_detail ((int) first);
  if (strcmp (name, "enable") == 0)
    return seqview_enable_categories (text);
  if (strcmp (name, "disable") == 0)
    return seqview_disable_categories (text);
  if (strcmp (name, "set") == 0)
    return seqview_set_categories (text);
  if (strcmp (name, "hand_over") == 0)
    return seqview_hand_over (text);
  if (strcmp (name, "put_tag") == 0)
    return seqview_put_tag (text) != NULL;
  if (strcmp (name, "has_usdt") == 0)
    return seqview_has_usdt ();
  abort ();
}

static long
run (const char *name)
{
  static const struct {
    const char *name;
    long (*function) (void);
  } scenarios[] = {
    { "event", event },
    { "every_kind", every_kind },
    { "strings", strings_from_file },
    { "start", start },
    { "join", join },
    { "overlap", overlap },
    { "fork_and_exec", fork_and_exec },
    { "fork_children", fork_children },
    { "tags", tags },
    { "relay_token", relay_token },
    { "overflow_stack", overflow_stack },
    { "crash", crash },
    { "handle_segv", handle_segv },
    { "end_main_thread", end_main_thread },
  };

  for (size_t i = 0; i < sizeof scenarios / sizeof scenarios[0]; i++)
    if (strcmp (name, scenarios[i].name) == 0)
      return scenarios[i].function ();
  return call_library (name);
}

int
main (void)
{
  char line[4096];

  while (fgets (line, sizeof line, stdin)) {
    line[strcspn (line, "\n")] = '\0';
    char *rest = line + strcspn (line, " ");
    if (*rest)
      *rest++ = '\0';
    first = strtol (rest, &rest, 10);
    second = strtol (rest, &rest, 10);
    text = rest + strspn (rest, " ");
    printf ("%ld\n", run (line));
    fflush (stdout);
  }
  return 0;
}
