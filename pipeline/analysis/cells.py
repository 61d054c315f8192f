"""Tables as a person reads them, at the terminal and on the page."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from pipeline.analysis import duels, given, margins, seats, views
from pipeline.analysis.study import Study, plain, rule_in
from pipeline.comparison.binomial import Z_95
from pipeline.comparison.tables import are_chances
from pipeline.comparison.verdicts import CONSISTENT, UNINFORMATIVE, UNSOLVED
from pipeline.description import Description
from pipeline.support.reals import written, written_alike
from pipeline.support.wording import (
    amount,
    figure,
    one_in,
    percent,
    rounded,
    significant,
)

LONGEST_FRACTION = 40
MARGINS = "A value with ± is simulated, and ± gives its 95% interval."

Show = Callable[[Any], str]  # writes a value


class Cells(NamedTuple):
    """A column of text."""

    heading: str
    texts: list[str]
    numeric: bool = False
    order: list[Any] | None = None  # what to sort it by, if not the text


def varying(study: Study) -> list[str]:
    """The columns that tell a study's experiments apart."""
    of_runs = ("seed", "trials") if study.is_played else ()
    return [*study.swept, *(name for name in of_runs if study.runs[name].nunique() > 1)]


def in_common(study: Study) -> str:
    """What a study's experiments share, written like a label."""
    row, differing = study.runs.iloc[0].copy(), varying(study)
    if study.is_played and (played := given.as_played(study.runs)["trials"]).nunique() == 1:
        row["trials"], differing = played.iloc[0], [n for n in differing if n != "trials"]
    labelled = [name for name in study.variants if rule_in(row["experiment"], name) is not None]
    shared = [*labelled, *(("seed", "trials") if study.is_played else ())]
    pairs = (f"{name}={shlex.quote(plain(row[name]))}" for name in shared if name not in differing)
    return " ".join([study.game.name, *pairs])


def column(frame: pd.DataFrame, name: str, show: Show, heading: str = "") -> list[Cells]:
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
    """The key columns for rows of a study. Different strategies with one name are told apart."""
    named = {s: study.variants[s].reindex(frame["experiment"]).to_numpy() for s in study.game.seats}
    return keys(frame.assign(**named), varying(study))


def measures(frame: pd.DataFrame, games: Mapping[str, Description] = {}) -> list[Cells]:
    """The columns after the keys, for rows of `rates`, `statistics` or `distributions`."""
    cells = _measures(frame, figure)
    if "exact_mean" not in frame or "statistic" not in frame:
        return cells
    if not (is_chance := are_chances(frame, games)).any():
        return cells
    named = frame.assign(statistic="chance of " + frame["statistic"].astype(str))
    in_percent = [
        c._replace(texts=[""] * len(frame)) if c.heading in ("sd", "std error") else c
        for c in _measures(named, percent)
    ]
    mixed = _mixed(is_chance, in_percent, cells)
    return [c._replace(heading="exact") if c.heading == "exact mean" else c for c in mixed]


def _mixed(is_first: Any, first: Sequence[Cells], second: Sequence[Cells]) -> list[Cells]:
    """Columns with each row from one of two wordings of them. An empty column is left out."""
    columns = (
        b._replace(
            texts=[x if it else y for it, x, y in zip(is_first, a.texts, b.texts, strict=True)]
        )
        for a, b in zip(first, second, strict=True)
    )
    return [column for column in columns if any(column.texts)]


def _measures(frame: pd.DataFrame, show_mean: Show) -> list[Cells]:
    cells = column(frame, "outcome", str) + column(frame, "statistic", str)
    if "value" in frame:
        cells += [_values(frame), *column(frame, "hits", amount)]
    cells += _simulated_rates(frame) + _simulated_means(frame, show_mean)
    cells += column(frame, "exact", percent) + _exact_means(frame, show_mean)
    sds = frame.reindex(columns=["exact_sd", "sd"]).astype(float)
    cells += column(sds.bfill(axis="columns"), "exact_sd", significant, "sd")
    if "trials" not in frame:
        cells += column(frame, "exact", one_in, "odds")
        fractions = frame.filter(["exact_fraction"])
        is_short = fractions.map(lambda text: len(str(text)) <= LONGEST_FRACTION)
        cells += column(fractions.where(is_short), "exact_fraction", str, "fraction")
    cells += column(frame, "z", z_score) or column(frame, "p_value", "{:.2g}".format, "p")
    if "verdict" in frame:
        pairs = zip(frame["verdict"], frame["trials_needed"], strict=True)
        cells.append(Cells("verdict", [verdict(*pair) for pair in pairs]))
    return cells


