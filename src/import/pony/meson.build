import_sources += files('sv-pony-events.c', 'sv-pony-lanes.c', 'sv-pony-reader.c', 'sv-pony-record.c')
