"""Counts what a question asks in a batch of trials."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pipeline.dice.kernel import Played
from pipeline.errors import InputError
from pipeline.questions.evaluation import Indices, Rows, distinct
from pipeline.questions.question import OUTCOME, Question
from pipeline.records import Histogram, Tally
from pipeline.support import fingerprint, reals
from pipeline.support.limits import MAX_PAIRS, MAX_VALUES
from pipeline.support.notation import word
from pipeline.support.reals import Values

# The part of a paired tally that counts the trials which both variants keep. Its statistics are
# called SIDE KIND NAME, as in `difference outcome win`; with a condition it has all three sides.
CONTRAST = "contrast"
DIFFERENCE, OURS, THEIRS = "difference", "ours", "theirs"
STATISTIC = "statistic"


@dataclass(frozen=True)
class Counting:
    """A question, as it is put to the trials of one variant."""

    question: Question
    outcomes: tuple[str, ...]
    listed: tuple[str, ...] = ()  # the statistics that are solved, and so are never binned
    baseline: "Counting | None" = None  # of the variant that this one is paired with

    @functools.cached_property
    def key(self) -> str:
        """The name of its part of a tally."""
        return fingerprint.of(self)

    def rows(self, played: Played) -> tuple[Indices, Rows]:
        """The places of the trials that meet the condition, and their results with the measures."""
        return Rows(self.outcomes, played.outcomes, played.statistics).answering(self.question)

    def tally(self, played: Played, of_baseline: Played) -> Tally:
        """The tally of the trials that meet the condition."""
        places, rows = self.rows(played)
        if not len(rows):
            return Tally()
        found = _tally(rows.outcomes, rows.statistics)
        if self.question.pair:
            found = replace(
                found, pairs=weighed_pairs(rows, self.question, np.ones(len(rows), int))
            )
        if not self.baseline:
            return found
        their_places, theirs = self.baseline.rows(of_baseline)
        if is_conditional := self.question.given is not None or (
            self.baseline.question.given is not None
        ):
            _, ours_too, theirs_too = np.intersect1d(places, their_places, True, True)
            rows, theirs = rows.at(ours_too), theirs.at(theirs_too)
        return replace(found, parts={CONTRAST: _contrast(rows, theirs, is_conditional)})

    def within_limits(self, tally: Tally) -> Tally:
        """Its tally, with bins for what has too many values. Too many pairs are refused."""
        check_pairs(len(tally.pairs), self.question)
        parts = {name: part.binned(MAX_VALUES) for name, part in tally.parts.items()}
        return replace(tally.binned(MAX_VALUES, but=self.listed), parts=parts)


def weighed_pairs(rows: Rows, question: Question, weights: Values) -> Histogram:
    """The sum of the weights for each pair of values. An outcome is given by its number."""
    columns = [_one_of_pair(rows, question, name) for name in question.pair]
    examples, kinds = distinct(columns, len(rows))
    sums = np.bincount(kinds, weights).astype(weights.dtype)
    pairs = zip(*(map(reals.plain, column[examples].tolist()) for column in columns), strict=True)
    return Histogram(dict(zip(pairs, sums.tolist(), strict=True)))


def check_pairs(count: int, question: Question) -> None:
    """Refuse a table `joint` that is too long."""
    if count > MAX_PAIRS:
        first = next(name for name in question.pair if name != OUTCOME)
        raise InputError(
            f"{' and '.join(question.pair)} have over {MAX_PAIRS:,} different pairs of values, "
            f"which is the limit of the table joint; group them with a measure, such as "
            f"'tens = {word(first)} // 10'"
        )


def _one_of_pair(rows: Rows, question: Question, name: str) -> Values:
    return rows.outcomes if name == OUTCOME else rows.values(question.meaning(name))


def _tally(outcomes: Indices, statistics: Mapping[str, Values]) -> Tally:
    from pipeline.dice.histogram import histogram  # late, so that `exact` loads no compiler

    histograms = {name: histogram(values) for name, values in statistics.items()}
    return Tally(len(outcomes), histogram(outcomes), histograms)


def _contrast(ours: Rows, theirs: Rows, with_sides: bool) -> Tally:
    if not len(ours):
        return Tally()
    sides: Sequence[dict[str, Values]] = [_by_kind(ours), _by_kind(theirs)]
    zeros, columns = np.zeros(len(ours), np.int64), {}
    for name in sides[0] | sides[1]:
        mine, other = (reals.array(side.get(name, zeros)) for side in sides)
        columns[f"{DIFFERENCE} {name}"] = mine - other
        if with_sides:
            columns |= {f"{OURS} {name}": mine, f"{THEIRS} {name}": other}
    return _tally(zeros, columns)


def _by_kind(rows: Rows) -> dict[str, Values]:
    outcomes = {f"{OUTCOME} {n}": rows.outcomes == at for at, n in enumerate(rows.outcome_names)}
    return outcomes | {f"{STATISTIC} {name}": values for name, values in rows.statistics.items()}
