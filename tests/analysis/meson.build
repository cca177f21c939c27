programs = ['causes', 'cores', 'doctor', 'random', 'scenarios']
libraries = [analysis_dep, tsan_shim_dep]
