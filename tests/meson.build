subdir('harness')

subdir('cli')
subdir('core')
subdir('linux')
subdir('proxy')
subdir('settings')

subdir('bench')
