"""The expressions of conditions and measures, against Python's own arithmetic in fractions."""

import random
import re
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipeline
from pipeline.questions import question
from pipeline.questions.evaluation import Rows, distinct
from pipeline.runner import schedule
from pipeline.support import reals
from pipeline.support.expressions import spell
from pipeline.workflow import asking

ATOMS = st.sampled_from(["a", "b", "win", "0", "3", "0.05", "1.5"])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["+", "-", "*", "<", "<=", "==", "!="]),
            inner,
        )
        | st.builds("({} {} 3)".format, inner, st.sampled_from(["/", "//", "%"]))
        | st.builds("({} > 0 {} not b)".format, inner, st.sampled_from(["and", "or"]))
        | st.builds("max({}, -{})".format, inner, inner)
    ),
    max_leaves=5,
)
RESULTS = [(a, Fraction(b, 3), win) for a in (-2, 0, 7) for b in (0, 1, 5) for win in (0, 1)]


@given(EXPRESSIONS)
def test_a_value_is_pythons_and_the_spelling_reads_back(text):
    parsed = question.measure(text, {})
    assert question.measure(spell(parsed), {}) == parsed
    a, b, win = (reals.array(map(reals.rounded, column)) for column in zip(*RESULTS, strict=True))
    found = Rows(["Win"], 1 - win, {"A": a, "b": b}).values(parsed)
    code = re.sub(r"[\d.]+", r"F('\g<0>')", text)
    names = [{"F": Fraction, "a": a, "b": b, "win": win} for a, b, win in RESULTS]
    assert found.tolist() == [reals.rounded(eval(code, row)) for row in names]


def test_small_integers_do_not_wrap_round():
    rows = Rows([], np.zeros(2, int), {"n": np.array([200, 3], np.uint8)})
    assert rows.values(question.measure("3 - n * n", {})).tolist() == [-39997, -6]


def test_rows_are_told_apart_however_wide_their_values():
    columns = [np.random.default_rng(n).integers(0, 3, 500) * 10**n for n in (0, 5, 5, 12)]
    examples, kinds = distinct(columns, 500)
    assert len(examples) == len(set(zip(*columns, strict=True)))
    assert all((column[examples][kinds] == column).all() for column in columns)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"given": "wni"}, "given: craps: unknown outcome or statistic 'wni'; did you mean win?"),
        ({"given": "rols > 2", "exact": False}, "did you mean rolls?"),
        ({"given": "rolls = 2"}, "write ==, <= or >= to compare"),
        ({"given": "rolls + 1"}, "this is a number; compare it"),
        ({"given": "win & lose"}, "write and, or, not"),
        ({"given": "rolls > 1e400"}, "over the limit"),
        ({"given": "__import__('os')"}, "cannot call this"),
        ({"given": "rolls.real > 1"}, "this is not allowed here"),
        ({"given": "win and lose"}, "the condition cannot hold"),
        ({"given": "rolls < 1"}, "the condition cannot hold"),
        ({"given": "rolls > 99"}, "no trial of 100 met the condition, whose chance is"),
        ({"given": "rolls > 99", "exact": False}, "it may be impossible, or need more trials"),
        ({"measure": "rolls == 5"}, "has no name; write NAME = EXPRESSION"),
        ({"measure": {"rolls": "2"}}, "craps has a rolls already"),
        ({"measure": {"trial": "2"}}, "cannot have this name"),
        ({"measure": ["a = 1", "A = 2"]}, "two measures have this name"),
        ({"measure": {"a": "1 / (rolls - 1)"}}, "given='rolls - 1 != 0'"),
        ({"measure": {"a": "1e15 * rolls"}}, "scale it down"),
        (
            {"measure": {"a0": "rolls"} | {f"a{n + 1}": f"a{n} + a{n}" for n in range(9)}},
            "200 parts",
        ),
        ({"paired": "perhaps"}, "neither true nor false"),
        ({"table": "joint"}, "two statistics, or of one and the outcome"),
        ({"table": "joint", "of": "rolls,rolls"}, "two statistics, or of one and the outcome"),
        ({"of": "outcome,rolls"}, "of is for the table joint"),
    ],
)
def test_a_mistake_gets_a_plain_message(keys, message):
    with pytest.raises(pipeline.InputError, match=re.escape(message)):
        pipeline.simulate("craps", trials=100, **keys)


def test_a_command_that_would_ignore_a_condition_refuses_it():
    with pytest.raises(pipeline.InputError, match="given and measure are for"):
        pipeline.check("craps", given="win", hits=5, trials=9)


def test_a_parameter_keeps_a_name_that_is_now_a_key():
    def gift(given=1, paired=2, measure=3):
        import random

        return random.randint(1, 2) * given * paired * measure

    row = pipeline.exact(gift, given=2, paired=5, measure=10).iloc[0]
    assert (row["exact_mean"], row["given"], row["my_measure"]) == (150, 2, 10)
    assert "exact_given" not in row


def seldom():
    face = random.randint(1, 6)
    return {"face": face, "bonus": 1} if random.randint(1, 500) == 1 else {"face": face}


@pytest.fixture
def no_run(monkeypatch):
    monkeypatch.setattr(schedule, "play", lambda *_: pytest.fail("The run has begun."))


@pytest.mark.usefixtures("no_run")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"given": "faec > 2"}, "'faec'; did you mean face.*\n.*may be a rare statistic"),
        ({"measure": "twice = 2 * faec"}, "measure twice: .* did you mean face"),
        ({"measure": "face = 3"}, "has a face already"),
    ],
)
def test_an_unsolved_game_tells_of_a_wrong_name_before_a_long_run(keys, message):
    with pytest.raises((UserWarning, pipeline.InputError), match=message):
        pipeline.simulate(seldom, exact=False, trials=10**9, **keys)


def test_a_statistic_that_the_first_trials_lack_is_still_counted(monkeypatch):
    keys = {"exact": False, "given": "bonus", "trials": 5000}
    usual = pipeline.simulate(seldom, **keys)
    monkeypatch.setattr(asking, "FIRST_TRIALS", 10)
    with pytest.warns(UserWarning, match="'bonus'.*\n.*after 10 trials"):
        assert pipeline.simulate(seldom, **keys).equals(usual)
