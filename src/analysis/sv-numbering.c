#include "sv-numbering.h"

#include "sv-large-arrays.h"

#define FIRST_SIZE 64

void
sv_numbering_grow (SvNumbering *self)
{
  sv_autofree_large SvNumberingSlot *old = self->slots;
  gsize old_size = old != NULL ? self->mask + 1 : 0, size = MAX (old_size * 2, FIRST_SIZE);

  self->slots = sv_new_large (SvNumberingSlot, size);
  self->mask = size - 1;
  for (gsize i = 0; i < old_size; i++)
    if (old[i].number != 0)
      *sv_numbering_find_slot (self, old[i].key) = old[i];
}

void
sv_numbering_clear (SvNumbering *self)
{
  sv_free_large (self->slots);
  *self = (SvNumbering){ 0 };
}
