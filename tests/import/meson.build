programs = ['untidy', 'bad-records', 'keys', 'limits', 'pieces', 'json-array', 'trace-events']
libraries = [view_dep]
