"""One game, prepared and solved. This is the work that can be sent to another process."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pipeline.description import SOLVED
from pipeline.errors import InputError, PastLimit
from pipeline.games.definition import Columns, Definition, Depth, Params, Setup
from pipeline.records import Distribution, Exact
from pipeline.rules import seats
from pipeline.store import columns
from pipeline.store.columns import RULE
from pipeline.support import solution_cache
from pipeline.support.solution_cache import Arrays


@dataclass(frozen=True, eq=False)
class Solution:
    """A game that can be played, with its exact answer if it has one."""

    setup: Setup
    exact: Exact | None
    policies: Mapping[str, Columns]  # by table


def solve(game: Definition, params: Params, depth: Depth) -> Solution | InputError:
    """The solution, or else the refusal."""
    try:
        setup = game.prepare(params, depth)
        policies = game.extras.policies if depth.policies else None
        rows = dict(policies(params, setup, depth.policy_rows)) if policies else {}
        exact = _exact(game, params, setup, depth)
        return Solution(setup, exact, rows | {RULE: _rules(game, params, depth)})
    except PastLimit as error:  # without the frames, and all that they hold
        return PastLimit(str(error), error.reason)
    except InputError as error:
        return InputError(str(error))


def unsolved(game: Definition, params: Params) -> Solution | InputError:
    """The game ready to be played and no more, or else the refusal."""
    players = game.players(params)
    try:
        if set(players) & set(SOLVED):
            raise seats.needs_a_solution(
                players, game.description.strategies, "exact=no forbids one"
            )
        if game.unexplored:
            return Solution(game.unexplored(params), None, {})
        setup = game.prepare(params, Depth(distributions=False))
        if setup.refuse_endless:
            setup.refuse_endless()
        return Solution(setup, None, {})
    except InputError as error:
        return InputError(str(error))


def _rules(game: Definition, params: Params, depth: Depth) -> Columns:
    if depth.conditions is None or not game.extras.simplify:
        return {}
    rows = [
        {"player": seat, "strategy": strategy, **row}
        for seat, strategy in enumerate(game.players(params), 1)
        if strategy in SOLVED
        for row in game.extras.simplify(params, seat, depth)
    ]
    names = [name for name in columns.FIXED[RULE] if name not in columns.KEY]
    return {name: [row.get(name) for row in rows] for name in names if rows}


def _exact(game: Definition, params: Params, setup: Setup, depth: Depth) -> Exact:
    solve = setup.solve
    assert solve
    if solution_cache.folders() == solution_cache.Folders():
        return solve(depth)

    def identity() -> object:
        wanted = depth.distributions, depth.listed_to, depth.to_be_played
        return setup.fingerprint, game.label(params), *wanted

    return _unpacked(solution_cache.solution(identity, lambda: _packed(solve(depth))))


def _packed(exact: Exact) -> Arrays:
    laws = exact.distributions
    return {
        "chances": np.array(exact.chances, float),
        "fractions": np.array([str(fraction) for fraction in exact.fractions], str),
        "means": np.array([law.mean for law in laws], float),
        "mean_fractions": np.array([str(law.mean_fraction) for law in laws], str),
        "deviations": np.array([law.known_sd for law in laws], float),
        "tails": np.array([law.tail for law in laws], float),
        **{f"chances{at}": np.asarray(law.chances, float) for at, law in enumerate(laws)},
        **{f"values{at}": law.values for at, law in enumerate(laws) if law.values is not None},
    }


def _unpacked(arrays: Arrays) -> Exact:
    fractions = (None if text == "None" else Fraction(text) for text in arrays["mean_fractions"])
    facts = zip(
        *(arrays[n].tolist() for n in ("means", "tails", "deviations")), fractions, strict=True
    )
    laws = [
        Distribution(arrays[f"chances{at}"], mean, tail, arrays.get(f"values{at}"), fraction, sd)
        for at, (mean, tail, sd, fraction) in enumerate(facts)
    ]
    return Exact(arrays["chances"].tolist(), laws, [Fraction(t) for t in arrays["fractions"]])
