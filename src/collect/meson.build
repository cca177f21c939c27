collect_dep = declare_dependency(
  link_with: static_library('sv-collect',
    'sv-address.c', 'sv-collector.c', 'sv-connection.c', 'sv-document.c', 'sv-file-input.c', 'sv-intake.c',
    'sv-port.c', 'sv-range-set.c', 'sv-recorder.c', 'sv-server.c',
    dependencies: [import_dep, store_dep, gio_dep],
  ),
  include_directories: '.',
  dependencies: [import_dep, store_dep, gio_dep],
)
