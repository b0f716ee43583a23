"""Real servers and real sockets for the end-to-end tests. conftest.py offers them as fixtures.

    ann = server.connect()
    ann.join("table", rules={"n": 3})           # reads up to its own `player` event
    ann.refused("not_started", "insert", col=0)
    server.connect().join("table")
    ann.until("start", next=1)
    ann.send("insert", col=0)
    ann.expect("move", col=0, row=0, line=ABSENT)
"""
import collections
import itertools
import json
import os
import re
import select
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from paths import program

STORE = os.environ.get("CONNECTN_TEST_STORE", "sqlite")
PATIENCE = 30  # Seconds. Only a failing test waits this long.
CLASSIC = {"rows": 6, "cols": 7}
OPEN = {"mode": "open"}
ABSENT = "<absent>"  # As an expected value: the line must not have this field.
EVENTS = {"created", "player", "start", "move", "end", "offer", "undo", "chat", "closed"}


def encode(kind, **fields):
    """One request, as a line."""
    return json.dumps({"type": kind, **fields}, ensure_ascii=False).encode() + b"\n"


def matches(line, kind, /, **fields):
    """Compares types too, since Python holds True, 1 and 1.0 equal."""
    pairs = ((line.get(key, ABSENT), wanted) for key, wanted in {"type": kind, **fields}.items())
    return all(found == wanted and type(found) is type(wanted) for found, wanted in pairs)


def check(line, kind, /, **fields):
    assert matches(line, kind, **fields), f"expected {kind} {fields}, got {line}"
    return line


