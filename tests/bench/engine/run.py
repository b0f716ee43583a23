#!/usr/bin/env python3
"""Measures the opponent's strength and cost, and prints Markdown tables."""
import argparse
import os
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean, median

from library import EASY, HARD, NORMAL, SERVER_BUDGET_MS, Game, Shape
from trials import BOARDS, CLASSIC, beginner_wins, grade, keeps_result, match, published_results

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("CONNECTN_BUILD", SOURCE / "build")).resolve()
DATA = SOURCE.parent / "shared" / "data"

LEVELS = {EASY: "easy", NORMAL: "normal", HARD: "hard"}
SMALL_CELLS_MAX = 32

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
    """`hard` from the empty board, n=4"""
    results = {None: "draw", 0: "first wins", 1: "second wins"}
    yield ["Columns x rows", "Published", "Games", "Result kept", "Longest ms"]
    for shape, winner in published_results(DATA / "counts.txt"):
        if shape.rows * shape.cols > SMALL_CELLS_MAX:
            continue
        game = Game(BUILD, shape)
        games = 2 * shape.cols
        kept = sum(keeps_result(game, winner, seed) for seed in range(games))
        yield [f"{shape.cols}x{shape.rows}", results[winner], games, kept,
               f"{max(game.times_ms):.0f}"]


def levels(options: argparse.Namespace) -> Rows:
    """Each level against the one below"""
    yield ["Board", "Match", "Won", "Drawn", "Lost", "Share won"]
    for name, shape in BOARDS.items():
        game = Game(BUILD, shape)
        for level in (NORMAL, HARD):
            won, drawn = match(game, level, options.games, options.budget_ms)
            yield [name, f"{LEVELS[level]} v {LEVELS[level - 1]}", won, drawn,
                   options.games - won - drawn, f"{won / options.games:.0%}"]


def beginner(_: argparse.Namespace) -> Rows:
    """The share of 300 games that a model of a beginner wins"""
    yield ["Board", "Against easy", "Against normal"]
    for name, shape in BOARDS.items():
        game = Game(BUILD, shape)
        shares = [mean(beginner_wins(game, level, seed) for seed in range(300))
                  for level in (EASY, NORMAL)]
        yield [name, *(f"{share:.0%}" for share in shares)]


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
    parts = {part.__name__: part for part in (solved, small, levels, beginner, cost, huge)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run just this part")
    parser.add_argument("--games", type=int, default=20, help="games in each match of levels")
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
