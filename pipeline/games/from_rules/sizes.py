"""Gives up exploring a game as early as it can be known to be too large, and remembers that."""

import contextlib
import dataclasses
import json
from pathlib import Path

from pipeline.dice.kernel import FailedTrial
from pipeline.engine.graph import explorer, forecast, growth
from pipeline.engine.graph.explorer import Explored
from pipeline.engine.plain import digests
from pipeline.errors import PastLimit
from pipeline.games.definition import Depth
from pipeline.games.from_rules import strategies
from pipeline.rules import seats
from pipeline.rules.seats import Seated
from pipeline.support import fingerprint, user_cache


def explore(identity: object, depth: Depth, is_large: bool, game: Seated) -> Explored:
    """The graph of a game. `identity` stands for its code, parameters and players."""
    if depth.is_patient:
        return explorer.explore(game)
    if is_large:
        reason = "the game says that it is too large to solve"
        raise PastLimit(f"{reason}; exact=yes tries all the same.", reason)
    limits = growth.MAX_POSITIONS, growth.MAX_MOVES, growth.MAX_NODES, growth.MAX_BYTES
    ours = fingerprint.of_source("engine/graph/*.py"), limits
    folder = user_cache.folder("too-large")
    note = folder and folder / fingerprint.of(identity, sorted(game.deciders), ours)
    if note and not depth.is_fresh and (remembered := _remembered(note, game)):
        raise remembered
    try:
        return explorer.explore(game, lambda game: forecast.refuse_if_too_large(game, _census))
    except PastLimit as error:
        if note:
            with contextlib.suppress(OSError):
                facts = [digests.digest(game), str(error), error.reason]
                note.write_text(json.dumps(facts), encoding="utf-8")
        raise


def _remembered(note: Path, game: Seated) -> PastLimit | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        digest, message, reason = json.loads(note.read_bytes())
        if digest == digests.digest(game):
            return PastLimit(message, reason)
    return None


def _census(game: Seated, limit: int) -> bool:
    """Count positions in the learnt kernel. An open seat plays the game's first strategy."""
    from pipeline.engine.traces.learner import Learner
    from pipeline.engine.traces.shapes import Unlearnable

    own = strategies.of(type(game.rules))
    usual = seats.scripted(game.rules, own[0].name) if own else seats.RANDOM
    deciders = dict.fromkeys(range(1, len(game.goals) + 1), usual) | dict(game.deciders)
    with contextlib.suppress(Unlearnable, FailedTrial):
        return Learner(dataclasses.replace(game, deciders=deciders)).meets_more_positions(limit)
    return False
