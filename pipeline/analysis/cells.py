"""Tables as a person reads them, at the terminal and on the page."""

import shlex
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from pipeline.analysis import duels, views
from pipeline.analysis.study import Study, plain, rule_in
from pipeline.comparison.verdicts import CONSISTENT, INCONSISTENT, UNINFORMATIVE
from pipeline.store.columns import RUN
from pipeline.support.wording import amount, counted, figure, one_in, percent

LONGEST_FRACTION = 40


class Cells(NamedTuple):
    """A column of text."""

    heading: str
    texts: list[str]
    numeric: bool = False
    order: list[Any] | None = None  # what to sort it by, if not the text


def varying(study: Study) -> list[str]:
    """The columns that tell a study's experiments apart."""
    last = [
        name for name in ("seed", "trials") if study.is_played and study.runs[name].nunique() > 1
    ]
    return [*study.swept, *last]


def in_common(study: Study) -> str:
    """What a study's experiments share, written like a label."""
    row, differing = study.runs.iloc[0], varying(study)
    labelled = [name for name in study.variants if rule_in(row["experiment"], name) is not None]
    shared = [*labelled, *(("seed", "trials") if study.is_played else ())]
    pairs = (f"{name}={shlex.quote(plain(row[name]))}" for name in shared if name not in differing)
    return " ".join([study.game.name, *pairs])


def column(
    frame: pd.DataFrame, name: str, show: Callable[[Any], str], heading: str = ""
) -> list[Cells]:
    """A column of a frame as text; or nothing, if it has no values."""
    if name not in frame or frame[name].isna().all():
        return []
    values, numeric = frame[name].tolist(), frame[name].dtype.kind in "iuf"
    missing = frame[name].isna().tolist()
    texts = ["" if absent else show(value) for value, absent in zip(values, missing, strict=True)]
    return [Cells(heading or name, texts, numeric, values if numeric else None)]


def keys(frame: pd.DataFrame, names: Sequence[str]) -> list[Cells]:
    """The columns that say which experiment a row is about."""
    return [c for name in names for c in column(frame, name, amount if name == "trials" else plain)]


def keys_in(study: Study, frame: pd.DataFrame) -> list[Cells]:
    """The same for rows of a study, in which strategies with one name are told apart."""
    seats = {s: study.variants[s].reindex(frame["experiment"]).to_numpy() for s in study.game.seats}
    return keys(frame.assign(**seats), varying(study))


def measures(frame: pd.DataFrame) -> list[Cells]:
    """The rest of any rows of `rates`, `statistics` or `distributions`."""
    cells = column(frame, "outcome", str) + column(frame, "statistic", str)
    if "value" in frame:
        more = zip(frame["value"], frame["or_more"], strict=True)
        cells.append(Cells("value", [f"{v}{' or more' * pooled}" for v, pooled in more], True))
        cells += column(frame, "hits", amount)
    cells += column(frame, "rate", percent, "simulated") + column(
        frame, "mean", figure, "simulated"
    )
    if "ci_low" in frame:
        ends = zip(frame["ci_low"], frame["ci_high"], strict=True)
        texts = [f"{percent(low)} to {percent(high)}" for low, high in ends]
        cells.append(Cells("95% interval", texts, True, frame["ci_low"].tolist()))
    if "mean" in frame:
        cells += column(frame, "std_error", "{:.2g}".format, "std error")
    cells += column(frame, "exact", percent) + column(frame, "exact_mean", figure, "exact mean")
    if "trials" not in frame:
        cells += column(frame, "exact", one_in, "odds")
        fractions = column(frame, "exact_fraction", _fraction, "fraction")
        cells += [fraction for fraction in fractions if any(fraction.texts)]
    cells += column(frame, "z", z_score) or column(frame, "p_value", "{:.2g}".format, "p")
    if "verdict" in frame:
        pairs = zip(frame["verdict"], frame["trials_needed"], strict=True)
        cells.append(Cells("verdict", [verdict(*pair) for pair in pairs]))
    return cells


def summary(study: Study, rows: pd.DataFrame) -> list[Cells]:
    """The rest of some rows of a study's summary: the exact values, and the first one simulated."""
    names, cells = views.column_names(study), list[Cells]()
    for measure in study.by_run:
        cells += column(rows, names[measure], measure.show)
        if measure is study.by_run[0]:
            cells += column(rows, views.SIMULATED + names[measure], measure.show, "(simulated)")
    cells += column(rows, names["edge"], lambda edge: duels.show_edge(study, edge))
    return cells + column(rows, "verdict", str)


def ranking(study: Study, rows: pd.DataFrame) -> list[Cells]:
    """Some rows of a study's ranking."""
    rules = [name for name in study.swept if name not in study.game.seats]
    score, show = ("share", percent) if "share" in rows else ("lead", figure)
    return [
        *keys(rows, [f"parameter_{n}" if f"parameter_{n}" in rows else n for n in rules]),
        *keys(rows, ["seat"] if (rows["seat"] != duels.BOTH).any() else []),
        *keys(rows, ["rank", "strategy"]),
        *column(rows, score, show),
        *column(rows, views.SIMULATED + score, show, "(simulated)"),
        *keys(rows, ["pairings"]),
    ]


def verdict(word: str, trials_needed: float) -> str:
    """A verdict, with its remedy if it has one."""
    return f"{word}: needs {amount(trials_needed)} trials" if word == UNINFORMATIVE else word


def size(experiments: pd.DataFrame) -> tuple[int, int]:
    """How many distinct experiments there are, and how many distinct trials."""
    runs = experiments[RUN].drop_duplicates()
    return len(runs), sum(runs.groupby(["experiment", "seed"])["trials"].max().tolist())


def outcome_of_tests(experiments: pd.DataFrame, verdicts: pd.Series) -> str:
    """What was played and how the tests came out, in a sentence."""
    counts, (runs, trials) = verdicts.value_counts(), size(experiments)
    others = [f"{counts[w]:,} {w}" for w in (INCONSISTENT, UNINFORMATIVE) if w in counts]
    agreeing = f"{counts.get(CONSISTENT, 0):,} of {counted(len(verdicts), 'test')} consistent"
    played = f"{counted(runs, 'experiment')}, {counted(trials, 'trial')}"
    return f"{played}: {', '.join([agreeing, *others])}."


def needing_attention(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows that are not consistent, the worst first."""
    rows = frame[frame["verdict"] != CONSISTENT]
    return rows.sort_values(["verdict", "p_adjusted", "trials_needed"], kind="stable")


def z_score(z: float) -> str:
    """A number of standard deviations."""
    return f"{z:+z.2f}" if abs(z) < 1e4 else "> +9999" if z > 0 else "< -9999"


def _fraction(text: str) -> str:
    return text if len(text) <= LONGEST_FRACTION else ""
