"""Tests all claims of a check as one family, and puts the verdicts in a table."""

import dataclasses
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pipeline.checking import agreement, figures, shapes, sheets, sources, two_samples
from pipeline.checking.claims import Claim, Counted, Outcomes, Rate, Row, Sample
from pipeline.checking.defaults import Defaults
from pipeline.checking.hints import Detective, of_unsolved
from pipeline.checking.references import Reference, References
from pipeline.comparison import estimates, power
from pipeline.comparison.tables import judge, tested_rates
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.config.grid import Keys
from pipeline.errors import InputError, PipelineWarning
from pipeline.games import registry
from pipeline.games.definition import Depth
from pipeline.store import columns, frames
from pipeline.store.columns import Column
from pipeline.support.wording import figure, percent
from pipeline.workflow import result_tables
from pipeline.workflow.solver import Solved

UNREADABLE = "unreadable"
MAX_POWERS = 1000  # rows for which it is worked out what would have passed

_OF_RATES = {"pass_low": "int64", "pass_high": "int64", "detectable_error": "Float64"}
_OF_ALL = {"hint": "str", "note": "str", "claim": "str", "line": "int64"}
_GIVING_WAY = ("note", "claim", "line")
_ABSENT = ("config", "seed", "line", "exact_fraction")  # unless the rows have them


class Test(NamedTuple):
    """One claim with what it is tested against."""

    claim: Claim
    reference: Reference


@dataclass(frozen=True)
class Checked:
    """The rows, each with its test unless it is unreadable."""

    rows: pd.DataFrame
    tests: Sequence[Test | None]
    carried: list[str]  # the columns that are the user's own
    alpha: float

    @property
    def table(self) -> pd.DataFrame:
        """The rows for others to read, where a parameter keeps its name if we have it too."""
        shared = [name for name in _GIVING_WAY if f"parameter_{name}" in self.rows]
        ours = {name: f"check_{name}" for name in shared}
        theirs = {f"parameter_{name}": name for name in shared}
        return frames.for_users(self.rows.rename(columns=ours | theirs))


def check(
    keys: Keys, data: Path | pd.DataFrame | None = None, headings: Mapping[str, str] | None = None
) -> Checked:
    """Test the claim in the keys; or those in a sheet, for which the keys give the defaults."""
    defaults, references, source = Defaults(keys), References(), ""
    if data is None:
        samples = [Sample(defaults.experiment({}), figures.claims(defaults.figures))]
    else:
        sheet = sources.sheet(data, headings or {}, defaults, references)
        samples, source = shapes.samples(sheet, defaults, references), sheet.source
    only_rates = all(isinstance(c, Rate | Outcomes) for sample in samples for c in sample.claims)
    depth = Depth(distributions=not only_rates)
    experiments = [sample.experiment for sample in samples if sample.experiment]
    references.solve_ahead(experiments, depth)
    most_trials = Counter[str]()  # of any claim about each game
    for sample in samples:
        if sample.experiment:
            most_trials |= {
                sample.experiment.label: max((c.trials for c in sample.claims), default=0)
            }
    groups = [_tested(sample, references, depth, most_trials) for sample in samples]
    problems = [
        f"{source}:{s.line}: {s.problem}" if s.line else s.problem
        for s, _, _ in groups
        if s.problem
    ]
    if len(problems) == len(groups):
        raise InputError("\n".join(map(str, problems[:10])))
    for problem in problems[:30]:
        warnings.warn(str(problem), PipelineWarning, stacklevel=3)
    return _judged(groups, defaults.alpha, Detective(depth))


_Group = tuple[Sample, list[Test], list[Row]]


def _tested(
    sample: Sample, references: References, depth: Depth, most_trials: Mapping[str, int]
) -> _Group:
    if not sample.experiment:
        return sample, [], []
    try:
        reference = references.of(sample.experiment, depth, most_trials[sample.experiment.label])
        setup, claims = reference.setup, list[Claim]()
        for claim in sample.claims:
            claims += (
                claim.rates(setup, reference.expected) if isinstance(claim, Outcomes) else [claim]
            )
        about = _apart(result_tables.game_columns(sample.experiment))
        rows = [
            about | {"trials": c.trials, "claim": c.text} | two_samples.tested(c, reference)
            for c in claims
        ]
    except InputError as error:
        return dataclasses.replace(sample, problem=str(error)), [], []
    return sample, [Test(claim, reference) for claim in claims], rows


