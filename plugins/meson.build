# Each plugin is a folder, here as in the install directory.
bundled_plugins = []

if host_machine.system() == 'linux'
  subdir('linux')
endif
subdir('credentials')
subdir('proxy')
