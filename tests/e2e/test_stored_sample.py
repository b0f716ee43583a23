"""Files that released servers wrote must open for ever. make_stored_sample.py writes them."""
import json
import shutil

import pytest

from harness import Server, check
from paths import SOURCE

pytestmark = pytest.mark.stores("sqlite")
SAMPLES = SOURCE / "tests/e2e/stored"


@pytest.fixture(params=["format-1"])
def sample(request):
    return SAMPLES / request.param


@pytest.fixture
def rooms(sample):
    return json.loads(sample.with_suffix(".json").read_text(encoding="utf-8"))


@pytest.fixture
def server(sample, running, tmp_path):
    copy = shutil.copyfile(sample.with_suffix(".db"), tmp_path / "games.db")
    return running(Server("--db", copy))


@pytest.fixture
def resume(server, rooms):
    return lambda room, player: server.connect().join(room, token=rooms[room]["tokens"][player - 1])


def test_every_event_reads_as_it_did(server, rooms):
    for room in rooms.values():
        stored = server.connect().replay(room["record"])
        assert len(stored) >= len(room["events"]) > 0
        for event, written in zip(stored, room["events"]):
            assert event.items() >= written.items()


def test_the_live_public_rooms_are_listed(server):
    listed = server.connect().ask("rooms")["rooms"]
    assert [row["room"] for row in listed] == ["bot", "offers", "open", "timed"]


def test_a_private_game_keeps_its_password_and_can_be_won(server, resume):
    server.connect().refused("bad_password", "join", room="private", spectate=True, password="no")
    server.connect().watch("private", password="secret")
    check(resume("private", 1).ask("insert", col=3), "ok", ply=7, row=3, win=True)


def test_clocks_stand_where_they_were(rooms, resume):
    first, second = rooms["timed"]["events"][-1]["clocks"]
    bob = resume("timed", 2)
    assert bob.synced["clocks"][0] == first and 0 < bob.synced["clocks"][1] <= second
    check(bob.ask("insert", col=0), "ok", ply=4, row=2)


def test_an_offer_still_stands(resume):
    ann = resume("offers", 1)
    check(ann.synced, "synced", ply=3, next=1)
    ann.send("offer", what="draw")
    ann.until("end", reason="agreed")


def test_an_open_room_keeps_its_board(server):
    joiner = server.connect().join("open")
    assert joiner.player == 3
    check(joiner.ask("insert", col=1 - 2**53, player=10**9), "ok", ply=63, row=2, win=True)


def test_the_built_in_opponent_plays_on(resume):
    ann = resume("bot", 1)
    ann.ok("insert", col=0)
    ann.until("move", player=2, ply=4)
