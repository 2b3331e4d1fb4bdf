foreach name : ['isolation', 'protected', 'read-rules', 'syscalls', 'write-rules']
  integration_tests += {
    'linux-' + name: executable('test-' + name, 'test-@0@.c'.format(name), dependencies: harness_dep),
  }
endforeach

if host_machine.system() == 'linux'
  test('linux-mount-plan',
    executable('test-mount-plan', 'test-mount-plan.c', dependencies: linux_planner_dep),
    kwargs: test_kwargs,
  )
endif
