"""An outcome's chance or a statistic's mean, with its interval and over several seeds."""

import functools
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from pipeline.comparison import binomial
from pipeline.comparison.verdicts import UNSOLVED
from pipeline.support.wording import figure, percent

SAME = 1e-9  # exact values that differ by no more, for their size, differ only by rounding


class Subject(NamedTuple):
    """Which measure is meant."""

    kind: Literal["chance", "mean"]
    name: str

    @property
    def words(self) -> str:
        """What to call it."""
        return f"chance of {self.name}" if self.kind == "chance" else f"mean {self.name}"


@dataclass(frozen=True, eq=False)
class Measure:
    """An outcome's chance, or a statistic's mean.

    Its rows have `exact`, and once played `simulated`, with a 95% interval from `low` to `high`.
    An unsolved row has no `exact`, and its mean has no interval if the trials are too few.
    """

    kind: Literal["chance", "mean"]
    name: str
    rows: pd.DataFrame

    @property
    def subject(self) -> Subject:
        """Which it is."""
        return Subject(self.kind, self.name)

    @property
    def words(self) -> str:
        """What to call it."""
        return self.subject.words

    @functools.cached_property
    def exact(self) -> pd.Series:
        """Its exact values, by label. A mean that is 0 but for rounding is 0."""
        rows = self.rows.set_index("experiment")
        if self.kind == "chance" or "trials" not in rows:
            return rows["exact"]
        deviation = rows["std_error"] * rows["trials"] ** 0.5
        return rows["exact"].mask(rows["exact"].abs() <= 1e-12 * deviation, 0.0)

    def show(self, value: float) -> str:
        """One of its values."""
        return percent(value) if self.kind == "chance" else figure(value)

    def sign(self, goal: str) -> int:
        """1 if a goal wants it high, -1 if low, and 0 if the goal is about something else."""
        if self.kind == "chance" and goal == self.name:
            return 1
        return {f"max {self.name}": 1, f"min {self.name}": -1}.get(goal, 0)

    def of(self, labels: Any) -> "Measure":
        """The same for only some experiments."""
        return Measure(self.kind, self.name, self.rows[self.rows["experiment"].isin(labels)])


def _with_normal_interval(rows: pd.DataFrame) -> pd.DataFrame:
    half = binomial.Z_95 * rows["std_error"]
    return rows.assign(low=rows["simulated"] - half, high=rows["simulated"] + half)


def with_intervals(means: pd.DataFrame) -> pd.DataFrame:
    """An unsolved mean keeps its stored interval. Older files have none, and are all solved."""
    rows, is_solved = _with_normal_interval(means), means["verdict"] != UNSOLVED
    ends = {end: rows[end].where(is_solved, rows[f"ci_{end}"]) for end in ("low", "high")}
    return rows.assign(**ends)


def pooled(measure: Measure, runs: pd.DataFrame) -> Measure:
    """A row for each variant, from those of these runs."""
    rows = measure.rows.merge(runs)
    if rows["experiment"].is_unique:
        return Measure(measure.kind, measure.name, rows)
    trials = rows["trials"].astype(float)
    parts = rows.assign(
        trials=trials, total=rows["simulated"] * trials, variance=(rows["std_error"] * trials) ** 2
    ).groupby("experiment", sort=False)
    sums = parts[["trials", "total", "variance"]].sum()
    exact_columns = [name for name in rows if name.startswith("exact")]
    whole = parts[exact_columns].first().assign(trials=sums["trials"])
    if measure.kind == "chance":
        hits = parts["hits"].sum()
        low, high = binomial.interval(hits, sums["trials"])
        whole = whole.assign(hits=hits, simulated=hits / sums["trials"], low=low, high=high)
    else:
        error = np.sqrt(sums["variance"]) / sums["trials"]
        whole = _with_normal_interval(
            whole.assign(simulated=sums["total"] / sums["trials"], std_error=error)
        )
        # A stored interval is longer on its skewed side, by a length that falls as 1 / trials.
        skews = (rows["low"] + rows["high"] - 2 * rows["simulated"]) * trials
        longer = skews.groupby(rows["experiment"]).mean().fillna(0) / sums["trials"]
        whole["low"] += longer.clip(upper=0)
        whole["high"] += longer.clip(lower=0)
        too_few = whole["exact"].isna() & ~(sums["trials"] >= parts["trials_needed"].max())
        whole.loc[too_few, ["low", "high"]] = np.nan
    return Measure(measure.kind, measure.name, whole.reset_index())
