#!/usr/bin/env python3
"""The server's other paths at two sizes, and what each does to a quiet room."""
import argparse
import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from rig.processes import BUILD, Failure, Service, run_suite, serve
from rig.tables import number, print_head, print_row, verdict
from rig.targets import connectn_program
from storage import STORAGE
from storms import STORMS, Rounds, Storm
from wire import Wire

QUIET_ROOMS, QUIET_PACE = 10, 20  # Moves a second in each.
QUIET_P99_GOAL_MS = 10

# A storm shares its core with the quiet room's players, so it runs on a thread that yields to them.
BACKGROUND = ThreadPoolExecutor(1, initializer=os.nice, initargs=(15,))


@dataclass
class Outcome:
    operations: int = 0
    wall_s: float = 0
    cpu_s: float = 0
    quiet_p99_ms: float = 0
    quiet_worst_ms: float = 0


@contextlib.contextmanager
def quiet_room(service: Service, outcome: Outcome) -> Iterator[None]:
    command = [str(BUILD / "clients/load/connectn-load"), "--host=127.0.0.1", "--json",
               f"--port={service.port}", f"--rooms={QUIET_ROOMS}", f"--pace={QUIET_PACE}",
               "--warmup=0", "--seconds=600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as load:
        assert load.stderr
        try:
            said = load.stderr.readline()  # That all have joined.
            yield
        finally:
            load.terminate()
        report, errors = load.communicate()
    if load.returncode:
        raise Failure("the quiet room failed: " + (said + errors).splitlines()[-1])
    delays = json.loads(report)["players"]
    outcome.quiet_p99_ms = delays["p99_us"] / 1000
    outcome.quiet_worst_ms = delays["worst_us"] / 1000


def beside_quiet_room(service: Service, work: Callable[[], int]) -> Outcome:
    outcome = Outcome()
    with quiet_room(service, outcome):
        cpu_s, began = service.cpu_s(), time.monotonic()
        outcome.operations = BACKGROUND.submit(work).result()
        outcome.cpu_s, outcome.wall_s = service.cpu_s() - cpu_s, time.monotonic() - began
    return outcome


def repeat_for(rounds: Rounds, seconds: float) -> int:
    end, total = time.monotonic() + seconds, 0
    for operations in rounds:
        total += operations
        if time.monotonic() >= end:
            break
    return total


def quiet_cells(outcome: Outcome) -> list[str]:
    return [number(outcome.quiet_p99_ms), number(outcome.quiet_worst_ms),
            verdict(outcome.quiet_p99_ms < QUIET_P99_GOAL_MS)]


def print_baseline(seconds: float) -> float:
    """Returns the share of a core that the quiet room costs alone."""
    def rest() -> int:
        time.sleep(seconds)
        return 0

    with serve(connectn_program("--no-store")) as service:
        outcome = beside_quiet_room(service, rest)
        resident_mb = service.resident_bytes() / 1e6
    busy = outcome.cpu_s / outcome.wall_s
    print_row(["nothing", "", "", "", "", f"{busy:.0%}", number(resident_mb),
               *quiet_cells(outcome)])
    return busy


def print_storm(name: str, storm: Storm, size: int, seconds: float, baseline_busy: float) -> None:
    with serve(connectn_program("--no-store")) as service, Wire(service.port) as wire:
        rounds = storm.rounds(wire, size)
        next(rounds)
        outcome = beside_quiet_room(service, lambda: repeat_for(rounds, seconds))
        resident_mb = service.resident_bytes() / 1e6
    cpu_s = outcome.cpu_s - baseline_busy * outcome.wall_s
    print_row([name, f"{size:,} {storm.size_unit}", storm.operation,
               number(cpu_s / outcome.operations * 1e6),
               number(outcome.operations / outcome.wall_s), f"{outcome.cpu_s / outcome.wall_s:.0%}",
               number(resident_mb), *quiet_cells(outcome)])


def succeeds(name: str, part: Callable[[], None]) -> bool:
    try:
        part()
    except (Failure, OSError) as failure:
        print_row([name, "FAILED"])
        print(f"{name}: {failure}", file=sys.stderr)
        return False
    return True


def run_storms(names: list[str], seconds: float) -> bool:
    print_head("Flat out with --no-store, beside a quiet room",
               ["Path", "Size", "Operation", "Server CPU each, µs", "A second", "Server busy",
                "Server, MB", "Quiet p99, ms", "Worst", f"Goal: p99 under {QUIET_P99_GOAL_MS} ms"],
               text_columns=3)
    baseline_busy = print_baseline(seconds)
    return all([
        succeeds(name, lambda: print_storm(name, STORMS[name], size, seconds, baseline_busy))
        for name in names for size in STORMS[name].sizes])


def main() -> bool:
    every = [*STORMS, *STORAGE]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--paths", nargs="+", choices=every, default=every, metavar="P",
                        help=", ".join(every))
    parser.add_argument("--seconds", type=float, default=2, help="measured in each run (2)")
    options = parser.parse_args()

    storms = [name for name in options.paths if name in STORMS]
    outcomes = [run_storms(storms, options.seconds)] if storms else []
    outcomes += (succeeds(name, lambda: STORAGE[name](options.seconds))
                 for name in options.paths if name in STORAGE)
    return all(outcomes)


if __name__ == "__main__":
    run_suite(main)
