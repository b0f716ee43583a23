"""What the default limits allow, and a quick, clear refusal past each limit."""
import time
from collections import Counter

import pytest

from harness import OPEN, Server, check, encode, eventually, play, start_match

OTHER_ADDRESS = "127.0.0.2"
single_node = pytest.mark.stores("sqlite", "memory")


def greeting(server, **options):
    """What a new connection is told: "welcome" if it is then served, or else the error."""
    client = server.connect(greeted=False, **options)
    client.send("ping")
    for line in iter(client.read, None):
        if line["type"] == "pong":
            return "welcome"
        if line["type"] == "error":
            assert client.read_to_end() == []
            return line["code"]


def flood(client, requests):
    """Sends batches until a request is refused for its rate, and returns that error."""
    for _ in range(200):
        client.send_raw(requests * 50 + encode("ping"))
        lines = list(iter(client.read, {"type": "pong"}))
        for line in lines:
            if line.get("code") == "rate_limited":
                return line
    return None


def test_one_connection_joins_a_thousand_rooms_at_once(server):
    client = server.connect()
    client.send_raw(b"".join(encode("join", room=f"r{i}", id=i) for i in range(1000)))
    for i in range(1000):
        client.until("joined", id=i, room=f"r{i}")


def test_a_class_of_two_hundred_shares_one_address(server):
    pupils = [server.connect() for _ in range(200)]
    for number, pupil in enumerate(pupils):
        pupil.send("rooms")
        pupil.send("join", room=f"desk{number // 2}", password="chalk")
    for pupil in pupils:
        pupil.until("start")
        pupil.send("chat", text="good luck")
    for pupil in pupils:
        pupil.until("chat")
        pupil.until("chat")
        pupil.quiet()


RATED = {
    "joins": lambda client: encode("join", room="r"),  # Real ones on a slow Redis never reach it.
    "listings": lambda client: encode("rooms"),
    "replays": lambda client: encode("replay", record=client.record),
    "chat": lambda client: encode("chat", text="spam"),
    "offers": lambda client: encode("offer", what="draw"),
    "bots": lambda client: encode("bot"),
    "wrong passwords": lambda client: encode("join", room="private", password="guess"),
}


@pytest.mark.parametrize("what", RATED)
def test_a_flood_is_refused_for_its_rate_and_moves_go_on(server, what):
    server.connect().join("private", password="secret")
    ann, bob = start_match(server)
    error = flood(ann, RATED[what](ann))
    assert error and error["message"] and 0 < error["retry_ms"] <= 60_000
    ann.ok("insert", room="r", col=0)
    bob.until("move")


def test_waiting_for_retry_ms_is_enough(server):
    client = server.connect().join("r")
    while (reply := client.ask("chat", text="spam"))["type"] == "ok":
        client.expect("chat")
    time.sleep(check(reply, "error", code="rate_limited")["retry_ms"] / 1000)
    client.quiet()
    client.ok("chat", text="sorry")


def guess_until_limited(server, attempt):
    """Guesses from ever new connections, which must not renew the allowance."""
    for _ in range(2000):
        client = server.connect()
        code = attempt(client)["code"]
        client.close()
        if code == "rate_limited":
            return
    raise AssertionError("guessing was never slowed")


def test_guessing_a_rooms_password_is_limited_by_address(server):
    server.connect().join("r", password="secret")
    guess_until_limited(server, lambda client: client.ask("join", room="r", password="guess"))
    server.connect(source=OTHER_ADDRESS).join("r", password="secret")


@single_node
def test_a_limited_guesser_learns_nothing_from_the_right_password(start_server, tmp_path):
    (tmp_path / "password").write_text("secret")
    server = start_server("--password-file", tmp_path / "password")
    guess_until_limited(server, lambda client: client.ask("hello", password="guess"))
    client = server.connect()
    client.send_raw(encode("hello", password="guess") * 5)
    client.send("hello", password="secret", id=1)
    assert [client.read().get("code") for _ in range(6)][-1] == "rate_limited"
    server.connect(source=OTHER_ADDRESS).ok("hello", password="secret")


def test_no_limits_lifts_the_rates_and_the_counts(start_server):
    client = start_server("--no-limits").connect().join("r")
    client.send_raw(encode("chat", text="spam") * 5000 + encode("rooms") * 2000)
    client.send_raw(b"".join(encode("join", room=f"r{i}") for i in range(5000)))
    client.until("joined", room="r4999")


