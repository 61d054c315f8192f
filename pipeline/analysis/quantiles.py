"""The views `quantiles` and `tails`, which are worked out from `distributions`."""

import functools
import math
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pipeline.analysis.study import Study
from pipeline.comparison import binomial
from pipeline.description import OURS
from pipeline.records import Chances, Counts

LEVELS = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
ROUNDING = 1e-12  # by which a sum of chances may fall short of a level that it equals


class Spread(NamedTuple):
    """A statistic's rows, by ascending value."""

    values: Counts
    tops: Counts  # the highest value of each row, which differs where it is a bin
    hits: Counts
    chances: Chances  # NaN where they are not known
    is_pooled: bool  # whether the last row also holds all higher values

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Spread":
        """From rows of `distributions`. Those of one value, as from several seeds, are added up."""
        rows = rows.reindex(columns=["value", "or_more", "hits", "exact", OURS + "value_to"])
        values, first, at = np.unique(rows["value"], return_index=True, return_inverse=True)
        tops = rows[OURS + "value_to"].astype("Int64").fillna(rows["value"]).to_numpy(np.int64)
        hits = np.zeros(len(values), np.int64)
        np.add.at(hits, at, rows["hits"].fillna(0).to_numpy(np.int64))
        chances = rows["exact"].to_numpy(float)[first]
        return cls(values, tops[first], hits, chances, bool(rows["or_more"].any()))

    def exact_quantile(self, level: float) -> tuple[int | None, bool]:
        """A quantile, and whether it may be higher, since the listing ends before it."""
        listed = np.count_nonzero(~np.isnan(self.chances)) - self.is_pooled
        at = int(self.chances[:listed].cumsum().searchsorted(level * (1 - ROUNDING)))
        if at < listed:
            return int(self.values[at]), False
        if listed <= 0:
            return None, False
        return int(self.values[-1] if self.is_pooled else self.values[listed - 1] + 1), True

    def quantile(self, level: float) -> dict[str, Any]:
        """The simulated quantile, with its interval and any notes."""
        up_to = self.hits.cumsum()
        ranks = _ranks(trials := int(up_to[-1]), level)
        low, at, high = (int(up_to.searchsorted(rank)) for rank in ranks)
        last, notes = len(up_to) - self.is_pooled, []
        if at >= last:
            notes.append("at least")
        elif self.tops[at] > self.values[at]:
            notes.append(f"binned: up to {self.tops[at]}")
        is_open = {"below": ranks[0] < 1, "above": ranks[2] > trials}
        if sides := [side for side, lacks in is_open.items() if lacks]:
            notes.append(f"too few trials to bound it {' or '.join(sides)}")
        return {
            "value": self.values[at],
            "ci_low": None if is_open["below"] else self.values[low],
            "ci_high": None if high >= last else self.tops[high],
            "notes": notes,
        }


@functools.lru_cache(maxsize=1024)
def _ranks(trials: int, level: float) -> tuple[int, int, int]:
    """The ranks of a quantile's lower 95% bound, its estimate and its upper bound.

    These are the ranks of `scipy.stats.quantile_test`, which needs every single value.
    """
    low, high = binomial.central_hits(trials, level)
    return low, math.ceil(Fraction(str(level)) * trials), high + 1


def quantiles(study: Study, levels: Sequence[float] = LEVELS) -> pd.DataFrame:
    """A row for each level of each statistic. Where nothing is played, `value` is exact."""
    rows = []
    for key, spread in _spreads(study):
        for level in levels:
            exact, may_be_higher = spread.exact_quantile(level)
            row = spread.quantile(level) if study.is_played else {"value": exact, "notes": []}
            notes = row.pop("notes")
            if may_be_higher:
                notes.append("exact: at least" if study.is_played else "at least")
            rest = {"exact": exact, OURS + "note": "; ".join(notes) or None}
            rows.append({**key, OURS + "level": level, **row, **rest})
    if not rows:
        return pd.DataFrame()
    found = pd.DataFrame(rows, dtype=object).convert_dtypes()
    whole = dict.fromkeys(found.filter(["value", "ci_low", "ci_high", "exact"]), "Int64")
    return _with_keys(study, found.astype(whole | {OURS + "level": float, OURS + "note": object}))


