"""A plain function, or a class with `def game`, is a game."""

import cProfile
import dataclasses
import enum
import random
import re
import sys
import textwrap
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline import End, Rules, strategy
from pipeline.engine.pausing.paused import PausedRules
from pipeline.engine.traces.player import LearntPlayer
from pipeline.engine.traces.shapes import Unlearnable
from pipeline.games.definition import SolveOptions
from pipeline.games.from_rules import loader
from pipeline.runner import chunks
from pipeline.support import pickling
from tests.helpers import ROOT, cli, python, run_configs, solved, write
from tests.manual import blocks


def save(text, name="mine.py"):
    Path(name).write_text("import random\n" + textwrap.dedent(text), encoding="utf-8")


def rows(game, **keys):
    found = pipeline.simulate(game, table="trials", **{"trials": 50, "exact": "no"} | keys)
    return found.drop(columns=["config", "seed", "trial"])


def unsolved(label):
    return solved(f"{label} exact=no", SolveOptions(to_be_played=True)).setup


def refusal(text, trials="trials=3000"):
    save(text)
    return cli("simulate", "mine.py:play", trials, "exact=no", status=2).stderr


BOXES = """
    BOXES, UNUSED = 4, 0.5
    TRIALS = 1000
    GOAL = 1
    LAST = BOXES * 10

    def play(goal=3, players=2, start=0, step=1, tags=(), *, loud=False, seed=7):
        print("the last is", LAST)
        return {"last": LAST, "sum": goal + players + start + step, "face": random.randint(1, 4)}
"""


def test_arguments_and_constants_are_parameters():
    save(BOXES)
    found = rows("mine.py:play", boxes=[4, 6], players=5, start=10, trials=1)
    label = "mine-play players=5 start=10"
    assert list(found["experiment"]) == [label, f"{label} boxes=6"]
    assert list(found["last"]) == [40, 60]
    assert list(found["sum"]) == [19, 19]
    listed = cli("games", "mine.py:play").stdout
    assert all(text in listed for text in ("goal=3", "boxes=4", "loud=false", "my_seed=7"))
    assert not any(text in listed for text in ("trials=", "tags", "goal=1", "unused"))


def test_what_is_a_constant():
    save("A: int = 3\nB, C = 2, -1.5\nD = A * 2\nE = 1\nE += 1\ndef play(): return A, B, D")
    found = rows("mine.py:play", a=4, b=9, trials=1)
    assert list(found.iloc[0])[2:] == [4, 9, 8]
    for derived in ("c=1", "d=1", "e=1"):
        cli("simulate", "mine.py:play", derived, status=2)


def test_a_replay_leaves_a_profiler_in_place():
    save("def play():\n    return random.randint(1, 1)")
    assert "result=1" in cProfile.Profile().runcall(cli, "replay", "mine.py:play").stdout


def test_an_imported_function_has_the_same_trials_as_its_file(monkeypatch):
    save(BOXES, "imported_boxes.py")
    monkeypatch.syspath_prepend(Path.cwd())
    import imported_boxes

    assert rows(imported_boxes.play).equals(rows("imported_boxes.py:play"))
    assert imported_boxes.random is random


def test_a_function_in_memory_is_taken_as_it_is(monkeypatch):
    save(
        "open('runs', 'a').write('x')\nN = 1\ndef play():\n    import late\n    return N", "kept.py"
    )
    save("", "late.py")
    monkeypatch.syspath_prepend(Path.cwd())
    with pytest.warns(ResourceWarning):
        import kept

    kept.N = 5
    assert set(rows(kept.play)["result"]) == {5}
    with pytest.raises(pipeline.InputError, match="make it an argument"):
        rows(kept.play, n=2)
    assert Path("runs").read_text() == "x"
    assert sys.modules["late"].random is random  # though a trial was the first to import it


