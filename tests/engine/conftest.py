"""These tests solve hundreds of tiny games, whose steps are known to be repeatable."""

import functools

import pytest

from pipeline.engine.graph import determinism
from tests.rules import games


@pytest.fixture(autouse=True)
def _playing_each_step_few_times(monkeypatch):
    monkeypatch.setattr(determinism, "LEAST_RESULTS", 0)
    monkeypatch.setattr(games, "moves", functools.cache(games.moves))
