#include "sv-time.h"

#include "sv-digits.h"
#include "sv-error.h"

#include <time.h>

static const struct {
  const char *symbol, *word;
  int exponent;
  gint64 ns;
} units[] = {
  [SV_UNIT_UNKNOWN] = { "", "", 0, 1 },
  [SV_UNIT_NS] = { "ns", "nanoseconds", 0, 1 },
  [SV_UNIT_US] = { "us", "microseconds", 3, 1000 },
  [SV_UNIT_MS] = { "ms", "milliseconds", 6, 1000000 },
  [SV_UNIT_S] = { "s", "seconds", 9, SV_NS_PER_SECOND },
};

SvTimeUnit
sv_time_unit_from_name (SvText name)
{
  for (SvTimeUnit unit = SV_UNIT_NS; unit <= SV_UNIT_S; unit++)
    if (sv_text_is_caseless (name, units[unit].symbol) || sv_text_is_caseless (name, units[unit].word))
      return unit;
  return sv_text_is_caseless (name, "µs") || sv_text_is_caseless (name, "μs") ? SV_UNIT_US : SV_UNIT_UNKNOWN;
}

gboolean
sv_time_unit_parse_option (const char *text, SvTimeUnit *unit, GError **error)
{
  *unit = text != NULL ? sv_time_unit_from_name (sv_text (text)) : SV_UNIT_UNKNOWN;
  return text == NULL || *unit != SV_UNIT_UNKNOWN ||
         sv_fail (error, SV_ERROR_USAGE, "--ts-unit is s, ms, us or ns, not \"%s\"", text);
}

const char *
sv_time_unit_describe (SvTimeUnit unit)
{
  return units[unit].word;
}

static SvText
take_digits (const char **cursor, const char *end)
{
  const char *start = *cursor;

  while (*cursor < end && g_ascii_isdigit (**cursor))
    (*cursor)++;
  return sv_text_between (start, *cursor);
}

SV_ALWAYS_INLINE char
take_one_of (const char **cursor, const char *end, const char *choices)
{
  for (; *cursor < end && *choices != '\0'; choices++)
    if (**cursor == *choices)
      return *(*cursor)++;
  return '\0';
}

/* The digits of @whole and @fraction, with the decimal point moved @shift places to the right. */
static SvTimeResult
shift_digits (SvText whole, SvText fraction, gint64 shift, gint64 *result)
{
  gint64 n_whole = (gint64) whole.len, n_digits = n_whole + (gint64) fraction.len, n_kept = n_whole + shift;
  SvTimeResult exactness = SV_TIME_EXACT;

  *result = 0;
  for (gint64 i = 0; i < MAX (n_kept, n_digits); i++) {
    int digit = i >= n_digits ? 0 : (i < n_whole ? whole.data[i] : fraction.data[i - n_whole]) - '0';

    if (i >= n_kept && digit != 0)
      exactness = SV_TIME_ROUNDED;
    else if (i < n_kept && (__builtin_mul_overflow (*result, 10, result) ||
                            __builtin_add_overflow (*result, digit, result)))
      return SV_TIME_TOO_LARGE;
  }
  return exactness;
}

static const guint32 powers_of_ten[] = { 1,      10,      100,      1000,      10000,
                                         100000, 1000000, 10000000, 100000000, 1000000000 };

/* Most decimals are digits, a point and no more digits than the unit has room for, as in 1790000000.25. */
static inline gboolean
parse_short_decimal (SvText text, gint64 shift, gint64 *ns)
{
  const char *point = text.len > 0 ? memchr (text.data, '.', text.len) : NULL;
  SvText digits = point != NULL ? sv_text_between (point + 1, text.data + text.len) : text;
  guint64 whole, fraction;

  return point != NULL && (gint64) digits.len <= shift &&
         sv_text_to_uint (sv_text_between (text.data, point), &whole) &&
         sv_text_to_uint (digits, &fraction) && !__builtin_mul_overflow (whole, powers_of_ten[shift], ns) &&
         !__builtin_add_overflow (*ns, fraction * powers_of_ten[shift - (gint64) digits.len], ns);
}

