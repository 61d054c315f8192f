"""Which measures change over some variants. Findings and charts lead with one that does."""

import pandas as pd
from scipy.special import ndtri

from pipeline.analysis import margins
from pipeline.analysis.measure import SAME, Measure
from pipeline.analysis.study import Study
from pipeline.comparison.binomial import Z_95


def changing_first(study: Study, labels: pd.Index) -> list[Measure]:
    """The study's `telling` measures that these variants have, with those that change first."""
    measures = [m for m in study.telling if m.rows["experiment"].isin(labels).any()]
    return sorted(measures, key=lambda measure: not is_changing(measure.of(labels)))


def is_changing(measure: Measure) -> bool:
    """Whether a reader could tell two of its variants apart."""
    if measure.exact.notna().all():
        return measure.show(measure.exact.min()) != measure.show(measure.exact.max())
    return apart(measure) is not None


def apart(measure: Measure) -> tuple[str, str] | None:
    """A variant that is clearly higher than another, and that other.

    The extremes of many variants differ by luck alone, so Bonferroni widens their intervals.
    """
    rows = margins.best_known(measure.rows).set_index("experiment")
    reach = rows["margin"] * ndtri(1 - 0.025 / len(rows)) / Z_95 + SAME * rows["value"].abs()
    floors, ceilings = (rows["value"] - reach).dropna(), (rows["value"] + reach).dropna()
    return (floors.idxmax(), ceilings.idxmin()) if floors.max() > ceilings.min() else None
