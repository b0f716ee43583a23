"""Named rooms: seats, spectators, passwords, the history that a joiner gets, and closing."""
import pytest

from harness import ABSENT, CLASSIC, OPEN, all_expect, check, eventually, play, start_match


def test_the_first_joiner_line_by_line(server):
    ann = server.connect()
    ann.send("join", room="r1", name="ann", id=1)
    joined = ann.expect("joined", id=1, room="r1", player=1)
    ann.expect("created", room="r1", seq=1, past=True, rules=joined["rules"])
    ann.expect("synced", room="r1", seq=1, phase="waiting", ply=0, players=[], next=ABSENT)
    ann.expect("player", seq=2, player=1, name="ann", status="joined", past=ABSENT, next=ABSENT)
    ann.quiet()


def test_the_joiner_who_fills_the_seats_line_by_line(server):
    ann, bob = server.connect().join("r", name="ann"), server.connect()
    bob.send("join", room="r", name="bob")
    bob.expect("joined", player=2, record=ann.record, rules=ann.joined["rules"])
    bob.expect("created", past=True)
    assert bob.expect("player") == {**ann.arrival, "past": True}
    bob.expect("synced", seq=2, phase="waiting",
               players=[{"player": 1, "name": "ann", "status": "joined"}])
    all_expect([ann, bob], "player", player=2, name="bob", status="joined", next=ABSENT)
    start = all_expect([ann, bob], "start", seq=4, game=1, next=1, clocks=ABSENT)
    assert [(seat["player"], seat["name"]) for seat in start["players"]] == [(1, "ann"), (2, "bob")]


def test_tokens_and_records_are_long_and_all_different(server):
    client = server.connect()
    replies = [client.join(f"r{i}").joined for i in range(10)]
    secrets = [reply[key] for reply in replies for key in ("token", "record")]
    assert len({secret[:10] for secret in secrets}) == len({s[-10:] for s in secrets}) == 20
    assert min(map(len, secrets)) >= 20


def test_room_names_ignore_case(server):
    name = "Ab-9_.Z" + "x" * 57
    ann, bob = server.connect().join(name), server.connect().join(name.swapcase())
    assert ann.room == bob.room == name.lower()
    ann.ok("insert", room=name.upper(), col=0)
    bob.until("move", room=name.lower())


def test_bad_room_names(server):
    client = server.connect()
    for name in "", "x" * 65, "a b", "a/b", "café", 'a"b', "a:b", "{a}":
        assert "room" in client.refused("bad_request", "join", room=name), name
    assert client.ask("rooms")["rooms"] == []


def test_hello_gives_the_name_that_join_leaves_out(server):
    client = server.connect()
    client.ok("hello", name="ann")
    assert client.join("a").arrival["name"] == "ann"
    assert client.join("b", name="other").arrival["name"] == "other"


def test_a_connection_is_in_a_room_once(server):
    ann = server.connect().join("r")
    watcher = server.connect().watch("r")
    for client in ann, watcher:
        client.refused("already_joined", "join", room="R")
        client.refused("already_joined", "join", room="r", spectate=True)
        client.quiet()


def test_a_connection_plays_in_many_rooms(server):
    ann, bob = server.connect(), server.connect()
    for room in "abc":
        ann.join(room)
        bob.join(room)
        ann.until("start", room=room)
        bob.until("start", room=room)
    for col, room in enumerate("cab"):
        ann.send("insert", room=room, col=col)
        all_expect([ann, bob], "move", room=room, col=col, ply=1)


def test_a_full_room_takes_only_spectators(server):
    ann, _ = start_match(server)
    late = server.connect()
    assert "spectate" in late.refused("room_full", "join", room="r")
    assert not {"player", "token"} & late.watch("r").joined.keys()
    late.quiet()
    ann.quiet()


def test_seats_fill_from_the_lowest_free_number(server):
    ann, bob, cat = (server.connect().join("r", rules={"seats": 4}) for _ in range(3))
    bob.ok("leave")
    ann.ok("leave")
    cat.until("player", player=1, status="left")
    assert [server.connect().join("r").player for _ in range(3)] == [1, 2, 4]
    cat.until("start", next=1)


def test_a_seat_is_never_filled_in_mid_game(server):
    ann, _, cat = start_match(server, seats=3)
    cat.ok("leave")
    ann.until("player", player=3, status="left")
    server.connect().refused("room_full", "join", room="r")


def test_a_spectator_makes_a_room_only_with_rules(server):
    host = server.connect()
    host.refused("no_such_room", "join", room="r", spectate=True)
    host.watch("r", rules=CLASSIC)
    check(host.synced, "synced", phase="waiting", players=[])
    ann, bob = start_match(server)
    assert ann.joined["rules"]["cols"] == 7
    assert host.until("start") == bob.events[-1]


def test_empty_rules_set_a_table_too(server):
    assert server.connect().watch("r", rules={}).joined["rules"]["n"] == 4


def test_a_spectator_comes_and_goes_without_events(server):
    ann, bob = start_match(server)
    watcher = server.connect().watch("r")
    watcher.ok("leave")
    server.connect().watch("r").close()
    assert play([ann, bob], 0)["seq"] == 5
    watcher.quiet()


