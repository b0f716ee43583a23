"""Bots as child processes, and the faulty networks and servers that they are tried against."""
import contextlib
import json
import os
import select
import socket
import subprocess
import sys
import threading

import pytest

from harness import PATIENCE, Process, check, encode, eventually
from paths import BUILD, SOURCE

PYTHON_PACKAGE = SOURCE / "clients/python"
PUPPETS = {
    "c": [BUILD / "clients/c/puppet"],
    "python": [sys.executable, SOURCE / "tests/e2e/puppets/puppet.py"],
}


def environment(**settings):
    """Ours, with these CONNECTN_ variables alone, and with the Python package in reach."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("CONNECTN_")}
    given = {f"CONNECTN_{name.upper()}": str(value) for name, value in settings.items()}
    return {**kept, **given, "PYTHONPATH": str(PYTHON_PACKAGE), "PYTHONDONTWRITEBYTECODE": "1"}


class Bot(Process):
    """A command, with `settings` as its CONNECTN_ variables."""

    def __init__(self, *command, **settings):
        super().__init__()
        self._command = [str(word) for word in command]
        self._environment = environment(**settings)
        self._log = self.folder / "stderr"

    def start(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                self._command, env=self._environment, cwd=self.folder, bufsize=0,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
            )

    def stop(self):
        if self.process:
            with self.process:
                self.process.kill()

    @property
    def stderr(self):
        return self._log.read_text()

    def says(self, text, times=1):
        eventually(lambda: self.stderr.count(text) >= times or self.process.poll() is not None)
        assert self.stderr.count(text) >= times, self.stderr
        return self

    def exits(self, status=0, saying=""):
        """Returns the rest of its output."""
        output, _ = self.process.communicate(timeout=PATIENCE)
        assert self.process.returncode == status, self.stderr
        assert saying in self.stderr
        return output.decode()


class Puppet(Bot):
    """A bot that tells each turn and outcome, and plays what it is told."""

    def __init__(self, language, games=1, rules=None, silence=PATIENCE, patience=PATIENCE, **rest):
        limits = (round(seconds * 1000) for seconds in (silence, patience))
        super().__init__(*PUPPETS[language], games, json.dumps(rules or {}, indent=1), *limits,
                         **rest)

    def expect(self, kind, **fields):
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], self.stderr
        line = self.process.stdout.readline()
        assert line, self.stderr
        return check(json.loads(line), kind, **fields)

    def order(self, col):
        self.process.stdin.write(f"{col}\n".encode())

    def play(self, col, **fields):
        turn = self.expect("turn", **fields)
        self.order(col)
        return turn

    def finishes(self, verdict, **fields):
        self.expect(verdict, **fields)
        assert self.exits() == ""


def puppet_fixture():
    """puppet(port, ...) starts one, by default in room r. The test runs once for each library."""

    @pytest.fixture(params=PUPPETS)
    def puppet(request, running):
        def start(port, room="r", **rest):
            return running(Puppet(request.param, port=port, room=room, **rest))

        return start

    return puppet


class Listener(contextlib.AbstractContextManager):
    def __init__(self):
        self._sockets = contextlib.ExitStack()
        self._listener = self._sockets.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._listener.settimeout(PATIENCE)
        self.port = self._listener.getsockname()[1]

    def __exit__(self, *_):
        self._sockets.close()

    def _accept(self):
        connection = self._sockets.enter_context(self._listener.accept()[0])
        connection.settimeout(PATIENCE)
        return connection


class Relay(Listener):
    """A network between a bot and a server, which carries a connection only when told to."""

    def __init__(self, server):
        super().__init__()
        self._server = server

    def carry(self):
        self._near = self._accept()
        self._far = self._sockets.enter_context(
            socket.create_connection(("127.0.0.1", self._server.port)))
        self._muted = set()
        for ends in ((self._near, self._far), (self._far, self._near)):
            threading.Thread(target=self._pump, args=(*ends, self._muted), daemon=True).start()

    @staticmethod
    def _pump(source, sink, muted):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                if source not in muted:
                    sink.sendall(data)

    def mute_server(self):
        self._muted.add(self._far)

    def mute_bot(self):
        self._muted.add(self._near)

    def cut(self, server_notices=True):
        self._near.shutdown(socket.SHUT_RDWR)
        if server_notices:
            self._far.shutdown(socket.SHUT_RDWR)
        else:
            self.mute_server()


class Script(Listener):
    """Stands in for a server, to say what a real one says only in rare trouble, or never."""

    RULES = {"n": 4, "diagonals": True, "mode": "match", "seats": 2}

    def accept(self, welcome=True):
        self.socket = self._accept()
        self._input = self._sockets.enter_context(self.socket.makefile("rb"))
        if welcome:
            self.send("welcome", protocol=1)

    def send(self, kind, **fields):
        self.socket.sendall(encode(kind, room="r", **fields))

    def expect(self, kind, **fields):
        return check(json.loads(self._input.readline()), kind, **fields)

    def hang_up(self):
        self.socket.shutdown(socket.SHUT_RDWR)

    def admit(self, **rules):
        self.expect("join")
        self.send("joined", player=1, token="t" * 32, record="c" * 32, rules=self.RULES | rules)

    def start_game(self, **rules):
        """The bot is player 1, and has the turn after seq 4."""
        self.admit(**rules)
        self.send("synced", seq=2, phase="waiting", ply=0, players=[])
        self.send("player", seq=3, player=1, name="bot", status="joined")
        self.send("start", seq=4, game=1, players=[], next=1)
