"""The keys `question` and `chief`, which tell the report what a config asks of each game."""

from collections.abc import Mapping

from pipeline.analysis import aim
from pipeline.config import names, sweep
from pipeline.config.document import Node
from pipeline.config.experiment import Faults
from pipeline.errors import InputError
from pipeline.games.definition import Definition

CHIEF = "chief"
KEYS = "question", CHIEF


class CardKeys:
    """Collects the keys for each game. An entry's own key overrides that of the top level."""

    def __init__(self, top: Mapping[str, Node], faults: Faults) -> None:
        self._top, self._faults = top, faults
        self._of_entries: dict[tuple[str, str], str] = {}
        self.by_game: dict[str, dict[str, str]] = {}

    def add(self, game: Definition, entry: Mapping[str, Node]) -> None:
        """Read the keys for one game of one entry. A parameter of that name keeps its key."""
        for key in KEYS:
            node = entry.get(key) or self._top.get(key)
            if node is None or key in names.keys_of(game):
                continue
            with self._faults.noting(node.place, node.key):
                text = " ".join(sweep.text_of(node).split())
                if key == CHIEF:
                    aim.read_chief(text)
                if key in entry and self._of_entries.setdefault((game.name, key), text) != text:
                    raise InputError(
                        f"an earlier entry gives {game.name} another {key}, and a game has one "
                        "card in a config; keep one, or split the config"
                    )
                chosen = self._of_entries.get((game.name, key), text)
                self.by_game.setdefault(game.name, {})[key] = chosen
