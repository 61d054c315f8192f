"""From the bytes of a config file to text that the YAML parser accepts."""

import re
from pathlib import Path

from pipeline.config.experiment import Faults
from pipeline.errors import InputError
from pipeline.support import files

MAX_BYTES = 1_048_576

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def read_text(path: Path) -> str:
    """The text of a config file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: the file is over the limit of 1 MB; use ranges, or split it")
    return files.decode(data, path)


def tidy(text: str, source: str, faults: Faults) -> str:
    """Mend the white space that editors leave and YAML refuses. Every line keeps its number."""
    text = re.sub(r"[\ufeff\u200b]|\x1a\s*\Z", "", re.sub(r"\r\n?", "\n", text))
    is_json = text.lstrip().startswith("{")
    if found := _UNPRINTABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise InputError(f"{source}:{line}: {found[0]!r} is not text; save the file as plain UTF-8")
    for number, row in enumerate(text.split("\n"), start=1):
        if not is_json and re.match(r" *\t", row) and row.strip()[:1] not in ("", "#"):
            faults.add("a tab is used as indent; indent with spaces", f"{source}:{number}")
    return re.sub(r"[\t\xa0\u2028\u2029]", " ", text)


def refuse_missing_spaces(text: str, source: str) -> None:
    """Name a common cause of faults, which YAML reports as something else."""
    faults = Faults()
    for number, row in enumerate(text.split("\n"), start=1):
        if found := re.match(r" *(?:- )?([\w -]{1,30}:(?=\S)|-(?=[a-zA-Z{]))", row):
            faults.add(f"a space is missing after {found[1].strip()!r}", f"{source}:{number}")
    faults.check()
