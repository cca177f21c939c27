glib_dep = dependency('glib-2.0', version: '>= 2.72')
gio_dep = dependency('gio-unix-2.0')
math_dep = cc.find_library('m', required: false)
version_define = '-DSV_VERSION="@0@"'.format(meson.project_version())

# Each folder is a static library that sees only the headers of those it depends on.
subdir('client/c')
subdir('model')
subdir('store')
subdir('import')
subdir('collect')
subdir('view')
subdir('analysis')
subdir('diagram')
subdir('export')
subdir('cli')
if get_option('gui')
  subdir('app')
endif
