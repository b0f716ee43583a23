"""Fills seven columns in turn, for GAMES games, on the Python package."""
import sys

import connectn

connectn.play(lambda turn: len(turn.board.pieces) % 7, games=int(sys.argv[1]))