def test_a_default_follows_the_constant_that_it_is_made_from():
    save("DICE = 2\ndef play(n=DICE * 2):\n    return n")
    found = pipeline.exact("mine.py:play", dice=[2, 3])
    assert list(found["exact_mean"]) == [4, 6]
    assert found["n"].isna().all()
    assert pipeline.exact("mine.py:play", dice=3, n=4)["exact_mean"].item() == 4


@pytest.mark.parametrize(
    ("given", "kind"),
    [
        *[(whole, "int") for whole in ("6", "1..3", "1e3", "2,3", [1, 2])],
        *[(real, "float") for real in ("1.0", "1/3", "1,2.5", "0.1..0.3:0.1", "50%", 2.0)],
        *[(True, "bool"), ("true,false", "bool"), ("red", "str"), ("red,3", "str")],
    ],
)
def test_an_argument_takes_its_type_from_its_values(given, kind):
    save("def play(x):\n    return type(x).__name__")
    for game in ("mine.py:play", lambda x: type(x).__name__):
        assert set(rows(game, x=given, trials=1)["outcome"]) == {kind}


def test_a_word_that_could_be_a_truth_value_is_not_guessed_at():
    with pytest.raises(pipeline.InputError, match="write true or false"):
        rows(lambda cheat: bool(cheat), cheat="no")


def test_names_of_ours_get_a_prefix():
    save("SEED = 2\ndef play(rate, trials=3, game=1):\n    return rate * trials + game * SEED")
    found = pipeline.exact("mine.py:play", my_rate=2, my_trials=6, my_seed=10)
    assert found[["my_rate", "my_trials", "my_game", "exact_mean"]].values.tolist() == [
        [2, 6, 1, 22]
    ]


def test_a_text_is_stored_only_if_it_is_set():
    save("TOKEN, USED = 'hush-1', 'hush-2'\ndef play(key='hush-3'):\n    return len(USED + key)")
    write("game: ../mine.py:play\ntrials: 10\nexperiments: [{seed: 1}, {used: open}]")
    run_configs()
    cli("report")
    assert set(pipeline.load(table="statistics")["used"].dropna()) == {"open"}
    for path in Path("results").rglob("*.parquet"):
        assert "hush" not in f"{pq.read_table(path).to_pydict()}{pq.read_metadata(path).metadata}"
    assert "hush" not in Path("results/report/index.html").read_text(encoding="utf-8")


def test_an_annotated_argument_needs_a_value():
    save("def play(sides: int, bias: float = 1):\n    return int(sides + 2 * bias)")
    assert set(rows("mine.py:play", sides=1, bias=1.5)["result"]) == {4}
    assert "sides has no default" in cli("simulate", "mine.py:play", status=2).stderr


class Side(enum.Enum):
    HEADS, TAILS, EDGE = range(3)


class Toss(NamedTuple):
    side: Side
    spins: int


@dataclasses.dataclass
class Score:
    points: int
    verdict: str


@pytest.mark.parametrize(
    ("value", "wanted"),
    [
        (True, {"outcome": "yes"}),
        ("draw", {"outcome": "draw"}),
        (Side.TAILS, {"outcome": "TAILS"}),
        (-3, {"outcome": "none", "result": -3}),
        ((2, "win", True), {"outcome": "win", "result_1": 2, "result_3": 1}),
        ({"how": "win", "turns": 4.0}, {"outcome": "win", "turns": 4}),
        (Toss(Side.HEADS, 2), {"outcome": "HEADS", "spins": 2}),
        (Score(7, "fair"), {"outcome": "fair", "points": 7}),
        ({"as": "mage", "ends": [4, 2]}, {"outcome": "mage", "ends_1": 4, "ends_2": 2}),
        ({"as": "mage", "arm": "axe"}, {"outcome": "mage", "arm_axe": 1}),
        ([3, 5], {"outcome": "none", "result_1": 3, "result_2": 5}),
        (End("win", gain=2), {"outcome": "win", "gain": 2}),
    ],
)
def test_results(value, wanted):
    assert rows(lambda: value).drop(columns="experiment").iloc[0].to_dict() == wanted


