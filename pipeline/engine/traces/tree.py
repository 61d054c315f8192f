"""All paths that have been traced, as code. Those of one shape share their beginnings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.engine.traces import instructions as ops
from pipeline.engine.traces.shapes import Shape, Unlearnable
from pipeline.engine.traces.trace import CONSTANT, DIE, INPUT, Event, Terms, Trace
from pipeline.engine.traces.tracer import Finish, OpenChoice
from pipeline.rules.throws import Dice

MAX_CODE = 2**22  # words of four bytes
MAX_EVENTS = 300_000  # in all, and as many terms; Python keeps some 400 bytes for each
SWITCH_SIZE = 128  # values, beyond which a switch goes on in another
FULL = "its paths have filled the room that they may take"
START = 1  # the slot of the path that makes the first position


@dataclass(frozen=True, slots=True)
class Node:
    """An event in the tree."""

    event: Event
    before: "Node | None"
    outcome_before: int | None  # by which that one leads here
    registers: dict[int, int]  # of the terms that are worked out between the two
    first_slot: int
    lowest: int = (
        0  # the outcome that the first slot is for; but a switch has that slot for all others
    )

    def outcome_at(self, slot: int) -> int | None:
        """The outcome that one of its slots is for."""
        is_outside = self.event.op == ops.SWITCH and slot == self.first_slot
        return None if is_outside else self.lowest + slot - self.first_slot


class Tree:
    """The code, with what is needed to add to it."""

    def __init__(self, outcomes: Sequence[str]) -> None:
        self.code, self.size = np.zeros(MAX_CODE, np.uint32), START + 1
        self.registers = np.zeros(ops.REGISTERS, np.int64)
        self.terms, self.nodes = Terms(), dict[int, Node]()  # the nodes, by their place
        self.shapes: dict[int, tuple[Shape, int]] = {}  # by root slot, with how many numbers
        self.columns: dict[str, int] = {}  # of the results, after that of the outcome
        self.marks: dict[frozenset[str], int] = {frozenset(): 0}  # the statistics of some paths
        self.forks = Counter[Any]()  # how many paths each line has begun
        self.dice: dict[Dice, int] = {}  # a number for each kind
        self.endings: dict[Any, int] = {}  # the same, by the outcome and the names of the totals
        self._outcomes, self._roots = [*outcomes, None], dict[Shape, int]()
        self._constants: dict[int, int] = {}
        self._events = 0

    def trace_from(self, place: int, slot: int) -> Trace:
        """A trace that knows the way to a slot of the instruction at a place, or to a root."""
        trace = Trace(self.terms)
        for node, outcome in reversed(list(self._way_back(place, slot))):
            trace.learn(node.event, outcome)
        return trace

    def add(self, place: int, slot: int, trace: Trace, finish: Finish) -> None:
        """Put a new path into that slot."""
        self._events += len(trace.events)
        if max(self._events, len(self.terms)) > MAX_EVENTS:
            raise Unlearnable(FULL)
        way = list(self._way_back(place, slot))
        before, outcome = way[0] if way else (None, None)
        self.forks[before and before.event.line] += 1
        self._known = {term: at for node, _ in way for term, at in node.registers.items()}
        self._new: dict[int, int] = {}
        self.code[slot] = self.size
        for event, taken in trace.events:
            place, first, lowest = self._write_event(event, taken)
            before = self.nodes[place] = Node(event, before, outcome, self._new, first, lowest)
            self._new, outcome = {}, taken
            if taken is not None:
                self.code[first + taken - lowest] = self.size
        self._write_finish(trace, finish)

    def _way_back(self, place: int, slot: int) -> Iterator[tuple[Node, int | None]]:
        node: Node | None = self.nodes.get(place)
        outcome = node.outcome_at(slot) if node else None
        while node:
            yield node, outcome
            outcome, node = node.outcome_before, node.before

    def _write_event(self, event: Event, outcome: Any) -> tuple[int, int, int]:
        """Returns its place, its first slot, and the outcome that this is for."""
        op, a, b, _ = event
        if op == ops.ROLL:
            dice = [self._temporary(self.terms[DIE, a, at]) for at in range(b.count)]
            return self._write(*ops.roll(dice[0] if dice else 0, b, self._kind(b))), 0, 0
        if op != ops.SWITCH:
            place = self._write(op, self._register(a), self._register(b), 0, 0)
            return place, place + 3, 0
        lowest = b[0] if b[1] - b[0] < SWITCH_SIZE else outcome - outcome % SWITCH_SIZE
        size = min(b[1] - lowest + 1, SWITCH_SIZE)
        place = self._write(op, self._register(a), self._constant(lowest), size, *[0] * (size + 1))
        return place, place + 4, lowest - 1

    def _kind(self, dice: Dice) -> int:
        if isinstance(dice, OpenChoice):
            return ops.CHOICE + dice.seat
        return self.dice.setdefault(dice, len(self.dice))

    def _write_finish(self, trace: Trace, finish: Finish) -> None:
        def register(number: Any) -> int:
            return self._register(trace.last_term(number))

        amounts = finish.counts | (finish.totals or {})
        numbers = [*amounts.values(), *finish.numbers]
        if len(finish.numbers) > ops.INPUTS:
            raise Unlearnable(f"a position has over {ops.INPUTS} whole numbers")
        if any(type(number) is int and abs(number) >= ops.MAX_TERM for number in numbers):
            self._write(ops.GIVE_UP, 0)
            return
        columns = (self.columns.setdefault(name, len(self.columns) + 1) for name in amounts)
        results = list(zip(columns, map(register, amounts.values()), strict=True))
        if finish.shape is None:
            results.append((0, self._constant(self._outcomes.index(finish.outcome))))
        moves = []
        for to, source in enumerate(map(register, finish.numbers)):
            if source < to:  # it has been overwritten by the time that this move is made
                copy = ops.ADD, self.terms[INPUT, source, 0], self.terms[CONSTANT, 0, 0]
                source = self._register(self.terms[copy])
            if source != to:
                moves += [to, source]
        mark = self.marks.setdefault(frozenset(amounts), len(self.marks))
        pairs = (word for pair in results for word in pair)
        checks = 0, 0, 0, len(self._known)
        ending = self.endings.setdefault(
            (finish.outcome, *(finish.totals or ())), len(self.endings)
        )
        self._write(
            ops.FINISH, mark, ending, *checks, len(results), *pairs, len(moves) // 2, *moves, 0
        )
        if finish.shape is not None:
            end = self.size - 1
            self.code[end] = self.root(finish.shape, len(finish.numbers))

    def root(self, shape: Shape, numbers: int) -> int:
        """The slot at which the paths of a shape begin."""
        if shape not in self._roots:
            self._roots[shape] = self._write(0, numbers)
            self.shapes[self._roots[shape]] = shape, numbers
        return self._roots[shape]

    def _register(self, term: int) -> int:
        """Where a term's value is. It is worked out here, unless the path has done so before."""
        op, a, b = self.terms.parts[term]
        if op in (INPUT, CONSTANT):
            return a if op == INPUT else self._constant(a)
        if term not in self._known:
            operands = self._register(a), self._register(b)
            self._write(op, self._temporary(term), *operands)
        return self._known[term]

    def _temporary(self, term: int) -> int:
        if (at := ops.INPUTS + len(self._known)) >= ops.TEMPORARIES:
            raise Unlearnable("a step works out too many numbers")
        self._known[term] = self._new[term] = at
        return at

    def _constant(self, value: int) -> int:
        at = self._constants.setdefault(value, ops.TEMPORARIES + len(self._constants))
        if at >= ops.REGISTERS:
            raise Unlearnable(FULL)
        self.registers[at] = value
        return at

    def _write(self, *words: int) -> int:
        place, self.size = self.size, self.size + len(words)
        if self.size > MAX_CODE:
            raise Unlearnable(FULL)
        self.code[place : self.size] = words
        return place
