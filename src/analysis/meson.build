analysis_dep = declare_dependency(
  link_with: static_library('sv-analysis',
    'sv-audit.c', 'sv-call-tree.c', 'sv-calls.c', 'sv-groups.c', 'sv-keys.c', 'sv-large.c', 'sv-ranges.c',
    'sv-stats.c', 'sv-step.c', 'sv-tracebacks.c', 'sv-trees.c', 'sv-walk.c',
    dependencies: view_dep,
  ),
  include_directories: '.',
  dependencies: view_dep,
)
