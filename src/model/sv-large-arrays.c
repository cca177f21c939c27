#include "sv-large-arrays.h"

#include "sv-memory.h"
#include "sv-spill.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define MIN_MAPPED_SIZE SV_HUGE_PAGE_SIZE

/* Comes before the elements, and keeps a mapped array's on cache lines. */
typedef union {
  struct {
    gsize size; /* with the header */
    gboolean is_claimed;
  };
  char line[64];
} Header;

/* Faulting small pages in would take a quarter of an analysis. */
static gpointer
map_memory (gsize size)
{
  char *memory = sv_map_memory (size, 0);
  gsize head = -(guintptr) memory % SV_HUGE_PAGE_SIZE, tail = (size - head) % SV_HUGE_PAGE_SIZE;

  sv_prefer_huge_pages (memory, size);
  /* The ends fill no huge page. */
  sv_make_resident (memory, head);
  sv_make_resident (memory + size - tail, tail);
  return memory;
}

/* The room is taken at once, since a write to a mapping on a full disk would end the process. */
static gpointer
map_file (gsize size)
{
  g_autofree char *folder = sv_spill_get_folder ();
  int fd = sv_open_nameless_file (folder);
  gpointer memory = MAP_FAILED;

  if (fd >= 0 && (errno = posix_fallocate (fd, 0, (off_t) size)) == 0)
    memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (memory == MAP_FAILED)
    sv_spill_report_failure ();
  if (fd >= 0)
    close (fd);
  return memory != MAP_FAILED ? memory : map_memory (size);
}

gpointer
sv_alloc_large (gsize count, gsize size)
{
  gboolean is_claimed;
  Header *header;
  gsize total;

  if (!g_size_checked_mul (&total, count, size) || !g_size_checked_add (&total, total, sizeof (Header)))
    sv_exit_for_lack_of_memory ();
  is_claimed = total >= MIN_MAPPED_SIZE && sv_spill_claim (total);
  header = total < MIN_MAPPED_SIZE ? g_malloc0 (total) : is_claimed ? map_memory (total) : map_file (total);
  header->size = total;
  header->is_claimed = is_claimed;
  return header + 1;
}

gpointer
sv_realloc_large (gpointer array, gsize count, gsize size)
{
  gpointer resized = sv_alloc_large (count, size);

  if (array != NULL)
    memcpy (resized, array, MIN (count * size, ((Header *) array - 1)->size - sizeof (Header)));
  sv_free_large (array);
  return resized;
}

void
sv_free_large (gpointer array)
{
  Header *header;

  if (array == NULL)
    return;
  header = (Header *) array - 1;
  if (header->is_claimed)
    sv_spill_release (header->size);
  if (header->size < MIN_MAPPED_SIZE)
    g_free (header);
  else
    munmap (header, header->size);
}
