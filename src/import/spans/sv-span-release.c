/* When the spans of a pool become events. */
#include "sv-span-peer.h"
#include "sv-span-walk.h"

/* SDKs send their spans in batches, by default every five seconds, and each service at its own moment. */
#define QUIET_MS 7000
#define MAX_WAIT_MS 30000
/* Each attempt looks at all that waits, so attempts get no more than this share of the time. */
#define REST_FACTOR 10

typedef struct {
  const SvSpanPool *pool;
  const SvSpanLinks *links;
  GPtrArray *stack;
  GString *peer;
  guint32 now;
} Inspection;

static gboolean
lacks_relative (Inspection *self, const SvSpan *span)
{
  SvText key, link;

  switch (span->kind) {
  case SV_SPAN_CLIENT:
    SV_FOR_CHILDREN (self->pool, span, child) {
      if (sv_span_get_edge (span, child) != SV_EDGE_NESTS || child->kind == SV_SPAN_CLIENT)
        return FALSE;
    }
    return sv_span_find_peer (sv_span_get_part (span, SV_PART_ATTRIBUTES), self->peer) < SV_PEER_BROKER;
  case SV_SPAN_PRODUCER:
    return !(span->flags & SV_SPAN_CONSUMED);
  case SV_SPAN_CONSUMER:
    for (SvJsonIter iter = sv_span_iterate_links (span); sv_json_iter_next (&iter, &key, &link);)
      if (sv_span_links_follow (self->links, link) == NULL)
        return TRUE;
    return FALSE;
  default:
    return FALSE;
  }
}

static gboolean
is_ready (Inspection *self, SvSpan *root)
{
  gboolean is_whole = root->parent_id == 0 || (root->flags & SV_SPAN_SHOWN);
  guint32 shortest_wait = G_MAXUINT32, longest_wait = 0;

  for (g_ptr_array_add (self->stack, root); self->stack->len > 0;) {
    SvSpan *span = g_ptr_array_steal_index_fast (self->stack, self->stack->len - 1);

    SV_FOR_CHILDREN (self->pool, span, child)
      g_ptr_array_add (self->stack, child);
    if (span->flags & SV_SPAN_SHOWN)
      continue;
    if (span->arrival == 0)
      span->arrival = self->now;
    shortest_wait = MIN (shortest_wait, self->now - span->arrival);
    longest_wait = MAX (longest_wait, self->now - span->arrival);
    is_whole = is_whole && !lacks_relative (self, span);
  }
  return shortest_wait != G_MAXUINT32 &&
         (is_whole || shortest_wait >= QUIET_MS || longest_wait >= MAX_WAIT_MS);
}

static void
release (SvSpanPool *self, const SvReaderContext *context, gboolean takes_all, gboolean is_last)
{
  guint32 n_shown_before = self->n_shown;
  g_autoptr (SvSpanLinks) links = sv_span_links_new (self, context);
  g_autoptr (SvSpanWalk) walk = sv_span_walk_new (self, links, context);
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();
  g_autoptr (GString) peer = g_string_new (NULL);
  Inspection inspection = { self, links, stack, peer,
                            (guint32) (g_get_monotonic_time () / G_TIME_SPAN_MILLISECOND) | 1 };
  const GArray *roots = sv_span_links_get_roots (links);

  for (guint i = 0; i < roots->len; i++) {
    SvSpan *root = &self->spans[g_array_index (roots, guint32, i)];

    if (takes_all || is_ready (&inspection, root))
      sv_span_walk_show_tree (walk, root);
  }
  if (self->n_shown > n_shown_before && !is_last)
    sv_span_pool_sweep (self);
}

void
sv_span_pool_release_all (SvSpanPool *self, const SvReaderContext *context)
{
  if (sv_span_pool_is_holding (self))
    release (self, context, TRUE, FALSE);
}

void
sv_span_pool_release_and_free (SvSpanPool *self, const SvReaderContext *context)
{
  release (self, context, TRUE, TRUE);
  sv_span_pool_free (self);
}

void
sv_span_pool_release_ready (SvSpanPool *self, const SvReaderContext *context)
{
  gint64 start = g_get_monotonic_time ();

  if (!sv_span_pool_is_holding (self) || start < self->next_attempt)
    return;
  release (self, context, FALSE, FALSE);
  self->next_attempt =
      start + MIN (REST_FACTOR * (g_get_monotonic_time () - start), QUIET_MS * G_TIME_SPAN_MILLISECOND);
}
