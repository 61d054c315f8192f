"""Rewrites a function as numbered blocks, so that it can stop and later go on at one of them.

It stops after a round of a loop in which dice were rolled, and before a choice. What is not
rewritten, such as a `try` or a comprehension, runs straight through. The names that the rewriting
adds begin with `_p`; `_p` itself is the running step, a `paused.Run`.
"""

import ast
import copy
import itertools
import types
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LEFT_TO_RIGHT = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Tuple, ast.List, ast.Subscript)
Loop = tuple[int, int]  # the blocks to which `continue` and `break` go


def resumables(
    definitions: Mapping[types.FunctionType, ast.FunctionDef],
) -> dict[types.FunctionType, "Resumable"]:
    """The functions that loop, choose or use `is`, and those that call them, all rewritten."""
    names, chosen = {"choose"}, dict[types.FunctionType, ast.FunctionDef]()
    while len(chosen) < len(more := {f: d for f, d in definitions.items() if _pauses(d, names)}):
        chosen, names = more, names | {definition.name for definition in more.values()}
    return {
        f: Resumable(f, definition, names, n) for n, (f, definition) in enumerate(chosen.items())
    }


def _pauses(definition: ast.FunctionDef, names: Collection[str]) -> bool:
    nodes = list(ast.walk(definition))
    if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes):
        return False
    has_loop = any(isinstance(node, ast.For | ast.While | ast.Is | ast.IsNot) for node in nodes)
    return has_loop or _calls(definition, names)


def _calls(tree: ast.AST, names: Collection[str]) -> bool:
    return any(_callee(node) in names for node in ast.walk(tree))


def _callee(node: Any) -> str:
    is_call = isinstance(node, ast.Call)
    return getattr(node.func, "id", getattr(node.func, "attr", "")) if is_call else ""


