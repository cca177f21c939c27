/* A listing gives each record an "index" and a "pair". A record's own keys of those names go under "sv_own"
 * there, and come back when the listing is read. */
#pragma once

#include "sv-text.h"

/* Writes @extras, as SvEvent has them, to the empty @out in the form of a listing. */
void sv_own_keys_wrap (GString *out, SvText extras);
/* Whether that would change them. */
gboolean sv_own_keys_need_wrapping (SvText extras);
/* Turns the extras of a listing's line back into those of the record that was listed. */
void sv_own_keys_unwrap (GString *extras);
