room_sources = files('error.c', 'event.c', 'log.c', 'referee.c', 'room.c', 'rules.c')
