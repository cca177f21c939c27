programs = ['document', 'range-set', 'runs']
libraries = [collect_dep]
