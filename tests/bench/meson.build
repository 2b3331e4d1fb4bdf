bench_exe = executable('bench', 'bench.c', dependencies: harness_dep)
benchmark('bench', bench_exe, timeout: 600, verbose: true)

if host_machine.system() == 'windows'
  subdir_done()
endif

benchmark('settings', executable('bench-settings', 'bench-settings.c', dependencies: srt_dep),
  verbose: true,
)
