"""From a document's keys to experiments: defaults are filled in, and sweeps multiply out."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.config import sweep
from pipeline.config.document import Node
from pipeline.config.experiment import DEFAULT_ALPHA, Config, Experiment, Faults
from pipeline.errors import InputError, unknown
from pipeline.games import registry
from pipeline.games.parameters import Named, Parameter
from pipeline.games.protocol import Game
from pipeline.notation import MAX_EXPERIMENTS, split_list

Keys = dict[str, Node]

TOP_ONLY = ("title", "alpha", "experiments")
COMMON = ("game", "seed", "trials", "precision", "record_trials")
FOR_SEATS = ("players", "strategies")


@dataclass(frozen=True)
class Grid:
    """One entry for one game, with the values of each key."""

    game: Game
    keys: Keys
    place: str
    axes: dict[Parameter, list[Any]]  # the game's parameters, then seed and trials
    record_trials: int
    mirrored: tuple[str, ...]  # the seats that copy the first of them


def read(root: Node, faults: Faults, in_file: bool = True, also: Sequence[str] = ()) -> Config:
    """The config that a document describes. Raises all of the `faults` together."""
    if not isinstance(root.value, dict):
        problem = "the file is empty" if root.value == "" else "there are no keys at the top level"
        faults.add(f"{problem}; a config starts with a line such as game: yahtzee", root.place)
        faults.check()
    assert isinstance(root.value, dict)
    return _Reader(root.value, root.place, faults, in_file).config(also)


def keys_of(game: Game) -> list[str]:
    """The keys that an entry for this game can have."""
    return [*(p.name for p in game.parameters), *(FOR_SEATS if game.seats else ()), *COMMON]


class _Reader:
    def __init__(self, top: Keys, place: str, faults: Faults, in_file: bool) -> None:
        self.top, self.place, self.faults, self.in_file = top, place, faults, in_file
        # Entries share their defaults, which are therefore read once.
        self.values = functools.cache(self._values)
        self.named = functools.cache(self._named)

    @contextlib.contextmanager
    def at(self, node: Node) -> Iterator[None]:
        """Note any fault under the node's place and key, and carry on."""
        try:
            yield
        except InputError as error:
            self.faults.add(f"{node.key[:60]}: {error}" if node.key else error, node.place)

    def config(self, also: Sequence[str]) -> Config:
        title, alpha = "", DEFAULT_ALPHA
        if node := self.top.get("title"):
            with self.at(node):
                title = sweep.text_of(node)
        if node := self.top.get("alpha"):
            with self.at(node):
                alpha = sweep.alpha(node)
        grids = self.grids(also)
        experiments = [experiment for grid in grids for experiment in self.expand(grid)]
        self.faults.check()
        return Config(experiments, title=title, alpha=alpha, resolved=list(map(_resolved, grids)))

    def grids(self, also: Sequence[str]) -> list[Grid]:
        grids: list[Grid] = []
        all_games: dict[Game, None] = {}
        size = 0
        for own, place in self.entries():
            games = self.games(own.get("game") or self.top.get("game"), place)
            all_games |= dict.fromkeys(games)
            self.check_keys(own, games, ())
            for game in games:
                grids.append(self.grid(game, own, place))
                size += math.prod(map(len, grids[-1].axes.values()))
            if size > MAX_EXPERIMENTS:
                self.faults.add(f"{size:,} experiments are {sweep.TOO_MANY}", place)
            if size > MAX_EXPERIMENTS or self.faults.enough:
                self.faults.check()
        self.check_keys(self.top, list(all_games), (*TOP_ONLY, *also))
        return grids

    def entries(self) -> Iterator[tuple[Keys, str]]:
        listed = self.top.get("experiments")
        if listed is None:
            yield {}, self.place
            return
        with self.at(listed):
            if not listed.value:
                raise InputError(sweep.NO_VALUE)
            for entry in listed.value if isinstance(listed.value, list) else [listed]:
                if isinstance(entry.value, dict):
                    yield entry.value, entry.place
                else:
                    self.faults.add("an experiment is keys, as in - {sides: 6}", entry.place)

    def games(self, node: Node | None, place: str) -> list[Game]:
        if node is None:
            names = ", ".join(registry.GAMES)
            self.faults.add(f"no game is named; add game: and one of {names}", place)
            return []
        with self.at(node):
            items = node.value if isinstance(node.value, list) and node.value else [node]
            given = {name: None for item in items for name in split_list(sweep.text_of(item))}
            return list(dict.fromkeys(map(registry.find, given)))
        return []

    def check_keys(self, keys: Keys, games: list[Game], also: tuple[str, ...]) -> None:
        """A key must mean something to at least one of the games that it applies to."""
        games = games or list(registry.GAMES.values())
        known = list(dict.fromkeys([*(key for game in games for key in keys_of(game)), *also]))
        for key, node in keys.items():
            if key not in known and not self.faults.enough:
                self.faults.add(_misplaced(key, node.key, games, known), node.place)
        clashes = [("trials", "precision"), *(("players", seat) for g in games for seat in g.seats)]
        for a, b in clashes:
            if a in keys and b in keys:
                self.faults.add(f"both {a} and {b} are given; keep one of them", keys[b].place)

    def grid(self, game: Game, own: Keys, place: str) -> Grid:
        keys = self.top | own
        by_precision = "precision" in own or ("precision" in keys and "trials" not in own)
        # `players` fills the seats that are not named at its own level or in the entry.
        named_seats = own if "players" in own else keys
        mirrored = tuple(s for s in game.seats if "players" in keys and s not in named_seats)
        for seat in mirrored:
            keys[seat] = keys["players"]
        definitions = tuple(k["strategies"] for k in (self.top, own) if "strategies" in k)
        size = sweep.PRECISION if by_precision else sweep.TRIALS
        self.named(game, definitions)
        axes = {
            p: self.values(keys[p.name], p, game, definitions) if p.name in keys else [p.default]
            for p in (*game.parameters, sweep.SEED, size)
            if p.name not in mirrored[1:]
        }
        record_trials = 0
        if node := keys.get("record_trials"):
            with self.at(node):
                record_trials = sweep.record_trials(node)
        return Grid(game, keys, place, axes, record_trials, mirrored)

    def _values(
        self, node: Node, parameter: Parameter, game: Game, definitions: tuple[Node, ...]
    ) -> list[Any]:
        with self.at(node):
            return sweep.values(node, parameter, self.named(game, definitions), self.in_file)
        # With a stand-in for seed or trials, the game is still checked for faults of its own.
        return [] if parameter in game.parameters else [parameter.default]

    def _named(self, game: Game, definitions: tuple[Node, ...]) -> Named:
        named: dict[str, Any] = {}
        for block in definitions if game.define else ():
            with self.at(block):
                if not isinstance(block.value, dict):
                    raise InputError("list names with rules, as in cautious: roll if score < 15")
                for name, node in block.value.items():
                    named[name] = self.define(game, node)
        return named

    def define(self, game: Game, node: Node) -> Any:
        assert game.define
        with self.at(node):
            if "," in node.key or not node.key:
                raise InputError("a strategy's name cannot be empty or hold a comma")
            return game.define(node.key, sweep.text_of(node))
        return next(p.default for p in game.parameters if p.name in game.seats)

    def expand(self, grid: Grid) -> Iterator[Experiment]:
        *axes, seeds, sizes = grid.axes.values()
        for point in itertools.product(*axes):
            values = {p.name: value for p, value in zip(grid.axes, point, strict=False)}
            for seat in grid.mirrored[1:]:
                values[seat] = values[grid.mirrored[0]]
            try:
                params = grid.game.make(**values)
            except InputError as error:
                self.faults.add(error, grid.keys.get(error._key or "", grid).place)
                continue
            for seed, trials in itertools.product(seeds, sizes):
                yield Experiment(grid.game, params, seed, trials, grid.record_trials, grid.place)


def _misplaced(key: str, typed: str, games: list[Game], known: list[str]) -> str:
    if key in TOP_ONLY:
        return f"{key} applies to the whole config; move it to the top level"
    if owners := [game.name for game in registry.GAMES.values() if key in keys_of(game)]:
        return f"{key} is a key of {owners[0]}, not of {games[0].name}; use {', '.join(known)}"
    if ":" in typed:
        return f"a space is missing after the colon; write {typed[:60].replace(':', ': ', 1)}"
    return str(unknown("key", typed, known))


def _resolved(grid: Grid) -> dict[str, Any]:
    """The entry with nothing left to a default, in a form that a config could use."""
    entry: dict[str, Any] = {"game": grid.game.name}
    for parameter, values in grid.axes.items():
        both_seats = len(grid.mirrored) > 1 and parameter.name in grid.mirrored
        name = "players" if both_seats else parameter.name
        plain = values if parameter.stored_as is not str else [parameter.spell(v) for v in values]
        entry[name] = [[value] for value in plain] if parameter.takes_list else plain
    return entry | {"record_trials": grid.record_trials}
