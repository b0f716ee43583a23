"""Installs both libraries as a user does, and follows docs/bots.md."""
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bots import PYTHON_PACKAGE, environment
from harness import PATIENCE
from installation import compiler, install
from paths import SOURCE

PAGE = (SOURCE / "docs/bots.md").read_text()
FILES = re.findall(r"as\s+`([\w.]+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL)
COMMANDS = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=10 * PATIENCE, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment of a machine that has everything installed, and no checkout."""
    root = tmp_path_factory.mktemp("root")
    variables = {**environment(), **install(root), "PYTHONPATH": ""}

    # The system's pip and setuptools stand in for the network's.
    programs = root / "venv/bin"
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", programs.parent)
    source = shutil.copytree(PYTHON_PACKAGE, root / "source")
    run(programs / "python3", "-m", "pip", "install", "--no-index", "--no-build-isolation",
        "--ignore-installed", source, env=variables)
    shutil.rmtree(source)

    (programs / "cc").write_text(
        f'#!/bin/sh\nPATH={shlex.quote(os.environ["PATH"])}\n'
        f'exec {shlex.join(compiler())} -Wall -Werror "$@"\n')
    (programs / "cc").chmod(0o755)
    folders = [programs, next(root.rglob("connectn-bot")).parent, os.environ["PATH"]]
    return {**variables, "PATH": ":".join(map(str, folders))}


def test_the_page_leads_to_a_tournament_result(installed, server, tmp_path):
    assert len(FILES) + len(COMMANDS) == PAGE.count("```") // 2, "an example is not being run"
    for name, text in FILES:
        assert len(text.splitlines()) < 40
        (tmp_path / name).write_text(text)
    for command in COMMANDS:
        # `wait` makes a bot in the background count too, and the trap leaves none behind.
        script = f"trap 'kill $(jobs -p) 2>&- || :' EXIT\n{command}wait $!"
        output = run("bash", "-ec", script, cwd=tmp_path,
                     env={**installed, "CONNECTN_PORT": str(server.port)})
        assert "connectn-arena" in command or re.search(r"(won|lost|\(full\)) as player", output)

    results = json.loads((tmp_path / "results.json").read_text())
    rows = results["standings"]
    games = {row["name"]: row["wins"] + row["draws"] + row["losses"] for row in rows}
    assert games == dict.fromkeys(["mine", "blocker", "kaggle", "raw", "engine"], 16)
    assert {game["reason"] for game in results["games"]} <= {"win", "full"}


def test_the_package_is_typed_and_has_the_programs_version(installed):
    folder = run("python3", "-c", "import connectn; print(*connectn.__path__)", env=installed)
    assert Path(folder.strip(), "py.typed").exists()
    version = run("connectn-bot", "--version", env=installed).split()[-1]
    assert run("python3", "-m", "connectn", "--version", env=installed) == f"connectn {version}\n"
