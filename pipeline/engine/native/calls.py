"""Names, attributes and calls. Each call is written out in its place."""

import abc
import ast
import builtins
import contextlib
import functools
import types
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pipeline.engine.native import frames, layout, library
from pipeline.engine.native.code import Code, NotCompiled
from pipeline.engine.native.frames import Body, Bound, Closure, Frame, Stream, Variable
from pipeline.engine.native.kinds import OPAQUE, Fixed, Knowledge, Scalar, Shape
from pipeline.engine.native.primitives import EACH_KIND, Primitive
from pipeline.engine.native.records import Pack, Records, is_tuple
from pipeline.engine.native.tables import Tables
from pipeline.engine.native.values import Value
from pipeline.scripts import scopes
from pipeline.support import syntax

DEEPEST = 12  # calls of one function within itself
Named = Mapping[str, Value]
NO_NAMES: Named = types.MappingProxyType({})
_definitions = functools.lru_cache(maxsize=1024)(syntax.definitions)


class Calls(Records, abc.ABC):
    """The third layer of the translator."""

    frame: Frame
    node: ast.AST | None  # that is being translated, in the user's code or in the library

    def __init__(self, known: Knowledge, code: Code, tables: Tables) -> None:
        super().__init__(known, code)
        self.tables = tables
        self.roots: list[object] = []
        self.scratch: dict[tuple[int, str], Variable] = {}  # the globals that a trial sets
        self.baseline: dict[tuple[int, str], Value] = {}  # what some of them begin with
        self._ours: dict[tuple[int, str], Variable] = {}  # the library's globals
        self._root_of: dict[object, int] = {}

    @abc.abstractmethod
    def run(self, statements: Sequence[ast.stmt]) -> None: ...

    def site(self, *more: Any) -> int:
        """The present place, as it has been reached."""
        return self.known.site(self.frame.site, self.node, *more)

    @contextlib.contextmanager
    def at(self, node: Any, frame: Frame | None = None) -> Iterator[None]:
        """Translate something else for a while."""
        before = self.node, self.frame, self.code.subject
        self.node, self.frame = node, frame or self.frame
        if not self.frame.is_ours and hasattr(node, "lineno"):
            self.code.subject = self.frame.function.__code__.co_filename, node
        try:
            yield
        finally:
            self.node, self.frame, self.code.subject = before

    def constant(self, thing: Any, name: object = None) -> Value:
        """A value that is there before the trial. The code does not depend on which one it is."""
        if self.frame.is_ours and name and type(thing) in (bool, int, float, str):
            return self.literal(thing)
        if isinstance(thing, types.MethodType):
            return self.method(thing.__func__, self.constant(thing.__self__))
        if isinstance(kind := self.tables.kind_of(thing), Fixed) or kind is OPAQUE:
            return Value([kind])
        place = self._root_of.setdefault(name or object(), len(self.roots))
        if place == layout.MAX_ROOTS:
            raise NotCompiled("it is too large to compile")
        self.roots[place : place + 1] = [thing]
        return self.unpacked(self.setting(layout.ROOTS + place), [kind])

    def method(self, function: Any, owner: Value) -> Value:
        """A function that has its first argument."""
        return Value([Bound(Value([self.tables.kind_of(function)]), [owner])])

    def variable(self, *known_by: object) -> Variable:
        """A variable that has no value."""
        return Variable(self.known.cells[known_by], self.code.variable(), self.code.variable("i1"))

    def unset(self, variable: Variable) -> Variable:
        """Take a variable's value away."""
        self.code.do(f"store i1 false, ptr {variable.is_set}")
        return variable

    def _held(self, name: str) -> Variable | Value | None:
        if name.startswith("__"):  # which a class would rename
            self.code.leave()
        if owner := self.frame.owner_of(name):
            return owner.variables[name] or self.code.leave()
        if self.frame.closure_cell(name):
            return None
        key = id(self.frame.function.__globals__), name
        if self.frame.is_ours and name in library.STATE and key not in self._ours:
            self._ours[key] = self.variable(key)
        return self.scratch.get(key) or self._ours.get(key)

    def read(self, name: str) -> Value:
        """The value of a name."""
        if isinstance(held := self._held(name), Variable):
            if not self.frame.is_ours:
                self.code.check(self.op(f"load i1, ptr {held.is_set}"))
            return self.unpacked(self.op(f"load i64, ptr {held.bits}"), held.cell)
        if held:
            return held
        if cell := self.frame.closure_cell(name):
            with contextlib.suppress(ValueError):  # it is empty
                return self.constant(cell.cell_contents, (id(cell), name))
        for space in () if cell else (self.frame.function.__globals__, vars(builtins)):
            if name in space:
                return self.constant(space[name], (id(space), name))
        return self.code.leave()

    def write(self, name: str, value: Value) -> None:
        """Give a name a value."""
        if isinstance(value.kind, Stream) and not self.frame.is_ours:
            self.code.leave()
        if (owner := self.frame.owner_of(name)) and not owner.variables[name]:
            owner.variables[name] = value
            return
        if not isinstance(variable := self._held(name), Variable):
            self.code.leave()
        self.store(variable, value)

    def store(self, variable: Variable, value: Value) -> None:
        """The same for a variable."""
        for kind in (value := self.storable(value)).kinds:
            self.known.add(variable.cell, kind)
        self.code.do(f"store i64 {self.packed(value, variable.cell)}, ptr {variable.bits}")
        self.code.do(f"store i1 true, ptr {variable.is_set}")

    def classes_of(self, value: Value) -> list[tuple[type, ...]]:
        """Each class that a value of one kind may have, with the library's for it."""
        if isinstance(kind := value.kind, Scalar):
            return [(type(example),) for example in kind.value]
        if is_tuple(kind):
            return [(tuple,)]
        if isinstance(kind, Shape):
            return [library.classes_for(kind.of)]
        if isinstance(kind, Fixed):
            return [(type(kind.thing),)]
        return [(Stream,)] if isinstance(kind, Stream) and self.frame.is_ours else []

    def ours(self, function: Any, *arguments: Value) -> Value:
        """Call a function of the library."""
        return self.call(Value([Fixed(function)]), arguments)

    def call(self, function: Value, arguments: Sequence[Value], named: Named = NO_NAMES) -> Value:
        """Call anything."""
        match function.kind:
            case None:
                return self.split(function, lambda one: self.call(one, arguments, named))
            case Bound(inner, first, given):
                return self.call(inner, [*first, *arguments], {**given, **named})
            case Closure() as closure:
                return self._written_out(closure, arguments, named)
            case Fixed(thing):
                return self._called(library.standing_for(thing), arguments, named)
        return self.code.leave()

    @abc.abstractmethod
    def constructed(self, kind: type, arguments: Sequence[Value], named: Named) -> Value: ...

    def _called(self, thing: Any, arguments: Sequence[Value], named: Named) -> Value:
        if isinstance(thing, Primitive) and not named:
            return self.split_all(arguments, functools.partial(thing.write, self))
        if isinstance(thing, type):
            return self.constructed(thing, arguments, named)
        is_known = frames.is_ours(thing) or thing in self.tables.dependencies.functions
        if type(thing) is not types.FunctionType or not is_known or len(_definitions(thing)) != 1:
            self.code.leave()
        (node,) = _definitions(thing)
        defaults = frames.defaults_of(node, thing.__defaults__ or (), thing.__kwdefaults__ or {})
        closure = Closure(node, thing, None, defaults)
        if hasattr(thing, EACH_KIND):
            return self.split_all(arguments, lambda *each: self._written_out(closure, each, named))
        return self._written_out(closure, arguments, named)

    def _written_out(self, closure: Closure, arguments: Sequence[Value], named: Named) -> Value:
        node, outline = closure.node, frames.outline(closure.node)
        if self.frame.depth_in(node) == DEEPEST:
            self.code.leave("goes too deep for compiled code")
        try:
            given = outline.signature.bind_partial(*arguments, **named).arguments
        except TypeError:
            self.code.leave()
        if starred := node.args.vararg:
            parts = given.get(starred.arg, ())
            if not frames.is_ours(closure.function):
                parts = [self.storable(part) for part in parts]
            given[starred.arg] = Value([Pack(parts, self.site(node))])
        if starred := node.args.kwarg:
            pairs = (
                Value([Pack([self.literal(name), value], self.site(node, name))])
                for name, value in given.get(starred.arg, {}).items()
            )
            every = Value([Pack(list(pairs), self.site(starred))])
            given[starred.arg] = self.ours(library.dicts.dict_of, every)
        frame = Frame(self.site(node), closure.function, self.frame, node, closure.outer)
        with self.at(None, frame):
            for name in outline.locals:
                is_plain = name in outline.set_once
                variable = None if is_plain else self.unset(self.variable(frame.site, name))
                frame.variables[name] = variable
            for name in outline.signature.parameters:
                if name not in (*given, *closure.defaults) or name.startswith("__"):
                    self.code.leave()
                if not isinstance(value := given.get(name) or closure.defaults[name], Value):
                    value = self.constant(value, (id(closure.function), name))
                self.write(name, value)

        at_start = dict(frame.variables)

        def run(on_yield: Body | None = None) -> Value:
            frame.on_yield, frame.returns, frame.variables = on_yield, [], dict(at_start)
            with self.at(None, frame):
                self.attempt(frame.returns, lambda: self.run(scopes.body_of(node)))
            return self.met(frame.returns)

        return Value([Stream(run)]) if outline.is_generator else run()
