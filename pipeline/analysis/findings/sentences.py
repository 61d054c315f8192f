"""Words each claim. Nothing here works out a result: a study gives only the variants' names."""

from collections import defaultdict
from collections.abc import Sequence

from pipeline.analysis import sweeps
from pipeline.analysis.findings import phrases, seat_sentences
from pipeline.analysis.findings.claims import (
    AboutSeats,
    Apart,
    Claim,
    ClosingIn,
    Constant,
    Course,
    Crossing,
    Estimates,
    Extreme,
    Held,
    Line,
    NotApart,
    OpenRanking,
    Range,
    Values,
)
from pipeline.analysis.study import Study
from pipeline.support.wording import counted, listing, one_in

_ONLY = "the only variant that has it"


def told(study: Study, claim: Claim, held: Held | None = None) -> str:
    """A claim in sentences, opening with the rules under which it holds."""
    label, rules, named = study.variants.index[0], list[str](), list[str]()
    if isinstance(claim, AboutSeats | OpenRanking):
        body, label, rules, named = seat_sentences.told(study, claim)
    else:
        body = _body(study, claim)
    if isinstance(claim, Crossing):
        label, rules = next(iter(claim.lines[0].places)), list(claim.rules)
    given = {*rules, *(held.names if held else ())} - set(named)
    values = study.describe(label, [name for name in study.variants if name in given])
    if held and held.has_unnamed:
        values = f"{values} and the other rules as standard" if values else _as_usual(study)
    return f"With {values}, {body}" if values else body[0].upper() + body[1:]


def _as_usual(study: Study) -> str:
    return "the rules that are not swept as standard" if study.swept_rules else "the standard rules"


def _body(study: Study, claim: Claim) -> str:
    match claim:
        case Values():
            return _values(claim)
        case Constant(subject, variants, value):
            which = " that have it" * (variants < len(study.variants))
            where = phrases.every(variants) + which if variants > 1 else _ONLY
            return f"the {subject.words} is {phrases.value(subject, value)} in {where}."
        case Range():
            return _range(study, claim)
        case Crossing():
            return _crossing(claim)
        case ClosingIn(subject, errors):
            scale, unit = (100, " points") if subject.kind == "chance" else (1, "")
            ends = (
                f"{phrases.rough(scale * error)}{unit} after {counted(trials, 'trial')}"
                for trials, error in errors.items()
            )
            return f"a simulated {subject.words} is off by {' and by '.join(ends)}, on average."
        case Estimates(values):
            each = [
                f"the {subject.words} is {phrases.estimate(found, subject.kind == 'chance')}"
                for subject, found in values.items()
            ]
            return f"by simulation and with 95% intervals, {listing(each)}."
    assert isinstance(claim, Apart | NotApart)
    return _order(study, claim)


def _values(claim: Values) -> str:
    is_alone = sum(subject.kind == "chance" for subject in claim.values) == 1
    each = []
    for subject, value in claim.values.items():
        has_odds = is_alone and subject.kind == "chance" and phrases.RARE <= value < 0.5
        odds = f" ({one_in(value)})" if has_odds else ""
        each.append(f"the {subject.words} is {phrases.value(subject, value)}{odds}")
    return f"{listing(each)}."


def _range(study: Study, claim: Range) -> str:
    def end(extreme: Extreme) -> str:
        variant = study.describe(extreme.names[0], study.swept)
        value = phrases.value(claim.subject, extreme.value)
        return f"{value} ({variant}{phrases.tied(len(extreme.names) - 1)})"

    is_partial = claim.variants < len(study.variants)
    among = f"in the {claim.variants:,} variants that have it, " * is_partial
    said = f"{among}the {claim.subject.words} runs from {end(claim.low)} to {end(claim.high)}."
    if claim.standard is None:
        return said
    return f"{said} In the standard game it is {phrases.value(claim.subject, claim.standard)}."


def _crossing(claim: Crossing) -> str:
    level = "one half" if claim.level else "0"
    verbs = {
        Course.RISES: f"passes {level}",
        Course.FALLS: f"falls below {level}",
        Course.MEETS: f"is exactly {level}",
        Course.ABOVE: f"is always above {level}",
        Course.BELOW: f"never reaches {level}",
        Course.LEVEL: f"is always exactly {level}",
    }
    by_course = defaultdict(list)
    for line in claim.lines:
        by_course[line.course].append(line)
    crossing = [c for c in (Course.RISES, Course.FALLS, Course.MEETS) if c in by_course]
    places = (
        f"{verbs[course]} {'; '.join(_place(claim.axis, line) for line in by_course[course])}"
        for course in crossing
    )
    said = f"the {claim.subject.words} {'; it '.join(places)}."
    if not claim.level:
        is_met = crossing == [Course.MEETS]
        said += f" As a bet, that is where it {'becomes fair' if is_met else 'crosses fair odds'}."
    others = [
        f"{verbs[course]} for {_names(lines)}"
        for course, lines in by_course.items()
        if course not in crossing
    ]
    return f"{said} Among the values tried, it {'; it '.join(others)}." if others else said


def _names(lines: Sequence[Line]) -> str:
    return listing([f"({line.name})" if "," in line.name else line.name for line in lines])


def _place(axis: str, line: Line) -> str:
    before, at = (list(line.places.values())[n] for n in (line.at - 1, line.at))
    is_next = line.course is Course.MEETS or (isinstance(at, int) and at - before == 1)
    low, high = (sweeps.assignment(axis, value) for value in (before, at))
    place = f"at {high}" if is_next else f"between {low} and {high}"
    return place + f" for {line.name}" * bool(line.name) + " (the first of several)" * line.again


def _order(study: Study, claim: Apart | NotApart) -> str:
    subject, told = claim.subject, []
    for label, found in claim.values.items():
        value = f"simulated: {phrases.estimate(found, subject.kind == 'chance')}"
        value = phrases.value(subject, found.value) if found.is_exact else value
        told.append(f"{study.describe(label, study.swept)} ({value})")
    if isinstance(claim, Apart):
        return f"the {subject.words} is higher with {told[0]} than with {told[1]}."
    if claim.variants == 1:
        return f"only one variant has a {subject.words}: {told[0]}."
    return (
        f"the simulations cannot tell the {claim.variants:,} variants apart by the "
        f"{subject.words}; one of them is {told[0]}."
    )
