"""`hard` meets its targets on solved positions. The budget is counted, so load does not matter."""
import sys

import pytest
from paths import BUILD, DATA, SOURCE, needs_data

sys.path.append(str(SOURCE / "tests" / "bench" / "engine"))
import library  # noqa: E402


@needs_data
@pytest.mark.parametrize(
    "name, good_share, perfect_share", [("KAGGLE", 0.985, 0.9), ("L3_R1", 1, 1), ("L2_R1", 1, 1)])
def test_hard_on_solved_positions(name, good_share, perfect_share):
    if b"__asan_init" in library.library_path(BUILD).read_bytes():
        pytest.skip("Python cannot load a sanitized library")
    game = library.Game(BUILD, library.Shape(4, 6, 7, True))
    positions, good, perfect = library.grade(game, DATA / "solved.txt", name)
    assert good / positions >= good_share
    assert perfect / positions >= perfect_share
