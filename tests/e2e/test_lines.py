"""How bytes become lines, and what comes back on the wire."""
import json
import socket
import subprocess
import time

import pytest

from harness import ABSENT, OPEN, PATIENCE, encode, start_match
from paths import DATA, needs_data

LINE_LIMIT = 16 * 1024
PING = b'{"type":"ping","id":1}'
BYTE_ORDER_MARK = b"\xef\xbb\xbf"


@pytest.fixture
def client(server):
    return server.connect()


def test_the_server_speaks_first(client):
    assert client.welcome["protocol"] == 1
    assert client.welcome["version"]
    assert "type help" in client.welcome["hint"].lower()
    client.quiet()


def test_output_is_compact_utf8_json_a_line_each(server):
    client = server.connect(greeted=False)
    client.send("join", room="r", name="Zoë", rules={**OPEN, "n": 1})
    client.send("insert", col=1, id=1)
    client.send("chat", text='a "b" \\ 棋')
    client.send("nonsense")
    client.stop_sending()
    lines = client.input.readlines()
    assert len(lines) == 9
    for line in lines:
        compact = json.dumps(json.loads(line), separators=(",", ":"), ensure_ascii=False)
        assert line.decode() == compact + "\n"


@pytest.mark.parametrize("data", [
    PING + b"\n",
    PING + b"\r\n",
    PING + b"\r\0",
    PING + b"\r\0\r\n",
    b"\n\r\n \t\n" + PING + b"\n\n",
    BYTE_ORDER_MARK + PING + b"\n",
    BYTE_ORDER_MARK + b"\r\n" + PING + b"\r\n",
    b' \t{ "id" : 1 ,\t"type" : "ping" } \n',
    b'{"TYPE":"Ping","Id":1}\n',
    b'{"\\u0074ype":"p\\u0069ng","id":1}\n',
    b'{"type":"ping",\xff\xf1"id":1}\n',
    b"\xff\xfa\x1f\x00\x50\x00\x0a\xff\xf0" + PING + b"\n",
], ids=[
    "LF", "CR LF", "CR NUL", "piped telnet", "blank lines", "BOM", "BOM alone", "spaces",
    "letter case", "escapes", "telnet NOP", "telnet window size",
])
def test_a_line_as_people_send_it_whole_or_byte_by_byte(server, data):
    whole, trickle = server.connect(), server.connect()
    whole.send_raw(data)
    for byte in data:
        trickle.send_raw(bytes([byte]))
        time.sleep(0.001)
    for client in whole, trickle:
        client.expect("pong", id=1)
        client.quiet()


def test_keywords_take_any_letter_case(server):
    ann = server.connect().join("r", rules={"MODE": "Match", "N": 3, "Clock": {"PER_MOVE": 60}})
    assert ann.joined["rules"]["mode"] == "match"
    assert ann.joined["rules"]["clock"] == {"per_move": 60}
    server.connect().join("r")
    ann.send("OFFER", WHAT="Draw")
    ann.until("offer", what="draw")


def test_telnet_options_are_refused(client):
    client.send_raw(b"\xff\xfb\x1f\xff\xfd\x01" + PING + b"\r\n")
    assert client.input.read(6) == b"\xff\xfe\x1f\xff\xfc\x01"
    client.expect("pong", id=1)


def test_the_last_line_needs_no_line_end(client):
    client.send_raw(PING)
    client.stop_sending()
    assert client.read_to_end() == [{"type": "pong", "id": 1}]


def test_a_client_that_stops_sending_gets_every_reply(client):
    client.send("join", room="r", rules=OPEN)
    client.send_raw(b"".join(encode("insert", col=i, id=i) for i in range(2000)))
    client.stop_sending()
    lines = client.read_to_end()
    assert [line["id"] for line in lines if line["type"] == "ok"] == list(range(2000))
    assert [line["col"] for line in lines if line["type"] == "move"] == list(range(2000))


def test_real_netcat(server):
    watcher = server.connect().watch("r", rules={**OPEN, "n": 2})
    script = encode("join", room="r") + encode("insert", col=0) + encode("insert", col=1).strip()
    output = subprocess.run(["nc", "-N", "127.0.0.1", str(server.port)], input=script,
                            capture_output=True, check=True, timeout=PATIENCE).stdout
    moves = [line for line in map(json.loads, output.splitlines()) if line["type"] == "move"]
    assert [move["win"] for move in moves] == [False, True]
    assert moves == [watcher.until("move"), watcher.until("move")]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_named_as_the_cause(client, encoding):
    client.send_raw('{"type":"ping"}\r\n'.encode(encoding))
    assert "UTF-16" in client.expect("error", code="bad_json")["message"]


