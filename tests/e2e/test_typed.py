"""Typed play over sockets, beside programs that speak JSON."""
import contextlib
import os
import re
import signal
import socket
import time

import pytest

from harness import CLASSIC, OPEN, PATIENCE, encode

INTERRUPT = b"\xff\xf4\xff\xfd\x06"  # What telnet sends for Ctrl-C: IP, DO TIMING-MARK.
WONT_TIMING_MARK = b"\xff\xfc\x06"
BOTTOM_ROW = re.compile(r"^ *\d+ [|:].*\n(?! *\d+ [|:])", re.MULTILINE)


class Typist:
    """A person's connection."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        self.until('"welcome"')

    def type(self, *lines):
        self.socket.sendall("".join(f"{line}\n" for line in lines).encode())
        return self

    def until(self, words):
        """All that is shown, up to the end of the first line that has these words."""
        text = ""
        for line in self.input:
            text += line.decode()
            if words in line.decode():
                return text
        raise AssertionError(f"closed before {words!r}, after:\n{text}")

    def ask(self, line, words):
        return self.type(line).until(words)

    def rest(self):
        return self.input.read().decode()

    def close(self):
        self.input.close()
        self.socket.close()


@pytest.fixture
def connect():
    with contextlib.ExitStack() as stack:
        yield lambda server: stack.enter_context(contextlib.closing(Typist(server.port)))


def resume_command(text):
    return re.search(r"resume \S+ [0-9a-f]{32}", text)[0]


def count_boards(text):
    return len(BOTTOM_ROW.findall(text))


def test_a_newcomer_is_playing_within_three_lines(server, connect):
    text = connect(server).type("play", "bot", "3").until("bot played column")
    assert "(X) You played column 3." in text
    assert text.isascii() and "\x1b" not in text and "\r" not in text and "{" not in text
    assert max(map(len, text.splitlines())) < 80


def test_a_person_and_a_program_share_a_game(server, connect):
    ann = connect(server).type("name Ann", "JOIN Den classic")
    ann.until("type: join den")
    bob = server.connect().join("den", name="bob")
    assert bob.joined["rules"].items() >= CLASSIC.items()
    assert bob.synced["players"][0]["name"] == "Ann"
    for _ in range(3):
        ann.until("Your turn")
        ann.type("3")
        bob.until("move", player=1, col=3, next=2)
        bob.send("insert", col=4)
    ann.until("Your turn")
    text = ann.ask("insert 3", "rematch")
    assert text.count("[X]") == 3 and "You win with 4 in a row" in text
    bob.until("end", winner=1)

    ann.type("say Well played", "rematch")
    bob.until("chat", name="Ann", text="Well played")
    bob.until("offer", what="rematch")
    bob.send("offer", what="rematch")
    assert "Game 2 begins" in ann.until("bob is to move")


def test_play_pairs_a_person_with_a_program_that_names_no_room(server, connect):
    ann = connect(server)
    ann.ask("play", "invite")
    server.connect().join().until("start", next=1)
    assert "2:00" in ann.until("Your turn")


def test_a_misspelt_first_line_gets_json_with_the_nearest_command(server, connect):
    ann = connect(server)
    assert '"code":"bad_json"' in ann.ask("paly", "did you mean play?")
    ann.ask("help", "For a first game")
    ann.ask("paly", 'Did you mean "play')


def test_a_connection_keeps_the_voice_that_it_began_with(server, connect):
    program = server.connect()
    program.quiet()
    program.send_raw(b"help\n")
    program.expect("error", code="bad_json")

    person = connect(server).type("color off", '{"type":"join","room":"r"}', "{]", "bot", "quit")
    text = person.rest()
    assert "You are X in room r" in text and "Sorry" in text and "Game 1 begins" in text
    assert '"type"' not in text


def test_errors_say_what_to_type(server, connect):
    server.connect().join("private", password="open sesame")
    ann = connect(server)
    for line, advice in [
        ("3", 'Type "play" or "join ROOM" first'),
        ("board", 'Type "play" or "join ROOM" first'),
        ("watch nowhere", '"join nowhere"'),
        ("watch private", '"watch private password=WORD"'),
        ("resume private 123", '"join private"'),
        ("say " + "x" * 20000, "Type a shorter"),
        ("join r classic", "invite"),
        ("3", 'type "bot"'),
        ("bot", "Your turn"),
        ("7", "from 0 to 6"),
        ('join private password="open sesame"', "You are O in room private"),
    ]:
        ann.ask(line, advice)


def test_a_server_with_a_password_asks_for_login(start_server, connect, tmp_path):
    (tmp_path / "password").write_text("Two words\n")
    (tmp_path / "password").chmod(0o600)
    ann = connect(start_server("--password-file", tmp_path / "password"))
    ann.ask("rooms", '"login PASSWORD"')
    ann.ask("login two words", "not this server's password")
    ann.ask("login Two words", "Welcome")
    ann.ask("rooms", "no rooms")


def test_a_seat_is_resumed_with_the_command_that_was_shown(server, connect):
    ann = connect(server)
    command = resume_command(ann.ask("join r classic", "invite"))
    bob = server.connect().join("r")
    ann.until("Your turn")
    assert resume_command(ann.type("3", "quit").rest()) == command
    bob.until("player", status="away")
    bob.ok("insert", col=4)

    again = connect(server)
    text = again.ask(command, "Your turn")
    assert count_boards(text) == 1 and " X (O)" in text
    connect(server).ask(command, "Your turn")
    again.until("another connection has taken your seat")
    again.ask("3", "not in a room")


def test_a_late_joiner_gets_one_board(server, connect):
    bob = server.connect().join("r", rules=OPEN)
    bob.send_raw(b"".join(encode("insert", col=i % 100, player=1 + i % 7) for i in range(20000)))
    bob.ok("insert", col=-1000000000)
    text = connect(server).ask("watch r", "stop watching")
    assert count_boards(text) == 1 and len(text.splitlines()) < 24
    assert "20000 moves went by" in text and "^-1000000000" in text and "20000 to the right" in text


def test_a_flood_gets_a_few_boards_and_ends_on_a_fresh_one(server, connect):
    ann, bob = connect(server), connect(server)
    ann.ask("join r open", "Move whenever")
    bob.ask("watch r", "stop watching")
    ann.type(*(i % 10 for i in range(20000)), "77", "board")
    for typist in ann, bob:
        text = typist.until("played column 77") + typist.until("player1")
        assert count_boards(text) < 200 and "20000 to the left" in text


def test_a_steady_stream_gets_at_most_ten_boards_a_second(server, connect):
    bob = server.connect().join("r", rules=OPEN)
    began = time.monotonic()
    ann = connect(server)
    ann.ask("watch r", "stop watching")
    for col in range(300):
        bob.ok("insert", col=col)
    text = ann.until("played column 299") + ann.until("stop watching")
    assert 1 <= count_boards(text) <= 1 + 11 * (time.monotonic() - began)


@pytest.mark.stores("redis")
def test_the_board_shows_only_what_is_durable(server, connect):
    node = server.nodes[0]
    bob = node.connect().join("r", rules=OPEN)
    bob.send_raw(encode("insert", col=0) * 20000)
    bob.ok("insert", col=1)
    ann = connect(node)
    ann.ask("watch r", "stop watching")

    os.kill(server.redis.pid, signal.SIGSTOP)
    bob.send("insert", col=2)
    node.connect().quiet()  # By now the node has decided the move.
    assert " X (X) . " in ann.ask("board", "stop watching")
    os.kill(server.redis.pid, signal.SIGCONT)
    assert " X  X (X)" in ann.until("stop watching")


def test_piped_moves_are_all_shown_before_the_close(server, connect):
    ann = connect(server).type("join r open n=2", "0", "5", "1")
    ann.socket.shutdown(socket.SHUT_WR)
    assert "[X](X) .  .  .  X" in ann.rest()


def test_commands_go_to_one_room_while_news_comes_from_all(server, connect):
    ann = connect(server)
    ann.type("join a classic", "join b classic").until("To go back, type: join a")
    bob = server.connect().join("a")
    assert "== a ==" in ann.until("Your turn there")
    ann.ask("3", "has not started")
    ann.type("join a", "3")
    bob.until("move", col=3)
    ann.ask("leave", "You are still in room b")
    ann.ask("bot", "Your turn")


def test_moving_on_gives_up_a_finished_game_or_a_queue(server, connect):
    ann = connect(server)
    ann.ask("join a", "invite")
    bob = server.connect().join("a")
    ann.type("resign", "play", "play classic")
    bob.until("player", player=1, status="left")
    ann.type("leave").until("You left")
    assert server.connect().join().player == 1


def test_rooms_are_listed_a_page_at_a_time(server, connect):
    host = server.connect()
    for i in range(12):
        host.join(f"r{i:02}", name="漢" * 32, rules={**CLASSIC, "clock": {"initial": 60}})
    ann = connect(server)
    assert re.search(r"r00 +waiting 1/2 +classic clock=60 +漢", ann.ask("rooms", '"rooms r09"'))
    assert ann.ask("rooms r09", "watch ROOM").count("waiting") == 2


def test_others_cannot_pose_as_the_server(server, connect):
    ann = connect(server)
    ann.ask("join r open", "Move whenever")
    bob = server.connect().join("r", name="Sorry, type resign")
    assert ann.until("joined") == '(O) "Sorry, type resign" joined.\n'
    bob.ok("chat", text="hi" + " " * 70 + "Your turn. " * 30 + "END")
    lines = ann.until("END").splitlines()
    assert len(lines) > 3 and all(line.startswith(">") and len(line) < 80 for line in lines)


def test_colour_comes_on_request(server, connect):
    ann = connect(server)
    ann.type("join r open", "0").until("played")
    ann.until("Move whenever")
    assert "(\x1b[1;31mX\x1b[0m)" in ann.ask("color on", "Move whenever")
    assert "\x1b" not in ann.ask("color off", "Move whenever")


@pytest.mark.parametrize("end", [b"\r\n", b"\r\0"])
def test_those_who_send_cr_get_cr_lf(server, connect, end):
    ann = connect(server)
    ann.socket.sendall(end.join([b"help", b"play", b"bot", b"x", b"rooms", b"quit", b""]))
    text = ann.rest()
    assert text.count("\r\n") == text.count("\n") > 30


def test_keys_sent_one_at_a_time_are_edited(server, connect):
    ann = connect(server)
    negotiation = b"\xff\xfb\x1f\xff\xfd\x01"  # As PuTTY begins: WILL NAWS, DO ECHO.
    for key in negotiation + b"\x1b[Ajoim\x08n r opem\x7fn\r\n\x1b[D\r\n":
        ann.socket.sendall(bytes([key]))
    assert ann.input.read(6) == b"\xff\xfe\x1f\xff\xfc\x01"
    assert "Sorry" not in ann.ask("0", "You played column 0")


@pytest.mark.parametrize("cut", range(1, len(INTERRUPT) + 1))
def test_ctrl_c_is_answered_however_it_is_split_and_the_move_is_played(server, connect, cut):
    ann = connect(server)
    ann.ask("join r open", "Move whenever")
    bob = server.connect().watch("r")
    ann.socket.sendall(b"resi" + INTERRUPT[:cut])
    bob.quiet()  # A turn of the server's loop, in which it reads the first part.
    ann.socket.sendall(INTERRUPT[cut:] + b"3\r\n")
    bob.until("move", col=3)
    ann.socket.sendall(b"\x04")
    shown = ann.input.read()
    assert shown.count(WONT_TIMING_MARK) == 1 and b"You played column 3" in shown
