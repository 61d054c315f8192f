"""What `library/` calls and cannot say in Python. Each writes its own instructions."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from pipeline.engine.native import arithmetic, layout, machine
from pipeline.engine.native.frames import is_ours
from pipeline.engine.native.kinds import FLOAT, NUMBERS, TEXT, WHOLE, WORD, Fixed, Scalar, Shape
from pipeline.engine.native.records import RESULTS, STREAM, Block, Pack, is_tuple
from pipeline.engine.native.values import NONE, Value, truth, whole

if TYPE_CHECKING:
    from pipeline.engine.native.calls import Calls

Function = TypeVar("Function")
EACH_KIND = "is_for_each_kind"


@dataclass(frozen=True)
class Primitive:
    """Its function takes the translator, and then the arguments, each of a single kind."""

    write: Callable[..., Value | None]


def primitive(write: Callable[..., Value | None]) -> Any:
    """Make a function one of these."""
    return Primitive(write)


def for_each_kind(function: Function) -> Function:
    """Have a function translated for each kind of its arguments, so that `isinstance` is known."""
    setattr(function, EACH_KIND, True)
    return function


@primitive
def block(out: Calls, size: Value) -> Value:
    return out.made(out.site(), Block, size.ir)


@primitive
def check_changeable(out: Calls, owner: Value, limit: Value | None = None) -> None:
    out.check_changeable(owner, limit.literal if limit else layout.OWN)


@primitive
def is_a(out: Calls, value: Value, classes: Value) -> Value:
    """`isinstance`. The library may also ask for its own classes."""
    given = classes.kind.parts if isinstance(classes.kind, Pack) else [classes]
    kinds = [part.kind for part in given]
    asked = [k.thing for k in kinds if isinstance(k, Fixed) and isinstance(k.thing, type)]
    answers = {
        any(issubclass(same[-1] if is_ours(kind) else same[0], kind) for kind in asked)
        for same in out.classes_of(value)
    }
    if len(answers) != 1 or len(asked) != len(kinds):
        out.code.leave()
    return truth(answers.pop())


@primitive
def is_whole(out: Calls, value: Value) -> Value:
    """Whether a value is sure to be an `int`, and no truth value."""
    return truth(value.kind is WHOLE)


@primitive
def is_float(out: Calls, value: Value) -> Value:
    """Whether a value is sure to be a float."""
    return truth(value.kind is FLOAT)


@primitive
def known_length(out: Calls, items: Value) -> Value:
    """That of a tuple, if it is known before the game runs; otherwise None."""
    return whole(len(out.parts(items))) if is_tuple(items.kind) else NONE


@primitive
def rarely(out: Calls, test: Value) -> Value:
    """A truth value that is nearly always false."""
    return truth(out.op(f"call i1 @llvm.expect.i1(i1 {test.ir}, i1 false)"))


@primitive
def picked(out: Calls, test: Value, yes: Value, no: Value) -> Value:
    """One of two values. Whole numbers need no branch, which a die would often mispredict."""
    if yes.kind is no.kind is WHOLE:
        return whole(out.op(f"select i1 {test.ir}, i64 {yes.ir}, i64 {no.ir}, !unpredictable !2"))
    return out.either(test.ir, lambda: yes, lambda: no)


@primitive
def rank(out: Calls, thing: Value) -> Value:
    """A number for a word, or for a member of an enum."""
    if isinstance(thing.kind, Fixed):
        return whole(-1 - out.known.site(id(thing.kind.thing)))
    return whole(thing.ir) if thing.kind is WORD else out.code.leave()


@primitive
def for_words(out: Calls, function: Value) -> Value:
    """A dict of what a built-in function gives for each word."""
    assert isinstance(function.kind, Fixed)
    return out.constant(out.tables.for_words(function.kind.thing))


@primitive
def text(out: Calls, function: Value, *values: Value) -> Value:
    """The text that a built-in function makes, if it cannot raise and runs none of the game."""
    examples: list[Any] = []
    for value in values:
        if value.literal is not None:
            examples.append([value.literal])
        elif isinstance(value.kind, Scalar) and value.kind.value:
            examples.append(set(value.kind.value))
        elif value.kind == Fixed(None):
            examples.append([None])
        elif isinstance(value.kind, Shape | Pack) and not out.tables.has_text_methods:
            examples.append([object()])
        else:
            out.code.leave()
    assert isinstance(function.kind, Fixed)
    with contextlib.suppress(Exception):
        for example in itertools.product(*examples):
            function.kind.thing(*example)
        return Value([TEXT])
    return out.code.leave()


@primitive
def written_out(out: Calls, word: Value) -> Value:
    """A word, which must stand in the source."""
    return word if word.literal is not None else out.code.leave()


@primitive
def truncated(out: Calls, number: Value) -> Value:
    if (number := arithmetic.counted(out, number)).kind is WHOLE:
        return number
    arithmetic.check_below(out, ir := _float(out, number), 2**62)
    return whole(out.op(f"fptosi double {ir} to i64"))


@primitive
def of_floats(out: Calls, name: Value, *numbers: Value) -> Value:
    """A function of the very library of mathematics that Python calls."""
    arguments = ", ".join(f"double {_float(out, number)}" for number in numbers)
    if not machine.has(name.literal):
        out.code.leave()
    result = out.op(f"call double @{name.literal}({arguments})")
    arithmetic.check_below(out, result, 2**1000)
    return Value([FLOAT], result)


def _float(out: Calls, number: Value) -> str:
    number = arithmetic.counted(out, number)
    return out.exact_float(number) if number.kind in NUMBERS else out.code.leave()


@primitive
def setting(out: Calls, address: Value) -> Value:
    return whole(out.setting(address.literal))


@primitive
def peek(out: Calls, address: Value) -> Value:
    return whole(out.op(f"load i64, ptr {out.pointer(address.ir)}, {out.role(RESULTS)}"))


@primitive
def poke(out: Calls, address: Value, number: Value) -> None:
    bits = out.packed(number, number.kinds)
    out.code.do(f"store i64 {bits}, ptr {out.pointer(address.ir)}, {out.role(RESULTS)}")


@primitive
def has_fuel(out: Calls) -> Value:
    """Whether another trial may begin."""
    return truth(out.op(f"icmp sgt i64 {out.op(f'load i64, ptr {out.fuel}')}, {layout.FUEL}"))


@primitive
def clear_up(out: Calls) -> None:
    """Undo all that a trial has done."""
    out.code.do('fence syncscope("singlethread") seq_cst')  # the arena's words change their roles
    out.code.do(f"store i64 {out.setting(layout.ARENA)}, ptr {out.free}")
    if out.tables.has_scratch:
        out.code.do("call void @put_back(ptr %memory)")
    for key, variable in out.scratch.items():
        out.store(variable, out.baseline[key]) if key in out.baseline else out.unset(variable)


@primitive
def make_words(out: Calls, *arguments: Value) -> None:
    """Takes those of `@words` in `runtime.ll`."""
    listed = ", ".join(f"i64 {argument.ir}" for argument in arguments)
    out.code.do(f"call void @words(ptr %memory, {listed})")


@primitive
def draws_floats(out: Calls, does: Value | None = None) -> Value:
    """Whether the game does. With an argument, it says so."""
    out.known.has_changed |= bool(does) and not out.known.draws_floats
    out.known.draws_floats |= bool(does)
    return truth(out.known.draws_floats)


@primitive
def word_at(out: Calls, place: Value) -> Value:
    pointer = out.op(f"getelementptr i32, ptr {out.pointer(layout.WORDS)}, i64 {place.ir}")
    return whole(
        out.op(f"zext i32 {out.op(f'load i32, ptr {pointer}, {out.role(STREAM)}')} to i64")
    )


@primitive
def face(out: Calls, word: Value, sides: Value, trial: Value, *places: Value) -> Value:
    """That of a die, counting from 0. Its roll is the first of `places`, less one, plus another."""
    made, last, place = (value.ir for value in places)
    roll = whole(out.op(f"add i64 {out.op(f'sub i64 {made}, {last}')}, {place}"))
    listed = ", ".join(f"i64 {value.ir}" for value in (word, sides, trial, roll))
    return whole(out.op(f"call i64 @face(ptr %memory, {listed})"))
