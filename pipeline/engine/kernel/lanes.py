"""Plays any `MarkovChain` in vector lanes. Each lane plays a whole trial, then takes the next.

It rolls real faces from the stream, and never draws from the chain's chances.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy import int32 as i32
from numpy import uint32 as u32
from numpy import uint64 as u64

from pipeline.dice.histogram import Counting
from pipeline.dice.kernel import BATCH
from pipeline.dice.stream import GROUP_SHIFT, PAIR_SHIFT, Key
from pipeline.dice.vector import LANES, Lanes, Source, aligned, draw, rows, source, threefry
from pipeline.engine.graph.markov_chain import MarkovChain
from pipeline.engine.kernel.tables import KernelInput, kernel_input
from pipeline.errors import InputError
from pipeline.records import Histogram, Tally
from pipeline.rules.validation import MAX_STATISTIC, TOO_MANY_ROLLS, too_large
from pipeline.support.jit import jit, step

# The trials in play. `at` is a trial's place in the results. `even` and `odd` hold the stream's
# words for a pair of rolls, and then the cells that those pick.
BLOCK = np.dtype(
    [(name, u32, LANES + 16) for name in ("word", "at", "trial", "pair", "even", "odd", "offered")],
    align=True,
)
Block = Any


def play(chain: MarkovChain, key: Key, first: int, count: int) -> list[Lanes]:
    """The outcome and the statistics of each of `count` trials."""
    batches = list(_batches(chain, key, first, count))
    ending, *counted = (np.concatenate(column) for column in zip(*batches, strict=True))
    pairs = zip(counted, chain.counted_before, strict=True)
    counters = [row.astype(np.int64) + before for row, before in pairs]
    for name, totals in zip(chain.counters, counters, strict=True):
        _check_limit(name, int(totals.min()), int(totals.max()))
    return [chain.outcome[ending], *chain.total[ending].T, *counters]


def tally(chain: MarkovChain, key: Key, first: int, count: int) -> Tally:
    """The tally of `count` trials. It counts the endings first, and then looks up their results."""
    countings = [Counting() for _ in range(1 + len(chain.counters))]
    for batch in _batches(chain, key, first, count):
        for counting, values in zip(countings, batch, strict=True):
            counting.add(values)
    endings, *counted = (counting.histogram() for counting in countings)
    histograms = []
    for meanings in (chain.outcome, *chain.total.T):
        histograms.append(Histogram())
        for value, hits in zip(meanings[list(endings)].tolist(), endings.values(), strict=True):
            histograms[-1][value] += hits
    for name, gained, before in zip(chain.counters, counted, chain.counted_before, strict=True):
        _check_limit(name, before + min(gained), before + max(gained))
        histograms.append(Histogram({before + value: hits for value, hits in gained.items()}))
    return Tally(count, histograms[0], dict(zip(chain.statistics, histograms[1:], strict=True)))


def _check_limit(counter: str, least: int, greatest: int) -> None:
    if max(-least, greatest) > MAX_STATISTIC:
        raise InputError(too_large(counter))


def _batches(chain: MarkovChain, key: Key, first: int, count: int) -> Iterator[list[Lanes]]:
    """Each trial's ending and counters."""
    size = BATCH // max(len(chain.counters), 1)
    for start in range(0, count, size):
        part = key, first + start, min(size, count - start)
        # A trial that could overflow a packed counter is rare. Its batch is played again unpacked.
        batch = _batch(chain, True, *part) or _batch(chain, False, *part)
        if not batch:
            raise InputError(TOO_MANY_ROLLS)
        yield batch


def _batch(
    chain: MarkovChain, may_pack: bool, key: Key, first: int, count: int
) -> list[Lanes] | None:
    given = kernel_input(chain, may_pack)
    kind = given.kinds[0]
    alike = len(given.kinds) == 1 and kind["throws"] > 0
    dice = source(key, int(kind["sides"]) if alike else 1)  # one side: no word is rejected
    words, others = np.empty(count + 1, u32), np.empty((len(given.gains), count + 1), u64)
    faces = np.empty(2 * int(given.kinds["count"].max()), u32)
    room = aligned(BLOCK.itemsize).view(BLOCK), rows(len(others), u64), faces
    if not play_all(words, others, first, given, alike, dice, *room):
        return None
    ending = np.empty(count, np.min_scalar_type(given.endings))
    split(ending, words[:count], given)
    return [ending, *([words[:count]] if given.shift else []), *map(_with_sign, others[:, :count])]