/* Not inlined, so that whole numbers do not pay for its registers. */
G_GNUC_NO_INLINE static SvTimeResult
parse_decimal (SvText text, gint64 shift, gint64 *ns)
{
  const char *at = text.data, *end = at + text.len;
  SvText whole, fraction = { 0 };
  SvTimeResult result;
  gboolean negative;

  if (parse_short_decimal (text, shift, ns))
    return SV_TIME_EXACT;
  negative = take_one_of (&at, end, "+-") == '-';
  whole = take_digits (&at, end);
  if (take_one_of (&at, end, "."))
    fraction = take_digits (&at, end);
  if (take_one_of (&at, end, "eE")) {
    int sign = take_one_of (&at, end, "+-") == '-' ? -1 : 1;
    guint64 exponent;

    if (!sv_text_to_uint (take_digits (&at, end), &exponent))
      return SV_TIME_MALFORMED;
    shift += sign * (gint64) MIN (exponent, 1000);
  }
  if (at != end || whole.len + fraction.len == 0)
    return SV_TIME_MALFORMED;
  result = shift_digits (whole, fraction, shift, ns);
  if (negative && sv_time_result_is_usable (result))
    *ns = -*ns;
  return result;
}

SvTimeResult
sv_time_parse_number (SvText text, SvTimeUnit unit, gint64 *ns)
{
  guint64 whole;

  if (!sv_text_to_uint (text, &whole))
    return parse_decimal (text, units[unit].exponent, ns);
  return __builtin_mul_overflow ((gint64) whole, units[unit].ns, ns) ? SV_TIME_TOO_LARGE : SV_TIME_EXACT;
}

SV_ALWAYS_INLINE gboolean
take_field (const char **cursor, const char *end, gsize n_digits, guint max, int *field)
{
  guint value = 0;

  if ((gsize) (end - *cursor) < n_digits)
    return FALSE;
  for (gsize i = 0; i < n_digits; i++) {
    guint digit = (guint) ((*cursor)[i] - '0');

    if (digit > 9)
      return FALSE;
    value = value * 10 + digit;
  }
  *cursor += n_digits;
  *field = (int) value;
  return value <= max;
}

/* In nanoseconds. Further digits are dropped. */
SV_ALWAYS_INLINE gint64
take_fraction (const char **cursor, const char *end)
{
  static const guint32 worths[] = { 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1 };
  gint64 ns = 0;

  for (gsize i = 0; *cursor < end && (guint) (**cursor - '0') <= 9; i++, (*cursor)++)
    if (i < G_N_ELEMENTS (worths))
      ns += (gint64) worths[i] * (**cursor - '0');
  return ns;
}

static gboolean
parse_zone (const char *at, const char *end, int *offset_seconds)
{
  int hours = 0, minutes = 0;
  char sign;

  take_one_of (&at, end, " ");
  sign = take_one_of (&at, end, "+-Zz");
  if (sign == '+' || sign == '-') {
    if (!take_field (&at, end, 2, 23, &hours))
      return FALSE;
    take_one_of (&at, end, ":");
    if (at < end && !take_field (&at, end, 2, 59, &minutes))
      return FALSE;
  }
  *offset_seconds = (sign == '-' ? -60 : 60) * (hours * 60 + minutes);
  return at == end || (sign == '\0' && sv_text_is (sv_text_between (at, end), "UTC"));
}

/* GDateTime stops at microseconds, so only the calendar comes from GLib. */
SvTimeResult
sv_time_parse_rfc3339 (SvText text, gint64 *ns)
{
  enum {
    JULIAN_DAY_OF_1970 = 719163
  };
  const char *at = text.data, *end = at + text.len;
  int year, month, day, hour, minute, second, offset;
  gint64 fraction = 0, seconds;
  GDate date = { 0 };

  if (!(take_field (&at, end, 4, 9999, &year) && take_one_of (&at, end, "-") &&
        take_field (&at, end, 2, 12, &month) && take_one_of (&at, end, "-") &&
        take_field (&at, end, 2, 31, &day) && take_one_of (&at, end, "Tt ") &&
        take_field (&at, end, 2, 23, &hour) && take_one_of (&at, end, ":") &&
        take_field (&at, end, 2, 59, &minute) && take_one_of (&at, end, ":") &&
        take_field (&at, end, 2, 60, &second) && g_date_valid_dmy (day, month, year)))
    return SV_TIME_MALFORMED;
  if (take_one_of (&at, end, ".,"))
    fraction = take_fraction (&at, end);
  if (!parse_zone (at, end, &offset))
    return SV_TIME_MALFORMED;

  g_date_set_dmy (&date, day, month, year);
  seconds = ((gint64) g_date_get_julian (&date) - JULIAN_DAY_OF_1970) * 86400;
  seconds += hour * 3600 + minute * 60 + second - offset;
  if (__builtin_mul_overflow (seconds, SV_NS_PER_SECOND, ns) || __builtin_add_overflow (*ns, fraction, ns))
    return SV_TIME_TOO_LARGE;
  return at == end ? SV_TIME_NO_ZONE : SV_TIME_EXACT;
}

