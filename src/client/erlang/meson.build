# Installed as source, so that building needs no Erlang and the library suits any release from OTP 25 on.
erlang_dir = get_option('datadir') / 'seqview/erlang'
install_subdir('src', install_dir: erlang_dir)
install_data('mix.exs', 'rebar.config', install_dir: erlang_dir)

# With the usual folders the script finds the sources from its own place, wherever the tree is moved.
is_relocatable = get_option('bindir') == 'bin' and not erlang_dir.startswith('/')
configure_file(
  input: 'seqview-attach.escript',
  output: 'seqview-attach',
  configuration: {'SOURCES': (is_relocatable ? '..' : get_option('prefix')) / erlang_dir / 'src'},
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)
