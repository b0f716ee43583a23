"""Draws, undos and rematches."""
import pytest

from harness import ABSENT, all_expect, check, play, start_match


def offer(members, what, *offerers):
    for offerer in offerers:
        offerer.send("offer", what=what)
        all_expect(members, "offer", player=offerer.player, what=what, next=ABSENT)


def finish(members, loser):
    loser.send("resign")
    for member in members:
        member.until("end")


@pytest.mark.parametrize("seats", [2, 3])
def test_a_draw_needs_everyone(server, seats):
    players = start_match(server, seats=seats)
    offer(players, "draw", *players[1:])
    players[0].quiet()
    offer(players, "draw", players[0])
    all_expect(players, "end", winner=None, reason="agreed")


def test_repeating_an_offer_changes_nothing(server):
    players = ann, bob = start_match(server)
    offer(players, "draw", ann)
    ann.ok("offer", what="draw")
    ann.quiet()
    bob.quiet()


def test_different_offers_do_not_agree(server):
    players = ann, bob = start_match(server)
    play(players, 0, 1)
    offer(players, "draw", ann)
    offer(players, "undo", bob)
    check(play(players, 2), "move", ply=3)


@pytest.mark.parametrize("what", ["draw", "undo"])
def test_a_move_voids_offers(server, what):
    players = ann, bob = start_match(server)
    play(players, 0, 1)
    offer(players, what, bob)
    play(players, 2)
    offer(players, what, ann)
    ann.quiet()


def test_chat_and_refused_moves_leave_offers_standing(server):
    players = ann, bob = start_match(server, cols=7)
    offer(players, "draw", bob)
    ann.refused("bad_column", "insert", col=9)
    ann.send("chat", text="hmm")
    all_expect(players, "chat")
    offer(players, "draw", ann)
    all_expect(players, "end", reason="agreed")


def test_a_draw_is_done_when_the_only_holdout_goes_out(server):
    players = ann, bob, cat = start_match(server, seats=3)
    offer(players, "draw", ann, bob)
    cat.send("resign")
    all_expect(players, "player", player=3, status="out")
    all_expect(players, "end", winner=None, reason="agreed")


@pytest.mark.parametrize("what, outcome", [("draw", "end"), ("undo", "undo")])
def test_a_holdout_who_goes_out_on_turn_hands_it_to_nobody(server, what, outcome):
    players = ann, bob, cat = start_match(server, seats=3, clock={"initial": 600})
    play(players, 0, 1)
    offer(players, what, ann, bob)
    cat.send("resign")
    all_expect(players, "player", player=3, status="out", next=ABSENT, clocks=ABSENT)
    all_expect(players, outcome, next=1 if what == "undo" else ABSENT)


def test_the_offer_of_a_player_who_went_out_counts_for_nobody(server):
    players = ann, bob, cat = start_match(server, seats=3)
    offer(players, "draw", cat)
    cat.send("resign")
    all_expect(players, "player", status="out")
    offer(players, "draw", bob)
    ann.quiet()


def test_a_player_who_is_away_still_has_a_say(server):
    ann, bob = start_match(server)
    bob.close()
    ann.expect("player", status="away")
    offer([ann], "draw", ann)
    ann.quiet()


@pytest.mark.parametrize("first, standing", [(1, 3), (2, 4), (3, 2)])
def test_an_undo_goes_back_to_before_the_first_offerers_last_move(server, first, standing):
    players = start_match(server, seats=3)
    play(players, 0, 0, 0, 0, 0)
    offer(players, "undo", *sorted(players, key=lambda player: player.player != first))
    all_expect(players, "undo", ply=standing, next=first)
    check(server.connect().watch("r").synced, "synced", ply=standing, next=first)
    check(play(players, 0), "move", ply=standing + 1, player=first, row=standing)


def test_undone_pieces_make_no_win_and_leave_room(server):
    players = ann, bob = start_match(server, n=3, rows=1)
    play(players, 0, 9, 1)
    offer(players, "undo", ann, bob)
    all_expect(players, "undo", ply=2, next=1)
    check(play(players, 2), "move", win=False)
    check(play(players, 1), "move", player=2, row=0, win=False)


def test_undos_can_empty_the_board_and_no_more(server):
    players = ann, bob = start_match(server)
    play(players, 0, 1, 2)
    for standing in 2, 0:
        offer(players, "undo", ann, bob)
        all_expect(players, "undo", ply=standing, next=1)
    assert check(ann.ask("offer", what="undo"), "error")["message"]
    ann.quiet()


def test_a_player_who_has_not_moved_can_agree_to_an_undo_but_not_ask(server):
    players = ann, bob = start_match(server)
    play(players, 0)
    check(bob.ask("offer", what="undo"), "error")
    offer(players, "undo", ann, bob)
    all_expect(players, "undo", ply=0, next=1)


def test_an_undo_never_hands_the_turn_to_a_player_who_is_out(server):
    players = ann, bob, cat = start_match(server, seats=3)
    play(players, 0, 1, 2, 3)
    offer(players, "undo", cat)
    cat.send("resign")
    all_expect(players, "player", status="out")
    offer(players, "undo", ann, bob)
    assert all_expect(players, "undo")["next"] != 3


def test_each_offer_has_its_phase(server):
    lone = server.connect().join("waiting")
    for what in "draw", "undo", "rematch":
        lone.refused("not_started", "offer", what=what)
    players = ann, _ = start_match(server)
    play(players, 0)
    assert check(ann.ask("offer", what="rematch"), "error")["message"]
    finish(players, ann)
    for what in "draw", "undo":
        ann.refused("game_over", "offer", what=what)
    server.connect().watch("r").refused("not_a_player", "offer", what="rematch")
    ann.quiet()


def test_a_rematch_clears_the_board_and_rotates_the_first_move(server):
    players = start_match(server, seats=3, max_moves=1)
    for game, first in (2, 2), (3, 3), (4, 1):
        check(play(players, 0), "move", ply=1, row=0)
        all_expect(players, "end")
        offer(players, "rematch", *players)
        all_expect(players, "start", game=game, next=first)


def test_a_rematch_brings_back_the_player_who_was_out(server):
    players = ann, bob = start_match(server)
    offer(players, "draw", bob)
    finish(players, ann)
    offer(players, "rematch", bob)
    bob.quiet()
    offer(players, "rematch", ann)
    start = all_expect(players, "start", game=2, next=2)
    assert "out" not in [seat.get("status") for seat in start["players"]]
    offer(players, "draw", ann)
    check(play(players, 0, 0), "move", player=1, next=2)


def test_no_rematch_starts_with_a_seat_empty(server):
    ann, bob = start_match(server)
    finish([ann, bob], bob)
    offer([ann, bob], "rematch", bob)
    bob.ok("leave")
    ann.expect("player", status="left")
    ann.ask("offer", what="rematch")
    check(server.connect().watch("r").synced, "synced", phase="over")
