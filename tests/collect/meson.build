programs = ['document']
libraries = [collect_dep]
