"""Reads a `Rules` class: its name, its parameters and its strategies."""

import dataclasses
import inspect
import re
import typing
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Final, Literal

from pipeline.errors import InputError, quote, unknown
from pipeline.games.parameters import Choice, Flag, Named, Parameter, Whole
from pipeline.rules import diagnostics, seats
from pipeline.rules.diagnostics import CAUGHT, shown
from pipeline.rules.interface import IS_STRATEGY, Rules
from pipeline.support import commas, notation

MAX_WHOLE = 10**15
MAX_SEATS = 8
_NOT_PARAMETERS = ("outcomes", "goals")


@dataclass(frozen=True)
class Number(Whole):
    """A whole number on which the game sets no limits."""

    @property
    def allowed(self) -> str:
        return "a whole number"


@dataclass(frozen=True)
class ListedNumber(Whole):
    """One of a few whole numbers."""

    choices: tuple[int, ...] = ()

    def read(self, text: str, named: Named) -> Sequence[int]:
        values = super().read(text, named)
        if not set(values) <= set(self.choices):
            raise InputError(f"{quote(text)} is not among the choices; use {self.allowed}")
        return values

    def neighbours(self, value: int) -> Sequence[int]:
        return [other for other in self.choices if other != value]

    @property
    def allowed(self) -> str:
        return " or ".join(map(str, self.choices))


@dataclass(frozen=True)
class ListedWord(Choice):
    """One of a few words, spelled in the end as the game spells it."""

    kind: ClassVar[str] = "value"

    def split(self, text: str) -> list[str]:
        return [text] if text in self.choices else commas.split(text)

    def read(self, text: str, named: Named) -> Sequence[str]:
        alike = [c for c in self.choices if notation.word(c) == notation.word(text)]
        if not alike:
            raise unknown(self.kind, text, self.choices)
        return [text if text in alike else alike[0]]


@dataclass(frozen=True)
class Seat(ListedWord):
    """A parameter that holds a strategy's name. It is None where the game has no such seat."""

    meanings: tuple[str, ...]

    kind = "strategy"

    def read(self, text: str, named: Named) -> Sequence[str]:
        if text.isdecimal():
            raise InputError(
                f"{quote(text)} is a number, but this key names a strategy: "
                f"{' or '.join(self.choices)}. How many play is up to the game's goals and "
                "parameters"
            )
        try:
            return super().read(text, named)
        except InputError as error:
            remedy = "" if str(error).endswith("?") else " (a method of your own needs @strategy)"
            raise InputError(f"{error}{remedy}") from None

    def cell(self, value: str | None) -> str | None:
        return value

    def explain(self, value: str) -> str:
        return self.meanings[self.choices.index(value)]

    @property
    def allowed(self) -> str:
        return "a strategy"


def name_of(kind: type[Rules]) -> str:
    """A game's name.

    >>> [name_of(type(name, (Rules,), {})) for name in ("ShutTheBox", "ChuckALuck", "D20_Race")]
    ['shut-the-box', 'chuck-a-luck', 'd20-race']
    """
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", kind.__name__)
    return re.sub("_+", "-", spaced.strip("_")).lower()


def first_paragraph(documented: Any) -> str:
    """The start of a docstring that is the user's own, on one line."""
    return " ".join(inspect.cleandoc(documented.__doc__ or "").split("\n\n")[0].split())


def check_methods(kind: type[Rules]) -> None:
    """Refuse a class whose methods cannot be called as we will call them."""
    if kind.step is Rules.step:
        problem = (
            f"{kind.__name__} has no step; add def step(self, position, play), inside the class"
        )
        raise diagnostics.refusal(kind, problem)
    wanted = {"start": "self", "step": "self, position, play"}
    wanted |= dict.fromkeys(strategies(kind), "self, position, options")
    for name, arguments in wanted.items():
        method, right = inspect.getattr_static(kind, name), f"def {name}({arguments})"
        if not callable(getattr(kind, name)):
            raise diagnostics.refusal(kind, f"{name} must be a method: write {right}")
        if inspect.isfunction(method):
            signature = inspect.signature(method)
            try:
                signature.bind(*arguments.split(", "))
                fits = list(signature.parameters)[1:2] not in (["play"], ["options"])
            except TypeError:
                fits = False
            if not fits:
                raise diagnostics.refusal(method, f"{name} has the wrong arguments; write {right}")


