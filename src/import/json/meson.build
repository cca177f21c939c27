import_sources += files('sv-json-array.c', 'sv-json-peek.c', 'sv-json-skip.c')
