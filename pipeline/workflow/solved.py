"""An experiment that is ready to be played, with what is known of it."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline.config.experiment import Experiment
from pipeline.description import NO_OUTCOME
from pipeline.games.definition import Columns, Setup
from pipeline.questions.counting import Counting
from pipeline.questions.question import is_test
from pipeline.records import Distribution, Exact, Histogram, Tally
from pipeline.runner import Engine
from pipeline.runner.chunks import Series
from pipeline.support.notation import word
from pipeline.workflow import series

SeriesKey = tuple[str, str, int, str]  # fingerprint, label, seed, and the label of any baseline


@dataclass(frozen=True, eq=False)
class Solved:
    """An experiment that can be played, with its exact answer if it is solved.

    If it has a question, `exact` and `tally` are the answers to that.
    """

    experiment: Experiment
    trials: int  # to play
    setup: Setup
    exact: Exact | None
    policies: Mapping[str, Columns]
    tally: Tally = field(default_factory=Tally)  # once it has been played
    unasked: "Solved | None" = None  # the same without its question, if it has one
    chance_given: float = math.nan  # the exact chance of its condition
    exact_pairs: Histogram | None = None  # for the table `joint`
    baseline: "Solved | None" = None  # the variant that it is paired with

    @property
    def laws(self) -> dict[str, Distribution]:
        """The exact distribution of each statistic that has one."""
        if self.exact is None:
            return {}
        every = zip(self.setup.statistics, self.exact.distributions, strict=True)
        return {name: law for name, law in every if law.is_known}

    def is_whole(self, statistic: str) -> bool:
        """Whether neither the solution nor the trials give a statistic a fractional value."""
        law = self.laws.get(statistic)
        return (not law or law.is_whole) and self.tally.is_whole(statistic)

    def is_only_0_or_1(self, statistic: str) -> bool:
        """Whether the solution, or else the trials, leave no sign of any other value."""
        if law := self.laws.get(statistic):
            return not law.tail and set(law.listed[law.chances > 0].tolist()) <= {0, 1}
        may_have_more = any(statistic in gap.statistics for gap in self.tally.unsampled)
        return not may_have_more and self.tally.histogram(statistic).keys() <= {0, 1}

    def series(self, engine: Engine = Engine.VECTOR) -> Series:
        """Its sequence of trials, for the runner to play."""
        own = self.unasked or self
        found = series.of(self.experiment, own.setup, own.exact is not None, engine)
        if self._partner:
            theirs = self._partner.series(engine)
            partner = replace(theirs, seed=found.seed, questions=(), explain=None)
            found = replace(found, partner=partner)
        return replace(found, questions=[self.counting]) if self.is_asked else found

    @property
    def _partner(self) -> "Solved | None":
        """Its baseline, unless that has the same trials and differs only in its condition."""
        is_other = self.baseline and self.baseline.experiment.variant != self.experiment.variant
        return self.baseline if is_other else None

    @property
    def is_asked(self) -> bool:
        """Whether its trials are counted in a part of their own."""
        return bool(self.experiment.question or self.baseline)

    @functools.cached_property
    def counting(self) -> Counting:
        """How its trials are counted."""
        question, outcomes = self.experiment.question, tuple(self.setup.outcomes)
        baseline = self.baseline.counting if self.baseline else None
        return Counting(question, outcomes, tuple(self.laws), baseline)

    def answer_in(self, tally: Tally) -> Tally:
        """What its question has counted, in a tally of its series."""
        return tally.part(self.counting.key) if self.is_asked else tally

    @property
    def series_key(self) -> SeriesKey:
        """Experiments with the same key share their trials."""
        experiment = self.experiment
        baseline = self._partner.experiment.variant if self._partner else ""
        return self.setup.fingerprint, experiment.unconditional, experiment.seed, baseline


def is_chance(statistic: str, variants: Sequence[Solved]) -> bool:
    """Whether a statistic is shown as a chance. That holds for all variants of a game, or none."""
    meaning = dict(variants[0].experiment.question.measures).get(statistic)
    if isinstance(meaning, str):  # another name for an outcome or a statistic
        own = [solved.unasked or solved for solved in variants]
        outcomes = [NO_OUTCOME, *(name for solved in own for name in solved.setup.outcomes)]
        if meaning in map(word, outcomes):
            return True
        names = (
            name for solved in own for name in (*solved.setup.statistics, *solved.tally.statistics)
        )
        return any(is_chance(name, variants) for name in set(names) if word(name) == meaning)
    if meaning is not None:
        return is_test(meaning)
    tests = [solved.setup.is_chance for solved in variants if solved.setup.is_chance]
    is_only_0_or_1 = bool(tests) and all(
        (s.unasked or s).is_only_0_or_1(statistic) for s in variants
    )
    return any(test(statistic, is_only_0_or_1) for test in tests)
