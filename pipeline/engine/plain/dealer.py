"""The `play` that a step gets in a simulation. Usual calls are quick, and others fully checked."""

import bisect
import functools
from typing import Any

import numpy as np

from pipeline.dice.stream import ROLLS_PER_TRIAL, WORD, Key, faces_per_word, group_faces, unpack
from pipeline.engine.plain.words import Words
from pipeline.rules import draws, validation
from pipeline.rules.cards import deck
from pipeline.rules.checked_play import CheckedPlay
from pipeline.rules.diagnostics import Misuse
from pipeline.rules.identity import PLAIN
from pipeline.rules.seats import Seated, ask
from pipeline.rules.throws import MAX_PLAIN_SIDES
from pipeline.rules.validation import MAX_COUNTED, Roll

MAX_TABLE = 50_000  # ordered throws of a roll whose results are remembered
MAX_KINDS, MAX_REMEMBERED = 5000, 300_000  # in all: kinds of roll, and throws
TABLES = 24  # kinds of die that are worked out for a whole block of words
MANY_SIDES = 1000  # a kind of roll takes memory for each side, so a larger die is not made one
_LOW_BITS = WORD - 1


class Throws(dict[int, tuple[Any, ...]]):
    """What one kind of roll shows, by its sides read as the digits of a number."""

    def __init__(self, roll: Roll, made: list[int]) -> None:
        self.roll, self._made = roll, made

    def __missing__(self, number: int) -> tuple[Any, ...]:
        sides, rest = [], number
        for _ in range(self.roll.dice.count):
            rest, side = divmod(rest, self.roll.dice.sides)
            sides.append(side + 1)
        self._made[0] += 1
        throw = self[number] = self.showing(sides)
        return throw

    def showing(self, sides: list[int]) -> tuple[Any, ...]:
        """The faces on these sides, in order."""
        sides.sort()
        dice, faces = self.roll
        if type(faces) is range:
            return tuple(sides)
        return tuple([faces[bisect.bisect_left(dice.bounds, side)] for side in sides])


# How many ordered throws there are, or 0 if they are too many for a table; `span` and `floor` as
# in a `Source`; and the table.
_Kind = tuple[int, int, int, Throws]


