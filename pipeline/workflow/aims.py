"""What a search aims for, and how near a variant comes to it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pipeline.analysis import seats
from pipeline.analysis.aim import EDGE, SEAT_GAP, Aim
from pipeline.analysis.study import seat_named_by
from pipeline.comparison import binomial, estimates
from pipeline.comparison.estimates import Estimate
from pipeline.description import Goal
from pipeline.errors import InputError, unknown
from pipeline.records import Tally
from pipeline.workflow.solver import Solved

MEAN = "mean_"  # before a statistic's name, as in a summary


@dataclass(frozen=True, eq=False)
class Variant:
    """One point of a sweep, with the terms whose sum or gap the aim is about."""

    solved: Solved
    terms: Sequence[Goal]  # chances and means, each with its sign
    is_gap: bool = False  # whether it is the largest term less the smallest, and not their sum

    def value(self, tally: Tally) -> float:
        """Its value: exact if the variant is solved, and otherwise that of these trials."""
        values = [term.sign * self.value_of(term, tally) for term in self.terms]
        return seats.spread(values) if self.is_gap else sum(values)

    def value_of(self, term: Goal, tally: Tally) -> float:
        """The chance or the mean that one term is about."""
        exact, laws = self.solved.exact, self.solved.laws
        if term.is_outcome:
            at = self.solved.setup.outcomes.index(term.name)
            return exact.hit_and_miss(at)[0] if exact else tally.outcomes[at] / tally.trials
        if exact:
            return laws[term.name].mean if term.name in laws else 0.0
        return estimates.summary(tally, term.name).mean


def estimated(tallies: Mapping[Variant, Tally], is_truth: bool = False) -> Iterator[Estimate]:
    """Each variant's value. Its interval runs between the far ends of those of its terms.

    If `is_truth`, the statistic is true or false, and has the interval of a rate.
    """
    played = [(v, term) for v in tallies if v.solved.exact is None for term in v.terms]
    chances = [(v, term) for v, term in played if term.is_outcome]
    hits = [tallies[v].outcomes[v.solved.setup.outcomes.index(t.name)] for v, t in chances]
    low, high = binomial.interval(hits, [tallies[v].trials for v, _ in chances])
    ends = dict(zip(chances, zip(low.tolist(), high.tolist(), strict=True), strict=True))
    for variant, term in set(played) - set(chances):
        tally = tallies[variant]
        if is_truth:
            estimate = estimates.of_rate(tally.histogram(term.name)[1], tally.trials)
        else:
            estimate = estimates.summary(tally, term.name).estimate
        ends[variant, term] = estimate[1:]
    for variant, tally in tallies.items():
        value = variant.value(tally)
        if variant.solved.exact is not None:
            yield Estimate(value, value, value)
            continue
        signed = [sorted(t.sign * end for end in ends[variant, t]) for t in variant.terms]
        if variant.is_gap:
            values = (term.sign * variant.value_of(term, tally) for term in variant.terms)
            yield seats.gap_between([Estimate(v, *e) for v, e in zip(values, signed, strict=True)])
        else:
            yield Estimate(value, *map(sum, zip(*signed, strict=True)))


def variants(aim: Aim, sweep: Sequence[Solved], seen: Collection[str] = ()) -> list[Variant]:
    """The variants of a sweep, each with the terms that the aim is about.

    `seen` are statistics that have come up in play. An outcome wins over a statistic of its name.
    """
    outcomes = [name for solved in sweep for name in solved.setup.outcomes]
    statistics = [*(name for solved in sweep for name in solved.setup.statistics), *sorted(seen)]
    statistics += sweep[0].experiment.game.extras.counters
    terms = {MEAN + name: Goal(name, False) for name in statistics}
    terms |= {name: Goal(name, False) for name in statistics}
    terms |= {name: Goal(name, True) for name in outcomes}
    if aim.name == EDGE and EDGE not in terms:
        return [Variant(solved, _edge(solved)) for solved in sweep]
    if aim.name == SEAT_GAP and SEAT_GAP not in terms:
        return [Variant(solved, _gap(solved), is_gap=True) for solved in sweep]
    if aim.name not in terms:
        edge = [EDGE] if all(map(_has_rivals, sweep)) else []
        gap = [SEAT_GAP] if all(map(_seats, sweep)) else []
        raise unknown("outcome or statistic", aim.name, [*outcomes, *statistics, *edge, *gap])
    if terms[aim.name].is_outcome:
        _check_chance(aim, sweep)
    return [Variant(solved, [terms[aim.name]]) for solved in sweep]


def names_needed(aim: Aim, solved: Solved) -> set[str]:
    """The names of all that a variant's value for the aim may be worked out from."""
    goals = solved.setup.goals if aim.name in (EDGE, SEAT_GAP) else ()
    return {aim.name, aim.name.removeprefix(MEAN), *(Goal.parse(goal).name for goal in goals)}


def may_come_up(aim: Aim, sweep: Sequence[Solved]) -> bool:
    """Whether the aim may name a statistic that only playing an unexplored game will reveal."""
    is_unlisted = any(solved.exact is None and not solved.setup.statistics for solved in sweep)
    is_outcome = any(aim.name in solved.setup.outcomes for solved in sweep)
    return is_unlisted and not is_outcome


def _check_chance(aim: Aim, sweep: Sequence[Solved]) -> None:
    for solved in sweep:
        if aim.name not in solved.setup.outcomes:
            label = solved.experiment.label
            raise InputError(f"{label} has no outcome {aim.name}; leave it out of the sweep")
    if aim.near is not None and not 0 <= aim.near <= 1:
        raise InputError(
            f"the chance of {aim.name} cannot be near {aim.near:g}; "
            "use a number from 0 to 1, or a percentage such as 50%"
        )


def _has_rivals(solved: Solved) -> bool:
    return len(solved.setup.goals) == len(set(solved.setup.goals)) == 2


def _seats(solved: Solved) -> list[Goal]:
    """What each seat plays for, if they are rivals. Outcomes named playerN_wins will do."""
    outcomes = solved.setup.outcomes
    named = solved.setup.goals or [name for name in outcomes if seat_named_by(name) is not None]
    goals = [Goal.parse(goal, outcomes) for goal in named]
    is_alike = len({goal.is_outcome for goal in goals}) == 1
    return goals if is_alike and len({goal.name for goal in goals}) == len(goals) > 1 else []


def _gap(solved: Solved) -> list[Goal]:
    if not (goals := _seats(solved)):
        raise InputError(
            f"{solved.experiment.label} has no {SEAT_GAP}, which needs several seats that each "
            "have their own goal, or outcomes named playerN_wins; aim for an outcome or a "
            "statistic"
        )
    return goals


def _edge(solved: Solved) -> list[Goal]:
    """The terms of the edge: the value of the first seat's goal less that of the second's."""
    if not _has_rivals(solved):
        raise InputError(
            f"{solved.experiment.label} has no {EDGE}, which needs two seats with different goals; "
            "aim for an outcome or a statistic"
        )
    first, second = (Goal.parse(goal, solved.setup.outcomes) for goal in solved.setup.goals)
    # A statistic that one seat wants high and the other low counts once.
    return list(dict.fromkeys([first, second._replace(sign=-second.sign)]))
