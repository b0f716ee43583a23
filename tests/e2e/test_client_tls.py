"""Both client libraries speak TLS, and trust only a good certificate for the right name."""
import subprocess

import pytest

from bots import Bot, puppet_fixture
from paths import program

puppet = puppet_fixture()


@pytest.fixture(scope="module")
def certify(tmp_path_factory):
    """certify(names) makes a self-signed certificate, and returns its path and its key's."""

    def make(names):
        folder = tmp_path_factory.mktemp("tls")
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-days", "1", "-subj", "/CN=test", "-addext", f"subjectAltName={names}",
             "-out", "cert.pem", "-keyout", "key.pem"],
            cwd=folder, check=True, capture_output=True,
        )
        return folder / "cert.pem", folder / "key.pem"

    return make


@pytest.fixture
def serve(start_server, certify):
    def start(names="DNS:localhost,IP:127.0.0.1"):
        cert, key = certify(names)
        return start_server("--tls-cert", cert, "--tls-key", key), cert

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


def test_another_authority_is_refused(puppet, serve, certify):
    server, _ = serve()
    puppet(server.tls_port, ca_file=certify("DNS:localhost")[0]).exits(1, "cannot trust")


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_a_certificate_for_another_name_is_refused(puppet, serve, host):
    server, cert = serve("DNS:other.example")
    puppet(server.tls_port, host=host, ca_file=cert).exits(1, "mismatch")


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
