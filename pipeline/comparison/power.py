"""What a test of a rate can and cannot detect."""

import bisect
import math
from collections.abc import Sequence

from scipy.optimize import brentq

from pipeline.comparison import binomial
from pipeline.errors import InputError
from pipeline.support.limits import MAX_TRIALS
from pipeline.support.wording import amount

POWER = 0.9


def passing(trials: int, hit: float, miss: float, alpha: float) -> range:
    """The numbers of hits that the test lets through.

    >>> passing(1000, 0.046, 0.954, alpha=0.001)
    range(26, 70)
    """
    p, counts = min(hit, miss), range(trials + 1)
    low = bisect.bisect_left(counts, alpha / 2, key=lambda k: float(binomial.at_most(k, trials, p)))
    stop = bisect.bisect(counts, -alpha / 2, key=lambda k: -float(binomial.at_least(k, trials, p)))
    return range(low, stop) if hit <= miss else range(trials - stop + 1, trials - low + 1)


def detectable(trials: int, hit: float, miss: float, alpha: float) -> float | None:
    """The smallest error in the chance that is caught 9 times in 10, whichever way it goes.

    A direction in which no error at all would be caught is left out. None if both are.
    """
    p = min(hit, miss)
    passes = passing(trials, p, max(hit, miss), alpha)

    def surplus(true: float) -> float:
        below = binomial.at_most(passes.start - 1, trials, true)
        return float(below + binomial.at_least(passes.stop, trials, true)) - POWER

    if surplus(p) >= 0:
        return 0.0
    ends = [end for end in (0.0, 1.0) if surplus(end) > 0]
    roots = (brentq(surplus, p, end, xtol=1e-300, rtol=1e-12, maxiter=500) for end in ends)
    return max((abs(float(root) - p) for root in roots), default=None)


def trials_for(chances: Sequence[tuple[float, float]], half_width: float, relative: bool) -> int:
    """The trials that narrow every interval to a half-width, or to that share of its chance.

    `chances` has each outcome's chance, with that of any other.
    """
    needed = 1.0
    for hit, miss in chances:
        if hit > 0 or not relative:
            width = half_width * (hit if relative else 1)
            needed = max(needed, binomial.trials_for(max(width, 1e-305), hit, miss))
    if needed > MAX_TRIALS:
        raise InputError(
            f"this precision needs {amount(needed)} trials, over the limit of {MAX_TRIALS:.0e}; "
            "ask for less, or give trials"
        )
    # Three significant digits, so that rounding on another machine cannot change the number.
    unit: int = 10 ** max(0, math.floor(math.log10(needed)) - 2)
    return math.ceil(needed / unit - 1e-9) * unit
