#!/usr/bin/env python3
"""connectn-arena between instant bots on a 100 ms move clock: games a second, and losses on time.

Each game starts two bots, so the floor is the CPU time of starting two that print their version.
"""
import argparse
import json
import os
import resource
import shlex
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from rig.processes import BUILD, SOURCE, call
from rig.tables import print_head, print_row

HERE = Path(__file__).resolve().parent
BOTS = {
    "connectn-bot": [f"{BUILD}/clients/bot/connectn-bot", "--level", "easy", "--think-ms", "0"],
    "Kaggle agent": [sys.executable, "-m", "connectn", f"{HERE}/agent.py"],
}
HEADINGS = ["Bots", "Games", "At a time", "Games a second", "Moves a game", "CPU a game",
            "CPU of two bare starts", "Lost on time", "Other forfeits", "Begun again"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # Of the command and all that it started.


def cost_of(command: list[str], given: str = "") -> Cost:
    def now() -> Cost:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Cost(time.monotonic(), usage.ru_utime + usage.ru_stime)

    before = now()
    call(*command, input=given, timeout=3600)
    after = now()
    return Cost(after.seconds - before.seconds, after.cpu_seconds - before.cpu_seconds)


def floor_cpu_seconds(bot: list[str], games: int, concurrency: int) -> float:
    starts = cost_of(["xargs", "-n1", f"-P{concurrency}", *bot], "--version\n" * 2 * games)
    return starts.cpu_seconds / games


def measure(name: str, games: int, concurrency: int) -> int:
    """Prints a row, and returns how many games were forfeited."""
    floor = floor_cpu_seconds(BOTS[name], max(games // 10, 1), concurrency)
    command = shlex.join(BOTS[name])
    with tempfile.NamedTemporaryFile() as file:
        cost = cost_of([f"{BUILD}/clients/arena/connectn-arena", f"--bot=a={command}",
                        f"--bot=b={command}", f"--games={games}", f"--concurrency={concurrency}",
                        '--rules={"clock":{"per_move":0.1}}', f"--json={file.name}"])
        results = json.load(file)

    played = results["games"]
    reasons = [game["reason"] for game in played]
    forfeits = sum(reason not in ("win", "full") for reason in reasons)
    moves = sum(len(game["moves"]) - game["opening_moves"] for game in played)
    late = reasons.count("time")
    print_row([name, f"{len(played):,}", str(concurrency), f"{games / cost.seconds:.0f}",
               f"{moves / games:.0f}", f"{1000 * cost.cpu_seconds / games:.1f} ms",
               f"{1000 * floor:.1f} ms", str(late), str(forfeits - late), str(results["replays"])])
    return forfeits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000, help="in the long run")
    games = parser.parse_args().games
    cores = len(os.sched_getaffinity(0))
    runs = [("connectn-bot", games, cores), ("Kaggle agent", max(games // 100, 1), cores)]

    print_head("Instant bots in the arena", HEADINGS)
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(PYTHONPATH=f"{SOURCE}/clients/python", PYTHONPYCACHEPREFIX=cache,
                          PYTHONDONTWRITEBYTECODE="")
        cost_of([*BOTS["Kaggle agent"], "--version"])  # Compiles it, as installing does.
        if sum(measure(*run) for run in runs):
            raise SystemExit("Instant bots forfeited games.")


if __name__ == "__main__":
    main()
