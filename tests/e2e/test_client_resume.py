"""Both client libraries, while the network fails and the server is killed."""
import random
import signal

import pytest

from bots import Puppet, Relay, puppet_fixture
from harness import Server

puppet = puppet_fixture()
durable = pytest.mark.stores("sqlite")


@pytest.fixture
def relay(running, server):
    return running(Relay(server))


def face_through(puppet, relay, server, rules=None, **options):
    """A bot in seat 1, behind the relay, and its opponent."""
    bot = puppet(relay.port, rules=rules, **options)
    relay.carry()
    bot.says("joined room r as player 1")
    return bot, server.connect().join("r")


def moves_of(client, record):
    return [[event["col"], event["player"]] for event in client.replay(record)
            if event["type"] == "move"]


@durable
@pytest.mark.parametrize("languages", [("c", "python"), ("python", "c")])
def test_killing_the_server_loses_and_doubles_no_move(running, server, languages):
    rng, length = random.Random(languages[0]), 120
    rules = {"n": 1000, "max_moves": length}
    bots = [running(Puppet(language, port=server.port, room="r", rules=rules)).says("joined")
            for language in languages]
    kills, moves = rng.sample(range(length), 7) + [length - 1], []
    record = None
    for ply in range(length):
        mover, col = ply % 2, rng.randrange(-5, 5)
        bots[mover].expect("turn", moves=moves)
        record = record or server.connect().watch("r").record
        kill_first = rng.random() < 0.3
        if ply in kills and kill_first:
            server.kill()
        bots[mover].order(col)
        if ply in kills:
            server.restart()
        moves.append([col, mover + 1])
    for bot in bots:
        bot.finishes("drawn", reason="limit", moves=moves)
    assert moves_of(server.connect(), record) == moves


@durable
def test_a_gentle_restart(puppet, server):
    bot = puppet(server.port, rules={"n": 1}).says("joined")
    server.connect().join("r")
    bot.expect("turn")
    server.close_clients()
    server.stop(signal.SIGTERM)
    server.start()
    bot.order(0)
    bot.finishes("won")


@pytest.mark.parametrize("flags", [[], ["--no-store"]])
def test_a_waiting_bot_joins_afresh_and_keeps_the_rooms_rules(puppet, running, flags):
    server = running(Server(*flags))
    server.connect().watch("r", rules={"n": 1, "cols": 3, "clock": {"initial": 99.5}})
    bot = puppet(server.port).says("joined")
    server.connect().watch("r")  # By now the bot has been sent `synced` too.
    server.restart()
    bot.says("joined", times=2)
    server.connect().join("r")
    bot.play(2, ms=99_500)
    bot.finishes("won")


def test_a_game_that_the_server_forgot_is_an_error(puppet, running):
    server = running(Server("--no-store"))
    bot = puppet(server.port).says("joined")
    server.connect().join("r")
    bot.expect("turn")
    server.restart()
    bot.order(0)
    bot.exits(1, "forgotten our game")


def test_patience_runs_out(puppet, server):
    bot = puppet(server.port, patience=0.2).says("joined")
    server.kill()
    bot.exits(1, "giving up")


def test_a_move_that_never_arrived_is_sent_again(puppet, server, relay):
    bot, ann = face_through(puppet, relay, server, silence=1)
    bot.expect("turn")
    relay.mute_bot()
    bot.order(3)
    relay.carry()
    ann.until("move", ply=1, col=3)
    ann.ok("resign")
    bot.finishes("won", moves=[[3, 1]])


def test_a_move_that_arrived_unanswered_is_not_sent_again(puppet, server, relay):
    bot, ann = face_through(puppet, relay, server)
    bot.expect("turn")
    relay.mute_server()
    bot.order(3)
    ann.until("move", col=3)
    ann.ok("insert", col=4)
    relay.cut()
    relay.carry()
    bot.play(5, moves=[[3, 1], [4, 2]])
    ann.until("move", ply=3, col=5)


def test_an_ending_that_outlasted_the_seat_is_read_from_the_record(puppet, server, relay):
    bot, ann = face_through(puppet, relay, server, {"grace": 0})
    bot.play(3)
    ann.until("move")
    relay.cut()
    ann.until("player", player=1, status="left")
    relay.carry()
    bot.finishes("lost", reason="abandon", winner=2, moves=[[3, 1]])


def test_a_seat_that_was_lost_while_others_play_on_is_a_loss(puppet, server, relay):
    bot, ann = face_through(puppet, relay, server, {"grace": 0, "seats": 3})
    server.connect().join("r")
    bot.play(3)
    ann.until("move")
    relay.cut()
    ann.until("player", player=1, status="left")
    relay.carry()
    bot.finishes("lost", reason="abandon", winner=0)


def test_an_ending_that_the_next_game_hides_is_read_from_the_record(puppet, server, relay):
    bot, ann = face_through(puppet, relay, server, games=2)
    bot.expect("turn")
    relay.cut(server_notices=False)
    bot.order(3)
    ann.ok("leave")
    bob = server.connect().join("r")
    bob.ok("insert", col=6)
    relay.carry()
    relay.carry()
    bot.expect("won", reason="resign", moves=[])
    bot.play("resign", moves=[[6, 2]])
    bot.finishes("lost")
