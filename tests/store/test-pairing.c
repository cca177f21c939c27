/* The store against the rules of docs/protocol.md, written out the slow way. */
#include "trace.h"

typedef struct {
  const Trace *trace;
  GArray *open; /* calls and sends, in time order */
  SvEventId *partners, *parents;
} Naive;

/* Absent members match anything. */
typedef struct {
  SvKind kind;
  const SvSource *source;
  SvText id, thread, to;
  const SvText *contents;
} Wanted;

static gboolean
fits (SvText wanted, SvText text)
{
  return wanted.data == NULL || (text.data != NULL && sv_text_equal (wanted, text));
}

static SvEventId
find_open (const Naive *self, Wanted wanted, gboolean takes_oldest)
{
  for (guint i = 0; i < self->open->len; i++) {
    SvEventId id = g_array_index (self->open, SvEventId, takes_oldest ? i : self->open->len - 1 - i);
    const SvEvent *event = trace_get (self->trace, id);

    if (self->partners[id] == SV_NO_EVENT && event->kind == wanted.kind &&
        (wanted.source == NULL || wanted.source == event->source) && fits (wanted.id, event->id) &&
        fits (wanted.thread, event->thread) && fits (wanted.to, event->to) &&
        (wanted.contents == NULL || sv_text_equal (*wanted.contents, event->contents)))
      return id;
  }
  return SV_NO_EVENT;
}

static SvEventId
find_by_id (const Naive *self, SvKind kind, const SvSource *source, SvText id)
{
  SvEventId found = find_open (self, (Wanted){ kind, source, id }, FALSE);

  return found != SV_NO_EVENT ? found : find_open (self, (Wanted){ kind, NULL, id }, FALSE);
}

static SvEventId
find_innermost (const Naive *self, const SvEvent *event)
{
  SvText actor = event->kind == SV_KIND_RECEIVE ? event->to : event->from;
  SvEventId found = SV_NO_EVENT;

  if (event->thread.data != NULL)
    found = find_open (self, (Wanted){ SV_KIND_CALL, event->source, .thread = event->thread }, FALSE);
  return found != SV_NO_EVENT ? found : find_open (self, (Wanted){ SV_KIND_CALL, .to = actor }, FALSE);
}

static SvEventId
find_parent (const Naive *self, const SvEvent *event)
{
  SvEventId call;

  if (event->parent.data == NULL)
    return sv_kind_ends_call (event->kind) || event->kind == SV_KIND_LOSS ? SV_NO_EVENT
                                                                          : find_innermost (self, event);
  call = find_by_id (self, SV_KIND_CALL, event->source, event->parent);
  return call != SV_NO_EVENT ? call : find_by_id (self, SV_KIND_SEND, event->source, event->parent);
}

static SvEventId
find_opener (const Naive *self, const SvEvent *event)
{
  if (event->kind != SV_KIND_RECEIVE && !sv_kind_ends_call (event->kind))
    return SV_NO_EVENT;
  if (event->id.data != NULL)
    return find_by_id (self, event->kind == SV_KIND_RECEIVE ? SV_KIND_SEND : SV_KIND_CALL, event->source,
                       event->id);
  if (event->kind == SV_KIND_RECEIVE)
    return find_open (self, (Wanted){ SV_KIND_SEND, .to = event->to, .contents = &event->contents }, TRUE);
  return find_innermost (self, event);
}

