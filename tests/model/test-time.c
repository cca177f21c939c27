#include "sv-time.h"

#define NOON G_GINT64_CONSTANT (1769860800000000000) /* 2026-01-31T12:00:00Z */

static void
test_numbers (void)
{
  const struct {
    const char *text;
    SvTimeUnit unit;
    SvTimeResult result;
    gint64 ns;
  } cases[] = {
    { "1769860800000000001", SV_UNIT_NS, SV_TIME_EXACT, NOON + 1 },
    { "1769860800.123456789", SV_UNIT_S, SV_TIME_EXACT, NOON + 123456789 },
    { "1769860800000.5", SV_UNIT_MS, SV_TIME_EXACT, NOON + 500000 },
    { "1.769860800000001e+15", SV_UNIT_US, SV_TIME_EXACT, NOON + 1000 },
    { "9223372036.854775807", SV_UNIT_S, SV_TIME_EXACT, G_MAXINT64 },
    { "9223372036.854775808", SV_UNIT_S, SV_TIME_TOO_LARGE },
    { "1.5.5", SV_UNIT_S, SV_TIME_MALFORMED },
    { "1769860800:00000001", SV_UNIT_NS, SV_TIME_MALFORMED },
    { "-1.5", SV_UNIT_US, SV_TIME_EXACT, -1500 },
    { "0e99999", SV_UNIT_S, SV_TIME_EXACT, 0 },
    { "9223372036854775807", SV_UNIT_NS, SV_TIME_EXACT, G_MAXINT64 },
    { "12.5", SV_UNIT_NS, SV_TIME_ROUNDED, 12 },
    { "9223372036854775808", SV_UNIT_NS, SV_TIME_TOO_LARGE },
    { "18446744073709551617", SV_UNIT_NS, SV_TIME_TOO_LARGE },
    { "1e10", SV_UNIT_S, SV_TIME_TOO_LARGE },
    { "", SV_UNIT_NS, SV_TIME_MALFORMED },
    { ".", SV_UNIT_NS, SV_TIME_MALFORMED },
    { "1e", SV_UNIT_NS, SV_TIME_MALFORMED },
    { "1,5", SV_UNIT_NS, SV_TIME_MALFORMED },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gint64 ns;

    g_assert_cmpint (sv_time_parse_number (sv_text (cases[i].text), cases[i].unit, &ns), ==, cases[i].result);
    if (sv_time_result_is_usable (cases[i].result))
      g_assert_cmpint (ns, ==, cases[i].ns);
  }
}

static void
test_dates (void)
{
  const struct {
    const char *text;
    SvTimeResult result;
    gint64 ns;
  } cases[] = {
    { "2026-01-31T12:00:00Z", SV_TIME_EXACT, NOON },
    { "2026-01-31t12:00:00.000000001z", SV_TIME_EXACT, NOON + 1 },
    { "2026-01-31 17:30:00.5+05:30", SV_TIME_EXACT, NOON + 500000000 },
    { "2026-01-31 04:00:00,25 -0800", SV_TIME_EXACT, NOON + 250000000 },
    { "2026-02-01T00:00:00+12", SV_TIME_EXACT, NOON },
    { "2026-01-31 12:00:00 UTC", SV_TIME_EXACT, NOON },
    { "2026-01-31T11:59:60Z", SV_TIME_EXACT, NOON },
    { "1969-12-31T23:59:59.5Z", SV_TIME_EXACT, -500000000 },
    { "2026-01-31T12:00:00", SV_TIME_NO_ZONE, NOON },
    { "9999-01-01T00:00:00Z", SV_TIME_TOO_LARGE },
    { "2026-02-29T12:00:00Z", SV_TIME_MALFORMED },
    { "2026-00-10T12:00:00Z", SV_TIME_MALFORMED },
    { "2026-01-31T24:00:00Z", SV_TIME_MALFORMED },
    { "2026-01-31T12:00:00 PST", SV_TIME_MALFORMED },
    { "01/02/2026 12:00:00", SV_TIME_MALFORMED },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gint64 ns;

    g_assert_cmpint (sv_time_parse_rfc3339 (sv_text (cases[i].text), &ns), ==, cases[i].result);
    if (sv_time_result_is_usable (cases[i].result))
      g_assert_cmpint (ns, ==, cases[i].ns);
  }
}

static void
test_written_times_read_back (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < 2000; i++) {
    gint64 ns = (gint64) g_test_rand_int () * g_test_rand_int () / ((gint64) 1 << i % 60), read;

    sv_time_append_rfc3339 (g_string_truncate (text, 0), ns);
    g_assert_cmpint (sv_time_parse_rfc3339 (sv_text (text->str), &read), ==, SV_TIME_EXACT);
    g_assert_cmpint (read, ==, ns);
    sv_time_append_seconds (g_string_truncate (text, 0), ns, 9);
    g_assert_cmpint (sv_time_parse_number (sv_text (text->str), SV_UNIT_S, &read), ==, SV_TIME_EXACT);
    g_assert_cmpint (read, ==, ns);
    sv_append_int (g_string_truncate (text, 0), ns);
    g_assert_cmpint (sv_time_parse_number (sv_text (text->str), SV_UNIT_NS, &read), ==, SV_TIME_EXACT);
    g_assert_cmpint (read, ==, ns);
  }
}

