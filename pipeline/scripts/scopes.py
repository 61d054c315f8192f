"""Which names a piece of syntax reads and sets, by Python's rules of scope."""

import ast
import functools
from collections.abc import Iterable, Iterator
from typing import Any

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_FIND_UNSET = {"BaseException", "Exception", "NameError", "UnboundLocalError"}
_FIND_UNSET |= {"dir", "globals", "locals", "vars"}


def body_of(function: Function) -> list[ast.stmt]:
    """A function's statements. A lambda has one `return`."""
    return [ast.Return(function.body)] if isinstance(function, ast.Lambda) else function.body


def arguments_of(function: Function) -> list[ast.arg]:
    """All arguments of a function, the positional ones first."""
    given = function.args
    starred = filter(None, (given.vararg, given.kwarg))
    return [*given.posonlyargs, *given.args, *given.kwonlyargs, *starred]


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Some nodes and all inside them, apart from the bodies of functions and classes."""
    for node in nodes:
        yield node
        is_scope = isinstance(node, Function | ast.ClassDef)
        yield from walk(_outside_body(node) if is_scope else ast.iter_child_nodes(node))


def _outside_body(node: Any) -> list[ast.AST]:
    body = node.body if isinstance(node.body, list) else [node.body]
    return [part for part in ast.iter_child_nodes(node) if part not in body]


def bound_by(alias: ast.alias) -> str:
    """The name that an import sets."""
    return alias.asname or alias.name.partition(".")[0]


def set_in(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that some statements may set or delete in their own scope."""
    names, private = set[str](), set[ast.AST]()
    for node in walk(nodes):
        match node:
            case ast.comprehension(target):
                private.update(ast.walk(target))
            case ast.AnnAssign(target, value=None):
                private.add(target)
            case ast.Name(name, ast.Store() | ast.Del()) if node not in private:
                names.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias():
                names.add(bound_by(node))
            case ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)):
                names.add(name)
            case ast.MatchStar(str(name)) | ast.MatchMapping(_, _, str(name)):
                names.add(name)
    return names


def always_set(statement: ast.stmt) -> set[str]:
    """The names that a statement sets whenever it runs to its end."""
    match statement:
        case ast.Assign(targets):
            return set_in(targets)
        case ast.With(items, body):
            return set_in(items).union(*map(always_set, body))
        case ast.If(_, body, orelse):
            then, otherwise = (set[str]().union(*map(always_set, way)) for way in (body, orelse))
            return then & otherwise
        case ast.AnnAssign(target, value=ast.expr()):
            return set_in([target])
        case ast.FunctionDef() | ast.ClassDef() | ast.Import() | ast.ImportFrom():
            return set_in([statement])
    return set()


def may_handle_unset(nodes: Iterable[ast.AST]) -> bool:
    """Whether some code could go on after finding that a name has no value."""
    parts = [part for node in nodes for part in ast.walk(node)]
    is_bare = any(isinstance(part, ast.ExceptHandler) and not part.type for part in parts)
    return is_bare or any(isinstance(part, ast.Name) and part.id in _FIND_UNSET for part in parts)


def declared_global(function: Function) -> set[str]:
    """The names in a function's `global` statements."""
    statements = (node for node in walk(body_of(function)) if isinstance(node, ast.Global))
    return {name for statement in statements for name in statement.names}


def locals_of(function: Function) -> set[str]:
    """A function's own variables."""
    body = body_of(function)
    outer = (node for node in walk(body) if isinstance(node, ast.Global | ast.Nonlocal))
    names = set_in(body) | {argument.arg for argument in arguments_of(function)}
    return names - {name for statement in outer for name in statement.names}


@functools.lru_cache(maxsize=1024)
def read_by_call(function: Function) -> set[str]:
    """The names from outside that a function, or any function inside it, may read."""
    body, names = body_of(function), set[str]()
    for node in body:
        names |= read_first([node])
    for inner in functions_in(body):
        names |= read_by_call(inner)
    declared = (node.names for node in ast.walk(function) if isinstance(node, ast.Global))
    return (names - locals_of(function)).union(*declared)  # `global` looks past outer functions


def functions_in(nodes: Iterable[ast.AST]) -> Iterator[Function]:
    """The functions and methods that some statements define, but not those inside these."""
    for node in walk(nodes):
        if isinstance(node, Function):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from functions_in(node.body)


def read_first(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that some code may read before it has set them. Functions are not called.

    >>> sorted(read_first(ast.parse("for i in range(n):\\n    x = i\\n    y += x").body))
    ['n', 'range', 'y']
    """
    names, known = set[str](), set[str]()
    for node in nodes:
        names |= _read_first(node) - known
        known |= always_set(node) if isinstance(node, ast.stmt) else set()
    return names


def _read_first(node: ast.AST) -> set[str]:
    match node:
        case ast.Name(name, ast.Load() | ast.Del()):
            return {name}
        case ast.AugAssign(ast.Name(name), _, value):
            return {name} | _read_first(value)
        case ast.For(target, items, body, orelse):
            inside = read_first(body) - set_in([target])
            return inside | read_first([items, target, *orelse])
        case ast.With(items, body):
            return read_first(items) | read_first(body) - set_in(items)
        case ast.If(test, body, orelse) | ast.While(test, body, orelse):
            return _read_first(test) | read_first(body) | read_first(orelse)
        case ast.Try(body, handlers, orelse, last):
            return read_first([*body, *orelse]) | read_first([*handlers, *last])
        case ast.ExceptHandler(_, name):
            return read_first(ast.iter_child_nodes(node)) - {name}
        case _ if isinstance(node, Comprehension):
            targets = (ast.Expr(clause.target) for clause in node.generators)
            inside = read_first(ast.iter_child_nodes(node)) - set_in(targets)
            return inside | _read_first(node.generators[0].iter)
        case _ if isinstance(node, Function):
            return read_first(_outside_body(node))
    return read_first(ast.iter_child_nodes(node))
