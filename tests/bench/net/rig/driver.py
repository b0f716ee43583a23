"""The workloads, and the load driver that plays them."""
import json
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .processes import BUILD, LOAD_CORE, SERVER_CORES, Service, call
from .targets import Target

Figures = dict[str, float]
SETTLE_S = 1  # Of quiet, before memory is read.


@dataclass(frozen=True)
class Workload:
    rooms: int
    spectators: int = 0
    burst: int = 1


WORKLOADS = {
    "duel": Workload(1000),
    "latency": Workload(1),
    "crowd": Workload(1, spectators=1000),
    "firehose": Workload(50, burst=256),
    "idle": Workload(5000),
}


def drive(target: Target, workload: Workload, nodes: Sequence[Service], *flags: object) -> Any:
    """It spins, since waking a sleeping driver would be charged to the server's writes."""
    return json.loads(call(
        BUILD / "tests/bench/net/driver", "--spin", "--host=127.0.0.1",
        *(f"--port={node.port}" for node in nodes), *(f"--pid={node.pid}" for node in nodes),
        f"--dialect={target.dialect}", f"--warmup={target.warmup_s}", f"--rooms={workload.rooms}",
        f"--spectators={workload.spectators}", f"--burst={workload.burst}", *flags, timeout=900))


def weigh(target: Target, workload: Workload, service: Service) -> Figures:
    time.sleep(0.2)  # For start-up's allocations to end.
    report = drive(target, workload, [service], "--idle", f"--seconds={SETTLE_S}")
    return {"bytes_per_connection": report["bytes_per_connection"],
            "empty_mb": report["empty_bytes"] / 1e6}


def other_work_s(services: Sequence[Service]) -> float:
    """A running total of the time that our cores gave to anything but the servers and driver."""
    ours = {f"cpu{core}" for core in (LOAD_CORE, *SERVER_CORES[:len(services)])}
    rows = (line.split() for line in Path("/proc/stat").read_text().splitlines())
    busy_columns = (1, 2, 3, 6, 7, 8)  # All but idle and iowait.
    ticks = sum(int(row[column]) for row in rows if row[0] in ours for column in busy_columns)
    spent = os.times()
    return (ticks / os.sysconf("SC_CLK_TCK") - spent.children_user - spent.children_system
            - sum(service.cpu_s() for service in services))


def play(target: Target, workload: Workload, seconds: float, nodes: Sequence[Service],
         store: Service | None = None) -> Figures:
    """Spreads each room's members over the nodes. CPU time counts the store's too."""
    stores = [store] if store else []
    other_s, began = other_work_s([*nodes, *stores]), time.monotonic()
    report = drive(target, workload, nodes, f"--seconds={seconds}",
                   *(f"--pid={each.pid}" for each in stores))
    other_s = other_work_s([*nodes, *stores]) - other_s

    busy = [cpu_s / report["seconds"] for cpu_s in report["cpu_s"]]
    figures = {"server_busy": sum(busy), "driver_busy": report["busy"],
               "other_busy": other_s / (time.monotonic() - began)}
    for unit in ("moves", "deliveries"):
        figures[f"{unit}_per_s"] = report[f"{unit}_per_s"]
        figures[f"{unit}_per_cpu_s"] = report[f"{unit}_per_s"] / sum(busy)
    if store:
        figures["moves_per_node_cpu_s"] = report["moves_per_s"] / sum(busy[:-1])
        figures["moves_per_store_cpu_s"] = report["moves_per_s"] / busy[-1]
    for who in ("players", "spectators"):
        for rank, delay_us in report.get(who, {}).items():
            figures[f"{who}_{rank}"] = delay_us
            figures[f"{who}_{rank.removesuffix('_us')}_ms"] = delay_us / 1000
    return figures


def limit(figures: Figures) -> str:
    """Which side held the rate down, unless other work spoilt the run."""
    if figures["other_busy"] > 0.15:
        return "DISTURBED"
    saturated = [side for side in ("server", "driver") if figures[f"{side}_busy"] >= 0.9]
    return " and ".join(saturated) or "waiting"


def median_run(runs: Sequence[Figures], key: str) -> Figures:
    """The run with the median of that figure, and the range of it over all."""
    ranked = sorted(runs, key=lambda run: run[key])
    return ranked[len(ranked) // 2] | {"least": ranked[0][key], "most": ranked[-1][key]}
