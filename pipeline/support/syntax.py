"""Finds the syntax tree of a function that is in memory."""

import ast
import bisect
import dis
import functools
import linecache
import pickle
import re
import types
import warnings
from collections.abc import Callable, Iterator

Definition = ast.FunctionDef | ast.Lambda
MADE = "__definition__"
_FILLERS = ("EXTENDED_ARG", "NOP", "PUSH_NULL")


def definitions(function: types.FunctionType) -> list[Definition]:
    """A function's definition; several if lambdas share a line, and none if it has no source.

    A source that has been edited since the function was made does not count.
    """
    if made := vars(function).get(MADE):
        return [_unpickled(made)]
    code = function.__code__
    if not (tree := _source_of(code)):
        linecache.checkcache(code.co_filename)
        tree = _source_of(code)
    found = (node for node in (ast.walk(tree) if tree else ()) if isinstance(node, Definition))
    return [node for node in found if place(node) == (code.co_name, code.co_firstlineno)]


def _source_of(code: types.CodeType) -> ast.Module | None:
    tree, compiled = _parsed("".join(linecache.getlines(code.co_filename)))
    alike = (one for one in compiled if one.co_firstlineno == code.co_firstlineno)
    return tree if _outline(code) in map(_outline, alike) else None


def attach(function: types.FunctionType, definition: Definition) -> None:
    """Give a function that we have made its definition, which goes with it to other processes."""
    vars(function)[MADE] = pickle.dumps(definition)


_unpickled: Callable[[bytes], Definition] = functools.lru_cache(maxsize=16)(pickle.loads)


def codes(code: types.CodeType) -> Iterator[types.CodeType]:
    """Some code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes(constant)


def assigned_pairs(node: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    """The target and the value of an assignment to one target; for `a, b = x, y`, both pairs."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            if not any(isinstance(part, ast.Starred) for part in (*targets, *values)):
                return list(zip(targets, values, strict=True))
        case ast.Assign([target], value):
            return [(target, value)]
    return []


@functools.lru_cache(maxsize=16)
def _parsed(source: str) -> tuple[ast.Module, list[types.CodeType]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = compile(source, "<source>", "exec", dont_inherit=True)
            return ast.parse(source), list(codes(module))
    except (SyntaxError, ValueError):
        return ast.parse(""), []


@functools.lru_cache(maxsize=1024)
def _outline(code: types.CodeType) -> object:
    """What a function's code has in common however it was compiled, as in a notebook's cell."""
    return [(inner.co_varnames, _steps(inner)) for inner in codes(code)]


def _steps(code: types.CodeType) -> list[object]:
    """The instructions. A call of a module's member differs by whether its import is in sight."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _FILLERS]
    offsets = [step.offset for step in steps]

    def argument(step: dis.Instruction) -> object:
        if step.opcode in dis.hasjrel:
            return bisect.bisect_left(offsets, step.argval)
        if isinstance(step.argval, types.CodeType):
            return None
        return step.argval if isinstance(step.argval, frozenset) else repr(step.argval)

    return [(re.sub("_BORROW|_METHOD|_ATTR", "", one.opname), argument(one)) for one in steps]


def place(node: Definition) -> tuple[str, int]:
    """The name and the first line that a definition's code has."""
    if isinstance(node, ast.Lambda):
        return "<lambda>", node.lineno
    return node.name, node.decorator_list[0].lineno if node.decorator_list else node.lineno
