programs = ['json', 'mask', 'time', 'text', 'output', 'parallel', 'sources']
libraries = [view_dep]
