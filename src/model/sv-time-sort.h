/* Defines sort_by_time() for an array of SV_SORTED, a struct with a member ts. Define that before including
 * this. A sort through function pointers takes several times as long. */
#pragma once

#include <glib.h>
#include <string.h>

#define MAX_INSERTION_SORT 16

static void
sort_by_insertion (SV_SORTED *items, gsize count)
{
  for (gsize i = 1; i < count; i++) {
    SV_SORTED moved = items[i];
    gsize place = i;

    for (; place > 0 && items[place - 1].ts > moved.ts; place--)
      items[place] = items[place - 1];
    items[place] = moved;
  }
}

/* Most are near their place, so only the stretch where the halves overlap is merged. */
static void
sort_by_merging (SV_SORTED *items, gsize count, SV_SORTED *spare)
{
  SV_SORTED *right = items + count / 2, *end = items + count, *out = right, *left = spare, *left_end;

  if (count <= MAX_INSERTION_SORT) {
    sort_by_insertion (items, count);
    return;
  }
  sort_by_merging (items, count / 2, spare);
  sort_by_merging (right, count - count / 2, spare);
  while (out > items && out[-1].ts > right->ts)
    out--;
  left_end = mempcpy (spare, out, (gsize) (right - out) * sizeof *out);
  while (left < left_end && right < end) {
    gboolean takes_right = right->ts < left->ts;

    *out++ = *(takes_right ? right : left);
    right += takes_right;
    left += !takes_right;
  }
  memcpy (out, left, (gsize) (left_end - left) * sizeof *out);
}

/* Equal times keep their order. */
static void
sort_by_time (SV_SORTED *items, gsize count)
{
  g_autofree SV_SORTED *spare = count > MAX_INSERTION_SORT ? g_new (SV_SORTED, count / 2) : NULL;

  sort_by_merging (items, count, spare);
}
