# Sources, not a library: srt-init compiles them with flags of its own.
glob_dep = declare_dependency(
  include_directories: include_directories('.'),
  sources: files('srt-glob.c'),
)
