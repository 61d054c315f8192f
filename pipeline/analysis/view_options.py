"""Reads the options of a table or a view: `levels`, `baseline`, `where`, `of` and others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.analysis.quantiles import LEVELS
from pipeline.errors import InputError, naming, quote
from pipeline.questions.question import OUTCOME
from pipeline.support import commas, files, notation
from pipeline.support.limits import MAX_CONDITIONS, USUAL_CONDITIONS

KEYS = ("levels", "baseline", "where", "simplify", "plot", "of")


@dataclass(frozen=True)
class ViewOptions:
    """The options of a table or a view, after they have been checked."""

    levels: Sequence[float] = LEVELS
    baseline: Sequence[str] = ()  # these two hold conditions, as COLUMN=VALUE
    where: Sequence[str] = ()
    conditions: int = USUAL_CONDITIONS  # at most so many, in a rule
    plot: Path | None = None
    pair: Sequence[str] = ()  # for the table `joint`


USUAL = ViewOptions()


def read(table: str | None, **given: object) -> ViewOptions:
    """Check the options that a command or a function was given for a table."""
    levels, baseline, where, simplify, plot, of = map(given.get, KEYS)
    views = {"levels": "quantiles", "baseline": "differences", "simplify": "rule", "of": "joint"}
    for name, view in views.items():
        if given.get(name) is not None and table != view:
            raise InputError(f"{name} is for the table {view}; ask for that, or leave it out")
    if plot and table in ("trials", "steps", "policy", "choices", "rule"):
        raise InputError(f"the table {table} has no figure; leave out plot")
    with naming("levels"):
        found = LEVELS if levels is None else _levels(_text(levels))
    with naming("simplify"):
        number = USUAL_CONDITIONS if simplify is None or simplify is True else simplify
        most = notation.whole(_text(number), 0, MAX_CONDITIONS)
    pair = _pair(of) if table == "joint" else ()
    return ViewOptions(
        found, _conditions(baseline), _conditions(where), most, files.figure_path(plot), pair
    )


def _pair(given: object) -> list[str]:
    names = [] if given is None else commas.split(_text(given))
    names = [OUTCOME if notation.word(name) == OUTCOME else name for name in names]
    if len(names) != 2 or len({notation.word(name) for name in names if name}) != 2:
        raise InputError(
            "the table joint is of two statistics, or of one and the outcome; name them, as in "
            "--of highest,ones or --of outcome,rolls"
        )
    return names


def _levels(text: str) -> list[float]:
    levels = [level for item in commas.decimal_items(text) for level in notation.decimals(item)]
    for level in levels:
        if not 0 < level < 1:
            remedy = f"for {level:g}% write {level / 100:g}" if 1 < level < 100 else "as in 0.5,0.9"
            raise InputError(f"{level:g} is no level; use numbers above 0 and below 1, {remedy}")
    return list(dict.fromkeys(levels))


def _conditions(given: object) -> list[str]:
    if isinstance(given, Mapping):
        return [f"{name}={_text(value)}" for name, value in given.items()]
    if given is None or isinstance(given, str):
        return [given] if given else []
    if isinstance(given, list | tuple) and all(isinstance(text, str) for text in given):
        return list(given)
    raise InputError(f'{quote(repr(given))} names no rows; give a dict, such as {{"dice": 5}}')


def _text(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ", ".join(map(str, value))
    return str(value)