def tails(study: Study, also: Collection[int] = ()) -> pd.DataFrame:
    """A row for each value of each statistic, and `also` for some that may have none."""
    parts = [pd.DataFrame(key | _tails(spread, also)) for key, spread in _spreads(study)]
    if not parts:
        return pd.DataFrame()
    rows = pd.concat(parts, ignore_index=True)
    above, below = rows.pop("above"), rows.pop("below")
    if not (rows[OURS + "value_to"] > rows["value"]).any():
        del rows[OURS + "value_to"]
    if rows[OURS + "note"].isna().all():
        del rows[OURS + "note"]
    if study.is_played:
        at, trials = rows.columns.get_loc(OURS + "exact_at_least"), rows["trials"]
        for name, hits, ends in (("at_most", below, OURS + "at_most_"), ("at_least", above, "")):
            low, high = binomial.interval(hits.fillna(0), trials)
            for column, values in {f"{ends}ci_high": high, f"{ends}ci_low": low}.items():
                rows.insert(at, column, np.where(hits.isna(), np.nan, values))
            rows.insert(at, OURS + name, hits / trials)
    return _with_keys(study, rows)


def _tails(spread: Spread, also: Collection[int]) -> dict[str, Any]:
    """The hits and the chances from each value up, and up to it. NaN inside a pool or a bin."""
    values = np.union1d(spread.values, np.array(list(also), np.int64))
    start = spread.values.searchsorted(values)  # the first row that is at least the value
    stop = spread.values.searchsorted(values, "right")
    tops = np.where(stop > start, spread.tops[stop - 1], values)
    is_inside = (stop == start) & (stop > 0) & (values <= spread.tops[stop - 1])
    pooled = spread.is_pooled & (values >= spread.values[-1])
    hits, chances = spread.hits.astype(float), spread.chances
    listed = np.count_nonzero(~np.isnan(chances))
    # What lies beyond the listing stands at the first row after it.
    rest = max(1 - np.nansum(chances), 0) if listed < len(chances) else 0.0
    above = np.append(np.nan_to_num(chances)[::-1].cumsum()[::-1], 0) + rest
    beyond = (values > spread.values[listed - 1]) & (listed < len(chances)) | (listed == 0)
    in_pool = pooled & (values > spread.values[-1])
    unknown = is_inside | (hits[-1] > 0) & in_pool
    note = f"beyond the exact listing, which leaves out {above[listed - spread.is_pooled]:.2g}"
    return {
        "value": values,
        OURS + "value_to": tops,
        "above": np.where(unknown, np.nan, np.append(hits[::-1].cumsum()[::-1], 0)[start]),
        "below": np.where(
            is_inside | (hits[-1] > 0) & pooled, np.nan, np.append(0, hits.cumsum())[stop]
        ),
        OURS + "exact_at_least": np.where(beyond | in_pool, np.nan, above[start].clip(max=1)),
        OURS + "exact_at_most": np.where(
            beyond | pooled, np.nan, np.append(0, chances.cumsum())[stop].clip(max=1)
        ),
        OURS + "note": [note if listed and is_past else None for is_past in beyond | in_pool],
    }


def _spreads(study: Study) -> Iterator[tuple[dict[str, Any], Spread]]:
    names = [*study.key, "statistic"]
    for key, rows in study.tables["distributions"].groupby(names, sort=False, observed=True):
        yield dict(zip(names, key, strict=True)), Spread.of(rows)


def _with_keys(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    return study.runs.merge(rows.astype(study.runs.dtypes[study.key]), on=study.key)
