"""Starting a node: its URL, Redis's settings, and moving a single server's games in."""
import re
import socket
import sqlite3

import pytest

from cluster import KEY, node_on, redis_cli, run_server
from harness import Redis, Server, eventually, play, start_match

SECRET = "s3cr@t/p%ss"
SECRET_IN_URL = "s3cr%40t%2Fp%25ss"


def refusal(url, *flags):
    result = run_server("--port", 0, "--no-http", "--redis", url, *flags)
    assert result.returncode != 0
    assert "s3cr" not in result.stdout + result.stderr
    return result.stderr


@pytest.mark.parametrize("setting, unsafe, safe", [
    ("appendonly", "no", "yes"),
    ("appendfsync", "everysec", "always"),
    ("no-appendfsync-on-rewrite", "yes", "no"),
    ("maxmemory-policy", "allkeys-lru", "noeviction"),
    ("maxmemory-policy", "volatile-ttl", "noeviction"),
])
def test_an_unsafe_setting_is_refused_by_name(running, setting, unsafe, safe):
    redis = running(Redis(f"--{setting}", unsafe))
    message = refusal(redis.url)
    assert f"{setting} is {unsafe}" in message and f'"{setting} {safe}"' in message
    assert "--redis-unsafe" in message
    assert redis_cli(redis, "DBSIZE") == "0"
    play(start_match(running(node_on(redis, "--redis-unsafe"))), 0)


def test_hidden_settings_need_the_flag(running):
    redis = running(Redis("--rename-command", "CONFIG", ""))
    assert re.search("hides its settings.*--redis-unsafe", refusal(redis.url))
    play(start_match(running(node_on(redis, "--redis-unsafe"))), 0)


def test_a_redis_that_comes_back_unsafe_is_not_used(running):
    redis = running(Redis())
    node = running(node_on(redis))
    redis.flags += ["--appendfsync", "no"]
    redis.restart()
    eventually(lambda: "appendfsync is no" in node.stderr)
    client = node.connect()
    client.refused("unavailable", "join", room="r")
    redis_cli(redis, "CONFIG", "SET", "appendfsync", "always")
    eventually(lambda: client.ask("join", room="r")["type"] == "joined")


@pytest.mark.parametrize("url, cause", [
    ("127.0.0.1:1", "must have the form"),
    ("http://:s3cr@127.0.0.1:1", "must have the form"),
    ("redis://:s3cr@127.0.0.1:1/games", "must have the form"),
    ("redis://s3cr@127.0.0.1:1", "must have the form"),
    ("redis://:s3cr@127.0.0.1:70000", "port must be"),
    ("redis://:s3cr%@127.0.0.1:1", "%25"),
    ("rediss://:s3cr@127.0.0.1:1", "TLS"),
])
def test_a_bad_url_is_explained_and_not_quoted(url, cause):
    assert cause in refusal(url)


def test_an_absent_redis_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert f"{address}: connection refused" in refusal(f"redis://:s3cr@{address}")


def test_a_password_is_used_and_never_shown(running, monkeypatch):
    redis = running(Redis("--requirepass", SECRET))
    assert "NOAUTH" in refusal(redis.url)
    assert "refused the password" in refusal(f"redis://:s3cr@127.0.0.1:{redis.port}")

    node = running(Server("--redis", f"redis://:{SECRET_IN_URL}@localhost:{redis.port}"))
    players = start_match(node)
    redis.kill()
    eventually(lambda: "cannot use Redis" in node.stderr)
    redis.start()
    eventually(lambda: "commits again" in node.stderr)
    play(players, 0)
    assert "s3cr" not in node.stdout + node.stderr

    monkeypatch.setenv("REDISCLI_AUTH", SECRET)
    running(node_on(redis)).connect().watch("r")


def test_a_user_needs_only_its_own_keys_and_channels(running):
    redis = running(Redis())
    redis_cli(redis, "ACL", "SETUSER", "games", "on", f">{SECRET}", "~connectn:*", "&connectn:*",
              "+@all", "-@dangerous", "+config|get", "+info")
    url = f"redis://games:{SECRET_IN_URL}@127.0.0.1:{redis.port}"
    play(start_match(running(Server("--redis", url))), 0)


