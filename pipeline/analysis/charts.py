"""The numbers that the figures show. Nothing here draws."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from pipeline.analysis import given, jackpots, margins
from pipeline.analysis.duels import Tournament
from pipeline.analysis.jackpots import SHOWN_MASS, Far
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study
from pipeline.analysis.sweeps import Sweep, is_number
from pipeline.comparison import binomial
from pipeline.comparison.binomial import Z_95
from pipeline.comparison.verdicts import INCONSISTENT, UNINFORMATIVE
from pipeline.support import reals

Item = TypeVar("Item")

MAX_CONVERGING, MAX_DISTRIBUTED = 4, 2
EQUAL_SHARE = "an equal share, 1/seats"
MAX_BARS = 60
MAX_UNTRIMMED, MAX_WITH_JACKPOT = 12, 20  # values that are all drawn; that are, with a jackpot
MAX_SPIKES = 150  # exact chances of a fractional statistic that are drawn one by one


class Panel(NamedTuple):
    """Measures that share a scale: one measure, or one for each seat."""

    title: str
    measures: list[Measure]
    levels: Sequence[float] = ()  # where to draw a line
    level_name: str = ""


def panels(study: Study, labels: pd.Index, with_half: bool = True) -> list[Panel]:
    """A panel for every measure that changes among these variants; or, if none does, for all."""
    rivals = [study.rivals[label] for label in labels if label in study.rivals]
    seats = list(dict.fromkeys(measure for measures in rivals for measure in measures))
    present = [measure for measure in study.possible if len(measure.among(labels))]
    shown = [measure for measure in present if measure.changes(labels)] or present
    chances = [measure for measure in shown if measure.kind == "chance"]
    found = {}
    for measure in shown:
        group = [other for other in seats if other.kind == measure.kind]
        if len(labels) == 1 and measure in chances:
            group = chances
        group = group if measure in group else [measure]
        words = measure.words if len(group) == 1 else measure.kind
        values = pd.concat([member.among(labels)["value"] for member in group])
        if measure.kind == "chance" and set(group) & set(seats):
            shares = sorted({1 / len(measures) for measures in rivals})
            found[group[0]] = Panel(words, group, shares, EQUAL_SHARE)
        elif values.min() < 0 < values.max():
            found[group[0]] = Panel(words, group, [0.0], "zero")
        elif measure.kind == "chance" and values.min() < 0.5 < values.max() and len(group) == 1:
            found[group[0]] = Panel(words, group, [0.5] if with_half and not seats else [], "50%")
        else:
            found[group[0]] = Panel(words, group)
    return list(found.values())


def standard(study: Study) -> pd.Index:
    """The variant to mark as the standard game. Where several share its rules, none is it."""
    return study.standard[: int(len(study.standard) == 1 < len(study.variants))]


def lacks_interval(rows: pd.DataFrame) -> pd.Series:
    """Which rows have a simulated value and no interval for it."""
    numbers = rows.reindex(columns=["simulated", "low", "high"])
    return numbers["simulated"].notna() & numbers[["low", "high"]].isna().any(axis="columns")


def is_unsure(rows: pd.DataFrame) -> pd.Series:
    """Which rows have neither an exact value nor an interval, and so may be far off."""
    return lacks_interval(rows) & rows["exact"].isna()


def sweep_grids(sweep: Sweep) -> dict[str, pd.DataFrame]:
    """The labels of a sweep in grids of two parameters, with a grid for each mix of any others."""
    y, *rest = sweep.others
    down, across = (pd.Index(sweep.points[name].unique(), name=name) for name in (y, sweep.x))
    down, across = (axis.sort_values() if is_number(axis) else axis for axis in (down, across))
    parts = sweep.split(rest).items()
    return {name: _grid(points[y], points[sweep.x], down[::-1], across) for name, points in parts}


def tournament_grid(tournament: Tournament) -> pd.DataFrame:
    """The labels of the pairings, by the two seats' strategies, best first."""
    ranking, pairings = tournament.ranking(), tournament.pairings
    down = pd.Index(ranking["strategy"][ranking["seat"] != "second"], name="player 1")
    across = pd.Index(ranking["strategy"][ranking["seat"] != "first"], name="player 2")
    return _grid(pairings["first"], pairings["second"], down, across)


def _grid(y: pd.Series, x: pd.Series, down: pd.Index, across: pd.Index) -> pd.DataFrame:
    labels = np.full((len(down), len(across)), "", object)
    labels[down.get_indexer(y), across.get_indexer(x)] = y.index
    return pd.DataFrame(labels, down, across)


