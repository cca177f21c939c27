workload = files('workload.c')
executable('generate', 'generate.c', workload, dependencies: [model_dep, seqview_client_dep])
executable('measure', 'measure.c')
executable('browse', 'browse.c', workload, dependencies: diagram_dep)
