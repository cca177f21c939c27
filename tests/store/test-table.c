#include "trace.h"

static void
assert_holds (const SvSnapshot *snapshot, const Trace *trace, SvEventId first)
{
  for (SvEventId id = first; id <= sv_snapshot_get_n_events (snapshot); id++) {
    SvEvent event;

    sv_snapshot_get_event (snapshot, id, &event);
    assert_same_event (&event, trace_get (trace, id));
  }
}

/* Past one chunk, past the number of labels that are interned, and around the size of an inline payload. */
static void
test_events_come_back_unchanged (void)
{
  g_autoptr (Trace) trace = trace_new_random (SV_CHUNK_SIZE + 3000, 5);
  g_autofree char *filler = g_strnfill (1000000, '7');
  g_autoptr (SvSnapshot) snapshot = NULL;

  for (SvEventId id = 1; id <= trace->events->len; id++) {
    g_autofree char *label = g_strdup_printf ("request %u", (guint) id);
    SvEvent *event = trace_get (trace, id);

    event->label = sv_text (g_string_chunk_insert (trace->texts, label));
    if (id <= 300) {
      event->contents = (SvText){ filler, id == 1 ? 1000000 : 7950 + id };
      event->cat = (SvText){ filler, id };
      event->source = sv_sources_add (trace->sources, label, 0, NULL, NULL);
    }
  }
  snapshot = trace_snapshot (trace);
  g_assert_cmpuint (sv_snapshot_get_n_events (snapshot), ==, trace->events->len);
  assert_holds (snapshot, trace, 1);
}

static void
test_actors_are_limited (void)
{
  g_autoptr (Trace) trace = trace_new_random (1, 0);
  g_autoptr (SvStore) store = sv_store_new (trace->sources);
  g_autoptr (GString) from = g_string_new (NULL), to = g_string_new (NULL);
  g_autoptr (SvSnapshot) snapshot = NULL;
  SvEvent event = { .label = sv_text (""), .source = trace_get (trace, 1)->source };

  for (guint actor = 0; actor <= SV_MAX_ACTORS; actor += 2) {
    sv_append_int (g_string_truncate (from, 0), actor);
    sv_append_int (g_string_truncate (to, 0), actor + 1);
    event.from = sv_text (from->str);
    event.to = sv_text (to->str);
    g_assert_cmpint (sv_store_append (store, &event) == NULL, ==, actor < SV_MAX_ACTORS);
  }
  event.from = event.to = sv_text ("7");
  g_assert_null (sv_store_append (store, &event));
  snapshot = sv_store_take_snapshot (store);
  g_assert_cmpuint (sv_snapshot_get_n_actors (snapshot), ==, SV_MAX_ACTORS);
  g_assert_cmpuint (sv_snapshot_get_n_events (snapshot), ==, SV_MAX_ACTORS / 2 + 1);
  g_assert_cmpuint (sv_snapshot_count_actor_events (snapshot, 7), ==, 2);
}

typedef struct {
  Trace *trace;
  GAsyncQueue *snapshots;
} Handover;

static gpointer
write_in_batches (gpointer data)
{
  Handover *handover = data;
  g_autoptr (SvStore) store = sv_store_new (handover->trace->sources);

  for (guint n_fed = 0; n_fed < handover->trace->events->len; n_fed += 500)
    g_async_queue_push (handover->snapshots, trace_feed (handover->trace, store, 500));
  return NULL;
}

static void
test_snapshots_are_read_while_the_store_grows (void)
{
  g_autoptr (Trace) trace = trace_new_random (20000, 50);
  g_autoptr (GAsyncQueue) snapshots = g_async_queue_new ();
  Handover handover = { trace, snapshots };
  GThread *writer = g_thread_new ("writer", write_in_batches, &handover);

  for (guint64 n_read = 0; n_read < trace->events->len;) {
    g_autoptr (SvSnapshot) snapshot = g_async_queue_pop (snapshots);

    assert_holds (snapshot, trace, n_read + 1);
    n_read = sv_snapshot_get_n_events (snapshot);
  }
  g_thread_join (writer);
}

static void
append_action (SvStore *store, const SvSource *source, const char *actor)
{
  g_assert_null (sv_store_append (store, &(SvEvent){ .from = sv_text (actor),
                                                     .to = sv_text (actor),
                                                     .label = sv_text (""),
                                                     .source = (SvSource *) source }));
}

static void
test_successors_keep_actors_in_order_and_bounded (void)
{
  g_autoptr (SvSources) sources = sv_sources_new ();
  SvSource *source = sv_sources_add (sources, "test", 0, NULL, NULL);
  g_autoptr (SvStore) store = sv_store_new (sources);
  guint n_passers_by = 0;

  append_action (store, source, "first");
  append_action (store, source, "second");
  for (guint round = 0; round < 30; round++) {
    g_autoptr (SvStore) earlier = store;
    g_autoptr (SvSnapshot) snapshot = NULL;

    store = sv_store_new_successor (earlier);
    for (guint i = 0; i < 300; i++) {
      g_autofree char *name = g_strdup_printf ("job %u", n_passers_by++);

      append_action (store, source, name);
    }
    append_action (store, source, "second");
    append_action (store, source, "first");
    snapshot = sv_store_take_snapshot (store);
    g_assert_cmpstr (sv_snapshot_get_actor_name (snapshot, 0), ==, "first");
    g_assert_cmpstr (sv_snapshot_get_actor_name (snapshot, 1), ==, "second");
    g_assert_cmpuint (sv_snapshot_get_n_actors (snapshot), <=, 1024 + 300);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/table/events-come-back-unchanged", test_events_come_back_unchanged);
  g_test_add_func ("/table/actors-are-limited", test_actors_are_limited);
  g_test_add_func ("/table/snapshots-are-read-while-the-store-grows",
                   test_snapshots_are_read_while_the_store_grows);
  g_test_add_func ("/table/successors-keep-actors-in-order-and-bounded",
                   test_successors_keep_actors_in_order_and_bounded);
  return g_test_run ();
}