def convergence(study: Study) -> Measure | None:
    """The first measure that is uncertain, for a few variants played to several lengths.

    A solved row also has its `error`, and the half-width of the 95% `band` around the exact value.
    """
    for measure in study.by_run:
        rows, exact = measure.rows, measure.rows["exact"]
        sd = np.sqrt(exact * (1 - exact)) if measure.kind == "chance" else margins.sd(rows)
        band = Z_95 * sd / np.sqrt(rows["trials"])
        rows = rows.assign(error=(rows["simulated"] - exact).abs(), band=band)
        by_label = rows[exact.isna() | (band > 1e-150)].groupby("experiment", sort=False)
        lengths = given.lengths(study)[by_label.size().index]
        if labels := spread(list(lengths.index[lengths > 1]), MAX_CONVERGING):
            runs = [by_label.get_group(label).sort_values("trials") for label in labels]
            return replace(measure, rows=pd.concat(runs))
    return None


def agreement(study: Study, kind: str) -> pd.DataFrame:
    """The longest solved runs of every mean, or of every rate that can be other than 0.

    `error`, `error_low` and `error_high` are `simulated`, `low` and `high` less `exact`, in `unit`.
    """
    measures = [measure for measure in study.by_run if measure.kind == kind]
    every = pd.concat([margins.best_known(m.rows).assign(measure=m.name) for m in measures])
    every = every.dropna(subset="exact")
    possible = every[(every["exact"] != 0) | (every["simulated"] != 0) | (kind == "mean")]
    rows = study.longest_runs.merge(possible)
    if rows.empty:
        return rows
    variants = {label: study.describe(label, study.swept) for label in rows["experiment"].unique()}
    parts = [rows["experiment"].map(variants)]
    if rows["seed"].nunique() > 1:
        parts.append("seed=" + rows["seed"].astype(str))
    if rows["measure"].nunique() > 1 or len(rows) == 1:
        parts.append(rows["measure"])
    scale, unit = (0.01, " (percentage points)") if kind == "chance" else (1, "")
    if kind == "mean" and len(measures) > 1:  # since their units differ
        error = margins.of(rows) / Z_95
        scale, unit = error.where(error > 0, 1.0), " (standard errors)"
    return rows.assign(
        name=[", ".join(filter(None, words)) for words in zip(*parts, strict=True)],
        failed=rows["verdict"] == INCONSISTENT,
        error=(rows["simulated"] - rows["exact"]) / scale,
        error_low=(rows["low"] - rows["exact"]) / scale,
        error_high=(rows["high"] - rows["exact"]) / scale,
        unit=unit,
    )


def z_scores(rates: pd.DataFrame) -> pd.Series:
    """The z of each rate that can have one, once for each series of trials."""
    uncertain = (rates["trials_needed"] > 1) & (rates["verdict"] != UNINFORMATIVE)
    rows = rates[uncertain | (rates["verdict"] == INCONSISTENT)]
    rows = rows.sort_values("trials", kind="stable")
    return rows.drop_duplicates(["experiment", "seed", "outcome"], keep="last")["z"]


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most so many of the items, evenly spaced from the first to the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[at] for at in places]


def wants_log(chances: Any) -> bool:
    """Whether a linear scale would flatten a good part of these chances against its floor.

    >>> wants_log([0.001, 0.05, 0.3, 0.6, 0.9]), wants_log([1e-9, 1e-6, 0.001, 0.5])
    (False, True)
    """
    values = np.asarray(chances, float)
    positive = values[values > 0]
    return len(positive) > 1 and bool((positive < positive.max() / 40).mean() >= 0.3)


class Bars(NamedTuple):
    """A distribution without its far tails."""

    rows: pd.DataFrame  # `value`, `simulated`, `exact`, and the interval `low` to `high`
    pooled: float  # the chance that lies further right, unlisted
    width: float = 0  # of a bar that holds several values, from its `value` up
    is_whole: bool = True
    far: Sequence[Far] = ()  # what is left out although it matters, such as a jackpot

    @property
    def middles(self) -> Any:
        """Where each bar stands."""
        return self.rows["value"].to_numpy() + max(self.width - self.is_whole, 0) / 2


