"""Clients that send requests in bulk and count the answers, without parsing them."""
import json
import select
import socket
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rig.processes import Failure

PATIENCE_S = 30
CONNECTIONS_PER_ADDRESS = 20_000  # An address has only so many ports.
READ_BYTES = 1 << 20


def line(kind: str, **fields: object) -> bytes:
    return json.dumps({"type": kind, **fields}, separators=(",", ":")).encode() + b"\n"


def of_type(kind: str) -> bytes:
    return b'"type":"%s"' % kind.encode()


class Client:
    def __init__(self, port: int, source: str | None) -> None:
        self.socket = socket.socket()
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Close by reset, so that a storm does not use up the ports.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        if source:
            self.socket.bind((source, 0))
        self.socket.connect(("127.0.0.1", port))
        self.socket.setblocking(False)
        self._partial = b""

    def read_lines(self) -> bytes:
        arrived = self.socket.recv(READ_BYTES)
        if not arrived:
            raise Failure("the server closed a connection")
        text = self._partial + arrived
        end = text.rfind(b"\n") + 1
        self._partial = text[end:]
        if (error := text.find(of_type("error"), 0, end)) >= 0:
            raise Failure("the server refused: " + repr(text[error:].partition(b"\n")[0]))
        return text[:end]


@dataclass
class Errand:
    """Send `requests`, and read until `marker` has come `count` times."""
    client: Client
    requests: bytes | memoryview
    marker: bytes
    count: int = 1
    kept: bytearray | None = None  # If given, it gets all that is read.

    def advance(self, events: int) -> int:
        """Does what epoll said it could. Returns what to wait for next, or 0 when done."""
        if events & select.EPOLLOUT and self.requests:
            self.requests = memoryview(self.requests)[self.client.socket.send(self.requests):]
        if events & ~select.EPOLLOUT:
            lines = self.client.read_lines()
            self.count -= lines.count(self.marker)
            if self.kept is not None:
                self.kept += lines
        if self.requests:
            return select.EPOLLIN | select.EPOLLOUT
        return select.EPOLLIN if self.count > 0 else 0


def run(errands: Iterable[Errand]) -> None:
    """Runs them all at once, to their end. A client may have only one."""
    pending = {errand.client.socket.fileno(): errand for errand in errands}
    with select.epoll() as epoll:
        for fd in pending:
            epoll.register(fd, select.EPOLLIN | select.EPOLLOUT)
        while pending:
            ready = epoll.poll(PATIENCE_S)
            if not ready:
                stuck = next(iter(pending.values()))
                raise Failure(f"timed out with {stuck.count} of {stuck.marker!r} still to come")
            for fd, events in ready:
                if awaited := pending[fd].advance(events):
                    epoll.modify(fd, awaited)
                else:
                    epoll.unregister(fd)
                    del pending[fd]


def asking(client: Client, requests: Sequence[bytes], kept: bytearray | None = None) -> Errand:
    """An errand that ends once the server has dealt with all the requests."""
    return Errand(client, b"".join(requests) + line("ping"), of_type("pong"), kept=kept)


def ask(client: Client, requests: Sequence[bytes]) -> bytes:
    kept = bytearray()
    run([asking(client, requests, kept)])
    return bytes(kept)


class Wire:
    """Makes clients of one server. As a context manager it closes them all."""

    def __init__(self, port: int) -> None:
        self.port = port
        self._clients: list[Client] = []

    def __enter__(self) -> "Wire":
        return self

    def __exit__(self, *_: object) -> None:
        self.close_all()

    def connect(self, count: int) -> list[Client]:
        """Returns once each has been welcomed."""
        for _ in range(count):
            address = len(self._clients) // CONNECTIONS_PER_ADDRESS
            self._clients.append(Client(self.port, f"127.0.0.{1 + address}" if address else None))
        clients = self._clients[-count:]
        run(Errand(client, b"", of_type("welcome")) for client in clients)
        return clients

    def close_all(self) -> None:
        while self._clients:
            self._clients.pop().socket.close()
