"""Faults that other game servers have shipped, each with others of its kind."""
import collections
import os
import signal
import time

import pytest

from harness import OPEN, all_expect, check, encode, eventually, play, start_match

CONTROL_C = b"\xff\xf4\xff\xfd\x06"
WONT_TIMING_MARK = b"\xff\xfc\x06"


def at_once(clients, kind, **fields):
    """Every client sends the same request. Counts the outcomes."""
    for client in clients:
        client.send(kind, id="race", **fields)
    replies = [next(line for line in iter(c.read, None) if "id" in line) for c in clients]
    return collections.Counter(reply.get("code", reply["type"]) for reply in replies)


class TestReconnectOvertakesDisconnect:
    @pytest.mark.parametrize("how", ["close", "reset"])
    def test_the_late_close_changes_nothing(self, server, how):
        old, bob = start_match(server, grace=0)
        new = server.connect().join("r", token=old.token)
        assert new.player == 1
        old.expect("error", code="replaced", room="r")
        bob.expect("player", player=1, status="back")
        getattr(old, how)()
        time.sleep(0.1)
        play([bob, new], 0, 1)

    def test_the_old_connection_can_do_nothing_to_the_seat(self, server):
        old, bob = start_match(server)
        server.connect().join("r", token=old.token)
        old.expect("error", code="replaced")
        for kind, fields in ("insert", {"col": 0}), ("resign", {}), ("leave", {}):
            old.refused("not_in_room", kind, room="r", **fields)
        bob.expect("player", status="back")
        bob.quiet()

    def test_of_many_who_present_one_token_one_keeps_the_seat(self, server):
        ann, bob = start_match(server)
        rivals = [server.connect() for _ in range(6)]
        assert at_once(rivals, "join", room="r", token=ann.token) == {"joined": 6}
        for _ in rivals:
            bob.expect("player", status="back")
        assert at_once(rivals, "chat", room="r", text="mine") == {"ok": 1, "not_in_room": 5}


class TestCheckWaitThenAct:
    def test_twenty_ask_for_the_last_seat_of_a_private_room(self, server):
        ann = server.connect().join("r", password="secret")
        crowd = [server.connect() for _ in range(20)]
        assert at_once(crowd, "join", room="r", password="secret") == {"joined": 1, "room_full": 19}
        ann.expect("player", player=2)
        ann.expect("start")
        ann.quiet()

    def test_twenty_make_the_same_room(self, server):
        crowd = [server.connect() for _ in range(20)]
        assert at_once(crowd, "join", room="r", password="secret") == {"joined": 2, "room_full": 18}

    def test_two_make_the_same_room_with_different_passwords(self, server):
        rivals = [server.connect(), server.connect()]
        for client, password in zip(rivals, ("one", "two")):
            client.send("join", room="r", password=password)
        assert {client.read().get("code") for client in rivals} == {None, "bad_password"}

    def test_one_connection_asks_twice(self, server):
        client = server.connect()
        client.send_raw(encode("join", room="r", password="secret") * 2)
        client.until("player", player=1)
        client.expect("error", code="already_joined")

    def test_a_joiner_who_goes_before_the_answer_keeps_no_seat(self, server):
        host = server.connect().watch("r", rules={"seats": 10}, password="secret")
        for _ in range(5):
            client = server.connect()
            client.send("join", room="r", password="secret")
            client.reset()
        server.connect().join("r", password="secret")

        def seats_taken():
            statuses = [event.get("status") for event in host.replay(host.record)]
            return statuses.count("joined") - statuses.count("left")

        eventually(lambda: seats_taken() == 1)

    def test_both_players_resign(self, server):
        assert at_once(start_match(server), "resign") == {"ok": 1, "game_over": 1}