class Resumable:
    """A rewritten function. `resume(run, block, variables)` goes on from a block."""

    def __init__(self, function: Any, tree: ast.FunctionDef, pausing: Collection[str], number: int):
        self.function, self._pausing, self._number = function, pausing, number
        self._blocks: list[list[ast.stmt]] = [[]]
        self._at, self._line, self._temporaries = 0, tree.lineno, itertools.count()
        self._marks: list[str] = []  # of the loops: the number of rolls as the round began
        self._statements(_Identities().visit(copy.deepcopy(tree)).body, None)
        self._add("return None")
        self.live = self._live_variables()
        self._blocks, blocks = [[]], self._blocks
        self._at, self._line = 0, tree.lineno
        for name in sorted(set().union(*self.live)):
            self._add(f"if {name!r} in _p_saved: {name} = _p_saved[{name!r}]")
        self._add(" = ".join([*self._marks, "_p_zero", "0"]))
        (loop := self._add("while True: pass")).body = []
        for block, statements in enumerate(blocks):
            loop.body.append(self._parsed(f"if _p_at == {block}: pass"))
            loop.body[-1].body += statements
        outer = self._parsed(f"def {tree.name}(_p, _p_at, _p_saved): pass")
        outer.body = self._blocks[0]
        module = ast.fix_missing_locations(ast.Module([outer], []))
        code = compile(module, function.__code__.co_filename, "exec")
        inner = next(c for c in code.co_consts if isinstance(c, types.CodeType))
        self.resume = types.FunctionType(inner, function.__globals__)

    def _parsed(self, text: str) -> Any:
        (statement,) = ast.parse(text).body
        for node in ast.walk(statement):
            vars(node).update(lineno=self._line, end_lineno=self._line)
            vars(node).update(col_offset=0, end_col_offset=0)
        return statement

    def _add(self, text: str, *nodes: ast.AST) -> Any:
        """Add a statement to the present block. Each {} in it stands for a node."""
        filled = text.format(*(f"({ast.unparse(node)})" for node in nodes)) if nodes else text
        self._blocks[self._at].append(statement := self._parsed(filled))
        return statement

    def _new_blocks(self, count: int) -> range:
        self._blocks += ([] for _ in range(count))
        return range(len(self._blocks) - count, len(self._blocks))

    def _jump(self, target: int, then: int, unless: ast.expr | None = None) -> None:
        """Go to a block, and write into another from here on."""
        self._add(f"if not {{}}: _p_at = {target}; continue", unless or ast.Constant(False))
        self._at = self._at if unless else then

    def _suspension(self, block: int, into: str = "") -> str:
        """The call that stops the function. `into` is to get the result of a stopped call."""
        return f"_p.suspend({self._number}, {block}, {self._line}, {into!r}, locals())"

    def _temporary(self, value: ast.expr) -> ast.Name:
        name = ast.Name(f"_p{next(self._temporaries)}", ast.Load())
        self._add(f"{name.id} = {{}}", value)
        return name

    def _statements(self, statements: Sequence[ast.stmt], loop: Loop | None) -> None:
        for statement in statements:
            self._line = statement.lineno
            match statement:
                case ast.If(test, body, orelse):
                    otherwise, after = self._new_blocks(2)
                    self._jump(otherwise, self._at, unless=self._hoisted(test))
                    self._statements(body, loop)
                    self._jump(after, otherwise)
                    self._statements(orelse, loop)
                    self._jump(after, after)
                case ast.While() | ast.For():
                    self._loop(statement, loop)
                case ast.AugAssign(target, op, value) if _calls(value, self._pausing):
                    self._hoist_parts(target, len(list(ast.iter_child_nodes(target))))
                    before = self._temporary(target)  # which Python reads before the call
                    change = ast.AugAssign(before, op, self._hoisted(value))
                    self._add(ast.unparse(change))
                    self._add("{} = {}", target, before)
                case ast.Assign() | ast.AnnAssign() | ast.Expr() | ast.Return() if statement.value:
                    statement.value = self._hoisted(statement.value)
                    self._blocks[self._at].append(statement)
                case _:
                    self._blocks[self._at].append(self._with_jumps(statement, loop))

    def _loop(self, loop: ast.While | ast.For, outer: Loop | None) -> None:
        head, again, otherwise, after = self._new_blocks(4)
        self._marks.append(mark := f"_p_mark{head}")
        if isinstance(loop, ast.For):
            items = self._temporary(self._hoisted(loop.iter))
            self._add(f"{items.id} = _p.iterate({items.id})")
        self._jump(head, head)
        self._add(f"{mark} = _p.rolls")
        if isinstance(loop, ast.For):
            item = self._temporary(self._parsed(f"next({items.id}, _p)").value)
            self._jump(otherwise, head, unless=self._parsed(f"{item.id} is not _p").value)
            self._add("{} = {}", loop.target, item)
        else:
            self._jump(otherwise, head, unless=self._hoisted(loop.test))
        self._statements(loop.body, (again, after))
        self._jump(again, again)
        self._line = loop.lineno
        self._add(f"if _p.rolls > {mark}: return {self._suspension(head)}")
        self._jump(head, otherwise)
        self._statements(loop.orelse, outer)
        self._jump(after, after)

    def _with_jumps(self, node: Any, loop: Loop | None) -> Any:
        """A statement whose `break` and `continue` go to the blocks of the loop round it."""
        if loop and isinstance(node, ast.Break | ast.Continue):
            return self._parsed(
                f"if not False: _p_at = {loop[isinstance(node, ast.Break)]}; continue"
            )
        fields = ["orelse"] if isinstance(node, ast.For | ast.While) else node._fields
        for name in fields if not isinstance(node, ast.expr | ast.FunctionDef) else ():
            if isinstance(parts := getattr(node, name), list):
                parts[:] = [
                    self._with_jumps(p, loop) if isinstance(p, ast.AST) else p for p in parts
                ]
        return node

    def _hoisted(self, node: Any) -> Any:
        """An expression whose calls that may pause have been made beforehand, in Python's order."""
        if not _calls(node, self._pausing):
            return node
        if isinstance(node, ast.BoolOp | ast.IfExp):
            return self._branching(node)
        is_simple = isinstance(node, ast.Compare) and len(node.ops) == 1
        if is_simple or isinstance(node, (*_LEFT_TO_RIGHT, ast.Attribute, ast.keyword)):
            parts = ast.iter_child_nodes(node)
            pausing = [at for at, part in enumerate(parts) if _calls(part, self._pausing)]
            self._hoist_parts(node, max(pausing, default=-1))
        if _callee(node) not in self._pausing:
            return node
        (after,) = self._new_blocks(1)
        if _callee(node) == "choose":
            self._add(f"if True: return {self._suspension(after)}")
            self._jump(after, after)
            return self._temporary(node)
        call = ast.Call(self._parsed("_p.call").value, [node.func, *node.args], node.keywords)
        name = (result := self._temporary(call)).id
        self._add(f"if _p.frames: return {self._suspension(after, name)}")
        self._jump(after, after)
        return result

    def _hoist_parts(self, node: Any, last: int) -> None:
        """Hoist a node's parts up to the one at `last`, and keep the values of those before it."""
        new = {}
        for at, part in enumerate(list(ast.iter_child_nodes(node))[: last + 1]):
            new[part] = self._hoisted(part)
            is_wrapper = isinstance(part, ast.keyword | ast.Starred)
            if at < last and (is_wrapper or part is getattr(node, "func", None)):
                self._hoist_parts(part, 1)  # a bound method cannot be frozen, but its object can
            elif at < last and isinstance(part, ast.expr):
                is_fixed = isinstance(new[part], ast.Name | ast.Constant | ast.Slice)
                new[part] = new[part] if is_fixed else self._temporary(new[part])
        for name, value in ast.iter_fields(node):
            if isinstance(value, list):
                value[:] = [new.get(part, part) for part in value]
            elif isinstance(value, ast.AST):
                setattr(node, name, new.get(value, value))

    def _branching(self, node: ast.BoolOp | ast.IfExp) -> ast.Name:
        """Work out `and`, `or` or `if` within an expression by statements."""
        result = self._temporary(ast.Constant(None))

        def assigned(value: ast.expr) -> list[ast.stmt]:
            return [self._parsed(f"{result.id} = ({ast.unparse(value)})")]

        if isinstance(node, ast.IfExp):
            steps: list[ast.stmt] = [ast.If(node.test, assigned(node.body), assigned(node.orelse))]
        else:
            go_on = result if isinstance(node.op, ast.And) else ast.UnaryOp(ast.Not(), result)
            later = (ast.If(go_on, assigned(value), []) for value in node.values[1:])
            steps = [*assigned(node.values[0]), *later]
        self._statements([ast.copy_location(step, node) for step in steps], None)
        return result

    def _live_variables(self) -> list[set[str]]:
        """For each block, the local variables that may be read before they are set again."""
        code, live = self.function.__code__, [set[str]() for _ in self._blocks]
        local = {*code.co_varnames, *code.co_cellvars}
        local |= {f"_p{n}" for n in range(next(self._temporaries))}
        facts = [[_facts(statement) for statement in block] for block in self._blocks]
        while True:
            before = list(live)
            for block, statements in enumerate(facts):
                names = set[str]()
                for read, written, targets, is_last in reversed(statements):
                    names = (set() if is_last else names - written) | read
                    names = names.union(*(live[target] for target in targets))
                live[block] = names & local
            if live == before:
                return live


