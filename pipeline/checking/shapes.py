"""The three shapes of a sheet, which its columns tell apart: claims, histograms, and trials."""

import contextlib
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pipeline.checking import figures, sheets, trials
from pipeline.checking.claims import Claim, Counted, Outcomes, Sample, place_of, place_of_outcome
from pipeline.checking.defaults import Defaults
from pipeline.checking.sheets import Sheet
from pipeline.errors import InputError, quote
from pipeline.games.definition import Setup
from pipeline.store import columns
from pipeline.support.limits import MAX_TRIALS
from pipeline.support.notation import word
from pipeline.workflow.solver import Solver

TELLING = (*figures.KEYS, "value", "game", "experiment", "trial")
MAX_ROWS = 100_000  # of claims or of histograms
_TOTALS = ("total", "totals", "grand_total", "sum")
_OR_MORE = re.compile(r"(?:>=|≥)\s*(.+)|(.+?)\s*(?:\+|or more)", re.IGNORECASE)

log = logging.getLogger(__name__)


class _Row(NamedTuple):
    line: int
    figures: dict[str, str]  # with the command's where a cell is empty
    game: dict[str, str]
    carried: dict[str, Any]
    problem: str | None = None


class _BadRow(InputError):
    """A fault in one row of a histogram."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def samples(sheet: Sheet, defaults: Defaults, solver: Solver) -> list[Sample]:
    """What a sheet claims."""
    sheets.refuse_twins(sheet)
    names = set(sheet.names)
    has_trials = "trials" in names or "trials" in defaults.figures
    if {"value", "hits"} <= names or ({"outcome", "hits"} <= names and not has_trials):
        found = list(_histograms(_rows(sheet, defaults), defaults, solver, sheet.decimal_commas))
    elif names & {"hits", "rate", "mean"}:
        if not has_trials:
            raise InputError(f"{sheet.source} has no column trials; add it, or give trials=N")
        found = [_claims(row, defaults, sheet.decimal_commas) for row in _rows(sheet, defaults)]
    elif names & {"trials", "value"}:
        wanted = "hits" if "value" in names else "hits, rate or mean"
        raise InputError(f"{sheet.source} has no column {wanted}; rename the one that holds it")
    else:
        found = list(trials.samples(sheet, defaults, solver))
    if not found:
        raise InputError(f"{sheet.source} has no rows under its header")
    return found


def _rows(sheet: Sheet, defaults: Defaults) -> list[_Row]:
    names, found = sheet.names, list[_Row]()
    for line, cells in sheet.rows():
        texts = [sheets.text(cell).strip("\x1a") for cell in cells]
        if not any(texts) or list(map(sheets.name_of, texts)) == names:
            continue
        if len(found) == MAX_ROWS:
            raise InputError(f"{sheet.source} is over the limit of {MAX_ROWS:,} rows; split it")
        given = {name: text for name, text in zip(names, texts, strict=False) if name and text}
        if "rate" in given and sheet.rate_is_percentage and "%" not in given["rate"]:
            given["rate"] += "%"
        game, problem = defaults.cells_of_label(given.get("experiment", "")), None
        keys = ["game"]
        with contextlib.suppress(InputError):  # which comes again when the row's game is read
            keys += defaults.keys_of(given.get("game", game.get("game", "")))
        ours = {*figures.KEYS, "value", "or_more"}
        not_carried = {*ours, *keys, *["experiment"] * bool(game)}
        game = {key: given[key] for key in keys if key in given} | game
        if any(texts[max(at for at, name in enumerate(names) if name) + 1 :]):
            problem = "it has more cells than the header; put quotes around a cell with a comma"
        carried = {
            heading: cell if not isinstance(cell, str) else text or None
            for heading, name, cell, text in zip(sheet.header, names, cells, texts, strict=False)
            if name and name not in not_carried
        }
        own = {name: text for name, text in given.items() if name in ours}
        found.append(_Row(line, defaults.figures | own, game, carried, problem))
    if len(found) > 1 and _is_total(found[-1]) and not any(map(_is_total, found[:-1])):
        log.info("Line %d is a total, and is left out.", found.pop().line)
    parameters = {key for row in found for key in row.game}
    return [
        r._replace(
            carried={
                h: c
                for h, c in r.carried.items()
                if sheets.name_of(h) not in parameters or sheets.text(c)
            }
        )
        for r in found
    ]


def _is_total(row: _Row) -> bool:
    """Whether a row is called Total. A statistic or an outcome may be called so in earnest."""
    cells = [row.figures.get("value"), *row.carried.values()]
    return any(word(sheets.text(cell)).rstrip(":") in _TOTALS for cell in cells)


def _claims(row: _Row, defaults: Defaults, decimal_commas: bool) -> Sample:
    try:
        if row.problem:
            raise InputError(row.problem)
        if missing := _missing(row):
            raise InputError(f"it has no {missing}")
        claims = figures.claims(row.figures, decimal_commas)
        return Sample(defaults.experiment(row.game), claims, row.carried, row.line)
    except InputError as error:
        return Sample(carried=row.carried, line=row.line, problem=str(error))


def _missing(row: _Row) -> str | None:
    if not row.figures.keys() & {"hits", "rate", "mean"}:
        return "hits, rate or mean"
    return None if "trials" in row.figures else "trials"


def _histograms(
    rows: list[_Row], defaults: Defaults, solver: Solver, decimal_commas: bool
) -> Iterator[Sample]:
    """Rows are one sample, unless a value comes twice: then other columns must tell whose it is."""
    telling: list[str] = []
    for heading in [*dict.fromkeys(heading for row in rows for heading in row.carried), None]:
        groups = defaultdict(list)
        for row in rows:
            whose = [sheets.text(row.carried.get(name)) for name in telling]
            groups[*row.game.items(), row.figures.get("trials"), *whose].append(row)
        if heading is None or all(
            len({_bin(row) for row in own}) == len(own) for own in groups.values()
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
            claims = _counted(own, solver.solve_one(experiment).setup, decimal_commas)
            yield Sample(experiment, claims, same, first.line)
        except InputError as error:
            line = error.line if isinstance(error, _BadRow) else first.line
            yield Sample(carried=same, line=line, problem=str(error))


def _bin(row: _Row) -> tuple[str, ...]:
    """The statistic and the value that a row counts; or no statistic, and an outcome."""
    if "value" in row.figures:
        return word(row.figures.get("statistic", "?")), row.figures["value"]
    return "", row.figures.get("outcome", "")


def _counted(rows: Sequence[_Row], setup: Setup, decimal_commas: bool) -> list[Claim | Outcomes]:
    counts: dict[str, Counter[Any]] = defaultdict(Counter)
    open_ended = set()
    for row in rows:
        statistic, text = _bin(row)
        try:
            if row.problem or not text:
                raise InputError(row.problem or "it has no value")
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
