"""The servers that are measured. The two on Node are installed into the cache on first use."""
import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass

from .processes import BUILD, CACHE, SOURCE, Program, call

SERVER = BUILD / "server/connectn-server"


@dataclass(frozen=True)
class Target:
    program: Program
    dialect: str
    version: str
    warmup_s: float = 0.5


def connectn_program(*flags: str, websocket: bool = False) -> Program:
    ports = ["--port", 0, "--http-port", "PORT"] if websocket else ["--port", "PORT", "--no-http"]
    return Program([SERVER, *ports, "--no-limits", *flags], "Try it:")


def connectn(*flags: str, websocket: bool = False) -> Target:
    return Target(connectn_program(*flags, websocket=websocket),
                  "connectn-ws" if websocket else "connectn", call(SERVER, "--version"))


def floor() -> Target:
    return Target(Program([BUILD / "tests/bench/net/floor", "PORT"], "listening"), "connectn",
                  "libuv " + call("pkg-config", "--modversion", "libuv"))


def redis(durable: bool) -> Target:
    command = "redis-server --port PORT --bind 127.0.0.1 --maxclients 11000".split()
    command += ["--save", ""]
    if durable:
        command += "--appendonly yes --appendfsync always --auto-aof-rewrite-percentage 0".split()
    version = call("redis-server", "--version").split("v=")[1].split()[0]
    return Target(Program(command, "Ready to accept"), "redis-durable" if durable else "redis",
                  f"Redis {version}")


def nats() -> Target:
    return Target(Program(["nats-server", "-a", "127.0.0.1", "-p", "PORT"], "Server is ready"),
                  "nats", "NATS " + call("nats-server", "-v").split()[-1])


def on_node(name: str) -> Target:
    folder = CACHE / name
    shutil.copytree(SOURCE / "tests/bench/net/peers" / name, folder, dirs_exist_ok=True)
    wanted, stamp = (folder / "package.json").read_text(), folder / "installed"
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"installing {name} with npm", file=sys.stderr)
        call("npm", "install", "--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts",
             "--no-update-notifier", cwd=folder)
        stamp.write_text(wanted)

    versions = [" ".join(package) for package in json.loads(wanted)["dependencies"].items()]
    program = Program(["node", next(folder.glob("server.*js")), "PORT"], "listening",
                      {"NODE_ENV": "production"})
    # The longer warm-up is for the JIT compiler.
    return Target(program, name, ", ".join([*versions, "Node " + call("node", "-v")]), warmup_s=2)


TARGETS: dict[str, Callable[[], Target]] = {
    "floor": floor,
    "connectn": lambda: connectn("--no-store"),
    "connectn-durable": connectn,
    "connectn-ws": lambda: connectn("--no-store", websocket=True),
    "connectn-ws-durable": lambda: connectn(websocket=True),
    "redis": lambda: redis(durable=False),
    "redis-durable": lambda: redis(durable=True),
    "nats": nats,
    "colyseus": lambda: on_node("colyseus"),
    "boardgameio": lambda: on_node("boardgameio"),
}
