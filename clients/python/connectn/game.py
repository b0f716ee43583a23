"""A player's mirror of a room, which needs only the events from the latest start. No I/O."""
from __future__ import annotations

import operator
from typing import Any, Callable, Literal, NamedTuple, SupportsIndex

from .board import Board
from .errors import Error, describe, printable

Line = dict[str, Any]

RESIGN = -2**63  # In place of a column, and far from any.


class Turn(NamedTuple):
    """Try moves on `board` freely: any that are left on it are taken back afterwards."""

    board: Board
    player: int
    players: tuple[int, ...]  # Those still in the game, in turn order, you first.
    time_left: float | None  # Seconds, or None without a clock.
    rules: dict[str, Any]  # Every rule in force, as the protocol spells them.


class Outcome(NamedTuple):
    verdict: Literal["won", "lost", "drawn"]
    reason: str  # The protocol's word, such as "win", "full" or "time".
    player: int
    winner: int | None  # None for a draw, or if the bot lost its seat while others played on.
    board: Board
    room: str
    record: str
    fault: str | None  # The report of an exception or an illegal move that resigned the game.


class Game:
    def __init__(self, joined: Line) -> None:
        self.room = printable(joined["room"])
        self.record = printable(joined["record"])
        self.player: int = joined["player"]
        self.rules: Line = joined["rules"]
        self.seq = 0
        self.phase = "waiting"
        self.turn_seq = 0  # Of the event that began our turn, or 0 if it is not ours.
        self._time_left: float | None = None
        self._clear()

    def _clear(self) -> None:
        rules = self.rules
        self.board = Board(rules["n"], rules.get("rows"), rules.get("cols"), rules["diagonals"])
        self.fault: str | None = None
        self._out: set[int] = set()

    def follow(self, line: Line) -> None:
        """Takes an event or `synced`."""
        is_synced = line["type"] == "synced"
        if is_synced and line["ply"] != len(self.board.pieces):
            raise Error("the server's board differs from ours")
        if self._apply(line):
            self.turn_seq = 0
        self.seq = line["seq"]

        if line.get("next") == self.player:
            # A turn that outlives a connection is still the same turn.
            if not is_synced or not self.turn_seq:
                self.turn_seq = self.seq
            if "clocks" in line:
                self._time_left = line["clocks"][self.player - 1] / 1000
        elif is_synced or line.get("next"):
            self.turn_seq = 0

    def _apply(self, event: Line) -> bool:
        """Returns whether the event would end a turn of ours."""
        kind = event["type"]
        if kind == "move":
            if event["ply"] != len(self.board.pieces) + 1 or not self.board.is_legal(event["col"]):
                raise Error("the server sent a move that does not fit the board")
            self.board.drop(event["col"], event["player"])
        elif kind == "start":
            self._clear()
            self.phase = "playing"
        elif kind == "undo":
            self.board.take_back_to(event["ply"])
        elif kind == "end":
            self.phase = "over"
        elif kind == "player" and event["status"] == "out":
            self._out.add(event["player"])
            return self.player in self._out
        else:
            return False
        return True

    def ask(self, choose: Callable[[Turn], SupportsIndex]) -> int:
        """Returns a legal column or RESIGN. If the bot failed, `fault` says how."""
        board = self.board
        moves = len(board.pieces)
        order = (*range(self.player, self.rules["seats"] + 1), *range(1, self.player))
        players = tuple(player for player in order if player not in self._out)
        try:
            choice = choose(Turn(board, self.player, players, self._time_left, self.rules))
        except Exception as error:
            return self._blame(moves, f"raised an exception\n{describe(error)}")

        board.take_back_to(moves)
        try:
            col = operator.index(choice)
        except TypeError:
            return self._blame(moves, f"returned {choice!r}, which is not a column's number")
        if col == RESIGN or board.is_legal(col):
            return col
        fault = "full" if board.height(col) else "off the board"
        return self._blame(moves, f"chose column {col}, which is {fault}")

    def _blame(self, moves: int, deed: str) -> int:
        self.board.take_back_to(moves)
        self.fault = (f"resigning: the bot {deed}\n"
                      f"It was player {self.player}, at move {moves + 1}:\n{self.board}")
        return RESIGN

    def outcome(self, winner: int | None, reason: str) -> Outcome:
        has_lost = winner or self.player in self._out
        return Outcome(
            "won" if winner == self.player else "lost" if has_lost else "drawn", printable(reason),
            self.player, winner, self.board, self.room, self.record, self.fault,
        )
