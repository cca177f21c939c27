#include "sv-span-links.h"

#include "sv-memory.h"
#include "sv-span-draft.h"

#define PREFETCH_DISTANCE 16

/* The spans of one trace that have one id. In Zipkin a client and its server may share theirs. */
typedef struct {
  guint32 first; /* a span's number plus 1, or 0 */
  guint32 check; /* half of the id, which spares a look at the span */
} Slot;

struct _SvSpanLinks {
  SvSpanPool *pool;
  const SvReaderContext *context;
  Slot *slots;
  guint32 *twins; /* by the first: the other, in the same form; only one of the two is a server */
  guint shift;
  guint64 seed;
  GArray *roots;
  gboolean has_twins;
};

static inline gsize
get_place (const SvSpanLinks *self, guint64 key)
{
  key = (key ^ self->seed) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);
  return (key ^ key >> 32) * G_GUINT64_CONSTANT (0xD6E8FEB86659FD93) >> self->shift;
}

static inline gboolean
is_in_trace (const SvSpan *span, SvTraceId trace)
{
  return span->trace.low == trace.low && span->trace.high == trace.high;
}

/* The first trace to use an id has it filed under that alone, so one search also tells if an id is unique. */
static inline Slot *
find_slot (const SvSpanLinks *self, SvTraceId trace, guint64 id, gboolean *is_taken)
{
  gsize mask = G_MAXUINT64 >> self->shift, place = get_place (self, id);

  *is_taken = FALSE;
  while (self->slots[place].first != 0) {
    const SvSpan *span = &self->pool->spans[self->slots[place].first - 1];
    gboolean has_id = self->slots[place].check == (guint32) id && span->id == id;

    if (has_id && is_in_trace (span, trace))
      break;
    if (has_id && !*is_taken) {
      *is_taken = TRUE;
      place = get_place (self, id + get_place (self, trace.high) + trace.low * 0x100000001B3);
    } else {
      place = (place + 1) & mask;
    }
  }
  return &self->slots[place];
}

static inline SvSpan *
get_holder (const SvSpanLinks *self, guint32 holder)
{
  return holder != 0 ? &self->pool->spans[holder - 1] : NULL;
}

static gboolean
repeats (const SvSpan *span, const SvSpan *known)
{
  return known != NULL && !(span->flags & (SV_SPAN_SHOWN | SV_SPAN_UNTIMED)) && span->start == known->start &&
         span->end == known->end && span->kind == known->kind && span->service == known->service;
}

/* Returns whether its id is its own. */
static gboolean
file_span (SvSpanLinks *self, guint32 number)
{
  SvSpan *span = &self->pool->spans[number];
  gboolean is_taken;
  Slot *slot = find_slot (self, span->trace, span->id, &is_taken);
  const SvSpan *first = get_holder (self, slot->first);

  if (first == NULL) {
    *slot = (Slot){ number + 1, (guint32) span->id };
    return !is_taken;
  }
  if (repeats (span, first) || repeats (span, get_holder (self, self->twins[slot->first]))) {
    span->flags |= SV_SPAN_REPEATED | SV_SPAN_SHOWN;
    self->pool->n_shown++;
    sv_diagnostics_report (self->context->diagnostics, SV_DIAGNOSTIC_REPEATED_RECORD, 1,
                           sv_span_get_input (span, self->context), 0,
                           "the span %016" G_GINT64_MODIFIER "x came twice, and is shown once", span->id);
  } else if (self->twins[slot->first] == 0 &&
             (span->kind == SV_SPAN_SERVER) != (first->kind == SV_SPAN_SERVER)) {
    self->twins[slot->first] = number + 1;
    self->has_twins = TRUE;
  }
  return FALSE;
}

static void
file_spans (SvSpanLinks *self, guint32 count)
{
  SvSpanPool *pool = self->pool;

  for (guint32 i = 0; i < count; i++) {
    SvSpan *span = &pool->spans[i];
    gboolean is_unique;

    if (i + PREFETCH_DISTANCE < count)
      __builtin_prefetch (&self->slots[get_place (self, span[PREFETCH_DISTANCE].id)]);
    is_unique = span->id != 0 && !(span->flags & SV_SPAN_REPEATED) && file_span (self, i);
    if (!is_unique && !(span->flags & SV_SPAN_NUMBERED))
      span->serial = ++pool->last_serial;
    span->flags = (span->flags | SV_SPAN_NUMBERED) & ~(SV_SPAN_VISITING | SV_SPAN_ROOTED);
    span->first_child = SV_NO_SPAN;
  }
}

