#include "sv-large.h"

#include "sv-memory.h"

gpointer
sv_alloc_large (gsize count, gsize size)
{
  gpointer memory = g_malloc0_n (count, size);

  sv_prefer_huge_pages (memory, count * size);
  return memory;
}
