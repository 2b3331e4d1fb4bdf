bench_exe = executable('bench', 'bench.c', dependencies: harness_dep)
benchmark('bench', bench_exe, timeout: 600, verbose: true)
