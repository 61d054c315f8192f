"""Plays the first trials of a whole game, to find its outcomes and to check that it repeats."""

import ast
import contextlib
import dataclasses
import enum
import inspect
import sys
import typing
from collections.abc import Iterator
from typing import Any

from pipeline.dice.stream import TRIALS_PER_KEY, key_for
from pipeline.engine.plain.player import PlainPlayer
from pipeline.rules import diagnostics
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.interface import End
from pipeline.rules.seats import RANDOM, Seated
from pipeline.rules.whole_games import YES_AND_NO, outcome_of
from pipeline.support import syntax

# The sample ends after so many trials or rolls. It is larger where it has to find words.
SAMPLE, SAMPLE_FOR_WORDS = (100, 3000), (2000, 200_000)
MAX_OUTCOMES = 100


def outcomes(game: Seated) -> list[str]:
    """Those that are declared or annotated; or else those of the `return`s and the first trials."""
    function: Any = inspect.unwrap(game.rules.step)
    known = list(game.outcomes)
    with contextlib.suppress(Exception):
        known = known or list(_annotated(typing.get_type_hints(function)["return"]))
    seats = dict.fromkeys(range(1, len(game.goals) + 1), RANDOM)
    player = PlainPlayer(dataclasses.replace(game, deciders=seats))
    player.dealer.open(key_for(0, "sample", 0), TRIALS_PER_KEY)
    with contextlib.redirect_stdout(sys.stderr):
        results = _sample(player, *SAMPLE)
        if player.watch and (change := player.watch.change()):
            raise diagnostics.refusal(*change)
        if _sample(player, *SAMPLE) != results:
            raise diagnostics.refusal(
                function,
                "the same dice give different results, so something else decides, such as a clock "
                "or a generator of a library; use the module random for all chance",
            )
        if not known and _words(results) - set(YES_AND_NO):
            results = _sample(player, *SAMPLE_FOR_WORDS)
    found = known or [*_returned(function, set()), *sorted(_words(results))]
    if not known and set(found) & set(YES_AND_NO):
        found = [*YES_AND_NO, *found]
    if not known and len(set(found)) > MAX_OUTCOMES:
        problem = f"the game returns over {MAX_OUTCOMES} different words; return numbers as numbers"
        raise diagnostics.refusal(function, problem)
    return list(dict.fromkeys(found))


def _sample(player: PlainPlayer, trials: int, rolls: int) -> list[Any]:
    """A trial that goes wrong is left out, since the run itself will tell of such a one."""
    results: list[Any] = []
    for trial in range(trials):
        with contextlib.suppress(*CAUGHT):
            result = player.result(trial)
            player.understood((None, *result[1:]))
            results.append(result)
        if (rolls := rolls - player.dealer.rolled) < 0:
            break
    return results


def _words(results: list[Any]) -> set[str]:
    return {outcome for outcome, *_ in results if isinstance(outcome, str)}


def _annotated(hint: Any) -> Iterator[str]:
    if isinstance(hint, str | enum.Enum):
        yield outcome_of(hint)
    elif isinstance(hint, enum.EnumMeta):
        yield from map(outcome_of, hint)
    else:
        is_record = isinstance(hint, type) and not typing.get_args(hint)
        for part in typing.get_type_hints(hint).values() if is_record else typing.get_args(hint):
            yield from _annotated(part)


def _returned(function: Any, seen: set[Any]) -> Iterator[str]:
    """The words in a function's `return` statements, and in those of the functions they call."""
    seen.add(function)

    def words(node: Any, is_alone: bool = False) -> Iterator[str]:
        match node:
            case ast.Constant(str(text)):
                yield text
            case ast.Constant(bool()) if is_alone:
                yield from YES_AND_NO
            case ast.IfExp(_, first, second):
                yield from (*words(first, is_alone), *words(second, is_alone))
            case ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts):
                yield from (word for part in parts for word in words(part))
            case ast.Attribute(ast.Name(owner), name):
                if isinstance(member := getattr(home.get(owner), name, None), enum.Enum):
                    yield member.name
            case ast.Call(ast.Name(name), arguments, keywords):
                called = home.get(name)
                if called is End or hasattr(called, "__match_args__"):  # as every record has
                    yield from words(ast.Tuple([*arguments, *(k.value for k in keywords)]))
                elif is_alone and inspect.isfunction(called) and called not in seen:
                    yield from _returned(called, seen)

    def returns(node: ast.AST) -> Iterator[str]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.Return):
                yield from words(child.value, is_alone=True)
            elif not isinstance(child, ast.FunctionDef):
                yield from returns(child)

    home = function.__globals__
    for definition in syntax.definitions(function):
        yield from returns(definition)
