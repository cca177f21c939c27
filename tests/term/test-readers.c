/* Erlang's files read the same however their bytes arrive and whichever way reads them, damaged ones too. */
#include "reading.h"
#include "sv-erlang-item.h"
#include "sv-et-shortcut.h"
#include "sv-processes.h"

#define N_DAMAGED_COPIES 60
#define TERM(literal) ((SvText){ literal, sizeof (literal) - 1 })
#define PID(node, number) "X" node "\0\0\0" number "\0\0\0\0\0\0\0\2"
#define STAMP                                                                                                \
  "h\3b\0\0\6\xFE"                                                                                           \
  "a\1a\2"
#define ET_EVENT(from, to, label, contents) "\x83h\10w\5eventa\7" STAMP STAMP from to label contents

static GString *
load (const char *name)
{
  g_autofree char *path = g_build_filename (FIXTURES, "erlang", name, NULL), *bytes = NULL;
  gsize len;

  g_assert_true (g_file_get_contents (path, &bytes, &len, NULL));
  return g_string_new_len (bytes, (gssize) len);
}

static void
assert_same_in_pieces (const GString *bytes, guint max_piece)
{
  g_autoptr (Reading) whole = read_bytes (SV_TRANSPORT_FILE, bytes, 0);
  g_autoptr (Reading) pieces = read_bytes (SV_TRANSPORT_FILE, bytes, max_piece);

  assert_same_reading (whole, pieces);
}

static void
test_pieces (gconstpointer name)
{
  g_autoptr (GString) bytes = load (name);

  assert_same_in_pieces (bytes, 1);
  for (guint i = 0; i < N_DAMAGED_COPIES && !g_str_has_suffix (name, ".gz"); i++) {
    g_autoptr (GString) damaged = g_string_new_len (bytes->str, (gssize) bytes->len);

    /* The start stays, since it tells the format. */
    for (guint j = 0; j < 5; j++)
      damaged->str[g_test_rand_int_range (20, (gint32) bytes->len)] = (char) g_test_rand_int ();
    assert_same_in_pieces (damaged, 300);
  }
}

/* In memory of exactly its size, so that a sanitizer sees any step past its end. */
static gboolean
compare_shortcut (SvText bytes)
{
  g_autofree char *copy = g_memdup2 (bytes.data, bytes.len);
  g_autoptr (GString) scratch = g_string_new (NULL), printed = g_string_new (NULL);
  SvText item = { copy, bytes.len };
  SvErlangItem entry;
  SvSplitTerm term;
  SvEtReport report;

  if (!sv_et_shortcut_read (item, scratch, &report))
    return FALSE;
  g_assert_null (sv_term_unpack_split (item, printed, &term));
  g_assert_null (sv_erlang_item_parse (&entry, &term));
  g_assert_true (entry.type == SV_ITEM_USER && entry.clock == SV_CLOCK_WALL);
  g_assert_cmpint (report.ts, ==, entry.ts);
  g_assert_cmpuint (report.detail, ==, entry.detail);
  g_assert_true (sv_text_equal (report.from, entry.subject) && sv_text_equal (report.to, entry.other));
  g_assert_true (sv_text_equal (report.label, entry.word) && sv_text_equal (report.contents, entry.contents));
  sv_term_print_json (printed, entry.contents, G_MAXSIZE);
  g_assert_true (report.printed.data == NULL || sv_text_is (report.printed, printed->str));
  return TRUE;
}

static void
test_shortcut (void)
{
  const SvText items[] = {
    TERM (ET_EVENT ("w\1a", "d\0\1b", "w\2go", "h\2w\2okj")),
    TERM (ET_EVENT (PID ("w\3n@h", "\7"), PID ("d\0\3n@h", "\10"), "w\2go", "j")),
    TERM (ET_EVENT ("h\2w\1ta\7", "m\0\0\0\1x", "k\0\2go", "w\3A b")),
  };

  for (gsize i = 0; i < G_N_ELEMENTS (items); i++) {
    g_assert_true (compare_shortcut (items[i]));
    for (gsize at = 0; at < items[i].len; at++) {
      g_autofree char *changed = g_memdup2 (items[i].data, items[i].len);

      g_assert_false (compare_shortcut ((SvText){ items[i].data, at }));
      for (guint byte = 0; byte < 256; byte++) {
        changed[at] = (char) byte;
        compare_shortcut ((SvText){ changed, items[i].len });
      }
    }
  }
}

static void
test_encodings_of_a_pid (void)
{
  SvProcesses *processes = sv_processes_new (NULL);
  const SvProcess *first = sv_processes_find (processes, TERM (PID ("w\3n@h", "\7")));

  g_assert_cmpstr (first->pid, ==, "<0.7.0>");
  /* The second round finds what the first has remembered. */
  for (int round = 0; round < 2; round++) {
    g_assert_true (sv_processes_find (processes, TERM (PID ("w\3n@h", "\7"))) == first);
    g_assert_true (sv_processes_find (processes, TERM (PID ("d\0\3n@h", "\7"))) == first);
    g_assert_true (sv_processes_find (processes, TERM ("gw\3n@h\0\0\0\7\0\0\0\0\2")) == first);
    g_assert_cmpstr (sv_processes_find (processes, TERM (PID ("w\3n@h", "\10")))->pid, ==, "<0.8.0>");
    g_assert_cmpstr (sv_node_get_name (sv_processes_find (processes, TERM (PID ("w\3m@h", "\7")))->node), ==,
                     "m@h");
  }
  sv_processes_free (processes);
}

int
main (int argc, char **argv)
{
  static const char *const names[] = { "kinds.trace",   "mnesia.trace",      "seq.trace",
                                       "ip_wire.trace", "restaurant.etrace", "shop_otp29.dump.gz" };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    g_autofree char *path = g_strconcat ("/erlang/pieces/", names[i], NULL);

    g_test_add_data_func (path, names[i], test_pieces);
  }
  g_test_add_func ("/erlang/shortcut", test_shortcut);
  g_test_add_func ("/erlang/encodings-of-a-pid", test_encodings_of_a_pid);
  return g_test_run ();
}
