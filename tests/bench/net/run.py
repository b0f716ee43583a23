#!/usr/bin/env python3
"""connectn-server beside a bare relay, Redis, NATS, Colyseus and boardgame.io."""
import argparse
import sys
from dataclasses import dataclass

from rig.driver import WORKLOADS, Figures, limit, median_run, play, weigh
from rig.processes import Failure, run_suite, serve
from rig.tables import number, print_head, print_row, verdict
from rig.targets import TARGETS, Target

RATES = {"moves_per_cpu_s": "Moves a CPU second", "moves_per_s": "Moves a second"}
COLUMNS = {  # The first of each ranks repeated runs, and is the one that the goals compare.
    "duel": RATES,
    "latency": {"players_p50_us": "p50, µs", "players_p99_us": "p99, µs"},
    "crowd": {
        "deliveries_per_cpu_s": "Deliveries a CPU second",
        "deliveries_per_s": "Deliveries a second",
        "spectators_p50_ms": "Spectators' p50, ms",
        "spectators_p99_ms": "p99",
        "spectators_worst_ms": "Worst",
    },
    "firehose": RATES,
    "idle": {"bytes_per_connection": "Bytes a connection", "empty_mb": "MB when empty"},
}
PEERS = ("redis", "redis-durable", "nats", "colyseus", "boardgameio")
LESS_IS_BETTER = ("latency", "idle")


@dataclass(frozen=True)
class Goal:
    """Our figure over the best of the rivals' must reach the ratio, or stay within it."""
    workload: str
    ours: str
    rivals: tuple[str, ...]
    ratio: float


GOALS = [
    Goal("duel", "connectn", ("floor",), 1.3),
    Goal("duel", "connectn", ("colyseus",), 3),
    Goal("duel", "connectn", ("boardgameio",), 8),
    Goal("duel", "connectn-durable", ("redis-durable",), 1.5),
    Goal("duel", "connectn-durable", ("colyseus",), 2),
    Goal("duel", "connectn-ws", ("colyseus",), 2),
    Goal("duel", "connectn-ws-durable", ("colyseus",), 2),
    Goal("latency", "connectn", ("floor",), 1.15),
    Goal("latency", "connectn-durable", ("redis-durable",), 1.2),
    Goal("crowd", "connectn", ("floor", *PEERS), 20),
    Goal("crowd", "connectn-durable", ("redis-durable",), 10),
    Goal("firehose", "connectn", ("nats",), 1),
    Goal("firehose", "connectn", ("colyseus",), 30),
    Goal("firehose", "connectn-durable", ("redis-durable",), 2),
    Goal("idle", "connectn", PEERS, 0.2),
    Goal("idle", "connectn-durable", PEERS, 0.2),
]

Results = dict[str, Figures | None]  # By target; None where a run failed.


def main_figure(workload: str) -> str:
    return next(iter(COLUMNS[workload]))


def run_once(target: Target, workload: str, seconds: float) -> Figures:
    with serve(target.program) as service:
        if workload == "idle":
            return weigh(target, WORKLOADS[workload], service)
        return play(target, WORKLOADS[workload], seconds, [service])


def measure(workload: str, targets: dict[str, Target], seconds: float, repeat: int) -> Results:
    runs: dict[str, list[Figures]] = {
        name: [] for name, target in targets.items()
        if workload == "duel" or target.dialect != "connectn-ws"}
    for _ in range(repeat):  # Interleaved, so that drift touches every target alike.
        for name in runs:
            try:
                runs[name].append(run_once(targets[name], workload, seconds))
            except Failure as failure:
                print(f"{name}, {workload}: {failure}", file=sys.stderr)
    return {name: median_run(done, main_figure(workload)) if len(done) == repeat else None
            for name, done in runs.items()}


def print_results(workload: str, results: Results, is_repeated: bool) -> None:
    first, *others = COLUMNS[workload].items()
    shares = [] if workload == "idle" else ["Server busy", "Driver busy", "Limit"]
    print_head(workload, ["Target", first[1], *["Range"] * is_repeated,
                          *(heading for _, heading in others), *shares])
    for name, figures in results.items():
        if not figures:
            print_row([name, "FAILED"])
            continue
        cells = [name, number(figures[first[0]])]
        if is_repeated:
            cells.append(f"{number(figures['least'])} to {number(figures['most'])}")
        cells += (number(figures[key]) for key, _ in others)
        if shares:
            cells += f"{figures['server_busy']:.0%}", f"{figures['driver_busy']:.0%}"
            cells.append(limit(figures))
        print_row(cells)


def print_goals(results: dict[str, Results]) -> None:
    print_head("Goals", ["Workload", "Target", "Against", "Goal", "Measured", ""], text_columns=3)
    for goal in GOALS:
        scores = {name: figures[main_figure(goal.workload)]
                  for name, figures in results.get(goal.workload, {}).items() if figures}
        if not scores.keys() >= {goal.ours, *goal.rivals}:
            continue
        is_cost = goal.workload in LESS_IS_BETTER
        rival = (min if is_cost else max)(goal.rivals, key=scores.__getitem__)
        ratio = scores[goal.ours] / scores[rival]
        print_row([goal.workload, goal.ours, rival + " (the best)" * (len(goal.rivals) > 1),
                   f"{'at most' if is_cost else 'at least'} {goal.ratio}x", f"{number(ratio)}x",
                   verdict(ratio <= goal.ratio if is_cost else ratio >= goal.ratio)])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", nargs="+", choices=TARGETS, default=TARGETS, metavar="T",
                        help=", ".join(TARGETS))
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS,
                        metavar="W", help=", ".join(WORKLOADS))
    parser.add_argument("--seconds", type=float, default=2, help="measured in each run (2)")
    parser.add_argument("--repeat", type=int, choices=range(1, 100), default=3, metavar="N",
                        help="runs to take the median of (3)")
    options = parser.parse_args()

    targets = {name: TARGETS[name]() for name in options.targets}
    print("; ".join(dict.fromkeys(target.version for target in targets.values())) + ".")
    results = {}
    for workload in options.workloads:
        results[workload] = measure(workload, targets, options.seconds, options.repeat)
        print_results(workload, results[workload], options.repeat > 1)
    print_goals(results)
    return all(all(by_target.values()) for by_target in results.values())


if __name__ == "__main__":
    run_suite(main)
