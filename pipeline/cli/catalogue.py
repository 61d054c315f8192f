"""Prints the list of games."""

from pipeline.cli.output import show_rows
from pipeline.cli.streams import show
from pipeline.games.registry import GAMES
from pipeline.wording import listing


def show_games() -> None:
    """Print every game with its parameters, and the strategies."""
    players: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for game in GAMES.values():
        about, aliases = game.description, game.extras.aliases
        show(f"{game.name}{f' (also {listing(aliases)})' if aliases else ''}: {about.summary}")
        rows = [(f"{p.name}={p.spell(p.default)}", p.allowed, p.help) for p in game.parameters]
        if game.seats:
            rows.append(("players", "a strategy", "sets all seats alike"))
            players.setdefault(tuple(about.strategies.items()), []).append(game.name)
        show_rows(rows, indent="  ")
        show(f"  Outcomes: {', '.join(about.outcomes)}.")
        show(f"  Statistics: {', '.join(about.statistics)}.\n")
    for strategies, names in players.items():
        show(f"Strategies for {listing(names)}:")
        show_rows(strategies, indent="  ")
