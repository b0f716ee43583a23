subdir('judge')
subdir('engine')
subdir('net')
subdir('paths')
