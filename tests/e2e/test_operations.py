"""Running the server: stopping it, its password, and its log."""
import re
import signal
import time
from pathlib import Path

import pytest

from harness import OPEN, check, encode, run_server, start_match

PASSWORD = "open sésame"


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT], ids=["TERM", "INT"])
def test_a_signal_tells_every_client_and_ends_no_game(server, signal_number):
    clients = [*start_match(server, grace=0), server.connect().watch("r"), server.connect()]
    for node in server.nodes:
        node.process.send_signal(signal_number)
    for client in clients:
        lines = client.read_to_end()
        assert check(lines[-1], "error", code="shutting_down")["message"]
        assert "end" not in [line["type"] for line in lines]
    server.close_clients()
    assert all(node.process.wait(10) == 0 for node in server.nodes)


def test_a_client_that_never_reads_or_closes_cannot_hold_up_the_exit(server):
    stubborn = server.connect(receive_buffer=4096).join("r", rules=OPEN)
    watcher = server.connect().watch("r")
    stubborn.send_raw(encode("insert", col=0) * 50_000 + encode("chat", text="done"))
    while b'"chat"' not in watcher.input.readline():
        pass
    watcher.close()
    began = time.monotonic()
    server.stop()
    assert time.monotonic() - began < 10


def test_the_table_of_descriptors_need_not_grow_during_play(start_server):
    for node in start_server("--max-connections", "600").nodes:
        status = Path(f"/proc/{node.process.pid}/status").read_text()
        assert int(re.search(r"FDSize:\s*(\d+)", status)[1]) >= 600


@pytest.fixture
def guarded(start_server, tmp_path):
    (tmp_path / "password").write_text(PASSWORD + "\n")
    return start_server("--password-file", tmp_path / "password")


def test_no_request_is_served_without_the_password(guarded):
    ann = guarded.connect()
    ann.ok("hello", password=PASSWORD)
    ann.join("r")
    stranger = guarded.connect()
    for kind, fields in [
        ("ping", {}), ("rooms", {}), ("join", {"room": "r"}),
        ("join", {"room": "r", "password": PASSWORD}),
        ("join", {"room": "r", "token": ann.token}), ("replay", {"record": ann.record}),
        ("insert", {"col": 0}), ("hello", {"name": "eve"}), ("hello", {"password": PASSWORD[:-1]}),
        ("hello", {"password": PASSWORD + "!"}), ("rooms", {}),
    ]:
        assert "password" in stranger.refused("unauthorized", kind, **fields)
    ann.quiet()
    stranger.send_raw(encode("hello", password=PASSWORD) + encode("join", room="r"))
    stranger.expect("joined", player=2)


@pytest.mark.parametrize("form", ["{}", "{}\r\n", "\ufeff{}\r\n"], ids=["bare", "CR LF", "BOM"])
def test_a_password_file_as_editors_save_it(start_server, tmp_path, form):
    (tmp_path / "password").write_bytes(form.format(PASSWORD).encode())
    client = start_server("--password-file", tmp_path / "password").connect()
    client.ok("hello", password=PASSWORD)


@pytest.mark.parametrize("content", [None, "", "\n"], ids=["missing", "empty", "blank"])
def test_a_useless_password_file_never_leaves_the_server_open(tmp_path, content):
    if content is not None:
        (tmp_path / "door.txt").write_text(content)
    result = run_server("--no-store", "--password-file", "door.txt", cwd=tmp_path)
    assert result.returncode != 0 and "door.txt" in result.stderr


def test_users_text_cannot_forge_or_disturb_the_log(server):
    client = server.connect()
    for text in "\x1b[2J\nFORGED", "\x9b2J\u2028FORGED", "%n%s%s%s":
        client.ask(text)
        client.ask("ping", **{text: 1})
        client.ask("join", room=text)
        client.ask("join", room="r", name=text)
        client.ask("chat", text=text)
    client.close()
    server.stop()
    assert server.stderr
    for line in server.stderr.splitlines():
        assert line.isprintable() and not line.startswith("FORGED")
