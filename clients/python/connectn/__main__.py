"""python3 -m connectn AGENT.py"""
from __future__ import annotations

import argparse
import io
import json
import signal
import sys
from typing import Any

from . import Error, Outcome, SettingsError, Turn, __version__, kaggle, play
from .client import tell
from .errors import describe


def _rules(text: str) -> dict[str, Any]:
    try:
        return {**json.loads(text)}
    except (TypeError, ValueError):
        raise argparse.ArgumentTypeError(
            f'give a JSON object such as {{"rows":6,"cols":7}}, not {text!r}') from None


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python3 -m connectn",
        description="Plays a Kaggle ConnectX agent on a ConnectN server, and prints a line for "
                    "each game. As on Kaggle, the agent is the last function in the file.",
        epilog="CONNECTN_PASSWORD is the server's password, or if it needs none, the room's. Where "
               "both have one, the room's is CONNECTN_ROOM_PASSWORD.",
    )
    add = parser.add_argument
    add("agent", metavar="AGENT.py")
    add("--host", help="the server (CONNECTN_HOST, or localhost)")
    add("--port", type=int, help="its port (CONNECTN_PORT, or 4004; 4005 with TLS)")
    add("--tls", action="store_true", help="use TLS, and verify the certificate (CONNECTN_TLS)")
    add("--ca-file", metavar="FILE",
        help="use TLS, and trust only these authorities (CONNECTN_CA_FILE)")
    add("--room", help="join or make it (CONNECTN_ROOM, or matchmaking)")
    add("--name", help="what others see (CONNECTN_NAME)")
    add("--rules", type=_rules, metavar="JSON",
        help="the room's rules; rows are 6 and cols 7 unless it says otherwise")
    add("--games", type=int, default=1, metavar="COUNT",
        help="how many games (1); 0 plays until stopped")
    add("--version", action="version", version=f"connectn {__version__}")
    options = parser.parse_args()
    if options.games < 0:
        parser.error(f"--games must be 0 or more, not {options.games}")
    return options


class _Runner:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._games_played = 0
        self.has_faulted = False
        self._load()
        tell(f"the agent is {self._agent.name}, the last function in {options.agent}")

    def _load(self) -> None:
        """Runs the file between games, so that the time it takes is on no clock."""
        path = self._options.agent
        try:
            self._agent = kaggle.Agent(path)
        except Error as error:
            raise SettingsError(str(error)) from None
        except Exception as error:
            if isinstance(error, OSError) and error.filename == path:
                raise SettingsError(f"cannot read {path}: {error.strerror}") from None
            raise SettingsError(f"cannot load {path}:\n{describe(error)}") from None

    def _choose(self, turn: Turn) -> Any:
        return self._agent.choose(turn)

    def _end(self, outcome: Outcome) -> None:
        reason = "" if outcome.reason == "win" else f" ({outcome.reason})"
        print(f"{outcome.verdict}{reason} as player {outcome.player} after "
              f"{len(outcome.board.pieces)} moves, in room {outcome.room}, record {outcome.record}",
              flush=True)
        self.has_faulted |= outcome.fault is not None
        self._games_played += 1
        if self._games_played != self._options.games:
            self._load()

    def _play(self, rules: dict[str, Any] | None) -> None:
        options = self._options
        play(self._choose, host=options.host, port=options.port, tls=options.tls,
             ca_file=options.ca_file, room=options.room, name=options.name, rules=rules,
             games=options.games or None, on_join=kaggle.check_rules, on_end=self._end)

    def run(self) -> None:
        rules = self._options.rules
        try:
            self._play({**kaggle.CLASSIC, **(rules or {})})
        except Error as error:
            if error.code != "rules_mismatch" or self._games_played:
                raise
            self._play(rules)  # The room is there already, and its own size may do as well.


def main() -> int:
    options = _parse_options()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # On Kaggle, printing never fails.
    try:
        runner = _Runner(options)
        runner.run()
    except Error as error:
        tell(str(error))
        return 2 if isinstance(error, SettingsError) else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return int(runner.has_faulted)


if __name__ == "__main__":
    sys.exit(main())
