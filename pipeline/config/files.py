"""Finds and reads config files."""

import dataclasses
import os
import re
from collections.abc import Iterable
from pathlib import Path

from pipeline.config import document, grid
from pipeline.config.experiment import Config, Faults
from pipeline.config.names import as_named
from pipeline.errors import InputError, warn
from pipeline.games import registry
from pipeline.support import files, fingerprint
from pipeline.support.wording import printable

SUFFIXES = (".yaml", ".yml", ".json")
MAX_BYTES = 1_048_576

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def read_all(places: Iterable[Path], faults: Faults) -> list[Config]:
    """The valid configs in these files and folders. What is wrong goes into `faults`."""
    configs: list[Config] = []
    names: dict[str, Path] = {}
    for path in _find(places, faults):
        other = names.setdefault(path.stem.casefold(), path)
        with faults.noting():
            if other != path:
                raise InputError(f"{other} and {path} would write the same results; rename one")
            configs.append(read(path))
    return configs


def read(path: Path) -> Config:
    """The config in one file."""
    if path.stem.startswith("."):
        raise InputError(f"{path}: its results would be hidden files; rename it without the dot")
    if path.stem.startswith("_"):
        warn(
            f"{path}: pandas skips names that start with _ when it reads a folder; "
            "read these results with pipeline.load, or rename the config"
        )
    if path.suffix.lower() == ".py":
        raise InputError(
            f"{path} is a game, and not a config; use `pipeline simulate {path}`, or write a "
            f"config with the line game: {path.name}"
        )
    text = _text_of(path)
    config = parse(text, str(path), path.parent)
    config = dataclasses.replace(config, text_hash=fingerprint.of_config(text))
    return dataclasses.replace(config, name=printable(path.stem), source=as_named(path), path=path)


def parse(content: str, source: str, folder: Path = Path()) -> Config:
    """The config in a text."""
    faults = Faults()
    content = _tidy(content, source, faults)
    try:
        try:
            root = document.parse(content, source, faults)
        except InputError as error:
            faults.add(error)
            faults.check()
        return grid.read(root, faults, folder)
    except InputError:
        _refuse_missing_spaces(content, source)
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


def _text_of(path: Path) -> str:
    """The text of a config file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: the file is over the limit of 1 MB; use ranges, or split it")
    return files.decode(data, path)


def _tidy(text: str, source: str, faults: Faults) -> str:
    """Mend the white space that editors leave and YAML refuses. Every line keeps its number."""
    text = re.sub(r"[\ufeff\u200b]|\x1a\s*\Z", "", re.sub(r"\r\n?", "\n", text))
    is_json = text.lstrip().startswith("{")
    if found := _UNPRINTABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise InputError(f"{source}:{line}: {found[0]!r} is not text; save the file as plain UTF-8")
    for number, row in enumerate(text.split("\n"), start=1):
        if not is_json and re.match(r" *\t", row) and row.strip()[:1] not in ("", "#"):
            faults.add("a tab is used as indent; indent with spaces", f"{source}:{number}")
    return re.sub(r"[\t\xa0\u2028\u2029]", " ", text)


def _refuse_missing_spaces(text: str, source: str) -> None:
    """Name a common cause of faults, which YAML reports as something else."""
    faults = Faults()
    for number, row in enumerate(text.split("\n"), start=1):
        if found := re.match(r" *(?:- )?([\w -]{1,30}:(?=\S)|-(?=[a-zA-Z{]))", row):
            faults.add(f"a space is missing after {found[1].strip()!r}", f"{source}:{number}")
    faults.check()
