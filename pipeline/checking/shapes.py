"""The three shapes of a sheet, which its columns tell apart: claims, histograms, and trials."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pipeline.checking import entries, figures, sheets, tallies, trials
from pipeline.checking.claims import Claim, Counted, Outcomes, Sample, place_of, place_of_outcome
from pipeline.checking.defaults import Defaults
from pipeline.checking.entries import Entry
from pipeline.checking.references import References
from pipeline.checking.sheets import Sheet
from pipeline.errors import InputError, quote
from pipeline.games.definition import Setup
from pipeline.store import columns
from pipeline.support.limits import MAX_TRIALS
from pipeline.support.notation import word

TELLING = (*figures.KEYS, "value", "game", "experiment", "trial")
_OR_MORE = re.compile(r"(?:>=|≥)\s*(.+)|(.+?)\s*(?:\+|or more)", re.IGNORECASE)


class _BadRow(InputError):
    """A fault in one row of a histogram."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def samples(sheet: Sheet, defaults: Defaults, references: References) -> list[Sample]:
    """What a sheet claims."""
    sheets.refuse_twins(sheet)
    sheet = tallies.recognised(sheet, defaults, references)
    names = set(sheet.names)
    has_trials = "trials" in names or "trials" in defaults.figures
    of_outcomes = {"outcome", "hits"} <= names and (sheet.is_tally or not has_trials)
    if {"value", "hits"} <= names or of_outcomes:
        found = list(
            _histograms(entries.read(sheet, defaults), defaults, references, sheet.decimal_commas)
        )
    elif names & {"hits", "rate", "mean"}:
        if not has_trials:
            raise sheet.lacks("no column trials", "trials", ", or give trials=N")
        found = [
            _claims(row, defaults, sheet.decimal_commas) for row in entries.read(sheet, defaults)
        ]
    elif names & {"trials", "value"}:
        wanted = "hits" if "value" in names else "hits, rate or mean"
        raise sheet.lacks(f"no column {wanted}", "hits")
    else:
        found = list(trials.samples(sheet, defaults, references))
    if not found:
        raise InputError(f"{sheet.source} has no rows under its header")
    return found


def _claims(row: Entry, defaults: Defaults, decimal_commas: bool) -> Sample:
    try:
        if row.problem:
            raise InputError(row.problem)
        if missing := _missing(row):
            raise InputError(f"it has no {missing}")
        claims = figures.claims(row.figures, decimal_commas)
        return Sample(defaults.experiment(row.game), claims, row.carried, row.line)
    except InputError as error:
        return Sample(carried=row.carried, line=row.line, problem=str(error))


def _missing(row: Entry) -> str | None:
    if not row.figures.keys() & {"hits", "rate", "mean"}:
        return "hits, rate or mean"
    return None if "trials" in row.figures else "trials"


def _histograms(
    rows: list[Entry], defaults: Defaults, references: References, decimal_commas: bool
) -> Iterator[Sample]:
    """Rows are one sample, unless a value comes twice: then other columns must tell whose it is."""
    telling: list[str] = []
    for heading in [*dict.fromkeys(heading for row in rows for heading in row.carried), None]:
        groups = defaultdict(list)
        for row in rows:
            whose = [sheets.text(row.carried.get(name)) for name in telling]
            groups[*row.game.items(), row.figures.get("trials"), *whose].append(row)
        if heading is None or all(
            len({row.bin for row in own}) == len(own) for own in groups.values()
        ):
            break
        if sheets.name_of(heading) not in columns.MEASURES["distributions"]:
            telling.append(heading)
    for own in groups.values():
        first = own[0]
        same = {
            h: c
            for h, c in first.carried.items()
            if all(sheets.text(r.carried.get(h)) == sheets.text(c) for r in own)
        }
        try:
            experiment = defaults.experiment(first.game)
            claims = _counted(own, references.setup(experiment), decimal_commas)
            yield Sample(experiment, claims, same, first.line)
        except InputError as error:
            line = error.line if isinstance(error, _BadRow) else first.line
            yield Sample(carried=same, line=line, problem=str(error))


def _counted(rows: Sequence[Entry], setup: Setup, decimal_commas: bool) -> list[Claim | Outcomes]:
    counts: dict[str, Counter[Any]] = defaultdict(Counter)
    open_ended = set()
    for row in rows:
        statistic, text = row.bin
        try:
            if row.problem or not text:
                raise InputError(row.problem or "it has no value")
            if (top := sheets.text(row.carried.get("value_to"))) and figures.value(
                top, decimal_commas
            ) != figures.value(text, decimal_commas):
                raise InputError("its values are binned; give single values, or a mean")
            hits = figures.count(row.figures.get("hits", ""), 0, MAX_TRIALS, decimal_commas)
            value: Any = word(text)
            if not statistic:
                place_of_outcome(text, setup)
            else:
                if statistic != "?" and setup.statistics:
                    place_of("statistic", row.figures["statistic"], setup.statistics)
                found = _OR_MORE.fullmatch(text)
                value = figures.value((found[1] or found[2]) if found else text, decimal_commas)
                if found or word(row.figures.get("or_more", "")) == "true":
                    open_ended.add((statistic, value))
            if value in counts[statistic]:
                raise InputError(f"{quote(text)} is counted twice; add a column that says whose")
        except InputError as error:
            raise _BadRow(str(error), row.line) from None
        counts[statistic][value] = hits
    claims: list[Claim | Outcomes] = []
    for statistic, own in counts.items():
        claimed = rows[0].figures.get("trials", str(own.total()))
        if own.total() != figures.count(claimed, 0, MAX_TRIALS, decimal_commas):
            raise InputError(f"the hits add up to {own.total():,}, and not to the {claimed} trials")
        if not own.total():
            raise InputError("there are no hits")
        if any(name == statistic and value != max(own) for name, value in open_ended):
            raise InputError("only the highest value can stand for itself or more")
        name = None if statistic == "?" else statistic
        claims.append(
            Counted(name, own, (statistic, max(own)) in open_ended)
            if statistic
            else Outcomes(own, True)
        )
    return claims
