"""What is true of a table's rows without standing in its cells, so that a filter can find them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from pipeline.analysis.cells import Cells
from pipeline.analysis.study import Study, plain, rule_in
from pipeline.support.wording import printable

GAME = ""  # a label gives the game no key, and no parameter can have this name
OF_A_RUN = ("seed", "trials")


class Unseen(NamedTuple):
    """A column that is not shown."""

    name: str
    values: str | list[str]  # one for all the rows, or one for each


def of_runs(every: Sequence[Study], rows: pd.DataFrame, shown: Sequence[Cells]) -> list[Unseen]:
    """For rows that are each about one run of one of these studies."""
    spelt: dict[tuple[str, int], dict[str, str]] = defaultdict(dict)
    for study in every:
        for name, ways in _by_label(study).items():
            for at, way in enumerate(ways):
                spelt[name, at] |= way
    labels, headings = rows["experiment"].tolist(), {column.heading for column in shown}
    columns = [(name, [way.get(one, "") for one in labels]) for (name, _), way in spelt.items()]
    columns += [(n, list(map(str, rows[n]))) for n in OF_A_RUN if n not in headings]
    return _new(columns, shown)


def of_ranking(study: Study, rows: pd.DataFrame, shown: Sequence[Cells]) -> list[Unseen]:
    """For rows that are each about a strategy, in all its runs."""
    spelt, columns = _by_label(study), list[tuple[str, list[str]]]()
    for name, ways in spelt.items():
        if name not in study.swept:
            columns += [(name, [next(iter(way.values()))]) for way in ways]
        elif name in study.game.seats:
            for way in ways:
                by_name = {ways[0][label]: text for label, text in way.items()}
                columns.append(("strategy", [by_name.get(one, "") for one in rows["strategy"]]))
    columns += [(name, [str(value)]) for name in OF_A_RUN for value in study.runs[name].unique()]
    return _new(columns, shown)


def headings_in_ranking(study: Study, rows: pd.DataFrame) -> dict[str, str]:
    """The parameters that stand under another heading than their name."""
    renamed = {name: f"parameter_{name}" for name in study.swept if f"parameter_{name}" in rows}
    return renamed | {seat: "strategy" for seat in study.game.seats if seat in study.swept}


def _by_label(study: Study) -> dict[str, list[dict[str, str]]]:
    """The game and each parameter, as tables, configs, labels and commands write them."""
    labels, stored = study.variants.index.tolist(), study.runs.drop_duplicates("experiment")
    game = study.game
    found = {GAME: [dict.fromkeys(labels, word) for word in (game.name, game.file or game.name)]}
    for name in study.variants:
        in_tables, in_configs = (
            dict(zip(labels, map(plain, frame[name]), strict=True))
            for frame in (study.variants, stored)
        )
        in_labels = {label: rule_in(label, name) or in_tables[label] for label in labels}
        found[name] = [in_tables, in_configs, in_labels]
    return found


def _new(columns: Sequence[tuple[str, list[str]]], shown: Sequence[Cells]) -> list[Unseen]:
    """The columns that add something, each as short as it can be."""
    seen, found = {(column.heading, *column.texts) for column in shown}, []
    for name, texts in columns:
        if any(texts) and (name, *texts) not in seen:
            seen.add((name, *texts))
            is_shared = len(set(texts)) == 1
            found.append(
                Unseen(name, printable(texts[0]) if is_shared else [*map(printable, texts)])
            )
    return found
