"""Ways to fill a server with rooms and moves quickly."""
import json
import re
from collections.abc import Mapping

from wire import Client, Errand, Wire, ask, asking, line, of_type, run

NEVER_WON = {"n": 1000}
COLUMNS = 17


class Matches:
    """Two-player rooms that all move in step. A pair of connections plays `share` of them."""

    def __init__(self, wire: Wire, count: int, rules: Mapping[str, object], share: int = 100):
        self.count = count
        self.ply = 0
        self._share = share
        self._sides = [wire.connect(count // share), wire.connect(count // share)]
        shares = [[f"m{first + i}" for i in range(share)] for first in range(0, count, share)]

        def for_each_room(kind: str, **fields: object) -> list[bytes]:
            return [b"".join(line(kind, room=room, **fields) for room in rooms) for rooms in shares]

        self._joins = for_each_room("join", rules=rules)
        self._leaves = for_each_room("leave")
        self._inserts = for_each_room("insert", col="COLUMN")

    def _ask_each_side(self, requests: list[bytes]) -> None:
        for side in self._sides:
            run(asking(client, [batch]) for client, batch in zip(side, requests))

    def open(self) -> None:
        self._ask_each_side(self._joins)
        self.ply = 0

    def move(self, col: int) -> None:
        """Returns once both players of every room have the move."""
        column = str(col).encode()
        run(Errand(client, inserts.replace(b'"COLUMN"', column) if seat == self.ply % 2 else b"",
                   of_type("move"), self._share)
            for seat, side in enumerate(self._sides)
            for client, inserts in zip(side, self._inserts))
        self.ply += 1

    def move_on(self) -> None:
        self.move(self.ply % COLUMNS)

    def close(self) -> None:
        self._ask_each_side(self._leaves)


def open_room(client: Client, room: str) -> str:
    """Seats the client in a new open room. Returns its record."""
    answer = ask(client, [line("join", room=room, rules={"mode": "open", **NEVER_WON})])
    return str(json.loads(answer.partition(b"\n")[0])["record"])


def flood(moves: int) -> bytes:
    """Inserts for a connection that is in one open room. `moves` is a multiple of 1,000."""
    thousand = (line("insert", col=i % COLUMNS, player=1 + i % 2) for i in range(1000))
    return b"".join(thousand) * (moves // 1000)


def fill_open_room(wire: Wire, room: str, moves: int) -> str:
    """Returns its record."""
    [player] = wire.connect(1)
    record = open_room(player, room)
    run([Errand(player, flood(moves), of_type("move"), moves)])
    return record


def rooms_named(lines: bytes, marker: bytes) -> list[str]:
    """The room of each line that has the marker."""
    return [re.findall(rb'"room":"([^"]+)"', each)[0].decode()
            for each in lines.splitlines() if marker in each]
