"""Tests somebody else's count."""

import contextlib
import dataclasses

import pandas as pd

from pipeline.comparison import binomial, power
from pipeline.comparison.tables import judge, tested_rates
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.config import arguments
from pipeline.config.experiment import Experiment
from pipeline.config.grid import Keys
from pipeline.errors import InputError, unknown
from pipeline.limits import MAX_TRIALS
from pipeline.notation import word
from pipeline.wording import percent
from pipeline.workflow.solving import Solver, solve
from pipeline.workflow.tabulating import game_columns, results

# A neighbouring rule is named only if it fits well, and not if it merely escapes an alarm.
FITS = 0.01


def check(keys: Keys) -> pd.DataFrame:
    """A row like those of `rates`, with what would have passed and what would have been caught."""
    if "hits" not in keys or "trials" not in keys or "precision" in keys:
        raise InputError("check needs hits and trials, as in: GAME hits=4603 trials=100000")
    trials = arguments.take_count(keys, "trials", 1, MAX_TRIALS)
    hits = arguments.take_count(keys, "hits", 0, MAX_TRIALS)
    if hits > trials:
        raise InputError(f"hits: {hits:,} is more than the {trials:,} trials; use 0 to {trials:,}")
    wanted = arguments.take_text(keys, "outcome")
    config = arguments.read(keys, also=("hits", "outcome"))
    experiment = arguments.only(config)
    (solved,) = solve(config)
    outcomes = [word(name) for name in solved.setup.outcomes]
    if wanted and word(wanted) not in outcomes:
        raise unknown("outcome", wanted, outcomes)
    outcome = outcomes.index(word(wanted)) if wanted else 0

    exact = solved.exact
    hit, miss = exact.hit_and_miss(outcome)
    row = game_columns(experiment) | {
        "trials": trials,
        "outcome": solved.setup.outcomes[outcome],
        "hits": hits,
        "exact": hit,
        "miss": miss,
        "exact_fraction": exact.fraction(outcome),
    }
    rates = tested_rates(pd.DataFrame([row]))
    judge([rates], config.alpha)
    passing = power.passing(trials, hit, miss, config.alpha)
    failed = rates["verdict"].item() == INCONSISTENT
    return (
        results(config, [solved], {"rates": rates})
        .tables["rates"]
        .assign(
            pass_low=passing.start,
            pass_high=passing.stop - 1,
            detectable_error=pd.Series(
                [power.detectable(trials, hit, miss, config.alpha)], dtype="Float64"
            ),
            hint=pd.Series(
                [_hint(experiment, outcome, hits, trials) if failed else None], dtype="str"
            ),
        )
    )


def _hint(experiment: Experiment, outcome: int, hits: int, trials: int) -> str | None:
    game, fits = experiment.game, []
    parameters = {parameter.name: parameter for parameter in game.parameters}
    for change in game.extras.neighbours(experiment.params) if game.extras.neighbours else ():
        with contextlib.suppress(InputError):  # rules that cannot be played are no explanation
            params = game.make(**game.values(experiment.params) | dict(change))
            exact = Solver().solve_one(dataclasses.replace(experiment, params=params)).exact
            hit, miss = exact.hit_and_miss(outcome)
            if binomial.p_value(hits, trials, hit, miss) >= FITS:
                rule = " ".join(f"{k}={parameters[k].spell(v)}" for k, v in change.items())
                fits.append(f"{rule} ({percent(hit)})")
    return f"the count fits {' or '.join(fits)}" if fits else None
