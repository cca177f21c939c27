seqview_cli = executable('seqview-cli',
  'control.c', 'events.c', 'export.c', 'info.c', 'main.c', 'record.c', 'report.c',
  'sv-command.c', 'sv-exchange.c', 'sv-signals.c',
  c_args: version_define,
  dependencies: [collect_dep, export_dep, dependency('json-glib-1.0')],
  install: true,
)
