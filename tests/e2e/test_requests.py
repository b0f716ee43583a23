"""Ids, the order of replies, and the refusal of requests that are badly formed."""
import pytest

from harness import ABSENT, OPEN, all_expect, check, encode, play, start_match

LARGEST = 2**53 - 1


@pytest.fixture
def client(server):
    """Alone in the open room "r", where nearly anything well formed is allowed."""
    return server.connect().join("r", rules=OPEN)


def test_an_id_comes_back_as_it_went(client):
    for request_id in 0, 7, -3, 10**15, LARGEST, "", "7", 'a"\\b', "x" * 64, "é" * 32:
        client.send("ping", id=request_id)
        client.expect("pong", id=request_id)
    client.send("ping", id=3.0)
    client.expect("pong", id=3)


def test_a_bad_id_is_refused(client):
    for request_id in 1.5, True, [1], {}, "x" * 65, "é" * 33:
        client.send("insert", col=0, id=request_id)
        assert "id" in client.expect("error", code="bad_request")["message"]
    client.quiet()


def test_without_an_id_only_ok_is_left_out(client):
    client.send("hello", name="ann")
    client.send("insert", col=0)
    client.send("ping")
    client.send("rooms")
    client.send("insert")
    client.expect("move", id=ABSENT)
    for kind in "pong", "rooms", "error":
        client.expect(kind, id=ABSENT)
    client.quiet()


def test_replies_keep_request_order_and_follow_their_events(server):
    client = server.connect()
    requests = [
        ("join", {"room": "r", "rules": OPEN}), ("insert", {"col": 0}), ("ping", {}),
        ("insert", {}), ("chat", {"text": "hi"}), ("rooms", {}), ("hello", {}), ("leave", {}),
    ]
    client.send_raw(b"".join(
        encode(kind, id=number, **fields) for number, (kind, fields) in enumerate(requests)
    ))
    client.stop_sending()
    assert [(line["type"], line.get("id")) for line in client.read_to_end()[:13]] == [
        ("joined", 0), ("created", None), ("synced", None), ("player", None),
        ("move", None), ("ok", 1), ("pong", 2), ("error", 3), ("chat", None), ("ok", 4),
        ("rooms", 5), ("ok", 6), ("player", None),
    ]


def test_a_reply_follows_every_event_that_its_request_caused(server):
    ann, bob = start_match(server, n=1)
    ann.send("insert", col=5, id=1)
    move = all_expect([ann, bob], "move", id=ABSENT)
    all_expect([ann, bob], "end")
    ann.expect("ok", id=1, seq=move["seq"], ply=1, row=0, win=True)
    bob.quiet()


def test_order_holds_across_rooms(server):
    client = server.connect().join("a", rules=OPEN).join("b", rules=OPEN)
    rooms = ["a", "b", "b", "a"] * 50
    client.send_raw(b"".join(encode("insert", room=r, col=i, id=i) for i, r in enumerate(rooms)))
    moved = set()
    for number, room in enumerate(rooms):
        while (line := client.read())["type"] == "move":
            moved.add((line["room"], line["col"]))
        check(line, "ok", id=number)
        assert (room, number) in moved


def test_null_means_absent(server):
    client = server.connect().join(
        "r", name=None, password=None, spectate=None, token=None, since=None,
        rules={**OPEN, "n": None, "rows": None, "clock": None, "seats": None, "opening": None},
    )
    assert client.joined["rules"]["n"] == 4
    client.send("insert", col=0, room=None, after=None, player=None, id=None)
    client.expect("move", player=1)
    assert "col" in client.refused("bad_request", "insert", col=None)
    client.quiet()


def test_whole_numbers_may_be_written_in_any_json_form(client):
    for text, col in (b"3.0", 3), (b"1e2", 100), (b"-0", 0), (b"-2.50E1", -25):
        client.send_raw(b'{"type":"insert","player":2.0,"col":%b}\n' % text)
        client.expect("move", col=col, player=2)


def test_columns_come_back_digit_for_digit(client):
    for col in LARGEST, -LARGEST, 10**15, 5000000000000001, 2**31, -2**32:
        client.send("insert", col=col)
        client.expect("move", col=col, row=0)


def test_columns_past_the_range_are_bad_columns(client):
    for col in LARGEST + 1, -LARGEST - 1, LARGEST + 2, 2**64, 1e300:
        assert client.refused("bad_column", "insert", col=col)
    client.send_raw(b'{"type":"insert","col":1e400}\n')
    client.expect("error", code="bad_column")
    client.quiet()


BAD_FIELDS = {
    "insert": [
        ({}, "col"), ({"col": 3.5}, "col"), ({"col": "3"}, "col"), ({"col": True}, "col"),
        ({"col": [3]}, "col"), ({"col": 0, "colum": 1}, "colum"), ({"col": 0, "text": "x"}, "text"),
        ({"col": 0, "after": -1}, "after"), ({"col": 0, "after": "2"}, "after"),
        ({"col": 0, "player": 0}, "player"), ({"col": 0, "player": 1.5}, "player"),
        ({"col": 0, "player": 2**32 + 1}, "player"), ({"col": 0, "room": 7}, "room"),
    ],
    "join": [
        ({"room": "x", "pasword": "p"}, "pasword"), ({"room": "x", "password": 1}, "password"),
        ({"room": "x", "spectate": "yes"}, "spectate"), ({"room": "x", "name": 7}, "name"),
        ({"room": "x", "rules": []}, "rules"), ({"room": "x", "rules": {"colls": 7}}, "colls"),
        ({"room": "x", "n": 5}, "n"), ({"room": "x", "since": -1}, "since"),
        ({"room": "x", "since": 0.5}, "since"), ({"room": "x", "token": 7}, "token"),
        ({"token": "0" * 32}, "room"), ({"spectate": True}, "room"),
    ],
    "offer": [({}, "what"), ({"what": "tea"}, "what"), ({"what": 1}, "what")],
    "chat": [({}, "text"), ({"text": 5}, "text")],
    "bot": [({"level": "brutal"}, "level"), ({"level": 1}, "level")],
    "rooms": [({"limit": -1}, "limit"), ({"limit": 1.5}, "limit"), ({"after": 3}, "after")],
    "replay": [({}, "record"), ({"record": 1}, "record")],
    "hello": [({"timeout": -1}, "timeout"), ({"timeout": "5"}, "timeout"), ({"name": []}, "name")],
    "ping": [({"room": "r"}, "room")],
    "leave": [({"rooom": "r"}, "rooom")],
    "resign": [({"col": 1}, "col")],
}


