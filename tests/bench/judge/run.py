#!/usr/bin/env python3
"""connectn-judge beside plain C++ solutions: CPU time, and memory a piece."""
import argparse
import filecmp
import os
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isqrt
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("CONNECTN_BUILD", HERE.parents[2] / "build"))
JUDGE = BUILD / "clients/judge/connectn-judge"
WEIGH = BUILD / "tests/bench/judge/weigh"

MILLION = 1_000_000
RUNS = 15  # To take the median of. Larger inputs are timed once.

Moves = Iterator[tuple[int, int]]


def dense(count: int, rng: random.Random) -> Moves:
    return ((rng.randrange(1000), 1 + i % 2) for i in range(count))


def sparse(count: int, rng: random.Random) -> Moves:
    return ((rng.randint(-10**9, 10**9), 1 + i % 2) for i in range(count))


def long_runs(count: int, _: random.Random) -> Moves:
    """The players take turns to fill a row of 1,000 from the left."""
    return ((i % 1000, 1 + i // 1000 % 2) for i in range(count))


def grid(count: int, rng: random.Random) -> Moves:
    side = isqrt(count)
    cols = list(range(side)) * side
    rng.shuffle(cols)
    return ((col, 1 + i % 2) for i, col in enumerate(cols))


def tower(count: int, rng: random.Random) -> Moves:
    return ((0, rng.randint(1, 2)) for _ in range(count))


def strided(count: int, _: random.Random) -> Moves:
    return ((i << 32, 1 + i % 2) for i in range(count))


def crowd(count: int, rng: random.Random) -> Moves:
    return ((rng.randint(-50_000, 50_000), rng.randint(1, 10**9)) for _ in range(count))


@dataclass
class Case:
    name: str
    moves: Callable[[int, random.Random], Moves]
    count: int = MILLION
    n: int = 4

    @property
    def side(self) -> int:
        """Rows and columns, or 0 on an unbounded board."""
        return isqrt(self.count) if self.moves is grid else 0


CASES = [
    Case("dense: 1,000 columns, n=4", dense),
    Case("sparse: columns in ±10^9", sparse),
    Case("long runs: n=1000", long_runs, n=1000),
    Case("full 1000x1000 grid, diagonals", grid),
    Case("one column", tower),
    Case("columns 2^32 apart", strided),
    Case("100,001 columns, players to 10^9", crowd),
    Case("dense, small", dense, 10_000),
    Case("dense, large", dense, 10_000_000),
    Case("sparse, large", sparse, 10_000_000),
    Case("full 2000x2000 grid, diagonals", grid, 4_000_000),
]


def cpu_seconds(command: Path, source: Path) -> float:
    with source.open() as stdin:
        with subprocess.Popen([command], stdin=stdin, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed on {source}")
    return usage.ru_utime + usage.ru_stime


def peak_megabytes(command: Path, source: Path, sink: Path) -> float:
    """By GNU time, since the peak of a child of Python starts at Python's own."""
    with source.open() as stdin, sink.open("w") as stdout:
        report = subprocess.run(["time", "-f", "%M", command], stdin=stdin, stdout=stdout,
                                stderr=subprocess.PIPE, check=True).stderr
    return int(report) * 1024 / 1e6


def bytes_a_piece(case: Case, source: Path) -> float:
    shape = [case.n, case.side, case.side, int(case.side > 0)]
    with source.open("rb", buffering=0) as stdin:
        stdin.readline()
        held = subprocess.check_output([WEIGH, *map(str, shape)], stdin=stdin)
    return int(held) / case.count


def measure(case: Case, folder: Path) -> str:
    source, ours, theirs = folder / "moves", folder / "ours", folder / "theirs"
    with source.open("w") as file:
        print(*[case.side] * 2 if case.side else [], case.n, case.count, file=file)
        moves = case.moves(case.count, random.Random(1))
        file.writelines(f"{col} {player}\n" for col, player in moves)

    baseline = folder / ("intervals" if case.side else "scan")
    judge_peak = peak_megabytes(JUDGE, source, ours)
    peer_peak = peak_megabytes(baseline, source, theirs)
    if not filecmp.cmp(ours, theirs, shallow=False):
        raise SystemExit(f"{case.name}: the judge and the baseline disagree")
    pairs = [(cpu_seconds(JUDGE, source), cpu_seconds(baseline, source))
             for _ in range(RUNS if case.count <= MILLION else 1)]
    judge, peer = map(statistics.median, zip(*pairs))
    return (f"| {case.name} | {case.count:,} | {judge * 1000:,.1f} | {peer * 1000:,.1f} "
            f"| {peer / judge:.1f}x | {bytes_a_piece(case, source):.1f} "
            f"| {judge_peak:.0f} | {peer_peak:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help="inputs whose name has this")
    options = parser.parse_args()

    print("| Input | Moves | Judge, CPU ms | C++, CPU ms | Faster by | Board, bytes a piece "
          "| Judge, peak MB | C++, peak MB |\n|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for baseline in ("scan", "intervals"):
            subprocess.run(["g++", "-std=c++23", "-O2", HERE / f"{baseline}.cpp",
                            "-o", folder / baseline], check=True)
        for case in CASES:
            if options.only in case.name:
                print(measure(case, folder), flush=True)


if __name__ == "__main__":
    main()
