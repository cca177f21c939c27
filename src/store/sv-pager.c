#include "sv-pager.h"

#include "sv-output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each may cost two of the 65,530 mappings that Linux allows a process. */
#define MAX_STRETCHES 24000

struct _SvPager {
  int fd;
  off_t size;
  const char *last_end; /* what continues from here joins the mapping before it */
  guint n_stretches;
  int failure; /* an errno */
};

SvPager *
sv_pager_new (const char *folder)
{
  int fd = sv_open_nameless_file (folder);

  return fd >= 0 ? g_memdup2 (&(SvPager){ fd }, sizeof (SvPager)) : NULL;
}

void
sv_pager_free (SvPager *self)
{
  close (self->fd);
  g_free (self);
}

static gboolean
append (SvPager *self, const char *bytes, gsize size)
{
  /* Only for speed: ext4 would otherwise account for each block by itself. */
  (void) fallocate (self->fd, 0, self->size, (off_t) size);
  return sv_write_all (self->fd, bytes, size);
}

void
sv_pager_move (SvPager *self, gpointer memory, gsize size)
{
  if (self->failure != 0)
    return;
  if ((self->n_stretches += memory != self->last_end) > MAX_STRETCHES)
    self->failure = ENOMEM;
  else if (!append (self, memory, size) || mmap (memory, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                                                 self->fd, self->size) == MAP_FAILED)
    self->failure = errno;
  self->size += (off_t) size;
  self->last_end = (char *) memory + size;
}

gboolean
sv_pager_check (const SvPager *self)
{
  errno = self->failure;
  return self->failure == 0;
}
