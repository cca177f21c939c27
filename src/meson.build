glib_dep = dependency('glib-2.0', version: '>= 2.72')
gio_dep = dependency('gio-unix-2.0')
math_dep = cc.find_library('m', required: false)

# Each folder is a static library that sees only the headers of those it depends on.
subdir('client/c')
subdir('model')
subdir('store')
subdir('import')
subdir('collect')
subdir('view')
