"""Tests all claims of a check as one family, and puts the verdicts in a table."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.checking import agreement, figures, sources
from pipeline.checking.checked import Checked, Test
from pipeline.checking.claims import Claim, Counted, Outcomes, Rate, Row, Sample
from pipeline.checking.defaults import Defaults
from pipeline.checking.hints import Hints
from pipeline.checking.references import NEVER, Reference, References, Simulated
from pipeline.comparison import binomial, estimates
from pipeline.comparison.tables import judge
from pipeline.comparison.verdicts import INCONSISTENT
from pipeline.config.grid import Keys
from pipeline.errors import InputError, warn
from pipeline.games import registry
from pipeline.games.definition import SolveOptions
from pipeline.store import columns, frames
from pipeline.store.columns import Column
from pipeline.support.files import figure_path
from pipeline.support.wording import figure, percent
from pipeline.workflow import result_tables
from pipeline.workflow.solver import Solved

UNREADABLE = "unreadable"
MAX_POWERS = 1000  # rows for which the power of the test is worked out

_OF_RATES = {"pass_low": "int64", "pass_high": "int64", "detectable_error": "Float64"}
_OF_ALL = {"hint": "str", "note": "str", "claim": "str", "line": "int64"}
_ABSENT = ("config", "seed", "line", "exact_fraction")  # unless the rows have them


_Group = tuple[Sample, list[Test]]


def check(
    keys: Keys, data: Path | pd.DataFrame | None, headings: Mapping[str, str], plot: object
) -> Checked:
    """Test the claim in the keys; or those in a sheet, for which the keys give the defaults."""
    path, defaults = figure_path(plot), Defaults(keys)
    if data is None:
        source, samples = "", [Sample(defaults.experiment({}), figures.claims(defaults.figures))]
    else:
        source, samples = sources.samples(data, headings, defaults)
    only_rates = all(isinstance(c, Rate | Outcomes) for sample in samples for c in sample.claims)
    options = SolveOptions(distributions=not only_rates)
    groups = list(_tested(samples, defaults.references, options))
    unreadable = [sample for sample, _ in groups if sample.problem]
    problems = [f"{source}:{s.line}: {s.problem}" if s.line else f"{s.problem}" for s in unreadable]
    if len(problems) == len(groups):
        raise InputError("\n".join(problems[:10]))
    for problem in problems[:30]:
        warn(problem, stacklevel=3)
    checked = _judged(groups, defaults.alpha, Hints(options))
    if path:
        from pipeline.checking import plots  # late, as it loads matplotlib

        plots.write(checked, path)
    return checked


def _tested(
    samples: Sequence[Sample], references: References, options: SolveOptions
) -> Iterator[_Group]:
    """Each sample with its tests. One that cannot be tested has none, and a problem."""
    references.solver.solve_ahead((s.experiment, options) for s in samples if s.experiment)
    most_trials = Counter[str]()  # of any claim about each game
    for game, claim in ((s.experiment, c) for s in samples if s.experiment for c in s.claims):
        most_trials[game.label] = max(most_trials[game.label], claim.trials)
    for sample in samples:
        try:
            yield sample, list(_tests(sample, references, options, most_trials))
        except InputError as error:
            yield dataclasses.replace(sample, problem=str(error)), []


def _tests(
    sample: Sample, references: References, options: SolveOptions, most_trials: Mapping[str, int]
) -> Iterator[Test]:
    if experiment := sample.experiment:
        reference = references.of(experiment, options, most_trials[experiment.label])
        about = _apart(result_tables.game_columns(experiment))
        setup, exact, claims = reference.solved.setup, reference.expected, list[Claim]()
        for given in sample.claims:
            claims += given.rates(setup, exact) if isinstance(given, Outcomes) else [given]
        for claim in claims:
            against = reference
            if isinstance(claim, Rate) and reference.may_mean_statistic(claim):
                listed = dataclasses.replace(options, distributions=True)
                against = references.of(experiment, listed, most_trials[experiment.label])
            claim = against.about_chance(claim)
            if not isinstance(claim, Rate):
                _, law = reference.law(claim.about)
                claim = claim.fitted(law)
                if not law.is_whole and law.tail:  # a counter, whose distribution is not known
                    against = references.simulated(
                        experiment, options, most_trials[experiment.label]
                    )
                if isinstance(claim, Counted) and not law.is_whole:
                    is_exact = not isinstance(against, Simulated)
                    claim.refuse_rounded_values(against.law(claim.about)[1], is_exact)
            row = about | {"trials": claim.trials, "claim": claim.text}
            yield Test(claim, against, row | against.tested(claim))


def _judged(groups: Sequence[_Group], alpha: float, hints: Hints) -> Checked:
    tests = [test for _, group in groups for test in group]
    family = pd.DataFrame([t.row for t in tests], columns=["trials", "p_value", "trials_needed"])
    judge([family], alpha)
    _update(tests, family[["p_adjusted", "verdict"]])
    _complete_rates([test for test in tests if isinstance(test.claim, Rate)], alpha)
    rows, row_tests, carried = [], list[Test | None](), []
    for sample, group in groups:
        _explain(group, alpha, hints)
        for test in list[Test | None](group) or [None]:
            rows.append(test.row if test else {"verdict": UNREADABLE, "note": sample.problem})
            rows[-1] |= {"line": sample.line} if sample.line else {}
            row_tests.append(test)
            carried.append(sample.carried)
    agreement.add_notes(tests)
    frame = _conformed(rows, [test.reference.solved for test in tests])
    theirs = _carried_frame(carried).rename(columns=lambda n: f"given_{n}" if n in frame else n)
    return Checked(pd.concat([theirs, frame], axis="columns"), row_tests, list(theirs), alpha)


def _update(tests: Sequence[Test], frame: pd.DataFrame) -> None:
    for test, cells in zip(tests, frame.to_dict("records"), strict=True):
        test.row.update(cells)


def _complete_rates(tests: Sequence[Test], alpha: float) -> None:
    """Add each rate's interval; and if it is solved, what would pass and what would be caught."""
    counts = pd.DataFrame([test.row for test in tests], columns=["hits", "trials"])
    _update(tests, estimates.with_rates(counts))
    powers: dict[tuple[int, float, float], tuple[range, float | None]] = {}
    for claim, reference, row in (test for test in tests if not test.simulated):
        assert isinstance(claim, Rate)
        asked = claim.trials, *reference.chances(claim)
        if asked not in powers and len(powers) < MAX_POWERS:
            powers[asked] = binomial.passing(*asked, alpha), binomial.detectable(*asked, alpha)
        if asked in powers:
            (passing, error), rounding = powers[asked], (len(claim.sums) - 1) / claim.trials
            row |= {"pass_low": passing.start, "pass_high": passing.stop - 1}
            row["detectable_error"] = None if error is None else error + rounding