def eventually(condition):
    """Polls for what no event announces, and returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return value


class Client:
    """One connection. It checks as it reads that each room's events come with no gap."""

    def __init__(self, port, host="127.0.0.1", source=None, receive_buffer=None, greeted=True):
        self.socket = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        self.socket.settimeout(PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        if source:
            self.socket.bind((source, 0))
        self.socket.connect((host, port))
        self.input = self.socket.makefile("rb")
        self.events = []  # Every event received, in order.
        self._unread = collections.deque()  # Lines that came while `ask` awaited its reply.
        self._last_seq = {}
        self._ids = itertools.count(1)
        self.welcome = self.expect("welcome") if greeted else None

    def send_raw(self, data):
        self.socket.sendall(data)

    def send(self, kind, **fields):
        self.send_raw(encode(kind, **fields))

    def _receive(self):
        try:
            text = self.input.readline()
        except ConnectionResetError:
            return None
        if not text.endswith(b"\n"):
            return None
        line = json.loads(text)
        if line["type"] in EVENTS:
            last = self._last_seq.get(line["room"])
            assert last in (None, line["seq"] - 1), f"{line} follows seq {last}"
            self.events.append(line)
        if line["type"] in EVENTS or line["type"] in ("joined", "synced"):
            self._last_seq[line["room"]] = line.get("seq")
        return line

    def read(self):
        """The next line, decoded, or None once the server has closed the connection."""
        return self._unread.popleft() if self._unread else self._receive()

    def read_to_end(self):
        return list(iter(self.read, None))

    def expect(self, kind, **fields):
        """The very next line must be of this type, with these fields."""
        line = self.read()
        assert line, f"closed while expecting {kind} {fields}"
        return check(line, kind, **fields)

    def until(self, kind, **fields):
        """Skips to the first line of this type with these fields. An error on the way fails."""
        for line in iter(self.read, None):
            if matches(line, kind, **fields):
                return line
            assert line["type"] != "error", f"got {line} while waiting for {kind} {fields}"
        raise AssertionError(f"closed while waiting for {kind} {fields}")

    def ask(self, kind, **fields):
        """Sends a request with an id and returns its reply. Other lines stay to be read."""
        request_id = f"ask-{next(self._ids)}"
        self.send(kind, id=request_id, **fields)
        for line in iter(self._receive, None):
            if line.get("id") == request_id:
                return line
            self._unread.append(line)
        raise AssertionError(f"closed before the reply to {kind}, after {list(self._unread)}")

    def ok(self, kind, **fields):
        return check(self.ask(kind, **fields), "ok")

    def refused(self, code, kind, **fields):
        """The request must fail with this code. Returns the error's message."""
        return check(self.ask(kind, **fields), "error", code=code)["message"]

    def quiet(self):
        """The connection must be alive, with nothing unread."""
        check(self.ask("ping"), "pong")
        assert not self._unread, f"expected nothing, got {list(self._unread)}"

    def join(self, room=None, **fields):
        """Joins, and reads up to the joiner's own `player` event. Returns the client."""
        self.joined = check(self.ask("join", room=room, **fields), "joined")
        self.room, self.record = self.joined["room"], self.joined["record"]
        self.player, self.token = self.joined.get("player"), self.joined.get("token")
        earlier, self._unread = self._unread, collections.deque()
        self.past = []
        while (line := self.read())["type"] != "synced" or line["room"] != self.room:
            (self.past if line.get("past") else earlier).append(line)
        self.synced = line
        if self.player:
            while (line := self.read()).get("room") != self.room:
                earlier.append(line)
            self.arrival = check(line, "player", player=self.player)
        self._unread = earlier
        return self

    def watch(self, room, **fields):
        return self.join(room, spectate=True, **fields)

    def replay(self, record):
        """Every event of the record so far."""
        self.ok("replay", record=record)
        lines = list(self._unread)
        self._unread = collections.deque(line for line in lines if line["type"] != "replayed")
        return [line["event"] for line in lines if line["type"] == "replayed"]

    @property
    def seq(self):
        return self.events[-1]["seq"]

    def stop_sending(self):
        self.socket.shutdown(socket.SHUT_WR)

    def close(self):
        self.input.close()
        self.socket.close()

    def reset(self):
        """Closes with a TCP reset, as a crashed client does."""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()


def start_match(server, room="r", password=None, **rules):
    """Fills the seats of a new room. Returns the players, who have read up to the first turn."""
    players = [
        server.connect().join(room, name=f"p{seat}", rules=rules, password=password)
        for seat in range(1, rules.get("seats", 2) + 1)
    ]
    for player in players:
        player.until("start")
        for _ in rules.get("opening", ()):
            player.expect("move")
    return players


def all_expect(members, kind, **fields):
    """Every member's next line must be this same event, which is returned."""
    first, *others = [member.expect(kind, **fields) for member in members]
    assert all(other == first for other in others), f"members disagree: {[first, *others]}"
    return first


def play(members, *columns):
    """Plays each column as whoever has the turn. Returns the last move, which all have read."""
    for col in columns:
        turn = next(event["next"] for event in reversed(members[0].events) if "next" in event)
        next(member for member in members if member.player == turn).send("insert", col=col)
        move = all_expect(members, "move", player=turn, col=col)
    return move


class Process:
    """A child in a temporary folder. As a context manager it runs, and is cleared away after."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="connectn-test-"))
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            shutil.rmtree(self.folder)
            raise
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.kill()
            shutil.rmtree(self.folder)

    @property
    def pid(self):
        return self.process.pid

    def kill(self):
        if self.process:
            self.process.kill()
            self._reap()

    def stop(self, signal_number=signal.SIGTERM):
        """Asks it to stop. Any status but 0 fails: a crash, a sanitizer's finding or a leak."""
        if self.process:
            # The test may have paused it. Sent last, this could hang the leak check at exit.
            self.process.send_signal(signal.SIGCONT)
            self.process.send_signal(signal_number)
            status = self._reap()
            assert status == 0, f"exit status {status}\n{self.stderr}"

    def restart(self):
        """Kills it if it is running, and starts it again on the same ports and files."""
        self.kill()
        self.start()

    def _reap(self):
        status = self.process.wait(PATIENCE)
        self.process = None
        return status


class Server(Process):
    """connectn-server with these flags, on free ports. Its `flags` may change between starts."""

    def __init__(self, *flags):
        super().__init__()
        self.flags = [str(flag) for flag in flags]
        self.db = self.folder / "connectn.db"
        self.port = self.http_port = self.tls_port = 0
        self.stdout = ""  # What the latest start printed.
        self.nodes = [self]  # As in a Cluster.
        self._log = []
        self._clients = []

    @property
    def stderr(self):
        """The log of every start so far; complete once the server has stopped."""
        return b"".join(self._log).decode(errors="backslashreplace")

    def start(self):
        command = [program("server"), "--port", str(self.port)]
        if "--no-http" not in self.flags:
            command += ["--http-port", str(self.http_port)]
        if "--tls-cert" in self.flags:
            command += ["--tls-port", str(self.tls_port)]
        self.process = subprocess.Popen(
            command + self.flags, cwd=self.folder, bufsize=0,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        )
        self._logger = threading.Thread(target=self._keep_log, args=[self.process.stderr])
        self._logger.start()
        self._await_banner()
        ports = dict(re.findall(r"listening on (tcp|tls|http)s?://\S+:(\d+)", self.stdout))
        self.port, self.http_port, self.tls_port = (
            int(ports.get(scheme, 0)) for scheme in ("tcp", "http", "tls")
        )

    def _keep_log(self, pipe):
        with pipe:
            while chunk := pipe.read(65536):
                self._log.append(chunk)

    def _await_banner(self):
        self.stdout = ""
        while not re.search(r"^Try it:.*\n", self.stdout, re.MULTILINE):
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "no start-up line"
            chunk = self.process.stdout.read(4096)
            assert chunk, f"exit status {self._reap()} at start-up\n{self.stderr}"
            self.stdout += chunk.decode()

    def _reap(self):
        stdout = self.process.stdout
        status = super()._reap()
        self._logger.join()
        stdout.close()
        return status

    def __exit__(self, *_):
        self.close_clients()  # So that the server need not wait for them.
        super().__exit__()

    def connect(self, **options):
        self._clients.append(Client(self.port, **options))
        return self._clients[-1]

    def close_clients(self):
        while self._clients:
            self._clients.pop().close()

    def memory_mb(self, field="VmRSS"):
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1024


class Redis(Process):
    """redis-server, or $CONNECTN_REDIS_SERVER, syncing every write unless `flags` say otherwise."""

    def __init__(self, *flags):
        super().__init__()
        self.flags = [str(flag) for flag in flags]
        # Bound but never listening, so that no other socket is given the port while Redis is down.
        self._port_holder = socket.socket()
        self._port_holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._port_holder.bind(("127.0.0.1", 0))
        self.port = self._port_holder.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}"
        self._log = self.folder / "redis.log"

    def __exit__(self, *_):
        with self._port_holder:
            super().__exit__()

    @property
    def stderr(self):
        return self._log.read_text()

    def start(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [os.environ.get("CONNECTN_REDIS_SERVER", "redis-server"),
                 "--bind", "127.0.0.1", "--port", str(self.port), "--save", "",
                 "--appendonly", "yes", "--appendfsync", "always", *self.flags],
                cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            )
        eventually(lambda: self.process.poll() is not None or "Ready to accept" in self.stderr)
        assert self.process.poll() is None, self.stderr


class Cluster:
    """Nodes on one Redis, standing in for one Server. Connections go to each node in turn."""

    def __init__(self, redis, nodes):
        self.redis = redis
        self.nodes = nodes
        self._turns = itertools.cycle(nodes)

    def __getattr__(self, name):
        return getattr(self.nodes[0], name)

    @property
    def stderr(self):
        return "".join(node.stderr for node in self.nodes)

    def connect(self, **options):
        return next(self._turns).connect(**options)

    def close_clients(self):
        for node in self.nodes:
            node.close_clients()

    def kill(self):
        for node in self.nodes:
            node.kill()

    def stop(self, signal_number=signal.SIGTERM):
        for node in self.nodes:
            node.stop(signal_number)

    def restart(self):
        self.kill()
        for node in self.nodes:
            node.start()


def run_server(*flags, cwd):
    """Runs a server that is expected to exit by itself."""
    return subprocess.run(
        [program("server"), "--port", "0", "--http-port", "0", *map(str, flags)],
        cwd=cwd, capture_output=True, text=True, timeout=PATIENCE, check=False,
    )
