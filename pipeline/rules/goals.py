"""The outcomes and the goals of a game whose parameters are set."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pipeline.errors import unknown
from pipeline.rules import diagnostics, randomness, whole_games
from pipeline.rules.diagnostics import CAUGHT, Misuse, shown
from pipeline.rules.interface import Rules
from pipeline.rules.seats import Seated


def unseated(
    kind: type[Rules],
    values: Mapping[str, Any],
    find_outcomes: Callable[[Seated], list[str]] | None = None,
) -> Seated:
    """The game with these parameters, and with every seat open."""
    try:
        if kind.__init__ is not object.__init__:
            randomness.refuse_use_by(lambda: _new(kind, values))
        rules = _new(kind, values)
        outcomes, goals = _words(rules.outcomes, "outcomes"), _words(rules.goals, "goals")
        if whole_games.is_whole(kind):
            vars(rules)["step"] = whole_games.step_for(rules, functools.partial(_new, kind, values))
        if find_outcomes:
            outcomes = find_outcomes(Seated(rules, outcomes, goals, {}))
        return Seated(rules, outcomes, [_goal(goal, outcomes) for goal in goals], {})
    except CAUGHT as error:
        raise diagnostics.explained(error, kind) from None


def _new(kind: type[Rules], values: Mapping[str, Any]) -> Rules:
    rules = kind.__new__(kind)
    vars(rules).update(values)
    rules.__init__(**(values if dataclasses.is_dataclass(kind) else {}))  # type: ignore[misc]
    return rules


def _words(given: Any, what: str) -> list[str]:
    if callable(given):
        raise Misuse(f"{what} is a method; write @property on the line above it")
    if isinstance(given, str):  # as in ("win"), which lacks a comma
        return [str(given)]
    words = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(word, str) for word in words):
        raise Misuse(
            f'{what} must be words in quotes, as in ("win", "lose"), and not {shown(given)}'
        )
    return sorted(map(str, words)) if isinstance(given, set | frozenset) else list(map(str, words))


def _goal(goal: str, outcomes: list[str]) -> str:
    direction, _, name = goal.strip().partition(" ")
    if goal in outcomes:
        return goal
    if direction.lower() in ("max", "min") and name.strip():
        return f"{direction.lower()} {name.strip()}"
    problem = unknown("goal", goal, outcomes) if outcomes else f"unknown goal {goal!r}"
    raise Misuse(f'{problem} (a goal is an outcome, or "max NAME" or "min NAME" of a statistic)')
