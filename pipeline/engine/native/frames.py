"""Functions as the translator holds them, and the variables of one call."""

from __future__ import annotations

import ast
import functools
import inspect
import types
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipeline.engine.native.kinds import Cell, Virtual
from pipeline.engine.native.values import Ends, Value
from pipeline.scripts import scopes
from pipeline.support.syntax import Definition

Body = Callable[[Value], object]  # writes what is done with each item


class Variable(NamedTuple):
    """One that is set in several places. LLVM drops `is_set` wherever it can prove it."""

    cell: Cell
    bits: str
    is_set: str


@dataclass(eq=False)
class Frame:
    """One call, or one comprehension."""

    site: int
    function: types.FunctionType  # whose globals it has
    caller: Frame | None
    node: Any
    outer: Frame | None = None  # the one in which it was defined
    # A variable that is set only once is just its value, and None until then.
    variables: dict[str, Variable | Value | None] = field(default_factory=dict)
    returns: Ends = field(default_factory=list)
    loops: list[tuple[Ends, Ends]] = field(default_factory=list)  # those of break and of continue
    on_yield: Body | None = None

    @functools.cached_property
    def is_ours(self) -> bool:
        """Whether it is in the library."""
        return is_ours(self.function)

    def owner_of(self, name: str) -> Frame | None:
        """The frame that has a variable; None if it is a global."""
        if name in self.variables:
            return self
        return self.outer.owner_of(name) if self.outer and not self._says_global(name) else None

    def closure_cell(self, name: str) -> types.CellType | None:
        """Where a function that was made before the trial keeps a name that no frame has."""
        if self._says_global(name):
            return None
        if self.outer:
            return self.outer.closure_cell(name)
        names, cells = self.function.__code__.co_freevars, self.function.__closure__ or ()
        return cells[names.index(name)] if name in names else None

    def _says_global(self, name: str) -> bool:
        return isinstance(self.node, Definition) and name in outline(self.node).globals

    def depth_in(self, node: Definition) -> int:
        """How many calls of a function are under way."""
        return (self.node is node) + (self.caller.depth_in(node) if self.caller else 0)


def is_ours(thing: Any) -> bool:
    """Whether a function or a class is in the library."""
    return str(getattr(thing, "__module__", "")).startswith(f"{__package__}.library")


@dataclass(frozen=True, eq=False)
class Closure(Virtual):
    """A function whose source is known."""

    node: Definition
    function: types.FunctionType
    outer: Frame | None
    defaults: Mapping[str, Any]  # each is a `Value`, or was there before the trial


@dataclass(frozen=True, eq=False)
class Bound(Virtual):
    """A function with some of its arguments, as a method has its object."""

    function: Value
    arguments: Sequence[Value]
    named: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Stream(Virtual):
    """A generator. It is written out where it is gone through, which may happen only once."""

    run: Callable[[Body], object]


class Outline(NamedTuple):
    """What a function's source shows."""

    signature: inspect.Signature
    locals: list[str]
    set_once: set[str]  # by the call, or by a statement that is in no other
    globals: set[str]
    is_generator: bool


@functools.lru_cache(maxsize=1024)
def outline(node: Definition) -> Outline:
    """That of a function."""
    given, kinds, body = node.args, inspect.Parameter, scopes.body_of(node)
    groups = {
        kinds.POSITIONAL_ONLY: given.posonlyargs,
        kinds.POSITIONAL_OR_KEYWORD: given.args,
        kinds.VAR_POSITIONAL: filter(None, [given.vararg]),
        kinds.KEYWORD_ONLY: given.kwonlyargs,
        kinds.VAR_KEYWORD: filter(None, [given.kwarg]),
    }
    parameters = [kinds(one.arg, kind) for kind, group in groups.items() for one in group]
    inside = [part for statement in body for part in ast.walk(statement)]
    names = (n for n in inside if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load))
    times = Counter(name.id for name in names)
    times.update(part.name for part in inside if isinstance(part, ast.FunctionDef))
    times.update(first := [parameter.name for parameter in parameters])
    for statement in body:
        match statement:
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
                first.append(name)
    return Outline(
        inspect.Signature(parameters),
        sorted(scopes.locals_of(node)),
        {name for name in first if times[name] == 1},
        scopes.declared_global(node),
        any(isinstance(part, ast.Yield | ast.YieldFrom) for part in scopes.walk(body)),
    )


def defaults_of(node: Definition, last: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
    """A function's defaults by name, from those of its last arguments and of its keywords."""
    names = [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]
    return {**dict(zip(names[::-1], last[::-1], strict=False)), **named}
