"""connectn-judge, as people and programs use it."""
import os
import pty
import random
import select
import subprocess

import pytest

from paths import DATA, needs_data, program

JUDGE = program("judge")
DIAGONAL = "0 2\n1 1\n1 2\n2 1\n2 1\n2 2\n3 1\n3 1\n3 1\n3 2\n"


def judge(text, *args, **options):
    data = text if isinstance(text, bytes) else text.encode()
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run([JUDGE, *args], input=data, stderr=subprocess.PIPE, timeout=120,
                          **options)


def verdicts(count, *winners):
    return b"".join(b"true\n" if ply in winners else b"false\n" for ply in range(1, count + 1))


def answers(text, *args):
    result = judge(text, *args)
    assert (result.returncode, result.stderr) == (0, b"")
    return result.stdout


@pytest.mark.parametrize("text, expected", [
    ("3 7\n0 1\n1 2\n1 1\n2 2\n-1 1\n2 1\n-1 1\n", verdicts(7)),
    ("3 5\n0 1\n0 1\n5 2\n0 1\n5 2\n", verdicts(5, 4)),
    ("6 7 4 7\n3 1\n2 2\n3 1\n2 2\n3 1\n2 2\n3 1\n", verdicts(7, 7)),
    ("6 7 4 10\n" + DIAGONAL, verdicts(10, 10)),
    ("4 0\n", b""),
], ids=["no win", "play goes on", "upright", "diagonal", "no moves"])
def test_examples(text, expected):
    assert answers(text) == expected


def test_flags_override_the_header():
    assert answers("4 10\n" + DIAGONAL) == verdicts(10)
    assert answers("4 10\n" + DIAGONAL, "--diagonals") == verdicts(10, 10)
    assert answers("6 7 4 10\n" + DIAGONAL, "--no-diagonals") == verdicts(10)


def test_numbers_of_every_length_are_read_exactly():
    cols = [sign * (int("9182736450918273645"[:digits]) + 2)
            for digits in range(1, 20) for sign in (1, -1)] + [2**63 - 1, 1 - 2**63]
    # The short cut reads each pair's first line, and the general parser its second.
    lines = [f"{col} {2**31 - 1}\n {col - 1:+}  {2**31 - 1}\n" for col in cols]
    count = 2 * len(cols)
    assert answers(f"2 {count}\n" + "".join(lines)) == verdicts(count, *range(2, count + 1, 2))


@pytest.mark.parametrize("text", [
    "2 3\n-1 1\n5 2\n0 1",
    "2 3\r\n-1 1\r\n5 2\r\n0 1\r\n",
    "2 3\r-1 1\r5 2\r0 1\r",
    "\ufeff2 3\n-1 1\n5 2\n0 1\n",
    "\n\n2 3\n \t\n-1 1\n\n5 2\n0 1\n\n\n",
    "  2\t3 \n-1\t1\n\t5    2\n0\u00a01\n",
    "2,3\n-1, 1\n5;2\n0 ; 1\n",
    "2,3,,\n,,,\n-1,1,,\n,5,2,\n0,1,,\n",
    '"2","3",""\n"-1","1"\n"5","2"\n"0","1"\n',
    "2.0 3.00\n\u22121 +1\n05 2\n-0 000000000000000000000001\n",
], ids=ascii)
def test_input_as_people_save_it(text):
    assert answers(text) == verdicts(3, 3)


