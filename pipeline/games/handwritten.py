"""Makes a `Definition` of a user's hand-written `Game`."""

from __future__ import annotations

import functools

from pipeline.description import Description, Origin
from pipeline.dice.kernel import Kernel
from pipeline.games.definition import (
    Definition,
    Depth,
    Events,
    Extras,
    Notes,
    Params,
    Setup,
    Suspect,
)
from pipeline.games.protocol import Game
from pipeline.support import fingerprint


def define(game: Game) -> Definition:
    """The game as the rest of the program sees it."""
    wins = [f"{seat}_wins" for seat in game.seats]
    description = Description(
        game.name,
        game.summary,
        [parameter.column for parameter in game.parameters],
        list(game.outcomes),
        dict(game.statistics),
        seats=list(game.seats),
        strategies=dict(game.strategies),
        goals=wins if set(wins) <= set(game.outcomes) else [],
        origin=Origin.REGISTERED,
    )
    suspects, notes = functools.partial(_suspects, game), functools.partial(_notes, game)
    extras = Extras(play=game.play, suspects=suspects, notes=notes)
    prepare = functools.partial(_prepare, game, description, _code(game, with_containers=True))
    events = functools.partial(_events, game)
    return Definition(
        description, game.parameters, game.make, prepare, events, extras, game.aliases, modules=None
    )


def _code(game: Game, with_containers: bool) -> str:
    functions = (game.make, game.prepare, game.kernel, game.events, game.solve)
    return fingerprint.of_functions(*functions, with_containers=with_containers)


def _prepare(
    game: Game, described: Description, registered_code: str, params: Params, depth: Depth
) -> Setup:
    prepared = game.prepare(params)
    # In a notebook, a helper can be mended after the game has been registered.
    code = registered_code, _code(game, with_containers=False), fingerprint.of_source("dice/*.py")
    return Setup(
        described.outcomes,
        list(described.statistics),
        fingerprint.of(*code, prepared, described.outcomes, list(described.statistics)),
        Kernel(prepared, game.kernel),
        lambda depth: game.solve(prepared),
        described.goals,
    )


def _events(game: Game, params: Params) -> Events:
    return functools.partial(game.events, game.prepare(params))


def _notes(game: Game, params: Params, with_chain: bool) -> Notes:
    return Notes(game.notes(params) if game.notes else ())


def _suspects(game: Game, params: Params) -> list[Suspect]:
    return [
        Suspect("", changes) for changes in (game.neighbours(params) if game.neighbours else ())
    ]
