#include "sv-large.h"

#include <sys/mman.h>

#define HUGE_PAGE_SIZE ((gsize) 2 << 20)

gpointer
sv_alloc_large (gsize count, gsize size)
{
  char *memory = g_malloc0_n (count, size);

#ifdef MADV_HUGEPAGE
  gsize skipped = -GPOINTER_TO_SIZE (memory) % HUGE_PAGE_SIZE;

  if (count * size >= skipped + HUGE_PAGE_SIZE)
    madvise (memory + skipped, (count * size - skipped) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
#endif
  return memory;
}
