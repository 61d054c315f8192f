"""One game, prepared and solved. This is the work that can be sent to another process."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from pipeline.errors import InputError
from pipeline.games.definition import Columns, Definition, Depth, Params, Setup
from pipeline.records import Distribution, Exact
from pipeline.support import solution_cache
from pipeline.support.solution_cache import Arrays


@dataclass(frozen=True, eq=False)
class Solution:
    """A game that can be played, with its exact answer."""

    setup: Setup
    exact: Exact
    policies: Mapping[str, Columns]  # by table


def solve(game: Definition, params: Params, depth: Depth) -> Solution | InputError:
    """The solution, or else the refusal."""
    try:
        setup = game.prepare(params)
        policies = game.extras.policies if depth.policies else None
        rows = policies(params, setup, depth.policy_rows) if policies else {}
        if solution_cache.folders() == solution_cache.Folders():
            return Solution(setup, setup.solve(depth), rows)
        arrays = solution_cache.solution(
            lambda: (
                setup.fingerprint,
                game.label(params),
                depth.distributions,
                depth.to_be_played,
            ),
            lambda: _packed(setup.solve(depth)),
        )
        return Solution(setup, _unpacked(arrays), rows)
    except InputError as error:
        return InputError(str(error))  # without the frames, and all that they hold


def _packed(exact: Exact) -> Arrays:
    laws = exact.distributions
    return {
        "chances": np.array(exact.chances, float),
        "fractions": np.array([str(fraction) for fraction in exact.fractions], str),
        "means": np.array([law.mean for law in laws], float),
        "mean_fractions": np.array([str(law.mean_fraction) for law in laws], str),
        "tails": np.array([law.tail for law in laws], float),
        **{f"chances{at}": np.asarray(law.chances, float) for at, law in enumerate(laws)},
        **{f"values{at}": law.values for at, law in enumerate(laws) if law.values is not None},
    }


def _unpacked(arrays: Arrays) -> Exact:
    fractions = (None if text == "None" else Fraction(text) for text in arrays["mean_fractions"])
    facts = zip(arrays["means"].tolist(), arrays["tails"].tolist(), fractions, strict=True)
    laws = [
        Distribution(arrays[f"chances{at}"], mean, tail, arrays.get(f"values{at}"), fraction)
        for at, (mean, tail, fraction) in enumerate(facts)
    ]
    return Exact(arrays["chances"].tolist(), laws, [Fraction(t) for t in arrays["fractions"]])
