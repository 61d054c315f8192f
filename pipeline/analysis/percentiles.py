"""Each variant's distributions, with its seeds pooled: percentiles, and chances of N or more."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from pipeline.analysis import margins
from pipeline.analysis.quantiles import ROUNDING
from pipeline.analysis.study import Study
from pipeline.comparison import binomial
from pipeline.description import OURS
from pipeline.support.wording import percent

KEY = ["experiment", "statistic"]
MAX_LOOKED_UP = 100_000  # values that go with the page, for one study


def distributions(study: Study) -> pd.DataFrame:
    """A row for each range of values, from `value` to `top`, of each statistic of each variant.

    Its `chance` is exact if the row `is_exact`, and otherwise the share of the `trials`. An exact
    distribution that is listed only so far ends in a row whose `top` is infinite.
    """
    stored = study.tables["distributions"].astype(dict.fromkeys(KEY, str)).merge(study.longest_runs)
    stored["top"] = stored[OURS + "value_to"].fillna(stored["value"]).astype(float)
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
    reached = rows[rows.groupby(KEY)["chance"].cumsum() >= level * (1 - ROUNDING)]
    first = reached.drop_duplicates(KEY).set_index(KEY)

    def text(value: int, top: float, is_exact: bool) -> str:
        if top == np.inf:
            return f"≥ {value:,}"
        values = f"{value:,} to {top:,.0f}" if top > value else f"{value:,}"
        return values if is_exact else f"≈ {values}"

    return first.assign(text=list(map(text, first["value"], first["top"], first["is_exact"])))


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
    chance, is_simulated = tails["chance"].clip(upper=1), ~rows["is_exact"]
    chance = chance.mask(chance > 1 - ROUNDING, 1.0)
    known = pd.DataFrame({"exact": chance.mask(is_simulated), "simulated": chance})
    low, high = binomial.interval(tails["hits"] * is_simulated, rows["trials"])
    texts = margins.texts(known.assign(low=low, high=high), percent)
    found: dict[str, dict[str, list[list[Any]]]] = defaultdict(lambda: defaultdict(list))
    for row, text in zip(rows.itertuples(), texts, strict=True):
        entry = [row.value, text]
        if row.value is not None and row.top > row.value:
            entry.append(None if row.top == np.inf else row.top)
        found[row.statistic][row.experiment].append(entry)
    means = [measure.name for measure in study.possible if measure.kind == "mean"]
    return {name: found[name] for name in means if name in found}
