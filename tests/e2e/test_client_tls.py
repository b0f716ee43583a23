"""Both client libraries speak TLS, and trust only a good certificate for the right name."""
import pytest

from bots import Bot, puppet_fixture
from paths import program
from web import Certificate

puppet = puppet_fixture()


@pytest.fixture
def serve(start_server, tmp_path):
    """Returns a server, and the path of its certificate."""

    def start(*flags, **options):
        certificate = Certificate(tmp_path, **options)
        return start_server(*certificate.flags, *flags), certificate.cert

    return start


@pytest.mark.stores("sqlite")
@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_a_game_across_a_restart(puppet, serve, host):
    server, cert = serve()
    bot = puppet(server.tls_port, host=host, ca_file=cert, rules={"n": 1}).says("joined")
    server.connect().join("r")
    bot.expect("turn")
    server.restart()
    bot.order(0)
    bot.finishes("won")


def test_the_systems_authorities_are_the_default(puppet, serve, monkeypatch):
    server, cert = serve()
    puppet(server.tls_port, tls=1).exits(1, "cannot trust the certificate of localhost: self")
    monkeypatch.setenv("SSL_CERT_FILE", str(cert))
    puppet(server.tls_port, tls="Yes").says("joined")


def test_only_the_given_authority_is_trusted(puppet, serve, tmp_path, monkeypatch):
    ours, theirs = Certificate(tmp_path, "ours"), Certificate(tmp_path, "theirs")
    server, _ = serve(issuer=ours)
    puppet(server.tls_port, ca_file=ours.cert).says("joined")
    monkeypatch.setenv("SSL_CERT_FILE", str(ours.cert))
    puppet(server.tls_port, ca_file=theirs.cert).exits(1, "cannot trust")


def test_a_certificate_for_another_name_is_refused(puppet, serve):
    server, cert = serve(name="other.example")
    puppet(server.tls_port, host="localhost", ca_file=cert).exits(1, "mismatch")


def test_a_certificate_for_another_address_is_refused(puppet, serve):
    server, cert = serve("--host", "127.0.0.2")
    puppet(server.tls_port, host="127.0.0.2", ca_file=cert).exits(1, "mismatch")


def test_a_file_with_no_certificate_is_named(puppet, serve):
    server, cert = serve()
    key = cert.with_suffix(".key")
    puppet(server.tls_port, ca_file=key).exits(2, f"certificate authorities from {key}")


def test_the_wrong_kind_of_port_is_named(puppet, serve):
    server, cert = serve()
    with_tls = puppet(server.port, ca_file=cert)
    without = puppet(server.tls_port, silence=1)
    with_tls.exits(1, "and with TLS?")
    without.exits(1, "and without TLS?")


def test_connectn_bot_takes_flags(running, serve):
    server, cert = serve()
    running(Bot(program("bot"), "--tls", port=server.tls_port)).exits(1, "cannot trust")
    running(Bot(program("bot"), "--ca-file", cert, port=server.tls_port)).says("joined")
