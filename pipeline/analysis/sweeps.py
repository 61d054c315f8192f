"""Finds the sweeps in a study, from its data alone."""

import functools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from pipeline.analysis.study import Study, is_unusual, plain
from pipeline.support.limits import MAX_EXPERIMENTS

MIN_FILL = 0.7  # of a grid's points; with fewer, the variants are several sweeps or a mere list
MIN_POINTS = 3  # of a line among such variants
MAX_SWEEPS, MAX_LINES = 6, 7
_NUMBER = re.compile(r"(?<=\w_)\d{1,9}(\.\d+)?$|(?<=\w=)-?\d{1,15}(\.\d+)?(?=[,)])")


@dataclass(frozen=True, eq=False)
class Sweep:
    """Variants that differ along `x`, in a line for each mix of the `others`."""

    points: pd.DataFrame  # by label: a column for x, and for each of the others
    x: str
    others: list[str]
    held: str  # the fixed parameters that a reader would not assume, as in a label
    # Words of formulas. A variant that has no value for one is the same at all its values.
    words: Sequence[str] = ()

    @functools.cached_property
    def filled(self) -> "Sweep":
        """The sweep in which a variant that lacks a word has a point at each value of that word."""
        return replace(self, points=_filled(self.points, self.words), words=())

    def is_level(self, line: pd.DataFrame) -> bool:
        """Whether one of its `lines` is a single variant that does not depend on x."""
        return self.x in self.words and bool(line[self.x].isna().all())

    @property
    def is_numeric(self) -> bool:
        """Whether x is a number."""
        return is_number(self.points[self.x])

    @property
    def fits_curves(self) -> bool:
        """Whether its lines are few enough for one panel."""
        return len(self.lines) <= (MAX_LINES if self.is_numeric else 1)

    def split(self, names: list[str]) -> dict[str, pd.DataFrame]:
        """The points for each mix of some parameters, under words that say which it is."""
        if not names:
            return {"": self.points}
        groups = self.points.groupby(names, sort=False, dropna=False)
        return {", ".join(filter(None, map(assignment, names, mix))): rows for mix, rows in groups}

    @functools.cached_property
    def lines(self) -> dict[str, pd.DataFrame]:
        """The points of each line, in order along x."""
        lines = self.split(self.others)
        if not self.is_numeric:
            return lines
        return {name: rows.sort_values(self.x) for name, rows in lines.items()}


def _filled(points: pd.DataFrame, words: Sequence[str]) -> pd.DataFrame:
    for word in points.columns.intersection(words):
        lacks = points[word].isna()
        copies = [points[lacks].fillna({word: value}) for value in points[word].dropna().unique()]
        points = pd.concat([points[~lacks], *copies])
    return points


def is_number(values: pd.Series) -> bool:
    """Whether a parameter is a number."""
    return values.dtype.kind in "if"


def sweeps(study: Study, labels: pd.Index) -> list[Sweep]:
    """The sweeps among some variants: one if they make a grid, and otherwise the longest lines."""
    points = _axes(study, study.variants.loc[labels])
    if not points.shape[1]:
        return []
    sizes = {name: points[name].nunique(dropna=name in study.words) for name in points}
    covered = pd.Series(1.0, points.index)
    for word in points.columns.intersection(study.words):
        covered[points[word].isna()] *= sizes[word]
    size = math.prod(sizes.values())
    if covered.sum() >= MIN_FILL * size and size <= MAX_EXPERIMENTS:
        x, *others = sorted(sizes, key=lambda name: (not is_number(points[name]), -sizes[name]))
        return [Sweep(points, x, others, _held(study, labels), study.words)]
    on_a_line = {}
    for x in points:
        by = [name for name in points if name != x]
        length = points.groupby(by, sort=False, dropna=False)[x].transform("size")
        on_a_line[x] = points.index[length >= MIN_POINTS]
        if x in study.words and len(on_a_line[x]):
            on_a_line[x] = on_a_line[x].union(points.index[points[x].isna()], sort=False)
    found: list[Sweep] = []
    left = points.index
    while len(found) < MAX_SWEEPS:
        x = max(on_a_line, key=lambda name: len(on_a_line[name].intersection(left)))
        if on_a_line[x].intersection(left).empty:
            break
        axes = _axes(study, study.variants.loc[on_a_line[x]])
        along = next((name for name in axes if name == x or f" in {x}=" in name), axes.columns[0])
        others = [name for name in axes if name != along]
        found.append(Sweep(axes, along, others, _held(study, axes.index), study.words))
        left = left.difference(on_a_line[x])
    return found


def _held(study: Study, labels: pd.Index) -> str:
    variants = study.variants.loc[labels]
    names = [
        parameter.name
        for parameter in study.game.parameters
        if (values := variants[parameter.name]).nunique(dropna=parameter.name in study.words) == 1
        and (parameter.name in study.swept or study.game.readings or is_unusual(parameter, values))
    ]
    known = (variants[name].dropna() for name in names)
    return ", ".join(f"{values.name}={plain(values.iloc[0])}" for values in known if len(values))


def _axes(study: Study, variants: pd.DataFrame) -> pd.DataFrame:
    """The parameters that differ. Seats that play alike count as one, and wait_N counts as N."""
    seats = [seat for seat in study.game.seats if variants[seat].notna().any()]
    if len(seats) > 1 and (variants[seats].nunique(axis="columns") == 1).all():
        variants = variants.drop(columns=seats).assign(players=variants[seats[0]])
    else:
        variants = variants.drop(columns=[s for s in seats if variants[s].nunique() <= 1])
    axes = {}
    for name, values in variants.items():
        if values.nunique(dropna=name in study.words) > 1:
            if family := _family(values):
                before, after = family
                argument = re.search(r"(\w+)=$", before)
                axis = f"{argument[1] if argument else 'N'} in {name}={before}N{after}"
                axes[axis] = pd.to_numeric(values.str.removeprefix(before).str.removesuffix(after))
            else:
                axes[name] = values
    return pd.DataFrame(axes, variants.index)


def _family(values: pd.Series) -> tuple[str, str] | None:
    """What stands before and after the one number in which names differ.

    >>> _family(pd.Series(["f(a=1, b=2)", "f(a=1, b=3)"]))
    ('f(a=1, b=', ')')
    """
    splits = [
        {(text[: found.start()], text[found.end() :]) for found in _NUMBER.finditer(text)}
        for text in map(str, values.unique())
    ]
    return min(set.intersection(*splits), default=None)


def assignment(name: str, value: object) -> str:
    """An axis with a value, as a command has it.

    >>> assignment("rolls", 3), assignment("N in player1=wait_N", 12)
    ('rolls=3', 'player1=wait_12')
    """
    if pd.isna(value):
        return ""
    if found := re.fullmatch(r"\w+ in (.*[_=])N([,)].*)?", name):
        return found[1] + plain(value) + (found[2] or "")
    return f"{name}={plain(value)}"
