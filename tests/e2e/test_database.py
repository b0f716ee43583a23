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


def close_long_game(server, room, games):
    """Makes a closed room with 1,000 moves to a game, and returns its record."""
    players = start_match(server, room, n=2000, opening=[0] * 1000)
    for _ in range(games - 1):
        players[0].ok("resign")
        for player in players:
            player.ok("offer", what="rematch")
    for player in players:
        player.ok("leave")
    return players[0].record


def test_a_newer_format_is_refused_untouched(server):
    server.connect().join("r")
    server.close_clients()
    server.stop()
    (version,), = execute(server.db, "PRAGMA user_version")
    execute(server.db, f"PRAGMA user_version = {version + 1}")
    assert "newer" in refusal(server.db)


def test_so_is_one_that_is_newer_only_in_its_write_ahead_log(server):
    server.kill()
    upgrade = "PRAGMA user_version = 1000"
    subprocess.run(["sqlite3", server.db, ".dbconfig no_ckpt_on_close on", upgrade], check=True)
    log = server.db.with_name("connectn.db-wal")
    before = log.read_bytes()
    assert "newer" in refusal(server.db)
    assert before and log.read_bytes() == before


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
    (tmp_path / "twin.db").hardlink_to(server.db)
    for path in server.db, tmp_path / "link.db", tmp_path / "twin.db":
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
    assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}
    assert list(server.folder.iterdir()) == []


def test_no_store_writes_no_file_and_remembers_nothing(running):
    server = running(Server("--no-store"))
    start_match(server)
    server.restart()
    server.connect().refused("no_such_room", "join", room="r", spectate=True)
    assert list(server.folder.iterdir()) == []


@pytest.mark.parametrize("command", ["VACUUM INTO 'copy.db'", ".backup copy.db"])
def test_a_backup_of_a_live_server_can_be_served(server, running, tmp_path, command):
    ann, bob = start_match(server)
    play([ann, bob], 0, 1)
    busy = server.connect().join("busy", rules=OPEN)
    busy.send_raw(encode("insert", col=0) * 20_000)
    busy.expect("move")
    subprocess.run(["sqlite3", server.db, command], cwd=tmp_path, check=True)
    play([ann, bob], 0)

    assert execute(tmp_path / "copy.db", "PRAGMA integrity_check") == [("ok",)]
    restored = running(Server("--db", tmp_path / "copy.db"))
    check(restored.connect().join("r", token=ann.token).synced, "synced", ply=2, next=1)
    assert restored.connect().ask("rooms")["rooms"][0]["room"] == "busy"


def test_a_long_backup_does_not_hold_up_play(server):
    players = start_match(server)
    with closing(sqlite3.connect(server.db, isolation_level=None)) as reader:
        reader.executescript("BEGIN; SELECT * FROM journal")
        play(players, 0, 1)


def test_many_replays_of_a_long_record_come_whole_and_do_not_hold_up_a_stop(start_server):
    server = start_server("--no-limits")
    record = close_long_game(server, "long", games=8)
    server.restart()
    assert sum(event["type"] == "move" for event in server.connect().replay(record)) == 8000
    readers = [server.connect() for _ in range(20)]
    for reader in readers:
        reader.send_raw(encode("replay", record=record) * 20)
    play(start_match(server), 0)
    for reader in readers:
        reader.reset()
    server.close_clients()
    server.stop()


def test_retention_frees_space_under_the_disk_limit(start_server):
    server = start_server()
    for number in range(4):
        close_long_game(server, f"long-{number}", games=16)
    server.flags += ["--max-disk", "1"]
    server.restart()
    server.connect().refused("server_full", "join", room="new")

    server.flags += ["--keep-records", "0.000001"]
    server.restart()
    joiner = server.connect()
    eventually(lambda: joiner.ask("join", room="new")["type"] == "joined")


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
        eventually(lambda: "clocks are paused" in server.stderr[logged:])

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
        lister.refused("unavailable", "rooms")
        self.allow_file_size(server, resource.RLIM_INFINITY)
        ann.until("end")
        assert [row["phase"] for row in lister.ask("rooms")["rooms"]] == ["over"]

    def test_the_server_still_stops_when_told_and_the_file_is_sound(self, server):
        ann, bob = start_match(server)
        self.fail_a_move(server, ann)
        server.process.terminate()
        assert [line.get("code") for line in bob.read_to_end()] == ["shutting_down"]
        server.close_clients()
        server.process.wait(10)
        server.restart()
        assert server.connect().watch("r").synced["ply"] == 0

    @pytest.mark.parametrize("ending", ["kill", "stop"])
    def test_the_server_starts_and_play_goes_on_when_space_returns(self, server, ending):
        ann, bob = start_match(server)
        play([ann, bob], 0, 1)
        server.close_clients()
        getattr(server, ending)()
        logged = len(server.stderr)
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))  # For the server to inherit.
        try:
            server.start()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        client = server.connect()
        client.send("join", room="new")
        eventually(lambda: "clocks are paused" in server.stderr[logged:])

        self.allow_file_size(server, resource.RLIM_INFINITY)
        eventually(lambda: "commits again" in server.stderr[logged:])
        check(server.connect().join("r", token=ann.token).synced, "synced", ply=2, next=1)
        assert execute(server.db, "PRAGMA integrity_check") == [("ok",)]
