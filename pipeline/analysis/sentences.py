"""Puts claims into words. Every figure in a sentence is the text of a table's cell."""

from collections import Counter
from collections.abc import Callable, Sequence

from pipeline.analysis.claims import Best, Claim, Extremes, Fairest, Seats, Values
from pipeline.analysis.crossings import Crossings, Handovers
from pipeline.analysis.leaders import Cell, Leaders, lacks_a_bound
from pipeline.analysis.naming import name_of, shared_by
from pipeline.analysis.study import Study, given
from pipeline.support.wording import counted, listing

MAX_NAMED, MAX_CROSSINGS = 3, 5
TOO_CLOSE, NO_INTERVAL = "too close to tell", "not known for lack of an interval"


def sentence(study: Study, claim: Claim) -> str:
    """A claim in words."""
    match claim:
        case Values(cells):
            values = listing([f"the {cell.measure.words} is {cell.text}" for cell in cells])
            if not study.swept:
                return f"T{values[1:]}."
            variant = study.describe(cells[0].row, study.swept, " ")
            if any(cell.measure.changes(study.variants.index) for cell in cells):
                return f"In the standard game ({variant}), {values}."
            return f"With {variant}, {values}. Every row is the same."
        case Extremes():
            return _extremes(study, claim)
        case Best():
            return _best(study, claim)
        case Seats():
            return _seats(study, claim)
        case Fairest(leaders):
            return f"By the seat gap, the fairest variant is {_variants(study, leaders)}."
        case Handovers():
            return _handovers(claim)
    return _crossings(study, claim)


def _valued(name: str, cell: Cell) -> str:
    """A name with its value. A value that has brackets of its own gets no more."""
    return f"{name} at {cell.text}" if "(" in cell.text else f"{name} ({cell.text})"


def _named(leaders: Leaders, name: Callable[[Cell], str], most: int = MAX_NAMED) -> str:
    """The first few leaders with their values, and whether they are tied or too close to tell."""
    cells = leaders.cells[: most if leaders.is_settled else max(most, 2)]
    more = [f"{others:,} more"] if (others := len(leaders.cells) - len(cells)) else []
    valued = [_valued(name(cell), cell) for cell in cells]
    if not leaders.is_settled:
        return f"{listing(valued + more, 'or')}; that is {why_unsettled(leaders)}"
    tied = [*map(name, cells[1:]), *more]
    return f"{valued[0]}, tied with {listing(tied)}" if tied else valued[0]


def why_unsettled(leaders: Leaders) -> str:
    """Why there is no clear leader."""
    return NO_INTERVAL if any(map(lacks_a_bound, leaders.cells)) else TOO_CLOSE


def _variants(study: Study, leaders: Leaders, most: int = MAX_NAMED) -> str:
    """Leading variants. Each after the first is named only by how it differs from that."""
    first = leaders.cells[0].row
    return _named(leaders, lambda cell: name_of(study, cell.row, beside=first), most)


def _extremes(study: Study, claim: Extremes) -> str:
    first = claim.highest.cells[0]
    words = first.measure.words
    if not first.measure.changes(study.variants.index):
        high, low = (_named(end, lambda cell: cell.measure.name) for end in claim)
        return f"The most likely outcome is {high}. The least likely is {low}."
    if unbounded := [cell for cell in claim.highest.cells if lacks_a_bound(cell)]:
        high, low = (_valued(name_of(study, end.cells[0].row), end.cells[0]) for end in claim)
        lacking = counted(len(unbounded), "variant")
        return (
            f"In the trials, the {words} runs from {low} to {high}. With no interval for "
            f"{lacking}, the true order is not known."
        )
    high, low = (_variants(study, end, most=1) for end in claim)
    if len(claim.highest.cells) == len(first.measure.known):
        return f"The {words} could be highest with any variant: {high}."
    return f"The {words} is highest with {high}. It is lowest with {low}."


def given_rules(study: Study, claim: Best) -> str:
    """The words ", given ..." for what the variants of a claim share."""
    held = [name for name in study.swept if name not in claim.varied]
    return given(study.describe(claim.labels[0], held))