def strategies(kind: type[Rules]) -> dict[str, str]:
    """The class's own strategies, each with its description."""
    members = {name: member for base in kind.__mro__[::-1] for name, member in vars(base).items()}
    marked = {n: m for n, m in members.items() if getattr(m, IS_STRATEGY, False) is True}
    for name, method in marked.items():
        if notation.word(name) in seats.BUILT_IN or name in ("start", "step"):
            raise diagnostics.refusal(
                method, f"a strategy cannot be called {name}; choose another name"
            )
    return {
        name: first_paragraph(m) or "a strategy of the game's own" for name, m in marked.items()
    }


def seats_of(kind: type[Rules]) -> list[Seat]:
    """A parameter for each seat. Where `goals` is a property, for each that it might have."""
    goals = kind.goals
    count = (
        1 if isinstance(goals, str) else len(goals) if isinstance(goals, Sequence) else MAX_SEATS
    )
    every = seats.BUILT_IN | strategies(kind)
    return [
        Seat(
            f"player{n}",
            None,
            f"the strategy in seat {n}",
            tuple(every),
            tuple(every.values()),
            main=True,
        )
        for n in range(1, count + 1)
    ]


def parameters(kind: type[Rules]) -> list[Parameter]:
    """A parameter for each annotated attribute."""
    try:
        hints = typing.get_type_hints(kind, localns={**vars(typing), **vars(kind)})
    except CAUGHT as error:
        raise diagnostics.explained(error, kind) from None
    return [
        _parameter(kind, name, hint)
        for name, hint in hints.items()
        if not name.startswith("_")
        and name not in _NOT_PARAMETERS
        and (typing.get_origin(hint) or hint) not in (ClassVar, Final)
    ]


def _parameter(kind: type[Rules], name: str, hint: Any) -> Parameter:
    choices = typing.get_args(hint) if typing.get_origin(hint) is Literal else ()
    types = {type(choice) for choice in choices} or {hint}
    if len(types) > 1 or not types <= {int, bool, str}:
        raise diagnostics.refusal(
            kind,
            f"the parameter {name} must be an int, a bool, a str or a Literal of one of these; "
            "give a chance as a whole number, such as a percentage, and leave a constant without "
            "an annotation",
        )
    (own_type,), default = types, getattr(kind, name, dataclasses.MISSING)
    if type(default) is not own_type or (choices and default not in choices):
        has = "no default" if default is dataclasses.MISSING else f"the default {shown(default)}"
        example = choices[0] if choices else own_type(1)
        problem = f"the parameter {name} has {has}; give it one of its type, such as {example!r}"
        raise diagnostics.refusal(kind, problem)
    if own_type is bool:
        return Flag(name, default, "")
    if own_type is str:
        return ListedWord(name, default, "", choices) if choices else Parameter(name, default, "")
    limits = -MAX_WHOLE, MAX_WHOLE, "d" if name == "sides" else ""
    return (
        ListedNumber(name, default, "", *limits, choices)
        if choices
        else Number(name, default, "", *limits)
    )


def constants(kind: type[Rules]) -> dict[str, str]:
    """Advice on the attributes that look like parameters, and lack the annotation."""
    return {
        notation.word(
            name
        ): f"to make it a parameter, write {name}: {type(value).__name__} = {value!r}"
        for base in kind.__mro__
        for name, value in vars(base).items()
        if type(value) in (int, bool, str)
        and not name.startswith("_")
        and name not in _NOT_PARAMETERS
    }
