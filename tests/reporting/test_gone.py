"""What the report opens with when some results have no config any more."""

from pathlib import Path

from tests.helpers import cli, rewrite, run_configs, write


def report():
    printed = cli("report").stderr
    header, _, sections = (
        Path("results/report/index.html").read_text("utf-8").partition("</header>")
    )
    return printed, header, sections


def test_the_top_of_the_page_is_of_the_configs_that_remain():
    old = write("game: yahtzee\ntrials: 1e4\ndice: 2\nseed: 1..20", "old")
    new = write("game: yahtzee\ntrials: 1e5", "new")
    run_configs()
    rewrite("results/rates/old.parquet", lambda rows: rows.assign(verdict="inconsistent"))
    old.unlink()
    printed, header, sections = report()
    for text in (printed, header):
        assert "No simulation disagrees" in text
        assert "1 experiment, 100,000 trials: 3 of 3 tests consistent." in text
        assert "leaves out the results of 1 config that is gone, with 20 inconsistent tests" in text
    assert "need attention" not in header
    assert "z-scores" not in header
    of_new, of_old = sections.split('id="config-old"')
    for text in ("disagree in 20 tests", "Rates that need attention"):
        assert text in of_old
        assert text not in of_new

    new.unlink()
    printed, header, _ = report()
    for text in (printed, header):
        assert "disagree in 20 tests" in text
        assert "21 experiments" in text
        assert "All of these results are of configs that are gone." in text
        assert "leaves out" not in text
    assert "Rates that need attention" in header
    assert "z-scores" in header