@pytest.mark.parametrize("kind", BAD_FIELDS)
def test_a_bad_field_is_named_and_changes_nothing(client, kind):
    for fields, culprit in BAD_FIELDS[kind]:
        assert culprit in client.refused("bad_request", kind, **fields), fields
    client.quiet()
    assert [row["room"] for row in client.ask("rooms")["rooms"]] == ["r"]


@pytest.mark.parametrize("line, culprit", [
    (b'{"type":"insert","col":1,"col":2,"id":9}', "col"),
    (b'{"type":"insert","col":1,"COL":1,"id":9}', "col"),
    (b'{"type":"ping","type":"ping","id":9}', "type"),
    (b'{"type":"join","room":"x","rules":{"rows":6,"rows":7},"id":9}', "rows"),
    (b'{"type":"join","rules":{"clock":{"per_move":1,"per_move":2}},"id":9}', "per_move"),
    (b'{"col":1,"id":9}', "type"),
    (b'{"type":5,"id":9}', "type"),
])
def test_a_repeated_or_missing_key_is_named(client, line, culprit):
    client.send_raw(line + b"\n")
    assert culprit in client.expect("error", code="bad_request", id=9)["message"].lower()
    client.quiet()


def test_an_unknown_type_is_named(client):
    assert "teleport" in client.refused("unknown_type", "teleport")
    assert "move" in client.refused("unknown_type", "move", col=3)
    client.quiet()


def test_a_message_quotes_any_key_as_valid_text(client):
    for padding in range(4):
        assert client.refused("bad_request", "ping", **{"x" * padding + "𝄞" * 2000: 1})
        assert client.refused("unknown_type", "x" * padding + "𝄞" * 2000)
    assert "%s%n" in client.refused("bad_request", "ping", **{"%s%n": 1})


def test_an_error_has_the_id_and_the_room(server):
    _, bob = start_match(server)
    for room in None, "R":
        bob.send("insert", col=0, id="mine", room=room)
        bob.expect("error", code="not_your_turn", id="mine", room="r")


@pytest.mark.parametrize("kind, fields", [
    ("insert", {"col": 0}), ("resign", {}), ("offer", {"what": "draw"}), ("leave", {}),
    ("chat", {"text": "hi"}), ("bot", {}),
])
def test_a_request_for_a_room_needs_membership_and_no_doubt_which(server, kind, fields):
    ann, _ = start_match(server)
    client = server.connect()
    client.refused("not_in_room", kind, **fields)
    client.refused("not_in_room", kind, room="r", **fields)
    client.join("a").join("b")
    assert "room" in client.refused("bad_request", kind, **fields)
    client.quiet()
    ann.quiet()


def test_room_may_be_left_out_again_after_leaving_the_others(client):
    client.join("other").ok("leave", room="other")
    client.ok("insert", col=0)
    client.until("move", room="r")


def test_names_and_chat_take_any_script_up_to_their_limits(server):
    for number, letter in enumerate("a棋😀ש"):
        client = server.connect().join(f"r{number}", name=letter * 32)
        assert client.arrival["name"] == letter * 32
        client.send("chat", text=letter * 500)
        client.expect("chat", player=1, name=letter * 32, text=letter * 500)
        assert "500" in check(client.ask("chat", text=letter * 501), "error")["message"]
        assert "32" in check(client.ask("join", room="x", name=letter * 33), "error")["message"]
        client.quiet()


def test_names_and_chat_take_no_control_characters(client):
    for control in "\n\r\t\x1b\x07\x7f\x85\x9b":
        text = f"a{control}b".encode("unicode_escape").replace(b"\\x", b"\\u00")
        for request in b'"chat","text"', b'"hello","name"', b'"join","room":"x","name"':
            client.send_raw(b'{"type":%b:"%b"}\n' % (request, text))
            assert "control" in client.expect("error", code="bad_request")["message"]
    client.quiet()


def test_chat_from_spectators_only_while_no_match_is_running(server):
    host = server.connect().watch("r", name="host", rules={"n": 2})
    host.send("chat", text="welcome")
    assert host.expect("chat", name="host", text="welcome").get("player") is None
    ann, bob = start_match(server)
    host.until("start")
    assert check(host.ask("chat", text="try column 1"), "error", code="not_a_player")["message"]
    bob.send("chat", text="good luck")
    all_expect([ann, bob, host], "chat", player=2, name="p2", text="good luck", next=ABSENT)
    play([ann, bob, host], 0, 5, 0)
    all_expect([ann, bob, host], "end")
    host.send("chat", text="well played")
    all_expect([ann, bob, host], "chat", name="host")


def test_spectators_may_chat_in_an_open_room(server, client):
    server.connect().watch("r", name="fan").ok("chat", text="hi")
    client.expect("chat", name="fan", text="hi")
