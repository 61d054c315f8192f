"""Tells the files of an earlier report from a user's own, which are never replaced or deleted."""

import base64
import json
from collections.abc import Mapping
from pathlib import Path

from pipeline.errors import InputError
from pipeline.support.wording import listing

PAGE, FIGURES, DOWNLOADS = "index.html", "figures", "downloads.js"
SINGLE_FILE = "single-file.html"
MAX_NAMED = 5
_START, _END = b"window.figures = ", b";\n"
_IN_OUR_PAGE = b"A dice-pipeline report</title>"


def write_downloads(workspace: Path) -> None:
    """Write a script that holds every figure, and so is also the record of what we have written.

    A browser will not download a local file for a local page, but will run a local script.
    """
    images = {path.name: encoded(path) for path in sorted(workspace.iterdir())}
    (workspace / DOWNLOADS).write_bytes(_START + json.dumps(images).encode() + _END)


def obsolete(report: Path, drafts: Mapping[Path, Path]) -> set[Path]:
    """The files of an earlier report that no draft replaces. Refuses to replace a user's."""
    ours = _written(report)
    _refuse_to_replace(drafts, ours)
    return ours - set(drafts.values())


def check_page(draft: Path, place: Path) -> None:
    """Refuse to put a page in the place of a user's file."""
    _refuse_to_replace({draft: place}, _if_our_page(place))


def _if_our_page(page: Path) -> set[Path]:
    return {page} if page.is_file() and _IN_OUR_PAGE in page.read_bytes() else set()


def _refuse_to_replace(drafts: Mapping[Path, Path], ours: set[Path]) -> None:
    in_the_way = [
        str(place)
        for draft, place in drafts.items()
        if place not in ours and place.is_file() and place.read_bytes() != draft.read_bytes()
    ]
    if in_the_way:
        more = [f"{len(in_the_way) - MAX_NAMED} more"] if len(in_the_way) > MAX_NAMED else []
        raise InputError(
            f"the report would replace {listing(in_the_way[:MAX_NAMED] + more)}, which no earlier "
            "report has left there in that form; move or delete what is in the way"
        )


def _written(report: Path) -> set[Path]:
    """The page of an earlier report, and those of its figures that nobody has changed."""
    ours, downloads = _if_our_page(report / PAGE), report / FIGURES / DOWNLOADS
    script = downloads.read_bytes() if downloads.is_file() else b""
    if not script.startswith(_START):
        return ours
    try:
        images = dict(json.loads(script.removeprefix(_START).rstrip().removesuffix(b";")))
    except (ValueError, TypeError):
        return ours
    listed = (path for path in downloads.parent.iterdir() if path.name in images)
    return {*ours, downloads, *(p for p in listed if p.is_file() and encoded(p) == images[p.name])}


def encoded(path: Path) -> str:
    """A file's bytes in Base64."""
    return base64.b64encode(path.read_bytes()).decode()
