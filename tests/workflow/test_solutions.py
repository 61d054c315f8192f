"""Solving a sweep."""

import pytest

import pipeline
from tests.rules.games import save

GAME = """
import pipeline

class Spread(pipeline.Rules):
    n: int = 1

    def step(self, at, play):
        return pipeline.End(total=self.n // (6 - self.n) * play.roll()[0])
"""


def test_a_refusal_names_the_variant_and_the_users_file():
    with pytest.raises(pipeline.InputError, match=r"^spread n=6: game.py:\d+: ZeroDivisionError"):
        pipeline.exact(save(GAME), n="1..6")


def test_rates_alone_are_the_same_rates():
    keys = {"player1": "hold_turn_19..21", "win_above": 40}
    assert pipeline.exact("pig", **keys)["exact"].equals(
        pipeline.simulate("pig", **keys, trials=1)["exact"]
    )
