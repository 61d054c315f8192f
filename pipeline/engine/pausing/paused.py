"""A whole game as rules with a `step`, which thaws it, runs it to its next pause and freezes it."""

import collections
import contextlib
import enum
import functools
import inspect
import math
import numbers
import sys
import types
from collections.abc import Sequence
from typing import Any, cast

from pipeline.engine.pausing import freezing
from pipeline.engine.pausing.freezing import Unpausable
from pipeline.engine.pausing.rewriting import Rewriter
from pipeline.engine.traces import screening
from pipeline.rules import diagnostics, draws, whole_games
from pipeline.rules.diagnostics import TooLarge
from pipeline.rules.interface import Rules
from pipeline.support import syntax
from pipeline.support.dependencies import Dependencies

STEP_COST, DRAW_COST = 20, 5  # of a budget, beside one for each value that is frozen
_KINDS: dict[object, Any] = {}  # the classes of positions, by their layout
_REMADE, _KEPT = (numbers.Number, str, bytes, range, tuple), (bool, enum.Enum)  # by a pause
_signature = functools.lru_cache(maxsize=256)(inspect.signature)
Frame = tuple[int, dict[str, Any]]  # the point at which a function has stopped, and its variables


class _Stop(BaseException):
    """Stops the rewritten functions."""


class Run:
    """One step of the rewritten functions. It is their `play` too, so that it can count draws."""

    def __init__(self, rewriter: Rewriter, shared: freezing.Shared, play: Any) -> None:
        self._rewriter, self._shared, self._play = rewriter, shared, play
        self.at: Any = (
            math.inf
        )  # the point to skip to, or that at which a function has just stopped
        self.frames: list[Frame] = []  # innermost first
        self.draws, self.fault = 0, ""

    def __getattr__(self, name: str) -> Any:
        self.draws += name not in ("count", "is_told", "tell")
        return getattr(self._play, name)

    def pause(self, point: int, is_due: bool) -> bool:
        """Stop here if that is due, or go on from here."""
        if self.at == point:
            self.at = math.inf
        elif self.at == math.inf and is_due:
            if self._shared.is_unchanged():
                self.at = point
                raise _Stop
            # It runs on, so that the game can put the value back.
            self.fault = f"a module-level value has changed at {self._rewriter.points[point].place}"
        return True

    def callee(self, point: int, function: Any) -> Any:
        """What to call in place of a function: its rewritten form, if it has one."""
        owner = (function.__self__,) if type(function) is types.MethodType else ()
        plain = function.__func__ if owner else function
        if type(plain) is not types.FunctionType or plain not in self._rewriter.rewritten:
            return function

        def call(*arguments: Any, **options: Any) -> Any:
            bound = _signature(plain).bind(*owner, *arguments, **options)
            bound.apply_defaults()
            return self._enter(point, plain, bound.arguments)

        return call

    def resume(self) -> Any:
        """Go on with the outermost function that still waits."""
        caller, (self.at, variables) = self.at, self.frames.pop()
        return self._enter(caller, self._rewriter.points[self.at].function, variables)

    def _enter(self, caller: float, function: Any, variables: dict[str, Any]) -> Any:
        try:
            return self._rewriter.rewritten[function](self, variables)
        except _Stop as stop:
            self.frames.append((self.at, cast(Any, stop.__traceback__).tb_next.tb_frame.f_locals))
            self.at = caller
            raise

    def iterate(self, items: Any) -> Any:
        """What a `for` loop goes through."""
        return freezing.Counting(items) if type(items) is range else iter(items)

    def advance(self, items: Any) -> bool:
        """Take a loop's next `item`, if there is one."""
        self.item = next(items, self)
        return self.item is not self

    def same(self, left: Any, right: Any) -> bool:
        """`left is right`, unless a pause could have changed that."""
        if all(isinstance(side, _REMADE) and not isinstance(side, _KEPT) for side in (left, right)):
            raise Unpausable("`is` compares numbers, words or tuples")
        return left is right

    def watch(self, frame: types.FrameType, event: str, value: object) -> None:
        """As a profiler, note a function that runs straight through and so cannot call `same`."""
        if event == "call" and frame.f_code in self._rewriter.with_is:
            self.fault = f"{diagnostics.users_line()} uses `is`, and cannot be paused"


