subdir('judge')
subdir('engine')
subdir('net')
