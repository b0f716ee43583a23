"""Keeps a session connected."""
from __future__ import annotations

import sys
import time
from typing import Any, Callable, SupportsIndex

from .errors import Error, SettingsError, Trouble
from .game import Outcome, Turn
from .link import Link, load_trust
from .session import Bot, Done, Reconnect, Session, Stage
from .settings import Address, find_address, setting

# The longest pause is short, since the bot's clock runs as soon as the server is back.
_PAUSE_MIN, _PAUSE_MAX = 0.02, 1.0
# A server that never answered is likelier a mistake than a restart, but may be starting.
_FIRST_PATIENCE = 2.0


def tell(text: str) -> None:
    print(f"connectn: {text}", file=sys.stderr, flush=True)


def play(
    choose: Callable[[Turn], SupportsIndex],
    *,
    host: str | None = None,
    port: int | None = None,
    room: str | None = None,
    name: str | None = None,
    password: str | None = None,
    room_password: str | None = None,
    tls: bool = False,
    ca_file: str | None = None,
    rules: dict[str, Any] | None = None,
    games: int | None = 1,
    on_join: Callable[[dict[str, Any]], object] | None = None,
    on_end: Callable[[Outcome], object] | None = None,
    on_notice: Callable[[str], object] = tell,
    patience: float = 300,
    silence: float = 10,
) -> list[Outcome]:
    """Plays `games` games (with None, for ever), and returns how they ended. Raises Error.

    `choose` returns a column or RESIGN, and is asked once for each turn, however often the
    connection is lost. Its exception or illegal move is shown with the position, and resigns.

    Each setting from `host` to `ca_file` defaults to the variable CONNECTN_HOST and so on. With no
    room, the bot uses matchmaking. `password` is the server's if the server asks for one, and else
    the room's. `ca_file` turns `tls` on, and the certificate is always verified.

    `on_join` is given the rules of each room, and may raise to refuse them. A server that has gone
    is tried for `patience` seconds, and a silent one is believed to be there for `silence`.
    """
    if games is not None and games < 1:
        raise SettingsError(f"games must be 1 or more, or None for no end, not {games}")
    outcomes = []

    def end(outcome: Outcome) -> None:
        if games:
            outcomes.append(outcome)
        if on_end:
            on_end(outcome)

    bot = Bot(choose, on_join, end, on_notice, setting(room, "ROOM"), setting(name, "NAME"),
              setting(password, "PASSWORD"), setting(room_password, "ROOM_PASSWORD"), rules, games)
    _Player(bot, find_address(host, port, tls, ca_file), patience, silence).play()
    return outcomes


class _Player:
    def __init__(self, bot: Bot, address: Address, patience: float, silence: float) -> None:
        self._session = Session(bot)
        self._tell = bot.on_notice
        self._address = address
        self._trust = load_trust(address) if address.tls else None
        self._patience = patience
        self._silence = silence
        self._has_met_server = False
        self._trouble_began: float | None = None
        self._pause = 0.0

    def play(self) -> None:
        while True:
            try:
                self._converse()
            except Done:
                return
            except Reconnect:
                pass
            except Trouble as trouble:
                self._bear(trouble)

    def _converse(self) -> None:
        """Lasts as long as one connection."""
        session = self._session
        session.stage, session.out = Stage.GREETING, b""
        link = Link(self._address, self._trust, self._silence)
        try:
            while True:
                self._answer(link)
        except (Trouble, Reconnect):
            raise
        except BaseException:
            # Leaving spares the others a wait for the grace, after Ctrl-C too.
            session.leave()
            link.send(session.out)
            raise
        finally:
            link.close()

    def _answer(self, link: Link) -> None:
        session = self._session
        is_refused = False
        for line in link.receive():
            if not self._has_met_server:
                self._has_met_server, self._trouble_began = True, None
            if refusal := session.read(line):
                is_refused = True
                self._back_off(refusal)
        if self._pause and session.game and session.stage is Stage.SEATED and not is_refused:
            if self._trouble_began is not None:
                self._tell(f"back in room {session.game.room}")
            self._trouble_began, self._pause = None, 0
        session.act()
        if session.out:
            link.send(session.out)
            session.out = b""

    def _bear(self, trouble: Trouble) -> None:
        """Waits for the next try, unless patience has run out."""
        host, port, tls, _ = self._address
        if self._trouble_began is None:
            self._trouble_began = time.monotonic()
            if self._has_met_server:
                self._tell(f"reconnecting: {trouble}")
        waited = time.monotonic() - self._trouble_began
        if self._has_met_server and waited >= self._patience:
            raise Error(f"giving up on {host} port {port}: {trouble}") from None
        if not self._has_met_server and waited >= _FIRST_PATIENCE:
            raise Error(f"cannot connect to {host} port {port}: {trouble}. Is connectn-server "
                        f"there, and {'with' if tls else 'without'} TLS?") from None
        self._back_off(trouble)

    def _back_off(self, trouble: Trouble) -> None:
        self._pause = min(max(self._pause * 2, _PAUSE_MIN), _PAUSE_MAX)
        # The clock's low digits keep the bots of one server from all coming back at once, and
        # unlike `random`, they leave a seeded bot's choices alone.
        jitter = time.monotonic_ns() // 1000 % 500 / 1000
        time.sleep(self._pause * (1 - jitter) + trouble.retry_after)
