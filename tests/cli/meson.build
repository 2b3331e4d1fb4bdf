foreach name : ['arguments', 'bad-input', 'doctor', 'environment', 'explain', 'learn', 'plugins', 'settings', 'signals', 'streams']
  integration_tests += {
    'cli-' + name: executable('test-' + name, 'test-@0@.c'.format(name),
      c_args: '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
      dependencies: harness_dep,
    ),
  }
endforeach

integration_tests += {
  'cli-violations': executable('test-violations', 'test-violations.c',
    dependencies: [harness_dep, srt_dep, json_dep],
  ),
}

# This reads the source tree, so it is not run again as another user.
test('cli-manuals',
  executable('test-manuals', 'test-manuals.c',
    c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    dependencies: harness_dep,
  ),
  kwargs: test_kwargs,
)