def test_outcomes_that_never_come_are_known_from_annotations_and_returns():
    def by_literal() -> Literal["a", "b"]:
        return "a".lower()

    def by_record() -> Toss:
        return Toss(Side(0), 1)

    def by_returns():
        if random.random() < 1e-9:
            return "rare", 1
        return ("usual" if random.randint(1, 1) else "never"), 0

    def outcomes(game):
        return list(pipeline.simulate(game, trials=10, exact="no")["outcome"])

    assert outcomes(by_literal) == ["a", "b"]
    assert outcomes(by_record) == ["HEADS", "TAILS", "EDGE"]
    assert outcomes(by_returns) == ["rare", "usual", "never"]


def test_a_later_stranger_shows_the_annotation():
    said = refusal(
        "def play():\n    w = 'usual' if random.randrange(20_000) else 'odd'\n    return w",
        "trials=1e6",
    )
    assert "-> Literal['usual', 'odd']" in said


@pytest.mark.parametrize(
    "use",
    [
        "def face(): return random.randint(1, 6)",
        "from random import randint as r\ndef face(): return r(1, 6)",
        "from random import *\ndef face(): return randint(1, 6)",
        "def face():\n    import random as r\n    return r.randrange(1, 7)",
        "def face(draw=random.choice): return draw(range(1, 7))",
        "from neighbour import face",
        "import importlib\ndef face(): return importlib.import_module('random').randint(1, 6)",
    ],
)
def test_random_is_ours_however_it_is_imported(use):
    class MinePlay(Rules):
        def step(self, position, play):
            return End(result=play.roll()[0])

    save("def face(): return random.randint(1, 6)", "neighbour.py")
    save(f"{use}\ndef play():\n    return face()")
    before = random.getstate()
    assert rows("mine.py:play").equals(rows(MinePlay))
    assert random.getstate() == before


def test_a_notebook_keeps_its_random_and_its_classes():
    cell = """
import random
from random import choice
class Cup:
    def throw(self):
        random.seed(1)
        return choice([1, 2]) + random.randint(0, 1)
def play():
    import random as inner
    print("thrown")
    return Cup().throw() + inner.randint(0, 0)
"""
    exec(cell, names := {"__name__": "__main__"})
    throw = names["Cup"].throw
    assert set(rows(names["play"])["result"]) == {1, 2, 3}
    assert (names["random"], names["Cup"].throw, "print" in names) == (random, throw, False)
    assert len({names["play"]() for _ in range(20)}) == 1  # since its `seed` is real


@pytest.mark.parametrize(
    "driver",
    [
        "print(sum(play() for _ in range(10**12)))",
        "while True:\n    try:\n        n = int(input('How many? '))\n    except:\n        pass",
        "import sys\nn = int(sys.argv[1]) if sys.argv[1:] else 10**12\nwhile n: play()",
        "import pipeline\nprint(pipeline.simulate(play))",
        "import pipeline\nprint(pipeline.simulate('mine.py:play'))",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('n')\np.parse_args()",
    ],
)
def test_a_driver_is_not_run(driver):
    save(
        f"print('Hi')\ndef play():\n    print('hello')\n    return random.random() < 0.5\n{driver}"
    )
    done = cli("simulate", "mine.py:play", "trials=100", "exact=no")
    assert "100 trials" in done.stdout
    assert not {"Hi", "hello"} & set(done.output.split())


