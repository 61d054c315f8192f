"""Settings for every test, the docstrings' examples included."""

import pytest
from hypothesis import HealthCheck, settings

from pipeline.games import registry

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _forgetting_registered_games():
    known = dict(registry.GAMES)
    yield
    registry.GAMES.clear()
    registry.GAMES.update(known)
