programs = ['agreement', 'completion', 'errors', 'language', 'regex']
libraries = [view_dep]
