"""The game protocol over TLS, HTTPS, and their certificates."""
import contextlib
import shutil
import signal
import ssl
import subprocess

import pytest

from harness import OPEN, PATIENCE, Server, all_expect, encode, eventually, play
from paths import program
from test_command_line import LOOPBACK, bound
from web import (Certificate, Refused, TlsClient, WebSocketClient, dial, fetch, flood, read_metrics,
                 read_until_closed)

pytestmark = pytest.mark.stores("sqlite", "memory")


@pytest.fixture
def certificate(tmp_path):
    return Certificate(tmp_path, "play.example.org")


@pytest.fixture
def server(start_server, certificate):
    return start_server(*certificate.flags)


@pytest.fixture
def connect(server, certificate):
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            contextlib.closing(TlsClient(server.tls_port, certificate.trust, **options)))


def s_client(port, *flags):
    return subprocess.Popen(["openssl", "s_client", "-connect", f"127.0.0.1:{port}", *flags],
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def test_start_up_names_the_secure_ports(server):
    assert f"listening on https://127.0.0.1:{server.http_port}\n" in server.stdout
    assert f"listening on tls://127.0.0.1:{server.tls_port}\n" in server.stdout


def test_only_loopback_is_bound(server):
    ports = (server.port, server.http_port, server.tls_port)
    assert bound(server) == {(host, str(port)) for host in LOOPBACK for port in ports}


def test_plays_a_whole_game_against_tcp(server, connect):
    players = [connect().join("r"), server.connect().join("r")]
    for player in players:
        player.until("start")
    play(players, 0, 1, 0, 1, 0, 1, 0)
    all_expect(players, "end", winner=1)


@pytest.mark.parametrize("joining, moving", [
    (encode("join", room="r"), encode("insert", col=5)), (b"join r\n", b"5\n"),
], ids=["json", "typed"])
def test_openssl_s_client_can_play(server, certificate, joining, moving):
    ann = server.connect().join("r", rules={"n": 2})
    with s_client(server.tls_port, "-quiet", "-verify_return_error", "-CAfile",
                  certificate.cert) as bob:
        try:
            for line in (joining, moving, moving):
                bob.stdin.write(line)
                bob.stdin.flush()
                if ann.until("start" if line is joining else "move").get("next"):
                    ann.ok("insert", col=-2 * ann.seq)
                    ann.expect("move", player=1)
            ann.expect("end", winner=2)
            assert any(b"win" in line.lower() or b"won" in line for line in bob.stdout)
        finally:
            bob.kill()


def test_a_flood_is_answered_in_full_though_unread(connect):
    flood(connect(receive_buffer=4096), 100_000)


def test_a_client_that_stops_sending_gets_every_reply(connect):
    client = connect()
    client.send_raw(encode("join", rules=OPEN, room="r") + encode("insert", col=0) * 1000
                    + encode("ping").strip())
    client.stop_sending()
    assert client.read_to_end()[-1]["type"] == "pong"
    assert client.events[-1]["ply"] == 1000


def test_a_lost_player_is_away(server, connect):
    ann, bob = connect().join("r"), server.connect().join("r")
    ann.until("start")
    ann.reset()
    bob.until("player", player=1, status="away")


def test_shutting_down_is_told_despite_unread_input(server, connect):
    client, mute = connect(), connect()
    with dial(server.tls_port), dial(server.http_port):
        client.send_raw(encode("ping") * 20_000)
        server.process.send_signal(signal.SIGTERM)
        assert client.read_to_end()[-1]["code"] == "shutting_down"
        server.process.wait()
    mute.expect("error", code="shutting_down")


def test_unfinished_handshakes_count_against_the_limits(start_server, certificate):
    server = start_server("--max-connections-per-address", 2, *certificate.flags)
    with dial(server.tls_port), dial(server.tls_port):
        eventually(lambda: read_metrics(server.http_port, trust=certificate.trust,
                                        source="127.0.0.2")["connections"] == 2)
        with dial(server.tls_port, certificate.trust) as third:
            assert b"server_full" in read_until_closed(third)


@pytest.mark.parametrize("version, is_spoken", [("1_1", False), ("1_2", True), ("1_3", True)])
def test_versions(server, version, is_spoken):
    for port in (server.tls_port, server.http_port):
        client = s_client(port, f"-tls{version}", "-cipher", "ALL:@SECLEVEL=0")
        output, _ = client.communicate(timeout=PATIENCE)
        assert (b"BEGIN CERTIFICATE" if is_spoken else b"alert protocol version") in output


def test_https_knows_the_names_in_its_certificate(server, certificate):
    for host, status in {"play.example.org": 200, "other.example.org": 403}.items():
        headers = {"Host": host, "Cookie": "x" * 12_000}
        assert fetch(server.http_port, "/", headers, trust=certificate.trust).status == status


def test_nothing_is_served_in_the_clear_on_a_secure_port(server):
    response = fetch(server.http_port, "/")
    assert response.status == 307
    assert response.headers["Location"] == f"https://127.0.0.1:{server.http_port}/"
    assert fetch(server.http_port, "/metrics").status == 400
    with pytest.raises(Refused, match="400"):
        WebSocketClient(server.http_port)
    with dial(server.tls_port) as connection:
        connection.sendall(encode("ping"))
        assert b"type" not in read_until_closed(connection)


def test_the_chain_is_sent(running, tmp_path):
    root = Certificate(tmp_path, "root")
    middle = Certificate(tmp_path, "middle", issuer=root)
    leaf = Certificate(tmp_path, "leaf", issuer=middle)
    leaf.cert.write_text(leaf.cert.read_text() + middle.cert.read_text())
    assert_presents(running(Server("--no-store", *leaf.flags)), root)


def assert_presents(server, certificate):
    TlsClient(server.tls_port, certificate.trust).close()
    assert fetch(server.http_port, "/healthz", trust=certificate.trust).status == 200


def test_sighup_renews_it_and_keeps_connections(server, certificate, connect, tmp_path):
    earlier = connect()
    renewed = Certificate(tmp_path, "renewed", key="rsa")
    shutil.copy(renewed.cert, certificate.cert)
    shutil.copy(renewed.key, certificate.key)
    assert_presents(server, certificate)
    server.process.send_signal(signal.SIGHUP)
    eventually(lambda: "reloaded the certificate" in server.stderr)
    assert_presents(server, renewed)
    with pytest.raises(ssl.SSLCertVerificationError):
        connect()
    earlier.quiet()


def test_sighup_without_a_certificate_does_no_harm(start_server):
    server = start_server()
    server.process.send_signal(signal.SIGHUP)
    eventually(lambda: "there is none" in server.stderr)
    server.connect().quiet()


def lock_key(certificate):
    certificate.key.write_bytes(subprocess.check_output(
        ["openssl", "pkey", "-in", certificate.key, "-aes128", "-passout", "pass:secret"]))


def swap_key(kind):
    return lambda ours: shutil.copy(Certificate(ours.key.parent, "other", key=kind).key, ours.key)


DAMAGE = {
    "no certificate": (lambda ours: ours.cert.unlink(), ".pem: No such file"),
    "no key": (lambda ours: ours.key.unlink(), ".key: No such file"),
    "empty certificate": (lambda ours: ours.cert.write_text(""), ".pem: it holds none in PEM"),
    "garbled key": (lambda ours: ours.key.write_text("words"), ".key: it holds none in PEM"),
    "locked key": (lock_key, ".key: it has a passphrase"),
    "other key": (swap_key("ec"), ".key: it is not the certificate's key"),
    "other kind of key": (swap_key("ed25519"), ".key: it is not the certificate's key"),
}


@pytest.mark.parametrize("damage, reason", DAMAGE.values(), ids=DAMAGE)
def test_bad_files_keep_the_old_certificate_and_stop_a_start(server, certificate, damage, reason):
    damage(certificate)
    server.process.send_signal(signal.SIGHUP)
    eventually(lambda: "keeping the old certificate" in server.stderr)
    assert reason in server.stderr
    assert_presents(server, certificate)

    start = subprocess.run(
        [program("server"), "--no-store", "--port", "0", "--no-http", "--tls-port", "0",
         *certificate.flags], capture_output=True, text=True, timeout=PATIENCE)
    assert start.returncode == 1 and reason in start.stderr
