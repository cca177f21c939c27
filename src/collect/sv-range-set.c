#include "sv-range-set.h"

static int
compare_ranges (gconstpointer left, gconstpointer right, gpointer unused)
{
  const SvRange *a = left, *b = right;

  return (a->first > b->first) - (a->first < b->first);
}

SvRangeSet *
sv_range_set_new (void)
{
  SvRangeSet *self = g_new0 (SvRangeSet, 1);

  self->ranges = g_tree_new_full (compare_ranges, NULL, g_free, NULL);
  return self;
}

void
sv_range_set_free (SvRangeSet *self)
{
  g_tree_unref (self->ranges);
  g_free (self);
}

static SvRange *
find_last_starting_by (const SvRangeSet *self, guint64 number)
{
  GTreeNode *after = g_tree_upper_bound (self->ranges, &(SvRange){ number });
  GTreeNode *node = after != NULL ? g_tree_node_previous (after) : g_tree_node_last (self->ranges);

  return node != NULL ? g_tree_node_key (node) : NULL;
}

gboolean
sv_range_set_add (SvRangeSet *self, SvRange range)
{
  SvRange *near;

  if (sv_range_set_ends_before (self, range.first)) {
    self->top->last = range.last;
    self->top->end = range.end;
    return TRUE;
  }

  near = find_last_starting_by (self, range.first);
  if (near != NULL && near->last >= range.last)
    return FALSE;
  while ((near = find_last_starting_by (self, range.last + 1)) != NULL && near->last + 1 >= range.first) {
    range.first = MIN (range.first, near->first);
    if (near->last > range.last) {
      range.last = near->last;
      range.end = near->end;
    }
    g_tree_remove (self->ranges, near);
  }
  g_tree_insert (self->ranges, g_memdup2 (&range, sizeof range), NULL);
  self->top = g_tree_node_key (g_tree_node_last (self->ranges));
  return TRUE;
}

gboolean
sv_range_set_find_missing (const SvRangeSet *self, SvRange *range)
{
  const SvRange *before = find_last_starting_by (self, range->first);
  GTreeNode *after = g_tree_upper_bound (self->ranges, range);

  if (before != NULL && before->last >= range->last)
    return FALSE;
  if (before != NULL && before->last + 1 >= range->first)
    *range = (SvRange){ before->last + 1, range->last, before->end };
  if (after != NULL)
    range->last = MIN (range->last, ((SvRange *) g_tree_node_key (after))->first - 1);
  return TRUE;
}

gboolean
sv_range_set_find_gap (const SvRangeSet *self, SvRange *gap)
{
  GTreeNode *node = g_tree_node_first (self->ranges);
  const SvRange *before, *after;

  if (g_tree_nnodes (self->ranges) < 2)
    return FALSE;
  before = g_tree_node_key (node);
  after = g_tree_node_key (g_tree_node_next (node));
  *gap = (SvRange){ before->last + 1, after->first - 1, before->end };
  return TRUE;
}
