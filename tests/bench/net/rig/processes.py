"""Starting servers on loopback, each pinned to a core, and reading what they spend."""
import contextlib
import ctypes
import os
import re
import resource
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[4]
BUILD = Path(os.environ.get("CONNECTN_BUILD", SOURCE / "build")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "connectn-bench"

# The load has the last core, and the servers take the others in turn.
*SERVER_CORES, LOAD_CORE = sorted(os.sched_getaffinity(0))
FILES_MAX = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
START_LIMIT_S = 60
LOOPBACK = ("0100007F", "0" * 24 + "01000000")  # As /proc/net spells the two addresses.


class Failure(Exception):
    """A run that gave no figure."""


def call(*command: object, timeout: float = 300, **options: Any) -> str:
    """Runs a program to its end, and returns its output."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, timeout=timeout, **options)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(error) from None
    if done.returncode:
        raise Failure(f"{Path(words[0]).name} exited with {done.returncode}: "
                      + done.stderr.strip()[-600:])
    return str(done.stdout.strip())


def pin(core: int) -> Callable[[], None]:
    return lambda: os.sched_setaffinity(0, {core})


@dataclass(frozen=True)
class Program:
    """How to start a server. The word PORT in its command stands for a free port."""
    command: Sequence[object]
    banner: str  # What it prints once it serves.
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Service:
    """A running server."""
    pid: int
    port: int
    start_s: float

    def cpu_s(self) -> float:
        """User and system time, of all its threads."""
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(clock)):
            raise Failure("the server is gone")
        return time.clock_gettime(clock.value)

    def resident_bytes(self) -> int:
        rollup = Path(f"/proc/{self.pid}/smaps_rollup").read_text()
        return int(re.findall(r"^Rss:\s+(\d+)", rollup, re.MULTILINE)[0]) * 1024

    def bound_addresses(self) -> set[str]:
        files = set()
        for fd in Path(f"/proc/{self.pid}/fd").iterdir():
            with contextlib.suppress(OSError):
                files.add(os.readlink(fd))
        rows = (line.split() for table in Path("/proc/net").glob("tcp*")
                for line in table.read_text().splitlines()[1:])
        return {row[1].split(":")[0] for row in rows
                if row[3] == "0A" and f"socket:[{row[9]}]" in files}


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Under the cache, since the temporary folder may be in memory and a sync must be real."""
    with tempfile.TemporaryDirectory(dir=CACHE) as name:
        yield Path(name)


@contextlib.contextmanager
def serve(program: Program, folder: Path | None = None, nth: int = 0) -> Iterator[Service]:
    """Runs it in `folder` or a fresh one, on the nth core for servers. It ends by SIGKILL."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with scratch_folder() as scratch, (scratch / "log").open("w") as log:
        began = time.monotonic()
        process = subprocess.Popen(
            [str(port if word == "PORT" else word) for word in program.command],
            cwd=folder or scratch, env={"PATH": os.environ["PATH"], **program.environment},
            stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            preexec_fn=pin(SERVER_CORES[nth % len(SERVER_CORES)]))
        try:
            while program.banner not in (output := (scratch / "log").read_text()):
                if process.poll() is not None or time.monotonic() > began + START_LIMIT_S:
                    raise Failure("the server did not start: " + output.strip()[-600:])
                time.sleep(0.001)
            service = Service(process.pid, port, time.monotonic() - began)
            if not service.bound_addresses().issubset(LOOPBACK):
                raise Failure("the server listens beyond loopback")
            yield service
        finally:
            process.kill()
            process.wait()


def run_suite(main: Callable[[], bool]) -> None:
    """Calls a suite's main, which says whether every run gave a figure, and exits."""
    if not SERVER_CORES:
        sys.exit("this benchmark needs two cores")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # Unwinds, so the servers stop.
    resource.setrlimit(resource.RLIMIT_NOFILE, (FILES_MAX, FILES_MAX))
    pin(LOAD_CORE)()
    CACHE.mkdir(parents=True, exist_ok=True)
    try:
        sys.exit(not main())
    except Failure as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(130)
