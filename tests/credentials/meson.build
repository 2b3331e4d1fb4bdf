test('credentials-replacer',
  executable('test-replacer', 'test-replacer.c', dependencies: credentials_text_dep),
  kwargs: test_kwargs,
)

foreach name : ['hiding', 'traffic']
  integration_tests += {
    'credentials-' + name: executable('test-' + name, 'test-' + name + '.c',
      dependencies: harness_dep,
    ),
  }
endforeach
