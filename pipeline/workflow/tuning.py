"""Searches a sweep for the variant that best meets an aim.

A solved variant has its exact value. The unsolved ones are raced, and then set beside those.
"""

import contextlib
import functools
import logging
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from pipeline.analysis.aim import Aim
from pipeline.comparison import estimates
from pipeline.comparison.estimates import Estimate
from pipeline.config.experiment import Config, Precision
from pipeline.errors import InputError
from pipeline.games.definition import SolveOptions
from pipeline.records import Tally
from pipeline.runner.pool import Cores, Pool
from pipeline.store import columns, frames
from pipeline.support.wording import counted, listing
from pipeline.workflow import aims, asking, race, result_tables, unsampled
from pipeline.workflow.aims import Variant
from pipeline.workflow.solver import Solved, is_chance, solve

BEST, CLOSE, BEATEN = STANDINGS = "best", "close", "beaten"
ROUNDING = 1e-12  # exact values whose relative difference is smaller are the same
DEPTH = SolveOptions(distributions=False, to_be_played=True)
_NUMBER = re.compile(r"(?<=[_=\s])(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    """A variant's result."""

    variant: Variant
    trials: int
    estimate: Estimate
    standing: str
    is_truth: bool = False  # whether the estimate is the chance that a statistic is true


class _Evidence(NamedTuple):
    """The trials behind a variant's estimate. A solved variant has none."""

    tally: Tally = Tally()
    trials: int = 0  # all that it has played, which for the leader are more than its tally has
    dice_label: str = ""


def search(config: Config, aim: Aim, workers: int | None = None) -> list[Row]:
    """A row for each variant of a sweep, best first."""
    budget = _budget(config)
    sweep = solve(config, DEPTH, workers)
    _check_is_sweep(len(sweep))
    sweep = [_raced_if_unknown(solved, aim) for solved in sweep]
    with contextlib.closing(Cores(workers)) as pool:
        rows = ranked(sweep, aim, budget, pool)
    _mention_range_ends(rows, aim)
    _mention_close_ones(rows)
    return rows


def _raced_if_unknown(solved: Solved, aim: Aim) -> Solved:
    """A variant counts as unsolved if its question leaves what the aim needs without a value."""
    unknown = set(solved.setup.statistics) - set(solved.laws)
    is_open = solved.exact and unknown & aims.names_needed(aim, solved)
    return replace(solved, exact=None) if is_open else solved


def ranked(sweep: Sequence[Solved], aim: Aim, budget: int, pool: Pool) -> list[Row]:
    """A row for each variant, best first. The unsolved ones share `budget` trials."""
    if not aims.may_come_up(aim, sweep):
        aims.variants(aim, sweep)  # refuses a wrong name before anything is played
    winner, evidence = _compete(sweep, aim, budget, pool)
    variants = _variants(aim, sweep, {solved: seen.tally for solved, seen in evidence.items()})
    variants = {solved: variants[solved] for solved in _answered(evidence, winner)}
    tallies = {variant: _checked(variant, evidence[solved]) for solved, variant in variants.items()}
    term, *others = variants[winner].terms
    played = [replace(variant.solved, tally=tally) for variant, tally in tallies.items()]
    is_truth = not (others or term.is_outcome) and is_chance(term.name, played)
    estimate_of = dict(zip(variants, aims.estimated(tallies, is_truth), strict=True))
    _mention_withheld_intervals(tallies)
    rows = []
    for solved, estimate in estimate_of.items():
        standing = BEST if solved is winner else _standing(estimate, estimate_of[winner], aim)
        rows.append(Row(variants[solved], evidence[solved].trials, estimate, standing, is_truth))
    rows.sort(key=lambda row: (STANDINGS.index(row.standing), -aim.merit(row.estimate.value)))
    return rows


def _compete(
    sweep: Sequence[Solved], aim: Aim, budget: int, pool: Pool
) -> tuple[Solved, dict[Solved, _Evidence]]:
    """The winner, who is a solved variant or the leader of the race; and what each has played."""
    best_first = functools.partial(_best_first, aim, sweep)
    evidence = dict.fromkeys(sweep, _Evidence())
    unsolved = [solved for solved in sweep if solved.exact is None]
    if not unsolved:
        return best_first(sweep, {})[0], evidence
    raced = race.run(unsolved, budget, best_first, pool)
    for solved, tally in raced.tallies.items():
        evidence[solved] = _Evidence(tally, tally.trials, race.shared_label(solved))
    finalists = [solved for solved in sweep if solved.exact is not None or solved is raced.leader]
    winner = best_first(finalists, raced.tallies)[0]
    last = race.last_round(raced, budget, pool)
    trials = evidence[raced.leader].trials + last.trials
    evidence[raced.leader] = _Evidence(last, trials, raced.leader.experiment.dice_label)
    return winner, evidence


def _answered(evidence: Mapping[Solved, _Evidence], winner: Solved) -> list[Solved]:
    """The variants that have met their condition. A name that has never come up is refused."""
    played = {solved: seen for solved, seen in evidence.items() if solved.unasked}
    asking.check_names(
        replace(solved, unasked=solved.unasked and replace(solved.unasked, tally=seen.tally))
        for solved, seen in played.items()
    )
    unmet = {
        solved: asking.why_unmet(replace(solved, trials=seen.tally.trials))
        for solved, seen in played.items()
        if seen.trials and not solved.answer_in(seen.tally).trials
    }
    if winner in unmet:
        raise InputError(unmet[winner])
    return asking.without(list(evidence), unmet)


def _variants(
    aim: Aim, sweep: Sequence[Solved], tallies: Mapping[Solved, Tally]
) -> dict[Solved, Variant]:
    """Each variant with the terms of the aim, which may be a statistic that only play reveals."""
    seen = {name for tally in tallies.values() for name in tally.statistics}
    seen.update(name for name, _ in sweep[0].experiment.question.measures)
    return dict(zip(sweep, aims.variants(aim, sweep, seen), strict=True))


def _best_first(
    aim: Aim, sweep: Sequence[Solved], field: Sequence[Solved], tallies: Mapping[Solved, Tally]
) -> list[Solved]:
    """Some variants of a sweep, sorted by how well they meet the aim so far."""
    variants = _variants(aim, sweep, tallies)

    def merit(solved: Solved) -> float:
        answer = solved.answer_in(tallies.get(solved, Tally()))
        is_unmet = solved.exact is None and not answer.trials
        return -math.inf if is_unmet else aim.merit(variants[solved].value(answer))

    return sorted(field, key=merit, reverse=True)


def _checked(variant: Variant, evidence: _Evidence) -> Tally:
    """A variant's tally, with a note of anything unsampled that matters to the aim."""
    means = {term.name for term in variant.terms if not term.is_outcome}
    if not means:
        return variant.solved.answer_in(evidence.tally)
    return unsampled.noted(variant.solved, evidence.tally, evidence.dice_label, means)


def _standing(estimate: Estimate, best: Estimate, aim: Aim) -> str:
    """A variant is beaten if all of its interval is worse than all of the best one's."""
    _, at_most = aim.merits(estimate)
    to_beat, _ = aim.merits(best)
    is_same = math.isclose(at_most, to_beat, rel_tol=ROUNDING)
    return BEATEN if at_most < to_beat and not is_same else CLOSE


def table(rows: Sequence[Row]) -> pd.DataFrame:
    """The rows as users get them."""
    sweep = [row.variant.solved for row in rows]
    (game,) = result_tables.described(sweep).values()
    layout = {name: columns.COLUMNS[name] for name in ("experiment", "game")}
    layout |= {n: c for n, c in columns.of_game("rates", game) if n not in columns.OF_CONDITION}
    keys = pd.DataFrame([solved.experiment.cells for solved in sweep])
    results = {
        "trials": [row.trials for row in rows],
        "estimate": [row.estimate.value for row in rows],
        "ci_low": [row.estimate.low for row in rows],
        "ci_high": [row.estimate.high for row in rows],
        "standing": pd.array([row.standing for row in rows], frames.TEXT),
    }
    return frames.fit(keys[list(layout)], layout).assign(**results)


def _budget(config: Config) -> int:
    """The trials of the whole search. A config that cannot be searched is refused."""
    every = config.experiments
    if isinstance(budget := every[0].trials, Precision):
        raise InputError("precision: a search has a budget; give that instead, as in trials=1e7")
    for key in ("game", "seed", "trials"):
        if len({getattr(variant, key) for variant in every}) > 1:
            raise InputError(f"{key}: a search takes one value; sweep only the game's parameters")
    _check_is_sweep(len({variant.label for variant in every}))
    return budget


def _check_is_sweep(variants: int) -> None:
    if variants < 2:
        raise InputError(
            "there is only one variant, and so nothing to choose; "
            "give a parameter several values, as in NAME=1..10 or NAME=4,6,8"
        )


def _mention_withheld_intervals(tallies: Mapping[Variant, Tally]) -> None:
    """Say why the first variant that may have missed a jackpot has no interval."""
    lacking = [variant for variant, tally in tallies.items() if tally.unsampled]
    if lacking:
        label = lacking[0].solved.experiment.label
        reasons = " ".join(estimates.why_withheld(tallies[lacking[0]]))
        others = counted(len(lacking) - 1, "other variant")
        log.info("%s: %s%s", label, reasons, f" So it is with {others}." if lacking[1:] else "")


def _mention_close_ones(rows: Sequence[Row]) -> None:
    close = [row for row in rows if row.standing == CLOSE]
    if not close:
        return
    others = counted(len(close), "other variant")
    if any(row.trials for row in (rows[0], *close)):
        log.info("The budget cannot tell the best from %s; give more trials.", others)
    else:
        log.info("The best is exactly as good as %s.", others)


def _mention_range_ends(rows: Sequence[Row], aim: Aim) -> None:
    """Say if the best variant has the least or greatest number swept, even inside a strategy."""
    values = [row.estimate.value for row in rows]
    if aim.near is not None and min(values) <= aim.near <= max(values):
        return  # the sweep reaches far enough
    experiments = [row.variant.solved.experiment for row in rows]
    parameters = [experiment.game.cells(experiment.params) for experiment in experiments]
    ends = [
        f"{name}={best}"
        for name, best in parameters[0].items()
        if _is_at_an_end(best, [variant[name] for variant in parameters])
    ]
    if ends:
        log.info("The best lies at the edge of the range, at %s; try beyond it.", listing(ends))


def _is_at_an_end(value: object, swept: Sequence[object]) -> bool:
    """Whether a number in a value is the least or the greatest among values with the same words.

    >>> swept = ["hold_turn_10", "hold_turn_20", "hold_turn_30", "optimal"]
    >>> [_is_at_an_end(value, swept) for value in swept]
    [True, False, True, False]
    """
    words, numbers = _words_and_numbers(value)
    alike = [theirs for others, theirs in map(_words_and_numbers, swept) if others == words]
    for place, number in enumerate(numbers):
        tried = {theirs[place] for theirs in alike}
        if len(tried) > 1 and number in (min(tried), max(tried)):
            return True
    return False


def _words_and_numbers(value: object) -> tuple[list[str], list[float]]:
    """The words of a value, and the numbers between them.

    >>> _words_and_numbers("steady(bank_at=350)"), _words_and_numbers(0.5)
    ((['=steady(bank_at=', ')'], [350.0]), (['=', ''], [0.5]))
    """
    pieces = _NUMBER.split(f"={value}")
    return pieces[::2], [float(number) for number in pieces[1::2]]
