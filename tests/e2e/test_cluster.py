"""What only several nodes can get wrong: races, a node's death, and trouble with Redis."""
import itertools
import re
import shutil
import signal

import pytest

from cluster import KEY, Network, node_on, redis_cli, stopped
from harness import OPEN, Cluster, Redis, all_expect, check, encode, eventually, play, start_match
from web import fetch


@pytest.fixture
def redis(running):
    return running(Redis())


@pytest.fixture
def cluster(running, redis):
    """In start_match(), player 1 is on its first node and player 2 on its second."""
    return Cluster(redis, [running(node_on(redis)) for _ in range(2)])


def is_healthy(node):
    return fetch(node.http_port, "/healthz").status == 200


def followers(redis, room):
    return redis_cli(redis, "HGET", KEY + "followers", room).split()


def redis_time_ms(redis):
    seconds, microseconds = map(int, redis_cli(redis, "TIME").split())
    return seconds * 1000 + microseconds // 1000


def await_time(redis, at_ms):
    eventually(lambda: redis_time_ms(redis) > at_ms)


def kinds(events):
    return [event.get("status", event["type"]) for event in events]


def test_racing_writers_all_make_progress_in_one_order(running, redis):
    count = 5000
    writers = [running(node_on(redis)).connect().join("r", rules=OPEN) for _ in range(3)]
    for writer in writers:
        writer.send_raw(b"".join(encode("insert", col=col) for col in range(count)))
    for writer in writers:
        writer.until("move", ply=3 * count)

    first, *others = [[e for e in writer.events if e["type"] == "move"] for writer in writers]
    assert all(other == first for other in others)
    for player in (1, 2, 3):
        assert [move["col"] for move in first if move["player"] == player] == list(range(count))


def test_a_lone_writer_gets_past_a_flood(cluster):
    flood, lone = (cluster.connect().join("r", rules=OPEN) for _ in range(2))
    flood.send_raw(encode("insert", col=0) * 100_000)
    lone.until("move")
    assert lone.ok("insert", col=1)["ply"] < 100_000


def test_of_two_who_make_one_room_at_once_one_joins_it(cluster):
    pair = [cluster.connect(), cluster.connect()]
    for number in range(50):
        for client in pair:
            client.send("join", room=f"r{number}")
        joined = [client.until("joined") for client in pair]
        assert {line["player"] for line in joined} == {1, 2}
        assert joined[0]["record"] == joined[1]["record"]


@pytest.mark.parametrize("count", [2, 60])
def test_seekers_who_come_at_once_all_meet(cluster, count):
    for _ in range(5):
        seekers = [cluster.connect() for _ in range(count)]
        for seeker in seekers:
            seeker.send("join")
        assert len({seeker.until("start")["room"] for seeker in seekers}) == count // 2


def test_a_crowd_of_seekers_does_not_fight_over_each_room(cluster, redis):
    seekers = [cluster.connect() for _ in range(400)]
    with stopped(redis):
        for seeker in seekers:
            seeker.send("join")
    assert len({seeker.until("start")["room"] for seeker in seekers}) == 200
    searches = re.search(r"zrangebylex:calls=(\d+)", redis_cli(redis, "INFO", "commandstats"))
    assert int(searches[1]) < 10 * len(seekers)


def test_a_deadline_fires_once(cluster):
    players = start_match(cluster, clock={"per_move": 0.3})
    all_expect(players, "player", player=1, status="out")
    end = all_expect(players, "end", winner=2, reason="time")
    assert players[0].ok("chat", text="gg") and players[1].expect("chat", seq=end["seq"] + 1)


def test_a_node_follows_only_rooms_that_it_has_members_in(cluster, redis):
    ann, bob = (cluster.connect().join("r", rules=OPEN) for _ in range(2))
    assert sorted(followers(redis, "r")) == ["1", "2"]
    ann.ok("leave")
    eventually(lambda: followers(redis, "r") == ["2"])
    bob.ok("insert", col=0)
    bob.ok("leave")
    eventually(lambda: followers(redis, "r") == [])
    assert ann.watch("r").synced["ply"] == 1


