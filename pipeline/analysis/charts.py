"""The numbers in every figure. Nothing here draws, and nothing that draws computes a result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from pipeline.analysis import changes, duels, margins, sweeps
from pipeline.analysis.bars import Bars, bars
from pipeline.analysis.duels import Tournament
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study
from pipeline.analysis.sweeps import Sweep
from pipeline.comparison.binomial import Z_95
from pipeline.comparison.verdicts import INCONSISTENT, UNINFORMATIVE

Item = TypeVar("Item")

MAX_PANELS, MAX_TOURNAMENTS = 6, 4
MAX_CONVERGING, MAX_DISTRIBUTED = 4, 2
MAX_ESTIMATES, MAX_MEANS = 12, 3


@dataclass(frozen=True, eq=False)
class Curves:
    """Measures along one parameter."""

    x: str
    held: str
    is_numeric: bool
    # For each measure, the rows of each line: `x`, `exact`, `simulated`, `low`, `high`,
    # `is_standard`, and the best known `value`.
    panels: dict[Measure, dict[str, pd.DataFrame]]

    @property
    def is_solved(self) -> pd.Series:
        """Whether each point has an exact value."""
        lines = (line for lines in self.panels.values() for line in lines.values())
        return pd.concat(line["exact"] for line in lines).notna()


@dataclass(frozen=True, eq=False)
class Heatmaps:
    """A measure's best known value over two parameters: each grid's index and columns."""

    measure: Measure
    grids: dict[str, pd.DataFrame]
    standard: dict[str, list[tuple[Any, Any]]]  # in each grid, the standard game's row and column
    every: int  # how many grids there could be
    held: str
    margins: dict[str, pd.DataFrame]  # of each grid's values: 0 if exact, and NaN if unknown


@dataclass(frozen=True, eq=False)
class Estimates:
    """The values of unsolved variants."""

    # Rows of `name`, `simulated`, `low` and `high`. All chances stand under the first of them.
    panels: dict[Measure, pd.DataFrame]
    is_cut: bool


@dataclass(frozen=True, eq=False)
class Narrowing:
    """An unsolved measure as the trials grow."""

    measure: Measure
    runs: dict[str, pd.DataFrame]  # by label: `seed`, `trials`, `simulated`, `low`, `high`


@dataclass(frozen=True, eq=False)
class Convergence:
    """A measure as the trials grow."""

    measure: Measure
    # For each label, rows of `seed`, `trials`, `simulated`, `exact`, `error`, and the half-width
    # of the 95% `band`.
    runs: dict[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Agreement:
    """Simulated against exact."""

    kind: str
    # `name`, `exact`, `failed`; `simulated`, `low`, `high`; and those three less the exact value,
    # as `error`, `error_low` and `error_high`.
    rows: pd.DataFrame
    only_longest: bool
    in_standard_errors: bool  # whether that is the unit of the errors


@dataclass(frozen=True, eq=False)
class Distributions:
    """Each statistic of a few variants."""

    bars: dict[str, dict[str, Bars]]  # by label and statistic
    every: int  # how many variants there are


Chart = (
    Curves | Heatmaps | Tournament | Convergence | Agreement | Distributions | Estimates | Narrowing
)


def charts(study: Study) -> Iterator[Chart]:
    """A study's charts: what it found, and then how well the two answers agree."""
    tournaments = duels.tournaments(study)
    yield from spread(tournaments, MAX_TOURNAMENTS)
    in_one = [label for tournament in tournaments for label in tournament.pairings.index]
    for sweep in sweeps.sweeps(study, study.variants.index.difference(in_one, sort=False)):
        if sweep.fits_curves:
            yield curves(study, sweep)
        leading = changes.changing_first(study, sweep.points.index)[0]
        if sweep.others and (
            len(study.unsolved) or changes.is_changing(leading.of(sweep.points.index))
        ):
            yield heatmaps(study, sweep, leading)
    yield from filter(None, [estimates(study), narrowing(study)])
    yield from filter(None, [convergence(study), agreement(study), distributions(study)])


