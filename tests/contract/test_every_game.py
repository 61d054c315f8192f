"""What must hold for every registered game."""

import itertools
import pickle
import shlex

import numpy as np
import pytest

import pipeline
from pipeline.games.registry import GAMES
from pipeline.runner.engine import Engine
from tests.helpers import cli, series, solved, trials

pytestmark = pytest.mark.parametrize("game", list(GAMES))


@pytest.mark.parametrize("first", [0, 2**32 - 30, 10**13 - 60])
def test_the_kernel_plays_the_same_trials_as_the_rules(game, first):
    numbers = range(first, first + 60)
    assert trials(game, numbers) == trials(game, numbers, engine=Engine.DIE)


def test_games_do_not_repeat_after_2_to_the_32_trials(game):
    assert trials(game, range(50)) != trials(game, range(2**32, 2**32 + 50))


def test_a_trial_does_not_depend_on_its_batch(game):
    whole = trials(game, range(5000))
    cuts = [0, 1, 64, 1087, 2111, 5000]
    assert whole == [row for a, b in itertools.pairwise(cuts) for row in trials(game, range(a, b))]


def test_the_kernel_agrees_with_the_chain(game):
    for table in ("rates", "statistics"):
        assert set(pipeline.simulate(game, trials=1e6, table=table)["verdict"]) == {"consistent"}


def test_the_exact_answer_is_a_distribution(game):
    exact = solved(game).exact
    assert sum(exact.chances) == pytest.approx(1, abs=1e-12)
    for law in exact.distributions:
        assert law.chances.sum() + law.tail == pytest.approx(1, abs=1e-12)
        assert law.chances @ np.arange(len(law.chances)) == pytest.approx(law.mean, abs=1e-8)


def test_a_label_reads_back_as_itself(game):
    label = solved(game).experiment.label
    assert solved(label).experiment.label == label


def test_a_series_can_be_sent_to_another_machine(game):
    original = series(game)
    assert pickle.loads(pickle.dumps(original)).tally(range(99)) == original.tally(range(99))


@pytest.mark.parametrize("trial", [0, 10**12])
def test_replay_shows_the_trial_that_the_kernel_counted(game, trial):
    label, record = solved(game).experiment.label, GAMES[game].description
    outcome, *statistics = trials(label, range(trial, trial + 1), seed=5)[0]
    counted = [f"{name}={value}" for name, value in zip(record.statistics, statistics, strict=True)]
    shown = cli("replay", *shlex.split(label), "seed=5", f"trial={trial}").stdout.splitlines()[-1]
    assert shown.split() == [f"outcome={[*record.outcomes, 'none'][outcome]}", *counted]
