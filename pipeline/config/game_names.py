"""Finds the games that a config names: by name, by file, or in Python by class."""

import logging
import os
from pathlib import Path

from pipeline.config import sweep
from pipeline.config.document import Node
from pipeline.description import Origin
from pipeline.errors import InputError
from pipeline.games import registry
from pipeline.games.definition import Definition
from pipeline.support import commas
from pipeline.support.wording import printable

log = logging.getLogger(__name__)


class Games:
    """The games of one config. Each file is run once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder  # that a file's path starts from
        self._by_text: dict[str, Definition] = {}
        self._by_place: dict[tuple[Path, str], Definition] = {}
        self._by_name: dict[str, Definition] = {}

    def named(self, node: Node) -> list[Definition]:
        """The games that the value of `game` stands for."""
        if isinstance(node.value, Definition):
            return [node.value]
        items = node.value if isinstance(node.value, list) and node.value else [node]
        texts = (text for item in items for text in self._split(sweep.text_of(item)))
        return list(dict.fromkeys(map(self._find, texts)))

    def _split(self, text: str) -> list[str]:
        return [text] if os.path.isfile(self._folder / text) else commas.split(text)  # noqa: PTH113

    def _find(self, text: str) -> Definition:
        if text not in self._by_text:
            game = self._from_file(text) if ".py" in text.lower() else self._from_name(text)
            first = self._by_name.setdefault(game.name, game)
            if first is not game:
                places = " and ".join(
                    g.description.file or "one known by name" for g in (first, game)
                )
                raise InputError(
                    f"two different games are called {game.name}: {places}; rename the class of one"
                )
            self._by_text[text] = game
        return self._by_text[text]

    def _from_name(self, name: str) -> Definition:
        game = registry.find(name)
        if (self._folder / f"{name}.py").is_file() and game.description.origin is Origin.PACKAGE:
            log.info("This is pipeline's own %s. For the file, write %s.py.", game.name, name)
        return game

    def _from_file(self, text: str) -> Definition:
        from pipeline.games.from_rules import loader

        if not loader.names_a_file(text):
            return registry.find(text)
        given, wanted = loader.split(text)
        path = Path(os.path.normpath(self._folder / given))
        if (path.absolute(), wanted) not in self._by_place:
            kind = loader.load(path, wanted)
            twins = (g for (p, _), g in self._by_place.items() if p == path.absolute())
            file = as_named(path) + (f":{wanted}" if wanted else "")
            game = registry.of_class(kind, file=file)
            self._by_place[path.absolute(), wanted] = next(
                (g for g in twins if g.name == game.name), game
            )
        return self._by_place[path.absolute(), wanted]


def as_named(path: Path) -> str:
    """A path for the results. A whole one would tell of this machine, so only its end is kept."""
    if path.is_absolute():
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(path.name)
    return printable(path.as_posix())
