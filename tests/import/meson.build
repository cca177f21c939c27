programs = [
  'untidy', 'bad-records', 'keys', 'limits', 'pieces', 'json-array', 'trace-events',
  'packets-and-calls', 'joins',
]
libraries = [view_dep]
