"""The draws of `random`, as docs/stream.md defines them, from words that are made ahead."""

from typing import Any

from pipeline.dice.stream import GROUP_SHIFT, MAX_SIDES, PAIR_SHIFT, ROLLS_PER_TRIAL
from pipeline.engine.native.layout import AHEAD, MORE, RETRY, SECOND_GROUP, SHUFFLED
from pipeline.engine.native.library.built_in import length_with_places
from pipeline.engine.native.library.lists import LONG, List, counting, index_of, list_of
from pipeline.engine.native.primitives import (
    check_changeable,
    draws_floats,
    face,
    for_each_kind,
    is_whole,
    make_words,
    of_floats,
    rarely,
    word_at,
)
from pipeline.rules.draws import FLOAT_SIDES
from pipeline.rules.generators import SMALL
from pipeline.rules.throws import MAX_PLAIN_SIDES

OF_RANDOM = (
    *("choice", "choices", "expovariate", "randint", "random", "randrange"),
    *("sample", "seed", "shuffle", "uniform"),
)
AT_A_TIME = (RETRY - MORE) // 2  # words, for a trial that has used up those that it was given
ONE_TRIAL = 20  # so many bits for the pairs of rolls leave none for a next trial
FLOAT_SHIFT = 32 - (FLOAT_SIDES - 1).bit_length()
PARTS = 10**6 * 3**4 * 7 * 13 * 19 * 37  # a weight that is not whole must be a multiple of one
MARGIN = 2.0**-50  # as in `throws.fraction`

trial: int
next_word: int
last_word: int  # one past it
words_made: int  # for this trial


def make(place: int, count: int, first_trial: int, roll: int, bits: int) -> None:
    """Make the words of some trials, from a roll on."""
    address = roll >> 1 << PAIR_SHIFT
    make_words(place, count, first_trial, address, bits)
    if draws_floats():
        make_words(place + SECOND_GROUP, count, first_trial, address | 1 << GROUP_SHIFT, bits)


def begin(number: int, turn: int, width: int) -> None:
    """Begin a trial, which has this turn in the block whose words have been made."""
    global trial, next_word, last_word, words_made
    trial, next_word, words_made = number, AHEAD + turn * width, width
    last_word = next_word + width


def _next_roll() -> int:
    """The place of its word."""
    global next_word, last_word, words_made
    if rarely(next_word == last_word):
        if words_made + AT_A_TIME > ROLLS_PER_TRIAL:
            raise OverflowError
        make(MORE, AT_A_TIME, trial, words_made, ONE_TRIAL)
        next_word, last_word, words_made = MORE, MORE + AT_A_TIME, words_made + AT_A_TIME
    next_word += 1
    return next_word - 1


def _die(sides: int) -> Any:
    place = _next_roll()
    return face(word_at(place), sides, trial, words_made, last_word, place)


def _below(limit: Any) -> Any:
    if not 0 < index_of(limit) <= MAX_PLAIN_SIDES:
        raise NotImplementedError
    return _die(index_of(limit))


def seed(a: Any = None) -> None:
    if a is not None:
        raise NotImplementedError


def random() -> Any:
    draws_floats(True)
    place = _next_roll()
    high, low = word_at(place) >> FLOAT_SHIFT, word_at(place + SECOND_GROUP) >> FLOAT_SHIFT
    return (high * FLOAT_SIDES + low + 0.5) / (FLOAT_SIDES * FLOAT_SIDES * 1.0)


def uniform(a: Any, b: Any) -> Any:
    return a + (b - a) * random()


def expovariate(lambd: Any = 1.0) -> Any:
    return -of_floats("log1p", -random()) / lambd


def randint(a: Any, b: Any) -> Any:
    return a + _below(b - a + 1)


def randrange(start: Any, stop: Any = None, step: Any = 1) -> Any:
    return _below(start) if stop is None else start + step * _below(-((start - stop) // step))


def choice(seq: Any) -> Any:
    return seq[_below(length_with_places(seq))]


def choices(population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1) -> Any:
    if weights is None and cum_weights is None:
        return [choice(population) for _ in range(k)]
    if weights is not None and cum_weights is not None:
        raise TypeError
    bounds = _in_whole_numbers(list_of(cum_weights if weights is None else weights))
    for place in counting(1, len(bounds)):
        bounds[place] += 0 if weights is None else bounds[place - 1]
        if bounds[place] < bounds[place - 1]:
            raise ValueError
    if len(bounds) != length_with_places(population) or not 0 < bounds[-1] <= MAX_SIDES:
        raise NotImplementedError
    return [population[_count_up_to(_die(bounds[-1]), bounds)] for _ in range(k)]


def _count_up_to(side: int, bounds: Any) -> int:
    return sum(bound <= side for bound in bounds)


def _in_whole_numbers(weights: Any) -> Any:
    """Weights times their least common denominator, if no simpler fraction is as near to one."""
    if min(weights) < 0:
        raise ValueError
    if is_whole(weights[0]) and all(is_whole(weight) for weight in weights):
        return [index_of(weight) for weight in weights]
    parts, common = List(len(weights)), PARTS
    for weight in weights:
        rest = weight * 1.0 - int(weight)
        near = round(rest * PARTS)
        if abs(near / PARTS - rest) > MARGIN / 4 * max(weight * 1.0, 0.5) or 0 < weight <= 1e-6:
            raise NotImplementedError
        parts.put(int(weight) * PARTS + near)
        while near:
            common, near = near, common % near
    scale = PARTS / common
    if scale * scale * 4 * MARGIN * max(max(weights) * 1.0, 0.5) >= 1:
        raise NotImplementedError
    return [part // common for part in parts]


@for_each_kind
def shuffle(x: Any) -> None:
    if not isinstance(x, List):
        raise NotImplementedError
    check_changeable(x, SHUFFLED)
    for place in counting(0, len(x) - 1):
        x.swap(place, place + _below(len(x) - place))


def sample(population: Any, k: Any) -> Any:
    if not 0 <= index_of(k) <= length_with_places(population) <= LONG:
        raise ValueError
    deck = list_of(population)
    for place in counting(0, index_of(k)):
        deck.swap(place, place + _below(len(deck) - place))
    deck.size = index_of(k)
    return deck


def numpy_random(generator: Any) -> Any:
    return random()


def numpy_randint(generator: Any, low: Any, high: Any = None) -> Any:
    start, stop = (0, low) if high is None else (low, high)
    if abs(start) >= 2**31 or abs(stop) >= 2**31:
        raise NotImplementedError
    return start + _below(stop - start)


def numpy_shuffle(generator: Any, x: Any) -> None:
    if len(x) > SMALL:
        raise NotImplementedError
    shuffle(x)
