"""Other ways to get the same answers. The simulations each return their number of hits."""

import random
from collections import Counter

import numpy as np

from pipeline.dice import vector
from pipeline.support import jit

BATCH = 2**15


def python_yahtzee(sides: int, dice: int, rolls: int, trials: int) -> int:
    """The textbook loop."""
    hits = 0
    for _ in range(trials):
        kept: list[int] = []
        for _ in range(rolls):
            faces = kept + [random.randint(1, sides) for _ in range(dice - len(kept))]
            face, count = Counter(faces).most_common(1)[0]
            kept = [face] * count
            if count == dice:
                hits += 1
                break
    return hits


def python_bust(first_hold: int, second_hold: int, trials: int) -> int:
    """The textbook loop."""

    def turn(score: int, hold: int) -> int:
        while 2 not in (faces := [random.randint(1, 6) for _ in range(3)]):
            score += sum(faces)
            if score >= hold:
                return score
        return 0

    hits = 0
    for _ in range(trials):
        first = second = 0
        while max(first, second) <= 18:
            first, second = turn(first, first_hold), turn(second, second_hold)
        hits += first > second
    return hits


def python_craps(trials: int) -> int:
    """The textbook loop."""

    def roll() -> int:
        return random.randint(1, 6) + random.randint(1, 6)

    hits = 0
    for _ in range(trials):
        point = total = roll()
        if point in (7, 11):
            hits += 1
        elif point not in (2, 3, 12):
            while (total := roll()) not in (point, 7):
                pass
            hits += total == point
    return hits


def numpy_yahtzee(sides: int, dice: int, rolls: int, trials: int) -> int:
    """Batches that fit the cache, in bytes, with finished trials dropped when that pays."""
    rng, hits = np.random.Generator(np.random.SFC64(1)), 0
    for start in range(0, trials, BATCH):
        size = min(BATCH, trials - start)
        table, kept = np.ones((dice, size), np.uint8), np.zeros(size, np.uint8)
        for _ in range(rolls):
            fresh = rng.integers(1, sides + 1, table.shape, np.uint16).astype(np.uint8)
            table = fresh + (table - fresh) * (table == kept)
            held = np.zeros_like(kept)
            for die, face in enumerate(
                table if dice <= 2 * sides else np.arange(1, sides + 1, dtype=np.uint8)
            ):
                among = table[die:] if dice <= 2 * sides else table
                count = (among == face).view(np.uint8).sum(axis=0, dtype=np.uint8)
                kept += (face - kept) * (count > held)
                np.maximum(held, count, out=held)
            going = held < dice
            if 4 * np.count_nonzero(going) <= 3 * len(going):
                table, kept = table.compress(going, axis=1), kept[going]
            if not going.any():
                break
        hits += size - np.count_nonzero(going)
    return hits


def numpy_bust(first_hold: int, second_hold: int, trials: int) -> int:
    """Every game of a batch takes its turn together, and only those still rolling roll."""
    rng, hits = np.random.Generator(np.random.SFC64(1)), 0

    def turn(scores: np.ndarray, hold: int) -> None:
        rolling = np.arange(len(scores))
        while len(rolling):
            x, y, z = rng.integers(1, 7, (3, len(rolling)), np.uint16)
            safe = (x != 2) & (y != 2) & (z != 2)
            scores[rolling] = new = (scores[rolling] + x + y + z) * safe
            rolling = rolling.compress(safe & (new < hold))

    for start in range(0, trials, 4 * BATCH):
        first, second = np.zeros((2, min(4 * BATCH, trials - start)), np.uint16)
        while len(first):
            turn(first, first_hold)
            turn(second, second_hold)
            going = np.maximum(first, second) <= 18
            hits += np.count_nonzero((first > second) & ~going)
            first, second = first.compress(going), second.compress(going)
    return hits


def generator_alone(sides: int, dice: int, rolls: int) -> None:
    """The ceiling: the product's generator making the faces of so many rolls, and no game."""
    (trial, pair), faces = vector.rows(2, np.uint32), vector.rows(1, np.uint8)[0]
    trial[:] = range(vector.LANES)
    words, source = vector.word_rows(dice, sides), vector.source((1, 2), sides)
    parts, times = vector.part_rows(source), rolls // (2 * vector.LANES)
    _make_faces(faces, parts, words, trial, pair, source, dice, times)


@jit._compile  # as the kernels are, but with no cache, which would miss an edit here
def _make_faces(faces, parts, words, trial, pair, source, dice, times):
    for time in range(times):
        vector.fill(pair, time << 12, vector.LANES)
        vector.draw_all(words, trial, pair, source, vector.LANES)
        for half in range(2):
            for die in range(dice):
                vector.deal(faces, words[half], die, parts, source, vector.LANES)
