"""The paused form of a whole game plays the trials of the unchanged one, and can be solved."""

import logging
import random
import textwrap
from collections import defaultdict
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline import InputError
from pipeline.engine.pausing import checks, paused
from pipeline.engine.plain.player import PlainPlayer
from pipeline.engine.traces import learner
from pipeline.engine.traces.player import LearntPlayer
from pipeline.games.definition import Depth
from pipeline.games.from_rules import sizes
from tests.helpers import cases, cli, solved
from tests.rules.games import save

KEY = (2026, 12)
HEAD = """
import random

TABLE = [2, 0, 1]

class Pot:
    def __init__(self, n):
        self.n = n

    def fill(self, most):
        for _ in range(most):
            if random.randint(0, 1):
                break
            self.n += 1
        else:
            return 2
        return self.n % 3

def climb(row, start=0):
    while start < 2:
        start += 1 + random.randrange(2)
        row.append(start)
        if len(row) > 3:
            return -1
    return start

def play():
    x, y, row, pot = 0, 1, [1], Pot(0)
    same, pots, table = row, [pot, pot], TABLE
"""
TAIL = "    return (x + 2 * y + sum(same) + 3 * pots[1].n + (table is TABLE) + (same is row)) % 5\n"
NUMBERS = [
    *("x", "y", "pot.n", "len(same)", "table[x % 3]", "random.randint(0, 1)", "climb(row)"),
    *("pot.fill(2)", "(pot.n + pots[0].fill(1))", "climb(same, start=pot.fill(1))"),
    *("(x and climb([]))", "(pot.fill(1) or y)", "(climb(row) if x % 2 else row[-1])"),
    *("max(len(row), climb(row))", "sum(climb([]) for _ in 'a')", "(random.random() < 0.25)"),
]
SIMPLE = ["x = {}", "y += {}", "pot.n += {}", "row[0] -= {}", "x, y = y, {}", "row = [{}]"]
COMPOUND = [
    "if {} % 2:\n{}\nelse:\n{}",
    "for _ in range({} % 2 + 1):\n{}\nelse:\n{}",
    "for x, pot in enumerate(pots[{} % 2 :]):\n{}\n{}",
    "for n in (1, 2):\n    try:\n        if {} % 2: break\n    finally:\n        y += n\n{}\n{}",
]


def program(pick, depth=2, in_loop=False):
    """Some statements, of which at most a few draw, so that all throws can be listed."""
    lines = []
    for _ in range(pick.randint(1, 2)):
        number = pick.choice(NUMBERS)
        if depth and pick.random() < 0.5:
            form = pick.choice(COMPOUND)
            is_loop = in_loop or form.startswith("for")
            bodies = program(pick, depth - 1, is_loop), program(pick, 0, in_loop)
            lines.append(form.format(number, *(textwrap.indent(body, "    ") for body in bodies)))
        elif pick.random() < 0.25:
            leave = pick.choice(["break", "continue", "return 7"] if in_loop else ["return 7"])
            lines.append(f"if {number} % 3 == 1:\n    {leave}")
        else:
            lines.append(pick.choice(SIMPLE).format(number))
    return "\n".join(lines)


def generated(seed):
    return HEAD + textwrap.indent(program(random.Random(seed)), "    ") + "\n" + TAIL


def whole(text, keys=""):
    label = f"{save(text)}:play exact=no {keys}"
    return solved(label, Depth(to_be_played=True)).setup.kernel.data.game


def rows(played):
    return played.outcomes.tolist(), {n: values.tolist() for n, values in played.statistics.items()}


def brute_force(text, most=3000):
    """The chance of each result, by running the text on every series of answers; or None."""
    chances, waiting = defaultdict(Fraction), [((), Fraction(1))]

    class Unanswered(BaseException):
        pass

    class Scripted:
        def answer(self, *ways):
            if (found := next(self.answers, None)) is None:
                raise Unanswered(*ways)
            return found

        def randint(self, low, high):
            return self.answer(*((n, Fraction(1, high - low + 1)) for n in range(low, high + 1)))

        def randrange(self, stop):
            return self.randint(0, stop - 1)

        def random(self):
            return self.answer((0.1, Fraction(1, 4)), (0.9, Fraction(3, 4)))

    exec(text, names := {})
    names["random"] = dice = Scripted()
    for _ in range(most):
        if not waiting:
            return chances
        answers, chance = waiting.pop()
        dice.answers = iter(answers)
        try:
            result = names["play"]()
            chances[result] += chance
        except Unanswered as question:
            waiting += [((*answers, answer), chance * p) for answer, p in question.args]
    return None


@settings(max_examples=cases(100))
@given(st.integers(0, 10**6))
def test_random_programs(monkeypatch, seed):
    monkeypatch.setattr(learner, "THINNING", {})
    monkeypatch.setattr(checks, "SAMPLED_TRIALS", 0)
    game = whole(text := generated(seed))
    expected, ours = rows(PlainPlayer(game).play(KEY, 0, 39)), checks.paused(game, False)
    assert rows(PlainPlayer(ours).play(KEY, 0, 39)) == expected, text
    assert rows(LearntPlayer(ours, game).play(KEY, 0, 39)) == expected, text
    if chances := brute_force(text):
        table = pipeline.exact("game.py:play", table="distributions")
        assert dict(zip(table["value"], table["exact"], strict=True)) == pytest.approx(chances), (
            text
        )


