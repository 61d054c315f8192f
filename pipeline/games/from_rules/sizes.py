"""Gives up exploring a game as early as it can be known to be too large, and remembers that."""

import contextlib
import dataclasses
import functools
import json
from pathlib import Path

from pipeline.engine.graph import explorer, forecast, growth
from pipeline.engine.graph.explorer import Explored
from pipeline.errors import PastLimit
from pipeline.games.definition import Depth
from pipeline.games.from_rules import strategies
from pipeline.rules import seats
from pipeline.rules.seats import Seated
from pipeline.support import files, fingerprint
from pipeline.support.dependencies import Dependencies


def explore(
    needs: Dependencies, params: object, depth: Depth, is_large: bool, game: Seated
) -> Explored:
    """The graph of a game, whose code has these needs."""
    if depth.is_patient:
        return explorer.explore(game)
    if is_large:
        reason = "the game says that it is too large to solve"
        raise PastLimit(f"{reason}; exact=yes tries all the same.", reason)
    limits = growth.MAX_POSITIONS, growth.MAX_MOVES, growth.MAX_NODES, growth.MAX_BYTES
    ours = fingerprint.of_source("engine/graph/*.py"), limits
    folder = files.user_cache("too-large")
    name = fingerprint.of(needs.digest, params, sorted(game.deciders), ours)
    note = folder / name if folder and not needs.doubt else None
    census = functools.partial(_census, needs)
    if note and not depth.is_fresh and (remembered := _remembered(note)):
        raise remembered
    try:
        return explorer.explore(game, lambda game: forecast.refuse_if_too_large(game, census))
    except PastLimit as error:
        if note:
            with contextlib.suppress(OSError):
                note.write_text(json.dumps([str(error), error.reason]), encoding="utf-8")
        raise


def _remembered(note: Path) -> PastLimit | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return PastLimit(*json.loads(note.read_bytes()))
    return None


def _census(needs: Dependencies, game: Seated, limit: int) -> bool:
    """Count positions in the learnt kernel. An open seat plays the game's first strategy."""
    from pipeline.engine.traces import screening
    from pipeline.engine.traces.player import LearntPlayer
    from pipeline.engine.traces.shapes import Unlearnable

    if screening.doubt(needs):
        return False
    scripts = strategies.of(type(game.rules))
    usual = seats.scripted(game.rules, scripts[0].name) if scripts else seats.RANDOM
    deciders = dict.fromkeys(range(1, len(game.goals) + 1), usual) | dict(game.deciders)
    with contextlib.suppress(Unlearnable, Exception):
        return LearntPlayer(dataclasses.replace(game, deciders=deciders)).meets_more_positions(
            limit
        )
    return False
