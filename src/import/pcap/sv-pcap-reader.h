/* Packet captures, as tcpdump and Wireshark write them. */
#pragma once

#include "sv-reader.h"

extern const SvFormat sv_format_pcap;
extern const SvFormat sv_format_pcapng;
