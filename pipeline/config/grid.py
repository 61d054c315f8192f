"""From a document's keys to experiments: defaults are filled in, and sweeps multiply out."""

import contextlib
import dataclasses
import functools
import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline.config import key_names, sweep
from pipeline.config.document import Node
from pipeline.config.experiment import Config, Experiment, Faults, Solving
from pipeline.config.game_names import Games
from pipeline.errors import InputError, PipelineWarning
from pipeline.games import registry
from pipeline.games.definition import Definition
from pipeline.games.parameters import Named, Parameter
from pipeline.support.limits import DEFAULT_ALPHA, MAX_EXPERIMENTS
from pipeline.support.notation import word

Keys = dict[str, Node]


@dataclass(frozen=True)
class Grid:
    """One entry for one game, with the values of each key."""

    game: Definition
    keys: Keys
    place: str
    axes: dict[Parameter, list[Any]]  # the game's parameters, then seed and trials
    record_trials: int
    solving: Solving
    mirrored: tuple[str, ...]  # the seats that copy the first of them


def read(root: Node, faults: Faults, folder: Path = Path(), also: Sequence[str] = ()) -> Config:
    """The config that a document describes, whose files are named from `folder`.

    Raises all of the `faults` together.
    """
    if not isinstance(root.value, dict):
        example = next(iter(registry.GAMES))
        problem = "the file is empty" if root.value == "" else "there are no keys at the top level"
        faults.add(f"{problem}; a config starts with a line such as game: {example}", root.place)
        faults.check()
    assert isinstance(root.value, dict)
    return _Reader(root.value, root.place, faults, Games(folder)).config(also)


