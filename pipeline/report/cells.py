"""Tables as a person reads them, at the terminal and on the page."""

import shlex
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from pipeline.comparison.verdicts import CONSISTENT, INCONSISTENT, UNINFORMATIVE
from pipeline.store.columns import KEY
from pipeline.wording import amount, counted, figure, one_in, percent

_FIRST_MEASURES = ("outcome", "statistic")


class Cells(NamedTuple):
    """A column of text."""

    heading: str
    texts: list[str]
    numeric: bool = False
    order: list[Any] | None = None  # what to sort it by, if not the text


def varying(experiments: pd.DataFrame) -> list[str]:
    """The columns that tell these experiments apart: the game, its parameters, seed and trials."""
    last = [name for name in ("seed", "trials") if name in experiments]
    return [n for n in (*experiments.loc[:, "game":], *last) if experiments[n].nunique() > 1]


def in_common(frame: pd.DataFrame) -> str:
    """What the rows share, written like a label."""
    row, differing = frame.iloc[0], varying(frame)
    if "game" in differing:
        words = []
    else:
        name, *pairs = shlex.split(row["experiment"])
        split = (pair.partition("=") for pair in pairs)
        words = [
            name,
            *(f"{k}={shlex.quote(plain(row[k]))}" for k, _, _ in split if k not in differing),
        ]
    shared = [name for name in ("seed", "trials") if name in frame and name not in differing]
    return " ".join([*words, *(f"{name}={row[name]}" for name in shared)])


def plain(value: Any) -> str:
    """A parameter's value."""
    if pd.isna(value):
        return ""
    return str(value).lower() if pd.api.types.is_bool(value) else str(value)


def describe(row: pd.Series, keys: Sequence[str], named: bool = True) -> str:
    """Some of a row's keys in a few words."""
    values = ((key, plain(row[key])) for key in keys if pd.notna(row[key]))
    return ", ".join(f"{k}={text}" if named and k != "outcome" else text for k, text in values)


def columns(frame: pd.DataFrame, keys: list[str]) -> list[Cells]:
    """The rows of any table, introduced by these key columns."""

    def column(heading: str, name: str, show: Callable[[Any], str]) -> list[Cells]:
        if name not in frame or frame[name].isna().all():
            return []
        values = frame[name].tolist()
        numeric = frame[name].dtype.kind in "iuf"
        texts = ["" if pd.isna(value) else show(value) for value in values]
        return [Cells(heading, texts, numeric, values if numeric else None)]

    simulated = "trials" in frame
    cells = [c for key in keys for c in column(key, key, amount if key == "trials" else plain)]
    for name in _FIRST_MEASURES:
        cells += column(name, name, str)
    if "value" in frame:
        more = zip(frame["value"], frame["or_more"], strict=True)
        cells.append(Cells("value", [f"{v}{' or more' * pooled}" for v, pooled in more], True))
        cells += column("hits", "hits", amount)
    cells += column("simulated", "rate", percent) + column("simulated", "mean", figure)
    if "ci_low" in frame:
        ends = zip(frame["ci_low"], frame["ci_high"], strict=True)
        texts = [_interval(low, high) for low, high in ends]
        cells.append(Cells("95% interval", texts, True, frame["ci_low"].tolist()))
    if "mean" in frame:
        cells += column("std error", "std_error", "{:.2g}".format)
    cells += column("exact", "exact", percent) + column("exact mean", "exact_mean", figure)
    if not simulated:
        cells += column("odds", "exact", one_in)
        fractions = column("fraction", "exact_fraction", lambda text: text * (len(text) <= 40))
        cells += [fraction for fraction in fractions if any(fraction.texts)]
    cells += column("z", "z", _z) or column("p", "p_value", "{:.2g}".format)
    if "verdict" in frame:
        pairs = zip(frame["verdict"], frame["trials_needed"], strict=True)
        cells.append(Cells("verdict", [verdict(*pair) for pair in pairs]))
    return cells


def verdict(word: str, trials_needed: float) -> str:
    """A verdict, with its remedy if it has one."""
    return f"{word}: needs {amount(trials_needed)} trials" if word == UNINFORMATIVE else word


def size(experiments: pd.DataFrame) -> tuple[int, int]:
    """How many experiments there are, and how many distinct trials."""
    runs = experiments[KEY].drop_duplicates()
    return len(runs), sum(runs.groupby(["experiment", "seed"])["trials"].max().tolist())


def agreement(verdicts: pd.Series) -> str:
    """How the tests came out, in a sentence."""
    counts = verdicts.value_counts()
    others = [
        f"{counts[word]:,} {word}" for word in (INCONSISTENT, UNINFORMATIVE) if word in counts
    ]
    agreeing = f"{counts.get(CONSISTENT, 0):,} of {counted(len(verdicts), 'test')} consistent"
    return ", ".join([agreeing, *others])


def needing_attention(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows that are not consistent, the worst first."""
    rows = frame[frame["verdict"] != CONSISTENT]
    return rows.sort_values(["verdict", "p_adjusted", "trials_needed"], kind="stable")


def _interval(low: float, high: float) -> str:
    if 0 < low < 1e-6:  # too small for a percentage, and both ends should be written alike
        return f"{low:.3g} to {high:.3g}"
    return f"{percent(low)} to {percent(high)}"


def _z(z: float) -> str:
    return f"{z:+z.2f}" if abs(z) < 1e4 else "> +9999" if z > 0 else "< -9999"
