"""A match from its start to its end: turns, wins, draws, and players going out."""
import pytest

from harness import ABSENT, CLASSIC, all_expect, check, play, start_match
from paths import DATA, needs_data


def test_two_play_while_a_third_watches(server):
    ann, bob = start_match(server, **CLASSIC)
    members = [ann, bob, server.connect().watch("r")]
    ann.send("insert", col=3, id=1)
    all_expect(members, "move", seq=5, ply=1, player=1, col=3, row=0, win=False, next=2,
               line=ABSENT, clocks=ABSENT, past=ABSENT)
    ann.expect("ok", id=1, seq=5, ply=1, row=0, win=False, next=ABSENT)
    last = play(members, 2, 3, 2, 3, 2, 3)
    check(last, "move", ply=7, row=3, win=True, line=[[3, 0], [3, 3]], next=ABSENT)
    all_expect(members, "end", winner=1, reason="win", next=ABSENT)
    for player in ann, bob:
        player.refused("game_over", "insert", col=0)
        player.refused("game_over", "resign")
        player.quiet()


@pytest.mark.parametrize("columns, ends", [
    ([-1, -1, 0, 0, 1], [[-1, 0], [1, 0]]),
    ([0, 9, 1, 9, 3, 7, 4, 7, 2], [[0, 0], [4, 0]]),
    ([0, 1, 1, 2, 9, 2, 2], [[0, 0], [2, 2]]),
    ([0, -1, -1, -2, 9, -2, -2], [[-2, 2], [0, 0]]),
], ids=["across", "longer than n", "rising", "falling"])
def test_a_win_names_the_ends_of_the_whole_run(server, columns, ends):
    assert sorted(play(start_match(server, n=3), *columns)["line"]) == ends


def test_diagonals_can_be_off(server):
    last = play(start_match(server, n=3, diagonals=False), 0, 1, 1, 2, 9, 2, 2)
    check(last, "move", win=False, next=2)


def test_nothing_is_played_before_the_start(server):
    ann = server.connect().join("r")
    ann.refused("not_started", "insert", col=0)
    ann.refused("not_started", "resign")
    ann.quiet()


def test_a_refused_move_keeps_the_turn_and_the_board(server):
    ann, bob = start_match(server, rows=1, cols=7)
    play([ann, bob], 0)
    ann.refused("not_your_turn", "insert", col=1)
    bob.refused("column_full", "insert", col=0)
    bob.refused("bad_column", "insert", col=7)
    for player in 1, 2:
        assert "player" in bob.refused("bad_request", "insert", col=1, player=player)
    check(play([ann, bob], 1), "move", seq=6, ply=2, player=2, row=0)


@pytest.mark.parametrize("rules, columns, winner, reason", [
    ({"n": 3, "rows": 1, "cols": 3}, [0, 1, 2], None, "full"),
    ({"n": 2, "rows": 1, "cols": 3}, [0, 2, 1], 1, "win"),
    ({"max_moves": 3}, [0, 1, 2], None, "limit"),
    ({"n": 2, "max_moves": 3}, [0, 2, 1], 1, "win"),
], ids=["full", "win on the last cell", "limit", "win on the last move"])
def test_the_last_possible_move(server, rules, columns, winner, reason):
    players = start_match(server, **rules)
    check(play(players, *columns), "move", win=bool(winner), next=ABSENT)
    all_expect(players, "end", winner=winner, reason=reason)


@pytest.mark.parametrize("quitter", [1, 2], ids=["on turn", "off turn"])
def test_a_player_who_resigns_loses_and_stays_to_watch(server, quitter):
    players = start_match(server)
    players[quitter - 1].send("resign")
    all_expect(players, "player", player=quitter, name=f"p{quitter}", status="out", next=ABSENT)
    all_expect(players, "end", winner=3 - quitter, reason="resign")
    players[0].send("chat", text="good game")
    all_expect(players, "chat")