def test_without_a_name_the_functions_are_listed():
    save("def deal(): return random.random()\ndef play(): return deal() < 1\nwhile True: play()")
    said = cli("simulate", "mine.py", status=2).stderr
    assert "mine.py:play" in said and "deal and play" in said and "Any function" in said
    assert "did you mean play?" in cli("simulate", "mine.py:pley", status=2).stderr


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        (
            "n = 0\ndef play():\n    global n\n    n += 1\n    return n",
            5,
            "reads n before it has set it",
        ),
        (
            "DECK = [1, 2, 3]\ndef play():\n    a = DECK[0]; random.shuffle(DECK)\n    return a",
            4,
            "variable DECK",
        ),
        (
            "LOG = []\ndef play():\n    random.randrange(900) or LOG.append(1)\n    return 1",
            4,
            "variable LOG",
        ),
        ("class P:\n    n = 0\ndef play():\n    P.n += 1\n    return 1", 5, "variable P"),
        ("def play(seen=[]):\n    seen.append(1)\n    return 1", 2, "default argument"),
        ("def play():\n    return int(input('Guess: '))", 3, "input()"),
        ("from secrets import randbelow\ndef play():\n    return randbelow(6)", 4, "randbelow"),
        ("import os\ndef play():\n    return os.urandom(1)[0]", 4, "os.urandom"),
        ("import time\ndef play():\n    return time.time_ns() % 10**9", 3, "a clock"),
        ("def play():\n    n = random.randint(1, 6)\n    return n * 1e999", 4, "finite number"),
        ("def play():\n    return random.random() * 1e30", 3, "must be from"),
        ("def play():\n    return random.randint(0, 1) or True and False", 3, "both truth values"),
        ("def play():\n    return {'x': random.choice([2, True])}", 3, "x has both truth values"),
        ("def play():\n    return [1] * random.randint(1, 2)", 3, "different lengths"),
        ("def play():\n    random.seed(random.randint(1, 5))\n    return 1", 3, "seed is called"),
        (
            "import functools\n@functools.cache\ndef door(): return random.randint(0, 1)\n"
            "def play():\n    return door()",
            3,
            "door remembers what it has drawn",
        ),
        ("ON = [0]\ndef play():\n    ON[0] = 1 - ON[0]\n    return 1", 4, "variable ON"),
        ("def play():\n    random.random()", 3, "returns None"),
        ("def play(n):\n    return n", 2, "no default"),
        ("def play():\n    return random.randint(3, 2)", 3, "empty range"),
        ("X = random.randint(1, 6)\ndef play():\n    return X", 2, "give a number or a word as x="),
    ],
)
def test_refusals(text, line, problem):
    said = refusal(text)
    assert f"mine.py:{line}: " in said and problem in said, said
    assert said.count("mine.py:") - said.count("mine.py:play") == 1
    assert not re.search(r"\bplay\.|\bstep\b|position|\bEnd\b", said)


def test_global_in_an_inner_function_looks_past_a_local_of_that_name():
    save("""
        bonus = 20
        def play():
            bonus = 1
            def inner():
                global bonus
                return bonus + random.randint(1, 6)
            return inner() + bonus
    """)
    assert set(rows("mine.py:play")["result"]) == set(range(22, 28))


def test_a_second_word_is_no_outcome():
    def hero():
        if random.randint(0, 1):
            return random.choice(["rogue"]), "axe"
        return "knight", "bow"

    assert list(pipeline.exact(hero)["outcome"]) == ["knight", "rogue"]
    found = pipeline.exact(hero, table="statistics")
    assert dict(found[["statistic", "exact_mean"]].values) == {
        "result_2_axe": 0.5,
        "result_2_bow": 0.5,
    }


def test_only_what_the_game_names_of_a_library_counts():
    save("import numpy as np\ndef play():\n    return np.bincount([random.random() < 0.5]).size")
    assert not unsolved("mine.py:play").kernel.why_uncacheable


def test_a_long_history_is_cut_short():
    said = refusal(
        "def play():\n    for _ in range(99): random.shuffle([*range(52)])\n    return 1 / 0"
    )
    assert "ZeroDivisionError" in said.splitlines()[0]
    assert "91 more" in said and len(said) < 800


BORROWING = """
    hero = {"attack": 5}
    def play():
        hero["attack"] += 3
        damage = int(hero["attack"] * random.uniform(0.5, 1.5))
        hero["attack"] -= 3
        return damage
"""


