model_dep = declare_dependency(
  link_with: static_library('sv-model',
    'sv-diagnostics.c', 'sv-error.c', 'sv-event.c', 'sv-json.c', 'sv-json-scan.c', 'sv-names.c',
    'sv-output.c', 'sv-record-writer.c', 'sv-source.c', 'sv-text.c', 'sv-time.c',
    dependencies: glib_dep,
  ),
  include_directories: '.',
  dependencies: glib_dep,
)
