"""All files of a table have one schema, whatever games come to the folder."""

import itertools
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline.games import registry
from pipeline.store import columns
from tests.contract.test_outside_game import edited
from tests.helpers import ROOT, cli, run_configs, snapshot, write

FORMAT_1 = ROOT / "tests/fixtures/format-1"
MERE = "game: mere\ntrials: 500\nrecord_trials: 9"


@pytest.fixture(autouse=True)
def released_results():
    shutil.copytree(FORMAT_1, "results")


def readers(table):
    folder = f"results/{table}"
    yield pd.read_parquet(folder)
    yield pd.DataFrame(pl.read_parquet(folder).to_dicts())
    yield duckdb.sql(f"from '{folder}/*.parquet'").df()


@pytest.mark.filterwarnings("ignore:some rows share")
@pytest.mark.parametrize("name", ["a", "z"])
def test_every_reader_sees_a_new_column_and_the_old_rows_are_whole(name):
    edited()
    run_configs(write(MERE, name))
    for table in (*columns.COMPARED, "trials"):
        new = "sixes" if table == "trials" else "throws"
        for rows in readers(table):
            assert rows[new].notna().tolist() == (rows["config"] == name).tolist()
            assert set(rows["config"]) == {name, "sample"}
        old = pq.read_table(FORMAT_1 / table / "sample.parquet")
        assert pq.read_table(f"results/{table}/sample.parquet").select(old.column_names) == old
    del registry.GAMES["mere"]
    run_configs(write("game: pig\ntrials: 9\nrecord_trials: 9", "later"))
    for table in (*columns.COMPARED, "trials"):
        worked_out = ["sd", "exact_sd", "ci_low", "ci_high"] * (table == "statistics")  # by `load`
        both = next(readers(table)), pipeline.load(table=table)
        pd.testing.assert_frame_equal(*(rows.drop(columns=worked_out) for rows in both))
        assert len({rows.shape for rows in readers(table)}) == 1
    cli("compare")


def test_a_kill_between_any_two_writes_loses_no_value(monkeypatch):
    edited()
    run_configs(write(MERE, "z"))
    finished, replace = snapshot(), Path.replace
    for survived in itertools.count():
        for path in finished:
            path.unlink()
        shutil.copytree(FORMAT_1, "results", dirs_exist_ok=True)
        writes = iter(range(survived))

        def replace_or_die(draft, place, writes=writes):
            if next(writes, None) is None:
                raise SystemExit(137)
            return replace(draft, place)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace_or_die)
            try:
                pipeline.run("configs")
                break
            except SystemExit:
                pass
        for table in columns.TABLES:
            stored = [pd.read_parquet(path) for path in Path("results", table).glob("*")]
            for one, other in itertools.permutations(stored, 2):
                assert set(one.dropna(axis="columns", how="all")) <= set(other)
        pipeline.run("configs")
        assert snapshot() == finished
    assert survived == 8  # four files are widened, and four are written


AS_TEXT = [
    ("import Whole", "import Choice"),
    (
        'Whole("throws", 4, "how often the die is thrown", 1, 100,',
        'Choice("throws", "4", "", ("4",),',
    ),
    ("params.throws", "int(params.throws)"),
]


def test_a_clash_of_types_is_refused_before_any_trial_and_names_both_games():
    edited()
    run_configs(write(MERE, "a"))
    before = snapshot()
    edited(*AS_TEXT, ('"mere"', '"other"'))
    message = run_configs(write("game: other", "b"), status=2).stderr
    assert "in mere (results/rates/a.parquet), throws is a whole number" in message
    assert "in other, throws is text" in message
    assert "Playing" not in message
    assert snapshot() == before


def test_a_game_can_change_the_type_of_its_own_column():
    edited()
    run_configs(write(MERE, "a"))
    edited(*AS_TEXT)
    run_configs()
    for rows in readers("rates"):
        assert rows["throws"].dropna().tolist() == ["4"]


def test_a_later_release_can_add_a_measure(monkeypatch):
    monkeypatch.setitem(columns.COLUMNS, "novel", columns.Column("float64", "a new measure"))
    for table_of in (columns.MEASURES, columns.FIXED):
        monkeypatch.setitem(table_of, "rates", [*table_of["rates"], "novel"])
    assert pipeline.load()["novel"].isna().all()
    assert "15 of 15 tests consistent" in cli("compare").stdout
    run_configs(write("game: pig\ntrials: 9"))


def test_a_measure_of_a_later_release_is_kept():
    path = "results/rates/sample.parquet"
    rows = pq.read_table(path)
    pq.write_table(rows.append_column("novel", [[0.5] * len(rows)]), path)
    edited()
    run_configs(write(MERE))
    for rows in (*readers("rates"), pipeline.load()):
        assert rows.columns[-1] == "novel"
        assert rows["novel"].count() == 7
    assert "novel" not in cli("compare").stdout
