foreach name : ['format', 'hosts', 'layers']
  test('settings-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), 'support.c', dependencies: srt_internal_dep),
    kwargs: test_kwargs,
  )
endforeach
