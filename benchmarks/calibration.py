"""`make calibration`: how often the verdicts cry wolf, and what it takes to catch a real fault."""

import math
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import pipeline
from benchmarks import pairing, tuning
from benchmarks.measuring import table
from pipeline.comparison import means
from pipeline.support.limits import DEFAULT_ALPHA
from tests.checking import planted as mistakes
from tests.comparison.planted import BUST, FAULTS, alarms, coverage, simulated
from tests.helpers import solved

LEVELS = (0.05, 0.01, 0.001)
JACKPOT = f"{Path(__file__).with_name('games.py')}:Jackpot"
MEANS_WITH_JACKPOTS = {"stated": 1.4995, "branch": 1.4995, "table": 1.499, "hidden": 1.499}

ALIKE = "pig win_above=15 player1=hold_turn_20..39"  # the game is won before any of them holds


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


def _means(seeds: int) -> Iterator[list[str]]:
    """At the fewest trials that get a verdict, where the test is least exact, and at 100,000."""
    for label, statistic in (
        ("craps", "rolls"),
        ("chuck-a-luck", "gain"),
        ("yahtzee", "rolls_used"),
        ("yahtzee rolls=200", "rolls_used"),
    ):
        one = solved(label)
        law = one.exact.distributions[list(one.setup.statistics).index(statistic)]
        for trials in (math.ceil(means.shape(law).trials_needed), 10**5):
            rows = simulated(label, [trials], seeds)["statistics"]
            totals = (rows.loc[rows["statistic"] == statistic, "mean"] * trials).round().astype(int)
            p_values = totals.map({n: means.p_value(n, trials, law) for n in set(totals)})
            shares = " / ".join(f"{(p_values < level).mean():.2%}" for level in LEVELS)
            yield [f"`{label}`: `{statistic}`", f"{trials:,}", shares]


def _mean_intervals(seeds: int) -> Iterator[list[str]]:
    """These games are solved, so their exact distributions can withhold an interval."""
    for label, statistic in (("craps", "rolls"), (JACKPOT, "prize"), ("yahtzee", "rolls_used")):
        for trials in (30, 300, 3000, 30_000):
            rows = simulated(label, [trials], seeds)["statistics"]
            rows = rows[rows["statistic"] == statistic]
            given = rows.dropna(subset="ci_low")
            missed = (~given["exact_mean"].between(given["ci_low"], given["ci_high"])).sum()
            covered = f"{1 - missed / len(given):.1%}" if len(given) >= 100 else ""
            shares = f"{len(given) / seeds:.1%}", covered, f"{missed / seeds:.1%}"
            yield [f"`{Path(label).name}`: `{statistic}`", f"{trials:,}", *shares]


def _jackpots(seeds: int) -> Iterator[list[str]]:
    """From runs that hardly ever meet the jackpot to runs that expect it twenty times."""
    for name, mean in MEANS_WITH_JACKPOTS.items():
        game = f"{Path(__file__).with_name('scripts') / 'jackpots.py'}:{name}"
        for trials in (1000, 5000, 20_000):
            shares = []
            for exact in ("auto", "no"):
                keys = {"exact": exact, "seed": range(seeds), "trials": trials}
                given = pipeline.simulate(game, **keys, table="statistics").dropna(subset="ci_low")
                missed = ((mean < given["ci_low"]) | (mean > given["ci_high"])).sum()
                shares += [f"{len(given) / seeds:.1%}", f"{missed / seeds:.1%}"]
            yield [f"`{name}`", f"{trials:,}", *shares]


def _questions(seeds: int) -> Iterator[list[str]]:
    """How often an interval holds the exact value. One without an end is open on that side."""

    def covered(rows, exact="exact"):
        low, high = rows["ci_low"].astype(float), rows["ci_high"].astype(float)
        return f"{1 - ((rows[exact] < low) | (rows[exact] > high)).astype(float).mean():.1%}"

    for trials in (100, 10_000):
        keys = {"seed": range(seeds), "trials": trials}
        quantiles = pipeline.simulate("snakes-and-ladders seats=1", **keys, table="quantiles")
        tails = pipeline.simulate("craps", **keys, table="tails", where={"value": [2, 5, 15]})
        pairs = [
            pipeline.simulate(ALIKE, seed=seed, trials=trials, alpha=0.05, table="differences")
            for seed in range(seeds // 5)
        ]
        alarms = sum((rows["reading"] != "unclear").any() for rows in pairs) / len(pairs)
        shares = covered(quantiles), covered(tails, "exact_at_least"), covered(pd.concat(pairs))
        yield [f"{trials:,}", *shares, f"{alarms:.1%}"]


def _hints(seeds: int) -> Iterator[list[str]]:
    for trials in (10**3, 10**4, 10**5, 10**6):
        hints = [
            (fault.cause, hint)
            for fault in mistakes.FAULTS
            for hint in mistakes.first_hints(fault, trials, seeds)
        ]
        caught = [(cause, hint) for cause, hint in hints if hint is not None]
        first = sum(cause in hint.split("; ")[0] for cause, hint in caught)
        named = sum(cause in hint for cause, hint in caught)
        wrong = sum(bool(hint) for _, hint in caught) - named
        shares = (f"{n / len(caught):.0%}" for n in (first, named, wrong))
        yield [f"{trials:,}", f"{len(caught) / len(hints):.0%}", *shares]


PARTS = {
    "alarms": lambda: table(
        [
            "game",
            "trials",
            "coverage",
            "rates: p below",
            "distributions: p below",
            "configs: alarm",
        ],
        _false_alarms(20_000),
    ),
    "faults": lambda: table(["fault", "by the rates alone", "by all tests"], _trials_to_catch(200)),
    "means": lambda: table(["mean of", "trials", "p below"], _means(20_000)),
    "intervals": lambda: table(
        ["mean of", "trials", "runs with an interval", "of which cover", "runs that mislead"],
        _mean_intervals(4000),
    ),
    "jackpots": lambda: table(
        ["game", "trials", "solved: an interval", "misleads", "unsolved: an interval", "misleads"],
        _jackpots(100),
    ),
    "questions": lambda: table(
        ["trials", "quantiles", "tails", "differences", "sweeps of 20 alike: alarm at 5%"],
        _questions(1000),
    ),
    "paired": lambda: table(pairing.COLUMNS, pairing.coverage(100)),
    "tune": lambda: (
        table(tuning.COVERAGE, tuning.coverage()),
        table(tuning.PICKS, tuning.picks()),
    ),
    "hints": lambda: table(
        ["trials", "caught", "first hint right", "cause among the hints", "only wrong hints"],
        _hints(20),
    ),
}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*counts the whole score")  # which a planted fault does
    print(f"dice-pipeline {pipeline.__version__}; levels {LEVELS}")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
