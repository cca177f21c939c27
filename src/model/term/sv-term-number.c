#include "sv-term-number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define MAX_DECIMAL_BYTES (16 * 1024)
#define GROUP 1000000000
/* From here on floats are not every integer, and Erlang shows that with an exponent. */
#define FIRST_INEXACT_FLOAT 9007199254740992.0

static void
append_decimal (GString *out, SvText magnitude)
{
  /* Groups of nine digits, lowest first. Each holds more than three bytes. */
  g_autofree guint32 *groups = g_new0 (guint32, magnitude.len / 3 + 2);
  gsize n_groups = 1;

  for (gsize at = magnitude.len; at-- > 0;) {
    guint64 carry = (guchar) magnitude.data[at];

    for (gsize i = 0; i < n_groups; i++) {
      carry += (guint64) groups[i] << 8;
      groups[i] = carry % GROUP;
      carry /= GROUP;
    }
    if (carry != 0)
      groups[n_groups++] = carry;
  }
  sv_append_int (out, groups[--n_groups]);
  while (n_groups-- > 0)
    g_string_append_printf (out, "%09u", groups[n_groups]);
}

void
sv_term_append_integer (GString *out, const SvTermHead *head)
{
  char room[4];
  SvText magnitude = sv_term_head_get_magnitude (head, room);
  gint64 small = 0;

  if (head->negative)
    g_string_append_c (out, '-');
  if (magnitude.len < sizeof small) {
    while (magnitude.len > 0)
      small = small << 8 | (guchar) magnitude.data[--magnitude.len];
    sv_append_int (out, small);
  } else if (magnitude.len <= MAX_DECIMAL_BYTES) {
    append_decimal (out, magnitude);
  } else {
    g_string_append (out, "16#");
    while (magnitude.len > 0) {
      guchar byte = magnitude.data[--magnitude.len];

      g_string_append_c (out, "0123456789ABCDEF"[byte >> 4]);
      g_string_append_c (out, "0123456789ABCDEF"[byte & 15]);
    }
  }
}

/* Returns the power of ten of the first digit. */
static int
find_shortest_digits (double value, char digits[G_ASCII_DTOSTR_BUF_SIZE])
{
  char format[8], *end;
  int exponent;

  /* If DBL_DIG digits or fewer will do, they are these with the zeros taken off; but not near zero. */
  for (int decimals = value < DBL_MIN ? 0 : DBL_DIG - 1; decimals < DBL_DECIMAL_DIG; decimals++) {
    g_snprintf (format, sizeof format, "%%.%de", decimals);
    if (g_ascii_strtod (g_ascii_formatd (digits, G_ASCII_DTOSTR_BUF_SIZE, format, value), NULL) == value)
      break;
  }
  end = strchr (digits, 'e');
  exponent = (int) strtol (end + 1, NULL, 10);
  while (end > digits + 1 && (end[-1] == '0' || end[-1] == '.'))
    end--;
  *end = '\0';
  if (digits[1] == '.')
    memmove (digits + 1, digits + 2, end - digits - 1);
  return exponent;
}

void
sv_term_append_float (GString *out, double value)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  int exponent = find_shortest_digits (fabs (value), digits), n_digits = (int) strlen (digits);
  int highest = MAX (exponent, 0), lowest = MIN (exponent - n_digits + 1, -1);
  gsize start;

  if (signbit (value))
    g_string_append_c (out, '-');
  start = out->len;
  g_string_append_printf (out, "%c.%se%d", digits[0], n_digits > 1 ? digits + 1 : "0", exponent);
  if (fabs (value) >= FIRST_INEXACT_FLOAT || highest - lowest + 2 > (int) (out->len - start))
    return;

  g_string_truncate (out, start);
  for (int power = highest; power >= lowest; power--) {
    int place = exponent - power;

    g_string_append_c (out, place >= 0 && place < n_digits ? digits[place] : '0');
    if (power == 0)
      g_string_append_c (out, '.');
  }
}
