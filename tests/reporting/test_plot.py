"""`pipeline.plot`: what it draws of each table, whole, filtered or read from a file."""

import math
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import pipeline
from tests.helpers import write
from tests.rules.games import save, source

PRIZES = "return End(prize=[1_000_000, 30, 2.5, *[-1] * 97][play.roll(1, 100)[0] - 1])"
RIVALS = dict.fromkeys(("player1", "player2"), ("always_pass", "always_roll"))


def plot(table, kind=None):
    axes = Figure().add_subplot()
    assert pipeline.plot(table, kind, axes) is axes
    return axes


def lines(axes):
    """The points of each line that has any."""
    found = (
        [p for p in line.get_xydata().tolist() if not math.isnan(sum(p))] for line in axes.lines
    )
    return [dict(points) for points in found if points]


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def heights(axes):
    return {round(bar.get_center()[0], 6): bar.get_height() for bar in axes.patches}


def test_new_axes_are_pyplots_and_in_the_users_style():
    with pyplot.rc_context({"axes.facecolor": "red"}):
        axes = pipeline.plot(pipeline.exact("d6", table="distributions"))
    assert (axes is pyplot.gca(), axes.get_facecolor()) == (True, (1, 0, 0, 1))
    pyplot.close(axes.figure)


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows,
        lambda rows: rows[::-1].assign(odds=1 / rows["exact"]),
        lambda rows: rows[["rolls", "exact"]],
        lambda rows: rows.set_index("rolls")[["exact"]],
    ],
)
def test_a_sweep_is_a_curve_whatever_the_user_has_done_to_it(change):
    axes = plot(change(pipeline.exact("yahtzee", rolls=[1, 2, 3])))
    assert lines(axes)[0] == pytest.approx({1: 1 / 1296, 2: 221 / 17496, 3: 347897 / 7558272})
    assert axes.get_xlabel() == "rolls"


def test_stored_tables_are_drawn_from_their_files():
    rates = pipeline.run(write("game: yahtzee\nrolls: 1..3\ntrials: 500\nrecord_trials: 500"))
    axes = plot(pd.read_parquet("results/rates").query("rolls > 1"))
    assert dict(rates[["rolls", "rate"]][1:].to_numpy(float).tolist()) in lines(axes)
    assert legend(axes) == ["exact", "simulated, 95% interval"]
    counted, listed = (
        lines(plot(pd.read_parquet(f"results/{name}"), "at_least"))
        for name in ("trials", "distributions")
    )
    assert counted
    assert all(any(line.items() <= other.items() for other in listed) for line in counted)


@pytest.mark.parametrize("table", ["distributions", "tails"])
def test_the_kinds_of_a_distribution(table):
    rows = pipeline.exact("2d4", table=table)
    ways = dict(zip(range(2, 9), (1, 2, 3, 4, 3, 2, 1), strict=True))
    above = {v: sum(n for w, n in ways.items() if w >= v) / 16 for v in ways}
    below = {v: sum(n for w, n in ways.items() if w <= v) / 16 for v in ways}
    assert heights(plot(rows, "bars")) == pytest.approx({v: n / 16 for v, n in ways.items()})
    for kind, chances, steps in (("at_least", above, "pre"), ("cumulative", below, "post")):
        axes = plot(rows, kind)
        assert lines(axes)[0] == pytest.approx(chances)
        assert axes.lines[0].get_drawstyle() == f"steps-{steps}"


def test_some_values_of_a_distribution_keep_their_chances_and_are_not_added_up():
    far = pipeline.exact("20d6", table="distributions").query("value >= 100")
    assert heights(plot(far))[100] == far["exact"].iloc[0]
    played = pipeline.simulate("d4", exact="no", trials=100, table="distributions")[2:]
    assert heights(plot(played)) == dict(zip(played["value"], played["rate"], strict=True))
    for rows in (far, played):
        with pytest.raises(pipeline.InputError, match="filter the table tails"):
            plot(rows, "cumulative")
    tails = pipeline.exact("d4", table="tails").query("value > 2")
    assert lines(plot(tails, "cumulative"))[0] == {3: 0.75, 4: 1}


