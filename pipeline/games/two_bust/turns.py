"""A whole turn of 2-bust reduced to chances, which is the first step in solving the game.

If g is what a roll gains, and again(s) is the policy's chance of rolling on at the score s,

    arrives(s) = Σ_g rolls(s − g) P(g),   rolls(s) = arrives(s) again(s),   rolls(start) = 1
    passes(s)  = arrives(s) (1 − again(s))

Arrays are indexed `[opponent, score, start]`, where `start` is the score at which the turn began.
The first axis has one row that serves for all when the strategy ignores the opponent; in general
its last row serves for all higher scores.
"""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.dice.stream import LUCK_SIDES
from pipeline.errors import InputError
from pipeline.games.two_bust.params import BaseParams
from pipeline.games.two_bust.policy import Policy
from pipeline.support.wording import amount

Array = NDArray[np.float64]

MAX_MEAN_ROLLS = 10_000
MAX_STATES = 70_000_000
MAX_MOVES = 1_500_000_000  # states times the sums that a roll can have


@dataclass(frozen=True, eq=False)
class Roll:
    """What one roll of all the dice does."""

    bust: float
    gain: Array  # [points]: the chance of so many, with no bust
    above: Array  # [score, new score - win_above - 1]: the chance of going above the mark


@dataclass(frozen=True, eq=False)
class Turn:
    """What a strategy does with a turn."""

    rolls: Array  # the chance of rolling at this score
    passes: Array  # the chance of passing at it


@functools.lru_cache(maxsize=16)
def one_roll(params: BaseParams) -> Roll:
    """The distribution of a roll."""
    die = np.zeros(max(params.safe_faces) + 1)
    die[params.safe_faces] = 1 / params.sides
    gain = functools.reduce(np.convolve, [die] * params.dice)
    above = np.zeros((params.win_above + 1, len(gain) - 1))
    for score, row in enumerate(above):
        enough = gain[params.win_above + 1 - score :]
        row[: len(enough)] = enough
    throws = params.sides**params.dice
    return Roll((throws - len(params.safe_faces) ** params.dice) / throws, gain, above)


def turn(policy: Policy, params: BaseParams) -> Turn:
    """A policy's chances of rolling and of passing, worked out from the lowest score up."""
    size, gain = params.win_above + 1, one_roll(params).gain
    _, columns, totals, counts = policy.shape
    opponents = 1 if columns == 1 else max(columns, size)
    _check_size(size * size * opponents * counts, min(len(gain) - params.least_gain, size // 3))
    rolls = np.zeros((size, size, opponents, counts))  # [score, start, opponent, rolls so far]
    passes = np.zeros((opponents, size, size))
    column = np.minimum(np.arange(opponents), columns - 1)
    for score in range(size):
        rolls[score, score, :, 0] = 1
        low, high = max(0, score - len(gain) + 1), score - params.least_gain + 1
        if low >= high:
            continue
        earlier = rolls[low:high, :high].reshape(high - low, -1)
        came = (gain[score - np.arange(low, high)] @ earlier).reshape(high, opponents, counts)
        arrived = np.zeros_like(came)  # the same, with the roll counted
        arrived[..., 1:] = came[..., :-1]
        arrived[..., -1] += came[..., -1]
        total = np.minimum(score - np.arange(high), totals - 1)
        choices = policy.rolls_on[min(score, policy.shape[0] - 1)][column, total[:, None]]
        again = choices * (policy.odds / LUCK_SIDES)
        rolls[score, :high] = arrived * again
        passes[:, score, :high] = (arrived * (1 - again)).sum(axis=2).T
    summed = rolls.sum(axis=3) if counts > 1 else rolls[..., 0]
    return Turn(np.ascontiguousarray(summed.transpose(2, 0, 1)), passes)


def rows_for(array: Array, opponents: NDArray[np.int_]) -> Array:
    """The rows for these scores of the opponent. The last row serves for all higher scores."""
    return array[np.minimum(opponents, len(array) - 1)]


@functools.lru_cache(maxsize=16)
def refuse_hopeless(params: BaseParams) -> None:
    """Refuse rules that last too long however they are played, before any solver sees them."""
    roll, size = one_roll(params), params.win_above + 1
    # For a player who never passes, from each score: the chance of getting above the mark with no
    # bust, and the mean rolls until that or a bust.
    through, length = np.ones(size + len(roll.gain)), np.zeros(size + len(roll.gain))
    for score in reversed(range(size)):
        ahead = slice(score, score + len(roll.gain))
        through[score], length[score] = roll.gain @ through[ahead], 1 + roll.gain @ length[ahead]
    if params.bust_loses == "score":  # passing saves nothing, and either of two may get there first
        check_length(length[0] / max(through[0], 1e-300) / 2, "at least")
    else:  # at best no point is ever lost
        useful = float(roll.gain @ np.minimum(np.arange(len(roll.gain)), size))
        check_length(size / useful / 2, "at least")


def check_length(mean_rolls: float, roughly: str = "about") -> None:
    """Refuse a game that is too long."""
    if not mean_rolls <= MAX_MEAN_ROLLS:
        raise InputError(
            f"a game would last {roughly} {amount(mean_rolls)} rolls on average, over the limit "
            f"of {MAX_MEAN_ROLLS:,}; lower win_above, or let busts be rarer or cost less"
        )


def _check_size(states: int, sums: int) -> None:
    budget = min(MAX_STATES, MAX_MOVES // max(sums, 1))
    if states > budget:
        raise InputError(
            f"solving a turn needs {states:,} states, over the budget of {budget:,}; "
            "lower win_above, or use a rule that does not read both opponent and turn_rolls"
        )
