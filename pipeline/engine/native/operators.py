"""Python's operators and its protocols for truth, items and loops, on values of any kind."""

import ast
import enum
import operator
import types
from collections.abc import Sequence
from typing import Any

from pipeline.engine.native import arithmetic, frames, library
from pipeline.engine.native.attributes import Attributes
from pipeline.engine.native.code import FALSE, TRUE
from pipeline.engine.native.frames import Body, Stream
from pipeline.engine.native.kinds import (
    FLOAT,
    NUMBER,
    NUMBERS,
    OPAQUE,
    TEXT,
    TRUTH,
    WHOLE,
    WORD,
    Fixed,
    Kind,
    Shape,
    Virtual,
)
from pipeline.engine.native.records import ITEM, Block, Pack, is_tuple
from pipeline.engine.native.values import Value, truth, whole

_COUNTABLE = (TRUTH, *NUMBERS)
_METHODS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Mod: "mod", ast.BitOr: "or"}
_METHODS |= {ast.BitAnd: "and"}
_ORDERS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq"}


def _is_container(kind: Kind | None) -> bool:
    return is_tuple(kind) or (isinstance(kind, Shape) and frames.is_ours(kind.of))


class Operators(Attributes):
    """The fifth layer of the translator."""

    def test(self, value: Value) -> str:
        """Whether a value is true."""
        return self.split(value, self._truth).ir

    def _truth(self, value: Value) -> Value:
        if (kind := value.kind) is TRUTH:
            return value
        if kind in (WHOLE, WORD):
            return truth(self.op(f"icmp ne i64 {value.ir}, 0"))
        if kind in (FLOAT, NUMBER):
            return truth(self.op(f"fcmp une double {value.ir}, 0.0"))
        if _is_container(kind):
            return self._truth(self.ours(library.built_in.length, value))
        if isinstance(kind, Fixed) and isinstance(
            kind.thing, enum.Enum | types.FunctionType | None
        ):
            return truth(kind.thing is not None)
        is_function = isinstance(kind, frames.Closure | frames.Bound)
        return truth(True) if isinstance(kind, Shape) or is_function else self.code.leave()

    def negation(self, test: str) -> str:
        """The opposite of a test."""
        return {TRUE: FALSE, FALSE: TRUE}.get(test) or self.op(f"xor i1 {test}, true")

    def binary(self, sign: type[Any], left: Value, right: Value, in_place: bool = False) -> Value:
        """The result of `+` and its like, or of `+=`."""

        def write(a: Value, b: Value) -> Value:
            if a.kind in _COUNTABLE and b.kind in _COUNTABLE:
                if sign is not ast.Pow:
                    return arithmetic.worked_out(self, sign, a, b)
                is_negative = b.literal is not None and b.literal < 0
                return self.ours(library.numbers.power, a, b, truth(is_negative))
            if sign is ast.Mod and a.kind is WORD:
                is_single = not is_tuple(b.kind)
                return self.send(a, "filled", *([b] if is_single else self.parts(b)))
            if sign is ast.Mult and a.kind in _COUNTABLE:
                a, b = b, a
            elif in_place and library.is_mutable(getattr(a.kind, "of", None)):
                return self.send(a, f"__i{_METHODS.get(sign)}__", b)
            return self.send(a, f"__{_METHODS.get(sign)}__", b)

        return self.split_all([left, right], write)

    def comparison(self, sign: type[Any], left: Value, right: Value) -> Value:
        """The result of `<`, `is`, `in` and their like."""
        if opposite := {ast.NotEq: ast.Eq, ast.IsNot: ast.Is, ast.NotIn: ast.In}.get(sign):
            return truth(self.negation(self.comparison(opposite, left, right).ir))
        if sign is ast.In:
            return self.split(right, lambda within: self._contains(within, left))
        if sign is ast.Is:
            return self.split_all([left, right], self._are_one)
        return self.split_all([left, right], lambda a, b: self._compared(sign, a, b))

    def _compared(self, sign: type[Any], a: Value, b: Value) -> Value:
        kinds = a.kind, b.kind
        if all(kind in _COUNTABLE for kind in kinds) or kinds == (WORD, WORD):
            if a.literal is not None and b.literal is not None:
                return truth(getattr(operator, _ORDERS[sign])(a.literal, b.literal))
            return arithmetic.compared(self, sign, a, b)
        if all(map(is_tuple, kinds)) and sign is ast.Eq:
            if len(these := self.parts(a)) != len(those := self.parts(b)):
                return truth(False)
            return self._joined("and", these, those)
        if all(map(_is_container, kinds)):
            return self.send(a, f"__{_ORDERS[sign]}__", self.as_object(b))
        if sign is not ast.Eq or OPAQUE in kinds or all(kind in (WORD, TEXT) for kind in kinds):
            self.code.leave()
        if any(isinstance(kind, Virtual) and not is_tuple(kind) for kind in kinds):
            self.code.leave()
        return (
            self._are_one(a, b)
            if all(isinstance(k, Shape | Fixed) for k in kinds)
            else truth(False)
        )

    def _joined(self, how: str, these: Sequence[Value], those: Sequence[Value]) -> Value:
        """Whether all pairs are equal, or any. It needs no branch, since `==` changes nothing."""
        found = TRUE if how == "and" else FALSE
        for a, b in zip(these, those, strict=True):
            found = self.op(f"{how} i1 {found}, {self.comparison(ast.Eq, a, b).ir}")
        return truth(found)

    def _contains(self, within: Value, item: Value) -> Value:
        if is_tuple(within.kind):
            return self._joined("or", parts := self.parts(within), [item] * len(parts))
        if isinstance(within.kind, Stream):
            return self.ours(library.built_in.is_among, item, within)
        return self.send(within, "__contains__", item)

    def _are_one(self, a: Value, b: Value) -> Value:
        kinds = a.kind, b.kind
        if any(isinstance(kind, Fixed) for kind in kinds):
            return truth(a.kind == b.kind)
        if TRUTH in kinds:
            return self._compared(ast.Eq, a, b) if a.kind is b.kind else truth(False)
        for kind in kinds:  # whether equal numbers, words or tuples are one object is not defined
            if isinstance(kind, Shape) and (library.is_mutable(kind.of) or not _is_container(kind)):
                are_objects = all(isinstance(kind, Shape) for kind in kinds)
                return truth(are_objects and self.op(f"icmp eq i64 {a.ir}, {b.ir}"))
        return self.code.leave()

    def item(self, owner: Value, index: Value) -> Value:
        """The result of `owner[index]`."""

        def write(one: Value) -> Value:
            if getattr(one.kind, "of", None) is Block:
                return self.field(one, ITEM, index.ir)
            if is_tuple(one.kind) and type(place := index.literal) is int:
                parts = self.parts(one)
                return parts[place] if -len(parts) <= place < len(parts) else self.code.leave()
            return self.send(one, "__getitem__", index)

        return self.split(owner, write)

    def set_item(self, owner: Value, index: Value, value: Value) -> None:
        """Carry out `owner[index] = value`."""
        if getattr(owner.kind, "of", None) is Block:
            self.set_field(owner, ITEM, value, index.ir)
        else:
            self.split(owner, lambda one: self.send(one, "__setitem__", index, value))

    def go_through(self, items: Value, body: Body) -> None:
        """Write a loop over anything."""
        frame, node = self.frame, self.node

        def here(item: Value) -> None:
            with self.at(node, frame):
                self.code.leave() if isinstance(item.kind, Stream) else body(item)

        def write(one: Value) -> None:
            if is_tuple(one.kind) and frame.is_ours and not frame.on_yield:  # whose body is short
                for part in self.parts(one):
                    body(part)
            else:
                stream = (
                    one.kind if isinstance(one.kind, Stream) else self.send(one, "__iter__").kind
                )
                stream.run(here) if isinstance(stream, Stream) else self.code.leave()

        # Tuples of several lengths all become rows, so that the body is written only once for them.
        self.split(items if items.kind else self.split(items, self.as_object), write)

    def unpacked_into(self, value: Value, count: int) -> Sequence[Value]:
        """The items of a value of one kind, which must have so many."""
        if is_tuple(value.kind):
            return parts if len(parts := self.parts(value)) == count else self.code.leave()
        row = self.ours(library.lists.exactly, whole(count), value)
        return [self.item(row, whole(place)) for place in range(count)]

    def tuple_of(self, parts: Sequence[Value]) -> Value:
        """A tuple."""
        if any(isinstance(part.kind, Stream) for part in parts):
            self.code.leave()
        return Value([Pack(parts, self.site())])
