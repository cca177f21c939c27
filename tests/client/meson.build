executable('scenarios', 'scenarios.c', dependencies: seqview_client_dep)
