"""libconnectn's boards and engine, through ctypes."""
import ctypes
import time
from ctypes import POINTER, byref, c_bool, c_int, c_int64, c_uint32, c_uint64, c_void_p
from pathlib import Path

EASY, NORMAL, HARD = 1, 2, 3
WIN = 1
SERVER_BUDGET_MS = 170


class Shape(ctypes.Structure):
    _fields_ = [("n", c_uint32), ("rows", c_uint32), ("cols", c_uint64), ("diagonals", c_bool)]


class Search(ctypes.Structure):
    _fields_ = [("level", c_int), ("players", POINTER(c_uint32)), ("player_count", c_uint32),
                ("seed", c_uint64), ("budget_ms", c_uint32), ("should_stop", c_void_p),
                ("context", c_void_p)]


def library_path(build: Path) -> Path:
    return build / "core" / "libconnectn.so"


class Game:
    """One board, where the seats move in turn, and an engine to play on it."""

    def __init__(self, build: Path, shape: Shape, seats: int = 2) -> None:
        self.lib = ctypes.CDLL(str(library_path(build)))
        self.lib.cn_board_create_shaped.restype = self.lib.cn_engine_create.restype = c_void_p
        self.lib.cn_engine_choose.restype = self.lib.cn_board_undo.restype = c_bool
        self.board = c_void_p(self.lib.cn_board_create_shaped(byref(shape), c_uint64(1)))
        self.engine = c_void_p(self.lib.cn_engine_create())
        self.shape = shape
        self.seats = seats
        self.plies = 0
        self.times_ms: list[float] = []  # The CPU time of each choice.

    def __del__(self) -> None:
        self.lib.cn_board_destroy(self.board)
        self.lib.cn_engine_destroy(self.engine)

    @property
    def seat(self) -> int:
        """Whose turn it is, from 0."""
        return self.plies % self.seats

    def restart(self) -> None:
        while self.lib.cn_board_undo(self.board):
            self.plies -= 1

    def play(self, col: int) -> bool:
        """Makes a legal move, and says whether it won."""
        result = self.lib.cn_board_insert(self.board, c_int64(col), self.seat + 1)
        if result < 0:
            raise ValueError(f"column {col} cannot be played")
        self.plies += 1
        return bool(result == WIN)

    def peek(self, col: int, seat: int) -> int:
        """WIN, 0 for a quiet move, or less for an illegal one."""
        return int(self.lib.cn_board_peek(self.board, c_int64(col), seat + 1, None))

    def choose(self, level: int, seed: int, budget_ms: int = SERVER_BUDGET_MS) -> int | None:
        """The engine's move, or None on a full board."""
        players = [(self.seat + i) % self.seats + 1 for i in range(self.seats)]
        search = Search(level, (c_uint32 * self.seats)(*players), self.seats, seed, budget_ms)
        col = c_int64()
        start = time.thread_time()
        found = self.lib.cn_engine_choose(self.engine, self.board, byref(search), byref(col))
        self.times_ms.append(1000 * (time.thread_time() - start))
        return col.value if found else None

    def play_out(self, levels: list[int], seed: int, plies_max: int,
                 budget_ms: int = SERVER_BUDGET_MS) -> int | None:
        """Lets the engine play every seat. Returns the seat that won, or None."""
        while self.plies < plies_max:
            seat = self.seat
            col = self.choose(levels[seat], seed, budget_ms)
            if col is None:
                break
            if self.play(col):
                return seat
        return None
