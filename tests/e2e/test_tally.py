"""The closing line of `./run test`, from real runs of meson on programs that end in every way."""
import subprocess
import sys

import pytest

from paths import SOURCE


@pytest.mark.parametrize("script, closing_line", [
    ("echo ok 1; echo ok 2; echo 1..2", "2 passed, 0 failed"),
    ('echo ok 1; echo "ok 2 # SKIP no data"; echo 1..2', "1 passed, 0 failed, 1 skipped"),
    ("echo ok 1; echo not ok 2; echo 1..2; exit 1", "1 passed, 1 failed"),
    ("echo ok 1; echo 1..1; exit 1", "1 passed, 1 failed"),
    ("echo 1..2; echo ok 1", "1 passed, 1 failed"),
    ("echo not ok 1; kill -KILL $$", "0 passed, 2 failed"),
    ("exec sleep 600", "0 passed, 1 failed"),
    ("echo 1..0", "0 passed, 0 failed"),
])
def test_single_tests_are_counted_and_a_bad_end_is_a_failure(tmp_path, script, closing_line):
    timeout = 1 if "sleep" in script else 600
    (tmp_path / "meson.build").write_text(
        "project('sample')\n"
        f"test('t', find_program('sh'), args: ['-c', '{script}'], protocol: 'tap', "
        f"timeout: {timeout})\n")
    subprocess.run(["meson", "setup", "build"], cwd=tmp_path, check=True, capture_output=True)
    subprocess.run(["meson", "test", "-C", "build"], cwd=tmp_path, capture_output=True)

    tally = subprocess.run(
        [sys.executable, SOURCE / "tests/tally.py", tmp_path / "build/meson-logs/testlog.json"],
        capture_output=True, text=True)
    assert tally.stdout.splitlines()[-1] == closing_line
    is_success = " 0 failed" in closing_line and not closing_line.startswith("0 passed")
    assert tally.returncode == (0 if is_success else 1)
