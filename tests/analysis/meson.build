programs = ['doctor', 'random']
libraries = [analysis_dep]