class TestSecretOutlivesItsUse:
    def test_the_token_of_a_seat_that_another_has_taken(self, server):
        host = server.connect().watch("r", rules={})
        ann = server.connect().join("r")
        ann.ok("leave")
        host.until("player", status="left")
        cat = server.connect().join("r")
        assert cat.player == 1
        ann.refused("bad_token", "join", room="r", token=ann.token)
        cat.quiet()

    def test_the_token_and_password_of_an_earlier_room_of_that_name(self, server):
        ann = server.connect().join("r", password="old")
        ann.ok("leave")
        eventually(lambda: ann.replay(ann.record)[-1]["type"] == "closed")
        server.connect().join("r", password="new")
        ann.refused("bad_token", "join", room="r", token=ann.token)
        ann.refused("bad_password", "join", room="r", password="old")

    def test_no_secret_is_in_the_clear_anywhere(self, start_server, tmp_path):
        door, password, guess = "the-door-password", "the-room-password", "a-mistaken-password"
        (tmp_path / "password").write_text(door)
        server = start_server("--password-file", tmp_path / "password")
        ann, bob, again, watcher = clients = [server.connect() for _ in range(4)]
        ann.refused("unauthorized", "hello", password=guess)
        for client in clients:
            client.ok("hello", password=door)
        ann.join("r", password=password)
        bob.refused("bad_password", "join", room="r", password=guess)
        bob.send_raw(encode("join", room="r", password=password)[:-3] + b"\n")
        complaint = bob.expect("error")
        bob.join("r", password=password)
        watcher.watch("r", password=password)
        again.join("r", token=ann.token).ok("chat", text="a-plain-remark")
        watcher.until("chat")
        told = repr([complaint, watcher.joined, watcher.synced, watcher.events,
                     watcher.replay(watcher.record), watcher.ask("rooms")])
        server.kill()

        owner = getattr(server, "redis", server)
        stored = b"".join(path.read_bytes() for path in owner.folder.rglob("*") if path.is_file())
        assert b"a-plain-remark" in stored or "--no-store" in server.flags
        everything = stored + (told + server.stdout + server.stderr).encode()
        for secret in door, password, guess, ann.token, bob.token, again.token:
            assert secret.encode() not in everything
        for token in ann.token, bob.token:
            assert bytes.fromhex(token) not in everything


class TestRetryLandsTwice:
    def test_after_the_opponent_has_moved(self, server):
        ann, bob = start_match(server)
        seen = ann.seq
        ann.send("insert", col=0, after=seen)
        all_expect([ann, bob], "move")
        play([ann, bob], 1)
        ann.refused("stale", "insert", col=0, after=seen)
        check(play([ann, bob], 0), "move", ply=3, row=1)

    def test_after_an_undo_has_brought_the_position_back(self, server):
        ann, bob = start_match(server)
        seen = ann.seq
        ann.ok("insert", col=0, after=seen)
        ann.ok("offer", what="undo")
        bob.until("offer")
        bob.ok("offer", what="undo")
        ann.until("undo", ply=0, next=1)
        ann.refused("stale", "insert", col=0, after=seen)
        check(ann.ask("insert", col=0, after=ann.seq), "ok", ply=1, row=0)

    def test_in_the_next_game_and_from_a_new_connection(self, server):
        ann, bob = start_match(server, n=1)
        play([ann, bob], 0)
        for player in ann, bob:
            player.ok("offer", what="rematch")
        again = server.connect().join("r", token=bob.token)
        check(again.synced, "synced", ply=0, next=2)
        again.refused("stale", "insert", col=0, after=5)


class TestTimerOfAnOldTurn:
    def test_after_an_undo_the_right_flag_falls(self, server):
        players = start_match(server, clock={"per_move": 1})
        play(players, 0)
        time.sleep(0.1)
        for player in players:
            player.send("offer", what="undo")
            all_expect(players, "offer")
        undo = all_expect(players, "undo", next=1)
        out = all_expect(players, "player", player=1, status="out")
        assert 0 <= out["at"] - undo["at"] - undo["clocks"][0] < 2000
        all_expect(players, "end", winner=2, reason="time")

    def test_a_game_that_is_over_has_no_flag_to_fall(self, server):
        ann, bob = start_match(server, n=1, clock={"per_move": 0.5})
        play([ann, bob], 0)
        ann.expect("end", reason="win")
        time.sleep(0.6)
        ann.quiet()


class TestMoveRacesTheClock:
    def test_a_move_read_after_the_deadline(self, server):
        """A paused server wakes to find both the move waiting and the timer due."""
        players = ann, *_ = start_match(server, seats=3, clock={"initial": 0.5, "increment": 0})
        for node in server.nodes:
            os.kill(node.pid, signal.SIGSTOP)
        time.sleep(0.8)
        ann.send("insert", col=0, id=1)
        for node in server.nodes:
            os.kill(node.pid, signal.SIGCONT)
        all_expect(players, "player", player=1, status="out", next=2, clocks=[0, 500, 500])
        ann.expect("error", id=1)

    def test_moves_at_the_very_deadline_have_one_outcome(self, server):
        for delay_ms in range(16, 24):
            ann, bob = start_match(server, f"r{delay_ms}", clock={"per_move": 0.02})
            start = ann.events[-1]
            time.sleep(max(0, (start["at"] + delay_ms) / 1000 - time.time()))
            landed = ann.ask("insert", col=0)["type"] == "ok"
            for player in ann, bob:
                player.until("end", winner=1 if landed else 2, reason="time")
            assert ann.events[3:] == bob.events[3:]
            assert not landed or ann.events[4]["at"] - start["at"] <= 20


