"""Whether a variant lies at an end of what was swept."""

import re
from collections.abc import Sequence

from pipeline.config.experiment import Experiment

_NUMBER = re.compile(r"(?<=[_=\s])(-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)")


def of(sweep: Sequence[Experiment]) -> list[str]:
    """Each `key=value` of the first experiment that holds the least or greatest number swept.

    A number inside a strategy counts too, among the strategies that differ only in numbers.
    """
    cells = [one.game.cells(one.params) for one in sweep]
    ends = []
    for name, cell in cells[0].items():
        words, own = _parts(cell)
        alike = [numbers for w, numbers in (_parts(row[name]) for row in cells) if w == words]
        ranges = ((min(swept), max(swept)) for swept in zip(*alike, strict=True))
        if any(a < b and n in (a, b) for n, (a, b) in zip(own, ranges, strict=True)):
            ends.append(f"{name}={cell}")
    return ends


def _parts(cell: object) -> tuple[list[str], list[float]]:
    """The words of a value, and the numbers between them.

    >>> _parts("steady(bank_at=350)"), _parts(0.5)
    ((['=steady(bank_at=', ')'], [350.0]), (['=', ''], [0.5]))
    """
    pieces = _NUMBER.split(f"={cell}")
    return pieces[::2], [float(number) for number in pieces[1::2]]
