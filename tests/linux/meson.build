foreach name : ['isolation', 'protected', 'read-rules', 'syscalls', 'write-rules']
  integration_tests += {
    'linux-' + name: executable('test-' + name, 'test-@0@.c'.format(name), dependencies: harness_dep),
  }
endforeach