def test_variants_with_no_value_in_common_stay_apart():
    rows = pipeline.simulate("d2+n", n=[0, 10], trials=50, table="trials")
    for table in (rows, rows.drop(columns="n")):
        assert [list(line) for line in lines(plot(table))] == [[1, 2], [11, 12]]


def test_trials_without_a_statistic_give_the_shares_of_their_outcomes():
    rows = pipeline.simulate("craps", trials=200, table="trials").drop(columns="rolls")
    widths = [bar.get_width() for bar in plot(rows, "bars").patches]
    assert widths == [(rows["outcome"] == name).mean() for name in ("lose", "win")]


def test_a_summary_tells_a_parameter_from_a_chance():
    step = "return End('up' if play.chance(self.p) and play.chance(0.5) else None)"
    rows = pipeline.exact(save(source(step, 'p: float = 0.5\noutcomes = ("up",)')), table="summary")
    assert [bar.get_width() for bar in plot(rows, "bars").patches] == [0.25]
    pipeline.exact("yahtzee", rolls=[1, 2], table="summary").to_csv("a.csv", index=False)
    axes = plot(pd.read_csv("a.csv"))
    assert lines(axes)[0] == pytest.approx({1: 1 / 1296, 2: 221 / 17496})
    assert "1 of 3 measures" in axes.get_xlabel()


def test_two_parameters_make_a_heat_map():
    axes = plot(pipeline.exact("(n)d(sides)", n=range(1, 9), sides=range(2, 11)))
    assert axes.images[0].get_array()[0].tolist() == [4 * (s + 1) for s in range(2, 11)]


def test_the_views_of_a_sweep():
    def exact(table):
        return pipeline.exact("(n)d6", n=[1, 2, 4], table=table)

    assert lines(plot(exact("differences")))[0] == {2: 3.5, 4: 10.5}
    assert lines(plot(exact("quantiles").query("level == 0.5")))[0] == {1: 3, 2: 7, 4: 14}
    assert lines(plot(pipeline.tune("(n)d6", "max total", n=[1, 2])))[0] == {1: 3.5, 2: 7}


def test_a_ranking_keeps_its_order():
    rows = pipeline.exact("two-bust", table="ranking", **RIVALS)
    axes = plot(rows, "bars")
    assert [label.get_text() for label in axes.get_yticklabels()] == ["always_roll", "always_pass"]
    assert [bar.get_width() for bar in axes.patches] == rows["share"].tolist()


def test_the_tables_of_best_play_and_of_steps():
    choices = pipeline.exact("pig-party", target=6, table="choices")
    some = choices[(choices["scores"] == "(0, 0)") & (choices["player"] == 1)]
    rolling = some[some["option"] == "roll"]
    assert dict(zip(rolling["points"], rolling["worth"], strict=True)) in lines(plot(some))
    assert legend(plot(choices)) == ["roll", "hold"]
    rules = pipeline.exact("pig-party", target=6, table="rule")
    assert [bar.get_width() for bar in plot(rules, "bars").patches][:2] == [*rules["rule_worth"]]
    axes = plot(pipeline.exact("pig", win_above=39, table="policy"))
    assert "never pass" in legend(axes)
    steps = pipeline.simulate("craps", trials=3, table="steps")[["trial", "step", "rolls"]]
    assert [max(line.values()) for line in lines(plot(steps))] == [*steps.groupby("trial").size()]


def test_claims_that_share_a_game_each_get_a_row():
    claims = pd.DataFrame({"hits": [40, 50], "trials": 1000})
    axes = plot(pipeline.check("yahtzee", data=claims))
    assert {0.04: 0, 0.05: 1} in lines(axes)


