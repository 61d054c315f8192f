"""Reads a position as a person types it, and lists what each option there is worth."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pipeline.errors import InputError, naming, quote, unknown
from pipeline.games.definition import Row
from pipeline.games.yahtzee_card import players, rules
from pipeline.games.yahtzee_card.params import MARGIN, Params
from pipeline.games.yahtzee_card.players import Outlook, Worths
from pipeline.games.yahtzee_card.rules import BOXES, DICE, FIXED, LOWER, SIDES, UPPER, Card, Faces
from pipeline.support import notation
from pipeline.support.wording import listing

KEYS = {
    "open": "the open boxes, as in open=ones,fours,chance; by default all",
    "upper": "the upper subtotal; by default 0",
    "yahtzee_box": "what a filled Yahtzee box holds: 0, the default, or 50",
    "dice": "the throw, as in dice=13346",
    "rolls_left": "the rolls left after this throw; by default, one less than rolls",
}
_SECTIONS = {"all": BOXES, "upper": UPPER, "lower": LOWER}
_NICKNAMES = {
    **{f"{face}{end}": box for face, box in enumerate(UPPER, 1) for end in ("", "s")},
    **{box[:-1]: box for box in UPPER[:-1]},
    **dict.fromkeys(("3k", "3kind", "3ofakind", "threekind"), "three_of_a_kind"),
    **dict.fromkeys(("4k", "4kind", "4ofakind", "fourkind"), "four_of_a_kind"),
    **dict.fromkeys(("ss", "smstraight"), "small_straight"),
    **dict.fromkeys(("ls", "lgstraight"), "large_straight"),
    "fh": "full_house",
    "aces": "ones",
}


class Position(NamedTuple):
    """A card, with the dice of a turn if any are given."""

    card: Card
    dice: Faces
    left: int


def position(params: Params, texts: Mapping[str, str]) -> Position:
    """The position that the `KEYS` describe."""
    with naming("open"):
        boxes = _boxes(texts.get("open", "all"))
    with naming("upper"):
        upper = _number(texts.get("upper", "0"), sum(range(SIDES + 1)) * DICE)
        _check_subtotal(params, upper, [box for box in UPPER if box not in boxes])
    with naming("yahtzee_box"):
        held = _held(texts.get("yahtzee_box", "0"))
        if held and "yahtzee" in boxes:
            raise InputError(
                f"an open box holds nothing; leave yahtzee out of open, or drop {held}"
            )
    with naming("dice"):
        dice = faces(texts["dice"]) if "dice" in texts else ()
        if "dice" in texts and len(dice) != DICE:
            raise InputError(f"a throw has five dice, and not {len(dice)}; write it as in 13346")
    with naming("rolls_left"):
        left = _number(texts.get("rolls_left", str(params.rolls - 1)), params.rolls - 1)
    return Position(Card(boxes, upper, held), dice, left)


def box(text: str, offered: Sequence[str] = BOXES) -> str:
    """The box that a name, a nickname or the start of a name stands for; an error lists `offered`.

    >>> box("Full house"), box("3 of a kind"), box("large")
    ('full_house', 'three_of_a_kind', 'large_straight')
    """
    letters = re.sub(r"[\W_]", "", text.lower())
    if letters in _NICKNAMES:
        return _NICKNAMES[letters]
    fitting = [name for name in BOXES if letters and name.replace("_", "").startswith(letters)]
    if len(fitting) > 1:
        raise InputError(f"{quote(text)} could be {listing(fitting, 'or')}; say which")
    if not fitting:
        raise unknown("box", text, offered)
    return fitting[0]


def faces(text: str) -> Faces:
    """Read the faces of some dice, with or without separators.

    >>> faces("63314"), faces("[6, 3, 3]")
    ((1, 3, 3, 4, 6), (3, 3, 6))
    """
    digits = re.sub(r"[\s,;()\[\]]|(?<=\d)-(?=\d)", "", text)
    if invalid := re.search(f"[^1-{SIDES}]", digits):
        raise InputError(
            f"no die shows {quote(invalid[0])}; give faces from 1 to {SIDES}, as in 13346"
        )
    return tuple(sorted(map(int, digits)))


def _boxes(text: str) -> tuple[str, ...]:
    items = [item for item in re.split("[,;+]", text) if item.strip()]
    if len(items) == 1 and all(word in BOXES for word in text.split()):
        items = text.split()
    named = Counter(b for item in items for b in _SECTIONS.get(notation.word(item)) or [box(item)])
    if not named:
        raise InputError("with no open box the game is over; name at least one")
    if (twice := named.most_common(1)[0])[1] > 1:
        raise InputError(f"{twice[0]} is named twice, and a card has each box once")
    return tuple(name for name in BOXES if name in named)


def _number(text: str, most: int) -> int:
    number, *others = notation.wholes(text, 0, most)
    if others:
        raise InputError("a position has one value here, and not a range")
    return number


def _held(text: str) -> int:
    with contextlib.suppress(InputError):  # whose message would offer every number in between
        if (held := _number(text, FIXED["yahtzee"])) in (0, FIXED["yahtzee"]):
            return held
    raise InputError(f"the box cannot hold {quote(text)}; use 0 or {FIXED['yahtzee']}")


def _check_subtotal(params: Params, upper: int, filled: list[str]) -> None:
    """Refuse a subtotal that the filled boxes cannot make. `bonus_at` also means any above it."""
    possible = {0}
    for name in filled:
        face = UPPER.index(name) + 1
        possible = {total + face * count for total in possible for count in range(DICE + 1)}
    if upper in possible or upper == params.bonus_at < max(possible):
        return
    if not filled:
        raise InputError(f"with every upper box open the subtotal is 0, and not {upper}; give open")
    nearest = sorted(sorted(possible, key=lambda total: abs(total - upper))[:2])
    raise InputError(
        f"{listing(filled)} cannot make {upper}; the nearest subtotals are {listing(nearest)}"
    )


def named(option: rules.Option) -> str:
    """An option as text."""
    return option if isinstance(option, str) else f"keep {rules.spelled(option)}"


def options(params: Params, worths: Worths, position: Position) -> Iterator[Row]:
    """Rows of `choices`, best first. Without dice, only the best option for every throw."""
    outlook = Outlook(params, worths, position.card)
    for dice in [position.dice] if position.dice else players.THROWS:
        every, best = outlook.options(dice, position.left), outlook.best(dice, position.left)
        costs, fields = _costs(every), _fields(position._replace(dice=dice))
        typed = " ".join(f"{name}={value}" for name, value in fields.items())
        for option in sorted(every, key=costs.__getitem__) if position.dice else [best]:
            figures = {"worth": every[option], "cost": costs[option], "chosen": option == best}
            yield {"position": typed, **fields, "option": named(option), **figures}


def _costs(worths: Mapping[rules.Option, float]) -> dict[rules.Option, float]:
    best = max(worths.values())
    return {option: 0.0 if w >= best - MARGIN else best - w for option, w in worths.items()}


def _fields(position: Position) -> Row:
    card, dice, left = position
    return {
        "open": "all" if card.open == BOXES else ",".join(card.open),
        "upper": card.upper,
        "yahtzee_box": card.yahtzee_box,
        "dice": "".join(map(str, dice)),
        "rolls_left": left,
    }
