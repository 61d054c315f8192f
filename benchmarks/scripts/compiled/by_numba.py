"""The games of `games.py` as one would write them for numba: with arrays, and its own generator."""

import random

import numpy as np
from numba import njit

from benchmarks.scripts.compiled import games

LEADS_TO = np.array([games.LEAPS.get(square, square) for square in range(101)])
SHOE = np.minimum(np.arange(52) % 13 + 1, 10)

two_dice = njit(games.two_dice)
martingale = njit(games.martingale)


@njit
def pass_line():
    first = two_dice()
    if first in (2, 3, 7, 11, 12):
        return first in (7, 11)
    while True:
        shown = two_dice()
        if shown in (first, 7):
            return shown == first


@njit
def board(seats=4):
    places = np.zeros(seats, np.int64)
    while True:
        for mover in range(seats):
            reached = places[mover] + random.randint(1, 6)
            if reached <= 100:
                places[mover] = LEADS_TO[reached]
            if places[mover] == 100:
                return mover == 0


@njit
def deepest_fall(purse=100.0, stake=5.0, bets=200):
    top, fall = purse, 0.0
    while bets and purse >= stake:
        shown = two_dice()
        if shown in (2, 12):
            purse += 1.5 * stake
        else:
            purse += stake if shown in (3, 4, 9, 10, 11) else -stake
        top = max(top, purse)
        fall, bets = max(fall, top - purse), bets - 1
    return fall


@njit
def played_out(shoe, first, dealt, stick):
    """The points of the hand that begins at a place, and how many cards are then dealt."""
    low, has_ace = shoe[first] + shoe[first + 1], shoe[first] == 1 or shoe[first + 1] == 1
    while (high := low + 10 if has_ace and low <= 11 else low) < stick:
        low, has_ace, dealt = low + shoe[dealt], has_ace or shoe[dealt] == 1, dealt + 1
    return high, dealt


@njit
def pontoon(stick=17):
    shoe = SHOE.copy()
    random.shuffle(shoe)
    mine, dealt = played_out(shoe, 0, 4, stick)
    if mine > 21:
        return -1
    banks, _ = played_out(shoe, 2, dealt, 17)
    return 1 if banks > 21 else np.sign(mine - banks)


@njit
def side_out(home=0.65, away=0.6):
    ours, theirs, we_serve = 0, 0, True
    while max(ours, theirs) < 15:
        if random.random() >= (home if we_serve else away):
            we_serve = not we_serve
        elif we_serve:
            ours += 1
        else:
            theirs += 1
    return ours == 15


def loop_of(game):
    """A function that plays trials, and returns their mean."""

    @njit
    def mean(trials):
        total = 0.0
        for _ in range(trials):
            total += game()
        return total / trials

    mean(1)
    return mean
