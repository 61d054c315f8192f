"""Questions in configs: played once, resumed from checkpoints, compared and reported."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import pipeline
from pipeline.runner import pool
from tests.helpers import cli, rewrite, run_configs, snapshot, write

CONFIG = """
trials: 2000
record_trials: 20
experiments:
  - {game: craps, given: [all, win, rolls > 3], paired: yes, measure: {long: rolls > 5}}
  - {game: 'games.py:Duel', given: swings > 2, measure: {gain: prize - cost}}
  - {game: 'games.py:bet', stake: [2, 3], exact: no, paired: yes, given: money > 900}
  - {game: yahtzee}
"""


@pytest.fixture
def config():
    path = write(CONFIG)
    shutil.copy(Path(__file__).with_name("games.py"), path.parent)
    return path


@pytest.mark.cached
def test_they_are_played_once_kept_and_tested_again(config):
    assert "Playing 10,000 trials" in run_configs().stderr
    first = snapshot()
    assert "Nothing to play" in run_configs().stderr
    assert snapshot() == first
    rows = pd.read_parquet("results/statistics").query("statistic == 'long'")
    assert rows["given"].tolist() == ["all", "win", "rolls > 3"]
    assert set(rows["trials_played"]) == {2000} and rows["trials"].nunique() == 3
    kept = pipeline.load(table="trials").query("experiment == 'craps given=win paired=true'")
    assert set(kept["outcome"]) == {"win"} and (kept["long"] == (kept["rolls"] > 5)).all()
    compared = cli("compare")
    assert (
        "7 experiments, 10,000 trials: 19 of 20 tests consistent, 1 uninformative"
        in compared.stdout
    )
    assert "craps cannot be solved" not in compared.stderr
    cli("report")
    assert "of 2,000 trials met the condition" in Path("results/report/index.html").read_text()


def test_compare_solves_the_question_anew():
    run_configs(write("{game: craps, given: win, measure: {long: rolls > 5}, trials: 999}"))
    rewrite("results/statistics/test.parquet", lambda rows: rows.assign(exact_mean=0.5))
    shown = cli("compare", "--table", "statistics").stdout
    assert "2.93830" in shown and "14.429%" in shown


def test_a_longer_run_on_workers_goes_on_to_the_same_counts(config, monkeypatch):
    run_configs("--out", "whole", "--workers", 1)
    config.write_text(CONFIG.replace("2000", "700"))
    run_configs()
    config.write_text(CONFIG)
    monkeypatch.setattr(pool, "ALONE_SECONDS", 0)
    assert "3,500 are done" in run_configs("--workers", 2).stderr
    assert sorted(snapshot().values()) == sorted(snapshot("whole").values())


def test_a_changed_measure_is_counted_again():
    for limit in (2, 5):
        config = write(f"{{game: craps, measure: {{long: rolls > {limit}}}, trials: 999}}")
        assert set(pipeline.run(config, table="statistics")["verdict"]) == {"consistent"}


def test_every_variant_of_a_game_gets_the_measures_of_all_entries():
    text = "experiments: [{game: craps, measure: {a: rolls + 1}}, {game: craps, seed: 1}]"
    rows = pipeline.run(write(f"trials: 99\n{text}"), table="statistics")
    assert rows.query("statistic == 'a'")["least"].tolist() == [2, 2]


def test_runs_that_keep_the_same_trials_have_one_row():
    trials = pipeline.simulate("craps", given="win", trials=range(20, 30))["trials"]
    assert set(trials.value_counts()) == {2} and trials.nunique() < 10


def test_a_run_gives_the_joint_table_but_does_not_store_it():
    config = write("{game: craps, trials: 999}")
    assert pipeline.run(config, table="joint", of="outcome,rolls")["hits"].sum() == 999
    refused = cli("compare", "--table", "joint", "--of", "outcome,rolls", status=2)
    assert "is not stored" in refused.stderr
