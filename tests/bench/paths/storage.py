"""The durable store on a slow disk and at start-up, and memory once rooms have closed."""
import dataclasses
import time
from collections.abc import Callable
from pathlib import Path

from games import COLUMNS, NEVER_WON, Matches, fill_open_room
from rig.driver import Workload, play
from rig.processes import BUILD, Failure, Service, scratch_folder, serve
from rig.tables import number, print_head, print_row, verdict
from rig.targets import connectn, connectn_program
from wire import Wire, ask, line


def slow_commits(seconds: float) -> None:
    print_head("Every sync 10 ms slower", ["Rooms", "Moves a second", "Server CPU a move, µs",
                                           "p50, ms", "p99, ms"])
    target = connectn()
    shim = {"LD_PRELOAD": str(BUILD / "tests/bench/paths/slow_sync.so")}
    for rooms in (1, 100, 1000):
        with serve(dataclasses.replace(target.program, environment=shim)) as service:
            figures = play(target, Workload(rooms), seconds, [service])
        print_row([f"{rooms:,}", number(figures["moves_per_s"]),
                   number(1e6 / figures["moves_per_cpu_s"]), number(figures["players_p50_ms"]),
                   number(figures["players_p99_ms"])])


def settle(service: Service) -> None:
    """Waits for the server to finish what it does in the background."""
    spent = -1.0
    while (now := service.cpu_s()) - spent > 0.005:
        spent = now
        time.sleep(0.5)


def one_room(wire: Wire, moves: int) -> int:
    fill_open_room(wire, "m0", moves)
    return moves


def thousand_rooms(wire: Wire, moves: int) -> int:
    matches = Matches(wire, 1000, NEVER_WON)
    matches.open()
    for _ in range(moves // 1000):
        matches.move_on()
    return matches.ply


def fill_archive(folder: Path, moves: int) -> None:
    """With games of 1,000 moves. An opening is the quickest way to play them."""
    with serve(connectn_program(), folder) as service, Wire(service.port) as wire:
        opening = [ply % COLUMNS for ply in range(1000)]
        matches = Matches(wire, 100, {**NEVER_WON, "opening": opening})
        for _ in range(moves // (100 * 1000)):
            matches.open()
            matches.close()
        settle(service)


def restart_s(folder: Path, ply: int) -> float:
    """Until it listens, and room m0 has shown that it has all its moves."""
    with serve(connectn_program(), folder) as service, Wire(service.port) as wire:
        began = time.monotonic()
        answer = ask(*wire.connect(1), [line("join", room="m0", spectate=True, since=ply)])
        if not any(b'"synced"' in each and b'"ply":%d,' % ply in each for each in answer.split()):
            raise Failure(f"the room came back without its {ply} moves")
        return service.start_s + time.monotonic() - began


def print_restart(fill: Callable[[Wire, int], int], live: int, archived: int = 0) -> None:
    with scratch_folder() as folder:
        if archived:
            fill_archive(folder, archived)
        with serve(connectn_program(), folder) as service:
            wire = Wire(service.port)  # Kept open past the kill, so that the games are in play.
            ply = fill(wire, live)
        wire.close_all()
        _, median_s, _ = sorted(restart_s(folder, ply) for _ in range(3))
        disk_mb = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    print_row([f"{live:,} in {'one room' if fill is one_room else '1,000 rooms'}", f"{archived:,}",
               number(disk_mb), number(median_s * 1000), verdict(median_s < 1)])


def restart(_: float) -> None:
    print_head("Start-up after kill -9", ["Live moves", "Archived moves", "Disk, MB", "Start, ms",
                                          "Goal: under 1 s"])
    for fill in (one_room, thousand_rooms):
        for live in (100_000, 1_000_000):
            print_restart(fill, live)
    print_restart(thousand_rooms, 1_000_000, archived=10_000_000)


def memory(_: float) -> None:
    print_head("Resident memory as 100,000 rooms open and close",
               ["Store", "Rooms at once", "Before, MB", "With them open, MB", "After, MB"])
    for store, flags in (("durable", []), ("`--no-store`", ["--no-store"])):
        for at_once in (1000, 100_000):
            with serve(connectn_program(*flags)) as service, Wire(service.port) as wire:
                matches = Matches(wire, at_once, {}, share=1000)
                before = service.resident_bytes()
                for _ in range(100_000 // at_once):
                    matches.open()
                    matches.move_on()
                    when_open = service.resident_bytes()
                    matches.close()
                settle(service)
                sizes = before, when_open, service.resident_bytes()
            print_row([store, f"{at_once:,}", *(number(size / 1e6) for size in sizes)])


# Each prints a table of its own, and is given the seconds for a timed run.
STORAGE = {part.__name__: part for part in (slow_commits, restart, memory)}
