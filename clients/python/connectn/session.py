"""A bot's side of the conversation: the server's lines go in, and requests come out.

It outlives any one connection. No sockets or clock.
"""
from __future__ import annotations

import enum
import json
from typing import Any, Callable, NamedTuple, SupportsIndex

from .errors import Error, Trouble, printable
from .game import RESIGN, Game, Line, Outcome, Turn

_PARTING = {"shutting_down", "too_slow"}
_PASSING = {"unavailable", "rate_limited", "server_full"}
_OVERTAKEN = {"stale", "not_your_turn", "game_over", "not_a_player"}
_UNSEATED = {"bad_token", "no_such_room"}


class Bot(NamedTuple):
    choose: Callable[[Turn], SupportsIndex]
    on_join: Callable[[dict[str, Any]], object] | None
    on_end: Callable[[Outcome], object]
    on_notice: Callable[[str], object]
    room: str | None
    name: str | None
    password: str | None
    room_password: str | None
    rules: dict[str, Any] | None
    games: int | None


class Stage(enum.Enum):
    GREETING = enum.auto()  # Waiting for the welcome.
    REPLAYING = enum.auto()  # Reading from the record what a join can no longer tell.
    JOINING = enum.auto()  # Waiting for `synced`.
    SEATED = enum.auto()


class Reconnect(Exception):
    """A new connection is wanted at once."""


class Done(Exception):
    """Every game has been played."""


