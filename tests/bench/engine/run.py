#!/usr/bin/env python3
"""Measures the opponent's strength and cost, and prints Markdown tables."""
import argparse
import os
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean, median

from library import EASY, HARD, NORMAL, SERVER_BUDGET_MS, Game, Shape, grade

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("CONNECTN_BUILD", SOURCE / "build")).resolve()
DATA = SOURCE.parent / "shared" / "data"

LEVELS = {EASY: "easy", NORMAL: "normal", HARD: "hard"}
CLASSIC = Shape(4, 6, 7, True)
BOARDS = {
    "endless, n=4": Shape(4, 0, 0, True),
    "endless, n=5": Shape(5, 0, 0, True),
    "15x15, n=5": Shape(5, 15, 15, True),
    "7x6, n=4": CLASSIC,
}
PLIES_MAX = 400
SMALL_CELLS_MAX = 36

Rows = Iterator[list[object]]


def solved(_: argparse.Namespace) -> Rows:
    """`hard` on solved 7x6 positions"""
    yield ["Set", "Positions", "Good", "Perfect", "Mean ms", "Longest ms"]
    for name in ["KAGGLE", "L3_R1", "L2_R1", "L2_R2", "L1_R1", "L1_R2", "L1_R3"]:
        game = Game(BUILD, CLASSIC)
        positions, good, perfect = grade(game, DATA / "solved.txt", name)
        yield [name, positions, f"{good / positions:.1%}", f"{perfect / positions:.1%}",
               f"{mean(game.times_ms):.2f}", f"{max(game.times_ms):.1f}"]


def small(_: argparse.Namespace) -> Rows:
    """`hard` against itself from the empty board, n=4"""
    results = ["draw", "first wins", "second wins"]
    yield ["Columns x rows", "Published", "Games of 4 that agree", "Longest ms"]
    for line in (DATA / "counts.txt").read_text().splitlines():
        if not line.startswith("value "):
            continue
        rows, cols, n, published = map(int, line.split()[1:])
        if rows * cols > SMALL_CELLS_MAX:
            continue
        game = Game(BUILD, Shape(n, rows, cols, True))
        agreed = 0
        for seed in range(4):
            game.restart()
            winner = game.play_out([HARD, HARD], seed, PLIES_MAX)
            agreed += published == (0 if winner is None else winner + 1)
        yield [f"{cols}x{rows}", results[published], agreed, f"{max(game.times_ms):.0f}"]


def levels(options: argparse.Namespace) -> Rows:
    """Each level against the one below"""
    yield ["Board", "Match", "Won", "Drawn", "Lost", "Share won"]
    for name, shape in BOARDS.items():
        game = Game(BUILD, shape)
        middle = shape.cols // 2
        for level in (NORMAL, HARD):
            won = drawn = 0
            for index in range(options.games):
                opening, seat = divmod(index, 2)
                chance = random.Random(opening)
                game.restart()
                for _ in range(chance.randint(2, 4)):
                    game.play(middle + chance.randint(-3, 3))
                seating = [level if each == seat else level - 1 for each in range(2)]
                winner = game.play_out(seating, opening, PLIES_MAX, options.budget_ms)
                won += winner == seat
                drawn += winner is None
            yield [name, f"{LEVELS[level]} v {LEVELS[level - 1]}", won, drawn,
                   options.games - won - drawn, f"{won / options.games:.0%}"]


def cost(_: argparse.Namespace) -> Rows:
    """Median CPU ms for one of the first 12 moves"""
    settings = [(EASY, SERVER_BUDGET_MS), (NORMAL, SERVER_BUDGET_MS), (HARD, 0), (HARD, 1),
                (HARD, SERVER_BUDGET_MS)]
    yield ["Board", *(f"{LEVELS[level]}, budget {budget}" for level, budget in settings)]
    games = {name: Game(BUILD, shape) for name, shape in BOARDS.items()}
    games["endless, n=8, no diagonals"] = Game(BUILD, Shape(8, 0, 0, False))
    games["endless, n=12, 100 seats"] = Game(BUILD, Shape(12, 0, 0, True), seats=100)
    games["endless, n=1000"] = Game(BUILD, Shape(1000, 0, 0, True))
    for name, game in games.items():
        row: list[object] = [name]
        for level, budget in settings:
            game.restart()
            game.times_ms.clear()
            game.play_out([level] * game.seats, 1, 12, budget)
            row.append(f"{median(game.times_ms):.3f}")
        yield row


def huge(_: argparse.Namespace) -> Rows:
    """CPU ms for a move of `normal` on a huge board, n=1000"""
    sizes = [10_000, 100_000, 1_000_000]
    chance = random.Random(1)
    layouts: dict[str, Callable[[int], int]] = {
        "in 100 columns": lambda ply: chance.randrange(100),
        "in one row": lambda ply: ply,
        "scattered": lambda ply: chance.randrange(10**12),
    }
    yield ["Pieces", *(f"{size:,}" for size in sizes)]
    for name, column in layouts.items():
        game = Game(BUILD, Shape(1000, 0, 0, True))
        for size in sizes:
            while game.plies < size:
                game.play(column(game.plies))
            game.choose(NORMAL, seed=1)
        yield [name, *(f"{ms:.2f}" for ms in game.times_ms)]


def main() -> None:
    parts = {part.__name__: part for part in (solved, small, levels, cost, huge)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    parser.add_argument("--games", type=int, default=40, help="games in each match of levels")
    parser.add_argument("--budget-ms", type=int, default=SERVER_BUDGET_MS,
                        help="the budget in each match of levels")
    options = parser.parse_args()
    for name in options.only or parts:
        print(f"### {parts[name].__doc__}\n")
        if name in ("solved", "small") and not DATA.is_dir():
            print("Skipped: ../shared/data is absent.\n")
            continue
        for index, row in enumerate(parts[name](options)):
            print("| " + " | ".join(map(str, row)) + " |", flush=True)
            if index == 0:
                print("|" + "---|" * len(row))
        print()


if __name__ == "__main__":
    main()