def _explain(tests: Sequence[Test], alpha: float, hints: Hints) -> None:
    """Add the hints and the notes to the rows of one sample."""
    if failed := [test.row for test in tests if test.row["verdict"] == INCONSISTENT]:
        claims, references, rows = zip(*tests, strict=True)
        hint = hints.of(references[0].solved, claims, rows)
        for row in failed:
            row |= hint._asdict()
    for claim, reference, row in tests:
        if row["verdict"] != INCONSISTENT:
            row["note"] = _rounding_note(claim, reference, alpha)
        if isinstance(reference, Simulated):
            ours = f"{reference.note} (ours: {reference.estimate(claim)})"
            row["note"] = "; ".join(filter(None, [ours, reference.obstacle(claim), row["note"]]))
            row["trials_needed"] = None if row["trials_needed"] == NEVER else row["trials_needed"]


def _rounding_note(claim: Claim, reference: Reference, alpha: float) -> str | None:
    """The note for a rounded figure that would fail if it were taken as exact."""
    if isinstance(claim, Counted) or not claim.is_rounded:
        return None
    if reference.tested(claim.unrounded())["p_value"] >= alpha:
        return None
    low, high = map(percent if isinstance(claim, Rate) else figure, claim.bounds)
    return f"it passes only as a rounded figure, for anything from {low} to {high}; add digits"


def _carried_frame(rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """The user's own columns, in which whole numbers stay whole beside an empty cell."""
    frame = pd.DataFrame(rows, index=range(len(rows)))
    for heading in frame.columns[frame.isna().any()]:
        cells = pd.Series([row.get(heading) for row in rows], dtype=object)
        if pd.api.types.infer_dtype(cells) == "integer":
            frame[heading] = cells.astype("Int64") if cells.dropna().max() < 2**63 else cells
    return frame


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
    """Put parameter_ before any name that is also that of a column which a check adds."""
    return {f"parameter_{n}" if n in _OF_ALL else n: value for n, value in by_name.items()}