def test_leaving_resigns_a_running_game(server):
    ann, bob = start_match(server)
    ann.send("leave", id=1)
    all_expect([ann, bob], "player", player=1, status="out")
    all_expect([ann, bob], "end", winner=2, reason="resign")
    all_expect([ann, bob], "player", player=1, status="left")
    ann.expect("ok", id=1)
    bob.ok("chat", text="gone?")
    ann.refused("not_in_room", "chat", text="yes")
    ann.quiet()


def test_turns_skip_a_player_who_is_out_and_their_pieces_stay(server):
    players = ann, bob, cat, dan = start_match(server, seats=4)
    play(players, 0, 0, 0, 0)
    cat.send("resign")
    all_expect(players, "player", player=3, status="out", next=ABSENT)
    check(play(players, 0, 0), "move", player=2, row=5, next=4)
    dan.send("resign")
    all_expect(players, "player", player=4, status="out", next=1)
    statuses = [seat["status"] for seat in server.connect().watch("r").synced["players"]]
    assert statuses[2:] == ["out", "out"] and "out" not in statuses[:2]
    ann.send("resign")
    all_expect(players, "player", player=1, status="out", next=ABSENT)
    all_expect(players, "end", winner=2, reason="resign")


def test_leaving_on_turn_passes_the_turn_once(server):
    ann, *others = start_match(server, seats=3)
    ann.send("leave")
    all_expect(others, "player", player=1, status="out", next=2)
    all_expect(others, "player", player=1, status="left", next=ABSENT)
    check(play(others, 0, 0), "move", player=3, next=2)


def test_a_hundred_seats(server):
    players = start_match(server, seats=100, n=2)
    assert [player.player for player in players] == list(range(1, 101))
    check(play(players, *range(100), 50), "move", ply=101, player=1, win=False)
    check(play(players, 1), "move", player=2, win=True)
    all_expect(players, "end", winner=2)


def test_filling_a_seat_after_a_game_starts_the_next(server):
    ann, bob = start_match(server)
    play([ann, bob], 0)
    ann.ok("leave")
    bob.until("player", player=1, status="left")
    cat = server.connect().join("r", name="cat")
    check(cat.synced, "synced", phase="over")
    bob.expect("player", player=1, name="cat", status="joined")
    all_expect([bob, cat], "start", game=2)
    check(play([bob, cat], 0), "move", ply=1, row=0)


def test_after_is_any_seq_since_the_board_or_turn_last_changed(server):
    ann, bob = start_match(server)
    bob.ok("chat", text="hi")
    bob.ok("offer", what="draw")
    ann.until("offer")
    ann.refused("stale", "insert", col=0, after=3)
    check(ann.ask("insert", col=0, after=4), "ok", seq=7)
    bob.until("move")
    bob.refused("stale", "insert", col=0, after=6)
    bob.ok("insert", col=0, after=7)


def test_stale_is_checked_before_the_turn(server):
    ann, _ = start_match(server)
    ann.ok("insert", col=0, after=4)
    ann.refused("stale", "insert", col=0, after=4)
    ann.refused("not_your_turn", "insert", col=0, after=5)


def test_a_turn_passed_on_makes_a_move_stale(server):
    ann, bob, _ = start_match(server, seats=3)
    seen = bob.seq
    ann.ok("resign")
    bob.expect("player", status="out", next=2)
    bob.refused("stale", "insert", col=0, after=seen)
    bob.ok("insert", col=0, after=bob.seq)


@needs_data
def test_recorded_games_end_as_recorded(start_server):
    server = start_server("--no-limits")
    games = (DATA / "games.txt").read_text().splitlines()
    players = [server.connect(), server.connect()]
    for game in games[::len(games) // 40]:
        rows, cols, n, result, *columns = map(int, game.split())
        for player in players:
            player.join(f"r{games.index(game)}", rules={"rows": rows, "cols": cols, "n": n})
        for player in players:
            player.until("start", room=player.room)
        play(players, *columns)
        all_expect(players, "end", winner=result or None, reason="win" if result else "full")
        for player in players:
            player.send("leave", id=0)
            player.until("ok")
