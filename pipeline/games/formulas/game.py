"""The game `roll` as the rest of the program sees it."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from pipeline.description import NO_OUTCOME, Description
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import Key, TrialDice
from pipeline.games import names
from pipeline.games.definition import Definition, Depth, Ending, Params, Setup
from pipeline.games.formulas import exact, rolling
from pipeline.games.formulas.pools import MAX_VALUE, Pool, bind
from pipeline.games.formulas.syntax import MAX_LENGTH, Formula, words
from pipeline.games.parameters import Named, Parameter, Whole
from pipeline.support import fingerprint

OUTCOMES, STATISTICS = ("yes", "no"), {"total": "the value of the formula"}
DICE_AT_ONCE = 2**19  # so that a batch's faces stay in the processor's cache


class Notation(Parameter):
    """A formula in dice notation."""

    def read(self, text: str, named: Named) -> Sequence[Formula]:
        return [Formula(text)]

    def caution(self, params: Params) -> str | None:
        match list(params._atoms.values()):
            case [_, Pool(successes=None) as pool, int(target)] if target in pool.faces:
                test = str(params.formula).removeprefix(pool.text)
                if len(pool.kept) > 1 and test[0] in "<>":
                    counting = f"{pool.text}cs{test}"
                    return f"{params.formula} compares the sum; to count dice, write {counting}"
        return None


FORMULA = Notation("formula", Formula("2d6"), "dice notation, such as 4d6kh3", main=True)


def define(formulas: Iterable[str] = ()) -> Definition:
    """The game, with a parameter for each of the words that these formulas use."""
    used = sorted({word for text in formulas for word in words(text[:MAX_LENGTH])})
    keys = [FORMULA, *(Whole(w, None, "", -MAX_VALUE, MAX_VALUE, main=True) for w in used)]
    summary = "Roll the dice of a formula, and work out its value."
    about = Description("roll", summary, [key.column for key in keys], OUTCOMES, STATISTICS)
    names.check(about, also_taken=("title", "table", "trial"))
    return Definition(about, keys, _make, _prepare, lambda p: functools.partial(_events, p))


def _make(formula: Formula, **values: int | None) -> Params:
    """A word that this formula does not use has no value, and so stays out of its label."""
    used = {word: value if word in words(formula.text) else None for word, value in values.items()}
    return SimpleNamespace(formula=formula, _atoms=bind(formula, used), **used)


def _prepare(params: Params, depth: Depth) -> Setup:
    formula, atoms = params.formula, params._atoms
    outcomes, statistics = (OUTCOMES, []) if formula.is_comparison else ((), list(STATISTICS))
    dice = 1 + sum(atom.dice for atom in atoms.values() if isinstance(atom, Pool))
    kernel = Kernel(params, _kernel, batch=max(DICE_AT_ONCE // dice, 512))
    code = fingerprint.of_source("dice/*.py", "games/formulas/*.py")
    return Setup(outcomes, statistics, code, kernel, lambda depth: exact.solve(formula, atoms))


def _events(params: Params, trial: TrialDice) -> Iterator[object]:
    values = dict(params._atoms)
    for column, atom in params._atoms.items():
        if isinstance(atom, Pool):
            values[column], line = rolling.once(atom, trial)
            yield line
    total = params.formula.fold(values, lambda function, a, b: int(function(a, b)))
    is_total = not params.formula.is_comparison
    yield Ending(NO_OUTCOME, (total,), "") if is_total else Ending(OUTCOMES[1 - total], {}, "")


def _kernel(params: Params, key: Key, first: int, count: int) -> Sequence[Any]:
    from pipeline.dice import vector

    def apply(function: Any, left: Any, right: Any) -> Any:
        function = {max: np.maximum, min: np.minimum}.get(function, function)
        return np.int64(function(np.int64(left), np.int64(right)))

    roll = functools.partial(vector.faces, key, first, count)
    values = {at: a if type(a) is int else rolling.many(a, roll) for at, a in params._atoms.items()}
    totals = np.broadcast_to(params.formula.fold(values, apply), count)
    return [1 - totals] if params.formula.is_comparison else [np.zeros(count, np.uint8), totals]


ROLL = define()
