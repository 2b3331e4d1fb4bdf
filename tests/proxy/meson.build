test('proxy-parsers',
  executable('test-parsers', 'test-parsers.c', dependencies: proxy_parsers_dep),
  kwargs: test_kwargs,
)

if host_machine.system() != 'linux'
  subdir_done()
endif

connector_exe = executable('connector', 'connector.c', dependencies: gio_dep)

slow_resolver = shared_module('slow-resolver', 'slow-resolver.c',
  name_prefix: '',
  dependencies: dependency('dl'),
  override_options: ['b_sanitize=none'],
)

wire_dep = declare_dependency(
  link_with: static_library('wire', 'wire.c', dependencies: harness_dep),
  dependencies: harness_dep,
)

foreach name : ['control', 'http', 'load', 'parent', 'tunnel']
  integration_tests += {
    'proxy-' + name: executable('test-' + name, 'test-' + name + '.c',
      dependencies: wire_dep,
      link_depends: [connector_exe, slow_resolver],
    ),
  }
endforeach

benchmark('tunnels', integration_tests['proxy-load'],
  args: ['-m', 'perf', '-p', '/proxy/load/tunnels'],
  timeout: 300,
  verbose: true,
)

integration_tests += {
  'proxy-direct': executable('test-direct', 'test-direct.c', dependencies: [wire_dep, srt_dep]),
  'proxy-rules': executable('test-rules', 'test-rules.c', dependencies: harness_dep),
  'proxy-clients': executable('test-clients', 'test-clients.c', dependencies: harness_dep),
}

puppet_filter = shared_module('puppet', 'puppet-filter.c', dependencies: srt_dep)
configure_file(
  input: 'puppet.plugin.in',
  output: 'puppet.plugin',
  configuration: {'ABI': plugin_abi},
)

integration_tests += {
  'proxy-filters': executable('test-filters', 'test-filters.c',
    c_args: '-DPUPPET_DIR="@0@"'.format(meson.current_build_dir()),
    dependencies: harness_dep,
    link_depends: puppet_filter,
  ),
  'proxy-tls': executable('test-tls', 'test-tls.c', dependencies: harness_dep),
}