def _facts(statement: ast.stmt) -> tuple[set[str], set[str], list[int], bool]:
    """What a statement may read, what it surely sets, where it may jump, and if it surely does."""
    nodes: list[Any] = list(ast.walk(statement))
    jumps = (n for n in nodes if isinstance(n, ast.Assign) and ast.unparse(n.targets[0]) == "_p_at")
    targets = (n for target in getattr(statement, "targets", ()) for n in ast.walk(target))
    written = {n.id for n in targets if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    is_sure = isinstance(statement, ast.If) and ast.unparse(statement.test) == "not False"
    is_last = is_sure or isinstance(statement, ast.Return | ast.Raise)
    return set(_read(statement)), written, [ast.literal_eval(jump.value) for jump in jumps], is_last


def _read(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
        yield node.id
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        yield node.target.id
    names = {name for part in ast.iter_child_nodes(node) for name in _read(part)}
    if isinstance(node, _COMPREHENSIONS):  # whose variables are its own
        bound = (part for clause in node.generators for part in ast.walk(clause.target))
        names -= {getattr(part, "id", "") for part in bound}
        yield from _read(node.generators[0].iter)
    yield from names


class _Identities(ast.NodeTransformer):
    """Has the running step answer each `is`, since a pause keeps only some identities."""

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        sides, (operator, *others) = [node.left, *node.comparators], node.ops
        if others or not isinstance(operator, ast.Is | ast.IsNot):
            return node
        call = ast.Call(ast.Attribute(ast.Name("_p", ast.Load()), "same", ast.Load()), sides, [])
        return call if isinstance(operator, ast.Is) else ast.UnaryOp(ast.Not(), call)