def bars(rows: pd.DataFrame, trials: int, is_solved: bool = True) -> Bars:
    """The bars of some rows of `distributions`, which hold so many trials in all."""
    rows = rows.assign(value=reals.array(rows["value"].to_numpy()))
    tops = rows.get("value_to", rows["value"]).astype(float).fillna(rows["value"])
    is_whole = not ((rows["value"] % 1).any() or (tops % 1).any())
    listed = rows[~rows["or_more"]].groupby("value")
    hits = listed["hits"].sum()
    shares = pd.DataFrame({"simulated": hits / trials, "exact": listed["exact"].max()})
    shares, far = _shown(shares, tops.groupby(rows["value"]).max()[shares.index].to_numpy())
    pooled = float(rows["exact"].where(rows["or_more"], 0).max()) if is_solved else 0.0
    is_listed = shares["exact"].notna().any()
    if is_solved and (is_whole or (is_listed and len(shares) <= MAX_SPIKES)):
        found = _with_intervals(shares.assign(hits=hits), trials)
        return Bars(found, pooled, is_whole=is_whole, far=far)
    values = shares.index.to_numpy()
    stored = (tops - rows["value"])[rows["value"].isin(values)].to_numpy().max(initial=0)
    width, start = (_width(values, int(stored)), 0.0) if is_whole else _grid_for(values, stored)

    def edges(values: Any) -> Any:
        return reals.array(start + (values - start) // width * width) if width else values

    first, last = edges(values[[0, -1]])
    sums = pd.DataFrame({"hits": hits, "exact": listed["exact"].max()})
    for part in far:
        sums = sums.drop(sums.loc[part.least : part.greatest].index)
    sums = sums.groupby(edges(sums.index.to_numpy())).sum(min_count=1).loc[first:last]
    return Bars(_with_intervals(sums, trials), pooled, width, is_whole, far)


def _with_intervals(rows: pd.DataFrame, trials: int) -> pd.DataFrame:
    """Rows by value, with a share of the trials and its interval in the place of their `hits`."""
    low, high = binomial.interval(rows["hits"], trials) if trials else (np.nan, np.nan)
    found = rows.assign(simulated=rows["hits"] / trials, low=low, high=high)
    return found.drop(columns="hits").reset_index(names="value")


def _shown(shares: pd.DataFrame, tops: reals.Values) -> tuple[pd.DataFrame, list[Far]]:
    """The `simulated` and `exact` shares to draw, by value, and the far values to speak of."""
    best, far = shares["exact"].fillna(shares["simulated"]).fillna(0).to_numpy(float), []
    if len(shares) <= MAX_UNTRIMMED or not best.any():
        return shares, []
    if len(shares) > MAX_WITH_JACKPOT:
        is_far = jackpots.is_far(shares.index.to_numpy(), best)
        far = jackpots.sides(shares.index.to_numpy(), tops, best, is_far)
        shares, best = shares[~is_far], best[~is_far]
    of_all = shares / shares.sum()
    up_to = of_all.cumsum()
    before = (up_to - of_all).min(axis="columns")
    is_kept = (before < SHOWN_MASS) & (up_to.max(axis="columns") > 1 - SHOWN_MASS)
    if jackpots.is_jackpot(shares.index.to_numpy(), best, ~is_kept.to_numpy()):
        return shares, far
    return shares[is_kept], far


def listed_statistics(study: Study) -> list[str]:
    """The statistics that have a distribution to show. A chance has none."""
    names = study.tables["distributions"]["statistic"].unique()
    return [name for name in names if name not in study.game.chances]


def histograms(study: Study) -> dict[str, dict[str, Bars]]:
    """By label and statistic: for the standard game, and for variants whose statistics vary."""
    statistics, stored = (
        rows[~rows["statistic"].isin(study.game.chances)]
        for rows in (study.tables["statistics"], study.tables["distributions"])
    )
    varies = statistics["trials_needed"].between(2, 1e5)
    share = varies.groupby(statistics["experiment"], sort=False).mean()
    varied = spread(list(share.index[share == share.max()]), MAX_DISTRIBUTED)
    labels = list(dict.fromkeys([*study.standard[:1], *varied[::-1]]))
    found = {}
    for label in labels[:MAX_DISTRIBUTED]:
        runs = study.longest_runs[study.longest_runs["experiment"] == label]
        rows = stored[stored["experiment"] == label].merge(runs[["seed", "trials"]])
        by_statistic = rows.groupby("statistic", sort=False, observed=True)
        trials, is_solved = runs["trials"].sum(), label not in study.unsolved
        if len(rows):
            found[label] = {
                name: bars(part if is_solved else _with_zeros(part, trials), trials, is_solved)
                for name, part in by_statistic
            }
    return found


def _with_zeros(rows: pd.DataFrame, trials: int) -> pd.DataFrame:
    """A run that never mentions a statistic has no rows for it. Its trials count as 0."""
    if (unmentioned := trials - rows["hits"].sum()) <= 0:
        return rows
    zeros = rows[:1].assign(value=0, value_to=0, hits=unmentioned, or_more=False)
    return pd.concat([rows, zeros], ignore_index=True)


def _width(values: reals.Values, stored: int) -> int:
    """How many whole values a bar holds, or 0 for one. A power of two splits no stored bin."""
    fitting = (int(values[-1]) - int(values[0])) // MAX_BARS if len(values) > MAX_BARS else 0
    return 1 << most.bit_length() if (most := max(stored, fitting)) else 0


def _grid_for(values: reals.Values, stored: float) -> tuple[float, float]:
    """The width of a bar of fractional values, or 0 for one value each; and where a bar starts.

    Values with an even spacing get bars that each hold equally many of them.
    """
    if not stored and len(values) <= MAX_BARS:
        return 0, 0
    fitting = (values[-1] - values[0]) / MAX_BARS
    if not stored and (step := reals.spacing(values)) > fitting / 100:
        return step * math.ceil(fitting / step), values[0] - step / 2
    return 2.0 ** math.ceil(math.log2(max(fitting, stored))), 0
