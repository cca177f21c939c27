/* The other end of a span, where that reports no spans itself: a database, a broker or a remote host. */
#pragma once

#include "sv-text.h"

typedef enum {
  SV_PEER_NONE,
  SV_PEER_HOST,
  SV_PEER_SERVICE,
  SV_PEER_BROKER,
  SV_PEER_DATABASE,
} SvPeerType;

/* Tells it from @attributes, a part of a span. Replaces @name with that of its lane. */
SvPeerType sv_span_find_peer (SvText attributes, GString *name);
