"""Six kinds of function, as people write them. `by_numba.py` has the same games for numba."""

import random

LEAPS = {1: 38, 4: 14, 9: 31, 16: 6, 21: 42, 28: 84, 36: 44, 47: 26, 49: 11, 51: 67}
LEAPS |= {56: 53, 62: 19, 64: 60, 71: 91, 80: 100, 87: 24, 93: 73, 95: 75, 98: 78}


def two_dice():
    return random.randint(1, 6) + random.randint(1, 6)


def pass_line():
    """A short game that prints."""
    first = two_dice()
    if first in (2, 3, 7, 11, 12):
        return first in (7, 11)
    while (shown := two_dice()) not in (first, 7):
        print("No decision:", shown)
    return shown == first


def board(seats=4):
    """A list, and a table to look up."""
    places, mover = [0] * seats, 0
    while True:
        reached = places[mover] + random.randint(1, 6)
        if reached <= 100:
            places[mover] = LEAPS.get(reached, reached)
        if places[mover] == 100:
            return mover == 0
        mover = mover + 1 if mover + 1 < seats else 0


def martingale(purse=1000, enough=1500):
    """A long game of whole numbers."""
    stake = 1
    while 0 < purse < enough:
        stake = min(stake, purse)
        if random.randrange(38) < 18:
            purse, stake = purse + stake, 1
        else:
            purse, stake = purse - stake, 2 * stake
    return purse >= enough


def deepest_fall(purse=100.0, stake=5.0, bets=200):
    """Floats, and a fractional result."""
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


def points(cards):
    low = sum(cards)
    return low + 10 if low <= 11 and 1 in cards else low


def pontoon(stick=17):
    """A shuffled deck, and hands."""
    shoe = [min(rank, 10) for rank in range(1, 14)] * 4
    random.shuffle(shoe)
    mine, banks = [shoe.pop(), shoe.pop()], [shoe.pop(), shoe.pop()]
    while points(mine) < stick:
        mine.append(shoe.pop())
    if points(mine) > 21:
        return -1
    while points(banks) < 17:
        banks.append(shoe.pop())
    if points(banks) > 21:
        return 1
    return (points(mine) > points(banks)) - (points(mine) < points(banks))


def side_out(home=0.65, away=0.6):
    """Random floats, words and a dict."""
    won, serving = {"home": 0, "away": 0}, "home"
    while max(won.values()) < 15:
        if random.random() < (home if serving == "home" else away):
            won[serving] += 1
        else:
            serving = "away" if serving == "home" else "home"
    return won["home"] == 15
