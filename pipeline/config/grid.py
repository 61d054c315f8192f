"""From a document's keys to experiments: defaults are filled in, and sweeps multiply out."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline.config import card_keys, names, questions, sweep
from pipeline.config.document import Node
from pipeline.config.experiment import Config, Experiment, Faults, Solving
from pipeline.config.names import Games
from pipeline.description import GIVEN, PAIRED
from pipeline.errors import InputError, warn
from pipeline.games import registry
from pipeline.games.definition import Definition
from pipeline.games.parameters import Named, Parameter
from pipeline.questions.question import Question
from pipeline.support.expressions import Expression, spell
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
    questions: Sequence[Question]  # one for each condition
    is_paired: bool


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
        self.defined: Keys = {}  # the strategies that the config defines
        self.card_keys = card_keys.CardKeys(top, faults)
        self.measuring: list[Keys] = []  # the entries that define measures
        # Entries share their defaults, which are therefore read once.
        self.values = functools.cache(self._values)
        self.named = functools.cache(self._named)
        self.measures = functools.cache(self._measures)
        self.questions = functools.cache(self._questions)

    def at(self, node: Node) -> AbstractContextManager[None]:
        return self.faults.noting(node.place, node.key)

    def setting(self, node: Node | None, read: Callable[[Node], Any], default: Any) -> Any:
        """The value of a key that is never swept; the default if it is absent or faulty."""
        if node:
            with self.at(node):
                return read(node)
        return default

    def config(self, also: Sequence[str]) -> Config:
        title = self.setting(self.top.get("title"), sweep.text_of, "")
        alpha = self.setting(self.top.get("alpha"), sweep.alpha, DEFAULT_ALPHA)
        grids = self.grids(also)
        experiments = [experiment for grid in grids for experiment in self.expand(grid)]
        self.faults.check()
        self.check_seats(grids, experiments)
        self.faults.check()
        self.warn_of_unseated(grids)
        _caution(experiments)
        experiments = _asked_alike(_solved_alike(experiments))
        resolved, asked = list(map(_resolved, grids)), self.card_keys.by_game
        return Config(experiments, title=title, alpha=alpha, resolved=resolved, card_keys=asked)

    def grids(self, also: Sequence[str]) -> list[Grid]:
        grids: list[Grid] = []
        all_games: dict[Definition, None] = {}
        size, entries = 0, list(self.entries())
        self.found.entries = [self.top | entry for entry, _ in entries]
        self.measuring = [entry for entry, _ in entries if questions.MEASURE in entry]
        for entry, place in entries:
            games = self.games(entry.get("game") or self.top.get("game"), place)
            all_games |= dict.fromkeys(games)
            self.check_keys(entry, games, ())
            for game in games:
                self.card_keys.add(game, entry)
                grids.append(self.grid(game, entry, place))
                size += math.prod(map(len, grids[-1].axes.values())) * len(grids[-1].questions)
            if size > MAX_EXPERIMENTS:
                self.faults.add(f"{size:,} experiments are {sweep.TOO_MANY}", place)
            if size > MAX_EXPERIMENTS or self.faults.enough:
                self.faults.check()
        self.check_keys(self.top, list(all_games), (*names.TOP_ONLY, *also))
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
            known = ", ".join(registry.every_name())
            self.faults.add(f"no game is named; add game: and one of {known}, or a .py file", place)
        return list(self.setting(node, self.found.named, []))

    def check_keys(self, keys: Keys, games: list[Definition], also: tuple[str, ...]) -> None:
        """A key must mean something to at least one of the games that it applies to."""
        if not games and "game" in self.top | keys:  # the game is faulty, so its keys are unknown
            return
        games = games or list(registry.GAMES.values())
        of_games = (key for game in games for key in names.keys_of(game))
        known = list(dict.fromkeys([*of_games, *also, *card_keys.KEYS]))
        for key, node in keys.items():
            if key not in (*known, *questions.OPTIONS) and not self.faults.enough:
                self.faults.add(names.advice(node.key, games, known), node.place)
        clashes = [("trials", "precision"), *(("players", seat) for g in games for seat in g.seats)]
        clashes += [(word(p.name), word(p.alias)) for g in games for p in g.parameters if p.alias]
        for a, b in clashes:
            if a in keys and b in keys:
                self.faults.add(f"both {a} and {b} are given; keep one of them", keys[b].place)

    def grid(self, game: Definition, entry: Keys, place: str) -> Grid:
        keys = self.top | entry
        keys |= self.found.formulas_for(game, keys)
        by_precision = "precision" in entry or ("precision" in keys and "trials" not in entry)
        # `players` fills the seats that are not named at its own level or in the entry.
        named_seats = entry if "players" in entry else keys
        mirrored = tuple(s for s in game.seats if "players" in keys and s not in named_seats)
        for seat in mirrored:
            keys[seat] = keys["players"]
        definitions = tuple(k["strategies"] for k in (self.top, entry) if "strategies" in k)
        size = sweep.PRECISION if by_precision else sweep.TRIALS
        self.named(game, definitions)
        if game.default_trials and not by_precision:
            size = dataclasses.replace(size, default=game.default_trials)
        axes = {}
        for parameter in (*game.parameters, sweep.SEED, size):
            if parameter.name not in mirrored[1:]:
                axes[parameter] = [parameter.default]
                if node := keys.get(word(parameter.name)) or keys.get(word(parameter.alias)):
                    axes[parameter] = self.values(node, parameter, game, definitions)
        record_trials = self.setting(keys.get("record_trials"), sweep.record_trials, 0)
        solving = self.setting(keys.get("exact"), sweep.solving, Solving.AUTO)
        asked = self.questions(game, questions.node_of(GIVEN, game, keys))
        is_paired = self.setting(questions.pairing(game, keys), questions.is_paired, False)
        return Grid(game, keys, place, axes, record_trials, solving, mirrored, asked, is_paired)

    def _measures(self, game: Definition) -> dict[str, Expression]:
        """All variants of a game have the same statistics, so each gets every entry's measures."""
        named = ((e, e.get("game") or self.top.get("game")) for e in self.measuring)
        entries = [entry for entry, node in named if node and game in self.games(node, "")]
        nodes = [questions.node_of(questions.MEASURE, game, keys) for keys in (self.top, *entries)]
        option = self.top.get(questions.MEASURE_OPTION)
        return questions.measures(filter(None, [*nodes, option]), self.faults)

    def _questions(self, game: Definition, given: Node | None) -> list[Question]:
        measures = self.measures(game)
        conditions = self.setting(given, lambda node: questions.conditions(node, measures), [None])
        return [Question(condition, tuple(measures.items())) for condition in conditions]

    def _values(
        self, node: Node, parameter: Parameter, game: Definition, definitions: tuple[Node, ...]
    ) -> list[Any]:
        with self.at(node):
            return sweep.values(node, parameter, self.named(game, definitions))
        # A faulty seed or trials gets its default, so that the game's own faults are still found.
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
                cause = f"with these parameters {grid.game.name} has fewer seats"
                self.faults.add(f"there is no {seat}: {cause}", grid.keys[seat].place)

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
                message = f"the strategy {node.key} is defined, but no seat plays it"
                remedy = f"seat it, as in players: {node.key}"
                _warn(node.place, f"{message}; {remedy}")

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
            for question, seed, trials in itertools.product(grid.questions, seeds, sizes):
                rest = grid.record_trials, grid.place, grid.solving, question, grid.is_paired
                yield Experiment(grid.game, params, seed, trials, *rest)


