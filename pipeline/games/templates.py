"""The files that `pipeline init` writes."""

import re
from importlib import resources
from importlib.resources.abc import Traversable

from pipeline.errors import InputError, unknown
from pipeline.games import registry
from pipeline.support.notation import word

_COPIED_FROM = {"pig": "pig-party"}  # for a hand-written game, the `Rules` game that is like it

_CONFIG = """\
# Run this with `pipeline run`, then draw it with `pipeline report`.
# Any parameter of the class can be given here, and a list or a range sweeps it.
title: My own {name}
game: {file}
seed: 1
trials: {trials}
"""


def starter_configs() -> dict[str, str]:
    """The text of each starter config, by its file's name."""
    starters = resources.files("pipeline.games.starters").iterdir()
    configs = {s.name: s.read_text(encoding="utf-8") for s in starters if s.name.endswith(".yaml")}
    return dict(sorted(configs.items()))


def can_copy(name: str) -> bool:
    """Whether `copy_of` has a file for the game of this name."""
    return _source(_COPIED_FROM.get(name, name)).is_file()


def _source(name: str) -> Traversable:
    folder = "shelf" if name in registry.shelved() else "starters"
    return resources.files(f"pipeline.games.{folder}").joinpath(f"{word(name)}.py")


def copy_of(name: str) -> dict[str, str]:
    """A renamed copy of a game's `Rules` file and a config that plays it, by file name."""
    if not (game := registry.lookup(name)):
        problem = unknown("game", name, list(filter(can_copy, registry.every_name())))
        raise InputError(f"{problem} (--game copies one of ours, for you to change)")
    name = _COPIED_FROM.get(game.name, game.name)
    if not (source := _source(name)).is_file():
        raise InputError(
            f"{name} is not one of our games written as Rules, so there is no file to copy; to "
            f"vary its parameters, write a config with `game: {name}`"
        )
    file = f"my_{word(name)}.py"
    rules = re.sub(r"(?m)^class (?=\w+\(Rules\))", "class My", source.read_text(encoding="utf-8"))
    original = registry.find(name)
    settings = (p for p in original.parameters if p.name not in original.seats)
    keys = [f"# {p.name}: {p.spell(p.default)}\n" for p in settings if f" {p.name}: " in rules]
    config = _CONFIG.format(name=name, file=file, trials=game.default_trials or "1e6")
    return {file: rules, f"my-{name}.yaml": config + "".join(keys)}
