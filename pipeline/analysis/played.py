"""The rules and the strategies that a study has played, as the page tells them."""

import pandas as pd

from pipeline.analysis.study import Study, is_unusual, plain, rule_in

MAX_VALUES_LISTED = 12


def parameters_played(study: Study) -> list[tuple[str, str, str]]:
    """Each parameter's name, its values, and its meaning."""
    found = []
    for parameter in study.game.parameters:
        values, notes = study.variants[parameter.name], []
        if parameter.name not in study.game.seats:
            notes = [parameter.meaning] if parameter.meaning else []
            if is_unusual(parameter, values) and not study.game.readings:
                notes.append(f"standard: {plain(parameter.default)}")
        found.append((parameter.name, _values(values), "; ".join(notes)))
    return found


def summary(study: Study) -> str:
    """The game in a sentence, which may be true only of the standard rules."""
    has_others = len(study.standard_rules) < len(study.variants) and not study.game.readings
    if study.game.summary and has_others:
        return f"The standard game: {study.game.summary} Here some rules differ."
    return study.game.summary


def strategies_played(study: Study) -> list[tuple[str, str]]:
    """Each strategy with its rule. A file of format 1 has that only in the label."""
    found: dict[str, dict[str, None]] = {}
    for seat in study.game.seats:
        for label, name in (
            study.runs.drop_duplicates("experiment")[["experiment", seat]].dropna().to_numpy()
        ):
            rule = study.game.strategies.get(name) or _of_family(study, rule_in(label, seat))
            if rule and rule != name:
                found.setdefault(name, {})[rule] = None
    return [(name, "; or ".join(rules)) for name, rules in found.items()]


def _of_family(study: Study, rule: str | None) -> str | None:
    """A rule such as wait_12 in words, if the game describes wait_N."""
    family, _, number = (rule or "").rpartition("_")
    words = study.game.strategies.get(f"{family}_N")
    return words.replace("N", number) if words else rule


def _values(column: pd.Series) -> str:
    values = column.dropna().unique().tolist()
    if column.dtype.kind == "i" and len(values) > 3:
        values.sort()
        if values == list(range(values[0], values[0] + len(values))):
            return f"{values[0]}..{values[-1]}"
    texts = list(map(plain, values))
    if len(texts) > MAX_VALUES_LISTED:
        texts = [*texts[:3], f"… ({len(texts):,} in all) …", texts[-1]]
    return ", ".join(texts)
