"""Python's arithmetic on numbers. A result that would overflow or raise is an exit."""

import ast
from typing import Any

from pipeline.engine.native.code import TOO_LARGE
from pipeline.engine.native.kinds import FLOAT, NUMBER, TRUTH, WHOLE
from pipeline.engine.native.values import EXACT, Value, Values, truth, whole

_SIMPLE = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}
_BITS = {ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"}
_ORDERS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


def counted(out: Values, value: Value) -> Value:
    """A truth value as 0 or 1; any other value as it is."""
    return whole(out.op(f"zext i1 {value.ir} to i64")) if value.kind is TRUTH else value


def compared(out: Values, sign: type[Any], a: Value, b: Value) -> Value:
    """A comparison of two numbers, or of two words. Sorting and `in` have ways of their own with
    NaN, so that is an exit."""
    a, b, order = counted(out, a), counted(out, b), _ORDERS[sign]
    if a.kind is b.kind and a.kind not in (FLOAT, NUMBER):
        return truth(
            out.op(f"icmp {'' if order in ('eq', 'ne') else 's'}{order} i64 {a.ir}, {b.ir}")
        )
    both = f"double {out.exact_float(a)}, {out.exact_float(b)}"
    out.code.check(out.op(f"fcmp ord {both}"), TOO_LARGE)
    return truth(out.op(f"fcmp o{order} {both}"))


def worked_out(out: Values, sign: type[Any], a: Value, b: Value) -> Value:
    """Any operation but a power."""
    if sign in _BITS and a.kind is b.kind is TRUTH:
        return truth(out.op(f"{_BITS[sign]} i1 {a.ir}, {b.ir}"))
    a, b = counted(out, a), counted(out, b)
    if a.kind is b.kind is WHOLE and sign is not ast.Div:
        return whole(_of_wholes(out, sign, a.ir, b.ir))
    if FLOAT in (a.kind, b.kind):
        return Value([FLOAT], _of_floats(out, sign, out.as_float(a), out.as_float(b)))
    result = _of_floats(out, sign, out.exact_float(a), out.exact_float(b))
    if sign is ast.Div:
        return Value([FLOAT], result)
    check_below(out, result, EXACT)
    return Value([NUMBER], result)


def check_below(out: Values, number: str, limit: int) -> None:
    """Exit unless a float is smaller in size than a limit."""
    size = out.op(f"call double @llvm.fabs.f64(double {number})")
    out.code.check(out.op(f"fcmp olt double {size}, {limit}.0"), TOO_LARGE)


def _of_wholes(out: Values, sign: type[Any], a: str, b: str) -> str:
    op, check = out.op, out.code.check
    if sign in _SIMPLE:
        pair = op(f"call {{i64, i1}} @llvm.s{_SIMPLE[sign]}.with.overflow.i64(i64 {a}, i64 {b})")
        check(op(f"xor i1 {op(f'extractvalue {{i64, i1}} {pair}, 1')}, true"), TOO_LARGE)
        return op(f"extractvalue {{i64, i1}} {pair}, 0")
    if sign in _BITS:
        return op(f"{_BITS[sign]} i64 {a}, {b}")
    if sign in (ast.LShift, ast.RShift):
        check(op(f"icmp ult i64 {b}, 64"), TOO_LARGE)
        if sign is ast.RShift:
            return op(f"ashr i64 {a}, {b}")
        back = op(f"ashr i64 {(shifted := op(f'shl i64 {a}, {b}'))}, {b}")
        check(op(f"icmp eq i64 {back}, {a}"), TOO_LARGE)
        return shifted
    if sign not in (ast.FloorDiv, ast.Mod):
        out.code.leave()
    check(op(f"icmp ne i64 {b}, 0"))
    check(op(f"icmp ne i64 {a}, {-(2**63)}"), TOO_LARGE)
    rest = op(f"srem i64 {a}, {b}")
    has_other_sign = op(f"icmp slt i64 {op(f'xor i64 {rest}, {b}')}, 0")
    is_over = op(f"and i1 {has_other_sign}, {op(f'icmp ne i64 {rest}, 0')}")
    if sign is ast.Mod:
        return op(f"add i64 {rest}, {op(f'select i1 {is_over}, i64 {b}, i64 0')}")
    return op(f"sub i64 {op(f'sdiv i64 {a}, {b}')}, {op(f'zext i1 {is_over} to i64')}")


def _of_floats(out: Values, sign: type[Any], a: str, b: str) -> str:
    op = out.op
    if sign in _SIMPLE:
        return op(f"f{_SIMPLE[sign]} double {a}, {b}")
    if sign not in (ast.Div, ast.FloorDiv, ast.Mod):
        out.code.leave()
    out.code.check(op(f"fcmp one double {b}, 0.0"))
    if sign is ast.Div:
        return op(f"fdiv double {a}, {b}")
    rest = op(f"frem double {a}, {b}")
    signs = op(f"fcmp olt double {rest}, 0.0"), op(f"fcmp olt double {b}, 0.0")
    is_over = op(f"and i1 {op('xor i1 ' + ', '.join(signs))}, {op(f'fcmp one double {rest}, 0.0')}")
    if sign is ast.Mod:
        return op(f"select i1 {is_over}, double {op(f'fadd double {rest}, {b}')}, double {rest}")
    # This is within a rounding of a whole number, and while it is small, of only one.
    times = op(f"fdiv double {op(f'fsub double {a}, {rest}')}, {b}")
    check_below(out, times, EXACT // 16)
    nearest = op(f"call double @llvm.rint.f64(double {times})")
    return op(f"fsub double {nearest}, {op(f'uitofp i1 {is_over} to double')}")
