"""The games that the program knows by name."""

from pipeline.description import Description
from pipeline.errors import InputError, unknown
from pipeline.games import handwritten, names
from pipeline.games.definition import Definition
from pipeline.games.protocol import Game
from pipeline.games.two_bust.game import PIG, TWO_BUST
from pipeline.games.yahtzee.game import YAHTZEE
from pipeline.notation import word
from pipeline.store import columns

GAMES: dict[str, Definition] = {game.name: game for game in (YAHTZEE, TWO_BUST, PIG)}


def register(game: Game) -> None:
    """Make a game known to configs, commands and results."""
    definition = handwritten.define(game)
    names.check(definition.description)
    if not game.outcomes and not game.statistics:
        raise InputError(f"{game.name} has nothing to count; give it an outcome or a statistic")
    if other := lookup(game.name):
        raise InputError(f"there is a game called {other.name} already; choose another name")
    columns.refuse_clashes([*described(), definition.description])
    GAMES[game.name] = definition


def lookup(name: str) -> Definition | None:
    """The game that goes by a name, however that is spelled, if there is one."""
    for game in GAMES.values():
        if _letters(name) in map(_letters, (game.name, *game.extras.aliases)):
            return game
    return None


def find(name: str) -> Definition:
    """The game that goes by a name."""
    if game := lookup(name):
        return game
    raise unknown("game", name, GAMES)


def described() -> list[Description]:
    """The games whose columns every table has, whether or not it has rows of them."""
    return [game.description for game in GAMES.values()]


def _letters(name: str) -> str:
    return word(name).replace("_", "")
