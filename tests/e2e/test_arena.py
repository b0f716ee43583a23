"""connectn-arena with the real server, and with bots that are good, slow, rude or broken."""
import json
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import PATIENCE, eventually
from paths import program

INSTANT = "connectn-bot --level easy --think-ms 0"

# Each quirk is a word on its command line. Without any, it fills the leftmost free column.
BOT = r'''
import json, os, signal, socket, sys, time

quirks = sys.argv[1:]
if "slow-start" in quirks:
    time.sleep(2.5)
if "stubborn" in quirks:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "daemon" in quirks and os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        open(f"daemon-{os.getpid()}", "w").close()
        time.sleep(600)
    os._exit(0)

link = socket.create_connection((os.environ["CONNECTN_HOST"], int(os.environ["CONNECTN_PORT"])))


def send(kind, **fields):
    link.sendall(json.dumps({"type": kind, **fields}).encode() + b"\n")


send("join", room=os.environ["CONNECTN_ROOM"], name="Same Name",
     password=os.environ.get("CONNECTN_PASSWORD"))
me, moves, has_moved = None, [], False
for line in map(json.loads, link.makefile()):
    if line["type"] == "joined":
        me, rows = line["player"], line["rules"].get("rows")
        if "quit-early" in quirks:
            sys.exit("left early")
    elif line["type"] == "move":
        moves.append(line["col"])
    elif line["type"] == "undo":
        del moves[line["ply"]:]
    elif line["type"] == "offer" and line["player"] != me and "agree" in quirks:
        send("offer", what=line["what"])
    elif line["type"] == "end":
        if "stay" not in quirks:
            break
        send("offer", what="rematch")
    if not me or line.get("next") != me:
        continue
    if "hang" in quirks or f"hang-in-{os.environ['CONNECTN_ROOM']}" in quirks:
        print("thinking", file=sys.stderr, flush=True)
        open("hanging", "w").close()
        time.sleep(600)
    if "noisy" in quirks:
        os.write(1, b"chatter\n" * 100_000)
        os.write(2, b"chatter\n" * 100_000 + b"\x1b[2J\xff\0 caf\xc3\xa9\n")
    if "crash" in quirks:
        print("out of ideas", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if "disconnect" in quirks:
        link.shutdown(socket.SHUT_RDWR)
        time.sleep(600)
    if "resign" in quirks:
        print("hopeless", file=sys.stderr, flush=True)
        send("resign")
    elif "undo" in quirks and has_moved:
        quirks = ["right"]
        send("offer", what="undo")
    elif rows:
        free = [col for col in range(7) if moves.count(col) < rows]
        send("insert", col=free[-1 if "right" in quirks else 0])
    else:
        send("insert", col=10 * len(moves))
    has_moved = True
if "save" in quirks:
    time.sleep(0.1)
    open(f"saved-{os.environ['CONNECTN_NAME']}", "w").close()
'''


def bot(*quirks):
    return shlex.join([sys.executable, "-IS", "bot.py", *quirks])


def clock(seconds, **rules):
    return "--rules", json.dumps({"clock": {"per_move": seconds}, **rules})


