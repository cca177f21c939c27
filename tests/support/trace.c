#include "trace.h"

#define START_TS G_GINT64_CONSTANT (1769860800000000000)
#define PICK(choices) ((choices)[random_below (G_N_ELEMENTS (choices))])

static const gsize text_fields[] = {
  offsetof (SvEvent, from),   offsetof (SvEvent, to),     offsetof (SvEvent, label),
  offsetof (SvEvent, cat),    offsetof (SvEvent, tag),    offsetof (SvEvent, thread),
  offsetof (SvEvent, id),     offsetof (SvEvent, parent), offsetof (SvEvent, contents),
  offsetof (SvEvent, extras), offsetof (SvEvent, term),   offsetof (SvEvent, bytes),
};

guint
random_below (guint limit)
{
  return (guint) g_test_rand_int_range (0, (gint32) limit);
}

const char *
random_actor (void)
{
  static const char *const actors[TRACE_N_ACTORS] = { "fred", "Bob", "hank", "Zoë", "a,b", "<0.42.0>" };

  return PICK (actors);
}

Trace *
trace_new (void)
{
  Trace *self = g_new (Trace, 1);

  *self =
      (Trace){ g_array_new (FALSE, FALSE, sizeof (SvEvent)), g_string_chunk_new (4096), sv_sources_new () };
  return self;
}

void
trace_free (Trace *self)
{
  g_array_unref (self->events);
  g_string_chunk_free (self->texts);
  sv_sources_unref (self->sources);
  g_free (self);
}

void
trace_add (Trace *self, const SvEvent *event)
{
  SvEvent copy = *event;

  for (guint i = 0; i < G_N_ELEMENTS (text_fields); i++) {
    SvText *text = &G_STRUCT_MEMBER (SvText, &copy, text_fields[i]);

    if (text->data != NULL)
      text->data = g_string_chunk_insert_len (self->texts, text->data, (gssize) text->len);
  }
  g_array_append_val (self->events, copy);
}

static void
draw_texts (SvEvent *event)
{
  static const char *const labels[] = { "",  "order_food", "GET /Menu", "ÉCLAIR", "say \"hi\"\\\n\x1b[0m",
                                        "😀", "a\300\200b" };
  static const char *const ids[] = { NULL, NULL, NULL, NULL, "1", "2", "3", "" };
  static const char *const threads[] = { NULL, NULL, "t1", "t2" };
  static const char *const words[] = { NULL, NULL, NULL, "net", "Soup" };
  static const char *const contents[] = { NULL, "null", "\"caf\\u00e9 \\\"soup\\\"\"",
                                          "{\"n\":[1.50,1e400,18446744073709551617,{}],\"from\":\"} ]\"}" };
  static const char *const extras[] = { NULL, NULL, "\"host\":\"alpha\"", "\"sv_later\":[1],\"\":null" };

  event->from = sv_text (random_actor ());
  event->to = sv_text (random_actor ());
  event->label = sv_text (PICK (labels));
  event->id = sv_text (PICK (ids));
  event->parent = sv_text (random_below (3) == 0 ? PICK (ids) : NULL);
  event->thread = sv_text (PICK (threads));
  event->cat = sv_text (PICK (words));
  event->tag = sv_text (PICK (words));
  event->contents = sv_text (PICK (contents));
  event->extras = sv_text (PICK (extras));
}

Trace *
trace_new_random (guint count, guint lateness)
{
  Trace *self = trace_new ();

  sv_sources_add (self->sources, "kitchen", 4121, "9f2c", NULL);
  sv_sources_add (self->sources, "hall \"B\"", 7, NULL, NULL);
  sv_sources_add (self->sources, "till", 0, NULL, NULL);
  for (guint i = 0; i < count; i++) {
    SvEvent event = { START_TS + ((gint64) i - random_below (lateness + 1)) / 2 * 1000 };

    event.kind = random_below (SV_N_KINDS);
    event.detail = random_below (SV_MAX_DETAIL + 1);
    event.source = sv_sources_get (self->sources, random_below (sv_sources_get_count (self->sources)));
    event.seq = random_below (2) == 0 ? 0 : i + 1;
    if (random_below (20) == 0)
      event.absent = (SvSeqRange){ i + 1, G_MAXINT64 };
    draw_texts (&event);
    g_array_append_val (self->events, event);
  }
  return self;
}

static int
compare_by_time (gconstpointer left, gconstpointer right, gpointer trace)
{
  SvEventId a = *(const SvEventId *) left, b = *(const SvEventId *) right;
  gint64 a_ts = trace_get (trace, a)->ts, b_ts = trace_get (trace, b)->ts;

  return a_ts != b_ts ? (a_ts > b_ts) - (a_ts < b_ts) : (a > b) - (a < b);
}

GArray *
trace_sort (const Trace *self, guint64 count, SvOrder order)
{
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (SvEventId));

  for (SvEventId id = 1; id <= count; id++)
    g_array_append_val (ids, id);
  if (order == SV_ORDER_EVENT)
    g_array_sort_with_data (ids, compare_by_time, (gpointer) self);
  return ids;
}

SvSnapshot *
trace_feed (const Trace *self, SvStore *store, guint max)
{
  g_autoptr (SvSnapshot) before = sv_store_take_snapshot (store);
  guint64 n_fed = sv_snapshot_get_n_events (before);

  for (SvEventId id = n_fed + 1; id <= MIN (n_fed + max, self->events->len); id++)
    g_assert_null (sv_store_append (store, trace_get (self, id)));
  return sv_store_take_snapshot (store);
}

SvSnapshot *
trace_snapshot (const Trace *self)
{
  g_autoptr (SvStore) store = sv_store_new (self->sources);

  return trace_feed (self, store, self->events->len);
}

void
assert_same_event (const SvEvent *a, const SvEvent *b)
{
  g_assert_cmpint (a->ts, ==, b->ts);
  g_assert_cmpint (a->clock, ==, b->clock);
  g_assert_cmpint (a->kind, ==, b->kind);
  g_assert_cmpuint (a->detail, ==, b->detail);
  g_assert_cmpuint (a->seq, ==, b->seq);
  g_assert_cmpuint (a->absent.first, ==, b->absent.first);
  g_assert_cmpuint (a->absent.last, ==, b->absent.last);
  g_assert_cmpstr (a->source->json, ==, b->source->json);
  for (guint i = 0; i < G_N_ELEMENTS (text_fields); i++) {
    SvText a_text = G_STRUCT_MEMBER (SvText, a, text_fields[i]);
    SvText b_text = G_STRUCT_MEMBER (SvText, b, text_fields[i]);

    if ((a_text.data == NULL) != (b_text.data == NULL) || !sv_text_equal (a_text, b_text))
      g_error ("text field %u differs: %s, against %s", i, sv_text_dup (a_text), sv_text_dup (b_text));
  }
}
