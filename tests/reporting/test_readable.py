"""Values without an interval, the standard game, jackpots and large numbers, as they are shown."""

import numpy as np
import pandas as pd
import pytest

import pipeline
from pipeline.analysis import charts
from pipeline.reporting import style
from tests.helpers import cli
from tests.reporting.test_numbers import drawings
from tests.rules.games import save, source

FEW = "game: (n)d6\nexact: no\n"
SEATS = 'outcomes = ()\ngoals = ("max a", "max b")\nbonus: int = 0'
DUEL = (
    "return End(b=play.choose([1, 5], 2) + self.bonus, a=position * play.roll()[0]) "
    "if position else play.choose([1, 3])"
)


def along_x(axes, is_hollow):
    """Where there are hollow points; or else where there are filled ones, or a line."""
    lines = (line for line in axes.lines if (line.get_markerfacecolor() == "none") == is_hollow)
    return {x for line in lines for x, y in line.get_xydata() if not np.isnan(x + y)}


def test_no_line_passes_through_a_point_without_an_interval():
    runs = "experiments: [{n: [2, 3, 5], trials: 500}, {n: 4, trials: 20}]"
    drawing = drawings(FEW + runs)["curves"]
    with style.drawn(drawing) as figure:
        (axes,) = figure.axes
    assert (along_x(axes, True), along_x(axes, False)) == ({4}, {2, 3, 5})
    assert np.isnan(axes.lines[0].get_ydata()).tolist() == [False, False, True, False]
    assert "Filled points are simulated, with 95%" in drawing.description
    assert "Hollow points" in drawing.description


@pytest.mark.parametrize(
    ("config", "names"),
    [
        (f"{FEW}n: 2..4\ntrials: 20", "curves intervals"),
        (f"{FEW}n: 2\ntrials: [5, 20]", "estimate"),
        ("game: (n)d6+k\nexact: no\nn: 2..4\nk: 1..2\ntrials: 20", "heatmap"),
        (
            "game: game.py\nexact: no\ntrials: 20\nplayer1: &f [low, random]\nplayer2: *f",
            "tournament ranking",
        ),
    ],
)
def test_where_there_is_no_interval_no_figure_speaks_of_one(config, names):
    low = "\n@__import__('pipeline').strategy\ndef low(self, position, options): return options[0]"
    save(source(DUEL, SEATS + low), "configs/game.py")
    found = drawings(config)
    for drawing in (found[name] for name in names.split()):
        with style.drawn(drawing) as figure:
            axes = figure.axes[0]
        said = [drawing.description, *(t.get_text() for k in figure.legends for t in k.get_texts())]
        assert "no interval" in drawing.description
        assert "95%" not in " ".join(said)
        assert not along_x(axes, False)
        shapes = [*axes.patches, *axes.collections]
        assert along_x(axes, True) or any(shape.get_hatch() for shape in shapes)
        assert all(bar.get_hatch() for bar in axes.containers[0]) if axes.containers else True


def test_strategies_that_share_the_standard_rules_are_not_each_circled():
    save(source(DUEL, SEATS), "configs/game.py")
    found = drawings("game: game.py\nbonus: 0..2\nplayer2: [optimal, random]")
    for name in ("curves", "heatmap"):
        with style.drawn(found[name]) as figure:
            said = [text.get_text() for key in figure.legends for text in key.get_texts()]
        assert "the standard game" not in said


def test_an_axis_far_from_zero_has_its_numbers_in_full():
    save(
        source("return End(x=1234567 + play.roll(1, 4)[0] / 100)", "outcomes = ()"), "configs/g.py"
    )
    with style.drawn(drawings("game: g.py")["distributions"]) as figure:
        figure.draw_without_rendering()
        (axes,) = figure.axes
    assert "1,234,567.02" in [label.get_text() for label in axes.get_xticklabels()]
    assert not axes.xaxis.get_offset_text().get_text()
    assert "mean 1,234,567.025" in axes.get_title()


def test_a_jackpot_does_not_squeeze_amounts_of_money_into_one_bar():
    rows = pd.DataFrame({"value": [*np.arange(999) / 4, 250_000], "hits": 1, "or_more": False})
    drawn = charts.bars(rows.assign(exact=np.nan), 1000, is_solved=False)
    assert len(drawn.rows) > 50
    assert drawn.rows["simulated"].sum() == pytest.approx(0.999)
    assert drawn.far == [("right", 0.001, 250_000, 250_000)]


def test_a_jackpot_is_not_left_out_as_a_far_tail():
    rows = pipeline.exact("max(2d8, (d100000==1)*1000000)", table="distributions")
    assert charts.bars(rows.assign(hits=0), 0).rows["value"].max() == 1_000_000


def test_printed_bars_show_the_totals_beside_a_jackpot():
    rows = cli("exact", "(d100==1)*1000000+3d20").stdout.splitlines()[5:]
    totals = [[int(end) for end in row.split()[0].split("..")] for row in rows]
    assert sum(ends[-1] <= 60 for ends in totals) > 12
    assert all(ends[-1] - ends[0] < 60 for ends in totals)
    assert sum(float(row.split()[1][:-1]) for row in rows) == pytest.approx(100, abs=0.01)


def test_totals_that_are_not_listed_get_a_reason_and_no_heading():
    printed = cli("exact", "12d6!-12d6!").stdout
    assert "mean 0, sd 15.9800" in printed
    assert "Its totals are not listed" in printed
    assert "at least" not in printed


def test_printed_money_is_lined_up_and_a_mean_beside_a_jackpot_keeps_its_digits():
    step = "return End(prize=1e6 if play.chance(1e-8) else play.roll(1, 2)[0] * 0.15)"
    game = save(source(step, "outcomes = ()"))
    rows = cli("exact", game, "--table", "distributions").stdout.splitlines()[2:]
    assert [row.split()[1] for row in rows] == ["0.15", "0.30", "1,000,000.00"]
    row = cli("simulate", game, "trials=400", "--table", "statistics").stdout.splitlines()[2]
    mean = pipeline.simulate(game, trials=400)["mean"].item()
    assert float(row.split()[1]) == pytest.approx(mean, abs=1e-4)
