"""Quantiles and tail chances: of each run for the views, and of each variant for the page."""

import functools
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pipeline.analysis import margins
from pipeline.analysis.study import Study
from pipeline.comparison import binomial
from pipeline.records import NEARLY_ONE, Chances, Counts
from pipeline.support import reals
from pipeline.support.reals import Values
from pipeline.support.wording import figure, figure_within, percent, rounded

LEVELS = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
ROUNDING = 1e-12  # by which a sum of chances may fall short of a level that it equals
KEY = ["experiment", "statistic"]
MAX_LOOKED_UP = 100_000  # values that go with the page, for one study


class Distribution(NamedTuple):
    """A statistic's rows, by ascending value."""

    values: Values
    tops: Values  # the highest value of each row, which differs where it is a bin
    hits: Counts
    chances: Chances  # NaN where they are not known
    is_pooled: bool  # whether the last row also holds all higher values

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Distribution":
        """From rows of `distributions`. Those of one value, as from several seeds, are added up."""
        rows = rows.reindex(columns=["value", "or_more", "hits", "exact", "value_to"])
        lows = rows["value"].astype(float)
        values, first, at = np.unique(reals.array(lows.to_numpy()), True, True)
        tops = reals.array(rows["value_to"].astype(float).fillna(lows).to_numpy())
        hits = np.zeros(len(values), np.int64)
        np.add.at(hits, at, rows["hits"].fillna(0).to_numpy(np.int64))
        chances = rows["exact"].to_numpy(float)[first]
        return cls(values, tops[first], hits, chances, bool(rows["or_more"].any()))

    def exact_quantile(self, level: float) -> tuple[float | None, bool]:
        """A quantile, and whether it may be higher, since the listing ends before it."""
        listed = np.count_nonzero(~np.isnan(self.chances)) - self.is_pooled
        at = int(self.chances[:listed].cumsum().searchsorted(level * (1 - ROUNDING)))
        if at < listed:
            return self.values[at].item(), False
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
            notes.append(f"binned: up to {reals.written(self.tops[at])}")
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
    for key, listing in _by_run(study):
        for level in levels:
            exact, may_be_higher = listing.exact_quantile(level)
            row = listing.quantile(level) if study.is_played else {"value": exact, "notes": []}
            notes = row.pop("notes")
            if may_be_higher:
                notes.append("exact: at least" if study.is_played else "at least")
            rest = {"exact": exact, "note": "; ".join(notes) or None}
            rows.append({**key, "level": level, **row, **rest})
    if not rows:
        return pd.DataFrame()
    found = pd.DataFrame(rows, dtype=object).convert_dtypes()
    dtype = "float64" if study.game.fractional else "Int64"
    types = dict.fromkeys(found.filter(["value", "ci_low", "ci_high", "exact"]), dtype)
    return _with_keys(study, found.astype(types | {"level": float, "note": object}))


def tails(study: Study, also: Collection[float] = ()) -> pd.DataFrame:
    """A row for each value of each statistic, and `also` for some that may have none."""
    parts = [
        _without_head(pd.DataFrame(key | _tails(listing, also)), study.game.heads)
        for key, listing in _by_run(study)
    ]
    if not parts:
        return pd.DataFrame()
    rows = pd.concat(parts, ignore_index=True)
    above, below = rows.pop("above"), rows.pop("below")
    if not (rows["value_to"] > rows["value"]).any():
        del rows["value_to"]
    if rows["note"].isna().all():
        del rows["note"]
    if study.is_played:
        at, trials = rows.columns.get_loc("exact_at_least"), rows["trials"]
        for name, hits, ends in (("at_most", below, "at_most_"), ("at_least", above, "")):
            low, high = binomial.interval(hits.fillna(0), trials)
            for column, values in {f"{ends}ci_high": high, f"{ends}ci_low": low}.items():
                rows.insert(at, column, np.where(hits.isna(), np.nan, values))
            rows.insert(at, name, hits / trials)
    return _with_keys(study, rows)


def _without_head(rows: pd.DataFrame, heads: Mapping[str, float]) -> pd.DataFrame:
    """One run's rows of `tails`, less what low values that are not listed would change."""
    if head := heads.get(rows["experiment"].iloc[0]):
        rows["exact_at_least"] = rows["exact_at_least"].clip(upper=NEARLY_ONE)
        is_unknown = rows["exact_at_most"] < 1e6 * head
        rows.loc[is_unknown, ["exact_at_most", "note"]] = np.nan, "lower values are not listed"
    return rows


