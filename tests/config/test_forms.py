"""Configs as people write them, each with the same result as the clean file."""

import json
from pathlib import Path

import numpy as np
import pytest

from pipeline import PipelineWarning
from pipeline.config import arguments, files
from pipeline.config.experiment import Faults
from tests.helpers import ROOT, cli

CLEAN = """title: Café
game: two-bust
trials: 1000000
sides: [4, 6, 8]
dice: [2, 3]
equal_turns: false
player1: hold_at_15
"""


def meaning(config):
    return config.title, [(e.label, e.seed, e.trials) for e in config.experiments]


def read(content, name="test.yaml"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return meaning(files.read(Path(name)))


def labels(text):
    return [experiment.label for experiment in files.parse(text, "test").experiments]


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    assert read(("# £5 – naïve\n" + CLEAN).replace("\n", newline).encode(encoding)) == read(CLEAN)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(
            ("1000000", n)
            for n in (
                "1e6",
                "1E+6",
                "0.1e7",
                "1_000_000",
                "1,000,000",
                "1 000 000",
                "1\xa0000\xa0000",
                "1M",
                "1000k",
                "10^6",
                "'1e6'",
                '"1000000"',
                "1000000.0",
            )
        ),
        *(
            ("[4, 6, 8]", n)
            for n in (
                "4, 6, 8",
                "4,6,8",
                "4, 6, 8,",
                "[d4, D6, 08]",
                "[4.0, '6', 8]",
                "4..8:2",
                "[4, 6..8:2]",
                "\n- 4\n- 6\n- 8",
                "[4, 6, 8, 6]",
            )
        ),
        *(("[2, 3]", n) for n in ("2-3", "2..3", "2 - 3", "2–3", "2 to 3", "[2..3]")),
        *(("false", n) for n in ("no", "No", "FALSE", "off")),
        *(("hold_at_15", n) for n in ("Hold at 15", "hold_at(15)", "HOLD-AT-15", "[hold_at_15]")),
        *(("two-bust", n) for n in ("2-bust", "Two Bust", "TWO_BUST", "2bust")),
        *(("equal_turns", n) for n in ("Equal Turns", "equal-turns", '"equal_turns"')),
        ("player1", "Player 1"),
        ("title", "---\ntitle"),
        ("title", "%YAML 1.1\n---\ntitle"),
        ("hold_at_15\n", "hold_at_15\n...\n"),
        ("hold_at_15\n", "hold_at_15\n---\n"),
        (": ", ":\t"),
        ("\n", "\t\n\t\n"),
        ("\n", "\t# a comment\n"),
        ("dice: [2, 3]", "experiments:\n- &two {dice: 2, seed: 0}\n- {<<: *two, dice: 3}"),
        ("trials: 1000000", "experiments: [{trials: 1,000,000}]"),
        ("sides: [4, 6, 8]", "experiments: [{sides: 4, 6, 8}]"),
    ],
)
def test_other_spellings(old, new):
    title, experiments = read(CLEAN.replace(old, new))
    assert (title, sorted(experiments)) == (read(CLEAN)[0], sorted(read(CLEAN)[1]))


@pytest.mark.parametrize("style", [{}, {"indent": "\t"}, {"separators": (",", ":")}])
def test_json(style):
    keys = {
        "title": "Café",
        "game": "two-bust",
        "trials": 1e6,
        "sides": [4, 6, 8],
        "dice": [2, 3],
        "equal_turns": False,
        "player1": "hold_at_15",
    }
    assert read(json.dumps(keys, **style), "test.json") == read(CLEAN)
    assert read(json.dumps(keys | {"title": "🎲"}, **style))[0] == "🎲"


def test_a_folder_gives_its_configs_whatever_they_are_called(tmp_path):
    for name in ("b.yml", "dés à jouer.YAML", "c.json", ".hidden.yaml", "notes.txt"):
        (tmp_path / name).write_text('{"game": "pig"}')
    assert [c.name for c in files.read_all([tmp_path, tmp_path / "b.yml"], Faults())] == [
        "b",
        "c",
        "dés à jouer",
    ]


