"""The `bot` request. The opponent's strength is measured elsewhere."""
import pytest

from harness import CLASSIC, all_expect, check, eventually, start_match


def against_bot(server, level="hard", **rules):
    ann = server.connect().join("r", rules=rules)
    ann.send("bot", level=level)
    ann.until("start")
    return ann


def exchange(ann, col):
    """Plays a move, and returns the bot's answer."""
    ann.send("insert", col=col)
    return ann.until("move", player=2)


@pytest.mark.parametrize("level", [None, "easy", "normal", "HARD"])
def test_it_takes_the_free_seat_and_answers(server, level):
    ann = server.connect().join("r", rules=CLASSIC)
    ann.send("bot", level=level, id=1)
    assert (level or "normal").lower() in ann.expect("player", player=2, status="joined")["name"]
    ann.expect("start", next=1)
    ann.expect("ok", id=1)
    check(exchange(ann, 3), "move", ply=2, next=1)


def test_it_needs_a_free_seat(server):
    ann, _ = start_match(server)
    ann.refused("room_full", "bot")
    ann.quiet()


def test_it_takes_no_seat_in_mid_game_but_does_after(server):
    ann, bob, cat = start_match(server, seats=3)
    cat.ok("leave")
    ann.until("player", status="left")
    ann.refused("room_full", "bot")
    bob.ok("resign")
    ann.until("end")
    ann.send("bot")
    ann.expect("player", player=3, status="joined")
    ann.expect("start", game=2)


def test_players_and_the_spectator_who_made_the_room_may_ask(server):
    host = server.connect().watch("r", rules={"seats": 4})
    guest = server.connect().watch("r", rules={"seats": 4})
    ann = server.connect().join("r")
    guest.refused("not_a_player", "bot")
    host.ok("bot")
    ann.ok("bot")
    for seat in 1, 2, 3:
        guest.expect("player", player=seat, status="joined")
    guest.quiet()


def test_two_play_a_whole_game_for_a_host(server):
    host = server.connect().watch("r", rules={"rows": 4, "cols": 4, "n": 3})
    host.send("bot", level="easy")
    host.send("bot", level="hard")
    assert host.until("end")["reason"] in ("win", "full")
    host.quiet()


@pytest.mark.parametrize("level", ["easy", "normal", "hard"])
@pytest.mark.parametrize("far", [0, -2**53 + 1, 2**53 - 3], ids=["near", "far left", "far right"])
def test_it_takes_a_win_and_blocks_one_anywhere_on_an_endless_board(server, level, far):
    for opening, win in ([0, 2, 0, 2, 0, 2, 1], True), ([2, 0, 2, 0, 2], False):
        ann = server.connect().join(rules={"opening": [far + col for col in opening]})
        ann.send("bot", level=level)
        ann.until("move", ply=len(opening) + 1, player=2, col=far + 2, win=win)


@pytest.mark.parametrize("edge", [-2**53 + 1, 2**53 - 1])
def test_it_stays_within_the_columns_that_json_can_carry(server, edge):
    inward = 1 if edge < 0 else -1
    ann = server.connect().join("r", rules={"n": 3, "rows": 1, "opening": [
        edge + 2 * inward, edge + inward, edge + 20 * inward, edge, edge + 30 * inward]})
    ann.send("bot", level="hard")
    assert abs(ann.until("move", ply=6)["col"]) < 2**53


@pytest.mark.parametrize("rules", [{}, {"diagonals": False}, {"n": 5}], ids=str)
def test_it_beats_a_player_who_pays_no_attention(server, rules):
    ann = against_bot(server, "normal", max_moves=60, **rules)
    col = 0
    while "next" in exchange(ann, col):
        col += 1000
    ann.expect("end", winner=2, reason="win")


def test_many_fill_many_seats(server):
    ann = server.connect().join("r", rules={"seats": 6, "n": 5})
    for _ in range(5):
        ann.ok("bot", level="easy")
    ann.until("start")
    ann.send("insert", col=0)
    for seat in range(1, 7):
        ann.expect("move", player=seat, next=seat % 6 + 1)
    ann.quiet()


def test_it_agrees_to_an_undo(server):
    ann = against_bot(server, **CLASSIC)
    exchange(ann, 3)
    ann.send("offer", what="undo")
    ann.until("undo", ply=0, next=1)
    check(exchange(ann, 0), "move", ply=2)


def test_a_move_thought_out_before_an_undo_is_never_played(server):
    ann = against_bot(server, n=5)
    ann.send("insert", col=0)
    ann.send("offer", what="undo")
    ann.until("offer", player=1)
    if ann.read()["type"] == "move":  # It answered first, which voided the offer.
        ann.send("offer", what="undo")
    ann.until("undo", ply=0, next=1)
    check(exchange(ann, 10**6), "move", ply=2)
    ann.quiet()


def test_it_agrees_to_a_rematch_and_moves_first(server):
    ann = against_bot(server, "easy", **CLASSIC)
    ann.ok("resign")
    ann.send("offer", what="rematch")
    ann.until("start", game=2, next=2)
    ann.expect("move", ply=1, player=2, next=1)


def test_it_does_not_agree_to_a_draw(server):
    ann = against_bot(server, "easy", **CLASSIC)
    ann.ok("offer", what="draw")
    exchange(ann, 3)


def test_it_does_not_keep_a_room_open_even_while_it_thinks(server):
    ann = against_bot(server)
    ann.send("insert", col=0)
    ann.ok("leave")
    eventually(lambda: ann.replay(ann.record)[-1]["type"] == "closed")


def test_a_game_between_two_stops_when_its_host_leaves(server):
    host = server.connect().watch("r", rules={"n": 50})
    host.send("bot", level="easy")
    host.send("bot", level="easy")
    host.until("move", ply=2)
    host.ok("leave")
    eventually(lambda: host.replay(host.record)[-1]["type"] == "closed")


def test_it_fills_a_matchmade_room_which_is_then_offered_to_nobody(server):
    ann = server.connect().join()
    ann.ok("bot")
    assert server.connect().join().room != ann.room


def test_its_moves_reach_every_member(server):
    ann = against_bot(server, "easy")
    watcher = server.connect().watch("r")
    ann.send("insert", col=0)
    for player in 1, 2:
        all_expect([ann, watcher], "move", player=player)


@pytest.mark.stores("sqlite", "redis")
@pytest.mark.parametrize("thinking", [False, True], ids=["waiting", "thinking"])
def test_its_seat_survives_a_restart(server, thinking):
    ann = against_bot(server, **CLASSIC)
    ann.ok("insert", col=3)
    if not thinking:
        ann.until("move", player=2)
    server.restart()
    again = server.connect().join("r", token=ann.token)
    assert again.synced["players"][1]["status"] == "joined"
    if again.synced["next"] == 2:
        again.until("move", ply=2)
    check(exchange(again, 3), "move", ply=4)
