"""A `Rules` class's strategies, with their own parameters, and the seats that hold them."""

import contextlib
import inspect
import itertools
import math
import re
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.errors import InputError, naming, quote, unknown
from pipeline.games.from_rules import declaration
from pipeline.games.parameters import Named, Parameter
from pipeline.rules import diagnostics, seats
from pipeline.rules.interface import IS_STRATEGY, Rules
from pipeline.rules.seats import StrategyCall
from pipeline.support.limits import MAX_EXPERIMENTS
from pipeline.support.notation import word

MAX_SEATS = 8


@dataclass(frozen=True)
class StrategyMethod:
    """A strategy that a seat can play, with the parameters that it takes."""

    name: str
    meaning: str
    parameters: tuple[Parameter, ...] = ()

    def player(self, values: Mapping[str, Any]) -> StrategyCall:
        """The player with these values, in the one way that it is written."""
        given = [f"{p.name}={p.spell(values[p.name])}" for p in self.parameters if p.name in values]
        player = StrategyCall(f"{self.name}({', '.join(given)})" if given else self.name)
        player.arguments = dict(values)
        return player

    def players(self, text: str) -> list[StrategyCall]:
        """The players that the text between its brackets stands for."""
        if not self.parameters:
            raise InputError(f"{self.name} has no parameters; leave out the brackets")
        known, axes = {word(p.name): p for p in self.parameters}, dict[str, list[Any]]()
        for part in re.split(r",\s*(?=[^\W\d][\w -]*=)", text.strip().removesuffix(",")):
            name, _, given = part.partition("=") if "=" in part else (next(iter(known)), "", part)
            if (parameter := known.get(word(name))) is None:
                raise unknown(f"parameter of {self.name}", name.strip(), known)
            if parameter.name in axes:
                raise InputError(f"{parameter.name} is given twice in {self.name}; keep one")
            with naming(f"{parameter.name} of {self.name}"):
                items = (item.strip("'\"") for item in parameter.split(given.strip(" []")))
                axes[parameter.name] = [v for item in items for v in parameter.read(item, {})]
        if math.prod(map(len, axes.values())) > MAX_EXPERIMENTS:
            raise InputError(f"this is over the limit of {MAX_EXPERIMENTS:,} experiments")
        points = itertools.product(*axes.values())
        return [self.player(dict(zip(axes, point, strict=True))) for point in points]


@dataclass(frozen=True)
class Seat(Parameter):
    """A parameter that holds a `StrategyCall`. It is None where the game has no such seat."""

    strategies: tuple[StrategyMethod, ...]

    def read(self, text: str, named: Named) -> Sequence[StrategyCall]:
        names = [strategy.name for strategy in self.strategies]
        if text.isdecimal():
            raise InputError(
                f"{quote(text)} is a number, but this key names a strategy: {' or '.join(names)}. "
                "How many play is up to the game's goals and parameters"
            )
        name, bracket, inside = (part.strip() for part in text.partition("("))
        if not (alike := [known for known in self.strategies if word(known.name) == word(name)]):
            error = unknown("strategy", name, names)
            remedy = "" if str(error).endswith("?") else " (a method of your own needs @strategy)"
            raise InputError(f"{error}{remedy}")
        if bracket and not inside.endswith(")"):
            raise InputError(f"the bracket is not closed in {quote(text)}")
        strategy = next((known for known in alike if known.name == name), alike[0])
        return strategy.players(inside[:-1]) if inside[:-1].strip() else [strategy.player({})]

    def spell(self, value: StrategyCall) -> str:
        """Without what is at its default, so that the same player always gets the same dice."""
        strategy = self._strategy(value)
        usual = {parameter.name: parameter.default for parameter in strategy.parameters}
        return str(strategy.player({n: v for n, v in value.arguments.items() if v != usual[n]}))

    def cell(self, value: StrategyCall | None) -> str | None:
        return value and str(value)

    def explain(self, value: StrategyCall) -> str:
        return self._strategy(value).meaning

    def neighbours(self, value: StrategyCall) -> Sequence[StrategyCall]:
        strategy = self._strategy(value)
        near = [
            strategy.player({**value.arguments, p.name: other})
            for p in strategy.parameters
            for other in p.neighbours(value.arguments.get(p.name, p.default))
        ]
        return [*near, *(other.player({}) for other in self.strategies if other != strategy)]

    @property
    def allowed(self) -> str:
        return "a strategy"

    def _strategy(self, value: StrategyCall) -> StrategyMethod:
        return next(strategy for strategy in self.strategies if strategy.name == value.method)


def of(kind: type[Rules]) -> list[StrategyMethod]:
    """The class's own strategies."""
    members = {name: member for base in kind.__mro__[::-1] for name, member in vars(base).items()}
    marked = {n: m for n, m in members.items() if getattr(m, IS_STRATEGY, False) is True}
    for name, method in marked.items():
        if word(name) in seats.BUILT_IN or name in ("start", "step"):
            problem = f"a strategy cannot be called {name}; choose another name"
            raise diagnostics.refusal(method, problem)
    return [
        StrategyMethod(
            n, declaration.first_paragraph(m) or "a strategy of the game's own", _parameters(m)
        )
        for n, m in marked.items()
    ]


def seats_of(kind: type[Rules], scripts: Sequence[StrategyMethod]) -> list[Seat]:
    """A parameter for each seat. Where `goals` is a property, for each that it might have."""
    goals = [kind.goals] if isinstance(kind.goals, str) else kind.goals
    count = len(goals) if isinstance(goals, Sequence) else MAX_SEATS
    every = (*itertools.starmap(StrategyMethod, seats.BUILT_IN.items()), *scripts)
    numbers = range(1, count + 1)
    return [
        Seat(f"player{n}", None, f"the strategy in seat {n}", every, main=True) for n in numbers
    ]


def _parameters(method: Any) -> tuple[Parameter, ...]:
    """Its further arguments, as far as they are of a kind that a config can give."""
    found, hints, arguments = [], {}, []
    with contextlib.suppress(Exception):
        arguments = list(inspect.signature(method).parameters.values())[3:]
        hints = typing.get_type_hints(method, localns=vars(typing))
    for argument in arguments:
        with contextlib.suppress(InputError):
            hint = hints.get(argument.name, type(argument.default))
            found.append(declaration.parameter(method, argument.name, hint, argument.default))
    return tuple(found)
