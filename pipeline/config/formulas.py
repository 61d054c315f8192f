"""Lets a formula stand for a game's name: `game: 2d6` is `game: roll` with `formula: 2d6`."""

import contextlib
import re
from dataclasses import replace
from pathlib import Path

from pipeline.config import sweep
from pipeline.config.document import Node
from pipeline.errors import InputError
from pipeline.games import registry
from pipeline.games.parameters import Parameter

_DIE = re.compile(r"(?i)(?<![a-z_])d *(\d|%|f(\b|[rkdc])|\()|^\d+ *d$")
_NO_FORMULA = re.compile(r"(?i)\.py|^(\S+\s+)?(?!d\d|df)[a-z_]\w*=(?!=)")  # a file, or a label


def is_formula(text: str) -> bool:
    """Whether a text mentions dice, and names no game."""
    return bool(_DIE.search(text)) and not _NO_FORMULA.search(text) and not registry.lookup(text)


def texts(node: Node | None) -> list[str]:
    """The items of a key. There are none if it is faulty, which its own reader will report."""
    with contextlib.suppress(InputError):
        return sweep.values(node, Parameter("", "", ""), {}) if node else []
    return []


def spelled_out(keys: dict[str, Node], folder: Path = Path()) -> dict[str, Node]:
    """The keys, with formulas moved from `game` to `formula`. A file of such a name wins."""
    if not any(map(is_formula, names := texts(keys.get("game")))):
        return keys
    if "formula" in keys:
        raise InputError("formulas are given both as game and as formula; list them in one place")
    files = {path.stem: path.name for path in folder.glob("*.py") if is_formula(path.stem)}
    names = [files.get(name, name) for name in names]
    games = replace(keys["game"], value=[Node("roll" if is_formula(n) else n) for n in names])
    formulas = replace(keys["game"], value=[Node(n) for n in names if is_formula(n)], key="")
    return keys | {"game": games} | ({"formula": formulas} if formulas.value else {})
