pkgdatadir = get_option('datadir') / 'srt'
bash_completion_dir = get_option('datadir') / 'bash-completion' / 'completions'

install_data('default-settings.json', install_dir: pkgdatadir)
install_data('completion/srt.bash', rename: 'srt', install_dir: bash_completion_dir)
install_symlink('puku-srt', pointing_to: 'srt', install_dir: bash_completion_dir)
install_data('completion/_srt', install_dir: get_option('datadir') / 'zsh' / 'site-functions')
install_man('srt.1')
install_symlink('puku-srt.1', pointing_to: 'srt.1', install_dir: get_option('mandir') / 'man1')

if not meson.can_run_host_binaries()
  warning('The schema and srt-settings(5) are left out; set exe_wrapper to build them')
  subdir_done()
endif

describe_keys = executable('describe-keys',
  'describe-keys.c',
  '../core/settings/srt-key-table.c',
  '../core/settings/srt-keys.c',
  include_directories: core_includes,
  dependencies: [glib_dep, json_dep],
)

custom_target('settings-schema',
  output: 'srt-settings.schema.json',
  command: [describe_keys, 'schema'],
  capture: true,
  install: true,
  install_dir: pkgdatadir,
)

custom_target('settings-man-page',
  input: 'srt-settings.5.in',
  output: 'srt-settings.5',
  command: [describe_keys, 'man', '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man5',
)