def test_a_room_that_no_node_holds_still_meets_its_deadline(cluster, redis):
    players = start_match(cluster, grace=1)
    for player in players:
        player.reset()
    reader = cluster.connect()
    eventually(lambda: reader.replay(players[0].record)[-1]["type"] == "closed")
    assert kinds(reader.replay(players[0].record)).count("end") == 1


def test_closed_rooms_leave_only_their_records(cluster, redis):
    before = set(redis_cli(redis, "KEYS", "*").split())
    members = [cluster.connect().join() for _ in range(2)]
    members.append(cluster.connect().watch(members[0].room))
    for member in members:
        member.send("leave")
    expected = before | {f"{KEY}log:{members[0].record}"}
    eventually(lambda: set(redis_cli(redis, "KEYS", "*").split()) == expected)


def test_a_long_log_is_fetched_in_pieces(cluster):
    writer = cluster.connect().join("r", rules=OPEN)
    writer.send_raw(b"".join(encode("insert", col=col) for col in range(40_000)))
    writer.until("move", ply=40_000)
    assert len(cluster.connect().watch("r").past) == writer.seq


def test_players_resume_elsewhere_without_waiting_for_the_lease(cluster, redis):
    ann, bob = start_match(cluster)
    move = play([ann, bob], 0, 1)
    cluster.nodes[0].kill()
    ann = cluster.nodes[1].connect().join("r", token=ann.token, since=move["seq"] - 1)
    assert kinds(ann.past) == ["move"] and ann.synced["next"] == 1
    bob.expect("player", player=1, status="back")

    eventually(lambda: redis_cli(redis, "ZCARD", KEY + "leases") == "1")
    ann.ok("insert", col=0)
    bob.expect("move", ply=3)


def test_a_dead_nodes_seats_go_away_and_its_opponents_play_on(cluster, redis):
    dying, survivor = cluster.nodes
    _, bob = start_match(cluster)
    alone = dying.connect().join("bots", rules={"seats": 2, "n": 50}, spectate=True)
    alone.ok("bot", level="hard")
    alone.ok("bot", level="hard")
    alone.until("move")
    dying.kill()
    died_ms = redis_time_ms(redis)

    away = bob.expect("player", player=1, status="away")
    lease_ends_ms = died_ms + 6000
    assert away["at"] > lease_ends_ms - 3000, "taken for dead long before its lease ended"
    reader = survivor.connect()
    eventually(lambda: reader.replay(alone.record)[-1]["at"] > died_ms)


def test_an_opponent_moves_for_a_player_who_resumes_elsewhere(cluster):
    ann = cluster.nodes[0].connect().join("r")
    ann.ok("bot", level="hard")
    ann.ok("insert", col=0)
    cluster.nodes[0].kill()
    ann = cluster.nodes[1].connect().join("r", token=ann.token)
    if ann.synced["ply"] == 1:
        ann.until("move", ply=2, player=2)
    ann.ok("insert", col=0)
    ann.until("move", ply=4, player=2)


def test_a_node_that_is_stopped_gives_up_its_lease(cluster, redis):
    ann, bob = start_match(cluster)
    cluster.nodes[0].stop()
    assert redis_cli(redis, "EXISTS", KEY + "node:1") == "0"
    check(ann.read_to_end()[-1], "error", code="shutting_down")
    bob.expect("player", player=1, status="away")


def test_a_node_that_was_taken_for_dead_does_no_harm(cluster):
    sleeper, other = cluster.nodes
    ann, bob = start_match(cluster)
    with stopped(sleeper):
        ann.send("insert", col=9)
        bob.expect("player", player=1, status="away")
        ann_again = other.connect().join("r", token=ann.token)
    check(ann.read_to_end()[-1], "error", code="unavailable")
    eventually(lambda: "took this one for dead" in sleeper.stderr)

    watcher = sleeper.connect().watch("r")
    assert ann_again.ok("insert", col=0)["ply"] == 1
    watcher.expect("move", col=0)
    assert kinds(watcher.replay(ann.record))[-3:] == ["away", "back", "move"]