def test_a_late_spectator_gets_the_game_so_far(server):
    ann, bob = start_match(server, clock={"per_move": 100})
    play([ann, bob], 3, 3, 4)
    watcher = server.connect().watch("r")
    assert [event["type"] for event in watcher.past] == ["start", "move", "move", "move"]
    for past, live in zip(watcher.past, ann.events[3:]):
        assert past == {k: v for k, v in live.items() if k not in ("next", "clocks")} | {
            "past": True}
    check(watcher.synced, "synced", seq=7, phase="playing", ply=3, next=2)
    assert len(watcher.synced["clocks"]) == 2
    play([ann, bob, watcher], 4)


def test_history_begins_at_the_latest_start(server):
    ann, bob = start_match(server, n=1)
    ann.ok("insert", col=0)
    bob.until("end")
    check(server.connect().watch("r").synced, "synced", phase="over", ply=1, next=ABSENT)
    ann.ok("offer", what="rematch")
    bob.ok("offer", what="rematch")
    start = ann.until("start", game=2)
    for since in None, 0, 2:
        watcher = server.connect().watch("r", since=since)
        assert [event["seq"] for event in watcher.past] == [start["seq"]]
        check(watcher.synced, "synced", phase="playing", ply=0, next=2)


@pytest.mark.parametrize("since, expected", [(0, [4, 5, 6]), (4, [5, 6]), (5, [6]), (6, [])])
def test_since_leaves_out_what_the_joiner_has(server, since, expected):
    play(start_match(server), 0, 1)
    watcher = server.connect().watch("r", since=since)
    assert [event["seq"] for event in watcher.past] == expected
    check(watcher.synced, "synced", seq=6, ply=2, next=1)


def test_a_since_from_the_future_hides_no_live_event(server):
    players = start_match(server)
    watcher = server.connect().watch("r", since=1000)
    assert watcher.past == []
    play([*players, watcher], 0)


def test_a_private_room_needs_its_password_from_everyone(server):
    ann = server.connect().join("r", password="sésame")
    stranger = server.connect()
    for password in None, "Sésame", "sésame2":
        for spectate in False, True:
            stranger.refused("bad_password", "join", room="r", password=password, spectate=spectate)
    ann.quiet()
    stranger.watch("r", password="sésame")
    assert server.connect().join("r", password="sésame").player == 2


def test_a_private_room_tells_strangers_nothing(server):
    start_match(server, password="secret", n=5)
    stranger = server.connect()
    stranger.refused("bad_password", "join", room="r")
    stranger.refused("bad_password", "join", room="r", rules={"n": 3})


def test_a_password_for_a_public_room_is_refused(server):
    ann = server.connect().join("r")
    server.connect().refused("bad_password", "join", room="r", password="secret")
    ann.quiet()


def test_a_match_room_closes_with_its_last_member_and_frees_its_name(server):
    ann = server.connect().join("r", rules={"n": 5}, password="secret")
    watcher = server.connect().watch("r", password="secret")
    record = ann.record
    ann.ok("leave")
    watcher.expect("player", player=1, status="left")
    watcher.quiet()
    watcher.ok("leave")
    reader = server.connect()
    eventually(lambda: reader.replay(record)[-1]["type"] == "closed")
    reader.join("r")
    assert (reader.joined["rules"]["n"], reader.arrival["seq"]) == (4, 2)
    assert reader.record != record


def test_a_name_can_be_used_again_in_the_same_breath(server):
    client = server.connect()
    for n in range(2, 12):
        client.send("join", room="r", rules={"n": n})
        client.send("leave", id=n)
    for n in range(2, 12):
        assert client.until("joined")["rules"]["n"] == n
        client.until("ok", id=n)


def test_an_invitation_keeps_its_rules_while_its_sender_is_lost(server):
    ann = server.connect().join("r", rules={"n": 5})
    ann.close()
    bob = server.connect()
    eventually(lambda: bob.replay(ann.record)[-1].get("status") == "left")
    bob.join("r")
    assert (bob.player, bob.record, bob.joined["rules"]["n"]) == (1, ann.record, 5)
    bob.quiet()


def test_an_invitation_closes_after_the_grace(server):
    ann = server.connect().join("r", rules={"grace": 1})
    ann.close()
    reader = server.connect()
    eventually(lambda: reader.replay(ann.record)[-1]["type"] == "closed")
    left, closed = reader.replay(ann.record)[-2:]
    assert left["status"] == "left" and closed["at"] - left["at"] >= 1000
    reader.refused("no_such_room", "join", room="r", spectate=True)


def test_a_finished_room_closes_as_soon_as_its_last_member_is_lost(server):
    ann, bob = start_match(server)
    ann.ok("resign")
    bob.until("end")
    ann.close()
    bob.close()
    reader = server.connect()
    eventually(lambda: reader.replay(ann.record)[-1]["type"] == "closed")


def test_an_open_room_keeps_its_board_with_nobody_in_it(server):
    ann = server.connect().join("r", rules={**OPEN, "grace": 0})
    ann.ok("insert", col=7)
    ann.ok("leave")
    check(server.connect().join("r").ask("insert", col=7), "ok", row=1, ply=2)
