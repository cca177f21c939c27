/* Random filters are written out together with their verdicts, which come from whole events, one by one. */
#include "sv-filter.h"
#include "sv-search.h"
#include "trace.h"

#define N_EVENTS 400

typedef struct {
  const Trace *trace;
  const SvSnapshot *snapshot;
  GString *text;
} Writer;

typedef struct {
  gboolean of[N_EVENTS + 1];
} Verdicts;

static const char *const text_fields[] = { "from", "to",     "label",  "cat",  "tag",  "thread",
                                           "id",   "parent", "source", "kind", "actor" };
static const char *const number_fields[] = { "index", "detail", "ts", "time", "duration", "pair" };
static const char *const comparisons[] = { "<", "=", ">", ">=", "!=", "<=" };

/* For "actor", @is_second picks the end. */
static SvText
get_text (const SvEvent *event, guint field, gboolean is_second)
{
  const SvText texts[] = { event->from,
                           event->to,
                           event->label,
                           event->cat.data != NULL ? event->cat : sv_text ("default"),
                           event->tag,
                           event->thread,
                           event->id,
                           event->parent,
                           sv_text (event->source->name),
                           sv_text (sv_kind_get_name (event->kind)),
                           is_second ? event->to : event->from };

  return texts[field];
}

static const SvEvent *
pick_event (const Writer *self)
{
  return trace_get (self->trace, 1 + random_below (N_EVENTS));
}

static SvText
pick_text (const Writer *self, guint field)
{
  SvText text;

  while ((text = get_text (pick_event (self), field, FALSE)).data == NULL)
    continue;
  return text;
}

static void
write_text_test (Writer *self, Verdicts *verdicts)
{
  guint field = random_below (G_N_ELEMENTS (text_fields)), form = random_below (4);
  SvText a = pick_text (self, field), b = form == 1 ? pick_text (self, field) : a;
  g_autofree char *part = sv_text_dup (a);

  g_string_append_printf (self->text, "%s %s", text_fields[field],
                          (const char *[]){ "= ", "in (", "contains ", "~ \"e|^t\\d\"" }[form]);
  if (form < 3)
    sv_filter_append_name (self->text, a);
  if (form == 1) {
    sv_filter_append_quoted (g_string_append_c (self->text, ','), b);
    g_string_append_c (self->text, ')');
  }
  for (SvEventId id = 1; id <= N_EVENTS; id++) {
    for (int end = 0; end < 2; end++) {
      g_autofree char *text = sv_text_dup (get_text (trace_get (self->trace, id), field, end));

      if (text != NULL && form < 2)
        verdicts->of[id] |= sv_text_is (a, text) || sv_text_is (b, text);
      else if (text != NULL && form == 2)
        verdicts->of[id] |= strstr (text, part) != NULL;
      else if (text != NULL)
        verdicts->of[id] |= strchr (text, 'e') != NULL || (text[0] == 't' && g_ascii_isdigit (text[1]));
    }
  }
}

static gboolean
get_number (const Writer *self, SvEventId id, guint field, gint64 *number)
{
  const SvEvent *event = trace_get (self->trace, id);
  SvEventId partner = sv_snapshot_get_link (self->snapshot, id, SV_LINK_PARTNER);
  gint64 until_partner = partner != SV_NO_EVENT ? trace_get (self->trace, partner)->ts - event->ts : 0;
  const gint64 numbers[] = {
    (gint64) id,
    event->detail,
    event->ts,
    event->ts - sv_snapshot_get_time_range (self->snapshot).first,
    event->kind == SV_KIND_CALL || event->kind == SV_KIND_SEND ? until_partner : -until_partner,
    (gint64) partner,
  };

  *number = numbers[field];
  return field < 4 || partner != SV_NO_EVENT;
}

static void
write_number_test (Writer *self, Verdicts *verdicts)
{
  guint field = random_below (G_N_ELEMENTS (number_fields)),
        comparison = random_below (G_N_ELEMENTS (comparisons));
  gint64 bound, number;

  while (!get_number (self, 1 + random_below (N_EVENTS), field, &bound))
    continue;
  g_string_append_printf (self->text, "%s%s%" G_GINT64_FORMAT "%s", number_fields[field],
                          comparisons[comparison], bound, field == 3 || field == 4 ? "ns" : "");
  for (SvEventId id = 1; id <= N_EVENTS; id++) {
    gboolean is_known = get_number (self, id, field, &number);
    const gboolean results[] = { number<bound, number == bound, number> bound, number >= bound,
                                 number == bound, number <= bound };

    verdicts->of[id] = (is_known && results[comparison]) != (comparison == 4);
  }
}

