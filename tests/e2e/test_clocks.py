"""Timed games. Times are judged by the events' own `at`, so a busy machine changes nothing."""
import time

from harness import ABSENT, all_expect, check, play, start_match

SHORT = 0.5  # Seconds: long enough for a test to move in, and short enough to wait out.
SHORT_MS = 500


def agree(players, what):
    for player in players:
        player.send("offer", what=what)
        all_expect(players, "offer", clocks=ABSENT)


def test_a_clock_per_move_is_full_again_each_turn(server):
    players = start_match(server, clock={"per_move": 30.5})
    check(players[0].events[-1], "start", next=1, clocks=[30_500, 30_500])
    time.sleep(0.02)
    check(play(players, 0, 0), "move", next=1, clocks=[30_500, 30_500])


def test_a_move_costs_its_time_and_earns_the_increment(server):
    players = start_match(server, seats=3, clock={"initial": 60, "increment": 1.5})
    previous = check(players[0].events[-1], "start", clocks=[60_000] * 3)
    for seat in 0, 1, 2, 0:
        time.sleep(0.02)
        move = play(players, 0)
        expected = list(previous["clocks"])
        expected[seat] += 1500 - (move["at"] - previous["at"])
        previous = check(move, "move", clocks=expected)


def test_synced_has_the_time_left_now(server):
    start_match(server, clock={"initial": 60, "increment": 0})
    time.sleep(0.1)
    running, waiting = server.connect().watch("r").synced["clocks"]
    assert 30_000 < running <= 59_901 and waiting == 60_000


def test_the_flag_falls(server):
    players = ann, _ = start_match(server, clock={"initial": 0.1, "increment": 5})
    start = ann.events[-1]
    out = all_expect(players, "player", player=1, status="out", next=ABSENT)
    assert 100 <= out["at"] - start["at"] < 5000
    all_expect(players, "end", winner=2, reason="time")
    ann.refused("game_over", "insert", col=0)


def test_no_clock_runs_before_the_start_or_after_the_end(server):
    ann = server.connect().join("r", rules={"clock": {"per_move": 0.05}})
    time.sleep(0.1)
    ann.quiet()
    server.connect().join("r")
    ann.until("end", reason="time")
    time.sleep(0.1)
    ann.quiet()


def test_with_three_seats_a_flag_passes_the_turn_with_a_whole_clock(server):
    players = start_match(server, seats=3, clock={"initial": 0.1, "increment": 0})
    first = all_expect(players, "player", player=1, status="out", next=2, clocks=[0, 100, 100])
    second = all_expect(players, "player", player=2, status="out", next=ABSENT)
    assert second["at"] - first["at"] >= 100
    all_expect(players, "end", winner=3, reason="time")


def test_chat_offers_and_coming_back_buy_no_time(server):
    ann, bob = start_match(server, clock={"initial": 60, "increment": 0})
    start = ann.events[-1]
    time.sleep(0.05)
    ann.ok("chat", text="thinking")
    ann.ok("offer", what="draw")
    server.connect().join("r", token=ann.token).send("insert", col=0)
    move = bob.until("move")
    assert move["clocks"] == [60_000 - (move["at"] - start["at"]), 60_000]


def test_the_clock_of_a_player_who_is_away_runs(server):
    ann, bob = start_match(server, clock={"per_move": SHORT})
    ann.close()
    bob.until("end", winner=2, reason="time")


def test_a_rematch_starts_with_full_clocks(server):
    players = start_match(server, n=1, clock={"initial": 60, "increment": 9})
    play(players, 0)
    all_expect(players, "end")
    agree(players, "rematch")
    all_expect(players, "start", next=2, clocks=[60_000, 60_000])


def test_an_undo_has_the_clocks(server):
    players = start_match(server, clock={"initial": 60, "increment": 0})
    play(players, 0)
    agree(players, "undo")
    clocks = all_expect(players, "undo", next=1)["clocks"]
    assert len(clocks) == 2 and all(30_000 < left <= 60_000 for left in clocks)


def test_an_old_turns_deadline_never_fires(server):
    players = start_match(server, clock={"per_move": SHORT})
    time.sleep(0.05)
    move = play(players, 0)
    out = all_expect(players, "player", player=2, status="out")
    assert out["at"] - move["at"] >= SHORT_MS


def test_the_deadline_of_a_closed_room_spares_the_next_of_that_name(server):
    for player in start_match(server, clock={"per_move": 0.2}):
        player.ok("leave")
    ann, _ = start_match(server)
    time.sleep(0.3)
    ann.quiet()