@single_node
def test_max_connections(start_server):
    server = start_server("--max-connections", 3)
    ann, bob = start_match(server)
    third = server.connect()
    assert greeting(server) == greeting(server, source=OTHER_ADDRESS) == "server_full"
    play([ann, bob], 0)
    third.close()
    eventually(lambda: greeting(server) == "welcome")


@single_node
def test_one_address_cannot_use_up_the_server(start_server):
    server = start_server("--max-connections-per-address", 2)
    first, _ = server.connect(), server.connect()
    assert greeting(server) == "server_full"
    assert greeting(server, source=OTHER_ADDRESS) == "welcome"
    first.close()
    eventually(lambda: greeting(server) == "welcome")


@single_node
def test_max_rooms_refuses_only_new_rooms(start_server):
    server = start_server("--max-rooms", 2)
    ann, bob = server.connect().join("a"), server.connect(source=OTHER_ADDRESS).join("b")
    late = server.connect()
    for room in "c", None:
        assert "rooms" in late.refused("server_full", "join", room=room)
    late.join("a")
    ann.until("start")
    bob.ok("leave")
    late.join("c")


def test_max_rooms_holds_against_a_burst(start_server):
    server = start_server("--max-rooms", 2)
    node = getattr(server, "nodes", [server])[0]
    clients = [node.connect() for _ in range(20)]
    for number, client in enumerate(clients):
        client.send("join", room=f"r{number}")
    answers = [client.read() for client in clients]
    assert Counter(line.get("code", line["type"]) for line in answers) == {
        "joined": 2, "server_full": 18}


def test_max_memberships(start_server):
    server = start_server("--max-memberships", 2)
    client = server.connect().join("a").watch("b", rules={})
    assert "2" in client.refused("server_full", "join", room="c")
    assert len(client.ask("rooms")["rooms"]) == 2
    server.connect().join("d")
    client.ok("leave", room="b")
    client.join("c")


def fill_until_new_rooms_are_refused(server):
    """Piles up pieces in open rooms. Returns the refusal's message."""
    hoarder = server.connect()
    for number in range(100):
        reply = hoarder.ask("join", room=f"hoard{number}", rules=OPEN)
        if reply["type"] == "error":
            return check(reply, "error", code="server_full")["message"]
        moves = (encode("insert", room=reply["room"], col=col * 7) for col in range(10_000))
        hoarder.send_raw(b"".join(moves) + encode("ping"))
        while not hoarder.input.readline().startswith(b'{"type":"pong"'):
            pass
    raise AssertionError("a million pieces met no limit")


@single_node
def test_short_of_memory_games_in_play_come_before_new_rooms(start_server):
    server = start_server("--max-memory", 8)
    ann, bob = start_match(server)
    assert "memory" in fill_until_new_rooms_are_refused(server)
    play([bob, ann], 0, 1)
    assert server.connect().join("r", token=ann.token).player == 1


@pytest.mark.stores("sqlite")
def test_short_of_disk_games_in_play_come_before_new_rooms(running):
    server = running(Server("--max-disk", 2))
    ann, bob = start_match(server)
    assert "disk" in fill_until_new_rooms_are_refused(server)
    play([bob, ann], 0, 1)
    assert server.connect().join("r", token=ann.token).player == 1


@single_node
def test_coming_back_again_and_again_cannot_grow_a_room_past_the_limit(start_server):
    server = start_server("--max-memory", 1, "--no-limits")
    ann = server.connect().join("r", rules=OPEN)
    while ann.ask("insert", col=0)["type"] == "ok":
        ann.send_raw(encode("insert", col=0) * 1000)
    comeback = {"room": "r", "token": ann.token, "since": ann.seq}
    for _ in range(20):
        server.connect().join(**comeback)
    assert "memory" in server.connect().refused("server_full", "join", **comeback)


@single_node
def test_spectators_cannot_pass_the_memory_limit(start_server):
    server = start_server("--max-memory", 1)
    host = server.connect()
    for number in range(50):
        host.join(f"r{number}")
    for _ in range(100):
        watcher = server.connect()
        replies = [watcher.ask("join", room=f"r{number}", spectate=True) for number in range(50)]
        if replies[-1]["type"] == "error":
            break
    assert "memory" in check(replies[-1], "error", code="server_full")["message"]
