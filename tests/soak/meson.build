soak_needs = [analysis_dep, collect_dep, diagram_dep]
programs = ['soak']
libraries = [declare_dependency(
  sources: files('clients.c', 'views.c') + (get_option('b_sanitize') == 'thread' ? files('glib-for-tsan.c') : []),
  dependencies: soak_needs,
)]
