"""Every hand that a draw can give, and the rolls that lead to each, card by card.

The step is played once for each whole hand. The rolls before it only pick the cards, so they join
up again wherever the same cards have come in another order.
"""

import bisect
import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from pipeline.rules.cards import Deck
from pipeline.rules.diagnostics import TooLarge
from pipeline.rules.throws import MAX_THROWS, Dice

Hand = tuple[int, ...]  # the numbers of its distinct cards, ascending
Edge = tuple[int, int]  # a target and a gain


class Hands(Sequence[Any]):
    """What `play.draw` can return. Each is made when it is asked for, as a rest can be large."""

    def __init__(self, deck: Deck) -> None:
        self._deck, self._levels = deck, _levels(deck.copies, deck.picks)
        self._starts = [0, *itertools.accumulate(deck.copies)]

    def __len__(self) -> int:
        return len(self._levels[-1])

    def __getitem__(self, at: Any) -> Any:
        hand = self._levels[-1][at]
        places = (self._starts[card] + n - hand.index(card) for n, card in enumerate(hand))
        return self._deck.parted(list(places))

    def first_roll(
        self, edges: Sequence[Edge], add: Callable[[Dice, Sequence[Edge]], Edge]
    ) -> tuple[Dice, Sequence[Edge]]:
        """The first roll, given the edge of each whole hand. `add` makes the later ones."""
        roll: tuple[Dice, Sequence[Edge]] = Dice(0, (1,)), edges
        after = dict(zip(self._levels[-1], edges, strict=True))
        for level in self._levels[-2::-1]:
            before = {}
            for hand in level:
                left = [(c, n - hand.count(c)) for c, n in enumerate(self._deck.copies)]
                onward = [after[_with(hand, card)] for card, copies in left if copies]
                roll = Dice(1, tuple(copies for _, copies in left if copies)), onward
                if hand:
                    before[hand] = add(*roll)
            after = before
        return roll


@functools.lru_cache(maxsize=64)
def _levels(copies: tuple[int, ...], picks: int) -> list[list[Hand]]:
    """The hands of no card, of one, and so on."""
    ways = [1] + [0] * picks
    for alike in copies:
        ways = [sum(ways[max(size - alike, 0) : size + 1]) for size in range(picks + 1)]
    if sum(ways) > MAX_THROWS:
        raise TooLarge(
            f"{picks} of {sum(copies):,} cards can be drawn in too many ways to list",
            'Draw fewer in each step, or merge the cards that mean the same, as in {"ace": 4, '
            '"other": 48}',
        )
    levels: list[list[Hand]] = [[()]]
    for _ in range(picks):
        longer = (
            (*hand, card)
            for hand in levels[-1]
            for card in range(max(hand, default=0), len(copies))
        )
        levels.append([hand for hand in longer if hand.count(hand[-1]) <= copies[hand[-1]]])
    return levels


def _with(hand: Hand, card: int) -> Hand:
    at = bisect.bisect(hand, card)
    return (*hand[:at], card, *hand[at:])
