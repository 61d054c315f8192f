"""What a study has found: first as typed claims, which can be checked, and then in sentences."""

from pipeline.analysis.findings import measures, seats, sentences, simulated
from pipeline.analysis.findings.claims import Claim, Held
from pipeline.analysis.study import Study

MAX_CLAIMS, MAX_DEFAULTS_NAMED = 4, 4


def findings(study: Study) -> list[str]:
    """The claims in words. The first opens with what they all depend on."""
    first, *others = claims(study)
    opening = sentences.told(study, first, held(study))
    return [opening, *(sentences.told(study, claim) for claim in others)]


def claims(study: Study) -> list[Claim]:
    """At least one, and the most telling first."""
    if len(study.unsolved):
        return simulated.claims(study)
    found = [*seats.claims(study), *measures.crossings(study)]
    if len(study.variants) == 1:
        found += [] if found else [*measures.closing_in(study), measures.values(study)]
    elif len(found) < 2 and not any(isinstance(claim, seats.COMPLETE) for claim in found):
        found.append(measures.span(study))
    return found[:MAX_CLAIMS]


def held(study: Study) -> Held:
    """The parameters that all variants share. If many are at their defaults, those go unnamed."""
    values = study.variants.iloc[0].drop(study.swept).dropna()
    usual = [
        parameter.name
        for parameter in study.game.parameters
        if parameter.name in values.index.difference(study.game.seats)
        and values[parameter.name] == parameter.default
    ]
    unnamed = usual if len(usual) > MAX_DEFAULTS_NAMED else []
    return Held([name for name in values.index if name not in unnamed], bool(unnamed))
