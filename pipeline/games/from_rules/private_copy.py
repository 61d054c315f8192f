"""Copies a game that is in memory, so that it can have our `random` and the user keeps theirs."""

import functools
import pkgutil
import random
import sys
import types
from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline.rules import diagnostics, draws, generators, our_numpy, our_random
from pipeline.rules.diagnostics import Misuse
from pipeline.support import imports, pickling
from pipeline.support.dependencies import Dependencies

_DRAWING = ("random", "rvs")
_STAND_INS: dict[type, type] = {
    random.Random: our_random.Random,
    np.random.Generator: our_numpy.Generator,
    np.random.RandomState: our_numpy.RandomState,
}


def uses_random(game: Any, modules: Sequence[str]) -> bool:
    """Whether a function or a class may use `random`, NumPy's generators or scipy's `rvs`."""
    dependencies = Dependencies(game, modules=modules)
    names = (*dependencies.names, *dependencies.borrowed)
    return any(name.startswith(("random.", "numpy.random")) or name in _DRAWING for name in names)


def has_real_random(game: Any, modules: Sequence[str]) -> bool:
    """Whether a script's function has chance that is not ours, as from a module elsewhere."""
    borrowed = Dependencies(game, modules=modules).borrowed
    real = (n for n, thing in borrowed.items() if thing is not our_numpy)
    return any(name.startswith(("random", "numpy.random")) for name in real)


def with_our_random(game: Any, modules: Sequence[str], place: Any = None) -> Any:
    """A copy of a function or a class, and of the user's code behind it, that has our `random`."""
    twins = generators.Twins()
    for shared in vars(random)["_inst"], pickling.NUMPY_GLOBAL:
        twins.note(shared, shared)
    try:
        packed = pickling.pack(game, modules, functools.partial(_swap, twins))
        copy = pickling.load(packed, is_copy=True)
    except Misuse as misuse:
        raise diagnostics.refusal(place or game, str(misuse)) from None
    except Exception as error:
        problem = f"the game holds a value that cannot be copied ({error}); make it in the game"
        raise diagnostics.refusal(place or game, problem) from None
    return silenced(copy, modules)


def _swap(twins: generators.Twins, thing: Any) -> Any:
    """How to make what a copy has in place of a module, a function or a generator; or None."""
    if name := _our_names().get(id(thing)):
        return pkgutil.resolve_name, (name,)
    if type(thing) in _STAND_INS:
        twins.note(thing, thing)
        return generators.restored, (_STAND_INS[type(thing)],)
    if isinstance(thing, types.MethodType | types.BuiltinMethodType):
        if is_scipy := thing.__name__ == "rvs":
            generators.adopt_scipy()
        if is_scipy or type(thing.__self__) in _STAND_INS:
            return getattr, (thing.__self__, thing.__name__)
    return None


@functools.cache
def _our_names() -> dict[int, str]:
    """The full name of each stand-in, by the `id` of what it stands for."""
    names = {id(sys.modules[real]): ours for real, ours in draws.OUR_MODULES.items()}
    for real, ours in (random, our_random), (np.random, our_numpy):
        members = vars(ours).keys() & real.__all__
        names |= {id(getattr(real, name)): f"{ours.__name__}:{name}" for name in members}
    return names | {id(pickling.NUMPY_GLOBAL): f"{our_numpy.__name__}:GLOBAL"}


def silenced(game: Any, modules: Sequence[str]) -> Any:
    """Give a private game our `print` and `input`."""
    for function in Dependencies(game, modules=modules).functions:
        function.__globals__.setdefault("print", draws.silent_print)
        function.__globals__.setdefault("input", draws.refused_input)
        imports.mark_as_copy(function)
    return game
