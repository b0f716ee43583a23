"""connectn-bot, and the example that comes with the C library."""
import re
import signal

import pytest

from bots import Bot
from paths import BUILD, SOURCE, program

BOT = program("bot")
INSTANT = (BOT, "--think-ms", 0)


def verdicts(output):
    return [line.split()[0] for line in output.splitlines()]


def test_two_bots_are_matched_and_agree_on_each_game(running, server):
    bots = [running(Bot(*INSTANT, "--classic", "--games", 3, port=server.port)) for _ in range(2)]
    first, second = (bot.exits() for bot in bots)
    opposite = {"won": "lost", "lost": "won", "drawn": "drawn"}
    assert [opposite[verdict] for verdict in verdicts(first)] == verdicts(second)
    assert len(set(re.findall(r"record (\w+)", first + second))) == 3


def test_flags_outrank_variables(running, server):
    flags = ["--host", "127.0.0.1", "--port", server.port, "--room", "flag", "--name", "Hal",
             "--rules", '{"n": 5}']
    running(Bot(BOT, *flags, host="::1", port=0, room="variable", name="x")).says("joined")
    ann = server.connect().join("flag", rules={"n": 5})
    assert ann.until("start")["players"][0]["name"] == "Hal"


def test_three_bots_on_an_endless_board(running, server):
    rules = '{"seats":3,"max_moves":300}'
    bots = [running(Bot(*INSTANT, "--rules", rules, port=server.port, room="r")) for _ in range(3)]
    results = sorted(verdicts(bot.exits())[0] for bot in bots)
    assert results in (["lost", "lost", "won"], ["drawn"] * 3)


def test_it_thinks_no_longer_than_its_clock_allows(running, server):
    ann = server.connect().join("r", rules={"clock": {"per_move": 2}, "opening": [0]})
    running(Bot(BOT, "--level", "hard", "--think-ms", 600_000, port=server.port, room="r"))
    ann.until("move", ply=1)
    ann.expect("move", player=2)


def test_a_seed_repeats_the_game(running, server):
    def game(room):
        rules = ("--classic", "--level", "easy", "--seed", 7)
        bots = [running(Bot(*INSTANT, *rules, port=server.port, room=room)) for _ in range(2)]
        record = [bot.exits() for bot in bots][0].split()[-1]
        return [event["col"] for event in server.connect().replay(record) if "col" in event]

    assert game("first") == game("second") != []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_up_the_seat(running, server, number):
    bot = running(Bot(*INSTANT, port=server.port, room="r")).says("joined")
    ann = server.connect().join("r")
    ann.until("move")
    bot.process.send_signal(number)
    ann.until("end", winner=2, reason="resign")
    bot.exits(-number)


@pytest.mark.parametrize("flags, message", [
    (["--colour"], "unrecognized option"),
    (["table"], "Too many arguments"),
    (["--level", "expert"], "--level must be easy, normal or hard, not 'expert'"),
    (["--port", "0"], "--port must be a whole number from 1 to 65535"),
    (["--think-ms", "1.5"], "--think-ms must be a whole number"),
    (["--rules", "n=5"], "the rules must be a JSON object"),
    (["--rules", '{},"spectate":true'], "the rules must be a JSON object"),
    (["--classic", "--rules", "{}"], "give the rules once"),
])
def test_bad_flags(running, server, flags, message):
    running(Bot(BOT, *flags, port=server.port)).exits(2, message)


def test_help_and_version(running):
    assert "--think-ms" in running(Bot(BOT, "--help")).exits()
    assert re.fullmatch(r"connectn-bot \d+\.\d+\.\d+\n", running(Bot(BOT, "--version")).exits())


def test_the_example_is_short_and_takes_a_win(running, server):
    assert len((SOURCE / "clients/c/examples/greedy.c").read_text().splitlines()) < 40
    server.connect().join("r", rules={"n": 3, "opening": [0, 5, 1, 5, 6]})
    assert running(Bot(BUILD / "clients/c/greedy", port=server.port, room="r")).exits() == "won\n"
