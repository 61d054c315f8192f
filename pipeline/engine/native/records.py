"""Objects in memory. A trial takes them from an arena, which the next trial uses again."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from pipeline.engine.native import layout
from pipeline.engine.native.code import Code
from pipeline.engine.native.kinds import Kind, Knowledge, Shape, Virtual
from pipeline.engine.native.values import Value, Values

ITEM = "[]"  # the field that stands for all items of a `Block`
SETTING, RESULTS, STREAM = "a setting", "results", "the stream"  # the other roles of memory


class Block(list[object]):
    """Items side by side, with no length and no checks."""


@dataclass(frozen=True, eq=False)
class Pack(Virtual):
    """A tuple that has not had to be put in memory."""

    parts: Sequence[Value]
    site: Hashable


def is_tuple(kind: Kind | None) -> bool:
    """Whether a kind is a tuple whose length is known."""
    return isinstance(kind, Pack) or (isinstance(kind, Shape) and isinstance(kind.of, int))


class Records(Values):
    """The second layer of the translator."""

    def __init__(self, known: Knowledge, code: Code) -> None:
        super().__init__(known, code)
        self.free = code.variable()  # the arena's first free address
        code.do(f"store i64 {layout.END}, ptr {self.free}")
        self.roles: dict[str, int] = {}  # LLVM is told that memory in two roles never overlaps

    def role(self, name: str) -> str:
        """What follows an instruction that loads or stores in a role."""
        return f"!tbaa !{2 * self.roles.setdefault(name, len(self.roles)) + 10}"

    def pointer(self, address: str | int, offset: str | int = 0) -> str:
        """A pointer to a word of memory."""
        start = self.op(f"getelementptr i64, ptr %memory, i64 {address}")
        return self.op(f"getelementptr i64, ptr {start}, i64 {offset}") if offset else start

    def setting(self, address: int) -> str:
        """A word that only Python writes."""
        return self.op(f"load i64, ptr {self.pointer(address)}, {self.role(SETTING)}")

    def made(self, site: Hashable, of: object, size: str | None = None) -> Value:
        """A new object, whose fields hold nothing yet. A block has a size."""
        why = "needs too much memory for compiled code"
        start = self.op(f"load i64, ptr {self.free}")
        size = size or str(len(self.known.fields_of(of)) or 1)
        room = self.op(f"sub i64 {layout.END}, {start}")
        self.code.check(self.op(f"icmp ule i64 {size}, {room}"), why)
        self.code.do(f"store i64 {self.op(f'add i64 {start}, {size}')}, ptr {self.free}")
        return Value([self.known.shape(site, of)], start)

    def field(self, owner: Value, name: str, index: str | None = None) -> Value:
        """Load a field, or a block's item."""
        return self.unpacked(self.bits(owner, name, index), shape_of(owner).fields[name])

    def bits(self, owner: Value, name: str, index: str | None = None) -> str:
        """The same, as it lies in memory."""
        return self.op(f"load i64, ptr {self._place(owner, name, index)}")

    def set_field(self, owner: Value, name: str, value: Value, index: str | None = None) -> None:
        """Store a field, or a block's item."""
        for kind in (value := self.storable(value)).kinds:
            self.known.add_to_field(shape_of(owner), name, kind)
        self.set_bits(owner, name, self.packed(value, shape_of(owner).fields[name]), index)

    def set_bits(self, owner: Value, name: str, bits: str | int, index: str | None = None) -> None:
        """The same, as it will lie in memory."""
        self.code.do(f"store i64 {bits}, ptr {self._place(owner, name, index)}")

    def _place(self, owner: Value, name: str, index: str | None) -> str:
        if name not in (names := self.known.fields_of(shape_of(owner).of)):
            self.code.leave()
        return f"{self.pointer(owner.ir, index or names.index(name))}, {self.role(f'.{name}')}"

    def check_changeable(self, owner: Value, limit: int = layout.OWN) -> None:
        """Exit if a change would last into the next trial, since only Python can judge that."""
        if shape_of(owner).outlives_trial:
            test = self.op(f"icmp sge i64 {owner.ir}, {self.setting(limit)}")
            self.code.check(test, "changes a module-level value")

    def parts(self, value: Value) -> Sequence[Value]:
        """The items of a tuple whose length is known."""
        if isinstance(value.kind, Pack):
            return value.kind.parts
        return [self.field(value, str(place)) for place in range(shape_of(value).of)]

    def storable(self, value: Value) -> Value:
        if not isinstance(pack := value.kind, Pack):
            return super().storable(value)
        made = self.made(pack.site, len(pack.parts))
        for place, part in enumerate(pack.parts):
            self.set_field(made, str(place), part)
        return made


def shape_of(value: Value) -> Shape:
    """The shape of an object."""
    assert isinstance(value.kind, Shape)
    return value.kind.root
