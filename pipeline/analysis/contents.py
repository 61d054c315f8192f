"""What the page says, apart from its figures."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.analysis import cells, footnotes, margins, quantiles, seats, views
from pipeline.analysis.aim import SEAT_GAP
from pipeline.analysis.cells import Cells
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study, plain, studies
from pipeline.comparison.verdicts import INCONSISTENT, UNINFORMATIVE, UNSOLVED
from pipeline.description import SOLVED
from pipeline.store.columns import KEY, RUN
from pipeline.store.frames import TESTED, Results
from pipeline.support.wording import counted, printable, significant

ROWS_IN_THE_TEXT = 2000  # later rows are JSON, which the page's script shows on request
PHONE_LETTERS = 44  # that fit across a phone, in a table
ANY = "any"  # in place of the value of a word that a formula lacks
PERCENTILES = {"median": 0.5, "95th percentile": 0.95}


@dataclass(frozen=True)
class Listing:
    """A table on the page."""

    caption: str
    columns: Sequence[Cells]
    # Columns that only the filter sees, each with a value for every row or one for all.
    hidden: Sequence[tuple[str, list[str]]] = ()
    notes: Sequence[str] = ()
    keys: int = 1  # the first columns, which say what a row is about and so stay in sight

    @property
    def is_wide(self) -> bool:
        """Whether its columns would not fit side by side on a phone. No number may wrap."""
        letters = 0
        for column in self.columns:
            texts = column.texts if column.numeric else " ".join(column.texts).split()
            words = [*texts, *column.heading.replace("_", "_ ").split()]
            letters += 2 + max(map(len, words), default=0)
        return len(self.columns) > 4 or letters > PHONE_LETTERS

    @property
    def size(self) -> int:
        """How many rows it has."""
        return len(self.columns[0].texts)

    @property
    def example(self) -> str:
        """A filter that keeps some of its rows, to show how one is written."""
        column = next((c for c in self.columns if len(set(c.texts)) > 1), self.columns[0])
        return f"{column.heading}={shlex.quote(next(filter(None, column.texts), ''))}"

    def rows(self, in_the_text: bool) -> list[list[Any]]:
        """The first rows, or the others. A cell is its text, or that with a number to sort by."""
        part = slice(ROWS_IN_THE_TEXT) if in_the_text else slice(ROWS_IN_THE_TEXT, None)
        columns: list[list[Any]] = []
        for column in self.columns:
            texts = list(map(printable, column.texts[part]))
            numbers = column.order and [
                0 if pd.isna(n) or math.isinf(n) else n for n in column.order[part]
            ]
            columns.append(list(zip(texts, numbers, strict=True)) if numbers else texts)
        return [list(row) for row in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Banner:
    """How all the tests came out."""

    state: str  # a verdict, or nothing if all is well
    headline: str
    detail: str


def every_test(configs: Sequence[Results], table: str) -> pd.DataFrame:
    """A table's tests in all configs. A repeated test counts once, with its worst verdict."""
    name = "outcome" if table == "rates" else "statistic"
    parts = [config.tables[table].drop(columns=config.parameters) for config in configs]
    rows = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
    failed_first = rows.sort_values("verdict", key=lambda v: v != INCONSISTENT, kind="stable")
    return failed_first.drop_duplicates([*RUN, name, "hits" if table == "rates" else "mean"])


def banner(configs: Sequence[Results]) -> Banner:
    """Says whether the simulations agree with the exact answers."""
    tests = pd.concat([every_test(configs, t)[["verdict", "trials_needed"]] for t in TESTED])
    experiments = pd.concat([config.experiments for config in configs])
    detail = footnotes.outcome_of_tests(experiments, tests["verdict"])
    is_solved = tests["verdict"] != UNSOLVED
    if not (tests := tests[is_solved]).size:
        return Banner(UNSOLVED, "These results are simulated, and nothing checks them.", detail)
    if failed := int((tests["verdict"] == INCONSISTENT).sum()):
        headline = f"Simulation and exact answer disagree in {counted(failed, 'test')}."
        return Banner(INCONSISTENT, headline, detail)
    weak, uncertain = (tests["verdict"] == UNINFORMATIVE).sum(), (tests["trials_needed"] > 1).sum()
    if weak and 2 * weak >= uncertain:
        which = "" if weak == uncertain else f", in {counted(weak, 'test')}"
        headline = f"There were too few trials to tell whether the simulations agree{which}."
        return Banner(UNINFORMATIVE, headline, detail)
    if not is_solved.all():
        headline = "No solved game disagrees with its simulation; the others are only simulated."
        return Banner(UNSOLVED, headline, detail)
    return Banner("", "No simulation disagrees with its exact answer.", detail)


