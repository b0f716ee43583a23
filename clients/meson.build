flag_sources = files('flags.c')

subdir('judge')
subdir('c')
subdir('bot')
subdir('arena')
subdir('load')