def curves(study: Study, sweep: Sweep) -> Curves:
    """The first few chances, and the first few means, of those that change and then of others."""
    measures = changes.changing_first(study, sweep.points.index)
    chances = [m for m in measures if m.kind == "chance"][:4]
    means = [m for m in measures if m.kind == "mean"][: 1 if len(chances) > 2 else 4 - len(chances)]
    panels = {}
    for measure in (m for m in measures if m in chances or m in means):
        rows = margins.best_known(measure.rows).set_index("experiment")[[*duels.SCORES, "value"]]
        panels[measure] = {
            name: rows.reindex(points.index)
            .assign(x=points[sweep.x], is_standard=points.index.isin(study.standard))
            .dropna(subset="value")
            for name, points in sweep.lines.items()
        }
    return Curves(sweep.x, sweep.held, sweep.is_numeric, panels)


def heatmaps(study: Study, sweep: Sweep, measure: Measure) -> Heatmaps:
    """A measure, with a grid for each mix of any further parameters."""
    y, *rest = sweep.others
    known = margins.best_known(measure.rows).set_index("experiment")
    down, across = (_ordered(sweep.points[name]) for name in (y, sweep.x))
    parts, standard = sweep.split(rest), {}
    is_telling = not sweep.points.index.isin(study.standard).all()
    grids, reaches = dict[str, pd.DataFrame](), dict[str, pd.DataFrame]()
    for name, points in spread(list(parts.items()), MAX_PANELS):
        rows, columns = down.get_indexer(points[y]), across.get_indexer(points[sweep.x])
        for found, column in ((grids, "value"), (reaches, "margin")):
            values = np.full((len(down), len(across)), np.nan)
            values[rows, columns] = known[column].reindex(points.index)
            found[name] = pd.DataFrame(values, down, across)
        usual = points[points.index.isin(study.standard) & is_telling]
        standard[name] = list(zip(usual[y], usual[sweep.x], strict=True))
    return Heatmaps(measure, grids, standard, len(parts), sweep.held, reaches)


def _ordered(values: pd.Series) -> pd.Index:
    index = pd.Index(values.unique(), name=values.name)
    return index.sort_values() if sweeps.is_number(values) else index


def matrix(tournament: Tournament, column: str = "value") -> pd.DataFrame:
    """The first seat's score or `margin`, by its strategy (down) and the other's, best first."""
    known = margins.best_known(tournament.pairings)
    grid = known.pivot_table(column, "first", "second", dropna=False)
    ranking = tournament.ranking()
    down, across = (ranking["strategy"][ranking["seat"] != seat] for seat in ("second", "first"))
    return grid.loc[down, across]