def left_out(gone: Sequence[Results]) -> str:
    """A sentence for the banner, which says that it leaves out these configs."""
    if not gone:
        return ""
    failed = sum(int((every_test(gone, t)["verdict"] == INCONSISTENT).sum()) for t in TESTED)
    which = f"{counted(len(gone), 'config')} that {'is' if len(gone) == 1 else 'are'} gone"
    failures = f", with {counted(failed, 'inconsistent test')}" if failed else ""
    return f"This leaves out the results of {which}{failures}."


def needing_attention(configs: Sequence[Results]) -> list[Listing]:
    """The tests that are not consistent."""
    found = []
    for table in TESTED:
        if len(rows := cells.needing_attention(every_test(configs, table))):
            games = {name: game for config in configs for name, game in config.games.items()}
            *measures, verdict = cells.measures(rows, games)
            columns = [*cells.keys(rows, ["experiment"]), verdict, *measures]
            columns += cells.keys(rows, [name for name in KEY if name != "experiment"])
            every = [study for config in configs for study in studies(config)]
            hidden = _hidden(every, rows[RUN])
            found.append(Listing(f"{table.capitalize()} that need attention", columns, hidden))
    return found


def main_table(study: Study, distributions: pd.DataFrame) -> Listing:
    """The table that opens a study."""
    columns = _main_columns(study, distributions)
    hidden = _hidden([study], study.variants.reset_index()[["experiment"]])
    hidden += [(name, [str(value)]) for name in RUN[1:] for value in study.runs[name].unique()]
    notes = _main_notes(study, columns)
    return Listing("Results", _with_any(study, columns), hidden, notes, len(study.swept) or 1)


def _with_any(study: Study, columns: Sequence[Cells]) -> list[Cells]:
    """The columns, in which a formula that lacks a word stands for any value of it."""
    return [
        c._replace(texts=[text or ANY for text in c.texts]) if c.heading in study.words else c
        for c in columns
    ]


def ranking(study: Study) -> Listing | None:
    """The ranking of the strategies, if it is fair or is the config's chief measure."""
    rows = views.ranking(study)
    is_asked_for = study.chief_aim.name in ("share", "lead")
    if rows.empty or not (is_asked_for or seats.fair_rankings(study)):
        return None
    columns, notes = cells.ranking(study, rows), [seats.UNEVEN] if seats.is_uneven(study) else []
    keys = 1 + max(at for at, column in enumerate(columns) if column.heading == "strategy")
    return Listing("Ranking", columns, notes=notes, keys=keys)


def _hidden(every: Sequence[Study], rows: pd.DataFrame) -> list[tuple[str, list[str]]]:
    """The hidden columns that let the filter find a row by its label or its command.

    They are those of `rows`, the parameters, and, with no heading, the game's name and file.
    """
    by_label: dict[str, dict[str, Any]] = {}
    for study in every:
        for run in study.runs[["experiment", *study.variants]].to_dict("records"):
            by_label[run["experiment"]] = run
    games = {label: study.game for study in every for label in study.variants.index}
    labels = rows["experiment"].tolist()
    names = dict.fromkeys(name for study in every for name in study.variants)
    found = [(name, rows[name].tolist()) for name in rows]
    found += [(name, [by_label[label].get(name) for label in labels]) for name in names]
    found += [("", [getattr(games[n], key) for n in labels]) for key in ("name", "file")]
    texts = [(name, [printable(plain(value)) for value in values]) for name, values in found]
    return [(name, values if len(set(values)) > 1 else values[:1]) for name, values in texts]


