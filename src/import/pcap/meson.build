import_sources += files(
  'sv-dissector.c', 'sv-packet.c', 'sv-packet-events.c', 'sv-packet-text.c', 'sv-pcap-reader.c', 'sv-tcp-flows.c',
)
