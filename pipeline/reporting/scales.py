"""Keeps large and small numbers readable along an axis."""

import math
import re
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

MAX_UPRIGHT = 7  # characters of a number under an axis; longer ones are slanted
MAX_DECADES = 8  # of a scale that is logarithmic on both sides of 0


class _InFull(ticker.ScalarFormatter):
    """Writes 1,234,567.02, with no factor or offset at the end of the axis."""

    def __init__(self) -> None:
        super().__init__(useOffset=False, useMathText=False, useLocale=False)
        self.set_powerlimits((-9, 15))

    def __call__(self, x: float, pos: int | None = None) -> str:
        return re.sub(r"(?<![\d.])\d{4,}", lambda n: f"{int(n[0]):,}", super().__call__(x, pos))


def write_in_full(axes: Axes) -> None:
    """Have the numbers of each linear axis written in full, unless it has labels of its own."""
    for axis in (axes.xaxis, axes.yaxis):
        if type(axis.get_major_formatter()) is ticker.ScalarFormatter:
            axis.set_major_formatter(formatter := _InFull())
            labels = formatter.format_ticks(list(axis.get_majorticklocs()))
            if axis is axes.xaxis and max(map(len, labels), default=0) > MAX_UPRIGHT:
                slant(axes)


def slant(axes: Axes) -> None:
    """Turn the labels under some axes, so that long ones fit."""
    for label in axes.get_xticklabels():
        label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")


def from_zero(axes: Axes) -> None:
    """Start the vertical axis at 0. No limit is fixed, so a log scale can still be chosen."""
    axes.update_datalim([(0, 0)], updatex=False)
    for artist in (*axes.lines, *axes.collections):
        artist.sticky_edges.y.append(0)
    axes.autoscale(axis="y")


def by_magnitude(axes: Axes, values: Any, sideways: bool) -> None:
    """Give values of either sign a scale that is logarithmic, but for a stretch around 0."""
    sizes = np.abs(np.asarray(values, float))
    sizes = sizes[sizes > 0]
    least = max(float(np.quantile(sizes, 0.1, method="lower")), sizes.max() / 10**MAX_DECADES)
    axis, set_scale = (axes.xaxis, axes.set_xscale) if sideways else (axes.yaxis, axes.set_yscale)
    set_scale("symlog", linthresh=10 ** math.floor(math.log10(least)))
    axis.get_major_locator().set_params(numticks=6 if sideways else 9)  # type: ignore[call-arg]
    axis.set_major_formatter(lambda n, _: f"{n:,.0f}" if 1 <= abs(n) < 1e7 else short(n))
    axis.set_minor_locator(ticker.NullLocator())
    axes.autoscale(axis="x" if sideways else "y")
    if sideways and sizes.max() >= 10_000:
        slant(axes)


def short(number: float, digits: int = 6) -> str:
    """A number with no needless character.

    >>> short(2.5e-7), short(1e6), short(0.25)
    ('2.5e-7', '1e6', '0.25')
    """
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{number:.{digits}g}")
