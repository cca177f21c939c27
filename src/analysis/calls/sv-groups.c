#include "sv-groups.h"

#include "sv-large-arrays.h"

struct _SvGroups {
  SvEventId *events;
  guint32 *group_of; /* until closed */
  gsize count, capacity;
  guint64 *starts;
};

SvGroups *
sv_groups_new (void)
{
  return g_new0 (SvGroups, 1);
}

void
sv_groups_free (SvGroups *self)
{
  sv_free_large (self->events);
  sv_free_large (self->group_of);
  sv_free_large (self->starts);
  g_free (self);
}

void
sv_groups_reserve (SvGroups *self, gsize count)
{
  g_return_if_fail (self->capacity == 0);
  self->capacity = count;
  self->events = sv_new_large (SvEventId, count);
  self->group_of = sv_new_large (guint32, count);
}

void
sv_groups_add (SvGroups *self, guint32 group, SvEventId event)
{
  if (self->count == self->capacity) {
    self->capacity = MAX (self->capacity * 2, 1024);
    self->events = sv_renew_large (SvEventId, self->events, self->capacity);
    self->group_of = sv_renew_large (guint32, self->group_of, self->capacity);
  }
  self->events[self->count] = event;
  self->group_of[self->count++] = group;
}

void
sv_groups_close (SvGroups *self, guint32 n_groups)
{
  sv_autofree_large SvEventId *added = self->events;
  sv_autofree_large guint32 *group_of = g_steal_pointer (&self->group_of);

  self->events = sv_new_large (SvEventId, self->count + 1);
  self->starts = sv_new_large (guint64, (gsize) n_groups + 1);
  for (gsize i = 0; i < self->count; i++)
    self->starts[group_of[i]]++;
  for (guint32 group = 0; group < n_groups; group++)
    self->starts[group + 1] += self->starts[group];
  /* Each holds its group's end by now, and moves to its start as the group fills from the back. */
  for (gsize i = self->count; i-- > 0;)
    self->events[--self->starts[group_of[i]]] = added[i];
}

SvEventList
sv_groups_get (const SvGroups *self, guint32 group)
{
  return (SvEventList){ self->events + self->starts[group], self->starts[group + 1] - self->starts[group] };
}

void
sv_rank (GArray *numbers, guint limit, GCompareDataFunc compare, gpointer data)
{
  guint32 *all = (guint32 *) (gpointer) numbers->data;

  if (limit > 0 && limit < numbers->len / 2) {
    guint n_kept = 0;
    gboolean has_cutoff = FALSE;

    for (guint i = 0; i < numbers->len; i++) {
      if (!has_cutoff || compare (&all[i], &all[limit - 1], data) < 0)
        all[n_kept++] = all[i];
      if (n_kept == 2 * limit) {
        g_qsort_with_data (all, (int) n_kept, sizeof *all, compare, data);
        n_kept = limit;
        has_cutoff = TRUE;
      }
    }
    g_array_set_size (numbers, n_kept);
  }
  g_array_sort_with_data (numbers, compare, data);
  if (limit > 0 && limit < numbers->len)
    g_array_set_size (numbers, limit);
}

static gsize
count_digits (SvText text, gsize from)
{
  gsize end = from;

  while (end < text.len && g_ascii_isdigit (text.data[end]))
    end++;
  return end - from;
}

/* What ends a name or a list comes before anything that continues it. */
static int
weigh (char c)
{
  return strchr ("\"']}/:,", c) != NULL ? (guchar) c - 256 : (guchar) c;
}

int
sv_compare_naturally (SvText a, SvText b)
{
  gsize at = 0, a_digits, b_digits;

  while (at < a.len && at < b.len && a.data[at] == b.data[at])
    at++;
  if (at == a.len || at == b.len)
    return SV_COMPARE (a.len, b.len);
  a_digits = count_digits (a, at);
  b_digits = count_digits (b, at);
  if (a_digits != b_digits &&
      ((a_digits > 0 && b_digits > 0) || (at > 0 && g_ascii_isdigit (a.data[at - 1]))))
    return SV_COMPARE (a_digits, b_digits);
  return SV_COMPARE (weigh (a.data[at]), weigh (b.data[at]));
}
