"""Clients for the HTTP port and the TLS port, and certificates to serve them with."""
import base64
import hashlib
import http.client
import os
import socket
import ssl
import struct
import subprocess

from harness import OPEN, PATIENCE, Client, encode

CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG = 0, 1, 2, 8, 9, 10
ACCEPT_SUFFIX = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"  # RFC 6455, section 1.3.


class Certificate:
    """A certificate and its key in `folder`, signed by `issuer` or else by itself."""

    def __init__(self, folder, name="localhost", issuer=None, key="ec"):
        self.cert, self.key = folder / f"{name}.pem", folder / f"{name}.key"
        subprocess.run(
            ["openssl", "req", "-x509", "-noenc", "-days", "2", "-newkey", key,
             *(["-pkeyopt", "ec_paramgen_curve:P-256"] if key == "ec" else []),
             *(["-CA", issuer.cert, "-CAkey", issuer.key] if issuer else []),
             "-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name},IP:127.0.0.1",
             "-out", self.cert, "-keyout", self.key],
            check=True, capture_output=True,
        )
        self.flags = ["--tls-cert", self.cert, "--tls-key", self.key]
        self.trust = ssl.create_default_context(cafile=self.cert)


def dial(port, trust=None, source=None, receive_buffer=None):
    """A socket to this machine: over TLS if `trust` is given."""
    plain = Client(port, source=source, receive_buffer=receive_buffer, greeted=False)
    plain.input.close()
    return trust.wrap_socket(plain.socket, server_hostname="127.0.0.1") if trust else plain.socket


def read_until_closed(connection):
    received = b""
    try:
        while chunk := connection.recv(65536):
            received += chunk
    except ConnectionResetError:
        pass
    return received


def begin_request(port, path, headers=None, method="GET", body=None, **dial_options):
    """The response, with its body still to be read."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    connection.sock = dial(port, **dial_options)
    connection.request(method, path, body, headers or {})
    return connection.getresponse()


def fetch(port, path, headers=None, **options):
    """The response, with its `body`."""
    with begin_request(port, path, headers, **options) as response:
        response.body = response.read()
    return response


def read_metrics(port, **options):
    lines = fetch(port, "/metrics", **options).body.decode().splitlines()
    samples = (line.removeprefix("connectn_").split() for line in lines if line[0] != "#")
    return {name: float(value) for name, value in samples}


def flood(client, count):
    """Writes that many inserts into a new open room before it reads, then checks every answer."""
    client.join("flood", rules=OPEN)
    client.send_raw(b"".join(encode("insert", col=col, id=col) for col in range(count)))
    for col in range(count):
        client.until("ok", id=col)
    assert [event["col"] for event in client.events if event["type"] == "move"] == [*range(count)]


def frame(payload, opcode=TEXT, is_final=True):
    size = len(payload)
    length = (bytes([0x80 | size]) if size < 126 else
              struct.pack(">BH", 0xFE, size) if size < 1 << 16 else struct.pack(">BQ", 0xFF, size))
    mask = os.urandom(4)
    masked = int.from_bytes(payload, "big") ^ int.from_bytes((mask * size)[:size], "big")
    return bytes([is_final << 7 | opcode]) + length + mask + masked.to_bytes(size, "big")


class Refused(Exception):
    """The server did not switch to WebSocket. The argument is the status."""


class Frames:
    """Reads a WebSocket's messages as lines, and answers its closing."""

    def __init__(self, connection, stream):
        self.connection, self.stream = connection, stream
        self.close_status = None
        self.pongs = []

    def readline(self):
        while head := self.stream.read(2):
            opcode, size = head[0] ^ 0x80, head[1]
            if size >= 126:
                width, least = {126: (2, 126), 127: (8, 1 << 16)}[size]
                size = int.from_bytes(self.stream.read(width), "big")
                assert size >= least, "a size must be in its shortest form"
            payload = self.stream.read(size)
            assert self.close_status is None, "a frame came after the closing one"
            if opcode == TEXT:
                assert payload.startswith(b"{") and payload.endswith(b"}") and b"\n" not in payload
                return payload + b"\n"
            if opcode == PONG:
                self.pongs.append(payload)
            else:
                assert opcode == CLOSE
                self.close_status = int.from_bytes(payload[:2], "big")
                self.connection.sendall(frame(payload, CLOSE))
        return b""

    def close(self):
        self.stream.close()


class TlsClient(Client):
    def __init__(self, port, trust, **options):
        super().__init__(port, greeted=False, **options)
        self.input.close()
        self.socket = trust.wrap_socket(self.socket, server_hostname="127.0.0.1",
                                        suppress_ragged_eofs=False)
        self.input = self.socket.makefile("rb")
        self.welcome = self.expect("welcome")

    def stop_sending(self):
        socket.socket.shutdown(self.socket, socket.SHUT_WR)  # SSLSocket's own would end TLS.


class WebSocketClient(Client):
    """Sends each line as a message. `early` is sent in the same write as the request."""

    def __init__(self, port, headers=None, trust=None, path="/ws", early=b"", greeted=True,
                 **options):
        super().__init__(port, greeted=False, **options)
        self.input.close()
        if trust:
            self.socket = trust.wrap_socket(self.socket, server_hostname="127.0.0.1")
        self.input = Frames(self.socket, self.socket.makefile("rb"))
        self._upgrade(path, {"Host": f"127.0.0.1:{port}", **(headers or {})}, early)
        self.welcome = self.expect("welcome") if greeted else None

    def _upgrade(self, path, headers, early):
        key = base64.b64encode(os.urandom(16))
        headers = {"Upgrade": "websocket", "Connection": "keep-alive, Upgrade",
                   "Sec-WebSocket-Version": 13, "Sec-WebSocket-Key": key.decode(), **headers}
        lines = [f"GET {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode() + early)
        status = int(self.input.stream.readline().split()[1])
        answer = http.client.parse_headers(self.input.stream)
        if status != 101:
            self.close()
            raise Refused(status)
        proof = base64.b64encode(hashlib.sha1(key + ACCEPT_SUFFIX).digest())
        assert answer["Sec-WebSocket-Accept"] == proof.decode()

    def send_raw(self, data):
        self.socket.sendall(b"".join(map(frame, data.splitlines())))
