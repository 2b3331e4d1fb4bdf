origin = host_machine.system() == 'darwin' ? '@loader_path' : '$ORIGIN'

srt_exe = executable('srt',
  'srt-descriptors.c',
  'srt-main.c',
  'srt-options.c',
  'srt-plugins.c',
  'srt-run.c',
  'srt-signals.c',
  'srt-summary.c',
  c_args: '-DG_LOG_DOMAIN="SrtCli"',
  dependencies: srt_dep,
  install: true,
  install_rpath: get_option('prefix') == '/usr' ? '' : origin / libdir_from_bindir,
)
