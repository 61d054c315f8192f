"""The rules of the whole game of Yahtzee, on `Die` objects."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.dice.die import Die
from pipeline.games.definition import Ending
from pipeline.games.yahtzee_card.params import Params

DICE, SIDES = 5, 6
UPPER = ("ones", "twos", "threes", "fours", "fives", "sixes")
FIXED = {"full_house": 25, "small_straight": 30, "large_straight": 40, "yahtzee": 50}
LOWER = ("three_of_a_kind", "four_of_a_kind", *FIXED, "chance")
BOXES = (*UPPER, *LOWER)

Faces = tuple[int, ...]  # ascending
Option = str | Faces  # a box to fill, or the faces to keep


class Card(NamedTuple):
    """All of a score card that bears on the rest of the game."""

    open: tuple[str, ...] = BOXES
    upper: int = 0  # the subtotal of the upper section
    yahtzee_box: int = 0


# Takes the card, the dice and the rolls that are left.
Chooser = Callable[[Card, Faces, int], Option]


class Entry(NamedTuple):
    """What filling a box brings."""

    card: Card
    points: int
    yahtzee_bonus: int
    bonus: int


@dataclass(frozen=True)
class Turn:
    """A turn that has been played."""

    turn: int
    throws: tuple[Faces, ...]
    kept: tuple[Faces, ...]  # of each throw but the last
    box: str
    points: int
    bonuses: int
    total: int

    def __str__(self) -> str:
        pairs = zip(self.throws, self.kept, strict=False)
        rolls = [f"{spelled(dice)}, keep {spelled(kept)}; " for dice, kept in pairs]
        bonuses = f" and a bonus of {self.bonuses}" if self.bonuses else ""
        scored = f"{self.points} in {self.box}{bonuses}, making {self.total}"
        return f"Turn {self.turn}: {''.join(rolls)}{spelled(self.throws[-1])}: {scored}"


def spelled(faces: Faces) -> str:
    """The faces as text."""
    return " ".join(map(str, faces)) or "none"


def is_yahtzee(dice: Faces) -> bool:
    """Whether all five are alike."""
    return len(set(dice)) == 1


def has_run(dice: Faces, length: int) -> bool:
    """Whether the dice show `length` consecutive faces."""
    return any(set(range(low, low + length)) <= set(dice) for low in dice)


@functools.cache
def points(box: str, dice: Faces, is_joker: bool = False) -> int:
    """What the dice score in a box.

    >>> points("fours", (2, 4, 4, 4, 6)), points("small_straight", (1, 3, 4, 5, 6))
    (12, 30)
    """
    if box in UPPER:
        face = UPPER.index(box) + 1
        return face * dice.count(face)
    groups = sorted(Counter(dice).values())
    fits = {
        "three_of_a_kind": groups[-1] >= 3,
        "four_of_a_kind": groups[-1] >= 4,
        "full_house": groups == [2, 3] or is_joker,
        "small_straight": has_run(dice, 4) or is_joker,
        "large_straight": has_run(dice, 5) or is_joker,
        "yahtzee": is_yahtzee(dice),
        "chance": True,
    }
    return FIXED.get(box, sum(dice)) if fits[box] else 0


def boxes_allowed(params: Params, card: Card, dice: Faces) -> Sequence[str]:
    """The boxes in which the dice may go: any open one, unless the joker is forced."""
    if params.joker != "forced" or "yahtzee" in card.open or not is_yahtzee(dice):
        return card.open
    if (upper_box := UPPER[dice[0] - 1]) in card.open:
        return [upper_box]
    return [box for box in card.open if box in LOWER] or card.open


def enter(params: Params, card: Card, box: str, dice: Faces) -> Entry:
    """Fill a box."""
    is_another = is_yahtzee(dice) and "yahtzee" not in card.open
    is_joker = is_another and params.joker != "none" and UPPER[dice[0] - 1] not in card.open
    scored = points(box, dice, is_joker)
    after = Card(
        tuple(other for other in card.open if other != box),
        card.upper + scored if box in UPPER else card.upper,
        scored if box == "yahtzee" else card.yahtzee_box,
    )
    return Entry(
        after,
        scored,
        params.yahtzee_bonus if is_another and card.yahtzee_box else 0,
        params.bonus if card.upper < params.bonus_at <= after.upper else 0,
    )


def roll(dice: Sequence[Die], kept: Faces) -> Faces:
    """Roll as many dice as are not kept, and return all five faces. The last dice sit out."""
    count = DICE - len(kept)
    for die in dice[count:]:
        die.hold()
    return tuple(sorted([*kept, *(die.roll() for die in dice[:count])]))


def game(params: Params, dice: Sequence[Die], player: Chooser) -> Iterator[Turn | Ending]:
    """Thirteen turns. In one that ends early, all dice sit out the rolls that are left."""
    card, score, yahtzees = Card(), params.head_start, 0
    for number in range(1, len(BOXES) + 1):
        throws, kept = [roll(dice, ())], []
        while not isinstance(option := player(card, throws[-1], params.rolls - len(throws)), str):
            kept.append(option)
            throws.append(roll(dice, option))
        for _ in range(params.rolls - len(throws)):
            roll(dice, throws[-1])
        card, scored, *bonuses = enter(params, card, option, throws[-1])
        score, yahtzees = score + scored + sum(bonuses), yahtzees + is_yahtzee(throws[-1])
        yield Turn(number, tuple(throws), tuple(kept), option, scored, sum(bonuses), score)
    has_bonus = card.upper >= params.bonus_at
    text = f"The score is {score}, {'with' if has_bonus else 'without'} the upper bonus."
    yield Ending("bonus" if has_bonus else "no_bonus", (score, yahtzees), text)
