"""Trials of the engine's strength, for the benchmark and the tests."""
import random
from collections.abc import Iterator
from pathlib import Path

from library import HARD, WIN, Game, Shape

CLASSIC = Shape(4, 6, 7, True)
BOARDS = {
    "endless, n=4": Shape(4, 0, 0, True),
    "endless, n=5": Shape(5, 0, 0, True),
    "15x15, n=5": Shape(5, 15, 15, True),
    "7x6, n=4": CLASSIC,
}
PLIES_MAX = 400  # A game this long is a draw.


def published_results(counts: Path) -> Iterator[tuple[Shape, int | None]]:
    """Each board in counts.txt, and the seat that wins it with perfect play, or None."""
    for line in counts.read_text().splitlines():
        if line.startswith("value "):
            rows, cols, n, result = map(int, line.split()[1:])
            yield Shape(n, rows, cols, True), result - 1 if result else None


def keeps_result(game: Game, winner: int | None, seed: int) -> bool:
    """Whether `hard` gets at least the result that it is due from the empty board.

    It sits where it should win, or on either side of a draw. Its rival is `hard` too, after a first
    move in a column that the seed picks.
    """
    seat = seed % 2 if winner is None else winner
    game.restart()
    if seat == 0:
        game.play_out([HARD, HARD], seed, plies_max=1)
    game.play(seed // 2 % game.shape.cols)
    return game.play_out([HARD, HARD], seed, PLIES_MAX) in (seat, winner)


def match(game: Game, level: int, games: int, budget_ms: int) -> tuple[int, int]:
    """Counts a level's wins and draws against the one below. It plays both sides of an opening."""
    won = drawn = 0
    for index in range(games):
        opening, seat = divmod(index, 2)
        chance = random.Random(opening)
        game.restart()
        for _ in range(chance.randint(2, 4)):
            game.play(game.shape.cols // 2 + chance.randint(-3, 3))
        seating = [level if each == seat else level - 1 for each in range(2)]
        winner = game.play_out(seating, opening, PLIES_MAX, budget_ms)
        won += winner == seat
        drawn += winner is None
    return won, drawn


def beginner_wins(game: Game, level: int, seed: int) -> bool:
    """Plays a beginner, who wins or blocks when it can, and else drops a piece near its last."""
    chance = random.Random(seed)
    seat, last = seed % 2, game.shape.cols // 2
    left = right = last
    game.restart()
    while game.plies < PLIES_MAX and (col := game.choose(level, seed)) is not None:
        mover = game.seat
        if mover == seat:
            legal = [each for each in range(left - 1, right + 2) if game.peek(each, seat) >= 0]
            urgent = [each for who in (seat, 1 - seat) for each in legal
                      if game.peek(each, who) == WIN]
            near = [each for each in legal if abs(each - last) <= 1]
            last = col = urgent[0] if urgent else chance.choice(near or legal)
        if game.play(col):
            return mover == seat
        left, right = min(left, col), max(right, col)
    return False


def grade(game: Game, solved: Path, name: str) -> tuple[int, int, int]:
    """Counts the positions in one set of solved.txt, and `hard`'s good and perfect moves."""
    def sign(score: int) -> int:
        return (score > 0) - (score < 0)

    positions = good = perfect = 0
    for line in solved.read_text().splitlines():
        line_set, moves, *fields = line.split()
        if line_set != name:
            continue
        scores = {col: int(field) for col, field in enumerate(fields) if field != "x"}
        game.restart()
        for move in moves:
            game.play(int(move))
        col = game.choose(HARD, seed=positions)
        assert col is not None
        positions += 1
        good += sign(scores[col]) == sign(max(scores.values()))
        perfect += scores[col] == max(scores.values())
    return positions, good, perfect
