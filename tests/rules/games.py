"""Games to test with: two that are written out, and any number of small random ones."""

import itertools
import math
import random
import textwrap
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from pipeline import End, Rules
from pipeline.config import arguments
from pipeline.dice.stream import TrialDice
from pipeline.games.definition import by_the_rules
from pipeline.runner import Engine
from pipeline.workflow.solver import solve
from tests.helpers import ROOT, rows_of

CRAPS = (ROOT / "pipeline/games/shelf/craps.py").read_text(encoding="utf-8")

RACE = '''
from typing import NamedTuple

import pipeline
from pipeline import End, Rules


class Position(NamedTuple):
    seat: int = 1
    banked: int = 0
    opponent: int = 0
    turn: int = 0


class Race(Rules):
    """Pig, from the side of whoever is to move."""

    target: int = 12
    hold: int = 5

    outcomes = goals = ("player1_wins", "player2_wins")

    def start(self):
        return Position()

    def step(self, at, play):
        if at.turn and play.choose(["roll", "hold"], at.seat) == "hold":
            return Position(3 - at.seat, at.opponent, at.banked + at.turn)
        turn = at.turn + (face := play.roll()[0])
        if face == 1:
            return Position(3 - at.seat, at.opponent, at.banked)
        won = at.banked + turn >= self.target
        return End(self.goals[at.seat - 1]) if won else at._replace(turn=turn)

    @pipeline.strategy
    def steady(self, at, options):
        """Holds at a turn of `hold`."""
        return options[at.turn >= self.hold]
'''


