support_needs = [import_dep, store_dep, gio_dep]
support_dep = declare_dependency(
  link_with: static_library('test-support', 'reading.c', 'trace.c', dependencies: support_needs),
  include_directories: '.',
  dependencies: support_needs,
)
