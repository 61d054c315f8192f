"""The games that the program knows."""

from pipeline.errors import InputError, unknown
from pipeline.games.parameters import Parameter
from pipeline.games.protocol import Game
from pipeline.games.two_bust.game import PIG, TWO_BUST
from pipeline.games.yahtzee.game import YAHTZEE
from pipeline.notation import word

GAMES: dict[str, Game] = {}


def register(game: Game) -> None:
    """Make a game known to configs, commands and results."""
    if game.name in GAMES:
        raise InputError(f"there is a game called {game.name} already; choose another name")
    columns = parameter_columns()
    for parameter in game.parameters:
        if columns.get(parameter.name, parameter).stored_as is not parameter.stored_as:
            raise InputError(
                f"{game.name}: another game has a parameter {parameter.name} of another type, "
                "and they would share a column; choose another name"
            )
    GAMES[game.name] = game


def find(name: str) -> Game:
    """The game that goes by a name, however that is spelled."""
    wanted = word(name).replace("_", "")
    for game in GAMES.values():
        if any(wanted == word(known).replace("_", "") for known in (game.name, *game.aliases)):
            return game
    raise unknown("game", name, GAMES)


def parameter_columns() -> dict[str, Parameter]:
    """One parameter for each name that any game uses, in the order of the results' columns."""
    columns: dict[str, Parameter] = {}
    for game in GAMES.values():
        for parameter in game.parameters:
            columns.setdefault(parameter.name, parameter)
    return columns


register(YAHTZEE)
register(TWO_BUST)
register(PIG)
