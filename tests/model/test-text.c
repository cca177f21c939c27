#include "sv-names.h"

static void
test_display (void)
{
  g_autofree char *safe = sv_text_to_display (sv_text ("a\n\x1b[0m\xc2\x9b" SV_TEXT_NUL), 100);
  g_autofree char *cut = sv_text_to_display (sv_text ("éèêë"), 3);
  g_autofree char *whole = sv_text_to_display (sv_text ("éèê"), 3);

  g_assert_cmpstr (safe, ==, "a↵␛[0m\\u009b␀");
  g_assert_cmpstr (cut, ==, "éèê…");
  g_assert_cmpstr (whole, ==, "éèê");
}

static void
test_numbers (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint64 value;

  sv_append_counted (text, 1000083, "event");
  sv_append_int (g_string_append_c (text, ' '), G_MININT64);
  g_assert_cmpstr (text->str, ==, "1,000,083 events -9223372036854775808");
  g_assert_true (sv_text_to_uint (sv_text ("0009223372036854775807"), &value));
  g_assert_cmpuint (value, ==, G_MAXINT64);
  g_assert_false (sv_text_to_uint (sv_text ("9223372036854775808"), &value));
  g_assert_false (sv_text_to_uint (sv_text (""), &value));
}

static void
test_every_digit_is_checked (void)
{
  for (gsize len = 1; len <= 19; len++) {
    for (gsize at = 0; at < len; at++) {
      for (const char *other = "/: a\xb1\xfa"; *other != '\0'; other++) {
        g_autofree char *digits = g_strnfill (len, '1');
        guint64 value;

        digits[at] = *other;
        g_assert_false (sv_text_to_uint (sv_text (digits), &value));
      }
    }
  }
}

static void
test_names_that_differ_in_one_byte_stay_apart (void)
{
  const guint32 capacity = 40 * 41 / 2;
  SvNames *names = sv_names_new (capacity);

  for (guint round = 0; round < 2; round++) {
    guint32 number = 0;

    for (gsize len = 1; len <= 40; len++) {
      for (gsize at = 0; at < len; at++, number++) {
        g_autofree char *name = g_strnfill (len, 'a');

        name[at] = 'b';
        g_assert_cmpuint (sv_names_intern (names, sv_text (name)), ==, number);
        g_assert_cmpstr (sv_names_get (names, number).data, ==, name);
      }
    }
  }
  g_assert_cmpuint (sv_names_intern (names, sv_text ("one too many")), ==, SV_NO_NAME);
  sv_names_free (names);
}

static void
test_integers_of_every_length (void)
{
  for (guint64 power = 1, n_digits = 1; n_digits <= 19; power *= 10, n_digits++) {
    const gint64 values[] = { (gint64) power, (gint64) power - 1, -(gint64) power,
                              G_MAXINT64 / (gint64) power, G_MININT64 / (gint64) power };

    for (guint i = 0; i < G_N_ELEMENTS (values); i++) {
      g_autofree char *wanted = g_strdup_printf ("=%" G_GINT64_FORMAT, values[i]);
      g_autoptr (GString) found = g_string_new ("=");

      sv_append_int (found, values[i]);
      g_assert_cmpstr (found->str, ==, wanted);
      g_assert_cmpuint (found->len, ==, strlen (wanted));
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/display", test_display);
  g_test_add_func ("/text/integers-of-every-length", test_integers_of_every_length);
  g_test_add_func ("/text/numbers", test_numbers);
  g_test_add_func ("/text/every-digit-is-checked", test_every_digit_is_checked);
  g_test_add_func ("/text/names-that-differ-in-one-byte-stay-apart",
                   test_names_that_differ_in_one_byte_stay_apart);
  return g_test_run ();
}
