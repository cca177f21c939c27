programs = ['document', 'runs']
libraries = [collect_dep]
