#!/usr/bin/env python3
"""The CPU time that each client spends on a move and on starting, beside a bare socket loop."""
import argparse
import itertools
import json
import os
import socket
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from rig.processes import BUILD, SOURCE, Failure, run_suite, scratch_folder, serve
from rig.tables import print_head, print_row
from rig.targets import connectn_program

HERE = Path(__file__).resolve().parent


class Case(NamedTuple):
    name: str
    rules: dict[str, Any]
    games: int
    moves: int  # In each game.
    repeats: int = 3


class Client(NamedTuple):
    name: str
    command: list[str | Path]  # The number of games is added to it.
    floor: str  # The client that it is compared with.
    needs_rows: bool = False


START = Case("Start to exit", {"n": 1, "rows": 6, "cols": 7}, 1, 1, repeats=15)
ROOMS = (f"room{number}" for number in itertools.count())
CLIENTS = [
    Client("Bare C", [BUILD / "tests/bench/clients/bare"], "Bare C"),
    Client("C library", [BUILD / "tests/bench/clients/library"], "Bare C"),
    Client("Bare Python", [sys.executable, HERE / "bare.py"], "Bare Python"),
    Client("Python package", [sys.executable, HERE / "package.py"], "Bare Python"),
    Client("Kaggle runner", [sys.executable, "-m", "connectn", HERE / "agent.py", "--games"],
           "Bare Python", needs_rows=True),
]


def cases_of(moves: int) -> list[Case]:
    """No run is ever long enough, so each game has a known number of moves."""
    endless = {"n": 1_000_000, "max_moves": moves}
    return [Case("A move, 6 by 7", {"n": 7, "rows": 6, "cols": 7}, max(moves // 42, 1), 42),
            Case(f"A move, one game of {moves:,}", endless, 1, moves)]


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise Failure(f"{process.args!r} exited with {process.returncode}")
    return usage.ru_utime + usage.ru_stime


def self_play(client: Client, case: Case, port: int, cache: Path) -> float:
    """The CPU seconds of both copies of the client together."""
    room = next(ROOMS)
    environment = {"CONNECTN_HOST": "127.0.0.1", "CONNECTN_PORT": str(port), "CONNECTN_ROOM": room,
                   "PYTHONPATH": str(SOURCE / "clients/python"), "PYTHONPYCACHEPREFIX": str(cache)}
    with socket.create_connection(("127.0.0.1", port)) as host, host.makefile() as lines:
        join = {"type": "join", "room": room, "rules": case.rules, "spectate": True}
        host.sendall(json.dumps(join).encode() + b"\n")
        next(line for line in lines if '"synced"' in line)
        bots = [subprocess.Popen([*client.command, str(case.games)], env=environment,
                                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
                for _ in range(2)]
        moves = 0
        for line in itertools.takewhile(lambda line: '"left"' not in line, lines):
            moves += '"type":"move"' in line
    if moves != case.games * case.moves:
        raise Failure(f"{client.name} played {moves} moves")
    return sum(map(cpu_seconds, bots))


def measure(client: Client, cases: list[Case], port: int, cache: Path) -> dict[str, float]:
    """Milliseconds for a process, and microseconds for each of its own moves."""
    def median(case: Case) -> float:
        return statistics.median(self_play(client, case, port, cache) for _ in range(case.repeats))

    start = median(START)
    figures = {START.name: start / 2 * 1e3}
    for case in cases:
        if "rows" in case.rules or not client.needs_rows:
            figures[case.name] = (median(case) - start) / (case.games * case.moves) * 1e6
    return figures


def print_table(cases: list[Case], figures: dict[str, dict[str, float]]) -> None:
    columns = [START, *cases]
    print_head("CPU time of each client", ["Client", *(case.name for case in columns)])
    for client in CLIENTS:
        cells = []
        for case in columns:
            figure = figures[client.name].get(case.name)
            cell = "" if figure is None else f"{figure:.1f} {'ms' if case is START else 'µs'}"
            if figure is not None and client.floor != client.name:
                cell += f" ({figure / figures[client.floor][case.name]:.1f}x)"
            cells.append(cell)
        print_row([client.name, *cells])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=20_000, help="in each run")
    cases = cases_of(parser.parse_args().moves)
    with scratch_folder() as folder, serve(connectn_program("--no-store")) as server:
        figures = {each.name: measure(each, cases, server.port, folder) for each in CLIENTS}
    print_table(cases, figures)
    return True


if __name__ == "__main__":
    run_suite(main)
