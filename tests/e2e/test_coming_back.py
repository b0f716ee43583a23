"""Lost connections: the grace, tokens, and `hello` with a timeout."""
import time

import pytest

from harness import ABSENT, all_expect, check, eventually, play, start_match


@pytest.mark.parametrize("how", ["close", "reset", "stop_sending"])
def test_a_seat_is_held_and_taken_back(server, how):
    ann, bob = start_match(server)
    play([ann, bob], 0)
    getattr(ann, how)()
    bob.expect("player", player=1, name="p1", status="away", next=ABSENT)
    server.connect().refused("room_full", "join", room="r")
    play([bob], 1)

    again = server.connect().join("r", token=ann.token, since=5)
    assert (again.player, again.record) == (1, ann.record)
    assert [(event["seq"], event["type"]) for event in again.past] == [(6, "player"), (7, "move")]
    check(again.synced, "synced", seq=7, ply=2, next=1)
    assert again.synced["players"][0] == {"player": 1, "name": "p1", "status": "away"}
    assert again.arrival == bob.expect("player", player=1, name="p1", status="back", next=ABSENT)
    check(play([bob, again], 2), "move", player=1, ply=3)


def test_a_token_serves_again_and_again_and_needs_no_password(server):
    client, bob = start_match(server, password="secret")
    for _ in range(3):
        client.close()
        bob.expect("player", status="away")
        client = server.connect().join("r", token=client.token)
        bob.expect("player", status="back")


def test_outstaying_the_grace_loses_the_game_and_the_seat(server):
    ann, bob = start_match(server, grace=1)
    bob.close()
    away = ann.expect("player", player=2, status="away")
    out = ann.expect("player", player=2, status="out")
    assert out["at"] - away["at"] >= 1000
    ann.expect("end", winner=1, reason="abandon")
    ann.expect("player", player=2, status="left")
    server.connect().refused("bad_token", "join", room="r", token=bob.token)


def test_with_three_seats_play_goes_on_without_the_lost_player(server):
    ann, *others = start_match(server, seats=3, grace=0)
    ann.close()
    for player in others:
        player.until("player", player=1, status="out", next=2)
    all_expect(others, "player", player=1, status="left")
    check(play(others, 0, 0), "move", next=2)


def test_coming_back_ends_the_grace_and_a_new_loss_starts_another(server):
    ann, bob = start_match(server, grace=1)
    ann.close()
    bob.expect("player", status="away")
    time.sleep(0.1)
    server.connect().join("r", token=ann.token).close()
    bob.expect("player", status="back")
    away = bob.expect("player", status="away")
    assert bob.expect("player", status="out")["at"] - away["at"] >= 1000


def test_a_room_with_only_held_seats_stays_open(server):
    players = start_match(server)
    reader = server.connect()
    for player in players:
        player.close()
    eventually(lambda: len(reader.replay(players[0].record)) == 6)
    check(reader.join("r", token=players[1].token).synced, "synced", phase="playing", next=1)


def test_a_room_closes_when_its_held_seats_run_out(server):
    ann, bob = start_match(server, grace=1)
    ann.close()
    bob.expect("player", status="away")
    time.sleep(0.02)
    bob.close()
    reader = server.connect()
    eventually(lambda: reader.replay(ann.record)[-1]["type"] == "closed")
    ends = [event for event in reader.replay(ann.record) if event["type"] == "end"]
    assert [(end["winner"], end["reason"]) for end in ends] == [(2, "abandon")]


def test_before_the_start_a_lost_seat_is_freed_at_once(server):
    ann, bob = (server.connect().join("r", rules={"seats": 3}) for _ in range(2))
    ann.close()
    bob.expect("player", player=1, status="left")
    server.connect().refused("bad_token", "join", room="r", token=ann.token)
    assert server.connect().join("r").player == 1
    bob.expect("player", player=1, status="joined")
    bob.quiet()


def test_after_the_end_a_lost_seat_is_freed_at_once(server):
    ann, bob = start_match(server)
    bob.ok("resign")
    ann.until("end")
    ann.close()
    bob.until("end")
    bob.expect("player", player=1, status="left")


def test_the_seat_of_a_player_who_is_out_is_not_held(server):
    ann, _, cat = start_match(server, seats=3)
    cat.ok("resign")
    cat.close()
    ann.expect("player", player=3, status="out")
    ann.expect("player", player=3, status="left")


def test_a_player_who_was_away_at_the_end_can_come_back_to_see_it(server):
    ann, bob = start_match(server, n=1)
    bob.close()
    ann.expect("player", status="away")
    ann.ok("insert", col=0)
    again = server.connect().join("r", token=bob.token)
    check(again.past[-1], "end", winner=1)
    check(again.synced, "synced", phase="over")


def test_a_newcomer_never_starts_a_game_against_a_ghost(server):
    ann, bob = start_match(server)
    bob.close()
    ann.expect("player", status="away")
    ann.ok("leave")
    cat = server.connect().join("r")
    check(server.connect().watch("r").synced, "synced", phase="over")
    assert server.connect().join("r").player != cat.player
    cat.until("start", game=2)


def test_a_lost_connection_is_lost_in_each_of_its_rooms(server):
    ann, bob = start_match(server)
    ann.join("waiting")
    watcher = server.connect().watch("waiting")
    ann.close()
    bob.expect("player", status="away")
    watcher.expect("player", status="left")


def test_a_token_takes_one_seat_from_a_live_connection_and_leaves_it_the_rest(server):
    ann = server.connect().join("a")
    token = ann.token
    ann.join("b")
    check(server.connect().join("a", token=token).arrival, "player", player=1, status="back")
    ann.expect("error", code="replaced", room="a", id=ABSENT)
    ann.refused("not_in_room", "chat", room="a", text="hi")
    ann.send("chat", text="hi")
    ann.expect("chat", room="b")


def test_wrong_tokens(server):
    ann, _ = start_match(server)
    elsewhere = server.connect().join("other").token
    near_miss = ann.token[:-1] + ("0" if ann.token[-1] != "0" else "1")
    client = server.connect()
    for token in "x", ann.token[:-1], ann.token + "0", near_miss, ann.record, elsewhere:
        client.refused("bad_token", "join", room="r", token=token)
    assert client.ask("join", room="none", token=ann.token)["code"] in ("bad_token", "no_such_room")
    assert [row["room"] for row in client.ask("rooms")["rooms"]] == ["other", "r"]
    ann.quiet()


def test_a_wrong_token_never_takes_a_free_seat(server):
    ann = server.connect().join("r")
    server.connect().refused("bad_token", "join", room="r", token=ann.record)
    ann.quiet()


def test_silence_past_the_timeout_is_a_lost_connection(server):
    ann, bob = start_match(server)
    began = time.monotonic()
    ann.ok("hello", timeout=1)
    bob.ok("chat", text="what the server sends does not count")
    bob.until("player", player=1, status="away")
    assert time.monotonic() - began >= 0.99
    assert "chat" in [line["type"] for line in ann.read_to_end()]
    assert server.connect().join("r", token=ann.token).player == 1


def test_pings_keep_a_connection_with_a_timeout_alive(server):
    client = server.connect()
    client.ok("hello", timeout=1)
    for _ in range(13):
        time.sleep(0.1)
        client.quiet()
