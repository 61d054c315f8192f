"""A whole game as rules with a `step`, which thaws it, runs it to its next pause and freezes it."""

import ast
import collections
import enum
import functools
import inspect
import math
import threading
import types
from collections.abc import Mapping
from typing import Any

from pipeline.engine.pausing import freezing, rewriting
from pipeline.engine.pausing.freezing import Unpausable
from pipeline.rules import diagnostics, draws, whole_games
from pipeline.rules.diagnostics import TooLarge
from pipeline.rules.interface import Rules
from pipeline.support import syntax
from pipeline.support.dependencies import Dependencies

MAX_WAYS = 10**9  # in which the single dice of one step can fall, for exploring
STEP_COST, ROLL_COST = 20, 5  # of a budget, beside one for each value that is frozen
_KINDS: dict[tuple[str, ...], Any] = {}  # the classes of positions, by their fields
Definitions = Mapping[int, ast.FunctionDef]  # by the function's place among all that the game has


class Place(tuple[str, ...]):
    """Where a game has paused: the line, and then what is needed to go on from there."""

    def __repr__(self) -> str:
        return self[0]


class Run(draws.Draws, threading.local):
    """The `play` of the rewritten functions, which also gathers them as they stop."""

    def __init__(self, rules: "PausedRules") -> None:
        self._rules = rules
        self.begin(None)

    def begin(self, play: Any) -> None:
        """Get ready for a step."""
        self._play, self.rolls, self._ways = play, 0, 1
        self.frames: list[tuple[int, int, int, str, dict[str, Any]]] = []  # innermost first

    def roll(self, count: Any = 1, sides: Any = 6, *, faces: Any = None) -> Any:
        self._note(int(sides) if faces is None and count == 1 else 1)
        return self._play.roll(count, sides, faces=faces)

    def shuffle(self, cards: Any) -> Any:
        self._note(math.factorial(min(len(cards), 20)) if hasattr(cards, "__len__") else 1)
        return self._play.shuffle(cards)

    def draw(self, cards: Any, count: Any = 1) -> Any:
        self._note(1)
        return self._play.draw(cards, count)

    def choose(self, options: Any, player: Any = 1, seeing: Any = ...) -> Any:
        self._note(1)
        return self._play.choose(options, player, seeing)

    def count(self, name: Any, by: Any = 1) -> None:
        self._play.count(name, by)

    def _note(self, ways: int) -> None:
        self.rolls, self._ways = self.rolls + 1, self._ways * ways
        if self._ways > MAX_WAYS and self._rules.is_explored:
            raise Unpausable("too many draws come between two pauses")

    def call(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        """Call a function, in its rewritten form if it has one."""
        if type(function) is types.MethodType:
            function, arguments = function.__func__, (function.__self__, *arguments)
        if type(function) is not types.FunctionType or function not in self._rules.resumables:
            return function(*arguments, **options)
        bound = _signature(function).bind(*arguments, **options)
        bound.apply_defaults()
        return self._rules.resumables[function].resume(self, 0, bound.arguments)

    def suspend(self, number: int, block: int, line: int, into: str, variables: Any) -> None:
        """Note a function that stops."""
        self.frames.append((number, block, line, into, variables))

    def iterate(self, items: Any) -> Any:
        """What a `for` loop goes through."""
        return freezing.Counting(items) if type(items) is range else iter(items)

    def same(self, left: Any, right: Any) -> bool:
        """`left is right`, unless a pause could have changed that."""
        if self._rules.loses_identity(left) and self._rules.loses_identity(right):
            raise Unpausable("`is` compares numbers, words or tuples")
        return left is right


_signature = functools.lru_cache(maxsize=256)(inspect.signature)


class PausedRules(Rules):
    """The paused form of a whole game."""

    _has_our_random = True
    moves_for_a_path = 3  # learning a path costs only so many of these slow steps

    def __init__(self, whole: Any, definitions: Definitions | None = None, kinds: Any = None):
        """The last two are for a worker, which may not have the source."""
        self.whole, self._kinds = whole, _KINDS if kinds is None else kinds
        self._function = getattr(whole, "function", None)
        self._self = {} if self._function else dict(vars(whole.step.new_rules()))
        needs = Dependencies(self._function or type(whole), self._self, modules=[whole.__module__])
        self.definitions = definitions or _definitions(needs.functions)
        trees = {needs.functions[at]: tree for at, tree in self.definitions.items()}
        self.resumables, self._run = rewriting.resumables(trees), Run(self)
        self._numbered = list(self.resumables.values())
        self._shared = [self._run, *needs.reached]
        self._numbers = {id(value): number for number, value in enumerate(self._shared)}
        self._classes = {value for value in needs.reached if needs.is_users_class(value)}
        self.is_explored, self.budget = False, math.inf

    def __reduce__(self) -> tuple[Any, ...]:
        return PausedRules, (self.whole, self.definitions, self._kinds)

    @property
    def step(self) -> Any:
        """The step, by which messages find the game's own line."""
        step = functools.partial(self._step)
        vars(step)["__wrapped__"] = self.whole.step
        return step

    def loses_identity(self, value: object) -> bool:
        """Whether a pause replaces a value by an equal one."""
        is_plain = isinstance(value, int | float | str | tuple)
        is_kept = isinstance(value, bool | enum.Enum)
        return is_plain and not is_kept and id(value) not in self._numbers

    def _step(self, position: Any, play: Any) -> Any:
        run, rules = self._run, object.__new__(type(self.whole))
        run.begin(play)
        play.rules = rules
        returned = draws.call_with(run, self._go_on, position, rules)
        self.budget -= STEP_COST + ROLL_COST * run.rolls
        if self.budget < 0:
            where = position.at if position else diagnostics.place_of(self.whole.step)
            raise TooLarge(f"at {where} the game has too many positions to explore quickly", "")
        return self._frozen(rules) if run.frames else whole_games.end_of(returned)

    def _go_on(self, position: Any, rules: Any) -> Any:
        run, made, returned = self._run, [rules], None
        if position is None and self._function:
            return run.call(self._function, **self.whole.arguments)
        if position is None:
            vars(rules).update(vars(self.whole.step.new_rules()))
            return run.call(type(rules).game, rules, run)
        (_, _, *stops), *frozen = position
        values = iter([freezing.thawed(value, self._shared, made) for value in frozen])
        *frames, (_, *changed) = (stop.split(" ") for stop in stops)
        saved = [dict(zip(names, values, strict=False)) for _, _, _, _, *names in frames]
        vars(rules).update(self._self | dict(zip(changed, values, strict=True)))
        for (number, block, line, into, *_), variables in zip(frames, saved, strict=True):
            if run.frames:  # it has stopped again, and so do the functions that wait for it
                run.suspend(int(number), int(block), int(line), into, variables)
            else:
                variables[into] = returned
                returned = self._numbered[int(number)].resume(run, int(block), variables)
        return returned

    def _frozen(self, rules: Any) -> Any:
        """The position of the stopped functions: their place, and then each live variable."""
        stops, named = [], []
        for number, block, line, into, variables in self._run.frames:
            live = self._numbered[number].live[block] - {into}
            names = sorted(live & variables.keys())
            stops.append(" ".join([f"{number} {block} {line} {into}", *names]))
            named += [(name, variables[name]) for name in names]
        changed = {n: v for n, v in vars(rules).items() if self._self.get(n, rules) is not v}
        stops.append(" ".join(["self", *changed]))
        freezer = freezing.Freezer(self._numbers, self._classes, rules)
        number, _, line, *_ = self._run.frames[0]
        where = diagnostics.place(self._numbered[number].function.__code__.co_filename, line)
        try:
            values = [freezer.frozen(value) for _, value in (*named, *changed.items())]
        except Unpausable as error:
            raise Unpausable(f"{error} at {where}") from None
        self.budget -= freezer.size
        fields = (*(name for name, _ in named), *changed)
        if fields not in self._kinds:
            self._kinds[fields] = collections.namedtuple("Position", ("at", *fields), rename=True)
            self._kinds[fields].is_paused = True
        return self._kinds[fields](Place((where, ",".join(freezer.odd_numbers), *stops)), *values)


def _definitions(functions: list[types.FunctionType]) -> Definitions:
    """The syntax trees of the functions that can be rewritten. A closure cannot."""
    found = ((at, syntax.definitions(f)) for at, f in enumerate(functions) if not f.__closure__)
    return {at: trees[0] for at, trees in found if trees and isinstance(trees[0], ast.FunctionDef)}
