"""Tables as a person reads them, at the terminal and on the page."""

import functools
import itertools
import shlex
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from pipeline.analysis import duels, margins, views
from pipeline.analysis.study import Study, plain, rule_in
from pipeline.comparison.verdicts import CONSISTENT, INCONSISTENT, UNINFORMATIVE, UNSOLVED
from pipeline.description import OURS
from pipeline.store.columns import RUN
from pipeline.support.wording import amount, counted, figure, listing, one_in, percent

LONGEST_FRACTION = 40
MAX_PAIRS = 4
MARGINS = "After ± stands the reach of a simulated value's 95% interval."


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
        cells.append(_values(frame))
        cells += column(frame, "hits", amount)
    cells += column(frame, "rate", percent, "simulated") + column(
        frame, "mean", figure, "simulated"
    )
    if "ci_low" in frame and "rate" in frame:
        cells.append(_intervals(frame, percent))
    elif "ci_low" in frame and (frame["verdict"] == UNSOLVED).any():
        cells.append(_intervals(frame, figure))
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


def is_binned(frame: pd.DataFrame) -> bool:
    """Whether some rows hold a range of values."""
    return OURS + "value_to" in frame and bool(frame[OURS + "value_to"].notna().any())


def _values(frame: pd.DataFrame) -> Cells:
    values = frame["value"]
    tops = frame[OURS + "value_to"].fillna(values) if is_binned(frame) else values
    texts = [
        f"{value} to {top}" if top != value else f"{value}{' or more' * pooled}"
        for value, top, pooled in zip(values, tops, frame["or_more"], strict=True)
    ]
    return Cells("values (binned)" if is_binned(frame) else "value", texts, True)


def _intervals(frame: pd.DataFrame, show: Callable[[float], str]) -> Cells:
    def text(row: dict[str, float]) -> str:
        if pd.notna(row["ci_low"]):
            return f"{show(row['ci_low'])} to {show(row['ci_high'])}"
        return margins.why_none(row)

    rows = frame.filter(["ci_low", "ci_high", "std_error", "trials"]).to_dict("records")
    return Cells("95% interval", list(map(text, rows)), True, frame["ci_low"].tolist())


def summary(study: Study, rows: pd.DataFrame) -> list[Cells]:
    """The rest of some rows of a study's summary: the exact values, and the first one simulated.

    If any variant is unsolved, each is given as simulated, with its margin.
    """
    names, cells = views.column_names(study), list[Cells]()

    def simulated(name: str, own: pd.DataFrame, show: Callable[[float], str]) -> list[Cells]:
        if study.unsolved.empty or own.empty:
            return []
        lined_up = rows[RUN].merge(own, how="left", on=RUN)
        texts = [
            margins.worded(row, show) if pd.notna(row["simulated"]) else ""
            for row in lined_up.to_dict("records")
        ]
        return [Cells(f"{name} (simulated)", texts, True, lined_up["simulated"].tolist())]

    for measure in study.by_run:
        cells += column(rows, names[measure], measure.show)
        cells += simulated(names[measure], measure.rows, measure.show)
        if measure is study.by_run[0] and study.unsolved.empty:
            cells += column(rows, views.SIMULATED + names[measure], measure.show, "(simulated)")
    show_edge = functools.partial(duels.show_edge, study)
    cells += column(rows, names["edge"], show_edge)
    cells += simulated(names["edge"], duels.edges(study, study.by_run, study.key), show_edge)
    return cells + column(rows, "verdict", str)


def ranking(study: Study, rows: pd.DataFrame) -> list[Cells]:
    """Some rows of a study's ranking."""
    rules = study.swept_rules
    score, show = ("share", percent) if "share" in rows else ("lead", figure)
    return [
        *keys(rows, [f"parameter_{n}" if f"parameter_{n}" in rows else n for n in rules]),
        *keys(rows, ["seat"] if (rows["seat"] != duels.BOTH).any() else []),
        *keys(rows, ["rank", "strategy"]),
        *column(rows, score, show),
        *column(
            rows,
            views.SIMULATED + score,
            show,
            "(simulated)" if rows[score].notna().any() else f"{score} (simulated)",
        ),
        *_open_ranks(study, rows, show),
        *keys(rows, ["pairings"]),
    ]


def _open_ranks(study: Study, rows: pd.DataFrame, show: Callable[[float], str]) -> list[Cells]:
    if "ci_low" not in rows:
        return []
    ranks = rows[list(views.open_rank_names(study).values())].to_numpy(float)
    texts = [
        "" if pd.isna(best) else f"{best:.0f}" + f" to {worst:.0f}" * bool(worst > best)
        for best, worst in ranks
    ]
    intervals = _intervals(rows, show)
    of_unsolved = [text if rank else "" for text, rank in zip(intervals.texts, texts, strict=True)]
    could_rank = Cells("could rank", texts, True, ranks[:, 0].tolist())
    return [intervals._replace(texts=of_unsolved), could_rank]


