"""python3 -m connectn AGENT.py"""
import json
import signal
import sys

import pytest

from bots import Bot
from harness import CLASSIC

RUNNER = (sys.executable, "-m", "connectn")
REPORTER = """
import json
def agent(observation, configuration):
    assert observation.board is observation["board"]
    assert configuration.columns == configuration["columns"] == configuration.get("columns")
    print(json.dumps([observation, configuration]))
    return 0
"""
AT_ONCE = {**CLASSIC, "n": 1}  # The first move wins.


@pytest.fixture
def run(running, server, tmp_path):
    def start(source, *flags, room="r"):
        path = tmp_path / "main.py"
        path.write_bytes(source.encode())
        return running(Bot(*RUNNER, path, *flags, port=server.port, room=room))

    return start


def second_seat(server, bot):
    bot.says("joined")
    return server.connect().join("r")


def test_the_fields_and_the_layout_are_kaggles(server, run):
    ann = server.connect().join("r", rules={"rows": 3, "cols": 4, "n": 3, "opening": [1, 1, 3]})
    bot = run(REPORTER)
    ann.until("move", ply=4, col=0)
    ann.ok("resign")
    report, result = bot.exits().splitlines()
    observation, configuration = json.loads(report)
    board = [0, 0, 0, 0,
             0, 2, 0, 0,
             0, 1, 0, 1]
    assert observation == {"board": board, "mark": 2, "step": 3, "remainingOverageTime": 60}
    assert configuration.pop("__raw_path__").endswith("main.py")
    assert configuration == {"rows": 3, "columns": 4, "inarow": 3, "actTimeout": 2, "timeout": 2,
                             "agentTimeout": 60, "episodeSteps": 1000, "runTimeout": 1200}
    assert result.startswith("won (resign) as player 2 after 4 moves")


def test_its_time_fits_the_clock(server, run):
    bot = run(REPORTER, "--rules", '{"n": 1, "clock": {"per_move": 20}}')
    second_seat(server, bot)
    observation, configuration = json.loads(bot.exits().splitlines()[0])
    assert (configuration["actTimeout"], observation["remainingOverageTime"]) == (2, 14)


def test_each_game_has_fresh_globals_and_mark_1_moves_first(server, run):
    source = "seen = []\ndef agent(o):\n  seen.append(o.mark)\n  print(seen, o.board)\n  return 1"
    bot = run(source, "--games", 2, "--rules", '{"rows": 1, "cols": 3, "n": 2}')
    ann = second_seat(server, bot)
    ann.until("move")
    ann.ok("resign")
    ann.ok("offer", what="rematch")
    ann.until("start", game=2)
    ann.ok("insert", col=2)
    ann.until("move", ply=2)
    ann.ok("resign")
    assert bot.exits().splitlines()[::2] == ["[1] [0, 0, 0]", "[2] [0, 0, 1]"]


@pytest.mark.parametrize("source", [
    "def agent(o, c): return 0\ndef act(o, c): return 5\nDEPTH = 3",
    "def agent(o): return 5",
    "def agent(): return 5",
    "def agent(o, c, depth=5): return depth",
    "class Agent:\n  def __call__(self, o, c): return 5\nagent = Agent()",
    "class Five:\n  def __index__(self): return 5\ndef agent(o, c): return Five()",
    "def agent(o, c): return 10 / 2",
    "def agent(o, c):\n  o.board.clear()\n  o.mark = 5\n  return o['mark']",
    "\ufeff# Zoë\r\ndef agent(o, c):\r\n    return 5\r\n",
    "def agent(o, c):\n  from beside import FIVE\n  return FIVE",
    "from kaggle_environments import make, utils\nimport kaggle_environments.envs.connectx\n"
    "def agent(o, c): return 5\nif __name__ == '__main__':\n  make('connectx')\n  exit(3)",
])
def test_agent_files_as_people_write_them(server, run, tmp_path, source):
    (tmp_path / "beside.py").write_text("FIVE = 5")
    bot = run(source, "--rules", json.dumps(AT_ONCE))
    second_seat(server, bot).until("move", col=5)
    assert bot.exits().startswith("won")


@pytest.mark.parametrize("body, report", [
    ("return 1 / 0", "ZeroDivisionError"),
    ("raise ConnectionError('mine')", "ConnectionError: mine"),
    ("return 1", "chose column 1, which is full"),
    ("return 4", "chose column 4, which is off the board"),
    ("return '2'", "returned '2'"),
    ("pass", "returned None"),
])
def test_a_fault_is_shown_with_the_position_and_resigns(server, run, body, report):
    bot = run(f"def agent(o, c): {body}", "--rules", '{"rows": 2, "cols": 4, "opening": [1, 1]}')
    second_seat(server, bot).until("end", winner=2, reason="resign")
    assert bot.exits(1, report).startswith("lost")
    assert "player 1, at move 3:\n. 2 . .\n. 1 . .\n- - - -\n0 1 2 3\n" in bot.stderr
    assert all("main.py" in line for line in bot.stderr.splitlines() if line.startswith("  File"))


def test_printing_never_fails(server, run, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    bot = run("def agent():\n  print('café')\n  return 0", "--rules", json.dumps(AT_ONCE))
    second_seat(server, bot)
    assert bot.exits().startswith("caf\\xe9\nwon as player 1")


@pytest.mark.parametrize("source, message", [
    ("DEPTH = 3", "has no function"),
    ("def agent(o, c) return 0", "SyntaxError"),
    ("import absent_module", "No module named 'absent_module'"),
])
def test_a_file_that_cannot_play_takes_no_seat(server, run, source, message):
    run(source).exits(2, message)
    assert server.connect().ask("rooms")["rooms"] == []


@pytest.mark.parametrize("rules", [{}, {"cols": 7}, {**CLASSIC, "seats": 3}])
def test_a_room_that_kaggle_could_not_have(server, run, rules):
    server.connect().watch("r", rules=rules)
    run(REPORTER).exits(1, "needs a room with rows, cols and two seats")


def test_matchmaking_is_for_the_classic_board(server, run):
    run(REPORTER, room="").says("joined")
    server.connect().join(rules=CLASSIC).until("move", col=0)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_up_the_seat(server, run, number):
    bot = run(REPORTER)
    ann = second_seat(server, bot)
    ann.until("move")
    bot.process.send_signal(number)
    ann.until("end", winner=2, reason="resign")
    bot.exits(128 + number)
    assert "Traceback" not in bot.stderr


@pytest.mark.parametrize("flags, message", [
    (["absent.py"], "cannot read absent.py: No such file"),
    (["a.py", "--colour"], "unrecognized arguments"),
    (["a.py", "--rules", "[]"], "give a JSON object"),
    (["a.py", "--games", "-1"], "--games must be 0 or more"),
])
def test_bad_flags(running, flags, message):
    running(Bot(*RUNNER, *flags)).exits(2, message)
