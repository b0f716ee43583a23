"""Nothing that anyone has seen is lost. $CONNECTN_KILLS sets the kill test's count."""
import os
import random
import signal
import threading
import time

import pytest

from harness import CLASSIC, OPEN, all_expect, check, encode, eventually, play, start_match

pytestmark = pytest.mark.stores("sqlite", "redis")
KILLS = int(os.environ.get("CONNECTN_KILLS", 8))


@pytest.fixture(params=["kill", "stop"])
def restart(request, server):
    def restart_after(seconds=0):
        getattr(server, request.param)()
        time.sleep(seconds)
        server.restart()

    return restart_after


def resume(server, *players):
    """Takes back the seats. The new clients have read everything."""
    clients = [server.connect().join(player.room, token=player.token) for player in players]
    for client in clients[:-1]:
        client.until("player", seq=clients[-1].seq)
    return clients


def test_a_game_goes_on_where_it_was(server, restart):
    players = ann, bob = start_match(server, **CLASSIC, opening=[3])
    play(players, 2, 3, 2, 3, 2)
    restart()
    players = resume(server, ann, bob)
    assert players[0].joined == ann.joined
    check(players[0].synced, "synced", phase="playing", ply=6, next=1)
    players[0].send("insert", col=3)
    all_expect(players, "move", ply=7, row=3, win=True)


def test_offers_undos_and_players_who_are_out_are_kept(server, restart):
    players = ann, bob, cat = start_match(server, seats=3)
    play(players, 0, 0, 0, 0)
    cat.ok("resign")
    for what, offerers in ("undo", [ann, bob]), ("draw", [bob]):
        for player in offerers:
            player.ok("offer", what=what)
    restart()
    ann, = resume(server, ann)
    check(ann.synced, "synced", ply=3, next=1)
    ann.send("offer", what="draw")
    ann.until("end", reason="agreed")


def test_a_private_room_stays_private(server, restart):
    start_match(server, password="secret")
    restart()
    client = server.connect()
    assert client.ask("rooms")["rooms"] == []
    client.refused("bad_password", "join", room="r", spectate=True, password="guess")
    client.watch("r", password="secret")


def test_an_open_room_keeps_its_board_and_its_count_of_joiners(server, restart):
    ann = server.connect().join("r", rules={**OPEN, "n": 2})
    ann.ok("insert", col=-2**53 + 1, player=10**9)
    ann.ok("leave")
    restart()
    bob = server.connect().join("r")
    assert bob.player == 2
    check(bob.ask("insert", col=-2**53 + 1, player=10**9), "ok", ply=2, row=1, win=True)


def test_closed_rooms_stay_closed_and_readable(server, restart):
    records = []
    for n in 3, 5:
        ann = server.connect().join("r", rules={"n": n})
        ann.ok("leave")
        eventually(lambda: ann.replay(ann.record)[-1]["type"] == "closed")
        records.append((ann.record, ann.replay(ann.record)))
    restart()
    reader = server.connect()
    assert reader.ask("rooms")["rooms"] == []
    assert [(record, reader.replay(record)) for record, _ in records] == records


@pytest.mark.stores("sqlite")
class TestSeatsAndClocksOnOneNode:
    """In a cluster other nodes may live on, so a node's start is not the server's."""

    def test_seats_in_play_are_away_and_others_are_freed(self, server, restart):
        start_match(server)
        waiting = server.connect().join("waiting", rules={"n": 5})
        restart()
        watcher = server.connect().watch("r")
        assert [seat["status"] for seat in watcher.synced["players"]] == ["away", "away"]
        watcher.refused("bad_token", "join", room="waiting", token=waiting.token)
        watcher.join("waiting")
        assert (watcher.player, watcher.joined["rules"]["n"]) == (1, 5)

    def test_a_matchmade_room_is_still_offered(self, server, restart):
        room = server.connect().join().room
        restart()
        assert server.connect().join().room == room

    def test_every_seat_has_a_fresh_grace(self, server):
        ann, bob = start_match(server, grace=1)
        bob.close()
        ann.expect("player", status="away")
        server.kill()
        time.sleep(1)
        began = time.time()
        server.restart()
        ann, = resume(server, ann)
        assert ann.expect("player", player=2, status="out")["at"] >= int(began * 1000) + 1000
        ann.expect("end", winner=1, reason="abandon")

    def test_the_time_that_the_server_was_down_is_charged_to_nobody(self, server, restart):
        players = start_match(server, clock={"initial": 0.9, "increment": 0})
        first, second = play(players, 0)["clocks"]
        restart(1)
        _, bob = resume(server, *players)
        assert bob.synced["clocks"][0] == first and 0 < bob.synced["clocks"][1] <= second
        bob.expect("player", player=2, status="out")
        bob.expect("end", winner=1, reason="time")


