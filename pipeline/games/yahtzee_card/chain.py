"""The exact answer. A state of the chain is a card, and a step is a turn.

Chances flow forward from the new card. Each card carries the first moments of the score so far, the
distribution of its Yahtzees and, if that is wanted, the distribution of the score, in a row for
each number of Yahtzee bonuses.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from loky import cpu_count

from pipeline.dice.vector import Lanes
from pipeline.games.definition import Depth
from pipeline.games.yahtzee_card import moves, policy, ragged, worths
from pipeline.games.yahtzee_card.moves import ALIKE, ALL, FIRST_THROW, MORE, POINTS, TURNS, Terms
from pipeline.games.yahtzee_card.params import Params
from pipeline.games.yahtzee_card.policy import WIDTH, Desk
from pipeline.games.yahtzee_card.ragged import Shifts
from pipeline.support import progress
from pipeline.support.jit import jit, step

MOST_MOVES = sum(len(set(points[FIRST_THROW:])) for points in POINTS) + 6  # of one card
LIKELIEST = 200


class Answer(NamedTuple):
    """What the chain finds, as arrays."""

    outcomes: Lanes  # the chance of the bonus, and of none
    moments: Lanes  # the score's mean and standard deviation
    scores: Lanes  # the chance of each from 0 up; empty if that was not wanted
    yahtzees: Lanes
    cards: Lanes  # the likeliest at the start of a turn
    visits: Lanes  # the chance of each of those


class Moves(NamedTuple):
    """The ways in which a turn can end."""

    source: Lanes  # the card's place
    card: Lanes  # the card after
    chance: Lanes
    points: Lanes  # with the upper bonus
    is_yahtzee: Lanes
    earns: Lanes  # a Yahtzee bonus


def solve(params: Params, depth: Depth) -> Answer:
    """Follow all thirteen turns."""
    terms, known = moves.terms_of(params), worths.for_player(params, depth)
    cards, seen = np.array([moves.NEW_CARD]), []
    sums = np.array([[1.0, params.head_start, params.head_start**2]])  # [card, power of the score]
    scores, yahtzees = ragged.certain(params.head_start), ragged.certain(0)
    workers = depth.workers or cpu_count()
    with ThreadPoolExecutor(workers) as threads, progress.task() as report:
        for turn in range(TURNS):
            report(f"Following turn {turn + 1} of {TURNS}", turn / TURNS)
            seen.append((cards, sums[:, 0]))
            made = _all_moves(terms, known, cards, threads)
            is_reached = np.zeros(moves.CARDS, bool)
            is_reached[made.card] = True
            cards, target = (
                is_reached.nonzero()[0],
                is_reached.cumsum(dtype=np.int32)[made.card] - 1,
            )
            sums, before = np.zeros((len(cards), 3)), sums
            _carry_moments(terms, made, target, before, sums)
            ways = made.source, target, made.chance
            counting = Shifts(*ways, made.is_yahtzee.astype(np.int16), np.zeros_like(made.earns))
            yahtzees = ragged.moved(yahtzees, counting, len(cards), threads, 1)
            if depth.distributions:
                scoring = Shifts(*ways, made.points, made.earns)
                scores = ragged.moved(scores, scoring, len(cards), threads, workers)
    has_bonus = cards & moves.UPPER_BITS == params.bonus_at
    _, mean, square = sums.sum(axis=0) / sums[:, 0].sum()
    every, visits = map(np.concatenate, zip(*seen, strict=True))
    likeliest = np.argsort(-visits, kind="stable")[:LIKELIEST]
    return Answer(
        np.array([sums[has_bonus, 0].sum(), sums[~has_bonus, 0].sum()]),
        np.array([mean, (square - mean**2) ** 0.5]),
        ragged.total(scores, params.yahtzee_bonus) if depth.distributions else np.zeros(0),
        ragged.total(yahtzees, 0),
        every[likeliest],
        visits[likeliest],
    )


def _all_moves(terms: Terms, known: Lanes, cards: Lanes, threads: ThreadPoolExecutor) -> Moves:
    def of_part(first: int) -> Moves:
        some = cards[first : first + worths.AT_ONCE]
        kinds = np.int32, np.int32, np.float64, np.int16, np.uint8, np.uint8
        found = Moves(*(np.empty(len(some) * MOST_MOVES, kind) for kind in kinds))
        flows, places = np.zeros((2, ALL, WIDTH)), np.full((TURNS, POINTS.max() + 1), -1)
        desk, count = policy.new_desk(terms), 0
        for at in range(0, len(some), WIDTH):
            policy.work_out(terms, known, own := some[at : at + WIDTH], desk)
            count = _list_moves(terms, own, first + at, desk, flows, places, found, count)
        return Moves(*(column[:count].copy() for column in found))

    parts = threads.map(of_part, range(0, len(cards), worths.AT_ONCE))
    return Moves(*map(np.concatenate, zip(*parts, strict=True)))


@jit
def _list_moves(
    terms: Terms,
    cards: Lanes,
    source: int,
    desk: Desk,
    flows: Lanes,
    places: Lanes,
    found: Moves,
    count: int,
) -> int:
    """Those of the cards on the desk, of which the first has the place `source`."""
    follow_the_rolls(desk, flows, len(cards))
    for lane in range(len(cards)):
        first, last = count, flows[0, :, lane]
        count = list_boxes(terms, cards[lane], last, desk.box[:, lane], places, found, first)
        found.source[first:count] = source + lane
    return count


@step
def list_boxes(
    terms: Terms, card: int, chances: Lanes, boxes: Lanes, places: Lanes, found: Moves, first: int
) -> int:
    """Add one card's moves after the first so many, and return how many there then are.

    Throws that put the same points in the same box are one move, whose place is in `places`.
    """
    count = first
    for throw in range(FIRST_THROW, ALL):
        if chances[throw] > 0:
            box, is_yahtzee = boxes[throw], ALIKE[throw] > 0
            points, extra = moves.scored(terms, card, box, throw)
            place = places[box, points]
            if is_yahtzee or place < first:
                place, count = count, count + 1
                after, bonus = moves.written(terms, card, box, points)
                found.card[place], found.chance[place], found.points[place] = (
                    after,
                    0,
                    points + bonus,
                )
                found.is_yahtzee[place], found.earns[place] = is_yahtzee, extra > 0
                if not is_yahtzee:
                    places[box, points] = place
            found.chance[place] += chances[throw]
    return count


@step
def follow_the_rolls(desk: Desk, flows: Lanes, n: int) -> None:
    """Leaves in `flows[0]` the chance that the turn ends with each throw."""
    rolls = len(desk.keep)
    for number in range(rolls):
        now, before = flows[(rolls - 1 - number) % 2], flows[(rolls - number) % 2]
        for dice in range(ALL):
            row, chance = now[dice], 1.0 if dice == 0 and number == 0 else 0.0
            for i in range(n):
                row[i] = chance
        for throw in range(FIRST_THROW, ALL if number else 0):
            for i in range(n):
                now[np.uint16(desk.keep[rolls - number, throw, i]), i] += before[throw, i]
        for kept in range(FIRST_THROW):
            for face in range(6):
                row, more = now[kept], now[MORE[kept, face]]
                for i in range(n):
                    more[i] += row[i] * (1 / 6)


@jit
def _carry_moments(terms: Terms, made: Moves, target: Lanes, before: Lanes, after: Lanes) -> None:
    for move in range(len(target)):
        old, new, chance = before[made.source[move]], after[target[move]], made.chance[move]
        gain = made.points[move] + made.earns[move] * terms.yahtzee_bonus
        new[0] += chance * old[0]
        new[1] += chance * (old[1] + gain * old[0])
        new[2] += chance * (old[2] + 2 * gain * old[1] + gain * gain * old[0])
