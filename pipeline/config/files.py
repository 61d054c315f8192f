"""Finds and reads config files."""

import dataclasses
import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from pipeline.config import document, grid, text
from pipeline.config.experiment import Config, Faults
from pipeline.config.game_names import as_named
from pipeline.errors import InputError, PipelineWarning
from pipeline.games import registry
from pipeline.support.wording import printable

SUFFIXES = (".yaml", ".yml", ".json")


def read_all(places: Iterable[Path], faults: Faults) -> list[Config]:
    """The valid configs in these files and folders. What is wrong goes into `faults`."""
    configs: list[Config] = []
    names: dict[str, Path] = {}
    for path in _find(places, faults):
        other = names.setdefault(path.stem.casefold(), path)
        try:
            if other != path:
                raise InputError(f"{other} and {path} would write the same results; rename one")
            configs.append(read(path))
        except InputError as error:
            faults.add(error)
    return configs


def read(path: Path) -> Config:
    """The config in one file."""
    if path.stem.startswith("."):
        raise InputError(f"{path}: its results would be hidden files; rename it without the dot")
    if path.stem.startswith("_"):
        warnings.warn(
            f"{path}: pandas skips names that start with _ when it reads a folder; "
            "read these results with pipeline.load, or rename the config",
            PipelineWarning,
            stacklevel=2,
        )
    if path.suffix.lower() == ".py":
        raise InputError(
            f"{path} is a game, and not a config; use `pipeline simulate {path}`, or write a "
            f"config with the line game: {path.name}"
        )
    config = parse(text.read_text(path), str(path), path.parent)
    return dataclasses.replace(config, name=printable(path.stem), source=as_named(path))


def parse(content: str, source: str, folder: Path = Path()) -> Config:
    """The config in a text."""
    faults = Faults()
    content = text.tidy(content, source, faults)
    try:
        try:
            root = document.parse(content, source, faults)
        except InputError as error:
            faults.add(error)
            faults.check()
        return grid.read(root, faults, folder)
    except InputError:
        text.refuse_missing_spaces(content, source)
        raise


def _find(places: Iterable[Path], faults: Faults) -> list[Path]:
    found: dict[str, Path] = {}
    for place in places:
        try:
            paths = sorted(filter(_is_config, place.iterdir())) if place.is_dir() else [place]
            if not place.exists():
                faults.add(f"no such file or folder; {_remedy(place)}", str(place))
                continue
        except OSError as error:
            faults.add(f"cannot be read: {error.strerror}", str(place))
            continue
        if not paths:
            faults.add(
                "holds no .yaml, .yml or .json file; `pipeline init` writes some", str(place)
            )
        for path in paths:
            found.setdefault(os.path.abspath(path), path)  # noqa: PTH100 (keeps links apart)
    return list(found.values())


def _remedy(missing: Path) -> str:
    if "=" in missing.name or registry.lookup(str(missing)):
        return "a game with key=value goes after `pipeline simulate`"
    return "`pipeline init` writes configs"


def _is_config(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and path.name[0] not in ".~" and not path.is_dir()
