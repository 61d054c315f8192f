"""Whatever is learnt, and whenever, the trials are those of plain Python."""

import linecache
import logging
import textwrap
import types

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pipeline
from pipeline import InputError
from pipeline.dice.kernel import FailedTrial, Played, RunSize
from pipeline.engine import plan, steps
from pipeline.engine.plain.player import PlainPlayer
from pipeline.engine.traces import instructions, learner, player, screening, tree
from pipeline.engine.traces.player import LearntPlayer
from pipeline.engine.traces.shapes import Unlearnable
from pipeline.games.definition import SolveOptions
from pipeline.rules import seats
from pipeline.runner import schedule
from pipeline.support import syntax
from pipeline.support.dependencies import Dependencies
from tests.helpers import ROOT, cases, cli, snapshot, solved, write
from tests.manual import blocks
from tests.rules.games import save, source

KEY = (2026, 12)
HEAD = """
import enum, functools, json, math
import numpy as np
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

class Mood(enum.Enum):
    CALM, WILD = 1, 2

class Pair(NamedTuple):
    low: int
    high: int

@dataclass(frozen=True)
class At:
    x: int = 1
    pair: Pair = Pair(0, 3)
    mood: Mood = Mood.CALM
    left: int = 4

@dataclass(frozen=True)
class Capped:
    n: int
    def __post_init__(self):
        object.__setattr__(self, "n", min(self.n, 9) + 1)

@functools.cache
def same(*numbers):
    return numbers
CHECKS = [callable]
"""
STEP = """
x, (y, z), mood = position.x, position.pair, position.mood
a, b = sorted(play.roll(2))
{}
play.count("sum", y % 1000)
if position.left == 0:
    return End("win" if x > y else None, x=x % 10**9, z=z % 7)
return At(x % 997 - 400, Pair(z % 50, y % 10**12), mood, position.left - 1)
"""
START = "def start(self): return At()"


def text_of(body):
    return source(STEP.format(textwrap.dedent(body)), START, HEAD)


def seated(text):
    names = {"__name__": __name__}
    exec(text, names)
    return seats.unseated(names["Game"], {})


def rows(played):
    return played.outcomes.tolist(), {n: values.tolist() for n, values in played.statistics.items()}


def assert_same_trials(game, count=150):
    """In two batches, of which the second finds most of its paths learnt."""
    traces = LearntPlayer(game)
    for first in (2**32 - count, 0):
        try:
            expected = rows(PlainPlayer(game).play(KEY, first, count))
        except FailedTrial as failure:
            with pytest.raises(FailedTrial) as raised:
                traces.play(KEY, first, count)
            assert raised.value.args == failure.args
        else:
            assert rows(traces.play(KEY, first, count)) == expected
    return traces


ATOMS = st.sampled_from([*"xyzab", "-3", "0", "2", "7", "2**31", "-2**47", "True"])
FORMS = [
    *(f"({{}} {op} {{}})" for op in ("+", "-", "*", "&", "|", "^")),
    *(f"({{}} {op} ({{}} or 5))" for op in ("//", "%")),
    *(f"({{}} {op} {{}})" for op in ("<", "<=", "==", "!=", ">", ">=", "and", "or")),
    *("min({}, {})", "max({}, {})", "abs({} - {})", "(-{} >> 2 + ({} > 0))", "({} % 5 > 1.5 + {})"),
    *("sorted([{}, {}, a])[1]", "({}, {})[b % 2]", "{{0: {}, 1: a}}.get({} % 3, -1)"),
    *("len({{{} % 3, {} % 4}})", "len(str({} % 12)) + {}", "divmod({}, -7)[{} % 2]"),
    *("int({} % 4 / 2) * {}", "Counter([{} % 3, {} % 3, a])[1]", "(({}, 1) < ({}, a))"),
    *("isinstance({}, int) + {}", "sum(range({} % 4), {})", "same({} % 3)[0] - {}"),
]
NUMBERS = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=4
)
STATEMENTS = [
    *(f"{name} = {{}}; {other} = {{}}" for name, other in ("xy", "yz", "zx")),
    "if {} > {}:\n    x, y = y, x",
    "for _ in range({} % 3):\n    z += {} + play.roll(1, 4)[0]",
    "while y > 100 + abs({} + {}):\n    y //= 7",
    "match {} % 4, mood:\n    case 0, Mood.CALM: mood = Mood.WILD\n    case int(n), _: y = n - {}",
    "x += play.chance(0.3) * {} + sum(play.roll(a % 3, faces={{0: 0.5, -2: 0.25, 5: 1}})) - {}",
    "h, r = play.draw([1, 2, 2, 5], 2); z = play.draw(r)[0][0] * {} + h[0] - {}",
    "z = sum(d > a for d in play.roll(15 + {} % 2)) + play.roll(3, 100)[1] - {}",
    "y = replace(position, x={}).x + Capped({} % 20).n",
    "if {} == {}:\n    play.count('rare', a - 3)",
]
LINES = st.builds(str.format, st.sampled_from(STATEMENTS), NUMBERS, NUMBERS)
BODIES = st.lists(LINES, min_size=1, max_size=3)