class Session:
    def __init__(self, bot: Bot) -> None:
        self.stage = Stage.GREETING
        self.out = b""
        self._bot = bot
        self._rules = bot.rules
        self._games_played = 0
        self._has_login = False  # The server took the password, so it is not the room's.
        self._must_act = False
        self._forget_seat()

    def _forget_seat(self) -> None:
        self.game: Game | None = None
        self._token: str | None = None
        self._has_synced = False  # With this seat. Games that ended before that were not ours.
        self._must_replay = False
        self._chosen_seq = self._chosen_col = 0

    def _ask(self, kind: str, **fields: object) -> None:
        self.out += json.dumps({"type": kind, **fields}).encode() + b"\n"

    def leave(self) -> None:
        if self.stage in (Stage.JOINING, Stage.SEATED):
            self._ask("leave")

    def act(self) -> None:
        """Moves or offers a rematch, if that is due. Call it once every line that has come is
        read, so that the bot never thinks about a position that has passed."""
        game = self.game
        if not (self._must_act and game and self.stage is Stage.SEATED):
            return
        self._must_act = False
        if game.phase == "over":
            self._ask("offer", what="rematch", id="rematch")
        if not game.turn_seq:
            return
        if self._chosen_seq != game.turn_seq:
            self._chosen_seq, self._chosen_col = game.turn_seq, game.ask(self._bot.choose)
            if game.fault:
                self._bot.on_notice(game.fault)
        if self._chosen_col == RESIGN:
            self._ask("resign")
        else:
            self.out += b'{"type":"insert","col":%d,"after":%d}\n' % (self._chosen_col, game.seq)

    def read(self, line: Line) -> Trouble | None:
        """Returns a refusal that calls for a pause before reading on."""
        kind = line["type"]
        if kind == "error":
            return self._read_error(line)
        if kind == "welcome":
            self._read_welcome(line)
        elif kind == "joined":
            self._read_joined(line)
        elif kind == "ok":
            if self.stage is Stage.REPLAYING:
                self._end_replay()
        elif self.game is None:
            pass
        elif kind == "synced":
            self._read_synced(self.game, line)
        elif kind == "replayed":
            self._read_event(self.game, line["event"])
        elif "seq" in line:
            self._read_event(self.game, line)
        return None

    def _join(self) -> None:
        bot = self._bot
        self.stage = Stage.JOINING
        if self.game and self._token:
            self._ask("join", room=self.game.room, token=self._token, since=self.game.seq)
            return
        spare_password = bot.password if bot.room and not self._has_login else None
        self._ask("join", room=bot.room, name=bot.name, rules=self._rules,
                  password=bot.room_password or spare_password)

    def _catch_up(self) -> None:
        if self.game and self._must_replay:
            self.stage = Stage.REPLAYING
            self._ask("replay", record=self.game.record, id="replay")
        else:
            self._join()

    def _end_replay(self) -> None:
        """The record has told all that it can, or there is none."""
        self._must_replay = False
        if not self._token:
            if self._is_playing():
                raise Error("the server has forgotten our game: was it restarted with no store?")
            self._forget_seat()
        self._join()

    def _is_playing(self) -> bool:
        return self._has_synced and self.game is not None and self.game.phase == "playing"

    def _read_welcome(self, welcome: Line) -> None:
        self._has_login = welcome.get("needs_password", False)
        if self._has_login:
            if not self._bot.password:
                raise Error("this server needs its password: set CONNECTN_PASSWORD", "unauthorized")
            self._ask("hello", password=self._bot.password)
        self._catch_up()

    def _read_joined(self, joined: Line) -> None:
        if self._token:
            return
        if joined["rules"]["mode"] != "match":
            raise Error("an open room has no turns: a bot needs a match room")
        self._forget_seat()
        self.game, self._token = Game(joined), joined["token"]
        if self._bot.room:
            # If a restart takes the room away, whoever is back first must make it as it was.
            self._rules = self.game.rules
        if self._bot.on_join:
            self._bot.on_join(self.game.rules)
        self._bot.on_notice(f"joined room {self.game.room} as player {self.game.player:d}")

    def _read_synced(self, game: Game, synced: Line) -> None:
        if synced["seq"] < game.seq:
            raise Error("the server's log has gone backwards: it has lost part of this game")
        game.follow(synced)
        self.stage = Stage.SEATED
        self._must_act = self._has_synced or game.turn_seq > 0
        self._has_synced = True

    def _read_event(self, game: Game, event: Line) -> None:
        if event["seq"] <= game.seq:
            return
        if event["seq"] > game.seq + 1 and self._has_synced:
            if self.stage is Stage.REPLAYING:
                raise Error("the server's record has a gap")
            # A join tells only of the latest game, and an earlier one was ours too.
            self._must_replay = True
            raise Reconnect
        was_playing = self._is_playing()
        game.follow(event)
        self._must_act |= "next" in event
        kind = event["type"]
        if kind == "move" or not self._has_synced:
            return

        is_unseated = kind == "closed" or (
            kind == "player" and event["player"] == game.player and event["status"] == "left")
        if was_playing and kind == "end":
            self._end_game(game.outcome(event.get("winner"), event["reason"]))
        if was_playing and is_unseated:
            self._end_game(game.outcome(None, "abandon"))
        # Nobody new is ever matched into a room that has started.
        if is_unseated or (kind == "end" and not self._bot.room):
            self._forget_seat()
            raise Reconnect  # A new connection has no lines of the old room on their way.

    def _end_game(self, outcome: Outcome) -> None:
        self._bot.on_end(outcome)
        self._games_played += 1
        if self._games_played == self._bot.games:
            raise Done
        self._must_act = True

    def _read_error(self, error: Line) -> Trouble | None:
        code, is_seated = error["code"], self.stage is Stage.SEATED
        refusal = printable(f"{error.get('message')} ({code})")
        if code in _PARTING or code in _PASSING:
            trouble = Trouble(refusal, error.get("retry_ms", 0) / 1000)
            if code in _PARTING or not is_seated:
                raise trouble
            self._must_act = True
            return trouble

        if is_seated and ("id" in error or code in _OVERTAKEN):
            pass  # The game moved on while the request was on its way, and events say how.
        elif self._token and code in _UNSEATED:
            self._token, self._must_replay = None, self._has_synced
            self._catch_up()
        elif self.stage is Stage.REPLAYING and code == "no_such_record":
            self._end_replay()
        else:
            raise Error(f"the server refused: {refusal}", code)
        return None
