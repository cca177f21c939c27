/* Decimal numbers of any size, compared digit by digit: a double would make large ids equal. */
#pragma once

#include "sv-text.h"

/* Borrows the text that it was read from. */
typedef struct {
  int sign;            /* 0 for zero */
  SvText digits;       /* from the first that is not 0; may hold the point */
  gint64 magnitude;    /* how many of those come before the point, once the exponent has moved it */
  gboolean is_integer; /* written with no point and no exponent */
} SvDecimal;

gboolean sv_decimal_parse (SvText text, SvDecimal *number);
/* Negative, 0 or positive, like strcmp(). */
int sv_decimal_compare (const SvDecimal *a, const SvDecimal *b);
