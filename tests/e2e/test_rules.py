"""Each rule: its default, its range, and its effect on the board."""
import pytest

from harness import ABSENT, CLASSIC, OPEN, all_expect, check, play, start_match

WEEK = 7 * 24 * 3600
EVERY_RULE = {
    "n": 3, "rows": 5, "cols": 9, "diagonals": False, "mode": "match", "max_moves": 40,
    "grace": 30, "seats": 3, "clock": {"initial": 60.5, "increment": 0.25}, "opening": [4, 4],
}


def test_the_defaults(server):
    rules = server.connect().join("r").joined["rules"]
    assert {key: value for key, value in rules.items() if value is not None} == {
        "n": 4, "diagonals": True, "mode": "match", "max_moves": 5_000_000, "grace": 120,
        "seats": 2,
    }


def test_every_rule_comes_back(server):
    ann = server.connect().join("r", rules=EVERY_RULE)
    assert ann.joined["rules"] == ann.past[0]["rules"] == EVERY_RULE


@pytest.mark.parametrize("rules", [{}, OPEN, EVERY_RULE], ids=["defaults", "open", "every rule"])
def test_the_rules_in_force_can_be_sent_back(server, rules):
    in_force = server.connect().join("r", rules=rules).joined["rules"]
    client = server.connect()
    for room in "r", "copy":
        assert client.join(room, rules=in_force).joined["rules"] == in_force


def test_rules_at_the_ends_of_their_ranges(server):
    client = server.connect()
    for number, rules in enumerate([
        {"n": 1, "rows": 1, "cols": 1}, {"n": 10**6}, {"rows": 10**6, "cols": 10**6}, {"rows": 1},
        {"cols": 1}, {"n": 7, **CLASSIC}, {"max_moves": 1}, {"max_moves": 5_000_000}, {"grace": 0},
        {"grace": WEEK}, {"seats": 100}, {"clock": {"per_move": 0.001}},
        {"clock": {"initial": 1, "increment": 0}}, {"opening": [-2**53 + 1, 10**15]},
    ]):
        assert rules.items() <= client.join(f"r{number}", rules=rules).joined["rules"].items()


BAD_RULES = {
    "n": [0, -1, 10**6 + 1, 2**32 + 4, 3.5, "4", True],
    "rows": [0, 10**6 + 1, 6.5, "6"],
    "cols": [0, -7, 10**6 + 1],
    "diagonals": [0, "no"],
    "mode": ["free", 1],
    "max_moves": [0, 5_000_001, 1.5],
    "grace": [-1, WEEK + 1, "5"],
    "seats": [0, 1, 101, 258, 2.5],
    "opening": [3, "3", ["3"], [1.5], [None], [[0]], [2**53], list(range(0, 2002, 2))],
}


@pytest.mark.parametrize("key", BAD_RULES)
def test_a_bad_rule_is_named_and_makes_no_room(server, key):
    client = server.connect()
    for value in BAD_RULES[key]:
        assert key in client.refused("bad_request", "join", room="r", rules={key: value}), value
    assert client.ask("rooms")["rooms"] == []


def test_bad_clocks(server):
    client = server.connect()
    for clock in (
        60, {}, {"increment": 2}, {"per_move": 0}, {"per_move": -1}, {"per_move": "5"},
        {"per_move": 1e300}, {"initial": 0}, {"initial": 5, "increment": -1},
        {"initial": 5, "per_move": 5}, {"per_move": 5, "increment": 1}, {"initial": 5, "inc": 1},
    ):
        message = client.refused("bad_request", "join", room="r", rules={"clock": clock})
        assert any(word in message for word in ("clock", "per_move", "initial", "inc")), clock