def _with_sign(counted: Lanes) -> Lanes:
    """Unsigned numbers are counted faster, so they stay so unless one has wrapped round."""
    return counted.view(np.int64) if counted.max() >= 2**63 else counted


@jit
def play_all(
    words: Lanes,
    others: Lanes,
    first: int,
    given: KernelInput,
    alike: bool,
    dice: Source,
    blocks: Block,
    counters: Lanes,
    faces: Lanes,
) -> bool:
    """Play `len(words) - 1` trials, and say whether all of them ended in time.

    Lanes that are left over play on, and write to the spare place at the end of the results.
    """
    block, count, begun, pairs = blocks[0], u32(len(words) - 1), u32(LANES), 0
    ended = u32(given.idle << given.shift)  # the lowest word of a trial that is over
    for i in range(LANES):
        block.word[i], block.at[i], block.trial[i] = given.start, min(i, count), first + i
    while True:
        draw(block.even, block.odd, block.trial, block.pair, 0, dice, LANES)
        if len(given.double_moves):
            move_twice(block, given)
        elif alike:
            move_alike(block, given)
        else:
            move_each(block, block.even, 0, given, dice, faces)
            move_each(block, block.odd, 1, given, dice, faces)
        for counter in range(len(counters)):
            count_gains(block, counters[counter], others[counter], given.gains[counter], ended)
        if pairs >= given.last_pair >> PAIR_SHIFT and runs_over(block, given, ended):
            return False
        begun, pairs = record(block, words, ended, min(begun, count)), pairs + 1
        if next_pair(block, given, u32(first), count) == count:
            return True


@step
def state_in(word: u32, given: KernelInput) -> u32:
    return u32(word >> (given.shift & 31))  # the mask lets LLVM keep to 32 bits


@step
def digits(word: u32, throws: u32) -> u32:
    """The first faces of a word, as the digits of a number."""
    return u32(u64(word) * u64(throws) >> u64(32))


@step
def move_twice(block: Block, given: KernelInput) -> None:
    """Make the moves of both rolls of a pair, with one look-up."""
    throws = given.kinds[0].throws
    for i in range(LANES):
        row = u32(u32(state_in(block.word[i], given) * throws) + digits(block.even[i], throws))
        block.even[i] = u32(u32(row * throws) + digits(block.odd[i], throws))
    for i in range(LANES):
        block.word[i] += given.double_moves[block.even[i]]


@step
def move_alike(block: Block, given: KernelInput) -> None:
    """Make the moves of both rolls, in a game that always rolls the same few dice."""
    throws = given.kinds[0].throws
    for i in range(LANES):
        block.even[i], block.odd[i] = digits(block.even[i], throws), digits(block.odd[i], throws)
    for cells in (block.even, block.odd):
        for i in range(LANES):
            cells[i] = given.by_digits[cells[i]]
        for i in range(LANES):
            cells[i] = min(u32(state_in(block.word[i], given) + cells[i]), given.idle)
        for i in range(LANES):
            block.word[i] += given.moves[cells[i]]


@step
def move_each(
    block: Block, words: Lanes, half: int, given: KernelInput, dice: Source, faces: Lanes
) -> None:
    """Make the move of one roll, with whichever dice each lane's state asks for."""
    for i in range(LANES):
        state, word = min(state_in(block.word[i], given), given.idle), words[i]
        kind = given.kinds[given.kind_at[state] if len(given.kind_at) else 0]
        if kind.throws and u32(word * kind.span) >= kind.floor:
            column = u32(given.by_digits[kind.by_digits + digits(word, kind.throws)])
        elif state == given.idle:
            column = u32(0)
        else:
            deal(faces, word, block.trial[i], block.pair[i], half, kind, given, dice)
            column = given.by_rank[kind.by_rank + rank(faces, kind, given)]
        words[i] = min(u32(state + column), given.idle)
        block.word[i] += given.moves[words[i]]


