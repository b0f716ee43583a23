"""`replay` of live and closed rooms."""
import pytest

from harness import ABSENT, OPEN, encode, eventually, play, start_match


def bare(events):
    """Without the fields that depend on when an event is read."""
    return [{k: v for k, v in e.items() if k not in ("past", "next", "clocks")} for e in events]


def play_two_games(server):
    """Returns the players of a private room whose log has every type of event but `closed`."""
    players = ann, bob = start_match(
        server, password="secret", n=2, clock={"initial": 60, "increment": 1}, opening=[-10**15])
    play(players, 0, 5)
    bob.ok("chat", text='«"ça va?"»')
    for what in "undo", "draw", "rematch":
        for player in players:
            player.ok("offer", what=what)
        for player in players:
            player.until({"undo": "undo", "draw": "end", "rematch": "move"}[what])
    play(players, 0, -10**15)
    for player in players:
        player.expect("end", winner=2)
    return players


def test_whoever_has_the_record_reads_every_game_of_a_live_room(server):
    ann, _ = play_two_games(server)
    reader = server.connect()
    assert bare(reader.replay(ann.record)) == bare(ann.events)
    ann.ok("chat", text="a reader is no member")
    reader.quiet()


def test_a_closed_room_reads_the_same_after_its_name_is_taken_again(server):
    ann, bob = play_two_games(server)
    bob.ok("leave")
    ann.ok("leave")
    reader = server.connect()
    eventually(lambda: reader.replay(ann.record)[-1]["type"] == "closed")
    server.connect().join("r")
    *events, closed = reader.replay(ann.record)
    assert bare(events) == bare(ann.events[:len(events)])
    assert (closed["room"], closed["seq"]) == ("r", len(events) + 1)
    assert [event["status"] for event in events[-2:]] == ["left", "left"]


def test_the_lines_of_a_replay(server):
    ann = server.connect().join("r")
    ann.send("replay", record=ann.record, id=1)
    ann.send("replay", record=ann.record)
    ann.send("ping")
    for reply in "ok", "pong":
        for kind in "created", "player":
            assert ann.expect("replayed", id=ABSENT, next=ABSENT)["event"]["type"] == kind
        ann.expect(reply)


@pytest.mark.stores("sqlite", "memory")
def test_a_replay_has_what_the_request_before_it_did_and_not_the_one_after(server):
    ann = server.connect().join("r", rules=OPEN)
    ann.send_raw(
        encode("insert", col=1) + encode("replay", record=ann.record) + encode("insert", col=2))
    ann.stop_sending()
    events = [line["event"] for line in ann.read_to_end() if line["type"] == "replayed"]
    assert [event.get("col") for event in events] == [None, None, 1]


def test_unknown_records(server):
    ann = server.connect().join("r")
    for record in "r", ann.token, ann.record[::-1], ann.record[:-1], ann.record + "0", "' OR 1--":
        ann.refused("no_such_record", "replay", record=record)
    ann.quiet()


def test_a_long_record_comes_whole_to_a_slow_reader_while_play_goes_on(server):
    ann = server.connect().join("r", rules=OPEN)
    ann.send_raw(encode("insert", col=0) * 49_999)
    ann.ok("insert", col=0)
    reader = server.connect(receive_buffer=4096)
    reader.send("replay", record=ann.record, id=1)
    reader.expect("replayed")
    ann.ok("insert", col=0)
    for seq in range(2, 50_003):
        assert reader.expect("replayed")["event"]["seq"] == seq
    reader.expect("ok", id=1)


def test_a_reader_who_goes_in_mid_replay_does_no_harm(server):
    ann = server.connect().join("r", rules=OPEN)
    ann.send_raw(encode("insert", col=0) * 5000)
    ann.ok("insert", col=0)
    for _ in range(5):
        reader = server.connect(receive_buffer=4096)
        reader.send("replay", record=ann.record)
        reader.reset()
    assert len(server.connect().replay(ann.record)) == 5003
