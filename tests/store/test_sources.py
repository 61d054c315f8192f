"""The report says when a game's code has changed since its results were stored."""

from pathlib import Path

import pytest

import pipeline
from pipeline.store import reader
from tests.helpers import cli
from tests.rules.games import save

GAME = """
from pathlib import Path

from parts.board import NEEDED
from pipeline import End, Rules

Path("was_run").touch()


class Bar(Rules):
    outcomes = ("over", "under")

    def step(self, position, play):
        return End("over" if play.roll()[0] >= NEEDED else "under")
"""


def stored(home=Path(), out=Path("results")):
    """The game's file and its neighbour, after a run."""
    game, board = home / "configs/bar.py", home / "configs/parts/board.py"
    board.parent.mkdir(parents=True)
    board.write_text("NEEDED = 4\n")
    game.write_text(GAME)
    pipeline.run(save("{game: bar.py, trials: 100}", home / "configs/bar.yaml"), out=out)
    return game, board


def edited(out=Path("results")):
    (results,) = reader.read(out, ["rates"])
    return list(results.games["bar"].edited_files)


def test_the_page_names_an_edited_file_and_runs_nothing():
    game, _ = stored()
    game.write_text(GAME.replace(">=", ">"))
    Path("was_run").unlink()
    cli("report")
    assert "configs/bar.py has been edited" in Path("results/report/index.html").read_text("utf-8")
    assert not Path("was_run").exists()
    cli("run", "configs/bar.yaml")
    assert edited() == []


@pytest.mark.parametrize("text", [b"NEEDED = 5\n", b"NEEDED = (", b"\xff\x00"])
def test_a_module_that_the_game_imports_counts_too(text):
    _, board = stored()
    board.write_bytes(text)
    assert edited() == ["configs/parts/board.py"]


def test_comments_line_ends_and_a_missing_file_do_not_count():
    game, board = stored()
    game.write_bytes(f"# A note.\n\n{GAME}".replace("\n", "\r\n").encode())
    board.unlink()
    assert edited() == []


def test_the_hash_of_another_python_is_not_compared(monkeypatch):
    game, _ = stored()
    game.write_text(GAME.replace(">=", ">"))
    monkeypatch.setattr(reader, "PYTHON", "python4.0:")
    assert edited() == []


@pytest.mark.parametrize(("home", "out"), [("", "elsewhere/results"), ("far", "far/results")])
def test_the_file_is_found_from_here_or_from_the_results(tmp_path, home, out):
    game, _ = stored(tmp_path / home, tmp_path / out)
    assert edited(tmp_path / out) == []
    game.write_text(GAME.replace(">=", ">"))
    assert edited(tmp_path / out) == ["configs/bar.py"]
    assert str(tmp_path).encode() not in (tmp_path / out / "rates/bar.parquet").read_bytes()
