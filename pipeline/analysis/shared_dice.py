"""The differences between variants whose trials are not independent.

Paired variants play the same dice, and variants that differ only in `given` share their trials.
"""

import logging
import math

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pipeline.analysis.given import dice_of
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study
from pipeline.comparison import paired
from pipeline.comparison.binomial import Z_95
from pipeline.comparison.estimates import Estimate
from pipeline.description import Contrast

COLUMNS = ["difference", "ci_low", "ci_high", "p_value"]
WORST_CASE = -1.0  # the correlation that gives the widest interval

log = logging.getLogger(__name__)


def corrected(
    study: Study, measure: Measure, found: pd.DataFrame, others: pd.DataFrame, base: pd.Series
) -> pd.DataFrame:
    """Differences that were `found` as if independent, put right for the variants that are not."""
    found, baseline = found.copy(), str(base.name)
    for label in others.index:
        if dice_of(label, study.game) != dice_of(baseline, study.game):
            continue
        row, contrast = others.loc[label], _contrast(study, measure, label, baseline)
        if contrast and contrast.trials and measure.kind == "chance":
            estimate, p_value = paired.of_chances(contrast)
        elif (
            contrast and contrast.is_enough and not (row["lacks_jackpot"] or base["lacks_jackpot"])
        ):
            estimate, p_value = paired.of_means(contrast)
        else:
            estimate, p_value = _with_correlation(row, base, _correlation(contrast, row, base))
        has_test = pd.notna(found.at[label, "p_value"])
        found.loc[label, COLUMNS] = [*estimate, p_value if has_test else math.nan]
    return found


def mention_other_baseline(study: Study, baseline: str) -> None:
    """Say so if the paired trials were set against another baseline."""
    counted = {contrast.baseline for of in study.game.contrasts.values() for contrast in of}
    if counted and baseline not in counted:
        log.info(
            "The trials were paired with %s, so the intervals against this baseline are wider "
            "than they need be; give the same --baseline to `pipeline run`.",
            min(counted),
        )


def _contrast(study: Study, measure: Measure, label: str, baseline: str) -> Contrast | None:
    wanted = baseline, measure.is_outcome, measure.name
    return next((c for c in study.game.contrasts.get(label, ()) if c[:3] == wanted), None)


def _correlation(contrast: Contrast | None, row: pd.Series, base: pd.Series) -> float:
    """The correlation to allow for. Differences that vary less than both means rule out r < 0."""
    if contrast is None or not contrast.trials:
        return WORST_CASE if contrast is None else contrast.r
    least = min(side["std_error"] * math.sqrt(side["trials"]) for side in (row, base))
    return 0.0 if contrast.sd <= least else WORST_CASE


def _with_correlation(row: pd.Series, base: pd.Series, r: float) -> tuple[Estimate, float]:
    """The test is the normal one, with the error that the interval's side towards 0 stands for."""
    difference = row["simulated"] - base["simulated"]
    down = paired.joined(row["simulated"] - row["low"], base["high"] - base["simulated"], r)
    up = paired.joined(row["high"] - row["simulated"], base["simulated"] - base["low"], r)
    with np.errstate(all="ignore"):
        z = Z_95 * abs(difference) / (down if difference > 0 else up) if difference else 0.0
    return Estimate(difference, difference - down, difference + up), 2 * float(ndtr(-z))
