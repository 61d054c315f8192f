"""The sentences under a table: what was played and tested, and what its means leave out."""

from collections import defaultdict
from collections.abc import Collection

import pandas as pd

from pipeline.analysis import given
from pipeline.analysis.study import Study
from pipeline.comparison.verdicts import CONSISTENT, INCONSISTENT, UNINFORMATIVE, UNSOLVED
from pipeline.store.columns import RUN
from pipeline.support.wording import (
    counted,
    listing,
)

MAX_REASONS = 5


def size(experiments: pd.DataFrame) -> tuple[int, int]:
    """How many distinct experiments there are, and how many distinct trials."""
    runs = experiments.drop_duplicates(RUN)
    return len(runs), sum(
        given.as_played(runs).groupby(["experiment", "seed"])["trials"].max().tolist()
    )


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


def left_out(study: Study, labels: Collection[str]) -> str:
    """Sentences on what the simulated means of these variants may leave out."""
    if not study.is_played or study.tables["statistics"].empty:
        return ""
    return " ".join(filter(None, [_missed_outcomes(study, labels), *unsampled(study, labels)]))


def unsampled(study: Study, labels: Collection[str]) -> list[str]:
    """Why some means of these variants have no interval. In a sweep, each names a variant."""
    labels_of = defaultdict(list)
    for label in labels:
        for sentence in study.game.unsampled.get(label, ()):
            labels_of[sentence].append(label)
    found = []
    for sentence, (first, *others) in list(labels_of.items())[:MAX_REASONS]:
        more = f" and {counted(len(others), 'other variant')}" if others else ""
        variant = study.describe(first, study.swept)
        found.append(f"For {variant}{more}, t{sentence[1:]}" if variant else sentence)
    return found


def _missed_outcomes(study: Study, labels: Collection[str]) -> str:
    """A warning of outcomes that never came up, although the solution shows that they can."""
    rates = study.tables["rates"]
    missed = rates[rates["experiment"].isin(labels) & (rates["hits"] == 0) & (rates["exact"] > 0)]
    if missed.empty:
        return ""
    outcomes = listing(missed["outcome"].unique().tolist(), "or")
    where = "" if len(study.runs) == 1 else f" in {counted(size(missed)[0], 'experiment')}"
    return f"No trial ended in {outcomes}{where}, so the simulated means leave that out."
