"""Makes a `Definition` of a `Rules` class, so that no other part need know what it came from."""

from __future__ import annotations

import dataclasses
import functools
import random
from collections.abc import Iterator, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from pipeline import fingerprint
from pipeline.description import NO_OUTCOME, Description, Origin
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import Key, TrialDice
from pipeline.errors import InputError
from pipeline.games import names
from pipeline.games.definition import Columns, Definition, Ending, Extras, Params, Setup
from pipeline.games.own import declaring, goals, mistakes
from pipeline.games.own.interface import Rules
from pipeline.games.own.seats import BEST_RESPONSE, BUILT_IN, OPTIMAL, RANDOM, SOLVED, Seated
from pipeline.games.own.trial import Trial

if TYPE_CHECKING:
    from pipeline.games.own.solving import Solution, Solutions
    from pipeline.games.own.walk import Walk
    from pipeline.records import Exact, Tally

_NO_NAMED_RULES = "this game's strategies are methods of its class, under @pipeline.strategy"
# Keys of a command that a parameter would hide.
_ALSO_TAKEN = ("title", *names.SEAT_KEYS, "table", "trial", *(f"player{n}" for n in range(1, 100)))


def define(kind: type[Rules], origin: Origin = Origin.USER, file: str = "") -> Definition:
    """The game as the rest of the program sees it."""
    declaring.check_methods(kind)
    game = _Game(kind, declaring.parameters(kind), declaring.seats_of(kind))
    unseated = Description(
        declaring.name_of(kind),
        declaring.first_paragraph(kind),
        [parameter.column for parameter in game.own],
        outcomes=(),  # these two are known once the parameters are
        statistics={},
        written_once=True,
        origin=origin,
        file=file,
    )
    game.check_names(unseated, _ALSO_TAKEN)
    parameters = [*game.own, *game.seats]
    description = dataclasses.replace(
        unseated,
        parameters=[parameter.column for parameter in parameters],
        seats=[seat.name for seat in game.seats],
        strategies=BUILT_IN | declaring.strategies(kind) if game.seats else {},
    )
    extras = Extras(
        perfect=game.perfect if game.seats else None,
        policies=game.policies,
        play=game.play,
        key_advice=declaring.constants(kind) | {"strategies": _NO_NAMED_RULES},
        narrate=game.narrate,
        modules=[
            m for m in {base.__module__ for base in kind.__mro__} if not fingerprint.is_library(m)
        ],
    )
    return Definition(description, parameters, game.make, game.prepare, game.events, extras)


