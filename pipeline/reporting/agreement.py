"""Draws how well the simulations agree with the exact answers."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.analysis import charts, margins
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.reporting import style
from pipeline.reporting.style import BLUE, INK, ORANGE, PALE, Drawing
from pipeline.support.wording import counted, figure, percent

MAX_LISTED, MAX_SEEDS = 18, 20
Z_RANGE = 5


def against_exact(study: Study) -> Drawing | None:
    """Simulated against exact: row by row for a few, and as a cloud for many."""
    kind = study.possible[0].kind
    rows, noun = charts.agreement(study, kind), "rate" if kind == "chance" else "mean"
    if rows.empty:
        return None
    shorter = study.runs.drop(study.longest_runs.index)["experiment"].isin(rows["experiment"])
    note = " Of a sweep of trials, only the longest run is shown." if shorter.any() else ""
    if (lacking := charts.lacks_interval(rows)).any():
        note += f" {style.points_caption(rows[lacking])}"
    if len(rows) <= MAX_LISTED or rows["experiment"].nunique() == 1:
        listed = rows.iloc[charts.spread(range(len(rows)), MAX_LISTED)]
        some = style.some_of(len(listed), len(rows), noun)
        return Drawing(
            "agreement",
            f"How far each simulated {noun} lies from the exact {kind}",
            f"Each bar is a 95% interval, so about 19 in 20 should cross the line at zero.{some}"
            + note,
            1.7 + 0.45 * len(listed),
            lambda canvas: _listed(canvas, listed, kind),
        )
    return Drawing(
        "agreement",
        f"{len(rows):,} simulated {noun}s against the exact {kind}s",
        "On the left, points should lie on the diagonal. On the right the differences are "
        "magnified: about 19 in 20 of the 95% intervals should cross zero." + note,
        4.2,
        lambda canvas: _cloud(canvas, rows, kind),
    )


def _listed(canvas: Figure, rows: pd.DataFrame, kind: str) -> None:
    axes, places = canvas.subplots(), np.arange(len(rows))
    axes.axvline(0, color=INK, linewidth=1)
    for chosen, color in ((~rows["failed"], BLUE), (rows["failed"], ORANGE)):
        errors = _errors(rows[chosen])
        style.with_intervals(axes, places[chosen], errors, color, size=6, sideways=True)
    axes.set_yticks(places, style.told_apart(list(rows["name"]), 36), fontsize=9.5)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel="simulated − exact" + rows["unit"].iloc[0])
    axes.locator_params(axis="x", nbins=4)
    exact, show = axes.secondary_yaxis("right"), percent if kind == "chance" else figure
    exact.set_ticks(places, list(margins.with_texts(rows, show)["text"]), fontsize=9.5)
    exact.set_ylabel(f"exact {kind}")


def _errors(rows: pd.DataFrame) -> pd.DataFrame:
    """The errors and their intervals, in the place of the simulated values."""
    names = {"error": "simulated", "error_low": "low", "error_high": "high"}
    return rows[list(names)].rename(columns=names)


def _cloud(canvas: Figure, rows: pd.DataFrame, kind: str) -> None:
    left, right = canvas.subplots(1, 2)
    x, log = rows["exact"], kind == "chance" and charts.wants_log(rows["exact"])
    if log:  # an impossible outcome has no place on this scale, so it stands at the left edge
        x = x.clip(lower=max(x[x > 0].min(), style.SMALLEST))
        left.set(xscale="log", yscale="log")
        right.set_xscale("log")
    left.plot([x.min(), x.max()], [x.min(), x.max()], color=INK, linewidth=1)
    for chosen, color in ((~rows["failed"], BLUE), (rows["failed"], ORANGE)):
        size = 2.8 if len(rows) >= 200 else 4.5
        style.with_intervals(left, x[chosen], rows[chosen], color, size=size, log=log)
        style.with_intervals(right, x[chosen], _errors(rows[chosen]), color, size=2.5)
    for intervals in right.collections:
        intervals.set(linewidth=0.8, alpha=0.5, rasterized=True)
    right.axhline(0, color=INK, linewidth=1)
    edge = " (smaller ones at the edge)" if (x != rows["exact"]).any() else ""
    for axes in (left, right):
        axes.set_xlabel(style.fitted(f"exact {kind}{edge}", 30))
    for axis in (left.xaxis, right.xaxis, left.yaxis) if kind == "chance" else ():
        style.chance_axis(axis, log, ticks=4)
    left.set_ylabel("simulated")
    right.set_ylabel("simulated − exact" + rows["unit"].iloc[0])
    entries = {name: look | {"color": BLUE} for name, look in style.points_key(rows).items()}
    entries |= style.NO_HITS if log and (rows["simulated"] == 0).any() else {}
    if rows["failed"].any():
        entries[INCONSISTENT] = {"marker": "o", "linestyle": "", "color": ORANGE}
    style.key(canvas, entries | {"exact": {}})


def z_scores(z: pd.Series) -> Drawing:
    """The z-scores of many rates, against the normal curve."""

    def draw(canvas: Figure) -> None:
        axes, step = canvas.subplots(), 0.5 if len(z) < 2000 else 0.25
        edges, x = np.arange(-Z_RANGE, Z_RANGE + 0.01, step), np.linspace(-Z_RANGE, Z_RANGE, 200)
        axes.hist(z.clip(-Z_RANGE, Z_RANGE), edges.tolist(), color=BLUE, rwidth=0.92)
        axes.plot(x, len(z) * step * np.exp(-(x**2) / 2) / np.sqrt(2 * np.pi), color=INK)
        axes.set(xlabel="z: standard deviations from the exact chance", ylabel="number of rates")
        axes.locator_params(axis="y", integer=True)
        style.key(canvas, {"simulated": {"color": BLUE, "linewidth": 8}, "normal curve": {}})

    beyond = int((z.abs() > Z_RANGE).sum())
    return Drawing(
        "z-scores",
        f"The errors of {counted(len(z), 'simulated rate')} against the normal curve",
        "If simulation and chain agree, many rates make bars that follow the curve."
        + (f" The outer bars also hold the {beyond:,} beyond ±{Z_RANGE}." if beyond else ""),
        3.6,
        draw,
    )


def by_trials(measure: Measure) -> list[Drawing]:
    """Each seed's estimate as the trials grow; and, for solved variants, the error in it."""
    words, is_chance = measure.words, measure.kind == "chance"
    runs = dict(list(measure.rows.groupby("experiment", sort=False)))
    solved = {label: rows for label, rows in runs.items() if rows["exact"].notna().all()}
    is_unsure = charts.is_unsure(measure.rows)
    seed: style.Entries = {"simulated, one seed": {"color": BLUE, "marker": "."}}
    band: style.Entries = {"95% band, ∝ 1/√trials": {"color": PALE, "linewidth": 8}}

    def estimates(figure: Figure) -> None:
        for axes, rows in _panels(figure, runs, "simulated", style.fitted(words, 30)):
            exact, once = rows["exact"].iloc[0], rows.drop_duplicates("trials")
            if pd.isna(exact):
                axes.vlines(rows["trials"], rows["low"], rows["high"], BLUE, alpha=0.5)
            else:
                low, high = exact - once["band"], exact + once["band"]
                ends = (low.clip(0), high.clip(upper=1)) if is_chance else (low, high)
                axes.fill_between(once["trials"], *ends, color=PALE)
                axes.axhline(exact, color=INK, linewidth=1)
            if is_chance:
                style.chance_axis(axes.yaxis, log=False)
        entries = {} if is_unsure.all() else seed
        entries = entries | style.points_key(measure.rows[is_unsure])
        style.key(figure, entries | band | {"exact": {"linewidth": 1}} if solved else entries)

    def errors(figure: Figure) -> None:
        clipped = {
            n: r.assign(error=r["error"].clip(r["band"].min() / 100)) for n, r in solved.items()
        }
        for axes, rows in _panels(figure, clipped, "error", "|simulated − exact|"):
            once = rows.drop_duplicates("trials")
            axes.fill_between(once["trials"], rows["band"].min() / 100, once["band"], color=PALE)
            axes.set_yscale("log")
            if is_chance:
                style.chance_axis(axes.yaxis, log=True)
            else:
                style.log_numbers(axes.yaxis)
        style.key(figure, seed | band)

    height = 4.4 if len(runs) <= 2 else 7
    in_band = "About 19 points in 20 should be in the band."
    note = f"Each line follows one seed. {in_band if solved else 'Bars are 95% intervals.'}"
    hollow = style.points_caption(measure.rows[is_unsure])
    note = hollow if is_unsure.all() else f"{note} {hollow}".strip()
    found = [
        Drawing("estimate", f"The simulated {words} as the trials grow", note, height, estimates)
    ]
    if solved:
        title = f"The error in the simulated {words} shrinks as the trials grow"
        note = f"A hundred times the trials give one more digit. {in_band}"
        found.append(Drawing("convergence", title, note, height, errors))
    return found


def _panels(
    figure: Figure, runs: dict[str, pd.DataFrame], column: str, y_label: str
) -> list[tuple[Axes, pd.DataFrame]]:
    """A panel for each variant, with a line for each seed that shows a column by the trials."""
    grid = style.panels(figure, len(runs), 2)
    for axes, (label, rows) in zip(grid, runs.items(), strict=True):
        title = style.fitted(label, 70 if len(runs) == 1 else 34)
        axes.set(xscale="log", xlabel="trials", ylabel=y_label, title=title)
        style.log_numbers(axes.xaxis)
        for _, run in charts.spread(list(rows.groupby("seed")), MAX_SEEDS):
            is_unsure = charts.is_unsure(run)
            sure = run[column].mask(is_unsure)
            axes.plot(run["trials"], sure, ".-", color=BLUE, linewidth=0.7, alpha=0.7)
            if is_unsure.any():
                style.with_intervals(axes, run["trials"][is_unsure], run[is_unsure], BLUE)
    return list(zip(grid, runs.values(), strict=True))