@settings(max_examples=cases(80))
@given(BODIES)
def test_random_steps(monkeypatch, body):
    monkeypatch.setattr(learner, "THINNING", {})
    assert assert_same_trials(seated(text_of("\n".join(body))), 40).learner.paths


@pytest.mark.parametrize("name", ["snakes-and-ladders", "farkle", "blackjack", "volley", "risk"])
def test_the_shelf(name, monkeypatch):
    monkeypatch.setattr(learner, "THINNING", {})
    game = solved(f"{name} exact=no", SolveOptions(to_be_played=True)).setup.kernel.data.game
    assert_same_trials(game, 8 if name == "farkle" else 100)


def test_a_deck_in_the_position_does_not_multiply_the_paths():
    step = """
        (card,), deck = play.draw(position[0])
        return (deck, position[1] * 2 + card) if deck else End(total=position[1])
    """
    traces = assert_same_trials(
        seated(source(step, "def start(self): return (*range(12),), 0")), 500
    )
    assert traces.learner.paths == sum(range(13))


@pytest.fixture
def at_any_cost(monkeypatch):
    """Learning starts after the first batch, and is never given up for the time that it takes."""
    monkeypatch.setattr(plan, "PLAIN_SECONDS", 0)
    monkeypatch.setattr(plan, "MOST_LOST", 1e9)


@pytest.fixture
def learning(at_any_cost, monkeypatch, caplog):
    """Simulates a game both ways, and returns what a run has said."""
    monkeypatch.setattr(schedule, "LONG_SECONDS", 0)

    def run(text, trials=300):
        save(text, "configs/game.py")
        config = write(f"game: game.py\nexact: no\ntrials: {trials}")
        cli("run", config, "--engine", "die", "--format", "csv", "--workers", 1)
        plain = snapshot()
        caplog.clear()
        with caplog.at_level(logging.INFO):
            pipeline.run(config, workers=1)
        assert snapshot() == plain
        return caplog.text

    return run


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("x += type(y) == int and y == 77", "game.py:39 uses type"),
        ("x += getattr(a, 'value', a)", "game.py:39 uses getattr"),
        ("x += a.__class__ == int", "uses __class__"),
        ("x += sum(map(CHECKS[0], [a, b]))", "it uses callable"),
        ("x += any(d == 6 for d in (a, b)) + all(d < 6 for d in (a, b))", "at compiled speed"),
        ("with open(__file__):\n    x += a", "has a `with` statement"),
        ("x += a is b", "compares with `is`"),
        ("x += mood is Mood.CALM or y is None", "at compiled speed"),
        ("x += len(json.dumps([a]))", "uses json.dumps"),
        (
            "x += int(np.sum([a, b]) * np.sqrt(a)) + int(np.array([a], np.uint8)[0] * 40)",
            "compiled",
        ),
        ("x += math.gcd(a, b) + math.isqrt(a) + math.floor(b / 4) + round(a**0.5)", "compiled"),
        ("x += same(a, b)[0] * y", "at compiled speed"),
        ("x += (y + 5) * 2**40 * 2**40 // 3**45 if a == b == 6 else 2**70 % 11", "compiled"),
        (
            "try:\n    x += 6 // (play.roll()[0] - 3)\nexcept Exception:\n    x = 0",
            "catches errors",
        ),
        ("try:\n    x += 6 // (a - b)\nexcept ZeroDivisionError:\n    x = 0", "at compiled speed"),
        ("self.last = a\nx += self.last", "changes last"),
        ("global last\nlast = a\nx += last", "changes last"),
        ("x += Capped(a + b).n", "at compiled speed"),
    ],
)
def test_what_a_stand_in_could_get_wrong(body, said, learning):
    assert said in learning(text_of(body))


