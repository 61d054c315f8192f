"""The keys that a config can have, and what to tell somebody who gives another."""

import re

from pipeline.description import Origin
from pipeline.errors import quote, unknown
from pipeline.games import registry, templates
from pipeline.games.definition import Definition
from pipeline.games.names import SEAT_KEYS
from pipeline.support.notation import word
from pipeline.support.wording import counted, listing

TOP_ONLY = ("title", "alpha", "experiments")
COMMON = ("game", "seed", "trials", "precision", "record_trials", "exact")
SEAT = re.compile(r"player\d+")


def of_game(game: Definition) -> list[str]:
    """The keys that an entry for this game can have."""
    parameters = (word(parameter.name) for parameter in game.parameters)
    for_seats = [key for key in SEAT_KEYS if game.seats]
    if game.seats and game.description.from_rules:
        for_seats.remove("strategies")
    return [*parameters, *for_seats, *COMMON]


def advice(typed: str, games: list[Definition], known: list[str]) -> str:
    """What is wrong with a key that none of these games has, and what would be right."""
    key, game = word(typed), games[0]
    if key in TOP_ONLY:
        return f"{key} applies to the whole config; move it to the top level"
    if ":" in typed:
        return f"a space is missing after the colon; write {typed[:60].replace(':', ': ', 1)}"
    if SEAT.fullmatch(key) and game.seats:
        seats = f"{counted(len(game.seats), 'seat')}, {listing(game.seats)}"
        return f"there is no {key[:60]}: {game.name} has {seats}"
    if (SEAT.fullmatch(key) or key in SEAT_KEYS) and not game.seats:
        return f"{key[:60]} is for games with choices, and {game.name} has none; {_use(known)}"
    if key in game.key_advice:
        return f"unknown key {quote(typed)}; {game.key_advice[key]}"
    own_rule = f"; or, for a rule of your own, start from `pipeline init --game {game.name}`"
    if game.description.origin is not Origin.PACKAGE:
        return str(unknown("key", typed, known))
    own_rule *= templates.can_copy(game.name)
    if owners := [other.name for other in registry.GAMES.values() if key in of_game(other)]:
        return f"{key} is a key of {owners[0]}, not of {game.name}; {_use(known)}{own_rule}"
    message = str(unknown("key", typed, known))
    return message if message.endswith("?") else message + own_rule


def _use(known: list[str]) -> str:
    return f"use {', '.join(known)}"
