project('audit-log', 'c', license: 'LGPL-2.1-or-later', meson_version: '>= 1.0.0')

srt_dep = dependency('sandbox-runtime-1')
install_dir = srt_dep.get_variable('plugindir') / 'audit-log'

shared_module('audit-log', 'audit-log.c',
  dependencies: srt_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: install_dir,
)

# The manifest lands beside the module, so the build directory works as SRT_PLUGIN_PATH.
configure_file(
  input: 'audit-log.plugin.in',
  output: '@BASENAME@',
  configuration: {'ABI': srt_dep.get_variable('plugin_abi')},
  install_dir: install_dir,
)
