"""connectn-load against real servers, and against a proxy that damages their moves."""
import contextlib
import json
import re
import signal
import socket
import subprocess
import threading
import time

import pytest

from harness import PATIENCE, Redis, Server, eventually
from paths import program

BRIEF = ("--warmup", 0, "--seconds", 0.5)
ENDLESS = ("--warmup", 0, "--seconds", 600)


def command(port, *flags):
    return [program("load"), "--host", "127.0.0.1", "--port", str(port), *map(str, flags)]


def load(port, *flags):
    return subprocess.run(command(port, *flags), capture_output=True, text=True, timeout=PATIENCE)


def report_of(port, *flags):
    done = load(port, "--json", *flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def failure_of(port, *flags):
    done = load(port, *flags)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    return done.stderr


def rooms(server):
    return [room["room"] for room in server.connect().ask("rooms")["rooms"]]


@contextlib.contextmanager
def playing(server, *flags):
    """Yields the running program, and a spectator of its first room who has seen a move."""
    with subprocess.Popen(command(server.port, "--json", *ENDLESS, *flags), text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert any("have joined" in line for line in process.stderr)
            spectator = server.connect().watch(rooms(server)[0])
            spectator.until("move")
            yield process, spectator
        finally:
            process.kill()


def interrupt(process):
    process.send_signal(signal.SIGINT)
    report, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, errors
    return json.loads(report)


@contextlib.contextmanager
def proxy(server, damage):
    """Yields a port that leads to the server, whose lines pass through `damage`."""
    def copy(source, sink, change):
        with contextlib.suppress(OSError), source.makefile("rb") as lines:
            for line in lines:
                sink.sendall(change(line))
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def accept():
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            while True:
                near = stack.enter_context(listener.accept()[0])
                far = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
                for ends in ((near, far, bytes), (far, near, damage)):
                    threading.Thread(target=copy, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)


def test_the_defaults_suit_a_default_server_and_leave_no_room(server):
    done = load(server.port, "--seconds", 0.5)
    assert done.returncode == 0, done.stderr
    assert "50 rooms, 100 connections" in done.stdout
    assert re.search(r"players +p50 [\d.]+ ms, p99 [\d.]+ ms, worst [\d.]+ ms", done.stdout)
    assert "spectators" not in done.stdout
    assert "moves/s" in done.stderr
    eventually(lambda: rooms(server) == [])


@pytest.mark.parametrize("websocket", [False, True])
def test_spectators_are_timed_apart_from_players(server, websocket):
    port, flags = (server.http_port, ["--websocket"]) if websocket else (server.port, [])
    report = report_of(port, "--rooms", 3, "--spectators", 4, *BRIEF, *flags)
    assert report["connections"] == 18
    assert report["deliveries_per_s"] == pytest.approx(6 * report["moves_per_s"], rel=0.01)
    for delays in report["players"], report["spectators"]:
        assert 0 < delays["p50_us"] <= delays["p99_us"] <= delays["worst_us"]
    eventually(lambda: rooms(server) == [])


def test_ctrl_c_reports_just_the_moves_on_record(server):
    with playing(server, "--rooms", 1, "--pace", 200) as (process, spectator):
        report = interrupt(process)
    spectator.until("end", reason="resign")
    moves = [event for event in spectator.replay(spectator.record) if event["type"] == "move"]
    assert len(moves) == report["moves_checked"]
    spectator.ok("leave")
    eventually(lambda: rooms(server) == [])


def test_the_pace_is_for_each_room(server):
    report = report_of(server.port, "--rooms", 4, "--pace", 50, *BRIEF)
    due = report["moves_checked"] + report["moves_overdue"]
    assert 50 <= due <= 4 * 50 * report["seconds"] + 10


def test_a_stall_counts_against_every_move_that_it_held_up(server):
    with playing(server, "--rooms", 1, "--pace", 200) as (process, spectator):
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(1)  # The stall that is to be measured.
        server.process.send_signal(signal.SIGCONT)
        for _ in range(200):
            spectator.until("move")
        players = interrupt(process)["players"]
    # Timed from sending, only one move in 200 would have been slow.
    assert players["p99_us"] > 500_000


@pytest.mark.parametrize("damage, complaint", [
    (lambda line: b"\n".join([line[:-1], line]), "got move 3 after move 3"),
    (lambda line: line.replace(b'"ply":3', b'"ply":4'), "got move 4 after move 2"),
    (lambda line: re.sub(rb'"col":-?\d+', b'"col":99', line), "move 3 came in column 99"),
    (lambda line: line.replace(b'"col"', b'"cut"'), "a move has no ply or column"),
    (lambda line: b"\x1b[2J\n", "the line is damaged"),
])
def test_a_wrong_move_fails_the_run(server, damage, complaint):
    with proxy(server, lambda line: damage(line) if b'"ply":3,' in line else line) as port:
        errors = failure_of(port, "--rooms", 1, *ENDLESS)
    assert complaint in errors
    assert "\x1b" not in errors
    eventually(lambda: rooms(server) == [])


def test_a_lost_server_fails_the_run(server):
    with playing(server, "--rooms", 1, "--pace", 100) as (process, _):
        server.kill()
        report, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, report) == (1, "")
    assert f"of room 0, on 127.0.0.1:{server.port}" in errors


def test_turns_handed_over_between_reads_keep_their_order(running):
    """With no store and this many rooms, the server writes before it has read everyone."""
    server = running(Server("--no-store", "--no-limits"))
    assert report_of(server.port, "--rooms", 300, "--spectators", 1, *BRIEF)["moves_checked"] >= 300


def test_a_limit_is_named_with_the_way_out(start_server):
    server = start_server("--max-rooms", 3)
    errors = failure_of(server.port, "--rooms", 10)
    assert "server_full" in errors and "--no-limits" in errors
    eventually(lambda: rooms(server) == [])


@pytest.mark.parametrize("websocket", [False, True])
def test_a_password_is_read_from_its_file(start_server, tmp_path, websocket):
    file = tmp_path / "password"
    file.write_bytes(b'open "sesame"\r\n')
    server = start_server("--password-file", file)
    port, flags = (server.http_port, ["--websocket"]) if websocket else (server.port, [])
    assert "--password-file" in failure_of(port, "--rooms", 1, *flags)
    assert report_of(port, "--rooms", 1, "--password-file", file, *BRIEF, *flags)["moves_checked"]


@pytest.mark.stores("sqlite")
def test_a_room_is_spread_over_the_ports(running):
    """So two servers that share nothing each seat a first player, and two nodes play."""
    apart = [running(Server("--no-store")) for _ in range(2)]
    assert "given seat 1" in failure_of(apart[0].port, "--port", apart[1].port, "--rooms", 1)

    redis = running(Redis())
    nodes = [running(Server("--redis", redis.url)) for _ in range(2)]
    assert report_of(nodes[0].port, "--port", nodes[1].port, "--rooms", 4, *BRIEF)["moves_checked"]


def test_the_wrong_port_is_named(server):
    assert "is this the HTTP port?" in failure_of(server.port, "--websocket")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
        assert f"cannot reach 127.0.0.1:{port}: Connection refused" in failure_of(port)


def test_too_many_connections_are_refused_at_once(server):
    assert "ulimit" in failure_of(server.port, "--rooms", 1_000_000, "--spectators", 1_000_000)


@pytest.mark.parametrize("flags", [
    ["--rooms", "0"], ["--rooms", "1,000"], ["--rooms", "2.5"], ["--spectators", "-1"],
    ["--pace", "nan"], ["--pace", "0"], ["--seconds", "10s"], ["--port", "65536"], ["--fast"],
])
def test_a_bad_flag_is_named(flags):
    done = subprocess.run([program("load"), *flags], capture_output=True, text=True)
    assert done.returncode == 2
    assert flags[0] in done.stderr
