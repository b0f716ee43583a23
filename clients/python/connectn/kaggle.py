"""Runs a Kaggle ConnectX agent file as kaggle-environments does.

The fields, the board's layout and the choice of function follow its agent.py and envs/connectx.
"""
from __future__ import annotations

import importlib.util
import os
import sys
import types
from typing import Any, NoReturn

from .errors import Error
from .game import Turn

CLASSIC = {"rows": 6, "cols": 7}
_CELLS_MAX = 1_000_000
_ACT_SECONDS, _OVERAGE_SECONDS = 2, 60  # Kaggle's own.
_MOVES_EXPECTED = 20
_PACKAGE = "kaggle_environments"


class Struct(dict[str, Any]):
    """Its fields are both keys and attributes."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        self.__dict__ = self


class _StandIn(types.ModuleType):
    """Any name in Kaggle's package. Agents often import it for tests that do not run here."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return Struct if name == "Struct" else _StandIn(f"{self.__name__}.{name}")

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise ImportError(f"the agent calls {self.__name__}: pip install kaggle-environments")


def _allow_kaggle_imports() -> None:
    if _PACKAGE not in sys.modules and not importlib.util.find_spec(_PACKAGE):
        for part in ("", ".agent", ".core", ".helpers", ".utils", ".envs", ".envs.connectx",
                     ".envs.connectx.connectx"):
            sys.modules[_PACKAGE + part] = _StandIn(_PACKAGE + part)


def check_rules(rules: dict[str, Any]) -> None:
    if not rules.get("rows") or not rules.get("cols") or rules["seats"] != 2:
        raise Error("a ConnectX agent needs a room with rows, cols and two seats")
    if rules["rows"] * rules["cols"] > _CELLS_MAX:
        raise Error(f"a ConnectX agent's board is a list, of at most {_CELLS_MAX:,} cells")


def _allowance(turn: Turn) -> tuple[float, float]:
    """Kaggle's seconds for each move and in reserve, cut to fit the room's clock."""
    if turn.time_left is None:
        return _ACT_SECONDS, _OVERAGE_SECONDS
    clock, usable = turn.rules["clock"], turn.time_left * 0.8
    share = usable if "per_move" in clock else usable / _MOVES_EXPECTED + clock["increment"]
    act = min(_ACT_SECONDS, share, usable)
    return act, min(_OVERAGE_SECONDS, usable - act)


class Agent:
    """One run of the file, which is good for one game: agents keep state in their globals."""

    def __init__(self, path: str) -> None:
        self._path = path
        _allow_kaggle_imports()
        folder = os.path.dirname(os.path.abspath(path))
        if folder not in sys.path:
            sys.path.append(folder)
        names: dict[str, Any] = {"__file__": path}
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        exec(code, names)

        callables = [name for name, value in names.items()
                     if callable(value) and not isinstance(value, _StandIn)]
        if not callables:
            raise Error(f"{path} has no function: end it with agent(observation, configuration)")
        self.name = callables[-1]
        self._function = names[self.name]

    def choose(self, turn: Turn) -> Any:
        board, rows, cols = turn.board, turn.rules["rows"], turn.rules["cols"]
        # On Kaggle mark 1 always moves first, and here the seats take turns at that.
        first = board.pieces[0].player if board.pieces else turn.player
        cells = [0] * (rows * cols)
        for col, row, player in board.pieces:
            cells[(rows - 1 - row) * cols + col] = 1 if player == first else 2

        act, overage = _allowance(turn)
        arguments = (
            Struct(board=cells, mark=1 if turn.player == first else 2, step=len(board.pieces),
                   remainingOverageTime=overage),
            Struct(rows=rows, columns=cols, inarow=board.n, actTimeout=act, timeout=act,
                   agentTimeout=_OVERAGE_SECONDS, episodeSteps=max(1000, rows * cols + 1),
                   runTimeout=1200, __raw_path__=self._path),
        )
        code = getattr(self._function, "__code__", None)
        action = self._function(*arguments[:code.co_argcount if code else None])
        return int(action) if isinstance(action, float) and action.is_integer() else action
