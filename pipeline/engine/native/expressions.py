"""Translates expressions."""

import ast
from collections.abc import Callable, Sequence

from pipeline.engine.native import arithmetic, frames, library
from pipeline.engine.native.frames import Body, Closure, Frame, Stream
from pipeline.engine.native.kinds import NUMBERS, TEXT, TRUTH, Fixed, Scalar
from pipeline.engine.native.operators import Operators
from pipeline.engine.native.records import is_tuple
from pipeline.engine.native.values import NONE, Value, truth, whole
from pipeline.scripts import scopes
from pipeline.support.syntax import Definition

_COLLECTORS = {
    ast.ListComp: library.lists.list_of,
    ast.SetComp: library.dicts.set_of,
    ast.DictComp: library.dicts.dict_of,
}


class Expressions(Operators):
    """The sixth layer of the translator."""

    def value(self, node: ast.expr | None) -> Value:
        """Write an expression."""
        with self.at(node):
            return self._value(node) if node else NONE

    def condition(self, node: ast.expr) -> str:
        """The same for one of which only the truth matters."""
        with self.at(node):
            if isinstance(node, ast.BoolOp):
                return self._first(node, node.values, lambda part: truth(self.condition(part))).ir
            return self.test(self._value(node))

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(bool() | int() | float() | str() as thing):
                is_scalar = self.tables.kind_of(thing) is not Scalar.OPAQUE
                return self.literal(thing) if is_scalar else self.code.leave()
            case ast.Constant(None):
                return NONE
            case ast.Name(name):
                return self.read(name)
            case ast.NamedExpr(ast.Name(name), part):
                self.write(name, value := self.value(part))
                return value
            case ast.UnaryOp(ast.Not(), part):
                return truth(self.negation(self.condition(part)))
            case ast.UnaryOp(sign, part):
                return self.split(self.value(part), lambda one: self._unary(sign, one))
            case ast.BinOp(left, sign, right):
                return self.binary(type(sign), self.value(left), self.value(right))
            case ast.BoolOp(_, parts):
                return self._first(node, parts, self.value)
            case ast.Compare(left, signs, others):
                return self._chain(self.value(left), signs, others)
            case ast.IfExp(test, yes, no):
                test_ir = self.condition(test)
                return self.either(test_ir, lambda: self.value(yes), lambda: self.value(no))
            case ast.Attribute(owner, name):
                return self.split(self.value(owner), lambda one: self.attribute(one, name))
            case ast.Subscript(owner, ast.Slice(start, stop, step)):
                row, *ends = map(self.value, (owner, start, stop, step))
                return self.split(row, lambda one: self.send(one, "cut", *ends))
            case ast.Subscript(owner, index):
                return self.item(self.value(owner), self.value(index))
            case ast.Call(ast.Attribute(ast.Call(ast.Name("super"), [], []), name)):
                return self._call(self.inherited(name), node)
            case ast.Call(ast.Attribute(owner, name)):
                return self.split(
                    self.value(owner), lambda one: self._call(self.attribute(one, name), node)
                )
            case ast.Call(function):
                return self._call(self.value(function), node)
            case ast.Lambda():
                return self.closure(node)
            case ast.JoinedStr(parts):
                for part in parts:
                    self.value(part)
                return Value([TEXT])
            case ast.FormattedValue(part, conversion, spec):
                return self._formatted(self.value(part), conversion, spec)
        return self._collection(node)

    def _collection(self, node: ast.expr) -> Value:
        match node:
            case ast.Tuple(parts):
                return self.tuple_of(self._spread(parts))
            case ast.List(parts):
                return self.ours(library.lists.list_of_these, *self._spread(parts))
            case ast.Set(parts):
                return self.ours(library.dicts.set_of, self.tuple_of(self._spread(parts)))
            case ast.Dict(keys, items) if all(keys):
                pairs = zip(keys, items, strict=True)
                given = [self.tuple_of([self.value(key), self.value(item)]) for key, item in pairs]
                return self.ours(library.dicts.dict_of_these, *given)
            case ast.GeneratorExp():
                return self._generator(node)
            case ast.ListComp() | ast.SetComp() | ast.DictComp():
                return self.ours(_COLLECTORS[type(node)], self._generator(node))
        return self.code.leave()

    def _spread(self, nodes: Sequence[ast.expr]) -> list[Value]:
        found: list[Value] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                found.append(self.value(node))
            elif is_tuple((several := self.value(node.value)).kind):
                found += self.parts(several)
            else:
                self.code.leave()
        return found

    def _call(self, function: Value, node: ast.Call) -> Value:
        arguments = self._spread(node.args)
        named = {one.arg or self.code.leave(): self.value(one.value) for one in node.keywords}
        return self.call(function, arguments, named)

    def _unary(self, sign: ast.AST, value: Value) -> Value:
        if value.kind not in (TRUTH, *NUMBERS):
            self.code.leave()
        if isinstance(sign, ast.UAdd):
            return arithmetic.counted(self, value)
        if isinstance(sign, ast.Invert):  # of a truth value, newer Pythons warn
            is_truth = value.kind is TRUTH
            return self.code.leave() if is_truth else self.binary(ast.BitXor, value, whole(-1))
        return whole(-value.literal) if value.literal else self.binary(ast.Mult, value, whole(-1))

    def _first(
        self, node: ast.BoolOp, parts: Sequence[ast.expr], write: Callable[[ast.expr], Value]
    ) -> Value:
        """The value of `and` or `or`."""
        value, is_or = write(parts[0]), isinstance(node.op, ast.Or)
        if len(parts) == 1:
            return value
        test = self.test(value)
        ways = (
            lambda: truth(is_or) if value.kind is TRUTH else value,
            lambda: self._first(node, parts[1:], write),
        )
        return self.either(test, ways[not is_or], ways[is_or])

    def _chain(self, left: Value, signs: Sequence[ast.cmpop], others: Sequence[ast.expr]) -> Value:
        node, sign = others[0], type(signs[0])
        if len(signs) == 1 and sign in (ast.In, ast.NotIn) and isinstance(node, ast.List):
            node = ast.Tuple(node.elts)  # which needs no memory
            return self.comparison(sign, left, self._collection(node))
        result = self.comparison(sign, left, right := self.value(node))
        if len(signs) == 1:
            return result
        rest = right, signs[1:], others[1:]
        return self.either(result.ir, lambda: self._chain(*rest), lambda: truth(False))

    def _formatted(self, value: Value, conversion: int, spec: ast.expr | None) -> Value:
        if conversion >= 0:
            value = self.ours(library.texts.text_of, value)
        match spec:
            case None:
                return self.ours(library.texts.text_of, value)
            case ast.JoinedStr([ast.Constant(str(words))]):
                function = Value([Fixed(format)])
                return self.ours(library.texts.text, function, value, self.literal(words))
        return self.code.leave()

    def closure(self, node: Definition) -> Value:
        """A lambda or an inner function."""
        given = node.args
        named = zip(given.kwonlyargs, given.kw_defaults, strict=True)
        defaults = frames.defaults_of(
            node,
            [self.value(default) for default in given.defaults],
            {argument.arg: self.value(default) for argument, default in named if default},
        )
        if any(isinstance(value.kind, Stream) for value in defaults.values()):
            self.code.leave()
        return Value([Closure(node, self.frame.function, self.frame, defaults)])

    def _generator(self, node: scopes.Comprehension) -> Value:
        first = self.value(node.generators[0].iter)
        frame = Frame(self.site(), self.frame.function, self.frame, node, self.frame)
        for name in sorted(scopes.set_in(clause.target for clause in node.generators)):
            frame.variables[name] = self.unset(self.variable(frame.site, name))

        def write(body: Body, depth: int = 0, passed: int = 0) -> None:
            """Go on after so many conditions of a clause."""
            clause = node.generators[depth]
            if passed < len(clause.ifs):
                test = self.condition(clause.ifs[passed])
                self.either(test, lambda: write(body, depth, passed + 1), lambda: None)
            elif depth + 1 < len(node.generators):
                loop(body, depth + 1, self.value(node.generators[depth + 1].iter))
            elif isinstance(node, ast.DictComp):
                body(self.tuple_of([self.value(node.key), self.value(node.value)]))
            else:
                body(self.value(node.elt))

        def loop(body: Body, depth: int, items: Value) -> None:
            def one_round(item: Value) -> None:
                self.assign(node.generators[depth].target, item)
                write(body, depth)

            frame.on_yield = body
            with self.at(node.generators[depth].iter, frame):
                self.go_through(items, one_round)

        return Value([Stream(lambda body: loop(body, 0, first))])

    def assign(self, target: ast.expr, value: Value) -> None:
        """Give a value to what stands left of `=`."""
        with self.at(target):
            match target:
                case ast.Name(name):
                    self.write(name, value)
                case ast.Attribute(owner, name):
                    self.split(self.value(owner), lambda one: self.set_attribute(one, name, value))
                case ast.Subscript(owner, index):
                    self.set_item(self.value(owner), self.value(index), value)
                case ast.Tuple(parts) | ast.List(parts):
                    self.split(value, lambda one: self._assign_each(parts, one))
                case _:
                    self.code.leave()

    def _assign_each(self, targets: Sequence[ast.expr], value: Value) -> None:
        if targets and isinstance(last := targets[-1], ast.Starred):
            targets = [*targets[:-1], last.value]
            rest = self.ours(library.lists.list_of, value)
            parts = [*(self.send(rest, "pop", whole(0)) for _ in targets[1:]), rest]
        else:
            parts = list(self.unpacked_into(value, len(targets)))
        for target, part in zip(targets, parts, strict=True):
            self.assign(target, part)