def _exact_means(frame: pd.DataFrame, show: Show) -> list[Cells]:
    found = column(frame, "exact_mean", show, "exact mean")
    if not found:
        return []
    rows = frame.reindex(columns=["exact_mean", "exact_sd"]).astype(float).to_numpy()
    texts = ["" if pd.isna(mean) else margins.exactly(mean, sd, show) for mean, sd in rows]
    return [found[0]._replace(texts=texts)]


def _simulated_rates(frame: pd.DataFrame) -> list[Cells]:
    if "rate" not in frame:
        return []
    rate = frame["rate"]
    if "ci_low" in frame:
        return _with_interval(frame, "rate", percent, "simulated")
    error = (rate * (1 - rate) / frame["trials"]) ** 0.5
    return _rounded(rate, Z_95 * error, percent, "simulated")


def _simulated_means(frame: pd.DataFrame, show: Show) -> list[Cells]:
    """A solved mean has the standard error that its exact distribution gives, as its test does."""
    if "mean" not in frame:
        return []
    numbers = frame.reindex(columns=["exact_sd", "std_error"]).astype(float)
    error = (numbers["exact_sd"] / frame["trials"] ** 0.5).fillna(numbers["std_error"])
    errors = column(error.to_frame("std error"), "std error", significant)
    if "ci_low" in frame and (frame["verdict"] == UNSOLVED).any():
        return _with_interval(frame, "mean", show, "simulated") + errors
    # Trials that have missed a jackpot vary less, and their mean keeps the digits that they give.
    least = error.clip(upper=numbers["std_error"].where(numbers["std_error"] > 0))
    return _rounded(frame["mean"], Z_95 * least, show, "simulated") + errors


def _rounded(values: pd.Series, margin: pd.Series, show: Show, heading: str) -> list[Cells]:
    """A column of simulated values, each rounded to its margin; or nothing, if it is empty."""
    pairs = zip(values, margin, strict=True)
    texts = ["" if pd.isna(value) else rounded(value, size, show) for value, size in pairs]
    return [Cells(heading, texts, True, values.tolist())] if any(texts) else []


def _with_interval(frame: pd.DataFrame, name: str, show: Show, heading: str) -> list[Cells]:
    """A column of simulated values, and a column of their 95% intervals."""
    value = frame[name]
    margin = (frame["ci_high"] - value).clip(lower=value - frame["ci_low"])
    rows = frame.filter(["ci_low", "ci_high", "std_error", "trials"]).to_dict("records")
    texts = [
        interval(row["ci_low"], row["ci_high"], size, show) or margins.why_none(row)
        for row, size in zip(rows, margin, strict=True)
    ]
    texts = [text if is_known else "" for text, is_known in zip(texts, value.notna(), strict=True)]
    intervals = Cells("95% interval", texts, True, frame["ci_low"].tolist())
    return [*_rounded(value, margin, show, heading), intervals]


def interval(low: float, high: float, margin: float, show: Show) -> str:
    """An interval with its ends rounded to a margin; or nothing, if it is unknown."""
    return "" if pd.isna(low) else f"{rounded(low, margin, show)} to {rounded(high, margin, show)}"


def is_binned(frame: pd.DataFrame) -> bool:
    """Whether some rows hold a range of values."""
    return "value_to" in frame and bool(frame["value_to"].notna().any())


def _values(frame: pd.DataFrame) -> Cells:
    values = frame["value"]
    tops = frame["value_to"].astype(float).fillna(values) if is_binned(frame) else values
    lows = values.groupby(frame.get("statistic", lambda _: 0), observed=True).transform(
        written_alike
    )
    texts = [
        f"{low} or more" if pooled else _span(value, top) if top > value else low
        for low, value, top, pooled in zip(lows, values, tops, frame["or_more"], strict=True)
    ]
    return Cells("values (binned)" if is_binned(frame) else "value", texts, True)


def summary(study: Study, rows: pd.DataFrame) -> list[Cells]:
    """The columns after the keys, for rows of a study's summary.

    Each value is exact, or else simulated with its margin. If all are exact, the first measure is
    also shown as simulated.
    """
    names, cells = views.column_names(study), list[Cells]()
    for measure in (*study.by_run, *seats.of_seats(study, by_run=True)):
        lined_up = rows[study.key].merge(measure.rows, how="left", on=study.key)
        values = margins.with_texts(lined_up, measure.show)
        heading = measure.words if measure.is_truth else names.get(measure) or names[measure.name]
        cells += known(heading, values)
        if measure is study.by_run[0] and study.is_played and study.unsolved.empty:
            cells += _rounded(values["simulated"], margins.of(values), measure.show, "(simulated)")
        if "exact_sd" in values:
            cells += column(margins.sd(values).to_frame("sd"), "sd", significant)
    return cells + column(rows, "verdict", str)


