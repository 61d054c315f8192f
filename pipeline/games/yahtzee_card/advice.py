"""What perfect play does at a position."""

from collections.abc import Iterator, Mapping

from pipeline.games.definition import Row
from pipeline.games.yahtzee_card import players, rules
from pipeline.games.yahtzee_card.params import MARGIN, Params
from pipeline.games.yahtzee_card.players import Outlook, Worths
from pipeline.games.yahtzee_card.rules import BOXES, Option
from pipeline.games.yahtzee_card.typed import Position


def named(option: Option) -> str:
    """An option as text."""
    return option if isinstance(option, str) else f"keep {rules.spelled(option)}"


def options(params: Params, worths: Worths, position: Position) -> Iterator[Row]:
    """Rows of `choices`, best first. Without dice, only the best option for every throw."""
    outlook = Outlook(params, worths, position.card)
    for dice in [position.dice] if position.dice else players.THROWS:
        every, best = outlook.options(dice, position.left), outlook.best(dice, position.left)
        costs, here = _costs(every), position._replace(dice=dice)
        for option in sorted(every, key=costs.__getitem__) if position.dice else [best]:
            figures = {"worth": every[option], "cost": costs[option], "chosen": option == best}
            yield {"position": as_typed(here), **_fields(here), "option": named(option), **figures}


def _costs(worths: Mapping[Option, float]) -> dict[Option, float]:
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


def as_typed(position: Position) -> str:
    """A position, as a command would give it."""
    return " ".join(f"{name}={value}" for name, value in _fields(position).items())
