import html
import itertools
import json
import os
import re
import shlex
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import pipeline
from pipeline.analysis import contents, policies
from pipeline.games import registry
from pipeline.reporting import details, style
from pipeline.reporting import page as page_module
from tests.helpers import cli, write
from tests.reporting.test_numbers import drawings
from tests.rules.games import RACE, save
from tests.runner.processes import command

NASTY = "<script>x</script> $x$ [red]"
LONG = "roll if score < 15 or score <= opponent and turn_rolls < {} or score > 17 and seat == 2"
TWELVE = f"""game: two-bust
trials: 100
equal_turns: [true, false]
player1: &field [hold_at_5..13, {", ".join(map(LONG.format, (2, 3, 4)))}]
player2: *field"""


def drawn_texts(figure):
    """The box of every piece of text that is really drawn."""
    renderer, boxes = FigureCanvasAgg(figure).get_renderer(), {}
    draw_text = renderer.draw_text

    def note(*arguments, mtext=None, **options):
        if mtext is not None and mtext.get_rotation() % 90 == 0:
            boxes[id(mtext)] = mtext.get_text(), mtext.get_window_extent(renderer)
        draw_text(*arguments, mtext=mtext, **options)

    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    renderer.draw_text = note
    figure.draw(renderer)
    return list(boxes.values())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("game: yahtzee", ""),
        ("game: craps", "intervals"),
        ("game: yahtzee\ndice: 1..40", "curves"),
        ("game: two-bust\nplayer1: [random_0.1, random_0.5, random_0.75]", "curves"),
        (
            "game: yahtzee\nexperiments: [{sides: [4, 6, 100], dice: 2..4}, {dice: 200}]",
            "curves heatmap",
        ),
        ("game: yahtzee\nsides: 2..20\ndice: 2..9\nrolls: 1..3", "heatmap"),
        ("game: yahtzee\ntrials: [10, 1000, 1e5]\nseed: 1..3", "estimate convergence"),
        ("game: tenzi\ndice: 2..4\nsides: [2, 3]", "curves heatmap"),
        ("game: yahtzee\nexperiments: [{rolls: 1..9}, {sides: 2..9}]", "curves curves-2"),
        (TWELVE, "tournament ranking tournament-2 ranking-2"),
        (
            "game: pig\nwin_above: 40\nplayer1: [optimal, hold_turn_9]\nplayer2: max_rolls_1..5",
            "tournament ranking policy",
        ),
        (
            "game: two-bust\nplayers: [always_pass, roll if score < 15 or score <= opponent]",
            "curves",
        ),
    ],
)
def test_figures_follow_the_shape_of_the_data_and_are_legible(text, names):
    found = drawings(text)
    assert set(found) == {"agreement", "distributions", *names.split()}
    for name in names.split() or found:
        with style.drawn(found[name], "A title") as figure:
            texts = drawn_texts(figure)
            assert all(axes.get_xlabel() or axes.get_ylabel() for axes in figure.axes)
        said = [found[name].description, *(text.get_text() for text in figure.findobj(Text))]
        assert "exact" in " ".join(said)
        assert len(texts) > 5
        for (a, first), (b, second) in itertools.combinations(texts, 2):
            assert not first.padded(-1).overlaps(second.padded(-1)), (name, a, b)
        for label, box in texts:
            assert figure.bbox.padded(1).contains(*box.min), (name, label)
            assert figure.bbox.padded(1).contains(*box.max), (name, label)


def test_a_rate_of_zero_is_an_upper_bound_on_a_log_axis():
    with style.drawn(drawings("game: yahtzee\ndice: [2, 3, 30]")["curves"]) as figure:
        axes = figure.axes[0]
        (bound,) = (line for line in axes.lines if line.get_marker() == "v")
    assert axes.get_yscale() == "log"
    assert bound.get_xydata().tolist() == [[30, pytest.approx(1 - 0.025 ** (1 / 2000))]]


