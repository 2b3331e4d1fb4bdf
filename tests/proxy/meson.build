test('proxy-parsers',
  executable('test-parsers', 'test-parsers.c', dependencies: proxy_parsers_dep),
  kwargs: test_kwargs,
)

if host_machine.system() != 'linux'
  subdir_done()
endif

connector_exe = executable('connector', 'connector.c', dependencies: gio_dep)

foreach name : ['http', 'tunnel']
  integration_tests += {
    'proxy-' + name: executable('test-' + name, 'test-' + name + '.c', 'wire.c',
      dependencies: harness_dep,
      link_depends: connector_exe,
    ),
  }
endforeach

integration_tests += {
  'proxy-clients': executable('test-clients', 'test-clients.c', dependencies: harness_dep),
}
