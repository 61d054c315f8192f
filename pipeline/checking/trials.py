"""A sheet with a row for each trial. Of a table of ours, each experiment is a sample."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from pipeline.checking import figures, sheets
from pipeline.checking.claims import Claim, Counted, Outcomes, Sample, place_of_outcome
from pipeline.checking.defaults import Defaults
from pipeline.checking.references import References
from pipeline.checking.sheets import Sheet
from pipeline.errors import InputError
from pipeline.games.definition import Setup
from pipeline.records import Histogram
from pipeline.store import columns
from pipeline.support.notation import word
from pipeline.support.wording import listing

log = logging.getLogger(__name__)


def samples(sheet: Sheet, defaults: Defaults, references: References) -> Iterator[Sample]:
    """The outcomes, and a histogram of each statistic that has a column."""
    names, parts = sheet.names, _by_label(sheet)
    experiments = {label: defaults.experiment(defaults.cells_of_label(label)) for label in parts}
    setups = {label: references.setup(one) for label, one in experiments.items()}
    known = dict.fromkeys(name for setup in setups.values() for name in known_columns(setup))
    if not known:
        return
    if not (wanted := [name for name in known if name in names]):
        raise sheet.lacks(
            "none of the columns that check knows (trials with hits, rate or mean; value and "
            f"hits; or for single trials {listing(list(known), 'or')})",
            "hits",
        )
    unused = [name for name in names if name and name not in (*known, *columns.FIXED["trials"])]
    if unused and "experiment" not in names:
        log.info("Not tested, since the game has no such statistic: %s.", listing(unused))
    frame = sheet.columns([names.index(name) for name in wanted]).set_axis(wanted, axis="columns")
    for label, experiment in experiments.items():
        own = [name for name in known_columns(setups[label]) if name in wanted]
        counts = {name: _cell_counts(frame[name].iloc[parts[label]]) for name in own}
        yield Sample(experiment, _claims(counts, setups[label], sheet))


def _by_label(sheet: Sheet) -> Mapping[str, Any]:
    """The rows of each experiment."""
    if "experiment" not in sheet.names:
        return {"": slice(None)}
    labels = sheet.columns([sheet.names.index("experiment")]).iloc[:, 0]
    groups = labels.groupby(labels, observed=True, sort=False).indices
    for label in map(sheets.text, groups):
        if fault := sheets.fault(label):
            line = _first_line(sheet, "experiment", label)
            raise InputError(f"{sheet.source}:{line}: experiment: {fault}")
    return {sheets.text(label): rows for label, rows in groups.items() if sheets.text(label)}


def known_columns(setup: Setup) -> list[str]:
    """The columns of a game's trials. A game with one outcome may have it as yes or no."""
    alone = setup.outcomes if len(setup.outcomes) == 1 else ()
    return list(
        dict.fromkeys(map(word, [*["outcome"] * bool(setup.outcomes), *alone, *setup.statistics]))
    )


def _cell_counts(cells: pd.Series) -> Counter[str]:
    counts = Counter[str]()
    for cell, times in cells.value_counts(dropna=False, sort=False).items():
        counts[sheets.text(cell)] += times
    return +counts


def _claims(counts: dict[str, Counter[str]], setup: Setup, sheet: Sheet) -> list[Claim | Outcomes]:
    blank = min(own[""] for own in counts.values()) if counts else 0  # rows that are wholly empty
    claims: list[Claim | Outcomes] = []
    for name, own in counts.items():
        own -= Counter({"": blank})
        if not own:
            raise InputError(f"{sheet.source} has no rows under its header")
        is_statistic, histogram = name in map(word, setup.statistics), Histogram()
        if not is_statistic and len(counts) == 1 and blank and len(own) == 1:
            raise InputError(f"{sheet.source}: {name} has empty cells; write none for no outcome")
        for text, times in own.items():
            try:
                if fault := sheets.fault(text):
                    raise InputError(fault)
                if is_statistic:
                    histogram[figures.value(text, sheet.decimal_commas)] += times
                else:
                    place_of_outcome(text, setup)
            except InputError as error:
                line = _first_line(sheet, name, text)
                raise InputError(f"{sheet.source}:{line}: {name}: {error}") from None
        claims.append(Counted(name, histogram) if is_statistic else Outcomes(own))
    return claims


def _first_line(sheet: Sheet, column: str, text: str) -> int | str:
    at = sheet.names.index(column)
    filled = ((n, row) for n, row in sheet.rows() if any(map(sheets.text, row)))
    return next((n for n, row in filled if sheets.text(row[at]) == text), "")
