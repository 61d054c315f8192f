"""Pages of formulas: one that lacks the swept word, and what is standard or certain."""

import pytest

import pipeline
from pipeline.analysis import quantiles
from pipeline.reporting import style
from tests.reporting.test_numbers import drawings, findings, main_table, study
from tests.reporting.test_page import page_of

# The higher of two d20 has the mean 13.825.
ADVANTAGE = "game: [d20+bonus, 2d20kh1]\nbonus: 1..5"


def test_a_formula_without_the_word_is_drawn_level():
    found = drawings(ADVANTAGE)
    with style.drawn(found["curves"]) as figure:
        heights = [list(line.get_ydata()) for line in figure.axes[0].lines]
    assert pytest.approx([13.825] * 2) in heights
    with style.drawn(found["heatmap"]) as figure:
        assert [text.get_text() for text in figure.axes[0].texts].count("13.8") == 5


def test_it_stands_for_any_value_and_a_finding_says_where_it_is_overtaken():
    assert main_table(ADVANTAGE)[0]["bonus"] == [*"12345", "any"]
    assert findings(study(ADVANTAGE))[0] == (
        "The highest mean total passes from formula=2d20kh1 at bonus=3 (13.8250) to "
        "formula=d20+bonus at bonus=4 (14.5000)."
    )
    rows = pipeline.load(table="statistics", where={"bonus": 2})
    assert rows["formula"].tolist() == ["d20+bonus", "2d20kh1"]


@pytest.mark.parametrize("text", ["game: [2d6, 3d6]", "game: 4d6kh3", ADVANTAGE])
def test_no_formula_is_the_standard_game(text):
    assert study(text).standard.empty
    assert "standard" not in page_of().partition("<body>")[2].lower().replace("standard error", "")


def test_of_several_strategies_without_a_default_none_is_the_standard_game():
    text = "game: pig-party\nseats: 1\ntarget: [9, 30]\nplayer1: [steady, random]"
    assert study(text).standard.empty


@pytest.mark.parametrize(("formula", "certain"), [("30d6", [30]), ("10-d6!", [])])
def test_the_look_up_says_100_percent_only_of_a_certainty(formula, certain):
    found = study(f"game: {formula}\ntrials: 10")
    (entries,) = quantiles.at_least(found, quantiles.distributions(found))["total"].values()
    assert [value for value, chance, *_ in entries if chance == "100%"] == certain
    assert entries[1][1] == "> 99.999%"
