executable('connectn-bot', 'main.c', dependencies: client_dep, install: true)
