"""The strategies that `rules.game` consults. They value a turn with the rules' own scoring.

Sums are taken in the same order as in `policy`, so that both find the very same worths.
"""

import functools
from collections import Counter
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline.games.yahtzee_card import rules
from pipeline.games.yahtzee_card.params import ENOUGH, MARGIN, Params
from pipeline.games.yahtzee_card.rules import BOXES, DICE, SIDES, Card, Faces, Option

FACES = range(1, SIDES + 1)
KEEPS = [kept for n in range(DICE + 1) for kept in combinations_with_replacement(FACES, n)]
THROWS = [dice for dice in KEEPS if len(dice) == DICE]
PLACE = {kept: place for place, kept in enumerate(KEEPS)}

Worths = NDArray[np.float64]


@functools.cache
def keeps(dice: Faces) -> list[Faces]:
    """The ways to keep some of the dice: most dice first, and then the highest."""
    every = {kept for count in range(DICE) for kept in combinations(dice, count)}
    return sorted(every, key=PLACE.__getitem__, reverse=True)


@functools.cache
def parts() -> NDArray[Any]:
    """For each throw, the indices in `KEEPS` of its `keeps`, repeated to make a row of 32."""
    return np.array([np.resize([PLACE[k] for k in keeps(dice)], 2**DICE) for dice in THROWS])


@functools.cache
def with_one_more(count: int) -> NDArray[Any]:
    """By `[face, set of count dice]`: the index in `KEEPS` of that set with the face added."""
    some = [kept for kept in KEEPS if len(kept) == count]
    return np.array([[PLACE[tuple(sorted((*kept, face)))] for kept in some] for face in FACES])


@functools.cache
def _alike_in(box: str) -> tuple[list[Faces], list[int]]:
    """Group throws that score alike in a box. Return one of each group, and each throw's group."""
    kinds = [dice if rules.is_yahtzee(dice) else rules.points(box, dice) for dice in THROWS]
    examples = dict(zip(kinds, THROWS, strict=True))
    return list(examples.values()), list(map(list(examples).index, kinds))


class Outlook:
    """What each option is worth in one turn: its points, and with `worths` those of later turns."""

    def __init__(self, params: Params, worths: Worths | None, card: Card) -> None:
        self.params, self.worths, self.card = params, worths, card

    def options(self, dice: Faces, left: int) -> dict[Option, float]:
        """The worth of each option, in the order that settles a tie."""
        boxes = rules.boxes_allowed(self.params, self.card, dice)
        found: dict[Option, float] = {box: self.filling(box, dice) for box in boxes}
        for kept in keeps(dice) if left else ():
            found[kept] = float(self.keeping[left - 1][PLACE[kept]])
        return found

    def best(self, dice: Faces, left: int) -> Option:
        """The first option that is within the margin of the highest worth."""
        options = self.options(dice, left)
        enough = max(options.values()) - MARGIN
        return next(option for option, worth in options.items() if worth >= enough)

    def filling(self, box: str, dice: Faces) -> float:
        """The worth of a box; minus infinity if the dice may not go there."""
        if box not in rules.boxes_allowed(self.params, self.card, dice):
            return -np.inf
        card, points, yahtzee_bonus, bonus = rules.enter(self.params, self.card, box, dice)
        later = 0.0 if self.worths is None else still_to_come(self.params, self.worths, card)
        return points + yahtzee_bonus + (bonus + later)

    @functools.cached_property
    def filled(self) -> Worths:
        """The worth of filling a box, by `[open box, throw]`."""
        by_box = ((box, *_alike_in(box)) for box in self.card.open)
        return np.array([np.take([self.filling(b, d) for d in some], at) for b, some, at in by_box])

    @functools.cached_property
    def keeping(self) -> list[Worths]:
        """With one roll left, with two, and so on: the worth of keeping each of the `KEEPS`."""
        stopping = best = self.filled.max(axis=0)
        found = []
        for _ in range(1, self.params.rolls):
            found.append(means := np.append(np.zeros(len(KEEPS) - len(THROWS)), best))
            for count in reversed(range(DICE)):
                a, b, c, d, e, f = means[with_one_more(count)]
                means[PLACE[(1,) * count] :][: len(a)] = (a + b + c + d + e + f) * (1 / SIDES)
            best = np.maximum(stopping, means[parts()].max(axis=1))
        return found


def still_to_come(params: Params, worths: Worths, card: Card) -> float:
    """The mean of a card's further points in perfect play, from the table of worths."""
    boxes = sum(1 << BOXES.index(box) for box in card.open)
    earns = bool(card.yahtzee_box and params.yahtzee_bonus)
    return float(worths[2 * boxes + earns, min(card.upper, params.bonus_at)])


class Computer:
    """Plays the strategy that `params` names. Only perfect play needs `worths`."""

    def __init__(self, params: Params, worths: Worths | None) -> None:
        self.params, self.outlook = params, Outlook(params, worths, Card())

    def __call__(self, card: Card, dice: Faces, left: int) -> Option:
        outlook = self.outlook
        if outlook.card != card:
            outlook = self.outlook = Outlook(self.params, outlook.worths, card)
        if self.params.player1 != "commonest":
            return outlook.best(dice, left)
        count, face = max((count, face) for face, count in Counter(dice).items())
        if left and count < DICE and max(outlook.options(dice, 0).values()) < ENOUGH:
            return (face,) * count
        return outlook.best(dice, 0)
