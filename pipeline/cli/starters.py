"""Writes files for a newcomer to start from."""

import shlex
from pathlib import Path

from pipeline.cli.streams import show
from pipeline.games import templates
from pipeline.support import files


def write_starters(folder: Path, game: str | None) -> None:
    """Copy the starter configs into a folder, or else one game with its config."""
    for name, text in (
        templates.starter_configs() if game is None else templates.copy_of(game)
    ).items():
        _write_new(folder / name, text)
    place = "" if folder == Path("configs") else f" {shlex.quote(str(folder))}"
    show(f"Next: pipeline run{place} && pipeline report")


def _write_new(path: Path, text: str) -> None:
    """A file that is there already is left alone."""
    with files.writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            show(f"Wrote {path}")
        except FileExistsError:
            show(f"Kept {path}, which exists already")
