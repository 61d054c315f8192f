"""Names a variant in a sentence, by no more parameters than it takes."""

from collections.abc import Sequence

import pandas as pd

from pipeline.analysis.study import Study, plain

STANDARD = "the standard rules"


def name_of(study: Study, label: str, beside: str = "") -> str:
    """A variant by what sets it apart: from all others, or from a near twin `beside` it.

    A row of a ranking is a strategy's name already.
    """
    if label not in study.variants.index:
        return label
    if beside and beside != label:
        differing = [name for name in _telling(study) if not _agree(study, name, label, beside)]
        words = _written(study, label, differing)
        if words and (len(differing) == 1 or words.startswith("players=")):
            return words
    if label in study.standard and len(study.swept_rules) == len(study.swept) > 2:
        return STANDARD
    return _written(study, label, _needed(study, label))


def shared_by(study: Study, label: str, other: str) -> str:
    """What two variants have in common, and others have not."""
    needed = {*_needed(study, label), *_needed(study, other)}
    names = [n for n in study.swept if n in needed and _agree(study, n, label, other)]
    return _written(study, label, names)


def _agree(study: Study, name: str, label: str, other: str) -> bool:
    return plain(study.variants.at[label, name]) == plain(study.variants.at[other, name])


def _telling(study: Study) -> list[str]:
    """The swept parameters, without seats that differ only in whether the game has them."""
    idle = [seat for seat in study.game.seats if study.variants[seat].nunique() <= 1]
    return [name for name in study.swept if name not in idle]


def _needed(study: Study, label: str) -> list[str]:
    """A parameter at its default is left out, if the rest still fit no other variant."""
    names, variants = _telling(study), study.variants
    is_same = pd.DataFrame({n: variants[n] == variants.at[label, n] for n in names}).fillna(False)
    for parameter in () if study.game.readings else study.game.parameters:
        rest = [name for name in names if name != parameter.name]
        is_usual = plain(variants.at[label, parameter.name]) == plain(parameter.default)
        if is_usual and rest and is_same[rest].all(axis="columns").sum() == 1:
            names = rest
    return names


def _written(study: Study, label: str, names: Sequence[str]) -> str:
    """Seats that all play alike are written as one, as a command has them."""
    players = study.variants.loc[label, list(study.game.seats)].dropna()
    if len(players) > 1 and players.nunique() == 1 and set(players.index) <= set(names):
        rules = study.describe(label, [n for n in names if n not in study.game.seats], " ")
        return f"{rules} players={players.iloc[0]}".strip()
    return study.describe(label, names, " ")
