"""Writes the sample for the current storage format, which every later release must open.

    faketime 2200-01-01 /usr/bin/python3 tests/e2e/make_stored_sample.py

It needs the faketime package. The date lies ahead so that the rooms never grow old and close.
"""
import json
import shutil
import sqlite3
import sys
from contextlib import closing

from harness import CLASSIC, OPEN, Server, eventually, play, start_match
from paths import SOURCE


def ask_file(server, query):
    with closing(sqlite3.connect(server.db)) as db:
        return db.execute(query).fetchone()[0]


def close_room(server, *players):
    for player in players:
        player.ok("leave")
    eventually(lambda: server.connect().replay(players[0].record)[-1]["type"] == "closed")


def fill_pages(server):
    finished = start_match(server, "finished", n=2)
    play(finished, 0, 5, 1)
    for player in finished:
        player.ok("offer", what="rematch")
    finished[0].ok("resign")
    close_room(server, *finished)

    sandbox = server.connect().join("open", name="Zoë 雪", rules={**OPEN, "n": 3})
    for ply in range(60):
        sandbox.ok("insert", col=ply // 2, player=ply % 7 + 1)
    for _ in range(2):
        sandbox.ok("insert", col=1 - 2**53, player=10**9)
    return [finished[:1], [sandbox]]


def fill_journal(server):
    abandoned = server.connect().join("abandoned")
    close_room(server, abandoned)
    server.connect().join("open").ok("chat", text="¡hola! \"🎲\"")

    trio = start_match(server, "offers", seats=3, diagonals=False)
    play(trio, 0, 0, 0, 0)
    trio[2].ok("resign")
    for player, what in (trio[0], "undo"), (trio[1], "undo"), (trio[1], "draw"):
        player.ok("offer", what=what)

    timed = start_match(server, "timed", clock={"initial": 3600, "increment": 2})
    play(timed, 0, 1, 0)
    private = start_match(server, "private", "secret", **CLASSIC, opening=[3, 2, 3, 2, 3, 2])

    human = server.connect().join("bot", name="ann")
    human.ok("bot", level="easy")
    human.ok("insert", col=0)
    human.until("move", player=2)
    return [[abandoned], trio, timed, private, [human]]


def describe(server, players):
    return {"record": players[0].record, "tokens": [player.token for player in players],
            "events": server.connect().replay(players[0].record)}


def main():
    with Server("--keep-records", "1") as server:
        rooms = fill_pages(server)
        server.restart()  # With a retention time, the journal is folded at start-up.
        eventually(lambda: ask_file(server, "SELECT count(*) FROM rooms") == len(rooms))
        rooms += fill_journal(server)
        facts = {players[0].room: describe(server, players) for players in rooms}

        version = ask_file(server, "PRAGMA user_version")
        sample = SOURCE / f"tests/e2e/stored/format-{version}.db"
        if sample.exists():
            sys.exit(f"{sample} exists, and a released sample must never change")
        server.stop()
        shutil.copyfile(server.db, sample)
        text = json.dumps(facts, ensure_ascii=False).replace('{"type"', '\n{"type"')
        sample.with_suffix(".json").write_text(text.replace(" \n", "\n") + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