def save(text, name="game.py"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def source(step, extra="", head=""):
    """The text of a game that has this body in its step."""
    members = f'outcomes = ("win", "lose")\n{textwrap.dedent(extra)}'
    return (
        f"from pipeline import End, Rules, strategy\n{head}\nclass Game(Rules):\n"
        f"    def step(self, position, play):\n{textwrap.indent(textwrap.dedent(step), ' ' * 8)}\n"
        f"{textwrap.indent(members, ' ' * 4)}\n"
    )


def game(step, **members):
    """A class whose step is a function of the position and `play`."""
    members = {"start": lambda self: 0, "step": lambda self, at, play: step(at, play)} | members
    return type("Game", (Rules,), members)


def solved(kind, **keys):
    return solve(arguments.read(arguments.from_python(kind, keys)))[0]


def replayed(one, trial, names):
    """A trial on `Die` objects, as a row."""
    experiment = one.experiment
    dice = TrialDice(experiment.seed, experiment.label, trial)
    return by_the_rules(experiment.game.events(experiment.params), one.setup.outcomes, names, dice)


def assert_engines_agree(one, first=0, count=1500, step=29):
    """The kernel plays enough to refill its lanes, and the user's own step plays samples."""
    kernel, plain = one.series(), one.series(Engine.DIE)
    played = rows_of(kernel, range(first, first + count))
    assert played[:200] == rows_of(plain, range(first, first + min(count, 200)))
    for at in range(0, count, step):
        assert played[at] == replayed(one, first + at, one.setup.statistics)
    counted = kernel.tally(range(first, first + count))
    histograms = [counted.outcomes, *map(counted.histogram, one.setup.statistics)]
    assert histograms == list(map(Counter, zip(*played, strict=True)))


SMALL_ROLLS = [
    {},
    {"count": 2, "sides": 3},
    {"count": 0},
    {"count": 3, "sides": 2},
    {"count": 2, "faces": [0, "skull", 0, 1]},
    {"count": 2, "faces": {"a": 3, "b": 0, "c": 1}},
    {"faces": {1: 999_999_937, 2: 63}},
]
WIDE_ROLLS = [
    {"count": 12},
    {"count": 3, "sides": 100},
    {"count": 45, "sides": 2},
    {"count": 2, "sides": 700},
    {"count": 9, "faces": {"a": 1000, "b": 15, "c": 500}},
    {"count": 4, "faces": {"a": 600_000_000, "b": 270_000_000}},
]


def random_game(seed, rolls, positions=4):
    """A game with cycles, several rolls in a step, counters, and negative statistics."""
    pick = random.Random(seed)
    asked = [pick.choices(rolls, k=pick.choice([0, 1, 1, 2])) for _ in range(positions)]
    asked = [own[:1] if any(roll in WIDE_ROLLS for roll in own) else own for own in asked]
    mixers = [pick.randrange(1, 97) for _ in range(positions)]
    amount = pick.choice([1, 1, 3, 5000])

    def step(at, play):
        faces = [face for roll in asked[at] for face in play.roll(**roll)]
        numbers = (face if isinstance(face, int) else len(face) + ord(face[0]) for face in faces)
        mixed = mixers[at] + sum(place * n for place, n in enumerate(numbers, 1))
        if mixed % 3:
            play.count("laps", amount * (mixed % 3))
        play.count("steps")
        lowest = [face for roll in asked[at] for face in throws(**roll)[0][0]]
        if faces != lowest and mixed % 5 < 3:
            return mixed % positions
        if at + 1 < positions and not faces:
            return at + 1
        return End([None, "win", "lose"][mixed % 3], gain=mixed % 7 - 3)

    # The rarest throw of a die may be its only way on, so the lowest one always ends the game.
    return game(step, outcomes=("win", "lose"))


_throws = {}


def throws(count=1, sides=6, faces=None):
    """Every sorted throw with its chance, by going through all ordered ones; or only the lowest."""
    key = count, sides, repr(faces)
    if key not in _throws:
        weights = faces if isinstance(faces, dict) else Counter(faces or range(1, sides + 1))
        listed, total = [face for face in weights if weights[face]], sum(weights.values())
        chances = defaultdict(float)
        every = itertools.product(range(len(listed)), repeat=count)
        for ordered in itertools.islice(every, 1 if len(listed) ** count > 999 else None):
            chance = math.prod(weights[listed[at]] / total for at in ordered)
            chances[tuple(listed[at] for at in sorted(ordered))] += chance
        _throws[key] = list(chances.items())
    return _throws[key]


class _Unanswered(BaseException):
    pass


class _Scripted:
    def __init__(self, answers, choose):
        self.answers, self.counts, self._choose = list(answers), Counter(), choose

    def roll(self, count=1, sides=6, faces=None):
        if not self.answers:
            raise _Unanswered(throws(count, sides, faces))
        return self.answers.pop(0)

    def choose(self, options, player=1):
        return options[self._choose]

    def count(self, name, by=1):
        self.counts[name] += by


def moves(rules, position, choice=0, answers=(), chance=1.0):
    """Each (chance, result, counts) of a step, found without the explorer."""
    play = _Scripted(answers, choice)
    try:
        return [(chance, rules.step(position, play), play.counts)]
    except _Unanswered as question:
        (every,) = question.args
    return [m for t, p in every for m in moves(rules, position, choice, (*answers, t), chance * p)]


def brute_force(kind, counter):
    """The chance of each (ending, value of a counter), by following the game to its end."""
    rules, ends = kind(), defaultdict(float)
    going, known = {(rules.start(), 0): 1.0}, {}
    while sum(going.values()) > 1e-14:
        after = defaultdict(float)
        for (position, value), mass in going.items():
            if position not in known:
                known[position] = moves(rules, position)
            for chance, result, counts in known[position]:
                key = result, value + counts[counter]
                (ends if isinstance(result, End) else after)[key] += mass * chance
        going = {key: mass for key, mass in after.items() if mass > 1e-20}
    return ends


def policy_value(rules, policy, worth):
    """Each position's value under a policy, with never ending worth 0; and whether all end."""
    size = len(policy)
    matrix, rewards = np.zeros((size, size)), np.zeros(size)
    for position, choice in enumerate(policy):
        for chance, result, counts in moves(rules, position, choice):
            rewards[position] += chance * worth(result, counts)
            if not isinstance(result, End):
                matrix[position, result] += chance
    leaks = 1 - matrix.sum(axis=1) > 1e-9
    can_end = np.linalg.matrix_power(np.eye(size) + matrix, size) @ leaks > 0
    values = np.zeros(size)
    inner = np.ix_(can_end, can_end)
    values[can_end] = np.linalg.solve(np.eye(can_end.sum()) - matrix[inner], rewards[can_end])
    reached = np.linalg.matrix_power(np.eye(size) + matrix, size)[0] > 0
    return values, bool(can_end[reached].all())
