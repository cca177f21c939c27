/* measure COMMAND ARG...
 * Runs a command, and prints its CPU seconds and its peak resident bytes to standard error. A child's peak
 * starts at its parent's size, so the parent has to be smaller than Python. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double
to_seconds (struct timeval time)
{
  return (double) time.tv_sec + (double) time.tv_usec / 1e6;
}

int
main (int argc, char **argv)
{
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
  fprintf (stderr, "%f %ld\n", to_seconds (usage.ru_utime) + to_seconds (usage.ru_stime),
           usage.ru_maxrss * 1024);
  return EXIT_SUCCESS;
}
