/* A shortcut of the printer for small terms that need no escapes, which most are. Printing is the largest
 * part of reading a trace, and this is several times faster. */
#pragma once

#include "sv-term-head.h"

/* Appends what the printer would, or else nothing, and then returns FALSE. A term that it prints
 * would also pass sv_term_check(). */
gboolean sv_term_print_plain (GString *out, SvText term, gsize max_bytes, gboolean as_json);
gboolean sv_term_is_reserved_word (SvText name);
