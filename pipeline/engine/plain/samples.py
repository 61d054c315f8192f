"""What a few trials tell of a game: a digest of how they go, and how large it must be."""

import contextlib
import dataclasses
import io
import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pipeline.dice.stream import TRIALS_PER_KEY, key_for
from pipeline.engine.plain.player import Player, Step
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.seats import RANDOM, Seated
from pipeline.support import fingerprint

DIGEST_TRIALS, DIGEST_STEPS = 200, 1000
CENSUS_STEPS = 400_000
CAUTION = 12  # two trials that might have coincided, and have not: the odds are e ** -CAUTION


class _Enough(BaseException):
    """Ends a sample in the middle of a trial."""


def digest(game: Seated) -> str:
    """A hash of the positions and results of the first trials, the same in every process."""
    seen: list[object] = []

    def step(position: Any, play: Any) -> Any:
        seen.append(_outline(position))
        if len(seen) > DIGEST_STEPS:
            raise _Enough
        return game.rules.step(position, play)

    for result in itertools.islice(_results(game, step), DIGEST_TRIALS):
        seen.append(_outline(result))
    return fingerprint.of(*seen)


def has_more_positions(game: Seated, limit: int) -> bool:
    """Whether play shows that the game has more positions than a limit.

    If f1 positions have come up in one trial only, and f2 in two, then at least about f1² / 2 f2
    have not come up yet (Chao, 1987). Positions of one trial go together, so f2 is first raised by
    what a few more pairs of wholly alike trials would add to it.
    """
    trials_with, in_trial, steps = Counter[int](), set[int](), itertools.count()

    def step(position: Any, play: Any) -> Any:
        in_trial.add(hash(position))
        if next(steps) > CENSUS_STEPS:
            raise _Enough
        return game.rules.step(position, play)

    due = 32.0
    for trials, _ in enumerate(_results(game, step), 1):
        trials_with.update(in_trial)
        in_trial.clear()
        if trials >= due:
            due, times = trials * 1.15, Counter(trials_with.values())
            if 2 * times[1] < len(trials_with) or times[1] < trials:  # little more will come up
                return False
            together = CAUTION * times[1] / trials
            twice = times[2] + together + math.sqrt(2 * times[2] * together)
            if len(trials_with) + (1 - 1 / trials) * times[1] ** 2 / (2 * twice) > limit:
                return True
    return False


def _results(game: Seated, step: Step) -> Iterator[object]:
    """Trials on dice of their own, until one goes wrong. Open seats choose at random."""
    deciders = dict.fromkeys(range(1, len(game.goals) + 1), RANDOM) | dict(game.deciders)
    player = Player(dataclasses.replace(game, deciders=deciders), step)
    player.dealer.open(key_for(0, "sample", 0), TRIALS_PER_KEY)
    with contextlib.suppress(_Enough, *CAUGHT):
        for trial in itertools.count():
            with contextlib.redirect_stdout(io.StringIO()):
                result = player.result(trial)
            yield result


def _outline(value: Any) -> object:
    """A value without what differs from process to process: addresses, and the order of sets."""
    if isinstance(value, int | float | str | None):
        return value
    if isinstance(value, tuple | frozenset):
        parts = [part if type(part) is int else _outline(part) for part in value]
        return sorted(parts, key=repr) if isinstance(value, frozenset) else parts
    if dataclasses.is_dataclass(value):
        return [_outline(getattr(value, field.name)) for field in dataclasses.fields(value)]
    return type(value).__name__
