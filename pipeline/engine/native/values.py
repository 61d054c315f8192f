"""Values in LLVM's language, and the branches in which they part and meet."""

import contextlib
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.engine.native.code import FALSE, TOO_LARGE, TRUE, Code, Dead
from pipeline.engine.native.kinds import (
    FLOAT,
    NUMBER,
    NUMBERS,
    TRUTH,
    WHOLE,
    WORD,
    Cell,
    Fixed,
    Kind,
    Knowledge,
    Virtual,
    place_in,
)
from pipeline.engine.native.layout import FIRST_TAG, FUEL, LINES_FOR_FUEL, TAG_SHIFT

EXACT = 2**53  # a float holds every whole number up to this


@dataclass(frozen=True)
class Value:
    """One of a single kind is an `i1`, a `double` or an `i64`. One of several is a tagged `i64`."""

    kinds: Sequence[Kind]
    ir: str = "0"
    literal: Any = None  # the whole number or the word, if it stands in the source

    @property
    def kind(self) -> Kind | None:
        """Its kind, if it has only one."""
        return self.kinds[0] if len(self.kinds) == 1 else None


NONE = Value([Fixed(None)])
Ends = list[tuple[str, Value]]  # blocks that are still open, each with what it has come to


def truth(test: str | bool) -> Value:
    """A truth value."""
    return Value([TRUTH], test if isinstance(test, str) else TRUE if test else FALSE)


def whole(ir: str | int) -> Value:
    """A whole number."""
    return Value([WHOLE], str(ir), ir if isinstance(ir, int) else None)


def bits_of(number: float) -> int:
    """A float's bits, as a signed whole number."""
    return int(struct.unpack("q", struct.pack("d", number))[0])


def _type_of(kinds: Sequence[Kind]) -> str:
    if len(kinds) > 1:
        return "i64"
    return "i1" if kinds[0] is TRUTH else "double" if kinds[0] in (FLOAT, NUMBER) else "i64"


