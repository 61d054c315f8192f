"""The names in a config: finds its games, lists their keys, and explains an unknown key."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from pipeline.config import questions, sweep
from pipeline.config.document import Node
from pipeline.description import Origin
from pipeline.errors import InputError, quote, unknown
from pipeline.games import registry, templates
from pipeline.games.definition import Definition
from pipeline.games.names import SEAT_KEYS
from pipeline.support import commas
from pipeline.support.notation import word
from pipeline.support.wording import counted, listing, printable

TOP_ONLY = ("title", "alpha", "experiments")
COMMON = ("game", "seed", "trials", "precision", "record_trials", "exact", *questions.KEYS)
SEAT = re.compile(r"player\d+")
_FILE_AND_CLASS = re.compile(r"(.+\.(?:py|ipynb))(?::(.+))?", re.IGNORECASE | re.DOTALL)
_DIE = re.compile(r"(?i)(?<![a-z_])d *(\d|%|f(\b|[rkdcx]|m(in|ax))|[({])|^\d+ *d$")
_FILE_OR_LABEL = re.compile(r"(?i)\.i?py|^(?!\s*let\s)(\S+\s+)?(?!d\d|df)[a-z_]\w*=(?!=)")

log = logging.getLogger(__name__)


class Games:
    """The games of one config. Each file is run once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder  # that a file's path starts from
        self.entries: list[dict[str, Node]] = []  # the words of their formulas are parameters
        self._by_text: dict[str, Definition] = {}
        self._by_place: dict[tuple[Path, str], Definition] = {}
        self._by_name: dict[str, Definition] = {}
        self._worded: dict[Definition, Definition] = {}

    def named(self, node: Node) -> list[Definition]:
        """The games that the value of `game` stands for."""
        if isinstance(node.value, Definition):
            return [self._with_words(node.value)]
        return list(dict.fromkeys(map(self._find, self._texts(node))))

    def formulas_for(self, game: Definition, keys: dict[str, Node]) -> dict[str, Node]:
        """The key that holds a game's formulas, if it has one. Those under `game` stand in."""
        if not game.notation:
            return {}
        key, named = game.notation.key, keys.get("game")
        texts = self._texts(named) if named and not isinstance(named.value, Definition) else []
        typed = [Node(text) for text in texts if is_formula(text) and not self._has(f"{text}.py")]
        if typed and key in keys:
            raise InputError(f"formulas are given both as game and as {key}; keep to one of them")
        node = replace(keys["game"], value=typed, key="") if typed else keys.get(key)
        return {key: node} if node else {}

    def _with_words(self, game: Definition) -> Definition:
        """The game with a parameter for each word in the config's formulas. It is made once."""
        if game not in self._worded:
            nodes = (n for keys in self.entries for n in self.formulas_for(game, keys).values())
            self._worded[game] = game.with_words_of(t for n in nodes for t in self._texts(n))
        return self._worded[game]

    def _texts(self, node: Node) -> list[str]:
        items = node.value if isinstance(node.value, list) and node.value else [node]
        texts = map(sweep.text_of, sweep.rejoined(items, sweep.SEED))
        return [part for t in texts for part in ([t] if self._has(t) else commas.split(t))]

    def _has(self, name: str) -> bool:
        return os.path.isfile(self._folder / name)  # noqa: PTH113

    def _find(self, text: str) -> Definition:
        if is_formula(text):
            text = f"{text}.py" if self._has(f"{text}.py") else "roll"
        if text not in self._by_text:
            file = _FILE_AND_CLASS.fullmatch(text)
            game = self._from_file(*file.groups("")) if file else self._from_name(text)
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
        if self._has(f"{name}.py") and game.description.origin is Origin.PACKAGE:
            log.info("This is pipeline's own %s. For the file, write %s.py.", game.name, name)
        return self._with_words(game)

    def _from_file(self, name: str, wanted: str) -> Definition:
        from pipeline.games.from_rules import adapter, loader

        given, wanted = Path(name).expanduser(), wanted.strip()
        path = Path(os.path.normpath(self._folder / given))
        if (path.absolute(), wanted) not in self._by_place:
            loaded = loader.load(path, wanted, texts_by_key(self.entries))
            twins = (g for (p, _), g in self._by_place.items() if p == path.absolute())
            file = as_named(path) + (f":{wanted}" if wanted else "")
            game = adapter.define(loaded, file=file)
            self._by_place[path.absolute(), wanted] = next(
                (g for g in twins if g.name == game.name), game
            )
        return self._by_place[path.absolute(), wanted]


def texts_by_key(entries: Iterable[Mapping[str, Node]]) -> dict[str, list[str]]:
    """All that some entries give for each key, both as it was typed and as a `word`."""
    found = defaultdict(list)
    items = (item for entry in entries for item in entry.items())
    for key, node in items:
        for item in node.value if isinstance(node.value, list) else [node]:
            text = item.value if isinstance(item.value, str) else item.in_python
            for spelled in {key, node.key} if text else ():
                found[spelled].append(text)
    return dict(found)


def is_formula(text: str) -> bool:
    """Whether a text mentions dice, and is no file, label or name of a game."""
    return bool(_DIE.search(text)) and not _FILE_OR_LABEL.search(text) and not registry.lookup(text)


def as_named(path: Path) -> str:
    """A path as it is stored. An absolute one is cut short, so as not to reveal private folders."""
    if path.is_absolute():
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(path.name)
    return printable(path.as_posix())


def keys_of(game: Definition) -> list[str]:
    """The keys that an entry for this game can have."""
    parameters = (word(name) for p in game.parameters for name in (p.name, p.alias) if name)
    for_seats = [key for key in SEAT_KEYS if game.seats]
    if game.seats and game.description.from_rules:
        for_seats.remove("strategies")
    return list(dict.fromkeys([*parameters, *for_seats, *COMMON]))


def advice(typed: str, games: list[Definition], known: list[str]) -> str:
    """What is wrong with a key that none of these games has, and what would be right."""
    key, game, use = word(typed), games[0], f"use {', '.join(known)}"
    if key in TOP_ONLY:
        return f"{key} applies to the whole config; move it to the top level"
    if ":" in typed:
        return f"a space is missing after the colon; write {typed[:60].replace(':', ': ', 1)}"
    if SEAT.fullmatch(key) and game.seats:
        seats = f"{counted(len(game.seats), 'seat')}, {listing(game.seats)}"
        return f"there is no {key[:60]}: {game.name} has {seats}"
    if (SEAT.fullmatch(key) or key in SEAT_KEYS) and not game.seats:
        return f"{key[:60]} is for games with choices, and {game.name} has none; {use}"
    if key in game.key_advice:
        return f"unknown key {quote(typed)}; {game.key_advice[key]}"
    if game.description.origin is not Origin.PACKAGE:
        return str(unknown("key", typed, known))
    copy_it = f"; or, for a rule of your own, start from `pipeline init --game {game.name}`"
    copy_it = copy_it if templates.can_copy(game.name) else ""
    if owners := [other.name for other in registry.GAMES.values() if key in keys_of(other)]:
        return f"{key} is a key of {owners[0]}, not of {game.name}; {use}{copy_it}"
    message = str(unknown("key", typed, known))
    return message if message.endswith("?") else message + copy_it
