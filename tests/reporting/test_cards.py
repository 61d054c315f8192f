"""A config's question and chief measure, the card that answers them, and the notice of an edit."""

from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure

import pipeline
from pipeline.analysis import cards, quantiles
from pipeline.analysis.claims import claims
from pipeline.config import files
from pipeline.reporting import style
from pipeline.reporting.cards import panel
from tests.helpers import ROOT, cli, run_configs, write
from tests.reporting.test_numbers import PAIR, stored, study
from tests.reporting.test_page import drawn_texts, page_of
from tests.rules.games import save, source

ROLLS = "game: yahtzee\nsides: [4, 6]\nrolls: 1..10\nchief: "
CARDS = {
    f"{ROLLS}yahtzee": ("4.6029%", "chance of yahtzee with sides=6 rolls=3", "line"),
    f"{ROLLS}min yahtzee": (
        "0.077160%",
        "chance of yahtzee with sides=6 rolls=1: the lowest",
        "line",
    ),
    f"{ROLLS}yahtzee near 50% with sides=6": (
        "48.601%",
        "chance of yahtzee with rolls=9, given sides=6: the nearest to 50%",
        "line",
    ),
    "game: chuck-a-luck\nchief: mean_gain": ("-0.0787037", "mean gain", "histogram"),
    "game: craps\ngiven: win\nchief: rolls": ("2.93830", "mean rolls, given win", "histogram"),
    "game: chuck-a-luck\nchief: lose": ("57.870%", "chance of lose", "bars"),
    "game: two-bust\nchief: seat_gap": ("0%", "seat gap", "bars"),
    "game: two-bust": ("49.245%", "chance of player1_wins: no seat has an edge", "bars"),
    f"{PAIR}\nchief: min share": (
        "39.903%",
        "mean share of the games with always_pass: the lowest",
        "bars",
    ),
    "game: d2\ntrials: [100, 1e4]\nchief: margin": (
        "± 0.0098",
        "95% margin of the mean total after 10,000 trials; after 100 it is ± 0.098",
        "line",
    ),
}


def card_of(text):
    found = study(text)
    return cards.card(found, claims(found), quantiles.distributions(found))


@pytest.mark.parametrize("text", CARDS)
def test_a_card_gives_the_chief_measure_and_one_legible_panel(text):
    card = card_of(text)
    assert (card.number, card.caption, card.panel.kind) == CARDS[text]
    with style.drawn(panel(card, "card")) as figure:
        texts = drawn_texts(figure)
    assert len(figure.axes) == 1
    for at, (label, box) in enumerate(texts):
        assert all(figure.bbox.padded(1).contains(*corner) for corner in (box.min, box.max)), label
        assert not any(box.padded(-1).overlaps(other) for _, other in texts[:at]), label


def test_the_keys_change_no_row_and_each_game_has_its_own():
    entries = "trials: 300\nexperiments:\n- game: craps\n{}- game: tenzi"
    run_configs(write(entries.format("")))
    before = pd.read_parquet("results/statistics")
    own = "  question: Is <b>craps</b> long?\n  chief: rolls\n"
    run_configs(write("question: How many?\n" + entries.format(own)))
    pd.testing.assert_frame_equal(pd.read_parquet("results/statistics"), before)
    Path("configs/test.yaml").unlink()
    cli("report")
    header = Path("results/report/index.html").read_text("utf-8").partition("</header>")[0]
    assert "<h2>Is &lt;b&gt;craps&lt;/b&gt; long?</h2>\n<p><strong>3.37576</strong>" in header
    assert "<h2>How many?</h2>" in header


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("chief: win near half", "test.yaml:2: chief: the aim 'win near half'"),
        ("chief: win, rolls=3", "test.yaml:2: chief: 'win, rolls=3' is not a measure"),
        ("question: [a, b]", "test.yaml:2: question: takes one value"),
        ("experiments: [{question: a}, {question: b}]", "another question"),
    ],
)
def test_a_faulty_key_is_refused(text, said):
    assert said in cli("run", write(f"game: craps\n{text}"), status=2).stderr


@pytest.mark.parametrize(
    ("chief", "said"), [("wim", "did you mean win"), ("win with dice=9", "no variant has dice=9")]
)
def test_a_chief_measure_that_the_results_lack_is_said_to_be_lacking(chief, said):
    with pytest.warns(pipeline.PipelineWarning, match=said):
        pipeline.run(write(f"game: chuck-a-luck\ntrials: 99\nchief: {chief}"))
    assert said in page_of()


def test_a_parameter_keeps_the_name_of_one_of_the_keys():
    save(source("return End(x=self.chief * play.roll()[0])", "chief: int = 1"), "configs/g.py")
    found = study("game: g.py\nchief: 2")
    assert (found.game.chief, found.measures[-1].known["value"].item()) == ("", 7)


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_every_shipped_study_has_a_question_and_a_chief_measure(path):
    config = files.read(path)
    for game in {experiment.game.name for experiment in config.experiments}:
        assert set(config.card_keys[game]) == {"question", "chief"}


@pytest.mark.parametrize("out", ["results", "far/away"])
def test_an_edited_config_gets_a_notice(out):
    def edited():
        (results,) = pipeline.store.reader.read(Path(out), ["rates"])
        return list(results.games["craps"].edited_files)

    run_configs(write("game: craps\ntrials: 99"), "--out", out)
    write("# A note.\r\n\r\ngame: craps \r\ntrials: 99\r\n")
    assert edited() == []
    write("game: craps\ntrials: 100")
    assert edited() == ["configs/test.yaml"]
    run_configs("--out", out)
    assert edited() == []


def test_the_page_shows_the_notice():
    run_configs(write("game: craps\ntrials: 99"))
    write("game: tenzi")
    assert stored()[0].games["craps"].edited_files
    assert page_of().count("configs/test.yaml has been edited") == 2  # on the card, and the study


def test_a_single_file_replaces_no_file_of_the_users_and_tells_no_path(tmp_path):
    run_configs(write("game: craps\ntrials: 99"), "--out", tmp_path / "private")
    page = pipeline.report(tmp_path / "private", single_file=True)
    assert "private" not in page.read_text("utf-8")
    assert pipeline.report(tmp_path / "private", single_file=True) == page
    page.write_text("mine")
    with pytest.raises(pipeline.InputError, match="would replace"):
        pipeline.report(tmp_path / "private", single_file=True)
    assert page.read_text() == "mine"


@pytest.mark.parametrize("sides", ["[2, 50]", "[2, 3, 4, 50]"])
def test_the_interval_of_a_chance_on_a_card_does_not_reach_below_zero(sides):
    card = card_of(f"game: yahtzee\nexact: no\ntrials: 20\nsides: {sides}\nchief: max yahtzee")
    figure = Figure()
    panel(card, "card").draw(figure)
    along = int(card.panel.kind == "line")
    ends = figure.axes[0].collections[0].get_segments()[-1][:, along]
    assert ends.tolist() == pytest.approx([0, 1 - 0.025 ** (1 / 20)])