def tests(study: Study) -> list[Listing]:
    """The rates and the statistics of each experiment, with the command that plays it again."""
    found = []
    for table in TESTED:
        if len(rows := study.tables[table]):
            commands = [
                f"pipeline simulate {study.arguments(label)} seed={seed} trials={trials}"
                for label, seed, trials in rows[RUN].itertuples(index=False)
            ]
            keys = _with_any(study, cells.keys_in(study, rows))
            columns = [*keys, *cells.measures(rows, study.games), Cells("command", commands)]
            hidden = _hidden([study], rows[RUN])
            warning = (
                footnotes.left_out(study, study.variants.index) if table == "statistics" else ""
            )
            caption = f"{table.capitalize()} of each experiment"
            notes = [warning] if warning else []
            found.append(Listing(caption, columns, hidden, notes, len(keys) + 1))
    return found


def command_for_a_rule(study: Study) -> str:
    """The command that simplifies the first solved player's choices, if there is one."""
    is_solved = study.variants[list(study.game.seats)].isin(SOLVED).any(axis="columns")
    if not is_solved.any() or not (study.game.from_rules or study.game.policy_words):
        return ""
    return f"pipeline strategy {study.arguments(is_solved.idxmax())} --simplify"


def command(folder: Path, *words: str) -> str:
    """A command that is about this folder of results."""
    out = [] if folder == Path("results") else ["--out", str(folder)]
    return shlex.join(["pipeline", *words, *out])


def _main_columns(study: Study, distributions: pd.DataFrame) -> list[Cells]:
    """A row for each variant; or, if there is only one variant, a row for each measure."""
    labels = study.variants.index
    levels = {name: quantiles.percentile(distributions, n) for name, n in PERCENTILES.items()}
    measures = [*study.possible, *(m for m in study.measures if m not in study.possible)]
    of_seats = seats.of_seats(study) if study.rivals else []
    if study.chief_aim.name == SEAT_GAP and all(m.name != SEAT_GAP for m in of_seats):
        of_seats.append(seats.gap(study))
    rivals = {measure for group in study.rivals.values() for measure in group}
    after = max((at + 1 for at, measure in enumerate(measures) if measure in rivals), default=0)
    measures[after:after] = [measure for measure in of_seats if len(measure.known)]
    parts = {m: {"value": m.known, **_spread(m, levels)} for m in measures}
    if len(labels) == 1:
        found = [Cells("measure", [measure.words for measure in measures])]
        for name in ("value", "sd", *PERCENTILES):
            rows = [part.get(name, pd.DataFrame()).reindex(labels) for part in parts.values()]
            found += cells.known(name, pd.concat(rows).reindex(columns=["value", "text"]))
        return found
    found = cells.keys(study.variants, study.swept)
    for measure, part in parts.items():
        for name, rows in part.items():
            heading = measure.words if name == "value" else f"{name} of {measure.name}"
            found += cells.known(heading, rows.reindex(labels))
    return found


def _spread(measure: Measure, levels: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """A statistic's standard deviation and percentiles: rows of `value` and `text`, by label."""
    if "exact_sd" not in measure.rows:
        return {}
    sd = margins.sd(measure.known).dropna()
    texts = sd.map(significant).astype(str)
    texts = texts.where(measure.known["exact_sd"].notna(), "≈ " + texts)
    found = {"sd": pd.DataFrame({"value": sd, "text": texts})}
    for name, rows in levels.items():
        is_this = rows.index.get_level_values("statistic") == measure.name
        found[name] = rows[is_this].droplevel("statistic")
    return found


def _main_notes(study: Study, table: list[Cells]) -> list[str]:
    """What a reader has to know to read the table."""
    found = [footnotes.left_out(study, study.unsolved)]
    texts = [text for column in table if column.numeric for text in column.texts]
    if len(study.unsolved) or any(text.startswith("≈") for text in texts):
        pooling = f", {study.pooling}" if study.pooling else ""
        found.append(f"A value with ± or ≈ is simulated{pooling}; ± gives its 95% interval.")
    else:
        found.append("Every value is exact.")
    if any("edge" in (column.heading, *column.texts) for column in table):
        found.append("The edge is how far seat 1 is ahead of seat 2, by their goals.")
    if any("seat gap" in (column.heading, *column.texts) for column in table):
        found.append("The seat gap is how far the best seat is ahead of the worst.")
    return list(filter(None, found))
