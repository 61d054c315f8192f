"""Draws a check: claims around the expected value, and histograms beside the expected ones."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binom, norm

from pipeline.analysis.charts import Bars, bars
from pipeline.checking.checked import Checked
from pipeline.checking.claims import Counted, Rate
from pipeline.comparison import means
from pipeline.comparison.tables import lined_up
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.reporting import style
from pipeline.reporting.histograms import bars_key, titled
from pipeline.reporting.style import BLUE, INK, ORANGE, Drawing

MAX_PANELS, MAX_NAMED = 6, 12
OUR_OWN = "our own simulation"
SHADES = ("#ececec", "#d0d0d0")


class Funnel(NamedTuple):
    """Claims about one measure of one game."""

    label: str
    words: str  # for the measure
    is_chance: bool
    exact: float  # or our own estimate
    deviation: float
    our_trials: int  # 0 if the game is solved
    points: pd.DataFrame  # `name`, `trials`, `value`, `failed`; `low` and `high`, if it is rounded

    def band(self, trials: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        """The limits between which that share of correct simulations lies."""
        if self.is_chance and not self.our_trials:
            low, high = binom.interval(share, trials, self.exact)
            return low / trials, high / trials
        error = self.deviation * np.sqrt(1 / trials + 1 / (self.our_trials or np.inf))
        low, high = (self.exact + sign * norm.isf((1 - share) / 2) * error for sign in (-1, 1))
        return (low.clip(min=0), high.clip(max=1)) if self.is_chance else (low, high)


def funnels(checked: Checked) -> list[Funnel]:
    """A funnel for each game and measure, with each claim at the middle of what it stands for."""
    points, found = defaultdict(list), {}
    for (_, row), test in zip(checked.rows.iterrows(), checked.tests, strict=True):
        if test is None or isinstance(claim := test.claim, Counted):
            continue
        if isinstance(claim, Rate):
            hit, miss = test.reference.chances(claim)
            about = f"rate of {row['outcome']}", True, hit, (hit * miss) ** 0.5
        else:
            name, law = test.reference.law(claim.about)
            about = f"mean {name}", False, law.mean, means.shape(law).deviation
        name = next((str(row[column]) for column in checked.carried if pd.notna(row[column])), "")
        name = name or (f"line {row['line']}" if "line" in row else "")
        value = (claim.sums[0] + claim.sums[-1]) / 2 / claim.trials
        key, failed = (row["experiment"], about[0]), row["verdict"] == INCONSISTENT
        points[key].append((name, claim.trials, value, *claim.bounds, failed))
        found[key] = row["experiment"], *about, test.simulated.tally.trials if test.simulated else 0
    headings = ["name", "trials", "value", "low", "high", "failed"]
    return [Funnel(*found[key], pd.DataFrame(points[key], columns=headings)) for key in found]


def histograms(checked: Checked) -> Iterator[tuple[str, str, str, Bars]]:
    """Each histogram's title, its statistic, what it is set against, and its bars."""
    for (_, row), test in zip(checked.rows.iterrows(), checked.tests, strict=True):
        if test and isinstance(claim := test.claim, Counted):
            if ours := test.simulated:
                claim, _ = ours.comparable(claim, row["statistic"])
            name, law = claim.law(test.reference.solved.setup, test.reference.expected)
            rows = pd.DataFrame(lined_up(claim.histogram, law)._asdict())
            if claim.or_more:
                rows = rows.assign(or_more=rows.index == len(rows) - 1).fillna({"exact": law.tail})
            author = [str(row[column]) for column in checked.carried[:1]]
            title = ", ".join([*author, row["experiment"]]) + f": {row['verdict']}"
            drawn = bars(rows.query("hits > 0 or exact > 0"), claim.trials)
            label = f"{name} (binned)" if ours and name in ours.tally.bins else name
            yield title, label, OUR_OWN if ours else "exact", drawn


def write(checked: Checked, path: Path) -> None:
    """Draw a check in a file, whose ending gives the format."""
    panels: list[Callable[[Axes], style.Entries]] = [
        *(functools.partial(_histogram, *found) for found in histograms(checked)),
        *(functools.partial(_funnel, funnel, checked.alpha) for funnel in funnels(checked)),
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
    unsolved = {bool(test.simulated) for test in checked.tests if test}
    kinds = {False: "the exact ones", True: OUR_OWN}
    beside = " or ".join(kinds[kind] for kind in sorted(unsolved))
    Drawing("check", f"Simulated results beside {beside}{some}", "", height, draw).write(path)


def _histogram(title: str, statistic: str, against: str, drawn: Bars, axes: Axes) -> style.Entries:
    titled(axes, drawn)
    note = f"; {axes.get_title()}" if axes.get_title() else ""
    axes.set(title=title + note, xlabel=statistic, ylabel="share of trials")
    return bars_key("simulated", against)


def _funnel(funnel: Funnel, alpha: float, axes: Axes) -> style.Entries:
    points, entries = funnel.points, style.Entries()
    trials = np.geomspace(
        max(points["trials"].min() / 2, 1), points["trials"].max() * 2, 200
    ).round()
    for share, shade in zip((1 - alpha, 0.95), SHADES, strict=True):
        axes.fill_between(trials, *funnel.band(trials, share), color=shade)
        entries[f"{100 * share:.10g}% of correct runs"] = {"color": shade, "linewidth": 8}
    axes.axhline(funnel.exact, color=INK, linewidth=1)
    for words, failed, color in (("passes", False, BLUE), (INCONSISTENT, True, ORANGE)):
        if len(some := points[points["failed"] == failed]):
            entries[words] = {"marker": "D" if failed else "o", "linestyle": "", "color": color}
            axes.plot(some["trials"], some["value"], markersize=5, **entries[words])
            axes.vlines(some["trials"], some["low"], some["high"], color, linewidth=1)
    if (points["low"] < points["high"]).any():
        entries["what a rounded figure stands for"] = style.STROKE
    for point in points[points["failed"]].head(MAX_NAMED).itertuples():
        place, name = (point.trials, point.value), style.fitted(point.name, 16, 1)
        axes.annotate(name, place, (6, 0), textcoords="offset points", fontsize=9, va="center")
    axes.set(title=funnel.label, xscale="log", xlabel="trials", ylabel=f"simulated {funnel.words}")
    style.log_numbers(axes.xaxis)
    if funnel.is_chance:
        style.chance_axis(axes.yaxis, log=False)
    return {OUR_OWN if funnel.our_trials else "exact value": {"linewidth": 1}} | entries