class PausedRules(Rules):
    """The paused form of a whole game. One that fails screening runs straight through."""

    _has_our_random = True

    def __init__(self, whole: Any, trees: Sequence[Any] = (), kinds: Any = _KINDS) -> None:
        """A worker may have no source, so it gets the syntax `trees` of the game's functions."""
        self.whole, self._kinds, self.budget = whole, kinds, math.inf
        self._function = getattr(whole, "function", None)
        self._self = {} if self._function else vars(whole.step.new_rules())
        needs = Dependencies(self._function or type(whole), self._self, modules=[whole.__module__])
        self.doubt = "" if trees else screening.doubt(needs, is_whole=True)
        self._trees = trees or [syntax.definitions(f)[0] for f in needs.functions if not self.doubt]
        self.rewriter = Rewriter(dict(zip(needs.functions, self._trees, strict=False)))
        self._shared = freezing.Shared(needs)

    def __reduce__(self) -> tuple[Any, ...]:
        return PausedRules, (self.whole, self._trees, self._kinds)

    @property
    def step(self) -> Any:
        """The step, by which messages find the game's own line."""
        step = functools.partial(self._step)
        vars(step)["__wrapped__"] = self.whole.step
        return step

    def _step(self, position: Any, play: Any) -> Any:
        run, profiler = Run(self.rewriter, self._shared, play), sys.getprofile()
        play.rules = rules = object.__new__(type(self.whole))
        sys.setprofile(run.watch if self.rewriter.with_is else profiler)
        try:
            with contextlib.suppress(_Stop):
                returned = draws.call_with(cast(Any, run), self._go_on, position, run, rules)
        finally:
            sys.setprofile(profiler)
        if run.fault:
            raise Unpausable(run.fault)
        self.budget -= STEP_COST + DRAW_COST * run.draws
        return self._frozen(run, rules) if run.frames else whole_games.end_of(returned)

    def _go_on(self, position: Any, run: Run, rules: Any) -> Any:
        if self.budget < 0:
            loop = f" from the loop at {position.at}" if position else ""
            raise TooLarge(f"it would take too long to explore{loop}", "")
        if position is None and self._function:
            return run.callee(0, self._function)(**self.whole.arguments)
        if position is None:
            vars(rules).update(vars(self.whole.step.new_rules()))
            return run.callee(0, type(rules).game)(rules, run)
        made = [rules, run]
        values = (freezing.thawed(value, self._shared, made) for value in position[1:])
        for point, *names in position.layout:
            variables = {name: next(values) if at is None else made[at] for name, at in names}
            run.frames.append((point, variables))
        vars(rules).update(self._self | run.frames.pop()[1])
        return run.resume()

    def _frozen(self, run: Run, rules: Any) -> Any:
        """A NamedTuple of the line, the live variables and the attributes of `self`.

        Its class has the rest: for each function, its point and the names of its variables.
        """
        points, own = self.rewriter.points, {id(rules): 0, id(run): 1}
        frames = [
            (at, {n: v[n] for n in sorted(points[at].live & v.keys())}) for at, v in run.frames
        ]
        frames.append((0, {n: v for n, v in vars(rules).items() if self._may_change(n, v)}))
        layout = tuple((at, *((n, own.get(id(v[n]))) for n in v)) for at, v in frames)
        named = [(n, value) for _, v in frames for n, value in v.items() if id(value) not in own]
        freezer, place = freezing.Freezer(self._shared, rules, run), points[frames[0][0]].place
        try:
            values = [freezer.frozen(value) for _, value in named]
        except Unpausable as error:
            raise Unpausable(f"{error} is kept over the pause at {place}") from None
        self.budget -= freezer.size
        if (key := (layout, *freezer.odd_numbers)) not in self._kinds:
            kind: Any = collections.namedtuple(
                "Position", ["at", *(n for n, _ in named)], rename=True
            )
            kind.layout, kind.is_paused = layout, True
            self._kinds.setdefault(key, kind)
        return self._kinds[key](place, *values)

    def _may_change(self, name: str, value: object) -> bool:
        return name in self.rewriter.assigned or not isinstance(value, int | float | str | None)
