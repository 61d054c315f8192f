"""Writes files for a newcomer to start from."""

import shlex
from importlib import resources
from pathlib import Path

from pipeline import files
from pipeline.cli.streams import show


def write_starters(folder: Path) -> None:
    """Copy the starter configs into a folder."""
    starters = resources.files("pipeline.games").joinpath("starters").iterdir()
    for starter in sorted(starters, key=lambda starter: starter.name):
        _write_new(folder / starter.name, starter.read_text(encoding="utf-8"))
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
