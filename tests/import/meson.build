programs = [
  'untidy', 'bad-records', 'keys', 'limits', 'pieces', 'json-stream', 'json-formats', 'trace-events',
  'packets-and-calls', 'joins', 'spellings', 'live-spans',
]
libraries = [formats_dep, view_dep]
