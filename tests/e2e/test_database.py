"""The SQLite file: which files are refused, a full disk, backup and retention."""
import resource
import select
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from harness import OPEN, Server, all_expect, check, encode, eventually, play, run_server
from harness import start_match

pytestmark = pytest.mark.stores("sqlite")


def execute(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return [db.execute(statement).fetchall() for statement in statements][-1]


def refusal(path):
    """The server must refuse this file and leave it as it was. Returns what it said."""
    before = path.read_bytes()
    result = run_server("--db", path, cwd=path.parent)
    assert result.returncode == 1 and "listening" not in result.stdout
    assert path.name in result.stderr
    assert path.read_bytes() == before
    return result.stderr


def test_a_newer_format_is_refused_untouched(server):
    server.connect().join("r")
    server.close_clients()
    server.stop()
    (version,), = execute(server.db, "PRAGMA user_version")
    execute(server.db, f"PRAGMA user_version = {version + 1}")
    assert "newer" in refusal(server.db)


@pytest.mark.parametrize("pragma", ["user_version = 0", "user_version = 1", "application_id = 7"])
def test_another_programs_database_is_refused_untouched(tmp_path, pragma):
    execute(tmp_path / "shop.db", "CREATE TABLE orders (item)", f"PRAGMA {pragma}")
    refusal(tmp_path / "shop.db")


@pytest.mark.parametrize("text", ["x", "Dear diary,\n" * 1000], ids=["one byte", "long"])
def test_a_file_that_is_no_database_is_refused_untouched(tmp_path, text):
    (tmp_path / "diary.txt").write_text(text)
    refusal(tmp_path / "diary.txt")


def test_a_file_that_another_server_has_open_is_refused_by_any_name(server, tmp_path):
    players = start_match(server)
    (tmp_path / "link.db").symlink_to(server.db)
    for path in server.db, tmp_path / "link.db":
        assert "another" in refusal(path)
    play(players, 0)


def test_a_path_that_cannot_be_made_is_named(tmp_path):
    for path in tmp_path / "missing" / "games.db", tmp_path:
        result = run_server("--db", path, cwd=tmp_path)
        assert result.returncode == 1 and str(path) in result.stderr


def test_db_names_the_file_and_an_empty_one_will_do(running, tmp_path):
    (tmp_path / "games.db").touch()
    server = running(Server("--db", tmp_path / "games.db"))
    start_match(server)
    server.restart()
    server.connect().watch("r")
    assert list(server.folder.iterdir()) == []


def test_no_store_writes_no_file_and_remembers_nothing(running):
    server = running(Server("--no-store"))
    start_match(server)
    server.restart()
    server.connect().refused("no_such_room", "join", room="r", spectate=True)
    assert list(server.folder.iterdir()) == []


def test_a_backup_of_a_live_server_can_be_served(server, running, tmp_path):
    ann, bob = start_match(server)
    play([ann, bob], 0, 1)
    busy = server.connect().join("busy", rules=OPEN)
    busy.send_raw(encode("insert", col=0) * 20_000)
    subprocess.run(["sqlite3", server.db, f".backup {tmp_path / 'copy.db'}"], check=True)
    play([ann, bob], 0)
    again = running(Server("--db", tmp_path / "copy.db")).connect().join("r", token=ann.token)
    check(again.synced, "synced", ply=2, next=1)


def test_records_are_kept_until_a_retention_time_is_set(server):
    live, _ = start_match(server)
    old = server.connect().join("old")
    old.ok("leave")
    time.sleep(0.2)
    server.restart()
    assert server.connect().replay(old.record)[-1]["type"] == "closed"

    server.flags += ["--keep-records", "1"]
    server.restart()
    assert server.connect().replay(old.record)

    server.flags[-1] = "0.000001"  # 86 ms.
    server.restart()
    reader = server.connect()
    eventually(lambda: reader.ask("replay", record=old.record).get("code") == "no_such_record")
    assert server.connect().replay(live.record)[0]["type"] == "created"


class TestFullDisk:
    @staticmethod
    def allow_file_size(server, size):
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def fail_a_move(self, server, mover):
        """Fills the disk, moves, and waits for the server to log its failure."""
        logged = len(server.stderr)
        self.allow_file_size(server, 0)
        mover.send("insert", col=0, id=1)
        eventually(lambda: "commit" in server.stderr[logged:])

    def test_nothing_is_sent_until_space_returns_and_then_play_goes_on(self, server):
        ann, bob = start_match(server)
        other = server.connect().join("other", rules=OPEN)
        self.fail_a_move(server, ann)
        assert other.refused("unavailable", "insert", col=0)
        other.refused("unavailable", "chat", text="hello?")
        other.refused("unavailable", "join", room="new")
        other.quiet()
        assert select.select([ann.socket, bob.socket], [], [], 0.1)[0] == []

        self.allow_file_size(server, resource.RLIM_INFINITY)
        all_expect([ann, bob], "move", ply=1)
        ann.expect("ok", id=1)
        play([ann, bob], 0)
        check(other.ask("insert", col=0), "ok", ply=1)
        server.restart()
        assert server.connect().watch("r").synced["ply"] == 2

    def test_clocks_pause(self, server):
        ann, bob = start_match(server, clock={"per_move": 1})
        self.fail_a_move(server, ann)
        time.sleep(1.1)
        self.allow_file_size(server, resource.RLIM_INFINITY)
        bob.expect("move", next=2)
        bob.ok("insert", col=0)

    def test_a_player_lost_meanwhile_is_away_afterwards(self, server):
        ann, bob = start_match(server)
        self.fail_a_move(server, ann)
        bob.reset()
        server.connect().quiet()
        self.allow_file_size(server, resource.RLIM_INFINITY)
        ann.until("player", player=2, status="away")

    def test_a_listing_shows_nothing_that_is_not_yet_durable(self, server):
        ann, _ = start_match(server, n=1)
        self.fail_a_move(server, ann)
        lister = server.connect()
        lister.send("rooms")
        if select.select([lister.socket], [], [], 0.2)[0]:
            assert "over" not in [row["phase"] for row in lister.read().get("rooms", [])]
        self.allow_file_size(server, resource.RLIM_INFINITY)

    def test_the_server_still_stops_when_told_and_the_file_is_sound(self, server):
        ann, bob = start_match(server)
        self.fail_a_move(server, ann)
        server.process.terminate()
        assert [line.get("code") for line in bob.read_to_end()] == ["shutting_down"]
        server.close_clients()
        server.process.wait(10)
        server.restart()
        assert server.connect().watch("r").synced["ply"] == 0