def from_each_up(chances: Chances) -> Chances:
    """The sum of each chance and all after it. It is 1 where that is certain, and only there.

    >>> from_each_up(np.array([0, 1e-20, 0.7, 0.2, 0.1])).tolist()[:3]
    [1.0, 1.0, 0.9999999999999999]
    """
    is_certain = np.append(0, chances.cumsum()[:-1]) == 0
    return np.where(is_certain, 1.0, chances[::-1].cumsum()[::-1].clip(max=NEARLY_ONE))


def _tails(listing: Distribution, also: Collection[float]) -> dict[str, Any]:
    """The hits and the chances from each value up, and up to it. NaN inside a pool or a bin."""
    values = np.union1d(listing.values, reals.array(also))
    start = listing.values.searchsorted(values)  # the first row that is at least the value
    stop = listing.values.searchsorted(values, "right")
    tops = np.where(stop > start, listing.tops[stop - 1], values)
    is_inside = (stop == start) & (stop > 0) & (values <= listing.tops[stop - 1])
    pooled = listing.is_pooled & (values >= listing.values[-1])
    hits, chances = listing.hits.astype(float), listing.chances
    listed = np.count_nonzero(~np.isnan(chances))
    # What lies beyond the listing stands at the first row after it.
    rest = max(1 - np.nansum(chances), 0) if listed < len(chances) else 0.0
    above = from_each_up(np.append(np.nan_to_num(chances), rest))
    below = np.append(0, from_each_up(np.append(rest, np.nan_to_num(chances)[::-1]))[:0:-1])
    if listed < len(chances):  # more may follow, however little
        below = below.clip(max=NEARLY_ONE)
    beyond = (values > listing.values[listed - 1]) & (listed < len(chances)) | (listed == 0)
    in_pool = pooled & (values > listing.values[-1])
    unknown = is_inside | (hits[-1] > 0) & in_pool
    note = f"beyond the exact listing, which leaves out {above[listed - listing.is_pooled]:.2g}"
    notes = [note if listed and is_past else None for is_past in beyond | in_pool]
    for at in np.flatnonzero(is_inside):
        notes[at] = _bin_note(listing, stop[at] - 1)
    splits_a_bin = is_inside & (values < listing.tops[stop - 1])
    return {
        "value": values,
        "value_to": tops,
        "above": np.where(unknown, np.nan, np.append(hits[::-1].cumsum()[::-1], 0)[start]),
        "below": np.where(
            splits_a_bin | (hits[-1] > 0) & pooled, np.nan, np.append(0, hits.cumsum())[stop]
        ),
        "exact_at_least": np.where(beyond | in_pool, np.nan, above[start]),
        "exact_at_most": np.where(beyond | pooled, np.nan, below[stop]),
        "note": notes,
    }


def _bin_note(listing: Distribution, at: int) -> str:
    """What is known of a value inside a bin."""
    low, top = (reals.written(ends[at]) for ends in (listing.values, listing.tops))
    trials = listing.hits.sum()
    least, most = (percent(listing.hits[first:].sum() / trials) for first in (at + 1, at))
    return f"inside the bin from {low} to {top}, so at_least is from {least} to {most}"


def _by_run(study: Study) -> Iterator[tuple[dict[str, Any], Distribution]]:
    names = [*study.key, "statistic"]
    for key, rows in study.tables["distributions"].groupby(names, sort=False, observed=True):
        yield dict(zip(names, key, strict=True)), Distribution.of(rows)


def _with_keys(study: Study, rows: pd.DataFrame) -> pd.DataFrame:
    return study.runs.merge(rows.astype(study.runs.dtypes[study.key]), on=study.key)