class Arena:
    """Runs arenas in a folder, which is also how their descendants are known."""

    def __init__(self, folder):
        self.folder = folder
        self.program = program("arena")
        self.environment = dict(os.environ)
        self.process = None
        (folder / "bot.py").write_text(BOT)

    def start(self, *flags, stderr=subprocess.PIPE, **bots):
        entries = [f"--bot={name}={command}" for name, command in bots.items()]
        self.process = subprocess.Popen(
            [self.program, "--games=2", "--concurrency=2", "--seed=1", "--json=results.json",
             "--join-timeout=60", *clock(60), *entries, *flags],
            cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, stderr=stderr,
            encoding="utf-8", start_new_session=True)

    def finish(self, status=0):
        self.stdout, self.stderr = self.process.communicate(timeout=4 * PATIENCE)
        assert self.process.returncode == status, self.stderr
        assert not self.descendants()

    def results(self):
        return json.loads((self.folder / "results.json").read_text())

    def play(self, *flags, **bots):
        self.start(*flags, **bots)
        self.finish()
        return self.results()

    def descendants(self):
        """Process ids, with their names."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if os.readlink(process / "cwd") == str(self.folder):
                    found[int(process.name)] = (process / "comm").read_text().strip()
            except OSError:
                continue
        return found

    def server(self):
        pid, = (pid for pid, name in self.descendants().items() if name == "connectn-server")
        return pid

    def await_file(self, pattern):
        eventually(lambda: list(self.folder.glob(pattern)))


@pytest.fixture
def arena(tmp_path):
    arena = Arena(tmp_path.resolve())
    yield arena
    if arena.process:
        arena.process.kill()
        arena.process.communicate()


def outcomes(results):
    return [(game["winner"], game["reason"]) for game in results["games"]]


def judge(moves):
    """Whether each move on the classic board wins."""
    lines = [f"6 7 4 {len(moves)}", *(f"{col} {ply % 2 + 1}" for ply, col in enumerate(moves))]
    verdicts = subprocess.check_output([program("judge")], input="\n".join(lines), text=True)
    return [verdict == "true" for verdict in verdicts.split()]


def test_a_round_robin_adds_up(arena):
    results = arena.play("--games=6", left=bot(), right=bot("right"), **{"引擎": INSTANT})
    games = results["games"]
    assert results["complete"] and [game["game"] for game in games] == list(range(1, 19))
    for game in games:
        *earlier, last = judge(game["moves"])
        assert not any(earlier) and (last or len(game["moves"]) == 42)
        assert game["reason"] == ("win" if last else "full")
        assert game["winner"] == (game["players"][len(earlier) % 2] if last else None)
    for first, second in zip(games[::2], games[1::2]):
        assert first["players"] == second["players"][::-1]
        assert first["opening_moves"] == 4 and first["moves"][:4] == second["moves"][:4]

    for row in results["standings"]:
        winners = [game["winner"] for game in games if row["name"] in game["players"]]
        wins, draws = winners.count(row["name"]), winners.count(None)
        assert (row["wins"], row["draws"], row["losses"]) == (wins, draws, 12 - wins - draws)
        assert sum(other["wins"] for other in row["against"]) == wins
        assert re.search(rf"^{row['name']} +[+-]\d+ +±.*% +{wins} +{draws} ", arena.stdout, re.M)
        for other in row["against"]:
            assert "{wins}-{draws}-{losses}".format(**other) in arena.stdout
    ratings = [row["elo"] for row in results["standings"]]
    assert ratings == sorted(ratings, reverse=True)
    assert "18/18" in arena.stderr and "\033" not in arena.stderr


def test_the_seed_alone_picks_the_openings(arena):
    def openings(*flags):
        results = arena.play("--games=8", *flags, a=INSTANT, b=INSTANT)
        return [tuple(game["moves"][:4]) for game in results["games"]]

    first = openings("--seed=5", "--concurrency=1")
    assert len(set(first)) == 4
    assert first == openings("--seed=5", "--concurrency=4") != openings("--seed=6")


def test_seats_are_known_whatever_bots_call_themselves(arena):
    results = arena.play("--games=4", *clock(60, opening=[3]), left=bot(), right=bot("right"))
    for game in results["games"]:
        assert game["moves"][:3] == ([3, 6, 0] if game["players"][0] == "left" else [3, 0, 6])


def test_starting_slowly_costs_no_clock_time(arena):
    results = arena.play(*clock(2), slow=bot("slow-start"), quick=INSTANT)
    assert {game["reason"] for game in results["games"]} <= {"win", "full"}


@pytest.mark.parametrize("command, flags, reason, ending, stderr", [
    (bot("crash"), (), "crash", "signal 9 (Killed)", "out of ideas"),
    (bot("crash"), clock(2, grace=60), "crash", "signal 9 (Killed)", "out of ideas"),
    (bot("quit-early"), (), "crash", "exit status 1", "left early"),
    ("no-such-bot --fast", (), "crash", "exit status 127", "no-such-bot"),
    ("echo done >&2", (), "crash", "exit status 0", "done"),
    (bot("hang", "stubborn"), clock(2), "time", None, "thinking"),
    (bot("disconnect"), (), "abandon", None, ""),
    (bot("resign"), (), "resign", None, "hopeless"),
    ("echo waiting >&2; sleep 600", ["--join-timeout=2"], "no_show", None, "waiting"),
])
def test_a_failing_bot_loses_and_its_stderr_is_kept(arena, command, flags, reason, ending, stderr):
    results = arena.play(*flags, bad=command, good=INSTANT)
    assert outcomes(results) == [("good", reason)] * 2
    for game in results["games"]:
        assert game.get("exit") == ending and stderr in game.get("stderr", "")
    assert len(re.findall(r"^Game \d: bad ", arena.stderr, re.M)) == 1 and stderr in arena.stderr

    good, bad = results["standings"]
    assert (good["forfeits"], bad["forfeits"]) == (0, 0 if reason == "resign" else 2)
    assert good["elo_low"] < good["elo"] == -bad["elo"] and good["elo_high"] is None


def test_a_flood_of_output_is_cut_to_its_end_and_made_safe(arena):
    results = arena.play(bad=bot("noisy", "crash"), good=INSTANT)
    kept = results["games"][0]["stderr"]
    assert kept.endswith("chatter\n\\x1b[2J\\xff\\x00 café\nout of ideas\n") and len(kept) < 9000
    assert "\033" not in arena.stderr and "chatter" not in arena.stdout


def test_bots_that_stay_on_neither_stall_nor_replay(arena):
    results = arena.play("--games=6", a=bot("stay"), b=bot("stay", "stubborn"))
    assert len(results["games"]) == 6
    assert all(judge(game["moves"]).count(True) <= 1 for game in results["games"])
    assert {game["reason"] for game in results["games"]} <= {"win", "full"}


def test_a_bot_has_time_to_save_after_its_game(arena):
    arena.play("--games=1", learner=bot("save"), other=INSTANT)
    assert (arena.folder / "saved-learner").exists()


def test_moves_taken_back_leave_the_record(arena):
    results = arena.play("--games=1", "--opening-moves=0", a=bot("undo"), b=bot("agree"))
    assert results["games"][0]["moves"] == [6, 0, 6, 0, 6, 0, 6]


def test_a_game_on_an_endless_board_ends(arena):
    results = arena.play("--games=1", *clock(60, n=5), a=bot(), b=bot())
    assert outcomes(results) == [(None, "limit")] and len(results["games"][0]["moves"]) == 1000


def test_variables_for_another_server_do_not_reach_bots(arena):
    arena.environment.update(CONNECTN_HOST="", CONNECTN_PORT="none", CONNECTN_ROOM="elsewhere",
                             CONNECTN_NAME="someone", CONNECTN_PASSWORD="secret",
                             CONNECTN_ROOM_PASSWORD="secret", CONNECTN_TLS="1",
                             CONNECTN_CA_FILE="absent.pem")
    results = arena.play(a=bot(), b=INSTANT)
    assert [row["forfeits"] for row in results["standings"]] == [0, 0]


@pytest.mark.parametrize("names, verdict", [(("good", "bad"), "H1"), (("bad", "good"), "H0")])
def test_sprt_stops_once_it_is_decided(arena, names, verdict):
    commands = {"good": INSTANT, "bad": bot("resign")}
    results = arena.play("--sprt=0,200", "--games=1000", **{name: commands[name] for name in names})
    assert results["complete"] and results["sprt"]["verdict"] == verdict
    assert abs(results["sprt"]["llr"]) >= 2.944 and len(results["games"]) < 100
    assert f"{verdict} accepted" in arena.stdout


def test_sprt_may_run_out_of_games(arena):
    assert arena.play("--sprt", a=INSTANT, b=INSTANT)["sprt"]["verdict"] == "undecided"


def start_and_hang_in_game_3(arena):
    arena.start("--games=10", "--concurrency=1", a=INSTANT,
                b=bot("hang-in-game-3", "stubborn", "daemon") + "; true")
    arena.await_file("hanging")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_the_results_so_far(arena, number):
    start_and_hang_in_game_3(arena)
    os.killpg(arena.process.pid, number)
    arena.finish(128 + number)
    results = arena.results()
    assert not results["complete"] and len(results["games"]) == 2
    assert "Played 2 of 10 games" in arena.stdout


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_nothing_outlives_an_arena_that_is_killed(arena, kill):
    arena.start("--games=1", a=INSTANT, b=bot("hang", "stubborn", "daemon") + "; true")
    arena.await_file("hanging")
    arena.await_file("daemon-*")
    daemon = int(next(arena.folder.glob("daemon-*")).name.split("-")[1])
    assert daemon in arena.descendants() and "connectn-server" in arena.descendants().values()
    kill(arena.process.pid, signal.SIGKILL)
    eventually(lambda: not arena.descendants())


def test_losing_the_server_is_no_bots_loss(arena):
    start_and_hang_in_game_3(arena)
    os.kill(arena.server(), signal.SIGKILL)
    arena.finish(1)
    results = arena.results()
    assert not results["complete"] and len(results["games"]) == 2
    assert re.search("lost the server|connectn-server stopped", arena.stderr)


def test_a_game_lost_on_time_while_the_server_is_held_up_is_played_again(arena):
    arena.start("--games=1", *clock(3, opening=[3]), a=bot("hang-in-game-1"), b=bot("right"))
    arena.await_file("hanging")
    server = arena.server()
    os.kill(server, signal.SIGSTOP)
    time.sleep(3.1)
    os.kill(server, signal.SIGCONT)
    arena.finish()
    results = arena.results()
    assert outcomes(results) == [("b", "win")] and results["replays"] == 1
    assert results["games"][0]["moves"] == [3, 6, 0, 6, 0, 6, 0, 6]
    assert "held up: 1." in arena.stdout


def install(folder, *names):
    folder.mkdir()
    for name in names:
        shutil.copy(program(name), folder)
    return str(folder)


@pytest.mark.parametrize("beside, on_path", [(("server", "bot"), ()), ((), ("server", "bot"))])
def test_an_installed_arena_finds_its_programs(arena, beside, on_path):
    arena.program = install(arena.folder / "bin", "arena", *beside) + "/connectn-arena"
    arena.environment["PATH"] = install(arena.folder / "path", *on_path)
    assert [row["forfeits"] for row in arena.play(a=INSTANT, b=INSTANT)["standings"]] == [0, 0]


def test_a_missing_server_is_named_and_earlier_results_stay(arena):
    arena.environment["PATH"] = install(arena.folder / "bin", "arena")
    arena.program = "connectn-arena"
    (arena.folder / "results.json").write_text('"earlier"')
    arena.start(a=INSTANT, b=INSTANT)
    arena.finish(1)
    assert re.search("connectn-server.*not found", arena.stderr) and arena.results() == "earlier"


def test_a_terminal_gets_a_bar_that_is_wiped(arena):
    screen, terminal = pty.openpty()
    arena.start(stderr=terminal, a=INSTANT, b=INSTANT)
    arena.finish()
    shown = b""
    while not shown.endswith(b"\r\033[K"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"\r[....................] 0/2" in shown


def test_a_full_disk_still_shows_the_standings(arena):
    arena.start("--json=/dev/full", a=INSTANT, b=INSTANT)
    arena.finish(1)
    assert "cannot write /dev/full" in arena.stderr and "Played 2 of 2" in arena.stdout


@pytest.mark.parametrize("flags, cause", [
    ("--frobnicate", "unrecognized option"),
    ("--bot c", "has no command"),
    ("--bot =true", "1 to 32 characters"),
    ("--bot a=true", "two bots are named 'a'"),
    ("--bot c=python3 bot.py", "quote a command"),
    ("--games 0", "--games must be a whole number"),
    ("--concurrency 2x", "--concurrency must be a whole number"),
    ("--join-timeout nan", "--join-timeout takes seconds"),
    ("--rules {n:5}", "--rules takes JSON"),
    ("--rules []", "object"),
    ("""--rules '{"colz":7}'""", "colz"),
    ("""--rules '{"seats":3}'""", "two seats"),
    ("""--rules '{"mode":"open"}'""", "two seats"),
    ("""--rules '{"opening":[9]}'""", "off the board"),
    ("--sprt=5,0", "two rising numbers"),
    ("--sprt --bot c=true", "compares two bots"),
    ("--json missing/results.json", "cannot write missing/results.json"),
])
def test_a_mistake_is_refused_with_its_cause(arena, flags, cause):
    arena.start(*shlex.split(flags), a=INSTANT, b=INSTANT)
    arena.finish(2)
    assert cause in arena.stderr and not arena.stdout


def test_one_bot_is_no_tournament(arena):
    arena.start(a=INSTANT)
    arena.finish(2)
    assert "at least two bots" in arena.stderr
