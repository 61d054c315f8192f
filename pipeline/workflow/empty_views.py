"""Refuses, before anything is played, a view that is sure to have no rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from pipeline.analysis import views
from pipeline.analysis.study import rule_in
from pipeline.errors import InputError
from pipeline.workflow.result_tables import distinct
from pipeline.workflow.solver import Solved


def refuse(configs: Iterable[Sequence[Solved]], wanted: Collection[str]) -> None:
    """Refuse a `wanted` view that no game of these configs can have."""
    studies = defaultdict(list)
    for number, experiments in enumerate(configs):
        for solved in distinct(experiments):
            studies[number, solved.experiment.game.name].append(solved)
    if views.RANKING in wanted and not any(map(_may_be_ranked, studies.values())):
        raise InputError(views.NO_RANKING)
    if views.DIFFERENCES in wanted and all(len(variants) == 1 for variants in studies.values()):
        raise InputError(views.NO_DIFFERENCES)


def _may_be_ranked(variants: Sequence[Solved]) -> bool:
    seatings = set(map(_seating, variants))
    if len({goal for solved in variants for goal in solved.setup.goals}) == 1:  # no rivals
        return len(seatings) > 1
    pairs = [seating for seating in seatings if len(seating) == 2]
    is_tournament = pairs and all(len(set(seat)) < len(pairs) for seat in zip(*pairs, strict=True))
    is_party = any(len(seating) > 2 and len(set(seating)) > 1 for seating in seatings)
    return bool(is_tournament) or is_party


def _seating(solved: Solved) -> tuple[object, ...]:
    """Each seat's strategy, by its name and its rule, since two rules can share a name."""
    experiment = solved.experiment
    names = {seat: experiment.cells.get(seat) for seat in experiment.game.seats}
    return tuple((name, rule_in(experiment.label, seat)) for seat, name in names.items() if name)
