"""The decisions that matter most: perfect play comes to them often, and a mistake costs much."""

from collections.abc import Iterator, Mapping

import numpy as np

from pipeline.games.definition import Row
from pipeline.games.yahtzee_card import moves, players, positions
from pipeline.games.yahtzee_card.params import MARGIN, Params
from pipeline.games.yahtzee_card.players import KEEPS, PLACE, THROWS, Outlook, Worths
from pipeline.games.yahtzee_card.positions import Position
from pipeline.games.yahtzee_card.rules import BOXES, DICE, FIXED, SIDES, Card
from pipeline.simplify.decisions import MAX_DECISIONS


def weightiest(params: Params, worths: Worths, chances: Mapping[int, float]) -> list[Row]:
    """Rows of `rule`, from among the cards whose chances are given.

    A decision is left out as obvious if a player who looks only at this turn's points makes it too.
    An option is listed only once for each card.
    """
    cards = {_card(number): chance for number, chance in chances.items()}
    perfect = {card: Outlook(params, worths, card) for card in cards}
    greedy = {card: Outlook(params, None, card) for card in cards}

    every = (choice for card in cards for choice in _choices(perfect[card], cards[card]))
    found: dict[object, Row] = {}
    for visits, cost, at in sorted(every, key=lambda choice: -round(choice[0] * choice[1], 9)):
        option = perfect[at.card].best(at.dice, at.left)
        points = greedy[at.card].options(at.dice, at.left)
        if points[option] >= max(points.values()) - MARGIN or (at.card, option) in found:
            continue
        best, *others = positions.options(params, worths, at)
        mistake = next(row["option"] for row in others if row["cost"])
        figures = {"next_best": mistake, "cost": cost, "visits": visits}
        found[at.card, option] = {"position": best["position"], "option": best["option"], **figures}
        if len(found) == MAX_DECISIONS:
            break
    return list(found.values())


def _card(number: int) -> Card:
    boxes = tuple(box for at, box in enumerate(BOXES) if number >> (moves.OPEN_SHIFT + at) & 1)
    return Card(boxes, number & moves.UPPER_BITS, FIXED["yahtzee"] if number & moves.EARNS else 0)


def _choices(outlook: Outlook, chance: float) -> Iterator[tuple[float, float, Position]]:
    """For each choice of a turn: how often a game comes to it, and what its least mistake costs."""
    kept = np.zeros(len(KEEPS))
    kept[0] = chance
    for left in reversed(range(outlook.params.rolls)):
        for count in range(DICE):
            more = players.with_one_more(count)
            shares = kept[PLACE[(1,) * count] :][: more.shape[1]] / SIDES
            for places in more:
                kept[places] += shares
        visits, worths = kept[-len(THROWS) :], outlook.filled.T
        if left:
            worths = np.hstack([worths, outlook.keeping[left - 1][players.parts()]])
        costs = worths.max(axis=1, keepdims=True) - worths
        least = np.where(costs > MARGIN, costs, np.inf).min(axis=1)
        for at in np.flatnonzero(np.isfinite(least) & (visits > 0)):
            yield visits[at], least[at], Position(outlook.card, THROWS[at], left)
        taken = (costs <= MARGIN).argmax(axis=1) - len(outlook.card.open)
        (rolling,) = (taken >= 0).nonzero()
        kept = np.zeros(len(KEEPS))
        np.add.at(kept, players.parts()[rolling, taken[rolling]], visits[rolling])
