/* Erlang's files read the same however their bytes arrive, damaged ones too. */
#include "reading.h"

#define N_DAMAGED_COPIES 60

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
  return g_test_run ();
}