static void
write_search (Writer *self, Verdicts *verdicts)
{
  static const char *const words[] = { "BOB", "éclair", "soup", "alpha", "t2", "net", "1.50", "xxx" };
  const char *word = words[random_below (G_N_ELEMENTS (words))];
  g_autoptr (SvMatcher) matcher = sv_matcher_new (word);

  g_string_append (self->text, word);
  for (SvEventId id = 1; id <= N_EVENTS; id++)
    verdicts->of[id] = sv_matcher_matches_event (matcher, trace_get (self->trace, id));
}

/* Each of these holds for just the events whose JSON has the given part. */
static void
write_json_test (Writer *self, Verdicts *verdicts)
{
  static const char *const tests[][2] = {
    { "contents.n[2] > 18446744073709551616", "1e400" },
    { "contents contains {}", "1e400" },
    { "contents.from = \"} ]\"", "1e400" },
    { "contents contains 'café \"soup\"'", "soup" },
    { "extra.host ~ ^al", "alpha" },
    { "has extra[\"\"]", "sv_later" },
  };
  const char *const *test = tests[random_below (G_N_ELEMENTS (tests))];

  g_string_append (self->text, test[0]);
  for (SvEventId id = 1; id <= N_EVENTS; id++) {
    const SvEvent *event = trace_get (self->trace, id);
    g_autofree char *json = sv_text_dup (strstr (test[0], "extra") != NULL ? event->extras : event->contents);

    verdicts->of[id] = json != NULL && strstr (json, test[1]) != NULL;
  }
}

static void
write_filter (Writer *self, Verdicts *verdicts, guint depth)
{
  static void (*const leaves[]) (Writer *, Verdicts *) = { write_text_test, write_text_test,
                                                           write_number_test, write_search, write_json_test };
  guint form = random_below (4);
  Verdicts other = { 0 };

  if (depth == 0) {
    leaves[random_below (G_N_ELEMENTS (leaves))](self, verdicts);
    return;
  }
  g_string_append (self->text, form == 3 ? "not (" : "(");
  write_filter (self, verdicts, random_below (depth));
  g_string_append (self->text, form == 0 ? " and " : form == 1 ? " " : " or ");
  write_filter (self, &other, random_below (depth));
  g_string_append_c (self->text, ')');
  for (SvEventId id = 1; id <= N_EVENTS; id++)
    verdicts->of[id] =
        (form < 2 ? verdicts->of[id] && other.of[id] : verdicts->of[id] || other.of[id]) != (form == 3);
}

static void
test_random_filters (void)
{
  g_autoptr (Trace) trace = trace_new_random (N_EVENTS, 20);
  g_autofree char *too_long_to_intern = g_strnfill (SV_TABLE_MAX_WORD_SIZE + 1, 'x');
  g_autoptr (SvSnapshot) snapshot = NULL;

  for (SvEventId id = 1; id < N_EVENTS; id += 9)
    trace_get (trace, id)->label = trace_get (trace, id + 1)->cat = sv_text (too_long_to_intern);
  snapshot = trace_snapshot (trace);
  for (guint round = 0; round < 1500; round++) {
    g_autoptr (GString) text = g_string_new (NULL);
    g_autoptr (GError) error = NULL;
    g_autoptr (SvFilter) filter = NULL;
    g_autoptr (SvFilterRun) run = NULL;
    Verdicts verdicts = { 0 };

    write_filter (&(Writer){ trace, snapshot, text }, &verdicts, random_below (4));
    filter = sv_filter_parse (text->str, &error);
    g_assert_no_error (error);
    run = sv_filter_run_new (filter, snapshot, NULL);
    for (SvEventId id = 1; id <= N_EVENTS; id++)
      if (sv_filter_run_matches (run, id) != verdicts.of[id])
        g_error ("%s is wrong about event %u", text->str, (guint) id);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/agreement/random-filters", test_random_filters);
  return g_test_run ();
}
