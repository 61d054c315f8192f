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
    prepare = functools.partial(_prepare, game, description)
    events = functools.partial(_events, game)
    return Definition(
        description, game.parameters, game.make, prepare, events, extras, game.aliases, modules=None
    )


def _prepare(game: Game, described: Description, params: Params, depth: Depth) -> Setup:
    from pipeline.support.dependencies import Dependencies

    prepared = game.prepare(params)
    needs = Dependencies(game.kernel, game.events, prepared, described.outcomes, game.statistics)
    return Setup(
        described.outcomes,
        list(described.statistics),
        fingerprint.of(needs.digest, fingerprint.of_source("dice/*.py")),
        Kernel(prepared, game.kernel, doubt=needs.doubt),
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
