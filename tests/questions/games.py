"""Games for questions, each with its results worked out by other means."""

import itertools
import random
from collections import Counter
from fractions import Fraction

from pipeline import End, Rules


class Duel(Rules):
    """Swing until a 1 or a 6. It has a counter that rises, a fractional one, and one that falls."""

    outcomes = ("Big Win", "pass", "lose")
    armour: int = 3

    def start(self):
        return 0

    def step(self, streak, play):
        (face,) = play.roll()
        play.count("swings")
        play.count("cost", 0.25)
        play.count("net", 1 if face > self.armour else -1)
        if face == 6:
            return End("Big Win", prize=streak / 3)
        if face == 1:
            return End("pass" if streak else "lose", prize=0)
        return min(streak + 1, 3)


def duels(longest=150):
    """The chance of each result of `Duel` with up to so many swings, as a list of pairs."""
    found, going = [], {0: Fraction(1)}  # by net
    for swings in range(1, longest + 1):
        streak, onward = min(swings - 1, 3), Counter()
        for net, chance in going.items():
            both = {"swings": swings, "cost": Fraction(swings, 4)}
            won = {"outcome": "Big Win", "prize": Fraction(streak, 3), "net": net + 1}
            lost = {"outcome": "pass" if streak else "lose", "prize": 0, "net": net - 1}
            found += [(both | result, float(chance / 6)) for result in (won, lost)]
            onward[net + 1] += chance / 3
            onward[net - 1] += chance / 3
        going = onward
    return found


class Shares(Rules):
    """Three points go to three seats at random, and each seat has a counter."""

    outcomes = ()
    goals = ("max a", "max b", "max c")
    lead: int = 0

    def start(self):
        return 1

    def step(self, number, play):
        play.count(play.roll(faces="abc")[0])
        if number < 3:
            return number + 1
        play.count("a", self.lead)
        return End()


def pool(dice=4):
    faces = [random.randint(1, 6) for _ in range(dice)]
    return {"highest": max(faces), "ones": faces.count(1), "third": sum(faces) / 3}


def pools(dice=4):
    throws = list(itertools.product(range(1, 7), repeat=dice))
    results = (
        {"highest": max(t), "ones": t.count(1), "third": Fraction(sum(t), 3)} for t in throws
    )
    return [(result, 1 / len(throws)) for result in results]


def bet(stake=2):
    """Ten even bets, each of so many percent of the money."""
    money = 1000
    for _ in range(10):
        money += money * stake // 100 * (1 if random.randint(1, 20) > 11 else -1)
    return {"money": money, "ahead": money > 1010}


def mean(results, value, condition=lambda result: True):
    kept = [(result, chance) for result, chance in results if condition(result)]
    return sum(float(value(r)) * chance for r, chance in kept) / sum(chance for _, chance in kept)
