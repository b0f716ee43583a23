"""The HTTP port: the page, records, metrics and health, and whom they are refused."""
import base64
import contextlib
import json
import re
import resource
import select
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from harness import OPEN, PATIENCE, Server, encode, eventually, play, start_match
from paths import SOURCE, program
from web import (Certificate, TlsClient, WebSocketClient, begin_request, dial, fetch, read_metrics,
                 read_until_closed)

one_node = pytest.mark.stores("sqlite", "memory")
UNKNOWN_RECORD = "/records/" + "0" * 32


def exchange(server, request):
    with dial(server.http_port) as connection:
        with contextlib.suppress(ConnectionError):
            connection.sendall(request)
        return read_until_closed(connection)


def status(server, path, headers=None, **options):
    return fetch(server.http_port, path, headers, **options).status


def long_record(server, moves):
    player = server.connect().join("long", rules=OPEN)
    player.send_raw(b"".join(encode("insert", col=col) for col in range(moves)))
    player.until("move", ply=moves)
    return player


def test_every_file_of_the_page_is_served_as_it_is(server):
    folder = SOURCE / "clients/web"
    types = {".html": "text/html", ".js": "text/javascript", ".css": "text/css",
             ".svg": "image/svg+xml"}
    files = {f"/{file.name}": file for file in folder.iterdir() if file.suffix in types}
    for path, file in {"/": folder / "index.html", **files}.items():
        response = fetch(server.http_port, path + "?ignored")
        assert (response.status, response.body) == (200, file.read_bytes())
        assert response.headers.get_content_type() == types[file.suffix]


def test_an_unchanged_file_is_not_sent_again(server):
    tag = fetch(server.http_port, "/").headers["ETag"]
    assert status(server, "/", {"If-None-Match": tag}) == 304
    assert status(server, "/main.js", {"If-None-Match": tag}) == 200


@pytest.mark.parametrize("path", ["/", "/healthz", "/metrics", "/nothing", UNKNOWN_RECORD])
def test_every_response_is_guarded(server, path):
    headers = fetch(server.http_port, path).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert set(re.findall(r" ([^ ;-]+)(?:;|$)", policy)) == {"'none'", "'self'"}
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Referrer-Policy"] == "no-referrer"


def test_head_has_no_body(server):
    record = server.connect().join("r").record
    for path, code in {"/": 200, f"/records/{record}": 200, UNKNOWN_RECORD: 404}.items():
        head, body = exchange(server, f"HEAD {path} HTTP/1.1\r\n\r\n".encode()).split(b"\r\n\r\n")
        assert (int(head.split()[1]), body) == (code, b"")


def test_unknown_paths(server):
    for path in ("/nothing", "/../meson.build", "/records/", "/records/x", "/metrics/",
                 UNKNOWN_RECORD, UNKNOWN_RECORD + "0", "/" + "x" * 5000):
        assert status(server, path) == 404
    assert b"\x1b" not in fetch(server.http_port, "/%1b[2J").body
    assert status(server, "/ws") == 426


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "PATCH", "OPTIONS"])
def test_other_methods_are_refused(server, method):
    for body in (None, b"x" * 300_000):
        response = fetch(server.http_port, "/", method=method, body=body)
        assert (response.status, response.headers["Allow"]) == (405, "GET, HEAD")


def test_an_offer_of_http_2_is_passed_over(server):
    offer = {"Upgrade": "h2c", "Connection": "Upgrade", "HTTP2-Settings": "AAMAAABk"}
    assert fetch(server.http_port, "/healthz", offer).body == b"ok\n"


def test_malformed_and_oversized_requests_are_cut_off(server):
    start = b"GET /healthz HTTP/1.1\r\n"
    assert b" 200 " in exchange(server, start + b"Cookie: " + b"x" * 12_000 + b"\r\n\r\n")
    for request in (
        start + b"Cookie: " + b"x" * 20_000 + b"\r\n\r\n", start + b"Field: x\r\n" * 20_000,
        b"GET /" + b"x" * 20_000, b"CONNECT localhost:1 HTTP/1.1\r\n\r\n", b'{"type":"ping"}\n',
        start + b"Upgrade: other\r\n\r\n", start + b"Content-Length: 2\r\n\r\nxx",
        start + b"Content-Length: -1\r\n\r\n", b"GET /%00x HTTP/1.1\r\n\r\n", bytes(range(256)),
        b"GET /ws HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n",
    ):
        assert not re.match(rb"HTTP/1.. [12]", exchange(server, request)), request[:60]
    eventually(lambda: read_metrics(server.http_port)["connections"] == 0)


