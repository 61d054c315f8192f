"""An outcome's chance or a statistic's mean, with its interval and over several seeds."""

import functools
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from pipeline.analysis import margins
from pipeline.comparison import binomial
from pipeline.comparison.verdicts import UNSOLVED
from pipeline.description import Goal
from pipeline.support.wording import figure, percent

SAME = 1e-9  # exact values with a smaller relative difference count as equal


@dataclass(frozen=True, eq=False)
class Measure:
    """An outcome's chance or a statistic's mean, or a figure that is worked out from those.

    Its rows have `exact`, and once played `simulated`, with a 95% interval from `low` to `high`.
    An unsolved row has no `exact`, and its mean has no interval if the trials are too few.
    """

    kind: Literal["chance", "mean"]
    name: str
    rows: pd.DataFrame
    title: str = ""  # what to call it, if it is no outcome or statistic
    is_difference: bool = False
    is_truth: bool = False  # the chance that a statistic is true, which is its mean

    @property
    def is_outcome(self) -> bool:
        """Whether it is the chance of an outcome, or is worked out from such."""
        return self.kind == "chance" and not self.is_truth

    @property
    def words(self) -> str:
        """What to call it in a sentence."""
        usual = f"chance of {self.name}" if self.kind == "chance" else f"mean {self.name}"
        return self.title or usual

    @property
    def column(self) -> str:
        """What to call it in a view."""
        return self.name if self.is_outcome else f"mean_{self.name}"

    @functools.cached_property
    def known(self) -> pd.DataFrame:
        """Its rows by label, with the best known `value`, its `margin`, and its `text`."""
        is_plain_mean = self.kind == "mean" and not self.is_difference  # which may need more digits
        rows = margins.with_texts(self.rows, figure if is_plain_mean else self.show)
        return rows.dropna(subset="value").set_index("experiment")

    def among(self, labels: pd.Index) -> pd.DataFrame:
        """The `known` rows of those of these variants that have the measure."""
        return self.known.loc[labels.intersection(self.known.index, sort=False)]

    def changes(self, labels: pd.Index) -> bool:
        """Whether the table shows different values for these variants."""
        return bool(self.among(labels)["text"].nunique() > 1)

    def show(self, value: float) -> str:
        """An exact value as text. A difference has its sign."""
        if self.kind == "mean":
            return f"+{figure(value)}" if self.is_difference and value > 0 else figure(value)
        if not self.is_difference or value == 0:
            return percent(value)
        size = f"{abs(value):.3%}" if abs(value) >= 5e-6 else percent(abs(value), 2)
        return f"+{size}" if value > 0 else f"-{size}"

    def sign(self, goal: str) -> int:
        """1 if a goal wants it high, -1 if low, and 0 if the goal is about something else."""
        name, is_outcome, sign = Goal.parse(goal)
        if self.is_outcome:
            return sign if self.name == name else int(self.name == goal)
        return sign if self.name == name and not is_outcome else 0

    def of(self, labels: Any) -> "Measure":
        """The measure for only some variants."""
        return replace(self, rows=self.rows[self.rows["experiment"].isin(labels)])


def with_intervals(means: pd.DataFrame) -> pd.DataFrame:
    """Add `low` and `high` to means: the normal interval if solved, and else the stored one.

    Either is missing where it was withheld. Formats that have no `sd` had no intervals to withhold.
    """
    is_withheld = means["ci_low"].isna() & means["sd"].notna()
    half = binomial.Z_95 * means["std_error"].mask(is_withheld)
    is_solved = means["verdict"] != UNSOLVED
    low = (means["simulated"] - half).where(is_solved, means["ci_low"])
    high = (means["simulated"] + half).where(is_solved, means["ci_high"])
    return means.assign(low=low, high=high)


def pooled(measure: Measure, runs: pd.DataFrame, unsampled: Collection[str] = ()) -> Measure:
    """The measure with one row for each variant, in which these runs are pooled.

    The variants in `unsampled` may have missed a jackpot. Their mean has an interval only if that
    of one of their runs has.
    """
    rows = measure.rows.merge(runs)
    if rows["experiment"].is_unique:
        return replace(measure, rows=rows)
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
        mean, error = sums["total"] / sums["trials"], np.sqrt(sums["variance"]) / sums["trials"]
        # A stored interval is longer on its skewed side, by a length that falls as 1 / trials.
        skews = (rows["low"] + rows["high"] - 2 * rows["simulated"]) * trials
        longer = skews.groupby(rows["experiment"]).mean().fillna(0) / sums["trials"]
        low = mean - binomial.Z_95 * error + longer.clip(upper=0)
        high = mean + binomial.Z_95 * error + longer.clip(lower=0)
        whole = whole.assign(simulated=mean, std_error=error, low=low, high=high)
        has_an_interval = parts["low"].count() > 0
        is_enough = sums["trials"] >= parts["trials_needed"].max()
        is_enough &= has_an_interval | ~whole.index.isin(list(unsampled))
        is_enough |= has_an_interval & whole["exact"].notna()
        whole.loc[~is_enough, ["low", "high"]] = np.nan
    return replace(measure, rows=whole.reset_index())
