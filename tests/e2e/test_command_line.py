"""connectn-server's flags, its start-up lines, and where it really listens."""
import re
import socket
import subprocess

import pytest

from harness import PATIENCE, Server, run_server

pytestmark = pytest.mark.stores("sqlite")

FLAGS = """host port http-port no-http db no-store redis tls-cert tls-key tls-port password-file
no-limits max-connections max-connections-per-address max-rooms max-memberships max-memory max-disk
keep-records""".split()


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        return True
    except OSError:
        return False


LOOPBACK = {"127.0.0.1", "[::1]"} if has_ipv6() else {"127.0.0.1"}


def bound(server):
    """Each (address, port) on which the kernel says that the server listens."""
    table = subprocess.run(["ss", "-Hltnp"], capture_output=True, text=True, check=True).stdout
    rows = (row.split() for row in table.splitlines() if f"pid={server.pid}," in row)
    return {tuple(row[3].rsplit(":", 1)) for row in rows}


def printed(server):
    return set(re.findall(r"^listening on \w+://(\S+):(\d+)", server.stdout, re.MULTILINE))


def test_help_names_every_flag_and_the_defaults(tmp_path):
    result = run_server("--help", cwd=tmp_path)
    assert result.returncode == 0
    assert set(FLAGS) <= set(re.findall(r"--([a-z-]+)", result.stdout))
    for default in "4004", "4080", "4005", "connectn.db":
        assert default in result.stdout
    assert list(tmp_path.iterdir()) == []


def test_version_is_the_one_in_the_welcome(server, tmp_path):
    result = run_server("--version", cwd=tmp_path)
    assert result.returncode == 0
    assert server.connect().welcome["version"] in result.stdout.split()


@pytest.mark.parametrize("flags", [
    "--bogus", "stray", "--port", "--port x", "--port 65536", "--port -1", "--port 80x", "--port=",
    "--http-port 1.5", "--max-rooms -1", "--max-rooms lots", "--max-memory 1e99",
    "--keep-records -1", "--keep-records nan", "--db x.db --no-store", "--tls-cert c.pem",
    "--tls-key k.pem",
])
def test_bad_flags_exit_2_and_make_no_file(tmp_path, flags):
    result = run_server(*flags.split(), cwd=tmp_path)
    assert result.returncode == 2 and result.stdout == ""
    assert re.match(r"[-\w]+", flags)[0] in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_by_default_it_listens_on_loopback_alone_and_says_where(server):
    assert bound(server) == printed(server)
    assert {host for host, port in bound(server) if port == str(server.port)} == LOOPBACK
    assert {host for host, _ in bound(server)} <= LOOPBACK
    for host in LOOPBACK:
        server.connect(host=host.strip("[]")).quiet()


@pytest.mark.parametrize("host", sorted(LOOPBACK | {"127.0.0.2"}))
def test_host_is_the_only_address_bound(running, host):
    server = running(Server("--host", host.strip("[]")))
    assert bound(server) == printed(server)
    assert {address for address, _ in bound(server)} == {host}
    server.connect(host=host.strip("[]")).quiet()


def test_host_may_be_localhost(running):
    server = running(Server("--host", "localhost"))
    assert {host for host, _ in bound(server)} <= LOOPBACK
    server.connect().quiet()


def test_no_http_leaves_only_the_game_port(running):
    server = running(Server("--no-http"))
    assert {port for _, port in bound(server)} == {str(server.port)}


def test_a_taken_port_is_said_plainly(server, tmp_path):
    result = run_server("--port", server.port, cwd=tmp_path)
    assert result.returncode == 1 and "Try it" not in result.stdout
    assert str(server.port) in result.stderr and "--port" in result.stderr
    assert "in use" in result.stderr or "taken" in result.stderr


def test_the_line_to_try_works(server):
    command = server.stdout.splitlines()[-1].removeprefix("Try it:").split()
    assert command[0] == "nc" and str(server.port) in command
    output = subprocess.run(["nc", "-N", *command[1:3]], input="", capture_output=True, text=True,
                            timeout=PATIENCE, check=True).stdout
    assert '"welcome"' in output
