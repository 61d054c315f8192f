"""Words, which are looked up in tables, and the texts that a trial only prints."""

import string
from collections.abc import Iterator
from typing import Any

from pipeline.engine.native.primitives import for_each_kind, for_words, text, written_out

__all__ = ["Text", "printed", "text", "text_of"]


def _fill(template: str, *values: object) -> str:
    """This one is run, and not translated."""
    return template % values


def _format(template: str, *values: object) -> str:
    """So is this one. Examples prove nothing of a field that looks into a value."""
    for _, field, spec, _ in string.Formatter().parse(template):
        if (field and not field.isdigit()) or "{" in (spec or ""):
            raise NotImplementedError
    return template.format(*values)


class Text:
    """The methods of both."""

    def __len__(self) -> Any:
        return for_words(len)[self]

    def __iter__(self) -> Iterator[Any]:
        yield from for_words(list)[self]

    def __getitem__(self, index: Any) -> Any:
        return for_words(list)[self][index]

    def __contains__(self, letter: Any) -> Any:
        return _one(letter) in for_words(list)[self]

    def index(self, letter: Any, /) -> Any:
        return for_words(list)[self].index(_one(letter))

    def isdigit(self) -> Any:
        return for_words(str.isdigit)[self]

    def lower(self) -> Any:
        return for_words(str.lower)[self]

    def upper(self) -> Any:
        return for_words(str.upper)[self]

    def __add__(self, other: Any) -> Any:
        return text(str.__add__, self, other)

    def __mul__(self, times: Any) -> Any:
        return text(str.__mul__, self, times)

    def format(self, *values: Any) -> Any:
        return text(_format, written_out(self), *values)

    def filled(self, *values: Any) -> Any:
        """The operator `%`."""
        for value in values:
            if isinstance(value, (tuple, dict)):
                raise NotImplementedError
        return text(_fill, written_out(self), *values)

    def join(self, parts: Any, /) -> Any:
        for part in parts:
            text(str.__add__, self, part)
        return text(str, self)


def _one(letter: Any) -> Any:
    if not isinstance(letter, str) or len(letter) != 1:
        raise NotImplementedError
    return letter


@for_each_kind
def text_of(value: Any = "", /) -> Any:
    return value if isinstance(value, str) else text(str, value)


def printed(*values: Any, sep: Any = None, end: Any = None, flush: Any = False) -> None:
    """A game's `print` is silent."""
