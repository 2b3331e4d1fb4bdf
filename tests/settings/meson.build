foreach name : ['format', 'hosts', 'layers', 'requests']
  test('settings-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), 'support.c', dependencies: srt_internal_dep),
    kwargs: test_kwargs,
  )
endforeach

test('settings-manual',
  executable('test-manual', 'test-manual.c', 'support.c',
    c_args: [
      '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    ],
    dependencies: srt_internal_dep,
  ),
  kwargs: test_kwargs,
)
