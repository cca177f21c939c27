/* One short conversation with a receiver: a greeting and what follows it, then the answers. */
#pragma once

#include "sv-address.h"
#include "sv-message.h"

/* The members that every greeting has: the protocol's version, and SEQVIEW_TOKEN if it is set. */
JsonObject *sv_exchange_new_greeting (void);
/* Sends @lines, and returns the JsonObject of each line that comes back until the receiver closes. A
 * refusal is an error. */
GPtrArray *sv_exchange (const SvAddress *address, const GString *lines, GError **error);