def test_an_exploration_that_is_given_up_leaves_nothing_behind():
    save(BORROWING)
    found = pipeline.simulate("mine.py:play", trials=3000)
    assert found["mean"].item() == pytest.approx(7.5, abs=4.5 * 2.3 / 3000**0.5)
    assert (
        found["mean"].item()
        == pipeline.simulate("mine.py:play", trials=3000, exact="no")["mean"][0]
    )


def test_nor_does_learning_that_is_given_up():
    save(BORROWING)
    game = loader.load(Path("mine.py"), "play", {}).open({})
    with pytest.raises(Unlearnable):
        LearntPlayer(PausedRules(game).seated(game)).play((1, 2), 0, 10)
    assert game.watch.code.__globals__["hero"] == {"attack": 5}


@pytest.mark.parametrize("command", ["exact", "simulate"])
@pytest.mark.parametrize("undone", ["", "if n == 20_000: POT['size'] = 10"])
def test_a_rare_change_is_found_by_exploring(command, undone):
    lines = ["n = random.randint(1, 20_000)", "if n == 1: POT['size'] = 1000", undone]
    save("\n    ".join(["POT = {'size': 10}\ndef play():", *lines, "return POT['size']"]))
    assert "variable POT" in cli(command, "mine.py:play", "trials=5", status=2).stderr


def test_nothing_is_solved_through_a_cache_that_holds_a_draw():
    save(
        """
        import functools
        @functools.cache
        def door(number):
            return random.randint(0, 1)
        def play():
            door.cache_clear()
            total = 0
            for _ in range(2):
                total += door(0)
            return total
        """
    )
    found = pipeline.exact("mine.py:play", table="distributions")
    assert dict(found.query("exact > 0")[["value", "exact"]].values) == {0: 0.5, 2: 0.5}


def test_draws_that_only_look_unusual():
    def seats():
        random.shuffle(order := {0: 10, 1: 20})
        return order[0]

    def lottery():
        return random.choices([0, 1, 100], weights=[0.9, 0.1, 1 / 292_201_338])[0]

    assert pipeline.exact(seats)["exact_mean"].item() == 15
    mean = pipeline.exact(lottery)["exact_mean"].item()
    assert mean == pytest.approx(292_202_338 / 2_922_013_390, rel=1e-12)


def test_replay_shows_what_is_printed_among_the_rolls():
    save("def play():\n    print('got', random.randint(1, 1))\n    return random.randint(2, 2)")
    lines = cli("replay", "mine.py:play").stdout.splitlines()
    assert lines[1:] == ["rolled 1 on a d1", "> got 1", "rolled 1 on a d1", "outcome=none result=2"]


def test_a_function_may_roll_thousands_of_times():
    assert set(rows(lambda: sum(random.randint(1, 1) for _ in range(3000)))["result"]) == {3000}


def test_a_config_its_checkpoints_and_its_report():
    save(BOXES)
    write("game: ../mine.py:play\nboxes: [4, 5]\ntrials: 500\nexact: no")
    run_configs()
    assert set(pipeline.load(table="statistics")["boxes"]) == {4, 5}
    cli("report")
    setups = []
    for text in (BOXES, f"{BOXES}    # a comment", BOXES.replace("(1, 4)", "(1, 5)")):
        save(text)
        setups.append(unsolved("mine.py:play"))
    assert setups[0].fingerprint == setups[1].fingerprint != setups[2].fingerprint
    assert not setups[0].kernel.why_uncacheable


def test_an_edit_to_the_file_during_a_run_is_no_change_by_a_trial():
    save(BOXES)
    kernel = unsolved("mine.py:play").kernel
    before = kernel.play(kernel.data, (1, 2), 0, 50).statistics["face"]
    save("def play(): return 0")
    assert list(kernel.play(kernel.data, (1, 2), 0, 50).statistics["face"]) == list(before)


