"""libconnectn: installed and used as its manual shows, and held to published counts."""
import os
import re
import subprocess

import pytest

from installation import compiler, install
from paths import BUILD, DATA, SOURCE, needs_data

POSITIONS_MAX = 2_000_000  # What takes about a second.


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True,
                          **options).stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    install(root)
    return root


@pytest.mark.parametrize("language, standard",
                         [("c", "c23"), ("c++", "c++23"), ("c", "c11"), ("c++", "c++11")])
def test_the_manuals_example_builds_with_pkg_config(tmp_path, language, standard):
    manual = (SOURCE / "docs" / "library.md").read_text()
    code, printed = re.search(r"```c\n(.*?)```.*?```text\n(.*?)```", manual, re.S).groups()
    env = {**os.environ, **install(tmp_path / "root")}
    flags = output("pkg-config", "--cflags", "--libs", "connectn", env=env).split()
    if language == "c++":
        flags.append("-lstdc++")  # Which the C driver leaves out.

    example = tmp_path / "example"
    output(*compiler(), "-x", language, f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic",
           "-Werror", "-", "-o", example, *flags, input=code)
    assert output(example, env=env) == printed


def test_the_library_exports_only_what_its_headers_declare(installed):
    headers = "".join(header.read_text() for header in installed.rglob("connectn*.h"))
    symbols = output("nm", "-D", "--defined-only", next(installed.rglob("libconnectn.so")))
    functions = re.findall(r" T ([a-z]\w+)", symbols)
    assert "cn_board_insert" in functions
    assert [name for name in functions if f"{name}(" not in headers] == []


def test_the_installed_judge_runs(installed):
    assert output(next(installed.rglob("connectn-judge")), input="1 1\n0 1\n") == "true\n"


def published(kind):
    lines = (line.split() for line in (DATA / "counts.txt").read_text().splitlines())
    return [[int(word) for word in words[1:]] for words in lines if words[:1] == [kind]]


def enumerate_games(rows, cols, n, plies):
    """[positions, won] for each ply, and the number of finished games."""
    text = output(BUILD / "tests/bench/judge/enumerate", *map(str, (rows, cols, n, plies)))
    *counts, games = text.splitlines()
    return [[int(word) for word in line.split()] for line in counts], int(games)


@needs_data
def test_positions_by_ply_match_published_counts():
    expected = [row[4:] for row in published("ply") if row[:3] == [6, 7, 4] and row[3] <= 10]
    assert enumerate_games(6, 7, 4, 10)[0] == expected


@needs_data
def test_whole_boards_match_published_counts():
    totals = {tuple(row[:3]): row[3] for row in published("total") if row[3] <= POSITIONS_MAX}
    games = {tuple(row[:3]): row[3] for row in published("games") if row[3] < 2**64}
    assert totals.keys() & games.keys()
    for (rows, cols, n), total in totals.items():
        counts, finished = enumerate_games(rows, cols, n, rows * cols)
        assert sum(positions for positions, _ in counts) == total, (rows, cols)
        if (rows, cols, n) in games:
            assert finished == games[rows, cols, n], (rows, cols)