def test_stalled_requests_and_handshakes_are_cut_off_but_idle_players_are_not(running, tmp_path):
    certificate = Certificate(tmp_path)
    server = running(Server("--no-store", *certificate.flags))
    idle = [WebSocketClient(server.http_port, trust=certificate.trust),
            TlsClient(server.tls_port, certificate.trust)]
    stalled = [dial(port) for port in (server.http_port, server.tls_port) * 2]
    for connection in stalled[:2]:
        connection.sendall(b"\x16\x03\x01\x02\x00\x01")  # A handshake begins.

    with dial(server.http_port, certificate.trust) as dripping, pytest.raises(OSError):
        dripping.sendall(b"GET / HTTP/1.1\r\nCookie: ")
        for _ in range(PATIENCE * 4):
            dripping.sendall(b"x")
            select.select([], [], [], 0.25)
    for connection in stalled:
        with connection:
            read_until_closed(connection)
    for client in idle:
        client.quiet()
        client.close()


def test_a_record_is_the_rooms_events_live_or_closed(server):
    players = start_match(server, n=2)
    play(players, 0, 1, 0)
    path = f"/records/{players[0].record}"
    response = fetch(server.http_port, path)
    assert response.headers["Content-Type"] == "application/x-ndjson"
    events = [json.loads(line) for line in response.body.splitlines()]
    assert events == server.connect().replay(players[0].record) and events[-1]["type"] == "end"

    assert exchange(server, f"GET {path} HTTP/1.0\r\n\r\n".encode()).endswith(
        b"\r\n\r\n" + response.body)
    server.close_clients()
    eventually(lambda: b'"closed"' in fetch(server.http_port, path).body)
    assert fetch(server.http_port, path).body.startswith(response.body)


@one_node
def test_long_records_wait_for_their_readers_in_bounded_memory(server):
    path = f"/records/{long_record(server, 150_000).record}"
    whole = fetch(server.http_port, path).body
    assert whole.count(b'"move"') == 150_000 and len(whole) > 15 << 20

    before_mb = server.memory_mb()
    waiting = [begin_request(server.http_port, path, receive_buffer=4096) for _ in range(10)]
    assert fetch(server.http_port, path).body == whole
    assert server.memory_mb() - before_mb < 75  # Half of what is owed. Sanitizers use some.
    assert waiting[0].read() == whole
    waiting[1].close()
    eventually(lambda: read_metrics(server.http_port)["connections"] == 1 + 8)
    server.close_clients()
    server.stop()
    for response in waiting:
        response.close()


def test_a_reader_that_stalls_and_sends_more_is_cut_off(server):
    record = long_record(server, 80_000).record
    server.close_clients()
    with dial(server.http_port, receive_buffer=4096) as connection:
        connection.sendall(f"GET /records/{record} HTTP/1.1\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 200"
        connection.sendall(b"more")
        eventually(lambda: read_metrics(server.http_port)["connections"] == 0)


@one_node
def test_records_share_the_rate_of_replays(server):
    client = server.connect()

    def exhaust():
        client.send_raw(encode("replay", record="0" * 32) * 500)
        client.ask("ping")
        response = fetch(server.http_port, UNKNOWN_RECORD)
        return response.status == 429 and response

    assert eventually(exhaust).headers["Retry-After"] == "1"
    assert status(server, UNKNOWN_RECORD, source="127.0.0.2") == 404


@one_node
def test_metrics_count_what_happened(server):
    players = start_match(server)
    play(players, 0, 1, 2)
    players[0].refused("not_your_turn", "insert", col=0)
    players[0].refused("bad_request", "insert")
    players[1].refused("bad_request", "offer", what="rematch")  # Another reason, the same code.
    metrics = read_metrics(server.http_port)
    assert (metrics["connections"], metrics["rooms"], metrics["moves_total"]) == (2, 1, 3)
    errors = {name: count for name, count in metrics.items() if "errors" in name and count}
    assert errors == {'errors_total{code="not_your_turn"}': 1,
                      'errors_total{code="bad_request"}': 2}
    for name in ("commit_seconds", "loop_delay_seconds"):
        assert metrics[f"{name}_count"] == metrics[f'{name}_bucket{{le="+Inf"}}'] > 0


def test_metrics_are_well_formed_and_documented(server):
    text = fetch(server.http_port, "/metrics").body
    subprocess.run(["promtool", "check", "metrics"], input=text, check=True)
    manual = (SOURCE / "docs/web.md").read_text()
    assert all(f"`{name}`" in manual for name in re.findall(r"TYPE connectn_(\w+)", text.decode()))


@pytest.mark.stores("sqlite")
def test_health_fails_while_the_store_does(server):
    player = server.connect().join("r", rules=OPEN)
    assert status(server, "/healthz") == 200
    usual = resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    player.send("insert", col=0)
    eventually(lambda: status(server, "/healthz") == 503)
    assert read_metrics(server.http_port)["store_failing"] == 1
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, usual)
    player.expect("move")
    eventually(lambda: status(server, "/healthz") == 200)


@pytest.fixture
def locked(start_server, tmp_path):
    (tmp_path / "password").write_text("ópen: sesame\n")
    return start_server("--password-file", tmp_path / "password")


def basic(credentials):
    return {"Authorization": b"basic " + base64.b64encode(credentials.encode())}