class Climb(Rules):
    """Two climbers add throws to their height, and fall to their last camp on a 1."""

    top: int = 12
    outcomes = goals = ("first", "second")

    def game(self, play):
        self.camps = [0, 0]
        while True:
            for seat in (0, 1):
                if self.turn(seat, play) >= self.top:
                    return self.outcomes[seat]

    def turn(self, seat, play):
        gain = 0
        while (face := play.roll()[0]) > 1:
            gain += face
            play.count("throws")
            if play.choose(["on", "camp"], seat + 1, seeing=gain) == "camp":
                self.camps[seat] += gain
                break
        return self.camps[seat]

    @strategy
    def careful(self, gain, options):
        return "camp" if gain >= 6 or max(self.camps) + gain >= self.top else "on"

    @strategy
    def moody(self, gain, options):
        return random.choice(options)


def test_a_class_with_a_game():
    keys = {"player1": "careful", "player2": "moody", "exact": "no"}
    found = rows(Climb, **keys, trials=200)
    steps = pipeline.simulate(Climb, table="steps", **keys, trials=200)
    assert list(found["outcome"]) == list(steps["outcome"].dropna())
    assert set(found["outcome"]) == {"first", "second"}
    assert found["throws"].max() > 5


def test_the_manuals_blackjack_plays_the_hands_of_the_shelf():
    save(blocks(ROOT / "docs/functions.md", "python")[-1])
    ours, shelved = (rows(game, player1="fixed", trials=500) for game in ("mine.py", "blackjack"))
    assert ours[["outcome", "gain"]].values.tolist() == shelved[["outcome", "gain"]].values.tolist()


def test_a_person_sees_the_rolls_before_each_choice():
    save(
        """
        from pipeline import Rules
        class Twice(Rules):
            goals = ("max result",)
            def game(self, play):
                return sum(play.choose([0, face], seeing=face) for face in (*play.roll(1, 1),) * 2)
        """
    )
    said = cli("play", "mine.py", input="2\n2\n").stdout
    assert said.index("rolled 1") < said.index("your choice")
    assert said.count("rolled 1") == 1 and "result 2" in said


def test_a_sent_function_that_imports_random_itself_still_gets_ours(monkeypatch):
    def play():
        import random

        return random.randint(1, 10**6)

    def as_on_a_worker(series, trials, usual=chunks.play):
        kernel = pickling.load(pickling.pack(series.kernel, [__name__]), is_copy=True)
        return usual(dataclasses.replace(series, kernel=kernel), trials)

    here = pipeline.simulate(play, exact=False, trials=50)
    monkeypatch.setattr(chunks, "play", as_on_a_worker)
    assert pipeline.simulate(play, exact=False, trials=50).equals(here)


def test_workers_play_the_same_trials():
    save("import neighbour\nSIDES = 6\ndef play():\n    print(1)\n    return neighbour.face(SIDES)")
    save("def face(n):\n    from random import randint\n    return randint(1, n)", "neighbour.py")
    kernel = unsolved("mine.py:play sides=9").kernel
    Path("parcel").write_bytes(pickling.pack(kernel))
    code = """
import concurrent.futures, pathlib, sys
from pipeline.games.definition import SolveOptions
from pipeline.runner import chunks
from pipeline.support import pickling
kernel = pickling.unpack(pathlib.Path("parcel").read_bytes())
sys.setswitchinterval(1e-5)
def total(first):
    return kernel.play(kernel.data, (1, 2), first, 5000).statistics["result"].sum()
totals = list(concurrent.futures.ThreadPoolExecutor(4).map(total, range(0, 20_000, 5000)))
print(sum(totals), file=open("total", "w"))
"""
    assert not python(code).stderr
    here = kernel.play(kernel.data, (1, 2), 0, 20_000).statistics["result"]
    assert (int(Path("total").read_text()), here.max()) == (here.sum(), 9)
