"""The engine meets its targets of strength. Its budget is counted, so load does not matter."""
import sys

import pytest
from paths import BUILD, DATA, SOURCE, needs_data

sys.path.append(str(SOURCE / "tests" / "bench" / "engine"))
import trials  # noqa: E402
from library import EASY, HARD, NORMAL, Game, library_path  # noqa: E402

pytestmark = pytest.mark.skipif(b"__asan_init" in library_path(BUILD).read_bytes(),
                                reason="Python cannot load a sanitized library")


@needs_data
@pytest.mark.parametrize(
    "name, good_share, perfect_share", [("KAGGLE", 0.985, 0.9), ("L3_R1", 1, 1), ("L2_R1", 1, 1)])
def test_hard_on_solved_positions(name, good_share, perfect_share):
    positions, good, perfect = trials.grade(Game(BUILD, trials.CLASSIC), DATA / "solved.txt", name)
    assert good / positions >= good_share
    assert perfect / positions >= perfect_share


@needs_data
def test_hard_gets_the_published_result_on_small_boards():
    boards = [(shape, winner) for shape, winner in trials.published_results(DATA / "counts.txt")
              if shape.rows * shape.cols <= 30]
    assert boards
    for shape, winner in boards:
        game = Game(BUILD, shape)
        for seed in range(4):
            assert trials.keeps_result(game, winner, seed), (shape.cols, shape.rows, seed)


@pytest.mark.parametrize("board", trials.BOARDS)
@pytest.mark.parametrize("level", [NORMAL, HARD])
def test_a_level_beats_the_one_below(board, level):
    won, _ = trials.match(Game(BUILD, trials.BOARDS[board]), level, games=40, budget_ms=2)
    assert won >= 32


@pytest.mark.parametrize("board", trials.BOARDS)
def test_a_beginner_often_beats_easy(board):
    game = Game(BUILD, trials.BOARDS[board])
    assert sum(trials.beginner_wins(game, EASY, seed) for seed in range(100)) >= 20
