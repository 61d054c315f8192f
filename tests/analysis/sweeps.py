"""Random configs, of our games and of others, whose findings are to be checked."""

import json
import random
from pathlib import Path

from pipeline.config.experiment import Faults
from pipeline.config.files import read_all
from pipeline.workflow import runs

GAMES = """
from typing import Literal
from pipeline import End, Rules, strategy


class Bet(Rules):
    dice: int = 2
    top: int = 2  # what it pays if all dice hit
    sides: int = 3
    felt: Literal["green", "red"] = "green"  # which changes nothing
    outcomes = ("win", "lose", "never")

    def step(self, position, play):
        hits = play.roll(self.dice, self.sides).count(1)
        if self.sides == 2:
            play.count("flips", self.dice)
        gain = self.top if hits == self.dice else hits
        return End("win", gain=gain) if hits else End("lose", gain=-1)


class Wave(Rules):
    x: int = 1
    shift: int = 0
    outcomes = ("up",)

    def step(self, position, play):
        high = play.roll(1, 4)[0] <= [1, 3, 2, 1, 2, 2, 3, 4][(self.x + self.shift) % 8]
        return End("up" if high else None, net=1 if high else -1)


class Push(Rules):
    seats: Literal[1, 2, 3] = 2
    limit: int = 4
    aim: Literal["win", "points", "together", "tug"] = "win"
    felt: int = 0

    @property
    def outcomes(self):
        return ["one", "two", "three"][: self.seats] + ["draw"]

    @property
    def goals(self):
        points = ["max a", "max b", "max c"]
        goals = {"win": self.outcomes, "points": points, "together": ["draw"] * 3}
        return (goals | {"tug": ["min a", "max a"]})[self.aim][: self.seats]

    def start(self):
        return (), 0

    def step(self, position, play):
        done, total = position
        if total and play.choose(["go", "stop"], len(done) + 1) == "stop":
            return self.next((*done, total))
        total += play.roll(1, 3)[0]
        return (done, total) if total <= self.limit else self.next((*done, 0))

    def next(self, done):
        if len(done) < self.seats:
            return done, 0
        is_draw = done.count(max(done)) > 1 or not any(done)
        outcome = "draw" if is_draw else self.outcomes[done.index(max(done))]
        return End(outcome, **dict(zip("abc", done)))

    @strategy
    def until(self, position, options, n: int = 2):
        return "go" if position[1] < n else "stop"

    @strategy
    def twin(self, position, options):
        return self.until(position, options)
"""
SCRIPTS = ["until", "twin", "random", "until(n=3)", "until(n=1)"]
BUST = ["always_roll", "always_pass", "hold_turn_4", "hold_turn_6", "until_ahead"]
# For each game: the values of its parameters, its seats, and the scripts that they can play.
CHOICES = {
    "bet.py": (
        {"dice": [1, 2, 3], "top": [0, 1, 2, 4, 9], "sides": [2, 3, 5], "felt": ["green", "red"]},
        0,
        [],
    ),
    "wave.py": ({"x": range(9), "shift": [0, 1, 4]}, 0, []),
    "risk attackers=2 defenders=2": ({"attackers": [1, 2, 3], "defenders": [1, 2]}, 0, []),
    "yahtzee": ({"sides": [2, 3, 6, 90], "dice": [2, 5, 11], "rolls": [1, 2, 3, 4, 9]}, 0, []),
    "push.py seats=1": ({"limit": [3, 4, 5], "aim": ["points", "win"]}, 1, SCRIPTS),
    "push.py": ({"limit": [3, 4, 5], "aim": ["win", "together"], "felt": [0, 1]}, 2, SCRIPTS),
    "push.py aim=points": ({"limit": [3, 4], "felt": [0, 1]}, 2, SCRIPTS),
    "push.py aim=tug": ({"limit": [3, 4]}, 2, SCRIPTS),
    "push.py limit=2": ({"seats": [2, 3]}, 2, SCRIPTS),
    "two-bust dice=2": ({"win_above": [7, 12, 18], "equal_turns": [True, False]}, 2, BUST),
    "two-bust": ({"bust_loses": ["score", "turn"], "equal_turns": [True, False]}, 2, BUST),
}


def write_games():
    head, *classes = GAMES.split("\n\nclass ")
    for source in classes:
        Path(f"{source.partition('(')[0].lower()}.py").write_text(f"{head}\n\nclass {source}")


def config(number):
    """A config's keys."""
    rng = random.Random(number)
    label = list(CHOICES)[number % len(CHOICES)]
    values, seats, scripts = CHOICES[label]
    game, *fixed = label.split()
    exact = rng.choice(["auto"] * 4 + ["no", "mixed"])
    players = scripts + ["optimal"] * 3 * (exact == "auto" and "seats" not in values)

    def some(pool, most):
        return list(dict.fromkeys(rng.choices(list(pool), k=rng.randint(1, most))))

    def entry():
        names = rng.sample(list(values), rng.randint(0, min(len(values), 1 if seats else 3)))
        return {name: some(values[name], 9 if at == 0 else 2) for at, name in enumerate(names)}

    entries = [entry() for _ in range(2 if exact == "mixed" else rng.choice([1, 1, 1, 2]))]
    if seats == 1:
        entries = [entry | {"player1": some(players, 4)} for entry in entries]
    elif seats:
        a, b, field = rng.choice(players), rng.choice(players), some(players, 3)
        shapes = [(a, b)], [(a, a)], [(a, b), (b, a)], [(field, field)], [(a, field)], [(field, b)]
        pairs = rng.choice([*shapes, [(field, some(players, 3))], [(a, a), (b, b)]])
        entries = [entry | {"player1": x, "player2": y} for entry in entries for x, y in pairs]
    if exact == "mixed":  # on rules of their own, so that no variant is both solved and not
        (name, pool), *_ = values.items()
        entries[-1] |= {"exact": "no", name: pool[-1]}
        entries[:-1] = [entry | {name: some(pool[:-1], 2)} for entry in entries[:-1]]
    keys = {"game": game, **dict(pair.split("=") for pair in fixed), "experiments": entries}
    lengths = rng.choice([[3], [150], [150], [20, 150]])
    return keys | {
        "trials": lengths,
        "seed": some([1, 2], 2),
        "exact": "no" if exact == "no" else "auto",
    }


def results(keys):
    """Those of a config, after `write_games`."""
    Path("sweep.yaml").write_text(json.dumps(keys))
    faults = Faults()
    configs = read_all([Path("sweep.yaml")], faults)
    faults.check()
    return runs.simulate(configs[0], ["distributions"], options=runs.Options(workers=1))
