"""Formulas as a user meets them: in commands, configs and Python."""

from pathlib import Path

import pandas as pd
import pytest

import pipeline
from pipeline.errors import InputError, PipelineWarning
from pipeline.games import registry
from pipeline.games.formulas.notation import spelled
from tests.helpers import cli, write

COIN = """
from pipeline import End, Rules

class D20(Rules):
    plot: int = 2

    def start(self):
        return 0

    def step(self, position, play):
        return End(shown=play.roll(1, self.plot)[0])
"""


@pytest.mark.parametrize(
    ("formula", "mean"),  # worked out apart from this program
    [
        ("4d6kh3", 15869 / 1296),
        ("2d20kh1", 13.825),
        ("10d20kh3", 50.549241),
        ("d6!", 4.2),
        ("6d10!kh3", 26.541822),
        ("2d6ro<3", 25 / 3),
        ("8d10cs>=7", 3.2),
    ],
)
def test_reference_means(formula, mean):
    row = pipeline.simulate(formula, trials=1e5).iloc[0]
    assert row["exact_mean"] == pytest.approx(mean, abs=5e-7)
    assert row["verdict"] == "consistent"


@pytest.mark.parametrize(
    ("formula", "chance"),
    [("max(d8!, d6!) >= 4", "13/16"), ("2d6+3 > d12+3", "1/2"), ("d6==d6", "1/6")],
)
def test_reference_chances(formula, chance):
    rows = pipeline.exact(formula).set_index("outcome")
    assert rows.at["yes", "exact_fraction"] == chance


@pytest.mark.parametrize(
    ("spelling", "others"),
    [
        ("4d6kh3", ["4D6 KH 3", "4 d 6 dl", "04d06dl1", "((4d6kh3))"]),
        ("2d20kl1", ["2d20kl", "2d20dh"]),
        ("d100", ["d%", "1d100", "d(100)"]),
        ("4dfr(-1)", ["4dF r==-1"]),
        ("2d6ro<3!cs>=5", ["2d6 ro < 03 ! cs >= 5"]),
        ("(n+1)d(max(2,s))", ["((n) + 1) d (MAX(2, s))"]),
        ("(n)d(s)r1dl1cs>(t)", ["( N )d( s )r=1 dl cs>t"]),
        ("d6-(d4-1)*2>=-(d8+1)/2", ["(d6 - ((d4 - 1) * 2)) >= ((-(d8 + 1)) / 2)"]),
        ("(d6>3)+(d6!!=2)-(1-max(d4,2,def))", ["(d6 > 3) + (d6! != 2) - (1 - MAX (d4, (2), def))"]),
    ],
)
def test_spellings_are_frozen(spelling, others):
    assert {spelled(text) for text in (spelling, *others)} == {spelling}


@pytest.mark.parametrize(
    ("formula", "column", "words"),
    [
        ("4d6k", 3, "4d6kh3"),
        ("2d6kh3", 5, "0 to 2"),
        ("2d6dl3", 5, "0 to 2"),
        ("d0", 1, "sides"),
        ("d1!", 2, "two faces"),
        ("d6r<6!", 5, "two faces"),
        ("d6r<7", 2, "every face"),
        ("d6/(d4-1)", 4, "may be 0"),
        ("d20+luck", 4, "luck=3"),
        ("2000d6", 0, "1,792"),
        ("d6*999999999999999", 3, "smaller"),
        ("d6+trials", 3, "my_trials"),
        ("(n+1)d6", 1, "n=3"),
        ("(d4)d6", 0, "fixed number"),
        ("d6<9999999999999999999", 3, "up to"),
        ("max(d6,a=3)", 8, "=="),
        ("d6+", 3, "as in"),
        ("2d6=7", 3, "=="),
        ("d6+1.5", 4, "as in"),
        ("d6**2", 3, "as in"),
        ("1<d6<4", 0, "as in"),
        ("d6+abs(d4)", 3, "max"),
    ],
)
def test_a_mistake_gets_a_caret(formula, column, words):
    problem, shown, caret = cli("exact", formula, status=2).stderr.splitlines()
    assert words in problem
    assert (shown, caret) == (f"    {formula}", f"    {' ' * column}^")


