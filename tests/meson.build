subdir('client')
subdir('support')

# The seed is fixed, so that a failure repeats. Run a program by hand to try others.
foreach folder, names : {
  'model': ['json', 'time', 'text', 'output'],
  'store': ['order', 'pairing', 'queues', 'table'],
  'import': ['untidy', 'bad-records', 'keys', 'limits', 'pieces'],
  'view': ['rows', 'search', 'spans', 'time-axis', 'view-spec'],
  'diagram': ['flow', 'layout'],
}
  foreach name : names
    test('@0@-@1@'.format(folder, name),
      executable('test-' + name, folder / 'test-@0@.c'.format(name),
        dependencies: [support_dep, folder == 'diagram' ? diagram_dep : view_dep],
      ),
      args: ['--seed=R02S00000001000000020000000300000004'],
      env: {'G_SLICE': 'always-malloc', 'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1'},
      protocol: 'tap',
      suite: 'core',
      timeout: 300,
    )
  endforeach
endforeach

subdir('bench')