static inline void
find_sides (const SvSpanLinks *self, SvTraceId trace, guint64 id, SvSpan **client, SvSpan **server)
{
  gboolean is_taken;
  const Slot *slot = find_slot (self, trace, id, &is_taken);
  SvSpan *first = get_holder (self, slot->first), *other = get_holder (self, self->twins[slot->first]);
  gboolean is_server_first = first != NULL && first->kind == SV_SPAN_SERVER;

  *client = is_server_first ? other : first;
  *server = is_server_first ? first : other;
}

static SvSpan *
find_parent (const SvSpanLinks *self, const SvSpan *span)
{
  SvSpan *client, *server;

  if (span->flags & SV_SPAN_REPEATED)
    return NULL;
  if (span->kind == SV_SPAN_SERVER && span->id != 0 && self->has_twins) {
    find_sides (self, span->trace, span->id, &client, &server);
    if (client != NULL && client->kind == SV_SPAN_CLIENT)
      return client;
  }
  if (span->parent_id == 0)
    return NULL;
  find_sides (self, span->trace, span->parent_id, &client, &server);
  if (client == NULL || server == NULL)
    return client != NULL ? client : server;
  return client->service == span->service && server->service != span->service ? client : server;
}

/* A reference that only follows gives way first, and then the parent of the earliest span. */
static void
cut_cycle (SvSpanLinks *self, SvSpan *member)
{
  SvSpan *spans = self->pool->spans, *top = member;

  for (SvSpan *span = &spans[member->parent]; span != member; span = &spans[span->parent]) {
    int is_weaker = (span->flags & SV_SPAN_FOLLOWS) - (top->flags & SV_SPAN_FOLLOWS);

    if (is_weaker > 0 || (is_weaker == 0 && span->start < top->start))
      top = span;
  }
  if (!(top->flags & SV_SPAN_FOLLOWS))
    sv_diagnostics_report (
        self->context->diagnostics, SV_DIAGNOSTIC_MISSING_PARENT, 1, sv_span_get_input (top, self->context),
        0, "the span %016" G_GINT64_MODIFIER "x is its own ancestor, and is drawn as a root", top->id);
  top->parent = SV_NO_SPAN;
  top->parent_id = 0;
}

static void
cut_cycles (SvSpanLinks *self, guint32 count)
{
  const SvSpanPool *pool = self->pool;

  for (guint32 i = 0; i < count; i++) {
    SvSpan *span = &pool->spans[i], *end = span;

    for (; end != NULL && !(end->flags & (SV_SPAN_VISITING | SV_SPAN_ROOTED));
         end = sv_span_pool_get (pool, end->parent))
      end->flags |= SV_SPAN_VISITING;
    if (end != NULL && (end->flags & SV_SPAN_ROOTED))
      end = NULL;
    for (; span != NULL && !(span->flags & SV_SPAN_ROOTED); span = sv_span_pool_get (pool, span->parent))
      span->flags |= SV_SPAN_ROOTED;
    if (end != NULL)
      cut_cycle (self, end);
  }
}

/* Its length is kept. The spans below it are placed when they are drawn. */
static void
place_untimed_root (const SvSpanPool *pool, SvSpan *root, gint64 fallback)
{
  gint64 start = G_MAXINT64;

  SV_FOR_CHILDREN (pool, root, child) {
    if (!(child->flags & SV_SPAN_UNTIMED))
      start = MIN (start, child->start);
  }
  root->end -= root->start;
  root->start = start != G_MAXINT64 ? start : fallback;
  root->end += root->start;
}

