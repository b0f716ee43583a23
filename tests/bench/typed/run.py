#!/usr/bin/env python3
"""What typed play costs the server, on a small board and on one with a million pieces."""
import argparse
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from rig.processes import Failure, Service, run_suite, serve
from rig.tables import number, print_head, print_row
from rig.targets import connectn_program

ROUNDS = 2000
COLUMNS = 1000
PROMPT = b"Move whenever"


class Typist:
    def __init__(self, service: Service) -> None:
        self.socket = socket.create_connection(("127.0.0.1", service.port), timeout=60)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")

    def read_until(self, words: bytes) -> int:
        """Returns how many boards came."""
        boards = 0
        for line in self.input:
            if line.startswith(b"Sorry"):
                raise Failure(line.decode())
            boards += line == b"\n"
            if words in line:
                return boards
        raise Failure("the server closed a connection")

    def ask(self, line: bytes, words: bytes = PROMPT) -> None:
        self.socket.sendall(line + b"\n")
        self.read_until(words)

    def flood(self, pieces: int) -> int:
        moves = b"".join(b"%d %d\n" % (i % COLUMNS, 1 + i % 7) for i in range(pieces))
        with ThreadPoolExecutor(1) as sender:
            sender.submit(self.socket.sendall, moves + b"who\n")
            boards = self.read_until(b"This is room")
        self.ask(b"board\nsay done", b"done")
        return boards


def cpu_us(service: Service, rounds: int, action: Callable[[], None]) -> float:
    began = service.cpu_s()
    for _ in range(rounds):
        action()
    return (service.cpu_s() - began) * 1e6 / rounds


def measure(pieces: int) -> None:
    with serve(connectn_program()) as service:
        player, watcher = Typist(service), Typist(service)
        player.ask(b"join r open")
        boards: list[int] = []
        flood_us = cpu_us(service, 1, lambda: boards.append(player.flood(pieces)))
        watch_us = cpu_us(service, 20, lambda: watcher.ask(b"watch r\nleave", b"You left"))
        draw_us = cpu_us(service, ROUNDS, lambda: player.ask(b"board"))
        move_us = cpu_us(service, ROUNDS, lambda: player.ask(b"5"))
    print_row([f"{pieces:,}", number(draw_us), number(move_us), number(watch_us),
               number(flood_us / 1000), str(boards[0])])


def main() -> bool:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print_head("Typed play: the server's CPU time",
               ["Pieces", "`board`, µs", "A move and its board, µs", "A late `watch`, µs",
                "Piping them all in, ms", "Boards drawn meanwhile"], text_columns=0)
    for pieces in 20, 20_000, 1_000_000:
        measure(pieces)
    return True


if __name__ == "__main__":
    run_suite(main)
