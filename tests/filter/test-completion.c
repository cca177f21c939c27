#include "reading.h"
#include "sv-filter-completion.h"

static void
test_offers (void)
{
  /* What is typed, then what stays of it and each completion. */
  static const char *const cases[][2] = {
    { "la", "|label " },
    { "t", "|to |time |ts |tag " },
    { "", "|label |kind |actor |from " },
    { "x and not (DU", "x and not (|duration " },
    { "un", "|unpaired " },
    { "has ex", "has |extra." },
    { "kind ", "kind |= |!= |in (|~ " },
    { "index>", "index|> |>= " },
    { "label con", "label |contains " },
    { "kind = re", "kind = |return |receive " },
    { "kind in (call,ex", "kind in (call,|exception |exit " },
    { "kind = call ", "kind = call |and |or " },
    { "(kind = call a", "(kind = call |and |actor " },
    { "to=", "to|= " },
    { "to=b", "to=|bob " },
    { "actor = ", "actor = |bob |\"<0.92.0>\" " },
    { "actor = <0.", "actor = |\"<0.92.0>\" " },
    { "label = \"get /", "label = |\"GET /menu\" " },
    { "label ~ ", "label ~ " },
    { "cat != ", "cat != |sql " },
    { "tag = ", "tag = |t7 " },
    { "contents.", "contents.|status|items" },
    { "contents.items[0].n", "contents.items[0].|name" },
    { "contents.items[0].name = ", "contents.items[0].name = |soup " },
    { "has extra.", "has extra.|host" },
    { "source.p", "source.|pid " },
    { "lable = b", "lable = " },
    { "\"la", "" },
  };
  g_autoptr (Reading) reading = read_file ("{\"from\":\"bob\",\"to\":\"<0.92.0>\",\"label\":\"GET "
                                           "/menu\",\"cat\":\"sql\",\"tag\":\"t7\",\"host\":1}\n"
                                           "{\"from\":\"bob\",\"tag\":\"t7\",\"contents\":{\"status\":1,\"a "
                                           "b\":2,\"items\":[{\"name\":\"soup\"}]}}\n");
  g_autoptr (SvSnapshot) snapshot = trace_snapshot (reading->trace);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gsize start;
    g_autoptr (GArray) found = sv_filter_complete (cases[i][0], snapshot, 4, &start);
    g_autoptr (GString) listed = g_string_new_len (cases[i][0], (gssize) start);

    for (guint j = 0; j < found->len; j++)
      g_string_append_printf (listed, "|%s", g_array_index (found, SvCompletion, j).text);
    g_assert_cmpstr (listed->str, ==, cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/completion/offers", test_offers);
  return g_test_run ();
}
