"""Words, which are looked up in tables, and the texts that a trial only prints."""

from collections.abc import Iterator
from typing import Any

from pipeline.engine.native.primitives import for_each_kind, for_words, text, written_out

__all__ = ["Text", "printed", "text", "text_of"]


def _fill(template: str, *values: object) -> str:
    """This one is run, and not translated."""
    return template % values


class Text:
    """The methods of both."""

    def __len__(self) -> Any:
        return for_words(len)[self]

    def __iter__(self) -> Iterator[Any]:
        yield from for_words(list)[self]

    def __getitem__(self, index: Any) -> Any:
        return for_words(list)[self][index]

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
        return text(str.format, written_out(self), *values)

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


@for_each_kind
def text_of(value: Any = "", /) -> Any:
    return value if isinstance(value, str) else text(str, value)


def printed(*values: Any, sep: Any = None, end: Any = None, flush: Any = False) -> None:
    """A game's `print` is silent."""
