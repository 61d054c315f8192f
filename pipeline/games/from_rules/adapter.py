"""Makes a `Definition` of a user's game, so that no other part need know what it came from."""

from __future__ import annotations

import contextlib
import copy
import dataclasses
import functools
import inspect
import linecache
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from pipeline.description import BEST_RESPONSE, NO_OUTCOME, OPTIMAL, SOLVED, Description, Origin
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import Key, TrialDice
from pipeline.engine.pausing.paused import PausedRules
from pipeline.errors import InputError, PastLimit
from pipeline.games import names
from pipeline.games.definition import (
    FULL,
    Code,
    Columns,
    Definition,
    Ending,
    Events,
    Extras,
    Params,
    Row,
    Setup,
    SolveOptions,
    dice_for_play,
)
from pipeline.games.from_rules import amounts, declaration
from pipeline.games.from_rules.user_game import UserGame
from pipeline.rules import diagnostics, seats, validation
from pipeline.rules.results import Results
from pipeline.rules.seats import BUILT_IN, RANDOM, Form, Seated, StrategyCall
from pipeline.rules.trial import Trial
from pipeline.rules.whole_games import WholeGame
from pipeline.support import fingerprint, imports
from pipeline.support.dependencies import Dependencies

if TYPE_CHECKING:
    from pipeline.engine.graph.explorer import Explored
    from pipeline.engine.graph.markov_chain import MarkovChain
    from pipeline.engine.probes.inspection import Inspection
    from pipeline.engine.solver.perfect_play import Explore, PerfectPlay, PerfectPlayCache
    from pipeline.records import Exact, Tally

_SEAT_KEYS = (*names.SEAT_KEYS, *(f"player{n}" for n in range(1, 100)))


def define(user: UserGame, origin: Origin = Origin.USER, file: str = "") -> Definition:
    """The game as the rest of the program sees it."""
    game = _Game(user, origin)
    unseated = Description(
        user.name,
        declaration.first_paragraph(user.code),
        [parameter.column for parameter in user.parameters],
        outcomes=(),  # these two are known once the parameters are
        statistics={},
        from_rules=True,
        origin=origin,
        file=file,
    )
    seat_keys = () if user.form is Form.FUNCTION else _SEAT_KEYS
    game.check_names(unseated, seat_keys)
    parameters = [*user.parameters, *user.seats]
    meanings = BUILT_IN | {strategy.name: strategy.meaning for strategy in user.strategies}
    description = dataclasses.replace(
        unseated,
        parameters=[parameter.column for parameter in parameters],
        seats=[seat.name for seat in user.seats],
        strategies=meanings if user.seats else {},
    )
    modules = imports.own_modules(user.code.__module__) if file else ()
    paths = (Path(name) for module in modules if (name := vars(module).get("__file__")))
    return Definition(
        description,
        parameters,
        game.make,
        game.prepare,
        game.events,
        Extras(game.play, game.policies, game.simplify, counters=user.counters),
        key_advice=user.key_advice,
        rules=inspect.cleandoc(user.code.__doc__ or ""),
        unexplored=game.unexplored,
        default_trials=user.default_trials,
        sources={path: fingerprint.of_syntax(path) for path in paths},
        code=game.code,
    )


