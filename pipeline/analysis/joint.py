"""The table `joint` as a person reads it."""

import pandas as pd

from pipeline.analysis import cells
from pipeline.analysis.cells import Cells
from pipeline.analysis.study import Study
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.questions.question import OUTCOME
from pipeline.support.reals import written

MAX_CORRELATIONS = 12
FEW_ROWS, RARE = 50, 1e-4  # a longer table leaves out the pairs with a lower chance


def pair_in(rows: pd.DataFrame) -> list[str]:
    """The two columns of values."""
    end = rows.columns.get_loc("hits" if "hits" in rows else "exact")
    return list(rows.columns[end - 2 : end])


def worth_showing(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows without the rare pairs of a long table. A failed test is always shown."""
    is_common = (rows[rows.columns.intersection(["rate", "exact"])] >= RARE).any(axis="columns")
    if "verdict" in rows:
        is_common |= rows["verdict"] == INCONSISTENT
    return rows[is_common] if len(rows) > FEW_ROWS and is_common.any() else rows


def columns(study: Study, rows: pd.DataFrame) -> list[Cells]:
    """The columns for some rows of a study."""
    pair = pair_in(rows)
    values = [c for n in pair for c in cells.column(rows, n, str if n == OUTCOME else written)]
    measures = rows.loc[:, pair[1] :].iloc[:, 1:].join(rows.filter(["trials"]))
    return [*cells.keys_in(study, rows), *values, *cells.measures(measures)]


def correlations(study: Study, rows: pd.DataFrame) -> list[str]:
    """A sentence for each experiment, and for each outcome if that is one of the pair."""
    pair, varying = pair_in(rows), cells.varying(study)
    distinct = rows.drop_duplicates([*study.key, *({OUTCOME} & set(pair))])
    found = []
    for row in distinct.head(MAX_CORRELATIONS).to_dict("records"):
        names = " and ".join(row[name] if name == OUTCOME else name for name in pair)
        where = ", ".join(f"{name}={row[name]}" for name in varying)
        start = f"For {where}, the" if where else "The"
        found.append(f"{start} correlation of {names} is {correlation(row)}.")
    more = len(distinct) - MAX_CORRELATIONS
    return found + ([f"...and {more:,} more; --format csv lists them all"] if more > 0 else [])


def correlation(row: dict[str, float]) -> str:
    """A row's correlation: exact, simulated, or both."""
    exact, simulated = row["exact_correlation"], row.get("correlation")
    in_trials = f"{simulated:z.3f} in the trials" if pd.notna(simulated) else ""
    exactly = f"{exact:z.6g}" if pd.notna(exact) else ""
    return ", and ".join(filter(None, [exactly, in_trials])) or "undefined, as one never varies"
