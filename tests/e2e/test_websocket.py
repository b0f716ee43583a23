"""The game protocol over WebSocket, plain and over TLS."""
import contextlib
import json
import signal

import pytest

from harness import OPEN, all_expect, encode, eventually, play
from web import (BINARY, CLOSE, CONTINUATION, PING, Certificate, Refused, WebSocketClient, flood,
                 frame, read_metrics, read_until_closed)

PING_REQUEST = b'{"type":"ping"}'


class Site:
    """A server, and the way to its WebSocket."""

    def __init__(self, server, trust, stack):
        self.server, self.trust, self._stack = server, trust, stack

    def open(self, **options):
        client = WebSocketClient(self.server.http_port, trust=self.trust, **options)
        return self._stack.enter_context(contextlib.closing(client))

    def connections(self):
        return read_metrics(self.server.http_port, trust=self.trust)["connections"]


@pytest.fixture(params=["ws", "wss"])
def start_site(request, start_server, tmp_path):
    certificate = Certificate(tmp_path) if request.param == "wss" else None
    tls_flags, trust = (certificate.flags, certificate.trust) if certificate else ([], None)
    with contextlib.ExitStack() as stack:
        yield lambda *flags: Site(start_server(*tls_flags, *flags), trust, stack)


@pytest.fixture
def site(start_site):
    return start_site()


def test_plays_a_whole_game_against_tcp(site):
    players = [site.open().join("r", name="Åsa <b>"), site.server.connect().join("r")]
    for player in players:
        player.until("start")
    assert play(players, 0, 1, 0, 1, 0, 1, 0)["win"]
    all_expect(players, "end", winner=1, reason="win")


def test_a_lost_player_is_away_and_resumes(site):
    ann, bob = site.open().join("r"), site.server.connect().join("r")
    ann.until("start")
    ann.reset()
    bob.until("player", player=1, status="away")
    site.open().join("r", token=ann.token)
    bob.expect("player", player=1, status="back")


def test_a_message_is_one_object_whatever_its_lines(site):
    client = site.open()
    client.socket.sendall(frame(json.dumps({"type": "ping", "id": 1}, indent=2).encode()))
    client.expect("pong", id=1)
    for message in (PING_REQUEST + b"\n" + PING_REQUEST, b"help", b"\xff{"):
        client.socket.sendall(frame(message))
        client.expect("error", code="bad_json")
    client.socket.sendall(frame(PING_REQUEST, BINARY))
    client.expect("pong")
    client.quiet()


def test_fragments_are_joined_around_a_ping(site):
    client = site.open()
    client.socket.sendall(
        frame(PING_REQUEST[:5], is_final=False) + frame(b"hey", PING)
        + frame(PING_REQUEST[5:], CONTINUATION, is_final=False) + frame(b"", CONTINUATION))
    client.expect("pong")
    client.quiet()
    client.quiet()
    assert client.input.pongs == [b"hey"]


def test_a_message_holds_as_much_as_a_line(site):
    client = site.open()
    client.socket.sendall(frame(PING_REQUEST.rjust(16384)))
    client.expect("pong")
    for size in (16385, 3 << 20):
        client.socket.sendall(frame(PING_REQUEST.ljust(size)))
        client.expect("error", code="too_long")
    client.quiet()


def test_a_message_may_come_with_the_handshake(site):
    site.open(early=frame(PING_REQUEST)).expect("pong")


def test_a_line_over_64_kib_is_one_message(site):
    maker = site.server.connect()
    for number in range(12):
        room = f"room-{number}"
        maker.watch(room, rules={"n": 2000, "opening": [1 << 52] * 400})
    rooms = site.open().ask("rooms")
    assert len(rooms["rooms"]) == 12 and len(json.dumps(rooms)) > 1 << 16


def test_a_flood_is_answered_in_full_though_unread(site):
    flood(site.open(receive_buffer=4096), 100_000)


def test_a_spectator_who_is_behind_holds_nobody_up_and_misses_nothing(site):
    slow = site.open(receive_buffer=4096).watch("flood", rules=OPEN)
    flood(site.server.connect(), 60_000)
    slow.until("move", ply=60_000)


def test_closing_is_answered(site):
    client = site.open()
    client.socket.sendall(frame(b"\x03\xe8", CLOSE))
    assert client.input.stream.read() == b"\x88\x02\x03\xe8"
    eventually(lambda: site.connections() == 0)


def test_a_malformed_frame_ends_only_that_connection(site):
    other, client = site.open(), site.open()
    client.socket.sendall(frame(b"", opcode=3))
    read_until_closed(client.socket)
    other.quiet()


def test_only_its_own_path_is_a_websocket(site):
    for path in ("/nothing", "/ws/", "/wss"):
        with pytest.raises(Refused, match="404"):
            site.open(path=path)


def test_a_foreign_page_is_refused(site):
    own = f"{'https' if site.trust else 'http'}://127.0.0.1:{site.server.http_port}"
    site.open(headers={"Origin": own}).quiet()
    for headers in ({"Origin": "https://example.com"}, {"Origin": "null"},
                    {"Origin": "http://example.com", "Host": "example.com"}):
        with pytest.raises(Refused, match="403"):
            site.open(headers=headers)


def test_the_password_is_asked_in_hello(start_site, tmp_path):
    (tmp_path / "password").write_text("sesame\n")
    client = start_site("--password-file", tmp_path / "password").open()
    client.refused("unauthorized", "join")
    client.ok("hello", password="sesame")
    client.join("r")


@pytest.mark.stores("sqlite", "memory")
def test_it_shares_the_connection_limit_with_tcp(start_site):
    site = start_site("--max-connections", 2)
    site.server.connect()
    site.open().quiet()
    third = site.open(greeted=False)
    assert third.read_to_end()[-1]["code"] == "server_full"
    assert third.input.close_status == 1000


def test_shutting_down_is_told_despite_unread_input(site):
    client, mute = site.open().join("r", rules=OPEN), site.open()
    client.send_raw(encode("ping") * 20_000)
    site.server.process.send_signal(signal.SIGTERM)
    assert client.read_to_end()[-1]["code"] == "shutting_down"
    assert client.input.close_status == 1001
    site.server.process.wait()  # Though one client never answers.
    mute.expect("error", code="shutting_down")