class _Game:
    def __init__(self, user: UserGame, origin: Origin) -> None:
        self.user, self.kind, self.seats = user, user.code, user.seats
        self._origin = origin
        self._inspection: Inspection | None = None
        self._first_dependencies: Dependencies | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Game, (self.user, self._origin)  # without the solutions

    @functools.cached_property
    def solutions(self) -> PerfectPlayCache:
        from pipeline.engine.solver.perfect_play import PerfectPlayCache

        return PerfectPlayCache()

    def check_names(self, description: Description, also_taken: Sequence[str] = ()) -> None:
        try:
            names.check(description, also_taken)
        except InputError as error:
            raise diagnostics.refusal(self.kind, str(error)) from None

    def make(self, **values: Any) -> Params:
        """Fill the seats that the game has and that are given no strategy, and empty the others."""
        game = self.open_game(SimpleNamespace(**values))
        count = len(game.goals)
        if count > len(self.seats):
            raise diagnostics.refusal(
                self.kind, f"goals has over {len(self.seats)} seats; use fewer"
            )
        usual = StrategyCall(OPTIMAL if count <= 2 else RANDOM)
        if count and (named := game.declared("default_strategy")):
            try:
                usual = self.seats[0].read(str(named), {})[0]
            except InputError as error:
                raise diagnostics.refusal(self.kind, f"default_strategy: {error}") from None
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

    def values(self, params: Params) -> dict[str, Any]:
        return {
            parameter.name: getattr(params, parameter.name) for parameter in self.user.parameters
        }

    def players(self, params: Params) -> list[str]:
        return [name for seat in self.seats if (name := getattr(params, seat.name))]

    def open_game(self, params: Params) -> Seated:
        return self.user.open(self.values(params))

    def playable(self, params: Params) -> Seated:
        """The same, unless its first trials go wrong or show a mistake."""
        game = self.open_game(params)
        if isinstance(game.rules, WholeGame) and game.rules.fault:
            raise InputError(game.rules.fault)
        self.inspect(params)
        return game

    def inspect(self, params: Params) -> None:
        """Refuse the mistakes that raise no error. The tests do so for the games on the shelf."""
        from pipeline.engine.probes.inspection import Inspection

        if self._origin is not Origin.PACKAGE:
            game = self.open_game(params)
            if not self._inspection or self._origin is Origin.REGISTERED:
                self._inspection = Inspection(game.form, self.dependencies(game))
            self._inspection.play_sample(seats.seated(game, self.players(params), {}), repr(params))

    def dependencies(self, game: Seated) -> Dependencies:
        """What the game's code depends on, as it was before any of it ran."""
        if game.is_whole:
            return game.watch.dependencies
        if self._origin is Origin.REGISTERED:  # in a notebook, a helper can be mended after that
            return Dependencies(type(game.instance), modules=self.user.modules)
        self._first_dependencies = self._first_dependencies or Dependencies(
            type(game.instance), modules=self.user.modules
        )
        return self._first_dependencies

    def code(self, params: Params) -> Code:
        game = self.open_game(params)
        dependencies = self.dependencies(game)
        codes = [function.__code__ for function in dependencies.functions]
        places = [diagnostics.place(code.co_filename, code.co_firstlineno) for code in codes]
        sources = {}
        for file in dict.fromkeys(code.co_filename for code in codes):
            linecache.checkcache(file)
            sources[file] = linecache.getlines(file)
        digest = fingerprint.of(dependencies.digest, game.outcomes, game.goals, places)
        return Code(digest, dependencies.why_uncacheable, game.watch.modules, sources)

    def explore(self, params: Params, options: SolveOptions) -> Explore:
        from pipeline.engine import plan

        effort = plan.Effort.OPTIONAL if options.to_be_played else plan.Effort.REQUIRED
        effort = plan.Effort.BRIEF if options.is_brief else effort
        effort = plan.Effort.UNLIMITED if options.skip_size_forecast else effort

        def explore(game: Seated) -> Explored:
            found = plan.explore(game, self.dependencies(game), effort, params, options.is_fresh)
            if self._inspection:
                self._inspection.search_graph(found.positions.game, found.positions.listed)
            return found

        return explore

    def solved(
        self, params: Params, players: Sequence[str], options: SolveOptions = FULL
    ) -> dict[int, PerfectPlay]:
        if not set(players) & set(SOLVED):
            return {}
        from pipeline.engine.solver import hidden_information

        try:
            game, explore = self.open_game(params), self.explore(params, options)
            solved = self.solutions.of(game, self.values(params), players, explore)
        except PastLimit as error:
            others = (strategy.name for strategy in self.seats[0].strategies)
            raise seats.needs_a_solution(players, others, error.reason) from None
        for seat, solution in solved.items():
            hidden_information.refuse_peeking(solution, seat)
        return solved

    def seated(self, params: Params, players: Sequence[str]) -> Seated:
        game, solved = self.open_game(params), self.solved(params, players)
        found = seats.seated(game, players, {seat: best.decide for seat, best in solved.items()})
        if game.is_whole and solved:  # whose choices go by the paused position
            return dataclasses.replace(found, rules=PausedRules(game), original_game=game.rules)
        return found

    def unexplored(self, params: Params) -> Setup:
        from pipeline.engine import steps
        from pipeline.engine.plain import unsampled

        self.playable(params)
        game = self.seated(params, self.players(params))
        self.check_names(Description(self.user.name, "", [], game.outcomes, {}))
        dependencies = self.dependencies(game)
        by_steps = steps.of(game, dependencies)
        ours = fingerprint.of_source("dice/*.py", "engine/**/*.py", "markov/*.py", "rules/*.py")
        known_by = fingerprint.of(ours, dependencies.digest, game.outcomes, by_steps.digest)
        kernel = by_steps.kernel(game.watch.modules, dependencies.why_uncacheable)
        find = functools.partial(unsampled.find, game, self.values(params), dependencies)
        return Setup(
            game.outcomes,
            (),
            known_by,
            kernel,
            None,
            game.goals,
            is_chance=_chance_test(self.open_game(params)),
            find_unsampled=find,
        )

    def prepare(self, params: Params, options: SolveOptions) -> Setup:
        from pipeline.engine import plan
        from pipeline.engine.solver import joints, perfect_play

        game, players = self.playable(params), self.players(params)
        solved = self.solved(params, players, options)
        chain = perfect_play.chain_of(game, players, solved, self.explore(params, options))
        if both := set(chain.totals) & set(chain.counters):
            raise diagnostics.refusal(game.rules.step, validation.given_and_counted(min(both)))
        statistics = dict.fromkeys(chain.statistics, "")
        self.check_names(Description(self.user.name, "", [], chain.outcomes, statistics))
        code = fingerprint.of_source("dice/*.py", "engine/**/*.py", "rules/*.py")
        known_by = fingerprint.of(code, chain.fingerprint())
        kernel = Kernel(chain, _play, tally=_tally)
        if plan.is_played_on_graph(seated := self.seated(params, players), chain):
            plan.cross_check(seated, chain)
        else:
            by_its_step = self.unexplored(params)
            known_by, kernel = by_its_step.fingerprint, by_its_step.kernel
        return Setup(
            chain.outcomes,
            chain.statistics,
            known_by,
            kernel,
            functools.partial(_solve, chain),
            game.goals,
            is_chance=_chance_test(game),
            joints=joints.ChainJoints(chain),
        )

    def events(self, params: Params) -> Events:
        self.inspect(params)
        return functools.partial(_events, self.seated(params, self.players(params)))

    def policies(self, params: Params, setup: Setup, most: int | None) -> dict[str, Columns]:
        from pipeline.engine.solver import choices

        players = self.players(params)
        return {"choices": choices.rows(self.solved(params, players), players, most)}

    def simplify(self, params: Params, seat: int, options: SolveOptions) -> Sequence[Row]:
        from pipeline.engine.solver import simple_play

        solution = self.solved(params, self.players(params), options)[seat]
        return simple_play.rows_of(solution, seat, options.conditions or 0)

    def play(self, params: Params, empty: Sequence[str], seed: int | None) -> None:
        from pipeline.games.from_rules import console

        people = [n for n, seat in enumerate(self.seats, 1) if seat.name in empty]
        players = self.players(params)
        if people and BEST_RESPONSE in players:
            raise InputError(f"{BEST_RESPONSE} cannot know how a person will play; use another")
        if not people:
            with contextlib.suppress(PastLimit):
                self.prepare(params, FULL)  # refuses a game that nobody would see the end of

        def adviser(seat: int) -> PerfectPlay:
            """With more than two seats, the other people are taken to play at random."""
            if len(players) <= 2:
                return self.solved(params, [OPTIMAL] * len(players))[seat]
            assumed = [BEST_RESPONSE if n == seat else p for n, p in enumerate(players, 1)]
            return self.solved(params, assumed)[seat]

        computers = [RANDOM if n in people else p for n, p in enumerate(players, 1)]
        game = self.seated(params, computers)
        with contextlib.suppress(PastLimit):  # advice needs positions
            game = PausedRules(game.unpaused).seated(game.unpaused) if game.is_whole else game
        console.play(game, people, dice_for_play(seed), adviser)