#define SECONDS_START (sizeof "2026-01-31T12:00:" - 1)
#define SECONDS_END (SECONDS_START + 2)

static inline guint64
load_word (const char *at)
{
  guint64 word;

  memcpy (&word, at, sizeof word);
  return GUINT64_FROM_LE (word);
}

/* The nanoseconds since the minute began, in a text as long as the one that @self has seen. */
SV_ALWAYS_INLINE gboolean
read_seconds (const SvLastDate *self, const char *text, gint64 *ns)
{
  guint tens = (guint) (text[SECONDS_START] - '0'), ones = (guint) (text[SECONDS_START + 1] - '0');
  guint64 fraction = 0;

  if (tens > 5 || ones > 9)
    return FALSE;
  if (self->n_decimals > 0) {
    guint n_first = MIN (self->n_decimals, 8),
          ninth = self->n_decimals > 8 ? (guint) (text[SECONDS_END + 9] - '0') : 0;

    if (text[SECONDS_END] != '.' || ninth > 9 ||
        !sv_read_eight_digits (text + SECONDS_END + 1 + n_first - 8, 8 - n_first, &fraction))
      return FALSE;
    fraction = fraction * powers_of_ten[9 - n_first] + ninth;
  }
  *ns = (tens * 10 + ones) * SV_NS_PER_SECOND + (gint64) fraction;
  return TRUE;
}

void
sv_last_date_set (SvLastDate *self, SvText text, gint64 ns)
{
  const char *zone = text.data + SECONDS_END, *end = text.data + text.len;
  gint64 in_minute;
  gsize n_decimals = take_one_of (&zone, end, ".") ? take_digits (&zone, end).len : 0;

  self->len = 0;
  if (n_decimals > 9 || end - zone >= 8 || zone == end || *zone == ',' || zone[-1] == '.')
    return;
  self->n_decimals = (guint) n_decimals;
  if (!read_seconds (self, text.data, &in_minute) ||
      __builtin_sub_overflow (ns, in_minute, &self->minute_start))
    return;
  self->len = text.len;
  memcpy (self->minute, text.data, SECONDS_START);
  self->zone_shift = 8 * (8 - (guint) (end - zone));
  self->zone = load_word (end - 8) >> self->zone_shift;
}

gboolean
sv_last_date_read_alike (const SvLastDate *self, SvText text, gint64 *ns)
{
  G_STATIC_ASSERT (sizeof self->minute == SECONDS_START);
  return text.len == self->len && text.len > 0 && memcmp (text.data, self->minute, SECONDS_START) == 0 &&
         load_word (text.data + text.len - 8) >> self->zone_shift == self->zone &&
         read_seconds (self, text.data, ns) && !__builtin_add_overflow (*ns, self->minute_start, ns);
}

gboolean
sv_time_is_plausible_date (gint64 ns)
{
  const gint64 start_of_2000 = 946684800, start_of_2101 = 4133980800;

  return ns >= start_of_2000 * SV_NS_PER_SECOND && ns < start_of_2101 * SV_NS_PER_SECOND;
}

SvTimeUnit
sv_time_guess_unit (SvText number)
{
  gint64 ns;

  for (SvTimeUnit unit = SV_UNIT_NS; unit <= SV_UNIT_S; unit++)
    if (sv_time_result_is_usable (sv_time_parse_number (number, unit, &ns)) && sv_time_is_plausible_date (ns))
      return unit;
  return SV_UNIT_UNKNOWN;
}

