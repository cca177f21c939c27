/* Moves mapped memory into a nameless file, in place: readers notice nothing, and the kernel may drop the
 * pages. It belongs to the thread that writes to that memory. */
#pragma once

#include "sv-memory.h"
#include "sv-spill.h"

typedef struct _SvPager SvPager;

/* NULL if no file can be made in @folder. */
SvPager *sv_pager_new (const char *folder);
/* What was moved stays valid. */
void sv_pager_free (SvPager *self);
/* @memory is whole pages. Where the disk is full, it stays as it is. */
void sv_pager_move (SvPager *self, gpointer memory, gsize size);
/* FALSE, with errno set, once a move has failed. No later one is tried. */
gboolean sv_pager_check (const SvPager *self);