def estimates(study: Study) -> Estimates | None:
    """The chances and the first means of the unsolved variants, or of a selection of them."""
    measures = [own for m in study.telling if len((own := m.of(study.unsolved)).rows)]
    chances = [m for m in measures if m.kind == "chance"][:MAX_ESTIMATES]
    means = [m for m in measures if m.kind == "mean"][:MAX_MEANS]
    labels = spread(list(study.unsolved), max(MAX_ESTIMATES // max(len(chances + means), 1), 1))
    panels = {}
    for group in filter(None, [chances, *([mean] for mean in means)]):
        rows = pd.concat([m.of(labels).rows.assign(measure=m.name) for m in group])
        names = [
            ", ".join(filter(None, [study.describe(label, study.swept), measure]))
            for label, measure in zip(rows["experiment"], rows["measure"], strict=True)
        ]
        if names:
            panels[group[0]] = rows.assign(name=names)
    is_cut = len(labels) < len(study.unsolved) or len(chances + means) < len(measures)
    return Estimates(panels, is_cut) if panels else None


def narrowing(study: Study) -> Narrowing | None:
    """The first measure of unsolved variants that were played to several lengths."""
    for measure in study.by_run:
        if runs := _at_several_lengths(measure.of(study.unsolved).rows):
            return Narrowing(measure, runs)
    return None


def convergence(study: Study) -> Convergence | None:
    """The first measure that is uncertain, for variants that were played to several lengths."""
    for measure in study.by_run:
        rows = measure.rows.dropna(subset="exact")
        if measure.kind == "chance":
            deviation = np.sqrt(rows["exact"] * (1 - rows["exact"]))
        else:  # as the longest run has seen it
            by_length = rows.assign(seen=rows["std_error"] * np.sqrt(rows["trials"]))
            deviation = (
                by_length.sort_values("trials").groupby("experiment")["seen"].transform("last")
            )
        rows = rows.assign(
            error=(rows["simulated"] - rows["exact"]).abs(),
            band=Z_95 * deviation / np.sqrt(rows["trials"]),
        )
        if runs := _at_several_lengths(rows[rows["band"] > 1e-150]):
            return Convergence(measure, runs)
    return None


def _at_several_lengths(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The runs, shortest first, of a few of the variants that were played to several lengths."""
    by_label = rows.groupby("experiment", sort=False)
    lengths = by_label["trials"].nunique()
    labels = spread(list(lengths.index[lengths > 1]), MAX_CONVERGING)
    return {label: by_label.get_group(label).sort_values("trials") for label in labels}


def agreement(study: Study) -> Agreement | None:
    """Every rate that can be other than 0; or, for a game with none, every mean."""
    kind = study.telling[0].kind
    measures = [measure for measure in study.by_run if measure.kind == kind]
    every = pd.concat([measure.rows.assign(measure=measure.name) for measure in measures])
    every = every.dropna(subset="exact")
    possible = every[(every["exact"] != 0) | (every["simulated"] != 0) | (kind == "mean")]
    rows = study.longest_runs.merge(possible)
    if rows.empty:
        return None
    names = []
    for row in rows.itertuples() if len(rows) <= 1000 else ():
        seed = [f"seed={row.seed}"] * (rows["seed"].nunique() > 1)
        words = [study.describe(row.experiment, study.swept), *seed]
        words += [row.measure] * (rows["measure"].nunique() > 1 or not any(words))
        names.append(", ".join(filter(None, words)))
    is_scaled = kind == "mean" and len(measures) > 1  # since their units differ
    unit = rows["std_error"].where(rows["std_error"] > 0, 1.0) if is_scaled else 1.0
    rows = rows.assign(
        name=names or rows["measure"],
        failed=rows["verdict"] == INCONSISTENT,
        error=(rows["simulated"] - rows["exact"]) / unit,
        error_low=(rows["low"] - rows["exact"]) / unit,
        error_high=(rows["high"] - rows["exact"]) / unit,
    )
    return Agreement(kind, rows, len(rows) < len(possible), is_scaled)


def z_scores(rates: pd.DataFrame) -> pd.Series:
    """The z of each rate that can have one, once for each series of trials."""
    uncertain = (rates["trials_needed"] > 1) & (rates["verdict"] != UNINFORMATIVE)
    rows = rates[uncertain | (rates["verdict"] == INCONSISTENT)].sort_values(
        "trials", kind="stable"
    )
    return rows.drop_duplicates(["experiment", "seed", "outcome"], keep="last")["z"]


def distributions(study: Study) -> Distributions | None:
    """Those of the standard game, or else of variants that have the most to show."""
    statistics = study.tables["statistics"]
    if statistics.empty:
        return None
    varied = (
        statistics["trials_needed"].between(2, 1e5).groupby(statistics["experiment"], sort=False)
    )
    best = varied.mean().index[varied.mean() == varied.mean().max()]
    labels = dict.fromkeys([*study.standard[:1], *spread(list(best), MAX_DISTRIBUTED)[::-1]])
    rows, found = study.tables["distributions"], {}
    for label in list(labels)[:MAX_DISTRIBUTED]:
        runs = study.longest_runs[study.longest_runs["experiment"] == label]
        own = rows[rows["experiment"] == label].merge(runs[["seed", "trials"]])
        by_statistic = own.groupby("statistic", sort=False, observed=True)
        trials, is_solved = runs["trials"].sum(), label not in study.unsolved
        if len(own):
            found[label] = {name: bars(part, trials, is_solved) for name, part in by_statistic}
    return Distributions(found, len(study.variants)) if found else None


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
