"""Both client libraries, against a scripted server."""
import socket
import time

import pytest

from bots import Script, puppet_fixture

puppet = puppet_fixture()


@pytest.fixture
def script(running):
    return running(Script())


def start(puppet, script, **options):
    bot = puppet(script.port, **options)
    script.accept()
    script.start_game()
    return bot


@pytest.mark.parametrize("code", ["unavailable", "rate_limited", "server_full"])
def test_a_move_refused_for_now_is_sent_again_without_new_thought(puppet, script, code):
    bot = start(puppet, script)
    bot.play(3)
    for _ in range(2):
        script.expect("insert", col=3, after=4)
        script.send("error", code=code, message="later")
    script.expect("insert", col=3, after=4)
    script.send("end", seq=5, winner=None, reason="agreed")
    bot.finishes("drawn")


@pytest.mark.parametrize("code", ["unavailable", "rate_limited", "server_full", "shutting_down"])
def test_a_join_refused_for_now_is_sent_again_after_retry_ms(puppet, script, code):
    bot = puppet(script.port)
    script.accept()
    script.expect("join")
    began = time.monotonic()
    script.send("error", code=code, message="later", retry_ms=150)
    script.accept()
    assert time.monotonic() - began >= 0.15
    script.start_game()
    bot.expect("turn")


@pytest.mark.parametrize("code", ["stale", "not_your_turn", "game_over", "not_a_player"])
def test_a_move_that_was_overtaken_is_dropped(puppet, script, code):
    bot = start(puppet, script)
    bot.play(3)
    script.expect("insert")
    script.send("error", code=code, message="too late")
    script.send("end", seq=5, winner=2, reason="time")
    bot.finishes("lost", reason="time")
    script.expect("leave")


def test_what_a_later_version_adds_is_passed_over(puppet, script):
    bot = puppet(script.port)
    script.accept()
    script.send("news", text="x" * 100_000)
    script.start_game(gravity="up")
    bot.play(3)
    script.expect("insert")
    script.send("move", seq=5, ply=1, player=1, col=3, row=0, win=False, next=2, mood=[{}])
    script.send("player", seq=6, player=2, name="x", status="dozing")
    script.send("pass", seq=7, next=1)
    bot.play(4, moves=[[3, 1]])
    script.expect("insert", after=7)
    script.send("end", seq=8, winner=1, reason="points")
    bot.finishes("won", reason="points")


def test_a_log_that_has_gone_backwards_is_an_error(puppet, script):
    bot = start(puppet, script)
    bot.play(3)
    script.expect("insert")
    script.hang_up()
    script.accept()
    script.admit()
    script.send("synced", seq=3, phase="waiting", ply=0, players=[])
    bot.exits(1, "gone backwards")


def test_a_move_out_of_order_is_an_error(puppet, script):
    bot = start(puppet, script)
    bot.play(3)
    script.send("move", seq=5, ply=2, player=1, col=3, row=0, win=False, next=2)
    bot.exits(1, "does not fit the board")


def test_a_silent_server_is_pinged_and_then_left(puppet, script):
    bot = start(puppet, script, silence=1)
    bot.play(3)
    script.expect("insert")
    script.expect("ping")
    script.send("pong")
    script.expect("ping")
    script.accept()
    script.expect("join", token="t" * 32, since=4)
    bot.says("the server is silent")


def test_the_servers_text_cannot_work_the_terminal(puppet, script):
    bot = puppet(script.port)
    script.accept()
    script.send("error", code="room_full", message="\x1b[2J")
    bot.exits(1, "room_full")
    assert "\x1b" not in bot.stderr


def test_another_protocol_is_named(puppet, script):
    bot = puppet(script.port)
    script.accept(welcome=False)
    script.socket.sendall(b"220 mail ready\r\n")
    bot.exits(1, "not ConnectN's protocol")


def test_a_server_that_was_never_there_is_soon_given_up(puppet):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        puppet(port, host="127.0.0.1", patience=3600).exits(
            1, f"cannot connect to 127.0.0.1 port {port}: Connection refused")


@pytest.mark.parametrize("settings, message", [
    ({"port": "65536"}, "CONNECTN_PORT must be a number from 1 to 65535, not '65536'"),
    ({"port": "http"}, "CONNECTN_PORT must be"),
    ({"tls": "maybe"}, "CONNECTN_TLS must be 1 or 0, not 'maybe'"),
    ({"ca_file": "absent.pem"}, "authorities from absent.pem: No such file"),
])
def test_a_bad_setting_is_named(puppet, script, settings, message):
    puppet(**{"port": script.port, **settings}).exits(2, message)
