"""Sweeps are solved by helper processes too, with the same answers."""

import os
from pathlib import Path

import pytest

import pipeline
from pipeline.workflow import solutions
from tests.helpers import python
from tests.rules.games import save

# The main process dawdles until a helper has been heard from, so the test depends on no timing.
GAME = """
import os, pathlib, time
import pipeline

MAIN = os.getpid()

class Spread(pipeline.Rules):
    n: int = 1

    def start(self):
        if os.getpid() != MAIN:
            pathlib.Path("helped").touch()
            {in_helper}
        for _ in range(1200):
            if pathlib.Path("helped").exists():
                return 0
            time.sleep(0.05)

    def step(self, at, play):
        return pipeline.End(total=self.n * play.roll()[0])
"""
MEANS = [3.5 * n for n in range(1, 7)]

pytestmark = pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")


def means(name):
    return pipeline.exact(name, n="1..6", table="statistics")["exact_mean"].tolist()


def test_a_class_in_a_script_with_no_main_guard():
    ask = "print(pipeline.exact(Spread, n='1..6', table='statistics')['exact_mean'].tolist())"
    save(GAME.format(in_helper="") + ask, "script.py")
    script = python("import runpy; runpy.run_path('script.py', run_name='__main__')")
    assert (script.stdout, script.stderr) == (f"{MEANS}\n", "")
    assert Path("helped").exists()


def test_what_a_dying_helper_leaves_is_solved_here():
    assert means(save(GAME.format(in_helper="os._exit(1)"))) == MEANS


def test_a_refusal_that_a_helper_meets_first_names_the_users_file():
    text = GAME.format(in_helper="").replace("self.n * ", "self.n // (6 - self.n) * ")
    with pytest.raises(pipeline.InputError, match=r"^spread n=6: game.py:20: ZeroDivisionError"):
        means(save(text))


def test_a_game_that_cannot_be_sent_is_solved_here(monkeypatch):
    monkeypatch.setattr(solutions, "ALONE_SECONDS", 0)
    text = GAME.format(in_helper="").replace(
        "MAIN = ", "import threading\nLOCK = threading.Lock()\nMAIN = "
    )
    slow = text.replace("range(1200)", "range(8 if self.n == 1 and LOCK else 0)").replace(
        "0.05", "0.01"
    )
    assert means(save(slow)) == MEANS


def test_rates_alone_are_the_same_rates():
    keys = {"player1": "hold_turn_19..21", "win_above": 40}
    assert pipeline.exact("pig", **keys)["exact"].equals(
        pipeline.simulate("pig", **keys, trials=1)["exact"]
    )


def test_helpers_see_what_a_session_has_changed_in_a_module():
    save("FACTOR = 0", "board.py")
    text = GAME.format(in_helper="").replace("self.n * ", "board.FACTOR * self.n * ")
    ask = "print(pipeline.exact(Spread, n='1..6')['exact_mean'].tolist())"
    session = python(f"import board\nboard.FACTOR = 1\n{text}{ask}")
    assert (session.stdout, session.stderr) == (f"{MEANS}\n", "")
    assert Path("helped").exists()