static gint64
read_clock (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * SV_NS_PER_SECOND + now.tv_nsec;
}

/* The thread may lose the processor between two readings, so the tightest of a few tries counts. */
static gpointer
measure_boot_time (gpointer result)
{
  gint64 least_gap = G_MAXINT64;

  for (int i = 0; i < 8; i++) {
    gint64 before = read_clock (CLOCK_BOOTTIME), wall = read_clock (CLOCK_REALTIME);
    gint64 gap = read_clock (CLOCK_BOOTTIME) - before;

    if (gap < least_gap) {
      least_gap = gap;
      *(gint64 *) result = wall - before - gap / 2;
    }
  }
  return result;
}

/* It keeps the wall clock's pace, through a suspend too, but takes none of its steps. */
gint64
sv_time_now (void)
{
  static GOnce once = G_ONCE_INIT;
  static gint64 boot_time;

  g_once (&once, measure_boot_time, &boot_time);
  return read_clock (CLOCK_BOOTTIME) + boot_time;
}

gint64
sv_time_difference (gint64 later, gint64 earlier)
{
  gint64 difference;

  if (__builtin_sub_overflow (later, earlier, &difference))
    return later > earlier ? G_MAXINT64 : -G_MAXINT64;
  return MAX (difference, -G_MAXINT64);
}

static void
append_fraction (GString *out, guint64 ns, guint decimals)
{
  char digits[10] = ".";

  for (int i = 9; i > 0; i--, ns /= 10)
    digits[i] = (char) ('0' + ns % 10);
  if (decimals > 0)
    g_string_append_len (out, digits, 1 + MIN (decimals, 9));
}

static guint64
append_sign (GString *out, gint64 ns)
{
  if (ns >= 0)
    return (guint64) ns;
  g_string_append_c (out, '-');
  return -(guint64) ns;
}

void
sv_time_append_seconds (GString *out, gint64 ns, guint decimals)
{
  guint64 magnitude = append_sign (out, ns);

  sv_append_int (out, (gint64) (magnitude / SV_NS_PER_SECOND));
  append_fraction (out, magnitude % SV_NS_PER_SECOND, decimals);
}

void
sv_time_append_duration (GString *out, gint64 ns)
{
  static const char *const symbols[] = { " ns", " µs", " ms", " s" };
  guint64 magnitude = append_sign (out, ns), seconds = magnitude / SV_NS_PER_SECOND, per_unit = 1;
  guint unit = 0;

  if (seconds >= 3600) {
    g_string_append_printf (out, "%u h %u min", (guint) (seconds / 3600), (guint) (seconds / 60 % 60));
    return;
  }
  if (seconds >= 60) {
    g_string_append_printf (out, "%u min %u s", (guint) (seconds / 60), (guint) (seconds % 60));
    return;
  }
  for (; magnitude / per_unit >= 1000; per_unit *= 1000)
    unit++;
  sv_append_int (out, (gint64) (magnitude / per_unit));
  if (unit > 0 && magnitude / per_unit < 100)
    append_fraction (out, magnitude % per_unit * (SV_NS_PER_SECOND / per_unit),
                     magnitude / per_unit < 10 ? 2 : 1);
  g_string_append (out, symbols[unit]);
}

static void
append_date (GString *out, gint64 ns, gboolean with_day_in_utc, guint decimals)
{
  gint64 fraction = (ns % SV_NS_PER_SECOND + SV_NS_PER_SECOND) % SV_NS_PER_SECOND;
  time_t seconds = ns / SV_NS_PER_SECOND - (ns % SV_NS_PER_SECOND < 0);
  struct tm parts = { 0 };
  char text[32];

  if (with_day_in_utc)
    strftime (text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r (&seconds, &parts));
  else
    strftime (text, sizeof text, "%H:%M:%S", localtime_r (&seconds, &parts));
  g_string_append (out, text);
  append_fraction (out, (guint64) fraction, decimals);
}

void
sv_time_append_clock (GString *out, gint64 ns, guint decimals)
{
  append_date (out, ns, FALSE, decimals);
}

void
sv_time_append_rfc3339 (GString *out, gint64 ns)
{
  append_date (out, ns, TRUE, 9);
  g_string_append_c (out, 'Z');
}