ALIKE = """
import random
from collections import Counter

SIDES, DICE = 6, 3

class Cube:
    def toss(self):
        self.up = random.randint(1, SIDES)

def play():
    cubes, kept = [Cube() for _ in range(DICE)], None
    for _ in range(3):
        for cube in cubes:
            if kept is None or cube.up != kept:
                cube.toss()
        (kept, many), = Counter(cube.up for cube in cubes).most_common(1)
    return many == DICE
"""


def test_a_pupils_yahtzee_has_the_chance_of_ours():
    ours = pipeline.exact("yahtzee", sides=[3, 4], dice=3)["exact"].tolist()
    theirs = pipeline.exact(f"{save(ALIKE)}:play", sides=[3, 4]).query("outcome == 'yes'")
    assert theirs["exact"].tolist() == pytest.approx(ours, rel=1e-12)


PIG = """
from pipeline import Rules, strategy

class Loops(Rules):
    goal: int = 9
    outcomes = goals = ("first", "second")

    def game(self, play):
        scores, seat = [0, 0], 0
        while True:
            points = 0
            while not points or play.choose(["roll", "hold"], seat + 1, seeing=SEEN) == "roll":
                (face,) = play.roll()
                points = 0 if face == 1 else points + face
                if not points:
                    break
                if scores[seat] + points >= self.goal:
                    return self.outcomes[seat]
            scores[seat] += points
            seat = 1 - seat

    @strategy
    def steady(self, seen, options):
        return options[seen[1] >= 4]
""".replace("SEEN", "(tuple(scores), points, seat)")


@pytest.mark.parametrize("players", ["optimal,optimal", "best_response,steady", "steady,random"])
def test_pig_as_two_loops_is_the_pig_of_the_shelf(players):
    seats = dict(zip(("player1", "player2"), players.split(","), strict=True))
    expected = pipeline.exact("pig-party", target=9, hold=4, **seats)["exact"].tolist()
    assert pipeline.exact(save(PIG), **seats)["exact"].tolist() == pytest.approx(expected)
    words = "simulate", "game.py", "trials=300", *map("=".join, seats.items()), "--format", "csv"
    assert cli(*words).stdout == cli(*words, "--engine", "die").stdout


def test_strategy_shows_the_local_variables():
    table = pipeline.exact(save(PIG), table="choices")
    assert table.loc[0, ["points", "scores", "seat", "option"]].tolist() == [2, "[0, 0]", 0, "roll"]


@pytest.mark.parametrize(
    ("before", "said"),
    [
        ("held = {'a', 'b'}", "a set whose order can vary is kept over the pause at game.py:5"),
        ("held = lambda: 1", "a function is kept over the pause at game.py:5"),
        ("held = [*range(30)]; random.shuffle(held)", "game.py:3: too many draws"),
        ("held = tuple([1]); held = held is tuple([2])", "game.py:3: `is` compares"),
    ],
)
def test_what_cannot_be_paused_is_simulated_and_named(before, said):
    loop = "    n = 0\n    while random.randint(1, 6) < 6:\n        n += 1\n"
    save(f"import random\ndef play():\n    {before}\n{loop}    return n + bool(held)")
    assert said in cli("simulate", "game.py:play", "trials=20").stderr


def test_a_difference_drops_the_paused_form(monkeypatch):
    monkeypatch.setattr(paused.Run, "iterate", lambda self, items: iter([*items][1:]))
    save(
        "import random\ndef play():\n    for n in (1, 2):\n        random.choice([n])\n    return n"
    )
    assert (
        "plays differently when it is paused" in cli("simulate", "game.py:play", "trials=9").stderr
    )
    monkeypatch.setattr(checks, "SAMPLED_TRIALS", 0)
    save(
        "import random\ndef play():\n    for n in (1, 2):\n        return n + random.randint(1, 2)"
    )
    with pytest.raises(InputError, match="plays differently when it is paused; use exact=no"):
        pipeline.simulate("game.py:play", trials=9)


def test_auto_has_a_budget_and_exact_has_none(monkeypatch, caplog):
    monkeypatch.setattr(sizes, "PAUSED_BUDGET", 100)
    monkeypatch.setattr("pipeline.engine.graph.explorer.ALONE_SECONDS", -1)
    monkeypatch.setattr("pipeline.engine.graph.explorer.MOVES_BETWEEN_LOOKS", 20)
    loop = "    n = 0\n    while n < 50:\n        n += random.randint(1, 6)\n    return n"
    save(f"import random\ndef play():\n{loop}")
    with caplog.at_level(logging.INFO):
        assert pipeline.simulate("game.py:play", trials=9)["verdict"].item() == "unsolved"
    assert "at game.py:4 the game has too many positions" in caplog.text
    assert pipeline.exact("game.py:play")["exact_mean"].item() == pytest.approx(50 + 5 / 3, 1e-6)
