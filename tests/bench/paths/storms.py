"""The paths that run flat out beside a quiet room.

Each is a generator. It sets up and yields 0, and then yields the operations of each round.
"""
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from games import NEVER_WON, Matches, fill_open_room, flood, open_room, rooms_named
from rig.processes import FILES_MAX, Failure
from wire import Errand, Wire, ask, asking, line, of_type, run

Rounds = Iterator[int]
ROOMS_PER_HOLDER = 1000
SPARE_FILES = 256  # For the server's own use, and the quiet room.


def connect(wire: Wire, connections: int) -> Rounds:
    yield 0
    while True:
        wire.connect(connections)
        wire.close_all()
        yield connections


def join(wire: Wire, spectators: int) -> Rounds:
    host, *clients = wire.connect(1 + spectators)
    open_room(host, "hall")
    yield 0
    while True:
        for request in (line("join", room="hall", spectate=True), line("leave")):
            run(asking(client, [request]) for client in clients)
        yield spectators


def games(wire: Wire, rooms: int) -> Rounds:
    matches = Matches(wire, rooms, {})
    yield 0
    while True:
        matches.open()
        for col in (0, 1, 0, 1, 0, 1, 0):
            matches.move(col)
        matches.close()
        yield rooms


def hold_rooms(wire: Wire, joins: list[bytes]) -> None:
    holders = wire.connect(len(joins) // ROOMS_PER_HOLDER)
    run(asking(holder, joins[i::len(holders)]) for i, holder in enumerate(holders))


def matchmaking(wire: Wire, waiting: int) -> Rounds:
    """Rooms with other rules wait. One side then makes a tenth as many, and must pass over its
    own at each join; the other side fills them."""
    hold_rooms(wire, [line("join", rules={"max_moves": 100 + i}) for i in range(waiting)])
    sides = wire.connect(2)
    joins = [line("join")] * (waiting // 10)
    yield 0
    while True:
        made, filled = (rooms_named(ask(side, joins), of_type("joined")) for side in sides)
        if made != filled:
            raise Failure("the rooms were not filled in the order in which they were made")
        leaves = [b'{"type":"leave","room":"%s"}\n' % room.encode() for room in made]
        run(asking(side, leaves) for side in sides)
        yield len(made)


def listing(wire: Wire, rooms: int) -> Rounds:
    names = [f"room-{i * 7919 % rooms:06}" for i in range(rooms)]  # Made out of order.
    hold_rooms(wire, [line("join", room=name) for name in names])
    [reader] = wire.connect(1)
    pages = b"".join(line("rooms", after=name, limit=100) for name in names[:500])
    yield 0
    while True:
        run([Errand(reader, pages, of_type("rooms"), 500)])
        yield 500


def play_on(wire: Wire, rooms: int, rules: Mapping[str, object], share: int) -> Rounds:
    matches = Matches(wire, rooms, {**NEVER_WON, **rules}, share)
    matches.open()
    yield 0
    while True:
        matches.move_on()
        yield rooms


def one_connection(wire: Wire, rooms: int) -> Rounds:
    return play_on(wire, rooms, {}, share=rooms)


def untimed(wire: Wire, rooms: int) -> Rounds:
    return play_on(wire, rooms, {}, share=100)


def timed(wire: Wire, rooms: int) -> Rounds:
    return play_on(wire, rooms, {"clock": {"initial": 600, "increment": 1}}, share=100)


def chat(wire: Wire, listeners: int) -> Rounds:
    speaker, *others = wire.connect(1 + listeners)
    open_room(speaker, "hall")
    run(asking(client, [line("join", room="hall", spectate=True)]) for client in others)
    chats = line("chat", text='Bien joué ! "Again?" 再来一局, and this time I start.') * 200
    yield 0
    while True:
        run(Errand(client, chats if client is speaker else b"", of_type("chat"), 200)
            for client in (speaker, *others))
        yield 200 * (1 + listeners)


def late_join(wire: Wire, moves: int) -> Rounds:
    fill_open_room(wire, "long", moves)
    [reader] = wire.connect(1)
    yield 0
    while True:
        run([Errand(reader, line("join", room="long", spectate=True), of_type("move"), moves)])
        ask(reader, [line("leave")])
        yield moves


def replay(wire: Wire, moves: int) -> Rounds:
    record = fill_open_room(wire, "long", moves)
    [reader] = wire.connect(1)
    yield 0
    while True:
        run([Errand(reader, line("replay", record=record), of_type("move"), moves)])
        yield moves


def typed(wire: Wire, spectators: int) -> Rounds:
    """Typed play has no ping, so a line of chat shows that a spectator has caught up."""
    player, *watchers = wire.connect(1 + spectators)
    open_room(player, "hall")
    for i, watcher in enumerate(watchers):
        run([Errand(watcher, b"watch hall\nsay here-%d\n" % i, b"here-%d" % i)])
    moves = flood(100_000)
    yield 0
    for i in range(40):  # A game holds only so many moves.
        marker = f"done-{i}"
        run(Errand(client, moves + line("chat", text=marker) if client is player else b"",
                   marker.encode()) for client in (player, *watchers))
        yield 100_000


def bots(wire: Wire, count: int) -> Rounds:
    """Each game is replaced as soon as `hard` has answered, so it always has an early position."""
    [player] = wire.connect(1)
    numbers = itertools.count()

    def new_game() -> bytes:
        number = next(numbers)
        room, rules = f"b{number}", {"rows": 6, "cols": 7, "opening": [number % 7, number % 5]}
        return (line("join", room=room, rules=rules) + line("bot", room=room, level="hard")
                + line("insert", room=room, col=3))

    requests = b"".join(new_game() for _ in range(count))
    yield 0
    while True:
        kept = bytearray()
        run([Errand(player, requests, b'"ply":4,', kept=kept)])
        answered = rooms_named(bytes(kept), b'"ply":4,')
        requests = b"".join(line("leave", room=room) + new_game() for room in answered)
        yield len(answered)


def connections(wire: Wire, count: int) -> Rounds:
    clients = wire.connect(count)
    run(asking(client, [line("join", room=f"c{i // 2}")]) for i, client in enumerate(clients))
    yield 0
    while True:
        run(asking(client, []) for client in clients)
        yield count


@dataclass(frozen=True)
class Storm:
    rounds: Callable[[Wire, int], Rounds]
    sizes: tuple[int, ...]
    size_unit: str
    operation: str


STORMS = {storm.rounds.__name__: storm for storm in (
    Storm(connect, (1000, 10_000), "at once", "connection"),
    Storm(join, (1000, 10_000), "into one room", "join and leave"),
    Storm(games, (1000, 10_000), "at once", "game of 7 moves"),
    Storm(matchmaking, (10_000, 100_000), "rooms waiting", "match made and left"),
    Storm(listing, (10_000, 100_000), "rooms", "page of 100"),
    Storm(one_connection, (1000, 10_000), "rooms", "move"),
    Storm(untimed, (1000, 10_000), "rooms", "move"),
    Storm(timed, (1000, 10_000), "rooms", "move"),
    Storm(chat, (100, 1000), "listeners", "line delivered"),
    Storm(late_join, (100_000, 1_000_000), "moves", "event"),
    Storm(replay, (100_000, 1_000_000), "moves", "event"),
    Storm(typed, (10, 100), "spectators", "move"),
    Storm(bots, (10, 100), "games", "move by `hard`"),
    Storm(connections, (min(100_000, FILES_MAX - SPARE_FILES),), "seated", "ping"),
)}
