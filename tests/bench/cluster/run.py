#!/usr/bin/env python3
"""Nodes on one durable Redis, each room's players on different nodes, beside Colyseus."""
import argparse
import contextlib
from collections import defaultdict

from rig.driver import WORKLOADS, Figures, limit, median_run, play
from rig.processes import run_suite, serve
from rig.tables import number, print_head, print_row, verdict
from rig.targets import connectn, on_node, redis


def run_cluster(node_count: int, seconds: float, workload: str) -> Figures:
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(serve(redis(durable=True).program))
        target = connectn("--redis", f"redis://127.0.0.1:{store.port}")
        nodes = [stack.enter_context(serve(target.program, nth=1 + i)) for i in range(node_count)]
        return play(target, WORKLOADS[workload], seconds, nodes, store)


def run_colyseus(seconds: float) -> Figures:
    target = on_node("colyseus")
    with serve(target.program) as service:
        return play(target, WORKLOADS["duel"], seconds, [service])


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", nargs="+", type=int, choices=range(1, 16), default=[1, 2, 4],
                        metavar="N", help="the sizes of cluster (1 2 4)")
    parser.add_argument("--seconds", type=float, default=2, help="measured in each run (2)")
    parser.add_argument("--repeat", type=int, choices=range(1, 100), default=3, metavar="N",
                        help="runs to take the median of (3)")
    options = parser.parse_args()

    peer_runs, runs = [], defaultdict(list)
    for _ in range(options.repeat):
        peer_runs.append(run_colyseus(options.seconds))
        for count in options.nodes:
            for workload in ("duel", "latency"):
                runs[workload, count].append(run_cluster(count, options.seconds, workload))

    peer = median_run(peer_runs, "moves_per_cpu_s")
    print_head("duel: moves a CPU second", ["Servers", "Nodes alone", "Redis alone", "Together",
                                            "Of Colyseus", "Goal: 1x", "Moves a second", "Limit"])
    print_row(["Colyseus", "", "", number(peer["moves_per_cpu_s"]), "", "",
               number(peer["moves_per_s"]), limit(peer)])
    for count in options.nodes:
        duel = median_run(runs["duel", count], "moves_per_cpu_s")
        ratio = duel["moves_per_cpu_s"] / peer["moves_per_cpu_s"]
        print_row([f"{count} node{'s' * (count > 1)}",
                   *(number(duel[f"moves_per_{whose}cpu_s"]) for whose in ("node_", "store_", "")),
                   f"{number(ratio)}x", verdict(ratio >= 1), number(duel["moves_per_s"]),
                   limit(duel)])

    print_head("latency: from a player on one node to the opponent on another",
               ["Nodes", "p50, µs", "p99, µs", "Limit"])
    for count in options.nodes:
        latency = median_run(runs["latency", count], "players_p50_us")
        print_row([f"{count}{' (both on it)' * (count == 1)}", number(latency["players_p50_us"]),
                   number(latency["players_p99_us"]), limit(latency)])
    return True


if __name__ == "__main__":
    run_suite(main)