class TestSlowReader:
    def test_a_spectator_who_stops_reading_costs_little_and_misses_nothing(self, server):
        ann = server.connect().join("r", rules=OPEN)
        sleepers = [server.connect(receive_buffer=4096).watch("r") for _ in range(30)]
        before = server.memory_mb()
        for _ in range(10):
            ann.send_raw(encode("insert", col=0) * 9_999 + encode("insert", col=0, id=1))
            while not ann.input.readline().startswith(b'{"type":"ok"'):
                pass
        assert server.memory_mb() - before < 150  # Their unread lines come to 350 MB.
        for ply in range(1, 100_001):
            line = sleepers[0].read()
            if line["type"] == "error":
                check(line, "error", code="too_slow")
                break
            assert line["ply"] == ply

    def test_a_client_that_asks_and_never_reads_is_made_to_wait(self, server):
        ann, bob = start_match(server)
        greedy = server.connect(receive_buffer=4096)
        greedy.socket.settimeout(0.5)
        with pytest.raises(OSError):
            for _ in range(1000):
                greedy.send_raw(encode("ping", id="x" * 64) * 10_000)
        play([ann, bob], 0, 1)

    def test_a_slow_reader_gets_the_end_of_a_game_that_others_have_moved_on_from(self, server):
        ann, bob = start_match(server, opening=list(range(1000)), max_moves=1001)
        sleeper = server.connect(receive_buffer=4096).watch("r")
        for _ in range(3):
            play([ann, bob], 0)
            for player in ann, bob:
                player.send("offer", what="rematch")
            for player in ann, bob:
                player.until("move", ply=1000)
        sleeper.until("start", game=4)


class TestTerminalBytes:
    @pytest.mark.parametrize("split", range(len(CONTROL_C)))
    def test_control_c_is_answered_and_the_move_is_played(self, server, split):
        ann, bob = start_match(server)
        ann.send_raw(CONTROL_C[:split])
        time.sleep(0.02)
        ann.send_raw(CONTROL_C[split:])
        assert ann.input.read(3) == WONT_TIMING_MARK
        play([ann, bob], 3)

    @pytest.mark.parametrize("key", [b"\xed", b"\xf3"], ids=["Ctrl-Z", "Ctrl-backslash"])
    def test_the_other_interrupt_keys(self, server, key):
        client = server.connect()
        client.send_raw(CONTROL_C.replace(b"\xf4", key))
        assert client.input.read(3) == WONT_TIMING_MARK
        client.quiet()


class TestSomeoneOutStillActs:
    @pytest.mark.parametrize("who", ["resigned", "spectator", "resigned and back"])
    def test_an_error_and_no_event(self, server, who):
        players = ann, bob, outsider = start_match(server, seats=3)
        play(players, 0, 1, 2)
        outsider.send("resign")
        all_expect(players, "player", player=3, status="out")
        if who == "spectator":
            outsider = server.connect().watch("r")
        elif who == "resigned and back":
            outsider = server.connect().join("r", token=outsider.token)
            all_expect([ann, bob], "player", player=3)

        outsider.refused("not_a_player", "resign")
        outsider.refused("not_a_player", "insert", col=0)
        for what in "draw", "undo":
            outsider.refused("not_a_player", "offer", what=what)
        for player in ann, bob:
            player.send("offer", what="draw")
            all_expect([ann, bob, outsider], "offer", player=player.player)
        all_expect([ann, bob, outsider], "end", winner=None, reason="agreed")


class TestWriteToClosedPeer:
    @pytest.mark.parametrize("how", ["close", "reset"])
    def test_the_server_lives_and_frees_what_the_connection_held(self, server, how):
        def descriptors():
            return sum(len(os.listdir(f"/proc/{node.pid}/fd")) for node in server.nodes)

        witness = server.connect().watch("r", rules={**OPEN, "grace": 0})
        before = descriptors()
        for _ in range(10):
            client = server.connect().join("r")
            client.send_raw((encode("insert", col=0, id=1) + encode("ping")) * 100)
            getattr(client, how)()
        for _ in range(10):
            witness.until("player", status="left")
        eventually(lambda: descriptors() <= before)

    def test_peers_that_go_before_the_welcome_or_in_mid_line(self, server):
        for data in b"", b'{"type":"jo', b"\xff\xfa", b"x" * 20_000:
            client = server.connect(greeted=False)
            client.send_raw(data)
            client.reset()
        server.connect().quiet()
