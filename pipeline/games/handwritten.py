"""Makes a `Definition` of a user's hand-written `Game`."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from pipeline import fingerprint
from pipeline.description import Description, Origin
from pipeline.dice.kernel import Kernel
from pipeline.dice.stream import TrialDice
from pipeline.games.definition import Columns, Definition, Extras, Params, Setup, Suspect
from pipeline.games.protocol import Game
from pipeline.games.two_bust.game import POLICY_WORDS, perfect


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
        policy_words=POLICY_WORDS if game.policy else None,
        origin=Origin.REGISTERED,
    )
    extras = Extras(
        aliases=game.aliases,
        define=game.define,
        perfect=perfect if game.policy else None,
        policies=functools.partial(_policies, game) if game.policy else None,
        play=game.play,
        suspects=functools.partial(_suspects, game),
        notes=game.notes,
        matrix=game.matrix,
    )
    prepare = functools.partial(_prepare, game, description, _code(game, with_containers=True))
    events = functools.partial(_events, game)
    return Definition(description, game.parameters, game.make, prepare, events, extras)


def _code(game: Game, with_containers: bool) -> str:
    functions = (game.make, game.prepare, game.kernel, game.events, game.solve)
    return fingerprint.of_functions(*functions, with_containers=with_containers)


def _prepare(game: Game, described: Description, registered_code: str, params: Params) -> Setup:
    prepared = game.prepare(params)
    # In a notebook, a helper can be mended after the game has been registered.
    code = registered_code, _code(game, with_containers=False), fingerprint.of_source("dice/*.py")
    return Setup(
        described.outcomes,
        list(described.statistics),
        fingerprint.of(*code, prepared, described.outcomes, list(described.statistics)),
        Kernel(prepared, game.kernel),
        lambda distributions: game.solve(prepared),
        described.goals,
    )


def _events(game: Game, params: Params, setup: Setup, trial: TrialDice) -> Iterator[object]:
    return game.events(setup.kernel.data, trial)


def _policies(game: Game, params: Params, setup: Setup, most: int | None) -> dict[str, Columns]:
    assert game.policy
    return {"policy": game.policy(setup.kernel.data)}


def _suspects(game: Game, params: Params) -> list[Suspect]:
    return [
        Suspect("", changes) for changes in (game.neighbours(params) if game.neighbours else ())
    ]
