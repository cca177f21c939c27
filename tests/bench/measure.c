/* measure COMMAND ARG...
 * Runs a command, and prints its CPU seconds, peak resident bytes and elapsed seconds to standard error. A
 * child's peak starts at its parent's size, so the parent has to be smaller than Python. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double
to_seconds (struct timeval time)
{
  return (double) time.tv_sec + (double) time.tv_usec / 1e6;
}

static double
get_seconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (double) now.tv_sec + (double) now.tv_nsec / 1e9;
}

int
main (int argc, char **argv)
{
  double start = get_seconds ();
  struct rusage usage;
  pid_t child;
  int status;

  if (argc < 2 || (child = fork ()) < 0)
    return EXIT_FAILURE;
  if (child == 0) {
    execvp (argv[1], argv + 1);
    perror (argv[1]);
    _exit (EXIT_FAILURE);
  }
  if (wait4 (child, &status, 0, &usage) != child || status != 0)
    return EXIT_FAILURE;
  fprintf (stderr, "%f %ld %f\n", to_seconds (usage.ru_utime) + to_seconds (usage.ru_stime),
           usage.ru_maxrss * 1024, get_seconds () - start);
  return EXIT_SUCCESS;
}
