programs = ['agreement', 'completion', 'errors', 'language', 'path-cache', 'regex']
libraries = [view_dep]
