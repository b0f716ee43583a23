"""`join` without a room."""
import collections

from harness import CLASSIC, all_expect, check, eventually, play


def test_two_strangers_are_paired_with_a_clock(server):
    ann, bob = server.connect().join(), server.connect().join()
    assert (ann.room, ann.player, bob.player) == (bob.room, 1, 2)
    assert ann.joined["rules"]["clock"] == {"per_move": 120}
    ann.expect("player", player=2)
    all_expect([ann, bob], "start", next=1, clocks=[120_000, 120_000])
    play([ann, bob], 0)
    assert server.connect().watch(ann.room).synced["ply"] == 1


def test_only_the_same_rules_are_paired(server):
    kinds = [
        {}, {"n": 5}, CLASSIC, {"rows": 6}, {"diagonals": False}, {"seats": 3}, {"grace": 5},
        {"max_moves": 99}, {"clock": {"per_move": 5}}, {"clock": {"initial": 120, "increment": 0}},
        {"opening": [1]}, {"opening": [2]},
    ]
    rooms = [server.connect().join(rules=rules).room for rules in kinds]
    assert len(set(rooms)) == len(kinds)
    assert [server.connect().join(rules=rules).room for rules in kinds] == rooms


def test_defaults_spelt_out_are_the_same_rules(server):
    spelt_out = {"n": 4, "seats": 2, "diagonals": True, "clock": {"per_move": 120}}
    assert server.connect().join().room == server.connect().join(rules=spelt_out).room


def test_a_connection_is_never_paired_with_itself_and_the_longest_wait_goes_first(server):
    eager = server.connect()
    rooms = [eager.join().room for _ in range(4)]
    assert len(set(rooms)) == 4
    assert [server.connect().join().room for _ in rooms] == rooms


def test_a_named_room_is_never_offered(server):
    server.connect().join("named", rules={"clock": {"per_move": 120}})
    assert server.connect().join().room != "named"


def test_a_room_that_has_started_is_never_offered_again(server):
    ann, bob = server.connect().join(), server.connect().join()
    ann.ok("leave")
    bob.until("player", status="left")
    assert server.connect().join().room != bob.room


def test_a_room_filled_by_name_is_not_offered(server):
    ann = server.connect().join()
    server.connect().join(ann.room)
    assert server.connect().join().room != ann.room


def test_a_seat_given_up_while_waiting_is_offered_again(server):
    ann, bob = (server.connect().join(rules={"seats": 3}) for _ in range(2))
    ann.ok("leave")
    bob.expect("player", status="left")
    cat = server.connect().join(rules={"seats": 3})
    assert (cat.room, cat.player) == (bob.room, 1)


def test_nobody_is_paired_with_a_lost_player(server):
    ann, bob = server.connect().join(), server.connect()
    ann.close()
    eventually(lambda: len(bob.replay(ann.record)) > 2)
    check(bob.join().joined, "joined", player=1)
    bob.quiet()
    assert server.connect().join().room == bob.room


def test_a_password_never_leads_to_a_room_that_strangers_can_enter(server):
    public = server.connect().join()
    reply = server.connect().ask("join", password="secret")
    assert reply.get("room") != public.room
    assert server.connect().join().room == public.room
    assert server.connect().join().player == 1


def test_a_crowd_that_arrives_at_once_is_all_paired(server):
    crowd = [server.connect() for _ in range(40)]
    for client in crowd:
        client.send("join")
    rooms = collections.Counter(client.expect("joined")["room"] for client in crowd)
    assert set(rooms.values()) == {2}
    for client in crowd:
        client.until("start")
