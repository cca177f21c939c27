#include "sv-memory.h"

#include <errno.h>
#include <sys/mman.h>

/* Before huge pages are used, so that a small trace stays small. */
#define N_FIRST_PIECES 16

gpointer
sv_map_memory (gsize size, int flags)
{
  gpointer memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

  if (memory == MAP_FAILED)
    g_error ("no memory for more events: %s", g_strerror (errno));
  return memory;
}

gpointer
sv_map_huge_start (gsize size)
{
  char *room = sv_map_memory (size + SV_HUGE_PAGE_SIZE, 0);
  gsize skipped = SV_HUGE_PAGE_SIZE - (guintptr) room % SV_HUGE_PAGE_SIZE;

  munmap (room, skipped);
  if (skipped < SV_HUGE_PAGE_SIZE)
    munmap (room + skipped + size, SV_HUGE_PAGE_SIZE - skipped);
  madvise (room + skipped, SV_HUGE_PAGE_SIZE, MADV_HUGEPAGE);
  return room + skipped;
}

gpointer
sv_map_piece (void)
{
  static GMutex lock;
  static char *page;
  static gsize left;
  static guint n_first_pieces;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (n_first_pieces < N_FIRST_PIECES) {
    n_first_pieces++;
    return sv_map_memory (SV_PIECE_SIZE, 0);
  }
  if (left == 0)
    page = sv_map_huge_start (left = SV_HUGE_PAGE_SIZE);
  return page + (left -= SV_PIECE_SIZE);
}
