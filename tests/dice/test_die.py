import random
from collections import Counter

import pytest
from scipy.stats import chisquare

from pipeline import Die, InputError
from tests.helpers import python


@pytest.mark.parametrize("sides", [6, 17, 20])
def test_a_die_is_fair(sides):
    random.seed(0)
    die = Die(sides)
    counts = Counter(die.roll() for _ in range(1000 * sides))
    assert sorted(counts) == list(range(1, sides + 1))
    assert chisquare(list(counts.values())).pvalue > 1e-4


def test_the_value_is_hidden_and_zero_before_any_roll():
    die = Die()
    assert die.get_value() == 0
    assert die.roll() == die.get_value()
    assert all(name.startswith("_") for name in vars(die))


@pytest.mark.parametrize("sides", [0, -1, 6.5, "6", True, None])
def test_a_bad_number_of_sides_is_refused(sides):
    with pytest.raises(InputError, match="whole number of sides"):
        Die(sides)


def test_running_out_of_faces_is_an_error():
    with pytest.raises(InputError, match="all its faces"):
        Die(6, []).roll()


def test_importing_die_loads_nothing_heavy():
    loaded = python("import sys; from pipeline import Die; print(*sys.modules)").stdout.split()
    assert "pipeline.dice.die" in loaded
    assert not {"numpy", "pandas", "numba", "scipy", "typer"} & set(loaded)
