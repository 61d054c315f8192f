from pathlib import Path

import pytest

import pipeline
from tests.helpers import cli, python


def test_the_public_names():
    assert " ".join(pipeline.__all__) == (
        "Die End InputError PipelineWarning Play Rules "
        "check exact load plot report run simulate strategy tune"
    )
    assert all(getattr(pipeline, name).__doc__ for name in pipeline.__all__)


@pytest.mark.parametrize(
    "call",
    [
        lambda: pipeline.exact(None),
        lambda: pipeline.exact("yahtzee", sides=True),
        lambda: pipeline.exact("yahtzee", sides=None),
        lambda: pipeline.exact("yahtzee", sides=float("nan")),
        lambda: pipeline.exact("yahtzee", sides=10**5000),
        lambda: pipeline.exact("yahtzee", seed=range(10**12)),
        lambda: pipeline.exact("yahtzee", sides={"a": 1}),
        lambda: pipeline.simulate("yahtzee", table="policy"),
        lambda: pipeline.check("yahtzee", hits=[1, 2], trials=9),
        lambda: pipeline.run("nothing.yaml"),
        lambda: pipeline.run({"game": "pig"}),
        lambda: pipeline.run([]),
        lambda: pipeline.load(),
        lambda: pipeline.load(7),
    ],
)
def test_bad_input_raises_input_error(call):
    with pytest.raises(pipeline.InputError):
        call()


def test_a_script_needs_no_main_guard_and_nothing_is_printed():
    script = python(
        "import pipeline, pathlib\n"
        "pathlib.Path('a.yaml').write_text('game: yahtzee')\n"
        "assert pipeline.run('a.yaml').equals(pipeline.load())\n"
    )
    assert (script.returncode, script.stdout, script.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("keys", "seated"),
    [
        ({}, ["player1=optimal player2=optimal"]),
        ({"player2": "steady"}, ["player1=optimal player2=steady"]),
        ({"player1": "optimal"}, ["player1=optimal player2=steady"]),
        (
            {"seats": [1, 2, 3]},
            [
                "player1=optimal",
                "player1=optimal player2=optimal",
                "player1=best_response player2=steady player3=steady",
            ],
        ),
    ],
)
def test_a_table_of_best_play_seats_a_solved_player_if_there_is_none(keys, seated):
    labels = pipeline.exact("pig-party", target=8, table="choices", **keys)["experiment"].unique()
    assert [label.partition("target=8 ")[2] for label in labels] == seated


def test_a_hand_written_game_gets_a_solved_player_too():
    policy = pipeline.exact("pig", win_above=9, table="policy")
    assert policy.equals(pipeline.exact("pig", win_above=9, players="optimal", table="policy"))


@pytest.mark.parametrize("path", [r"games\my.py", r"'my games\no#1.py'"])
def test_a_path_in_a_label_keeps_its_backslash(path):
    file = Path(path.strip("'"))
    file.parent.mkdir(exist_ok=True)
    file.write_text(
        "from pipeline import End, Rules\n"
        "class Mine(Rules):\n"
        "    target: int = 1\n"
        "    def step(self, position, play):\n"
        "        return End(score=self.target)\n"
    )
    assert pipeline.exact(f"{path} target=5")["exact_mean"].item() == 5


def test_the_command_seats_a_solved_player_as_the_function_does():
    shown = cli("exact", "pig-party", "target=8", "--table", "choices").stdout
    assert shown.startswith("pig-party target=8 player1=optimal player2=optimal\n")
