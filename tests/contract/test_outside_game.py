"""The game of docs/architecture.md, registered from outside the package."""

from pathlib import Path

import pandas as pd
import pytest

import pipeline
from pipeline.games import registry
from tests.helpers import ROOT, cli, snapshot, write
from tests.manual import blocks


@pytest.fixture
def example():
    (code,) = blocks(ROOT / "docs/architecture.md", "python")
    exec(code, {"__name__": __name__})
    yield code
    del registry.GAMES["mere"]


def test_run_compare_and_report_work_on_it(example):
    write("trials: 2000\nexperiments: [{game: mere, throws: 1..6}, {game: yahtzee}]")
    cli("run", "--engine", "die")
    by_the_rules = snapshot()
    cli("run")
    assert snapshot() == by_the_rules
    rates = pd.read_parquet("results/rates").set_index("throws")
    assert rates.loc[4, "exact"] == pytest.approx(671 / 1296)
    assert "14 of 15 tests consistent" in cli("compare").stdout
    cli("report")
    assert Path("results/report/figures/test.mere-curves.svg").exists()
    assert "sixes=" in cli("replay", "mere").stdout


def test_a_name_cannot_be_taken_twice(example):
    with pytest.raises(pipeline.InputError, match="already"):
        exec(example, {"__name__": __name__})
