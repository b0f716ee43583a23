"""Where the pieces are. The server judges, so nothing here knows what wins."""
from __future__ import annotations

from typing import NamedTuple

COLUMN_MAX = 2**53 - 1
_DRAWN_MAX = 20  # Rows and columns in a picture.


class Piece(NamedTuple):
    col: int
    row: int
    player: int


class Board:
    """Rows count from 0 at the bottom. `rows` and `cols` are None where there is no limit."""

    def __init__(self, n: int = 4, rows: int | None = None, cols: int | None = None,
                 diagonals: bool = True) -> None:
        self.n = n
        self.rows = rows
        self.cols = cols
        self.diagonals = diagonals
        self.pieces: list[Piece] = []  # In the order of play. Change it with drop() and undo().
        self._columns: dict[int, list[int]] = {}

    def at(self, col: int, row: int) -> int:
        """The player whose piece is in that cell, or 0."""
        column = self._columns.get(col, ())
        return column[row] if 0 <= row < len(column) else 0

    def height(self, col: int) -> int:
        return len(self._columns.get(col, ()))

    def _has_column(self, col: int) -> bool:
        return 0 <= col < self.cols if self.cols else abs(col) <= COLUMN_MAX

    def is_legal(self, col: int) -> bool:
        return self._has_column(col) and self.height(col) != self.rows

    def legal_columns(self) -> list[int]:
        """All of them, or with endless columns, those with a piece in or beside them (else 0)."""
        if self.cols:
            return [col for col in range(self.cols) if self.height(col) != self.rows]
        near = {col + step for col in self._columns for step in (-1, 0, 1)}
        return sorted(filter(self.is_legal, near or {0}))

    def drop(self, col: int, player: int) -> Piece:
        """Raises ValueError unless the column is legal."""
        if not self.is_legal(col):
            fault = "full" if self._has_column(col) else "off the board"
            raise ValueError(f"column {col} is {fault}")
        column = self._columns.setdefault(col, [])
        piece = Piece(col, len(column), player)
        column.append(player)
        self.pieces.append(piece)
        return piece

    def undo(self) -> Piece:
        """Takes back the last move."""
        piece = self.pieces.pop()
        self._columns[piece.col].pop()
        if piece.row == 0:
            del self._columns[piece.col]
        return piece

    def take_back_to(self, moves: int) -> None:
        while len(self.pieces) > moves:
            self.undo()

    def __str__(self) -> str:
        """A picture of the board, or of a large one, the part around the last move."""
        last = self.pieces[-1] if self.pieces else Piece(0, 0, 0)
        if self.cols:
            cols = _around(last.col, 0, self.cols)
        else:
            used = self._columns or [0]
            cols = _around(last.col, min(used) - 1, max(used) + 2)
        rows = _around(last.row, 0, self.rows or max(map(self.height, cols)) + 1)
        cells = [[str(self.at(col, row) or ".") for col in cols] for row in reversed(rows)]
        labels = [str(col) for col in cols]
        width = max(len(cell) for line in [*cells, labels] for cell in line)
        lines = [*cells, ["-" * width] * len(cols), labels]
        return "\n".join(" ".join(cell.rjust(width) for cell in line) for line in lines)


def _around(centre: int, low: int, high: int) -> range:
    first = max(low, min(centre - _DRAWN_MAX // 2, high - _DRAWN_MAX))
    return range(first, min(high, first + _DRAWN_MAX))