@pytest.mark.parametrize("text, judged, message", [
    ("", 0, "line 1: the input ends with no header"),
    ("6 7 4\n", 0, "line 1: the header is `n m` or `rows cols n m`, but the line has 3 numbers"),
    ("0 1\n0 1\n", 0, "line 1: n must be from 1 to 4294967295, not 0"),
    ("4294967297 1\n0 1\n", 0, "line 1: n must be from 1"),
    ("4 -1\n", 0, "line 1: m must be from 0"),
    ("0 7 4 1\n", 0, "line 1: rows must be from 1"),
    ("6 0 4 1\n", 0, "line 1: cols must be from 1"),
    ("4 2\r\n\r\n0 1\r\nleft 1\r\n", 1, "line 4: 'left' is not a whole number"),
    ("4 1\n1.5 1\n", 0, "line 2: '1.5' is not a whole number"),
    ("4 1\n1-1\n", 0, "line 2: '1-1' is not a whole number"),
    ("4 1\n1.000 1\n", 0, "line 2: '1.000' could mean thousands"),
    ("4 1\n1,000 1\n", 0, "line 2: a move is `col player`, but the line has 3 numbers"),
    ("4 1\n1\n", 0, "line 2: a move is `col player`, but the line has 1 number\n"),
    ("6,,,1\n", 0, "line 1: '1' follows an empty field"),
    (f"4 1\n{2**63} 1\n", 0, f"line 2: '{2**63}' does not fit in 64 bits"),
    (f"4 1\n{-2**63 - 1} 1\n", 0, "does not fit in 64 bits"),
    (f"4 1\n0 {2**64 + 1}\n", 0, "does not fit in 64 bits"),
    ("4 1\n0 0\n", 0, "line 2: the player must be from 1 to 2147483647, not 0"),
    (f"4 1\n0 {2**31}\n", 0, "line 2: the player must be from 1"),
    (f"4 1\n0 {2**32 + 1}\n", 0, "line 2: the player must be from 1"),
    (f"4 1\n0 {1 - 2**32}\n", 0, "line 2: the player must be from 1"),
    ("1 7 4 2\n3 1\n3 2\n", 1, "line 3: column 3 is full"),
    ("6 7 4 1\n7 1\n", 0, "line 2: column 7 is off the board, whose columns are 0 to 6"),
    ("4 1\n0 1\n0 1\n", 1, "line 3: more moves than the header's 1"),
    ("4 3\n0 1\n", 1, "line 2: fewer moves than the header's 3: the input ends after 1"),
    ("4 1\n\x1b[2J 1\n", 0, r"line 2: '\x1b[2J' is not a whole number"),
    ("4 1\n0 1\n".encode("utf-16"), 0, "save the input as UTF-8, not UTF-16"),
    ("4 1\n" + "0" * 5000 + " 1\n", 0, "line 2: the line is longer than 4096 bytes"),
    ("4 1\n" + " " * 200_000, 0, "line 2: the line is longer than 4096 bytes"),
], ids=lambda value: ascii(value)[:24])
def test_bad_input_names_its_line_and_cause(text, judged, message):
    result = judge(text)
    assert (result.returncode, result.stdout) == (2, verdicts(judged))
    assert message in result.stderr.decode()


def test_a_large_file_keeps_its_verdicts_and_line_numbers(tmp_path):
    rng = random.Random(1)
    moves = [(rng.randrange(-20, 20) * 1009, rng.randint(1, 2)) for _ in range(200_000)]
    tops, expected = {}, []
    for col, player in moves:
        expected.append(b"true\n" if tops.get(col) == player else b"false\n")
        tops[col] = player
    file = tmp_path / "moves.txt"
    lines = [f"2 {len(moves)}", *(f"{col} {player}" for col, player in moves), "0 1"]
    file.write_bytes("\r\n".join(lines).encode())
    result = judge("", file)
    assert result.stdout == b"".join(expected)
    assert b"line 200002: more moves" in result.stderr


def test_the_shortest_lines_fill_the_output_buffer_safely(tmp_path):
    file = tmp_path / "moves.txt"
    file.write_text("100000 50000\n" + "0 1\n" * 50_000)
    assert answers("", file) == verdicts(50_000)


@pytest.mark.parametrize("terminal", [False, True], ids=["pipe", "terminal"])
def test_each_line_is_answered_at_once(terminal):
    ours, theirs = pty.openpty() if terminal else reversed(os.pipe())
    with subprocess.Popen([JUDGE], stdin=theirs, stdout=subprocess.PIPE, bufsize=0) as process:
        os.close(theirs)
        try:
            for line, verdict in [(b"2 2\n0 1\n1", b"false\n"), (b" 1\n", b"true\n")]:
                os.write(ours, line)
                assert select.select([process.stdout], [], [], 60)[0]
                assert process.stdout.read(100) == verdict
        finally:
            os.close(ours)


def test_command_line(tmp_path):
    assert b"rows cols n m" in answers("", "--help")
    assert answers("", "--version").startswith(b"connectn-judge ")
    assert answers("1 1\n0 1\n", "-") == b"true\n"
    for args, message in [(["--nope"], b"--nope"), (["a", "b"], b"at most one FILE"),
                          ([tmp_path / "absent"], b"cannot open"), ([tmp_path], b"cannot read")]:
        result = judge("", *args)
        assert result.returncode == 2 and message in result.stderr


def test_a_full_disk_is_reported():
    with open("/dev/full", "wb") as full:
        result = judge("1 1\n0 1\n", stdout=full)
    assert result.returncode == 1 and b"cannot write" in result.stderr


@needs_data
def test_recorded_games_end_as_recorded():
    games = (DATA / "games.txt").read_text().splitlines()
    assert games
    for game in games:
        rows, cols, n, winner, *moves = map(int, game.split())
        lines = [f"{col} {1 + ply % 2}\n" for ply, col in enumerate(moves)]
        said = answers(f"{rows} {cols} {n} {len(moves)}\n" + "".join(lines))
        if winner:
            assert (said, 2 - len(moves) % 2) == (verdicts(len(moves), len(moves)), winner), game
        else:
            assert said == verdicts(rows * cols), game
