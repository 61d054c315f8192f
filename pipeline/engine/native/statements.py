"""Translates statements."""

import ast
from collections.abc import Callable, Sequence

from pipeline.engine.native.expressions import Expressions
from pipeline.engine.native.values import Ends, Value


class Statements(Expressions):
    """The last layer of the translator."""

    def run(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            with self.at(statement):
                self._run(statement)

    def _run(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(ast.Yield(item)) if self.frame.on_yield:
                self.frame.on_yield(self.value(item))
            case ast.Expr(ast.YieldFrom(items)) if self.frame.on_yield:
                self.go_through(self.value(items), self.frame.on_yield)
            case ast.Expr(node):
                self.value(node)
            case ast.Assign(targets, node):
                value = self.value(node)
                for target in targets:
                    self.assign(target, self.storable(value) if len(targets) > 1 else value)
            case ast.AnnAssign(target, _, ast.expr() as node):
                self.assign(target, self.value(node))
            case ast.AnnAssign(ast.Name()):
                pass
            case ast.AugAssign():
                self._update(statement)
            case ast.Delete([ast.Subscript(owner, index)]):
                row, key = self.value(owner), self.value(index)
                self.split(row, lambda one: self.send(one, "__delitem__", key))
            case ast.If(test, yes, no):
                self.either(self.condition(test), lambda: self.run(yes), lambda: self.run(no))
            case ast.Assert(test) if __debug__:
                self.code.check(self.condition(test))
            case ast.While() | ast.For():
                self._loop(statement)
            case ast.Break() | ast.Continue():
                self.stop(self.frame.loops[-1][isinstance(statement, ast.Continue)])
            case ast.Return(node):
                self.stop(self.frame.returns, self.value(node))
            case ast.FunctionDef(name, decorator_list=[]):
                self.write(name, self.closure(statement))
            case _:
                self.code.leave()

    def _update(self, statement: ast.AugAssign) -> None:
        def update(old: Value, write: Callable[[Value], object]) -> None:
            write(self.binary(type(statement.op), old, self.value(statement.value), in_place=True))

        match statement.target:
            case ast.Name(name):
                update(self.read(name), lambda new: self.write(name, new))
            case ast.Attribute(node, name):
                self.split(
                    self.value(node),
                    lambda one: update(
                        self.attribute(one, name), lambda new: self.set_attribute(one, name, new)
                    ),
                )
            case ast.Subscript(node, index):
                owner, key = self.value(node), self.value(index)
                update(self.item(owner, key), lambda new: self.set_item(owner, key, new))

    def _loop(self, loop: ast.While | ast.For) -> None:
        breaks, finished = Ends(), Ends()

        def body() -> None:
            self.frame.loops.append((breaks, continues := Ends()))
            self.attempt(continues, lambda: self.run(loop.body))
            self.frame.loops.pop()
            self.met(continues)

        def with_item(item: Value) -> None:
            self.assign(vars(loop)["target"], item)
            body()

        def to_its_end() -> None:
            if isinstance(loop, ast.For):
                self.go_through(self.value(loop.iter), with_item)
            else:
                test = loop.test
                self.loop(
                    lambda: self.either(self.condition(test), body, lambda: self.stop(finished))
                )
                self.met(finished)
            self.run(loop.orelse)

        self.attempt(breaks, to_its_end)
        self.met(breaks)
