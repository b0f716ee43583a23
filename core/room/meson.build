room_sources = files()
