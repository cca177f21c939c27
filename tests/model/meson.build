programs = ['json', 'time', 'text', 'output', 'sources']
libraries = [view_dep]
