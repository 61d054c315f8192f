"""Runs a script as far as its driver, with values of ours in place of its constants."""

import ast
import contextlib
import functools
import io
import math
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from pipeline.rules import diagnostics, draws
from pipeline.rules.diagnostics import CAUGHT
from pipeline.support import imports

SIMPLE = (int, float, bool, str)
_ARITHMETIC = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator)


class _Driver(imports.Enough):
    """The file has come to where it begins to play. The message is that line."""

    def __init__(self) -> None:
        super().__init__(diagnostics.users_line())


class _NoInput(io.StringIO):
    def readline(self, size: int = -1, /) -> NoReturn:  # type: ignore[override]
        raise _Driver


_LOADING = draws.Raising(_Driver)


def functions(path: Path) -> list[str]:
    """The names of the functions at the top of a file."""
    return [node.name for node in _tree(path).body if isinstance(node, ast.FunctionDef)]


def may_have_rules(path: Path) -> bool:
    """Whether a file imports anything from which it could get a `Rules` class."""
    nodes = [
        node for node in ast.walk(_tree(path)) if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    homes = (getattr(node, "module", None) or alias.name for node in nodes for alias in node.names)
    return any(home.partition(".")[0] not in sys.stdlib_module_names for home in homes)


def constants(path: Path) -> dict[str, Any]:
    """The names in capitals that a file sets once, at its top, to a number, a flag or a word."""
    found = {}
    for name, node in _assignments(_tree(path)):
        if all(isinstance(part, _ARITHMETIC) for part in ast.walk(node)):
            with contextlib.suppress(ArithmeticError, TypeError):
                value = eval(ast.unparse(node))
                if type(value) in SIMPLE and value not in (math.inf, -math.inf):
                    found[name] = value
    return found


def function(path: Path, name: str, values: Mapping[str, Any]) -> Any:
    """A function of a file, which has run until it first drew a number or asked for input."""
    before = sys.stdin, sys.argv
    sys.stdin, sys.argv = _NoInput(), [str(path)]
    edit = functools.partial(_edit, values)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            module = draws.call_with(_LOADING, imports.run, path.resolve(), edit)
    except CAUGHT as error:
        raise diagnostics.explained(error, str(path)) from None
    finally:
        sys.stdin, sys.argv = before
    if not callable(found := getattr(module, name, None)):
        raise diagnostics.refusal(
            vars(module).get(imports.STOPPED_BY, str(path)),
            f"the file is run until it first draws a number or asks for input, and {name} is not "
            f"defined by then; move this line into {name}, or below it",
        )
    return found


def stop_a_driver() -> None:
    """A script that asks for the odds of its own function has come to its driver too."""
    if draws.current.get() is _LOADING:
        raise _Driver


def _tree(path: Path) -> ast.Module:
    """A file that cannot be parsed counts as empty: running it will say why."""
    with contextlib.suppress(OSError, SyntaxError, ValueError):
        return ast.parse(path.read_bytes())
    return ast.parse("")


def _assignments(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    stores = Counter(node.id for node in names if isinstance(node.ctx, ast.Store))
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                pairs = list(zip(targets, values, strict=True))
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                pairs = [(target, value)]
            case _:
                pairs = []
        for target, value in pairs:
            if stores[name := ast.unparse(target)] == 1 and name.isupper() and name[0] != "_":
                yield name, value


def _edit(values: Mapping[str, Any], tree: ast.Module) -> ast.Module:
    given = {node: values[name] for name, node in _assignments(tree) if name in values}

    class Editor(ast.NodeTransformer):
        def visit(self, node: Any) -> Any:
            if isinstance(node, ast.ExceptHandler) and not node.type:  # it would catch `_Driver`
                node.type = ast.Name("Exception", ast.Load())
            return ast.Constant(given[node]) if node in given else self.generic_visit(node)

    Editor().visit(tree)
    return ast.fix_missing_locations(tree)
