"""Both client libraries, in ordinary play on a real server."""
import pytest

from bots import puppet_fixture
from harness import CLASSIC, OPEN, play, start_match

puppet = puppet_fixture()


def face(puppet, server, rules=None, **options):
    """A bot in seat 1, and its opponent."""
    bot = puppet(server.port, rules=rules, **options).says("joined room r as player 1")
    return bot, server.connect().join("r")


def test_a_whole_game(puppet, server):
    far = 2**53 - 1
    bot, ann = face(puppet, server, {"n": 2}, name='Zoë "Z"')
    assert ann.until("start")["players"][0]["name"] == 'Zoë "Z"'
    bot.play(-far, moves=[], players=[1, 2], ms=-1)
    ann.until("move", col=-far)
    ann.send("insert", col=far)
    bot.play(-far, moves=[[-far, 1], [far, 2]])
    bot.finishes("won", reason="win", winner=1, moves=[[-far, 1], [far, 2], [-far, 1]])
    ann.until("player", player=1, status="left")


def test_an_opening_and_a_clock(puppet, server):
    bot, _ = face(puppet, server, {"opening": [3, 4], "clock": {"per_move": 90}})
    bot.play("resign", moves=[[3, 1], [4, 2]], ms=90_000)
    bot.finishes("lost", reason="resign", winner=2)


@pytest.mark.parametrize("col, fault", [(0, "full"), (7, "off the board"), (-1, "off the board")])
def test_an_illegal_move_resigns(puppet, server, col, fault):
    bot, _ = face(puppet, server, {"rows": 2, "cols": 7, "opening": [0, 0]})
    bot.play(col)
    bot.finishes("lost", reason="resign")
    assert f"column {col}" in bot.stderr and fault in bot.stderr


def test_the_turn_can_come_from_a_player_who_goes_out(puppet, server):
    ann = server.connect().join("r", rules={"seats": 3})
    bot = puppet(server.port).says("as player 2")
    cy = server.connect().join("r")
    ann.ok("resign")
    bot.play(5, players=[2, 3])
    cy.until("move", player=2, col=5)
    cy.ok("resign")
    bot.finishes("won")


def test_a_bot_that_is_out_learns_the_winner(puppet, server):
    bot, ann = face(puppet, server, {"seats": 3})
    server.connect().join("r")
    bot.play("resign", players=[1, 2, 3])
    ann.until("player", player=1, status="out")
    ann.ok("resign")
    bot.finishes("lost", winner=3)


def test_more_games_are_rematches(puppet, server):
    bot, ann = face(puppet, server, {"n": 1}, games=2)
    bot.play(0)
    bot.expect("won")
    ann.until("offer", player=1, what="rematch")
    ann.ok("offer", what="rematch")
    ann.ok("insert", col=1)
    bot.finishes("lost", moves=[[1, 2]])


def test_a_game_that_ended_before_the_bot_sat_down_is_not_its_own(puppet, server):
    ann, bob = start_match(server, n=1)
    play([ann, bob], 0)
    ann.ok("leave")
    bot = puppet(server.port)
    bob.until("start", game=2)
    bob.ok("insert", col=5)
    bot.finishes("lost", moves=[[5, 2]])


def test_without_a_room_each_game_is_matchmade(puppet, server):
    bot = puppet(server.port, room="", rules=CLASSIC, games=2)
    rooms = set()
    for game in (1, 2):
        bot.says("joined room", times=game)
        rooms.add(server.connect().join(rules=CLASSIC).room)
        bot.play("resign")
        bot.expect("lost")
    bot.exits()
    assert len(rooms) == 2


def test_the_password_is_the_rooms_if_the_server_needs_none(puppet, server):
    puppet(server.port, password="sesame").says("joined")
    ann = server.connect()
    ann.refused("bad_password", "join", room="r")
    ann.join("r", password="sesame")


def test_a_server_with_a_password(puppet, start_server, tmp_path):
    (tmp_path / "password").write_text("front\n")
    server = start_server("--password-file", tmp_path / "password")
    puppet(server.port).exits(1, "set CONNECTN_PASSWORD")
    puppet(server.port, password="wrong").exits(1, "unauthorized")
    puppet(server.port, room="public", password="front").says("joined")
    puppet(server.port, password="front", room_password="back").says("joined")
    ann = server.connect()
    ann.ok("hello", password="front")
    assert ann.join("public").player == 2
    assert ann.join("r", password="back").player == 2


def test_refusals_are_passed_on(puppet, server):
    start_match(server, "full")
    server.connect().join("open", rules=OPEN)
    puppet(server.port, room="full").exits(1, "room_full")
    puppet(server.port, room="open").exits(1, "a bot needs a match room")
    puppet(server.port, rules={"colums": 7}).exits(1, "unknown key 'colums'")
