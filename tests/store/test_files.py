import contextlib
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline import InputError, PipelineWarning
from pipeline.store import columns
from pipeline.workflow import single_trials
from tests.helpers import cli, rewrite, run_configs, snapshot, write

PARAMETERS = "sides dice rolls keep bust_faces win_above bust_loses equal_turns player1 player2"
TABLES = [*columns.COMPARED, "trials", "policy"]
RATES = Path("results/rates/a.parquet")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    bust = "game: two-bust\ntrials: 1e4\nplayer1: optimal\nbust_faces: [1, 2]\nrecord_trials: all"
    with contextlib.chdir(folder := tmp_path_factory.mktemp("project")):
        write("game: yahtzee\ntrials: 1e4\nsides: [4, 6]\nrecord_trials: 100", "a")
        write(bust, "b")
        run_configs()
    return folder


@pytest.fixture(autouse=True)
def results(project, tmp_path):
    shutil.copytree(project, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("table", TABLES)
def test_tables_open_in_pandas_polars_and_duckdb(table):
    folder, ours = Path("results", table), pipeline.load(table=table)
    pd.testing.assert_frame_equal(pd.read_parquet(folder), ours)
    assert pl.read_parquet(folder).shape == ours.shape
    assert duckdb.sql(f"from '{folder}/*.parquet'").df().shape == ours.shape
    for path in folder.iterdir():
        shape = (int((ours["config"] == path.stem).sum()), ours.shape[1])
        assert pd.read_parquet(path).shape == pl.read_parquet(path).shape == shape
        assert duckdb.sql(f"from '{path}'").df().shape == shape
        assert set(pq.read_schema(path).types) <= {
            pa.int64(),
            pa.float64(),
            pa.string(),
            pa.bool_(),
        }


def test_the_columns_of_rates():
    rates = pd.read_parquet("results/rates")
    assert " ".join(rates.columns) == (
        f"config experiment seed trials game {PARAMETERS} outcome hits rate std_error ci_low "
        "ci_high exact exact_fraction z p_value p_adjusted verdict trials_needed"
    )
    for name in PARAMETERS.split():
        assert rates.groupby(name, dropna=False)["hits"].sum().sum() == rates["hits"].sum()
        assert pl.read_parquet("results/rates").group_by(name).len()["len"].sum() == len(rates)
    assert rates["bust_faces"].dropna().unique().tolist() == ["1,2"]


@pytest.mark.parametrize("table", TABLES)
def test_the_metadata_describes_the_file_and_not_the_machine(table, project):
    file = pq.ParquetFile(f"results/{table}/b.parquet")
    text = file.metadata.metadata[b"dice-pipeline"].decode()
    note = json.loads(text)
    assert (note["format_version"], note["stream_version"]) == (7, 1)
    assert list(note["columns"]) == file.schema_arrow.names
    assert note["config"]["experiments"][0]["trials"] == [10_000]
    assert str(project) not in text


def test_recorded_trials_add_up_to_the_tallies_and_are_from_rules(monkeypatch):
    monkeypatch.setattr(single_trials, "ROW_GROUP", 700)
    write("game: [pig, yahtzee]\ntrials: [1000, 3000]\nrecord_trials: all", "c")
    run_configs("configs/c.yaml", "--out", "other")
    trials = pipeline.load("other", table="trials")
    assert trials["trial"].tolist() == [*range(3000)] * 2
    for row in pd.read_parquet("other/rates").itertuples():
        own = trials[(trials["experiment"] == row.experiment) & (trials["trial"] < row.trials)]
        assert (own["outcome"] == row.outcome).sum() == row.hits
    for row in pd.read_parquet("other/distributions").query("trials == 3000").itertuples():
        assert (trials[row.statistic] == row.value).sum() == row.hits
    assert "none" in set(trials["outcome"])


def test_a_table_that_is_no_longer_asked_for_goes():
    run_configs(write("game: two-bust\ntrials: 10", "b"))
    assert not list(Path("results/policy").iterdir())
    assert set(pipeline.load(table="trials")["config"]) == {"a"}


def test_trials_that_will_not_fit_are_warned_of(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.warns(PipelineWarning, match="may not fit"):
        pipeline.run("configs/b.yaml")


def test_rows_that_share_trials_are_warned_of():
    run_configs(write("game: yahtzee\ntrials: 100", "c"))
    with pytest.warns(PipelineWarning, match="counts games twice"):
        pipeline.load()


def newer():
    rows = pq.read_table(RATES)
    pq.write_table(rows.replace_schema_metadata({"dice-pipeline": '{"format_version": 8}'}), RATES)


def flip_a_byte():
    data = bytearray(RATES.read_bytes())
    column = pq.read_metadata(RATES).row_group(0).column(16)
    data[column.data_page_offset - 3] ^= 1
    RATES.write_bytes(data)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda: RATES.write_bytes(RATES.read_bytes()[:-9]), "truncated"),
        (lambda: RATES.write_bytes(b""), "truncated"),
        (flip_a_byte, "damaged"),
        (lambda: pd.DataFrame({"x": [1]}).to_parquet(RATES), "not a rates table"),
        (lambda: shutil.copy("results/statistics/a.parquet", RATES), "not a rates table"),
        (lambda: rewrite(RATES, lambda rows: rows[:0]), "no rows"),
        (newer, "format version 8"),
        (RATES.unlink, "is missing"),
    ],
)
def test_a_bad_file_is_named(damage, cause):
    damage()
    with pytest.raises(InputError, match=f"{RATES}.*{cause}"):
        pipeline.load()
    for words in ("compare", "report"):
        assert str(RATES) in cli(words, status=2).stderr


