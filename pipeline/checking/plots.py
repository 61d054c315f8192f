"""Draws a check: claims around the exact value, and histograms beside the exact distribution."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binom, norm

from pipeline.analysis import charts
from pipeline.checking.checks import Checked
from pipeline.checking.claims import Counted, Rate
from pipeline.comparison import means
from pipeline.comparison.tables import lined_up
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.errors import InputError
from pipeline.report import details, style
from pipeline.report.style import BLUE, INK, ORANGE, Drawing
from pipeline.support import files

SUFFIXES = (".png", ".svg", ".pdf")
MAX_PANELS, MAX_NAMED = 6, 12
SHADES = ("#ececec", "#d0d0d0")


class Funnel(NamedTuple):
    """Claims about one measure of one game."""

    words: str
    is_chance: bool
    exact: float
    points: pd.DataFrame  # `name`, `trials`, `value`, `failed`; `low` and `high`, if it is rounded
    deviation: float

    def band(self, trials: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        """Where that share of correct simulations lies."""
        if self.is_chance:
            low, high = binom.interval(share, trials, self.exact)
            return low / trials, high / trials
        half = norm.isf((1 - share) / 2) * self.deviation / np.sqrt(trials)
        return self.exact - half, self.exact + half


def funnels(checked: Checked) -> dict[tuple[str, str], Funnel]:
    """A funnel for each game and measure, with each claim at the middle of what it stands for."""
    points: dict[tuple[str, str], list[tuple[str, int, float, float, float, bool]]] = {}
    found = {}
    for (_, row), test in zip(checked.rows.iterrows(), checked.tests, strict=True):
        if test is None or isinstance(claim := test.claim, Counted):
            continue
        if isinstance(claim, Rate):
            about = f"rate of {row['outcome']}", True, row["exact"]
            deviation = 0.0
        else:
            about = f"mean {row['statistic']}", False, row["exact_mean"]
            at = list(test.solved.setup.statistics).index(row["statistic"])
            deviation = means.shape(test.solved.exact.distributions[at]).deviation
        name = next((str(row[own]) for own in checked.carried if pd.notna(row[own])), "")
        name = name or (f"line {row['line']}" if "line" in row else "")
        value = (claim.sums[0] + claim.sums[-1]) / 2 / claim.trials
        key = row["experiment"], about[0]
        points.setdefault(key, []).append(
            (name, claim.trials, value, *claim.bounds, row["verdict"] == INCONSISTENT)
        )
        found[key] = about, deviation
    headings = ["name", "trials", "value", "low", "high", "failed"]
    return {
        k: Funnel(*about, pd.DataFrame(points[k], columns=headings), d)
        for k, (about, d) in found.items()
    }


def histograms(checked: Checked) -> list[tuple[str, str, charts.Bars]]:
    """Each histogram's title, its statistic, and its bars."""
    found = []
    for (_, row), test in zip(checked.rows.iterrows(), checked.tests, strict=True):
        if test and isinstance(claim := test.claim, Counted):
            name, law = claim.law(test.solved.setup, test.solved.exact)
            values, or_more, hits, chances = lined_up(claim.histogram, law)
            if claim.or_more:  # its last value is no single one
                or_more, chances = values == values[-1], np.nan_to_num(chances, nan=law.tail)
            rows = pd.DataFrame(
                {"value": values, "hits": hits, "exact": chances, "or_more": or_more}
            )
            whose = [str(row[own]) for own in checked.carried[:1]]
            title = ", ".join([*whose, row["experiment"]]) + f": {row['verdict']}"
            found.append((title, name, charts.bars(rows[(hits > 0) | (chances > 0)], claim.trials)))
    return found


def write(checked: Checked, path: Path) -> None:
    """Draw a check in a file, whose ending gives the format."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot draw {path}; end its name with {', '.join(SUFFIXES)}")
    panels: list[Callable[[Axes], style.Entries]] = [
        *(functools.partial(_histogram, *found) for found in histograms(checked)),
        *(functools.partial(_funnel, k[0], f, checked.alpha) for k, f in funnels(checked).items()),
    ]
    shown = panels[:MAX_PANELS]

    def draw(figure: Figure) -> None:
        entries: style.Entries = {}
        for axes, panel in zip(style.panels(figure, len(shown), 2), shown, strict=True):
            entries |= panel(axes)
            axes.set_title(style.fitted(axes.get_title(), 70 if len(shown) == 1 else 36, 3))
        style.key(figure, entries)

    some = f" ({len(shown)} of {len(panels)})" if len(shown) < len(panels) else ""
    height = 4.8 if len(shown) == 1 else 1.2 + 3 * -(-len(shown) // 2)
    with files.writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        Drawing("check", f"Simulated results beside the exact ones{some}", "", height, draw).write(
            path
        )


def _histogram(title: str, statistic: str, bars: charts.Bars, axes: Axes) -> style.Entries:
    details.bars(axes, bars)
    note = f"; {axes.get_title()}" if axes.get_title() else ""
    axes.set(title=title + note, xlabel=statistic, ylabel="share of trials")
    return details.bars_key("simulated")


def _funnel(label: str, funnel: Funnel, alpha: float, axes: Axes) -> style.Entries:
    points, entries = funnel.points, style.Entries()
    trials = np.geomspace(
        max(points["trials"].min() / 2, 1), points["trials"].max() * 2, 200
    ).round()
    for share, shade in zip((1 - alpha, 0.95), SHADES, strict=True):
        axes.fill_between(trials, *funnel.band(trials, share), color=shade)
        entries[f"{100 * share:.10g}% of correct runs"] = {"color": shade, "linewidth": 8}
    axes.axhline(funnel.exact, color=INK, linewidth=1)
    for words, failed, color in (("passes", False, BLUE), (INCONSISTENT, True, ORANGE)):
        if len(own := points[points["failed"] == failed]):
            entries[words] = {"marker": "D" if failed else "o", "linestyle": "", "color": color}
            axes.plot(own["trials"], own["value"], markersize=5, **entries[words])
            axes.vlines(own["trials"], own["low"], own["high"], color, linewidth=1)
    if (points["low"] < points["high"]).any():
        entries["what a rounded figure stands for"] = {
            "marker": "|",
            "linestyle": "",
            "markersize": 12,
        }
    for point in points[points["failed"]].head(MAX_NAMED).itertuples():
        place, name = (point.trials, point.value), style.fitted(point.name, 16, 1)
        axes.annotate(name, place, (6, 0), textcoords="offset points", fontsize=9, va="center")
    axes.set(title=label, xscale="log", xlabel="trials", ylabel=f"simulated {funnel.words}")
    style.log_numbers(axes.xaxis)
    if funnel.is_chance:
        style.chance_axis(axes.yaxis, log=False)
    return {"exact value": {"linewidth": 1}} | entries
