"""A digest of how a game's first trials go, by which a worker checks that it has the same game."""

import contextlib
import dataclasses
import io
import itertools
from collections.abc import Iterator
from typing import Any

from pipeline.dice.stream import TRIALS_PER_KEY, key_for
from pipeline.engine.plain.player import PlainPlayer, Step
from pipeline.rules.diagnostics import CAUGHT
from pipeline.rules.seats import RANDOM, Seated
from pipeline.support import fingerprint

DIGEST_TRIALS, DIGEST_STEPS = 200, 1000


class _Enough(BaseException):
    """Ends a sample in the middle of a trial."""


def digest(game: Seated) -> str:
    """A hash of the positions and results of the first trials, the same in every process."""
    seen: list[object] = []

    def step(position: Any, play: Any) -> Any:
        seen.append(_outline(position))
        if len(seen) > DIGEST_STEPS:
            raise _Enough
        result = game.rules.step(position, play)
        seen.extend([None] * (play.rolled // 10 if game.is_whole else 0))  # as if in short steps
        return result

    for result in itertools.islice(_results(game, step), DIGEST_TRIALS):
        seen.append(_outline(result))
    return fingerprint.of(*seen)


def _results(game: Seated, step: Step) -> Iterator[object]:
    """Trials on dice of their own, until one goes wrong. Open seats choose at random."""
    deciders = dict.fromkeys(range(1, len(game.goals) + 1), RANDOM) | dict(game.deciders)
    player = PlainPlayer(dataclasses.replace(game, deciders=deciders), step)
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