def test_the_page_keeps_text_as_text_and_stays_in_its_folder():
    text = f"title: '{NASTY}'\ngame: pig\ntrials: 1e4\nstrategies: {{'{NASTY}': hold_turn_30}}\n"
    cli("run", write(f"{text}player1: [always_pass, '{NASTY}']", "a#b?..\\c"))
    shutil.rmtree("configs")
    Path("matplotlibrc").write_text("text.usetex: True")
    assert command("report", env=os.environ | {"MPLBACKEND": "no such backend"}).returncode == 0

    page = Path("results/report/index.html").read_text(encoding="utf-8")
    assert page.count("<script>") == 1
    assert "<h2>&lt;script&gt;x&lt;/script&gt; $x$ [red]</h2>" in page
    assert "2 experiments, 20,000 trials" in page
    assert "pipeline remove &#39;a#b?..\\c&#39;" in page
    assert "http" not in page
    images = re.findall(r'px"><img src="(figures/[\w.-]+)\.svg" alt="[^"]{30,}"', page)
    assert len(images) == page.count("<img") - 1 == 3
    for image in images:
        assert Path(f"results/report/{image}.png").read_bytes().startswith(b"\x89PNG")
    curves = next(Path("results/report/figures").glob("*.curves.svg"))
    assert list(ET.parse(curves).getroot().itertext()).count(NASTY) == 3  # a title, and two rows


@pytest.mark.filterwarnings("default::pipeline.PipelineWarning")
def test_the_page_opens_with_what_is_wrong_and_drops_old_figures():
    write("game: yahtzee\ntrials: 10", "old")
    write("game: yahtzee\ntrials: 10\nsides: 4", "new")
    cli("run")
    cli("report")
    assert list(Path("results/report/figures").glob("old.*"))
    for path in Path("results").glob("*/old.parquet"):
        path.unlink()
    path = "results/rates/new.parquet"
    pd.read_parquet(path).assign(verdict="inconsistent").to_parquet(path)
    cli("report")
    assert not list(Path("results/report/figures").glob("old.*"))
    header = Path("results/report/index.html").read_text(encoding="utf-8").split("</header>")[0]
    assert "disagree in 1 test" in header
    assert "uninformative: needs" in header


def test_a_large_tournament_has_every_number_and_every_name():
    with style.drawn(drawings(TWELVE)["tournament"]) as figure:
        axes = figure.axes[0]
    assert len(axes.texts) == 144
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        assert len({label.get_text() for label in labels}) == 12


def test_what_is_drawn_is_what_was_worked_out():
    found = drawings("game: yahtzee\nsides: [4, 6]\nrolls: 1..3")
    rates = pd.read_parquet("results/rates").query("sides == 6")
    with style.drawn(found["curves"]) as figure:
        drawn = [line.get_xydata().tolist() for line in figure.axes[0].lines]
    for column in ("exact", "rate"):
        assert rates[["rolls", column]].to_numpy(float).tolist() in drawn
    assert [[3, rates["exact"].iloc[-1]]] in drawn  # the standard game
    with style.drawn(found["heatmap"]) as figure:
        written = {text.get_position(): text.get_text() for text in figure.axes[0].texts}
        assert figure.axes[0].get_yticklabels()[0].get_text() == "6"
        assert figure.axes[0].patches[0].get_xy() == (1.5, -0.5)
    assert [written[x, 0] for x in range(3)] == ["0.077%", "1.26%", "4.60%"]

    found = drawings("game: two-bust\nplayer1: &f [always_pass, always_roll]\nplayer2: *f")
    with style.drawn(found["tournament"]) as figure:
        assert [text.get_text() for text in figure.axes[0].texts] == [
            "50.0%",
            "70.2%",
            "29.8%",
            "50.0%",
        ]
    with style.drawn(found["ranking"]) as figure:
        axes = figure.axes[0]
        assert axes.get_yticklabels()[0].get_text() == "always_roll"
        assert [bar.get_width() for bar in axes.patches] == pytest.approx(
            [0.600965, 0.399035], abs=1e-6
        )
        assert axes.child_axes[0].get_yticklabels()[0].get_text() == "60.097%"


def page_of(*words):
    cli("report", *words)
    return html.unescape(Path("results/report/index.html").read_text(encoding="utf-8"))


def test_each_game_of_a_config_keeps_its_rules_and_each_row_its_command():
    custom = "strategies: {mine: roll if score < 9}, player2: mine"
    bust = f"{{game: two-bust, player1: hold_at_10, equal_turns: false, {custom}}}"
    printed = cli(
        "run", write(f"trials: 999\nexperiments: [{{game: yahtzee, rolls: 9}}, {bust}]")
    ).stdout
    page = page_of()
    for shown in (printed, page):
        assert "yahtzee sides=6 dice=5 rolls=9" in shown
        assert "two-bust equal_turns=false player1=hold_at_10 player2=mine" in shown
    assert "<dt>mine</dt><dd>rolls while score < 9</dd>" in page
    stored = pd.read_parquet("results/rates")
    commands = set(re.findall("<td>(pipeline simulate .*?)</td>", page))
    again = (json.loads(cli(*shlex.split(c)[1:], "--format", "json").stdout) for c in commands)
    assert sorted(row["hits"] for rows in again for row in rows) == sorted(stored["hits"])


