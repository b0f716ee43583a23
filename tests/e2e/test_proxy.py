"""Behind a reverse proxy: real nginx with the manual's configuration, and forwarded addresses."""
import contextlib
import json
import os
import re
import shlex
import shutil
import socket
import subprocess

import pytest

from harness import PATIENCE, Process, Server, all_expect, eventually, play
from paths import SOURCE, program
from web import Certificate, Refused, WebSocketClient, fetch, read_metrics

NAME = "play.example.org"
BROWSER = {"Host": NAME, "Origin": f"https://{NAME}"}
MANUAL = (SOURCE / "docs/web.md").read_text()
DOCUMENTED_FLAGS = shlex.split(re.search(r"connectn-server (--public-name .*)", MANUAL)[1])
ONE_EACH = ["--no-store", "--max-connections-per-address", 1]


class Nginx(Process):
    """nginx as the manual configures it, but for its ports and files."""

    def __init__(self, server):
        super().__init__()
        self.certificate = Certificate(self.folder, NAME)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        site = re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1]
        for pattern, ours in {
            "listen 443": f"listen 127.0.0.1:{self.port}", ":4080": f":{server.http_port}",
            r"\S+/fullchain.pem": self.certificate.cert, r"\S+/privkey.pem": self.certificate.key,
        }.items():
            site, count = re.subn(pattern, str(ours), site)
            assert count == 1
        folders = "".join(f"{kind}_temp_path {kind};"
                          for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; events {}"
            f"http {{ access_log off; {folders} {site} }}")

    @property
    def stderr(self):
        return (self.folder / "error.log").read_text()

    def start(self):
        nginx = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
        self.process = subprocess.Popen(
            [nginx, "-p", self.folder, "-c", "nginx.conf", "-e", "error.log"])
        eventually(lambda: self.process.poll() is not None or (self.folder / "nginx.pid").exists())
        assert self.process.poll() is None, self.stderr

    def fetch(self, path, **options):
        return fetch(self.port, path, {"Host": NAME}, trust=self.certificate.trust, **options)


@pytest.fixture
def websocket():
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(
            contextlib.closing(WebSocketClient(*args, **options)))


def is_let_in(client):
    client.send("ping")
    return next(line for line in iter(client.read, None) if line["type"] != "welcome") == {
        "type": "pong"}


def test_the_page_a_game_and_its_record_pass_through_nginx(running, websocket):
    server = running(Server("--no-store", *DOCUMENTED_FLAGS))
    nginx = running(Nginx(server))
    assert nginx.fetch("/").body == (SOURCE / "clients/web/index.html").read_bytes()
    assert nginx.fetch("/metrics").status == 404

    players = [websocket(nginx.port, BROWSER, nginx.certificate.trust).join("r", rules={"n": 2}),
               server.connect().join("r")]
    for player in players:
        player.until("start")
    play(players, 0, 1, 0)
    end = all_expect(players, "end", winner=1)
    assert json.loads(nginx.fetch(f"/records/{players[0].record}").body.splitlines()[-1]) == end
    with pytest.raises(Refused, match="403"):
        websocket(nginx.port, {**BROWSER, "Origin": "https://example.com"}, nginx.certificate.trust)


def test_limits_count_for_each_client_of_nginx(running, websocket):
    nginx = running(Nginx(running(Server(*ONE_EACH, *DOCUMENTED_FLAGS))))

    def enters(source, **headers):
        return is_let_in(websocket(nginx.port, {**BROWSER, **headers}, nginx.certificate.trust,
                                   source=source, greeted=False))

    assert all(enters(f"127.0.0.{last}") for last in range(2, 30))
    assert not enters("127.0.0.2")
    assert not enters("127.0.0.2", **{"X-Forwarded-For": "192.0.2.1"})
    assert nginx.fetch("/", source="127.0.0.2").status == 503
    assert nginx.fetch("/", source="127.0.0.99").status == 200


def test_without_its_public_name_the_server_says_so(running):
    response = running(Nginx(running(Server("--no-store")))).fetch("/")
    assert response.status == 403 and b"--public-name" in response.body


@pytest.mark.parametrize("trusted, first, second, are_one_client", [
    ([], "192.0.2.1", "192.0.2.2", True),
    (["127.0.0.2"], "192.0.2.1", "192.0.2.2", True),
    (["127.0.0.2/31"], "192.0.2.1", "192.0.2.2", True),
    (["127.0.0.0/31"], "192.0.2.1", "192.0.2.2", False),
    (["127.0.0.1"], "192.0.2.1, 192.0.2.9", "192.0.2.2,192.0.2.9", True),
    (["127.0.0.1", "192.0.2.8/29"], "192.0.2.1, 192.0.2.9", "192.0.2.2,192.0.2.9", False),
    (["127.0.0.1"], "2001:db8::1", "2001:db8::2", True),
    (["127.0.0.1"], "2001:db8:1::1", "2001:db8:2::1", False),
    (["127.0.0.1"], "192.0.2.1, unknown", "192.0.2.2, unknown", True),
    (["127.0.0.1"], "192.0.2.1", "x" * 8000 + ", 192.0.2.1", True),
], ids=lambda value: str(value)[:30])
def test_whose_word_is_taken(running, websocket, trusted, first, second, are_one_client):
    server = running(Server(*ONE_EACH, *(f"--trust-proxy={network}" for network in trusted)))
    websocket(server.http_port, {"X-Forwarded-For": first})
    other = websocket(server.http_port, {"X-Forwarded-For": second}, greeted=False)
    assert is_let_in(other) != are_one_client
    other.close()
    eventually(lambda: read_metrics(server.http_port, source="127.0.0.9")["connections"] == 1)


@pytest.mark.parametrize("flag, value", [
    ("--trust-proxy", "nginx"), ("--trust-proxy", "10.0.0.0/33"), ("--trust-proxy", "10.0.0.0/"),
    ("--public-name", f"https://{NAME}"), ("--public-name", f"{NAME}:443"), ("--public-name", ""),
])
def test_a_bad_value_is_refused_by_name(flag, value, tmp_path):
    start = subprocess.run([program("server"), "--port", "0", "--no-http", flag, value],
                           cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
    assert start.returncode and flag in start.stderr and value in start.stderr
