"""Games on three nodes, through one fault after another. Nothing that anyone saw may be lost.

$CONNECTN_FAULTS is how many faults to cause (default: one of each kind), and $CONNECTN_SEED fixes
their order and victims.
"""
import contextlib
import itertools
import os
import random
import threading
import time

from cluster import Network, node_on, redis_cli, stopped
from harness import EVENTS, Client, Redis, eventually

MATCH = {"n": 1_000_000, "grace": 3600}
ROOMS = {"duel-1": MATCH, "duel-2": MATCH, "trio": MATCH | {"seats": 3},
         "race": MATCH | {"mode": "open"}}
RESTLESS_S = 1.5  # How long a member bears silence before it tries another node.
PACE_S = 0.005
# The last two come of a request that a paused node took up after its sender had moved on.
PASSING_ERRORS = ("unavailable", "shutting_down", "not_your_turn", "replaced")


class Member(threading.Thread):
    """Plays or watches a room, and resumes on any node when its own fails it."""

    def __init__(self, nodes, room, columns=None):
        super().__init__(daemon=True)
        self.nodes, self.room, self.columns = nodes, room, columns
        self.seen = []
        self.acknowledged = {}  # The column of each of its moves that got `ok`, by seq.
        self.moves_seen = 0
        self.is_done = False
        self.failure = None
        first = next(nodes).connect().join(room, rules=ROOMS[room], spectate=not columns)
        self.player, self.token, self.record = first.player, first.token, first.record

    @property
    def seq(self):
        return self.seen[-1]["seq"] if self.seen else 0

    def run(self):
        try:
            while not self.is_done:
                with contextlib.suppress(OSError):
                    self.attend(next(self.nodes))
                time.sleep(PACE_S)
        except BaseException as failure:
            self.failure = failure

    def attend(self, node):
        with contextlib.closing(Client(node.port, greeted=False)) as client:
            client.socket.settimeout(RESTLESS_S)
            seat = {"token": self.token} if self.token else {"spectate": True}
            client.send("join", room=self.room, since=self.seq, **seat)
            for line in iter(client.read, None):
                if line["type"] == "error":
                    assert line["code"] in PASSING_ERRORS, line
                    return
                self.note(line)
                if self.is_done:
                    return
                if self.is_to_move(line):
                    time.sleep(PACE_S)
                    col = next(self.columns)
                    client.send("insert", col=col, id=col)

    def note(self, line):
        if line["type"] == "ok":
            self.acknowledged[line["seq"]] = line["id"]
        elif line["type"] in EVENTS:
            assert self.seq in (0, line["seq"] - 1), f"{line} follows seq {self.seq}"
            self.seen.append(line)
            self.moves_seen += line["type"] == "move"

    def is_to_move(self, line):
        if self.columns and "mode" in ROOMS[self.room]:
            return line["type"] in ("synced", "ok")
        return self.columns and line.get("next") == self.player


class Faults:
    def __init__(self, redis, network, nodes, chance):
        self.redis, self.network, self.nodes, self.chance = redis, network, nodes, chance

    def kill_a_node(self):
        self.chance.choice(self.nodes).restart()

    def restart_a_node(self):
        node = self.chance.choice(self.nodes)
        node.stop()
        node.start()

    def pause_a_node(self):
        with stopped(self.chance.choice(self.nodes)):
            time.sleep(self.chance.uniform(0, 2))

    def pause_a_node_past_its_lease(self):
        with stopped(self.chance.choice(self.nodes)):
            time.sleep(7)

    def kill_redis(self):
        self.redis.kill()
        time.sleep(self.chance.uniform(0, 1))
        self.redis.start()

    def pause_redis(self):
        with stopped(self.redis):
            time.sleep(self.chance.uniform(0, 4))

    def cut_command_connections(self):
        redis_cli(self.redis, "CLIENT", "KILL", "TYPE", "normal")

    def cut_subscriptions(self):
        redis_cli(self.redis, "CLIENT", "KILL", "TYPE", "pubsub")

    def lose_a_reply(self):
        self.network.lose_reply_to(b"race")
        eventually(self.network.sprung.is_set)

    def schedule(self):
        """Every kind once, in a new order each time round."""
        kinds = [self.kill_a_node, self.restart_a_node, self.pause_a_node, self.kill_redis,
                 self.pause_a_node_past_its_lease, self.pause_redis, self.cut_subscriptions,
                 self.cut_command_connections, self.lose_a_reply]
        count = int(os.environ.get("CONNECTN_FAULTS", len(kinds)))
        rounds = (self.chance.sample(kinds, len(kinds)) for _ in itertools.count())
        return itertools.islice(itertools.chain.from_iterable(rounds), count)


def await_progress(members):
    """Every member must see more moves, and every player must make one."""
    def progress(member):
        assert not member.failure, member.failure
        return len(member.acknowledged) if member.columns else member.moves_seen

    for member, before in [(member, progress(member)) for member in members]:
        eventually(lambda: progress(member) > before + 2)


def lasting(event):
    return {key: value for key, value in event.items() if key not in ("past", "next")}


def check_log(members, log):
    assert [event["seq"] for event in log] == list(range(1, len(log) + 1))
    columns = [event["col"] for event in log if event["type"] == "move"]
    assert len(set(columns)) == len(columns), "a move landed twice"
    for member in members:
        for event in member.seen:
            assert lasting(event) == lasting(log[event["seq"] - 1])
        for seq, col in member.acknowledged.items():
            assert (log[seq - 1]["col"], log[seq - 1]["player"]) == (col, member.player)
    return len(columns)


def test_nothing_is_lost_through_faults(running):
    seed = int(os.environ.get("CONNECTN_SEED", random.randrange(1 << 32)))
    print(f"CONNECTN_SEED={seed}")
    redis = running(Redis())
    network = running(Network(redis))
    nodes = [running(node_on(network)) for _ in range(3)]

    turns, columns = itertools.cycle(nodes), itertools.count()
    rooms = {}
    for room, rules in ROOMS.items():
        player_count = 3 if "mode" in rules else rules.get("seats", 2)
        rooms[room] = [Member(turns, room, columns) for _ in range(player_count)]
        rooms[room].append(Member(turns, room))
    members = sum(rooms.values(), [])
    for member in members:
        member.start()
    try:
        await_progress(members)
        for fault in Faults(redis, network, nodes, random.Random(seed)).schedule():
            print(fault.__name__)
            fault()
            await_progress(members)
    finally:
        for member in members:
            member.is_done = True
        for member in members:
            member.join()

    assert not any(member.failure for member in members)
    assert [line for node in nodes for line in node.stderr.split("\n") if "backwards" in line] == []
    eventually(lambda: nodes[0].connect().ask("rooms")["type"] == "rooms")
    moves = sum(check_log(group, nodes[0].connect().replay(group[0].record))
                for group in rooms.values())
    print(f"{moves} moves checked")