@step
def deal(
    faces: Lanes,
    word: u32,
    trial: u32,
    pair: u32,
    half: int,
    kind: Any,
    given: KernelInput,
    dice: Source,
) -> None:
    """The faces of a roll, die by die. `word` is that of its first group."""
    bounds, address, left = given.bounds[kind.bounds : kind.bounds + kind.faces], pair, 0
    for die in range(kind.count):
        if not left:
            address, left = u32(pair | (die // kind.per_word) << GROUP_SHIFT), kind.per_word
            if die:
                word = threefry(trial, address, dice.key0, dice.key1)[half]
            while u32(word * kind.span) < kind.floor:
                address = u32(address + u32(1))
                word = threefry(trial, address, dice.key0, dice.key1)[half]
        product = u64(word) * u64(kind.sides)
        side, word, left = u32(product >> u64(32)), u32(product), left - 1
        faces[die] = side if kind.faces == kind.sides else face_on(side, bounds)


@step
def face_on(side: u32, bounds: Lanes) -> u32:
    """The first face whose bound is above a side."""
    low, high = 0, len(bounds) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if bounds[middle] > side else (middle + 1, high)
    return u32(low)


@step
def rank(faces: Lanes, kind: Any, given: KernelInput) -> int:
    """A throw's index in `Dice.each_throw`. Few dice are sorted, and many are counted by face."""
    count, kinds, total = int(kind.count), int(kind.faces), 0
    above = given.above[kind.above :]
    if count < kinds:
        for die in range(1, count):
            for at in range(die, 0, -1):
                low, high = faces[at - 1], faces[at]
                faces[at - 1], faces[at] = min(low, high), max(low, high)
        for die in range(count):
            row, before = (count - 1 - die) * kinds, faces[die - 1] if die else 0
            total += int(above[row + before]) - int(above[row + faces[die]])
        return total
    showing, higher = faces[count:], count
    for face in range(kinds):
        showing[face] = 0
    for die in range(count):
        showing[faces[die]] += 1
    for face in range(kinds - 1):
        higher -= showing[face]
        if higher:
            row = (higher - 1) * kinds
            total += int(above[row + face]) - int(above[row + face + 1])
    return total


@step
def count_gains(block: Block, counter: Lanes, results: Lanes, gains: Lanes, ended: u32) -> None:
    """Add both moves' gains to a counter. Past ±2^62 it stays put, so that it cannot wrap round."""
    for i in range(LANES):
        is_within = u64(counter[i] + u64(2**62) < u64(2**63))
        total = counter[i] + (gains[block.even[i]] + gains[block.odd[i]]) * is_within
        results[block.at[i]] = total
        counter[i] = total * u64(block.word[i] < ended)


@step
def record(block: Block, words: Lanes, ended: u32, begun: u32) -> u32:
    """Store every lane's word, finished or not, to avoid a branch. Offer each the next trial."""
    for i in range(LANES):
        word = block.word[i]
        words[block.at[i]], block.offered[i] = word, begun
        begun = u32(begun + u32(word >= ended))
    return begun


@step
def next_pair(block: Block, given: KernelInput, first: u32, count: u32) -> u32:
    """Go on to the next two rolls; where a trial is over, to the first two of the one on offer.

    Returns the place of the first trial still in play.
    """
    first_in_play = count
    for i in range(LANES):
        word, at, offered = block.word[i], block.at[i], block.offered[i]
        # A mask by arithmetic, and `min` last: plain selects compile to slow masked stores.
        goes_on = u32(i32(state_in(word, given) - given.idle) >> 31)
        at = min(u32(u32(at & goes_on) | u32(offered & ~goes_on)), count)
        block.word[i] = u32(word & goes_on) | u32(given.start & ~goes_on)
        block.pair[i] = u32(block.pair[i] + u32(1 << PAIR_SHIFT)) & goes_on
        block.at[i], block.trial[i] = at, u32(first + at)
        first_in_play = min(first_in_play, at)
    return first_in_play


@step
def runs_over(block: Block, given: KernelInput, ended: u32) -> bool:
    """Whether a trial is not over after the last pair of rolls that it may have."""
    found = False
    for i in range(LANES):
        found |= (block.pair[i] == given.last_pair) & (block.word[i] < ended)
    return found


@jit
def split(ending: Lanes, words: Lanes, given: KernelInput) -> None:
    """Take the ending out of each word, which leaves the packed counter."""
    shift, idle = given.shift, given.idle
    for i in range(len(words)):
        state = u32(words[i] >> shift)
        ending[i], words[i] = state - idle, u32(words[i] - u32(state << shift))
