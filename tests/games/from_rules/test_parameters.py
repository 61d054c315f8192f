"""Parameters with decimals, and those of strategies."""

from pathlib import Path

import pandas as pd
import pytest

import pipeline
from tests.helpers import cli, write
from tests.rules.games import save

GAME = """
from pipeline import End, Play, Rules, strategy

class Press(Rules):
    luck: float = 0.5
    goals = ("max points",)

    def start(self) -> int:
        return 0

    def step(self, points: int, play: Play) -> int | End:
        if play.choose(["on", "off"]) == "off":
            return End(points=points)
        (card,), rest = play.draw({1: 3})
        play.count("profit", -len(rest) * sum(play.roll(faces={0: 0.5, 1: 0.5})))
        return points + card if play.chance(self.luck) and points < 9 else End()

    @strategy
    def steady(self, points: int, options: list[str], until: int = 2, bold: bool = False) -> str:
        return options[points >= until + bold]
"""


@pytest.fixture(autouse=True)
def _game():
    save(GAME, "configs/press.py")


def exact(**keys):
    return pipeline.exact("configs/press.py", **keys).query("statistic == 'points'")


def test_a_range_of_floats_has_no_drift_and_one_spelling():
    rows = exact(luck="0.1..0.9:0.1", player1="steady")
    assert rows["luck"].tolist() == [n / 10 for n in range(1, 10)]
    assert rows["exact_mean"].tolist() == pytest.approx(2 * rows["luck"] ** 2)
    same = exact(luck=[0.3, "0.30", "30%", "3/10", ".3", "3e-1"])
    assert same["experiment"].tolist() == ["press luck=0.3 player1=optimal"]


@pytest.mark.parametrize("text", ["luck: 0,5", "luck: [0,5]", "experiments: [{luck: 0,5}]"])
def test_a_decimal_comma_is_never_two_values(text):
    said = cli("run", write(f"game: press.py\n{text}"), status=2).stderr
    assert "test.yaml:2: luck: '0,5' could be one number or a list; write 0.5 or [0, 5]" in said


def test_lists_of_floats():
    for text in ("0,0.5,1", "0, 1, .5", "[0,0.5,1]"):
        assert (
            cli("exact", "configs/press.py", f"luck={text}", "--format", "csv").stdout.count(
                ",points,"
            )
            == 3
        )


def test_a_strategys_parameters_are_swept_and_stored():
    players = "[steady(until=1..2), steady(bold=yes, Until=2)]"
    pipeline.run(write(f"game: press.py\nluck: 0.75\nplayer1: {players}\ntrials: 99"))
    rows = pd.read_parquet("results/statistics").query("statistic == 'points'")
    assert rows[["player1", "luck", "exact_fraction"]].values.tolist() == [
        ["steady(until=1)", 0.75, "3/4"],
        ["steady(until=2)", 0.75, "9/8"],
        ["steady(until=2, bold=true)", 0.75, "81/64"],
    ]
    # What is at its default is no part of the label, so the same player gets the same dice.
    assert rows["experiment"].str.removeprefix("press luck=0.75 player1=").tolist() == [
        "'steady(until=1)'",
        "steady",
        "'steady(bold=true)'",
    ]


@pytest.mark.parametrize(
    ("player", "said"),
    [
        ("steady(untill=3)", "unknown parameter of steady 'untill'; did you mean until?"),
        ("steady(until=1.5)", "until of steady: '1.5' is not a whole number"),
        ("steady(until=1", "not closed"),
        ("steady(until=1, until=2)", "given twice"),
        ("random(1)", "random has no parameters"),
    ],
)
def test_a_bad_one_is_named(player, said):
    message = cli("run", write(f"game: press.py\nplayer1: {player}"), status=2).stderr
    assert "test.yaml:2: player1: " in message
    assert said in message


@pytest.mark.parametrize(
    ("mean", "hint"), [("0.720", "luck=0.6"), ("0.375", "player1=steady(until=3)")]
)
def test_hints_try_their_neighbours(mean, hint):
    claim = {"statistic": "points", "mean": mean, "trials": 10**6}
    assert hint in pipeline.check("configs/press.py", player1="steady", **claim)["hint"].item()


@pytest.mark.parametrize(
    ("sweep", "axis"),
    [("luck: 0.1..0.5:0.1", "0.3"), ("player1: steady(until=1..5)", "until in player1=steady")],
)
def test_they_are_axes_of_the_report(sweep, axis):
    pipeline.run(write(f"game: press.py\n{sweep}\ntrials: 99"))
    cli("report")
    assert f">{axis}" in Path("results/report/figures/test.curves.svg").read_text()
