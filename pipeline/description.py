"""What a reader of results needs to know of a game. It is plain data, and is stored with them."""

import dataclasses
import enum
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

NO_OUTCOME = "none"  # of a trial that ends in none of its game's outcomes
SOLVED = OPTIMAL, BEST_RESPONSE = "optimal", "best_response"  # strategies of every game with a goal
GIVEN, PAIRED = "given", "paired"  # keys of ours that the results show as if they were parameters
_FROM_RULES = "written_once"  # its key in stored files


class Origin(enum.StrEnum):
    """Where a game's code is, which decides whether a reader may solve it again."""

    PACKAGE = "package"
    REGISTERED = "registered"
    USER = "user"  # a file, or a class that was passed to a function


@dataclass(frozen=True)
class ParameterColumn:
    """A parameter as the results show it."""

    name: str
    kind: str  # int, float, bool or str
    default: int | float | bool | str | None
    meaning: str


class Contrast(NamedTuple):
    """How an outcome or a statistic differs from that of a baseline on the same dice."""

    baseline: str  # its label
    is_outcome: bool
    name: str
    # Of the differences trial by trial. Under a condition there are none.
    trials: int = 0
    mean: float = 0.0
    sd: float = 0.0
    leap: float = 0.0
    is_enough: bool = False  # whether the trials give their mean an interval
    higher: int = 0  # the trials in which it is positive
    lower: int = 0
    r: float = 0.0  # under a condition, the correlation of the two estimates


@dataclass(frozen=True)
class Description:
    """A game without its code."""

    name: str
    summary: str
    parameters: Sequence[ParameterColumn]
    outcomes: Sequence[str]
    statistics: Mapping[str, str]  # what each one counts
    seats: Sequence[str] = ()  # the parameters that hold a strategy
    strategies: Mapping[str, str] = field(default_factory=dict)  # the rule of each
    # The goal of each of two rivals, or the only goal: an outcome, `max NAME` or `min NAME`.
    goals: Sequence[str] = ()
    goals_by_label: Mapping[str, Sequence[str]] = field(default_factory=dict)  # where they differ
    readings: Mapping[str, str] = field(default_factory=dict)  # each formula, in words
    # By label: at most the chance of low totals that the exact listing leaves out.
    heads: Mapping[str, float] = field(default_factory=dict)
    # For a game with a `policy` table: the meaning of its `columns`, and the words to tell it in.
    policy_words: Mapping[str, Any] | None = None
    from_rules: bool = False  # true of a Rules class, whose kernel and chain share a graph
    origin: Origin = Origin.PACKAGE
    file: str = ""  # as a command would name it
    # By label: sentences that say why some means of an unsolved game have no interval.
    unsampled: Mapping[str, Sequence[str]] = field(default_factory=dict)
    chances: Sequence[str] = ()  # the statistics that are true or false, and shown as chances
    fractional: Sequence[str] = ()  # the statistics that are not always whole numbers
    question: str = ""  # what a config asks of the game, for the report
    chief: str = ""  # the measure that answers it, as the config has it
    asked_with: Sequence[str] = ()  # those of GIVEN and PAIRED that end its `parameters`
    measures: Mapping[str, str] = field(default_factory=dict)  # the expression of each
    contrasts: Mapping[str, Sequence[Contrast]] = field(default_factory=dict)  # by label
    edited_files: Sequence[str] = ()  # those that a reader finds changed since the run; not stored

    def to_json(self) -> dict[str, Any]:
        """The form that is stored."""
        stored = dataclasses.asdict(self)
        del stored["edited_files"]
        stored["contrasts"] = {k: [c._asdict() for c in of] for k, of in self.contrasts.items()}
        of_questions = "asked_with", "measures", "contrasts", "question", "chief"
        for key in ("readings", "heads", "unsampled", "chances", "fractional", *of_questions):
            if not stored[key]:
                del stored[key]
        return {_FROM_RULES if key == "from_rules" else key: v for key, v in stored.items()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Read the stored form. Keys that a later release has added are passed over."""
        nested = {
            "parameters": [_record(ParameterColumn, column) for column in stored["parameters"]],
            "from_rules": stored.get(_FROM_RULES, False),
            "origin": Origin(stored.get("origin", Origin.PACKAGE)),
            "contrasts": {
                label: [Contrast(**{n: c[n] for n in Contrast._fields}) for c in contrasts]
                for label, contrasts in stored.get("contrasts", {}).items()
            },
        }
        described: Self = _record(cls, {**stored, **nested})
        return described


def _record(kind: Any, stored: Mapping[str, Any]) -> Any:
    return kind(**{f.name: stored[f.name] for f in dataclasses.fields(kind) if f.name in stored})


class Goal(NamedTuple):
    """What a player plays for: the chance of an outcome, or a high or a low mean of a statistic."""

    name: str
    is_outcome: bool
    sign: int = 1  # -1 if less is better

    @classmethod
    def parse(cls, text: str, outcomes: Collection[str] = ()) -> Self:
        """Read "max NAME" or "min NAME". Any other text, or one among `outcomes`, is an outcome.

        >>> Goal.parse("MIN  turns"), Goal.parse("win").is_outcome, str(Goal.parse(" Max gain"))
        (Goal(name='turns', is_outcome=False, sign=-1), True, 'max gain')
        """
        direction, _, name = text.strip().partition(" ")
        sign = {"max": 1, "min": -1}.get(direction.lower())
        if sign and name and text not in outcomes:
            return cls(name.strip(), False, sign)
        return cls(text, True)

    def __str__(self) -> str:
        return self.name if self.is_outcome else f"{'max' if self.sign > 0 else 'min'} {self.name}"
