server_sources += files('memory.c', 'store.c')
