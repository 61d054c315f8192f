"""Finds the module-level variables that a trial may change, since nothing carries over in them."""

import ast
import enum
import types
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pipeline.scripts import accumulators, scopes
from pipeline.support import syntax
from pipeline.support.dependencies import Dependencies

_DEEPEST = 8  # calls, through which the first use of a variable is followed


class Use(enum.Enum):
    """Why nothing carries over in a variable."""

    LOG = "it is added to, and never read"
    SET = "it is taken away after each trial, so the next must set it before it can read it"
    EMPTIED = "a trial empties it first"
    SHUFFLED = "a trial shuffles it first, and leaves the same items in it"


class Scratch(NamedTuple):
    """Such a variable."""

    function: Any  # one that has it among its globals
    name: str
    use: Use


def scratch_of(game: types.FunctionType, dependencies: Dependencies) -> list[Scratch]:
    """The variables of a game that starts in this function."""
    trees = {function: syntax.definitions(function) for function in dependencies.functions}
    variables = {
        (id(function.__globals__), name): function
        for function, definitions in trees.items()
        for definition in definitions
        for name in sorted(scopes.read_by_call(definition))
    }
    found = []
    for (_, name), function in variables.items():
        users = [f for f in trees if any(name in c.co_names for c in syntax.codes(f.__code__))]
        if not all(trees[user] for user in users):
            continue
        definitions = [tree for user in users for tree in trees[user]]
        if use := _use_of(name, function, definitions, game):
            value = function.__globals__.get(name)
            if use is Use.SET and scopes.may_handle_unset(t for ts in trees.values() for t in ts):
                continue
            if use is Use.SET or not _has_alias(value, function, name, dependencies):
                found.append(Scratch(function, name, use))
    return found


def _use_of(
    name: str, function: Any, definitions: Sequence[syntax.Definition], game: Any
) -> Use | None:
    nodes = [node for definition in definitions for node in ast.walk(definition)]
    if any(isinstance(node, ast.Attribute) and node.attr == name for node in nodes):
        return None  # it may be reached through its module
    using = [tree for tree in definitions if name in scopes.read_by_call(tree)]
    value = function.__globals__.get(name)
    is_plain = type(value).__module__ in ("builtins", "collections", "numpy")
    if name in function.__globals__ and is_plain and name not in accumulators.otherwise_used(using):
        return Use.LOG
    if any(name in scopes.declared_global(t) & scopes.set_in(scopes.body_of(t)) for t in using):
        return None if name in function.__builtins__ else Use.SET
    if type(value) in (list, dict, set) and game.__globals__ is function.__globals__:
        use = _first_use(name, game, is_argument=False, depth=_DEEPEST)
        return use if use is not Use.SHUFFLED or type(value) is list else None
    return None


def _has_alias(value: Any, function: Any, name: str, dependencies: Dependencies) -> bool:
    """Whether the game can also reach the value in another way."""
    if isinstance(value, int | float):
        return False
    function.__globals__[name] = None
    try:
        return any(other is value for other in dependencies.again().reached)
    finally:
        function.__globals__[name] = value


def _first_use(name: str, function: Any, is_argument: bool, depth: int) -> Use | None:
    """What a function does first with a variable, if that is to shuffle or to empty it."""
    trees = syntax.definitions(function) if type(function) is types.FunctionType and depth else []
    if len(trees) != 1 or (name in scopes.locals_of(trees[0])) != is_argument:
        return None
    for statement in scopes.body_of(trees[0]):
        if name not in _mentioned(statement, function):
            continue
        call = getattr(statement, "value", None)
        if not isinstance(statement, ast.Expr | ast.Assign | ast.Return):
            return None
        if not isinstance(call, ast.Call) or call.keywords:
            return None
        callee, given = _resolved(call.func, function), list(map(ast.unparse, call.args))
        if ast.unparse(call) == f"{name}.clear()":
            return Use.EMPTIED
        if _is_shuffle(callee) and given == [name]:
            return Use.SHUFFLED
        others = (part for part in call.args if ast.unparse(part) != name)
        if any(name in _mentioned(part, function) for part in others):
            return None
        if type(callee) is not types.FunctionType or callee.__globals__ is not function.__globals__:
            return None
        if name not in given:
            return None if is_argument else _first_use(name, callee, False, depth - 1)
        is_alone = given.count(name) == 1 and name not in Dependencies(callee).names
        if not is_alone or given.index(name) >= callee.__code__.co_argcount:
            return None
        return _first_use(callee.__code__.co_varnames[given.index(name)], callee, True, depth - 1)
    return None


def _is_shuffle(function: Any) -> bool:
    home = str(getattr(function, "__module__", ""))
    return home.startswith("pipeline.rules.our_") and function.__name__ == "shuffle"


def _mentioned(node: ast.AST, function: Any) -> Iterator[str]:
    """The names in some code, and in all that it could call."""
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    values = [function.__globals__.get(name) for name in sorted(names)]
    return iter(names | Dependencies(*values).names)


def _resolved(node: ast.expr, function: Any) -> Any:
    if isinstance(node, ast.Attribute):
        owner = _resolved(node.value, function)
        is_ours = type(owner).__module__.startswith("pipeline.rules.our_")  # a generator
        is_fixed = is_ours or isinstance(owner, types.ModuleType)
        return getattr(owner, node.attr, None) if is_fixed else None
    is_global = isinstance(node, ast.Name) and node.id not in function.__code__.co_varnames
    return function.__globals__.get(ast.unparse(node)) if is_global else None
