"""A tally is not a row for each trial, and a sheet's own headings can be named."""

from pathlib import Path

import pandas as pd
import pytest

import pipeline
from pipeline import End, InputError, Rules
from tests.helpers import cli

WAYS = {total: 6 - abs(total - 7) for total in range(2, 13)}  # of 36, with two dice
TALLY = "".join(f"{total},{100 * ways}\n" for total, ways in WAYS.items())
PUPILS = "Student,Games played,Yahtzees,Percent\nAnn,1000,45,4.5\nBo,2000,99,4.95\n"


class TwoDice(Rules):
    columns: int = 2

    statistics = ("total",)

    def start(self):
        return 0

    def step(self, at, play):
        return End(total=sum(play.roll(self.columns)))


def check(content, game=TwoDice, **keys):
    Path("sheet.csv").write_text(content, encoding="utf-8")
    return pipeline.check(game, data="sheet.csv", **keys)


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        ("total,count\n" + TALLY, {}),
        ("Total,Frequency\n" + TALLY + "Total,3600\n", {}),
        ("total,hits\n" + TALLY, {}),
        ("total,hits\n" + TALLY, {"trials": 3600}),
        ("total,hits,name\n" + TALLY.replace("\n", ",Ann\n"), {"trials": 3600}),
        ("total,rolls\n" + TALLY, {"columns": {"hits": "rolls"}}),
        ("Sum,count\n" + TALLY, {"columns": {"total": "sum"}}),
        ("value,hits,statistic\n" + TALLY.replace("\n", ",total\n") + ",3600,Total\n", {}),
    ],
)
def test_a_tally_is_a_histogram(content, keys):
    row = check(content, **keys).iloc[0]
    assert (row["statistic"], row["trials"], row["mean"]) == ("total", 3600, 7)


def test_each_pupil_has_a_tally():
    both = TALLY.replace("\n", ",Ann\n") + TALLY.replace("00\n", ",Bo\n")
    assert check("total,count,name\n" + both)["trials"].tolist() == [3600, 36]
    with pytest.raises(InputError, match="could be a tally"):
        check("total,rolls,name\n" + both)


def test_a_tally_of_outcomes():
    assert check("yahtzee,count\nyes,46\nno,954\n", "yahtzee")["hits"].tolist() == [46]
    rows = check("outcome,count\nyahtzee,46\nnone,954\nTotal,1000\n", "yahtzee", trials=1000)
    assert rows[["hits", "trials"]].to_numpy().tolist() == [[46, 1000]]


@pytest.mark.parametrize(
    ("content", "heading", "trials"),
    [
        ("total,rolls\n" + TALLY, "rolls", 11),
        ("total,count\n7,1\n5,2\n9,3\n", "count", 3),
        ("total,count\n7,4\n7,2\n9,3\n", "count", 3),
    ],
)
def test_what_could_be_either_is_refused_with_both_ways_out(content, heading, trials):
    with pytest.raises(InputError, match=f'--column hits="{heading}".*--column trial="{heading}"'):
        check(content)
    assert check(content, columns={"trial": heading})["trials"].item() == trials


@pytest.mark.parametrize(
    "content",
    ["no,total\n1,7\n2,5\n3,9\n", "die,total\n4,7\n1,7\n5,9\n", "who,total\nA,7\nB,5\nC,9"],
)
def test_single_trials_stay_so(content):
    assert check(content)["trials"].item() == 3


def test_a_last_row_is_a_total_only_if_it_adds_up():
    bars = "statistic,value,hits\nrolls_used,1,8\nrolls_used,2,119\nrolls_used,3,9873\nTotal,,"
    assert check(bars + "10000", "yahtzee")["trials"].tolist() == [10_000]
    with pytest.raises(InputError, match=r"sheet\.csv:5: "):
        check(bars + "9000", "yahtzee")


def test_headings_are_listed_and_can_be_named():
    Path("class.csv").write_text("Period 3\n" + PUPILS, encoding="utf-8")
    words = "check", "yahtzee", "--file", "class.csv"
    said = cli(*words, status=2).stderr
    assert "'Student', 'Games played', 'Yahtzees', 'Percent'" in said
    assert "--column" in said
    named = *words, "--column", "trials=Games played", "--column"
    assert "hits=99" in cli(*named, "hits=yahtzees").stdout
    assert "rate=4.95%" in cli(*named, "rate=Percent").stdout
    assert "one heading" in cli(*named, "hits", status=2).stderr


def test_a_chosen_column_displaces_one_of_that_name():
    frame = pd.DataFrame({"hits": [1], "Wins": [45], "Throws": [2], "trials": [1000]})
    row = pipeline.check("yahtzee", data=frame, columns={"hits": "Wins", "rolls": "Throws"}).iloc[0]
    assert (row["hits"], row["given_hits"], row["rolls"]) == (45, 1, 2)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"trails": "Games played"}, "did you mean trials"),
        ({"trials": "Games", "hits": "Yahtzees"}, "no column 'Games' .* 'Games played'"),
        ({"trials": "Yahtzees", "hits": "Yahtzees"}, "given twice"),
        (["trials"], "a dict such as"),
    ],
)
def test_a_choice_that_cannot_be_used(columns, message):
    with pytest.raises(InputError, match=message):
        check(PUPILS, "yahtzee", columns=columns)


def test_a_games_own_parameter_called_columns_wins():
    assert check("total\n9\n12\n", columns=3)["exact_mean"].item() == pytest.approx(10.5)
