"""Writes the report, and tells what it found."""

import os
import textwrap
from collections.abc import Collection
from pathlib import Path

from pipeline.cli.streams import say, show
from pipeline.store.results import Results

MAX_LINES, WIDTH = 32, 100


def without_backend() -> None:
    """Call this before matplotlib is imported: it uses no backend, but fails on a wrong one."""
    os.environ.pop("MPLBACKEND", None)


def write_plot(results: Results, path: Path | None) -> None:
    """Draw the figure of `--plot`, if that is given."""
    if path:
        without_backend()
        from pipeline.reporting import plot

        plot.write(results, path)
        say(f"The figure is in {path}.")


def write_report(folder: Path, only: Collection[str]) -> None:
    """Only the page's path goes to stdout, so that another command can open it."""
    without_backend()

    from pipeline.reporting import page

    written, lines = page.write(folder, only), list[str]()
    for number, finding in enumerate(written.headlines):
        wrapped = textwrap.wrap(
            finding, WIDTH, initial_indent="- ", subsequent_indent="  ", max_lines=4
        )
        if len(lines) + len(wrapped) > MAX_LINES:
            lines.append(f"...and {len(written.headlines) - number:,} more.")
            break
        lines += wrapped
    say("\n".join(["What was found:", *lines, written.banner.headline, written.banner.detail]))
    if only:
        say("The page now has only these configs; `pipeline report` brings back the others.")
    say("The report:")
    show(str(written.path))
