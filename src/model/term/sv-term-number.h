/* Numbers, written as Erlang writes them. Private to this folder. */
#pragma once

#include "sv-term-head.h"

/* In decimal; one of more than 16 KiB as 16#…, since the time for decimal grows with the square. */
void sv_term_append_integer (GString *out, const SvTermHead *head);
/* With the fewest digits that read back as the same value. */
void sv_term_append_float (GString *out, double value);
