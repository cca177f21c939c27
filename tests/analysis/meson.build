programs = ['causes', 'cores', 'doctor', 'random', 'scenarios']
libraries = [analysis_dep]
