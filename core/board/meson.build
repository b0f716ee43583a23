board_sources = files('board.c', 'columns.c', 'history.c')