static void
test_unit_is_guessed_from_2000_to_2100 (void)
{
  g_assert_cmpint (sv_time_guess_unit (sv_text ("946684799")), ==, SV_UNIT_UNKNOWN);
  g_assert_cmpint (sv_time_guess_unit (sv_text ("946684800")), ==, SV_UNIT_S);
  g_assert_cmpint (sv_time_guess_unit (sv_text ("4133980799999")), ==, SV_UNIT_MS);
  g_assert_cmpint (sv_time_guess_unit (sv_text ("4133980800000")), ==, SV_UNIT_UNKNOWN);
}

static void
test_durations (void)
{
  const gint64 durations[] = { 0, 999, 84000, -1169000, 61 * SV_NS_PER_SECOND, G_MAXINT64 };
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (durations); i++)
    sv_time_append_duration (g_string_append_c (text, '|'), durations[i]);
  sv_time_append_seconds (g_string_append_c (text, '|'), 12 * SV_NS_PER_SECOND, 0);
  g_assert_cmpstr (text->str, ==, "|0 ns|999 ns|84.0 µs|-1.16 ms|1 min 1 s|2562047 h 47 min|12");
  g_assert_cmpint (sv_time_difference (G_MAXINT64, G_MININT64), ==, G_MAXINT64);
  g_assert_cmpint (sv_time_difference (G_MININT64, 0), ==, -G_MAXINT64);
}

static void
test_sums_saturate_at_the_nearer_end (void)
{
  g_assert_cmpint (sv_time_add (5, -7), ==, -2);
  g_assert_cmpint (sv_time_add (G_MAXINT64 - 1, 2), ==, G_MAXINT64);
  g_assert_cmpint (sv_time_add (-G_MAXINT64, -1), ==, -G_MAXINT64);
  g_assert_cmpint (sv_time_add (-G_MAXINT64, -2), ==, -G_MAXINT64);
  g_assert_cmpint (sv_time_add (G_MAXINT64, G_MININT64), ==, -1);
}

/* Each date is tried after each other, as it is and with each of its bytes changed. */
static void
test_a_date_reads_the_same_after_any_other (void)
{
  static const char *const dates[] = {
    "2026-01-31T12:00:07Z",           "2026-01-31T12:00:07+05:30",      "2026-01-31T12:00:07.5Z",
    "2026-01-31T12:00:07.250Z",       "2026-01-31 12:00:07.250000 UTC", "2026-01-31T12:00:59.123456+00:00",
    "2026-01-31T12:00:07.12345678Z",  "2026-01-31T12:00:07.123456789Z", "2026-01-31T12:00:07.1234567891Z",
    "2026-01-31T12:00:07,25 -08:00",  "2026-01-31T12:00:07.Z",          "2026-01-31T12:00:60Z",
    "2262-04-11T23:47:16.854775807Z", "1677-09-21T00:12:44.000000001Z", "1969-12-31T23:59:59.5Z",
  };
  guint n_alike = 0;

  for (guint i = 0; i < G_N_ELEMENTS (dates) * G_N_ELEMENTS (dates); i++) {
    const char *before = dates[i / G_N_ELEMENTS (dates)], *date = dates[i % G_N_ELEMENTS (dates)];
    SvLastDate last = { 0 };
    gint64 ns, wanted;

    g_assert_cmpint (sv_time_parse_rfc3339 (sv_text (before), &ns), ==, SV_TIME_EXACT);
    sv_last_date_set (&last, sv_text (before), ns);
    for (gsize at = 0; at < strlen (date); at++) {
      for (const char *other = "01569.,:Z+ "; *other != '\0'; other++) {
        g_autofree char *changed = g_memdup2 (date, strlen (date));
        SvText text = { changed, strlen (date) };

        changed[at] = *other;
        if (!sv_last_date_read_alike (&last, text, &ns))
          continue;
        g_assert_cmpint (sv_time_parse_rfc3339 (text, &wanted), ==, SV_TIME_EXACT);
        g_assert_cmpint (ns, ==, wanted);
        n_alike++;
      }
    }
  }
  g_assert_cmpuint (n_alike, >, 300);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/time/numbers", test_numbers);
  g_test_add_func ("/time/dates", test_dates);
  g_test_add_func ("/time/a-date-reads-the-same-after-any-other", test_a_date_reads_the_same_after_any_other);
  g_test_add_func ("/time/written-times-read-back", test_written_times_read_back);
  g_test_add_func ("/time/unit-is-guessed-from-2000-to-2100", test_unit_is_guessed_from_2000_to_2100);
  g_test_add_func ("/time/sums-saturate-at-the-nearer-end", test_sums_saturate_at_the_nearer_end);
  g_test_add_func ("/time/durations", test_durations);
  return g_test_run ();
}