def test_each_database_is_a_cluster_apart(running):
    redis = running(Redis())
    one, two = (running(Server("--redis", f"{redis.url}/{number}")) for number in (1, 2))
    play(start_match(one), 0)
    play(start_match(two), 5)
    assert redis_cli(redis, "-n", 0, "DBSIZE") == "0"
    assert "database number" in refusal(f"{redis.url}/99")


def test_keys_carry_their_layout_and_another_layout_is_refused(running):
    redis = running(Redis())
    play(start_match(running(node_on(redis))), 0)
    keys = redis_cli(redis, "KEYS", "*").split()
    assert [key for key in keys if not key.startswith(KEY)] == ["connectn:layout"]
    redis_cli(redis, "-n", 1, "SET", "connectn:layout", 2)
    assert "another version" in refusal(f"{redis.url}/1")


def close_a_room(server, name):
    """Returns its record and its events."""
    players = start_match(server, name)
    play(players, 0, 1)
    for player in players:
        player.ok("leave")
    reader = server.connect()
    eventually(lambda: reader.replay(players[0].record)[-1]["type"] == "closed")
    return players[0].record, reader.replay(players[0].record)


def test_only_closed_records_expire(running):
    redis = running(Redis())
    node = running(node_on(redis, "--keep-records", 2))
    live = start_match(node, "live")[0].record
    closed, _ = close_a_room(node, "closed")
    assert redis_cli(redis, "TTL", f"{KEY}log:{live}") == "-1"
    assert 2 * 86400 - 600 < int(redis_cli(redis, "TTL", f"{KEY}log:{closed}")) <= 2 * 86400


def test_import_brings_live_and_closed_rooms_once(running):
    single = running(Server("--no-limits"))
    record, events = close_a_room(single, "closed")
    ann, bob = start_match(single, "live")
    play([ann, bob], 0, 1, 0)
    start_match(single, "private", password="open sesame")
    single.kill()

    redis = running(Redis())
    result = run_server("--redis", redis.url, "--import", single.db)
    assert (result.returncode, result.stderr) == (0, "")
    assert "3 imported, 0 already there" in result.stdout

    one, two = running(node_on(redis)), running(node_on(redis))
    assert one.connect().replay(record) == events
    assert [row["room"] for row in two.connect().ask("rooms")["rooms"]] == ["live"]
    two.connect().watch("private", password="open sesame")
    ann = one.connect().join("live", token=ann.token)
    bob = two.connect().join("live", token=bob.token)
    bob.ok("insert", col=1)
    ann.until("move", ply=4, row=1, next=1)

    result = run_server("--redis", redis.url, "--import", single.db)
    assert result.returncode == 0 and "0 imported, 3 already there" in result.stdout
    assert ann.ok("insert", col=0)["ply"] == 5


def test_import_into_a_running_cluster_starts_clocks_afresh(running):
    redis = running(Redis())
    node = running(node_on(redis))
    single = running(Server())
    ann, _ = start_match(single, clock={"per_move": 600})
    single.kill()
    began_ms = node.connect().join("now").arrival["at"]

    assert run_server("--redis", redis.url, "--import", single.db).returncode == 0
    ann = node.connect().join("r", token=ann.token)
    assert ann.synced["clocks"][0] >= 600_000 - (ann.arrival["at"] - began_ms)


def test_import_leaves_out_a_room_whose_name_is_taken(running):
    single = running(Server())
    start_match(single, "taken")
    start_match(single, "free")
    single.kill()
    redis = running(Redis())
    players = start_match(running(node_on(redis)), "taken")

    result = run_server("--redis", redis.url, "--import", single.db)
    assert result.returncode == 1 and "room taken was left out" in result.stderr
    assert "1 imported" in result.stdout and "1 left out" in result.stdout
    play(players, 0)


def test_import_refuses_a_file_that_is_absent_foreign_or_in_use(running, tmp_path):
    redis = running(Redis())
    with sqlite3.connect(tmp_path / "other.db") as other:
        other.execute("CREATE TABLE notes (text)")
    for path in (tmp_path / "absent.db", tmp_path / "other.db", running(Server()).db):
        result = run_server("--redis", redis.url, "--import", path)
        assert result.returncode == 1 and f"cannot import {path}" in result.stderr
    assert not (tmp_path / "absent.db").exists()
    assert "--redis" in run_server("--import", tmp_path / "other.db").stderr