def known(heading: str, rows: pd.DataFrame) -> list[Cells]:
    """A column from rows that have a `value` and its `text`; or nothing, if it is empty."""
    texts = rows["text"].astype(object).fillna("").tolist()
    return [Cells(heading, texts, True, rows["value"].tolist())] if any(texts) else []


def ranking(study: Study, rows: pd.DataFrame) -> list[Cells]:
    """The columns for rows of a study's ranking. A simulated score has its margin."""
    score, show = ("share", percent) if "share" in rows else ("lead", figure)
    names = {column: name for name, column in views.score_names(score).items()}
    scores = rows.reindex(columns=list(names)).rename(columns=names)
    scores["exact"] = scores["exact"].mask(scores["low"].notna())  # it is ranked by simulation
    rules = [f"parameter_{n}" if f"parameter_{n}" in rows else n for n in study.swept_rules]
    seat = ["seat"] if (~rows["seat"].isin([duels.BOTH, seats.ALL])).any() else []
    cells = keys(rows, [*rules, *seat, "rank", "strategy"])
    cells += known(score, margins.with_texts(scores, show))
    if "ci_low" in rows:
        ranks = rows[list(views.open_rank_names(study).values())].to_numpy(float)
        texts = ["" if pd.isna(best) else _span(int(best), int(worst)) for best, worst in ranks]
        cells.append(Cells("could rank", texts, True, ranks[:, 0].tolist()))
    return cells + keys(rows, ["pairings"])


def _span(low: float, high: float) -> str:
    return f"{written(low)} to {written(high)}" if high > low else written(low)


def of_view(study: Study, rows: pd.DataFrame) -> list[Cells]:
    """The columns after the keys, for `quantiles`, `tails`, `differences` or a one-seat ranking."""
    rows = rows.drop(columns=rows.columns.intersection(study.variants.columns))
    goal = study.measure_of(study.lone_goal) if "rank" in rows else None
    is_chance = "exact_at_least" in rows or (goal and goal.kind == "chance")
    cells = _of_view(study, rows, percent if is_chance else written if "level" in rows else figure)
    if "measure" not in rows or not study.game.chances:
        return cells
    chances = (m for m in study.measures if m.kind == "chance")  # which all have one unit
    words = rows["measure"].map({m.column: m.words if m.is_truth else m.column for m in chances})
    in_percent = _of_view(study, rows.assign(measure=words.fillna("")), _points)
    return _mixed(words.notna(), in_percent, cells)


def _points(difference: float) -> str:
    """A difference of two chances."""
    return f"{significant(100 * difference, 5)}%"


def _of_view(study: Study, rows: pd.DataFrame, show: Show) -> list[Cells]:
    cells = keys(rows, ["rank", "strategy", "statistic", "measure", "level"])
    cells += (
        [_values(rows.assign(or_more=False))]
        if "value" in rows and "level" not in rows
        else column(rows, "value", written)
    )
    if "ci_low" not in rows:
        cells += column(rows, "difference", show)
    elif "level" in rows:
        ends = (["?" if pd.isna(n) else written(n) for n in rows[e]] for e in ("ci_low", "ci_high"))
        cells.append(Cells("95% interval", list(map("{} to {}".format, *ends)), True))
    else:
        (name,) = rows.filter(["at_least", "difference", "simulated_worth"])
        cells += _with_interval(rows, name, show, name)
    cells += column(rows, "exact_at_least", show)
    if "at_most" in rows:
        margin = (rows["at_most_ci_high"] - rows["at_most_ci_low"]) / 2
        cells += _rounded(rows["at_most"], margin, show, "at_most")
    cells += column(rows, "exact_at_most", show) + column(rows, "worth", show)
    if study.is_played:
        cells += column(rows, "exact", show)
    return cells + column(rows, "p_adjusted", "{:.2g}".format) + keys(rows, ["reading", "note"])


def verdict(word: str, trials_needed: float) -> str:
    """A verdict. An uninformative one says how many trials it needs."""
    has_remedy = word == UNINFORMATIVE and pd.notna(trials_needed)
    return f"{word}: needs {amount(trials_needed)} trials" if has_remedy else word


def needing_attention(frame: pd.DataFrame) -> pd.DataFrame:
    """The tests that are not consistent, the worst first."""
    rows = frame[~frame["verdict"].isin([CONSISTENT, UNSOLVED])]
    return rows.sort_values(["verdict", "p_adjusted", "trials_needed"], kind="stable")


def z_score(z: float) -> str:
    """A number of standard deviations."""
    return f"{z:+z.2f}" if abs(z) < 1e4 else "> +9999" if z > 0 else "< -9999"
