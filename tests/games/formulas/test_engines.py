"""The exact answer against brute force, and the rolls against both that and the manual."""

import itertools
import operator
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import pipeline
from pipeline.dice.stream import TrialDice, group_faces, key_for
from pipeline.errors import InputError, PastLimit
from pipeline.games.definition import FULL, by_the_rules
from pipeline.games.formulas.game import ROLL
from pipeline.games.formulas.notation import spelled
from tests.helpers import cases, cli

TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SIGNS = TESTS | {"==": operator.eq, "!=": operator.ne, "max": max, "min": min}
SIGNS |= {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv}
TESTS |= {"=": operator.eq}


def combined(laws, function):
    """The distribution of a function of independent values, from every way they can fall."""
    found = Counter()
    for way in itertools.product(*(law.items() for law in laws)):
        values, chance = [value for value, _ in way], Fraction(1)
        for _, part in way:
            chance *= part
        found[int(function(values))] += chance
    return found


@st.composite
def pools(draw):
    """The text of some dice, with their distribution."""
    sides = draw(st.sampled_from([1, 2, 3, 4, 6, "F"]))
    faces = [-1, 0, 1] if sides == "F" else list(range(1, sides + 1))
    explodes = len(faces) > 2 and draw(st.integers(0, 3)) == 0
    count = draw(st.integers(0, 2 if explodes else 4))
    tests = st.tuples(st.sampled_from(sorted(TESTS)), st.integers(-1, 5))
    reroll, (sign, face) = draw(st.sampled_from(["", "", "r", "ro"])), draw(tests)
    text = f"{count}d{sides}" + (f"{reroll}{sign}{face}" if reroll else "")
    left = [f for f in faces if reroll != "r" or not TESTS[sign](f, face)]
    assume(len(left) > explodes)
    die = throw = {f: Fraction(1, len(left)) for f in left}
    if reroll == "ro":
        die = throw = combined([die, die], lambda two: two[TESTS[sign](two[0], face)])
    if explodes:
        text, top = text + "!", faces[-1]
        for _ in range(next(n for n in itertools.count() if len(left) ** (n + 1) >= 10**12)):
            die = combined([throw, die], lambda two: sum(two) if two[0] == top else two[0])
    keep, n = draw(st.sampled_from(["", "kh", "kl", "dh", "dl"])), draw(st.integers(0, count))
    success = draw(st.none() | tests)
    text += (f"{keep}{n}" if keep else "") + ("cs{}{}".format(*success) if success else "")

    def value(shown):
        shown = sorted(shown, reverse=keep.endswith("h"))
        shown = shown[:n] if keep.startswith("k") else shown[n:] if keep else shown
        return sum(TESTS[success[0]](f, success[1]) if success else f for f in shown)

    return text, combined([die] * count, value)


@st.composite
def formulas(draw, depth=2):
    kind = draw(st.sampled_from(["dice", "dice", "number", *(["sign"] * 4 + ["minus"]) * depth]))
    if kind == "dice":
        return draw(pools())
    if kind == "number":
        return str(n := draw(st.integers(0, 9))), {n: Fraction(1)}
    a, first = draw(formulas(depth - 1))
    if kind == "minus":
        return f"-({a})", combined([first], lambda values: -values[0])
    (b, second), sign = draw(formulas(depth - 1)), draw(st.sampled_from(sorted(SIGNS)))
    assume(len(first) * len(second) < 3000 and (sign != "/" or min(second) > 0))
    text = f"{sign}({a}, {b})" if sign.isalpha() else f"({a}) {sign} ({b})"
    return text, combined([first, second], lambda two: SIGNS[sign](*two))


def made(text):
    try:
        return ROLL.make(formula=spelled(text))
    except InputError as error:  # the bounds on a divisor are wider than its values
        assume("divisor" not in str(error))
        raise


def solved(text):
    return ROLL.prepare(made(text), FULL).solve(FULL)


@settings(max_examples=cases(1500))
@given(formulas())
def test_the_exact_answer_is_that_of_brute_force(formula):
    text, law = formula
    for spelling in (text, spelled(text)):
        exact = solved(spelling)
        if exact.distributions:
            (found,) = exact.distributions
            chances = dict(zip(found.listed.tolist(), found.chances.tolist(), strict=True))
            assert chances == {value: float(chance) for value, chance in law.items()}
            assert found.mean == float(sum(value * chance for value, chance in law.items()))
        else:
            assert exact.chances == [float(law[1]), float(law[0]), 0]


@settings(max_examples=cases(1000))
@given(formulas(), st.sampled_from([0, 10**12]))
def test_the_kernel_rolls_the_trials_of_the_rules(formula, first):
    text, law = formula
    params, key = made(text), key_for(3, "any", first)
    setup, events = ROLL.prepare(params, FULL), ROLL.events(params)
    arrays = setup.kernel.play(setup.kernel.data, key, first % 2**32, 30)
    trials = (TrialDice(3, "any", first + n) for n in range(30))
    rows = [by_the_rules(events, setup.outcomes, setup.statistics, trial) for trial in trials]
    assert list(zip(*(array.tolist() for array in arrays), strict=True)) == rows
    assert {row[1] if setup.statistics else 1 - row[0] for row in rows} <= set(law)


@settings(max_examples=cases(600))
@given(formulas())
@pytest.mark.filterwarnings("ignore:.*compares the sum")
def test_the_simulation_agrees_with_icepool(formula):
    made(text := formula[0])
    rows = pipeline.simulate("roll", formula=spelled(text), trials=20_000, alpha=1e-6)
    assert set(rows["verdict"]) <= {"consistent", "uninformative"}


@pytest.mark.parametrize(
    "text", ["d30000*d30000", "9d9000", "2d16383", "0d99999r1", "3d900!cs>99999", "d1000000r<9"]
)
def test_large_values_do_not_overflow(text):
    words = "simulate", text, "exact=no", "trials=50", "--table=trials", "--format=csv"
    assert cli(*words).stdout == cli(*words, "--engine=die").stdout


@given(formulas())
def test_a_spelling_reads_back_as_itself(formula):
    spelling = spelled(formula[0])
    assert spelled(spelling) == spelling


def test_the_rolls_are_those_that_the_manual_defines():
    """The second mention starts at roll 128, and each throw has two rolls."""
    events = ROLL.events(made("d20 + d4ro1! + d6r2"))
    for trial in range(200):
        key = key_for(0, "any", trial)
        total = group_faces(key, trial, 0, 0, 20)[0]
        total += [1, 3, 4, 5, 6][group_faces(key, trial, 256, 0, 5)[0] - 1]
        for roll in itertools.count(128, 2):
            first, second = (group_faces(key, trial, roll + n, 0, 4)[0] for n in (0, 1))
            total += (face := second if first == 1 else first)
            if face != 4:
                break
        assert by_the_rules(events, (), ["total"], TrialDice(0, "any", trial)) == (0, total)


@pytest.mark.parametrize("text", ["1000d6", "d100000*d100000", "9d1000kh3", "500d6dl1", "d1000000"])
def test_a_large_formula_is_refused_before_any_work(text, monkeypatch):
    monkeypatch.delattr("icepool.Die")
    with pytest.raises(PastLimit):
        solved(text)


def test_a_thousand_dice_do_not_overflow_the_stack():
    assert solved("1100d1").distributions[0].mean == 1100