def _best(study: Study, claim: Best) -> str:
    words = claim.leaders.cells[0].measure.words
    if not claim.goal:
        where = f" in seat {claim.seat}" if claim.seat else ""
        best = _named(claim.leaders, lambda cell: cell.row)
        return f"By the {words}{given_rules(study, claim)}, the best strategy{where} is {best}."
    whose = f"seat {claim.seat}'s" if claim.seat else "the"
    if list(claim.varied) == study.swept:
        best = _variants(study, claim.leaders)
    else:
        best = _named(claim.leaders, lambda cell: study.describe(cell.row, claim.varied, " "))
    goal = f'{whose} goal "{claim.goal}"{given_rules(study, claim)}'
    return f"For {goal}, the best {words} is with {best}."


def _seats(study: Study, claim: Seats) -> str:
    """The first variant in full; and for a sweep, how often each seat leads."""

    def seat(cell: Cell) -> str:
        return f"seat {study.seat_of(cell.row, cell.measure)}"

    def result(leaders: Leaders) -> str:
        if not leaders.is_settled:
            return f"the seats are {TOO_CLOSE}"
        rivals = study.rivals[leaders.cells[0].row]
        if len(leaders.cells) == len(rivals):
            return f"{'neither' if len(rivals) == 2 else 'no'} seat has an edge"
        seats = listing([seat(cell) for cell in leaders.cells])
        return f"{seats} win most" if len(leaders.cells) > 1 else f"{seats} wins most"

    label, first = next(iter(claim.leaders.items()))
    if first.is_settled and len(first.cells) > 1:
        said = f"{result(first)}: each wins {first.cells[0].text}"
    else:
        named = _named(first, lambda cell: f"{seat(cell)} with {cell.measure.name}")
        said = f"the seat that wins most is {named}"
    if not study.swept:
        return f"{said[0].upper()}{said[1:]}."
    example = f"With {name_of(study, label)}, {said}."
    if len(claim.leaders) == 1:
        return example
    counts = Counter(map(result, claim.leaders.values())).most_common()
    results = "; ".join(f"{words} in {count:,}" for words, count in counts)
    if len(counts) == 1:
        return f"In all {len(claim.leaders):,} variants, {counts[0][0]}. {example}"
    return f"Of {counted(len(claim.leaders), 'variant')}, {results}. {example}"


def _first_places(places: Sequence[str], count: int) -> str:
    more = [f"and in {counted(count - len(places), 'more place')}"] if count > len(places) else []
    return "; ".join([*places, *more])


def _crossings(study: Study, claim: Crossings) -> str:
    def between(a: Cell, b: Cell) -> str:
        ends = (_valued(name_of(study, x.row, beside=y.row), x) for x, y in ((a, b), (b, a)))
        shared = shared_by(study, a.row, b.row)
        return f"between {' and '.join(ends)}" + (f" with {shared}" if shared else "")

    level, parts = "50%" if claim.level else "0", []
    if claim.exactly:
        places = [name_of(study, cell.row) for cell in claim.exactly[:MAX_NAMED]]
        parts.append(f"is exactly {level} with {_first_places(places, len(claim.exactly))}")
    if claim.pairs:
        places = [between(*pair) for pair in claim.pairs[:MAX_CROSSINGS]]
        parts.append(f"crosses {level} {_first_places(places, len(claim.pairs))}")
    measure = (claim.exactly or claim.pairs[0])[0].measure
    return f"The {measure.words} {'. It '.join(parts)}."


def _handovers(claim: Handovers) -> str:
    places = [
        "from " + " to ".join(_valued(f"{lead.who} at {lead.where}", lead.cell) for lead in pair)
        for pair in claim.pairs[:MAX_NAMED]
    ]
    end = "best" if claim.goal else "highest" if claim.sign > 0 else "lowest"
    words = claim.pairs[0][0].cell.measure.words
    where = _first_places(places, len(claim.pairs))
    return f"The {end} {words} passes {where}{given(claim.held)}."