def test_the_limits_on_length_and_nesting():
    for deepest in ("(" * 99 + "d6" + ")" * 99, "-" * 198 + "d6", "d6" + "*1" * 99):
        assert pipeline.exact("roll", formula=deepest)["exact_mean"].item() == 3.5
    with pytest.raises(InputError, match=r"200 characters.*\n.*\n +\^$"):
        pipeline.exact("d6" + "+1" * 100)


def test_an_amount_can_be_worked_out():
    rows = pipeline.exact("(n+1)d(2*s)cs>=(s+1)", n=[1, 3], s=3)
    assert rows["exact_mean"].tolist() == [1, 2]


def test_a_long_distribution_is_grouped():
    rows = [line.split() for line in cli("exact", "100d6").stdout.splitlines()[4:]]
    spans = [list(map(int, row[0].split(".."))) for row in rows]
    assert len(rows) <= 38
    assert [n for span in spans for n in range(span[0], span[-1] + 1)] == list(range(100, 601))
    assert sum(float(row[1][:-1]) for row in rows) == pytest.approx(100, abs=0.01)


def test_a_large_formula_is_only_simulated():
    assert "pipeline simulate" in cli("exact", "1000d6", status=2).stderr
    row = pipeline.simulate("1000d6", trials=2000).iloc[0]
    assert row["verdict"] == "unsolved"
    assert abs(row["mean"] - 3500) < 4 * row["std_error"]


def test_comparing_a_sum_with_a_face_warns_once():
    with pytest.warns(PipelineWarning, match="8d10cs>=7") as caught:
        assert pipeline.exact("8d10>=7, 7d10>=7")["exact"][0] == 1
    assert len(caught) == 1
    pipeline.exact("2d6>=7, d20>=7, 2d20kh1>=7, 2d6+3")  # a warning would be an error


def test_a_config_mixes_formulas_and_games():
    text = """
trials: 1e4
n: [1, 2]
experiments:
  - game: [4d6dl1, max(d8, d6), craps]
  - game: d20+n >= ac
    ac: 10
  - {game: roll, formula: [(n)d6, 4d6kh3]}
"""
    pipeline.run(write(text))
    assert set(pipeline.load(table="summary")["experiment"]) == {
        "craps",
        "roll formula=4d6kh3",
        "roll formula='max(d8,d6)'",
        *(f"roll formula='d20+n>=ac' ac=10 n={n}" for n in (1, 2)),
        *(f"roll formula='(n)d6' n={n}" for n in (1, 2)),
    }
    assert "cannot be solved here" not in cli("compare").stderr
    assert "max(d8,d6)" in pipeline.report().read_text(encoding="utf-8")


def test_tune_and_check():
    assert pipeline.tune("d20+b >= 15", "yes near 50%", b="0..9")["b"][0] == 4
    for formula, verdict in (("2d6", "consistent"), ("d11+1", "inconsistent")):
        rows = "".join(f"{total},{20 * (6 - abs(total - 7))}\n" for total in range(2, 13))
        Path("tally.csv").write_text("total,count\n" + rows)
        assert pipeline.check(formula, data="tally.csv")["verdict"].item() == verdict


def test_the_rows_of_a_sheet_keep_the_formula():
    Path("rows.csv").write_text("b,trials,hits\n3,1000,452\n4,1000,600\n")
    rows = pipeline.check("d20+b >= 15", b=0, data="rows.csv")
    assert rows["exact"].tolist() == [0.45, 0.5]
    assert rows["verdict"].tolist() == ["consistent", "inconsistent"]


def test_a_file_or_a_game_of_that_name_wins():
    Path("d20.py").write_text(COIN)
    assert pipeline.exact("d20")["exact_mean"].item() == 1.5
    assert pipeline.exact("roll", formula="d20")["exact_mean"].item() == 10.5
    Path("d20.py").unlink()
    exec(COIN, names := {"__name__": __name__})
    registry.register(names["D20"])
    assert pipeline.exact("d20")["exact_mean"].item() == 1.5


