import polars as pl
import pytest

from pipeline.support import fingerprint


def test_a_pattern_that_matches_no_source_is_refused():
    with pytest.raises(FileNotFoundError, match="moved"):
        fingerprint.of_source("dice/*.py", "moved/*.py")


def test_an_installed_package_is_known_by_its_version(monkeypatch):
    def reads():
        return pl.read_parquet("board.parquet")

    assert fingerprint.functions_behind(reads) == [reads]
    before = fingerprint.of_functions(reads, with_containers=True)
    monkeypatch.setattr(pl, "__version__", "0")
    assert fingerprint.of_functions(reads, with_containers=True) != before
