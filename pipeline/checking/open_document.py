"""What the cells of an OpenDocument spreadsheet (.ods) show. The file holds each one's text."""

import itertools
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("office", "table", "text")
)


class Shown(NamedTuple):
    """A cell as it is displayed."""

    text: str
    is_percentage: bool  # then its stored value is a hundredth of the one that it shows


def rows(path: Path, sheet: str, width: int) -> Iterator[list[Shown]]:
    """The first cells of each row of a sheet. Empty rows may follow by the million."""
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        name = None
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if (event, element.tag) == ("start", _TABLE + "table"):
                name = element.get(_TABLE + "name")
            elif (event, element.tag) == ("end", _TABLE + "table-row"):
                if name == sheet:
                    cells = (c for cell in element for c in _repeated(cell, "columns"))
                    row = list(map(_shown, itertools.islice(cells, width)))
                    yield from (row for _ in _repeated(element, "rows"))
                element.clear()


def _repeated(element: ElementTree.Element, way: str) -> Iterator[ElementTree.Element]:
    return itertools.repeat(element, int(element.get(f"{_TABLE}number-{way}-repeated", 1)))


def _shown(cell: ElementTree.Element) -> Shown:
    text = "".join(part for line in cell.findall(_TEXT + "p") for part in line.itertext())
    return Shown(text, cell.get(_OFFICE + "value-type") == "percentage")