static void
assert_links (const Trace *trace, const SvSnapshot *snapshot)
{
  guint64 count = sv_snapshot_get_n_events (snapshot);
  g_autoptr (GArray) order = trace_sort (trace, count, SV_ORDER_EVENT);
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (SvEventId));
  g_autofree SvEventId *partners = g_new0 (SvEventId, count + 1), *parents = g_new0 (SvEventId, count + 1);
  Naive naive = { trace, open, partners, parents };

  for (guint i = 0; i < count; i++) {
    SvEventId id = g_array_index (order, SvEventId, i);
    const SvEvent *event = trace_get (trace, id);

    parents[id] = find_parent (&naive, event);
    partners[id] = find_opener (&naive, event);
    if (partners[id] != SV_NO_EVENT)
      partners[partners[id]] = id;
    if (event->kind == SV_KIND_CALL || event->kind == SV_KIND_SEND)
      g_array_append_val (open, id);
  }
  for (SvEventId id = 1; id <= count; id++) {
    const SvEvent *closer = trace_get (
        trace,
        trace_get (trace, id)->kind == SV_KIND_SEND && partners[id] != SV_NO_EVENT ? partners[id] : id);

    g_assert_cmpuint (sv_snapshot_get_link (snapshot, id, SV_LINK_PARTNER), ==, partners[id]);
    g_assert_cmpuint (sv_snapshot_get_link (snapshot, id, SV_LINK_PARENT), ==, parents[id]);
    g_assert_cmpint (sv_snapshot_is_partner_guessed (snapshot, id), ==,
                     partners[id] != SV_NO_EVENT && closer->kind == SV_KIND_RECEIVE &&
                         closer->id.data == NULL);
  }
}

static void
check_every_snapshot (guint count, guint lateness, guint max_batch)
{
  g_autoptr (Trace) trace = trace_new_random (count, lateness);
  g_autoptr (SvStore) store = sv_store_new (trace->sources);

  for (guint64 n_fed = 0; n_fed < count;) {
    g_autoptr (SvSnapshot) snapshot = trace_feed (trace, store, 1 + random_below (max_batch));

    assert_links (trace, snapshot);
    n_fed = sv_snapshot_get_n_events (snapshot);
  }
}

static void
test_any_batching_follows_the_rules (void)
{
  const guint latenesses[] = { 0, 3, 30, 3000 }, max_batches[] = { 1, 7, 60, 100000 };

  for (guint i = 0; i < G_N_ELEMENTS (latenesses); i++)
    for (guint j = 0; j < G_N_ELEMENTS (max_batches); j++)
      check_every_snapshot (250, latenesses[i], max_batches[j]);
}

static void
test_late_events_across_blocks (void)
{
  check_every_snapshot (2 * SV_BLOCK_SIZE + 100, SV_BLOCK_SIZE, SV_BLOCK_SIZE);
}

/* So many that the store orders some by itself between two snapshots. */
static void
test_batch_larger_than_a_chunk (void)
{
  g_autoptr (Trace) trace = trace_new_random (SV_CHUNK_SIZE + 2000, 2 * SV_CHUNK_SIZE);
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (SvSnapshot) first = NULL, second = NULL;

  /* Few take part, or the naive rules would be too slow. */
  for (SvEventId id = 1; id <= trace->events->len; id++) {
    if (id % 32 != 0) {
      trace_get (trace, id)->kind = SV_KIND_MESSAGE;
      trace_get (trace, id)->parent = (SvText){ 0 };
    }
  }
  first = trace_feed (trace, store, 1000);
  assert_links (trace, first);
  second = trace_feed (trace, store, G_MAXINT);
  assert_links (trace, second);
}

static void
test_snapshot_hides_later_partners (void)
{
  g_autoptr (Trace) trace = trace_new_random (400, 20);
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (SvSnapshot) early = trace_feed (trace, store, 200), late = trace_feed (trace, store, 200);
  guint n_hidden = 0;

  for (SvEventId id = 1; id <= 200; id++) {
    g_assert_cmpuint (sv_snapshot_get_link (early, id, SV_LINK_PARTNER), <=, 200);
    n_hidden += sv_snapshot_get_link (late, id, SV_LINK_PARTNER) > 200;
  }
  g_assert_cmpuint (n_hidden, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pairing/any-batching-follows-the-rules", test_any_batching_follows_the_rules);
  g_test_add_func ("/pairing/late-events-across-blocks", test_late_events_across_blocks);
  g_test_add_func ("/pairing/snapshot-hides-later-partners", test_snapshot_hides_later_partners);
  g_test_add_func ("/pairing/batch-larger-than-a-chunk", test_batch_larger_than_a_chunk);
  return g_test_run ();
}