@pytest.mark.parametrize("method", ["POST", "PUT", "GET", "OPTIONS"])
def test_the_body_of_an_http_request_never_runs(server, method):
    """A web page can make a browser post to this port."""
    body = b"\n" + encode("join", room="planted", rules=OPEN)
    head = f"{method} / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as browser:
        browser.sendall(head.encode() + body)
        assert b"joined" not in browser.makefile("rb").read()
    assert server.connect().ask("rooms")["rooms"] == []


@pytest.mark.parametrize("line", [b"JOIN HTTP-FANS", b"NAME Httpie", b"LOGIN /a+b", b"SAY *hi*"])
def test_a_command_in_capitals_is_not_taken_for_http(client, line):
    client.send_raw(line + b"\nrooms\n")
    client.stop_sending()
    answer = client.input.read()
    assert answer and b"bad_json" not in answer


def test_an_http_request_with_an_overlong_first_line_never_runs(server):
    head = b"POST /" + b"a" * 2 * LINE_LIMIT + b" HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as browser:
        browser.sendall(head + encode("join", room="planted", rules=OPEN))
        browser.shutdown(socket.SHUT_WR)
        assert b"joined" not in browser.makefile("rb").read()


@pytest.mark.parametrize("line", [
    b"{", b"}", b'{"type":"ping"', b'{"type":"ping",}', b"{'type':'ping'}", b"{type:ping}",
    b'{"type":"ping"}junk', b'{"type":"ping"}{"type":"ping"}', b"xyzzy plugh",
    b'{"type":"ping","id":"\\uZZZZ"}', b'{"type":"ping","id":"\\ud800"}',
    b'{"type":"ping","id":"\xc3\x28"}', b'{"type":"ping","id":NaN}',
    pytest.param(b"[" * 5000, id="deep"),
])
def test_a_bad_line_is_bad_json_and_the_connection_lives(client, line):
    client.send_raw(line + b"\n")
    assert client.expect("error", code="bad_json", id=ABSENT)["message"]
    client.quiet()


@pytest.mark.parametrize("line", [
    b'{"type\\u0000x":"ping"}', b'{"type":"ping\\u0000x"}', b'{"type":"ping\0x"}',
    b'{"type":"join","room":"a\\u0000b"}', b'{"type":"join","password":"a\\u0000b"}',
])
def test_a_nul_never_cuts_a_string_short(client, line):
    client.send_raw(line + b"\n")
    client.expect("error")
    client.quiet()


def test_a_typed_command_after_json_is_a_bad_line(client):
    client.quiet()
    client.send_raw(b"help\n")
    client.expect("error", code="bad_json")
    client.quiet()


@needs_data
def test_valid_json_is_never_called_bad_json(client):
    texts = [path.read_bytes().strip(b"\n") for path in sorted((DATA / "json-valid").iterdir())]
    lines = [text for text in texts if b"\n" not in text]
    assert len(lines) > 80
    client.quiet()
    for line in lines:
        client.send_raw(line + b"\n")
        assert client.expect("error")["code"] in ("bad_request", "unknown_type"), line
    client.quiet()


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_line_holds_16_kib(client, ending):
    client.send_raw(PING.rjust(LINE_LIMIT) + ending)
    client.expect("pong", id=1)
    client.send_raw(PING.rjust(LINE_LIMIT + 1) + ending)
    assert "16" in client.expect("error", code="too_long")["message"]
    client.quiet()


def test_an_endless_line_is_refused_once_before_it_ends_and_none_of_it_runs(client):
    client.send_raw(b" " * 100 * LINE_LIMIT)
    client.expect("error", code="too_long")
    client.send_raw(PING + b"\n")
    client.quiet()


def test_every_event_has_room_seq_and_time(server):
    began = time.time()
    ann, bob = start_match(server, n=1)
    bob.ok("chat", text="hello")
    bob.ok("offer", what="draw")
    ann.ok("insert", col=0)
    ann.until("end")
    assert [event["seq"] for event in ann.events] == list(range(1, 9))
    assert {event["room"] for event in ann.events} == {"r"}
    times = [event["at"] for event in ann.events]
    assert times == sorted(times) and all(isinstance(at, int) for at in times)
    assert began - 1 < times[0] / 1000 and times[-1] / 1000 < time.time() + 1