def test_a_position_past_2_to_the_63(learning):
    step = "return position * 10**6 if play.roll() == (6,) else End(digits=len(str(position)))"
    assert "at compiled speed" in learning(source(step, "def start(self): return 1"), 3000)


def test_a_total_past_the_limit_is_refused():
    step = "play.count('gold', 10**12)\nreturn position + 1 if position < 1100 else End()"
    rare = f"if not position and play.roll(1, 50) != (1,):\n    return End()\n{step}"
    traces = LearntPlayer(seated(source(rare, "def start(self): return 0")))
    with pytest.raises(FailedTrial, match="gold must be from"):
        traces.play(KEY, 0, 999)


def test_a_constructor_does_not_run_twice(learning):
    step = "return End(n=position.n) if play.roll() > (4,) else Capped(position.n)"
    assert "at compiled speed" in learning(source(step, "def start(self): return Capped(0)", HEAD))


def test_division_by_zero_on_a_rare_path_is_pythons_own_error(at_any_cost):
    save(source("return End(x=1000 // (sum(play.roll(5)) - 30))"))
    plain = cli("simulate", "game.py", "exact=no", "--engine", "die", status=2).stderr
    with pytest.raises(InputError, match=r"game.py:5: ZeroDivisionError") as raised:
        pipeline.simulate("game.py", exact=False)
    assert str(raised.value) in plain


def test_a_fault_in_the_kernel_is_caught_and_what_it_counted_is_dropped(learning, monkeypatch):
    play, batches = LearntPlayer.play, []

    def going_wrong(self, *where):
        """From the third batch on, the kernel subtracts where it should add."""
        batches.append(where)
        if len(batches) == 3:
            write_word, self.learner.tree.code[:] = tree.Tree._write, 0
            monkeypatch.setattr(
                tree.Tree,
                "_write",
                lambda t, *w: (
                    write_word(t, instructions.SUBTRACT, *w[1:])
                    if w[0] == instructions.ADD and len(w) == 4
                    else write_word(t, *w)
                ),
            )
            self.__init__(self.game)
        played = play(self, *where)
        return played._replace(outcomes=1 + 0 * played.outcomes)  # so the first two are wrong too

    monkeypatch.setattr(LearntPlayer, "play", going_wrong)
    said = learning(source("return End('win', x=sum(play.roll(3)))"), 5000)
    assert "is played again in plain Python: a learnt path goes another way" in said


def test_a_wrong_roll_in_the_kernel_is_caught_by_a_replay():
    traces = LearntPlayer(seated(source("return End(x=play.roll()[0])")))
    traces.play(KEY, 0, 9000)  # after which the path is not due for long
    traces.learner.tree.code[traces.learner.tree.code == 6] = 5
    with pytest.raises(Unlearnable, match="replayed in Python went another way"):
        for first in range(9000, 9050):
            traces.play(KEY, first, 1)


def test_it_names_the_line_that_multiplies_the_paths(learning):
    step = "total = sum(play.roll(3, 10**5))\nreturn End(x=int(math.log(total)))"
    said = learning(source(step, head="import math"), 2000)
    assert "in plain Python, because configs/game.py:6 multiplies the paths" in said


def test_the_manuals_game_before_and_after_its_line_is_mended(learning):
    page = ROOT / "docs/engines.md"
    (game,) = (text for text in blocks(page, "python") if text.startswith("# savings.py"))
    notices = (said for said in blocks(page, "text") if said.startswith("savings"))
    before, after = (said.partition(" played ")[2].strip(".\n") for said in notices)
    assert before.replace("savings.py", "configs/game.py") in learning(game, 1000)
    assert after in learning(game.replace("int(money * 0.1)", "money // 10"), 1000)


def test_a_few_trials_are_not_worth_learning(learning):
    game = source("return End(x=sum(play.roll(2)))")
    assert "compiled" not in learning(game, 100)
    assert "compiled" in learning(game, 300)


def test_the_tree_has_a_cap(monkeypatch):
    monkeypatch.setattr(tree, "MAX_CODE", 500)
    with pytest.raises(Unlearnable, match="filled the room"):
        LearntPlayer(seated(text_of("x += len(str(a * b))"))).play(KEY, 0, 99)


