"""The limits of a graph, and what to tell a user whose game is past them."""

import dataclasses
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pipeline.rules.diagnostics import TooLarge, shown
from pipeline.support.wording import counted

MAX_POSITIONS = 2_100_000  # endings included
MAX_MOVES = 32_000_000
MAX_NODES = 6_000_000
MAX_BYTES = 1_000_000_000  # of the positions themselves
POSITIONS_BETWEEN_LOOKS = 1024
_SAMPLE = 2000


class Limits(NamedTuple):
    """How large a graph may be."""

    positions: int  # endings included
    moves: int
    nodes: int
    edges: int  # fewer than the moves, where a step's last rolls often lead to the same places


# For a learnt game whose solution is wanted. It is solved within 4 GB.
WANTED = Limits(11_000_000, 300_000_000, 12_000_000, 55_000_000)


def usual() -> Limits:
    """The limits of the Python explorer, and of `exact=auto`."""
    return Limits(MAX_POSITIONS, MAX_MOVES, MAX_NODES, WANTED.edges)


def progress(positions: int, moves: int) -> str:
    """How far exploring has come."""
    return f"Exploring (exact=no skips this): {counted(positions, 'position')}, {moves:,} moves"


def check_positions(positions: Sequence[Any], endings: int, limits: Limits, size: int = 0) -> None:
    """Refuse too many positions, or too large ones. `size` is their bytes, if they are rows."""
    size = size if size and limits is WANTED else len(positions) * _size(positions[-1])
    if len(positions) + endings > limits.positions:
        limit = f"the game has over {limits.positions:,} positions and endings"
    elif size > MAX_BYTES:
        limit = f"the game's positions need over {MAX_BYTES / 1e9:g} GB"
    else:
        return
    raise TooLarge(f"{limit}, which is the limit", _remedy(positions))


def check_moves(
    positions: Sequence[Any],
    moves: int,
    nodes: int,
    edges: int,
    rolls: Sequence[tuple[int, int]],
    limits: Limits,
) -> None:
    """Refuse too many moves, and a step that is plainly on its way there.

    `rolls` are those of the present move, each as the rank of its throw and its number of throws.
    """
    # The later rolls of this step have branched fully, and the earlier ones have yet to.
    done, whole = 0, 1
    for rank, throws in reversed(rolls):
        done, whole = done + rank * whole, whole * throws
    # They may branch less than these have, so a near thing needs more evidence.
    evidence = limits.moves // (320 if whole > 30 * limits.moves else 32)
    passed = [
        f"{limit:,} {what}"
        for count, limit, what in (
            (moves, limits.moves, "moves"),
            (nodes, limits.nodes, "rolls and choices"),
            (edges, limits.edges, "moves to store"),
        )
        if count > limit
    ]
    if (whole > limits.moves and moves >= done > evidence) or (passed and len(positions) < 100):
        raise TooLarge(
            f"the {len(rolls)} rolls of one step can fall in too many ways (a game can have "
            f"{limits.moves:,} moves)",
            "Roll dice that need not be told apart together, as in "
            "play.roll(12); or return a position, and roll again in the next step.",
        )
    if passed:
        raise TooLarge(f"the game has over {passed[0]}, which is the limit", _remedy(positions))


def _remedy(positions: Sequence[Any]) -> str:
    """Name the part of the position that has the most values, and still gets new ones."""
    sample = [*positions[:: max(len(positions) // _SAMPLE, 1)], positions[-1]]
    early, late = (defaultdict[str, set[Any]](set) for _ in range(2))
    for at, position in enumerate(sample):
        for name, value in _parts(position, "position"):
            (early if 2 * at < len(sample) else late)[name].add(value)
    name = max(late, key=lambda name: len(late[name] - early[name]))
    latest = dict(_parts(positions[-1], "position")).get(name, next(iter(late[name])))
    return (
        f"What keeps growing is {name}, which has reached {shown(latest)}. If it is only there to "
        "be counted, take it out of the position and use play.count; otherwise cap it with min(), "
        "or make the game smaller."
    )


def _parts(value: Any, name: str, depth: int = 2) -> Iterator[tuple[str, Any]]:
    if dataclasses.is_dataclass(value):
        inner = [
            (f".{field.name}", getattr(value, field.name)) for field in dataclasses.fields(value)
        ]
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        inner = [(f".{field}", part) for field, part in zip(value._fields, value, strict=True)]
    else:
        is_short = isinstance(value, tuple) and len(value) <= 6
        inner = [(f"[{at}]", part) for at, part in enumerate(value)] if is_short else []
    if not inner or not depth:
        yield name, value
    for suffix, part in inner if depth else ():
        if type(part).__hash__ is not None:
            yield from _parts(part, name + suffix, depth - 1)


def _size(position: Any) -> int:
    """Roughly the bytes that a position needs, if it shares only its small numbers and words."""
    total, waiting = 0, [position]
    while waiting and total < MAX_BYTES // POSITIONS_BETWEEN_LOOKS:
        part = waiting.pop()
        if isinstance(part, tuple | frozenset):
            waiting += part
        elif dataclasses.is_dataclass(part):
            waiting += getattr(part, "__dict__", {}).values()
        elif sys.getsizeof(part) < 80:
            continue
        total += sys.getsizeof(part)
    return total
