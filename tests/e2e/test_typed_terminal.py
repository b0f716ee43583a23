"""Real netcat and real telnet, in a terminal of 80 by 24."""
import re
import shutil
import subprocess

import pytest

from harness import eventually

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["tmux", "nc", "telnet"])), reason="needs tmux, nc and telnet"
)


class Terminal:
    """A tmux of its own, which shows what a person would see."""

    def __init__(self, socket_path, program, port):
        self._command = ["tmux", "-u", "-f", "/dev/null", "-S", socket_path]
        script = f"trap : INT; {program} 127.0.0.1 {port}; echo The program has ended; cat"
        self._tmux("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", script)

    def _tmux(self, *arguments):
        return subprocess.check_output([*self._command, *arguments], encoding="utf-8")

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def shows(self, pattern):
        """Waits until the screen has this, and returns all of it."""
        found = eventually(lambda: re.search(pattern, self._tmux("capture-pane", "-p"), re.DOTALL))
        return found.string

    def ask(self, line, pattern):
        self.press(line, "Enter")
        return self.shows(pattern)

    def close(self):
        self._tmux("kill-server")


@pytest.fixture
def open_terminal(server, tmp_path_factory):
    terminals = []

    def start(program):
        terminals.append(Terminal(tmp_path_factory.mktemp("t") / "s", program, server.port))
        terminals[-1].shows("welcome")
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()


@pytest.mark.parametrize("program", ["nc", "telnet"])
def test_a_newcomer_reads_help_and_plays_the_computer(open_terminal, program):
    terminal = open_terminal(program)
    terminal.ask("help", r"\nhelp\n  play \[OPTION.*For a first game")
    terminal.ask("play classic", "invite a friend")
    terminal.ask("bot", "Your turn")
    terminal.press("Up", "4", "BSpace", "3", "Left", "Enter")
    terminal.shows(r"bot played column.* 0 \|.{9} X .*Your turn")
    terminal.ask("quit", "Goodbye")


def test_netcat_plays_telnet(open_terminal):
    ann, bob = open_terminal("nc"), open_terminal("telnet")
    ann.press("name Zoë", "Enter")
    invitation = re.search("type: (join .*)", ann.ask("join den n=2", "invite.*den"))[1]
    bob.ask(invitation, "Zoë is to move")
    ann.shows("Your turn")
    ann.press("0", "Enter")
    bob.shows("Your turn")
    bob.press("5", "Enter")
    ann.shows(r"\(O\) \. .*Your turn")
    ann.ask("1", r"\[X\]\(X\).*You win")
    bob.shows(r"\[X\]\(X\).*Zoë wins")


def test_telnet_lives_through_ctrl_c_and_hangs_up_at_ctrl_d(open_terminal):
    terminal = open_terminal("telnet")
    terminal.ask("join r open", "Move whenever")
    terminal.press("resi", "C-c")
    terminal.shows('Type "quit" to hang up')
    terminal.ask("3", "You played column 3.*Move whenever")
    terminal.press("C-d")
    terminal.shows("The program has ended")
