import_sources += files('sv-node-events.c', 'sv-node-reader.c')
