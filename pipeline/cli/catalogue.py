"""Prints the list of games, and copies out files for a newcomer to start from."""

import itertools
import shlex
from pathlib import Path

from pipeline.cli.streams import show, show_rows
from pipeline.config.experiment import Experiment
from pipeline.games import registry, templates
from pipeline.games.definition import Definition
from pipeline.games.from_rules.strategies import Seat
from pipeline.support import files
from pipeline.support.wording import listing


def show_games() -> None:
    """Print every game with its parameters, and the strategies."""
    sharing: dict[tuple[str, str], list[str]] = {}  # the games that have each strategy
    for game in map(registry.find, registry.every_name()):
        _show_game(game)
        for strategy in game.description.strategies.items():
            sharing.setdefault(strategy, []).append(game.name)
    for names, group in itertools.groupby(
        sorted(sharing, key=lambda s: -len(sharing[s])), sharing.get
    ):
        show(f"Strategies for {listing(names or [])}:")
        show_rows(list(group), indent="  ")
    show("\n`pipeline games NAME` gives one game's rules.")
    show("A .py file of your own is a game too. To start one: pipeline init --game NAME")


def show_rules(experiment: Experiment) -> None:
    """Print a game's rules, parameters and strategies."""
    game = experiment.game
    _show_game(game, game.rules)
    if not game.seats:
        return
    seat = next(parameter for parameter in game.parameters if parameter.name in game.seats)
    rows = list(game.description.strategies.items())
    if isinstance(seat, Seat):
        rows = [
            (strategy.player({p.name: p.default for p in strategy.parameters}), strategy.meaning)
            for strategy in seat.strategies
        ]
    show(f"Strategies ({seat.cell(getattr(experiment.params, seat.name))} is the default):")
    show_rows(rows, indent="  ")
    if game.extras.adviser:
        show(f"\nA position, for `pipeline strategy {game.name}`:")
        show_rows(list(game.extras.adviser.keys.items()), indent="  ")


def _show_game(game: Definition, rules: str = "") -> None:
    about, aliases = game.description, game.aliases
    show(f"{game.name}{f' (also {listing(aliases)})' if aliases else ''}: {about.summary}")
    if rest := rules.partition("\n\n")[2]:
        show(f"\n{rest}\n")
    parameters = (parameter for parameter in game.parameters if parameter.default is not None)
    rows = [(f"{p.name}={p.spell(p.default)}", p.allowed, p.help) for p in parameters]
    if game.seats:
        rows.append(("players", "a strategy", f"sets all seats; {game.seats[0]} and so on set one"))
    if rows:
        show_rows(rows, indent="  ")
    for heading, names in (("Outcomes", about.outcomes), ("Statistics", about.statistics)):
        if names:
            show(f"  {heading}: {', '.join(names)}.")
    show()


def write_starters(folder: Path, game: str | None) -> None:
    """Copy the starter configs into a folder, or else one game with its config."""
    texts = templates.starter_configs() if game is None else templates.copy_of(game)
    with files.writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            try:
                with (folder / name).open("x", encoding="utf-8") as file:
                    file.write(text)
                show(f"Wrote {folder / name}")
            except FileExistsError:
                show(f"Kept {folder / name}, which exists already")
    place = "" if folder == Path("configs") else f" {shlex.quote(str(folder))}"
    show(f"Next: pipeline run{place} && pipeline report")
