"""The validated records that a config is read into, and the faults found on the way."""

import contextlib
import enum
import functools
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.description import GIVEN, PAIRED
from pipeline.errors import InputError
from pipeline.games.definition import Definition, Params
from pipeline.questions.question import Question
from pipeline.support.limits import DEFAULT_ALPHA, DEFAULT_TRIALS

MAX_FAULTS_SHOWN = 30


class Solving(enum.IntEnum):
    """What the key `exact` asks for."""

    NO, AUTO, YES = range(3)


@dataclass(frozen=True)
class Precision:
    """The half-width wanted for a 95% interval."""

    half_width: float
    relative: bool  # to the exact chance


@dataclass(frozen=True)
class Experiment:
    """A number of trials of one game, from one seed."""

    game: Definition
    params: Params
    seed: int = 0
    trials: int | Precision = DEFAULT_TRIALS
    record_trials: int = 0
    place: str = field(default="", compare=False)  # the file and line that ask for it
    solving: Solving = Solving.AUTO
    question: Question = field(default_factory=Question)
    is_paired: bool = False
    # Those of GIVEN and PAIRED that any experiment of its game in the config has.
    asked_with: tuple[str, ...] = ()

    @functools.cached_property
    def variant(self) -> str:
        """The name of the game that is played."""
        return self.game.label(self.params)

    @functools.cached_property
    def unconditional(self) -> str:
        """Its label without the condition, which names all its trials."""
        return self.variant + f" {PAIRED}=true" * self.is_paired

    @functools.cached_property
    def label(self) -> str:
        """The name of its rows: the game that is played, and any condition and pairing."""
        if self.question.given is None:
            return self.unconditional
        given = f" {GIVEN}={shlex.quote(self.question.condition)}"
        return self.variant + given + f" {PAIRED}=true" * self.is_paired

    @property
    def dice_label(self) -> str:
        """The label that decides its dice, with the seed."""
        return f"{self.game.name} (paired)" if self.is_paired else self.variant

    @property
    def cells(self) -> dict[str, Any]:
        """The columns that say which game is played."""
        ours = {GIVEN: self.question.condition, PAIRED: self.is_paired}
        cells = {"experiment": self.label, "game": self.game.name} | self.game.cells(self.params)
        return cells | {name: ours[name] for name in self.asked_with}


@dataclass(frozen=True)
class Config:
    """Experiments that are run, tested and stored together."""

    experiments: Sequence[Experiment]
    name: str | None = None  # None unless it comes from a file
    title: str = ""
    alpha: float = DEFAULT_ALPHA
    source: str = ""  # the file, as a command would name it
    resolved: Sequence[Mapping[str, Any]] = ()  # each entry with its defaults filled in
    path: Path = Path()  # the file, as it was given
    text_hash: str = ""  # of that file, by which a reader notices an edit
    # By game: the keys `question` and `chief`, as far as they are given.
    card_keys: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


class Faults:
    """Collects what is wrong with some input, so that it can all be reported at once."""

    def __init__(self) -> None:
        self.messages: dict[str, tuple[str, int]] = {}  # with the file and line of each

    def add(self, message: object, place: str = "") -> None:
        """Note a fault. The same one is noted once."""
        file, _, line = place.rpartition(":")
        order = (file, int(line)) if line.isdecimal() else ("", 0)
        self.messages[f"{place}: {message}" if place else str(message)] = order

    @contextlib.contextmanager
    def noting(self, place: str = "", key: str = "") -> Iterator[None]:
        """Note any fault of the block under a place and a key, and carry on after the block."""
        try:
            yield
        except InputError as error:
            self.add(f"{key[:60]}: {error}" if key else error, place)

    @property
    def enough(self) -> bool:
        """Whether there are more faults than can be shown."""
        return len(self.messages) > MAX_FAULTS_SHOWN

    def check(self) -> None:
        """Raise the faults, if there are any."""
        if self.messages:
            shown = sorted(self.messages, key=self.messages.__getitem__)[:MAX_FAULTS_SHOWN]
            raise InputError("\n".join([*shown, "...and more"] if self.enough else shown))