def test_records_and_metrics_need_the_password(locked):
    player = locked.connect()
    player.ok("hello", password="ópen: sesame")
    bearer = {"Authorization": "Bearer ópen: sesame".encode()}
    for path in ("/metrics", f"/records/{player.join('r').record}"):
        for headers in (bearer, basic(":ópen: sesame"), basic("ann:ópen: sesame")):
            assert status(locked, path, headers) == 200
        for headers in (None, basic("ópen: sesame"), basic(":ópen: sesame\0"), basic(""),
                        {"Authorization": "Basic ???"}, {"Authorization": "Bearer "}):
            assert status(locked, path, headers) == 401
        assert status(locked, path + "?password=%C3%B3pen:%20sesame") == 401
    assert status(locked, UNKNOWN_RECORD) == 401
    assert status(locked, "/") == status(locked, "/healthz") == 200


def test_the_browsers_dialog_does_not_open_over_the_page(locked):
    def schemes(headers):
        answer = fetch(locked.http_port, "/metrics", headers).headers
        return [challenge.split()[0] for challenge in answer.get_all("WWW-Authenticate")]

    browser = {"User-Agent": "Mozilla/5.0"}
    assert schemes(None) == schemes({**browser, "Accept": "text/html"}) == ["Basic", "Bearer"]
    assert schemes({**browser, "Accept": "*/*"}) == ["Bearer"]


def test_guessing_the_password_is_slowed(locked):
    eventually(lambda: status(locked, "/metrics", basic(":guess")) == 429)
    assert status(locked, "/metrics", basic(":ópen: sesame"), source="127.0.0.2") == 200


OURS = ["localhost", "LocalHost:1", "localhost.", "game.localhost", "192.0.2.7:80", "[::1]:4080"]
NEARBY = ["attic", "attic.local:4080", "attic.home.arpa"]
FOREIGN = ["example.com", "localhost.example.com", "127.0.0.1.example.com", "attic.local.example",
           "example.com:80@localhost", "localhost:80@example.com", "[::1", "x" * 400]


def hosts_served(server):
    return [host for host in OURS + NEARBY + FOREIGN if status(server, "/", {"Host": host}) != 403]


def test_on_loopback_only_this_machine_is_a_known_host(running):
    assert hosts_served(running(Server("--no-store"))) == OURS
    assert hosts_served(running(Server("--no-store", "--host", "127.0.0.1"))) == OURS


def test_on_a_network_its_names_there_are_known_too(running):
    server = running(Server("--no-store", "--host", "0.0.0.0"))
    assert hosts_served(server) == OURS + NEARBY
    assert status(server, "/", {"Host": socket.gethostname()}) == 200


def test_a_foreign_host_is_told_the_way_out(server):
    response = fetch(server.http_port, "/metrics", {"Host": "example.com"})
    assert response.status == 403 and b"--public-name" in response.body


def test_origins(start_server):
    server = start_server("--public-name", "play.example.org")
    own = f"127.0.0.1:{server.http_port}"
    for origin in (f"http://{own}", "https://Play.example.org"):
        assert status(server, "/metrics", {"Origin": origin}) == 200
    for origin in ("null", "http://127.0.0.1:1", "https://example.org", f"ftp://{own}", "http://",
                   "https://play.example.org.example.com", "https://" + "x" * 400):
        assert status(server, "/metrics", {"Origin": origin}) == 403


@one_node
def test_http_connections_count_against_the_limits(start_server):
    server = start_server("--max-connections-per-address", 3)
    waiting = [dial(server.http_port) for _ in range(3)]
    eventually(lambda: read_metrics(server.http_port, source="127.0.0.2")["connections"] == 3)
    assert status(server, "/") == 503
    assert server.connect(greeted=False).read_to_end()[-1]["code"] == "server_full"

    waiting += [dial(server.http_port) for _ in range(50)]
    assert read_until_closed(waiting[-1]) == b""
    assert read_metrics(server.http_port, source="127.0.0.2")["connections"] < 20
    for connection in waiting:
        connection.close()
    eventually(lambda: read_metrics(server.http_port, source="127.0.0.2")["connections"] == 0)
    assert status(server, "/") == 200


def test_a_taken_port_is_named(server):
    second = subprocess.run(
        [program("server"), "--no-store", "--port", "0", "--http-port", str(server.http_port)],
        capture_output=True, text=True, timeout=PATIENCE)
    assert second.returncode == 1 and str(server.http_port) in second.stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is absent")
def test_the_systemd_unit_is_sound_and_confined(tmp_path):
    folder = Path(program("server")).parent
    unit = tmp_path / "connectn.service"
    unit.write_text(re.sub(r"ExecStart=\S+", f"ExecStart={program('server')}",
                           (folder / unit.name).read_text()))
    verdict = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert verdict.returncode == 0 and unit.name not in verdict.stderr, verdict.stderr
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=20", unit],
                   check=True)
