test_env = environment({'G_DEBUG': 'gc-friendly', 'G_TEST_SRCDIR': meson.project_source_root() / 'tests'})

# What every test() takes as its kwargs.
test_kwargs = {'protocol': 'tap', 'env': test_env, 'timeout': 120}
