"""The view `differences`: how each variant of a sweep differs from a baseline."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipeline.analysis import conditions
from pipeline.analysis.study import Study
from pipeline.comparison import binomial, verdicts
from pipeline.comparison.estimates import LEAST_TRIALS
from pipeline.description import OURS
from pipeline.errors import InputError
from pipeline.store.columns import RUN
from pipeline.support.wording import counted

SAME = 1e-12  # exact values with a smaller relative difference count as equal


def differences(studies: Sequence[tuple[Study, float]], baseline: Sequence[str]) -> pd.DataFrame:
    """The rows of some studies, each with its config's `alpha`. All their tests are one family."""
    sweeps = [(study, alpha) for study, alpha in studies if len(study.variants) > 1]
    if not sweeps:
        raise InputError(
            "differences are between the variants of a sweep, and there is only one; give a "
            "parameter or a seat several values (other seeds or trials are the same variant)"
        )
    parts, refusals = [], []
    for study, alpha in sweeps:
        try:
            parts.append(_rows(study, _baseline(study, baseline)).assign(alpha=alpha))
        except _NoMatch as refusal:  # it may be meant for another game
            refusals.append(refusal)
    if not parts:
        raise InputError(str(refusals[0]))
    rows = pd.concat(parts, ignore_index=True)
    alpha, size, difference = rows.pop("alpha"), rows.pop("size"), rows[OURS + "difference"]
    if "p_value" in rows:
        rows["p_adjusted"] = verdicts.holm(rows["p_value"].to_numpy(float))
        is_clear = rows["p_adjusted"] < alpha
    else:
        is_clear = difference.abs() > SAME * size
    reading = np.select([~is_clear, difference > 0], ["unclear", "higher"], "lower")
    return rows.assign(**{OURS + "reading": reading})


class _NoMatch(InputError):
    """No variant of a study is the baseline."""


def _baseline(study: Study, wanted: Sequence[str]) -> str:
    variants = study.runs.drop_duplicates("experiment")
    example = study.describe(study.variants.index[0], study.swept)
    try:
        labels = conditions.narrowed(variants, wanted, "baseline")["experiment"]
    except InputError as error:
        raise _NoMatch(str(error)) from None
    if wanted and len(labels) != 1:
        problem = f"the baseline {' '.join(wanted)} matches {counted(len(labels), 'variant')}"
        kind = InputError if len(labels) else _NoMatch
        raise kind(f"{problem} of {study.game.name}; name exactly one, as in {example}")
    return str(labels.iloc[0])


def _rows(study: Study, baseline: str) -> pd.DataFrame:
    """Seeds are pooled, and a run that is only the start of a longer one is left out."""
    parts = []
    for measure in study.measures:
        rows = measure.rows.set_index("experiment")
        if baseline in rows.index:
            others, base = rows.drop(index=baseline), rows.loc[baseline]
            exact = others["exact"] - base["exact"]
            found = exact.to_frame(OURS + "difference")
            if study.is_played:
                found = _simulated(measure.kind, others, base)
            found.insert(0, OURS + "measure", measure.column)
            parts.append(found.assign(exact=exact, size=others["exact"].abs()).reset_index())
    variants = study.runs.drop_duplicates("experiment").drop(columns=RUN[1:], errors="ignore")
    return variants.assign(**{OURS + "baseline": baseline}).merge(pd.concat(parts), on="experiment")


def _simulated(kind: str, others: pd.DataFrame, base: pd.Series) -> pd.DataFrame:
    """The interval joins those of the two variants (Newcombe; Zou and Donner)."""
    difference = others["simulated"] - base["simulated"]
    down = np.hypot(others["simulated"] - others["low"], base["high"] - base["simulated"])
    up = np.hypot(others["high"] - others["simulated"], base["simulated"] - base["low"])
    if kind == "chance":
        p_value = binomial.p_value_of_two(
            others["hits"], others["trials"], base["hits"], base["trials"]
        )
    else:
        from scipy.stats import ttest_ind_from_stats  # late, as it takes a second to load

        both = [
            rows[["simulated", "std_error", "trials"]].to_numpy(float).T for rows in (others, base)
        ]
        samples = [part for mean, error, n in both for part in (mean, error * np.sqrt(n), n)]
        with np.errstate(all="ignore"):
            p_value = ttest_ind_from_stats(*samples, equal_var=False).pvalue
        enough = np.minimum(others["trials"], base["trials"]) >= LEAST_TRIALS
        p_value = np.where(enough, np.nan_to_num(p_value, nan=1), np.nan)
    ends = {"ci_low": difference - down, "ci_high": difference + up}
    return pd.DataFrame({OURS + "difference": difference, **ends, "p_value": p_value}, dtype=float)
