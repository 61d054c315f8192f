"""Puts claims into words. Every figure in a sentence is the text of a table's cell."""

from collections import Counter
from collections.abc import Callable, Sequence

from pipeline.analysis.claims import (
    Best,
    Cell,
    Claim,
    Crossings,
    Extremes,
    Leaders,
    Seats,
    Values,
)
from pipeline.analysis.study import Study, given
from pipeline.support.wording import counted, listing

MAX_NAMED, MAX_CROSSINGS = 3, 5
TOO_CLOSE = "too close to tell"


def sentence(study: Study, claim: Claim) -> str:
    """A claim in words."""
    match claim:
        case Values(cells):
            values = listing([f"the {cell.measure.words} is {cell.text}" for cell in cells])
            if not study.swept:
                return f"T{values[1:]}."
            if any(cell.measure.changes(study.variants.index) for cell in cells):
                return f"In the standard game ({_variant(study, cells[0])}), {values}."
            return f"With {_variant(study, cells[0])}, {values}. Every row is the same."
        case Extremes():
            return _extremes(study, claim)
        case Best():
            return _best(study, claim)
        case Seats():
            return _seats(study, claim)
    return _crossings(study, claim)


def chief_number(study: Study, claims: Sequence[Claim]) -> tuple[str, str]:
    """The number on a study's card, and its caption. It is the first cell of the first claim."""
    # A crossing is passed over, since it has no single number.
    claim = next(claim for claim in claims if not isinstance(claim, Crossings))
    match claim:
        case Values(cells):
            leaders, rank = Leaders(cells[:1], is_settled=True), ""
        case Extremes():
            leaders, rank = claim.highest, "the highest"
        case Best():
            leaders, rank = claim.leaders, "the best"
        case Seats():
            leaders, rank = next(iter(claim.leaders.values())), "the most of any seat"
    cell = leaders.cells[0]
    if not leaders.is_settled:
        rank = f"{TOO_CLOSE} whether that is {rank}"
    elif len(leaders.cells) > 1:
        rank = f"tied for {rank}"
    caption = cell.measure.words
    if variant := _variant(study, cell):
        caption += f" with {variant}"
    if isinstance(claim, Best) and not claim.goal:
        caption += _given(study, claim)
    return cell.text, f"{caption}: {rank}" if rank else caption


def _variant(study: Study, cell: Cell) -> str:
    """A variant by its swept parameters. A row of a ranking is a strategy's name already."""
    is_variant = cell.row in study.variants.index
    return study.describe(cell.row, study.swept, " ") if is_variant else cell.row


def _named(leaders: Leaders, name: Callable[[Cell], str], most: int = MAX_NAMED) -> str:
    """The first few leaders with their values, and whether they are tied or too close to tell."""
    cells = leaders.cells[: most if leaders.is_settled else max(most, 2)]
    more = [f"{others:,} more"] if (others := len(leaders.cells) - len(cells)) else []
    valued = [f"{name(cell)} ({cell.text})" for cell in cells]
    if not leaders.is_settled:
        return f"{listing(valued + more, 'or')}; that is {TOO_CLOSE}"
    tied = [*map(name, cells[1:]), *more]
    return f"{valued[0]}, tied with {listing(tied)}" if tied else valued[0]


def _extremes(study: Study, claim: Extremes) -> str:
    first = claim.highest.cells[0]
    if not first.measure.changes(study.variants.index):
        high, low = (_named(end, lambda cell: cell.measure.name) for end in claim)
        return f"The most likely outcome is {high}. The least likely is {low}."
    high, low = (_named(end, lambda cell: _variant(study, cell), most=1) for end in claim)
    if len(claim.highest.cells) == len(first.measure.known):
        return f"The {first.measure.words} could be highest with any variant: {high}."
    return f"The {first.measure.words} is highest with {high}. It is lowest with {low}."


def _given(study: Study, claim: Best) -> str:
    held = [name for name in study.swept if name not in claim.varied]
    return given(study.describe(claim.labels[0], held))


def _best(study: Study, claim: Best) -> str:
    words = claim.leaders.cells[0].measure.words
    if not claim.goal:
        where = f" in seat {claim.seat}" if claim.seat else ""
        best = _named(claim.leaders, lambda cell: cell.row)
        return f"By the {words}{_given(study, claim)}, the best strategy{where} is {best}."
    whose = f"seat {claim.seat}'s" if claim.seat else "the"
    best = _named(claim.leaders, lambda cell: study.describe(cell.row, claim.varied, " "))
    return (
        f'For {whose} goal "{claim.goal}"{_given(study, claim)}, the best {words} is with {best}.'
    )


def _seats(study: Study, claim: Seats) -> str:
    """The first variant in full; and for a sweep, how often each seat leads."""

    def seat(cell: Cell) -> str:
        return f"seat {study.rivals[cell.row].index(cell.measure) + 1}"

    def result(leaders: Leaders) -> str:
        if not leaders.is_settled:
            return f"the seats are {TOO_CLOSE}"
        seats = listing([seat(cell) for cell in leaders.cells])
        return f"{seats} are tied" if len(leaders.cells) > 1 else f"{seats} wins most"

    first = next(iter(claim.leaders.values()))
    named = _named(first, lambda cell: f"{seat(cell)} with {cell.measure.name}")
    if not study.swept:
        return f"The seat that wins most is {named}."
    example = f"With {_variant(study, first.cells[0])}, the seat that wins most is {named}."
    if len(claim.leaders) == 1:
        return example
    counts = Counter(map(result, claim.leaders.values())).most_common()
    results = "; ".join(f"{words} in {count:,}" for words, count in counts)
    return f"Of {counted(len(claim.leaders), 'variant')}, {results}. {example}"


def _crossings(study: Study, claim: Crossings) -> str:
    places = [
        f"between {_variant(study, a)} ({a.text}) and {_variant(study, b)} ({b.text})"
        for a, b in claim.pairs[:MAX_CROSSINGS]
    ]
    if more := len(claim.pairs) - len(places):
        places.append(f"and in {counted(more, 'more place')}")
    level = "50%" if claim.level else "0"
    return f"The {claim.pairs[0][0].measure.words} crosses {level} {'; '.join(places)}."