def test_a_reply_that_waited_through_a_lapse_raises_no_false_alarm(cluster, redis):
    sleeper = cluster.nodes[0]
    ann, bob = start_match(cluster)
    with stopped(redis):
        ann.send("insert", col=0)
        sleeper.connect().quiet()
        sleeper.process.send_signal(signal.SIGSTOP)
    with stopped(sleeper):
        bob.until("player", player=1, status="away")
    ann.read_to_end()

    def lease():
        return redis_cli(redis, "ZSCORE", KEY + "leases", 3)

    first = lease()
    eventually(lambda: lease() != first)
    sleeper.stop()
    assert "backwards" not in sleeper.stderr


def test_without_redis_nodes_refuse_and_then_recover(cluster, redis):
    ann, bob = start_match(cluster, clock={"per_move": 600})
    redis.kill()
    for node in cluster.nodes:
        eventually(lambda: not is_healthy(node))
    ann.refused("unavailable", "insert", col=0)
    bob.refused("unavailable", "rooms")
    bob.refused("unavailable", "replay", record=bob.record)
    cluster.connect().refused("unavailable", "join")
    ann.quiet()

    redis.start()
    for node in cluster.nodes:
        eventually(lambda: is_healthy(node))
    check(play([ann, bob], 0, 1), "move", ply=2)


def test_a_silent_redis_costs_no_clock_and_no_lease(cluster, redis, running):
    ann, bob = start_match(cluster, clock={"per_move": 5})
    other = running(Redis())  # To tell the time by.
    with stopped(redis):
        await_time(other, redis_time_ms(other) + 7000)
        assert not any(map(is_healthy, cluster.nodes))
    for node in cluster.nodes:
        eventually(lambda: is_healthy(node))
    play([ann, bob], 0, 1)
    assert "for dead" not in cluster.stderr


def test_a_node_that_is_cut_off_fails_alone(running, redis):
    network = running(Network(redis))
    far, near = running(node_on(network)), running(node_on(redis))
    ann, bob = start_match(Cluster(redis, [far, near]))
    network.is_down = True
    eventually(lambda: not is_healthy(far))
    bob.expect("player", player=1, status="away")
    network.is_down = False
    check(ann.read_to_end()[-1], "error", code="unavailable")
    eventually(lambda: is_healthy(far))
    far.connect().join("r", token=ann.token).ok("insert", col=0)
    bob.until("move", ply=1)


def test_an_append_whose_reply_is_lost_lands_once(running, redis):
    network = running(Network(redis))
    ann = running(node_on(network)).connect().join("r", rules=OPEN)
    bob = running(node_on(redis)).connect().watch("r")
    network.lose_reply_to(b"only once")
    ann.ok("chat", text="only once")
    assert network.sprung.is_set()
    ann.ok("insert", col=0)
    for member in (ann, bob):
        member.expect("chat")
        member.expect("move")


def test_what_was_published_while_cut_off_is_fetched(running, redis):
    network = running(Network(redis))
    ann = running(node_on(redis)).connect().join("r", rules=OPEN)
    bob = running(node_on(network)).connect().watch("r")
    network.is_down = True
    ann.ok("insert", col=0)
    redis_cli(redis, "CLIENT", "KILL", "TYPE", "pubsub")
    network.is_down = False
    bob.expect("move", col=0)


def test_flushed_scripts_are_loaded_again(cluster, redis):
    players = start_match(cluster)
    redis_cli(redis, "SCRIPT", "FLUSH")
    eventually(lambda: "NOSCRIPT" in cluster.stderr)
    play(players, 0, 1)


def test_a_batch_that_fails_part_way_is_not_tried_again(cluster, redis):
    ann = cluster.connect().join("r", rules=OPEN)
    ann.join("spoilt", rules=OPEN)
    redis_cli(redis, "DEL", f"{KEY}log:{ann.record}")
    redis_cli(redis, "SADD", f"{KEY}log:{ann.record}", "not a log")
    ann.send_raw(encode("insert", room="r", col=0) + encode("insert", room="spoilt", col=0))
    check(ann.read_to_end()[-1], "error", code="unavailable")
    eventually(lambda: "WRONGTYPE" in cluster.stderr)
    assert cluster.connect().watch("r").synced["ply"] == 1


