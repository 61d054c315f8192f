"""Translates a game's function, with the loop that plays its trials."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pipeline.engine.native import library
from pipeline.engine.native.code import Code, Dead, Exit, NotCompiled
from pipeline.engine.native.frames import Bound, Frame
from pipeline.engine.native.kinds import Knowledge
from pipeline.engine.native.statements import Statements
from pipeline.engine.native.tables import Rights, Tables
from pipeline.engine.native.values import Value
from pipeline.rules.carry_over import Use
from pipeline.rules.seats import Seated
from pipeline.rules.whole_games import WholeGame
from pipeline.support import syntax

MAX_TRANSLATIONS = 30
LINES_A_SECOND = 8000  # that are translated and compiled


class Program(NamedTuple):
    """The text is the same for all variants of a game whose parameters are of the same kinds."""

    text: str
    memory: Mapping[int, Sequence[int]]  # stretches of it, by their first address
    exits: Sequence[Exit]  # from number 1 on


def of(seated: Seated, seconds: float = math.inf) -> Program:
    """Raises `NotCompiled`, also if it would take over so many seconds to compile."""
    game = seated.rules
    assert isinstance(game, WholeGame)
    if len(definitions := syntax.definitions(game.function)) != 1:
        raise NotCompiled("its source is not known")
    known, arguments, watch = Knowledge(), game.arguments(), game.watch
    tables = Tables(known, watch.dependencies)
    with contextlib.suppress(RecursionError):
        for name in watch.objects:
            tables.kind_of(arguments[name], Rights.CHANGE)
        for function, name, use in watch.scratch:
            if use is not Use.SET:
                rights = Rights.SHUFFLE if use is Use.SHUFFLED else Rights.CHANGE
                tables.kind_of(function.__globals__[name], rights)
        for _ in range(MAX_TRANSLATIONS):
            known.has_changed = False
            code = Code(
                game.function.__code__.co_filename, definitions[0], seconds * LINES_A_SECOND
            )
            _translate(out := Statements(known, code, tables), game, arguments)
            if not known.has_changed:
                return Program(_text(out), tables.laid_out(out.roots, out.ranks), list(code.exits))
    raise NotCompiled("it is too large to compile")


def _translate(out: Statements, game: WholeGame, arguments: Mapping[str, object]) -> None:
    out.node, out.frame = None, Frame(-1, game.function, None, None)
    for function, name, use in game.watch.scratch:
        key = id(function.__globals__), name
        if use in (Use.SET, Use.LOG):
            out.scratch[key] = out.variable(key)
        if use is Use.LOG:
            out.baseline[key] = out.constant(function.__globals__[name])
    with contextlib.suppress(Dead):
        named = {name: out.constant(value) for name, value in arguments.items()}
        out.ours(library.trials.play, Value([Bound(out.constant(game.function), [], named)]))
        out.code.do("ret i64 0")


def _text(out: Statements) -> str:
    roles = "".join(
        f'!{n + 1} = !{{!"{n}", !1}}\n!{n} = !{{!{n + 1}, !{n + 1}, i64 0}}\n'
        for n in range(10, 10 + 2 * len(out.roles), 2)
    )
    return f"\ndefine i64 @play(ptr noalias %memory) nounwind {{\n{out.code.text()}\n}}\n{roles}"
