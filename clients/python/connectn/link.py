"""A blocking connection that carries JSON lines, in the clear or over TLS."""
from __future__ import annotations

import contextlib
import json
import socket
from typing import TYPE_CHECKING, Iterator

from .errors import Error, SettingsError, Trouble
from .game import Line
from .settings import Address

if TYPE_CHECKING:
    import ssl

_LINE_BYTES_MAX = 64 * 1024 * 1024


def load_trust(address: Address) -> ssl.SSLContext:
    import ssl  # Here, to keep it from slowing every start.
    try:
        return ssl.create_default_context(cafile=address.ca_file)
    except OSError as error:
        raise SettingsError(f"cannot load the certificate authorities from {address.ca_file}: "
                            f"{error.strerror}") from None


def _begin_tls(plain: socket.socket, trust: ssl.SSLContext, host: str) -> socket.socket:
    import ssl
    try:
        return trust.wrap_socket(plain, server_hostname=host)
    except ssl.SSLCertVerificationError as error:
        raise Error(f"cannot trust the certificate of {host}: {error.verify_message.rstrip('.')}. "
                    "Check the host's name, or give its authority in CONNECTN_CA_FILE") from None


def _trouble(error: OSError) -> Trouble:
    return Trouble(error.strerror or str(error))


def _decode(text: bytes) -> Line:
    try:
        line = json.loads(text.decode())
    except ValueError:
        line = None
    if not isinstance(line, dict) or "type" not in line:
        raise Error("the answer is not ConnectN's protocol: check the port")
    return line


class Link:
    """Its methods raise Trouble when the connection fails."""

    def __init__(self, address: Address, trust: ssl.SSLContext | None, silence: float) -> None:
        self._partial = bytearray()
        self._has_heard = False
        try:
            self._socket = socket.create_connection((address.host, address.port), silence / 2)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if trust:
                self._socket = _begin_tls(self._socket, trust, address.host)
        except OSError as error:
            raise _trouble(error) from None
        except UnicodeError:
            raise SettingsError(f"{address.host!r} is not a host's name") from None

    def close(self) -> None:
        self._socket.close()

    def send(self, data: bytes) -> None:
        """A failure shows in the next receive(), after any last words from the server."""
        try:
            self._socket.sendall(data)
        except OSError:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # Beneath any TLS.

    def receive(self) -> Iterator[Line]:
        """Waits for input, and gives the lines that it completes."""
        data = self._read() or self._read_after_ping()
        self._has_heard = True
        self._partial += data
        if len(self._partial) > _LINE_BYTES_MAX:
            raise Error("the server's line has no end: check the port")
        if b"\n" not in data:
            return iter(())
        *texts, rest = bytes(self._partial).split(b"\n")
        self._partial[:] = rest
        return map(_decode, texts)

    def _read(self) -> bytes:
        """Returns nothing if the server is silent."""
        try:
            data = self._socket.recv(65536)
        except socket.timeout:
            return b""
        except OSError as error:
            raise _trouble(error) from None
        if not data:
            raise Trouble("the server closed the connection")
        return data

    def _read_after_ping(self) -> bytes:
        if self._has_heard:
            self.send(b'{"type":"ping"}\n')
            if data := self._read():
                return data
        raise Trouble("the server is silent")