def test_a_jackpot_and_the_other_prizes_can_both_be_read():
    rows = pipeline.exact(save(source(PRIZES, "outcomes = ()")), table="distributions")
    assert [t.get_text() for t in plot(rows).get_xticklabels()] == ["-1", "2.5", "30", "1,000,000"]
    axes = plot(rows, "at_least")
    assert (axes.get_xscale(), axes.get_yscale()) == ("symlog", "log")
    axes = plot(pipeline.exact("(d100==1)*1000000+3d20", table="distributions"))
    assert axes.get_xlim()[1] < 70
    assert "1.00% lie far to the right, from 1,000,003 to 1,000,060" in axes.get_xlabel()
    assert plot(pipeline.exact("(d100==1)*n", n=[50, 90, 10**6])).get_yscale() == "symlog"


@pytest.mark.parametrize("kind", [None, "bars", "at_least"])
def test_the_user_can_choose_a_log_scale(kind):
    axes = plot(pipeline.exact("3d6,2d8", table="distributions"), kind)
    assert axes.get_ylim()[0] == 0
    axes.set_yscale("log")
    assert 1 / 2160 < axes.get_ylim()[0] < 1 / 216


def test_a_users_text_is_no_mathematics():
    rows = pipeline.exact("(n)d6", n=[1, 2])
    for table in (rows[:1], rows, rows.assign(n=1)):
        axes = plot(table.assign(statistic=[r"$\no$", "b"][: len(table)]))
        with pyplot.rc_context({"svg.fonttype": "none"}):
            axes.figure.savefig("a.svg")
        assert r"$\no$</text>" in Path("a.svg").read_text(encoding="utf-8")
    assert axes.xaxis.label.get_parse_math()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda rows: pipeline.plot(rows["exact"]), "not a Series"),
        (lambda rows: pipeline.plot(rows[:0]), "has no rows"),
        (lambda rows: pipeline.plot(rows, "bar"), "bars"),
        (lambda rows: pipeline.plot(rows, "at_least"), "this is the table rates"),
        (lambda rows: pipeline.plot(rows, ax=Figure()), "not a Figure"),
        (lambda rows: pipeline.plot(rows[["outcome"]]), "none of pipeline's tables"),
        (lambda rows: pipeline.plot(rows.assign(exact="half")), "have to hold numbers"),
        (lambda rows: pipeline.plot(rows.assign(exact=math.nan)), "no exact and no simulated"),
    ],
)
def test_bad_input_is_refused_before_a_figure_is_opened(call, words):
    with pytest.raises(pipeline.InputError, match=words):
        call(pipeline.exact("craps"))
    assert not pyplot.get_fignums()


def test_a_formula_that_lacks_the_swept_word_is_a_level_line():
    parts = [pipeline.exact("2d6+bonus", bonus="0..4"), pipeline.exact("3d6")]
    assert [10.5, 10.5] in [list(line.values()) for line in lines(plot(pd.concat(parts)))]


def test_a_row_without_a_value_of_the_swept_parameter_is_still_drawn():
    rows = pd.DataFrame({"kind": list("aaaab"), "size": [1, 2, 3, 4, None], "exact": 0.5})
    rows = pd.concat([rows, rows[:4].assign(kind="c"), rows[:4].assign(kind="d")])
    assert "kind=b" in [label.get_text() for label in plot(rows).get_yticklabels()]


def test_a_summary_draws_only_shares_of_the_trials_as_chances():
    rows = pipeline.simulate(
        "pig-party", seats=3, target=[5, 6], exact="no", trials=100, table="summary"
    )
    assert "player3_wins" in legend(plot(rows))
    assert "seat_gap" not in legend(plot(rows))
    alone = plot(rows[["experiment", "trials", "target", "simulated_seat_gap"]])
    assert legend(alone) == ["simulated, no interval"]
    rows = pipeline.exact("2d6+bonus", bonus=[0, 1], given="total > 11", table="summary")
    assert lines(plot(rows))[0] == pytest.approx({0: 12, 1: 37 / 3})
