"""Results stored by a release open, whole, in every later one. Never write these files again."""

import json
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline.analysis import played
from pipeline.analysis.study import studies
from pipeline.store import columns, reader
from tests.helpers import ROOT, cli, run_configs, write

FORMATS = FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4, FORMAT_5, FORMAT_6, FORMAT_7 = [
    ROOT / f"tests/fixtures/format-{n}" for n in (1, 2, 3, 4, 5, 6, 7)
]
FILES = [path for folder in FORMATS for path in sorted(folder.glob("*/*.parquet"))]


def test_no_table_is_missing():
    assert len(FILES) == 5 + 6 + 6 + 7 + 7 + 7 + 7


@pytest.mark.parametrize("path", FILES, ids=lambda path: "/".join(path.parts[-3:-1]))
def test_every_cell_is_read(path):
    loaded = pipeline.load(path.parent.parent, table=path.parent.name)
    stored = pq.read_table(path).to_pydict()
    if fields := [json.loads(text) for text in stored.pop("fields", []) if text]:
        stored |= pd.DataFrame(fields, dtype=object).to_dict("list")
    for name, values in stored.items():
        assert loaded[name].astype(object).where(loaded[name].notna(), None).tolist() == values


@pytest.mark.parametrize(
    ("folder", "tests"),
    [
        (FORMAT_1, "15 of 15"),
        (FORMAT_2, "25 of 26"),
        (FORMAT_3, "21 of 21"),
        (FORMAT_4, "13 of 13"),
        (FORMAT_5, "13 of 13"),
        (FORMAT_6, "10 of 10"),
        (FORMAT_7, "27 of 27"),
    ],
)
def test_it_can_be_compared_and_reported(folder, tests):
    shutil.copytree(folder, "results", ignore=shutil.ignore_patterns("*.py"))
    assert f"{tests} tests consistent" in cli("compare").stdout
    assert cli("report").stdout.strip() == "results/report/index.html"


def test_a_positions_fields_are_columns_for_every_reader():
    choices = pipeline.load(FORMAT_2, table="choices")
    stops = choices.query("chosen and option == 'stop' and experiment == 'climb player1=optimal'")
    assert stops[["height", "hurt"]].values.tolist()[0] == [3, True]
    files = f"{FORMAT_2}/choices/*.parquet"
    assert len(pl.read_parquet(files)) == len(pd.read_parquet(FORMAT_2 / "choices")) == len(choices)
    heights = duckdb.sql(f"select (fields->>'height')::int as height from '{files}'").df()
    assert heights["height"].tolist() == choices["height"].tolist()


@pytest.mark.parametrize("folder", FORMATS)
def test_its_config_still_gives_its_counts(folder):
    again = pipeline.run(folder / "sample.yaml", table="distributions")
    key = ["experiment", "statistic", "value", "hits"]
    assert again[key].equals(pipeline.load(folder, table="distributions")[key])


def test_format_7_has_its_conditions_measures_and_pairing():
    again = pipeline.run(FORMAT_7 / "sample.yaml", table="differences")
    stored = pipeline.load(FORMAT_7, table="differences")
    pd.testing.assert_frame_equal(stored, again)
    assert "mean_long" in set(stored["measure"])
    rates = pipeline.load(FORMAT_7).query("experiment == 'craps given=win'")
    assert rates["hits"].max() == rates["trials"].max() < rates["trials_played"].max() == 10_000


def test_format_1_has_the_rule_of_each_strategy():
    (results,) = reader.read(FORMAT_1, columns.COMPARED)
    told = {name: rule for s in studies(results) for name, rule in played.strategies_played(s)}
    assert told["cautious"] == "roll if score < 15 or score <= opponent"
    assert told["hold_turn_20"] == "rolls while turn_total < 20"


def test_an_older_mean_gets_an_interval_only_where_a_new_one_would():
    run_configs(write("{game: yahtzee, rolls: [1, 3], trials: [20, 100, 5000]}"))
    new = reader.joined(reader.read(Path("results"), ["statistics"]), "statistics")
    old = new.assign(ci_low=np.nan, ci_high=np.nan, sd=np.nan)
    ends = reader.completed(old, Path("results"))[["ci_low", "ci_high"]]
    pd.testing.assert_frame_equal(ends, new[["ci_low", "ci_high"]])
    # The three statistics that vary have none at 20 trials, and the skewed one none at 100.
    assert new.loc[ends["ci_low"].isna(), "trials"].tolist() == [20, 20, 20, 100]


def test_a_parameter_that_had_the_name_of_a_column_of_ours():
    """The fixture is what format 5 wrote for a game with the parameters sd and level."""
    shutil.copytree(ROOT / "tests/fixtures/format-5-shared-names", "old")
    stored = pq.read_table("old/statistics/sample.parquet").to_pandas()
    loaded = pipeline.load("old", table="statistics")
    pairs = {"my_sd": "sd", "my_level": "level", "sd": "pipeline_sd", "mean": "mean"}
    assert all(list(loaded[new]) == list(stored[old]) for new, old in pairs.items())
    assert list(pipeline.load("old", table="quantiles")["my_level"].unique()) == [1, 3]
    assert "2 of 2 tests consistent" in cli("compare", "old").stdout
    again = pipeline.run("old/sample.yaml", table="statistics")
    assert again[["experiment", "mean"]].equals(loaded[["experiment", "mean"]])
    pipeline.run(write("game: craps\ntrials: 99"), out="old")
    assert list(pd.read_parquet("old/statistics")["my_sd"].dropna()) == [2, 2]
