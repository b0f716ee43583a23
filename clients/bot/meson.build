executable('connectn-bot', 'main.c', flag_sources, dependencies: client_dep, install: true)
