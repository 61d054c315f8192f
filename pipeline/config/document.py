"""YAML as a tree of raw text and line numbers.

A YAML loader would guess at types, and reads `[1,000]` as two numbers and `08` as who knows what.
Here only its parser is used, and every value stays as it was typed until its key says what it is.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from pipeline.config.experiment import Faults
from pipeline.errors import InputError, quote
from pipeline.notation import word

MAX_DEPTH = 20
MAX_EXPANDED = 4_000_000


@dataclass(frozen=True, eq=False)
class Node:
    """A piece of text, a list, or a mapping. A mapping's keys are `notation.word`s."""

    value: "str | list[Node] | dict[str, Node]"
    place: str = ""  # file and line
    key: str = ""  # as it was typed, for a value in a mapping
    size: int = 1  # in characters, with aliases written out


def parse(text: str, source: str, faults: Faults) -> Node:
    """The one document in a text. Without a `source`, no places are given."""
    builder = _Builder(text, source, faults)
    try:
        with warnings.catch_warnings(action="ignore"):
            return builder.document()
    except MarkedYAMLError as error:
        raise _syntax_error(error, builder) from None
    except InputError:
        raise
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        # The parser raises bare exceptions at such things as `%YAML 1.3` and a bad \U escape.
        raise builder.fault(f"this is not valid YAML 1.2: {quote(str(error))}") from None


def _syntax_error(error: MarkedYAMLError, builder: "_Builder") -> InputError:
    unclosed = re.search("flow|quoted|simple key", error.context or "") and error.context_mark
    mark = unclosed or error.problem_mark
    remedy = (
        "check that brackets and quotes are closed, and that each key has a colon"
        if unclosed
        else "check the indentation, and put quotes around text that holds a colon or starts with "
        "a symbol"
    )
    return builder.fault(f"this is not valid YAML ({error.problem}); {remedy}", mark.line + 1)


class _Builder:
    """Builds nodes from the parser's events, so that a limit stops the reading at once."""

    def __init__(self, text: str, source: str, faults: Faults) -> None:
        self.text, self.source, self.faults = text, source, faults
        self.events: Iterator[Any] = YAML(typ="safe", pure=True).parse(text)
        self.anchors: dict[str, Node] = {}
        self.line = 1

    def place(self, line: int | None = None) -> str:
        return f"{self.source}:{line or self.line}" if self.source else ""

    def fault(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.place(line)}: {message}" if self.source else message)

    def until(self, end: type) -> Iterator[Any]:
        for event in self.events:
            if isinstance(event, end):
                return
            self.line = event.start_mark.line + 1
            yield event

    def document(self) -> Node:
        root = Node("", self.place())
        for event in self.until(events.StreamEndEvent):
            if isinstance(event, events.NodeEvent) and (node := self.node(event, 0)).value != "":
                if root.value != "":
                    raise self.fault("a second document follows ---; put it in a file of its own")
                root = node
        return root

    def node(self, event: Any, depth: int) -> Node:
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.fault(f"no complete &{event.anchor[:60]} comes before this alias")
            return self.anchors[event.anchor]
        if depth > MAX_DEPTH:
            raise self.fault(f"the nesting is over the limit of {MAX_DEPTH} levels")
        if event.tag and not re.fullmatch(r"!|tag:yaml.org,2002:[a-z]+", str(event.tag)):
            self.faults.add(f"the tag {quote(str(event.tag))} means nothing here", self.place())
        if isinstance(event, events.ScalarEvent):
            # JSON writes a character beyond U+FFFF as two escapes, which have to be joined.
            text = event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            node = Node(text.strip(), self.place(), size=len(text) + 1)
        elif isinstance(event, events.SequenceStartEvent):
            node = self.sequence(depth + 1)
        else:
            node = self.mapping(depth + 1, bool(event.flow_style))
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def grown(self, size: int, node: Node) -> int:
        if size + node.size > MAX_EXPANDED:
            raise self.fault(f"aliases expand to over the limit of {MAX_EXPANDED:,} characters")
        return size + node.size

    def sequence(self, depth: int) -> Node:
        place, items, size = self.place(), [], 1
        for event in self.until(events.SequenceEndEvent):
            items.append(self.node(event, depth))
            size, start = self.grown(size, items[-1]), event.start_mark.index
            if re.match(r"\d,0\d\d\b", self.text[max(start - 2, 0) : start + 4]):
                self.faults.add(
                    "inside [ ] every comma starts a new value, so thousands cannot be marked "
                    "with one; write 1_000_000 or 1e6",
                    self.place(),
                )
                items.pop()
        return Node(items, place, size=size)

    def mapping(self, depth: int, in_braces: bool) -> Node:
        place, size, last = self.place(), 1, ""
        own: dict[str, Node] = {}
        for event in self.until(events.MappingEndEvent):
            key = self.node(event, depth)
            if not isinstance(key.value, str):
                raise self.fault("a key must be a word, as in sides: 6")
            here = self.place()
            value = self.node(next(self.events), depth)
            size = self.grown(size, value)
            if in_braces and value.value == "" and last and re.match(r"d?\d", key.value):
                own[last] = self.rejoined(own[last], key.value, event.start_mark.index)
                continue
            last = word(key.value)
            if last in own:
                self.faults.add(f"{quote(key.value)} is given twice; remove one", here)
            own[last] = Node(value.value, here, key.value, value.size)
        return Node(self.merged(own), place, size=size)

    def rejoined(self, node: Node, rest: str, start: int) -> Node:
        """Undo what the comma did to `{trials: 10,000}` or `{sides: 4, 6}`."""
        if not isinstance(node.value, str):
            raise self.fault(f"{quote(rest)} has no key; write key: value")
        comma = "," if self.text[start - 1] == "," else ", "
        return Node(node.value + comma + rest, node.place, node.key, node.size)

    def merged(self, own: dict[str, Node]) -> dict[str, Node]:
        merge = own.pop("<<", Node([]))
        for other in merge.value if isinstance(merge.value, list) else [merge]:
            if not isinstance(other.value, dict):
                raise self.fault("<< takes keys from an alias, as in <<: *defaults")
            own = other.value | own
        return own