def test_top_level_keys_are_defaults_where_a_game_has_them():
    assert labels(
        "game: [yahtzee, pig]\nrolls: 4\nsides: 8\nexperiments: [{}, {game: pig, sides: 6}]"
    ) == [
        "yahtzee sides=8 dice=5 rolls=4",
        "pig sides=8 player1=hold_turn_20 player2=hold_turn_20",
        "pig player1=hold_turn_20 player2=hold_turn_20",
    ]


@pytest.mark.parametrize(
    ("value", "cells"),
    [
        ("[2, 1]", ["1,2"]),
        ("1, 2", ["1,2"]),
        ("1..3", ["1,2,3"]),
        ("[[1], [1, 2], []]", ["1", "1,2", "none"]),
        ("[]", ["none"]),
        ("none", ["none"]),
    ],
)
def test_a_list_of_bust_faces_is_one_value(value, cells):
    assert [label.split()[1] for label in labels(f"game: two-bust\nbust_faces: {value}")] == [
        f"bust_faces={cell}" for cell in cells
    ]


def test_players_sets_both_seats_alike_and_an_entry_can_take_one_back():
    text = "game: pig\nplayers: hold_turn_1..2\nexperiments: [{}, {player2: optimal}]"
    assert [label.replace("hold_turn_", "").split()[1:] for label in labels(text)] == [
        ["player1=1", "player2=1"],
        ["player1=2", "player2=2"],
        ["player1=1", "player2=optimal"],
        ["player1=2", "player2=optimal"],
    ]


def test_an_entry_chooses_between_trials_and_precision():
    config = files.parse("game: pig\nprecision: 1%\nexperiments: [{}, {trials: 5}]", "test")
    assert [type(e.trials).__name__ for e in config.experiments] == ["Precision", "int"]


def test_the_command_line_and_python_mean_what_a_config_means():
    words = [
        "title=Café",
        "trials=1,000,000",
        "sides=4,6,8",
        "dice=[2,3]",
        "equal_turns=no",
        "player1=Hold at 15",
    ]
    keys = {
        "title": "Café",
        "trials": 1e6,
        "sides": np.array([4, 6, 8]),
        "dice": range(2, 4),
        "equal_turns": False,
        "player1": "hold_at_15",
    }
    assert meaning(arguments.read(arguments.from_words("2-bust", words))) == read(CLEAN)
    assert meaning(arguments.read(arguments.from_python("2-bust", keys))) == read(CLEAN)
    assert len(arguments.read(arguments.from_words("yahtzee", ["sides=6,100"])).experiments) == 2


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.yaml")), ids=lambda path: path.stem)
def test_the_resolved_config_gives_the_same_experiments(path):
    config = files.read(path)
    again = files.parse(json.dumps({"title": config.title, "experiments": config.resolved}), "test")
    assert meaning(again) == meaning(config)


@pytest.mark.parametrize(
    ("text", "sides"), [("1,500", [1, 500]), ("1,000", [1000]), ("50,100", [50, 100])]
)
def test_a_comma_means_the_same_everywhere(text, sides):
    for config in (
        files.parse(f"game: yahtzee\nsides: {text}", "test"),
        files.parse(f"{{game: yahtzee, sides: {text}}}", "test"),
        arguments.read(arguments.from_words("yahtzee", [f"sides={text}"])),
        arguments.read(arguments.from_python("yahtzee", {"sides": text})),
    ):
        assert [experiment.params.sides for experiment in config.experiments] == sides


def test_a_list_that_could_be_one_number_gets_a_notice():
    assert "for one, write 1500" in cli("exact", "yahtzee", "sides=1,500").stderr
    assert not cli("exact", "yahtzee", "sides=50,100").stderr


def test_a_list_that_starts_with_0_is_no_number_with_thousands():
    assert not cli("exact", "d6+bonus", "bonus=0,100,250").stderr
    config = files.parse("game: yahtzee\nseed: 0,100", "test")
    assert [experiment.seed for experiment in config.experiments] == [0, 100]


def test_a_strategy_that_is_never_seated_is_warned_of():
    with pytest.warns(PipelineWarning, match="test:4: the strategy Idle is defined, but no seat"):
        labels("game: pig\nstrategies:\n  used: always_roll\n  Idle: always_pass\nplayer2: used")
