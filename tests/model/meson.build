programs = ['json', 'time', 'text', 'output']
libraries = [view_dep]
