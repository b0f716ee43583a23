"""Write one function, and play it on any ConnectN server.

    import random
    import connectn

    connectn.play(lambda turn: random.choice(turn.board.legal_columns()))

`python3 -m connectn AGENT.py` plays a Kaggle ConnectX agent.
"""
from .board import Board, Piece
from .client import play
from .errors import Error, SettingsError
from .game import RESIGN, Outcome, Turn

__all__ = ["RESIGN", "Board", "Error", "Outcome", "Piece", "SettingsError", "Turn", "play"]
__version__ = "0.1.0"
