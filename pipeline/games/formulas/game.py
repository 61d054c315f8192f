"""The game `roll` as the rest of the program sees it."""

import ast
import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from pipeline.description import NO_OUTCOME, Description
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import Key, TrialDice
from pipeline.errors import pointing
from pipeline.games.definition import Definition, Depth, Ending, Params, Setup
from pipeline.games.formulas import exact, notation, rolling
from pipeline.games.names import CONFIG_KEYS
from pipeline.games.parameters import Named, Parameter, Whole
from pipeline.store.columns import RESERVED
from pipeline.support import fingerprint

OUTCOMES, STATISTICS = ("yes", "no"), {"total": "the value of the formula"}
TAKEN = {*RESERVED, *CONFIG_KEYS, "formula", "title", "table", "trial"}
DICE_AT_ONCE = 2**19  # so that a batch's faces stay in the processor's cache


class Notation(Parameter):
    """A formula in dice notation."""

    def read(self, text: str, named: Named) -> Sequence[str]:
        return [notation.spelled(text)]

    def caution(self, params: Params) -> str | None:
        found = re.fullmatch(r"([\w()]+d(\d+)!?)([<>]=?(\d+))", params.formula)
        if found and int(found[4]) <= int(found[2]):
            return f"{found[0]} compares the sum; to count dice, write {found[1]}cs{found[3]}"
        return None


def define(formulas: Iterable[str] = ()) -> Definition:
    """The game, with a parameter for each of the words that these formulas use."""
    used = sorted({word for text in formulas for word in notation.words(text.lower())} - TAKEN)
    keys: list[Parameter] = [Notation("formula", "2d6", "dice notation, as in 4d6kh3", main=True)]
    keys += [Whole(w, None, "", -notation.MAX_VALUE, notation.MAX_VALUE, main=True) for w in used]
    summary = "Roll the dice of a formula, and work out its value."
    about = Description("roll", summary, [key.column for key in keys], OUTCOMES, STATISTICS)
    events = lambda params: functools.partial(_events, params)  # noqa: E731
    return Definition(about, keys, _make, _prepare, events, for_formulas=define)


def _make(formula: str, **given: Any) -> Params:
    """A word that this formula does not use has no value, and so stays out of its label."""
    tree, values, pools = notation.parse(formula), dict.fromkeys(given, None), list[notation.Pool]()
    for word, column in notation.words(formula).items():
        if given.get(word) is None:
            problem = f"unknown word; to make it a parameter, add {word}=3"
            taken = f"pipeline has a key or a column of this name; write my_{word}"
            raise pointing(taken if word in TAKEN else problem, formula, column)
        values[word] = given[word]
    term, asks = notation.bind(formula, tree, given, pools), isinstance(tree, ast.Compare)
    return SimpleNamespace(formula=formula, _term=term, _pools=pools, _compares=asks, **values)


def _prepare(params: Params, depth: Depth) -> Setup:
    outcomes, statistics = (OUTCOMES, []) if params._compares else ((), list(STATISTICS))
    batch = max(DICE_AT_ONCE // (1 + sum(pool.dice for pool in params._pools)), 512)
    code = fingerprint.of_source("dice/*.py", "games/formulas/*.py")
    kernel, question = Kernel(params, _kernel, batch=batch), (params._term, params._compares)
    return Setup(outcomes, statistics, code, kernel, lambda depth: exact.solve(*question))


def _events(params: Params, trial: TrialDice) -> Iterator[object]:
    def roll(number: int, dice: int, sides: int, dtype: Any) -> Any:
        return np.array([die.roll() for die in trial.dice(dice, sides, number)], dtype)

    for pool in params._pools:
        dice = enumerate(np.sort(rolling.thrown(pool, roll)))
        yield f"{pool.text}: " + " ".join(f"{d}" if at in pool.kept else f"({d})" for at, d in dice)
    total = int(rolling.value(params._term, roll))
    outcome = OUTCOMES[1 - total] if params._compares else NO_OUTCOME
    yield Ending(outcome, {} if params._compares else {"total": total}, "")


def _kernel(params: Params, key: Key, first: int, count: int) -> Sequence[Any]:
    from pipeline.dice import vector

    roll = functools.partial(vector.faces, key, first, count)
    totals = np.broadcast_to(rolling.value(params._term, roll), count)
    return [1 - totals] if params._compares else [np.zeros(count, np.uint8), totals]


ROLL = define()
