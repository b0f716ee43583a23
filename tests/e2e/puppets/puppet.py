"""A bot on the Python package that a test works through its standard input and output.

Arguments: GAMES RULES SILENCE_MS PATIENCE_MS
"""
import json
import sys

import connectn


def say(kind, board, **fields):
    moves = [[piece.col, piece.player] for piece in board.pieces]
    print(json.dumps({"type": kind, **fields, "moves": moves}), flush=True)


def choose(turn):
    ms = -1 if turn.time_left is None else round(turn.time_left * 1000)
    say("turn", turn.board, players=turn.players, ms=ms)
    turn.board.drop(turn.board.legal_columns()[0], turn.player)  # For the package to take back.
    order = input()
    return connectn.RESIGN if order == "resign" else int(order)


def report(outcome):
    say(outcome.verdict, outcome.board, reason=outcome.reason, winner=outcome.winner or 0)


games, rules, silence_ms, patience_ms = map(json.loads, sys.argv[1:])
try:
    connectn.play(choose, on_end=report, games=games, rules=rules, silence=silence_ms / 1000,
                  patience=patience_ms / 1000)
except connectn.Error as error:
    print(error, file=sys.stderr)
    sys.exit(2 if isinstance(error, connectn.SettingsError) else 1)
