"""Notes on the tally of an unsolved game what its trials have not sampled."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from pipeline.comparison import estimates
from pipeline.description import Origin
from pipeline.questions import jumps
from pipeline.questions.question import is_test
from pipeline.records import ENOUGH_HITS, Run, Tally, Unsampled
from pipeline.support.expressions import variables
from pipeline.support.notation import word
from pipeline.support.wording import amount, counted, figure
from pipeline.workflow.solver import Solved


def noted(solved: Solved, tally: Tally, label: str = "", only: Collection[str] = ()) -> Tally:
    """The answer in a series' tally, with its `unsampled` for every statistic or `only` some.

    `label` has decided its dice, if the experiment's own has not.
    """
    answer, question = solved.answer_in(tally), solved.experiment.question
    wanted = [name for name in sorted(answer.statistics) if not only or name in only]
    laws = solved.laws
    wanted = [name for name in wanted if name not in laws]
    if (solved.exact and not question) or not wanted or answer.trials < estimates.LEAST_TRIALS:
        return answer
    if not question:
        return replace(answer, unsampled=_gaps(solved, tally, answer, wanted, label))
    # A measure's mean is in doubt wherever that of something that it reads is.
    measures = dict(question.measures)
    reads = {n: variables(question.meaning(n)) for n in wanted if not is_test(measures.get(n, n))}
    read = set[str]().union(*reads.values())
    own = [name for name in sorted(tally.statistics) if word(name) in read]
    gaps = _gaps(solved, tally, answer, own, label) if own else []
    gaps += [gap for name in own for gap in _left_out(tally, answer, name)]
    for outcome, words in _rare_outcomes(solved, tally):
        gaps += [Unsampled(words, (outcome,))] if word(outcome) in read else []
    found = []
    for gap in gaps:
        doubted = set(map(word, gap.statistics))
        if statistics := tuple(name for name in reads if reads[name] & doubted):
            found.append(gap._replace(statistics=statistics))
    found += _unseen_jumps(solved, tally, answer, [name for name in reads if name in measures])
    return replace(answer, unsampled=found)


def _gaps(
    solved: Solved, tally: Tally, answer: Tally, statistics: Sequence[str], label: str
) -> list[Unsampled]:
    """What all the trials have not sampled, and may matter to these means of the `answer`."""
    if solved.unasked and solved.unasked.exact:
        laws = solved.unasked.laws
        needed = {name: estimates.trials_for_a_jackpot(laws.get(name)) for name in statistics}
        return [
            Unsampled(f"the far values of {name} need {amount(trials)} trials", (name,), trials)
            for name, trials in needed.items()
            if tally.trials < trials
        ]
    rare = dict(_rare_outcomes(solved, tally))
    if not (find := solved.setup.find_unsampled):
        return [Unsampled(words, tuple(statistics)) for words in rare.values()]
    experiment = solved.experiment
    harmless = {name: estimates.summary(answer, name).harmless for name in statistics}
    return list(find(Run(experiment.seed, label or experiment.dice_label, tally, harmless, rare)))


def _left_out(tally: Tally, answer: Tally, statistic: str) -> Iterator[Unsampled]:
    """A jackpot of all the trials, which those that met the condition may lack only by chance.

    Were it as common among them, they would hardly have met it, and yet their mean would be
    outside its interval.
    """
    kept = estimates.summary(answer, statistic)
    if answer.trials == tally.trials or not kept.sd > 0:
        return
    (low, high), histogram = kept.harmless, tally.histogram(statistic)
    for far in [v for v in histogram if v < low], [v for v in histogram if v > high]:
        hits = sum(histogram[value] for value in far)
        shift = math.fsum(histogram[value] * (value - kept.mean) for value in far) / tally.trials
        if hits * answer.trials < ENOUGH_HITS * tally.trials and abs(shift) > 2 * kept.error:
            words = f"{counted(hits, 'trial')} had far values of {statistic}"
            yield Unsampled(
                f"{words}, and too few met the condition to rule them out", (statistic,)
            )


def _unseen_jumps(
    solved: Solved, tally: Tally, answer: Tally, measures: Sequence[str]
) -> Iterator[Unsampled]:
    """The jackpots that measures make themselves, and that no trial has won."""
    spans = _typical(solved, tally, answer) if measures else {}
    for name in measures:
        kept = estimates.summary(answer, name)
        assert kept.least is not None and kept.greatest is not None
        size = jumps.jump(solved.experiment.question.meaning(name), spans)
        if size > max(2 * (kept.greatest - kept.least), kept.reach) and kept.sd > 0:
            yield Unsampled(f"it may jump by {figure(size)}, and no trial showed that", (name,))


def _typical(solved: Solved, tally: Tally, answer: Tally) -> dict[str, jumps.Span]:
    """Each name at its mean. One of 0 and 1 may be either, unless the condition has fixed it."""
    spans: dict[str, jumps.Span] = {}
    hits = {
        name: (tally.outcomes[n], answer.outcomes[n])
        for n, name in enumerate(solved.setup.outcomes)
    }
    for name in tally.statistics:
        if set(tally.histogram(name)) <= {0, 1}:
            hits[name] = tally.histogram(name)[1], answer.histogram(name)[1]
        else:
            spans[word(name)] = (mean := estimates.summary(answer, name).mean), mean
    for name, (of_all, kept) in hits.items():
        others = tally.trials - of_all if kept else of_all
        if kept in (0, answer.trials) and others * answer.trials >= ENOUGH_HITS * tally.trials:
            spans[word(name)] = bool(kept), bool(kept)
    return spans


def sentences(runs: Iterable[Solved]) -> dict[str, list[str]]:
    """For each label, why some means of its runs have no interval."""
    found: dict[str, list[str]] = {}
    for solved in runs:
        for sentence in estimates.why_withheld(solved.tally):
            if sentence not in found.setdefault(solved.experiment.label, []):
                found[solved.experiment.label].append(sentence)
    return found


def _rare_outcomes(solved: Solved, tally: Tally) -> Iterator[tuple[str, str]]:
    """Each outcome that has hardly come up, with words that say so."""
    game = solved.experiment.game.description
    if game.origin is Origin.PACKAGE and not game.from_rules:
        return  # our hand-written games pay nothing for an outcome, and some rules exclude a tie
    exact = solved.unasked and solved.unasked.exact
    has_condition = solved.experiment.question.given is not None
    for number, outcome in enumerate(solved.setup.outcomes):
        is_possible = not exact or exact.chances[number] > 0
        if (hits := tally.outcomes[number]) < ENOUGH_HITS and is_possible:
            how_many = f"only {counted(hits, 'trial')}" if hits else "no trial"
            how_many += f" of all {tally.trials:,}" if has_condition else ""
            yield outcome, f"{how_many} ended in {outcome}"
