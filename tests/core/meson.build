test('core-glob', executable('test-glob', 'test-glob.c', dependencies: [glib_dep, glob_dep]),
  kwargs: test_kwargs,
)

mock_module = shared_module('mock', 'mock-plugin.c', dependencies: srt_dep)

integration_tests += {
  'core-sandbox': executable('test-sandbox', 'test-sandbox.c', dependencies: [harness_dep, srt_dep]),
  'core-third-party': executable('test-third-party', 'test-third-party.c',
    c_args: '-DMOCK_MODULE="@0@"'.format(mock_module.full_path()),
    dependencies: harness_dep,
  ),
}
