"""Solutions are kept for a rerun, as plain data."""

from pathlib import Path

import pytest

from pipeline.engine.solver import absorption, policy_iteration
from pipeline.games.two_bust import chain, optimal
from pipeline.support import solution_cache
from tests.helpers import cli, snapshot, write
from tests.rules.games import RACE, save

KEPT = Path("results/.cache/solutions")
EVERY = 8  # of two games: the policy, the chain, and each seat's best response to a random rival


@pytest.fixture
def solves(monkeypatch):
    """Runs a command, and returns how often a solver was called."""
    calls = []
    for module, name in (
        (chain, "solve"),
        (optimal, "_solve"),
        (absorption, "solve"),
        (policy_iteration, "solve"),
    ):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, real=real: calls.append(1) or real(*a))
    monkeypatch.setattr(solution_cache, "WORTH_KEEPING", 0)
    save(RACE, "configs/race.py")
    write("game: [pig, race.py]\nplayers: optimal\nwin_above: 15\ntrials: 99")

    def run(*words):
        calls.clear()
        optimal._solution.cache_clear()
        cli(*words, *["--workers", 1] * (words[0] == "run"), "--format", "csv")
        return len(calls)

    return run


def test_a_rerun_solves_nothing_but_compare_and_fresh_do(solves):
    assert solves("run") == EVERY
    before = snapshot()
    assert solves("run") == 0
    assert snapshot() == before
    assert solves("compare") == 2
    assert solves("run", "--fresh") == EVERY
    save(RACE.replace("face == 1", "face == 2"), "configs/race.py")
    assert solves("run") == EVERY // 2


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-30], lambda b: b.replace(b"  \n", b" \n\n")]
)
def test_a_damaged_solution_is_found_again(solves, damage):
    solves("run")
    before = snapshot()
    for path in KEPT.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert solves("run") == EVERY
    assert snapshot() == before
    assert solves("run") == 0


def test_those_of_other_code_are_not_used_or_kept(solves, monkeypatch):
    solves("run")
    monkeypatch.setattr(solution_cache, "_code", lambda: "later")
    assert solves("run") == EVERY
    assert {path.name.partition("-")[0] for path in KEPT.iterdir()} == {"later"}
