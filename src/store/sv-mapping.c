#include "sv-mapping.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The pages of a file that was emptied cannot be brought back, but the user can be told what happened. */
static void
on_bus_error (int number, siginfo_t *info, void *context)
{
  static const char message[] = "seqview: an open capture file was cut short, or can no longer be read\n";

  if (info->si_code == BUS_ADRERR && write (STDERR_FILENO, message, sizeof message - 1) > 0)
    _exit (EXIT_FAILURE);
  raise (number);
}

gpointer
sv_map_capture (int fd, guint64 offset, gsize size)
{
  sigaction (SIGBUS,
             &(struct sigaction){ .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_RESETHAND },
             NULL);
  return mmap (NULL, size, PROT_READ, MAP_SHARED, fd, (off_t) offset);
}
