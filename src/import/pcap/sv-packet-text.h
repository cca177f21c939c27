/* The words for a packet: its lanes, its label and its contents. */
#pragma once

#include "sv-tcp-flows.h"

/* "127.0.0.1:80", "[::1]:80", "192.0.2.1", "02:00:00:00:00:01" */
void sv_endpoint_append (const SvEndpoint *self, GString *out);
/* "link type 105 (802.11)" */
void sv_link_type_append (guint32 link_type, GString *out);
/* "[retransmission] ", or nothing. */
void sv_segment_append_mark (const SvSegment *self, GString *out);
/* Appends to @label, and appends members to the open JSON object @contents, each after a comma. */
void sv_packet_describe (const SvPacket *self, const SvSegment *segment, GString *label, GString *contents);
