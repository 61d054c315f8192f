"""Results stored by a release open, whole, in every later one. Never write these files again."""

import shutil

import pyarrow.parquet as pq
import pytest

import pipeline
from tests.helpers import ROOT, cli

FORMAT_1 = ROOT / "tests/fixtures/format-1"


@pytest.mark.parametrize("table", ["rates", "statistics", "distributions", "trials", "policy"])
def test_every_cell_of_format_1_is_read(table):
    stored = pq.read_table(FORMAT_1 / table / "sample.parquet").to_pydict()
    loaded = pipeline.load(FORMAT_1, table=table)
    for name, values in stored.items():
        assert loaded[name].astype(object).where(loaded[name].notna(), None).tolist() == values


def test_format_1_can_be_compared_and_reported():
    shutil.copytree(FORMAT_1, "results")
    assert "15 of 15 tests consistent" in cli("compare").stdout
    assert cli("report").stdout.strip() == "results/report/index.html"


def test_its_config_still_gives_its_counts():
    again = pipeline.run(FORMAT_1 / "sample.yaml", table="distributions")
    key = ["experiment", "statistic", "value", "hits"]
    assert again[key].equals(pipeline.load(FORMAT_1, table="distributions")[key])