/* A producer must know that it has a consumer, which may be drawn after it. */
static void
mark_producers (const SvSpanLinks *self, SvSpan *span)
{
  SvSpan *parent = sv_span_pool_get (self->pool, span->parent), *producer;
  SvText key, link;

  if (sv_span_get_edge (parent, span) == SV_EDGE_SENDS)
    parent->flags |= SV_SPAN_CONSUMED;
  if (span->kind != SV_SPAN_CONSUMER || (span->flags & SV_SPAN_SHOWN))
    return;
  for (SvJsonIter iter = sv_span_iterate_links (span); sv_json_iter_next (&iter, &key, &link);)
    if ((producer = sv_span_links_follow (self, link)) != NULL)
      producer->flags |= SV_SPAN_CONSUMED | SV_SPAN_LINKED;
}

typedef struct {
  gint64 start;
  guint32 number;
} Root;

static int
compare_roots (gconstpointer a, gconstpointer b)
{
  gint64 first = ((const Root *) a)->start, second = ((const Root *) b)->start;

  return (first > second) - (first < second);
}

static void
gather_children (SvSpanLinks *self, guint32 count)
{
  g_autoptr (GArray) roots = g_array_new (FALSE, FALSE, sizeof (Root));
  SvSpan *spans = self->pool->spans;
  gint64 latest = 0;

  for (guint32 i = count; i-- > 0;) {
    mark_producers (self, &spans[i]);
    if (spans[i].parent != SV_NO_SPAN) {
      spans[i].next_sibling = spans[spans[i].parent].first_child;
      spans[spans[i].parent].first_child = i;
    }
    latest = spans[i].flags & SV_SPAN_UNTIMED ? latest : spans[i].start;
  }
  for (guint32 i = 0; i < count; i++) {
    latest = spans[i].flags & SV_SPAN_UNTIMED ? latest : spans[i].start;
    if (spans[i].parent != SV_NO_SPAN || (spans[i].flags & SV_SPAN_REPEATED))
      continue;
    if ((spans[i].flags & (SV_SPAN_UNTIMED | SV_SPAN_SHOWN)) == SV_SPAN_UNTIMED)
      place_untimed_root (self->pool, &spans[i], latest);
    g_array_append_vals (roots, &(Root){ spans[i].start, i }, 1);
  }
  g_array_sort (roots, compare_roots);
  for (guint i = 0; i < roots->len; i++)
    g_array_append_val (self->roots, g_array_index (roots, Root, i).number);
}

SvSpanLinks *
sv_span_links_new (SvSpanPool *pool, const SvReaderContext *context)
{
  guint32 count = sv_span_pool_count_settled (pool);
  guint n_bits = g_bit_storage (count + count / 2 + 1);
  SvSpanLinks *self = g_new (SvSpanLinks, 1);

  *self = (SvSpanLinks){
    pool,        context,         g_new0 (Slot, (gsize) 1 << n_bits),          g_new0 (guint32, count + 1),
    64 - n_bits, g_random_int (), g_array_new (FALSE, FALSE, sizeof (guint32))
  };
  sv_prefer_huge_pages (self->slots, sizeof (Slot) << n_bits);
  file_spans (self, count);
  for (guint32 i = 0; i < count; i++) {
    SvSpan *span = &pool->spans[i], *parent;

    if (i + PREFETCH_DISTANCE < count)
      __builtin_prefetch (&self->slots[get_place (self, span[PREFETCH_DISTANCE].parent_id)]);
    parent = find_parent (self, span);
    span->parent = parent != NULL ? (guint32) (parent - pool->spans) : SV_NO_SPAN;
  }
  cut_cycles (self, count);

  gather_children (self, count);
  return self;
}

void
sv_span_links_free (SvSpanLinks *self)
{
  g_free (self->slots);
  g_free (self->twins);
  g_array_unref (self->roots);
  g_free (self);
}

const GArray *
sv_span_links_get_roots (const SvSpanLinks *self)
{
  return self->roots;
}

SvSpan *
sv_span_links_follow (const SvSpanLinks *self, SvText link)
{
  guint64 id = sv_span_parse_span_id (sv_json_unquote (sv_json_get (link, "id")));
  SvSpan *client, *server;
  SvTraceId trace;

  sv_span_parse_id (sv_json_unquote (sv_json_get (link, "trace")), &trace);
  find_sides (self, trace, id, &client, &server);
  return client != NULL ? client : server;
}
