"""Open rooms: anyone inserts at any time, and each move is judged on its own."""
import collections
import random

import pytest

from harness import ABSENT, CLASSIC, OPEN, all_expect, check, encode

PLAIN_THREE = {"n": 3, "diagonals": False}


@pytest.fixture
def pair(server):
    ann, bob = (server.connect().join("r", rules={**OPEN, "n": 2}) for _ in range(2))
    ann.expect("player", player=2)
    return ann, bob


@pytest.mark.parametrize("rules, moves, winning", [
    (PLAIN_THREE, "0 1, 1 2, 1 1, 2 2, -1 1, 2 1, -1 1", []),
    (PLAIN_THREE, "0 1, 0 1, 5 2, 0 1, 5 2", [4]),
    (CLASSIC, "3 1, 2 2, 3 1, 2 2, 3 1, 2 2, 3 1", [7]),
    (CLASSIC, "0 2, 1 1, 1 2, 2 1, 2 1, 2 2, 3 1, 3 1, 3 1, 3 2", [10]),
])
def test_the_worked_examples(server, rules, moves, winning):
    client = server.connect().join("r", rules={**OPEN, **rules})
    for ply, move in enumerate(moves.split(", "), 1):
        col, player = map(int, move.split())
        check(client.ask("insert", col=col, player=player), "ok", ply=ply, win=ply in winning)
        client.expect("move", ply=ply, col=col, player=player, win=ply in winning)


def test_it_is_always_playing_and_has_no_turns(pair):
    for member in pair:
        check(member.synced, "synced", phase="playing", next=ABSENT)
    for player in 2, 2, 1:
        pair[player - 1].send("insert", col=0)
        all_expect(pair, "move", player=player, next=ABSENT)


def test_play_goes_on_after_a_win(pair):
    for col, line in (0, ABSENT), (1, [[0, 0], [1, 0]]), (5, ABSENT), (2, [[0, 0], [2, 0]]):
        pair[0].send("insert", col=col, player=2**31 - 1)
        all_expect(pair, "move", player=2**31 - 1, win=line != ABSENT, line=line)
    pair[0].quiet()


def test_joiners_are_numbered_in_order_and_no_number_is_used_twice(server, pair):
    ann, bob = pair
    ann.ok("insert", col=0)
    ann.ok("leave")
    bob.until("player", player=1, status="left")
    cat = server.connect().join("r")
    assert cat.player == 3
    assert [event["seq"] for event in cat.past] == [1, 2, 3, 4, 5]
    assert [seat["player"] for seat in cat.synced["players"] if seat["status"] != "left"] == [2]


def test_it_holds_more_players_than_a_match(server):
    assert [server.connect().join("r", rules=OPEN).player for _ in range(120)][-1] == 120


def test_a_spectator_cannot_insert(server, pair):
    server.connect().watch("r").refused("not_a_player", "insert", col=0, player=1)
    pair[0].quiet()


def test_offers_and_bots_belong_to_matches(pair):
    for what in "draw", "undo", "rematch":
        assert "open" in pair[0].refused("bad_request", "offer", what=what)
    assert "open" in pair[0].refused("bad_request", "bot")
    pair[0].quiet()


def test_after_guards_against_any_move_since(pair):
    ann, bob = pair
    seen = ann.seq
    bob.ok("insert", col=0, after=seen)
    ann.expect("move")
    ann.refused("stale", "insert", col=0, after=seen)
    ann.ok("insert", col=0, after=ann.seq)


def test_a_full_board_answers_column_full(server):
    client = server.connect().join("r", rules={**OPEN, "n": 1, "rows": 1, "cols": 1})
    client.send("insert", col=0)
    client.expect("move", win=True)
    client.refused("column_full", "insert", col=0)
    client.quiet()


def test_max_moves_ends_it(server):
    client = server.connect().join("r", rules={**OPEN, "max_moves": 2})
    client.ok("insert", col=0)
    client.ok("insert", col=0)
    client.until("end", winner=None, reason="limit")
    assert "make another room" in client.refused("game_over", "insert", col=0)


def test_a_player_comes_back_with_the_token(server, pair):
    ann, bob = pair
    ann.close()
    bob.expect("player", player=1, status="away")
    assert server.connect().join("r", token=ann.token).player == 1
    bob.expect("player", player=1, status="back")


def test_racing_writers_all_land_in_one_order_that_a_plain_scan_agrees_with(server):
    dice = random.Random(1)
    members = [server.connect().join("r", rules={**OPEN, "n": 3}) for _ in range(4)]
    scripts = [[dice.randint(-8, 8) for _ in range(300)] for _ in members]
    for start in range(0, 300, 10):
        for member, script in zip(members, scripts):
            member.send_raw(b"".join(encode("insert", col=c) for c in script[start:start + 10]))
    moves, *other_views = [[member.until("move") for _ in range(1200)] for member in members]
    assert all(view == moves for view in other_views)
    for member, script in zip(members, scripts):
        assert [move["col"] for move in moves if move["player"] == member.player] == script

    cells, heights = {}, collections.Counter()
    for move in moves:
        col, row = move["col"], heights[move["col"]]
        cells[col, row] = move["player"]
        heights[col] += 1
        win = any(
            all(cells.get((col + dx * i, row + dy * i)) == move["player"] for i in range(k, k + 3))
            for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)) for k in (-2, -1, 0)
        )
        check(move, "move", row=row, win=win)


@pytest.mark.parametrize("with_ids", [False, True], ids=["without ids", "with ids"])
def test_a_hundred_thousand_inserts_written_before_anything_is_read(pair, with_ids):
    dice = random.Random(2)
    moves = [(dice.randint(-10**9, 10**9), dice.randint(1, 10**9)) for _ in range(100_000)]
    form = b'{"type":"insert","col":%d,"player":%d' + (b',"id":7}\n' if with_ids else b"}\n")
    writer, other = pair
    writer.send_raw(b"".join(form % move for move in moves))
    for member in writer, other:
        got = [member.until("move") for _ in moves]
        assert [(move["col"], move["player"]) for move in got] == moves
        assert got[-1]["ply"] == len(moves)
