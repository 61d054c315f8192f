"""2-bust by brute force: every throw of every roll, with no reduction and no solver."""

import functools
import itertools
from collections import defaultdict

from pipeline.games.two_bust.conditions import Situation

START = (1, (0, 0), 0, 0)  # seat, scores, turn total, turn rolls


def after_roll(params, state):
    """For each throw: its chance, the state if the turn ends, and the state if it may go on."""
    seat, scores, total, rolls = state
    for faces in itertools.product(range(1, params.sides + 1), repeat=params.dice):
        mine, bust = scores[seat - 1], bool(set(faces) & set(params.bust_faces))
        mine = (mine - total) * (params.bust_loses == "turn") if bust else mine + sum(faces)
        new = (mine, scores[1]) if seat == 1 else (scores[0], mine)
        over = max(new) > params.win_above and (seat == 2 or not params.equal_turns)
        ended = (None if over else 3 - seat, new, 0, 0)
        going = (
            None if bust or mine > params.win_above else (seat, new, total + sum(faces), rolls + 1)
        )
        yield params.sides**-params.dice, ended, going


def final_scores(params):
    """The chance of each (rounds, score, score) at the end."""

    @functools.cache
    def moves(state):
        found = defaultdict(float)
        for share, ended, going in after_roll(params, state):
            again = _chance_of_rolling(params, going) if going else 0
            found[going] += share * again
            found[ended] += share * (1 - again)
        return [(after, chance) for after, chance in found.items() if chance]

    ends, starts, rounds = defaultdict(float), {START: 1.0}, 0
    while sum(starts.values()) > 1e-13:
        rounds, states, starts = rounds + 1, starts, defaultdict(float)
        while states:
            following = defaultdict(float)
            for state, chance in states.items():
                for after, share in moves(state):
                    if after[0] is None:
                        ends[rounds, *after[1]] += chance * share
                    else:
                        new_round = state[0] == 2 and after[0] == 1
                        (starts if new_round else following)[after] += chance * share
            states = following
    return ends


def _chance_of_rolling(params, state):
    seat, scores, total, rolls = state
    seen = Situation(scores[seat - 1], scores[2 - seat], total, rolls, seat, params.win_above)
    strategy = params.players[seat - 1]
    return strategy.rolls_again(seen, luck=0) * strategy.odds / 10**6


def best_value(params, steps=400):
    """Player 1's wins plus half the ties, where a solved seat tries both moves in every state."""
    moves, waiting = {}, [START]
    while waiting:
        state = waiting.pop()
        if state and state[0] and state not in moves:
            moves[state] = list(after_roll(params, state))
            waiting += [other for _, *others in moves[state] for other in others]
    values = dict.fromkeys(moves, 0.5)

    def value(state):
        first, second = state[1]
        return values[state] if state[0] else (first > second) + (first == second) / 2

    def choice(ended, going):
        if not going:
            return value(ended)
        if params.players[going[0] - 1].condition is None:
            return (max if going[0] == 1 else min)(value(ended), value(going))
        again = _chance_of_rolling(params, going)
        return again * value(going) + (1 - again) * value(ended)

    for _ in range(steps):
        before = dict(values)
        for state in reversed(moves):
            values[state] = sum(
                share * choice(ended, going) for share, ended, going in moves[state]
            )
        if max(abs(values[state] - before[state]) for state in moves) < 1e-13:
            return values[START]
    raise AssertionError("the enumeration has not converged")
