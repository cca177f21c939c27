subdir('client')
subdir('support')

tsan_shim_dep = declare_dependency(
  sources: get_option('b_sanitize') == 'thread' ? files('soak/glib-for-tsan.c') : [],
)

# Each folder names its programs, which are test-NAME.c, and the libraries that they need.
foreach folder : [
  'model',
  'store',
  'import',
  'collect',
  'view',
  'analysis',
  'filter',
  'term',
  'diagram',
  'fuzz',
  'soak',
]
  subdir(folder)
  foreach name : programs
    full_name = '@0@-@1@'.format(folder.replace('/', '-'), name)
    test(full_name,
      executable('test-' + full_name, folder / 'test-@0@.c'.format(name),
        c_args: '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures'),
        dependencies: [support_dep, libraries],
      ),
      # The seed is fixed, so that a failure repeats. Run a program by hand to try others.
      args: ['--seed=R02S00000001000000020000000300000004'],
      env: {'G_SLICE': 'always-malloc', 'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1'},
      protocol: 'tap',
      suite: 'core',
      timeout: 300,
    )
  endforeach
endforeach

subdir('bench')