def test_without_screening_a_difference_is_still_caught(learning, monkeypatch):
    monkeypatch.setattr(screening, "why_untraceable", lambda *_: "")
    assert "goes another way than the plain one" in learning(text_of("x += type(a) is int"))


TRUMP = """
from typing import NamedTuple
class Tile(NamedTuple):
    pips: int
    colour: str
GOLD = Tile(9, "gold")
BAG = [Tile(pips, "grey") for pips in range(99)] + [GOLD]
"""
RARE_DIFFERENCES = {
    "a rebuilt position": (
        source(
            "if position:\n    return End('win' if position is GOLD else 'lose')\n"
            "return play.draw(BAG)[0][0]",
            head=TRUMP,
        ),
        "a traced step goes another way",
    ),
    "a number that slips out": (
        source(
            "(n,) = play.roll(1, 1000) if play.roll(3) == (1, 1, 1) else (0,)\n"
            "return End(x=getattr(n, 'value', n))"
        ),
        "goes another way than plain Python for other numbers",
    ),
}


@pytest.mark.parametrize("case", RARE_DIFFERENCES)
def test_without_screening_a_rare_difference_is_caught(case, learning, monkeypatch):
    text, said = RARE_DIFFERENCES[case]
    assert "in plain Python, because configs/game.py:" in learning(text, 3000)
    monkeypatch.setattr(screening, "why_untraceable", lambda *_: "")
    monkeypatch.setattr(player, "REPLAYED", 0)
    monkeypatch.setattr(pipeline.runner.checkpoints.Checkpoints, "known", lambda *_: {})
    assert said in learning(text, 3000)


LONG_WALK = """
    left, tile, total = position
    if left:
        return left - 1, tile or play.draw(BAG)[0][0], total + 1
    return End('win' if tile is GOLD else 'lose', total=total)
"""


def test_a_long_trial_is_played_whole_if_its_position_holds_what_the_game_can_name(monkeypatch):
    monkeypatch.setattr(player, "REPLAYED", 0)
    monkeypatch.setattr(player, "STEPS_FOR_A_PATH", 0)
    game = seated(source(LONG_WALK, "def start(self): return 300, None, 0", TRUMP))
    with pytest.raises(Unlearnable, match="a traced step goes another way"):
        LearntPlayer(game).play(KEY, 0, 999)


def test_other_long_trials_are_played_whole_only_now_and_then(monkeypatch):
    step = """
        left, total = position
        return (left - 1, total + len(str(play.roll(1, 4000)[0]))) if left else End(total=total)
    """
    game, whole = seated(source(step, "def start(self): return 1000, 0")), []
    expected, result = rows(PlainPlayer(game).play(KEY, 0, 60)), PlainPlayer.result
    monkeypatch.setattr(learner, "THINNING", {})
    monkeypatch.setattr(player, "STEPS_FOR_A_PATH", 2)
    monkeypatch.setattr(PlainPlayer, "result", lambda *a: whole.append(a[1]) or result(*a))
    assert rows(LearntPlayer(game).play(KEY, 0, 60)) == expected
    assert len(whole) == 8 + 1  # two steps for each of 4,000 paths, and the last of the batch


def test_the_sample_of_a_batch_goes_by_its_size(monkeypatch):
    traces, sampled = LearntPlayer(seated(source("return End(x=play.roll()[0])"))), []
    play = PlainPlayer.play
    monkeypatch.setattr(PlainPlayer, "play", lambda *a: sampled.append(a[2:]) or play(*a))
    for count in (5, 4000, 60_000):
        traces.play(KEY, 0, count)
    assert sampled == [(4, 1), (3997, 3), (59_980, 20)]


@pytest.fixture
def timed(monkeypatch):
    """Plays 100 batches by a clock on which a plain trial takes 1 ms, and learning a path 10.

    Returns the time, as a share of plain Python's, and the last batch's engine.
    """
    now, play, learn = [0.0], PlainPlayer.play, learner.Learner.learn

    def taking(seconds, result):
        now[0] += seconds
        return result

    monkeypatch.setattr(plan, "time", types.SimpleNamespace(perf_counter=lambda: now[0]))
    monkeypatch.setattr(PlainPlayer, "play", lambda *a: taking(a[3] / 1000, play(*a)))
    monkeypatch.setattr(learner.Learner, "learn", lambda *a: taking(0.01, learn(*a)))
    monkeypatch.setattr(learner, "THINNING", {})

    def run(paths, size):
        game = seated(source(f"return End(x=len(str(play.roll(1, {paths})[0])))"))
        ours, expected = steps.Steps(game, ""), rows(play(PlainPlayer(game), KEY, 0, 10_000))
        ours.expect(size)
        batches = [ours.play(KEY, first, 100) for first in range(0, 10_000, 100)]
        assert rows(Played.joined(batches)) == expected
        return now[0] / 10, batches[-1].engine

    return run


