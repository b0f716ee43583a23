"""The Python package's board, which bots try their moves on."""
import importlib

import pytest

from bots import PYTHON_PACKAGE


@pytest.fixture
def board_of(monkeypatch):
    monkeypatch.syspath_prepend(PYTHON_PACKAGE)

    def make(*columns, **shape):
        board = importlib.import_module("connectn").Board(**shape)
        for ply, col in enumerate(columns):
            board.drop(col, ply % 2 + 1)
        return board

    return make


def test_a_bounded_board_refuses_full_and_absent_columns(board_of):
    board = board_of(1, 1, rows=2, cols=3)
    assert board.legal_columns() == [0, 2]
    assert [board.at(1, row) for row in (-1, 0, 1, 2)] == [0, 1, 2, 0]
    for col, fault in [(1, "full"), (3, "off the board"), (-1, "off the board")]:
        with pytest.raises(ValueError, match=f"column {col} is {fault}"):
            board.drop(col, 1)


def test_an_endless_board_offers_the_columns_near_pieces(board_of):
    board = board_of(-5, 9, rows=1)
    assert board.legal_columns() == [-6, -4, 8, 10]
    assert board.undo() == (9, 0, 2)
    assert board.legal_columns() == [-6, -4]
    board.undo()
    assert board.legal_columns() == [0]


def test_an_endless_board_is_drawn_around_its_pieces(board_of):
    assert str(board_of(1, 1, 2)) == ". . . .\n. 2 . .\n. 1 1 .\n- - - -\n0 1 2 3"


def test_a_large_board_is_drawn_around_the_last_move(board_of):
    *rows, _, labels = str(board_of(0, 9000, *[500] * 100)).splitlines()
    assert labels.split() == [str(col) for col in range(490, 510)]
    assert len(rows) == 20 and rows[1].split()[10] == "2"
