board_sources = files()
