#include "sv-decimal.h"

#define MAX_EXPONENT (G_MAXINT64 / 100)

static const char *
skip_digits (const char *at, const char *end)
{
  while (at < end && g_ascii_isdigit (*at))
    at++;
  return at;
}

static gboolean
parse_exponent (const char *at, const char *end, gint64 *exponent)
{
  int sign = at < end && *at == '-' ? -1 : 1;

  at += at < end && (*at == '-' || *at == '+');
  if (at == end || skip_digits (at, end) != end)
    return FALSE;
  for (; at < end; at++)
    *exponent = MIN (*exponent * 10 + (*at - '0'), MAX_EXPONENT);
  *exponent *= sign;
  return TRUE;
}

gboolean
sv_decimal_parse (SvText text, SvDecimal *number)
{
  const char *at = text.data, *end, *point, *digits_end;
  gint64 exponent = 0;

  if (text.len == 0)
    return FALSE;
  end = at + text.len;
  number->sign = *at == '-' ? -1 : 1;
  at += *at == '-' || *at == '+';
  digits_end = point = skip_digits (at, end);
  if (point == at)
    return FALSE;
  if (point < end && *point == '.' && (digits_end = skip_digits (point + 1, end)) == point + 1)
    return FALSE;
  if (digits_end < end && ((*digits_end | 0x20) != 'e' || !parse_exponent (digits_end + 1, end, &exponent)))
    return FALSE;

  while (at < digits_end && (*at == '0' || *at == '.'))
    at++;
  number->sign *= at < digits_end;
  number->digits = sv_text_between (at, digits_end);
  number->magnitude = (point - at) + (at > point) + exponent;
  number->is_integer = point == end;
  return TRUE;
}

static char
next_digit (SvText digits, gsize *at)
{
  *at += *at < digits.len && digits.data[*at] == '.';
  return *at < digits.len ? digits.data[(*at)++] : '0';
}

int
sv_decimal_compare (const SvDecimal *a, const SvDecimal *b)
{
  int order = 0;

  if (a->sign != b->sign || a->sign == 0)
    return a->sign - b->sign;
  if (a->magnitude != b->magnitude)
    return a->magnitude < b->magnitude ? -a->sign : a->sign;
  for (gsize in_a = 0, in_b = 0; order == 0 && (in_a < a->digits.len || in_b < b->digits.len);)
    order = next_digit (a->digits, &in_a) - next_digit (b->digits, &in_b);
  return order * a->sign;
}