def distributions(study: Study) -> pd.DataFrame:
    """A row for each range of values, from `value` to `top`, of each statistic of each variant.

    Seeds are pooled. `chance` is exact if the row `is_exact`, and otherwise a share of the
    `trials`. An exact distribution with an unlisted tail ends in a row whose `top` is infinite.
    """
    stored = study.tables["distributions"].astype(dict.fromkeys(KEY, str)).merge(study.longest_runs)
    stored["top"] = stored["value_to"].astype(float).fillna(stored["value"])
    stored = stored.assign(exact=stored["exact"].mask(stored["or_more"]))
    trials = study.longest_runs.groupby("experiment")["trials"].sum()
    # A run in which a statistic never came up has no rows for it. Its trials count as 0.
    counted = stored.groupby(KEY, as_index=False)["hits"].sum()
    counted["hits"] = counted["experiment"].map(trials).astype("int64") - counted["hits"]
    stored = pd.concat([stored, counted[counted["hits"] > 0].assign(value=0, top=0.0)])
    sums = {"hits": "sum", "exact": "first", "top": "max"}
    rows = stored.groupby([*KEY, "value"], as_index=False).agg(sums)
    rows["trials"] = rows["experiment"].map(trials).astype("int64")
    rows["is_exact"] = rows.groupby(KEY)["exact"].transform("count") > 0
    unlisted = rows["is_exact"] & rows["exact"].isna()
    by_statistic = rows[~unlisted].groupby(KEY)
    rest = rows[unlisted].drop_duplicates(KEY).set_index(KEY).assign(top=np.inf)
    rest["value"] = by_statistic["value"].max().reindex(rest.index) + 1
    rest["exact"] = (1 - by_statistic["exact"].sum().reindex(rest.index)).clip(lower=0)
    rows = pd.concat([rows[~unlisted], rest.reset_index()]).sort_values([*KEY, "value"])
    chance = rows["exact"].fillna(rows["hits"] / rows["trials"])
    return rows.assign(chance=chance).reset_index(drop=True)


def percentile(rows: pd.DataFrame, level: float) -> pd.DataFrame:
    """By label and statistic, the least `value` whose cumulative chance reaches a level.

    Its `text` starts with ≈ if it is simulated.
    """
    up_to = rows.groupby(KEY)["chance"].cumsum()

    def reaching(share: float) -> pd.DataFrame:
        return rows[up_to >= share * (1 - ROUNDING)].drop_duplicates(KEY).set_index(KEY)

    first = reaching(level)
    spreads = (reaching(0.95)["value"] - reaching(0.05)["value"]).reindex(first.index)

    def text(value: float, top: float, is_exact: bool, spread: float) -> str:
        values = short(value, spread) if spread else reals.written(value, ",")
        if top == np.inf:
            return f"≥ {values}"
        if top > value and (value % 1 or top % 1):  # a bin, whose ends have digits that say nothing
            values = rounded((value + top) / 2, 10 * (top - value), figure)
        elif top > value:
            values += f" to {short(top)}"
        return values if is_exact else f"≈ {values}"

    return first.assign(
        text=list(map(text, first["value"], first["top"], first["is_exact"], spreads))
    )


def short(value: float, spread: float = 0) -> str:
    """A value with as many digits as a mean among values of this spread, unless it has fewer."""
    return min(reals.written(value, ","), figure_within(value, spread), key=len)


def at_least(study: Study, rows: pd.DataFrame) -> dict[str, dict[str, list[list[Any]]]]:
    """By statistic and label, the chance of each value or more, for the page to look up.

    An entry is a value and that chance as text; then, if it is a range of values, its top or None.
    A last entry, whose value is None, is for all higher values. A large study gives its first
    variants only.
    """
    sizes = rows.groupby("experiment").size().reindex(study.variants.index, fill_value=0)
    rows = rows[
        rows["experiment"].isin(sizes.index[sizes.cumsum().shift(fill_value=0) < MAX_LOOKED_UP])
    ]
    beyond = rows.drop_duplicates(KEY).assign(value=None, top=np.nan, hits=0, chance=0.0)
    rows = pd.concat([rows.astype({"value": object}), beyond], ignore_index=True)
    tails = rows[::-1].groupby(KEY)[["hits", "chance"]].cumsum()[::-1]
    chance, is_simulated = tails["chance"], ~rows["is_exact"]
    below = rows.assign(chance=rows["chance"] > 0).groupby(KEY)["chance"].cumsum()
    has_head = rows["experiment"].isin(list(study.game.heads)) & ~is_simulated
    is_certain = (below == (rows["chance"] > 0)) & ~has_head  # no lower value is possible
    chance = chance.clip(upper=NEARLY_ONE).mask(is_certain, 1.0)
    known = pd.DataFrame({"exact": chance.mask(is_simulated), "simulated": chance})
    low, high = binomial.interval(tails["hits"] * is_simulated, rows["trials"])
    texts = margins.with_texts(known.assign(low=low, high=high), percent)["text"]
    found: dict[str, dict[str, list[list[Any]]]] = defaultdict(lambda: defaultdict(list))
    for row, text in zip(rows.itertuples(), texts, strict=True):
        entry = [row.value and reals.plain(row.value), text]
        if row.value is not None and row.top > row.value:
            entry.append(None if row.top == np.inf else row.top)
        found[row.statistic][row.experiment].append(entry)
    means = [measure.name for measure in study.possible if measure.kind == "mean"]
    return {name: found[name] for name in means if name in found}