@pytest.mark.parametrize("rules, culprit", [
    ({**CLASSIC, "n": 8}, "n"),
    ({"rows": 3, "cols": 3}, "n"),
    ({**OPEN, "seats": 3}, "seats"),
    ({**OPEN, "clock": {"per_move": 5}}, "clock"),
    ({**OPEN, "opening": [1]}, "opening"),
    ({**CLASSIC, "opening": [7]}, "opening"),
    ({**CLASSIC, "opening": [0] * 7}, "opening"),
    ({"opening": [0, 1, 0, 1, 0, 1, 0]}, "opening"),
    ({"n": 2, "seats": 3, "opening": [0, 5, 9, 0]}, "opening"),
    ({"n": 2, "rows": 1, "cols": 2, "opening": [0, 1]}, "opening"),
    ({"max_moves": 2, "opening": [0, 1]}, "opening"),
])
def test_rules_that_cannot_hold_together(server, rules, culprit):
    client = server.connect()
    for room in "r", None:
        assert culprit in client.refused("bad_request", "join", room=room, rules=rules)
    assert client.ask("rooms")["rooms"] == []


def test_each_rule_given_must_equal_the_rooms(server):
    ann = server.connect().join("r", rules=EVERY_RULE)
    client = server.connect()
    for key, value in [
        ("n", 4), ("rows", 6), ("cols", 7), ("diagonals", True), ("mode", "open"),
        ("max_moves", 41), ("grace", 120), ("seats", 2), ("clock", {"per_move": 60.5}),
        ("clock", {"initial": 60.5, "increment": 1}), ("opening", [4]), ("opening", [4, 5]),
    ]:
        for spectate in False, True:
            assert key in client.refused(
                "rules_mismatch", "join", room="r", rules={key: value}, spectate=spectate)
    ann.quiet()
    assert client.join("r", rules={"cols": 9}).joined["rules"] == EVERY_RULE


def test_rules_left_out_are_the_rooms_and_not_the_defaults(server):
    small = {"rows": 3, "cols": 3}
    server.connect().join("r", rules={**small, "n": 3})
    assert server.connect().join("r", rules=small).joined["rules"]["n"] == 3


def test_rows_and_cols_bound_the_board_each_on_its_own(server):
    low = server.connect().join("low", rules={**OPEN, "rows": 2})
    for row in 0, 1:
        check(low.ask("insert", col=-50), "ok", row=row)
    assert "-50" in low.refused("column_full", "insert", col=-50)

    narrow = server.connect().join("narrow", rules={**OPEN, "cols": 2})
    for col in -1, 2:
        assert "0 to 1" in narrow.refused("bad_column", "insert", col=col)
    for row in range(20):
        check(narrow.ask("insert", col=1), "ok", row=row, ply=row + 1)


def test_an_opening_is_played_in_turn_order_and_only_its_last_move_hands_the_turn(server):
    rules = {"seats": 3, "opening": [3, 3, -4, 3], "clock": {"per_move": 60}}
    players = [server.connect().join("r", rules=rules) for _ in range(3)]
    for player in players:
        player.until("start", next=ABSENT, clocks=ABSENT)
    all_expect(players, "move", ply=1, player=1, col=3, row=0, next=ABSENT, clocks=ABSENT)
    all_expect(players, "move", ply=2, player=2, col=3, row=1, next=ABSENT)
    all_expect(players, "move", ply=3, player=3, col=-4, row=0, next=ABSENT)
    all_expect(players, "move", ply=4, player=1, col=3, row=2, next=2, clocks=[60_000] * 3)
    check(play(players, 3), "move", ply=5, row=3)


def test_an_opening_is_played_again_in_a_rematch(server):
    ann, bob = start_match(server, opening=[3])
    bob.ok("resign")
    for player in ann, bob:
        player.until("end")
        player.ok("offer", what="rematch")
    ann.until("start", game=2, next=ABSENT)
    ann.expect("move", ply=1, player=2, col=3, row=0, next=1)


def test_the_longest_opening(server):
    players = start_match(server, opening=list(range(1000)))
    check(play(players, 0), "move", ply=1001, player=1, row=1)
