"""The dice of one `play.roll`, and every way in which they can fall."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

MAX_DICE, MAX_PLAIN_SIDES = 1000, 1_000_000
MAX_THROWS, MAX_FACES_LISTED = 1_000_000, 20_000_000  # of one roll


@dataclass(frozen=True)
class Dice:
    """So many dice that are alike. Their distinct faces are numbered from 0.

    A die has as many sides as its weights add up to, and the first sides show the first face.
    """

    count: int
    weights: tuple[int, ...]

    @functools.cached_property
    def bounds(self) -> list[int]:
        """The highest side, counting from 1, that shows each face."""
        return list(itertools.accumulate(self.weights))

    @property
    def sides(self) -> int:
        """How many equally likely sides a die has."""
        return self.bounds[-1]

    @property
    def throws(self) -> int:
        """In how many ways the dice can fall, if their order does not matter.

        >>> Dice(5, (1,) * 6).throws
        252
        """
        return math.comb(self.count + len(self.weights) - 1, self.count)

    def each_throw(self, faces: Sequence[object]) -> list[tuple[object, ...]]:
        """Every throw of dice with these faces. A throw's place in this list is its rank."""
        return list(itertools.combinations_with_replacement(faces, self.count))

    @functools.cached_property
    def ways(self) -> list[int]:
        """For each throw, how many of the sides ** count ordered ones give it.

        >>> Dice(2, (1, 3)).ways
        [1, 6, 9]
        """
        if self.count == 1:
            return list(self.weights)
        factorials = [math.factorial(n) for n in range(self.count + 1)]
        found = []
        for throw in itertools.combinations_with_replacement(range(len(self.weights)), self.count):
            ways = factorials[-1]
            for face, times in Counter(throw).items():
                ways = ways // factorials[times] * self.weights[face] ** times
            found.append(ways)
        return found
