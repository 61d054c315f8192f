"""What files of format 1 do not say of themselves: their games, and their columns.

The facts are frozen in `format1.json`, so that they stay true whatever becomes of the games.
"""

import functools
import json
from importlib import resources
from typing import Any

from pipeline.description import Description


@functools.cache
def _facts() -> Any:
    return json.loads(resources.files(__package__).joinpath("format1.json").read_bytes())


def games() -> dict[str, Description]:
    """The three games that came with format 1."""
    return {game["name"]: Description.from_json(game) for game in _facts()["games"]}


def columns(table: str) -> list[str]:
    """The columns that every file of a table has. Those added since are null in an older file."""
    return list(_facts()["columns"].get(table, ()))
