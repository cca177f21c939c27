programs = [
  'untidy', 'bad-records', 'keys', 'limits', 'pieces', 'json-array', 'trace-events',
  'packets-and-calls', 'joins', 'shortcut',
]
libraries = [view_dep]