class Load(threading.Thread):
    """Keeps a connection busy until the server dies. `seen` has each record's events as seen."""

    def __init__(self, client, name, seed):
        super().__init__()
        self.client, self.prefix, self.dice = client, name, random.Random(seed)
        self.seen = {}
        self.has_moved = threading.Event()
        self.failure = None

    def run(self):
        try:
            for number in range(10**6):
                self.play_in(f"{self.prefix}-{number}")
        except (EOFError, OSError):
            pass
        except BaseException as failure:
            self.failure = failure

    def play_in(self, room):
        """Matches close and go to the archive as they are left; open rooms stay live."""
        is_open = self.dice.random() < 0.3
        self.client.send("join", room=room, rules={**OPEN, "grace": 0} if is_open else {
            "n": 50, "grace": 0, "seats": 2, "opening": list(range(self.dice.randrange(1, 40)))})
        if is_open:
            for _ in range(self.dice.randrange(5)):
                count = self.dice.randrange(30)
                self.exchange(encode("insert", col=self.dice.randrange(9)) * count)
        else:
            self.exchange(encode("bot", level="easy"))
        self.exchange(encode("leave"))

    def exchange(self, requests):
        self.client.send_raw(requests + encode("ping"))
        while (line := self.client.read()) != {"type": "pong"}:
            if line is None:
                raise EOFError
            assert line["type"] != "error", line
            if line["type"] == "joined":
                self.events = self.seen[line["record"]] = []
            elif "at" in line:
                self.events.append(line)
            if line["type"] == "move":
                self.has_moved.set()


def check_kept(reader, seen):
    for record, events in seen.items():
        stored = reader.replay(record)
        assert len(stored) >= len(events), f"record {record} lost events"
        for kept, event in zip(stored, events):
            assert all(kept[key] == event[key] for key in event.keys() - {"past", "next"})


def test_a_busy_server_killed_at_random_moments_keeps_every_move_that_anyone_saw(start_server):
    server = start_server("--no-limits")
    dice = random.Random(KILLS)
    history = []
    for kill in range(KILLS):
        loads = [Load(server.connect(), f"k{kill}c{i}", dice.random()) for i in range(3)]
        for load in loads:
            load.start()
        assert loads[0].has_moved.wait(30), loads[0].failure
        time.sleep(dice.uniform(0, 0.03))
        server.kill()
        seen = {}
        for load in loads:
            load.join()
            assert not load.failure
            seen |= load.seen
        server.close_clients()
        server.restart()
        history.append(seen)
        for earlier in seen, dice.choice(history):
            check_kept(server.connect(), earlier)
    moves = sum(e["type"] == "move" for seen in history for log in seen.values() for e in log)
    print(f"{KILLS} kills, {moves} moves seen")
    reader = server.connect()
    for seen in history:
        check_kept(reader, seen)
        reader.quiet()


def test_a_stop_in_the_midst_of_a_flood_keeps_what_was_answered(server):
    ann = server.connect().join("r", rules=OPEN)
    ann.send_raw(encode("insert", col=0) * 20_000)
    ann.expect("move")
    server.process.send_signal(signal.SIGTERM)
    check(ann.read_to_end()[-1], "error", code="shutting_down")
    ann.close()
    server.stop()
    server.restart()
    check_kept(server.connect(), {ann.record: ann.events})