def test_as_redis_fills_new_rooms_stop_and_games_go_on(cluster, redis):
    players = start_match(cluster)
    redis_cli(redis, "SETRANGE", "ballast", 100 << 20, "x")
    used = int(re.search(r"used_memory:(\d+)", redis_cli(redis, "INFO", "memory"))[1])
    redis_cli(redis, "CONFIG", "SET", "maxmemory", int(used / 0.92))
    maker, numbers = cluster.connect(), itertools.count()
    eventually(lambda: maker.ask("join", room=f"r{next(numbers)}").get("code") == "server_full")
    play(players, 0, 1)


def test_a_full_redis_is_named_and_loses_nothing(cluster, redis):
    ann, bob = start_match(cluster)
    redis_cli(redis, "CONFIG", "SET", "maxmemory", 1)
    eventually(lambda: not any(map(is_healthy, cluster.nodes)))
    eventually(lambda: "OOM" in cluster.stderr)
    ann.refused("unavailable", "insert", col=0)
    redis_cli(redis, "CONFIG", "SET", "maxmemory", 0)
    eventually(lambda: all(map(is_healthy, cluster.nodes)))
    play([ann, bob], 0, 1)


@pytest.mark.parametrize("damage", [("DEL",), ("SETRANGE", -1, "?")])
def test_a_log_that_has_changed_is_reported(cluster, redis, damage):
    ann, bob = start_match(cluster)
    play([ann, bob], 0, 1)
    key = f"{KEY}log:{ann.record}"
    last = int(redis_cli(redis, "STRLEN", key)) - 1
    redis_cli(redis, damage[0], key, *(last if word == -1 else word for word in damage[1:]))
    ann.send("insert", col=0)
    assert "gone backwards" in ann.expect("error", code="unavailable")["message"]
    eventually(lambda: "room r: the stored log is damaged or has gone back" in cluster.stderr)


@pytest.mark.parametrize("has_backup", [True, False])
def test_a_redis_that_has_gone_backwards_is_reported(cluster, redis, has_backup, tmp_path):
    ann, bob = start_match(cluster)
    files = redis.folder / "appendonlydir"
    with stopped(redis):
        shutil.copytree(files, tmp_path / "backup")
    move = play([ann, bob], 0, 1, 0, 1)
    redis.kill()
    shutil.rmtree(files)
    if has_backup:
        shutil.copytree(tmp_path / "backup", files)
    redis.start()

    for player, node in zip((ann, bob), cluster.nodes):
        check(player.read_to_end()[-1], "error", code="unavailable")
        eventually(lambda: "Redis has gone backwards" in node.stderr)
        eventually(lambda: is_healthy(node))
    returning = cluster.connect()
    if has_backup:
        assert returning.join("r", token=ann.token, since=move["seq"]).synced["ply"] == 0
        eventually(lambda: "room r may have gone backwards" in cluster.stderr)
    else:
        returning.refused("no_such_room", "join", room="r", token=ann.token)


def match_deserted_on(here, there):
    """Returns Bob, who is `there`. Ann has left, but `here` follows the room to tell her all."""
    ann = here.connect(receive_buffer=4096).join("r")
    bob = there.connect().join("r")
    for _ in range(50):  # More than the kernel will hold for Ann, who reads none of it.
        for _ in range(100):
            bob.send("chat", text="😀" * 500)
        bob.ask("ping")
    ann.send("leave")
    bob.until("player", player=1, status="left")
    return bob


def test_the_last_to_leave_closes_a_room_that_another_node_still_follows(cluster):
    here, there = cluster.nodes
    bob = match_deserted_on(here, there)
    old_record = bob.record
    with stopped(here):
        bob.ok("leave")
        assert bob.join("r").record != old_record
    assert redis_cli(cluster.redis, "KEYS", KEY + "deserted:*") == ""


def test_a_spectator_who_comes_to_a_deserted_node_keeps_the_room_open(cluster):
    here, there = cluster.nodes
    bob = match_deserted_on(here, there)
    spectator = here.connect().watch("r")
    bob.ok("leave")
    assert bob.join("r").record == spectator.record
