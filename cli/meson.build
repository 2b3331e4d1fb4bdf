origin = host_machine.system() == 'darwin' ? '@loader_path' : '$ORIGIN'

default_settings = fs.read('../data/default-settings.json')
default_settings_h = configure_file(
  output: 'srt-default-settings.h',
  configuration: {
    'SRT_DEFAULT_SETTINGS': '"@0@"'.format(
      default_settings.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n'),
    ),
  },
)

srt_exe = executable('srt',
  default_settings_h,
  'srt-check.c',
  'srt-control.c',
  'srt-descriptors.c',
  'srt-doctor.c',
  'srt-init.c',
  'srt-lesson.c',
  'srt-main.c',
  'srt-options.c',
  'srt-plugins.c',
  'srt-record.c',
  'srt-run.c',
  'srt-signals.c',
  'srt-suggestion.c',
  'srt-summary.c',
  'srt-why.c',
  c_args: '-DG_LOG_DOMAIN="SrtCli"',
  dependencies: [srt_dep, json_dep],
  install: true,
  install_rpath: get_option('prefix') == '/usr' ? '' : origin / libdir_from_bindir,
)

install_symlink('puku-srt', pointing_to: 'srt', install_dir: get_option('bindir'))
