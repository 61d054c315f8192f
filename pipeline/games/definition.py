"""What the rest of the program sees of a game, whether it is a `Rules` class or a `Game`.

A `Definition` is a game, `Params` are values for its parameters, and a `Setup` is the game with
those values, ready to be played and solved.
"""

from __future__ import annotations

import random
import shlex
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.description import NO_OUTCOME, Description
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import TrialDice
from pipeline.games.parameters import Parameter

if TYPE_CHECKING:
    from pipeline.records import Exact, Joints, Run, Unsampled

Params = Any  # a game's own frozen record, with an attribute for each parameter
Columns = Mapping[str, Any]  # some rows of a table, as an array for each column
Row = Mapping[str, Any]


@dataclass(frozen=True)
class Ending:
    """The last event of every trial."""

    outcome: str  # one of the game's outcomes, or NO_OUTCOME
    statistics: tuple[int, ...] | Mapping[str, float]  # in the game's order, or by name
    text: str

    def __str__(self) -> str:
        return self.text

    def by_name(self, names: Iterable[str]) -> Mapping[str, float]:
        """The statistics by name. `names` lists those of the game, in order."""
        if isinstance(self.statistics, Mapping):
            return self.statistics
        return dict(zip(names, self.statistics, strict=True))


# Plays one trial by the rules, and yields printable events. The last is an Ending.
Events = Callable[[TrialDice], Iterator[object]]


@dataclass(frozen=True)
class SolveOptions:
    """What a solver is asked for, beyond the chances of the outcomes and the means."""

    distributions: bool = True  # if false, a costly distribution may be given as just its mean
    policies: bool = False
    policy_rows: int | None = None  # the most rows of a policy, where a game can cut it short
    conditions: int | None = None  # the most conditions in a simplified rule; None for no rule
    to_be_played: bool = False  # if true, a game that is too long for the stream is refused
    skip_size_forecast: bool = False  # then a game is explored up to the limits
    is_brief: bool = False  # give a function up early, as a smaller variant has been given up
    is_fresh: bool = False  # reuse nothing from an earlier run
    listed_to: int = 0  # list an unbounded distribution up to this value, if possible
    workers: int | None = None  # the cores that one game may use; by default, all


FULL = SolveOptions()


@dataclass(frozen=True, eq=False)
class Setup:
    """A game whose parameters are set."""

    outcomes: Sequence[str]
    statistics: Sequence[str]  # empty if they are known only as they come up
    fingerprint: str  # changes with the code and the data that play
    kernel: Kernel
    solve: Callable[[SolveOptions], Exact] | None  # may raise an InputError
    goals: Sequence[str] = ()  # one for each seat
    # Raises an InputError for an endless game. Call it before playing one that is not solved.
    refuse_endless: Callable[[], object] | None = None
    # Whether a statistic is shown as a chance, given its name and whether it is only ever 0 or 1.
    is_chance: Callable[[str, bool], bool] | None = None
    # For an unsolved game whose code can be read: what a run of it has not sampled.
    find_unsampled: Callable[[Run], Sequence[Unsampled]] | None = None
    joints: Joints | None = None  # for a solution that knows how the results go together


@dataclass(frozen=True)
class Suspect:
    """A variant of a game, which somebody may have simulated by mistake."""

    cause: str  # in words, if the changes do not say it all
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the parameters
    # For a mistake that no parameter expresses: derives its solution from the changed game's.
    alter: Callable[[Exact], Exact] | None = None


@dataclass(frozen=True)
class Adviser:
    """Perfect play at a position that a person types, in a game with too many to list."""

    keys: Mapping[str, str]  # of a position, each with its meaning
    # Takes the params and the text of the keys that are given, and returns rows of `choices`.
    advise: Callable[[Params, Mapping[str, str]], Sequence[Row]]


@dataclass(frozen=True)
class Extras:
    """What only some games offer."""

    # Plays at the terminal: (params, the seats that people take, seed).
    play: Callable[[Params, Sequence[str], int | None], None] | None = None
    # The solved players' choices, by the name of the table: (params, setup, the most rows).
    policies: Callable[[Params, Setup, int | None], Mapping[str, Columns]] | None = None
    # A solved seat's rows of the table `rule`: (params, the seat from 1, options).
    simplify: Callable[[Params, int, SolveOptions], Sequence[Row]] | None = None
    adviser: Adviser | None = None  # in place of `policies`
    # The mistakes that `check` tries, in addition to each parameter's neighbouring values.
    suspects: Callable[[Params], Sequence[Suspect]] | None = None
    notes: Callable[[Params], Sequence[str]] | None = None  # further exact facts, as sentences
    matrix: Callable[[Params], Sequence[Sequence[str]]] | None = None  # the chain, with headings
    # The statistics that its code names, although some parameters may never count them.
    counters: Sequence[str] = ()
    # Rewrites a stored label that has a spelling which is now refused.
    respell: Callable[[str], str] | None = None
    shows_distribution: bool = False  # if true, `exact` prints a lone variant's distribution


