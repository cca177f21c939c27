programs = ['decoder', 'readers']
libraries = [import_dep]