@pytest.mark.parametrize("size", [RunSize(10_000), RunSize(), RunSize(20_000, 2)])
def test_learning_that_does_not_pay_loses_at_most_a_fifth(size, timed):
    share, engine = timed(5000, size)
    assert 1 < share < 1.21
    assert "in plain Python, because the run is too short to learn it" in engine


def test_a_long_run_learns_at_once_what_a_short_one_could_not_afford(timed):
    share, engine = timed(400, RunSize(10**6))
    assert share < 0.45  # 4 s for the paths, 0.3 s to time plain Python, 0.1 s for the samples
    assert "at compiled speed" in engine


def test_a_run_tells_the_kernel_its_size(monkeypatch):
    sizes = set()
    monkeypatch.setattr(steps.Steps, "expect", lambda _, size: sizes.add(size))
    pipeline.run(write("game: craps\nexact: no\ntrials: [300, 500]"), workers=2)
    assert sizes == {RunSize(500, 2)}


def test_a_draw_gives_the_very_cards_however_often_the_file_is_run():
    step = "return End('win' if play.draw([(1, 2), BLANK])[0][0] is BLANK else 'lose')"
    save(source(step, head="BLANK = tuple([0, 0])"))
    assert [pipeline.exact("game.py")["exact"][0] for _ in range(2)] == [0.5, 0.5]


@pytest.mark.parametrize(("sides", "said"), [(12, "a set whose order can vary"), (6, "compiled")])
def test_the_order_of_a_set(sides, said, learning):
    step = f"""
        if len(position) == 2:
            return End(first=next(iter(position)))
        return position | set(play.roll(1, {sides}))
    """
    assert said in learning(source(step, "def start(self): return frozenset()"), 2000)


@pytest.mark.parametrize(
    ("options", "member", "said"),
    [
        ("slots=True", "MOST: ClassVar[int] = 9", "at compiled speed"),
        ("", "notes: list = field(default_factory=list, compare=False)", "because a list is"),
        ("eq=False", "pass", "because a Pot is"),
    ],
)
def test_unusual_records(options, member, said, learning):
    head = "from dataclasses import dataclass, field\nfrom typing import ClassVar\n"
    head += f"@dataclass(frozen=True, {options})\nclass Pot:\n    n: int = 0\n    {member}"
    step = "return End(n=position.n) if position.n > 9 else Pot(position.n + play.roll()[0])"
    assert said in learning(source(step, "def start(self): return Pot()", head))


def test_any_exception_while_learning_means_plain_python(learning, monkeypatch):
    monkeypatch.setattr(tree.Tree, "add", lambda *_: [][0])
    with pytest.warns(pipeline.PipelineWarning, match="IndexError.* played in plain Python"):
        learning(text_of("x += a"))


def test_a_source_that_is_not_the_functions_is_not_screened(tmp_path):
    path = tmp_path / "edited.py"
    path.write_text("def step(n):\n    return type(n)")
    exec(compile(path.read_text(), str(path), "exec"), names := {"__name__": "edited"})
    assert "uses type" in screening.why_untraceable(Dependencies(names["step"]))
    path.write_text("def step(n):\n    return abs(n)  # mended")
    linecache.clearcache()
    assert "source of step cannot be found" in screening.why_untraceable(
        Dependencies(names["step"])
    )


@pytest.mark.parametrize("edited", ["n + 2", "n - 1"])
def test_a_source_with_another_number_or_operator_is_not_the_functions(tmp_path, edited):
    (path := tmp_path / "edited.py").write_text(f"def step(n):\n    return {edited}")
    exec(compile("def step(n):\n    return n + 1", str(path), "exec"), names := {})
    assert not syntax.definitions(names["step"])


@pytest.mark.parametrize("name", ["blackjack", "cant-stop", "farkle", "risk"])
def test_type_annotations_do_not_keep_a_game_from_being_learnt(name):
    assert (
        solved(f"{name} exact=no", SolveOptions(to_be_played=True)).setup.kernel.data.why_plain
        is None
    )
