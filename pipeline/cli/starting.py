"""Help for a newcomer: the list of games, and configs to start from."""

import shlex
from importlib import resources
from pathlib import Path

from pipeline import files
from pipeline.cli.output import show_rows, show_text
from pipeline.games.registry import GAMES
from pipeline.wording import listing


def show_games() -> None:
    """Print every game with its parameters, and the strategies."""
    players: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for game in GAMES.values():
        aliases = f" (also {listing(game.aliases)})" if game.aliases else ""
        show_text(f"{game.name}{aliases}: {game.summary}")
        rows = [(f"{p.name}={p.spell(p.default)}", p.allowed, p.help) for p in game.parameters]
        if game.seats:
            rows.append(("players", "a strategy", "sets both seats alike"))
            players.setdefault(tuple(game.strategies.items()), []).append(game.name)
        show_rows(rows, indent="  ")
        show_text(f"  Outcomes: {', '.join(game.outcomes)}.")
        show_text(f"  Statistics: {', '.join(game.statistics)}.\n")
    for strategies, names in players.items():
        show_text(f"Strategies for {listing(names)}:")
        show_rows(strategies, indent="  ")


def write_starters(folder: Path) -> None:
    """Copy the starter configs into a folder. A file that is there already is left alone."""
    starters = resources.files("pipeline.cli").joinpath("starters").iterdir()
    with files.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for starter in sorted(starters, key=lambda starter: starter.name):
            path = folder / starter.name
            try:
                with path.open("xb") as file:
                    file.write(starter.read_bytes())
                show_text(f"Wrote {path}")
            except FileExistsError:
                show_text(f"Kept {path}, which exists already")
    place = "" if folder == Path("configs") else f" {shlex.quote(str(folder))}"
    show_text(f"Next: pipeline run{place} && pipeline report")
