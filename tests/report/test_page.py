import itertools
import os
import re
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from pipeline.report import details, policies, shapes, style
from pipeline.store import columns, reading
from tests.helpers import cli, write
from tests.runner.processes import command

NASTY = "<script>x</script> $x$ [red]"


def drawings(text):
    cli("run", write(f"trials: 2000\n{text}" if "trials" not in text else text))
    (results,) = reading.read(Path("results"), [*columns.COMPARED, "policy"])
    found = shapes.drawings(results)
    if "policy" in results.tables:
        (game,) = results.games.values()
        distinct = policies.distinct(results.tables["policy"], game.policy_words, game.seats)
        found.append(details.policy_maps(distinct, game.policy_words))
    return {drawing.name: drawing for drawing in found}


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
        ("game: yahtzee\ndice: 1..40", "curves"),
        ("game: two-bust\nplayer1: [random_0.1, random_0.5, random_0.75]", "curves"),
        (
            "game: yahtzee\nexperiments: [{sides: [4, 6, 100], dice: 2..4}, {dice: 200}]",
            "curves heatmap",
        ),
        ("game: yahtzee\nsides: 2..20\ndice: 2..9\nrolls: 1..3", "heatmap"),
        ("game: yahtzee\ntrials: [10, 1000, 1e5]\nseed: 1..3", "convergence"),
        (
            "game: pig\nwin_above: 40\nplayer1: [optimal, hold_at_9]\nplayer2: max_rolls_1..5",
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
    text = f"title: '{NASTY}'\ngame: pig\ntrials: 1e4\nstrategies: {{'{NASTY}': hold_at_30}}\n"
    cli("run", write(f"{text}player1: [always_pass, '{NASTY}']", "a#b?..\\c"))
    shutil.rmtree("configs")
    Path("matplotlibrc").write_text("text.usetex: True")
    assert command("report", env=os.environ | {"MPLBACKEND": "no such backend"}).returncode == 0

    page = Path("results/report/index.html").read_text(encoding="utf-8")
    assert page.count("<script>") == 1
    assert "<h2>&lt;script&gt;x&lt;/script&gt; $x$ [red]</h2>" in page
    assert "2 experiments, 20,000 trials" in page
    assert "pipeline run &#39;configs/a#b?..\\c.yaml&#39;" in page
    assert "http" not in page
    images = re.findall(r'<img src="(figures/[\w.-]+)\.svg" alt="[^"]{30,}"', page)
    assert len(images) == page.count("<img") == 4
    for image in images:
        assert Path(f"results/report/{image}.png").read_bytes().startswith(b"\x89PNG")
    curves = next(Path("results/report/figures").glob("*.curves.svg"))
    assert list(ET.parse(curves).getroot().itertext()).count(NASTY) == 2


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