class Values:
    """The first layer of the translator."""

    def __init__(self, known: Knowledge, code: Code) -> None:
        self.known, self.code, self.op = known, code, code.op
        self.ranks = {word: rank for rank, word in enumerate(sorted(known.words))}
        self.fuel = code.variable()
        code.do(f"store i64 {2 * FUEL}, ptr {self.fuel}")

    def literal(self, thing: bool | float | str) -> Value:
        """A truth value, a number that fits, or a word."""
        if isinstance(thing, str):
            self.known.add_word(thing)
            return Value([WORD], str(self.ranks.get(thing, 0)), thing)
        if isinstance(thing, float):
            return Value([FLOAT], self.op(f"bitcast i64 {bits_of(thing)} to double"))
        return truth(thing) if isinstance(thing, bool) else whole(thing)

    def attempt(self, ends: Ends, write: Callable[[], Value | None]) -> None:
        """Write a branch, and note its end if that can be reached."""
        with contextlib.suppress(Dead):
            value = write()
            ends.append((self.code.block, value or NONE))

    def stop(self, ends: Ends, value: Value = NONE) -> Any:
        """End a branch early, as `break` and `return` do."""
        ends.append((self.code.block, value))
        raise Dead

    def either(
        self, test: str, yes: Callable[[], Value | None], no: Callable[[], Value | None]
    ) -> Value:
        """Write two branches; or one, if the test is known."""
        if test in (TRUE, FALSE):
            return (yes if test == TRUE else no)() or NONE
        ends: Ends = []
        for block, write in zip(self.code.fork(test), (yes, no), strict=True):
            self.code.block = block
            self.attempt(ends, write)
        return self.met(ends)

    def split(self, value: Value, write: Callable[[Value], Value | None]) -> Value:
        """Write a branch for each kind that a value may have."""
        if value.kind:
            return write(value) or NONE
        tag, ends = self.op(f"lshr i64 {value.ir}, {TAG_SHIFT}"), Ends()

        def branch(kind: Kind) -> None:
            ir = value.ir if kind in NUMBERS else self.op(f"and i64 {value.ir}, {2**TAG_SHIFT - 1}")
            self.attempt(ends, lambda: write(self.unpacked(ir, [kind])))

        *tagged, last = sorted(enumerate(value.kinds), key=lambda pair: pair[1] in NUMBERS)
        for place, kind in tagged:
            self.code.block, other = self.code.fork(
                self.op(f"icmp eq i64 {tag}, {FIRST_TAG + place}")
            )
            branch(kind)
            self.code.block = other
        branch(last[1])
        return self.met(ends)

    def split_all(self, values: Sequence[Value], write: Callable[..., Value | None]) -> Value:
        """The same for several values."""
        if not values:
            return write() or NONE
        first, *rest = values
        return self.split(first, lambda one: self.split_all(rest, lambda *more: write(one, *more)))

    def met(self, ends: Ends) -> Value:
        """Go on after some branches, with the value of whichever was taken."""
        if len(ends) > 1:
            ends = self._after(ends, self.storable)
        if not ends:
            raise Dead
        if len(ends) == 1:
            self.code.block, value = ends[0]
            return value
        cell: Cell = []
        for kind in (kind for _, value in ends for kind in value.kinds):
            self.known.widen(cell, kind)
        ends, onward = self._after(ends, lambda one: self._converted(one, cell)), self.code.label()
        for self.code.block, _ in ends:
            self.code.jump(onward)
        self.code.block = onward
        if len(irs := {value.ir for _, value in ends}) == 1 and irs <= {TRUE, FALSE, "0"}:
            return Value(cell, irs.pop())
        sources = ", ".join(f"[{value.ir}, %{block}]" for block, value in ends)
        return Value(cell, self.op(f"phi {_type_of(cell)} {sources}"))

    def _after(self, ends: Ends, write: Callable[[Value], Value]) -> Ends:
        further: Ends = []
        for self.code.block, value in ends:
            self.attempt(further, lambda: write(value))  # noqa: B023 (it is called at once)
        return further

    def loop(self, write: Callable[[], object]) -> None:
        """Repeat a round until a branch of it stops."""
        self.code.jump(head := self.code.label())
        self.code.block = head
        before = self.code.lines
        with contextlib.suppress(Dead):
            write()
            cost = 1 + (self.code.lines - before) // LINES_FOR_FUEL
            left = self.op(f"sub i64 {self.op(f'load i64, ptr {self.fuel}')}, {cost}")
            self.code.do(f"store i64 {left}, ptr {self.fuel}")
            self.code.check(self.op(f"icmp sgt i64 {left}, 0"), "takes too long for compiled code")
            self.code.jump(head)

    def storable(self, value: Value) -> Value:
        """A value in a form that a cell can hold."""
        if isinstance(value.kind, Virtual):
            self.code.leave()
        return value

    def _converted(self, value: Value, kinds: Sequence[Kind]) -> Value:
        if len(kinds) > 1:
            return Value(kinds, self.packed(value, kinds))
        return Value(kinds, self.exact_float(value) if kinds[0] is NUMBER else value.ir)

    def packed(self, value: Value, kinds: Sequence[Kind]) -> str:
        """The 64 bits for a value in a cell of these kinds."""
        if not (kind := value.kind):
            if list(value.kinds) == list(kinds):
                return value.ir
            return self.split(value, lambda one: whole(self.packed(one, kinds))).ir
        place = place_in(kinds, kind) or 0
        ir = self._converted(value, held := [kinds[place]]).ir
        if cast := {"i1": "zext i1", "double": "bitcast double"}.get(_type_of(held)):
            ir = self.op(f"{cast} {ir} to i64")
        if len(kinds) > 1 and kinds[place] is WHOLE:
            self.code.check(self.op(f"icmp slt i64 {ir}, {FIRST_TAG << TAG_SHIFT}"), TOO_LARGE)
        elif len(kinds) > 1 and kind not in NUMBERS:
            ir = self.op(f"or i64 {ir}, {FIRST_TAG + place << TAG_SHIFT}")
        return ir

    def unpacked(self, ir: str, kinds: Sequence[Kind]) -> Value:
        """The value that has these bits in a cell of these kinds."""
        if not kinds:  # nothing is ever put there
            self.code.leave()
        if (form := _type_of(kinds)) != "i64":
            ir = self.op(f"{'trunc' if form == 'i1' else 'bitcast'} i64 {ir} to {form}")
        return Value(list(kinds), ir)

    def as_float(self, number: Value) -> str:
        """A number as the nearest float."""
        return self.op(f"sitofp i64 {number.ir} to double") if number.kind is WHOLE else number.ir

    def exact_float(self, number: Value) -> str:
        """A number as the float that equals it."""
        if number.kind is WHOLE:
            shifted = self.op(f"add i64 {number.ir}, {EXACT}")
            self.code.check(self.op(f"icmp ule i64 {shifted}, {2 * EXACT}"), TOO_LARGE)
        return self.as_float(number)
