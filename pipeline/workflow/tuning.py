"""Searches a sweep for the variant that best meets an aim."""

import contextlib
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from pipeline.config.experiment import Config, Precision
from pipeline.description import OURS
from pipeline.errors import InputError
from pipeline.games.definition import Depth
from pipeline.records import Tally
from pipeline.runner.pool import Cores, Pool
from pipeline.store import columns, frames
from pipeline.support.wording import counted, listing
from pipeline.workflow import aims, race, range_ends, result_tables
from pipeline.workflow.aims import Aim, Estimate, Variant
from pipeline.workflow.solver import Solved, Solver

BEST, CLOSE, BEATEN = STANDINGS = "best", "close", "beaten"
ROUNDING = 1e-12  # exact values whose relative difference is smaller are the same
DEPTH = Depth(distributions=False, to_be_played=True)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Row:
    """How a variant has done."""

    variant: Variant
    trials: int
    estimate: Estimate
    standing: str


def search(config: Config, aim: Aim, workers: int | None = None) -> list[Row]:
    """A row for each variant of a sweep, best first."""
    budget = _budget(config)
    solver = Solver(workers=workers)
    sweep = solver.solve(config, DEPTH)
    solver.faults.check()
    _check_is_sweep(len(sweep))
    with contextlib.closing(Cores(workers)) as pool:
        rows = ranked(sweep, aim, budget, pool)
    _mention_range_ends(rows, aim)
    _mention_close(rows)
    return rows


def ranked(sweep: Sequence[Solved], aim: Aim, budget: int, pool: Pool) -> list[Row]:
    """Race the unsolved variants, and set them beside the solved ones."""
    seen: set[str] = set()  # the statistics that have come up

    def merits(tallies: dict[Solved, Tally]) -> dict[Solved, float]:
        seen.update(name for tally in tallies.values() for name in tally.statistics)
        racing = (v for v in aims.variants(aim, sweep, seen) if v.solved in tallies)
        return {v.solved: aim.merit(v.value(tallies[v.solved])) for v in racing}

    if not aims.may_come_up(aim, sweep):
        aims.variants(aim, sweep)  # refuses a wrong name before anything is played
    tallies = {one: Tally() for one in sweep if one.exact is not None}
    unsolved = [one for one in sweep if one.exact is None]
    finish = race.run(unsolved, budget, merits, pool) if unsolved else None
    if finish:
        tallies[finish.leader] = finish.tallies[finish.leader]
    finalists = merits(tallies)
    winner = max(finalists, key=finalists.__getitem__)  # chosen without the last round
    trials = dict.fromkeys(sweep, 0)
    if finish:
        trials |= {one: tally.trials for one, tally in finish.tallies.items()}
        trials[finish.leader] += finish.last_round.trials
        tallies |= finish.tallies | {finish.leader: finish.last_round}
    found = aims.estimated({v: tallies[v.solved] for v in aims.variants(aim, sweep, seen)})
    best = next(estimate for v, estimate in found.items() if v.solved is winner)
    rows = [
        Row(v, trials[v.solved], own, BEST if v.solved is winner else _standing(own, best, aim))
        for v, own in found.items()
    ]
    return sorted(rows, key=lambda r: (STANDINGS.index(r.standing), -aim.merit(r.estimate.value)))


def table(rows: Sequence[Row]) -> pd.DataFrame:
    """The rows as users get them."""
    sweep = [row.variant.solved for row in rows]
    (game,) = result_tables.described(sweep).values()
    layout = {name: columns.COLUMNS[name] for name in ("experiment", "game")}
    layout |= dict(columns.of_game("rates", game))
    keys = pd.DataFrame([result_tables.game_columns(one.experiment) for one in sweep])
    taken = {name.casefold() for name in layout}
    own = {
        "trials": [row.trials for row in rows],
        "estimate": [row.estimate.value for row in rows],
        "ci_low": [row.estimate.low for row in rows],
        "ci_high": [row.estimate.high for row in rows],
        "standing": pd.array([row.standing for row in rows], frames.TEXT),
    }
    named = {OURS + name if name in taken else name: cells for name, cells in own.items()}
    return frames.fit(keys[list(layout)], layout).assign(**named)


def _budget(config: Config) -> int:
    """The trials of the whole search. A config that cannot be searched is refused."""
    every = config.experiments
    if isinstance(budget := every[0].trials, Precision):
        raise InputError("precision: a search has a budget; give that instead, as in trials=1e7")
    for key in ("game", "seed", "trials"):
        if len({getattr(one, key) for one in every}) > 1:
            raise InputError(f"{key}: a search takes one value; sweep only the game's parameters")
    _check_is_sweep(len({one.label for one in every}))
    return budget


def _check_is_sweep(variants: int) -> None:
    if variants < 2:
        raise InputError(
            "there is only one variant, and so nothing to choose; "
            "give a parameter several values, as in NAME=1..10 or NAME=4,6,8"
        )


def _standing(own: Estimate, best: Estimate, aim: Aim) -> str:
    """A variant is beaten if all of its interval is worse than all of the best one's."""
    at_most, to_beat = aim.merits(own)[1], aim.merits(best)[0]
    is_same = math.isclose(at_most, to_beat, rel_tol=ROUNDING)
    return BEATEN if at_most < to_beat and not is_same else CLOSE


def _mention_range_ends(rows: Sequence[Row], aim: Aim) -> None:
    values = [row.estimate.value for row in rows]
    if aim.near is not None and min(values) <= aim.near <= max(values):
        return  # the sweep reaches far enough
    if ends := range_ends.of([row.variant.solved.experiment for row in rows]):
        log.info("The best lies at the edge of the range, at %s; try beyond it.", listing(ends))


def _mention_close(rows: Sequence[Row]) -> None:
    close = [row for row in rows if row.standing == CLOSE]
    others = counted(len(close), "other variant")
    if close and any(row.trials for row in (rows[0], *close)):
        log.info("The budget cannot tell the best from %s; give more trials.", others)
    elif close:
        log.info("The best is exactly as good as %s.", others)