class Dealer(CheckedPlay):
    """Gives a step its dice from the stream, and its choices from the seats' strategies."""

    def __init__(self, game: Seated) -> None:
        super().__init__(game)
        self._kinds: dict[tuple[Any, ...], _Kind] = {}
        self._made = [0]
        self.rolled = 0  # of this trial
        self.choice_at = 0  # the number of rolls at which the step may choose
        self.counts: dict[str, int] = {}

    def open(self, key: Key, stop: int) -> None:
        """Get ready for some trials before `stop`."""
        self._key, self._stop, self._first_words = key, stop, Words(key, 0, stop)
        self._groups = [self._first_words]

    def begin(self, trial: int) -> None:
        """Get ready for a trial."""
        self._trial, self._words = trial, self._first_words.of(trial)
        self.rolled, self.counts, self.misuse = 0, {}, None
        self.used = None

    def roll(self, count: Any = 1, sides: Any = 6, *, faces: Any = None) -> tuple[Any, ...]:
        try:
            kind = self._kinds[count, sides] if faces is None else None
        except (KeyError, TypeError):
            kind = None
        throws, span, floor, table = kind or self._kind(count, sides, faces)
        at = self.rolled
        self.rolled = at + 1
        try:
            word = self._words[at]
        except IndexError:
            if at >= ROLLS_PER_TRIAL:
                self._refuse(Misuse(validation.TOO_MANY_ROLLS))
            self._words = self._first_words.of(self._trial, at)
            word = self._words[at]
        if throws and word * span & _LOW_BITS >= floor:
            return table[word * throws >> 32]
        return table.showing(self._sides(at, table.roll.dice.count, table.roll.dice.sides))

    def draw(self, cards: Any, count: Any = 1) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
        return self._checked(deck, cards, count).draw(self.roll)

    def fraction(self) -> float:
        high, low = self.sides(2, draws.FLOAT_SIDES)
        return float(draws.float_of(high - 1, low - 1))

    def sides(self, count: int, sides: int) -> list[int]:
        """One roll, as the side that each die shows."""
        at = self.rolled
        Dealer.roll(self, 0, 1)  # which counts the roll, and has its words drawn
        return self._sides(at, count, sides)

    def seed(self) -> None:
        if self.rolled or not self._is_whole:
            super().seed()

    def choose(self, options: Any, player: Any = 1, seeing: Any = ...) -> Any:
        try:
            if self.rolled != self.choice_at and not self._is_whole:
                raise Misuse(validation.CHOICE_OUT_OF_TURN)
            self.choice_at = -1
            if type(options) not in (list, tuple) or not options or player not in self._deciders:
                options = validation.options(options, player, self._seats)
            if callable(decider := self._deciders[player]):
                if seeing is ... and not self._strategies_draw:
                    return options[decider(self.position, options)]
                return options[ask(self, decider, self.position, seeing, options)]
        except (Misuse, Exception) as error:  # a strategy's own are not for the step to catch
            self._refuse(error)
        return options[self.roll(1, len(options))[0] - 1]

    def count(self, name: Any, by: Any = 1) -> None:
        if type(by) is not int or type(name) is not str or not -MAX_COUNTED <= by <= MAX_COUNTED:
            by = self._checked(validation.counted, name, by)
        self.counts[name] = self.counts.get(name, 0) + by

    def _kind(self, count: Any, sides: Any, faces: Any) -> _Kind:
        try:
            if isinstance(faces, dict | list | tuple) and PLAIN.issuperset(map(type, faces)):
                shares = tuple(faces.values()) if isinstance(faces, dict) else None
                key: tuple[Any, ...] = (count, sides, shares, *faces, *map(type, faces))
                if known := self._kinds.get(key):
                    return known
                asked = validation.roll_key(count, sides, faces)
            else:
                key = asked = validation.roll_key(count, sides, faces)
            return self._kinds.get(key) or self._new_kind(key, validation.roll(asked))
        except (Misuse, TypeError) as error:
            self._refuse(error)

    def _new_kind(self, key: tuple[Any, ...], roll: Roll) -> _Kind:
        if len(self._kinds) >= MAX_KINDS or self._made[0] >= MAX_REMEMBERED:
            self._kinds.clear()
            self._made[0] = 0
        count, sides = roll.dice.count, roll.dice.sides
        throws = sides**count if count <= faces_per_word(sides) and sides**count <= MAX_TABLE else 0
        self._kinds[key] = throws, *_span_and_floor(sides), Throws(roll, self._made)
        return self._kinds[key]

    def _sides(self, at: int, count: int, sides: int) -> list[int]:
        """The sides that the dice of a roll show, die by die."""
        per_word, found, groups = faces_per_word(sides), list[int](), self._groups
        for group in range(-(-count // per_word)):
            if group == len(groups):
                groups.append(Words(self._key, group, self._stop))
            faces = unpack(groups[group].of(self._trial, at)[at], sides, per_word)
            found += faces or group_faces(self._key, self._trial, at, group, sides)
        return found[:count]


class QuickDealer(Dealer):
    """Reads the draws of `random` from tables, which NumPy works out for a block of words at once.

    A table holds 0 for a word that is rejected. Such a draw, like any unusual one, is a `roll`.
    """

    def below(self, limit: Any) -> Any:
        at, words = self.rolled, self._first_words
        try:
            if at < words.width and (side := words.dice[limit][words.start + at]):
                self.rolled = at + 1
                return side - 1
        except KeyError:
            if type(limit) is int and 0 < limit <= MAX_PLAIN_SIDES and len(words.dice) < TABLES:
                words.dice[limit] = _sides_shown(words.block, limit).data
        if type(limit) is int and MANY_SIDES < limit <= MAX_PLAIN_SIDES:
            return self.sides(1, limit)[0] - 1
        return super().below(limit)

    def fraction(self) -> float:
        at, words = self.rolled, self._first_words
        if at >= words.width:
            return super().fraction()
        self.rolled = at + 1
        if words.floats is None:
            words.floats = draws.float_of(*(_leading_bits(words.beside(n)) for n in (0, 1))).data
        return words.floats[words.start + at]  # type: ignore[no-any-return]

    random = fraction

    def swaps(self, size: int) -> Any:
        end = self.rolled + size - 1
        if not 10 < size <= MAX_PLAIN_SIDES or end >= ROLLS_PER_TRIAL:
            return super().swaps(size)
        words = self._first_words.of(self._trial, end)[self.rolled : end]
        if all(sides := _sides_shown(words, size, size - 1).tolist()):
            self.rolled = end
            return sides
        return [self.sides(1, sides)[0] for sides in range(size, 1, -1)]


def _leading_bits(block: memoryview) -> Any:
    """The face, counting from 0, that each word gives a die of a float. None is ever rejected."""
    return np.frombuffer(block, np.uint32) // (WORD // draws.FLOAT_SIDES)


def _sides_shown(block: memoryview, sides: int, dice: int = 1) -> Any:
    """The side that each word gives a die, or 0. Of several `dice`, each has one side fewer."""
    words, (sizes, spans, floors) = np.frombuffer(block, np.uint32), _dice(sides, dice)
    return ((words * sizes >> 32) + 1) * (words * spans >= floors)


@functools.lru_cache(maxsize=256)
def _dice(sides: int, count: int) -> tuple[Any, ...]:
    sizes = range(sides, sides - count, -1)
    return np.array(sizes, np.int64), *np.array([*map(_span_and_floor, sizes)], np.uint32).T.copy()


def _span_and_floor(sides: int) -> tuple[int, int]:
    """A word is rejected if its product with the span, modulo 2^32, is below the floor."""
    span = sides ** faces_per_word(sides)
    return span, WORD % span
