foreach name : ['arguments', 'bad-input', 'environment', 'plugins', 'signals', 'streams']
  integration_tests += {
    'cli-' + name: executable('test-' + name, 'test-@0@.c'.format(name),
      c_args: '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
      dependencies: harness_dep,
    ),
  }
endforeach