def test_no_row_is_left_out(monkeypatch):
    monkeypatch.setattr(contents, "ROWS_IN_THE_TEXT", 3)
    cli("run", write("game: yahtzee\ntrials: 99\nseed: 1..9"))
    assert {int(seed) for seed in re.findall(r"seed=(\d) trials", page_of())} == set(range(1, 10))


def test_a_config_that_is_gone_is_said_to_be_and_is_counted_once():
    cli("run", write("game: yahtzee\ntrials: 1e5", "old"))
    assert "is gone" not in page_of()
    Path("configs/old.yaml").rename("configs/new.yaml")
    assert "pipeline remove old" in cli("run").stderr
    page = page_of()
    assert "1 experiment, 100,000 trials: 3 of 3" in page.partition("</header>")[0]
    assert "<code>pipeline remove old</code>" in page
    assert "pipeline run configs/old" not in page
    assert "old" not in re.findall('id="config-(.*)"', page_of("--config", "new"))
    assert "old" not in cli("compare", "--config", "configs/new.yaml").stdout
    assert "did you mean old" in cli("remove", "olde", status=2).stderr
    cli("remove", "old")
    assert {path.stem for path in Path("results").glob("*/*.parquet")} == {"new"}


def test_the_command_says_what_was_found_and_gives_the_path_alone_on_stdout():
    cli("run", write("game: yahtzee\ntrials: 1e4\nrolls: 9..10"))
    result = cli("report")
    assert "crosses 50% between rolls=9 (48.601%) and rolls=10" in " ".join(result.stderr.split())
    assert result.stdout == "results/report/index.html\n"


def test_best_play_is_shown_from_stored_data_alone():
    game = save(RACE.replace('"hold"', '"<b>hold"'), "configs/race.py")
    games = (
        "[{game: race.py, target: 24, player2: [steady, random]}, {game: shut-the-box, tiles: 7}]"
    )
    cli("run", write(f"trials: 100\nexperiments: {games}"))
    Path(game).unlink()
    page, rows = page_of(), pipeline.load(table="rule")
    assert page.count("optimal as player 1") == 1  # whoever it meets
    assert f"<pre>{rows['code'][0]}</pre>" in html.unescape(page)
    assert "<b>hold" not in page
    assert all(f"<td>{position}</td>" in page for position in rows["position"].dropna())
    shutil.rmtree("results/rule")
    assert "<code>pipeline strategy shut-the-box tiles=7 player1=optimal --simplify<" in page_of()


def test_a_rule_that_is_not_perfect_says_what_it_loses():
    cli("run", write("{game: pig-party, seats: 1, target: 100, player1: optimal, trials: 9}"))
    page, (rule,) = page_of(), pipeline.load(table="rule").itertuples()
    loss = rule.rule_worth - rule.perfect_worth
    assert f"It is not perfect: it loses {loss:#.2g} of the mean turns (" in page
    assert "Good play, to remember" in page
    assert "Best play" not in page


def test_a_map_of_perfect_play_marks_where_rolling_resumes():
    rows = pipeline.exact("pig", player1="optimal", table="policy")
    (policy,) = policies.by_player(rows, registry.find("pig").description)
    assert (policy.first_stop.loc[60, 6], policy.resumes.loc[60, 6]) == (16, 17)
    assert pd.isna(policy.resumes.loc[0, 0])
    with style.drawn(details.policy_maps([policy])) as figure:
        dots = figure.axes[0].lines[0].get_xydata().tolist()
    assert [6, 60] in dots
    assert [0, 0] not in dots


@pytest.mark.pictures
def test_helpers_draw_the_same_figures(monkeypatch):
    def figures():
        cli("report")
        return {path.name: path.read_bytes() for path in Path("results/report/figures").iterdir()}

    cli("run", write("{game: chuck-a-luck, trials: 500}"))
    here = figures()
    monkeypatch.setattr(page_module, "MANY_FIGURES", 1)
    monkeypatch.setattr(page_module, "cpu_count", lambda: 2)
    monkeypatch.setattr(style, "drawn", None)  # so that nothing can be drawn in this process
    assert figures() == here
