"""Searches a sweep for the variant that best meets an aim.

Unsolved variants race by sequential halving: each round has an equal share of the trials, and drops
the worse half. All race on the same dice, so that luck which they share cancels. The leader then
plays a last round on the dice of its own label.
"""

import contextlib
import logging
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from pipeline.comparison.estimates import LEAST_TRIALS, Estimate
from pipeline.config.experiment import Config, Precision
from pipeline.description import OURS
from pipeline.errors import InputError
from pipeline.games.definition import Depth
from pipeline.records import Tally
from pipeline.runner import schedule
from pipeline.runner.checkpoints import Checkpoints
from pipeline.runner.pool import Cores, Pool
from pipeline.runner.schedule import SideRun
from pipeline.store import columns, frames
from pipeline.support import progress
from pipeline.support.wording import counted, listing
from pipeline.workflow import aims, result_tables
from pipeline.workflow.aims import Aim, Variant
from pipeline.workflow.solver import Solved, solve

BEST, CLOSE, BEATEN = STANDINGS = "best", "close", "beaten"
ROUNDING = 1e-12  # exact values whose relative difference is smaller are the same
DEPTH = Depth(distributions=False, to_be_played=True)
_NUMBER = re.compile(r"(?<=[_=\s])(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    """A variant's result."""

    variant: Variant
    trials: int
    estimate: Estimate
    standing: str


def search(config: Config, aim: Aim, workers: int | None = None) -> list[Row]:
    """A row for each variant of a sweep, best first."""
    budget, sweep = _budget(config), solve(config, DEPTH, workers)
    _check_is_sweep(len(sweep))
    with contextlib.closing(Cores(workers)) as pool:
        rows = ranked(sweep, aim, budget, pool)
    _mention_range_ends(rows, aim)
    close = [row for row in rows if row.standing == CLOSE]
    others = counted(len(close), "other variant")
    if close and any(row.trials for row in (rows[0], *close)):
        log.info("The budget cannot tell the best from %s; give more trials.", others)
    elif close:
        log.info("The best is exactly as good as %s.", others)
    return rows


def ranked(sweep: Sequence[Solved], aim: Aim, budget: int, pool: Pool) -> list[Row]:
    """Race the unsolved variants, and set them beside the solved ones."""
    tallies = dict.fromkeys(sweep, Tally())

    def variants() -> list[Variant]:
        return aims.variants(aim, sweep, {name for t in tallies.values() for name in t.statistics})

    def best_first(field: Sequence[Solved]) -> list[Solved]:
        by_game = {variant.solved: variant for variant in variants()}
        return sorted(field, key=lambda game: -aim.merit(by_game[game].value(tallies[game])))

    if not aims.may_come_up(aim, sweep):
        variants()  # refuses a wrong name before anything is played
    leader = _race([s for s in sweep if s.exact is None], tallies, budget, best_first, pool)
    winner, *_ = best_first([s for s in sweep if s.exact is not None or s in leader])
    trials, every = {solved: tally.trials for solved, tally in tallies.items()}, variants()
    for solved in leader:  # its estimate comes from dice that had no part in choosing it
        job = schedule.Job(solved.series(), [left := budget - sum(trials.values())], {})
        with progress.task() as report:
            report(_played(budget - left, budget) + "with 1 left", 1 - left / budget)
            schedule.play([job], pool, Checkpoints())
        tallies[solved], trials[solved] = job.tallies[left], trials[solved] + left
    found = list(aims.estimated({variant: tallies[variant.solved] for variant in every}))
    best = found[sweep.index(winner)]
    rows = [
        Row(v, trials[v.solved], value, BEST if v.solved is winner else _standing(value, best, aim))
        for v, value in zip(every, found, strict=True)
    ]
    return sorted(rows, key=lambda r: (STANDINGS.index(r.standing), -aim.merit(r.estimate.value)))


def _race(
    field: list[Solved],
    tallies: dict[Solved, Tally],
    budget: int,
    best_first: Callable[[Sequence[Solved]], list[Solved]],
    pool: Pool,
) -> list[Solved]:
    """Play the rounds into `tallies`. Returns the leader, or nobody if the field is empty."""
    if not field:
        return []
    sizes = field_sizes(len(field))
    if budget < (least := LEAST_TRIALS * len(field) * (len(sizes) + 1)):
        raise InputError(
            f"trials: {budget:,} in all are too few for {counted(len(field), 'unsolved variant')}; "
            f"give at least trials={least}, or sweep fewer"
        )
    failure = ": {}\n  For a trial that you can replay, give this variant to `pipeline simulate`."
    runs = {s: SideRun(s.series(), shared_label(s), s.experiment.label + failure) for s in field}
    share, played, each = budget // (len(sizes) + 1), 0, 0
    with progress.task() as report:
        for size in sizes:
            field, each = field[:size], each + share // size
            report(_played(played, budget) + f"with {size:,} in the race", played / budget)
            latest = schedule.extend([runs[solved] for solved in field], each, pool, logging.DEBUG)
            tallies |= zip(field, latest, strict=True)
            field, played = best_first(field), played + share // size * size
    return field[:1]


def _played(trials: int, budget: int) -> str:
    return f"Played {trials:,} of {counted(budget, 'trial')}, "


def field_sizes(variants: int) -> list[int]:
    """How many variants play in each round, before the leader's last.

    >>> field_sizes(40), field_sizes(2), field_sizes(1)
    ([40, 20, 10, 5, 3, 2], [2], [1])
    """
    return [variants, *(field_sizes((variants + 1) // 2) if variants > 2 else ())]


def shared_label(solved: Solved) -> str:
    """The label that decides a variant's dice in the race."""
    return f"{solved.experiment.game.name} (race)"


def table(rows: Sequence[Row]) -> pd.DataFrame:
    """The rows as users get them."""
    sweep = [row.variant.solved for row in rows]
    (game,) = result_tables.described(sweep).values()
    layout = {name: columns.COLUMNS[name] for name in ("experiment", "game")}
    layout |= dict(columns.of_game("rates", game))
    keys = pd.DataFrame([result_tables.game_columns(solved.experiment) for solved in sweep])
    results = {
        "trials": [row.trials for row in rows],
        OURS + "estimate": [row.estimate.value for row in rows],
        "ci_low": [row.estimate.low for row in rows],
        "ci_high": [row.estimate.high for row in rows],
        OURS + "standing": pd.array([row.standing for row in rows], frames.TEXT),
    }
    return frames.for_users(frames.fit(keys[list(layout)], layout).assign(**results))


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


def _standing(estimate: Estimate, best: Estimate, aim: Aim) -> str:
    """A variant is beaten if all of its interval is worse than all of the best one's."""
    at_most, to_beat = aim.merits(estimate)[1], aim.merits(best)[0]
    is_same = math.isclose(at_most, to_beat, rel_tol=ROUNDING)
    return BEATEN if at_most < to_beat and not is_same else CLOSE


def _mention_range_ends(rows: Sequence[Row], aim: Aim) -> None:
    """Say if the best variant has the least or greatest number swept, even inside a strategy."""
    values = [row.estimate.value for row in rows]
    if aim.near is not None and min(values) <= aim.near <= max(values):
        return  # the sweep reaches far enough
    sweep = [row.variant.solved.experiment for row in rows]
    cells, ends = [variant.game.cells(variant.params) for variant in sweep], []
    for name, cell in cells[0].items():
        words, best = _parts(cell)
        alike = [numbers for w, numbers in (_parts(row[name]) for row in cells) if w == words]
        ranges = ((min(swept), max(swept)) for swept in zip(*alike, strict=True))
        if any(a < b and n in (a, b) for n, (a, b) in zip(best, ranges, strict=True)):
            ends.append(f"{name}={cell}")
    if ends:
        log.info("The best lies at the edge of the range, at %s; try beyond it.", listing(ends))


def _parts(cell: object) -> tuple[list[str], list[float]]:
    """The words of a value, and the numbers between them.

    >>> _parts("steady(bank_at=350)"), _parts(0.5)
    ((['=steady(bank_at=', ')'], [350.0]), (['=', ''], [0.5]))
    """
    pieces = _NUMBER.split(f"={cell}")
    return pieces[::2], [float(number) for number in pieces[1::2]]