class _Reader:
    def __init__(self, top: Keys, place: str, faults: Faults, found: Games) -> None:
        self.top, self.place, self.faults, self.found = top, place, faults, found
        self.defined: Keys = {}  # the strategies of the user's own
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
        self.check_seats(grids, experiments)
        self.faults.check()
        self.warn_of_unseated(grids)
        _caution(experiments)
        experiments = _solved_alike(experiments)
        return Config(experiments, title=title, alpha=alpha, resolved=list(map(_resolved, grids)))

    def grids(self, also: Sequence[str]) -> list[Grid]:
        grids: list[Grid] = []
        all_games: dict[Definition, None] = {}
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
        self.check_keys(self.top, list(all_games), (*key_names.TOP_ONLY, *also))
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

    def games(self, node: Node | None, place: str) -> list[Definition]:
        if node is None:
            names = ", ".join(registry.every_name())
            self.faults.add(f"no game is named; add game: and one of {names}, or a .py file", place)
            return []
        with self.at(node):
            return self.found.named(node)
        return []

    def check_keys(self, keys: Keys, games: list[Definition], also: tuple[str, ...]) -> None:
        """A key must mean something to at least one of the games that it applies to."""
        if not games and "game" in self.top | keys:  # what it takes is not known
            return
        games = games or list(registry.GAMES.values())
        of_games = (key for game in games for key in key_names.of_game(game))
        known = list(dict.fromkeys([*of_games, *also]))
        for key, node in keys.items():
            if key not in known and not self.faults.enough:
                self.faults.add(key_names.advice(node.key, games, known), node.place)
        clashes = [("trials", "precision"), *(("players", seat) for g in games for seat in g.seats)]
        for a, b in clashes:
            if a in keys and b in keys:
                self.faults.add(f"both {a} and {b} are given; keep one of them", keys[b].place)

    def grid(self, game: Definition, own: Keys, place: str) -> Grid:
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
        if game.default_trials and not by_precision:
            size = dataclasses.replace(size, default=game.default_trials)
        axes = {}
        for parameter in (*game.parameters, sweep.SEED, size):
            if parameter.name not in mirrored[1:]:
                axes[parameter] = [parameter.default]
                if node := keys.get(word(parameter.name)):
                    axes[parameter] = self.values(node, parameter, game, definitions)
        record_trials = 0
        if node := keys.get("record_trials"):
            with self.at(node):
                record_trials = sweep.record_trials(node)
        solving = Solving.AUTO
        if node := keys.get("exact"):
            with self.at(node):
                solving = sweep.solving(node)
        return Grid(game, keys, place, axes, record_trials, solving, mirrored)

    def _values(
        self, node: Node, parameter: Parameter, game: Definition, definitions: tuple[Node, ...]
    ) -> list[Any]:
        with self.at(node):
            return sweep.values(node, parameter, self.named(game, definitions))
        # With a stand-in for seed or trials, the game is still checked for faults of its own.
        return [] if parameter in game.parameters else [parameter.default]

    def _named(self, game: Definition, definitions: tuple[Node, ...]) -> Named:
        named: dict[str, Any] = {}
        seat = next((p for p in game.parameters if p.takes_definitions), None)
        for block in definitions if seat else ():
            assert seat
            with self.at(block):
                if not isinstance(block.value, dict):
                    raise InputError("list names with rules, as in NAME: RULE")
                for name, node in block.value.items():
                    named[name], self.defined[name] = self.define(seat, node), node
        return named

    def define(self, seat: Parameter, node: Node) -> Any:
        with self.at(node):
            if "," in node.key or not node.key:
                raise InputError("a strategy's name cannot be empty or hold a comma")
            return seat.define(node.key, sweep.text_of(node))
        return seat.default

    def check_seats(self, grids: list[Grid], experiments: list[Experiment]) -> None:
        """Where the parameters decide how many play, a seat must exist in some experiment."""
        filled = {s for e in experiments for s in e.game.seats if getattr(e.params, s) is not None}
        for grid in grids:
            for seat in set(grid.game.seats) & set(grid.keys) - set(grid.mirrored) - filled:
                message = (
                    f"there is no {seat}: with these parameters {grid.game.name} has fewer seats"
                )
                self.faults.add(message, grid.keys[seat].place)

    def warn_of_unseated(self, grids: list[Grid]) -> None:
        seated = {
            word(parameter.cell(value))
            for grid in grids
            for parameter, values in grid.axes.items()
            if parameter.name in grid.game.seats
            for value in values
            if value is not None
        }
        for name, node in self.defined.items():
            if name not in seated:
                place = f"{node.place}: " if node.place else ""
                message = f"the strategy {node.key} is defined, but no seat plays it"
                remedy = f"seat it, as in players: {node.key}"
                warnings.warn(f"{place}{message}; {remedy}", PipelineWarning, stacklevel=2)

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
                rest = grid.record_trials, grid.place, grid.solving
                yield Experiment(grid.game, params, seed, trials, *rest)


def _caution(experiments: list[Experiment]) -> None:
    """Warn of parameters that may not mean what is meant: once for each game."""
    warned = set()
    for one in experiments:
        cautions = (p.caution(one.params) for p in one.game.parameters if one.game not in warned)
        if message := next(filter(None, cautions), None):
            warned.add(one.game)
            place = f"{one.place}: " if one.place else ""
            warnings.warn(place + message, PipelineWarning, stacklevel=2)


def _solved_alike(experiments: list[Experiment]) -> list[Experiment]:
    """A game that one entry solves is solved for all."""
    if len({one.solving for one in experiments}) == 1:
        return experiments
    most = {one.label: one.solving for one in sorted(experiments, key=lambda one: one.solving)}
    return [replace(one, solving=most[one.label]) for one in experiments]


def _resolved(grid: Grid) -> dict[str, Any]:
    """The entry with nothing left to a default, in a form that a config could use."""
    entry: dict[str, Any] = {"game": grid.game.description.file or grid.game.name}
    for parameter, values in grid.axes.items():
        if values == [None]:  # a seat that the game fills, if it has it
            continue
        all_seats = len(grid.mirrored) > 1 and parameter.name in grid.mirrored
        name = "players" if all_seats else parameter.name
        plain = values if parameter.stored_as is not str else [parameter.spell(v) for v in values]
        entry[name] = [[value] for value in plain] if parameter.takes_list else plain
    return entry | {"record_trials": grid.record_trials, "exact": grid.solving.name.lower()}
