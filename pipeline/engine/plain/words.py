"""The stream's words for consecutive trials, drawn a block at a time with NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.dice.stream import GROUP_SHIFT, PAIR_SHIFT, ROLLS_PER_TRIAL, WORD, Key

BLOCK = 2**16  # words, which stay in the cache while they are made
MOST_MISSES = 4  # in a block. Each costs as much as a tenth of it
_SHIFTS = [np.array(bits, np.uint32) for bits in range(32)]  # NumPy is slower to read an int


class Words:
    """The first word of each roll, for one group of dice.

    Every trial of a block gets the same number of rolls, and one that needs more is drawn alone.
    That number grows if many do, and shrinks after a block in which none did.
    """

    def __init__(self, key: Key, group: int, stop: int, width: int = 16) -> None:
        """`stop` is one past the last trial that will be asked for."""
        self._key, self._group, self._stop = key, group, stop
        self._first = self._end = self.start = 0  # the last is the latest trial's place in `block`
        self.width, self._misses, self.block = width, 1, memoryview(b"")
        self.tables: dict[Any, Any] = {}  # of what a reader has worked out for the whole block
        self._alone = -1, self.block  # the latest trial that was drawn alone, and its words

    def of(self, trial: int, rolls: int = 0) -> memoryview:
        """A trial's words, by roll, for more than so many rolls."""
        if not self._first <= trial < self._end:
            self._begin_block(trial)
        if rolls >= (width := self.width):
            return self._longer(trial, rolls)
        self.start = start = (trial - self._first) * width
        return self.block[start : start + width]

    def _begin_block(self, first: int) -> None:
        if self._misses > MOST_MISSES:
            is_far_off = self._end - self._first <= 4 * MOST_MISSES
            self.width = min(self.width * (8 if is_far_off else 5) // 8 * 2 + 2, BLOCK)
        elif not self._misses:
            self.width = max(self.width * 7 // 16 * 2, 4)
        self._first, self._end = first, min(first + BLOCK // self.width, self._stop)
        self.block, self._misses = self._drawn(first, self._end, self.width), 0
        self.tables.clear()

    def _longer(self, trial: int, rolls: int) -> memoryview:
        if self._alone[0] != trial or rolls >= len(self._alone[1]):
            width = min(max(4 * rolls, 1024), ROLLS_PER_TRIAL)
            self._alone = trial, self._drawn(trial, trial + 1, width)
            self._misses += 1
            if self._misses > MOST_MISSES:
                self._end = trial + 1
        return self._alone[1]

    def _drawn(self, first: int, end: int, width: int) -> memoryview:
        trials = np.arange(first, end, dtype=np.uint32)
        pairs = np.arange(width // 2, dtype=np.uint32) << np.uint32(PAIR_SHIFT)
        addresses = np.tile(pairs | np.uint32(self._group << GROUP_SHIFT), len(trials))
        return _threefry(trials.repeat(len(pairs)), addresses, self._key).ravel().data


def _threefry(a: NDArray[np.uint32], b: NDArray[np.uint32], key: Key) -> NDArray[np.uint32]:
    """`stream.threefry` on arrays, which it overwrites."""
    keys, high = (*key, key[0] ^ key[1] ^ 0x1BD11BDA), np.empty_like(b)
    a += key[0]
    b += key[1]
    for block in range(1, 6):
        for bits in (13, 15, 26, 6) if block % 2 else (17, 29, 16, 24):
            a += b
            np.left_shift(b, _SHIFTS[bits], high)
            b >>= _SHIFTS[32 - bits]
            b |= high
            b ^= a
        a += keys[block % 3]
        b += (keys[(block + 1) % 3] + block) % WORD
    return np.column_stack([a, b])