@dataclass(frozen=True)
class Notation:
    """Of a game whose rules a user types as a formula. Its words are the game's parameters."""

    key: str  # the parameter that holds the formula
    define: Callable[[Iterable[str]], Definition]  # the game with the words of these formulas
    read: Callable[[str], str]  # says in words how a formula is read


@dataclass(frozen=True)
class Code:
    """The user's code that a game's solution depends on. By default there is none."""

    digest: str = ""
    why_uncacheable: str = ""  # why the digest may miss a change, if it may
    modules: Sequence[str] = ()  # installed modules that are pickled with it, for a worker
    # The lines of its files. Tables quote their comments and numbers, which the digest leaves out.
    sources: Mapping[str, list[str]] = field(default_factory=dict)


def built_in(params: Params) -> Code:
    """The `Code` of a game that is all ours."""
    return Code()


@dataclass(frozen=True, eq=False)
class Definition:
    """A game. Making one must be quick, so its functions import numba and scipy when called."""

    description: Description
    parameters: Sequence[Parameter]
    make: Callable[..., Params]  # takes a keyword for each parameter, and may raise an InputError
    prepare: Callable[[Params, SolveOptions], Setup]  # may raise one too
    events: Callable[[Params], Events]  # needs no solution, unless a player does
    extras: Extras = field(default_factory=Extras)
    aliases: Sequence[str] = ()
    key_advice: Mapping[str, str] = field(default_factory=dict)  # for keys that people wrongly try
    rules: str = ""  # in full, where the summary does not say it all
    # For a `Rules` game: a setup that plays the same trials without a graph, and cannot solve.
    unexplored: Callable[[Params], Setup] | None = None
    default_trials: int | None = None  # for a game that is too slow for the usual number
    sources: Mapping[Path, str] = field(default_factory=dict)  # a hash of each of a user's files
    notation: Notation | None = None
    # Without this, the game is solved in this process, and again in every run.
    code: Callable[[Params], Code] | None = None

    @property
    def name(self) -> str:
        """The name in labels and results."""
        return self.description.name

    def unsolved(self, params: Params) -> Setup:
        """The game, ready to be played without being solved."""
        if self.unexplored:
            return self.unexplored(params)
        setup = self.prepare(params, SolveOptions(distributions=False))
        if setup.refuse_endless:
            setup.refuse_endless()
        return setup

    @property
    def seats(self) -> Sequence[str]:
        """The parameters that hold a strategy."""
        return self.description.seats

    def values(self, params: Params) -> dict[str, Any]:
        """The parameters by name."""
        return {parameter.name: getattr(params, parameter.name) for parameter in self.parameters}

    def players(self, params: Params) -> list[str]:
        """The strategy in each seat that the game has, as a label spells it."""
        seats = (p for p in self.parameters if p.name in self.seats)
        return [p.spell(player) for p in seats if (player := getattr(params, p.name)) is not None]

    def cells(self, params: Params) -> dict[str, Any]:
        """The parameters as they are stored."""
        return {p.name: p.cell(getattr(params, p.name)) for p in self.parameters}

    def with_words_of(self, formulas: Iterable[str]) -> Definition:
        """The game whose parameters include the words of these formulas, if it takes formulas."""
        return self.notation.define(formulas) if self.notation else self

    def formulas(self, params: Params) -> dict[str, str]:
        """The parameters that hold a formula, by name. Most games have none."""
        return {self.notation.key: getattr(params, self.notation.key)} if self.notation else {}

    def readings(self, params: Params) -> dict[str, str]:
        """How each of those formulas is read, in words."""
        typed = self.formulas(params).values()
        return {text: self.notation.read(text) for text in typed} if self.notation else {}

    def label(self, params: Params) -> str:
        """The game's name, its main parameters, and any other that is not at its default.

        Together with the seed, the label decides the dice.
        """
        words = [self.name]
        for parameter in self.parameters:
            value = getattr(params, parameter.name)
            if (parameter.main and value is not None) or value != parameter.default:
                words.append(
                    f"{parameter.alias or parameter.name}={shlex.quote(parameter.spell(value))}"
                )
        return " ".join(words)


def by_the_rules(
    events: Events, outcomes: Sequence[str], statistics: Sequence[str], trial: TrialDice
) -> tuple[float, ...]:
    """Play a trial on `Die` objects, and return the outcome's number and the statistics."""
    (ending,) = deque(events(trial), maxlen=1)
    assert isinstance(ending, Ending)
    values = ending.by_name(statistics)
    return [*outcomes, NO_OUTCOME].index(ending.outcome), *(values.get(n, 0) for n in statistics)


def dice_for_play(seed: int | None, label: str = "play") -> TrialDice:
    """The dice of a game at the terminal. Without a seed they differ every time."""
    return TrialDice(random.getrandbits(63) if seed is None else seed, label, 0)
