programs = ['untidy', 'bad-records', 'keys', 'limits', 'pieces']
libraries = [view_dep]
