"""Objects of the user's classes and of the library's, and the attributes of any value."""

import enum
import inspect
import itertools
import types
from collections.abc import Sequence
from typing import Any

from pipeline.engine.native import frames, layout, library
from pipeline.engine.native.calls import Calls, Named
from pipeline.engine.native.kinds import TEXT, WORD, Fixed, Shape
from pipeline.engine.native.records import is_tuple, shape_of
from pipeline.engine.native.values import NONE, Value
from pipeline.rules.generators import StandIn

_MISSING = object()


class Attributes(Calls):
    """The fourth layer of the translator. Its methods take an owner of a single kind."""

    def constructed(self, kind: type, arguments: Sequence[Value], named: Named) -> Value:
        if not (frames.is_ours(kind) or self.tables.is_plain_class(kind)):
            self.code.leave()
        made = self.made(self.site(), kind)
        for name in () if frames.is_ours(kind) else list(self.known.fields_of(kind)):
            if (default := inspect.getattr_static(kind, name, _MISSING)) is _MISSING:
                self.set_bits(made, name, layout.UNSET)
            else:
                self.set_attribute(made, name, self.constant(default))
        if (start := inspect.getattr_static(kind, "__init__")) is not object.__init__:
            if self.call(self.method(start, made), arguments, named).kind != NONE.kind:
                self.code.leave()
        elif arguments or named:
            self.code.leave()
        return made

    def as_object(self, value: Value) -> Value:
        """A tuple as the library's `Row`; any other value as it is."""
        if is_tuple(value.kind):
            return self.ours(library.lists.row_of_these, *self.parts(value))
        return value

    def send(self, owner: Value, name: str, *arguments: Value) -> Value:
        """Call one of the library's methods, as an operator does."""
        return self.call(self._of_ours(self.as_object(owner), name), arguments)

    def _of_ours(self, owner: Value, name: str) -> Value:
        of = library.texts.Text if owner.kind in (WORD, TEXT) else getattr(owner.kind, "of", None)
        if not frames.is_ours(of) or not inspect.isfunction(found := getattr(of, name, None)):
            self.code.leave()
        return self.method(found, owner)

    def attribute(self, owner: Value, name: str) -> Value:
        """Read an attribute."""
        if name.startswith("__") and not self.frame.is_ours:
            self.code.leave()
        if isinstance(kind := owner.kind, Fixed):
            return self._of_fixed(kind.thing, name)
        if isinstance(kind, Shape) and not is_tuple(kind) and not frames.is_ours(kind.of):
            if name not in self.known.fields_of(kind.of):
                return self._of_class(kind.of, name, owner)
            if inspect.isdatadescriptor(inspect.getattr_static(kind.of, name, None)):
                self.code.leave()
            bits = self.bits(owner, name)
            self.code.check(self.op(f"icmp ne i64 {bits}, {layout.UNSET}"))
            return self.unpacked(bits, kind.root.fields[name])
        if not self.frame.is_ours:
            if not any(hasattr(classes[0], name) for classes in self.classes_of(owner)):
                self.code.leave()
        elif isinstance(kind, Shape) and name in self.known.fields_of(kind.of):
            return self.field(owner, name)
        return self._of_ours(self.as_object(owner), name)

    def inherited(self, name: str) -> Value:
        """The method that `super()` finds."""
        frame, cell = self.frame, self.frame.closure_cell("__class__")
        if frame.outer or not cell or self.read("super").kind != Fixed(super):
            self.code.leave()

        def of(owner: Value) -> Value:
            order = getattr(getattr(owner.kind, "of", None), "__mro__", ())
            later = itertools.dropwhile(lambda base: base is not cell.cell_contents, order)
            found = [vars(base)[name] for base in list(later)[1:] if name in vars(base)][:1]
            is_method = any(map(inspect.isfunction, found))
            return self.method(found[0], owner) if is_method else self.code.leave()

        return self.split(self.read(frame.function.__code__.co_varnames[0]), of)

    def _of_fixed(self, thing: Any, name: str) -> Value:
        if isinstance(thing, enum.Enum) and name in ("name", "value"):
            found = inspect.getattr_static(thing, name) is inspect.getattr_static(enum.Enum, name)
            return self.constant(getattr(thing, name)) if found else self.code.leave()
        if isinstance(thing, enum.EnumMeta) and name in thing.__members__:
            return self.constant(thing.__members__[name])
        if isinstance(thing, types.ModuleType) and name in vars(thing):
            return self.constant(vars(thing)[name], (id(vars(thing)), name))
        if isinstance(thing, StandIn) and name not in vars(thing):
            return self._of_class(type(thing), name, Value([Fixed(thing)]))
        if isinstance(thing, type) and (self.frame.is_ours or self.tables.is_plain_class(thing)):
            return self._of_class(thing, name, None)
        return self.code.leave()

    def _of_class(self, kind: type, name: str, owner: Value | None) -> Value:
        found = inspect.getattr_static(kind, name, _MISSING)
        if type(found) is staticmethod:
            return self.constant(found.__func__)
        if type(found) is classmethod:
            return self.method(found.__func__, Value([Fixed(kind)]))
        if type(found) is property and owner:
            return self.call(self.method(found.fget, owner), [])
        if inspect.isfunction(found) or (inspect.ismethoddescriptor(found) and self.frame.is_ours):
            return self.method(found, owner) if owner else self.constant(found)
        if found is _MISSING or hasattr(type(found), "__get__"):
            self.code.leave()
        return self.constant(found, (id(kind), name))

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        """Set an attribute."""
        if not isinstance(owner.kind, Shape) or is_tuple(owner.kind) or name.startswith("__"):
            self.code.leave()
        if not self.frame.is_ours:
            of = shape_of(owner).of
            if frames.is_ours(of) or hasattr(inspect.getattr_static(of, name, None), "__get__"):
                self.code.leave()
            self.check_changeable(owner)
        self.set_field(owner, name, value)