def test_strays_are_ignored():
    before = pipeline.load()
    for name in (".DS_Store", "._a.parquet", "Thumbs.db"):
        Path("results/rates", name).write_text("junk")
    pd.testing.assert_frame_equal(pipeline.load(), before)
    cli("compare")


def test_with_no_results_the_message_says_what_to_run():
    for words in ("compare", "report"):
        assert "pipeline run" in cli(words, "nowhere", status=2).stderr
    assert not Path("nowhere").exists()


@pytest.mark.parametrize("table", columns.COMPARED)
def test_compare_gives_what_the_run_gave_and_writes_nothing(table):
    before, options = snapshot(), ["--table", table, "--format", "csv"]
    assert cli("compare", *options).stdout == cli("run", *options).stdout
    assert snapshot() == before


def test_compare_does_not_trust_the_stored_answers():
    rewrite(RATES, lambda rows: rows.assign(exact=0.5, verdict="inconsistent"))
    assert "4.6029%" in cli("compare").stdout


@pytest.mark.filterwarnings("default::pipeline.PipelineWarning")
@pytest.mark.parametrize(
    ("table", "change"),
    [
        (
            "rates",
            lambda rows: rows.assign(hits=rows["hits"] + 300, rate=(rows["hits"] + 300) / 1e4),
        ),
        ("rates", lambda rows: rows.assign(hits=rows["hits"] + 1)),
        ("rates", lambda rows: rows.assign(hits=-5)),
        ("rates", lambda rows: rows.assign(hits=10**9)),
        ("distributions", lambda rows: rows.assign(hits=rows["hits"] + 1)),
        ("distributions", lambda rows: rows.iloc[2:].reset_index(drop=True)),
    ],
)
def test_an_altered_count_is_inconsistent(table, change):
    rewrite(f"results/{table}/a.parquet", change)
    assert "inconsistent" in cli("compare", status=1).stdout


@pytest.mark.filterwarnings("default::pipeline.PipelineWarning")
def test_outcomes_that_no_longer_add_up_are_inconsistent():
    rewrite(
        "results/rates/b.parquet",
        lambda r: r.assign(hits=r["hits"] - 1, rate=(r["hits"] - 1) / 1e4),
    )
    assert "do not add up" in cli("compare", status=1).stderr


@pytest.mark.filterwarnings("default::pipeline.PipelineWarning")
def test_a_file_saved_again_by_pandas_is_read_with_a_warning():
    pd.read_parquet(RATES).assign(hits=1).to_parquet(RATES)
    assert "another program" in cli("compare", status=1).stderr