def not_separated(study: Study) -> str:
    """Which neighbours in a ranking by simulation have intervals that overlap, in a sentence."""
    unsolved = [one for one in duels.tournaments(study) if not one.is_solved]
    pairs = [
        f"{above['strategy']} from {below['strategy']}" + f" ({one.rules})" * bool(one.rules)
        for one in unsolved
        for above, below in itertools.pairwise(one.ranking().to_dict("records"))
        if above["seat"] == below["seat"] and not above["low"] > below["high"]
    ]
    if not pairs:
        return "Ranked by simulation; the intervals separate every rank." if unsolved else ""
    more = [counted(len(pairs) - MAX_PAIRS, "more pair")] * (len(pairs) > MAX_PAIRS)
    named = listing([*pairs[:MAX_PAIRS], *more], "or")
    return f"Ranked by simulation; the intervals cannot separate {named}."


def of_view(study: Study, rows: pd.DataFrame) -> list[Cells]:
    """The rest of some rows of `quantiles`, `tails`, `differences`, or a lone player's ranking."""
    top = rows.get(OURS + "value_to")
    rows = rows.drop(columns=rows.columns.intersection(study.variants.columns))
    rows = rows.rename(columns=lambda name: name.removeprefix(OURS))
    rows = rows if top is None else rows.assign(**{OURS + "value_to": top})
    is_chance = "exact_at_least" in rows or (
        "rank" in rows and study.lone_goal in study.game.outcomes
    )
    show: Callable[[Any], str] = percent if is_chance else str if "level" in rows else figure
    found = keys(rows, ["rank", "strategy", "statistic", "measure", "level"])
    found += column(rows, "value", str) if top is None else [_values(rows.assign(or_more=False))]
    for name in ("at_least", "difference", "simulated_worth"):
        found += column(rows, name, show)
    if "ci_low" in rows:
        ends = (
            ["?" if pd.isna(n) else show(n) for n in rows[end]] for end in ("ci_low", "ci_high")
        )
        found.append(Cells("95% interval", list(map("{} to {}".format, *ends)), True))
    for name in (
        "exact_at_least",
        "at_most",
        "exact_at_most",
        "worth",
        *["exact"] * study.is_played,
    ):
        found += column(rows, name, show)
    return found + column(rows, "p_adjusted", "{:.2g}".format) + keys(rows, ["reading", "note"])


def verdict(word: str, trials_needed: float) -> str:
    """A verdict, with its remedy if it has one."""
    has_remedy = word == UNINFORMATIVE and pd.notna(trials_needed)
    return f"{word}: needs {amount(trials_needed)} trials" if has_remedy else word


def size(experiments: pd.DataFrame) -> tuple[int, int]:
    """How many distinct experiments there are, and how many distinct trials."""
    runs = experiments[RUN].drop_duplicates()
    return len(runs), sum(runs.groupby(["experiment", "seed"])["trials"].max().tolist())


def outcome_of_tests(experiments: pd.DataFrame, verdicts: pd.Series) -> str:
    """What was played and how the tests came out, in a sentence."""
    counts, (runs, trials) = verdicts.value_counts(), size(experiments)
    others = [f"{counts[w]:,} {w}" for w in (INCONSISTENT, UNINFORMATIVE) if w in counts]
    unsolved = counts.get(UNSOLVED, 0)
    tests = len(verdicts) - unsolved
    agreeing = f"{counts.get(CONSISTENT, 0):,} of {counted(tests, 'test')} consistent"
    played = f"{counted(runs, 'experiment')}, {counted(trials, 'trial')}"
    if unsolved and not tests:
        return f"{played}: simulated and not solved, so nothing is tested."
    untested = f"; {counted(unsolved, 'row')} unsolved, and not tested" if unsolved else ""
    return f"{played}: {', '.join([agreeing, *others])}{untested}."


def needing_attention(frame: pd.DataFrame) -> pd.DataFrame:
    """The tests that are not consistent, the worst first."""
    rows = frame[~frame["verdict"].isin([CONSISTENT, UNSOLVED])]
    return rows.sort_values(["verdict", "p_adjusted", "trials_needed"], kind="stable")


def z_score(z: float) -> str:
    """A number of standard deviations."""
    return f"{z:+z.2f}" if abs(z) < 1e4 else "> +9999" if z > 0 else "< -9999"


def _fraction(text: str) -> str:
    return text if len(text) <= LONGEST_FRACTION else ""
