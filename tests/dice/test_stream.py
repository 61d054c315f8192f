from collections import Counter

import numba
import numpy as np
import pytest

from pipeline import InputError
from pipeline.dice import stream, vector
from pipeline.support.jit import source_hash

# Random123's known answers for Threefry-2x32 with 20 rounds: counter, key, output.
KNOWN = [
    "00000000 00000000 00000000 00000000 6b200159 99ba4efe",
    "ffffffff ffffffff ffffffff ffffffff 1cb996fc bb002be7",
    "243f6a88 85a308d3 13198a2e 03707344 c4923a9c 483df7a0",
]


@numba.njit
def vector_threefry(a, b, k0, k1):
    return vector.threefry(a, b, k0, k1)


@pytest.mark.parametrize("line", KNOWN)
def test_threefry_gives_the_published_answers(line):
    a, b, k0, k1, *output = (int(word, 16) for word in line.split())
    assert list(stream.threefry((a, b), (k0, k1))) == output
    assert list(vector_threefry(*map(np.uint32, (a, b, k0, k1)))) == output


@pytest.mark.parametrize(("sides", "count"), [(1, 3), (2, 5), (6, 1), (6, 4), (17, 2), (100, 2)])
def test_every_throw_has_equally_many_words_of_16_bits(sides, count):
    throws = Counter(tuple(stream.unpack(word, sides, count, 2**16) or ()) for word in range(2**16))
    assert throws.pop((), 0) == 2**16 % sides**count
    assert len(throws) == sides**count
    assert set(throws.values()) == {2**16 // sides**count}


@numba.njit
def count_every_word(counts, parts, dice):
    n = vector.LANES
    words, throws = np.empty((1, n), np.uint32), np.empty(n, np.uint32)
    fair, first, second = np.empty(n, np.bool_), np.empty(n, np.uint16), np.empty(n, np.uint16)
    for start in range(0, 2**32, n):
        for i in range(n):
            words[0, i] = start + i
            fair[i] = not vector.rejected(np.uint32(start + i), dice)
        vector.deal(first, words, 0, parts, dice, n)
        vector.deal(second, words, 1, parts, dice, n)
        for i in range(n):
            throws[i] = (first[i] - 1) * dice.sides + second[i] - 1
        for throw in range(throws[0], throws[-1] + 1):  # words come in order, and so do throws
            found = np.uint32(0)
            for i in range(n):
                found += fair[i] & (throws[i] == throw)
            counts[throw] += found


def test_every_throw_has_equally_many_of_all_2_to_the_32_words():
    dice = vector.source((0, 0), 1000)
    assert dice.per_word == 2
    counts = np.zeros(1000**2, np.int64)
    count_every_word(counts, vector.part_rows(dice), dice)
    assert set(counts) == {2**32 // 1000**2}


@numba.njit
def deal_a_word(faces, words, parts, dice):
    for die in range(len(faces)):
        vector.deal(faces[die], words, die, parts, dice, words.shape[1])


@pytest.mark.parametrize("sides", [1, 2, 3, 6, 16, 20, 255, 256, 257, 10_000])
def test_parts_of_16_bits_give_the_digits_of_a_word_even_where_those_change(sides):
    dice = vector.source((0, 0), sides)
    span = int(dice.part_span)
    throws = [0, 1, span - 1, *np.random.default_rng(0).integers(0, span, 200).tolist()]
    words = [(-(-throw * 2**32 // span) + step) % 2**32 for throw in throws for step in (-1, 0)]
    faces = np.empty((dice.per_word, len(words)), np.uint16)
    deal_a_word(faces, np.array([words], np.uint32), vector.part_rows(dice), dice)
    places = range(1, dice.per_word + 1)
    assert faces.tolist() == [[(w * sides**p >> 32) % sides + 1 for w in words] for p in places]


def test_the_key_depends_on_seed_label_and_block_of_trials():
    addresses = [(0, "a", 0), (1, "a", 0), (0, "b", 0), (0, "a", 2**32)]
    assert len({stream.key_for(*address) for address in addresses}) == 4
    assert stream.key_for(0, "a", 2**32 - 1) == stream.key_for(0, "a", 0)


def test_no_die_within_the_limits_shares_the_luck_dies_group():
    assert max(199 // stream.faces_per_word(sides) for sides in (1, 10_000)) < stream.LUCK_GROUP


def test_the_compile_cache_notices_an_edit_to_all_that_a_kernel_imports(tmp_path):
    package = tmp_path / "pipeline"
    (package / "support").mkdir(parents=True)
    files = {
        "kernel.py": "from pipeline.support import (\n    jit,\n)\nfrom pipeline.rules import MOST",
        "rules.py": "from pipeline.limits import MOST",
        "limits.py": "MOST = 1",
        "support/jit.py": "",
        "other_kernel.py": "from pipeline.support.jit import jit",
    }
    for name, text in files.items():
        (package / name).write_text(text)
    for name, text in files.items():
        before = source_hash(package / "kernel.py", tmp_path)
        (package / name).write_text(f"{text}\nEDITED = True")
        assert (source_hash(package / "kernel.py", tmp_path) == before) == ("other" in name)


@pytest.mark.parametrize("roll", [0, 3])
def test_the_vector_form_gives_the_faces_that_the_stream_defines(roll):
    key, sides, numbers = (1, 2), 1015, range(20_000)  # these sides are rejected most often
    expected = [stream.group_faces(key, trial, roll, 1, sides) for trial in numbers]
    assert vector.faces(key, 0, len(numbers), roll, 4, sides)[2:].T.tolist() == expected
    words = (stream.threefry((trial, roll // 2 * 4096 + 16), key)[roll % 2] for trial in numbers)
    assert any(stream.unpack(word, sides, 2) is None for word in words)


@pytest.mark.parametrize("sides", [65_536, 65_537, 100_000, 10**9])
def test_dice_with_very_many_sides(sides):
    expected = [stream.group_faces((1, 2), trial, 0, 0, sides)[0] for trial in range(999)]
    assert vector.faces((1, 2), 0, 999, 0, 1, sides)[0].tolist() == expected


@pytest.mark.parametrize(
    ("roll", "dice", "sides"), [(0, 257, 10_000), (0, 1, 2**32), (0, 1, 0), (2**21, 1, 6)]
)
def test_dice_that_the_stream_has_no_address_for_are_refused(roll, dice, sides):
    with pytest.raises(InputError):
        vector.faces((1, 2), 0, 9, roll, dice, sides)