def _judged(groups: Sequence[_Group], alpha: float, detective: Detective) -> Checked:
    tests = [test for _, own, _ in groups for test in own]
    rows = [row for _, _, own in groups for row in own]
    rates = [(t, row) for t, row in zip(tests, rows, strict=True) if isinstance(t.claim, Rate)]
    _complete_rates([(t, row) for t, row in rates if t.reference.tally is None], alpha)
    _add_intervals([row for t, row in rates if t.reference.tally])
    family = pd.DataFrame(rows, columns=["trials", "p_value", "trials_needed"])
    judge([family], alpha)
    for row, verdict in zip(
        rows, family[["p_adjusted", "verdict"]].to_dict("records"), strict=True
    ):
        row |= verdict
    every_row, every_test, carried = [], list[Test | None](), []
    for sample, own_tests, own in groups:
        if sample.experiment and any(row["verdict"] == INCONSISTENT for row in own):
            claims, is_solved = [t.claim for t in own_tests], own_tests[0].reference.tally is None
            hint = (
                detective.hint(sample.experiment, claims, own)
                if is_solved
                else of_unsolved(claims, own)
            )
            for row in own:
                row |= hint._asdict() if row["verdict"] == INCONSISTENT else {}
        for test, row in zip(own_tests, own, strict=True):
            if row["verdict"] != INCONSISTENT and (note := _owed_to_rounding(test, alpha)):
                row["note"] = note
            _say_if_unsolved(test, row)
        own = own or [{"verdict": UNREADABLE, "note": sample.problem}]
        every_row += [row | ({"line": sample.line} if sample.line else {}) for row in own]
        every_test += own_tests or [None]
        carried += [sample.carried] * len(own)
    agreement.add_notes([(t, row) for t, row in zip(every_test, every_row, strict=True) if t])
    frame = _conformed(every_row, [test.reference.solved for test in tests])
    theirs = sheets.carried_frame(carried)
    theirs = theirs.rename(columns=lambda name: f"given_{name}" if name in frame else name)
    return Checked(pd.concat([theirs, frame], axis="columns"), every_test, list(theirs), alpha)


def _say_if_unsolved(test: Test, row: Row) -> None:
    """Start the note with what the claim was tested against."""
    if tally := test.reference.tally:
        ours = f"{two_samples.note(tally)} (ours: {two_samples.ours(*test)})"
        row["note"] = "; ".join(filter(None, [ours, row.get("note")]))
        if row["trials_needed"] == two_samples.NEVER:
            row["trials_needed"] = None


def _add_intervals(rows: Sequence[Row]) -> None:
    """Add the rate and its interval to the rows of claims about unsolved games."""
    if rows:
        rates = estimates.with_rates(pd.DataFrame(rows, columns=["hits", "trials"]))
        for row, measures in zip(rows, rates.to_dict("records"), strict=True):
            row |= measures


def _owed_to_rounding(test: Test, alpha: float) -> str | None:
    """What to say of a figure that would fail if it were exact. A float drops its last zeros."""
    claim = test.claim
    if isinstance(claim, Counted) or not claim.is_rounded:
        return None
    if two_samples.tested(claim.unrounded(), test.reference)["p_value"] >= alpha:
        return None
    show = percent if isinstance(claim, Rate) else figure
    low, high = map(show, claim.bounds)
    return f"it passes only as a rounded figure, for anything from {low} to {high}; add digits"


def _complete_rates(pairs: Sequence[tuple[Test, Row]], alpha: float) -> None:
    """Add each rate's interval, what would have passed, and what would have been caught."""
    if not pairs:
        return
    counts = pd.DataFrame([row for _, row in pairs], columns=["hits", "trials", "exact", "miss"])
    powers: dict[tuple[int, float, float], tuple[range, float | None]] = {}
    for (test, row), measures in zip(pairs, tested_rates(counts).to_dict("records"), strict=True):
        asked = row["trials"], row["exact"], row.pop("miss")
        row |= measures
        if asked not in powers and len(powers) < MAX_POWERS:
            powers[asked] = power.passing(*asked, alpha), power.detectable(*asked, alpha)
        if asked in powers:
            assert isinstance(test.claim, Rate)
            (passing, error), rounding = powers[asked], (len(test.claim.sums) - 1) / row["trials"]
            row |= {"pass_low": passing.start, "pass_high": passing.stop - 1}
            row["detectable_error"] = None if error is None else error + rounding


def _conformed(rows: Sequence[Row], solved: Sequence[Solved]) -> pd.DataFrame:
    """The columns of `rates`, of `statistics`, or of both; and then those that a check adds."""
    frame = pd.DataFrame(rows, dtype=object)
    games = result_tables.described(solved).values()
    tables = [t for t, name in (("rates", "outcome"), ("statistics", "statistic")) if name in frame]
    layouts = [_apart(columns.layout(t, [*registry.described(), *games])) for t in tables]
    dtypes = {name: column.dtype for layout in layouts for name, column in layout.items()}
    dtypes |= {"z": "float64"} | (_OF_RATES if "outcome" in frame else {}) | _OF_ALL
    frame = frame.reindex(columns=[name for name in dtypes if name in frame or name not in _ABSENT])
    for name in frame.columns[frame.isna().any()]:
        dtypes[name] = dtypes[name].replace("int64", "Int64")  # which can be null
    return frames.fit(frame, {name: Column(dtypes[name], "") for name in frame})


def _apart(by_name: Mapping[str, Any]) -> dict[str, Any]:
    """The same, with no parameter called like a column that a check adds."""
    return {f"parameter_{n}" if n in _OF_ALL else n: value for n, value in by_name.items()}
