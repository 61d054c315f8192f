"""The addressed stream: every face is a pure function of (seed, label, trial, roll, die).

This is the definition, in plain Python; docs/stream.md says the same in words. It is frozen: any
change here would change the counts that a seed gives.
"""

import functools
import hashlib
import itertools
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.dice.die import Die
from pipeline.errors import InputError

STREAM_VERSION = 1

WORD = 2**32
TRIALS_PER_KEY = 2**32

# The counter's second word: 20 bits for the pair of rolls, 8 for the group of dice, 4 for retries.
PAIR_SHIFT, GROUP_SHIFT = 12, 4

# The draw behind a random choice is a die of its own, in a group that no other die reaches.
LUCK_SIDES, LUCK_GROUP = 1_000_000, 255

# What the counter has room for. With more sides, the retries could run out.
MAX_GROUPS, ROLLS_PER_TRIAL, MAX_SIDES = 256, 2**21, 10**9

Key = tuple[int, int]


def threefry(counter: tuple[int, int], key: Key) -> tuple[int, int]:
    """Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011)."""
    keys = (*key, key[0] ^ key[1] ^ 0x1BD11BDA)
    a, b = (counter[0] + key[0]) % WORD, (counter[1] + key[1]) % WORD
    for block in range(1, 6):
        for bits in (13, 15, 26, 6) if block % 2 else (17, 29, 16, 24):
            a = (a + b) % WORD
            b = (b << bits | b >> (32 - bits)) % WORD ^ a
        a, b = (a + keys[block % 3]) % WORD, (b + keys[(block + 1) % 3] + block) % WORD
    return a, b


def key_for(seed: int, label: str, trial: int) -> Key:
    """The key of the 2^32 trials among which this one lies."""
    text = f"{STREAM_VERSION}|{seed}|{label}|{trial // TRIALS_PER_KEY}"
    return struct.unpack_from(">II", hashlib.sha256(text.encode()).digest())


@functools.cache
def faces_per_word(sides: int) -> int:
    """How many dice share a word: as many as keep its rejections below one in 4,096."""
    return max(count for count in range(1, 21) if count == 1 or sides**count <= 2**20)


def check_dice(count: int, sides: int) -> None:
    """Refuse dice for which the stream has no addresses."""
    if not 1 <= sides <= MAX_SIDES:
        raise InputError(f"a die cannot have {sides:,} sides; use 1 to {MAX_SIDES:,}")
    if not 0 <= count <= (most := MAX_GROUPS * faces_per_word(sides)):
        raise InputError(
            f"one roll cannot have {count:,} dice of {sides:,} sides; use at most {most:,}, "
            "and roll the others separately"
        )


def unpack(word: int, sides: int, count: int, size: int = WORD) -> list[int] | None:
    """Turn a word below `size` into `count` faces, or None if using it would bias them.

    The method is Brackett-Rozinsky and Lemire's, "Batched Ranged Random Integer Generation".
    """
    faces = []
    for _ in range(count):
        face, word = divmod(word * sides, size)
        faces.append(face + 1)
    return faces if word >= size % sides**count else None


@functools.lru_cache(maxsize=256)
def group_faces(key: Key, trial: int, roll: int, group: int, sides: int) -> list[int]:
    """The faces of the dice that share one word."""
    pair, half = divmod(roll, 2)
    address = pair << PAIR_SHIFT | group << GROUP_SHIFT
    for retry in itertools.count():
        word = threefry((trial % WORD, (address + retry) % WORD), key)[half]
        if faces := unpack(word, sides, faces_per_word(sides)):
            break
    assert faces
    return faces


@dataclass(frozen=True)
class TrialDice:
    """Hands out the dice of one trial."""

    seed: int
    label: str
    trial: int

    def dice(self, count: int, sides: int, first_roll: int = 0) -> list[Die]:
        """The dice on the table. Each must be rolled or held at every roll from `first_roll` on."""
        check_dice(count, sides)
        places = (divmod(die, faces_per_word(sides)) for die in range(count))
        return [Die(sides, self._faces(sides, *place, first_roll)) for place in places]

    def luck(self) -> Die:
        """The die behind random choices. It too must be rolled or held at every roll."""
        return Die(LUCK_SIDES, self._faces(LUCK_SIDES, LUCK_GROUP, 0, 0))

    @functools.cached_property
    def _key(self) -> Key:
        return key_for(self.seed, self.label, self.trial)

    def _faces(self, sides: int, group: int, place: int, first_roll: int) -> Iterator[int]:
        for roll in itertools.count(first_roll):
            yield group_faces(self._key, self.trial, roll, group, sides)[place]
