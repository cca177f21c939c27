view_dep = declare_dependency(
  link_with: static_library('sv-view',
    'sv-lanes.c', 'sv-row-set.c', 'sv-rows.c', 'sv-search.c', 'sv-spans.c', 'sv-time-axis.c', 'sv-view-spec.c',
    dependencies: [store_dep, gio_dep],
  ),
  include_directories: '.',
  dependencies: [store_dep, gio_dep],
)
