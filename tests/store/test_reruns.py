"""What a later run, or a later reader, makes of the files that are there."""

import warnings
from pathlib import Path

import pandas as pd
import pytest

import pipeline
from pipeline.store import parquet, reader
from tests.helpers import rewrite, run_configs, write

TRIALS = Path("results/trials/test.parquet")
RECORDED = "game: yahtzee\ntrials: 50\nrecord_trials: "


def test_the_trials_of_another_run_are_replaced():
    run_configs(write(f"{RECORDED}5"))
    run_configs(write(f"{RECORDED}8"))
    assert pd.read_parquet(TRIALS)["trial"].tolist() == [*range(8)]


def test_those_of_the_same_run_are_kept_unless_it_is_fresh():
    run_configs(write(f"{RECORDED}5"))
    whole = TRIALS.read_bytes()
    rewrite(TRIALS, lambda rows: rows[:2])
    run_configs()
    assert len(pd.read_parquet(TRIALS)) == 2
    run_configs("--fresh")
    assert TRIALS.read_bytes() == whole


def test_different_seeds_share_no_trials():
    run_configs(write("game: yahtzee\ntrials: 9\nseed: [1, 2]"))
    with warnings.catch_warnings(action="error"):
        assert pipeline.load()["seed"].tolist() == [1, 2]


def test_a_column_that_only_some_rows_fill_has_values():
    run_configs(write("game: [yahtzee, two-bust]\ntrials: 9"))
    footer = parquet.footer(Path("results/rates/test.parquet"))
    assert [footer.has_values(name) for name in ("sides", "rolls", "win_above")] == [True] * 3
    run_configs(write("game: yahtzee\ntrials: 9", "alone"))
    assert not parquet.footer(Path("results/rates/alone.parquet")).has_values("win_above")


def test_a_config_is_found_from_around_its_results(tmp_path, monkeypatch):
    config = write("game: yahtzee\ntrials: 9").absolute()
    run_configs()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert not reader.is_gone(tmp_path / "results", "test")
    config.unlink()
    assert reader.is_gone(tmp_path / "results", "test")


def test_dropped_experiments_are_noticed_in_a_game_without_outcomes():
    pipeline.run(write("game: tenzi\ntrials: 9\ndice: 1..3"))
    with pytest.warns(pipeline.PipelineWarning, match="no longer lists 2 stored experiments"):
        pipeline.run(write("game: tenzi\ntrials: 9\ndice: 1"))
