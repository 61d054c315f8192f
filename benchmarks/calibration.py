"""`make calibration`: how often the verdicts cry wolf, and what it takes to catch a real fault."""

import dataclasses
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

import pipeline
from benchmarks.measuring import solved, table
from pipeline.comparison.verdicts import holm
from pipeline.config.experiment import DEFAULT_ALPHA, Config
from pipeline.games.protocol import Game
from pipeline.workflow import running

LEVELS = (0.05, 0.01, 0.001)
BUST = "two-bust player2=hold_at_15"


def _plays(other: str) -> Callable[[Game], Game]:
    """The fault of playing another game than the one that is claimed."""

    def plant(game: Game) -> Game:
        setup = solved(other).setup
        return dataclasses.replace(game, kernel=lambda _, *where: game.kernel(setup, *where))

    return plant


def _never_stops(game: Game) -> Game:
    def kernel(params, *where):
        outcomes, groups, rolls_used = game.kernel(params, *where)
        return outcomes, groups, np.full_like(rolls_used, params.rolls)

    return dataclasses.replace(game, kernel=kernel)


FAULTS = {
    "never switching to a more common face": ("yahtzee", _plays("yahtzee keep=first_choice")),
    "one roll too many": ("yahtzee", _plays("yahtzee rolls=4")),
    "a die that never shows its top face": ("yahtzee", _plays("yahtzee sides=5")),
    "counting on after a Yahtzee": ("yahtzee", _never_stops),
    "stopping above 15, not at it": (BUST, _plays("two-bust player2=hold_at_16")),
    "a bust that loses only the turn": (BUST, _plays(f"{BUST} bust_loses=turn")),
    "player 2 denied the last turn": (BUST, _plays(f"{BUST} equal_turns=false")),
}


def simulated(label: str, trials: list[int], seeds: int, plant=lambda game: game) -> dict:
    """The tables of one game over many seeds."""
    experiment = solved(label).experiment
    game = plant(experiment.game)
    runs = [
        dataclasses.replace(experiment, game=game, seed=seed, trials=size)
        for seed in range(seeds)
        for size in trials
    ]
    return running.simulate(Config(runs), running.Options()).tables


def alarms(tests: list[pd.DataFrame], by: list[str], alpha: float) -> pd.Series:
    """For each group of tests, whether it would raise an alarm as a config of its own."""
    p_values = pd.concat(tests).groupby(by)["p_value"]
    return p_values.agg(lambda family: holm(family.to_numpy()).min() < alpha)


def coverage(rates: pd.DataFrame) -> float:
    """The share of intervals that hold the exact chance."""
    return rates["exact"].between(rates["ci_low"], rates["ci_high"]).mean()


def _false_alarms(seeds: int) -> Iterator[list[str]]:
    for label, trials in (
        ("yahtzee", 10**3),
        ("yahtzee", 10**5),
        ("yahtzee sides=20 dice=4 rolls=9", 10**4),
        (BUST, 10**3),
        (BUST, 10**5),
        ("pig", 10**4),
    ):
        tables = simulated(label, [trials], seeds)
        rates, statistics = tables["rates"], tables["statistics"]
        rates = rates[rates["exact"] > 0]
        tested = statistics[statistics["trials"] >= statistics["trials_needed"]]
        shares = [
            *(
                " / ".join(f"{(rows['p_value'] < a).mean():.2%}" for a in LEVELS)
                for rows in (rates, tested)
            ),
            " / ".join(
                f"{alarms([tables['rates'], statistics], ['seed'], a).mean():.2%}" for a in LEVELS
            ),
        ]
        yield [f"`{label}`", f"{trials:,}", f"{coverage(rates):.2%}", *shares]


def _trials_to_catch(seeds: int) -> Iterator[list[str]]:
    for fault, (label, plant) in FAULTS.items():
        top = 5 * 10**6 if "switching" in fault else 10**5
        sizes = [
            n
            for power in range(1, 8)
            for n in (10**power, 2 * 10**power, 5 * 10**power)
            if n <= top
        ]
        tables, found = simulated(label, sizes, seeds, plant), []
        for tests in ([tables["rates"]], [tables["rates"], tables["statistics"]]):
            caught = alarms(tests, ["trials", "seed"], DEFAULT_ALPHA).groupby("trials").mean()
            found.append(next((f"{n:,}" for n, share in caught.items() if share >= 0.9), "never"))
        yield [fault, *found]


if __name__ == "__main__":
    print(f"dice-pipeline {pipeline.__version__}; 20,000 seeds a row; levels {LEVELS}")
    heading = [
        "game",
        "trials",
        "coverage",
        "rates: p below",
        "distributions: p below",
        "configs: alarm",
    ]
    table(heading, _false_alarms(20_000))
    table(["fault", "by the rates alone", "by all tests"], _trials_to_catch(200))
