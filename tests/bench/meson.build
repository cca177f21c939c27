workload = files('workload.c')
alias_target('benchmarks',
  seqview_client.get_shared_lib(),
  executable('generate', 'generate.c', workload, dependencies: [model_dep, seqview_client_dep]),
  executable('measure', 'measure.c'),
  executable('browse', 'browse.c', workload, dependencies: [diagram_dep, math_dep]),
  # Without LTTng, for the compiler's warnings and the linter. client_cost.py builds the one that it runs.
  executable('report', 'report.c', dependencies: seqview_client_dep),
  executable('analyse', 'analyse.c', dependencies: [analysis_dep, document_dep]),
  executable('write-service', 'write-service.c', dependencies: glib_dep),
  executable('write-records', 'write-records.c', dependencies: glib_dep),
  executable('receive', 'receive.c', dependencies: document_dep),
  shared_module('frame-log', 'frame-log.c', name_prefix: '', dependencies: cc.find_library('dl', required: false)),
  executable('capture', 'capture.c', workload, dependencies: [analysis_dep, document_dep, diagram_dep]),
)