def _chance_test(game: Seated) -> Callable[[str, bool], bool] | None:
    """A `Setup.is_chance` that holds none of the user's code, so that it can be cached."""
    if not isinstance(rules := game.rules, WholeGame):
        return None
    means = amounts.beyond_0_and_1(rules.function) if rules.is_round else None
    return functools.partial(_is_chance, copy.deepcopy(rules.results), means)


def _is_chance(
    results: Results, means: Sequence[str] | None, statistic: str, is_only_0_or_1: bool
) -> bool:
    """A loop has `means`, which are patterns for the statistics that are no chances."""
    may_be = means is not None and not any(re.fullmatch(mean, statistic) for mean in means)
    return is_only_0_or_1 and (may_be or results.is_truth(statistic))


def _events(game: Seated, dice: TrialDice) -> Iterator[object]:
    trial = Trial(game, dice)
    yield from trial.steps()
    yield Ending(trial.outcome or NO_OUTCOME, trial.statistics, "")


def _play(chain: MarkovChain, key: Key, first: int, count: int) -> Sequence[Any]:
    from pipeline.engine import kernel

    return kernel.play(chain, key, first, count)


def _tally(chain: MarkovChain, key: Key, first: int, count: int) -> Tally:
    from pipeline.engine import kernel

    return kernel.tally(chain, key, first, count)


def _solve(chain: MarkovChain, options: SolveOptions) -> Exact:
    from pipeline.engine.solver import absorption

    return absorption.solve(chain, options.distributions, options.to_be_played, options.listed_to)