def _caution(experiments: list[Experiment]) -> None:
    """Warn, once for each game, of a parameter that the user may have misunderstood."""
    warned = set()
    for experiment in experiments:
        parameters = () if experiment.game in warned else experiment.game.parameters
        cautions = (parameter.caution(experiment.params) for parameter in parameters)
        if message := next(filter(None, cautions), None):
            warned.add(experiment.game)
            _warn(experiment.place, message)


def _warn(place: str, message: str) -> None:
    warn(f"{place}: {message}" if place else message, stacklevel=3)


def _solved_alike(experiments: list[Experiment]) -> list[Experiment]:
    """If one entry asks for a game to be solved, it is solved for every entry that plays it."""
    if len({e.solving for e in experiments}) == 1:
        return experiments
    most = {e.variant: e.solving for e in sorted(experiments, key=lambda e: e.solving)}
    return [replace(e, solving=most[e.variant]) for e in experiments]


def _asked_alike(experiments: list[Experiment]) -> list[Experiment]:
    """If one experiment has a condition or is paired, all of its game get that column."""
    having = {
        GIVEN: {e.game for e in experiments if e.question.given is not None},
        PAIRED: {e.game for e in experiments if e.is_paired},
    }
    if not any(having.values()):
        return experiments
    return [
        replace(e, asked_with=tuple(key for key, games in having.items() if e.game in games))
        for e in experiments
    ]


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
    if any(question.given is not None for question in grid.questions):
        entry[GIVEN] = [question.condition for question in grid.questions]
    if measures := grid.questions[0].measures:
        entry[questions.MEASURE] = {name: spell(expression) for name, expression in measures}
    if grid.is_paired:
        entry[PAIRED] = True
    return entry | {"record_trials": grid.record_trials, "exact": grid.solving.name.lower()}
