"""`rooms`."""
import random

from harness import CLASSIC, OPEN, check, eventually, start_match


def names(reply):
    return [row["room"] for row in reply["rooms"]]


def test_no_rooms(server):
    check(server.connect().ask("rooms"), "rooms", rooms=[], more=False)


def test_a_row_has_the_rules_the_phase_and_the_players(server):
    start_match(server, "playing", **CLASSIC)
    start_match(server, "over")[0].ok("resign")
    server.connect().join("waiting", name="ann")
    server.connect().join("open", rules=OPEN)
    client = server.connect()
    rows = client.ask("rooms")["rooms"]
    assert [(row["room"], row["phase"]) for row in rows] == [
        ("open", "playing"), ("over", "over"), ("playing", "playing"), ("waiting", "waiting"),
    ]
    for row in rows:
        client.watch(row["room"])
        assert (row["rules"], row["players"]) == (client.joined["rules"], client.synced["players"])


def test_private_and_closed_rooms_are_not_listed(server):
    client = server.connect().join("a").join("b", password="secret").join("c")
    client.ok("leave", room="c")
    lister = server.connect()
    eventually(lambda: names(lister.ask("rooms")) == ["a"])
    check(lister.ask("rooms", limit=1), "rooms", more=False)


def test_pages_go_by_name(server):
    rooms = [f"{letter}{number}" for letter in "a-z_.0" for number in (1, 10, 2, 3)]
    random.Random(1).shuffle(rooms)
    maker, client = server.connect(), server.connect()
    for room in rooms:
        maker.join(room)
    rooms.sort()
    after = None
    for start in range(0, 24, 8):
        page = check(client.ask("rooms", after=after, limit=8), "rooms", more=start < 16)
        assert names(page) == rooms[start:start + 8]
        after = names(page)[-1]
    check(client.ask("rooms", after=after), "rooms", rooms=[], more=False)


def test_after_need_not_name_a_room_and_ignores_case(server):
    client = server.connect().join("a").join("c").join("e")
    assert names(client.ask("rooms", after="b")) == ["c", "e"]
    assert names(client.ask("rooms", after="C")) == ["e"]


def test_without_a_limit_pages_still_reach_every_room(server):
    rooms = [f"r{number:03}" for number in range(300)]
    maker, client = server.connect(), server.connect()
    for room in rooms:
        maker.send("join", room=room)
    maker.ask("ping")
    listed, page = [], {"more": True}
    while page["more"]:
        page = client.ask("rooms", after=listed[-1] if listed else None)
        listed += names(page)
    assert listed == rooms
