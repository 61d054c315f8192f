"""Chooses a config's figures by the shape of its data."""

import dataclasses
import math
import re
from collections.abc import Iterator

import pandas as pd

from pipeline.description import Description
from pipeline.report import agreement, curves, details, grids
from pipeline.report.style import Drawing
from pipeline.store.columns import RUN
from pipeline.store.results import Results

MIN_FILL = 0.3  # of a grid's points; with fewer, the experiments are a list and not a grid


def drawings(results: Results) -> list[Drawing]:
    """The figures of one config: what it found, and then how well the two answers agree."""
    tables = results.tables
    games, found = tables["rates"]["game"].unique(), []
    for game in games:
        own = {name: rows[rows["game"] == game] for name, rows in tables.items() if "game" in rows}
        for drawing in filter(None, _of_game(own, results.games[game])):
            if len(games) > 1:
                name, title = f"{game}-{drawing.name}", f"{game}: {drawing.title}"
                drawing = dataclasses.replace(drawing, name=name, title=title)
            found.append(drawing)
    return found


def _of_game(tables: dict[str, pd.DataFrame], game: Description) -> Iterator[Drawing | None]:
    runs = tables["rates"][RUN].drop_duplicates()
    longest = runs.loc[runs.groupby("experiment", sort=False)["trials"].idxmax()]
    once = {name: rows.merge(longest) for name, rows in tables.items()}
    yield from _of_sweep(once["rates"], once["statistics"], game)
    yield agreement.convergence(tables["rates"])
    yield agreement.against_exact(tables["rates"])
    if len(once["distributions"]):
        yield details.distributions(once["distributions"])


def _of_sweep(
    rates: pd.DataFrame, statistics: pd.DataFrame, game: Description
) -> Iterator[Drawing]:
    swept = [p.name for p in game.parameters if rates[p.name].nunique() > 1]
    seats = list(game.seats)
    if len(seats) == 2 and set(seats) <= set(swept) and rates[seats[0]].equals(rates[seats[1]]):
        rates, statistics = (rows.assign(players=rows[seats[0]]) for rows in (rates, statistics))
        swept = [*(name for name in swept if name not in seats), "players"]
    sizes = {name: rates[name].nunique() for name in swept}
    if not swept or rates["experiment"].nunique() < MIN_FILL * math.prod(sizes.values()):
        return
    if swept == seats and game.goals:
        yield from grids.tournament(rates, game)
        return
    for name in swept:
        if family := _family(rates[name]):
            axis = f"N in {name}={family}_N"
            rates, statistics = (
                rows.assign(**{axis: pd.to_numeric(rows[name].str.removeprefix(f"{family}_"))})
                for rows in (rates, statistics)
            )
            sizes[axis] = sizes.pop(name)
    numbers = {name for name in sizes if rates[name].dtype.kind in "if"}
    x, *others = sorted(sizes, key=lambda name: (name not in numbers, -sizes[name]))
    if x in numbers and math.prod(sizes[name] for name in others) <= curves.MAX_LINES:
        yield curves.along_number(rates, statistics, x, others)
    if others:
        yield grids.heatmaps(rates, x, others[0], others[1:])
    elif x not in numbers:
        yield curves.along_names(rates, x)


def _family(values: pd.Series) -> str | None:
    """What names such as hold_at_10 and hold_at_11 share, if they differ only in a number."""
    found = [re.fullmatch(r"(\w+)_\d{1,9}(\.\d+)?", str(value)) for value in values.unique()]
    families = {match[1] if match else None for match in found}
    return families.pop() if len(families) == 1 else None