@pytest.mark.parametrize(
    ("words", "title"),
    [
        ("exact 2d6 d12", "The chance of each value"),
        ("simulate 2d6 1000d6 trials=500", "The chance of each value"),
        ("simulate yahtzee trials=500", "What happens in a game"),
        ("simulate tenzi exact=no trials=500", "The chance of each value"),
        ("exact craps", "The chance of each value"),
        ("exact 2d6>7", "The chances and the means"),
        ("exact yahtzee rolls=1..4", "How the game changes with rolls"),
        ("exact yahtzee rolls=1..8 dice=1..8", "rolls"),
        ("simulate craps trials=500", "The chances and the means"),
    ],
)
def test_plot(words, title):
    cli(*words.split(), "--plot", "new/figure.svg")
    assert title in Path("new/figure.svg").read_text(encoding="utf-8")


def test_plot_in_python_gives_way_to_a_parameter():
    assert len(pipeline.exact("2d6", plot="a.png")) == len(pipeline.simulate("d4", plot="b.pdf"))
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert Path("b.pdf").read_bytes().startswith(b"%PDF")
    Path("coin.py").write_text(COIN)
    assert pipeline.exact("coin.py", plot=4)["exact_mean"].item() == 2.5
    assert pipeline.exact("d6+plot", plot=4)["exact_mean"].item() == 7.5


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("simulate 2d6 trials=1e13 --plot a.txt", "end its name"),
        ("check 2d6 --file none.csv --plot a.txt", "end its name"),
        ("exact 2d6,craps --plot a.png", "one game"),
        ("simulate 2d6 --table steps --plot a.png", "no figure"),
    ],
)
def test_a_plot_that_cannot_be_drawn(words, problem):
    assert problem in cli(*words.split(), status=2).stderr


def test_a_path_is_tried_before_the_work_and_left_as_it_was():
    Path("folder.png").mkdir()
    refused = cli("simulate", "2d6", "trials=1e13", "--plot", "folder.png", status=3)
    assert "cannot write folder.png" in refused.stderr
    Path("old.png").write_text("kept")
    for name in ("old.png", "new.png"):
        cli("exact", "1000d6", "--plot", name, status=2)
    assert Path("old.png").read_text() == "kept"
    assert not Path("new.png").exists()


@pytest.mark.parametrize(
    ("label", "counts"),
    [
        ("roll formula=4d6kh3", [12344, 159552]),
        ("roll formula='6d10ro<3!kh3+4df*d20r1'", [28903, 1324613]),
        ("roll formula='(n)d10cs>=(t)' n=8 t=7", [3148, 11696]),
    ],
)
def test_counts_are_frozen(label, counts):
    rows = pipeline.simulate(label, seed=1, trials=1000, table="trials")
    assert set(rows["experiment"]) == {label}
    assert [rows["total"].sum(), (rows["total"] ** 2).sum()] == counts


@pytest.mark.parametrize(
    ("formula", "mean"),
    [
        ("4dFr-1", 2),
        ("3dFcs-1", 1),
        ("d6ro<7", 3.5),
        ("d5000ro<=2500", (2500.5 + 3750.5) / 2),
        ("(max(1,min(9,(3+1)/2)))d6", 7),
    ],
)
def test_negative_faces_wide_rerolls_and_nested_counts(formula, mean):
    assert pipeline.exact(formula)["exact_mean"].item() == pytest.approx(mean)


def test_a_word_without_its_brackets_gets_an_example():
    with pytest.raises(pipeline.InputError, match=r"needs brackets: \(n\)d\(sides\)"):
        pipeline.exact("nd6", n=3)


def test_a_mistake_in_a_sweep_names_its_variant():
    with pytest.raises(pipeline.InputError, match="with k=3 n=2: the dice to keep"):
        pipeline.exact("(n)d6kh(k)", n="2..4", k="1..3")


def test_a_swept_threshold_is_warned_of_too():
    with pytest.warns(pipeline.PipelineWarning, match=r"write \(n\)d10cs>=t"):
        pipeline.exact("(n)d10>=t", n=5, t=7)


def test_a_sheet_can_name_formulas_and_give_their_words():
    asked = "d20+bonus>=15"
    sheet = pd.DataFrame({"game": asked, "bonus": [1, 5], "trials": 1000, "hits": [350, 550]})
    rows = pipeline.check(data=sheet)
    assert rows["exact"].tolist() == pytest.approx([0.35, 0.55])
    assert set(rows["verdict"]) == {"consistent"}
