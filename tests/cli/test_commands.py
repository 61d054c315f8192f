import contextlib
import io
import json
import os
import pty
import shlex
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import pipeline
from pipeline.cli.commands import app
from tests.helpers import PIPELINE, cli, python, write

COMMANDS = [command.callback.__name__ for command in app.registered_commands]


@pytest.mark.parametrize("words", [[], *([name] for name in COMMANDS)])
def test_every_help_has_an_example(words):
    assert "Example: pipeline" in cli(*words, "--help").stdout


def test_version():
    assert cli("--version").stdout == f"dice-pipeline {pipeline.__version__}\n"


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"numpy", "pandas", "scipy", "numba", "matplotlib"}),
        (["exact", "yahtzee"], {"numba", "matplotlib"}),
    ],
)
def test_commands_import_only_what_they_need(words, unwanted):
    code = f"from pipeline.cli.commands import app; app({words}, standalone_mode=False)"
    loaded = python(f"{code}; import sys; print(*sys.modules)").stdout.split()
    assert "typer" in loaded
    assert not unwanted & set(loaded)


def test_exact_for_a_person():
    printed = cli("exact", "yahtzee", "--chain").stdout
    for part in ("4.6029%", "1 in 21.73", "347897/7558272", "3.07922", "191283/17248", "125/648"):
        assert part in printed
    assert "< 1e-300" in cli("exact", "yahtzee", "sides=100", "dice=200", "rolls=1").stdout


@pytest.mark.parametrize("table", ["rates", "statistics", "distributions"])
@pytest.mark.parametrize("command", ["exact", "simulate"])
def test_csv_and_json_hold_what_python_returns(command, table):
    words = [command, "yahtzee,two-bust", "sides=6,8", "trials=1e4", "--table", table]
    frame = getattr(pipeline, command)("yahtzee,two-bust", sides=[6, 8], trials=1e4, table=table)
    exact = "exact_mean" if table == "statistics" else "exact"
    records = json.loads(cli(*words, "--format", "json").stdout, parse_constant=pytest.fail)
    csv = pd.read_csv(io.StringIO(cli(*words, "--format", "csv").stdout))
    assert list(records[0]) == list(csv.columns) == list(frame.columns)
    assert [record[exact] for record in records] == frame[exact].tolist()
    assert csv[exact].tolist() == pytest.approx(frame[exact].tolist(), rel=1e-12)
    assert len(cli(*words).stdout.splitlines()) > len(frame)
    assert not list(Path().iterdir())


def test_a_label_can_be_pasted_with_or_without_quotes():
    label = pipeline.exact("two-bust", bust_faces=[1, 2], player1="roll if (score+1)*2<30")[
        "experiment"
    ][0]
    for words in (shlex.split(label), [label]):
        assert json.loads(cli("exact", *words, "--format", "json").stdout)[0]["experiment"] == label


def test_keys_after_a_label_override_it():
    label = "pig win_above=9 player1=always_roll player2=always_roll"
    printed = cli("exact", label, "players=always_pass", "--format", "json").stdout
    assert json.loads(printed)[0]["experiment"] == label.replace("roll", "pass")
    assert pipeline.simulate("yahtzee trials=5", precision=0.01)["trials"].item() > 5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("exact yahtzee --sides 6", "write sides=6"),
        ("exact --sides=6 yahtzee", "write sides=6"),
        ("exact yatzee", "did you mean yahtzee?"),
        ("simulate yahtzee side=6", "did you mean sides?"),
        ("play pig player2=optimum", "did you mean optimal?"),
        ("exact yahtzee sides 6", "is not key=value"),
        ("exact sides=6", "the game comes first"),
        ("exact yahtzee sides=6 sides=8", "given twice; to sweep it, write sides=6,8"),
        ("exact pig bust_faces=1 bust_faces=1,2", "write 'bust_faces=[[1],[1,2]]'"),
        ("exact yahtzee players=4", "players is for games with choices"),
        ("exact yahtzee sides=[6", "not valid YAML"),
        ("exact pig --chain", "no chain small enough"),
        ("replay yahtzee trail=3", "did you mean trial"),
        ("replay yahtzee seed=1,2", "not a sweep"),
        ("simulate yahtzee record_trials=5", "needs a config file"),
        ("run yahtzee sides=6", "pipeline simulate"),
        ("simulate configs/a.yaml", "goes to `pipeline run`"),
        ("compare results/rates", "not a results folder"),
        ("run --workers 0", "--workers"),
    ],
)
def test_mistakes_get_a_hint(words, message):
    result = cli(*words.split(), status=2)
    assert message in result.stderr
    assert not result.stdout


def test_a_large_grid_gets_a_summary_and_what_needs_attention():
    printed = cli("run", write("game: yahtzee\ntrials: 1e3\nsides: 1..25\ndice: 1..20")).stdout
    assert "500 experiments" in printed
    assert "uninformative: needs" in printed
    assert len(printed.splitlines()) < 20


def test_names_stay_text():
    write('title: "[red]\\e[2J"\ngame: pig\ntrials: 9\nstrategies: {=1+1: optimal}\nplayer1: =1+1')
    assert "[red]\\x1b[2J" in cli("run").stdout
    assert ",'=1+1," in cli("run", "--format", "csv").stdout
    assert json.loads(cli("run", "--format", "json").stdout)[0]["player1"] == "=1+1"


def test_init_never_overwrites():
    mine = write("game: pig\ntrials: 9", "yahtzee")
    assert "Kept configs/yahtzee.yaml" in cli("init").stdout
    assert mine.read_text() == "game: pig\ntrials: 9"
    assert set(pipeline.run("configs")["game"]) == {"pig", "two-bust"}


def test_games_lists_parameters_and_strategies():
    printed = cli("games").stdout
    assert all(
        word in printed for word in ("pig", "keep=most_common", "win_above=18", "until_ahead")
    )


@pytest.mark.parametrize("words", ["exact yahtzee rolls=1..99", "replay pig"])
def test_a_closed_pipe_is_no_fault(words):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*PIPELINE, *words.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")


def test_a_terminal_gets_a_progress_bar_on_stderr():
    screen, terminal = pty.openpty()
    words, env = [*PIPELINE, "simulate", "yahtzee"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=terminal, env=env) as process:
        os.close(terminal)
        shown = b""
        while b"left" not in shown:  # raises if the process ends first
            shown += os.read(screen, 4096)
        with contextlib.suppress(OSError):
            while os.read(screen, 4096):
                pass
        assert b"left" not in process.stdout.read()
    os.close(screen)