class _Game:
    def __init__(self, kind: type[Rules], own: Sequence[Any], seats: Sequence[Any]) -> None:
        self.kind, self.own, self.seats = kind, own, seats

    def __reduce__(self) -> tuple[Any, ...]:
        return _Game, (self.kind, self.own, self.seats)  # without the solutions

    @functools.cached_property
    def solutions(self) -> Solutions:
        from pipeline.games.own.solving import Solutions

        return Solutions()

    def check_names(self, description: Description, also_taken: Sequence[str] = ()) -> None:
        try:
            names.check(description, also_taken)
        except InputError as error:
            raise mistakes.refusal(self.kind, str(error)) from None

    def make(self, **values: Any) -> Params:
        """Fill the seats that the game has and that are given no strategy, and empty the others."""
        count = len(self.open_game(SimpleNamespace(**values)).goals)
        if count > len(self.seats):
            raise mistakes.refusal(self.kind, f"goals has over {len(self.seats)} seats; use fewer")
        usual = OPTIMAL if count <= 2 else RANDOM
        for number, seat in enumerate(self.seats):
            values[seat.name] = (values[seat.name] or usual) if number < count else None
        players = self.players(params := SimpleNamespace(**values))
        if count > 2 and OPTIMAL in players:
            raise InputError(
                f"{OPTIMAL} is for one or two seats, since with {count} no one way is best; "
                f"give one seat {BEST_RESPONSE}, and the others a strategy"
            )
        if players.count(BEST_RESPONSE) > 1:
            raise InputError(
                f"{BEST_RESPONSE} answers the other seats' strategies, so it can take only one "
                f"seat; for perfect play on both sides use {OPTIMAL}"
            )
        return params

    def perfect(self, params: Params, empty: Sequence[str]) -> dict[str, str]:
        """With three seats or more, only one can play perfectly."""
        if len(players := self.players(params)) <= 2:
            return dict.fromkeys(empty, OPTIMAL)
        return {} if BEST_RESPONSE in players else dict.fromkeys(empty[:1], BEST_RESPONSE)

    def values(self, params: Params) -> dict[str, Any]:
        return {parameter.name: getattr(params, parameter.name) for parameter in self.own}

    def players(self, params: Params) -> list[str]:
        return [name for seat in self.seats if (name := getattr(params, seat.name))]

    def open_game(self, params: Params) -> Seated:
        return goals.unseated(self.kind, self.values(params))

    def solved(self, params: Params, players: Sequence[str]) -> dict[int, Solution]:
        if not set(players) & set(SOLVED):
            return {}
        return self.solutions.of(self.open_game(params), self.values(params), players)

    def seated(self, params: Params, players: Sequence[str]) -> Seated:
        from pipeline.games.own import solving

        return solving.seated(self.open_game(params), players, self.solved(params, players))

    def prepare(self, params: Params) -> Setup:
        from pipeline.games.own import solving

        game, players = self.open_game(params), self.players(params)
        walk = solving.walk_of(game, players, self.solved(params, players))
        if both := set(walk.totals) & set(walk.counters):
            problem = f"{both.pop()} is given both to End and to play.count; use two names"
            raise mistakes.refusal(self.kind.step, problem)
        if not walk.outcomes and not walk.statistics:
            problem = "the game has nothing to count; give it outcomes, or End a statistic"
            raise mistakes.refusal(self.kind, problem)
        statistics = dict.fromkeys(walk.statistics, "")
        self.check_names(
            Description(declaring.name_of(self.kind), "", [], walk.outcomes, statistics)
        )
        code = fingerprint.of_source("dice/*.py", "games/own/kernel*.py", "games/own/trial.py")
        return Setup(
            walk.outcomes,
            walk.statistics,
            fingerprint.of(code, walk.fingerprint()),
            Kernel(walk, _play, _tally),
            functools.partial(_solve, walk),
            game.goals,
        )

    def events(self, params: Params, setup: Setup, dice: TrialDice) -> Iterator[object]:
        trial = Trial(self.seated(params, self.players(params)), dice)
        yield from trial.steps()
        statistics = tuple(trial.statistics.get(name, 0) for name in setup.statistics)
        yield Ending(trial.outcome or NO_OUTCOME, statistics, "")

    def narrate(self, params: Params, dice: TrialDice) -> Iterator[object]:
        trial = Trial(self.seated(params, self.players(params)), dice)
        yield from trial.steps()
        yield {"outcome": trial.outcome or NO_OUTCOME} | trial.statistics

    def policies(self, params: Params, setup: Setup, most: int | None) -> dict[str, Columns]:
        from pipeline.games.own import choices

        players = self.players(params)
        return {"choices": choices.rows(self.solved(params, players), players, most)}

    def play(self, params: Params, empty: Sequence[str], seed: int | None) -> None:
        from pipeline.games.own import console

        people = [n for n, seat in enumerate(self.seats, 1) if seat.name in empty]
        players = self.players(params)
        if people and BEST_RESPONSE in players:
            raise InputError(f"{BEST_RESPONSE} cannot know how a person will play; use another")
        if not people:
            self.prepare(params)  # refuses a game that nobody would see the end of

        def adviser(seat: int) -> Solution:
            """With more than two seats, the other people are taken to play at random."""
            if len(players) <= 2:
                return self.solved(params, [OPTIMAL] * len(players))[seat]
            assumed = [BEST_RESPONSE if n == seat else p for n, p in enumerate(players, 1)]
            return self.solved(params, assumed)[seat]

        computers = [RANDOM if n in people else p for n, p in enumerate(players, 1)]
        dice = TrialDice(random.getrandbits(63) if seed is None else seed, "play", 0)
        console.play(self.seated(params, computers), people, dice, adviser)


def _play(walk: Walk, key: Key, first: int, count: int) -> Sequence[Any]:
    from pipeline.games.own import kernel

    return kernel.play(walk, key, first, count)


def _tally(walk: Walk, key: Key, first: int, count: int) -> Tally:
    from pipeline.games.own import kernel

    return kernel.tally(walk, key, first, count)


def _solve(walk: Walk, distributions: bool) -> Exact:
    from pipeline.games.own import chain

    return chain.solve(walk, distributions)
